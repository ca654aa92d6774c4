/* The tree, portals, leaks and visibility. */
#include "scenes.h"
#include "support/mesh.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static double area_of(scene built) {
    double area = 0;
    for (const nrm_vector *at = built.corners; at < built.corners + 3 * built.count; at += 3) {
        area += nrm_length(nrm_cross(nrm_sub(at[1], at[0]), nrm_sub(at[2], at[0]))) / 2;
    }
    return area;
}

static void release(scene built, nrm_space *space) {
    free(built.corners);
    nrm_free_space(space);
}

/* Returns the share of pairs that are hidden. */
static double expect_sealed(scene built, const nrm_space *space, double volume, double wall_area,
                            size_t segments) {
    const nrm_level *level = nrm_level_of(space);
    double measured;
    const double walls = check_leaves(level, &measured);
    cr_expect(level->leak_count == 0 && !nrm_summary_of(space)->simplified);
    cr_expect(fabs(measured / volume - 1) < 1e-6, "%.9g, not %.9g", measured, volume);
    cr_expect(fabs(nrm_summary_of(space)->air_volume / volume - 1) < 1e-6);
    cr_expect(fabs(walls / wall_area - 1) < 2e-3, "%g, not %g", walls, wall_area);
    return check_visibility(built, level, segments);
}

static double winding_number(scene built, nrm_vector point) {
    double angle = 0;
    for (const nrm_vector *at = built.corners; at < built.corners + 3 * built.count; at += 3) {
        const nrm_vector a = nrm_direction(nrm_sub(at[0], point));
        const nrm_vector b = nrm_direction(nrm_sub(at[1], point));
        const nrm_vector c = nrm_direction(nrm_sub(at[2], point));
        angle += 2 * atan2(nrm_dot(a, nrm_cross(b, c)),
                           1 + nrm_dot(a, b) + nrm_dot(b, c) + nrm_dot(c, a));
    }
    return -angle / (4 * NRM_PI);
}

static void expect_air_as_wound(scene built, const nrm_level *level) {
    uint64_t seed = 3;
    size_t wrong = 0;
    for (size_t i = 0; i < 200; i++) {
        const nrm_vector point = (i % 2 ? random_point : random_air)(level, &seed);
        wrong +=
            (winding_number(built, point) > 0.5) != (leaf_at(level, point) != NRM_LEVEL_OUTSIDE);
    }
    cr_expect(wrong == 0);
}

Test(space, a_dungeon_is_divided_alike_at_any_scale_place_and_precision) {
    static const double forms[][2] = {{0, 0}, {1, 0}, {1e-20, 0}, {1e20, 0}, {1, 5e6}};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        double volume;
        scene built = dungeon(24, i + 1, &volume);
        if (i > 0) {
            skew(&built, forms[i][0], forms[i][1]);
            volume *= pow(forms[i][0], 3);
        }
        for (nrm_vector *at = built.corners; i == 1 && at < built.corners + 3 * built.count; at++) {
            volatile const float rounded[3] = {(float)at->x, (float)at->y, (float)at->z};
            *at = (nrm_vector){rounded[0], rounded[1], rounded[2]};
        }
        nrm_space *space = divided(built, 2);
        cr_expect(0.3 < expect_sealed(built, space, volume, area_of(built), 1000), "form %zu", i);
        expect_air_as_wound(built, nrm_level_of(space));
        release(built, space);
    }
}

Test(space, t_junctions_duplicates_and_degenerate_faces_change_nothing) {
    double volume;
    scene clean = dungeon(20, 9, &volume);
    skew(&clean, 1, 0);
    scene rough = {0};
    uint64_t seed = 5;
    for (const nrm_vector *at = clean.corners; at < clean.corners + 3 * clean.count; at += 3) {
        const double share = pow(random_between(&seed, 0, 1), 8);
        nrm_vector middle = nrm_add_scaled(at[0], nrm_sub(at[1], at[0]), share);
        middle.y += random_between(&seed, -1e-6, 1e-6);
        for (size_t copy = 0; copy <= (share < 0.01); copy++) {
            add_triangle(&rough, at[0], middle, at[2]);
            add_triangle(&rough, middle, at[1], at[2]);
        }
        add_triangle(&rough, at[0], middle, at[1]);
        add_triangle(&rough, at[0], at[0], at[1]);
    }
    add_triangle(&rough, clean.corners[0], (nrm_vector){NAN, 0, 0}, (nrm_vector){0, INFINITY, 0});
    nrm_space *space = divided(rough, 2);
    cr_expect(0.3 < expect_sealed(clean, space, volume, area_of(clean), 1000));
    free(rough.corners);
    release(clean, space);
}

