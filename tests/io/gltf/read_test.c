/* Reading glTF, and the materials of OBJ. */
#include "documents.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

SCRATCH_SUITE(gltf_read);

Test(gltf_read, the_cases) {
    static const char *const paths[] = {CASES_DIR "/gltf_interleaved_stride_u8_indices.glb",
                                        CASES_DIR "/gltf_node_mirror_nonuniform_scale.gltf",
                                        CASES_DIR "/tangents_gltf_v_points_down.gltf"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        json_t *answers = case_answers(paths[i]);
        const nrm_model model = load(paths[i]);
        expect_case_surface(paths[i], &model, answers);
        cr_assert(shell("normalis normals '%s' -o out.obj", paths[i]).status == 0);
        const nrm_model shaded = load("out.obj");
        expect_case_normals(paths[i], &shaded,
                            json_object_get(json_object_get(answers, "vertex_normals"), "area"));
        json_decref(answers);
    }
    expect_complaint(shell("normalis normals '" CASES_DIR "/gltf_requires_draco.gltf' -o out.glb"),
                     1, "required extension KHR_draco_mesh_compression is not supported");
    cr_expect(access("out.glb", F_OK) != 0);
}

Test(gltf_read, strips_fans_instances_and_lines) {
    const nrm_model model = load(ROOF);
    expect_part(warnings, "points and lines are left out");
    expect_faces(&model, "1 2 0, 2 3 0, 4 5 7, 5 6 7, 9 10 8, 10 11 8, 17 18 16, 18 19 16");
    expect_near(nrm_get_xyz(model.positions, 17), (nrm_vector){10, 5, 1});
    cr_expect(model.run_count == 3 && model.runs[1].first_face == 2 && !model.materials);
    cr_expect_str_eq(model.runs[1].material, "material_1");
    cr_expect_str_eq(model.runs[2].object, "pair");
    cr_expect(model.uvs.values[2] == 0.2 && model.uvs.values[3] == 0 &&
              model.uvs.indices[12] == NRM_NO_INDEX);
    cr_expect(model.colors[4] == nrm_linear_to_srgb(30.0 / 255) && model.colors[7] == 1 &&
              isnan(model.colors[32]));

    write_triangle((float[15]){0}, "accessors/0/count=5", "meshes/0/primitives/0/mode=5");
    const nrm_model strip = load("in.gltf");
    expect_faces(&strip, "0 1 2, 1 3 2, 2 3 4");
}

Test(gltf_read, quantised_sparse_and_absent_data) {
    static const int8_t data[] = {-128, 0, 0, 9, 127, 0, 0, 9, 0, 127, 0, 9, 2, 0, 0, -127};
    const char *sparse = "accessors/0/sparse={'count':1,'values':{'bufferView':1,'byteOffset':1},"
                         "'indices':{'bufferView':1,'componentType':5121}}";
    write_triangle(data, "accessors/0/componentType=5120", "bufferViews/0/byteStride=4",
                   "bufferViews/1={'buffer':0,'byteOffset':12,'byteLength':4.0}",
                   "extensionsRequired=['KHR_mesh_quantization']");
    nrm_model model = load("in.gltf");
    expect_positions(&model, "-128 0 0, 127 0 0, 0 127 0");
    write_changed("in.gltf", "in.gltf", "accessors/0/normalized=true", sparse);
    model = load("in.gltf");
    expect_positions(&model, "-1 0 0, 1 0 0, 0 0 -1");
    write_changed("in.gltf", "in.gltf", "accessors/0/bufferView");
    model = load("in.gltf");
    expect_positions(&model, "0 0 0, 0 0 0, 0 0 -1");
}

