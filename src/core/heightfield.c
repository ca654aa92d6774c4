/* The calls that give a heightfield's normals: their checks, the grid's surroundings, and threads.
 */
#include "kernels/heightfield.h"

#include <math.h>

#include "src/core/call.h"
#include "src/core/dispatch.h"
#include "src/core/parallel.h"

/* Samples that make a thread worth starting. */
#define GRAIN ((size_t)32768)

/* With their normals, these take 24 MB in f32: about as much as a last cache holds. */
#define CACHED_SAMPLES ((size_t)1500000)

nrm_heightfield nrm_heightfield_of(const void *heights, nrm_height_format format, size_t columns,
                                   size_t rows) {
    return (nrm_heightfield){
        .grid = {heights, columns, rows, 0}, .format = format, .cell = {1, 1}, .height_scale = 1};
}

/* ---- Checks ---- */

static bool is_too_large(size_t columns, size_t rows) {
    return columns > NRM_MAX_COUNT || rows > NRM_MAX_COUNT || columns * rows > NRM_MAX_COUNT;
}

static const char *stride_fault(const nrm_height_grid *grid, nrm_height_format format) {
    return grid->row_stride && grid->row_stride / nrm_height_size(format) < grid->columns
               ? "a grid's row stride is shorter than its rows"
               : NULL;
}

static const char *neighbour_fault(const nrm_heightfield *field, size_t down, size_t across) {
    const nrm_height_grid *tile = &field->neighbours[down][across];
    if ((across != 1 && field->wrap[0]) || (down != 1 && field->wrap[1])) {
        return "an edge both wraps and has a neighbouring tile";
    }
    if ((across == 1 && tile->columns != field->grid.columns) ||
        (down == 1 && tile->rows != field->grid.rows)) {
        return "a neighbouring tile's edge differs in length from the one that it meets";
    }
    if ((across != 1 && tile->columns <= field->shared_edges) ||
        (down != 1 && tile->rows <= field->shared_edges)) {
        return "a neighbouring tile has no samples beyond the edge";
    }
    return stride_fault(tile, field->format);
}

static const char *field_fault(const nrm_heightfield *field) {
    if ((unsigned)field->format > NRM_HEIGHT_I16 || (unsigned)field->method > NRM_SLOPE_HORN) {
        return "the heights' format or the slope method is unknown";
    }
    if (!field->grid.heights && field->grid.columns && field->grid.rows) {
        return "the heights are null";
    }
    for (size_t axis = 0; axis < 2; axis++) {
        if (!isfinite(field->cell[axis]) || field->cell[axis] == 0) {
            return "a cell size is zero or not finite";
        }
        if (!isfinite(field->height_scale / field->cell[axis])) {
            return "the height scale over a cell size is not finite";
        }
    }
    const char *fault = stride_fault(&field->grid, field->format);
    for (size_t i = 0; i < 9 && !fault; i++) {
        if (i != 4 && field->neighbours[i / 3][i % 3].heights) {
            fault = neighbour_fault(field, i / 3, i % 3);
        }
    }
    return fault;
}

/* ---- The grid's surroundings ---- */

static const nrm_height_grid *tile_at(const nrm_heightfield *field, size_t down, size_t across) {
    down = field->wrap[1] ? 1 : down;
    across = field->wrap[0] ? 1 : across;
    return down == 1 && across == 1 ? &field->grid : &field->neighbours[down][across];
}

/* Where a zone begins along one axis, in a tile of `size` samples: a neighbour, or if the edge
 * `is_open`, the tile whose edge the zone repeats. */
static size_t zone_start(size_t zone, bool is_open, size_t size, bool shared_edges) {
    if (zone == 1) {
        return 0;
    }
    size_t depth = !is_open && shared_edges && size > 1;
    return (zone == 0) == is_open ? depth : size - 1 - depth;
}

static nrm_height_zone zone_at(const nrm_heightfield *field, const nrm_height_job *job, size_t down,
                               size_t across) {
    bool open_across = across != 1 && job->is_open[0][across / 2];
    bool open_down = down != 1 && job->is_open[1][down / 2];
    const nrm_height_grid *tile = tile_at(field, open_down ? 1 : down, open_across ? 1 : across);
    if (!tile->heights) {
        return (nrm_height_zone){NULL, 0};
    }
    size_t size = nrm_height_size(field->format);
    size_t stride = tile->row_stride ? tile->row_stride : tile->columns * size;
    size_t offset = zone_start(down, open_down, tile->rows, field->shared_edges) * stride +
                    zone_start(across, open_across, tile->columns, field->shared_edges) * size;
    return (nrm_height_zone){(const char *)tile->heights + offset, down == 1 ? stride : 0};
}

