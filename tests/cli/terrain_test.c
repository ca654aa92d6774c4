/* normalis terrain and normalis normal-map. */
#include "shell.h"

#include <normalis/normal_map.h>

#include <math.h>

SCRATCH_SUITE(terrain);

#define RAMP_NAME "heightmap_16bit_gentle_ramp.png"
#define RAMP "'" CASES_DIR "/" RAMP_NAME "'"

static outcome succeed(const char *line) {
    const outcome result = shell("set -e; %s", line);
    cr_assert(result.status == 0, "%s: %s", line, result.err);
    return result;
}

/* The worst error of a component, among the pixels from `first` on in steps of `step`. */
static double map_error(const char *path, const double wanted[3], size_t first, size_t step) {
    nrm_image map;
    cr_assert(nrm_image_read(path, NULL, &map, NULL) == NRM_IO_OK);
    double worst = 0;
    for (size_t i = first; i < map.width * map.height; i += step) {
        double normal[3];
        nrm_normal_map_get(&map, (nrm_map_encoding){0}, i, 0, normal);
        for (size_t axis = 0; axis < 3; axis++) {
            worst = fmax(worst, fabs(normal[axis] - wanted[axis]));
        }
    }
    nrm_image_release(&map);
    return worst;
}

static void ramp_answer(const char *key, double answer[3]) {
    json_t *document = json_load_file(CASES_DIR "/expected.json", 0, NULL);
    cr_assert(json_unpack(document, "{s:{s:{s:[FFF]}}}", "cases", RAMP_NAME, key, answer,
                          answer + 1, answer + 2) == 0);
    json_decref(document);
}

Test(terrain, the_gentle_ramp_has_its_known_normal_at_every_pixel) {
    succeed("normalis terrain " RAMP " -o up.png --cell 12 --bits 16; "
            "normalis terrain " RAMP
            " -o down.png --cell 6 --height-scale 0.5 --bits 16 --green down --method horn; "
            "normalis terrain " RAMP " -o two.png --cell 12 --bits 16 --channels 2; "
            "normalis terrain " RAMP " -o wrapped.png --cell 12 --bits 16 --wrap x; "
            "normalis terrain - -o - --cell 12,12 < " RAMP " > bytes.png");
    double wanted[3];
    ramp_answer("normal_opengl_y_up", wanted);
    cr_expect(map_error("up.png", wanted, 0, 1) < 3e-5 &&
              map_error("two.png", wanted, 0, 1) < 3e-5);
    cr_expect(map_error("wrapped.png", wanted, 3, 7) < 3e-5 &&
              map_error("wrapped.png", wanted, 0, 7) > 0.5);
    ramp_answer("normal_directx_y_down", wanted);
    cr_expect(map_error("down.png", wanted, 0, 1) < 3e-5);
    ramp_answer("rgb8_opengl", wanted);
    nrm_image map;
    cr_assert(nrm_image_read("bytes.png", NULL, &map, NULL) == NRM_IO_OK);
    cr_assert(map.width == 7 && map.height == 5 && map.bits == 8);
    for (size_t i = 0; i < (size_t)3 * 35; i++) {
        cr_expect(((uint8_t *)map.samples)[i] == wanted[i % 3]);
    }
    nrm_image_release(&map);
}

/* East, north and up: right-handed, whichever axis is up. */
static void to_compass(const double *xyz, bool y_up, double compass[3]) {
    compass[0] = xyz[0];
    compass[1] = y_up ? -xyz[2] : xyz[1];
    compass[2] = xyz[y_up ? 1 : 2];
}

