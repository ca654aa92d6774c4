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

/* `edges` are the corners at which the edge starts, in each of its two pieces. */
static bool add_stitch(const stage *set, const size_t edges[2], double along, array *stitches) {
    stitch made;
    nrm_vector standpoints[2];
    for (size_t side = 0; side < 2; side++) {
        const piece *part = piece_at(set->job, edges[side] / 3);
        double weights[3] = {0, 0, 0};
        weights[edges[side] % 3] = side ? along : 1 - along;
        weights[next_corner(edges[side]) % 3] = side ? 1 - along : along;
        if (!read_at(set, part, point_on(set->job, part, weights), &made.sides[side])) {
            return true;
        }
        standpoints[side] = nrm_standpoint(set, part, weights);
    }
    const ray across = ray_between(standpoints[0], standpoints[1]);
    double share;
    nrm_find_shadows(set, &across, 1, &share);
    return share < 1 || push(set->job, stitches, &made, sizeof made);
}

/* The corner at which a piece of a later chart runs the same edge backwards, shaded alike. */
static size_t find_partner(const level_job *job, const corner_rings *rings, size_t corner) {
    const piece *own = piece_at(job, corner / 3);
    const nrm_level_span ring = nrm_ring_of(job, rings, next_corner(corner));
    for (size_t i = 0; i < ring.count; i++) {
        const size_t other = rings->corners[ring.first + i];
        const piece *part = piece_at(job, other / 3);
        if (part->chart > own->chart &&
            part->points[next_corner(other) % 3] == own->points[corner % 3] &&
            nrm_shaded_alike(job, corner, next_corner(other)) &&
            nrm_shaded_alike(job, next_corner(corner), other)) {
            return other;
        }
    }
    return NRM_NO_INDEX;
}

static bool list_stitches(const stage *set, array *stitches) {
    const level_job *job = set->job;
    corner_rings rings;
    bool listed = nrm_list_rings(job, &rings);
    for (size_t corner = 0; listed && corner < 3 * job->pieces.count; corner++) {
        const size_t edges[2] = {corner, find_partner(job, &rings, corner)};
        const piece *part = piece_at(job, corner / 3);
        const double length = nrm_length(nrm_sub(corner_of(job, part, corner % 3),
                                                 corner_of(job, part, next_corner(corner) % 3)));
        const size_t count = edges[1] == NRM_NO_INDEX
                                 ? 0
                                 : 2 + (size_t)(2 * length * chart_at(job, part->chart)->density);
        for (size_t i = 0; listed && i < count; i++) {
            listed = add_stitch(set, edges, ((double)i + 0.5) / (double)count, stitches);
        }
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
