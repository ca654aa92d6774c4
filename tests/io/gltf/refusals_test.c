/* glTF files that are wrong, too large, cut short, or that reach out of their folder. */
#include "documents.h"
#include "io/failing.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

SCRATCH_SUITE(gltf_refusals);

static void expect_cause(const char *path, const char *cause) {
    nrm_model model;
    expect_part(load_looks(path, &model), cause);
    cr_expect(!model.source, "%s", cause);
}

Test(gltf_refusals, name_the_place_and_the_cause) {
    static const char *const rows[][2] = {
        {"asset/version='1.0'", "asset: the file needs glTF 1.0"},
        {"extensionsRequired=['KHR_materials_ior','X_y']", "[1]: required extension X_y is not"},
        {"nodes={}", "nodes: it is not an array"},
        {"nodes/0/mesh=2", "nodes[0].mesh: it names number 2, but the file has 2"},
        {"nodes/3/children=[2]", "nodes[2]: it has two parents, or is its own ancestor"},
        {"nodes/2/translation=[1,2]", "nodes[2].translation: it is not 3 numbers"},
        {"meshes/0/primitives/1/mode=7", "meshes[0].primitives[1].mode: glTF has no such mode"},
        {"meshes/0/primitives/0/attributes/NORMAL=1", "attributes.NORMAL: it cannot be a VEC2"},
        {"meshes/0/primitives/0/attributes/NORMAL=10", "NORMAL: it has 2 elements, but needs 8"},
        {"meshes/0/primitives/0/indices=9", "accessors[9].componentType: indices must be unsigned"},
        {"accessors/7/bufferView=1", "indices: a face names vertex 65535, but there are 8"},
        {"accessors/0/count=9", "accessors[0]: its 9 elements do not fit its view of 96 bytes"},
        {"accessors/0/count=-1", "accessors[0].count: it is not a whole number"},
        {"accessors/0={'componentType':5126,'type':'VEC3','count':4e9}", "too many for a file"},
        {"accessors/0/componentType=5124", "glTF has no type 5124"},
        {"accessors/0/sparse={'count':4,'indices':{'bufferView':4,'componentType':5121},"
         "'values':{'bufferView':0}}",
         "sparse.indices: they must rise"},
        {"bufferViews/0/byteStride=4", "byteStride: 4 does not suit elements of 12 bytes"},
        {"bufferViews/0/byteOffset=1e6", "bufferViews[0]: it ends at byte 1000096"},
        {"buffers/0/byteLength=1e9", "byteLength: it is 1000000000, but there are only"},
        {"buffers/0/uri", "buffer 0 has neither a URI nor a chunk"},
        {"buffers/0/uri='data:;base64,AA*A'", "it is not base64"},
        {"buffers/0/uri='gone.bin'", "buffers[0].uri: cannot read 'gone.bin': No such file"},
        {"buffers/0/uri='https://example.invalid/a.bin'", "it is a URL, and none is fetched"},
        {"buffers/0/uri='in.gltf%00.bin'", "a path cannot hold a NUL"},
        {"buffers/0/uri='pipe'", "it is not a regular file"},
    };
    cr_assert(mkfifo("pipe", 0600) == 0);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        write_changed("in.gltf", ROOF, rows[i][0]);
        expect_cause("in.gltf", rows[i][1]);
    }
    write_text("in.gltf", "{\"asset\":\n\n{]}");
    expect_cause("in.gltf", "in.gltf: line 3: the JSON is not valid");
}

Test(gltf_refusals, faces_on_no_vertices) {
    write_triangle(triangle, "accessors/0/count=0", "meshes/0/primitives/0/indices=1",
                   "accessors/1={'bufferView':0,'componentType':5121,'count':3,'type':'SCALAR'}");
    expect_cause("in.gltf", "primitives[0].indices: there are faces, but no vertices");
}