/* Each triangle is halved at a point of one edge, which its neighbour does not have. */
static scene with_t_junctions(scene whole, uint64_t seed) {
    scene halved = {0};
    for (const nrm_vector *at = whole.corners; at < whole.corners + 3 * whole.count; at += 3) {
        const nrm_vector middle =
            nrm_add_scaled(at[1], nrm_sub(at[2], at[1]), random_between(&seed, 0.1, 0.9));
        add_triangle(&halved, at[0], at[1], middle);
        add_triangle(&halved, at[0], middle, at[2]);
    }
    return halved;
}

static void round_to_3_decimals(scene built, double unit, bool through_floats) {
    for (size_t i = 0; i < 9 * built.count; i++) {
        double *value = &built.corners->x + i;
        const double rounded = rint(*value / unit * 1000) / 1000;
        volatile const float single = (float)rounded;
        *value = (through_floats ? single : rounded) * unit;
    }
}

Test(space, slanted_t_junctions_saved_at_three_decimals_are_sealed) {
    static const double units[] = {1, 1, 1, 1, 0.3048, 0.0254, 0.3048};
    for (uint64_t seed = 1; seed <= COUNT_OF(units); seed++) {
        double volume;
        scene clean = dungeon(16, seed, &volume);
        const double unit = units[seed - 1];
        const double scale = (seed % 2 ? 1 : 0.3) * unit;
        skew(&clean, scale, seed == 1 ? 5e5 : 0.1234 * (double)seed);
        const scene saved = with_t_junctions(clean, seed);
        round_to_3_decimals(saved, unit, seed > 2 && seed < 7);
        nrm_space *space = divided(saved, 2);
        cr_assert(nrm_level_of(space)->leak_count == 0, "seed %d", (int)seed);
        cr_expect(fabs(nrm_summary_of(space)->air_volume / volume / pow(scale, 3) - 1) < 1e-3);
        cr_expect(0.1 < check_visibility(clean, nrm_level_of(space), 1000));
        free(clean.corners);
        release(saved, space);
    }
}

/* A hall 30 long, divided at 10 and 20 by two-sided walls without thickness. Each has a slit from
 * floor to ceiling, of the given width. */
static scene hall_with_slits(double first, double second) {
    scene built = {0};
    add_box(&built, (nrm_box){{0, 0, 0}, {30, 3, 10}}, true);
    for (int i = 0; i < 8; i++) {
        const double x = i < 4 ? 10 : 20;
        const double z = i < 4 ? 1 : 2;
        const double width = i < 4 ? first : second;
        const nrm_box half = {{x, 0, i % 2 ? z + width : 0}, {x, 3, i % 2 ? 10 : z}};
        add_side(&built, half, 0, i / 2 % 2, true);
    }
    return built;
}

Test(space, a_narrow_slit_stays_visible_and_a_thin_wall_hides) {
    for (int open = 0; open < 2; open++) {
        scene built = hall_with_slits(0.003, open ? 0.003 : 0);
        nrm_space *space = divided(built, 1);
        const nrm_level *level = nrm_level_of(space);
        const nrm_vector from = {5, 1, 0.5015};
        const nrm_vector to = {29, 1, 2.9015};
        cr_expect(open == (find_blocker(built, from, to) == built.count));
        cr_expect(open == nrm_level_sees(level, leaf_at(level, from), leaf_at(level, to)));
        expect_sealed(built, space, 900, area_of(built), 1000);
        release(built, space);
    }
}

