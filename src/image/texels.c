/* A band of rows at a time: each triangle claims the samples that it covers, in the order of their
 * claims, and the samples are then handed out column by column. */
#include "texels.h"
#include "footprints.h"

#include <normalis/parallel.h>

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(TEXEL_BATCH_SIZE >= MOST_TEXEL_SIDE_SAMPLES * MOST_TEXEL_SIDE_SAMPLES,
               "a texel's samples must fit in a batch");

enum { COVERED = 1, OFFSET = 2, MIRRORED = 4, OVERLAPPING = 8, MIXED = 16 };

typedef struct texel_state {
    uint8_t marks;
    uint32_t central; /* with several samples: the footprint under its centre, from 1, or 0 */
    uint32_t nearest; /* unless it is covered: the footprint that touches it, from 1, or 0 */
    float gap;        /* the squared distance of that from its centre */
} texel_state;

/* One worker's. */
typedef struct band_state {
    size_t top, bottom;
    uint32_t *owners; /* for each sample, by rows: a footprint from 1, or 0 */
    texel_state *texels;
    texel_counts counts;
    size_t batch_size;
    texel_sample batch[TEXEL_BATCH_SIZE];
} band_state;

typedef struct walker {
    const io_call *call;
    const texel_walk *walk;
    size_t side;
    footprint_bands bands;
    band_state *states;
    atomic_bool cancelled;
} walker;

typedef struct interval {
    double low, high;
} interval;

/* Widens `span` to where the outline crosses the line at `y`. An edge holds its upper end only, and
 * is followed from there, so that the triangles on its two sides find the same bits. */
static interval with_crossings(interval span, const footprint *print, double y) {
    for (size_t i = 0; i < 3; i++) {
        const size_t next = i == 2 ? 0 : i + 1;
        const size_t upper = print->y[i] < print->y[next] ? i : next;
        const size_t lower = i + next - upper;
        if (print->y[upper] <= y && y < print->y[lower]) {
            const double along = (y - print->y[upper]) / (print->y[lower] - print->y[upper]);
            const double x = print->x[upper] + along * (print->x[lower] - print->x[upper]);
            span = (interval){x < span.low ? x : span.low, x > span.high ? x : span.high};
        }
    }
    return span;
}

static uint8_t marks_of_overlap(const walker *work, uint32_t number, const footprint *other) {
    const footprint *owner = &work->bands.footprints[number];
    const uint32_t *kinds = work->walk->kinds;
    const uint8_t mixed = kinds && kinds[owner->triangle] != kinds[other->triangle] ? MIXED : 0;
    if (owner->tile[0] != other->tile[0] || owner->tile[1] != other->tile[1]) {
        return mixed | OFFSET;
    }
    return mixed | ((owner->area > 0) == (other->area > 0) ? OVERLAPPING : MIRRORED);
}

static void claim_samples(const walker *work, band_state *band, uint32_t number) {
    const footprint *print = &work->bands.footprints[number];
    const size_t side = work->side;
    const size_t width = work->walk->width;
    const size_t top = band->top * side;
    const double scale = (double)side;
    const size_t end_row =
        clamp_place(ceil(greatest_of_three(print->y) * scale), top, band->bottom * side);
    for (size_t row = clamp_place(floor(least_of_three(print->y) * scale), top, end_row);
         row < end_row; row++) {
        const interval span =
            with_crossings((interval){INFINITY, -INFINITY}, print, ((double)row + 0.5) / scale);
        uint32_t *owners = band->owners + (row - top) * width * side;
        texel_state *texels = band->texels + (row - top) / side * width;
        const size_t end = clamp_place(ceil(span.high * scale - 0.5), 0, width * side);
        const size_t first = clamp_place(ceil(span.low * scale - 0.5), 0, end);
        for (size_t x = first / side, column = first; column < end; x++) {
            for (; column < end && column < (x + 1) * side; column++) {
                if (owners[column]) {
                    texels[x].marks |= marks_of_overlap(work, owners[column] - 1, print);
                } else {
                    owners[column] = number + 1;
                    texels[x].marks |= COVERED;
                }
            }
        }
    }
}