Test(gltf_read, a_mirror_turns_faces_normals_and_tangents) {
    static const float data[] = {0, 0, 0, 1, 0, 0, 0, 1, 0, 0.6F, 0, 0.8F, 1, [20] = 0};
    write_triangle(
        data, "nodes/0/scale=[-2,1,1]",
        "meshes/0/primitives/0/attributes={'POSITION':0,'NORMAL':1,'TANGENT':2}",
        "accessors/1={'bufferView':0,'byteOffset':36,'componentType':5126,'count':3,'type':'VEC3'}",
        ("accessors/"
         "2={'bufferView':0,'byteOffset':36,'componentType':5126,'count':3,'type':'VEC4'}"));
    const nrm_model model = load("in.gltf");
    expect_faces(&model, "0 2 1");
    expect_near(nrm_get_xyz(model.normals.values, 0), nrm_direction((nrm_vector){-0.3, 0, 0.8}));
    expect_near(nrm_get_xyz(model.tangents.values, 0), nrm_direction((nrm_vector){-1.2, 0, 0.8}));
    cr_expect(model.tangents.values[3] == -1);
}

Test(gltf_read, morph_targets_have_their_default_weights) {
    static const float data[] = {0, 0, 0, 1, 0, 0, 0, 1, 0, [14] = 4};
    write_triangle(
        data,
        "accessors/1={'bufferView':0,'byteOffset':24,'componentType':5126,'count':3,'type':'VEC3'}",
        "meshes/0/primitives/0/attributes/NORMAL=0", "meshes/0/weights=[0.5,1]",
        "meshes/0/primitives/0/targets=[{'POSITION':1,'NORMAL':1},{'POSITION':0}]",
        "nodes=[{'mesh':0,'weights':[-1,0],'scale':[1,1,2]},{'mesh':0},{'mesh':0,'weights':[0,0]}]",
        "scenes/0/nodes=[0,1,2]");
    const nrm_model model = load("in.gltf");
    expect_positions(&model, "0 -1 0, 1 0 0, 0 1 -8, 0 0.5 0, 2 0 0, 0 2 2, 0 0 0, 1 0 0, 0 1 0");
    expect_near(nrm_get_xyz(model.normals.values, 5), nrm_direction((nrm_vector){0, 1, 2}));
}

Test(gltf_read, the_later_of_two_members_counts_in_buffers_too) {
    write_text(
        "in.gltf",
        "{\"asset\":{\"version\":\"2.0\"},\"buffers\":[{\"uri\":\"data:,a\"}],"
        "\"buffers\":[{\"byteLength\":9,\"uri\":\"data:,111111111\","
        "\"\\u0075ri\":\"data:,000100010\"}],\"bufferViews\":[{\"buffer\":0,\"byteLength\":9}],"
        "\"accessors\":[{\"bufferView\":0,\"componentType\":5121,\"count\":3,\"type\":\"VEC3\"}],"
        "\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0}}]}]}");
    const nrm_model model = load("in.gltf");
    expect_positions(&model, "48 48 48, 49 48 48, 48 49 48");
}

Test(gltf_read, a_primitive_without_joints_is_wound_by_its_node) {
    static const float data[] = {0, 0, 0, 1, 0, 0, 0, 1, 0};
    write_triangle(data, "nodes=[{'mesh':0,'skin':0,'scale':[-2,1,1]},{}]",
                   "skins=[{'joints':[1]}]", "scenes/0/nodes=[0,1]");
    const nrm_model model = load("in.gltf");
    expect_near(nrm_get_xyz(model.positions, 1), (nrm_vector){-2, 0, 0});
    expect_faces(&model, "0 2 1");
}

