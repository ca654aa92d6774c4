/* One-shot tangents against the rules of docs/tangents.md, applied by brute force. */
#include "mapped.h"

#include <math.h>
#include <stdlib.h>

enum { MOST = 3 * 600, NONE = -1 };

typedef struct rules {
    const mapped *shape;
    int count;
    int sites[MOST];      /* of each corner: the first corner with its values */
    int neighbours[MOST]; /* across the edge that leaves each corner: the corner that it leaves
                             there */
    int groups[MOST];     /* of each corner: the corner that it spread from */
    int orientations[MOST / 3];
    double determinants[MOST / 3];
    bool set_aside[MOST / 3];
} rules;

static int after(int corner, int steps) {
    return corner / 3 * 3 + (corner + steps) % 3;
}

static point step_of(const rules *state, const point *values, int corner, int steps) {
    const uint32_t *indices = state->shape->mesh.indices;
    return point_combination(1, values[indices[after(corner, steps)]], -1, values[indices[corner]]);
}

static bool is_same(const mapped *shape, int a, int b) {
    uint32_t p = shape->mesh.indices[a];
    uint32_t q = shape->mesh.indices[b];
    return point_distance(shape->mesh.points[p], shape->mesh.points[q]) == 0 &&
           point_distance(shape->normals[p], shape->normals[q]) == 0 &&
           point_distance(shape->uvs[p], shape->uvs[q]) == 0;
}

static void find_neighbours(rules *state) {
    for (int a = 0; a < state->count; a++) {
        for (int b = a + 1; b < state->count && state->neighbours[a] == NONE; b++) {
            if (!state->set_aside[a / 3] && !state->set_aside[b / 3] &&
                state->neighbours[b] == NONE && state->sites[a] == state->sites[after(b, 1)] &&
                state->sites[b] == state->sites[after(a, 1)]) {
                state->neighbours[a] = b;
                state->neighbours[b] = a;
            }
        }
    }
}

static void spread(rules *state, int seed, bool forwards) {
    for (int corner = seed;;) {
        int across = state->neighbours[forwards ? corner : after(corner, 2)];
        corner = across != NONE && forwards ? after(across, 1) : across;
        if (corner == NONE || state->groups[corner] != NONE) {
            return;
        }
        int *orientation = &state->orientations[corner / 3];
        *orientation = *orientation ? *orientation : state->orientations[seed / 3];
        if (*orientation != state->orientations[seed / 3]) {
            return;
        }
        state->groups[corner] = seed;
    }
}

static void find_groups(rules *state) {
    const mapped *shape = state->shape;
    for (int corner = 0; corner < state->count; corner++) {
        state->neighbours[corner] = state->groups[corner] = NONE;
        while (!is_same(shape, state->sites[corner], corner)) {
            state->sites[corner]++;
        }
        state->set_aside[corner / 3] |=
            point_length(step_of(state, shape->mesh.points, corner, 1)) == 0;
        double determinant = point_cross(step_of(state, shape->uvs, corner, 1),
                                         step_of(state, shape->uvs, corner, 2))
                                 .xyz[2];
        state->determinants[corner / 3] = determinant;
        state->orientations[corner / 3] = (determinant > 0) - (determinant < 0);
    }
    find_neighbours(state);
    for (int corner = 0; corner < state->count; corner++) {
        if (!state->set_aside[corner / 3] && state->determinants[corner / 3] != 0 &&
            state->groups[corner] == NONE) {
            state->groups[corner] = corner;
            spread(state, corner, true);
            spread(state, corner, false);
        }
    }
}

static point flattened(point vector, point normal) {
    return point_combination(1, vector, -point_dot(vector, normal) / point_dot(normal, normal),
                             normal);
}

