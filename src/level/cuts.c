/* Cutting charts in two: where one is too large, and where a thin wall stands on one. */
#include "charts.h"

#include <jansson.h>

typedef struct knife {
    level_job *job;
    json_t *middles;  /* by the two points of an edge that has been cut: the point between them */
    double tolerance; /* a point this near a plane is on it */
} knife;

/* An obstacle stands for its plane. */
static double height_over(const obstacle *plane, nrm_vector point) {
    return nrm_dot(nrm_sub(point, plane->point), plane->normal);
}

/* The point at which the edge has been cut or, if it crosses a plane, now is; or NRM_NO_INDEX. */
static uint32_t find_middle(const knife *cut, uint32_t a, uint32_t b, const obstacle *plane) {
    level_job *job = cut->job;
    const uint32_t key[2] = {a < b ? a : b, a < b ? b : a};
    const json_t *known = json_object_getn(cut->middles, (const char *)key, sizeof key);
    if (known || !plane) {
        return known ? (uint32_t)json_integer_value(known) : NRM_NO_INDEX;
    }
    const nrm_vector from = point_at(job, a);
    const double start = height_over(plane, from);
    const double end = height_over(plane, point_at(job, b));
    const double slack = cut->tolerance + 1e-14 * nrm_largest_component(from);
    if (fmin(start, end) >= -slack || fmax(start, end) <= slack) {
        return NRM_NO_INDEX;
    }
    const nrm_vector middle =
        nrm_add_scaled(from, nrm_sub(point_at(job, b), from), start / (start - end));
    const uint32_t number = (uint32_t)job->points.count;
    if (json_object_setn_new_nocheck(cut->middles, (const char *)key, sizeof key,
                                     json_integer(number)) != 0) {
        nrm_fail_memory(job->call);
    }
    return push(job, &job->points, &middle, sizeof middle) ? number : NRM_NO_INDEX;
}

/* The second half follows the first in their chart. */
static void halve_piece(level_job *job, size_t number, size_t edge, uint32_t middle) {
    piece *first = piece_at(job, number);
    piece second = *first;
    const size_t end = (edge + 1) % 3;
    const nrm_vector from = corner_of(job, first, edge);
    const double share = nrm_length(nrm_sub(point_at(job, middle), from)) /
                         nrm_length(nrm_sub(corner_of(job, first, end), from));
    for (size_t i = 0; i < 3; i++) {
        second.weights[edge][i] += share * (second.weights[end][i] - second.weights[edge][i]);
        first->weights[end][i] = second.weights[edge][i];
    }
    first->points[end] = second.points[edge] = middle;
    first->next = (uint32_t)job->pieces.count;
    (void)push(job, &job->pieces, &second, sizeof second);
}

/* Halves the chart's pieces until none has an edge that was cut or that crosses the plane. */
static bool refine(const knife *cut, size_t chart_number, const obstacle *plane) {
    level_job *job = cut->job;
    size_t own = chart_at(job, chart_number)->first;
    while (own != NRM_NO_INDEX && job->call->status == NRM_IO_OK) {
        const piece *part = piece_at(job, own);
        uint32_t middle = NRM_NO_INDEX;
        size_t edge = 0;
        for (; edge < 3 && middle == NRM_NO_INDEX; edge++) {
            middle = find_middle(cut, part->points[edge], part->points[(edge + 1) % 3], plane);
        }
        if (middle == NRM_NO_INDEX) {
            own = part->next;
        } else {
            halve_piece(job, own, edge - 1, middle);
        }
    }
    return job->call->status == NRM_IO_OK;
}

/* What is in front of the plane becomes a new chart. False if one side is empty, or on an error. */
static bool cut_chart(const knife *cut, uint32_t number, const obstacle *plane) {
    level_job *job = cut->job;
    if (!refine(cut, number, plane)) {
        return false;
    }
    chart halves[2] = {*chart_at(job, number), *chart_at(job, number)};
    uint32_t *ends[2] = {&halves[0].first, &halves[1].first};
    for (uint32_t own = halves[0].first; own != NRM_NO_INDEX; own = piece_at(job, own)->next) {
        const bool front = height_over(plane, centre_of_piece(job, piece_at(job, own))) > 0;
        *ends[front] = own;
        ends[front] = &piece_at(job, own)->next;
    }
    *ends[0] = *ends[1] = NRM_NO_INDEX;
    if (halves[0].first == NRM_NO_INDEX || halves[1].first == NRM_NO_INDEX) {
        return false;
    }
    for (uint32_t own = halves[1].first; own != NRM_NO_INDEX; own = piece_at(job, own)->next) {
        piece_at(job, own)->chart = (uint32_t)job->charts.count;
    }
    nrm_fit_chart(job, &halves[0]);
    nrm_fit_chart(job, &halves[1]);
    *chart_at(job, number) = halves[0];
    return push(job, &job->charts, &halves[1], sizeof *halves);
}