Test(gltf_refusals, one_past_the_end_is_too_far) {
    write_triangle(triangle, "bufferViews/0/byteOffset=1");
    expect_cause("in.gltf", "bufferViews[0]: it ends at byte 37 of a buffer of 36");
    write_triangle((uint8_t[36]){3}, ("accessors/0/sparse={'count':1,'values':{'bufferView':0},"
                                      "'indices':{'bufferView':0,'componentType':5121}}"));
    expect_cause("in.gltf", "stay below 3, but one is 3");
}

Test(gltf_refusals, bad_json_in_or_after_a_list_has_its_line) {
    static const char *const rows[][2] = {
        {"\"nodes\":[{},\n{\"a\":tru}]", "line 3: the JSON is not valid"},
        {"\"nodes\":[{},\n\n]", "line 4: the JSON is not valid"},
        {"\"nodes\":[\n,{}]", "line 3: the JSON is not valid"},
        {"\"nodes\":[{}\n{}]", "line 3: the JSON is not valid"},
        {"\"nodes\":[{\"a\":[}],\n{}]", "line 2: the JSON is not valid"},
        {"\"accessors\":[{},\n{\"unused\":01e999}]", "line 3: the JSON is not valid"},
        {"\"animations\":[{\"a\":1e999,\n\"b\"}]", "line 3: the JSON is not valid"},
        {"\"nodes\":[{},\n{},\n{}],\n\"a\":,", "line 5: the JSON is not valid"},
        {"\"nodes\":[{\"a\":\"b},\n{},\n{}]", "line 2: the JSON is not valid"},
        {"\"nodes\":[{\"a\":[1},\n{},\n{}]",
         "line 2: the JSON is not valid: ',' or ']' belongs here, in column 17"},
        {"\"a\":[1.,\n2]", "line 2: the JSON is not valid"},
        {"\"a\":[-01,\n2]", "line 2: the JSON is not valid"},
        {"\"a\":{\"b\":1,\n}", "line 3: the JSON is not valid: a key in double quotes"},
        {"\"a\":\"\xe9\"\n", "line 2: the JSON is not valid"},
        {"\"a\\u0000\":1", "a key cannot hold a NUL"},
        {"\"a\":1}\n{", "line 3: the JSON is not valid: more follows its end"},
        {"\"nodes\":[{\"children\":[1]},null]",
         "nodes[0].children: what it names is not an object"},
        {"\"nodes\":[{}],\"nodes\":[{},{\"mesh\":0}]", "nodes[1].mesh: it names number 0"},
        {"\"nodes\":[{}],\"n\\u006fdes\":[{},{\"mesh\":0}]", "nodes[1].mesh: it names number 0"},
        {"\"nodes\":[{\"mesh\":0}],\"Nodes\":[{}]", "nodes[0].mesh: it names number 0"}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        char text[128];
        (void)snprintf(text, sizeof text, "{\"asset\":{\"version\":\"2.0\"},\n%s}", rows[i][0]);
        write_text("in.gltf", text);
        expect_cause("in.gltf", rows[i][1]);
        if (strstr(rows[i][1], "JSON")) {
            expect_complaint(shell("normalis normals in.gltf -o out.glb"), 1, rows[i][1]);
        }
    }
}

Test(gltf_refusals, a_nul_after_a_number) {
    static const char text[] = "{\"asset\":{\"version\":\"2.0\"},\n\"nodes\":[{\"extras\":1\0}]}";
    write_bytes("in.gltf", text, sizeof text - 1);
    expect_cause("in.gltf", "line 2: the JSON is not valid: it has a NUL byte");
}

