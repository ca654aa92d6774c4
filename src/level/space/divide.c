/* Takes structural triangles through each step, and simplifies a scene that is too intricate. */
#include "cells.h"
#include "src/level/format.h"
#include "src/support/clock.h"

#include <stdlib.h>
#include <string.h>

/* Leaves that a leak joins to the outside hide little, so more than this are not worth storing. */
enum { MOST_DRAUGHTY_LEAVES = 4096 };

typedef struct wall_list {
    wall *walls; /* by falling area */
    size_t count;
    nrm_vector *corners; /* that their shapes point to */
} wall_list;

static int compare_walls(const void *first, const void *second) {
    const wall *a = first;
    const wall *b = second;
    if (a->area != b->area) {
        return a->area < b->area ? 1 : -1;
    }
    return (a->shape.points > b->shape.points) - (a->shape.points < b->shape.points);
}

static void fit_space(nrm_space *space, nrm_soup structural) {
    nrm_box box = nrm_polygon_box((polygon){structural.corners, 3 * structural.count});
    if (box.low.x > box.high.x) {
        box = (nrm_box){{0, 0, 0}, {0, 0, 0}};
    }
    space->centre = nrm_box_centre(box);
    const double reach = nrm_largest_component(nrm_sub(box.high, space->centre));
    space->scale = reach > 0 ? reach : 1;
    const nrm_vector padding = {0.05, 0.05, 0.05};
    space->box = (nrm_box){nrm_sub(to_scaled(space, box.low), padding),
                           nrm_add(to_scaled(space, box.high), padding)};
}

static bool list_walls(io_call *call, const nrm_options *options, const nrm_space *space,
                       nrm_soup structural, wall_list *list) {
    const size_t count = structural.count;
    list->walls = calloc(count + 1, sizeof *list->walls);
    list->corners = calloc(3 * count + 1, sizeof *list->corners);
    uint32_t *indices = calloc(3 * count + 1, sizeof *indices);
    double *planes = calloc(5 * count + 1, sizeof *planes);
    nrm_status status = NRM_ERROR_MEMORY;
    if (list->walls && list->corners && indices && planes) {
        for (size_t i = 0; i < 3 * count; i++) {
            list->corners[i] = to_scaled(space, structural.corners[i]);
            indices[i] = (uint32_t)i;
        }
        const nrm_mesh mesh = nrm_triangles(indices, count, 3 * count);
        const nrm_face_output output = {nrm_output_f64(planes), planes + 3 * count,
                                        planes + 4 * count};
        const nrm_options plain = {.threads = options->threads, .scheduler = options->scheduler};
        status = nrm_face_normals(&mesh, nrm_input_f64(&list->corners->x), output, &plain, NULL);
    }
    for (size_t i = 0; status == NRM_OK && i < count; i++) {
        const wall found = {{list->corners + 3 * i, 3},
                            {nrm_get_xyz(planes, i), planes[4 * count + i]},
                            planes[3 * count + i]};
        /* Only a sliver far narrower than a crack can be left out. */
        if (found.area > 1e-3 * THICKNESS * nrm_perimeter(found.shape)) {
            list->walls[list->count++] = found;
        }
    }
    if (list->count) {
        qsort(list->walls, list->count, sizeof *list->walls, compare_walls);
    }
    free(indices);
    free(planes);
    return nrm_core_succeeded(call, status);
}

static bool are_dwarfed(wall_list list, size_t triangle_count) {
    size_t wide = 0;
    for (size_t i = 0; i < list.count; i++) {
        wide += list.walls[i].area > THICKNESS * nrm_perimeter(list.walls[i].shape);
    }
    return 4 * wide < triangle_count;
}

typedef struct request {
    io_call *call;
    const nrm_options *options;
    bool visibility;
    double started;
} request;