static void expect_sight_at_three_decimals(scene built, double width) {
    add_triangle(&built, (nrm_vector){5, 1, 0.5 + width / 2}, (nrm_vector){29, 1, 2.9 + width / 2},
                 (nrm_vector){0});
    skew(&built, 1, 0);
    const nrm_vector *ends = built.corners + 3 * --built.count;
    round_to_3_decimals(built, 1, false);
    nrm_space *space = divided(built, 1);
    const nrm_level *level = nrm_level_of(space);
    const uint32_t leaves[2] = {leaf_at(level, ends[0]), leaf_at(level, ends[1])};
    cr_expect(leaves[0] != NRM_LEVEL_OUTSIDE && leaves[1] != NRM_LEVEL_OUTSIDE);
    cr_expect(nrm_level_sees(level, leaves[0], leaves[1]), "%g", width);
    release(built, space);
}

Test(space, a_slit_between_rooms_outlasts_three_decimals) {
    expect_sight_at_three_decimals(hall_with_slits(0.01, 0.01), 0.01);
    expect_sight_at_three_decimals(hall_with_slits(0.003, 0.003), 0.003);

    scene bored = {0}; /* the slit is between two boards */
    add_box(&bored, (nrm_box){{0, 0, 0}, {30, 3, 10}}, true);
    add_box(&bored, (nrm_box){{10, -1, -1}, {10.02, 4, 1}}, false);
    add_box(&bored, (nrm_box){{10, -1, 1.005}, {10.02, 4, 11}}, false);
    expect_sight_at_three_decimals(bored, 0.005);
}

/* A room of 10 by 4 by 8 within six overlapping slabs, whose roof stops `gap` short. */
static scene house(double gap) {
    static const nrm_box slabs[] = {{{-1, -1, -1}, {11, 0, 9}},
                                    {{-1, -1, -1}, {0, 5, 9}},
                                    {{10, -1, -1}, {11, 5, 9}},
                                    {{-1, -1, -1}, {11, 5, 0}},
                                    {{-1, -1, 8}, {11, 5, 9}}};
    scene built = {0};
    for (size_t i = 0; i < COUNT_OF(slabs); i++) {
        add_box(&built, slabs[i], false);
    }
    add_box(&built, (nrm_box){{-1, 4, -1}, {10 - gap, 5, 9}}, false);
    return built;
}

Test(space, a_house_of_slabs_is_sealed_and_its_garden_sees_everything) {
    scene built = house(0);
    nrm_space *space = divided(built, 1);
    const nrm_level *level = nrm_level_of(space);
    const uint32_t inside = leaf_at(level, (nrm_vector){5, 2, 4});
    cr_expect(level->leak_count == 0 && inside != NRM_LEVEL_OUTSIDE);
    static const nrm_vector outside[] = {{5, 5.1, 4}, {5, 4.5, 4}, {1e30, 0, 0}, {NAN, 2, 4}};
    for (size_t i = 0; i < COUNT_OF(outside); i++) {
        cr_expect(leaf_at(level, outside[i]) == NRM_LEVEL_OUTSIDE);
    }
    cr_expect(nrm_level_sees(level, NRM_LEVEL_OUTSIDE, inside));
    release(built, space);
}

/* The path must start indoors, touch no wall, and end beyond them all. */
static void expect_leak(scene built, const nrm_level *level) {
    cr_assert(2 <= level->leak_count);
    for (size_t i = 1; i < level->leak_count; i++) {
        cr_expect(find_blocker(built, nrm_get_xyz(level->leak, i - 1),
                               nrm_get_xyz(level->leak, i)) == built.count);
    }
    const double *last = level->leak + 3 * (level->leak_count - 1);
    double distance = INFINITY;
    for (size_t axis = 0; axis < 3; axis++) {
        distance =
            fmin(distance, fmin(last[axis] - level->low[axis], level->high[axis] - last[axis]));
    }
    cr_expect(fabs(distance) < 1e-6);
}

