/* From glTF to glTF, through the command. */
#include "documents.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

SCRATCH_SUITE(gltf_rewrite);

#define LEFT "meshes/0/primitives/0/"
#define RIGHT "meshes/0/primitives/1/"

static const double half_root = M_SQRT1_2;

Test(gltf_rewrite, all_else_survives) {
    static const char *const places[] = {"asset",
                                         "extensions",
                                         "extensionsUsed",
                                         "scenes",
                                         "nodes",
                                         "skins",
                                         "animations",
                                         "materials",
                                         "textures",
                                         "samplers",
                                         "images",
                                         "accessors/10",
                                         "meshes/1/primitives/1",
                                         (RIGHT "extras")};
    normals("'" ROOF "' -o between.glb --flat --flip --tangents");
    normals("between.glb -o out.gltf --smooth");
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        cr_expect(json_equal(json_at(ROOF, places[i]), json_at("out.gltf", places[i])), "%s",
                  places[i]);
    }
    cr_expect(((const float *)data_at("out.gltf", "extensions/VENDOR_unknown/accessor"))[3] == 10);
}

Test(gltf_rewrite, no_seam_shows_and_morph_targets_turn) {
    normals("'" ROOF "' -o out.gltf --tangents --weight angle");
    expect_json("out.gltf", RIGHT "mode", "5");
    expect_json("out.gltf", RIGHT "attributes/POSITION", "0");
    const float *rest = data_at("out.gltf", RIGHT "attributes/NORMAL");
    const float *turns = data_at("out.gltf", RIGHT "targets/0/NORMAL");
    const nrm_vector ridge = nrm_direction((nrm_vector){-half_root, 0, 1 + half_root});
    const nrm_vector up = {0, 0, 1};
    const nrm_vector expected[][2] = {
        [0] = {{-half_root, 0, half_root}, {-half_root, 0, half_root}},
        [1] = {up, ridge},
        [2] = {up, ridge},
        [3] = {{-half_root, 0, half_root}, {-half_root, 0, half_root}},
        [4] = {up, ridge},
        [5] = {{half_root, 0, half_root}, up}};
    const float *tangents = data_at("out.gltf", RIGHT "attributes/TANGENT");
    const float *tangent_turns = data_at("out.gltf", RIGHT "targets/0/TANGENT");
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        expect_near(float_vector(rest, i, 3), expected[i][0]);
        expect_near(nrm_add(float_vector(rest, i, 3), float_vector(turns, i, 3)), expected[i][1]);
        expect_near(nrm_add(float_vector(tangents, i, 4), float_vector(tangent_turns, i, 3)),
                    (nrm_vector){expected[i][1].z, 0, -expected[i][1].x});
    }
}

/* Positions, normals, changes of the normals, no change, and a lift of one corner. */
static const float morphing[5][9] = {{0, 0, 0, 1, 0, 0, 0, 1, 0},
                                     {0, 0, 1, 0, 0, 1, 0, 0, 1},
                                     {0.6F, 0, -0.2F, 0.6F, 0, -0.2F, 0.6F, 0, -0.2F},
                                     {0},
                                     {0, 0, 1}};
#define VECTORS(offset)                                                                            \
    "{'bufferView':0,'byteOffset':" #offset ",'componentType':5126,'count':3,'type':'VEC3'}"

Test(gltf_rewrite, a_target_under_a_normal_map_keeps_its_normals) {
    static const char *const materials[] = {"materials=[{'normalTexture':{}}]", "materials=[{}]"};
    for (size_t i = 0; i < COUNT_OF(materials); i++) {
        write_triangle(
            morphing, "accessors=[" VECTORS(0) "," VECTORS(36) "," VECTORS(72) "," VECTORS(144) "]",
            LEFT "attributes/NORMAL=1", LEFT "targets=[{'NORMAL':2,'POSITION':3}]",
            LEFT "material=0", materials[i]);
        normals("in.gltf -o out.gltf");
        const double third = sqrt(1.0 / 3);
        expect_near(float_vector(data_at("out.gltf", LEFT "targets/0/NORMAL"), 1, 3),
                    i ? (nrm_vector){third, third, third - 1} : (nrm_vector){0.6, 0, -0.2});
    }
}