static void describe(const nrm_heightfield *field, nrm_height_job *job) {
    job->size[0] = field->grid.columns;
    job->size[1] = field->grid.rows;
    job->format = field->format;
    job->horn = field->method == NRM_SLOPE_HORN;
    job->y_up = field->y_up;
    for (size_t i = 0; i < 2; i++) {
        job->factors[i] = field->height_scale / field->cell[i] * (job->horn ? 0.125 : 0.5);
        job->is_open[0][i] = !tile_at(field, 1, 2 * i)->heights;
        job->is_open[1][i] = !tile_at(field, 2 * i, 1)->heights;
    }
    for (size_t down = 0; down < 3 && job->size[0] && job->size[1]; down++) {
        for (size_t across = 0; across < 3; across++) {
            job->zones[down][across] = zone_at(field, job, down, across);
        }
    }
}

/* ---- Running ---- */

typedef struct height_call {
    nrm_call call;
    nrm_height_job job;
    nrm_height_function *kernel;
    nrm_range columns, rows; /* that are being shared out */
    size_t threads;
} height_call;

static bool suits_f32(double factor) {
    return factor == 0 || (fabs(factor) > 0x1p-120 && fabs(factor) < 0x1p120);
}

static nrm_height_function *kernel_for(const nrm_height_job *job, nrm_isa isa) {
    if (isa == NRM_ISA_REFERENCE) {
        return nrm_heightfield_carefully;
    }
    bool f64 = job->format == NRM_HEIGHT_F64 || job->normals.format == NRM_FORMAT_F64 ||
               !suits_f32(job->factors[0]) || !suits_f32(job->factors[1]);
    return nrm_kernels_for(isa, f64 ? NRM_FORMAT_F64 : NRM_FORMAT_F32)->heightfield;
}

static bool lies_within(ptrdiff_t first, size_t count, size_t size) {
    return first >= 0 && (size_t)first <= size && count <= size - (size_t)first;
}

/* The output holds `part`, or the whole grid if that is NULL. */
static nrm_status begin(height_call *work, const nrm_heightfield *field, const nrm_rectangle *part,
                        nrm_output normals, size_t row_length, const nrm_options *options,
                        nrm_report *report) {
    nrm_call *call = &work->call;
    nrm_status status = nrm_call_begin(call, options, report);
    if (status != NRM_OK || !field) {
        return status != NRM_OK ? status
                                : nrm_fail(call, NRM_ERROR_ARGUMENT, "the heightfield is null");
    }
    nrm_height_grid grid = field->grid;
    nrm_rectangle held = part ? *part : (nrm_rectangle){0, 0, grid.columns, grid.rows};
    row_length = row_length ? row_length : held.columns;
    if (is_too_large(grid.columns, grid.rows) || row_length > NRM_MAX_COUNT) {
        return nrm_fail(call, NRM_ERROR_LIMIT, "there are more than NRM_MAX_COUNT samples");
    }
    size_t count = held.columns * held.rows;
    const char *fault =
        !lies_within(held.column, held.columns, grid.columns) ||
                !lies_within(held.row, held.rows, grid.rows)
            ? "the part reaches outside the grid"
        : row_length < held.columns          ? "the row length is shorter than the part's rows"
        : call->options.unnormalized         ? "a heightfield does not take the option unnormalized"
        : count && normals.x == grid.heights ? "the output overlaps the heights"
                                             : field_fault(field);
    if (fault || (fault = nrm_direction_fault(nrm_as_input(normals), count))) {
        return nrm_fail(call, NRM_ERROR_ARGUMENT, fault);
    }
    describe(field, &work->job);
    work->job.normals = normals;
    work->job.row_length = row_length;
    work->job.origin = (size_t)held.row * row_length + (size_t)held.column;
    work->job.fallback = call->options.fallback;
    work->kernel = kernel_for(&work->job, call->options.isa);
    return NRM_OK;
}