Test(gltf_refusals, paths_out_of_the_folder_need_an_option) {
    static const char *const uris[] = {"buffers/0/uri='../in.bin'", "buffers/0/uri='%2e%2e/in.bin'",
                                       "buffers/0/uri='link.bin'"};
    cr_assert(mkdir("in", 0777) == 0 && symlink("../in.bin", "in/link.bin") == 0);
    for (size_t i = 0; i < COUNT_OF(uris); i++) {
        write_triangle(triangle, uris[i]);
        cr_assert(rename("in.gltf", "in/a.gltf") == 0);
        expect_complaint(shell("normalis normals in/a.gltf -o a.glb"), 1,
                         "it leads out of the file's folder; --outside-paths");
        cr_expect(shell("normalis check in/a.gltf --outside-paths").status == 0);
    }
    write_changed("in/b.gltf", ROOF, "images/0={'uri':'link.bin'}");
    expect_complaint(shell("normalis normals in/b.gltf -o b.glb"), 1,
                     "cannot take 'link.bin' along");
    write_triangle(triangle, "scene=0");
    expect_complaint(shell("normalis normals - -o a.glb < in.gltf"), 1, "a stream has no folder");
    normals("- -o a.glb --outside-paths < in.gltf");
}

/* A change that makes a list of `count` items, each of which may print the next one's number. */
static const char *repeated(const char *place, const char *item, int count, const char *last) {
    static char text[1 << 17];
    char *end = stpcpy(stpcpy(text, place), "=[");
    for (int i = 1; i < count; i++) {
        end += sprintf(end, item, i);
    }
    stpcpy(stpcpy(end, last), "]");
    return text;
}

Test(gltf_refusals, limits_hold_under_caps_on_memory_and_time) {
    const char *million = "accessors/0={'componentType':5126,'type':'VEC3','count':1e6}";
    cap_resources(64, 4);
    write_triangle(triangle, repeated("nodes", "{'children':[%d]},", 256, "{'mesh':0}"));
    cr_expect(load("in.gltf").mesh.face_count == 1);
    write_triangle(triangle, repeated("nodes", "{'children':[%d]},", 257, "{'mesh':0}"));
    expect_cause("in.gltf", "nodes[256]: nodes are nested past the limit of 256");
    write_triangle(triangle, million,
                   "nodes/0/extensions={'EXT_mesh_gpu_instancing':{'attributes':{'SCALE':0}}}");
    expect_cause("in.gltf", "nodes[0]: instances expand past the limit of 300 million corners");
    const char *mesh = "{'primitives':[{'attributes':{'POSITION':0}}]},";
    write_triangle(triangle, million, repeated("meshes", mesh, 1000, "{}"));
    expect_cause("in.gltf", "by more than the limit of 100000000");
}

Test(gltf_refusals, a_file_cut_short_at_any_byte) {
    normals("'" ROOF "' -o whole.glb");
    static const char *const paths[][2] = {{ROOF, "cut.gltf"}, {"whole.glb", "cut.glb"}};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        const contents whole = contents_of(paths[i][0]);
        write_bytes(paths[i][1], whole.bytes, whole.size);
        for (off_t size = (off_t)whole.size - !i; size--;) { /* the text ends in a newline */
            nrm_model model;
            if (truncate(paths[i][1], size) != 0 ||
                nrm_model_read(paths[i][1], NULL, &model, NULL) != NRM_IO_ERROR_CONTENT) {
                cr_assert_fail("%s at %ld", paths[i][1], (long)size);
            }
        }
    }
}

/* Each corner gets a position as its normal, which splits vertices. */
static bool split_all(void *context, nrm_model *model, bool morphs) {
    static const uint32_t indices[24] = {0, 1, 2, 2, 1, 0, 1, 2, 0};
    (void)morphs;
    model->normals = (nrm_attribute){model->positions, 3, indices};
    model->positions = context ? context : model->positions;
    return true;
}

