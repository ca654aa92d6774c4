/* The nearest filled texel, exactly: first within each column, and then along each row as the lower
 * envelope of a parabola for each column. The method is that of Meijster, Roerdink and Hesselink's
 * distance transform. */
#include "padding.h"

#include <normalis/image.h>
#include <normalis/parallel.h>

#include <stdlib.h>
#include <string.h>

enum { STRIP_WIDTH = 256, NO_ROW = UINT16_MAX };
_Static_assert(NRM_IMAGE_MAX_SIDE <= NO_ROW, "a row's number must fit in 16 bits");

/* The column whose parabola is lowest from `start` to the next piece's. */
typedef struct envelope_piece {
    int32_t column, start;
} envelope_piece;

typedef struct padder {
    const texel_padding *padding;
    uint16_t *nearest_rows; /* for each texel, the nearest filled one in its column */
    envelope_piece *pieces; /* a row's worth for each worker */
} padder;

static int gap(int a, int b) {
    return a > b ? a - b : b - a;
}

static void scan_columns(void *context, size_t strip, size_t worker) {
    (void)worker;
    const padder *work = context;
    const size_t width = work->padding->width;
    const int height = (int)work->padding->height;
    const size_t first = strip * STRIP_WIDTH;
    const size_t count = width - first < STRIP_WIDTH ? width - first : STRIP_WIDTH;
    uint16_t last[STRIP_WIDTH];
    memset(last, 0xff, sizeof last);
    for (int y = 0; y < height; y++) {
        const uint8_t *filled = work->padding->filled + (size_t)y * width + first;
        for (size_t x = 0; x < count; x++) {
            last[x] = filled[x] ? (uint16_t)y : last[x];
        }
        memcpy(work->nearest_rows + (size_t)y * width + first, last, count * sizeof *last);
    }
    /* NO_ROW is farther from every row than any other is. */
    for (int y = height - 2; y >= 0; y--) {
        uint16_t *rows = work->nearest_rows + (size_t)y * width + first;
        for (size_t x = 0; x < count; x++) {
            const uint16_t below = rows[width + x];
            rows[x] = gap(below, y) < gap(rows[x], y) ? below : rows[x];
        }
    }
}

/* The squared distance from (0, y) to the nearest filled texel of a column. */
static int64_t height_at_zero(const uint16_t *rows, int64_t column, int64_t y) {
    return column * column + (rows[column] - y) * (rows[column] - y);
}

static size_t build_envelope(const uint16_t *rows, int32_t width, int y, envelope_piece *pieces) {
    size_t count = 0;
    for (int32_t column = 0; column < width; column++) {
        /* Inside a filled run, a texel is nearest to none but itself. */
        const bool inside = rows[column] == y && column > 0 && column + 1 < width &&
                            rows[column - 1] == y && rows[column + 1] == y;
        if (rows[column] == NO_ROW || inside) {
            continue;
        }
        int64_t start = 0;
        for (; count; count--) {
            const envelope_piece last = pieces[count - 1];
            const int64_t rise =
                height_at_zero(rows, column, y) - height_at_zero(rows, last.column, y);
            const int64_t slope = 2 * (int64_t)(column - last.column);
            if (rise >= slope * last.start) {
                start = rise / slope + 1;
                break;
            }
        }
        if (start < width) {
            pieces[count++] = (envelope_piece){column, (int32_t)start};
        }
    }
    return count;
}

static void copy_texel(const texel_padding *padding, size_t from, size_t to) {
    for (size_t i = 0; i < padding->layer_count; i++) {
        char *texels = padding->layers[i].texels;
        const size_t size = padding->layers[i].texel_size;
        memcpy(texels + to * size, texels + from * size, size);
    }
}

/* Only filled texels are read and only others are written, so rows are independent. */
static void pad_row(void *context, size_t y, size_t worker) {
    const padder *work = context;
    const texel_padding *padding = work->padding;
    const size_t width = padding->width;
    const uint16_t *rows = work->nearest_rows + y * width;
    envelope_piece *pieces = work->pieces + worker * width;
    const size_t count = build_envelope(rows, (int32_t)width, (int)y, pieces);
    for (size_t i = 0; i < count; i++) {
        const int column = pieces[i].column;
        if ((size_t)gap(rows[column], (int)y) > padding->reach) {
            continue;
        }
        const int end = i + 1 < count ? pieces[i + 1].start : (int)width;
        for (int x = pieces[i].start; x < end; x++) {
            if (rows[x] != y && (size_t)gap(x, column) <= padding->reach) {
                copy_texel(padding, rows[column] * width + (size_t)column, y * width + (size_t)x);
            }
        }
    }
}

bool nrm_pad_texels(io_call *call, const texel_padding *padding) {
    if (padding->reach == 0) {
        return true;
    }
    const size_t workers = nrm_worker_count(&call->options.computing, padding->height);
    padder work = {padding, calloc(padding->width * padding->height, sizeof *work.nearest_rows),
                   calloc(workers * padding->width, sizeof *work.pieces)};
    const bool ready = work.nearest_rows && work.pieces;
    if (ready) {
        const size_t strips = (padding->width + STRIP_WIDTH - 1) / STRIP_WIDTH;
        nrm_for_each(&call->options.computing, strips, scan_columns, &work);
        nrm_for_each(&call->options.computing, padding->height, pad_row, &work);
    }
    free(work.nearest_rows);
    free(work.pieces);
    return ready || nrm_fail_memory(call);
}