Test(gltf_rewrite, a_target_that_only_turns_normals_keeps_them_and_follows_a_flip) {
    static const char *const targets[] = {LEFT "targets=[{'NORMAL':2}]",
                                          LEFT "targets=[{'NORMAL':2,'POSITION':3}]"};
    for (size_t i = 0; i < 2 * COUNT_OF(targets); i++) {
        write_triangle(
            morphing, "accessors=[" VECTORS(0) "," VECTORS(36) "," VECTORS(72) "," VECTORS(108) "]",
            LEFT "attributes/NORMAL=1", targets[i / 2]);
        normals(i % 2 ? "in.gltf -o out.gltf --flip" : "in.gltf -o out.gltf");
        expect_near(nrm_add(float_vector(data_at("out.gltf", LEFT "attributes/NORMAL"), 1, 3),
                            float_vector(data_at("out.gltf", LEFT "targets/0/NORMAL"), 1, 3)),
                    nrm_scale((nrm_vector){0.6, 0, 0.8}, i % 2 ? -1 : 1));
    }
}

Test(gltf_rewrite, every_attribute_follows_a_split) {
    static const struct {
        const char *place;
        size_t size;
    } attributes[] = {{RIGHT "attributes/POSITION", 12}, {RIGHT "attributes/TEXCOORD_0", 4},
                      {RIGHT "attributes/COLOR_0", 3},   {RIGHT "attributes/_TABLE", 8},
                      {RIGHT "attributes/WEIGHTS_0", 4}, {RIGHT "targets/0/POSITION", 12}};
    static const size_t originals[] = {4, 7, 5, 5, 7, 6};
    normals("'" ROOF "' -o out.gltf --flat --flip");
    expect_json("out.gltf", RIGHT "mode", NULL);
    const uint16_t *indices = data_at("out.gltf", RIGHT "indices");
    cr_expect(indices[2] != indices[3]);
    for (size_t i = 0; i < COUNT_OF(attributes); i++) {
        const char *old = data_at(ROOF, attributes[i].place);
        const char *copied = data_at("out.gltf", attributes[i].place);
        const size_t size = attributes[i].size;
        for (size_t corner = 0; corner < COUNT_OF(originals); corner++) {
            cr_expect_arr_eq(copied + size * indices[corner], old + size * originals[corner], size,
                             "%s", attributes[i].place);
        }
    }
    expect_near(nrm_add(float_vector(data_at("out.gltf", RIGHT "attributes/NORMAL"), indices[0], 3),
                        float_vector(data_at("out.gltf", RIGHT "targets/0/NORMAL"), indices[0], 3)),
                (nrm_vector){0, 0, -1});
}

Test(gltf_rewrite, hard_edges_stay_until_a_shading_is_named) {
    normals("'" ROOF "' -o hard.glb --crease 30");
    expect_part(normals("hard.glb -o kept.glb").out, "hard edges kept from stored normals");
    cr_expect_str_empty(normals("hard.glb -o soft.glb --smooth").err);
    expect_near(float_vector(data_at("kept.glb", LEFT "attributes/NORMAL"), 1, 3),
                (nrm_vector){-half_root, 0, half_root});
    expect_near(float_vector(data_at("soft.glb", LEFT "attributes/NORMAL"), 1, 3),
                (nrm_vector){0, 0, 1});
}

Test(gltf_rewrite, faces_without_area_do_not_discredit_stored_normals) {
    write_text("in.obj",
               TRIANGLE_VERTICES "v 0 0 1\nv 5 5 5\nvn 0 0 1\nvn 0 1 0\nf 1//1 2//1 3//1\n"
                                 "f 1//2 4//2 2//2\nf 5//2 5//2 5//2\n");
    normals("in.obj -o in.glb --keep-normals");
    const outcome result = normals("in.glb -o out.glb");
    expect_part(result.out, "hard edges kept from stored normals");
    cr_expect_str_empty(result.err);
}

