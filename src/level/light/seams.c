/* Where two charts meet at a smooth edge, their texels do not line up. Points along the edge are
 * read from both sides, as a renderer would, and the texels are nudged until the readings agree. */
#include "stage.h"

/* The four texels that filtering blends at a point. */
typedef struct reading {
    uint32_t texels[4];
    float weights[4];
} reading;

typedef struct stitch {
    reading sides[2];
} stitch;

/* False if a wall or a solid is near, since evening out would carry light or darkness across. */
static bool read_at(const stage *set, const piece *part, nrm_vector point, reading *into) {
    const chart *flat = chart_at(set->job, part->chart);
    const page *sheet = page_at(set->job, flat->page);
    double place[2];
    nrm_place_on_page(flat, point, place);
    const double x = floor(place[0] - 0.5);
    const double y = floor(place[1] - 0.5);
    bool clear = true;
    for (size_t i = 0; i < 4; i++) {
        const size_t row = i / 2;
        into->texels[i] =
            (uint32_t)(sheet->first + ((size_t)y + row) * sheet->width + (size_t)x + i % 2);
        into->weights[i] = (float)((i % 2 ? place[0] - 0.5 - x : 1.5 + x - place[0]) *
                                   (row ? place[1] - 0.5 - y : 1.5 + y - place[1]));
        const uint32_t owner = set->owners[into->texels[i]];
        clear &= owner != NRM_NO_INDEX && !set->lumels[owner].barred &&
                 set->lumels[owner].state != BURIED;
    }
    return clear;
}

static size_t next_corner(size_t corner) {
    return corner - corner % 3 + (corner + 1) % 3;
}

/* A point of a piece. */
typedef struct spot {
    const piece *part;
    double weights[3];
} spot;

/* On the edge that starts at the corner. */
static spot spot_on_edge(const level_job *job, size_t corner, double along) {
    spot found = {piece_at(job, corner / 3), {0, 0, 0}};
    found.weights[corner % 3] = 1 - along;
    found.weights[next_corner(corner) % 3] = along;
    return found;
}

/* The first spot is on the seam, and the second there or just beside it. */
static bool add_stitch(const stage *set, const spot sides[2], array *stitches) {
    const nrm_vector point = point_on(set->job, sides[0].part, sides[0].weights);
    stitch made;
    nrm_vector standpoints[2];
    for (size_t side = 0; side < 2; side++) {
        if (!read_at(set, sides[side].part, point, &made.sides[side])) {
            return true;
        }
        standpoints[side] = nrm_standpoint(set, sides[side].part, sides[side].weights);
    }
    const ray across = ray_between(standpoints[0], standpoints[1]);
    double share;
    nrm_find_shadows(set, &across, 1, &share);
    return share < 1 || push(set->job, stitches, &made, sizeof made);
}

/* The corner at which a piece runs the same edge backwards, shaded alike; or NRM_NO_INDEX. Sets
 * `shared` if any piece does so, however it is shaded. */
static size_t find_partner(const level_job *job, const corner_rings *rings, size_t corner,
                           bool *shared) {
    const uint32_t start = piece_at(job, corner / 3)->points[corner % 3];
    const nrm_level_span ring = nrm_ring_of(job, rings, next_corner(corner));
    for (size_t i = 0; i < ring.count; i++) {
        const size_t other = rings->corners[ring.first + i];
        if (piece_at(job, other / 3)->points[next_corner(other) % 3] != start) {
            continue;
        }
        *shared = true;
        if (nrm_shaded_alike(job, corner, next_corner(other)) &&
            nrm_shaded_alike(job, next_corner(corner), other)) {
            return other;
        }
    }
    return NRM_NO_INDEX;
}

/* At a T-junction no piece shares the edge, so a ray feels for the surface just beyond it. Returns
 * whether that belongs to a later chart, and is shaded alike. */
static bool feel_beyond(const stage *set, spot from, nrm_vector edge, spot *found) {
    const level_job *job = set->job;
    const nrm_vector up = from.part->normal;
    const double step = fmax(set->margin, 0.1 * set->texel);
    const nrm_vector beyond = nrm_add_scaled(point_on(job, from.part, from.weights),
                                             nrm_direction(nrm_cross(edge, up)), step);
    const ray down = {nrm_add_scaled(beyond, up, 2 * step), nrm_scale(up, -1), 0, 4 * step};
    ray_hit hit;
    nrm_trace(set, &down, 1, &hit);
    if (hit.triangle == NRM_NO_INDEX) {
        return false;
    }
    *found = (spot){piece_at(job, hit.triangle), {hit.weights[0], hit.weights[1], hit.weights[2]}};
    return found->part->chart > from.part->chart &&
           nrm_dot(nrm_normal_on(job, from.part, from.weights),
                   nrm_normal_on(job, found->part, found->weights)) > 0.999;
}

/* Of the two charts at a seam, the earlier one does it. */
static bool stitch_edge(const stage *set, const corner_rings *rings, size_t corner,
                        array *stitches) {
    const level_job *job = set->job;
    const piece *part = piece_at(job, corner / 3);
    bool shared = false;
    const size_t partner = find_partner(job, rings, corner, &shared);
    if (shared && (partner == NRM_NO_INDEX || piece_at(job, partner / 3)->chart <= part->chart)) {
        return true;
    }
    const nrm_vector edge =
        nrm_sub(corner_of(job, part, next_corner(corner) % 3), corner_of(job, part, corner % 3));
    const size_t count = 2 + (size_t)(2 * nrm_length(edge) * chart_at(job, part->chart)->density);
    bool listed = true;
    for (size_t i = 0; listed && i < count; i++) {
        const double along = ((double)i + 0.5) / (double)count;
        spot sides[2];
        sides[0] = spot_on_edge(job, corner, along);
        if (shared) {
            sides[1] = spot_on_edge(job, partner, 1 - along);
        }
        if (shared || feel_beyond(set, sides[0], edge, &sides[1])) {
            listed = add_stitch(set, sides, stitches);
        }
    }
    return listed;
}

static bool list_stitches(const stage *set, array *stitches) {
    corner_rings rings;
    bool listed = nrm_list_rings(set->job, &rings);
    for (size_t corner = 0; listed && corner < 3 * set->job->pieces.count; corner++) {
        listed = stitch_edge(set, &rings, corner, stitches);
    }
    free(rings.starts);
    return listed;
}

static void tighten(const stitch *own, color *texels) {
    color excess = {0, 0, 0};
    for (size_t i = 0; i < 8; i++) {
        const reading *side = &own->sides[i / 4];
        excess = color_plus(excess, texels[side->texels[i % 4]],
                            (i < 4 ? 1.0 : -1.0) * side->weights[i % 4]);
    }
    for (size_t i = 0; i < 8; i++) {
        const reading *side = &own->sides[i / 4];
        color *texel = &texels[side->texels[i % 4]];
        const color moved = color_plus(*texel, excess, (i < 4 ? -0.8 : 0.8) * side->weights[i % 4]);
        *texel = (color){fmaxf(moved.r, 0), fmaxf(moved.g, 0), fmaxf(moved.b, 0)};
    }
}

bool nrm_stitch_seams(const stage *set) {
    enum { SWEEPS = 32 };
    array stitches = {0};
    const bool listed = list_stitches(set, &stitches);
    for (size_t i = 0; listed && i < SWEEPS * stitches.count; i++) {
        tighten((const stitch *)stitches.items + i % stitches.count, set->job->illuminance);
    }
    free(stitches.items);
    return listed;
}
