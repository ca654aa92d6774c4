/* Fixes how each authored normal leans from the computed one.
 *
 * The spokes round a normal group are fitted, by least squares, with a linear map from their plane
 * at rest to their plane now. The lean turns by the rotation in that map's polar decomposition.
 * With points as complex numbers, that is the argument of the sum of now * conj(M^-1 rest), where M
 * is the sum of the rest spokes' outer products. */
#include "kernels/plane.h"
#include "src/core/surface/plan.h"

/* A group with more corners takes this many, evenly spread. Each gives two spokes. */
#define CORNER_LIMIT ((size_t)16)

/* This part of M's trace is added to its diagonal, so that a sliver's width does not rule. */
#define DAMPING 0x1p-12

bool nrm_prepare_turns(nrm_rest *rest) {
    const nrm_mesh *mesh = rest->mesh;
    nrm_arena *arena = &rest->welded.arena;
    rest->authored = nrm_take(arena, mesh->vertex_count, sizeof *rest->authored);
    for (size_t vertex = 0; rest->authored && vertex < mesh->vertex_count; vertex++) {
        nrm_vector normal = nrm_read_vector(&mesh->authored_normals, vertex);
        rest->authored[vertex] = nrm_make_unit(&normal) ? normal : (nrm_vector){0};
    }
    return rest->authored &&
           nrm_topology_create_mapped(&rest->groups, &rest->welded.plain, mesh->normal_groups,
                                      nrm_arena_allocator(arena));
}

typedef struct rim {
    size_t count;
    uint32_t hub;
    nrm_vector centre;
    uint32_t points[2 * CORNER_LIMIT];
    nrm_vector spokes[2 * CORNER_LIMIT];
    double longest;
} rim;

static void add_spoke(const nrm_rest *rest, const nrm_plane *plane, uint32_t corner, rim *round) {
    const nrm_input *positions = &rest->mesh->rest;
    uint32_t point = nrm_position_at(rest, rest->welded.corner_vertices[corner]);
    /* Two faces name most spokes, and the second need not measure it. */
    bool is_listed = false;
    for (size_t i = 0; i < round->count; i++) {
        is_listed |= round->points[i] == point;
    }
    if (is_listed) {
        return;
    }
    nrm_vector edge = nrm_sub(nrm_read_vector(positions, point), round->centre);
    nrm_vector spoke = nrm_into_plane(plane, edge);
    bool is_new = nrm_is_finite(spoke) && nrm_largest_component(spoke) > 0;
    for (size_t i = 0; i < round->count; i++) {
        is_new &= (spoke.x != round->spokes[i].x) | (spoke.y != round->spokes[i].y);
    }
    if (is_new) {
        round->points[round->count] = point;
        round->spokes[round->count++] = spoke;
        round->longest = nrm_larger(round->longest, nrm_largest_component(spoke));
    }
}

/* The same for every vertex of the group, so that equal normals stay equal. */
static void find_rim(const nrm_rest *rest, const nrm_plane *plane, nrm_range ring, rim *round) {
    const nrm_topology *groups = &rest->groups;
    size_t size = nrm_range_size(ring);
    size_t taken = size < CORNER_LIMIT ? size : CORNER_LIMIT;
    uint32_t first = groups->vertex_corners[ring.begin];
    round->hub = nrm_position_at(rest, rest->welded.corner_vertices[first]);
    round->centre = nrm_read_vector(&rest->mesh->rest, round->hub);
    round->count = 0;
    round->longest = 0;
    for (size_t i = 0; i < taken; i++) {
        uint32_t corner =
            groups->vertex_corners[ring.begin + (size > taken ? i * size / taken : i)];
        add_spoke(rest, plane, nrm_next_corner(groups, corner), round);
        add_spoke(rest, plane, nrm_previous_corner(groups, corner), round);
    }
}

static void draft_pair(nrm_draft *wheel, uint32_t point, nrm_vector factors) {
    wheel->points[wheel->length * wheel->stride] = point;
    wheel->factors[2 * wheel->length * wheel->stride] = factors.x;
    wheel->factors[(2 * wheel->length++ + 1) * wheel->stride] = factors.y;
}

/* `lean` is a unit vector in the plane. The weights come out no longer than 1. */
static void draft_weights(rim *round, nrm_vector lean, nrm_draft *wheel) {
    double xx = 0;
    double xy = 0;
    double yy = 0;
    for (size_t i = 0; i < round->count; i++) {
        nrm_vector spoke = round->spokes[i] = nrm_divide(round->spokes[i], round->longest);
        xx += spoke.x * spoke.x;
        xy += spoke.x * spoke.y;
        yy += spoke.y * spoke.y;
    }
    double trace = xx + yy;
    for (size_t i = 0; i < round->count; i++) {
        nrm_vector spoke = nrm_divide(round->spokes[i], 2 * trace);
        nrm_vector weight = {(yy + DAMPING * trace) * spoke.x - xy * spoke.y,
                             xy * spoke.x - (xx + DAMPING * trace) * spoke.y, 0};
        draft_pair(wheel, round->points[i], nrm_complex_product(weight, lean));
    }
}

void nrm_draft_turn(const nrm_rest *rest, size_t vertex, nrm_draft *wheel) {
    nrm_vector normal = nrm_read_vector(&rest->computed, vertex);
    nrm_vector authored = rest->authored[vertex];
    bool is_authored = nrm_largest_component(authored) > 0;
    if (!is_authored || !nrm_make_unit(&normal)) {
        draft_pair(wheel, nrm_position_at(rest, vertex), (nrm_vector){0, !is_authored, 0});
        return;
    }
    nrm_plane plane = nrm_plane_of(normal);
    rim round;
    find_rim(rest, &plane, nrm_corners_at(&rest->groups, nrm_group_of(rest, vertex)), &round);
    nrm_vector lean = nrm_into_plane(&plane, authored);
    nrm_vector tilt = {nrm_length(lean), nrm_dot(authored, normal), 0};
    draft_pair(wheel, round.hub, round.count > 0 ? tilt : (nrm_vector){0});
    draft_weights(&round, nrm_make_unit(&lean) ? lean : (nrm_vector){1, 0, 0}, wheel);
}
