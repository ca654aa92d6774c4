/* Sorts primitives into bands of rows, each of which one thread covers and paints in its cache. */
#include "raster.h"
#include "paint.h"
#include "src/io/model.h"

#include <normalis/parallel.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { BAND_ROWS = 8, CHUNK = 1 << 16 };

/* Entries between one whose vertices are fetched and the one that is being covered. */
static const size_t ahead = 6;

/* A primitive is in one bin, so that memory does not grow with its size: 2 b if it lies in band b,
 * 2 b + 1 if it goes on into the next, and the bin after those if it is taller. */
typedef struct bin_entry {
    uint16_t place; /* in its chunk */
    uint16_t first_band, last_band;
} bin_entry;

typedef struct job {
    const io_call *call;
    atomic_bool cancelled;
    projection seen;
    size_t primitive_count, chunk_count, band_count;
    size_t tall_bin;
    bin_entry *entries; /* each chunk's, in the order of their bins */
    uint32_t *starts;   /* for each chunk: where each bin starts in its entries, and they all end */
    char *scratch;      /* for each worker: a chunk's unsorted entries, and later a band's pixels */
    size_t scratch_size;
    bool sifts; /* some triangles are see-through, and a second band follows the first */
    uint8_t *rgb;
} job;

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static size_t chunks_of(size_t count) {
    return (count + CHUNK - 1) / CHUNK;
}

static void project_chunk(void *context, size_t chunk, size_t worker) {
    const job *work = context;
    (void)worker;
    nrm_project_vertices(&work->seen, chunk * CHUNK,
                         smaller((chunk + 1) * CHUNK, work->seen.shown.scene->vertex_count));
}

static size_t bin_of(const job *work, bin_entry entry) {
    const size_t more = (size_t)entry.last_band - entry.first_band;
    return more < 2 ? 2 * (size_t)entry.first_band + more : work->tall_bin;
}

static uint32_t *starts_of(const job *work, size_t chunk) {
    return work->starts + chunk * (work->tall_bin + 3);
}

/* Since y runs down, a front has a negative area. */
static inline bool is_back(const screen_point *corners, size_t count) {
    int64_t area = 0;
    for (size_t i = 2; i < count; i++) {
        area += doubled_area(corners[0], corners[i - 1], corners[i]);
    }
    return area > 0;
}

/* Lists those of the primitives that reach a row of the picture, and returns the list's end. */
static bin_entry *list_visible(const job *work, size_t begin, size_t end, bool fronts_only,
                               bin_entry *list) {
    const int32_t last_row = (int32_t)work->seen.view.height - 1;
    for (size_t primitive = begin; primitive < end; primitive++) {
        screen_point corners[MOST_CORNERS];
        const size_t count = outline_of(&work->seen, primitive, corners);
        int32_t top = INT32_MAX;
        int32_t bottom = -1;
        for (size_t i = 0; i < count; i++) {
            const int32_t row = corners[i].y >> SUBPIXEL_BITS;
            top = row < top ? row : top;
            bottom = row > bottom ? row : bottom;
        }
        if (top <= last_row && bottom >= 0 && !(fronts_only && is_back(corners, count))) {
            *list++ = (bin_entry){(uint16_t)(primitive % CHUNK),
                                  (uint16_t)((top > 0 ? top : 0) / BAND_ROWS),
                                  (uint16_t)((bottom < last_row ? bottom : last_row) / BAND_ROWS)};
        }
    }
    return list;
}

