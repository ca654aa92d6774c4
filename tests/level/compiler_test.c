/* The compiler's calls: its advice, its files, and the file of lights. */
#include "lit.h"

#include <jansson.h>
#include <normalis/image.h>

#include <stdlib.h>

WORKSHOP_SUITE(compiler);

static const nrm_box room = {{-2, 0, -2}, {2, 2, 2}};

static void write_level(nrm_level_files files) {
    cr_assert(nrm_level_write(&shop.compiled, files, NULL, &shop.error) == NRM_IO_OK, "%s",
              shop.error.message);
}

static json_t *json_of(const char *path) {
    const contents file = contents_of(path);
    json_t *root = json_loadb(file.bytes + 20, file.size - 20, JSON_DISABLE_EOF_CHECK, NULL);
    cr_assert(root);
    return root;
}

Test(compiler, any_name_can_mark_detail_in_any_case_and_a_pattern_changes_the_mark) {
    for (int i = 0; i < 6; i++) {
        begin_part("part", 0.5);
        add_side(&shop.built, room, i / 2, i % 2, true);
    }
    shop.runs[0].object = "Lamp_DETAIL.001";
    shop.runs[1].group = "details";
    shop.runs[2].material = "trimDetail";
    shop.materials[3].base_color[3] = 0.99;
    shop.runs[4].object = "prop7";
    shop.settings.no_light = true;
    compile();
    cr_expect(shop.compiled.report.structural_triangles == 4 &&
              shop.compiled.report.detail_triangles == 8);
    shop.settings.detail = "^prop[0-9]|lamp";
    compile();
    cr_expect(shop.compiled.report.structural_triangles == 6);
    shop.settings.detail = "(";
    cr_expect(try_to_compile() == NRM_IO_ERROR_ARGUMENT);
    expect_part(shop.error.message, "not a regular expression");
}

Test(compiler, advice_names_wide_ground_and_faces_far_away) {
    shop.settings.no_light = true;
    add_box(&shop.built, (nrm_box){{0, 0, 0}, {4, 3, 4}}, true);
    add_box(&shop.built, (nrm_box){{-200, -9, -200}, {200, -1, 200}}, false);
    compile();
    expect_part(shop.warnings, "more solid than air");
    shop.built.count = 12;
    add_side(&shop.built, (nrm_box){{1e6, 0, 0}, {1e6, 1, 1}}, 0, 0, true);
    compile();
    expect_part(shop.warnings, "remove the faces that lie far away");
}

Test(compiler, a_gltf_node_marks_all_within_it_as_detail) {
    write_text(
        "in.gltf",
        "{\"asset\":{\"version\":\"2.0\"},\"nodes\":[{\"name\":\"Details\",\"children\":[1]},"
        "{\"name\":\"table\",\"children\":[2]},{\"mesh\":0},"
        "{\"mesh\":0,\"translation\":[0,0,1]}],"
        "\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0}}]}],"
        "\"accessors\":[{\"bufferView\":0,\"componentType\":5126,\"count\":3,\"type\":\"VEC3\"}],"
        "\"bufferViews\":[{\"buffer\":0,\"byteLength\":36}],"
        "\"buffers\":[{\"byteLength\":36,\"uri\":\"data:application/octet-stream;base64,"
        "AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA\"}]}");
    nrm_model model;
    cr_assert(nrm_model_read("in.gltf", NULL, &model, NULL) == NRM_IO_OK);
    cr_assert(nrm_level_compile(&model, &(nrm_level_settings){.no_light = true}, NULL,
                                &shop.compiled, NULL) == NRM_IO_OK);
    cr_expect(shop.compiled.report.detail_triangles == 1);
    cr_expect(shop.compiled.report.structural_triangles == 1);
    nrm_compiled_level_release(&shop.compiled);
    nrm_model_release(&model);
}