/* Where the work would be too much, larger clusters give a looser answer sooner. */
static void find_rows(const request *job, nrm_space *space) {
    /* In steps, of about half a microsecond. A leak is to be mended, so it is worth less. */
    const double budget = space->level.leak_count ? 1e7 : 1e8;
    double small = 0.1 * nrm_usual_volume(space);
    for (size_t most = MOST_CLUSTERS;; small *= 2, space->summary.coarsened = true) {
        const pool mark = space->kept;
        nrm_find_clusters(space, small);
        const size_t clusters = space->level.cluster_count;
        const bool coarsest = !(small > 0 && small < 16); /* the whole space is smaller */
        if (clusters <= (coarsest ? MOST_CLUSTERS : most)) {
            const size_t words = clusters * row_words(clusters);
            uint64_t *rows = TAKE(&space->kept, words, uint64_t);
            space->level.rows = memset(rows, job->visibility ? 0 : 0xFF, words * sizeof *rows);
            if (!job->visibility ||
                nrm_find_visibility(job->call, job->options, space, budget, rows)) {
                return;
            }
            most = clusters / 2;
        }
        if (coarsest) {
            longjmp(space->escape, ESCAPE_INTRICATE); /* there are too many separate pockets */
        }
        rewind_pool(&space->kept, mark);
    }
}

/* Only a tree of all the walls can tell a leak: leaving some out makes holes of its own. */
static void keep_leak(nrm_space *space) {
    const polygon path = {(const nrm_vector *)space->level.leak, space->level.leak_count};
    if (!space->summary.simplified) {
        space->leak = nrm_copy_polygon(&space->lasting, path);
    }
}

static void take_steps(const request *job, nrm_space *space, const wall *walls, size_t count) {
    nrm_progress(job->call, "Dividing space", 0);
    nrm_build_tree(space, walls, count);
    for (int pass = 1; pass <= 2; pass++) {
        nrm_progress(job->call, "Dividing space", pass / 3.0);
        nrm_find_openings(space, walls, count);
        const size_t draughty = nrm_find_air(space);
        keep_leak(space);
        if (draughty > MOST_DRAUGHTY_LEAVES) {
            longjmp(space->escape, ESCAPE_INTRICATE);
        }
        if (pass == 1) {
            nrm_halve_long_leaves(space);
        }
    }
    space->summary.tree_seconds = seconds_now() - job->started;
    find_rows(job, space);
    nrm_export_tree(space);
    space->level.leak = (const double *)space->leak.points;
    space->level.leak_count = space->leak.count;
    nrm_progress(job->call, "Visibility", 1);
    space->summary.visibility_seconds = seconds_now() - job->started - space->summary.tree_seconds;
}

/* Returns 0, or why it escaped. */
static int attempt(const request *job, nrm_space *space, wall_list list, size_t count) {
    nrm_pool_free(&space->kept);
    nrm_pool_free(&space->scratch);
    *space =
        (nrm_space){.kept.escape = &space->escape,
                    .scratch.escape = &space->escape,
                    .lasting = space->lasting,
                    .leak = space->leak,
                    .centre = space->centre,
                    .scale = space->scale,
                    .box = space->box,
                    .summary = {.dividing_triangles = count, .simplified = count < list.count}};
    space->lasting.escape = &space->escape;
    switch (setjmp(space->escape)) {
    case 0:
        take_steps(job, space, list.walls, count);
        return 0;
    case ESCAPE_INTRICATE:
        return ESCAPE_INTRICATE;
    default:
        return ESCAPE_MEMORY;
    }
}

static bool build(const request *job, nrm_space *space, wall_list list) {
    size_t count = list.count < MOST_DIVIDING_TRIANGLES ? list.count : MOST_DIVIDING_TRIANGLES;
    int escape;
    while ((escape = attempt(job, space, list, count)) == ESCAPE_INTRICATE) {
        count /= 8;
    }
    return escape == 0 || nrm_fail_memory(job->call);
}

nrm_space *nrm_divide_space(io_call *call, const nrm_options *options, nrm_soup structural,
                            bool visibility) {
    const request job = {call, options, visibility, seconds_now()};
    nrm_space *space = calloc(1, sizeof *space);
    if (!space) {
        nrm_fail_memory(call);
        return NULL;
    }
    fit_space(space, structural);
    wall_list list = {0};
    const bool done =
        list_walls(call, options, space, structural, &list) && build(&job, space, list);
    space->summary.dwarfed = are_dwarfed(list, structural.count);
    free(list.walls);
    free(list.corners);
    if (!done) {
        nrm_free_space(space);
        return NULL;
    }
    return space;
}

const nrm_level *nrm_level_of(const nrm_space *space) {
    return &space->level;
}

const nrm_space_summary *nrm_summary_of(const nrm_space *space) {
    return &space->summary;
}

void nrm_free_space(nrm_space *space) {
    if (space) {
        nrm_pool_free(&space->kept);
        nrm_pool_free(&space->scratch);
        nrm_pool_free(&space->lasting);
        free(space);
    }
}