static void bin_chunk(void *context, size_t chunk, size_t worker) {
    const job *work = context;
    const drawing *shown = &work->seen.shown;
    const scene *world = shown->scene;
    const size_t begin = chunk * CHUNK;
    const size_t end = smaller(begin + CHUNK, work->primitive_count);
    bin_entry *const list = (bin_entry *)(work->scratch + worker * work->scratch_size);
    bin_entry *list_end = list;
    for (size_t i = range_at(world, begin); i < world->range_count && world->ranges[i].first < end;
         i++) {
        const scene_range *range = &world->ranges[i];
        const bool fronts_only = shown->backs == BACKS_CULLED ||
                                 (shown->backs == BACKS_BY_MATERIAL && range->material->one_sided);
        if (!shown->culled || !shown->culled[i]) {
            list_end =
                list_visible(work, range->first > begin ? range->first : begin,
                             smaller(range->first + range->count, end), fronts_only, list_end);
        }
    }
    list_end = list_visible(work, world->triangle_count > begin ? world->triangle_count : begin,
                            end, false, list_end);

    uint32_t *starts = starts_of(work, chunk);
    for (const bin_entry *entry = list; entry < list_end; entry++) {
        starts[bin_of(work, *entry) + 2]++;
    }
    for (size_t bin = 0; bin < work->tall_bin; bin++) {
        starts[bin + 2] += starts[bin + 1];
    }
    for (const bin_entry *entry = list; entry < list_end; entry++) {
        work->entries[begin + starts[bin_of(work, *entry) + 1]++] = *entry;
    }
}

/* A bin's triangles lie anywhere in a mesh that is in no order. Unless this is inlined, gcc
 * takes it to do nothing. */
__attribute__((always_inline)) static inline void prefetch(const job *work, size_t chunk,
                                                           bin_entry sooner, bin_entry later) {
    const scene *world = work->seen.shown.scene;
    const size_t triangles[2] = {chunk * CHUNK + sooner.place, chunk * CHUNK + later.place};
    if (triangles[0] < world->triangle_count && triangles[1] < world->triangle_count) {
        __builtin_prefetch(world->indices + 3 * triangles[1]);
        for (size_t i = 0; i < 3; i++) {
            __builtin_prefetch(work->seen.vertices + world->indices[3 * triangles[0] + i]);
        }
    }
}

static inline void cover_outline(const band *rows, const screen_point *corners, size_t count,
                                 size_t primitive) {
    for (size_t corner = 2; corner < count; corner++) {
        nrm_cover(rows, corners[0], corners[corner - 1], corners[corner], (uint32_t)primitive + 1);
    }
}

/* It is covered on a band of its own, so that opaque triangles pay for no test of alpha. */
static void cover_see_through(const job *work, const band *rows, const screen_point *corners,
                              size_t count, size_t triangle) {
    band apart = *rows;
    apart.pixels += (size_t)BAND_ROWS * (size_t)rows->width;
    cover_outline(&apart, corners, count, triangle);
    int32_t left = rows->width;
    int32_t right = 0;
    for (size_t i = 0; i < count; i++) {
        const int32_t column = corners[i].x >> SUBPIXEL_BITS;
        left = column < left ? column : left;
        right = column < right ? right : column + 1;
    }
    nrm_sift(&work->seen, triangle, &apart, rows, left > 0 ? left : 0,
             right < rows->width ? right : rows->width);
}

static void cover_bins(const job *work, const band *rows, size_t chunk, size_t first, size_t last) {
    const uint32_t *starts = starts_of(work, chunk);
    const bin_entry *entries = work->entries + chunk * CHUNK;
    const int32_t number = rows->top / BAND_ROWS;
    const scene *world = work->seen.shown.scene;
    for (size_t i = starts[first]; i < starts[last + 1]; i++) {
        if (entries[i].first_band > number || entries[i].last_band < number) {
            continue;
        }
        if (i + 2 * ahead < starts[last + 1]) {
            prefetch(work, chunk, entries[i + ahead], entries[i + 2 * ahead]);
        }
        const size_t primitive = chunk * CHUNK + entries[i].place;
        screen_point corners[MOST_CORNERS];
        const size_t count = outline_of(&work->seen, primitive, corners);
        if (work->sifts && primitive < world->triangle_count &&
            has_gaps(material_at(world, primitive))) {
            cover_see_through(work, rows, corners, count, primitive);
        } else {
            cover_outline(rows, corners, count, primitive);
        }
    }
}

