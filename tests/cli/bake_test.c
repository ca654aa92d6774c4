/* `normalis bake`: its options reach the library, and its files are written whole or not at all. */
#include "shell.h"

#include <normalis/normal_map.h>

#include <math.h>

#define SQUARE(z) "v 0 0 " z "\nv 1 0 " z "\nv 1 1 " z "\nv 0 1 " z "\n"
#define BAKE "normalis bake low.obj high.obj --size 16 "

static void write_meshes(void) {
    enter_scratch();
    write_text("low.obj", SQUARE("0") "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nvn 0 0 1\n"
                                      "f 1/1/1 2/2/1 3/3/1 4/4/1\n");
    write_text("high.obj", SQUARE("0.02") "vn 0 0.6 0.8\nf 1//1 2//1 3//1 4//1\n");
    write_text("cage.obj", SQUARE("0.1") "f 1 2 3\nf 1 3 4\n");
}

TestSuite(bake, .init = write_meshes, .fini = leave_scratch);

static nrm_image image_in(const char *path) {
    nrm_image image;
    cr_assert(nrm_image_read(path, NULL, &image, NULL) == NRM_IO_OK);
    return image;
}

Test(bake, it_writes_the_maps_and_says_what_they_hold) {
    const outcome result = shell(BAKE "-o map.png --size 16x8 --samples 3 --bits 16 --green down "
                                      "--displacement heights.png --range 0.04 --cage cage.obj");
    cr_assert(result.status == 0 && !*result.err, "%s", result.err);
    expect_part(result.out, "map.png: 16 x 8, 3 channels of 16 bits, green down, in tangent space");
    expect_part(result.out, "heights.png: displacement from -0.04 (black) to 0.04 (white)");
    expect_part(result.out, "128 texels, 0 overlapping, 1152 rays, 0 missed, from the cage");
    nrm_image map = image_in("map.png");
    nrm_image heights = image_in("heights.png");
    cr_expect(nrm_image_get(&map, 5, 5, 1) == 13107);
    cr_expect(fabs(nrm_image_get(&heights, 5, 5, 0) / 65535.0 - 0.75) < 1e-4);
    nrm_image_release(&map);
    nrm_image_release(&heights);
}

Test(bake, a_map_on_standard_output_has_no_summary_in_it) {
    const outcome result = shell(BAKE "-o map.png > /dev/null; " BAKE "-o - > piped.png");
    expect_part(result.err, "0 missed");
    expect_same_bytes("map.png", "piped.png");
}

Test(bake, the_gltf_has_the_tangents_and_the_map_with_green_up) {
    const outcome result = shell(BAKE "-o map.png --green down --channels 2 --gltf low.glb");
    cr_assert(result.status == 0 && !*result.err, "%s", result.err);
    nrm_model model;
    cr_assert(!nrm_model_read("low.glb", &(nrm_io_options){.with_materials = true}, &model, NULL));
    cr_assert(model.mesh.face_count == 2 && model.tangents.values && model.material_count == 1);
    cr_expect(model.tangents.values[0] == 1 && model.tangents.values[3] == 1);
    const nrm_texture *texture = &model.materials[0].normal_texture;
    cr_expect(texture->wrap[0] == NRM_WRAP_CLAMP);
    nrm_image map;
    cr_assert(!nrm_image_decode("map", texture->bytes, texture->size, NULL, &map, NULL));
    cr_expect(map.channels == 3 && nrm_image_get(&map, 5, 5, 1) == 204);
    nrm_image_release(&map);
    nrm_model_release(&model);

    cr_expect(
        shell(BAKE "-o first.png; normalis bake low.glb high.obj -s 16 -o again.png").status == 0);
    expect_same_bytes("first.png", "again.png");
}