static void claim_centres(const walker *work, band_state *band, uint32_t number) {
    const footprint *print = &work->bands.footprints[number];
    const size_t width = work->walk->width;
    for (size_t y = band->top; y < band->bottom; y++) {
        const interval span =
            with_crossings((interval){INFINITY, -INFINITY}, print, (double)y + 0.5);
        texel_state *texels = band->texels + (y - band->top) * width;
        const size_t end = clamp_place(ceil(span.high - 0.5), 0, width);
        for (size_t x = clamp_place(ceil(span.low - 0.5), 0, end); x < end; x++) {
            texels[x].central = texels[x].central ? texels[x].central : number + 1;
        }
    }
}

/* The squared distance from (x, y) to the outline, and the weights of the nearest point on it. */
static double gap_to_outline(const footprint *print, double x, double y, double weights[3]) {
    double least = INFINITY;
    for (size_t i = 0; i < 3; i++) {
        const size_t next = (i + 1) % 3;
        const double edge[2] = {print->x[next] - print->x[i], print->y[next] - print->y[i]};
        const double to[2] = {x - print->x[i], y - print->y[i]};
        const double projected =
            (to[0] * edge[0] + to[1] * edge[1]) / (edge[0] * edge[0] + edge[1] * edge[1]);
        const double along = fmin(fmax(projected, 0), 1);
        const double gap[2] = {to[0] - along * edge[0], to[1] - along * edge[1]};
        if (gap[0] * gap[0] + gap[1] * gap[1] < least) {
            least = gap[0] * gap[0] + gap[1] * gap[1];
            weights[i] = 1 - along;
            weights[next] = along;
            weights[(next + 1) % 3] = 0;
        }
    }
    return least;
}

/* How far the footprint extends along x within row `y` of texels. */
static interval extent_in_row(const footprint *print, double y) {
    interval span = {INFINITY, -INFINITY};
    for (size_t i = 0; i < 3; i++) {
        if (print->y[i] >= y && print->y[i] <= y + 1) {
            span = (interval){fmin(span.low, print->x[i]), fmax(span.high, print->x[i])};
        }
    }
    return with_crossings(with_crossings(span, print, y), print, y + 1);
}

static void claim_touched_texels(const walker *work, band_state *band, uint32_t number) {
    const footprint *print = &work->bands.footprints[number];
    const size_t width = work->walk->width;
    const size_t bottom = clamp_place(ceil(greatest_of_three(print->y)), band->top, band->bottom);
    for (size_t y = clamp_place(floor(least_of_three(print->y)), band->top, bottom); y < bottom;
         y++) {
        const interval span = extent_in_row(print, (double)y);
        const size_t end = clamp_place(ceil(span.high), 0, width);
        for (size_t x = clamp_place(floor(span.low), 0, end); x < end; x++) {
            texel_state *texel = &band->texels[(y - band->top) * width + x];
            if (texel->marks) {
                continue;
            }
            double weights[3];
            const float gap =
                (float)gap_to_outline(print, (double)x + 0.5, (double)y + 0.5, weights);
            /* A copy that is stacked on the owner must not win by rounding. */
            if (!texel->nearest || gap < texel->gap - 0.01F) {
                *texel = (texel_state){.nearest = number + 1, .gap = gap};
            }
        }
    }
}

/* The weight of a corner at (x, y), times the footprint's doubled area. */
static double share_of_corner(const footprint *print, size_t corner, double x, double y) {
    const size_t b = (corner + 1) % 3;
    const size_t c = (corner + 2) % 3;
    const double area =
        (print->x[b] - x) * (print->y[c] - y) - (print->y[b] - y) * (print->x[c] - x);
    return print->area > 0 ? area : -area;
}