static void expect_ramp_mesh(const char *name, const char *options, bool y_up) {
    cr_assert(shell("normalis terrain " RAMP " -o %s --cell 12 %s", name, options).status == 0,
              "%s", name);
    const nrm_model model = load(name);
    cr_assert(model.mesh.face_count == 48);
    double faces[48 * 3];
    cr_assert(nrm_face_normals(&model.mesh, nrm_input_f64(model.positions),
                               (nrm_face_output){.normals = nrm_output_f64(faces)}, NULL,
                               NULL) == NRM_OK);
    double wanted[3];
    ramp_answer("normal_opengl_y_up", wanted);
    double worst = 0;
    for (size_t corner = 0; corner < COUNT_OF(faces); corner++) {
        const size_t normal = nrm_vector_at(&model.mesh, &model.normals, corner);
        const size_t uv = nrm_vector_at(&model.mesh, &model.uvs, corner);
        double wound[3];
        double stored[3];
        to_compass(faces + corner / 3 * 3, y_up, wound);
        to_compass(normal == NRM_NO_INDEX ? faces : model.normals.values + 3 * normal, y_up,
                   stored);
        for (size_t axis = 0; axis < 3; axis++) {
            worst =
                fmax(worst, fabs(wound[axis] - wanted[axis]) + fabs(stored[axis] - wanted[axis]));
        }
        if (uv != NRM_NO_INDEX) {
            const double column = model.uvs.values[2 * uv] * 7 - 0.5;
            const double row = (1 - model.uvs.values[2 * uv + 1]) * 5 - 0.5;
            const size_t vertex = ((const uint32_t *)model.mesh.indices)[corner];
            worst = fmax(worst, fabs(model.positions[3 * vertex + (y_up ? 1 : 2)] -
                                     (30000 + 3 * column + 4 * row)));
        }
    }
    cr_expect(worst < 1e-5, "%s %s: %g", name, options, worst);
}

Test(terrain, a_mesh_is_the_right_way_up_for_its_format_and_not_mirrored) {
    expect_ramp_mesh("a.obj", "", true);
    expect_ramp_mesh("b.OBJ", "--flat --up z", false);
    expect_ramp_mesh("a.ply", "--flat", true);
    expect_ramp_mesh("b.ply", "--up z --encoding ascii", false);
    expect_ramp_mesh("a.dxf", "", false);
    expect_ramp_mesh("a.stl", "", false);
    expect_ramp_mesh("a.off", "", true);
    expect_ramp_mesh("a.glb", "", true);
    expect_ramp_mesh("a.gltf", "--flat", true);
    const nrm_model model = load("a.obj");
    cr_expect(model.uvs.values && model.normals.values && model.mesh.vertex_count == 35);
}

Test(terrain, flat_gives_each_triangle_its_own_normal) {
    write_text("peak.pgm", "P2 2 2 9  0 1  0 0");
    succeed("normalis terrain peak.pgm -o flat.obj --flat --up z");
    const nrm_model model = load("flat.obj");
    for (size_t corner = 0; corner < 6; corner++) {
        const double z =
            model.normals.values[3 * nrm_vector_at(&model.mesh, &model.normals, corner) + 2];
        cr_expect(fabs(z - (corner < 3 ? 1 : sqrt(1.0 / 3))) < 1e-7);
    }
}

Test(terrain, each_neighbour_continues_its_own_side) {
    write_text("whole.pgm", "P2 3 3 9  1 2 4  7 5 3  9 0 8");
    const outcome result =
        succeed("for tile in nw:1 n:2 ne:4 w:7 own:5 e:3 sw:9 s:0 se:8; do echo P2 1 1 9 "
                "${tile#*:} > ${tile%:*}; done; "
                "normalis terrain whole.pgm -o whole.png --method horn --bits 16; "
                "normalis terrain own -o own.png --method horn --bits 16 --north-west nw --north n "
                "--north-east ne --west w --east e --south-west sw --south s --south-east se");
    cr_expect(!*result.err);
    const double length = sqrt(6 * 6 + 8 * 8 + 8 * 8);
    const double wanted[3] = {6 / length, 8 / length, 8 / length};
    cr_expect(map_error("own.png", wanted, 0, 1) < 3e-5 &&
              map_error("whole.png", wanted, 4, 9) < 3e-5);
    expect_part(succeed("normalis terrain own -o own.png --method horn --north n --west w").err,
                "without --north-west");

    write_text("left.pgm", "P2 2 1 9  0 1");
    write_text("right.pgm", "P2 2 1 9  1 2");
    succeed("normalis terrain left.pgm -o left.png --east right.pgm --shared-edges --bits 16");
    cr_expect(map_error("left.png", (double[]){-sqrt(0.5), 0, sqrt(0.5)}, 0, 1) < 3e-5);
}