/* Moves those that are higher over the plane than `height` to the end, and counts the others. */
static size_t partition(obstacle *obstacles, size_t count, const obstacle *plane, double height) {
    size_t low = 0;
    for (size_t i = 0; i < count; i++) {
        if (height_over(plane, obstacles[i].point) <= height) {
            const obstacle moved = obstacles[i];
            obstacles[i] = obstacles[low];
            obstacles[low++] = moved;
        }
    }
    return low;
}

/* Of a few of their planes, the one that most lie in. Returns how many do. */
static size_t choose_plane(const knife *cut, const obstacle *obstacles, size_t count,
                           obstacle *best) {
    enum { TRIED = 32 };
    size_t most = 0;
    for (size_t tried = 0; tried < count; tried += count / TRIED + 1) {
        const obstacle *plane = &obstacles[tried];
        size_t votes = 0;
        for (size_t i = 0; i < count; i++) {
            votes += fabs(height_over(plane, obstacles[i].point)) < 10 * cut->tolerance &&
                     nrm_dot(plane->normal, obstacles[i].normal) > 0.999;
        }
        if (votes > most) {
            most = votes;
            *best = *plane;
        }
    }
    return most;
}

/* NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it */
static void cut_at_walls(const knife *cut, uint32_t number, obstacle *obstacles, size_t count,
                         unsigned depth) {
    enum { FEWEST_VOTES = 8 }; /* a wall gets about three for each texel of its length */
    obstacle plane;
    if (!depth || choose_plane(cut, obstacles, count, &plane) < FEWEST_VOTES) {
        return;
    }
    const size_t not_in_front = partition(obstacles, count, &plane, 10 * cut->tolerance);
    const size_t behind = partition(obstacles, not_in_front, &plane, -10 * cut->tolerance);
    const uint32_t front =
        cut_chart(cut, number, &plane) ? (uint32_t)cut->job->charts.count - 1 : number;
    cut_at_walls(cut, number, obstacles, behind, depth - 1);
    cut_at_walls(cut, front, obstacles + not_in_front, count - not_in_front, depth - 1);
}

static void cut_to_size(const knife *cut, uint32_t number) {
    const level_job *job = cut->job;
    obstacle plane;
    do {
        const chart *flat = chart_at(job, number);
        const double greatest = job->settings.greatest_chart;
        if (texels_along(job, flat, 0) <= greatest) {
            return;
        }
        const double parts = ceil((texels_along(job, flat, 0) - 1) / (greatest - 1));
        plane.normal = flat->axes[0];
        plane.point =
            nrm_add_scaled(flat->origin, plane.normal, flat->extent[0] * floor(parts / 2) / parts);
    } while (cut_chart(cut, number, &plane));
    nrm_fail(job->call, NRM_IO_ERROR_CONTENT,
             "the coordinates are too coarse for texels so small; lower the density, or move the "
             "scene to the origin");
}

bool nrm_cut_charts(level_job *job, obstacle *obstacles, size_t count) {
    enum { DEEPEST = 64 };
    const knife cut = {job, json_object(), 0.005 / job->report.fine_density};
    for (size_t first = 0, next = 1; first < count; next++) {
        if (next == count || obstacles[next].chart != obstacles[first].chart) {
            cut_at_walls(&cut, obstacles[first].chart, obstacles + first, next - first, DEEPEST);
            first = next;
        }
    }
    for (uint32_t i = 0; i < job->charts.count && job->call->status == NRM_IO_OK; i++) {
        cut_to_size(&cut, i);
    }
    for (size_t i = 0; json_object_size(cut.middles) && i < job->charts.count; i++) {
        (void)refine(&cut, i, NULL);
    }
    json_decref(cut.middles);
    return job->call->status == NRM_IO_OK;
}
