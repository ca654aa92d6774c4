/* Merging neighbouring pieces that lie in one plane, and fitting a rectangle round them. */
#include "charts.h"

static uint32_t point_of_corner(const level_job *job, size_t corner) {
    return piece_at(job, corner / 3)->points[corner % 3];
}

bool nrm_list_rings(const level_job *job, corner_rings *rings) {
    const size_t count = 3 * job->pieces.count;
    uint32_t *starts = rings->starts =
        allocate(job, job->points.count + 1 + 2 * count, sizeof *starts);
    if (!starts) {
        return false;
    }
    rings->corners = starts + job->points.count + 1;
    rings->places = rings->corners + count;
    for (size_t corner = 0; corner < count; corner++) {
        starts[point_of_corner(job, corner)]++;
    }
    for (size_t point = 0; point < job->points.count; point++) {
        starts[point + 1] += starts[point];
    }
    for (size_t corner = count; corner--;) {
        rings->places[corner] = --starts[point_of_corner(job, corner)];
        rings->corners[rings->places[corner]] = (uint32_t)corner;
    }
    return true;
}

nrm_level_span nrm_ring_of(const level_job *job, const corner_rings *rings, size_t corner) {
    enum { NEAR = 32 };
    const uint32_t *ends = rings->starts + point_of_corner(job, corner);
    const uint32_t own = rings->places[corner];
    const uint32_t first = own - ends[0] > NEAR ? own - NEAR : ends[0];
    return (nrm_level_span){first, (ends[1] - own > NEAR ? own + NEAR : ends[1]) - first};
}

bool nrm_shaded_alike(const level_job *job, size_t corner, size_t other) {
    return nrm_dot(nrm_normal_at_corner(job, piece_at(job, corner / 3), corner % 3),
                   nrm_normal_at_corner(job, piece_at(job, other / 3), other % 3)) > 0.9998;
}

/* A chart may bend by 15 degrees, but not so far from its plane that it could lie over itself. */
static bool fits_chart(const level_job *job, const piece *seed, const piece *part) {
    bool fits = part->chart == NRM_NO_INDEX && part->look == seed->look &&
                part->group == seed->group && nrm_dot(part->normal, seed->normal) > 0.966;
    for (size_t i = 0; fits && i < 3; i++) {
        const double height =
            nrm_dot(nrm_sub(corner_of(job, part, i), corner_of(job, seed, 0)), seed->normal);
        fits = fabs(height) * job->report.fine_density < 0.5;
    }
    return fits;
}

/* A shared point is enough, since faces that meet in T-junctions share no edge. */
static void grow_chart(const level_job *job, const corner_rings *rings, uint32_t first) {
    piece *seed = piece_at(job, first);
    piece *last = seed;
    for (size_t own = first; own != NRM_NO_INDEX; own = piece_at(job, own)->next) {
        for (size_t corner = 3 * own; corner < 3 * own + 3; corner++) {
            const nrm_level_span ring = nrm_ring_of(job, rings, corner);
            for (size_t i = 0; i < ring.count; i++) {
                const uint32_t other = rings->corners[ring.first + i];
                piece *part = piece_at(job, other / 3);
                if (fits_chart(job, seed, part) && nrm_shaded_alike(job, corner, other)) {
                    part->chart = seed->chart;
                    last->next = other / 3;
                    last = part;
                }
            }
        }
    }
}

/* The chart's rectangle that has a side along `direction`. It is no taller than it is wide. */
static chart fitted_along(const level_job *job, chart flat, nrm_vector direction) {
    const nrm_vector across = nrm_direction(nrm_cross(flat.normal, direction));
    const nrm_vector along = nrm_cross(across, flat.normal);
    const nrm_vector start = corner_of(job, piece_at(job, flat.first), 0);
    nrm_box box = nrm_empty_box();
    for (size_t own = flat.first; own != NRM_NO_INDEX; own = piece_at(job, own)->next) {
        for (size_t i = 0; i < 3; i++) {
            const nrm_vector to = nrm_sub(corner_of(job, piece_at(job, own), i), start);
            box = nrm_box_with(box, (nrm_vector){nrm_dot(to, along), nrm_dot(to, across), 0});
        }
    }
    const nrm_vector size = nrm_sub(box.high, box.low);
    const bool upright = size.y > size.x;
    flat.origin = nrm_add_scaled(nrm_add_scaled(start, along, box.low.x), across, box.low.y);
    flat.axes[upright] = along;
    flat.axes[!upright] = across;
    flat.extent[upright] = size.x;
    flat.extent[!upright] = size.y;
    return flat;
}

/* It tries the edges of the first few pieces, which include the largest. */
void nrm_fit_chart(const level_job *job, chart *flat) {
    enum { TRIED = 4 };
    double least = INFINITY;
    size_t own = flat->first;
    for (size_t tried = 0; tried < TRIED && own != NRM_NO_INDEX; tried++) {
        const piece *part = piece_at(job, own);
        for (size_t i = 0; i < 3; i++) {
            const chart turned = fitted_along(
                job, *flat, nrm_sub(corner_of(job, part, (i + 1) % 3), corner_of(job, part, i)));
            const double margin = 1 / flat->density;
            const double area = (turned.extent[0] + margin) * (turned.extent[1] + margin);
            if (area < least && turned.extent[0] > 0) {
                least = area;
                *flat = turned;
            }
        }
        own = part->next;
    }
}

bool nrm_make_charts(level_job *job) {
    const size_t count = job->pieces.count;
    corner_rings rings = {0};
    ranked *seeds = allocate(job, count, sizeof *seeds);
    bool made = seeds && nrm_list_rings(job, &rings);
    for (uint32_t i = 0; made && i < count; i++) {
        seeds[i] = (ranked){{-area_of_piece(job, piece_at(job, i)), 0}, i};
    }
    nrm_sort_ranked(seeds, made ? count : 0);
    for (size_t i = 0; made && i < count; i++) {
        piece *seed = piece_at(job, seeds[i].number);
        if (seed->chart == NRM_NO_INDEX) {
            chart flat = {.first = seeds[i].number,
                          .normal = seed->normal,
                          .density = job->report.fine_density};
            seed->chart = (uint32_t)job->charts.count;
            grow_chart(job, &rings, flat.first);
            nrm_fit_chart(job, &flat);
            made = push(job, &job->charts, &flat, sizeof flat);
        }
    }
    free(seeds);
    free(rings.starts);
    return made;
}
