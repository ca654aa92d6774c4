/* `normalis view`: its options, and what it adds to the library. */
#include "shell.h"

#include <normalis/image.h>

#include <stdlib.h>

SCRATCH_SUITE(view);

#define TENT "v 0 0 0\nv 0 0 1\nv 1 1 0\nv 1 1 1\nv 3 0 0\nv 3 0 1\n"

static void expect_success(outcome result, const char *summary) {
    cr_assert(result.status == 0, "%s", result.err);
    expect_part(result.out, summary);
}

Test(view, it_shows_what_the_normals_command_would_write) {
    static const char *const options[] = {"", "--smooth", "--crease 20", "--flat",
                                          "--smooth --weight angle"};
    write_text("tent.obj", TENT "s 1\nf 1 2 4 3\ns 2\nf 3 4 6 5\n");
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        expect_success(
            shell("normalis view tent.obj -o direct.png -m normals -s 40 %s", options[i]),
            "4 triangles, computed normals");
        expect_success(shell("normalis normals tent.obj -o with.obj %s && normalis view with.obj "
                             "-o stored.png -m normals -s 40",
                             options[i]),
                       "stored normals, ");
        expect_same_bytes("direct.png", "stored.png");
    }
}

Test(view, a_building_stands_upright) {
    write_text("in.ifc",
               "ISO-10303-21;\nHEADER;\nFILE_SCHEMA(('IFC2X3'));\nENDSEC;\nDATA;\n"
               "#1=IFCCARTESIANPOINT((0.,0.,0.));\n#2=IFCAXIS2PLACEMENT3D(#1,$,$);\n"
               "#3=IFCGEOMETRICREPRESENTATIONCONTEXT($,'Model',3,1.E-5,#2,$);\n"
               "#4=IFCSIUNIT(*,.LENGTHUNIT.,$,.METRE.);\n#5=IFCUNITASSIGNMENT((#4));\n"
               "#6=IFCPROJECT('p',#16,$,$,$,$,$,(#3),#5);\n"
               "#7=IFCCARTESIANPOINT((0.,0.));\n#8=IFCAXIS2PLACEMENT2D(#7,$);\n"
               "#9=IFCRECTANGLEPROFILEDEF(.AREA.,$,#8,1.,1.);\n#10=IFCDIRECTION((0.,0.,1.));\n"
               "#11=IFCEXTRUDEDAREASOLID(#9,#2,#10,5.);\n"
               "#12=IFCSHAPEREPRESENTATION(#3,'Body','SweptSolid',(#11));\n"
               "#13=IFCPRODUCTDEFINITIONSHAPE($,$,(#12));\n"
               "#14=IFCSITE('s',#16,'tower',$,$,$,#13,$,.ELEMENT.,$,$,$,$,$);\n"
               "#15=IFCRELAGGREGATES('r',#16,$,$,#6,(#14));\n"
               "#16=IFCOWNERHISTORY($,$,$,.ADDED.,$,$,$,0);\nENDSEC;\nEND-ISO-10303-21;\n");
    expect_success(shell("normalis view in.ifc -o usual.png -s 40 && "
                         "normalis view in.ifc -o upright.png -s 40 --up y"),
                   "12 triangles");
    expect_same_bytes("usual.png", "upright.png");
}

Test(view, stored_normals_are_shown_unless_others_are_asked_for) {
    write_text("in.obj", TRIANGLE_VERTICES "vn 0 0 -1\nf 1//1 2//1 3//1\n");
    expect_success(shell("normalis view in.obj -o - --format obj --line-length 3"),
                   "v 0 0 -3 1 0 0\n");
    expect_success(shell("normalis view in.obj -o - --format obj --line-length 3 --smooth"),
                   "v 0 0 3 1 0 0\n");
}

/* The uneven faces of the tent make weights matter. */
Test(view, a_map_is_shown_on_the_normals_that_it_was_baked_for) {
    write_text("low.obj", TENT "vt 0 0\nvt 0 1\nvt .4 0\nvt .4 1\nvt 1 0\nvt 1 1\n"
                               "f 1/1 2/2 4/4 3/3\nf 3/3 4/4 6/6 5/5\n");
    expect_success(shell("normalis normals low.obj -o high.obj --flat && "
                         "normalis bake low.obj high.obj -o map.png --size 64 && "
                         "normalis view low.obj -o plain.png -s 40 --normal-map map.png"),
                   "computed normals");
    expect_success(
        shell(
            "for weight in angle area; do normalis view low.obj -o $weight.png -s 40 "
            "--normal-map map.png --weight $weight; done; cmp area.png plain.png || echo differs"),
        "differs");
    expect_same_bytes("plain.png", "angle.png");
}