static void write_image(const char *path, unsigned channels, const void *two_pixels) {
    cr_assert(nrm_image_write(path, &(nrm_image){2, 1, channels, 8, (void *)two_pixels, 0}, NULL,
                              NULL) == NRM_IO_OK);
}

Test(terrain, heights_are_the_same_in_any_grey_image_or_named_channel) {
    write_text("plain.pgm", "P2 2 1 9  3 4");
    write_image("rgba.png", 4, (uint8_t[]){3, 3, 3, 255, 4, 4, 4, 128});
    write_image("clear.png", 2, (uint8_t[]){3, 0, 4, 255});
    write_image("colour.png", 4, (uint8_t[]){9, 3, 0, 3, 0, 4, 9, 4});
    const outcome result =
        succeed("normalis terrain plain.pgm -o wanted.png; "
                "for source in rgba.png 'clear.png --heights-in red' 'colour.png --heights-in "
                "green' 'colour.png "
                "--heights-in alpha'; "
                "do normalis terrain $source -o got.png; cmp got.png wanted.png; done");
    cr_expect_str_empty(result.err);
    expect_complaint(shell("normalis terrain clear.png -o a.png"), 1,
                     "clear.png: transparent pixels");
    expect_complaint(shell("normalis terrain colour.png -o a.png"), 1, "with --heights-in");
}

Test(terrain, mistakes_are_named_and_nothing_is_written) {
    static const struct {
        const char *words;
        int status;
        const char *cause;
    } cases[] = {
        {"terrain a.pgm -o out.png --cell 0", 2, "--cell must be"},
        {"terrain a.pgm -o out.png --height-scale nan", 2, "--height-scale must be"},
        {"terrain a.pgm -o out.png --flat", 2, "only when OUT is a mesh"},
        {"terrain a.pgm -o out.obj --bits 16", 2, "only when OUT is a normal map"},
        {"terrain a.pgm -o out.tif", 2, "or PNG"},
        {"terrain a.pgm -o out.png --wrap both --west a.pgm", 2, "--wrap joins"},
        {"terrain a.pgm -o out.png --north-west a.pgm", 2, "needs --north and --west"},
        {"terrain a.pgm -o out.png --shared-edges", 2, "needs --wrap"},
        {"terrain map.png -o map.png", 2, "replace its own heights"},
        {"terrain a.pgm -o out.png --north b.pgm", 1, "b.pgm: 1 x 1 does not fit north of 2 x 1"},
        {"terrain a.pgm -o out.png --east " RAMP, 1, "it has 16 bits"},
        {"terrain a.pgm -o out.png --heights-in alpha", 1, "no alpha"},
        {"terrain a.pgm -o out.png --cell 1e-300 --height-scale 1e300", 1, "not finite"},
        {"terrain a.pgm -o out.obj", 1, "at least 2 x 2"},
        {"terrain bare.obj -o out.png", 1, "not a PNG, PGM or JPEG"},
        {"normal-map a.pgm -o out.png", 1, "no normal map"},
        {"normal-map map.png -o out.jpg", 2, "written as PNG"},
        {"normal-map map.png -o out.png --to object", 2, "needs both"},
        {"normal-map map.png -o out.png --to object --mesh bare.obj", 1, "bare.obj: "},
        {"normal-map map.png -o out.png --to object --mesh bare.obj --channels 2", 1,
         "three channels"},
    };
    write_text("a.pgm", "P2 2 1 9  3 4");
    write_text("b.pgm", "P2 1 1 9  3");
    write_text("bare.obj", TRIANGLE);
    write_image("map.png", 3, (uint8_t[]){128, 128, 255, 128, 128, 255});
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        expect_complaint(shell("normalis %s", cases[i].words), cases[i].status, cases[i].cause);
    }
    cr_expect(count_files() == 4);
}

