/* Levels: culling changes no pixel, and their lines are where the stored level has them. */
#include "../level/scenes.h"
#include "pictures.h"

#include <math.h>
#include <stdlib.h>

SCRATCH_SUITE(levels);

typedef struct compiled {
    const nrm_level *level;
    nrm_model model;
    nrm_space *space;
} compiled;

static compiled made;

/* Each face gets a colour of its own, so that one in place of another shows. */
static nrm_model colored_model(const nrm_vector *corners, size_t count) {
    static nrm_material unlit;
    static const nrm_run run = {.material_number = 1};
    static double colors[3 * 4096][4];
    static uint32_t indices[3 * 4096];
    cr_assert(3 * count <= COUNT_OF(indices));
    for (size_t i = 0; i < 3 * count; i++) {
        const size_t face = i / 3;
        indices[i] = (uint32_t)i;
        for (size_t channel = 0; channel < 3; channel++) {
            colors[i][channel] = 0.1 + 0.2 * (double)((face * (2 * channel + 1) + face / 5) % 5) /
                                           5 * (channel == 2 ? 4 : 1);
        }
    }
    unlit = nrm_plain_material();
    unlit.unlit = true;
    return (nrm_model){.mesh = nrm_triangles(indices, count, 3 * count),
                       .positions = &corners->x,
                       .colors = *colors,
                       .runs = &run,
                       .run_count = 1,
                       .materials = &unlit,
                       .material_count = 1};
}

static void compile(scene built) {
    static uint32_t homes[4096];
    static uint32_t groups[4096];
    static nrm_vector sorted[4096][3];
    io_call call = {.path = "level", .error = &(nrm_io_error){""}};
    cr_assert(built.count <= COUNT_OF(homes));
    nrm_free_space(made.space);
    made.space = divided(built, 1);
    made.level = nrm_level_of(made.space);
    cr_assert(nrm_find_homes(&call, made.space, (nrm_soup){built.corners, built.count}, homes));
    size_t count = 0;
    for (uint32_t group = 0; group <= made.level->cluster_count; group++) {
        for (size_t i = 0; i < built.count; i++) {
            if (homes[i] == group) {
                memcpy(sorted[count], built.corners + 3 * i, sizeof *sorted);
                groups[count++] = group;
            }
        }
    }
    cr_assert(nrm_place_faces(&call, made.space, (nrm_soup){*sorted, count}, groups));
    made.level = nrm_level_of(made.space);
    made.model = colored_model(*sorted, count);
    free(built.corners);
}

static const nrm_options alone = {.threads = 1};

static nrm_view_options from(nrm_vector eye, nrm_vector target) {
    return (nrm_view_options){.level = made.level,

                              .camera = {NRM_PLACE_EYE_AND_TARGET, .eye = {eye.x, eye.y, eye.z},
                                         .target = {target.x, target.y, target.z},
                                         .field_of_view = 120}};
}

Test(levels, culling_changes_no_pixel_from_any_point) {
    for (uint64_t seed = 1; seed <= 2; seed++) {
        double volume;
        scene built = dungeon(24, seed, &volume);
        if (seed == 2) {
            skew(&built, 30, 1000);
        }
        compile(built);
        double culled = 0;
        enum { POINTS = 60 };
        for (uint64_t i = 0, state = seed; i < POINTS; i++) {
            const nrm_vector eye = random_air(made.level, &state);
            nrm_view_options view = from(eye, random_air(made.level, &state));
            const picture part = draw_on(alone, made.model, view);
            view.unculled = true;
            const picture whole = draw_on(alone, made.model, view);
            cr_assert(part.report.leaf == leaf_at(made.level, eye) &&
                      !whole.report.culled_triangles);
            cr_assert(picture_difference(&part, &whole) == 0, "level %d, point %d", (int)seed,
                      (int)i);
            cr_assert(count_pixels(&part, is_background) == 0);
            culled += (double)part.report.culled_triangles / (double)part.report.triangles / POINTS;
        }
        cr_expect(culled > 0.3, "only %g was culled", culled);
    }
}

static const nrm_box room = {{-1, -1, -1}, {1, 1, 1}};

