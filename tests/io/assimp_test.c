/* Input through assimp. */
#include "scratch.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

SCRATCH_SUITE(assimp);

#define SOURCE(id, count, numbers, stride, parameters)                                             \
    "<source id='" id "'><float_array id='" id "s' count='" #count "'>" numbers "</float_array>"   \
    "<technique_common><accessor source='#" id "s' count='4' stride='" #stride "'>" parameters     \
    "</accessor></technique_common></source>"
#define RGB                                                                                        \
    "<param name='R' type='float'/><param name='G' type='float'/><param name='B' type='float'/>"
#define XYZ "<param name='X'/><param name='Y'/><param name='Z'/>"

/* clang-format off */
/* A quad and a triangle on four vertices. The triangle has one corner of another colour. */
#define COLLADA_START(asset)                                                                       \
    "<?xml version='1.0'?><COLLADA version='1.4.1'><asset>" asset "</asset>"                       \
    "<library_geometries><geometry id='g'><mesh>"                                                  \
    SOURCE("p", 12, "0 0 0 1 0 0 1 1 0 0 1 0", 3, XYZ)                                             \
    SOURCE("n", 12, "0.6 0 0.8 0.6 0 0.8 0.6 0 0.8 0.6 0 0.8", 3, XYZ)                             \
    SOURCE("t", 8, "0 0 0.5 0 0.5 1 0 1", 2, "<param name='S'/><param name='T'/>")                 \
    SOURCE("c", 12, "1 0 0 0 1 0 0 0 0 0 0 0", 3, RGB) \
    "<vertices id='v'><input semantic='POSITION' source='#p'/></vertices>"                         \
    "<polylist count='2' material='m'><input semantic='VERTEX' source='#v' offset='0'/>"           \
    "<input semantic='NORMAL' source='#n' offset='0'/>"                                            \
    "<input semantic='TEXCOORD' source='#t' offset='0'/>"                                          \
    "<input semantic='COLOR' source='#c' offset='1'/>"                                             \
    "<vcount>4 3</vcount><p>0 0 1 0 2 0 3 0 0 0 1 0 2 1</p></polylist>"                            \
    "</mesh></geometry></library_geometries>"
#define COLLADA_END(nodes)                                                                         \
    "<library_visual_scenes><visual_scene id='s'>" nodes "</visual_scene></library_visual_scenes>" \
    "<scene><instance_visual_scene url='#s'/></scene></COLLADA>"
#define NODE(id, content) "<node id='" id "'>" content "</node>"
#define GEOMETRY                                                                                   \
    "<instance_geometry url='#g'><bind_material><technique_common>"                                \
    "<instance_material symbol='m' target='#paint'/></technique_common></bind_material>"           \
    "</instance_geometry>"
#define PAINT                                                                                      \
    "<library_images><image id='i'>%s</image></library_images>"                                    \
    "<library_effects><effect id='e'><profile_COMMON><technique sid='t'><lambert>"                 \
    "<emission><color>0.25 0.5 1 1</color></emission>"                                             \
    "<diffuse><texture texture='i' texcoord='uv'/></diffuse>"                                      \
    "</lambert></technique></profile_COMMON></effect></library_effects>"                           \
    "<library_materials><material id='paint' name='paint'><instance_effect url='#e'/></material>"  \
    "</library_materials>"
/* clang-format on */

__attribute__((format(printf, 2, 3))) static void write_format(const char *path, const char *format,
                                                               ...) {
    FILE *file = fopen(path, "w");
    va_list arguments;
    va_start(arguments, format);
    cr_assert(vfprintf(file, format, arguments) > 0 && fclose(file) == 0);
    va_end(arguments);
}

static void expect_failure(const char *path, const char *cause) {
    nrm_model model;
    nrm_io_error error;
    cr_expect(nrm_model_read(path, NULL, &model, &error) == NRM_IO_ERROR_CONTENT, "%s", path);
    expect_part(error.message, path);
    expect_part(error.message, cause);
}

Test(assimp, corners_share_vertices_unless_their_colours_differ) {
    const nrm_model model = load_text("in.DAE", COLLADA_START("") COLLADA_END(NODE("a", GEOMETRY)));
    expect_faces(&model, "0 1 2 3, 0 1 4");
    expect_positions(&model, "0 0 0, 1 0 0, 1 1 0, 0 1 0, 1 1 0");
    cr_expect_arr_eq(model.colors + 12, ((double[]){1, 0, 0, 1, 0, 1, 0, 1}), 8 * sizeof(double));
    cr_assert(model.uvs.count == 4 && model.normals.count == 1 && !model.cad);
    cr_expect_arr_eq(model.uvs.values + 2 * (size_t)model.uvs.indices[6], ((double[]){0.5, 1}),
                     2 * sizeof(double));
}

