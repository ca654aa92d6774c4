/* The normals of a rectangle of a heightfield, a strip of columns at a time. */
#include "kernels/simd/finish.h"
#include "kernels/simd/height_rows.h"
#include "kernels/simd/prefetch.h"
#include "kernels/wide/stream.h"

/* ---- Normals ---- */

/* What stays the same along a row. */
typedef struct line {
    const real *before, *own, *after, *stretches;
    wide x_factor, y_factor;
    real stretch;
    bool horn, y_up;
} line;

INLINE wide fall_along(const real *row) {
    return load(row - 1) - load(row + 1);
}

INLINE wide fall_across(const line *at, ptrdiff_t column) {
    return load(at->before + column) - load(at->after + column);
}

/* Horn's weights are 1, 2 and 1; along an open edge, 0, 4 and 0. */
INLINE wide weigh(wide own, wide others, wide stretch) {
    return own * (stretch + stretch) + others * (splat(2) - stretch);
}

INLINE wide3 normals_at(const line *at, size_t column, unsigned *doubtful) {
    wide stretch = load(at->stretches + column);
    wide x = fall_along(at->own + column);
    wide y = fall_across(at, (ptrdiff_t)column);
    if (at->horn) {
        x = weigh(x, fall_along(at->before + column) + fall_along(at->after + column),
                  splat(at->stretch));
        y = weigh(y,
                  fall_across(at, (ptrdiff_t)column - 1) + fall_across(at, (ptrdiff_t)column + 1),
                  stretch);
    }
    /* Adding this turns -0 into 0, or gives NaN if the sample's own height is not finite. */
    wide zero = absolute(load(at->own + column)) * splat(0);
    x = x * (at->x_factor * stretch) + zero;
    y = y * at->y_factor + zero;
    wide square = x * x + y * y + splat(1);
    *doubtful = lanes_of(less(square, splat(GREATEST_SQUARE))) ^ ALL_LANES;
    wide up = splat(1) / square_root(square);
    return at->y_up ? (wide3){x * up, up, y * up} : (wide3){x * up, y * up, up};
}

INLINE line line_at(strip *now, size_t row, form form) {
    const nrm_height_job *job = now->job;
    real stretch = nrm_is_one_sided(job, 1, row) ? 2 : 1;
    return (line){.before = row_of(now, (ptrdiff_t)row - 1),
                  .own = row_of(now, (ptrdiff_t)row),
                  .after = row_of(now, (ptrdiff_t)row + 1),
                  .stretches = now->stretches,
                  .x_factor = splat(job->factors[0]),
                  .y_factor = splat(job->factors[1] * stretch),
                  .stretch = stretch,
                  .horn = form.horn,
                  .y_up = form.y_up};
}

/* Redoes the lanes that were too steep or not finite, once the whole row is written. */
static __attribute__((noinline)) size_t redo_row(strip *now, size_t row) {
    line at = line_at(now, row, now->form);
    size_t undefined = 0;
    for (size_t first = now->columns.begin; first < now->columns.end; first += LANES) {
        unsigned doubtful;
        normals_at(&at, first - now->columns.begin, &doubtful);
        for (doubtful &= first_lanes(now->columns.end - first); doubtful;) {
            size_t column = first + take_lane(&doubtful);
            undefined += nrm_heightfield_carefully(now->job, (nrm_range){column, column + 1},
                                                   (nrm_range){row, row + 1});
        }
    }
    return undefined;
}

/* ---- Writing rows. Columns count from the strip's first. ---- */

/* The output's element for column 0. */
INLINE size_t first_of(const strip *now, size_t row) {
    return row * now->job->row_length + now->columns.begin - now->job->origin;
}

INLINE uintptr_t address_of(const strip *now, size_t row, size_t column) {
    const nrm_output *view = &now->job->normals;
    return (uintptr_t)view->x + (first_of(now, row) + column) * view->stride;
}

/* The CPU cannot foresee a strip's jump from row to row. */
INLINE void prefetch_heights(const strip *now, size_t row, size_t column) {
    nrm_height_zone grid = now->job->zones[1][1];
    __builtin_prefetch(
        (const void *)((uintptr_t)grid.first + (row + now->ring_rows - 1) * grid.row_stride +
                       (now->columns.begin + column) * nrm_height_size(now->job->format)));
}

/* The least run of elements that can fill whole cache lines, in a gapless output. */
#define RUN (LINE / sizeof(real))

INLINE void prefetch_run(uintptr_t address) {
    UNROLL for (size_t i = 0; i < 3; i++) {
        __builtin_prefetch((const void *)(address + i * LINE));
    }
}

/* Each of the next three returns whether any lane was doubtful. */

