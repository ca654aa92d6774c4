/* Normalis: normals in images, and the tangent space that they are relative to.
 * docs/normal-maps.md states the conventions. */
#ifndef NORMALIS_NORMAL_MAP_H
#define NORMALIS_NORMAL_MAP_H

#include <normalis/image.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Encoding ---- */

/* How an image holds normals, each as (n + 1) / 2. Zeroed, it is what glTF and OpenGL expect. */
typedef struct nrm_map_encoding {
    unsigned bits; /* of a new map: 8 or 16; 0 means 8 */
    /* Only x and y count, and z is whatever makes the length 1: for tangent space only. This is
     * taken for granted of an image that has two channels. */
    bool two_channels;
    bool green_down; /* y is negated, as for Direct3D */
    bool dither;     /* round up or down by a pattern fixed to the pixels, which hides banding */
} nrm_map_encoding;

/* An image of the encoding's bits and channels, with every sample 0. */
NRM_API nrm_io_status nrm_normal_map_create(size_t width, size_t height, nrm_map_encoding encoding,
                                            nrm_image *map, nrm_io_error *error);

/* In these four, the map must have at least two channels. */

/* Stores a unit normal. Threads may store different pixels at once. */
NRM_API void nrm_normal_map_set(const nrm_image *map, nrm_map_encoding encoding, size_t x, size_t y,
                                const double normal[3]);

/* The same for `count` normals, xyzxyz..., from a pixel rightward. */
NRM_API void nrm_normal_map_set_row(const nrm_image *map, nrm_map_encoding encoding, size_t x,
                                    size_t y, const double *normals, size_t count);

/* The unit normal of a pixel; (0, 0, 1) if the pixel has no direction. */
NRM_API void nrm_normal_map_get(const nrm_image *map, nrm_map_encoding encoding, size_t x, size_t y,
                                double normal[3]);

/* The same at a point, filtered and then decoded as a shader does: see nrm_texture_sample. */
NRM_API void nrm_normal_map_sample(const nrm_image *map, nrm_map_encoding encoding, double u,
                                   double v, const nrm_wrap wrap[2], double normal[3]);

/* ---- Tangent space ---- */

/* How a renderer makes the frame of a pixel from those of a triangle's corners. */
typedef enum nrm_frame_convention {
    /* The normal and the tangent are interpolated and not normalised, and the bitangent is their
     * cross product: MikkTSpace's own rule. */
    NRM_FRAME_MIKKTSPACE = 0,
    /* All three are interpolated, and each is then normalised. */
    NRM_FRAME_THREE_JS
} nrm_frame_convention;

/* Unit vectors, and the sign of <normalis/tangents.h> for a v that points up the image. That is
 * also the sign which a glTF file stores. */
typedef struct nrm_frame_corner {
    double normal[3], tangent[3];
    double sign;
} nrm_frame_corner;

/* Where the x, y and z of tangent space point. Inside a curved triangle they are not quite
 * perpendicular, and need not have unit length. */
typedef struct nrm_tangent_frame {
    double tangent[3], bitangent[3], normal[3];
} nrm_tangent_frame;

/* The frame at the point of a triangle that has these barycentric weights. */
NRM_API nrm_tangent_frame nrm_tangent_frame_at(const nrm_frame_corner corners[3],
                                               const double weights[3],
                                               nrm_frame_convention convention);

/* In these three, `from` and `to` may be the same array. */

/* The unit normal that a shader makes of a map's; zero if the frame collapses it. */
NRM_API void nrm_normal_to_object_space(const nrm_tangent_frame *frame, const double from[3],
                                        double to[3]);

/* Its exact inverse, which a baker needs: the unit normal to store so that a shader arrives at
 * `from`. If there is none, it gives (0, 0, 1) and returns false. */
NRM_API bool nrm_normal_to_tangent_space(const nrm_tangent_frame *frame, const double from[3],
                                         double to[3]);

/* A direction to a light or to the eye, by the frame's transpose. Its dot product with a map's
 * normal n is the one in object space, times the length of x T + y B + z N for that n: which is 1
 * wherever the frame is orthonormal, as at a corner. */
NRM_API void nrm_light_to_tangent_space(const nrm_tangent_frame *frame, const double from[3],
                                        double to[3]);

/* ---- Converting ---- */

/* Zeroed, it makes an 8-bit copy. */
typedef struct nrm_map_conversion {
    const char *name; /* what messages call the map; or NULL */
    nrm_map_encoding from, to;

    /* Optional: the mesh that the map is for, with UVs. The map then changes space. The mesh's own
     * normals and tangents count, and it gets those that it lacks as it would for baking. */
    const nrm_model *model;
    const char *model_name; /* what messages call it; or NULL */
    bool to_object_space;   /* from tangent space; otherwise the reverse */
    nrm_frame_convention convention;
    const char *material; /* optional: only the faces of this material use the map */
} nrm_map_conversion;

/* Makes a new map of the same size. An alpha channel is kept beside three channels. While the space
 * and the channels stay, nothing is normalised, so flipping green or widening loses nothing. When
 * the space changes, a pixel that no face covers copies the nearest that one does.
 *
 * `options` and `error` may be NULL. After an error *converted is zeroed. */
NRM_API nrm_io_status nrm_normal_map_convert(const nrm_image *map,
                                             const nrm_map_conversion *conversion,
                                             const nrm_io_options *options, nrm_image *converted,
                                             nrm_io_error *error);

#ifdef __cplusplus
}
#endif

#endif
