/* Other models as glTF. */
#include "documents.h"

#include <stdio.h>
#include <sys/stat.h>

SCRATCH_SUITE(gltf_write);

Test(gltf_write, the_tangent_cases) {
    static const struct {
        const char *path;
        size_t vertices;
    } cases[] = {{CASES_DIR "/tangents_mirrored_uv_shared_edge.obj", 6},
                 {CASES_DIR "/tangents_collapsed_and_tiny_uv.obj", 12},
                 {CASES_DIR "/tangents_gltf_v_points_down.gltf", 3}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        json_t *answers = case_answers(cases[i].path);
        const json_t *expected = json_object_get(answers, "face_tangents");
        cr_assert(shell("normalis normals '%s' -o out.glb --tangents", cases[i].path).status == 0);
        const nrm_model model = load("out.glb");
        cr_assert(model.mesh.vertex_count == cases[i].vertices && model.tangents.values);
        for (size_t corner = 0; corner < 3 * model.mesh.face_count; corner++) {
            const size_t vertex = nrm_vector_at(&model.mesh, &model.tangents, corner);
            const double *tangent = model.tangents.values + 4 * vertex;
            const nrm_vector along = nrm_get_xyz(tangent, 0);
            expect_near((nrm_vector){nrm_length(along), fabs(tangent[3]),
                                     nrm_dot(along, nrm_get_xyz(model.normals.values, vertex))},
                        (nrm_vector){1, 1, 0});
            for (size_t axis = 0; axis < json_array_size(json_array_get(expected, corner / 3));
                 axis++) {
                cr_expect(fabs(tangent[axis] - number_at(expected, corner / 3, axis)) < 1e-5, "%s",
                          cases[i].path);
            }
        }
        json_decref(answers);
    }
}

Test(gltf_write, tangents_that_cannot_be_given_are_named) {
    write_text("in.obj", TRIANGLE);
    expect_part(normals("in.obj -o out.glb --tangents").err,
                "left out: tangents of faces without texture coordinates");
    expect_part(normals("in.obj -o out.ply --tangents").err, "left out: tangents");
}

Test(gltf_write, parts_become_nodes_and_names_stay_text) {
    write_text("a.mtl", "newmtl red\nKd 1 0 0\n");
    write_text("in.obj",
               "mtllib a.mtl\nv 0 0 0 1 0 0\nv 1 0 0\nv 0 1 0\nv 9 9 9\nvt 0.25 0.125\no caf\xe9 "
               "\"x\"\nusemtl red\n"
               "f 1/1 2/1 3/1\no b\ng door\nf 1 2 3\no caf\xe9 \"x\"\ng\nusemtl plain\nf 1 2 3\n");
    expect_part(normals("in.obj -o out.gltf").err, "left out: vertices that no face uses");
    expect_json("out.gltf", "nodes",
                "[{'name':'caf\xc3\xa9 \\'x\\'','mesh':0},{'name':'b','mesh':1}]");
    expect_json("out.gltf", "meshes/1/name", "'door'");
    expect_json("out.gltf", "materials/0/pbrMetallicRoughness/baseColorFactor",
                "[1.0,0.0,0.0,1.0]");
    expect_json("out.gltf", "materials/1/name", "'plain'");
    expect_json("out.gltf", "meshes/1/primitives/0/material", "0");
    cr_expect_arr_eq(data_at("out.gltf", "meshes/0/primitives/0/attributes/TEXCOORD_0"),
                     ((float[]){0.25F, 0.875F}), 8);
    cr_expect_arr_eq(data_at("out.gltf", "meshes/0/primitives/0/attributes/COLOR_0"),
                     "\xff\0\0\xff\xff\xff\xff\xff", 8);
}

Test(gltf_write, colours_become_linear_and_every_byte_comes_back) {
    static const double positions[256][3] = {{0}, {1}, {0, 1}};
    double colors[256][4];
    for (size_t i = 0; i < COUNT_OF(colors); i++) {
        colors[i][0] = colors[i][3] = (double)i / 255;
        colors[i][1] = colors[i][2] = (double)(255 - i) / 255;
    }
    const nrm_model model = {.mesh = nrm_triangles((uint32_t[]){0, 1, 2}, 1, COUNT_OF(colors)),
                             .positions = *positions,
                             .colors = *colors};
    save("out.gltf", &model, NRM_ENCODING_AUTO);
    const float(*stored)[4] = data_at("out.gltf", "meshes/0/primitives/0/attributes/COLOR_0");
    cr_expect(fabs(stored[128][0] - 0.2158605) < 1e-7 && stored[128][3] == (float)colors[128][3]);
    const nrm_model back = load("out.gltf");
    size_t wrong = 0;
    for (size_t i = 0; i < 4 * COUNT_OF(colors); i++) {
        wrong += back.colors[i] != (i % 4 == 3 ? (float)colors[i / 4][3] : colors[i / 4][i % 4]);
    }
    cr_expect(!wrong);
}

Test(gltf_write, the_colours_of_faces_part_their_vertices) {
    write_text("in.off",
               "OFF\n4 2 0\n0 0 0\n1 0 0\n0 1 0\n1 1 0\n3 0 1 2 255 0 0\n3 1 3 2 0 0 255\n");
    cr_expect_str_empty(normals("in.off -o out.glb").err);
    const nrm_model model = load("out.glb");
    expect_faces(&model, "0 1 2, 4 3 5");
    cr_expect(model.colors[4] == 1 && model.colors[18] == 1 && model.colors[16] == 0);
}