Test(bake, a_file_that_cannot_be_written_leaves_the_others_as_they_were) {
    write_text("map.png", "old");
    expect_complaint(shell(BAKE "-o map.png --displacement h.png --gltf absent/low.glb"), 1,
                     "absent/low.glb");
    expect_complaint(shell(BAKE "-o map.png --displacement absent/h.png --gltf low.glb"), 1,
                     "absent/h.png");
    expect_text("map.png", "old");
    cr_expect(count_files() == 4);
}

Test(bake, no_mesh_is_replaced) {
    cr_assert(shell("normalis normals high.obj -o high.glb && cp high.glb copy.glb").status == 0);
    static const char *const inputs[] = {"low.obj high.glb", "high.glb high.obj",
                                         "low.obj high.obj --cage high.glb"};
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        expect_complaint(shell("normalis bake %s -s 4 -o a.png --gltf ./high.glb", inputs[i]), 2,
                         "high.glb: the bake would replace");
    }
    expect_same_bytes("high.glb", "copy.glb");
}

Test(bake, mistakes_get_one_line_and_no_file) {
    static const struct {
        const char *words;
        int status;
        const char *cause;
    } mistakes[] = {
        {"high.obj low.obj -o a.png", 1, "high.obj: the mesh has no UVs"},
        {"low.obj absent.obj -o a.png", 1, "absent.obj"},
        {"low.obj high.obj -o a.png -s 4 --distance 0.01", 1, "all 64 rays missed"},
        {"low.obj -o a.png", 2, "missing"},
        {"low.obj high.obj -o low.obj", 2, "name it .png"},
        {"low.obj high.obj -o a.png --size 100000", 2, "32768"},
        {"low.obj high.obj -o a.png --size 1.5", 2, "--size must be one or two whole numbers"},
        {"low.obj high.obj -o a.png --distance 0", 2, "--distance must be"},
        {"low.obj high.obj -o a.png --displacement ./a.png", 2, "a file each"},
        {"low.obj high.obj -o a.png --range 1", 2, "--range needs --displacement"},
        {"low.obj high.obj -o a.png --gltf a.obj", 2, "name it .glb or .gltf"},
        {"low.obj high.obj -o a.png --gltf a.glb --space object", 2, "tangent-space"},
        {"low.obj high.obj -o a.png --channels 2 --space object", 2, "two channels"},
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        expect_complaint(shell("normalis bake %s", mistakes[i].words), mistakes[i].status,
                         mistakes[i].cause);
    }
    cr_expect(count_files() == 3);
}

Test(bake, the_examples_in_the_help_run) {
    const outcome result = shell("normalis normals high.obj -o high.ply; normalis bake --help | "
                                 "sed -n '/^Examples/,$s/^  \\(.*\\)/\\1 --size 8/p' | sh -e");
    cr_expect(result.status == 0, "%s", result.err);
    expect_part(result.out, "model.glb: 2 triangles");
}

Test(bake, a_two_sided_sheet_gets_the_normals_that_the_normals_command_gives) {
    nrm_model sheet =
        load_text("sheet.obj", "v 0 0 0\nv 0 1 0\nv 0 0 1\nv 0 0 0\nv 0 1 0\nv 0 0 1\n"
                               "vt 0 0\nvt 1 0\nvt 0 1\nvt 1 1\n"
                               "f 1/1 2/2 3/3\nf 4/4 6/3 5/2\n");
    cr_assert(!nrm_model_write("sheet.glb", &sheet, NULL, NULL));
    const outcome result =
        shell("normalis normals sheet.glb -o shaded.glb --weight angle && "
              "normalis bake sheet.glb sheet.glb -o a.png -s 8 --gltf baked.glb");
    cr_assert(result.status == 0, "%s", result.err);
    static const char *const paths[] = {"shaded.glb", "baked.glb"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        const nrm_model model = load(paths[i]);
        for (size_t corner = 0; corner < 6; corner++) {
            const size_t normal = nrm_vector_at(&model.mesh, &model.normals, corner);
            cr_expect(model.normals.values[3 * normal] == (corner < 3 ? 1 : -1), "%s", paths[i]);
        }
    }
}