Test(gltf_read, a_skinned_mesh_goes_where_its_joints_put_it) {
    static const struct {
        float positions[9], weights[3][4], binds[2][16];
        uint8_t joints[3][4];
    } data = {{0, 0, 0, 100, 0, 0, 0, 100, 0},
              {{1}, {1}, {0.25F, 0.75F}},
              {{0.01F, [5] = 0.01F, [10] = 0.01F, [15] = 1},
               {0.01F, [5] = 0.01F, [10] = 0.01F, [15] = 1}},
              {{0, 9}, {0}, {0, 1}}};
    write_triangle_with(
        &data, sizeof data,
        (const char *const[]){
            "accessors/"
            "1={'bufferView':0,'byteOffset':36,'componentType':5126,'count':3,'type':'VEC4'}",
            "accessors/"
            "2={'bufferView':0,'byteOffset':84,'componentType':5126,'count':2,'type':'MAT4'}",
            "accessors/"
            "3={'bufferView':0,'byteOffset':212,'componentType':5121,'count':3,'type':'VEC4'}",
            "meshes/0/primitives/0/attributes={'POSITION':0,'NORMAL':0,'WEIGHTS_0':1,'JOINTS_0':3}",
            "nodes=[{'mesh':0,'skin':0,'translation':[7,7,7]},{'children':[2]},{'translation':[0,0,"
            "4]}]",
            "skins=[{'joints':[1,2],'inverseBindMatrices':2}]", "scenes/0/nodes/1=1", NULL});
    nrm_model model = load("in.gltf");
    expect_faces(&model, "0 1 2");
    expect_near(nrm_get_xyz(model.positions, 1), (nrm_vector){1, 0, 0});
    expect_near(nrm_get_xyz(model.positions, 2), (nrm_vector){0, 1, 3});

    write_changed("mirror.gltf", "in.gltf", "nodes/1/scale=[1,-1,1]");
    model = load("mirror.gltf");
    expect_faces(&model, "0 2 1");
    expect_near(nrm_get_xyz(model.positions, 1), (nrm_vector){1, 0, 0});
    expect_near(nrm_get_xyz(model.positions, 2), (nrm_vector){0, -1, 3});
    expect_near(nrm_get_xyz(model.normals.values, 2), (nrm_vector){0, -1, 0});

    write_changed("apart.gltf", "in.gltf", "scenes/0/nodes=[0]");
    expect_near(nrm_get_xyz(load("apart.gltf").positions, 1), (nrm_vector){107, 7, 7});
    write_changed("short.gltf", "in.gltf", "skins/0/joints=[1]");
    expect_part(load_looks("short.gltf", &model), "JOINTS_0: it names joint 1, but the skin has 1");
    write_changed("short.gltf", "in.gltf", "accessors/2/count=1");
    expect_part(load_looks("short.gltf", &model), "needs a MAT4 of floats for each joint");
}

Test(gltf_read, each_node_is_a_part_whatever_its_name) {
    write_triangle(triangle, "meshes/0/name='tile'", "scenes/0/nodes=[0,1,2,3,4]",
                   "nodes=[{'mesh':0},{'mesh':0},{'mesh':0,'name':'a'},{'mesh':0,'name':'a_4'},"
                   "{'mesh':0,'name':'a'}]");
    const nrm_model model = load("in.gltf");
    expect_objects(&model, "0 tile, 1 node_1, 2 a, 3 a_4, 4 a_10");
}

Test(gltf_read, files_without_a_scene_or_without_nodes) {
    write_triangle(triangle, "scenes", "nodes/1={'children':[0],'translation':[0,0,2]}");
    nrm_model model = load("in.gltf");
    expect_positions(&model, "0 0 2, 1 0 2, 0 1 2");
    write_triangle(triangle, "scenes", "nodes");
    model = load("in.gltf");
    expect_faces(&model, "0 1 2");
}

Test(gltf_read, meshes_take_only_their_share_of_a_pool) {
    write_changed("in.gltf", ROOF, "accessors/7/count=3",
                  "meshes/0/primitives=[{'attributes':{'POSITION':0},'indices':7}]");
    nrm_model model = load("in.gltf");
    cr_expect(model.mesh.vertex_count == 3 + 2 * 8);
    normals("in.gltf -o out.gltf");
    model = load("out.gltf");
    expect_near(nrm_get_xyz(model.positions, ((const uint32_t *)model.mesh.indices)[2]),
                (nrm_vector){0, 1, 1});
}