static inline void weigh_corners(const footprint *print, double x, double y, double weights[3]) {
    double sum = 0;
    for (size_t i = 0; i < 3; i++) {
        const double inward = share_of_corner(print, i, x, y);
        weights[i] = inward > 0 ? inward : 0;
        sum += weights[i];
    }
    const double share = 1 / sum;
    if (!isfinite(share)) {
        (void)gap_to_outline(print, x, y, weights);
        return;
    }
    for (size_t i = 0; i < 3; i++) {
        weights[i] *= share;
    }
}

static void hand_over(const walker *work, band_state *band) {
    if (band->batch_size) {
        work->walk->visit(work->walk->context, band->batch, band->batch_size);
    }
    band->batch_size = 0;
}

static double *add_sample(band_state *band, size_t x, size_t y, const footprint *print) {
    texel_sample *sample = &band->batch[band->batch_size++];
    *sample = (texel_sample){.x = (uint32_t)x, .y = (uint32_t)y, .triangle = print->triangle};
    return sample->weights;
}

/* If the triangle under the centre is too thin to have a sample, the first one moves there. */
static void lead_with_centre(const footprint *print, texel_sample *first, const texel_sample *end) {
    texel_sample *own = first;
    while (own < end && own->triangle != print->triangle) {
        own++;
    }
    if (own < end) {
        const texel_sample central = *own;
        *own = *first;
        *first = central;
    } else {
        first->triangle = print->triangle;
        weigh_corners(print, first->x + 0.5, first->y + 0.5, first->weights);
    }
}

static void add_covered_samples(const walker *work, band_state *band, size_t x, size_t y,
                                uint32_t central) {
    const size_t side = work->side;
    const double step = 1 / (double)side;
    texel_sample *first = &band->batch[band->batch_size];
    for (size_t row = 0; row < side; row++) {
        const uint32_t *owners =
            band->owners + (((y - band->top) * side + row) * work->walk->width + x) * side;
        for (size_t column = 0; column < side; column++) {
            if (owners[column]) {
                const footprint *print = &work->bands.footprints[owners[column] - 1];
                weigh_corners(print, (double)x + ((double)column + 0.5) * step,
                              (double)y + ((double)row + 0.5) * step,
                              add_sample(band, x, y, print));
            }
        }
    }
    if (central && work->bands.footprints[central - 1].triangle != first->triangle) {
        lead_with_centre(&work->bands.footprints[central - 1], first,
                         band->batch + band->batch_size);
    }
}

static void add_texel(const walker *work, band_state *band, size_t x, size_t y) {
    const texel_state *texel = &band->texels[(y - band->top) * work->walk->width + x];
    const bool visited = texel->marks || texel->nearest;
    if (work->walk->visited) {
        work->walk->visited[y * work->walk->width + x] = visited;
    }
    if (!visited) {
        return;
    }
    if (band->batch_size + work->side * work->side > TEXEL_BATCH_SIZE) {
        hand_over(work, band);
    }
    if (texel->marks) {
        add_covered_samples(work, band, x, y, texel->central);
    } else {
        const footprint *print = &work->bands.footprints[texel->nearest - 1];
        (void)gap_to_outline(print, (double)x + 0.5, (double)y + 0.5,
                             add_sample(band, x, y, print));
    }
    band->counts.visited++;
    band->counts.shared += texel->marks > COVERED;
    band->counts.offset += (texel->marks & OFFSET) != 0;
    band->counts.mirrored += (texel->marks & MIRRORED) != 0;
    band->counts.overlapping += (texel->marks & OVERLAPPING) != 0;
    band->counts.mixed += (texel->marks & MIXED) != 0;
}

/* The callbacks hear from one worker only. */
static bool goes_on(walker *work, size_t band, size_t worker) {
    const nrm_io_options *options = &work->call->options;
    if (worker == 0 && work->walk->stage) {
        nrm_progress(work->call, work->walk->stage, (double)band / (double)work->bands.band_count);
    }
    if (worker == 0 && options->cancelled && options->cancelled(options->context)) {
        work->cancelled = true;
    }
    return !work->cancelled;
}