Test(gltf_rewrite, repeated_runs_leave_no_stale_data) {
    static const char *const options[] = {"--tangents", "--flat --tangents",
                                          "--crease 30 --orient"};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        cr_expect(shell("n() { normalis normals \"$1\" -o $2 %s; }; n '" ROOF
                        "' a.glb && n a.glb b.glb && cmp a.glb b.glb",
                        options[i])
                          .status == 0,
                  "%s", options[i]);
    }
    normals("a.glb -o a.glb --flip");
    normals("a.glb -o b.glb --flip");
    normals("b.glb -o b.glb --flip");
    expect_same_bytes("a.glb", "b.glb");
}

Test(gltf_rewrite, replaced_normals_leave_an_interleaved_view) {
    static const float data[] = {0, 0, 0, 9, 9, 9, 1, 0, 0, 9, 9, 9, 0, 1, 0, 9, 9, 9};
    write_triangle(
        data, "bufferViews/0/byteStride=24", LEFT "attributes/NORMAL=1",
        "accessors/"
        "1={'bufferView':0,'byteOffset':12,'componentType':5126,'count':3,'type':'VEC3'}");
    normals("in.gltf -o out.gltf");
    expect_json("out.gltf", "buffers/0/byteLength", "80");
    cr_expect_arr_eq(data_at("out.gltf", LEFT "attributes/POSITION"), triangle, sizeof triangle);
    expect_near(float_vector(data_at("out.gltf", LEFT "attributes/NORMAL"), 2, 3),
                (nrm_vector){0, 0, 1});
}

Test(gltf_rewrite, a_second_run_changes_no_bit_of_real_files) {
    if (access(NORMALIS_SHARED_DIR "/data", R_OK) != 0) {
        cr_skip_test("NORMALIS_SHARED_DIR is absent");
    }
    cr_expect(
        shell("for f in Fox CesiumMan MorphStressTest; do normalis normals '" NORMALIS_SHARED_DIR
              "'/data/gltf/$f.glb -o a.glb --tangents && "
              "normalis normals a.glb -o b.glb --tangents && cmp a.glb b.glb || exit 1; done")
            .status == 0);
}

Test(gltf_rewrite, meshes_are_shaded_in_their_own_space) {
    const char *path = CASES_DIR "/gltf_node_mirror_nonuniform_scale.gltf";
    json_t *answers = case_answers(path);
    cr_assert(shell("normalis normals '%s' -o out.gltf -w angle", path).status == 0);
    const float *found = data_at("out.gltf", LEFT "attributes/NORMAL");
    const json_t *expected =
        json_object_get(json_object_get(answers, "local_vertex_normals"), "angle");
    for (size_t i = 0; i < 12; i++) {
        cr_expect(fabs(found[i] - number_at(expected, i / 3, i % 3)) < 1e-6);
    }
    json_decref(answers);
}

Test(gltf_rewrite, stored_normals_are_kept_where_there_are_any) {
    write_changed("in.gltf", ROOF, LEFT "attributes/NORMAL=0");
    expect_part(normals("in.gltf -o out.gltf --keep-normals").err,
                "4 faces have no stored normals");
    expect_near(float_vector(data_at("out.gltf", LEFT "attributes/NORMAL"), 0, 3),
                (nrm_vector){-1, 0, 0});
    expect_near(float_vector(data_at("out.gltf", RIGHT "attributes/NORMAL"), 5, 3),
                (nrm_vector){half_root, 0, half_root});
    expect_complaint(shell("normalis normals in.gltf -o out.gltf --keep-normals --flat"), 2,
                     "--keep-normals cannot go with");
}