Test(gltf_read, materials_and_lights) {
    nrm_model model;
    write_changed(
        "in.gltf", ROOF,
        "materials/0/pbrMetallicRoughness/baseColorTexture/extensions/"
        "KHR_texture_transform={'scale':[2,1],'offset':[1,0],'rotation':1.5707963267948966}");
    load_looks("in.gltf", &model);
    const nrm_material *tiles = nrm_material_of(&model, &model.runs[0]);
    cr_assert(model.material_count == 2 && tiles && !nrm_material_of(&model, &model.runs[2]));
    expect_near(nrm_get_xyz(tiles->base_color, 0), (nrm_vector){0.5, 0.25, 1});
    cr_expect(tiles->double_sided && tiles->emissive[0] == 1 && tiles->emissive_strength == 4);
    cr_expect(tiles->base_color[3] == 1 && tiles->base_color_texture.wrap[0] == NRM_WRAP_CLAMP);
    cr_expect_str_eq(tiles->base_color_texture.media_type, "image/png");
    cr_expect(tiles->base_color_texture.bytes == model.materials[1].normal_texture.bytes);
    expect_near((nrm_vector){model.uvs.values[2], model.uvs.values[3], 0}, (nrm_vector){2, 1.4, 0});
    cr_assert(model.light_count == 1 && model.lights->type == NRM_LIGHT_SPOT);
    expect_near(nrm_get_xyz(model.lights->position, 0), (nrm_vector){1, 2, 4});
    expect_near(nrm_get_xyz(model.lights->direction, 0), (nrm_vector){0, 1, 0});
    cr_expect(model.lights->intensity == 5 && model.lights->outer_cone == 0.5);
}

static void expect_placed(const nrm_texture *texture, nrm_vector scale, nrm_vector offset) {
    cr_assert(texture->bytes);
    expect_near((nrm_vector){texture->scale[0], texture->scale[1], 0}, scale);
    expect_near((nrm_vector){texture->offset[0], texture->offset[1], 0}, offset);
}

Test(gltf_read, a_tiling_stays_with_its_texture) {
    nrm_model model;
    write_changed("in.gltf", ROOF, "materials/0/normalTexture={'index':0}",
                  "materials/0/normalTexture/extensions={'KHR_texture_transform':{'scale':[4,2]}}");
    load_looks("in.gltf", &model);
    expect_placed(&model.materials->normal_texture, (nrm_vector){4, 2, 0}, (nrm_vector){0, -1, 0});
    expect_near((nrm_vector){model.uvs.values[2], model.uvs.values[3], 0}, (nrm_vector){0.2, 0, 0});
}

Test(gltf_read, textures_keep_their_places_where_a_transform_undoes_quantisation) {
    nrm_model model;
    write_changed("in.gltf", ROOF, "extensionsUsed=['KHR_mesh_quantization']",
                  "materials/0/normalTexture={'index':0}",
                  "materials/0/normalTexture/extensions={'KHR_texture_transform':{'scale':[4,2]}}",
                  "materials/0/normalTexture/extensions/KHR_texture_transform/offset=[1,0.5]",
                  "materials/0/occlusionTexture={'index':0,'strength':0.25}",
                  "materials/0/emissiveTexture={'index':0,'texCoord':1}",
                  "materials/0/extensions/KHR_materials_clearcoat={}");
    expect_part(load_looks("in.gltf", &model), "left out: textures with coordinates of their own");
    expect_placed(&model.materials->base_color_texture, (nrm_vector){0.25, 0.5, 0},
                  (nrm_vector){-0.25, 0.75, 0});
    save("out.gltf", &model, NRM_ENCODING_AUTO);
    expect_part(warnings, "KHR_materials_clearcoat");
    expect_json("out.gltf", "materials/0/occlusionTexture/strength", "0.25");
    expect_json("out.gltf", "materials/0/occlusionTexture/extensions/KHR_texture_transform",
                "{'offset':[-0.25,-0.25],'scale':[0.25,0.5]}");
}