Test(space, a_hole_is_reported_as_a_path_and_deletes_no_room) {
    scene built = house(0.01);
    nrm_space *space = divided(built, 1);
    expect_leak(built, nrm_level_of(space));
    cr_expect(fabs(nrm_level_of(space)->leak[1] - 2) < 2);
    release(built, space);

    double volume;
    built = dungeon(24, 4, &volume);
    nrm_space *sealed = divided(built, 1);
    const scene holed = {built.corners + 3, built.count - 2};
    space = divided(holed, 2);
    const nrm_level *level = nrm_level_of(space);
    expect_leak(holed, level);
    cr_expect(0.5 < winding_number(built, nrm_get_xyz(level->leak, 0)));
    uint64_t seed = 1;
    size_t lost = 0;
    for (size_t i = 0; i < 1000; i++) {
        lost += leaf_at(level, random_air(nrm_level_of(sealed), &seed)) == NRM_LEVEL_OUTSIDE;
    }
    cr_expect(lost == 0);
    cr_expect(0 < check_visibility(holed, level, 3000));
    nrm_free_space(sealed);
    release(built, space);
}

Test(space, holes_loosen_only_the_sight_that_passes_them) {
    double volume;
    const scene built = dungeon(48, 2, &volume);
    nrm_space *sealed = divided(built, 2);
    const scene holed = {built.corners + 6, built.count - 4};
    nrm_space *space = divided(holed, 2);
    const nrm_level *levels[2] = {nrm_level_of(sealed), nrm_level_of(space)};
    expect_leak(holed, levels[1]);
    double visible[2] = {0, 0};
    uint64_t seed = 1;
    for (size_t i = 0; i < 4000; i++) {
        const nrm_vector from = random_air(levels[0], &seed);
        const nrm_vector to = random_air(levels[0], &seed);
        for (size_t k = 0; k < 2; k++) {
            visible[k] +=
                nrm_level_sees(levels[k], leaf_at(levels[k], from), leaf_at(levels[k], to));
        }
    }
    cr_expect(visible[1] < 1.15 * visible[0], "%g against %g", visible[1], visible[0]);
    check_visibility(holed, levels[1], 2000);
    nrm_free_space(sealed);
    release(built, space);
}

Test(space, sight_leaves_by_one_hole_and_returns_by_another) {
    scene built = {0};
    for (int i = 0; i < 18; i++) {
        const int room = i / 6;
        nrm_box box = {{20 * room, 0, 0}, {20 * room + 9, 3, 3}};
        if (i == 1 || i == 6 || i == 12) {
            box.high.z = 1; /* the ends that face each other are mostly hole */
        }
        add_side(&built, box, i % 6 / 2, i % 2, true);
    }
    nrm_space *space = divided(built, 1);
    const nrm_level *level = nrm_level_of(space);
    const uint32_t first = leaf_at(level, (nrm_vector){1, 1, 2});
    cr_expect(first != NRM_LEVEL_OUTSIDE);
    cr_expect(nrm_level_sees(level, first, leaf_at(level, (nrm_vector){28, 2, 2})));
    cr_expect(!nrm_level_sees(level, first, leaf_at(level, (nrm_vector){48, 2, 2})));
    check_visibility(built, level, 3000);
    release(built, space);
}

Test(space, a_wall_of_many_faces_is_sealed) {
    enum { SIDE = 60 };
    const nrm_box room = {{0, 0, 0}, {SIDE, 3, SIDE}};
    scene built = {0};
    for (int i = 0; i < 6; i++) {
        if (i != 2) {
            add_side(&built, room, i / 2, i % 2, true);
        }
    }
    for (int i = 0; i < SIDE * SIDE; i++) {
        const int x = i * 1009 % (SIDE * SIDE) / SIDE; /* in no order */
        const int z = i * 1009 % SIDE;
        add_side(&built, (nrm_box){{x, 0, z}, {x + 1, 0, z + 1}}, 1, 0, true);
    }
    nrm_space *space = divided(built, 2);
    expect_sealed(built, space, 3 * SIDE * SIDE, area_of(built), 10);
    release(built, space);
}

