/* What the kernels know of a chart: the triangles on which tangents rest. A tip is a triangle's
 * corner: those of triangle t are 3t, 3t + 1 and 3t + 2. */
#ifndef NORMALIS_KERNELS_CHART_H
#define NORMALIS_KERNELS_CHART_H

#include "kernels/wheel.h"

/* What is known of a triangle. */
enum {
    NRM_MIRRORED = 1,      /* its own UVs wind backwards */
    NRM_FACE_MIRRORED = 2, /* the orientation by which it joins others */
    NRM_UNMAPPED = 4,      /* it has no area in UV, and adds nothing */
    NRM_COLLAPSED = 8,     /* two of its positions are equal, and it is set aside */
    NRM_REACHED = 16,      /* unmapped, it has taken an orientation from its neighbours */
    NRM_CLOSES_FAN = 32,   /* among tips in order: this is the last of its fan */
    NRM_UNCLASSIFIED = 64
};

/* Gives the kinds of `count` triangles, a multiple of NRM_GROUP, or NRM_UNCLASSIFIED for those that
 * need care. In both views the components are adjacent, in f32. */
typedef void nrm_classifier(const nrm_input *positions, const nrm_input *uvs,
                            const uint32_t *vertices, size_t count, uint8_t *kinds);

/* NRM_GROUP wheels while they are written. */
typedef struct nrm_rack {
    _Alignas(64) uint32_t lengths[NRM_GROUP];
    uint32_t points[NRM_WHEEL_LIMIT * NRM_GROUP];
    double factors[2 * NRM_WHEEL_LIMIT * NRM_GROUP];
} nrm_rack;

/* Steps in v that are all less than this are scaled up, to keep their products off the cold path.
 */
#define NRM_LEAST_STEP 0x1p-16

/* Fans, and what their wheels are made from. */
typedef struct nrm_drafting {
    const uint32_t *tips; /* in order round each fan */
    const uint8_t *kinds; /* of those */
    const uint32_t *tip_positions, *tip_uvs;
    const char *vs; /* in f32 */
    size_t uv_stride;
    uint32_t last_position;
    float sign; /* of a fan that is not mirrored */
} nrm_drafting;

/* Writes the tangent wheels of the NRM_GROUP fans at `starts`, padded. Returns the lanes of those
 * that are large, have triangles of several kinds or need their steps scaled: a wheel that is
 * written over one of those is padded too, as far as the others reach. */
typedef unsigned nrm_drafter(const nrm_drafting *from, const uint32_t *starts, nrm_rack *rack,
                             nrm_wheels *wheels);

#endif