Test(gltf_read, the_options_of_maps_and_the_metals_of_obj) {
    write_text("a.png", PNG_BYTES);
    write_text("in.obj", "mtllib in.mtl\nusemtl a\n" TRIANGLE);
    write_text("in.mtl", "newmtl a\nPm 7\nmap_Kd -s 4 2 1 -o 0.5 a.png\n"
                         "norm a.png -bm 0.5\nmap_Ke -bm a.png\nPr 0.25");
    nrm_model model;
    expect_part(load_looks("in.obj", &model), "the texture '-bm a.png' is left out");
    const nrm_material *a = model.materials;
    cr_expect(a->metallic == 1 && a->roughness == 0.25);
    cr_expect(a->normal_texture.bytes && a->normal_scale == 0.5);
    expect_placed(&a->base_color_texture, (nrm_vector){4, 2, 0}, (nrm_vector){0.5, 0, 0});
}

Test(gltf_read, ordinary_spellings_of_text_and_paths) {
    cr_assert(mkdir("a b", 0777) == 0);
    write_bytes("a b/100%25.bin", triangle, sizeof triangle);
    static const char *const uris[] = {
        "buffers/0/uri='a%20b/100%2525.bin'", "buffers/0/uri='a b/100%25.bin'",
        "buffers/0/uri='a%20b\\\\..\\\\in.bin'",
        "buffers/0/uri='data:;base64,AAAAAAAAAAAAAAAAAACAPwAA\\r\\nAAAAAAAAAAAAAAAAgD8AAAAA'"};
    for (size_t i = 0; i < COUNT_OF(uris); i++) {
        write_triangle(triangle, uris[i]);
        const nrm_model model = load("in.gltf");
        expect_positions(&model, "0 0 0, 1 0 0, 0 1 0");
    }
    normals("'" ROOF "' -o clean.glb");
    cr_assert(shell("sed 's/$/\\r/' '" ROOF "' | iconv -t UTF-16 > IN.GLTF").status == 0);
    cr_expect(shell("normalis normals IN.GLTF -o - --format glb | cmp - clean.glb").status == 0);
    cr_expect(shell("normalis normals - -o - < clean.glb | cmp - clean.glb").status == 0);
}

Test(gltf_read, comments_and_letter_case_in_the_materials_of_obj) {
    cr_assert(mkdir("Maps [1]", 0777) == 0);
    write_text("Maps [1]/Wood.PNG", PNG_BYTES);
    write_text("Twin.png", PNG_BYTES);
    write_text("TWIN.png", PNG_BYTES);
    write_text("a.MTL", "newmtl a #2\nKd 0 0 1\nnewmtl a # first\nKd 0.5 0 0\n"
                        "map_Kd maps [1]\\wood.png # oak\nnewmtl b\nKd 0.25 0 0\nnorm twin.png\n");
    write_text("in.obj", "mtllib a.mtl # looks\nusemtl a\n" TRIANGLE
                         "usemtl b # second\nf 1 2 3\nusemtl c\nf 1 2 3\n");
    nrm_model model;
    cr_expect_str_eq(load_looks("in.obj", &model),
                     "in.obj: the texture 'twin.png' is left out: No such file or directory\n"
                     "in.obj: no library defines the material 'c', so it is white\n");
    const nrm_material *a = nrm_material_of(&model, &model.runs[0]);
    const nrm_material *b = nrm_material_of(&model, &model.runs[1]);
    cr_assert(a && b);
    cr_expect(a->base_color[0] == 0.5 && a->base_color_texture.bytes && b->base_color[0] == 0.25);
}