Test(gltf_rewrite, neighbours_stay_in_reach_and_untouched) {
    write_text("a b.png", PNG_BYTES);
    write_text("out.bin", "a neighbour");
    write_triangle(triangle, "images=[{'uri':'a%20b.png'},{'uri':'gone.png'}]",
                   "textures=[{'source':0}]", "materials=[{'normalTexture':{'index':0}}]");
    cr_assert(mkdir("far", 0777) == 0);
    cr_expect_str_empty(normals("in.gltf -o out.gltf").err);
    expect_json("out.gltf", "images/0", "{'uri':'a%20b.png'}");
    expect_part(normals("in.gltf -o far/out.gltf").err, "'gone.png' keeps its URI");
    cr_assert(shell("normalis normals in.gltf -o out.glb && mv out.glb far").status == 0);
    for (size_t i = 0; i < 2; i++) {
        nrm_model model;
        cr_assert_str_empty(load_looks(i ? "far/out.glb" : "far/out.gltf", &model));
        cr_expect_arr_eq(model.materials->normal_texture.bytes, PNG_BYTES, strlen(PNG_BYTES));
    }
    normals("in.gltf -o in.gltf");
    expect_text("out.bin", "a neighbour");
    cr_expect(contents_of("in.bin").size == sizeof triangle);
}

Test(gltf_rewrite, optional_compression_goes_with_a_warning) {
    write_triangle(triangle, "extensionsUsed=['KHR_draco_mesh_compression']",
                   "bufferViews/1={'buffer':0,'byteLength':4}",
                   LEFT "extensions={'KHR_draco_mesh_compression':{'bufferView':1}}");
    expect_part(normals("in.gltf -o out.gltf").err, "left out: KHR_draco_mesh_compression");
    expect_json("out.gltf", "extensionsUsed", NULL);
    expect_json("out.gltf", "bufferViews/2", NULL);
}

Test(gltf_rewrite, tangents_match_the_stored_ones_of_the_mirror_test) {
    const char *path = NORMALIS_SHARED_DIR "/data/gltf/NormalTangentMirrorTest.glb";
    if (access(path, R_OK) != 0) {
        cr_skip_test("NORMALIS_SHARED_DIR is absent");
    }
    cr_assert(shell("normalis normals '%s' -o bare.gltf --keep-normals", path).status == 0);
    write_changed("bare.gltf", "bare.gltf", LEFT "attributes/TANGENT");
    normals("bare.gltf -o out.glb --tangents --keep-normals");
    const nrm_model stored = load(path);
    const nrm_model made = load("out.glb");
    cr_assert(made.mesh.face_count == stored.mesh.face_count);
    double worst = 0;
    for (size_t corner = 0; corner < 3 * made.mesh.face_count; corner++) {
        const double *a = stored.tangents.values +
                          4 * (size_t)nrm_vector_at(&stored.mesh, &stored.tangents, corner);
        const double *b =
            made.tangents.values + 4 * (size_t)nrm_vector_at(&made.mesh, &made.tangents, corner);
        worst = fmax(worst,
                     nrm_length(nrm_sub(nrm_get_xyz(a, 0), nrm_get_xyz(b, 0))) + fabs(a[3] - b[3]));
    }
    cr_expect(worst < 1e-4, "%g", worst);
    cr_expect_arr_eq(made.normals.values, stored.normals.values,
                     stored.normals.count * sizeof(double[3]));
}

/* Puts text that Jansson would respell or refuse in the place of each "@". */
static void fill_in(const char *path, const char *text) {
    const char *rest = contents_of(path).bytes;
    FILE *file = fopen(path, "w");
    for (const char *at; (at = strstr(rest, "\"@\"")); rest = at + 3) {
        cr_assert(fprintf(file, "%.*s%s", (int)(at - rest), rest, text) > 0);
    }
    cr_assert(fputs(rest, file) >= 0 && fclose(file) == 0);
}

static size_t count_in(const char *path, const char *text) {
    const contents file = contents_of(path);
    const char *end = file.bytes + file.size;
    size_t count = 0;
    for (const char *at = file.bytes; (at = memmem(at, (size_t)(end - at), text, strlen(text)));
         at++) {
        count++;
    }
    return count;
}