static void walk_band(void *context, size_t number, size_t worker) {
    walker *work = context;
    if (!goes_on(work, number, worker)) {
        return;
    }
    const texel_walk *walk = work->walk;
    const footprint_bands *bands = &work->bands;
    band_state *band = &work->states[worker];
    band->top = number * bands->rows;
    band->bottom = number + 1 < bands->band_count ? band->top + bands->rows : walk->height;
    const size_t texels = bands->rows * walk->width;
    memset(band->owners, 0, texels * work->side * work->side * sizeof *band->owners);
    memset(band->texels, 0, texels * sizeof *band->texels);

    const size_t end = bands->starts[number + 1];
    for (size_t i = bands->starts[number]; i < end; i++) {
        claim_samples(work, band, bands->members[i]);
        if (work->side > 1) {
            claim_centres(work, band, bands->members[i]);
        }
    }
    for (size_t i = bands->starts[number]; walk->conservative && i < end; i++) {
        claim_touched_texels(work, band, bands->members[i]);
    }
    for (size_t x = 0; x < walk->width; x++) {
        for (size_t y = band->top; y < band->bottom; y++) {
            add_texel(work, band, x, y);
        }
    }
    hand_over(work, band);
}

static bool equip_workers(walker *work, size_t workers) {
    const size_t texels = work->bands.rows * work->walk->width;
    bool equipped = work->states;
    for (size_t i = 0; equipped && i < workers; i++) {
        band_state *band = &work->states[i];
        band->owners = calloc(texels * work->side * work->side, sizeof *band->owners);
        band->texels = calloc(texels, sizeof *band->texels);
        equipped = band->owners && band->texels;
    }
    return equipped;
}

static texel_counts walk_bands(io_call *call, walker *work) {
    const size_t workers = nrm_worker_count(&call->options.computing, work->bands.band_count);
    work->states = calloc(workers, sizeof *work->states);
    if (equip_workers(work, workers)) {
        nrm_for_each(&call->options.computing, work->bands.band_count, walk_band, work);
    } else {
        nrm_fail_memory(call);
    }
    texel_counts sums = {0};
    for (size_t i = 0; work->states && i < workers; i++) {
        const band_state *band = &work->states[i];
        sums.visited += band->counts.visited;
        sums.shared += band->counts.shared;
        sums.offset += band->counts.offset;
        sums.mirrored += band->counts.mirrored;
        sums.overlapping += band->counts.overlapping;
        sums.mixed += band->counts.mixed;
        free(band->owners);
        free(band->texels);
    }
    free(work->states);
    return sums;
}

bool nrm_walk_texels(io_call *call, const texel_walk *walk, texel_counts *counts) {
    walker work = {.call = call, .walk = walk, .side = walk->side_samples ? walk->side_samples : 1};
    if (work.side > MOST_TEXEL_SIDE_SAMPLES) {
        return nrm_fail(call, NRM_IO_ERROR_ARGUMENT, "a texel has at most %d by %d samples",
                        MOST_TEXEL_SIDE_SAMPLES, MOST_TEXEL_SIDE_SAMPLES);
    }
    /* Sixteen samples in a row of a batch then make a square, or nearly. */
    const size_t rows = (4 + work.side - 1) / work.side;
    texel_counts sums = {0};
    if (nrm_list_footprints(call, walk->model, walk->width, walk->height, rows, &work.bands)) {
        sums = walk_bands(call, &work);
    }
    nrm_release_footprints(&work.bands);
    if (counts) {
        *counts = sums;
    }
    if (work.cancelled) {
        nrm_fail(call, NRM_IO_ERROR_SYSTEM, "cancelled");
    }
    if (call->status == NRM_IO_OK && walk->stage) {
        nrm_progress(call, walk->stage, 1);
    }
    return call->status == NRM_IO_OK;
}