static size_t write_share(const void *context, size_t part) {
    const height_call *work = context;
    nrm_range share = nrm_share(nrm_range_size(work->rows), 1, work->threads, part);
    return work->kernel(&work->job, work->columns,
                        (nrm_range){work->rows.begin + share.begin, work->rows.begin + share.end});
}

static void write_rectangle(height_call *work, nrm_range columns, nrm_range rows) {
    size_t count = nrm_range_size(columns) * nrm_range_size(rows);
    if (!count) {
        return;
    }
    size_t threads = nrm_thread_count(&work->call.options, count, GRAIN);
    work->job.is_large = count > CACHED_SAMPLES;
    work->columns = columns;
    work->rows = rows;
    work->threads = threads < nrm_range_size(rows) ? threads : nrm_range_size(rows);
    nrm_report *report = work->call.report;
    report->threads = report->threads > (int)work->threads ? report->threads : (int)work->threads;
    report->undefined += nrm_parallel(&work->call.options, work->threads, write_share, work);
}

nrm_status nrm_heightfield_normals(const nrm_heightfield *field, nrm_output normals,
                                   const nrm_options *options, nrm_report *report) {
    height_call work;
    nrm_status status = begin(&work, field, NULL, normals, 0, options, report);
    if (status == NRM_OK) {
        write_rectangle(&work, (nrm_range){0, work.job.size[0]}, (nrm_range){0, work.job.size[1]});
    }
    return status;
}

nrm_status nrm_heightfield_part(const nrm_heightfield *field, nrm_rectangle part,
                                nrm_output normals, size_t row_length, const nrm_options *options,
                                nrm_report *report) {
    height_call work;
    nrm_status status = begin(&work, field, &part, normals, row_length, options, report);
    if (status == NRM_OK) {
        write_rectangle(&work, (nrm_range){(size_t)part.column, (size_t)part.column + part.columns},
                        (nrm_range){(size_t)part.row, (size_t)part.row + part.rows});
    }
    return status;
}

/* ---- Updates ---- */

static ptrdiff_t clamp(ptrdiff_t value, ptrdiff_t least, ptrdiff_t greatest) {
    return value < least ? least : value > greatest ? greatest : value;
}

/* The normals along one axis that a change affects: those across the wrap before it, those round
 * it, and those across the wrap after it. The three do not overlap. Returns their hull. */
static nrm_range affected(const nrm_heightfield *field, size_t axis, ptrdiff_t first, size_t count,
                          nrm_range ranges[3]) {
    ptrdiff_t size = (ptrdiff_t)(axis ? field->grid.rows : field->grid.columns);
    ptrdiff_t period = field->wrap[axis] ? size - (field->shared_edges && size > 1) : 0;
    ptrdiff_t last;
    if (__builtin_add_overflow(first, count, &last)) {
        last = PTRDIFF_MAX;
    }
    nrm_range hull = {0, 0};
    ptrdiff_t done = 0;
    for (ptrdiff_t turn = -1; turn <= 1; turn++) {
        ptrdiff_t begin = clamp(clamp(first, -3 * size, 3 * size) - 1 + turn * period, done, size);
        done = clamp(clamp(last, -3 * size, 3 * size) + 1 + turn * period, begin, size);
        ranges[turn + 1] = (nrm_range){(size_t)begin, count ? (size_t)done : (size_t)begin};
        hull = nrm_hull(hull, ranges[turn + 1]);
    }
    return hull;
}

nrm_status nrm_heightfield_update(const nrm_heightfield *field, nrm_rectangle changed,
                                  nrm_output normals, nrm_rectangle *written,
                                  const nrm_options *options, nrm_report *report) {
    if (written) {
        *written = (nrm_rectangle){0};
    }
    height_call work;
    nrm_status status = begin(&work, field, NULL, normals, 0, options, report);
    if (status != NRM_OK) {
        return status;
    }
    nrm_range columns[3];
    nrm_range rows[3];
    nrm_range across = affected(field, 0, changed.column, changed.columns, columns);
    nrm_range down = affected(field, 1, changed.row, changed.rows, rows);
    for (size_t i = 0; i < 9; i++) {
        write_rectangle(&work, columns[i % 3], rows[i / 3]);
    }
    if (written && nrm_range_size(across) && nrm_range_size(down)) {
        *written = (nrm_rectangle){(ptrdiff_t)across.begin, (ptrdiff_t)down.begin,
                                   nrm_range_size(across), nrm_range_size(down)};
    }
    return NRM_OK;
}