/* As trees, their JSON would take twice the cap. */
Test(gltf_refusals, many_small_parts_fit_under_a_cap_on_memory) {
    enum { PARTS = 8000 };
    skip_under_address_sanitizer();
    FILE *file = fopen("in.obj", "w");
    for (int i = 0; i < PARTS; i++) {
        cr_assert(fprintf(file, "o %d\nusemtl %d\n" TRIANGLE_VERTICES "f -3 -2 -1\n", i, i) > 0);
    }
    cr_assert(fclose(file) == 0);
    nrm_model model = load("in.obj");
    cap_resources(24, 60);
    cr_assert(nrm_model_write("a.gltf", &model, NULL, NULL) == NRM_IO_OK);
    cr_assert(nrm_model_edit("a.gltf", "b.glb", &(nrm_editor){split_all, NULL}, NULL, NULL) ==
              NRM_IO_OK);
    cr_expect(load("b.glb").run_count == PARTS);
}

static bool point_outward(void *context, nrm_model *model, bool morphs) {
    (void)context;
    model->normals = (nrm_attribute){model->positions, model->mesh.vertex_count, NULL};
    return morphs;
}

Test(gltf_refusals, many_primitives_that_morph_fit_under_a_cap_on_memory) {
    enum { PARTS = 4000 };
    skip_under_address_sanitizer();
    write_triangle(triangle, "meshes/0/primitives='PARTS'", "meshes/0/weights=[1,0]");
    const char *text = contents_of("in.gltf").bytes;
    const char *gap = strstr(text, "\"PARTS\"");
    FILE *file = fopen("many.gltf", "w");
    cr_assert(fprintf(file, "%.*s", (int)(gap - text), text) > 0);
    for (int i = 0; i < PARTS; i++) { /* neighbours differ, so that they share no vertices */
        (void)fprintf(file,
                      "%c{\"attributes\":{\"POSITION\":0},\"targets\":[{\"POSITION\":0},{%s}],"
                      "\"extras\":[{},{},{},{},{},{},{},{},{},{},{},{}]}",
                      i ? ',' : '[', i % 2 ? "" : "\"POSITION\":0");
    }
    cr_assert(fprintf(file, "]%s", gap + strlen("'PARTS'")) > 0 && fclose(file) == 0);
    cap_resources(12, 60);
    cr_assert(nrm_model_edit("many.gltf", "out.glb", &(nrm_editor){point_outward, NULL}, NULL,
                             NULL) == NRM_IO_OK);
    cr_expect(load("out.glb").mesh.face_count == PARTS);
}

Test(gltf_refusals, an_edit_of_anything_but_shading) {
    nrm_io_error error;
    cr_expect(nrm_model_edit(ROOF, "out.glb", &(nrm_editor){split_all, (double[24]){0}}, NULL,
                             &error) == NRM_IO_ERROR_ARGUMENT);
    expect_part(error.message, "can change only normals, tangents and winding");
    cr_expect(nrm_model_edit(ROOF, "out.glb", NULL, NULL, NULL) == NRM_IO_ERROR_ARGUMENT);
    cr_expect(count_files() == 0);
}

Test(gltf_refusals, any_allocation_may_fail) {
    write_text("a.png", PNG_BYTES);
    write_text("a.mtl", "newmtl a\nmap_Kd a.png\n");
    write_text("in.obj", "mtllib a.mtl\nvt 0 0\nusemtl a\n" TRIANGLE "o \xe9\nf 1/1 2/1 3/1\n");
    write_changed("in.gltf", ROOF, "images/0={'uri':'a.png'}");
    static const char *const paths[][2] = {
        {"in.gltf", "a.glb"}, {"in.gltf", "a.obj"}, {"in.obj", "a.gltf"}};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        long failing = 0;
        for (bool failed = true; failed;) {
            until_failure = ++failing;
            const nrm_io_status status =
                nrm_model_edit(paths[i][0], paths[i][1], &(nrm_editor){split_all, NULL},
                               &(nrm_io_options){.add_tangents = true}, NULL);
            failed = until_failure <= 0;
            until_failure = 0;
            cr_assert(status == (failed ? NRM_IO_ERROR_MEMORY : NRM_IO_OK) &&
                          failed == (access(paths[i][1], F_OK) != 0),
                      "%s: allocation %ld", paths[i][1], failing);
        }
        cr_expect(failing > 20);
    }
}
