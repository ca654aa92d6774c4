/* Which samples a triangle covers: exact in fixed point, so that neighbours leave no gap and take
 * no sample twice. */
#ifndef NORMALIS_RASTER_COVER_H
#define NORMALIS_RASTER_COVER_H

#include <stddef.h>
#include <stdint.h>

enum { SUBPIXEL_BITS = 8, SAMPLE_COUNT = 8, SAMPLE_BITS = 4 };

/* In sixteenths of a pixel from its top left corner: one on each odd row and column, as on GPUs. */
static const int32_t sample_x[SAMPLE_COUNT] = {5, 1, 9, 15, 13, 11, 7, 3};
static const int32_t sample_y[SAMPLE_COUNT] = {3, 7, 5, 1, 9, 15, 11, 13};

typedef struct screen_point {
    int32_t x, y;   /* right and down, with SUBPIXEL_BITS; less than 2^16 pixels from 0 */
    float nearness; /* positive, greater when nearer, and linear across the screen */
} screen_point;

static inline int64_t doubled_area(screen_point a, screen_point b, screen_point c) {
    return (int64_t)(b.x - a.x) * (c.y - a.y) - (int64_t)(b.y - a.y) * (c.x - a.x);
}

typedef struct pixel_samples {
    _Alignas(16) float nearness[SAMPLE_COUNT];
    uint32_t owners[SAMPLE_COUNT]; /* 0 where nothing is drawn */
} pixel_samples;

/* Whole rows of a picture. Zeroed pixels are empty. */
typedef struct band {
    pixel_samples *pixels;
    int32_t width, top, bottom; /* `bottom` is the first row below it */
} band;

/* Gives `owner` each sample of the triangle at which it is the nearest so far. At equal depth a
 * front, which winds anticlockwise, hides a back. */
void nrm_cover(const band *rows, screen_point a, screen_point b, screen_point c, uint32_t owner);

#endif
