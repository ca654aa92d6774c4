/* An image as heights, and heights as a normal map. */
#include "codecs.h"

#include <normalis/heightmap.h>
#include <normalis/parallel.h>

/* GDAL and others mark the samples that have no data in this way. */
static bool has_holes(const nrm_image *image) {
    for (size_t i = 0; image->channels % 2 == 0 && i < image->width * image->height; i++) {
        if (nrm_image_get(image, i, 0, image->channels - 1) == 0) {
            return true;
        }
    }
    return false;
}

static bool find_channel(io_call *call, const nrm_image *image, nrm_height_channel wanted,
                         unsigned *channel) {
    if (wanted == NRM_CHANNEL_ALPHA) {
        *channel = image->channels - 1;
        return image->channels % 2 == 0 ||
               nrm_fail(call, NRM_IO_ERROR_CONTENT, "the image has no alpha channel");
    }
    if (wanted == NRM_CHANNEL_GREY && !nrm_image_is_grey(image)) {
        return nrm_fail(
            call, NRM_IO_ERROR_CONTENT,
            "the image is in colour, so the channel that holds the heights must be named");
    }
    if (wanted == NRM_CHANNEL_GREY && has_holes(image)) {
        return nrm_fail(call, NRM_IO_ERROR_CONTENT,
                        "transparent pixels have no height: fill them, or to take what is stored "
                        "under them a channel, such as red, must be named");
    }
    *channel = image->channels >= 3 && wanted != NRM_CHANNEL_GREY ? wanted - NRM_CHANNEL_RED : 0;
    return true;
}

nrm_io_status nrm_heightmap_read(const char *path, nrm_height_channel channel,
                                 const nrm_io_options *options, nrm_image *heights,
                                 nrm_io_error *error) {
    io_call call = nrm_image_call(path, options, error);
    call.status = nrm_image_read(path, options, heights, error);
    if ((unsigned)channel > NRM_CHANNEL_ALPHA) {
        nrm_fail(&call, NRM_IO_ERROR_ARGUMENT, "the channel is unknown");
    }
    unsigned kept = 0;
    if (call.status != NRM_IO_OK || !find_channel(&call, heights, channel, &kept)) {
        nrm_image_release(heights);
        return call.status;
    }
    const nrm_image whole = *heights;
    heights->channels = 1;
    for (size_t i = 0; whole.channels > 1 && i < whole.width * whole.height; i++) {
        nrm_image_set(heights, i, 0, 0, nrm_image_get(&whole, i, 0, kept));
    }
    return NRM_IO_OK;
}

nrm_heightfield nrm_heightmap_field(const nrm_image *heights, bool y_up) {
    nrm_heightfield field = nrm_heightfield_of(heights->channels == 1 ? heights->samples : NULL,
                                               heights->bits == 8 ? NRM_HEIGHT_U8 : NRM_HEIGHT_U16,
                                               heights->width, heights->height);
    field.y_up = y_up;
    field.cell[1] = y_up ? 1 : -1;
    return field;
}

bool nrm_check_heightfield(io_call *call, const nrm_heightfield *field) {
    nrm_report report;
    return nrm_heightfield_part(field, (nrm_rectangle){0}, (nrm_output){0}, 0,
                                &call->options.computing, &report) == NRM_OK ||
           nrm_fail(call, NRM_IO_ERROR_ARGUMENT, "%s", report.cause);
}

/* The normals of a block stay in the cache between the kernel and the encoding. */
enum { BLOCK_COLUMNS = 256, BLOCK_ROWS = 8 };

typedef struct map_job {
    const nrm_heightfield *field;
    nrm_options options;
    nrm_map_encoding encoding;
    nrm_image map;
} map_job;

static size_t at_most(size_t value, size_t limit) {
    return value < limit ? value : limit;
}

static void fill_band(void *context, size_t band, size_t worker) {
    (void)worker;
    const map_job *job = context;
    const size_t y = band * BLOCK_ROWS;
    const size_t rows = at_most(job->map.height - y, BLOCK_ROWS);
    double normals[BLOCK_ROWS][BLOCK_COLUMNS * 3];
    for (size_t x = 0; x < job->map.width; x += BLOCK_COLUMNS) {
        const size_t columns = at_most(job->map.width - x, BLOCK_COLUMNS);
        /* The field and the options have been checked, so this cannot fail. */
        (void)nrm_heightfield_part(job->field,
                                   (nrm_rectangle){(ptrdiff_t)x, (ptrdiff_t)y, columns, rows},
                                   nrm_output_f64(normals[0]), BLOCK_COLUMNS, &job->options, NULL);
        for (size_t row = 0; row < rows; row++) {
            nrm_normal_map_set_row(&job->map, job->encoding, x, y + row, normals[row], columns);
        }
    }
}

nrm_io_status nrm_terrain_normal_map(const nrm_heightfield *field, nrm_map_encoding encoding,
                                     const nrm_io_options *options, nrm_image *map,
                                     nrm_io_error *error) {
    io_call call = nrm_image_call("terrain", options, error);
    map_job job = {field, {.threads = 1, .isa = call.options.computing.isa}, encoding, {0}};
    if (!map) {
        nrm_fail(&call, NRM_IO_ERROR_ARGUMENT, "there is nowhere to put the map");
        return call.status;
    }
    if (nrm_check_heightfield(&call, field)) {
        call.status =
            nrm_normal_map_create(field->grid.columns, field->grid.rows, encoding, &job.map, error);
    }
    if (call.status == NRM_IO_OK) {
        job.options.fallback[field->y_up ? 1 : 2] = 1;
        nrm_for_each(&call.options.computing, (job.map.height + BLOCK_ROWS - 1) / BLOCK_ROWS,
                     fill_band, &job);
    }
    *map = job.map;
    return call.status;
}