Test(gltf_rewrite, numbers_keep_their_value_and_text_stays_text) {
    static const char extras[] =
        "[18446744073709551615,-9223372036854775809,9223372036854775807,-9223372036854775808,0.1,"
        "0.30000000000000004,2.0,-1E999,1e-07,\"\\u00001,2\",\"\\u0000\",\"\\\"\\u00007\","
        "\"0.10000000000000001\",{\"\\\\\\u000a\":\"],\xc3\xa9\",\"\":[true,false,null,{}]}]";
    write_triangle(triangle, "extras='@'", "nodes/0/extras='@'", "meshes/0/extras='@'",
                   "bufferViews/0/extras='@'", "accessors/0/extras='@'", "buffers/0/extras='@'");
    fill_in("in.gltf", extras);
    normals("in.gltf -o out.glb");
    cr_expect(count_in("out.glb", extras) == 6);
    write_triangle(triangle, "nodes/0/translation=['@',0,0]");
    fill_in("in.gltf", "100000000000000000000");
    cr_expect(load("in.gltf").positions[0] == 1e20);
    write_triangle(triangle, "nodes/0/translation=['@',0,0]");
    fill_in("in.gltf", "1e999");
    expect_complaint(shell("normalis check in.gltf"), 1, "translation: it is not 3 numbers");
}

Test(gltf_rewrite, elements_that_do_not_change_stay_byte_for_byte) {
    static const char extras[] = "[ 1.50,\r\n\t\"\\u00e9\\/\" ]";
    write_triangle(triangle, "nodes/0/extras='@'", "accessors/0/extras='@'",
                   "materials=[{'extras':'@'}]");
    fill_in("in.gltf", extras);
    normals("in.gltf -o out.glb");
    cr_expect(count_in("out.glb", extras) == 3);
}

Test(gltf_rewrite, half_a_surrogate_pair_is_no_obstacle) {
    static const char name[] = "\"\\uD83D\\ude00\\ude00\\\\ud83d\\ud7ff\\ud83d\"";
    static const char mended[] = "\xf0\x9f\x98\x80\xef\xbf\xbd\\ud83d\xed\x9f\xbf\xef\xbf\xbd";
    write_triangle(triangle, "nodes/0/name='@'", "scenes/0/name='@'");
    fill_in("in.gltf", name);
    normals("in.gltf -o out.glb");
    cr_expect(count_in("out.glb", name) == 1);
    cr_expect_str_eq(load("out.glb").runs->object, mended);
}

/* It stays open, and must still be written as it was. */
Test(gltf_rewrite, a_view_that_many_accessors_share) {
    write_triangle(triangle, "bufferViews/0/name='all'", "meshes/0/primitives=[]");
    for (int i = 0; i < 40; i++) {
        char primitive[96];
        (void)snprintf(primitive, sizeof primitive,
                       "meshes/0/primitives/%d={'attributes':{'POSITION':%d}}", i, i);
        write_changed("in.gltf", "in.gltf", primitive,
                      "accessors/99={'bufferView':0,'componentType':5126,'count':3,'type':'VEC3'}");
    }
    normals("in.gltf -o out.gltf");
    expect_json("out.gltf", "bufferViews/0",
                "{'buffer':0,'byteOffset':0,'byteLength':36,'name':'all'}");
    expect_near(float_vector(data_at("out.gltf", "meshes/0/primitives/39/attributes/NORMAL"), 2, 3),
                (nrm_vector){0, 0, 1});
}

Test(gltf_rewrite, meshes_that_shared_data_still_do_under_its_numbers) {
    write_changed("in.gltf", ROOF, "meshes/2={'primitives':[]}",
                  "meshes/2/primitives/0={'attributes':{'POSITION':0,'TEXCOORD_0':1},"
                  "'indices':7,'mode':5}",
                  "meshes/3={'primitives':[{'attributes':{'POSITION':0,'TEXCOORD_0':1},"
                  "'indices':7,'mode':5,'material':0}]}");
    normals("in.gltf -o out.gltf --flat --flip --tangents");
    cr_expect(json_equal(json_at("out.gltf", "meshes/2/primitives/0/attributes"),
                         json_at("out.gltf", "meshes/3/primitives/0/attributes")));
    cr_expect(json_equal(json_at("out.gltf", "meshes/2/primitives/0/indices"),
                         json_at("out.gltf", "meshes/3/primitives/0/indices")));
    cr_expect(!json_equal(json_at("out.gltf", "meshes/1/primitives/0/attributes/NORMAL"),
                          json_at("out.gltf", "meshes/3/primitives/0/attributes/NORMAL")));
    expect_json("out.gltf", LEFT "attributes/COLOR_0", "2");
    expect_json("out.gltf", LEFT "attributes/WEIGHTS_0", "5");
    expect_json("out.gltf", LEFT "indices", "6");
}