Test(compiler, open_leaking_and_reversed_scenes_are_told_apart) {
    shop.settings.no_light = true;
    add_floor(2);
    compile();
    expect_part(shop.warnings, "the scene is open");
    for (int i = 0; i < 6; i++) {
        nrm_box side = room;
        side.high.z -= i == 3 ? 0.25 : 0;
        add_side(&shop.built, side, i / 2, i % 2, true);
    }
    compile();
    expect_part(shop.warnings, "leaks, from (");
    write_level((nrm_level_files){"level.glb", .leak = "leak.obj"});
    expect_part(contents_of("leak.obj").bytes, "\nl 1 2\nl 2 3\n");

    shop.built.count = 0;
    add_box(&shop.built, room, false);
    compile();
    expect_part(shop.warnings, "--flip");
    write_level((nrm_level_files){"level.glb", .leak = "leak.obj"});
    expect_text("leak.obj", "# No leak was found\n");
}

static void build_lit_dungeon(void) {
    double volume;
    shop.built = dungeon(12, 2, &volume);
    const size_t count = shop.built.count;
    shop.built.count = 0;
    begin_part("walls", 0.5);
    shop.built.count = count - 20;
    begin_part("glow", 0.2)->emissive[1] = 1;
    shop.built.count = count;
    shop.settings = (nrm_level_settings){.density = 3, .samples = 8, .page_size = 32};
}

Test(compiler, the_file_has_a_node_for_each_group_and_its_faces_in_order) {
    build_lit_dungeon();
    compile();
    write_level((nrm_level_files){.level = "level.glb"});
    const contents file = contents_of("level.glb");
    nrm_level level;
    cr_assert(!nrm_level_load(file.bytes, file.size, &level));
    cr_assert(level.face_count == shop.compiled.level.face_count && level.cluster_count > 2);

    json_t *root = json_of("level.glb");
    int version = 0;
    int view = -1;
    cr_expect(json_unpack(root, "{s{s{si si}}}", "extras", "normalisLevel", "version", &version,
                          "bufferView", &view) == 0);
    cr_expect(version == NRM_LEVEL_VERSION && view == 0);
    cr_expect(json_array_size(json_object_get(root, "nodes")) == level.group_count);
    json_decref(root);

    const nrm_model model = load("level.glb");
    cr_assert(model.mesh.face_count == level.face_count);
    double worst = 0;
    for (size_t i = 0; i < 3 * level.face_count; i++) {
        const nrm_vector read =
            nrm_get_xyz(model.positions, ((const uint32_t *)model.mesh.indices)[i]);
        worst = fmax(worst, nrm_length(nrm_sub(
                                read, nrm_get_xyz(shop.compiled.faces[i / 3].corners[i % 3], 0))));
    }
    cr_expect(worst < 1e-5);
    for (size_t run = 0; run < model.run_count; run++) {
        const nrm_level_span faces =
            level.groups[strtoul(model.runs[run].object + strlen("cluster_"), NULL, 10)].faces;
        cr_expect(model.runs[run].first_face - faces.first < faces.count);
    }
}

Test(compiler, any_number_of_threads_gives_the_same_bytes) {
    build_lit_dungeon();
    add_box(&shop.built, (nrm_box){{0.3, 0, 0.3}, {0.31, 9, 30}}, false);
    add_light(NRM_LIGHT_POINT, (nrm_vector){5.5, 1.5, 5.5}, 3);
    const char *const paths[] = {"one.glb", "three.glb"};
    for (int i = 0; i < 2; i++) {
        shop.threads = 1 + 2 * i;
        compile();
        write_level((nrm_level_files){.level = paths[i]});
    }
    expect_same_bytes(paths[0], paths[1]);
}

/* The middle of the one atlas, by the scale in the file. */
static double physical_value(const char *unit, unsigned channel) {
    write_level((nrm_level_files){"level.glb", .atlases = "atlas"});
    json_t *root = json_of("level.glb");
    double scale = 0;
    const char *stated = "";
    cr_expect(json_unpack(root, "{s{s{sf ss}}}", "extras", "normalisLightmaps", "scale", &scale,
                          "unit", &stated) == 0);
    cr_expect(strcmp(stated, unit) == 0);
    json_decref(root);
    nrm_image atlas;
    cr_assert(nrm_image_read("atlas-0.png", NULL, &atlas, NULL) == NRM_IO_OK);
    const double value = nrm_srgb_to_linear(nrm_image_get(&atlas, 4, 4, channel) / 255.0);
    nrm_image_release(&atlas);
    return scale * value;
}

