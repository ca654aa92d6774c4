/* Where a mesh's UV triangles fall on an image, listed by bands of rows. */
#include "footprints.h"

#include <math.h>
#include <stdlib.h>

/* A walk takes time for each layer of triangles over the image, and for each tile that they reach
 * into. These bound it, far beyond any layout that was meant to have a texel for each point. */
enum { MOST_LAYERS = 256, MOST_SPARE_TILES = 4096, FARTHEST_TILE = 1 << 20 };

/* Exporters round a UV of 1 to 1.000001, which must not claim the opposite edge of the image. */
static const double tile_margin = 1e-5;

/* A triangle in UV, and the tiles from `first` up to `end` that it reaches into. */
typedef struct uv_triangle {
    double axes[2][3];
    double first[2], end[2];
    double area; /* doubled */
} uv_triangle;

static double doubled_area(const double x[3], const double y[3]) {
    return (x[1] - x[0]) * (y[2] - y[0]) - (y[1] - y[0]) * (x[2] - x[0]);
}

/* False if the triangle covers nothing. */
static bool load_triangle(const nrm_model *model, size_t triangle, uv_triangle *loaded) {
    for (size_t corner = 0; corner < 3; corner++) {
        const size_t index = nrm_vector_at(&model->mesh, &model->uvs, 3 * triangle + corner);
        if (index == NRM_NO_INDEX) {
            return false;
        }
        loaded->axes[0][corner] = model->uvs.values[2 * index];
        loaded->axes[1][corner] = model->uvs.values[2 * index + 1];
    }
    for (size_t axis = 0; axis < 2; axis++) {
        loaded->first[axis] = floor(least_of_three(loaded->axes[axis]) + tile_margin);
        loaded->end[axis] = fmax(ceil(greatest_of_three(loaded->axes[axis]) - tile_margin),
                                 loaded->first[axis] + 1);
    }
    loaded->area = doubled_area(loaded->axes[0], loaded->axes[1]);
    return isfinite(loaded->area) && loaded->area != 0;
}

static bool count_footprints(io_call *call, const nrm_model *model, size_t *count) {
    double tiles = 0;
    double layers = 0;
    for (size_t triangle = 0; triangle < model->mesh.face_count; triangle++) {
        uv_triangle at;
        if (load_triangle(model, triangle, &at)) {
            if (fmax(fabs(at.first[0]), fabs(at.first[1])) > FARTHEST_TILE) {
                return nrm_fail(call, NRM_IO_ERROR_CONTENT,
                                "a UV lies more than %d tiles from the image", FARTHEST_TILE);
            }
            tiles += (at.end[0] - at.first[0]) * (at.end[1] - at.first[1]);
            layers += fabs(at.area) / 2;
        }
    }
    const double most_tiles = 4 * (double)model->mesh.face_count + MOST_SPARE_TILES;
    if (layers > MOST_LAYERS || tiles > fmin(most_tiles, NRM_MAX_COUNT)) {
        return nrm_fail(call, NRM_IO_ERROR_CONTENT,
                        "the UVs repeat the image, or lie over each other, more than %d times; "
                        "unwrap the mesh so that each face has its own place between 0 and 1",
                        MOST_LAYERS);
    }
    *count = (size_t)tiles;
    return true;
}

/* Corners with equal UVs get equal places in one tile, on which a watertight walk depends. */
static footprint footprint_in(const uv_triangle *at, size_t triangle, int32_t u, int32_t v,
                              size_t width, size_t height) {
    footprint print = {.triangle = (uint32_t)triangle, .tile = {u, v}};
    for (size_t corner = 0; corner < 3; corner++) {
        print.x[corner] = (at->axes[0][corner] - u) * (double)width;
        print.y[corner] = (v + 1 - at->axes[1][corner]) * (double)height;
    }
    print.area = doubled_area(print.x, print.y);
    return print;
}

static int compare_claims(const void *first, const void *second) {
    const footprint *a = first;
    const footprint *b = second;
    const int64_t steps[] = {
        abs(a->tile[0]) + abs(a->tile[1]) - abs(b->tile[0]) - abs(b->tile[1]),
        a->tile[1] - b->tile[1],
        a->tile[0] - b->tile[0],
        (a->area > 0) - (b->area > 0),
        (int64_t)a->triangle - b->triangle,
    };
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        if (steps[i]) {
            return steps[i] < 0 ? -1 : 1;
        }
    }
    return 0;
}

static void place_triangles(const nrm_model *model, size_t width, size_t height,
                            footprint_bands *bands) {
    for (size_t triangle = 0; triangle < model->mesh.face_count; triangle++) {
        uv_triangle at;
        if (!load_triangle(model, triangle, &at)) {
            continue;
        }
        for (int32_t v = (int32_t)at.first[1]; v < at.end[1]; v++) {
            for (int32_t u = (int32_t)at.first[0]; u < at.end[0]; u++) {
                const footprint print = footprint_in(&at, triangle, u, v, width, height);
                if (print.area != 0) {
                    bands->footprints[bands->count++] = print;
                }
            }
        }
    }
    qsort(bands->footprints, bands->count, sizeof *bands->footprints, compare_claims);
}

/* Steps the cursor of each band that a footprint touches, and lists it there if there is a list. */
static void enter_bands(const footprint_bands *bands, size_t *cursors) {
    const double rows = (double)bands->rows;
    for (size_t i = 0; i < bands->count; i++) {
        const double *y = bands->footprints[i].y;
        const size_t end = clamp_place(ceil(greatest_of_three(y) / rows), 0, bands->band_count);
        for (size_t band = clamp_place(floor(least_of_three(y) / rows), 0, end); band < end;
             band++) {
            if (bands->members) {
                bands->members[cursors[band]] = (uint32_t)i;
            }
            cursors[band]++;
        }
    }
}

bool nrm_list_footprints(io_call *call, const nrm_model *model, size_t width, size_t height,
                         size_t rows, footprint_bands *bands) {
    *bands = (footprint_bands){.rows = rows, .band_count = (height + rows - 1) / rows};
    size_t count = 0;
    if (!count_footprints(call, model, &count)) {
        return false;
    }
    bands->footprints = calloc(count + 1, sizeof *bands->footprints);
    bands->starts = calloc(bands->band_count + 2, sizeof *bands->starts);
    if (!bands->footprints || !bands->starts) {
        return nrm_fail_memory(call);
    }
    place_triangles(model, width, height, bands);

    /* Counted two places on and filled one place on, the cursors end as the starts. */
    enter_bands(bands, bands->starts + 2);
    for (size_t band = 0; band < bands->band_count; band++) {
        bands->starts[band + 2] += bands->starts[band + 1];
    }
    bands->members = calloc(bands->starts[bands->band_count + 1] + 1, sizeof *bands->members);
    if (!bands->members) {
        return nrm_fail_memory(call);
    }
    enter_bands(bands, bands->starts + 1);
    return true;
}

void nrm_release_footprints(footprint_bands *bands) {
    free(bands->footprints);
    free(bands->starts);
    free(bands->members);
}