static __attribute__((noinline)) bool write_any(strip *now, size_t row, size_t column, size_t end) {
    line at = line_at(now, row, now->form);
    writer output = writer_to(&now->job->normals);
    size_t first = first_of(now, row);
    unsigned any = 0;
    for (; column < end; column += LANES) {
        if (now->form.large) {
            prefetch_heights(now, row, column);
            prefetch_run(address_of(now, row + 1, column));
        }
        unsigned doubtful;
        wide3 normals = normals_at(&at, column, &doubtful);
        if (column + LANES <= end) {
            write_consecutive(&output, normals, first + column);
        } else {
            write_lanes(&output, normals, NULL, first + column, end - column);
        }
        any |= doubtful;
    }
    return any;
}

/* Each store waits a step, which hides the time of the root and the division. The last lanes may
 * overlap those before. */
INLINE bool write_gapless(strip *now, size_t row, form form) {
    line at = line_at(now, row, form);
    uintptr_t target = address_of(now, row, 0);
    size_t last = nrm_range_size(now->columns) - LANES;
    unsigned any;
    wide3 pending = normals_at(&at, 0, &any);
    for (size_t column = 0; column < last;) {
        size_t next = column + LANES < last ? column + LANES : last;
        unsigned doubtful;
        wide3 fresh = normals_at(&at, next, &doubtful);
        store_interleaved(target + column * 3 * sizeof(real), pending, false);
        any |= doubtful;
        pending = fresh;
        column = next;
    }
    store_interleaved(target + last * 3 * sizeof(real), pending, false);
    return any;
}

/* Whole cache lines go straight to memory, which saves reading them first. A line that had both
 * kinds of store would lose more than that. */
INLINE bool stream_gapless(strip *now, size_t row, form form) {
    line at = line_at(now, row, form);
    uintptr_t target = address_of(now, row, 0);
    size_t width = nrm_range_size(now->columns);
    size_t begin = target / sizeof(real) * 5 % RUN; /* since 3 * 5 is -1, modulo 8 or 16 */
    size_t end = begin + (width - begin) / RUN * RUN;
    unsigned any = 0;
    for (size_t column = begin; column < end; column += LANES) {
        prefetch_heights(now, row, column);
        unsigned doubtful;
        store_interleaved(target + column * 3 * sizeof(real), normals_at(&at, column, &doubtful),
                          true);
        any |= doubtful;
    }
    any |= write_any(now, row, 0, begin);
    return any | write_any(now, row, end, width);
}

/* ---- Narrow strips, where starting a row costs as much as going along it. These too write gapless
 * rows and tell of doubtful lanes, but take no row that is one-sided. ---- */

#define LEAST_NARROW_ROWS 16

INLINE bool write_downward(strip *now, nrm_range rows, size_t column, form form) {
    /* Copies, since any store might change the originals. */
    size_t step = now->job->row_length * 3 * sizeof(real);
    size_t pitch = now->pitch;
    size_t mask = now->ring_rows - 1;
    real stretches[LANES];
    store(stretches, load(now->stretches + column));

    line at = line_at(now, rows.begin, form);
    at.before += column;
    at.own += column;
    at.after += column;
    at.stretches = stretches;
    at.stretch = 1;
    const real *top = row_of(now, 0) + column;
    uintptr_t target = address_of(now, rows.begin, column);
    unsigned any;
    wide3 pending = normals_at(&at, 0, &any);
    for (size_t row = rows.begin + 1; row < rows.end; row++, target += step) {
        at.before = at.own;
        at.own = at.after;
        at.after = top + ((row + 1) & mask) * pitch;
        unsigned doubtful;
        wide3 fresh = normals_at(&at, 0, &doubtful);
        store_interleaved(target, pending, false);
        any |= doubtful;
        pending = fresh;
    }
    store_interleaved(target, pending, false);
    return any;
}

/* Tiles are mostly a power of two wide, and one more, which would cost each row a whole vector. So
 * up to LANES rows of the last column are turned on their side, to make a line. */
INLINE bool write_last_column(strip *now, size_t row, size_t count, form form) {
    size_t column = nrm_range_size(now->columns) - 1;
    real heights[3][2 * LANES];
    real stretches[LANES];
    store(stretches, splat(1));
    UNROLL for (size_t side = 0; side < 3; side++) {
        store(heights[side], splat(0));
        store(heights[side] + LANES, splat(0));
    }
    for (size_t i = 0; i < count + 2; i++) {
        const real *from = row_of(now, (ptrdiff_t)(row + i) - 1) + column - 1;
        UNROLL for (size_t side = 0; side < 3; side++) {
            heights[side][i] = from[side];
        }
    }
    line at = {.before = heights[0] + 1,
               .own = heights[1] + 1,
               .after = heights[2] + 1,
               .stretches = stretches,
               .x_factor = splat(now->job->factors[1]),
               .y_factor = splat(now->job->factors[0] * now->stretches[column]),
               .stretch = now->stretches[column],
               .horn = form.horn};
    unsigned doubtful;
    wide3 turned = normals_at(&at, 0, &doubtful);
    real xyz[3][LANES];
    store(xyz[0], turned.y);
    store(xyz[form.y_up ? 2 : 1], turned.x);
    store(xyz[form.y_up ? 1 : 2], turned.z);
    uintptr_t target = address_of(now, row, column);
    size_t step = now->job->row_length * 3 * sizeof(real);
    for (size_t i = 0; i < count; i++, target += step) {
        UNROLL for (size_t axis = 0; axis < 3; axis++) {
            memcpy((void *)(target + axis * sizeof(real)), &xyz[axis][i], sizeof(real));
        }
    }
    return doubtful & first_lanes(count);
}