Test(gltf_rewrite, a_pool_that_needs_no_change_stays_whole) {
    write_triangle(
        (float[45]){1}, "accessors/0/count=15", LEFT "attributes/NORMAL=0",
        "accessors/1={'componentType':5121,'count':3,'type':'SCALAR'}", LEFT "indices=1",
        "meshes/1={'primitives':[{'attributes':{'POSITION':0,'NORMAL':0},'indices':1}]}");
    normals("in.gltf -o out.gltf --keep-normals");
    cr_expect(json_equal(json_at("in.gltf", "accessors"), json_at("out.gltf", "accessors")));
}

Test(gltf_rewrite, extensions_that_may_name_vertices_get_a_warning) {
    write_changed("in.gltf", ROOF, LEFT "extensions={'X_outline':{},'KHR_materials_variants':{}}");
    cr_expect_str_empty(normals("in.gltf -o out.gltf").err);
    expect_part(normals("in.gltf -o out.gltf --flip").err, "extensions may rely on: X_outline\n");
    expect_part(normals("in.gltf -o out.ply").err, "VENDOR_unknown");
}

Test(gltf_rewrite, the_sides_of_a_sheet_do_not_cancel) {
    static const float sides[] = {0, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0, 1, 0};
    write_triangle(sides, "accessors/0/count=6");
    static const char *const runs[] = {"in.gltf -o out.glb", "out.glb -o out.glb --smooth"};
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        expect_part(normals(runs[i]).out, " 0 undefined");
        const float *found = data_at("out.glb", LEFT "attributes/NORMAL");
        expect_near(float_vector(found, 0, 3), (nrm_vector){1, 0, 0});
        expect_near(float_vector(found, 3, 3), (nrm_vector){-1, 0, 0});
    }
}

/* Points, then two triangles that share their vertices, then one that does not, and so on. */
static void write_many_primitives(const char *last) {
    static const char *const kinds[] = {"},'mode':0", "}", "}", ",'_OTHER':0}"};
    char change[16384] = "meshes/0/primitives=[";
    for (size_t i = 0; i < 200; i++) {
        (void)sprintf(strchr(change, 0), "{'attributes':{'POSITION':0%s,'extras':%zu},",
                      kinds[i % 4], i);
    }
    (void)sprintf(strchr(change, 0), "%s]", last);
    write_triangle(triangle, change);
}

Test(gltf_rewrite, the_last_of_many_primitives_fare_as_the_first) {
    write_many_primitives("{'attributes':{'POSITION':0},'targets':[{'POSITION':0}]}");
    normals("in.gltf -o morphs.gltf --flip");
    write_many_primitives("{'attributes':{'POSITION':0}}");
    normals("in.gltf -o plain.gltf --flip");
    for (const char *const *out = (const char *[]){"morphs.gltf", "plain.gltf", NULL}; *out;
         out++) {
        expect_json(*out, "meshes/0/primitives/196",
                    "{'attributes':{'POSITION':0},'mode':0,'extras':196}");
        expect_json(*out, "meshes/0/primitives/199/extras", "199");
        expect_near(float_vector(data_at(*out, "meshes/0/primitives/198/attributes/NORMAL"), 0, 3),
                    (nrm_vector){0, 0, -1});
        cr_expect(((const uint16_t *)data_at(*out, "meshes/0/primitives/199/indices"))[1] != 1);
    }
    write_many_primitives("{'attributes':{'POSITION':7}}");
    cr_expect(strstr(load_looks("in.gltf", &(nrm_model){0}),
                     "meshes[0].primitives[200].attributes.POSITION"));
}