Test(gltf_read, the_materials_of_obj) {
    cr_assert(mkdir("looks", 0777) == 0);
    write_text("looks/a wall.png", PNG_BYTES);
    write_text("looks/my lib.mtl",
               "\xef\xbb\xbfnewmtl Wall #1\r\n\tKd 0.5\r\nd 0.25\r\nTr 0.5\r\nKe 8 4 0 # lamp\r\n"
               "map_Kd -s 1 1 -clamp on a wall.png\r\nnorm -bm 2 C:\\art\\a wall.png\r\nmap_Ke "
               "gone.png\r\n"
               "newmtl unused\r\nmap_Kd never.png\r\n");
    write_text("in.obj",
               "mtllib looks\\my lib.mtl\nmtllib ../far.mtl gone.mtl\nusemtl Wall #1\n" TRIANGLE
               "usemtl other\nf 1 2 3\n");
    cr_expect(!load("in.obj").materials && !warnings[0]);
    nrm_model model;
    const char *notes = load_looks("in.obj", &model);
    expect_part(notes, "'gone.png' is left out: No such file");
    expect_part(notes, "'../far.mtl' are left out: it leads out of the file's folder");
    expect_part(notes, "'gone.mtl' are left out");
    cr_assert(!strstr(notes, "never") && model.material_count == 1 &&
              !model.runs[1].material_number);
    const nrm_material *wall = nrm_material_of(&model, model.runs);
    cr_expect(wall->base_color[2] == 0.5 && wall->base_color[3] == 0.25 &&
              wall->emissive[1] == 0.5 && wall->emissive_strength == 8);
    cr_expect(wall->base_color_texture.size == strlen(PNG_BYTES) &&
              wall->base_color_texture.wrap[1] == NRM_WRAP_CLAMP &&
              wall->normal_texture.bytes == wall->base_color_texture.bytes &&
              wall->normal_scale == 2 && !wall->emissive_texture.bytes);
}

Test(gltf_read, only_blenders_bump_map_is_a_normal_map) {
    write_text("bumps.png", PNG_BYTES);
    write_text("in.obj", "mtllib in.mtl\nusemtl a\n" TRIANGLE);
    write_text("in.mtl",
               "# Blender 3.4.1 MTL File: 'None'\nnewmtl a\nmap_Bump -bm 0.2 bumps.png\n");
    nrm_model model;
    (void)load_looks("in.obj", &model);
    cr_expect(model.materials[0].normal_texture.size == strlen(PNG_BYTES));
    save("out.glb", &model, NRM_ENCODING_AUTO);
    (void)load_looks("out.glb", &model);
    cr_expect(model.materials[0].normal_scale == 0.2);
    write_text("in.mtl", "newmtl a\nmap_Bump -bm 1 bumps.png\n");
    nrm_model other;
    (void)load_looks("in.obj", &other);
    cr_expect(!other.materials[0].normal_texture.bytes);
    save("out.glb", &other, NRM_ENCODING_AUTO);
    expect_part(warnings, "bump maps");
}

Test(gltf_read, a_map_of_opacity_counts_if_it_is_the_base_colours) {
    write_text("leaf.png", PNG_BYTES);
    write_text("other.png", PNG_BYTES);
    write_text("in.mtl", "newmtl a\nmap_Kd leaf.png\nmap_d leaf.png\n"
                         "newmtl b\nmap_Kd leaf.png\nmap_d other.png\n");
    write_text("in.obj", "mtllib in.mtl\nusemtl a\n" TRIANGLE "usemtl b\nf 1 2 3\n");
    nrm_model model;
    (void)load_looks("in.obj", &model);
    cr_assert(model.material_count == 2);
    cr_expect(model.materials[0].alpha_mode == NRM_ALPHA_BLEND);
    cr_expect(model.materials[1].alpha_mode == NRM_ALPHA_PLAIN);
}

static void expect_counts(const char *folder, const char *name, size_t vertices, size_t faces) {
    char path[4096];
    nrm_model model;
    (void)snprintf(path, sizeof path, "%s/%s", folder, name);
    const char *notes = load_looks(path, &model);
    cr_expect(model.source && model.mesh.vertex_count == vertices && model.mesh.face_count == faces,
              "%s: %zu and %zu %s", name, model.mesh.vertex_count, model.mesh.face_count, notes);
}

