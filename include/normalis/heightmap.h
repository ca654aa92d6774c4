/* Normalis: terrain from an image of heights, as a normal map or as a mesh. docs/terrain.md tells
 * more. `options` and `error` may be NULL; after an error the result is zeroed. */
#ifndef NORMALIS_HEIGHTMAP_H
#define NORMALIS_HEIGHTMAP_H

#include <normalis/normal_map.h>
#include <normalis/terrain.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum nrm_height_channel {
    NRM_CHANNEL_GREY = 0, /* also as RGB; colour and wholly transparent pixels are refused */
    NRM_CHANNEL_RED,
    NRM_CHANNEL_GREEN,
    NRM_CHANNEL_BLUE,
    NRM_CHANNEL_ALPHA
} nrm_height_channel;

/* As nrm_image_read, but the image keeps only the channel that holds the heights. */
NRM_API nrm_io_status nrm_heightmap_read(const char *path, nrm_height_channel channel,
                                         const nrm_io_options *options, nrm_image *heights,
                                         nrm_io_error *error);

/* Borrows the samples of an image of one channel. Seen from above, the terrain looks as the image
 * does: so cell[1] is -1 with z up, and +1 with y up. */
NRM_API nrm_heightfield nrm_heightmap_field(const nrm_image *heights, bool y_up);

/* A pixel for each sample, with its normal. With z up, that is a tangent-space map for a plane. */
NRM_API nrm_io_status nrm_terrain_normal_map(const nrm_heightfield *field,
                                             nrm_map_encoding encoding,
                                             const nrm_io_options *options, nrm_image *map,
                                             nrm_io_error *error);

/* 8193 x 8193 fits. */
#define NRM_TERRAIN_MAX_VERTICES 70000000

/* A vertex for each sample and two triangles for each cell, facing up, with the least corner of the
 * grid over the origin. A vertex's UV is the centre of its pixel. The normals are the
 * heightfield's, or if `flat` each triangle's own. Every height must be finite. nrm_model_release
 * frees it. */
NRM_API nrm_io_status nrm_terrain_model(const nrm_heightfield *field, bool flat,
                                        const nrm_io_options *options, nrm_model *model,
                                        nrm_io_error *error);

#ifdef __cplusplus
}
#endif

#endif
