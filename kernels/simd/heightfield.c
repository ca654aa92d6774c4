/* The normals of a rectangle of a heightfield. Each row is first copied, as reals and with a sample
 * more at each end, so that one loop serves every format and every kind of edge. */
#include "kernels/heightfield.h"
#include "kernels/simd/finish.h"

/* A strip is at most this wide, so that its rows stay in the first cache. */
#define STRIP ((size_t)1088)

/* The three rows that are read, and one that is copied early: a load would wait for a store that
 * it only partly overlaps. */
#define RING ((size_t)4)

typedef struct strip {
    const nrm_height_job *job;
    nrm_range columns;
    /* For each column: 2 where its difference spans one cell rather than two, else 1. */
    _Alignas(wide) real stretches[STRIP + LANES];
    real rows[RING][LANES + STRIP + LANES];
} strip;

INLINE real *row_of(strip *now, ptrdiff_t row) {
    return now->rows[(size_t)row % RING] + LANES;
}

/* ---- Copying rows ---- */

INLINE void copy_heights(real *restrict to, const char *restrict from, size_t count,
                         nrm_height_format format) {
    for (size_t i = 0; i < count; i++) {
        to[i] = (real)nrm_read_height(from, i, format);
    }
}

/* In blocks of a constant size, of which the last may overlap the one before. */
INLINE void copy_blocks(real *to, const char *from, size_t count, nrm_height_format format) {
    size_t size = nrm_height_size(format);
    size_t block = size < sizeof(real) ? sizeof(wide) / size : LANES;
    if (count < block) {
        copy_heights(to, from, count, format);
        return;
    }
    for (size_t i = 0; i + block < count; i += block) {
        copy_heights(to + i, from + i * size, block, format);
    }
    copy_heights(to + count - block, from + (count - block) * size, block, format);
}

INLINE void copy_row_as(strip *now, ptrdiff_t row, nrm_height_format format) {
    const nrm_height_job *job = now->job;
    const nrm_height_zone *zones = job->zones[nrm_zone_of(job, 1, row)];
    nrm_range columns = now->columns;
    const char *from = zones[1].first + (size_t)row * zones[1].row_stride;
    real *to = row_of(now, row);
    copy_blocks(to, from + columns.begin * nrm_height_size(format), nrm_range_size(columns),
                format);
    UNROLL for (size_t side = 0; side <= 2; side += 2) {
        ptrdiff_t column = side ? (ptrdiff_t)columns.end : (ptrdiff_t)columns.begin - 1;
        nrm_height_zone beyond = zones[side];
        to[column - (ptrdiff_t)columns.begin] =
            (size_t)column < job->size[0] ? (real)nrm_read_height(from, (size_t)column, format)
            : beyond.first
                ? (real)nrm_read_height(beyond.first + (size_t)row * beyond.row_stride, 0, format)
                : (real)nrm_height_at(job, column, row);
    }
}

static __attribute__((noinline)) void copy_row(strip *now, ptrdiff_t row) {
    switch (now->job->format) {
    case NRM_HEIGHT_F32:
        copy_row_as(now, row, NRM_HEIGHT_F32);
        break;
    case NRM_HEIGHT_U8:
        copy_row_as(now, row, NRM_HEIGHT_U8);
        break;
    case NRM_HEIGHT_U16:
        copy_row_as(now, row, NRM_HEIGHT_U16);
        break;
    case NRM_HEIGHT_I16:
        copy_row_as(now, row, NRM_HEIGHT_I16);
        break;
    default:
        copy_row_as(now, row, PER_PRECISION(NRM_HEIGHT_F32, NRM_HEIGHT_F64));
    }
}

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

/* Redoes the lanes that were too steep or not finite, once the whole row is written. */
static __attribute__((noinline)) size_t redo_row(const strip *now, line at, size_t row) {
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

/* Returns whether any lane was doubtful. The last lanes may overlap those before. */
INLINE bool write_row(const line *at, const writer *output, size_t first, size_t width) {
    unsigned any = 0;
    for (size_t next = 0; next < width; next += LANES) {
        size_t column = next < width - LANES ? next : width - LANES;
        unsigned doubtful;
        write_consecutive(output, normals_at(at, column, &doubtful), first + column);
        any |= doubtful;
    }
    return any;
}

static __attribute__((noinline)) bool write_any_row(line at, const nrm_output *view, size_t first,
                                                    size_t width) {
    writer output = writer_to(view);
    if (width >= LANES) {
        return write_row(&at, &output, first, width);
    }
    unsigned doubtful;
    write_lanes(&output, normals_at(&at, 0, &doubtful), NULL, first, width);
    return doubtful;
}

/* The commonest output, reals without gaps, gets loops of its own in which that is a constant. */
INLINE size_t write_strip(strip *now, nrm_range rows, bool gapless, bool horn) {
    const nrm_height_job *job = now->job;
    size_t width = nrm_range_size(now->columns);
    writer output = writer_to(&job->normals);
    output.layout = LAYOUT_PACKED;
    size_t undefined = 0;
    for (size_t row = rows.begin; row < rows.end; row++) {
        if (row + 2 <= rows.end) {
            copy_row(now, (ptrdiff_t)row + 2);
        }
        real stretch = nrm_is_one_sided(job, 1, row) ? 2 : 1;
        line at = {row_of(now, (ptrdiff_t)row - 1),
                   row_of(now, (ptrdiff_t)row),
                   row_of(now, (ptrdiff_t)row + 1),
                   now->stretches,
                   splat(job->factors[0]),
                   splat(job->factors[1] * stretch),
                   stretch,
                   horn,
                   job->y_up};
        size_t first = row * job->row_length + now->columns.begin - job->origin;
        if (gapless ? write_row(&at, &output, first, width)
                    : write_any_row(at, &job->normals, first, width)) {
            undefined += redo_row(now, at, row);
        }
    }
    return undefined;
}

static void start_strip(strip *now, nrm_range columns, ptrdiff_t first_row) {
    size_t width = nrm_range_size(columns);
    now->columns = columns;
    for (size_t column = 0; column < width; column += LANES) {
        store(now->stretches + column, splat(1));
    }
    now->stretches[0] = nrm_is_one_sided(now->job, 0, columns.begin) ? 2 : 1;
    now->stretches[width - 1] = nrm_is_one_sided(now->job, 0, columns.end - 1) ? 2 : 1;
    /* Lanes past the end are computed, and must not hold what could raise an exception. */
    store(now->stretches + width, splat(0));
    for (size_t row = 0; row < RING; row++) {
        store(row_of(now, (ptrdiff_t)row) + width, splat(0));
    }
    for (ptrdiff_t row = first_row - 1; row <= first_row + 1; row++) {
        copy_row(now, row);
    }
}

size_t KERNEL(heightfield)(const nrm_height_job *job, nrm_range columns, nrm_range rows) {
    strip now;
    now.job = job;
    size_t undefined = 0;
    for (size_t left = (nrm_range_size(columns) + STRIP - 1) / STRIP; left; left--) {
        size_t width = nrm_range_size(columns) / left;
        start_strip(&now, (nrm_range){columns.begin, columns.begin + width}, (ptrdiff_t)rows.begin);
        if (width < LANES || layout_of(nrm_as_input(job->normals)) != LAYOUT_PACKED) {
            undefined += write_strip(&now, rows, false, job->horn);
        } else {
            undefined += job->horn ? write_strip(&now, rows, true, true)
                                   : write_strip(&now, rows, true, false);
        }
        columns.begin += width;
    }
    return undefined;
}