Test(levels, from_outside_only_fronts_are_drawn) {
    scene built = {0};
    add_box(&built, room, true);
    compile(built);
    nrm_view_options view = head_on(NRM_VIEW_NORMALS);
    const picture plain = draw(made.model, view);
    view.level = made.level;
    const picture opened = draw(made.model, view);
    cr_expect(color_at(&plain, 0.3, 0.1).blue == 0 && color_at(&opened, 0.3, 0.1).blue == 255);
    cr_expect(opened.report.leaf == NRM_LEVEL_OUTSIDE && !opened.report.culled_triangles);

    const picture inside = draw(
        made.model, (nrm_view_options){.level = made.level, .camera.placement = NRM_PLACE_INSIDE});
    cr_expect(inside.report.mode == NRM_VIEW_COLORS && inside.report.leaf < made.level->leaf_count);
    cr_expect(count_pixels(&inside, is_background) == 0);

    nrm_io_error error;
    made.model.mesh.face_count--;
    cr_expect(nrm_view_write("a.png", &made.model, &view, NULL, NULL, &error) ==
              NRM_IO_ERROR_CONTENT);
    expect_part(error.message, "compiled for 12 faces, but the model has 11");
}

Test(levels, the_eye_inside_looks_down_a_corridor_and_not_at_its_wall) {
    for (size_t along_x = 0; along_x < 2; along_x++) {
        scene built = {0};
        add_box(&built, (nrm_box){{0, 0, 0}, {along_x ? 9 : 1, 1, along_x ? 1 : 9}}, true);
        compile(built);
        const picture drawn =
            draw(made.model, (nrm_view_options){NRM_VIEW_NORMALS, .level = made.level,
                                                .camera.placement = NRM_PLACE_INSIDE});
        const rgb end = color_at(&drawn, 0, 0);
        cr_expect(abs((along_x ? end.red : end.blue) - 128) > 120);
    }
}

/* The ends of the lines, in pairs. */
static nrm_model lines_of(nrm_view_mode mode) {
    nrm_io_error error;
    const nrm_view_options view = {.mode = mode, .level = made.level};
    cr_assert(nrm_view_write("lines.obj", &made.model, &view, NULL, NULL, &error) == NRM_IO_OK,
              "%s", error.message);
    return load("lines.obj");
}

Test(levels, each_edge_of_a_leaf_or_a_portal_is_one_line) {
    double volume;
    compile(dungeon(12, 3, &volume));
    const nrm_level *level = made.level;
    const nrm_model leaves = lines_of(NRM_VIEW_LEAVES);
    size_t end = 0;
    for (uint32_t leaf = 0; leaf < level->leaf_count; leaf++) {
        const nrm_level_span sides = level->leaves[leaf].sides;
        for (size_t side = 0; side < sides.count; side++) {
            for (size_t i = 0; i < level->sides[sides.first + side].points.count; i++, end++) {
                cr_assert(end < leaves.mesh.vertex_count &&
                          leaf_at(level, nrm_get_xyz(leaves.positions, end)) == leaf);
            }
        }
    }
    cr_expect(end == leaves.mesh.vertex_count);

    const nrm_model portals = lines_of(NRM_VIEW_AUTO);
    double length = 0;
    for (size_t i = 0; i < portals.mesh.vertex_count; i += 2) {
        length += 2 * nrm_length(nrm_sub(nrm_get_xyz(portals.positions, i),
                                         nrm_get_xyz(portals.positions, i + 1)));
    }
    for (size_t portal = 0; portal < level->portal_count; portal++) {
        const nrm_level_span points = level->portals[portal].polygon.points;
        for (size_t i = 0; i < points.count; i++) {
            length -= nrm_length(
                nrm_sub(nrm_get_xyz(level->points, points.first + i),
                        nrm_get_xyz(level->points, points.first + (i + 1) % points.count)));
        }
    }
    cr_expect(level->portal_count > 4 && fabs(length) < 1e-6);
}

Test(levels, a_leak_shows_through_walls_when_it_is_asked_for) {
    scene built = {0};
    add_box(&built, room, true);
    compile(built);
    nrm_level leaking = *made.level;
    leaking.leak = (double[]){-0.9, 0.02, -1.5, 0, 0.02, -1.5, 0.9, 0.02, -1.5, NAN, 0, 0};
    leaking.leak_count = 3;
    nrm_view_options view = head_on(NRM_VIEW_LEAK);
    view.level = &leaking;
    const picture shown = draw(made.model, view);
    cr_expect(is_green(color_at(&shown, -0.85, 0.02)) && is_red(color_at(&shown, 0.85, 0.02)));
    leaking.leak_count = 4;
    cr_expect(draw(made.model, view).report.lines == 2);
    view.mode = NRM_VIEW_AUTO;
    const picture clean = draw(made.model, view);
    cr_expect(!is_green(color_at(&clean, -0.85, 0.02)) && !is_red(color_at(&clean, 0.85, 0.02)));
}
