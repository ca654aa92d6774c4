/* `normalis level`. */
#include "shell.h"

#include <stdlib.h>
#include <string.h>

static void enter_with_a_room(void) {
    enter_scratch();
    write_text("rooms.obj",
               CUBE_VERTICES "f 2 3 4 1\nf 8 7 6 5\nf 5 6 2 1\nf 6 7 3 2\nf 7 8 4 3\nf 8 5 1 4\n");
    write_text("lights.json",
               "{\"lights\": [{\"type\": \"point\", \"position\": [0.5, 0.5, 0.5]}]}");
}

TestSuite(level, .init = enter_with_a_room, .fini = leave_scratch);

Test(level, it_states_what_it_chose) {
    const outcome result =
        shell("normalis level rooms.obj -o a.glb --lights lights.json --density 4");
    cr_assert(result.status == 0 && !*result.err, "%s", result.err);
    expect_part(result.out, "a.glb: 12 faces, from 12 structural and 0 detail triangles");
    expect_part(result.out, "air volume 1\n6 charts, 150 texels, 1 atlas, density 4\n");
    expect_part(result.out, "1 lights, 0 emissive triangles, 256 samples");
    expect_part(result.out, "(automatic)");
    cr_expect(
        shell("normalis level - -o - --lights lights.json --density 4 <rooms.obj >b.glb").status ==
        0);
    expect_same_bytes("a.glb", "b.glb");
}

Test(level, a_speck_that_floats_bend_is_worth_no_warning) {
    const outcome result = shell(
        "printf 'v .7 .7 .7\\nv .7000001 .7 .7\\nv .7 .7000001 .7\\nf -3 -2 -1\\n' >>rooms.obj && "
        "normalis level rooms.obj -o a.glb --no-light");
    cr_expect(result.status == 0 && !*result.err, "%s", result.err);
    expect_part(result.out, "13 faces");
}

Test(level, its_options_reach_the_compiler) {
    const outcome result = shell(
        "normalis level rooms.obj -o a.glb --lights lights.json --density 1 --least-chart 9 "
        "--page-size 16 --samples 3 --bounces 2 --exposure 0.125 --atlas leaf --png p --no-vis");
    expect_part(result.out, "6 charts, 486 texels, 6 atlases");
    expect_part(result.out, "3 samples, 2 bounces, exposure 0.125\n");
    cr_expect(count_files() == 2 + 1 + 6);
    expect_part(shell("normalis level rooms.obj -o a.glb --no-light --detail ''").err,
                "all its faces are detail");
}

Test(level, the_lights_of_a_gltf_file_are_used_unless_others_are_given) {
    nrm_model model = load("rooms.obj");
    const nrm_light light = {.position = {0.5, 0.5, 0.5}, .color = {1, 1, 1}, .intensity = 1};
    model.lights = (nrm_light[]){light, light};
    model.light_count = 2;
    save("lit.glb", &model, NRM_ENCODING_AUTO);
    expect_part(shell("normalis level lit.glb -o a.glb --density 2").out, "2 lights");
    expect_part(shell("normalis level lit.glb -o a.glb --density 2 --lights lights.json").out,
                "1 lights");
    cr_expect(load("a.glb").light_count == 0);
    cr_expect(shell("normalis level lit.glb -o a.glb --no-light").status == 0);
    cr_expect(load("a.glb").light_count == 2);
    expect_complaint(shell("normalis level lit.glb -o lit.glb"), 2, "would be replaced");
}

Test(level, mistakes_are_refused_and_leave_no_file) {
    expect_complaint(shell("normalis level rooms.obj -o a.obj"), 2, "name it .glb");
    expect_complaint(shell("normalis level rooms.obj -o a.glb --leak a.ply"), 2, "name it .obj");
    expect_complaint(shell("normalis level rooms.obj -o a.glb --leak rooms.obj"), 2,
                     "would be replaced");
    expect_complaint(shell("normalis level rooms.obj -o a.glb --no-light --png a"), 2, "no effect");
    expect_complaint(shell("normalis level rooms.obj -o a.glb --detail '*'"), 2,
                     "regular expression");
    expect_complaint(shell("normalis level rooms.obj -o a.glb --greatest-chart 4096"), 2,
                     "than a page");
    expect_complaint(shell("normalis level rooms.obj -o a.glb --png gone/"), 1, "its folder");
    expect_complaint(shell("normalis level rooms.obj -o a.glb --lights rooms.obj"), 1,
                     "JSON is not valid");
    expect_complaint(shell("normalis level rooms.obj -o a.glb --density 1e5"), 1,
                     "lower the density");
    cr_expect(count_files() == 2);
}

Test(level, the_examples_in_the_help_run) {
    const outcome result = shell("normalis level --help | sed -n '/^Examples/,$s/^  //p' | "
                                 "sed '/no-light/!s/$/ --samples 1/' | sh -e; test -s atlas-0.png");
    cr_expect(result.status == 0, "%s", result.err);
    expect_part(result.err, "default light");
}

/* The room in millimetres, which its first face's colour tints. */
static void write_drawn_room(const char *color) {
    cr_assert(!shell("normalis normals rooms.obj -o plain.dxf && "
                     "sed -e '/INSUNITS/{n;n;s/.*/4/}' -e '0,/^AcDbFaceRecord/s//&%s/' "
                     "plain.dxf > room.dxf",
                     color)
                   .status);
}

Test(level, a_drawing_is_turned_upright_and_scaled_to_metres) {
    write_drawn_room("");
    expect_part(shell("normalis level room.dxf -o a.glb --no-light").out, "air volume 1e-09");
    const nrm_model model = load("a.glb");
    for (size_t i = 0; i < model.mesh.vertex_count; i++) {
        cr_expect(model.positions[3 * i + 1] >= 0 && model.positions[3 * i + 2] <= 0);
    }
}

Test(level, faces_without_a_colour_are_grey_by_any_route) {
    write_text("lights.json",
               "{\"lights\": [{\"type\": \"point\", \"position\": [5e-4, 5e-4, -5e-4]}]}");
    for (int colored = 0; colored < 2; colored++) {
        write_drawn_room(colored ? "\\n62\\n250" : "");
        cr_assert(!shell("normalis normals room.dxf -o room.glb").status);
        cr_expect(!load("room.dxf").face_colors == !colored);
        for (int direct = 0; direct < 2; direct++) {
            const outcome result = shell("normalis level room.%s -o a.glb --lights lights.json "
                                         "--density 4000 --samples 16",
                                         direct ? "dxf" : "glb");
            const char *samples = strstr(result.out, " samples, ");
            cr_assert(samples, "%s", result.err);
            cr_expect(strtol(samples + strlen(" samples, "), NULL, 10) <= 12, "%s", result.out);
        }
    }
}

Test(level, it_names_what_it_leaves_out) {
    expect_part(
        shell("echo l 1 2 >> rooms.obj && normalis level rooms.obj -o a.glb --no-light").err,
        "a.glb: left out: 'l' statements");
}