Test(assimp, nodes_are_placed_in_metres_with_y_up_and_mirrors_stay_outward) {
    const nrm_model model =
        load_text("in.dae", COLLADA_START("<unit meter='0.5'/><up_axis>Z_UP</up_axis>")
                                COLLADA_END(NODE("a", "<translate>0 0 8</translate>" GEOMETRY NODE(
                                                          "b", "<scale>-2 1 1</scale>" GEOMETRY))));
    expect_objects(&model, "0 a, 2 b");
    expect_faces(&model, "0 1 2 3, 0 1 4, 5 8 7 6, 5 9 6");
    expect_positions(&model, "0 4 0, 0.5 4 0, 0.5 4 -0.5, 0 4 -0.5, 0.5 4 -0.5, "
                             "0 4 0, -1 4 0, -1 4 -0.5, 0 4 -0.5, -1 4 -0.5");
    const double *normal = model.normals.values + 3 * (size_t)model.normals.indices[7];
    cr_expect(fabs(normal[0] / normal[1] + 0.375) < 1e-6 && normal[1] > 0 && normal[2] == 0);

    /* A drawing has z up, as the file had. */
    nrm_model drawing;
    cr_assert(nrm_model_write("out.dxf", &model, NULL, NULL) == NRM_IO_OK);
    cr_assert(nrm_model_read("out.dxf", NULL, &drawing, NULL) == NRM_IO_OK);
    cr_expect(drawing.positions[1] == 0 && drawing.positions[2] == 4);
    nrm_model_release(&drawing);
}

/* Two triangles: the first three of four points, and the last three. */
static const char *write_strip(const char *unit, const char *points) {
    /* clang-format off */
    write_format("in.dae",
        "<?xml version='1.0'?><COLLADA version='1.4.1'><asset><unit meter='%s'/></asset>"
        "<library_geometries><geometry id='g'><mesh>" SOURCE("p", 12, "%s", 3, XYZ)
        "<vertices id='v'><input semantic='POSITION' source='#p'/></vertices>"
        "<triangles count='2'><input semantic='VERTEX' source='#v' offset='0'/><p>0 1 2 2 1 3</p>"
        "</triangles></mesh></geometry></library_geometries>"
        COLLADA_END(NODE("a", "<instance_geometry url='#g'/>")), unit, points);
    /* clang-format on */
    return "in.dae";
}

Test(assimp, survey_coordinates_that_floats_spoil_are_refused_or_warned_of) {
    write_strip("1", "0 5400000.1 0  9 5400000.1 0  0 5400000.2 0  9 5400009 0");
    expect_failure("in.dae", "by up to 0.25 and collapse 1 of 2 faces; move the mesh nearer");
    write_strip("1", "0 5400000 0  0 5400000.1 0  0 5400000.2 0.0  0 5400000.15 0");
    expect_failure("in.dae", "collapse 2 of 2 faces");
    load(write_strip("1", "0 5400000.1 0  9 5400000.1 0  0 5400009 0  9 5400009 0"));
    expect_part(warnings, "by up to 0.25, which may bend its faces");
}

