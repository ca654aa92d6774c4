/* A watertight walk over the texels that a mesh's UV triangles cover. */
#ifndef NORMALIS_IMAGE_TEXELS_H
#define NORMALIS_IMAGE_TEXELS_H

#include "src/io/call.h"

enum { MOST_TEXEL_SIDE_SAMPLES = 16, TEXEL_BATCH_SIZE = 256 };

typedef struct texel_sample {
    uint32_t x, y; /* the texel, with rows from the top, where v is 1 */
    uint32_t triangle;
    double weights[3]; /* of the triangle's corners: none is negative, and their sum is 1 */
} texel_sample;

/* Gets from 1 to TEXEL_BATCH_SIZE samples that lie close together. All those of a texel come in one
 * batch, next to each other. The first is of the triangle under its centre, if there is one, and
 * moves to the centre if it must. The batches do not depend on the thread count. Different rows are
 * visited at once, on different threads. */
typedef void texel_visitor(void *context, const texel_sample *samples, size_t count);

typedef struct texel_walk {
    /* Its faces are triangles. Those without UVs, or without area in UV, cover nothing. */
    const nrm_model *model;
    size_t width, height;
    unsigned side_samples; /* a texel has this many by this many, evenly spaced; 0 means 1 */
    /* A texel that triangles touch, but at none of its samples, gets one at their nearest point. So
     * no island is too small or too thin to be visited. */
    bool conservative;
    const uint32_t *kinds; /* optional, for each triangle: any number, for `mixed` */
    texel_visitor *visit;
    void *context;
    uint8_t *visited;  /* optional, for each texel: set to 1 if it is visited, else to 0 */
    const char *stage; /* what the call's progress is of; NULL reports none */
} texel_walk;

/* Counts of texels. */
typedef struct texel_counts {
    size_t visited;
    size_t shared;      /* with a sample that a further triangle covers, in any of these ways: */
    size_t offset;      /* from another tile */
    size_t mirrored;    /* from the same tile, with the opposite orientation */
    size_t overlapping; /* from the same tile, with the same orientation */
    size_t mixed;       /* in any way, and of another kind */
} texel_counts;

/* UVs repeat, so a triangle outside the unit square covers what it would if moved by whole tiles.
 * A sample on an edge that two triangles share belongs to exactly one. Where several cover a sample
 * it goes to the one from the tile nearest the unit square, then to one that is not mirrored, then
 * to the first. Refuses UVs that cover the image hundreds of times. `counts` may be NULL. */
bool nrm_walk_texels(io_call *call, const texel_walk *walk, texel_counts *counts);

#endif