Test(compiler, both_forms_can_be_turned_back_into_physical_units) {
    nrm_material *paint = begin_part("floor", 0.25);
    add_floor(1);
    add_light(NRM_LIGHT_SUN, UP, 20000);
    shop.settings.density = 4;
    compile();
    expect_close(physical_value("cd/m2", 0), 0.25 * 20000 / NRM_PI, 0.01);
    expect_close(shop.compiled.report.exposure * 0.25 * 20000 / NRM_PI, 0.8, 0.05);
    expect_part(contents_of("level.glb").bytes + 20, "KHR_materials_unlit");

    shop.settings.form = NRM_LEVEL_LIGHTMAP;
    compile();
    expect_close(physical_value("lx", 0), 20000, 0.01);
    expect_part(contents_of("level.glb").bytes + 20, "\"baseColorFactor\":[0.25,0.25,0.25,1.0]");
    expect_part(contents_of("level.glb").bytes + 20, "MOZ_lightmap");

    paint->emissive[2] = 1;
    paint->emissive_strength = 3000;
    shop.settings = (nrm_level_settings){.density = 4, .exposure = 1e-4};
    compile();
    cr_expect(shop.compiled.report.exposure == 1e-4);
    expect_close(physical_value("cd/m2", 2), 0.25 * 20000 / NRM_PI + 3000, 0.01);
}

Test(compiler, the_lightmap_form_keeps_metalness_and_roughness) {
    nrm_material *steel = begin_part("floor", 0.25);
    steel->metallic = 0.75;
    steel->roughness = 0.5;
    add_floor(1);
    add_light(NRM_LIGHT_SUN, UP, 1);
    shop.settings.density = 4;
    compile();
    write_level((nrm_level_files){"first.glb", .atlases = "map"});
    const contents png = contents_of("map-0.png");
    steel->metallic_roughness_texture = (nrm_texture){.bytes = png.bytes, .size = png.size};
    shop.model.uvs = (nrm_attribute){&shop.built.corners->x, 3 * shop.built.count, NULL};
    shop.settings.form = NRM_LEVEL_LIGHTMAP;
    compile();
    write_level((nrm_level_files){.level = "level.glb"});
    nrm_model read;
    cr_assert(nrm_model_read("level.glb", &(nrm_io_options){.with_materials = true}, &read, NULL) ==
              NRM_IO_OK);
    cr_expect(read.materials->metallic == 0.75 && read.materials->roughness == 0.5);
    cr_expect(read.materials->metallic_roughness_texture.size == png.size);
    nrm_model_release(&read);
}

static bool cancel_at_once(void *reports) {
    return *(int *)reports > 0;
}

static void count_lighting(void *reports, const char *stage, double done) {
    *(int *)reports += strcmp(stage, "Gathering light") == 0 && done < 1;
}

Test(compiler, lighting_shows_progress_and_can_be_cancelled) {
    build_lit_dungeon();
    compile();
    int reports = 0;
    const nrm_io_options options = {.progress = count_lighting,
                                    .cancelled = cancel_at_once,
                                    .context = &reports,
                                    .computing.threads = 1};
    nrm_compiled_level compiled;
    cr_expect(nrm_level_compile(&shop.model, &shop.settings, &options, &compiled, NULL) ==
              NRM_IO_ERROR_SYSTEM);
    cr_expect(reports > 0 && !compiled.storage);
}

Test(compiler, null_arguments_are_errors) {
    cr_expect(nrm_level_compile(NULL, NULL, NULL, &shop.compiled, NULL) == NRM_IO_ERROR_ARGUMENT);
    cr_expect(nrm_level_compile(&shop.model, NULL, NULL, NULL, NULL) == NRM_IO_ERROR_ARGUMENT);
    cr_expect(nrm_level_write(&shop.compiled, (nrm_level_files){.level = "a.glb"}, NULL, NULL) ==
              NRM_IO_ERROR_ARGUMENT);
    cr_expect(nrm_level_check(NULL, (nrm_level_files){0}, NULL) == NRM_IO_ERROR_ARGUMENT);
    cr_expect(nrm_lighting_read("lights.json", NULL, NULL, NULL) == NRM_IO_ERROR_ARGUMENT);
    cr_expect(count_files() == 0);
}