Test(assimp, faces_without_area_near_the_origin_are_the_files_own) {
    static const char *const cases[][2] = {{"1", "0 0 0  1 0 0  2 0 0  2 1 0"},
                                           {"1", "1 1 1  1 1 1  1 1 1  1 1 1"},
                                           {"1", "5 0 0  5.01 0 0  5.01 0 0  5 0.01 0"},
                                           {"0.001", "50000 0 0  50020 0 0  50020 0 0  50000 20 0"},
                                           {"1", "0 0 0  6e6 0 0  6e6 0 0  0 6e6 0"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cr_expect(load(write_strip(cases[i][0], cases[i][1])).mesh.face_count == 2);
        cr_expect_str_empty(warnings);
    }
}

Test(assimp, a_thousand_millimetres_are_exactly_a_metre) {
    cr_expect(load(write_strip("0.001", "1000 0 0  0 1 0  0 0 1  0 0 0")).positions[0] == 1);
}

Test(assimp, an_fbx_has_its_own_axes_and_unit) {
#define SETTING(name, type, value) "P: \"" name "\", \"" type "\", \"\", \"\"," #value "\n"
    const nrm_model model = load_text(
        "in.fbx", "; FBX 7.4.0 project file\nFBXHeaderExtension: {\nFBXVersion: 7400\n}\n"
                  "GlobalSettings: {\nProperties70: {\n" SETTING("UpAxis", "int", 2)
                      SETTING("FrontAxis", "int", 1) SETTING("FrontAxisSign", "int", -1)
                          SETTING("UnitScaleFactor", "double",
                                  2.54) "}\n}\n"
                                        "Objects: {\nGeometry: 1, \"Geometry::\", \"Mesh\" "
                                        "{\nVertices: *9 {\na: 100,0,0,0,100,0,0,0,100\n}\n"
                                        "PolygonVertexIndex: *3 {\na: 0,1,-3\n}\n}\nModel: 2, "
                                        "\"Model::part\", \"Mesh\" {\nVersion: 232\n}\n}\n"
                                        "Connections: {\nC: \"OO\",2,0\nC: \"OO\",1,2\n}\n");
    expect_positions(&model, "2.54 0 0, 0 0 -2.54, 0 2.54 0");
    cr_expect(model.positions[0] == 2.54);
    expect_objects(&model, "0 part");
    cr_expect(!model.runs[0].material);
}

Test(assimp, an_fbx_has_the_strength_of_its_normal_map) {
    write_text(
        "in.fbx",
        "; FBX 7.4.0 project file\nFBXHeaderExtension: {\nFBXVersion: 7400\n}\n"
        "Objects: {\nGeometry: 1, \"Geometry::\", \"Mesh\" {\n"
        "Vertices: *9 {\na: 1,0,0,0,1,0,0,0,1\n}\nPolygonVertexIndex: *3 {\na: 0,1,-3\n}\n"
        "LayerElementMaterial: 0 {\nMappingInformationType: \"AllSame\"\n"
        "ReferenceInformationType: \"IndexToDirect\"\nMaterials: *1 {\na: 0\n}\n}\n"
        "Layer: 0 {\nLayerElement: {\nType: \"LayerElementMaterial\"\nTypedIndex: 0\n}\n}\n}\n"
        "Model: 2, \"Model::part\", \"Mesh\" {\nVersion: 232\n}\n"
        "Material: 3, \"Material::paint\", \"\" {\nShadingModel: \"phong\"\nProperties70: {\n"
        "P: \"BumpFactor\", \"double\", \"\", \"\",0.25\n}\n}\n}\n"
        "Connections: {\nC: \"OO\",2,0\nC: \"OO\",1,2\nC: \"OO\",3,2\n}\n");
    nrm_model model;
    cr_assert(nrm_model_read("in.fbx", &(nrm_io_options){.with_materials = true}, &model, NULL) ==
              NRM_IO_OK);
    cr_expect(nrm_material_of(&model, model.runs)->normal_scale == 0.25);
    nrm_model_release(&model);
}

Test(assimp, a_printing_format_keeps_its_vertices_and_axes) {
#define POINT(x, z) "<vertex><coordinates><x>" #x "</x><y>0</y><z>" #z "</z></coordinates></vertex>"
#define FACET(a, b, c) "<triangle><v1>" #a "</v1><v2>" #b "</v2><v3>" #c "</v3></triangle>"
    const nrm_model model = load_text(
        "in.amf",
        "<?xml version='1.0'?><amf unit='millimeter'><object id='1'><mesh><vertices>" POINT(0, 0)
            POINT(9, 0) POINT(0, 9) POINT(0, 9) "</vertices><volume>" FACET(0, 1, 2)
                FACET(1, 0, 3) "</volume></mesh></object></amf>");
    expect_positions(&model, "0 0 0, 9 0 0, 0 0 9, 0 0 9");
    cr_expect(model.cad);
    save("out.glb", &model, NRM_ENCODING_AUTO);
    const nrm_model upright = load("out.glb");
    expect_positions(&upright, "0 0 0, 0.009 0 0, 0 0.009 0, 0 0.009 0");
}

Test(assimp, what_stays_behind_is_named) {
    write_format(
        "in.dae",
        COLLADA_START("") PAINT
        "<library_lights><light id='l'><technique_common><point><color>1 1 1</color></point>"
        "</technique_common></light></library_lights>" COLLADA_END(
            NODE("a", GEOMETRY) NODE("b", "<instance_light url='#l'/>")),
        "<init_from>a.png</init_from>");
    const nrm_model model = load("in.dae");
    cr_expect_str_eq(model.runs[0].material, "paint");
    save("out.ply", &model, NRM_ENCODING_AUTO);
    expect_part(warnings, "textures, lights");
    nrm_io_error error;
    cr_expect(nrm_check_target("out.dae", NULL, &error) == NRM_IO_ERROR_ARGUMENT);
    expect_part(error.message, "'dae' can be read but not written");
}

static void keep_warning(void *context, const char *message) {
    (void)snprintf(context, sizeof warnings, "%s", message);
}

/* `bytes` is NULL if the image must not be read. */
static void expect_image(const char *image, bool outside_paths, const char *bytes) {
    write_format("folder/in.dae", COLLADA_START("") PAINT COLLADA_END(NODE("a", GEOMETRY)), image);
    const nrm_io_options options = {.warn = keep_warning,
                                    .context = warnings,
                                    .with_materials = true,
                                    .outside_paths = outside_paths};
    nrm_model model;
    cr_assert(nrm_model_read("folder/in.dae", &options, &model, NULL) == NRM_IO_OK);
    const nrm_material *material = nrm_material_of(&model, &model.runs[0]);
    const nrm_texture *texture = &material->base_color_texture;
    cr_expect(strcmp(material->name, "paint") == 0 && material->emissive[1] == 0.5);
    cr_expect(bytes ? texture->size == strlen(bytes) &&
                          memcmp(texture->bytes, bytes, texture->size) == 0 &&
                          strcmp(texture->media_type, "image/png") == 0
                    : !texture->bytes,
              "%s", image);
    nrm_model_release(&model);
}

Test(assimp, images_come_from_the_file_or_its_folder) {
    cr_assert(mkdir("folder", 0700) == 0 && symlink("../far.png", "folder/link.png") == 0);
    write_text("folder/near.png", "\x89PNG near");
    write_text("far.png", "\x89PNG far");
    expect_image("<init_from>near.png</init_from>", false, "\x89PNG near");
    expect_image("<init_from>C:\\art\\near.png</init_from>", false, "\x89PNG near");
    expect_image("<init_from>../far.png</init_from>", true, "\x89PNG far");
    expect_image("<init_from>../far.png</init_from>", false, NULL);
    expect_part(warnings, "the image '../far.png' was not read: it leads out of the file's folder");
    expect_image("<init_from>link.png</init_from>", false, NULL);
}

Test(assimp, a_scene_does_not_load_a_mesh_from_outside_its_folder) {
    static const char mesh[] = "AC3Db\nOBJECT poly\nnumvert 3\n0 0 0\n1 0 0\n0 1 0\nnumsurf 1\n"
                               "SURF 0x0\nrefs 3\n0 0 0\n1 0 0\n2 0 0\nkids 0\n";
    cr_assert(mkdir("folder", 0700) == 0);
    write_text("folder/near.ac", mesh);
    write_text("far.ac", mesh);
    write_text("folder/in.lws",
               "LWSC\n3\nLoadObjectLayer 1 near.ac\nLoadObjectLayer 1 ../far.ac\n");
    cr_expect(load("folder/in.lws").mesh.face_count == 1);
    expect_part(warnings, "'../far.ac' was not read: it leads out of the file's folder");
    nrm_model model;
    const nrm_io_options options = {.outside_paths = true};
    cr_expect(nrm_model_read("folder/in.lws", &options, &model, NULL) == NRM_IO_OK);
    cr_expect(model.mesh.face_count == 2);
    nrm_model_release(&model);
    cr_expect(load_text("no_extension", mesh).mesh.face_count == 1);
}

Test(assimp, is_never_used_for_a_format_with_a_reader_of_its_own) {
    write_text("in.xml", "mtllib a.mtl\nusemtl a\n" TRIANGLE);
    expect_failure("in.xml", "give it that extension");
}

Test(assimp, gltf_1_is_told_from_gltf_2) {
    write_text("in.gltf",
               "{\"asset\": {\"version\": \"1.0\"}, \"bufferViews\": {}, \"scene\": \"none\"}");
    expect_failure("in.gltf", ": assimp: ");
}

Test(assimp, a_binary_gltf_1_is_read_unless_it_is_cut_short) {
    struct {
        uint32_t header[5];
        char json[512];
        float positions[9];
    } file = {{0x46546C67, 1, sizeof file, sizeof file.json, 0}, .positions = {[3] = 1, [7] = 2}};
    char json[sizeof file.json + 1];
    (void)snprintf(json, sizeof json, "%-512s",
                   "{'asset':{'version':'1.0'},'scene':'s','scenes':{'s':{'nodes':['n']}},"
                   "'nodes':{'n':{'meshes':['m']}},'extensionsUsed':['KHR_binary_glTF'],"
                   "'meshes':{'m':{'primitives':[{'attributes':{'POSITION':'a'}}]}},"
                   "'accessors':{'a':{'bufferView':'v','componentType':5126,'count':3,"
                   "'type':'VEC3'}},'bufferViews':{'v':{'buffer':'binary_glTF','byteLength':36}}}");
    for (size_t i = 0; i < sizeof file.json; i++) {
        file.json[i] = (char)(json[i] == '\'' ? '"' : json[i]);
    }
    write_bytes("in.glb", &file, sizeof file);
    const nrm_model model = load("in.glb");
    expect_positions(&model, "0 0 0, 1 0 0, 0 2 0");
    save("out.dxf", &model, NRM_ENCODING_AUTO);
    const nrm_model drawing = load("out.dxf");
    expect_positions(&drawing, "0 0 0, 1 0 0, 0 0 2");
    write_bytes("in.glb", &file, sizeof file - 1);
    expect_refusal("in.glb", "the header declares 568 bytes, but the file has 567");
}

Test(assimp, nodes_of_one_name_stay_apart) {
    const nrm_model model =
        load_text("in.dae", COLLADA_START("") COLLADA_END(NODE("a", GEOMETRY) NODE(
                                "a.001", GEOMETRY) NODE("a", GEOMETRY) NODE("a", GEOMETRY)));
    expect_objects(&model, "0 a, 2 a.001, 4 a.002, 6 a.003");
    save("out.gltf", &model, NRM_ENCODING_AUTO);
    cr_expect(load("out.gltf").run_count == 4);
}

Test(assimp, collada_may_have_white_space_before_its_numbers) {
    const nrm_model model = load_text(
        "in.dae",
        COLLADA_START(
            "") "<library_effects><effect id='e'><profile_COMMON>"
                "<technique sid='t'><lambert><emission><color>\n  0 0 0 1\n</color></emission>"
                "</lambert></technique></profile_COMMON></effect></library_effects>" COLLADA_END(
                    NODE("a", "<!-- a --> 1<translate> -1 0 0</translate>" GEOMETRY)));
    cr_expect(model.mesh.face_count == 2 && model.positions[0] == -1);
}

Test(assimp, damage_and_cycles_are_refused_without_harm_to_the_host) {
    cap_resources(512, 20);
    write_text("in.fbx", "not a scene");
    expect_failure("in.fbx", ": assimp: ");
    write_text("in.dae",
               COLLADA_START("") COLLADA_END(NODE("a", GEOMETRY "<instance_node url='#a'/>")));
    expect_failure("in.dae", ": assimp ");
}

/* Each level has ten of the one below. */
static void write_bomb(int levels, int triangles) {
    FILE *file = fopen("in.dae", "w");
    (void)fprintf(
        file,
        "<?xml version='1.0'?><COLLADA version='1.4.1'><library_geometries>"
        "<geometry id='g'><mesh>" SOURCE(
            "p", 12, "0 0 0 1 0 0 1 1 0 0 1 0", 3,
            XYZ) "<vertices id='v'><input semantic='POSITION' source='#p'/></vertices>"
                 "<triangles count='%d'><input semantic='VERTEX' source='#v' offset='0'/><p>",
        triangles);
    for (int i = 0; i < triangles; i++) {
        (void)fputs("0 1 2 ", file);
    }
    (void)fputs("</p></triangles></mesh></geometry></library_geometries><library_nodes>" NODE(
                    "n0", "<instance_geometry url='#g'/>"),
                file);
    for (int level = 1; level <= levels; level++) {
        (void)fprintf(file, "<node id='n%d'>", level);
        for (int i = 0; i < 10; i++) {
            (void)fprintf(file, "<instance_node url='#n%d'/>", level - 1);
        }
        (void)fputs("</node>", file);
    }
    (void)fprintf(file, "</library_nodes>" COLLADA_END(NODE("a", "<instance_node url='#n%d'/>")),
                  levels);
    cr_assert(fclose(file) == 0);
}

Test(assimp, instancing_is_limited) {
    cap_resources(256, 20);
    write_bomb(2, 5);
    cr_expect(load("in.dae").mesh.face_count == 500);
    write_bomb(4, 10001);
    expect_failure("in.dae", "the node 'n0' passes the limit of 300 million corners");
}

/* NULL unless AddressSanitizer is linked. */
Test(assimp, a_bomb_that_assimp_itself_expands_meets_the_limit_of_memory) {
    skip_under_address_sanitizer();
    cap_resources(256, 20);
    write_bomb(12, 1);
    expect_failure("in.dae", ": assimp ");
}