Test(view, each_option_changes_the_picture) {
    static const char *const options[] = {"",
                                          "-m flat",
                                          "-m normals",
                                          "-m vertex-lines",
                                          "-m mean-lines",
                                          "-m face-lines",
                                          "-m tangents",
                                          "-m faults",
                                          "-m vertex-lines --lines 2",
                                          "-m vertex-lines --line-length 2",
                                          "--orbit -40,10",
                                          "--up z",
                                          "--fov 80",
                                          "--orthographic",
                                          "--eye 1,3,2",
                                          "--eye 1,3,2 --target -1,0,0",
                                          "--normal-map map.png",
                                          "--normal-map map.png --green down",
                                          "--normal-map map.png --channels 2",
                                          "--normal-map map.png --space object"};
    write_text("tent.obj",
               TENT "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 4/3 3/4\nf 3/1 4/2 6/3 5/4\n");
    expect_success(shell("normalis view tent.obj -o map.png -m normals -s 16"), "");
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        expect_success(shell("normalis view tent.obj -o view%zu.png -s 48x32 %s", i, options[i]),
                       "");
    }
    cr_expect(strtoul(shell("cksum view*.png | cut -d' ' -f1 | sort -u | wc -l").out, NULL, 10) ==
              COUNT_OF(options));
    cr_expect(memcmp(contents_of("view0.png").bytes + 12, "IHDR\0\0\0\x30\0\0\0\x20", 12) == 0);
}

Test(view, a_compiled_level_is_found_and_both_forms_look_alike) {
    write_text("room.obj", CUBE_VERTICES CUBE_FACES);
    expect_success(
        shell(
            "normalis normals room.obj -o room.obj --flip --flat && for form in unlit lightmap; do "
            "normalis level room.obj -o $form.glb --form $form --samples 8 --density 6 && "
            "normalis view $form.glb -o $form.png -s 32 --inside --fov 120 || exit; done"),
        "drawn from leaf");
    nrm_image pictures[2];
    cr_assert(nrm_image_read("unlit.png", NULL, &pictures[0], NULL) == NRM_IO_OK &&
              nrm_image_read("lightmap.png", NULL, &pictures[1], NULL) == NRM_IO_OK);
    for (size_t i = 0; i < (size_t)3 * 32 * 32; i++) {
        const int sample = ((uint8_t *)pictures[0].samples)[i];
        cr_assert(sample > 60 && abs(sample - ((uint8_t *)pictures[1].samples)[i]) <= 3);
    }
    nrm_image_release(&pictures[0]);
    nrm_image_release(&pictures[1]);
    expect_success(shell("normalis view - -o - --format obj -m leaves < unlit.glb"), "o level\n");
    expect_complaint(shell("normalis view unlit.glb -o a.png -m leak"), 1, "the level has none");
    const outcome later = shell("sed 's/NRMLEVEL./NRMLEVEL9/' unlit.glb > later.glb && normalis "
                                "view later.glb -o a.png -s 8");
    expect_success(later, "triangles");
    expect_part(later.err, "shown as a plain mesh: the level's format version");
}

Test(view, mistakes_get_one_line) {
    static const struct {
        const char *options;
        int status;
        const char *cause;
    } cases[] = {
        {"-o in.obj", 2, "would replace its own input"},
        {"-o a.jpg", 2, "png, html or obj"},
        {"-o a.obj -m lit", 2, "OBJ holds only lines"},
        {"-o a.png -s 10.5", 2, "whole numbers"},
        {"-o a.png -s 30000", 2, "30000 x 30000"},
        {"-o a.png --target 0,0,0", 2, "--target needs --eye"},
        {"-o a.png --eye 1,1,1 --orbit 0,0", 2, "only one of"},
        {"-o a.png --orbit 0,100", 2, "elevation"},
        {"-o a.png --space object", 2, "needs a --normal-map"},
        {"-o a.png --normal-map in.obj", 1, "in.obj: this is not a PNG"},
        {"-o a.png -m normal-map", 1, "in.obj: the mode 'normal-map' needs texture coordinates"},
        {"-o a.png -m portals", 1, "the mode 'portals' needs a level"},
        {"-o a.png -m colors", 1, "needs materials or colours"},
        {"-o a.png --inside --eye 1,1,1", 2, "only one of"},
        {"-o missing/a.html", 1, "missing/a.html"},
    };
    write_text("in.obj", TRIANGLE);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        expect_complaint(shell("normalis view in.obj %s", cases[i].options), cases[i].status,
                         cases[i].cause);
    }
    cr_expect(count_files() == 1);
    expect_text("in.obj", TRIANGLE);
}

Test(view, the_examples_in_the_help_run) {
    write_text("bunny.obj", TRIANGLE);
    expect_success(shell("cp bunny.obj part.obj; normalis normals part.obj -o scan.ply; "
                         "normalis view --help | sed -n '/^Examples/,$s/^  //p' | sh -e"),
                   "3 lines, line length 0.01");
}