Test(compiler, a_file_of_lights_is_read_with_gltfs_defaults) {
    write_text("lights.json",
               "\xef\xbb\xbf{\"ambient\": 2, \"sky\": [1, 2, 3.5], \"lights\": [\r\n"
               "{\"type\": \"point\", \"position\": [1, 2, 3], \"range\": 4, \"name\": \"bulb\"},"
               "{\"type\": \"spot\", \"position\": [0, 0, 0], \"direction\": [0, -5, 0],"
               " \"spot\": {\"innerConeAngle\": 0.25}, \"color\": [1, 0.5, 0]},"
               "{\"type\": \"directional\", \"direction\": [1, 0, 0], \"intensity\": 1e5}]}");
    nrm_lighting read;
    cr_assert(nrm_lighting_read("lights.json", NULL, &read, &shop.error) == NRM_IO_OK, "%s",
              shop.error.message);
    cr_assert(read.light_count == 3 && read.ambient[2] == 2 && read.sky[2] == 3.5);
    const nrm_light *lights = read.lights;
    cr_expect(lights[0].position[2] == 3 && lights[0].range == 4 && lights[0].intensity == 1 &&
              lights[0].color[1] == 1);
    cr_expect(lights[1].type == NRM_LIGHT_SPOT && lights[1].direction[1] == -1 &&
              lights[1].color[1] == 0.5);
    cr_expect(lights[1].inner_cone == 0.25 && lights[1].outer_cone == NRM_PI / 4);
    cr_expect(lights[2].type == NRM_LIGHT_SUN && lights[2].intensity == 1e5);
    nrm_lighting_release(&read);
}

#define LIGHT(members) "{\"lights\": [{" members "}]}"
#define POINT "\"type\": \"point\", \"position\": [0, 0, 0]"
#define SPOT "\"type\": \"spot\", \"position\": [0, 0, 0], \"direction\": "

Test(compiler, a_bad_file_of_lights_gets_its_cause) {
    static const char *const cases[][2] = {
        {"", "the JSON is not valid"},
        {"{\n\"sky\": 1,\n}", "line 3: the JSON is not valid"},
        {"{\"sky\": 1, \"sky\": 2}", "duplicate"},
        {"[]", "must be like"},
        {"{\"lights\": {}}", "must be like"},
        {"{\"light\": []}", "'light' is not one of 'lights', 'ambient', 'sky'"},
        {"{\"ambient\": [1, 2]}", "'ambient' must be a number, or a list of three"},
        {"{\"sky\": -1}", "must be from 0"},
        {"{\"lights\": [3]}", "lights[0]: it must be an object"},
        {LIGHT("\"type\": \"area\""), "point, spot or directional"},
        {LIGHT("\"type\": \"point\""), "lights[0]: 'position' must be given"},
        {LIGHT(POINT ", \"colour\": [1, 1, 1]"), "'colour' is not one of"},
        {LIGHT(POINT ", \"color\": [255, 0, 0]"), "from 0 to 1"},
        {LIGHT(POINT ", \"intensity\": \"5\""), "'intensity' must be a number"},
        {LIGHT(POINT ", \"intensity\": -5"), "its intensity"},
        {LIGHT(POINT ", \"range\": -5"), "its range"},
        {LIGHT(SPOT "[0, 0, 0]"), "direction has no length"},
        {LIGHT(SPOT "[0, 1, 0], \"spot\": 1"), "'spot' must be an object"},
        {LIGHT(SPOT "[0, 1, 0], \"spot\": {\"outerConeAngle\": 45}"), "in radians"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_text("bad.json", cases[i][0]);
        nrm_lighting read;
        cr_expect(nrm_lighting_read("bad.json", NULL, &read, &shop.error) == NRM_IO_ERROR_CONTENT,
                  "%s", cases[i][0]);
        cr_expect(!read.lights && strncmp(shop.error.message, "bad.json: ", 10) == 0);
        expect_part(shop.error.message, cases[i][1]);
    }
}
