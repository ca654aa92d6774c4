/* What the command does by default for each format. */
#include "shell.h"

SCRATCH_SUITE(formats);

static size_t normals_after(const char *arguments, const char *summary) {
    const outcome result = shell("normalis normals %s -o out.obj", arguments);
    cr_assert(result.status == 0, "%s", result.err);
    expect_part(result.out, summary);
    return load("out.obj").normals.count;
}

Test(formats, stl_is_welded_and_creased_unless_told_otherwise) {
    write_text("cube.obj", CUBE_VERTICES CUBE_FACES);
    expect_part(shell("normalis normals cube.obj -o cube.stl").err, "left out: vertex normals");
    cr_expect_str_empty(shell("normalis normals cube.obj -o cube.stl --flat").err);
    cr_expect(normals_after("cube.stl",
                            "8 vertices, 12 faces, 0 undefined normals, creased at 30") == 24);
    cr_expect(normals_after("cube.stl --smooth", "0 undefined") == 8);
    cr_expect(normals_after("cube.stl --crease 100", "0 undefined") == 8);
    cr_expect(normals_after("cube.stl --flat", "0 undefined") == 12);
    cr_assert(shell("normalis normals cube.obj -o cube.off").status == 0);
    cr_expect(normals_after("cube.off", "8 vertices, 6 faces") == 8);
}

Test(formats, the_default_crease_is_thirty_degrees) {
    static const char *const heights[] = {"0.57", "0.58"}; /* either side of tan(30 degrees) */
    for (size_t i = 0; i < COUNT_OF(heights); i++) {
        shell("printf 'solid\nfacet vertex 0 0 0 vertex 1 0 0 vertex 0 1 0 endfacet facet vertex 1 "
              "0 0 "
              "vertex 0 0 0 vertex 0 -1 %s endfacet endsolid' > fold.stl",
              heights[i]);
        cr_expect(normals_after("fold.stl", "4 vertices") == 4 + 2 * i);
    }
}

Test(formats, a_second_run_changes_nothing) {
    write_text("cube.obj", CUBE_VERTICES CUBE_FACES);
    static const char *const targets[] = {"stl", "stl --encoding ascii", "off",
                                          "off --encoding big-endian"};
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        cr_assert(shell("normalis normals cube.obj --crease 40 -o once --format %s && "
                        "normalis normals once -o twice",
                        targets[i])
                      .status == 0);
        expect_same_bytes("once", "twice");
    }
}

/* The file is larger than a pipe holds, so each pause surely falls within the command's run. */
#define SLOW_JOB                                                                                   \
    "(cat big.obj; sleep 0.4) | normalis normals - -o - | (head -c 1; sleep 0.2; cat) > out.obj"

Test(formats, a_long_job_shows_progress_only_on_a_terminal) {
    write_text("big.obj", TRIANGLE);
    shell("yes 'v 0 0 0' | head -n 100000 >> big.obj");
    const outcome watched = shell("script -qec '" SLOW_JOB "' /dev/null < /dev/null");
    cr_assert(watched.status == 0, "%s%s", watched.out, watched.err);
    expect_part(watched.out, "\rReading: 66%\033[K");
    expect_part(watched.out, "\rComputing normals\033[K");
    expect_part(watched.out, "\rWriting: ");
    expect_part(watched.out, "\r\033[K100003 vertices");
    const outcome logged = shell(SLOW_JOB);
    cr_expect(is_one_line(logged.err) && !strchr(logged.err, '\r'), "%s", logged.err);
}

#define DRAWING(header, entities)                                                                  \
    "0\nSECTION\n2\nHEADER\n" header "0\nENDSEC\n0\nSECTION\n2\nENTITIES\n" entities               \
    "0\nENDSEC\n0\nEOF\n"
/* A triangle on the edge from the origin to (4, 0, 0), as an entity with vertices of its own. */
#define MESH_TO(y, z, corners)                                                                     \
    "0\nMESH\n8\n0\n92\n3\n10\n0\n20\n0\n30\n0\n10\n4\n20\n0\n30\n0\n10\n0\n20\n" #y "\n30\n" #z   \
    "\n93\n4\n90\n3\n" corners
#define FORWARD "90\n0\n90\n1\n90\n2\n"
#define BACKWARD "90\n1\n90\n0\n90\n2\n"

static void expect_placed(const char *arguments, const char *positions) {
    const outcome result = shell("normalis normals %s -o out.glb", arguments);
    cr_assert(result.status == 0 && !*result.err, "%s", result.err);
    const nrm_model model = load("out.glb");
    expect_positions(&model, positions);
}

Test(formats, a_drawing_becomes_an_upright_gltf_in_metres) {
    write_text("in.dxf", DRAWING("9\n$INSUNITS\n70\n7\n", MESH_TO(2, 1, FORWARD)));
    expect_placed("in.dxf", "0 0 0, 4000 0 0, 0 1000 -2000");
    expect_placed("in.dxf --up y --unit 1", "0 0 0, 4 0 0, 0 2 1");
    expect_part(shell("normalis normals in.dxf -o in.obj").err, "left out: the drawing's unit");
    write_text("in.dxf", DRAWING("9\n$INSUNITS\n70\n-3\n", MESH_TO(2, 1, FORWARD)));
    expect_placed("in.dxf", "0 0 0, 4 0 0, 0 1 -2");
}

Test(formats, other_files_are_turned_and_scaled_on_request) {
    write_text("in.obj", "v 0 0 0\nv 4 0 0\nv 0 2 1\nf 1 2 3\n");
    expect_placed("in.obj", "0 0 0, 4 0 0, 0 2 1");
    expect_placed("in.obj --up z --unit 0.5", "0 0 0, 2 0 0, 0 0.5 -1");
    expect_placed("in.obj --up x", "0 0 0, 0 4 0, -1 0 -2");
    expect_complaint(shell("normalis normals in.obj -o no.ply --up z"), 2, "only in converting");
    expect_complaint(shell("normalis normals out.glb -o no.glb --unit 2"), 1, "only in converting");
    expect_complaint(shell("normalis normals in.obj -o no.glb --unit 0"), 2, "length in metres");
    cr_expect(count_files() == 2);
}

Test(formats, a_gentle_fold_between_two_entities_of_a_layer_is_smooth) {
    write_text("in.dxf", DRAWING("", MESH_TO(9, 0, FORWARD) MESH_TO(-9, 1, BACKWARD)));
    normals_after("in.dxf", "creased at 30 degrees, 2 normals joined");
    write_text("in.dxf", DRAWING("", MESH_TO(9, 0, FORWARD) MESH_TO(-9, 9, BACKWARD)));
    normals_after("in.dxf", "creased at 30 degrees, ");
    const nrm_model model = load("out.obj");
    cr_expect(model.normals.values[2] == 1);
}

Test(formats, many_warnings_do_not_crowd_out_the_last) {
    write_text("in.obj", "usemtl paint\n" TRIANGLE "l 1 2\n");
    const outcome result = shell("seq -f 'mtllib absent_%%g.mtl' 200 >> in.obj; "
                                 "normalis normals in.obj -o out.glb 2>&1 | tail -n 4");
    expect_part(result.out, "absent_200.mtl");
    expect_part(result.out, "out.glb: left out: ");
}