/* The y of the normals at the first two corners. */
static void expect_leans(const char *arguments, double first, double second) {
    const outcome result = shell("normalis normals %s -o out.glb", arguments);
    cr_assert(result.status == 0 && !*result.err, "%s: %s", arguments, result.err);
    const nrm_model model = load("out.glb");
    for (size_t corner = 0; corner < 2; corner++) {
        const double y =
            model.normals.values[3 * nrm_vector_at(&model.mesh, &model.normals, corner) + 1];
        cr_expect(fabs(y - (corner ? second : first)) < 1e-6, "%s: %g", arguments, y);
    }
}

Test(bake, the_normals_under_a_map_stay_unless_they_are_faulty_or_an_option_asks) {
    write_text("tilted.obj", SQUARE("0") "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nvn 0 0.28 0.96\n"
                                         "f 1/1/1 2/2/1 3/3/1 4/4/1\n");
    write_text("a.mtl", "newmtl a\nnorm map.png\n");
    cr_assert(!shell(BAKE "-o map.png --gltf flat.glb && "
                          "normalis bake tilted.obj high.obj -s 8 -o map.png --gltf tilted.glb && "
                          "normalis normals tilted.obj -o plain.glb --keep-normals && "
                          "(echo mtllib a.mtl; echo usemtl a; cat tilted.obj) > mapped.obj")
                   .status);
    expect_part(shell("normalis normals tilted.glb -o out.glb").out, "kept under normal maps");
    expect_leans("tilted.glb --tangents", 0.28, 0.28);
    expect_leans("mapped.obj", 0.28, 0.28);
    expect_leans("tilted.glb --keep-normals", 0.28, 0.28);
    expect_leans("flat.glb", 0, 0);
    expect_leans("plain.glb", 0, 0);
    expect_leans("tilted.glb --smooth", 0, 0);
    expect_leans("tilted.glb -w area", 0, 0);
    cr_assert(
        !shell("sed 's|^f 1/1/1 2/2/1|vn 0 0.28 -0.96\\nf 1/1/1 2/2/2|' mapped.obj > turned.obj && "
               "sed 's|^vn .*|vn 1 0 0.01|' mapped.obj > unfit.obj")
             .status);
    expect_leans("turned.obj", 0.28, 0);
    expect_part(shell("normalis normals turned.obj -o out.glb").out, "1 faulty corners renewed");
    expect_part(shell("normalis normals mapped.obj -o -").out, "vn 0 0.28 0.96");
    expect_part(shell("normalis normals tilted.obj -o -").out, "vn 0 0 1");
    const outcome away = shell("sed 's|0.96|-0.96|' mapped.obj > away.obj && "
                               "normalis normals away.obj -o out.glb");
    cr_expect(away.status == 0 && !strstr(away.out, "kept"), "%s", away.out);
    cr_assert(!shell("normalis normals unfit.obj -o out.glb").status);
    cr_expect(load("out.glb").normals.values[2] == 1);
}

Test(bake, the_tiling_of_a_texture_does_not_tile_the_map) {
    write_text("a.mtl", "newmtl a\nmap_Kd -s 4 -4 map.png\nnorm -s 2 -2 map.png\n");
    const outcome result =
        shell(BAKE "-o map.png && (echo mtllib a.mtl; echo usemtl a; cat low.obj) > tiled.obj && "
                   "normalis normals tiled.obj -o tiled.glb && "
                   "normalis bake tiled.glb high.obj --size 16 -o again.png");
    cr_assert(result.status == 0 && !*result.err, "%s", result.err);
    expect_same_bytes("map.png", "again.png");
}

Test(bake, its_gltf_names_what_it_lacks) {
    expect_part(shell("(cat low.obj; echo l 1 2) > lined.obj && "
                      "normalis bake lined.obj high.obj -s 8 -o map.png --gltf a.glb")
                    .err,
                "a.glb: left out: 'l' statements");
}