/* One worker asks for all, so the caller's functions never run twice at once. */
static bool goes_on(job *work, size_t number, size_t worker) {
    const nrm_io_options *options = &work->call->options;
    if (worker == 0) {
        nrm_progress(work->call, "drawing", (double)number / (double)work->band_count);
        if (options->cancelled && options->cancelled(options->context)) {
            work->cancelled = true;
        }
    }
    return !work->cancelled;
}

static size_t bands_size(const job *work) {
    return (size_t)(1 + work->sifts) * BAND_ROWS * work->seen.view.width * sizeof(pixel_samples);
}

static bool shows_gaps(const drawing *shown) {
    bool found = false;
    for (size_t i = 0; shown->look == LOOK_COLORS && i < shown->scene->material_count; i++) {
        found |= has_gaps(&shown->scene->materials[i]);
    }
    return found;
}

static void draw_band(void *context, size_t number, size_t worker) {
    job *work = context;
    const camera *view = &work->seen.view;
    const size_t top = number * BAND_ROWS;
    const band rows = {(pixel_samples *)(work->scratch + worker * work->scratch_size),
                       (int32_t)view->width, (int32_t)top,
                       (int32_t)smaller(top + BAND_ROWS, view->height)};
    memset(rows.pixels, 0, bands_size(work));
    for (size_t chunk = 0; chunk < work->chunk_count; chunk++) {
        if (!goes_on(work, number, worker)) {
            return;
        }
        cover_bins(work, &rows, chunk, number ? 2 * number - 1 : 0, 2 * number + 1);
        cover_bins(work, &rows, chunk, work->tall_bin, work->tall_bin);
    }
    nrm_paint(&work->seen, &rows, work->rgb + 3 * top * view->width);
}

bool nrm_rasterize(io_call *call, const drawing *shown, const camera *view, uint8_t *rgb) {
    const nrm_options *threads = &call->options.computing;
    job work = {.call = call,
                .seen = nrm_projection(shown, view),
                .primitive_count = shown->scene->triangle_count + shown->lines.count,
                .band_count = (view->height + BAND_ROWS - 1) / BAND_ROWS,
                .sifts = shows_gaps(shown),
                .rgb = rgb};
    if (work.primitive_count > NRM_MAX_COUNT) {
        return nrm_fail(call, NRM_IO_ERROR_CONTENT, "more than %u triangles and lines to draw",
                        NRM_MAX_COUNT);
    }
    work.chunk_count = chunks_of(work.primitive_count);
    work.tall_bin = 2 * work.band_count;
    work.scratch_size = bands_size(&work);
    if (work.scratch_size < CHUNK * sizeof(bin_entry)) {
        work.scratch_size = CHUNK * sizeof(bin_entry);
    }
    const size_t workers = nrm_worker_count(threads, work.band_count + work.chunk_count);
    work.seen.vertices = nrm_large_array(shown->scene->vertex_count, sizeof *work.seen.vertices);
    work.entries = nrm_large_array(work.primitive_count, sizeof *work.entries);
    work.starts = calloc(work.chunk_count + 1, (work.tall_bin + 3) * sizeof *work.starts);
    work.scratch = aligned_alloc(sizeof(pixel_samples), workers * work.scratch_size);
    const bool allocated = work.seen.vertices && work.entries && work.starts && work.scratch;
    if (allocated) {
        nrm_for_each(threads, chunks_of(shown->scene->vertex_count), project_chunk, &work);
        nrm_for_each(threads, work.chunk_count, bin_chunk, &work);
        nrm_for_each(threads, work.band_count, draw_band, &work);
    }
    free(work.seen.vertices);
    free(work.entries);
    free(work.starts);
    free(work.scratch);
    if (work.cancelled) {
        return nrm_fail(call, NRM_IO_ERROR_SYSTEM, "drawing was cancelled");
    }
    return allocated || nrm_fail_memory(call);
}