static point group_sum(const rules *state, int group) {
    const mapped *shape = state->shape;
    point normal = shape->normals[shape->mesh.indices[group]];
    point sum = {{0}};
    for (int corner = 0; corner < state->count; corner++) {
        if (state->groups[corner] != group || state->determinants[corner / 3] == 0) {
            continue;
        }
        point a = flattened(step_of(state, shape->mesh.points, corner, 1), normal);
        point b = flattened(step_of(state, shape->mesh.points, corner, 2), normal);
        point tangent = point_combination(step_of(state, shape->uvs, corner, 2).xyz[1], a,
                                          -step_of(state, shape->uvs, corner, 1).xyz[1], b);
        int orientation = state->orientations[corner / 3];
        double weight = angle_apart(a, b) * orientation;
        sum = point_combination(1, sum, weight / point_length(tangent), tangent);
    }
    return sum;
}

static int group_of(const rules *state, int corner) {
    for (int other = 0; state->set_aside[corner / 3] && other < state->count; other++) {
        if (!state->set_aside[other / 3] && state->sites[other] == state->sites[corner]) {
            return state->groups[other];
        }
    }
    return state->groups[corner];
}

static void expect_frames(const rules *state, const frames *found, double bound) {
    size_t undefined = 0;
    for (int corner = 0; corner < state->count; corner++) {
        point tangent = found->tangents[corner];
        point normal = state->shape->normals[state->shape->mesh.indices[corner]];
        REQUIRE(fabs(point_length(tangent) - 1) < bound && fabs(point_dot(tangent, normal)) < bound,
                "corner %d", corner);
        int group = group_of(state, corner);
        undefined += group == NONE;
        if (group != NONE) {
            point sum = group_sum(state, group);
            double error = angle_apart(tangent, sum) * fmin(1, point_length(sum));
            int orientation = state->orientations[group / 3];
            REQUIRE(found->signs[corner] == orientation, "corner %d", corner);
            REQUIRE(error < bound, "corner %d is %g out", corner, error);
        }
    }
    cr_assert_eq(found->undefined, undefined);
}

/* Destroys the shape. */
static void expect_rules(mapped shape, double leeway) {
    rules *state = calloc(1, sizeof *state);
    cr_assert(state && shape.mesh.corner_count <= MOST);
    state->shape = &shape;
    state->count = (int)shape.mesh.corner_count;
    find_groups(state);
    EACH_ISA(isa) {
        for (nrm_format format = NRM_FORMAT_F32; format <= NRM_FORMAT_F64; format++) {
            frames found = tangents_once(&shape, format, (nrm_options){.isa = isa});
            expect_frames(state, &found, leeway * tangent_bound(format));
            frames_destroy(&found);
        }
    }
    free(state);
    mapped_destroy(&shape);
}

Test(rules, hold_on_smooth_mirrored_and_collapsed_uvs) {
    for (mapping mapping = MAP_WARPED; mapping <= MAP_COARSE; mapping++) {
        test_mesh terrain = shape_terrain(14, CELLS_TRIANGLES);
        mesh_scatter(&terrain, mapping);
        expect_rules(mapped_from(terrain, mapping), 1);
        expect_rules(mapped_from(shape_torus(8, CELLS_TRIANGLES), mapping), 1);
    }
}

Test(rules, ignore_the_indices) {
    for (cutting cutting = 0; cutting < CUT_COUNT; cutting++) {
        expect_rules(mapped_for_plan(shape_terrain(9, CELLS_TRIANGLES), MAP_COARSE, cutting), 1);
    }
}

Test(rules, hold_round_hubs_of_any_valence) {
    for (size_t valence = 12; valence < 600; valence += 1 + valence / 8) {
        expect_rules(mapped_from(shape_fan(valence, valence / 6, valence % 2), MAP_WARPED), 1);
    }
}

/* Its edges have any number of faces, each way, and many faces repeat a corner. */
Test(rules, hold_in_a_tangle) {
    uint64_t seed = 3;
    for (size_t vertices = 5; vertices < 40; vertices += 2) {
        mapped shape = mapped_from(shape_tangle(vertices, 150), MAP_COARSE);
        for (size_t vertex = 0; vertex < vertices; vertex++) {
            shape.normals[vertex] = random_direction(&seed);
            for (size_t axis = 0; axis < 3; axis++) {
                shape.normals[vertex].xyz[axis] = (float)shape.normals[vertex].xyz[axis];
            }
        }
        expect_rules(shape, 30);
    }
}
