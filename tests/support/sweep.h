/* Every combination of the ways in which a call can be made. */
#ifndef NORMALIS_TESTS_SUPPORT_SWEEP_H
#define NORMALIS_TESTS_SUPPORT_SWEEP_H

#include "call.h"

/* Those that leave the right answer unchanged come first, and vary fastest. */
enum {
    VARY_ISA = 1 << 0,         /* every available one, with the reference */
    VARY_VECTOR_ISA = 1 << 1,  /* without it */
    VARY_THREADS = 1 << 2,     /* 1 and 3 */
    VARY_LAYOUTS = 1 << 3,     /* each input layout with each output layout, and interleaved */
    VARY_LAYOUT = 1 << 4,      /* one layout for both, and interleaved */
    VARY_INDICES = 1 << 5,     /* widths, base, alignment, and with or without offsets */
    VARY_GUARDS = 1 << 6,      /* a guard page before or after every buffer */
    VARY_PATH = 1 << 7,        /* the three vertex paths, and faces */
    VARY_VERTEX_PATH = 1 << 8, /* without faces */
    VARY_WEIGHT = 1 << 9,
    VARY_NORMALIZING = 1 << 10,
    VARY_WINDING = 1 << 11,
    VARY_PRECISION = 1 << 12, /* f32 or f64 throughout */
    VARY_FORMATS = 1 << 13,   /* mixed ones too */

    EVERY_ENGINE = VARY_ISA | VARY_PATH,
    EVERY_VERTEX_KERNEL = VARY_ISA | VARY_VERTEX_PATH | VARY_WEIGHT | VARY_PRECISION,
    EVERY_KERNEL = EVERY_ENGINE | VARY_WEIGHT | VARY_PRECISION
};

/* for (sweep sweep = {.base = ..., .axes = ...}; sweep_next(&sweep);) use(&sweep.now); */
typedef struct sweep {
    scenario base;
    unsigned axes;
    size_t step;
    scenario now;
} sweep;

bool sweep_next(sweep *sweep);

typedef struct description {
    char text[256];
} description;

description describe(const scenario *scenario);

#endif