Test(space, a_hole_is_found_in_a_house_on_wide_ground) {
    for (int holed = 0; holed < 2; holed++) {
        scene built = house(0.5 * holed);
        add_box(&built, (nrm_box){{-200, -9, -200}, {200, -1, 200}}, false);
        nrm_space *space = divided(built, 1);
        cr_expect(holed == (nrm_level_of(space)->leak_count > 0));
        release(built, space);
    }
}

/* Each stands clear of the others, and is turned its own way. */
static void add_clutter(scene *built, size_t count) {
    uint64_t seed = 1;
    for (size_t i = 0; i < count; i++) {
        const size_t place[3] = {i % 30, i / 600, i / 30 % 20};
        double points[9];
        for (size_t k = 0; k < 9; k++) {
            points[k] = 0.5 + 0.3 * ((double)place[k % 3] + random_between(&seed, 0, 0.9));
        }
        add_triangle(built, nrm_get_xyz(points, 0), nrm_get_xyz(points, 1), nrm_get_xyz(points, 2));
    }
}

Test(space, an_intricate_scene_that_leaks_gets_a_small_tree_and_a_true_path) {
    scene built = house(0.01);
    add_clutter(&built, 2400);
    nrm_space *space = divided(built, 2);
    const nrm_level *level = nrm_level_of(space);
    cr_expect(nrm_summary_of(space)->simplified && level->leaf_count < 4096);
    expect_leak(built, level);
    check_visibility(built, level, 300);
    release(built, space);
}

Test(space, open_empty_and_inside_out_scenes_have_no_leaves) {
    for (int kind = 0; kind < 3; kind++) {
        scene built = {0};
        if (kind == 1) {
            add_side(&built, (nrm_box){{0, 0, 0}, {9, 0, 9}}, 1, 0, true);
        } else if (kind == 2) {
            add_box(&built, (nrm_box){{0, 0, 0}, {9, 3, 9}}, false);
        }
        nrm_space *space = divided(built, 1);
        const nrm_level *level = nrm_level_of(space);
        cr_expect(level->leaf_count == 0 && level->leak_count == 0);
        cr_expect(leaf_at(level, (nrm_vector){0.01, 0.01, 0.01}) == NRM_LEVEL_OUTSIDE);
        cr_expect(nrm_summary_of(space)->inside_out == (kind == 2));
        release(built, space);
    }
}

Test(space, a_room_full_of_crossing_triangles_stays_conservative) {
    for (uint64_t round = 1; round <= 4; round++) {
        uint64_t seed = round;
        scene built = {0};
        add_box(&built, (nrm_box){{0, 0, 0}, {4, 4, 4}}, true);
        for (size_t i = 0; i < 10; i++) {
            double points[9];
            for (size_t k = 0; k < 9; k++) {
                const double place = random_between(&seed, 0, 4);
                points[k] = round % 2 ? rint(place) : place;
            }
            add_triangle(&built, nrm_get_xyz(points, 0), nrm_get_xyz(points, 1),
                         nrm_get_xyz(points, 2));
        }
        nrm_space *space = divided(built, 2);
        double volume;
        check_leaves(nrm_level_of(space), &volume);
        cr_expect(50 < volume && volume < 64.0001);
        check_visibility(built, nrm_level_of(space), 20000);
        release(built, space);
    }
}

static scene structure_of(const char *path) {
    nrm_model model;
    nrm_triangulation triangles;
    cr_assert(nrm_model_read(path, NULL, &model, NULL) == NRM_IO_OK);
    cr_assert(nrm_model_triangulate(&model, &triangles) == NRM_OK);
    const bool is_marked = strstr(path, ".obj");
    cr_assert(!is_marked || (model.run_count == 2 && strcmp(model.runs[1].object, "detail") == 0));
    const size_t end = is_marked ? model.runs[1].first_face : model.mesh.face_count;
    scene built = {0};
    const uint32_t *at = triangles.mesh.indices;
    for (; built.count < triangles.mesh.face_count &&
           nrm_triangle_face(&triangles, built.count) < end;
         at += 3) {
        add_triangle(&built, nrm_get_xyz(model.positions, at[0]),
                     nrm_get_xyz(model.positions, at[1]), nrm_get_xyz(model.positions, at[2]));
    }
    nrm_triangulation_release(&triangles);
    nrm_model_release(&model);
    return built;
}

