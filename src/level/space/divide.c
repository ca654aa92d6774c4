/* Takes structural triangles through each step, and simplifies a scene that is too intricate. */
#include "cells.h"
#include "src/level/format.h"
#include "src/support/clock.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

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
    space->box = padded((nrm_box){to_scaled(space, box.low), to_scaled(space, box.high)}, 0.05);
}

static bool list_walls(io_call *call, const nrm_space *space, nrm_soup structural,
                       wall_list *list) {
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
        status =
            nrm_face_normals(&mesh, nrm_input_f64(&list->corners->x), output, space->options, NULL);
    }
    for (size_t i = 0; status == NRM_OK && i < count; i++) {
        const wall found = {{list->corners + 3 * i, 3},
                            {nrm_get_xyz(planes, i), planes[4 * count + i]},
                            planes[3 * count + i]};
        /* Only a sliver far narrower than a crack can be left out. */
        if (found.area > 1e-3 * THINNEST * nrm_perimeter(found.shape)) {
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

/* As nearly as its type can be, since it may have been stored as a float afterwards. */
static bool is_multiple(double value, double step) {
    const bool is_float =
        fabs(value) <= FLT_MAX && fabs((float)value - value) <= 0x1p-50 * fabs(value);
    return fabs(remainder(value, step)) <= (is_float ? 0x1p-23 : 0x1p-50) * fabs(value);
}

/* The last decimal place of the slanted walls' corners, if that is the third to the fifth; or 0.
 * Rounding to it moves them off each other's edges and planes, as it does not with walls that lie
 * along the axes. Fewer places than three are more likely meant than rounded. */
static double last_place(nrm_soup structural, wall_list list, double unit) {
    static const double steps[] = {1e-2, 1e-3, 1e-4, 1e-5};
    size_t place = 0;
    for (size_t number = 0; number < list.count; number++) {
        const wall *own = &list.walls[number];
        const double *xyz = &structural.corners[own->shape.points - list.corners].x;
        for (size_t i = 0; is_slanted(own->ground) && i < 9; i++) {
            while (!is_multiple(xyz[i] / unit, steps[place])) {
                if (++place == COUNT_OF(steps)) {
                    return 0;
                }
            }
        }
    }
    return place ? steps[place] * unit : 0;
}

/* A scene may have been rounded before it was scaled to metres. */
static double rounding_step(nrm_soup structural, wall_list list) {
    static const double foot = 0.3048;
    static const double inch = 0.0254;
    return fmax(last_place(structural, list, 1),
                fmax(last_place(structural, list, foot), last_place(structural, list, inch)));
}

static bool are_dwarfed(wall_list list, size_t triangle_count) {
    size_t wide = 0;
    for (size_t i = 0; i < list.count; i++) {
        wide += list.walls[i].area > THINNEST * nrm_perimeter(list.walls[i].shape);
    }
    return 4 * wide < triangle_count;
}

typedef struct request {
    io_call *call;
    bool visibility;
    double started;
} request;

/* In an open scene, leaves that far outnumber the clusters are not worth storing. */
static bool wastes_leaves(const nrm_space *space) {
    size_t leaves = 0;
    for (size_t i = 0; i < space->cell_count; i++) {
        leaves += space->cells[i].is_air;
    }
    return space->has_void && leaves > 4096 && leaves > 16 * space->level.cluster_count;
}

/* Where the work would be too much, larger clusters give a looser answer sooner. */
static void find_rows(const request *job, nrm_space *space) {
    enum { COARSEST = 17 }; /* doublings, after which a cluster may hold all the air */
    size_t most = MOST_CLUSTERS;
    int failures = 0;
    for (int doublings = 0; doublings <= COARSEST; doublings++) {
        nrm_find_clusters(space, ldexp(1, doublings), failures < 2);
        const size_t clusters = space->level.cluster_count;
        space->summary.coarsened = doublings > 0;
        if (wastes_leaves(space)) {
            break;
        }
        if (clusters > (doublings == COARSEST ? MOST_CLUSTERS : most)) {
            continue;
        }
        const pool mark = space->kept;
        const size_t words = clusters * row_words(clusters);
        uint64_t *rows = TAKE(&space->kept, words, uint64_t);
        space->level.rows = memset(rows, job->visibility ? 0 : 0xFF, words * sizeof *rows);
        if (!job->visibility || nrm_find_visibility(job->call, space, rows)) {
            return;
        }
        rewind_pool(&space->kept, mark);
        most = clusters / 2;
        failures++;
    }
    longjmp(space->escape, ESCAPE_INTRICATE);
}

static void take_steps(const request *job, nrm_space *space, const wall *walls, size_t count) {
    nrm_progress(job->call, "Dividing space", 0);
    nrm_build_tree(space, walls, count);
    nrm_progress(job->call, "Dividing space", 0.4);
    nrm_find_covers(space, walls, count);
    nrm_find_openings(space, 0);
    nrm_progress(job->call, "Dividing space", 0.8);
    nrm_find_air(space);
    size_t old_cells = space->cell_count;
    nrm_halve_long_leaves(space);
    if (space->thickness > THINNEST) {
        /* Now that the rooms are known, the cracks between them open again. */
        old_cells = space->opening_count = 0;
    }
    nrm_find_openings(space, old_cells);
    space->summary.tree_seconds = seconds_now() - job->started;
    find_rows(job, space);
    nrm_export_tree(space);
    nrm_progress(job->call, "Visibility", 1);
    space->summary.visibility_seconds = seconds_now() - job->started - space->summary.tree_seconds;
}

/* Returns 0, or why it escaped. */
static int attempt(const request *job, nrm_space *space, wall_list list, size_t count) {
    nrm_pool_free(&space->kept);
    *space =
        (nrm_space){.kept.escape = &space->escape,
                    .scratch.escape = &space->escape,
                    .lasting = space->lasting,
                    .leak = space->leak,
                    .centre = space->centre,
                    .scale = space->scale,
                    .box = space->box,
                    .thickness = space->thickness,
                    .options = space->options,
                    .most_work = ((size_t)1 << 30) + 2048 * count,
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
    int escape = ESCAPE_INTRICATE;
    for (size_t count = list.count; escape == ESCAPE_INTRICATE; count /= 8) {
        escape = attempt(job, space, list, count);
        nrm_dismiss_builders(space);
        nrm_pool_free(&space->scratch);
    }
    return escape == 0 || nrm_fail_memory(job->call);
}

nrm_space *nrm_divide_space(io_call *call, nrm_soup structural, bool visibility) {
    const request job = {call, visibility, seconds_now()};
    nrm_space *space = calloc(1, sizeof *space);
    if (!space) {
        nrm_fail_memory(call);
        return NULL;
    }
    space->options = &call->options.computing;
    fit_space(space, structural);
    wall_list list = {0};
    const bool listed = list_walls(call, space, structural, &list);
    space->thickness =
        fmin(fmax(1.5 * rounding_step(structural, list) / space->scale, THINNEST), THICKEST);
    const bool done = listed && build(&job, space, list);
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