INLINE bool write_narrow(strip *now, nrm_range rows, form form) {
    size_t width = nrm_range_size(now->columns);
    bool any = false;
    if (width % LANES == 1) {
        for (size_t row = rows.begin; row < rows.end; row += LANES) {
            size_t left = rows.end - row;
            any |= write_last_column(now, row, left < LANES ? left : LANES, form);
        }
        width--;
    }
    for (size_t column = 0; column < width; column += LANES) {
        any |= write_downward(now, rows, column + LANES < width ? column : width - LANES, form);
    }
    return any;
}

/* ---- Writing the rows that the ring holds ---- */

/* Only a narrow strip has many. If none of its inner rows is doubtful, the first and last remain.
 */
INLINE size_t write_gapless_rows(strip *now, nrm_range rows, form form) {
    bool inner_done = !form.large && nrm_range_size(rows) >= LEAST_NARROW_ROWS &&
                      !write_narrow(now, (nrm_range){rows.begin + 1, rows.end - 1}, form);
    size_t step = inner_done ? nrm_range_size(rows) - 1 : 1;
    size_t undefined = 0;
    for (size_t row = rows.begin; row < rows.end; row += step) {
        if (form.large ? stream_gapless(now, row, form) : write_gapless(now, row, form)) {
            undefined += redo_row(now, row);
        }
    }
    return undefined;
}

/* The commonest output, reals without gaps, gets a loop for each form. */
static __attribute__((noinline)) size_t write_rows(strip *now, nrm_range rows) {
    switch (now->gapless ? now->form.horn | now->form.y_up << 1 | now->form.large << 2 : -1) {
#define CASE(bits)                                                                                 \
    case bits:                                                                                     \
        return write_gapless_rows(now, rows, (form){(bits)&1, (bits)&2, (bits)&4})
        CASE(0);
        CASE(1);
        CASE(2);
        CASE(3);
        CASE(4);
        CASE(5);
        CASE(6);
        CASE(7);
#undef CASE
    default:
        break;
    }
    size_t undefined = 0;
    for (size_t row = rows.begin; row < rows.end; row++) {
        if (write_any(now, row, 0, nrm_range_size(now->columns))) {
            undefined += redo_row(now, row);
        }
    }
    return undefined;
}

/* ---- Strips ---- */

static void start_strip(strip *now, nrm_range columns) {
    size_t width = nrm_range_size(columns);
    const nrm_output *view = &now->job->normals;
    now->columns = columns;
    now->gapless =
        layout_of(nrm_as_input(*view)) == LAYOUT_PACKED &&
        (now->form.large ? width >= RUN && (uintptr_t)view->x % sizeof(real) == 0 : width >= LANES);
    now->pitch = (width + 2 * LANES) / LANES * LANES;
    for (now->ring_rows = 4; 2 * now->ring_rows * now->pitch <= RING;) {
        now->ring_rows *= 2;
    }
    for (size_t column = 0; column < width; column += LANES) {
        store(now->stretches + column, splat(1));
    }
    store(now->stretches + width, splat(0));
    now->stretches[0] = nrm_is_one_sided(now->job, 0, columns.begin) ? 2 : 1;
    now->stretches[width - 1] = nrm_is_one_sided(now->job, 0, columns.end - 1) ? 2 : 1;
}

/* Fills the ring, writes the rows whose neighbours are all in it, and goes on from its last two. */
static size_t write_strip(strip *now, nrm_range rows) {
    size_t undefined = 0;
    for (ptrdiff_t copied = (ptrdiff_t)rows.begin - 1; rows.begin < rows.end;) {
        size_t end = rows.begin + now->ring_rows - 2;
        end = end < rows.end ? end : rows.end;
        copy_rows(now, copied, (ptrdiff_t)end + 1);
        undefined += write_rows(now, (nrm_range){rows.begin, end});
        copied = (ptrdiff_t)end + 1;
        rows.begin = end;
    }
    return undefined;
}

size_t KERNEL(heightfield)(const nrm_height_job *job, nrm_range columns, nrm_range rows) {
    strip now;
    now.job = job;
    now.form = (form){job->horn, job->y_up, job->is_large};
    size_t undefined = 0;
    for (size_t left = (nrm_range_size(columns) + STRIP - 1) / STRIP; left; left--) {
        size_t end = columns.begin + nrm_range_size(columns) / left;
        start_strip(&now, (nrm_range){columns.begin, end});
        undefined += write_strip(&now, rows);
        columns.begin = end;
    }
    if (job->is_large) {
        end_streams();
    }
    return undefined;
}
