/* Writes PNG quickly. Each row is stored as its difference from the one above, and bands of rows
 * are compressed apart, on any threads. libpng could do that only on one, and with zlib, which
 * takes three times as long as ISA-L to make a larger file. */
#include "codecs.h"

#include <normalis/parallel.h>

#include <endian.h>
#include <isa-l.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <zlib.h>

enum { BAND_SIZE = 1 << 17, CHUNK_HEAD = 8, CHUNK_FRAME = 12, FILTER_UP = 2, ROOM_AT_ENDS = 64 };

typedef struct band {
    size_t size; /* of its chunk; 0 if it has failed */
    size_t raw_size;
    uLong checksum;
} band;

typedef struct workspace {
    struct isal_zstream stream;
    uint8_t tables[ISAL_DEF_LVL3_DEFAULT];
    _Alignas(uint16_t) uint8_t rows[]; /* two of the image's, and then the band's, filtered */
} workspace;

typedef struct job {
    const io_call *call;
    const nrm_image *image;
    size_t band_rows, band_count;
    band *bands;
    uint8_t *file; /* each band's chunk starts in a slot of its own */
    size_t slot_size;
    atomic_bool cancelled;
} job;

static uint8_t *put_number(uint8_t *at, size_t value) {
    const uint32_t big = htobe32((uint32_t)value);
    return mempcpy(at, &big, sizeof big);
}

/* `data` may already be in place. Returns the chunk's end. */
static uint8_t *put_chunk(uint8_t *at, const char type[4], const void *data, size_t size) {
    memmove(at + CHUNK_HEAD, data, size);
    uint8_t *checked = memmove(put_number(at, size), type, 4);
    return put_number(at + CHUNK_HEAD + size, crc32_gzip_refl(0, checked, size + 4));
}

/* A row as PNG has it: with white as the largest sample, and with high bytes first. */
static void copy_row(const nrm_image *image, size_t y, void *to) {
    const size_t count = image->width * image->channels;
    const nrm_image row = {
        count, 1, 1, image->bits, memcpy(to, image_row(image, y), row_size(image)), 0};
    for (size_t i = 0; image->white && i < count; i++) {
        const double value = (double)nrm_image_get(&row, i, 0, 0) / image->white;
        nrm_image_set(&row, i, 0, 0, nrm_image_quantize(&row, value));
    }
    uint16_t *samples = to;
    for (size_t i = 0; row.bits == 16 && i < count; i++) {
        samples[i] = htobe16(samples[i]);
    }
}

/* `rows` has room for two. */
static void filter_rows(const nrm_image *image, size_t y, size_t end, uint8_t *rows,
                        uint8_t *restrict to) {
    const size_t size = row_size(image);
    if (y) {
        copy_row(image, y - 1, rows + (y + 1) % 2 * size);
    } else {
        memset(rows + size, 0, size);
    }
    for (; y < end; y++, to += size) {
        uint8_t *own = rows + y % 2 * size;
        const uint8_t *above = rows + (y + 1) % 2 * size;
        copy_row(image, y, own);
        *to++ = FILTER_UP;
        for (size_t i = 0; i < size; i++) {
            to[i] = (uint8_t)(own[i] - above[i]);
        }
    }
}

static uint8_t *slot_of(const job *work, size_t number) {
    return work->file + ROOM_AT_ENDS + number * work->slot_size;
}

/* The flush ends the band on a whole byte, where the next can follow. At levels 1 and 2, ISA-L 2.30
 * hashes the stream's address along with the data, so the bytes would differ from run to run. */
static size_t compress_into_chunk(const job *work, workspace *room, uint8_t *raw, size_t size,
                                  uint8_t *slot) {
    struct isal_zstream *stream = &room->stream;
    isal_deflate_stateless_init(stream);
    stream->level = 3;
    stream->level_buf = room->tables;
    stream->level_buf_size = sizeof room->tables;
    stream->flush = FULL_FLUSH;
    stream->next_in = raw;
    stream->avail_in = (uint32_t)size;
    stream->next_out = slot + CHUNK_HEAD;
    stream->avail_out = (uint32_t)(work->slot_size - CHUNK_FRAME);
    return isal_deflate_stateless(stream) == COMP_OK
               ? (size_t)(put_chunk(slot, "IDAT", slot + CHUNK_HEAD, stream->total_out) - slot)
               : 0;
}

static void make_band(void *context, size_t number, size_t worker) {
    job *work = context;
    const nrm_io_options *options = &work->call->options;
    if (worker == 0 && options->cancelled && options->cancelled(options->context)) {
        work->cancelled = true;
    }
    const nrm_image *image = work->image;
    const size_t y = number * work->band_rows;
    const size_t end = number + 1 < work->band_count ? y + work->band_rows : image->height;
    const size_t size = (end - y) * (row_size(image) + 1);
    workspace *room = work->cancelled ? NULL : calloc(1, sizeof *room + 2 * row_size(image) + size);
    if (room) {
        uint8_t *raw = room->rows + 2 * row_size(image);
        filter_rows(image, y, end, room->rows, raw);
        work->bands[number] =
            (band){compress_into_chunk(work, room, raw, size, slot_of(work, number)), size,
                   isal_adler32(1, raw, size)};
    }
    free(room);
}

/* Closes the gaps between the bands, and puts the other chunks round them. Returns the file's size,
 * or 0 if a band has failed. */
static size_t assemble(const job *work) {
    static const uint8_t color_types[] = {0, 4, 2, 6};
    const nrm_image *image = work->image;
    uint8_t header[13] = {[8] = (uint8_t)image->bits, color_types[image->channels - 1]};
    put_number(put_number(header, image->width), image->height);
    uint8_t *at = mempcpy(work->file, "\x89PNG\r\n\x1a\n", 8);
    at = put_chunk(at, "IHDR", header, sizeof header);
    at = put_chunk(at, "IDAT", "\x78\x01", 2); /* zlib's header */
    uLong checksum = 1;
    for (size_t i = 0; i < work->band_count; i++) {
        const band made = work->bands[i];
        if (!made.size) {
            return 0;
        }
        at = (uint8_t *)memmove(at, slot_of(work, i), made.size) + made.size;
        checksum = adler32_combine(checksum, made.checksum, (z_off_t)made.raw_size);
    }
    uint8_t ending[6] = {3, 0}; /* an empty last block */
    put_number(ending + 2, checksum);
    at = put_chunk(at, "IDAT", ending, sizeof ending);
    return (size_t)(put_chunk(at, "IEND", "", 0) - work->file);
}

bool nrm_encode_png(io_call *call, const nrm_image *image, char **bytes, size_t *size) {
    job work = {.call = call, .image = image, .band_rows = BAND_SIZE / row_size(image) + 1};
    work.band_count = (image->height + work.band_rows - 1) / work.band_rows;
    work.slot_size = deflateBound(NULL, work.band_rows * (row_size(image) + 1)) + ROOM_AT_ENDS;
    work.bands = calloc(work.band_count, sizeof *work.bands);
    work.file = malloc(ROOM_AT_ENDS + work.band_count * work.slot_size);
    *bytes = (char *)work.file;
    *size = 0;
    if (work.bands && work.file) {
        nrm_for_each(&call->options.computing, work.band_count, make_band, &work);
        *size = assemble(&work);
    }
    free(work.bands);
    return work.cancelled ? nrm_fail(call, NRM_IO_ERROR_SYSTEM, "writing was cancelled")
                          : *size || nrm_fail_memory(call);
}