Test(terrain, a_converted_map_is_what_terrain_would_have_written) {
    succeed(
        "make() { normalis terrain " RAMP " --cell 12 \"$@\"; }; "
        "make -o fine.png --bits 16; make -o down.png --green down; make -o two.png --channels 2; "
        "normalis normal-map fine.png -o a.png --bits 8 --green down; cmp a.png down.png; "
        "normalis normal-map a.png -o a.png --from-green down --channels 2; cmp a.png two.png; "
        "normalis normal-map a.png -o a.png; cmp a.png two.png; "
        "normalis normal-map a.png -o a.png --channels 3 --green down; cmp a.png down.png");
}

Test(terrain, a_conversion_says_what_it_guesses_or_loses) {
    write_image("no-blue.png", 3, (uint8_t[]){204, 128, 0, 204, 128, 0});
    expect_part(succeed("normalis normal-map no-blue.png -o a.png").err, "blue is empty");
    cr_expect(map_error("a.png", (double[]){0.6, 0, 0.8}, 0, 1) < 0.005);
    write_image("full-blue.png", 3, (uint8_t[]){204, 128, 255, 204, 128, 255});
    succeed("normalis normal-map full-blue.png -o b.png --from-channels 2; cmp a.png b.png");
    write_image("back.png", 4, (uint8_t[]){128, 128, 0, 9, 128, 128, 255, 255});
    const outcome result = succeed("normalis normal-map back.png -o a.png --channels 2");
    expect_part(result.err, "two channels cannot hold: 1");
    expect_part(result.err, "left out: its alpha");
}

Test(terrain, a_map_changes_space_on_the_faces_of_one_material) {
    write_text("corner.obj",
               "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 2 0 0\nv 2 0 -1\nv 2 1 -1\nv 2 1 0\n"
               "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
               "usemtl front\nf 1/1 2/2 3/3 4/4\nusemtl side\nf 5/1 6/2 7/3 8/4\n");
    const outcome result = succeed(
        "normalis terrain " RAMP " -o map.png --cell 12 --bits 16; "
        "normalis normal-map map.png -o object.png --to object --mesh corner.obj --material side; "
        "normalis normal-map object.png -o back.png --to tangent --mesh corner.obj --material side "
        "--frame three.js");
    cr_expect(!*result.err, "%s", result.err);
    cr_expect(map_error("object.png", (double[]){12.0 / 13, 4.0 / 13, 3.0 / 13}, 0, 1) < 1e-4);
    cr_expect(map_error("back.png", (double[]){-3.0 / 13, 4.0 / 13, 12.0 / 13}, 0, 1) < 1e-4);
    expect_part(succeed("normalis normal-map map.png -o a.png --to object --mesh corner.obj").err,
                "35 pixels lie under several faces");
    expect_part(
        succeed(
            "normalis normal-map map.png -o a.png --to tangent --mesh corner.obj --material side")
            .err,
        "point into the surface");
    expect_complaint(
        shell("normalis normal-map map.png -o a.png --to object --mesh corner.obj --material top"),
        1, "no face has the material 'top'");
}

Test(terrain, the_examples_in_the_help_run) {
    succeed("for name in hills.pgm bump.png a1.png b1.png; do cp " RAMP " $name; done; "
            "normalis terrain " RAMP " -o low.obj; "
            "for name in terrain normal-map; do normalis $name --help; done | "
            "sed -n '/^Examples/,/^Usage/s/^  //p' | sh -e; test -s object.png");
}