typedef struct counts {
    const char *name;
    size_t vertices, faces;
} counts;

static void expect_all_counts(const char *folder, const counts *files, size_t count) {
    if (access(folder, R_OK) != 0) {
        cr_skip_test("%s is absent", folder);
    }
    for (size_t i = 0; i < count; i++) {
        expect_counts(folder, files[i].name, files[i].vertices, files[i].faces);
    }
}

Test(gltf_read, the_shared_files_have_their_counts) {
    static const counts files[] = {
        {"gltf/Avocado-quantized/Avocado.gltf", 406, 682},
        {"gltf/Avocado/Avocado.gltf", 406, 682},
        {"gltf/CesiumMan.glb", 3273, 4672},
        {"gltf/Fox.glb", 1728, 576},
        {"gltf/MorphStressTest.glb", 1528, 2412},
        {"gltf/NormalTangentMirrorTest.glb", 2770, 5240},
        {"gltf/NormalTangentTest.glb", 3983, 7774},
        {"levels/living_room.glb", 4568, 5088},
        {"levels/zdm2.glb", 87822, 58772},
    };
    expect_all_counts(NORMALIS_SHARED_DIR "/data", files, COUNT_OF(files));
}

Test(gltf_read, the_valid_files_of_assimp_have_their_counts) {
    static const counts files[] = {
        {"2CylinderEngine-glTF-Binary/2CylinderEngine.glb", 84657, 121496},
        {"BoxTexcoords-glTF/boxTexcoords.gltf", 24, 12},
        {"BoxTextured-glTF-Binary/BoxTextured.glb", 24, 12},
        {"BoxTextured-glTF-Embedded/BoxTextured.gltf", 24, 12},
        {"BoxTextured-glTF-pbrSpecularGlossiness/BoxTextured.gltf", 24, 12},
        {"BoxTextured-glTF-techniqueWebGL/BoxTextured.gltf", 24, 12},
        {"BoxTextured-glTF/BoxTextured.gltf", 24, 12},
        {"ClearCoat-glTF/ClearCoatTest.gltf", 20106, 37116},
        {"TestNoRootNode/SceneWithoutNodes.gltf", 0, 0},
        {"cameras/Cameras.gltf", 4, 2},
        {"glTF-Asset-Generator/Mesh_PrimitiveMode/Mesh_PrimitiveMode_00.gltf", 0, 0},
        {"glTF-Asset-Generator/Mesh_PrimitiveMode/Mesh_PrimitiveMode_04.gltf", 4, 2},
        {"glTF-Asset-Generator/Mesh_PrimitiveMode/Mesh_PrimitiveMode_05.gltf", 4, 2},
        {"glTF-Asset-Generator/Mesh_PrimitiveMode/Mesh_PrimitiveMode_06.gltf", 6, 2},
        {"glTF-Asset-Generator/Mesh_PrimitiveMode/Mesh_PrimitiveMode_11.gltf", 4, 2},
        {"glTF-Asset-Generator/Mesh_PrimitiveMode/Mesh_PrimitiveMode_12.gltf", 4, 2},
        {"glTF-Asset-Generator/Mesh_PrimitiveMode/Mesh_PrimitiveMode_13.gltf", 4, 2},
        {"glTF-Asset-Generator/Mesh_PrimitiveMode/Mesh_PrimitiveMode_14.gltf", 4, 2},
        {"glTF-Asset-Generator/Mesh_PrimitiveMode/Mesh_PrimitiveMode_15.gltf", 4, 2},
        {"glTF-Sample-Models/AnimatedMorphCube-glTF/AnimatedMorphCube.gltf", 24, 12},
        {"simple_skin/simple_skin.gltf", 10, 8},
        {"textureTransform/TextureTransformTest.gltf", 48, 24},
    };
    expect_all_counts("/usr/share/assimp/models/glTF2", files, COUNT_OF(files));
}