/* Our visible pairs of the cluster points, over those that the game's compiler stored. */
static double looseness(const nrm_level *level, const char *path) {
    json_t *stored = json_load_file(path, 0, NULL);
    json_t *points = json_object_get(stored, "cluster_centres");
    json_t *rows = json_object_get(stored, "pvs_rows_hex_lsb_first");
    const size_t count = json_array_size(points);
    uint32_t leaves[512];
    cr_assert(0 < count && count <= COUNT_OF(leaves));
    for (size_t i = 0; i < count; i++) {
        nrm_vector p = {0, 0, 0};
        json_unpack(json_array_get(points, i), "[FFF]", &p.x, &p.y, &p.z);
        leaves[i] = leaf_at(level, p);
    }
    double ours = 0;
    double theirs = 0;
    for (size_t i = 0; i < count * count; i++) {
        const char *byte = json_string_value(json_array_get(rows, i / count)) + i % count / 8 * 2;
        theirs += (double)(strtoul((char[]){byte[0], byte[1], 0}, NULL, 16) >> i % count % 8 & 1);
        ours += nrm_level_sees(level, leaves[i / count], leaves[i % count]);
    }
    json_decref(stored);
    return ours / theirs;
}

Test(space, game_levels_are_exact_conservative_and_tight) {
#define LEVELS NORMALIS_SHARED_DIR "/data/levels/"
    static const struct {
        const char *mesh, *stored;
        double volume;
    } games[] = {{LEVELS "q3dm6ish_sealed.obj", LEVELS "q3dm6ish.json", 21578.976},
                 {LEVELS "aggressor_sealed.obj", LEVELS "aggressor.json", 11732.682}};
    if (access(LEVELS, R_OK) != 0) {
        cr_skip_test("NORMALIS_SHARED_DIR is absent");
    }
    const char *wanted = getenv("NORMALIS_CLEAR_SEGMENTS");
    for (size_t i = 0; i < COUNT_OF(games); i++) {
        const scene built = structure_of(games[i].mesh);
        nrm_space *space = divided(built, 2);
        expect_sealed(built, space, games[i].volume, area_of(built),
                      wanted ? strtoul(wanted, NULL, 10) : 2000);
        expect_air_as_wound(built, nrm_level_of(space));
        const double ratio = looseness(nrm_level_of(space), games[i].stored);
        cr_expect(ratio <= 1.15, "%s: %g", games[i].mesh, ratio);
        release(built, space);
    }
}

Test(space, game_levels_with_leaks_meet_the_work_limit_and_stay_conservative) {
    if (access(LEVELS, R_OK) != 0 || !getenv("NORMALIS_CLEAR_SEGMENTS")) {
        cr_skip_test("it needs NORMALIS_SHARED_DIR, and runs with the peers");
    }
    /* Turned off the axes it has several times the leaves, which is past the limit. */
    for (int turned = 0; turned < 2; turned++) {
        scene built = structure_of(LEVELS "aggressor_drawn.obj");
        if (turned) {
            skew(&built, 1, 0);
        }
        nrm_space *space = divided(built, 2);
        expect_leak(built, nrm_level_of(space));
        cr_expect(nrm_summary_of(space)->coarsened == turned);
        cr_expect(turned || looseness(nrm_level_of(space), LEVELS "aggressor.json") <= 1.15);
        cr_expect(0 < check_visibility(built, nrm_level_of(space), 100000));
        release(built, space);
    }
    /* Its rooms and the open air interlock. */
    const scene town = structure_of(LEVELS "zdm2.glb");
    nrm_space *space = divided(town, 2);
    cr_expect(nrm_summary_of(space)->dividing_triangles > 5000);
    cr_expect(nrm_level_of(space)->cluster_count > 100);
    cr_expect(0 < check_visibility(town, nrm_level_of(space), 2000));
    release(town, space);
}