Test(gltf_write, materials_and_lights_come_back) {
    nrm_model model;
    load_looks(ROOF, &model);
    save("out.glb", &model, NRM_ENCODING_AUTO);
    expect_part(warnings, "skins, animations, morph targets");
    save("out.obj", &model, NRM_ENCODING_AUTO);
    expect_part(warnings, "lights");
    load_looks("out.glb", &model);
    cr_assert(model.material_count == 2 && model.light_count == 1);
    const nrm_material *tiles = model.materials;
    cr_expect(tiles->double_sided && tiles->emissive_strength == 4 &&
              tiles->base_color_texture.wrap[0] == NRM_WRAP_CLAMP);
    cr_expect(tiles->base_color_texture.bytes &&
              tiles->base_color_texture.bytes == tiles[1].normal_texture.bytes);
    expect_near(nrm_get_xyz(model.lights->position, 0), (nrm_vector){1, 2, 4});
    expect_near(nrm_get_xyz(model.lights->direction, 0), (nrm_vector){0, 1, 0});
}

Test(gltf_write, survey_coordinates_keep_their_precision) {
    const char *site = "v 500000.001 4100000.002 30.003\nv 500000.011 4100000.002 30.003\nv "
                       "500000.001 4100000.013 30.003\nf -3 -2 -1\n";
    static const char *const others[] = {"", "v 0 0 0\n",
                                         "o marker\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 4 5 6\n"};
    char text[256];
    for (size_t other = 0; other < COUNT_OF(others); other++) {
        (void)snprintf(text, sizeof text, "%s%s", site, others[other]);
        const nrm_model model = load_text("in.obj", text);
        save("out.glb", &model, NRM_ENCODING_AUTO);
        cr_expect_str_empty(warnings);
        const nrm_model again = load("out.glb");
        for (size_t i = 0; i < 9 * model.mesh.face_count; i++) {
            cr_expect(fabs(again.positions[i] - model.positions[i]) < 1e-8);
        }
    }
    (void)snprintf(text, sizeof text, "%s%s", site, strchr(others[2], 'v'));
    write_text("in.obj", text);
    expect_part(normals("in.obj -o out.glb").err, "the precision of small faces far apart");
}

Test(gltf_write, what_floats_cannot_hold) {
    write_text("in.obj", "v 0 0 0\nv 1e100 0 0\nv 0 1 0\nf 1 2 3\n");
    expect_complaint(shell("normalis normals in.obj -o out.glb"), 1,
                     "cannot hold coordinates of 1e+100");
    write_text("in.obj", TRIANGLE "v nan 0 0\nf 1 2 4\n");
    expect_part(normals("in.obj -o out.glb").err,
                "left out: faces with a position that is not finite");
    cr_expect(load("out.glb").mesh.face_count == 1);
}

/* Comparing each copy of the tip with all the others would take minutes. */
Test(gltf_write, a_vertex_with_very_many_normals) {
    enum { COUNT = 70000 };
    static double values[COUNT][3];
    static uint32_t indices[COUNT][3];
    static uint32_t normal_indices[COUNT][3];
    for (uint32_t i = 0; i < COUNT; i++) {
        nrm_set_xyz(*values, i, (nrm_vector){i % (COUNT / 2), 1, 0});
        memcpy(indices[i], (uint32_t[]){0, 1, 2}, sizeof *indices);
        memcpy(normal_indices[i], (uint32_t[]){i, i, 0}, sizeof *indices);
    }
    const nrm_model model = {nrm_triangles(*indices, COUNT, 3), .positions = *values,
                             .normals = {*values, COUNT, *normal_indices}};
    cap_resources(256, 10);
    save("out.glb", &model, NRM_ENCODING_AUTO);
    const nrm_model again = load("out.glb");
    cr_assert(again.mesh.vertex_count == COUNT + 1);
    expect_near(nrm_get_xyz(again.normals.values,
                            nrm_vector_at(&again.mesh, &again.normals, 3 * (COUNT / 2 + 9) + 1)),
                nrm_direction((nrm_vector){9, 1, 0}));
}

/* A file may have thousands of them, and on a busy machine each wait for a thread is long. */
Test(gltf_write, the_tangents_of_a_small_mesh_start_no_thread) {
    enum { COUNT = 20000 };
    static double values[COUNT + 2][3];
    static uint32_t indices[COUNT][3];
    for (uint32_t i = 0; i < COUNT; i++) {
        nrm_set_xyz(*values, i, (nrm_vector){i, i % 2, 1});
        memcpy(indices[i], (uint32_t[]){i, i + 1, i + 2}, sizeof *indices);
    }
    const nrm_attribute each = {*values, COUNT + 2, NULL};
    const nrm_model model = {nrm_triangles(*indices, COUNT, COUNT + 2), .positions = *values,
                             .uvs = each, .normals = each};
    struct stat before;
    struct stat after; /* this folder has a link for each thread */
    cr_assert(stat("/proc/self/task", &before) == 0);
    cr_assert(nrm_model_write("out.glb", &model, &(nrm_io_options){.add_tangents = true}, NULL) ==
              NRM_IO_OK);
    cr_assert(stat("/proc/self/task", &after) == 0);
    cr_expect(after.st_nlink == before.st_nlink && load("out.glb").tangents.values);
}
