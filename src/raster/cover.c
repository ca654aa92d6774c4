/* Edge functions (Pineda, 1988) and a depth test, on four samples at a time. */
#include "cover.h"

#include <stdbool.h>
#include <string.h>

typedef int32_t integers __attribute__((vector_size(16), may_alias));
typedef float reals __attribute__((vector_size(16), may_alias));

enum { LANES = 4, GROUPS = SAMPLE_COUNT / LANES, PIXEL = 1 << SUBPIXEL_BITS };

/* Wider triangles get the ends of each row worked out, or a long sliver would cost its whole box.
 */
enum { NARROW = 8 };

/* More than rounding does to a depth, and far less than a pixel. */
static const double back_recess = 1 - 0x1p-19;

/* A sample is inside where `value`, plus its offset, is not negative. */
typedef struct edge {
    int64_t value; /* at the corner of the first pixel */
    int64_t step_x, step_y;
    integers offsets[GROUPS];
} edge;

typedef struct slope {
    double value, step_x, step_y;
    reals offsets[GROUPS];
} slope;

static inline int64_t least(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t greatest(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline integers group_of(const int32_t *places, size_t group) {
    integers lanes;
    memcpy(&lanes, places + group * LANES, sizeof lanes);
    return lanes;
}

/* Samples lie on a coarser grid than vertices, so the low bits can go without changing a sign. */
static inline edge edge_between(screen_point from, screen_point to, int64_t left, int64_t top) {
    const int32_t along_x = from.y - to.y;
    const int32_t along_y = to.x - from.x;
    const bool owns_ties = along_x > 0 || (along_x == 0 && along_y > 0);
    const int64_t value = along_x * (left * PIXEL - from.x) + along_y * (top * PIXEL - from.y);
    edge result = {.value = (value - !owns_ties) >> (SUBPIXEL_BITS - SAMPLE_BITS),
                   .step_x = (int64_t)along_x * (1 << SAMPLE_BITS),
                   .step_y = (int64_t)along_y * (1 << SAMPLE_BITS)};
    for (size_t group = 0; group < GROUPS; group++) {
        result.offsets[group] =
            along_x * group_of(sample_x, group) + along_y * group_of(sample_y, group);
    }
    return result;
}

static inline slope slope_of(const screen_point corner[3], int64_t area, double factor,
                             int64_t left, int64_t top) {
    const screen_point a = corner[0];
    const double to_b = (double)corner[1].nearness - a.nearness;
    const double to_c = (double)corner[2].nearness - a.nearness;
    const double scale = factor / (double)area;
    const double along_x = (to_b * (corner[2].y - a.y) - to_c * (corner[1].y - a.y)) * scale;
    const double along_y = (to_c * (corner[1].x - a.x) - to_b * (corner[2].x - a.x)) * scale;
    slope result = {.value = factor * a.nearness + along_x * (double)(left * PIXEL - a.x) +
                             along_y * (double)(top * PIXEL - a.y),
                    .step_x = along_x * PIXEL,
                    .step_y = along_y * PIXEL};
    const float sample_step_x = (float)(result.step_x / (1 << SAMPLE_BITS));
    const float sample_step_y = (float)(result.step_y / (1 << SAMPLE_BITS));
    for (size_t group = 0; group < GROUPS; group++) {
        result.offsets[group] =
            sample_step_x * __builtin_convertvector(group_of(sample_x, group), reals) +
            sample_step_y * __builtin_convertvector(group_of(sample_y, group), reals);
    }
    return result;
}

/* Narrows the columns, which count from the first pixel, to those that the row may have inside. */
static inline void trim_row(const edge *side, int64_t *first, int64_t *last) {
    const int64_t best = side->value + greatest(side->step_x, 0) + greatest(side->step_y, 0);
    if (side->step_x > 0) {
        *first = greatest(*first, -best / side->step_x);
    } else if (best < 0) {
        *last = -1;
    } else if (side->step_x < 0) {
        *last = least(*last, best / -side->step_x);
    }
}

/* No offset reaches this bound, so a value past it has decided already. */
static inline int32_t value_at(const edge *side, int64_t column) {
    const int64_t bound = 1 << 30;
    return (int32_t)greatest(-bound, least(side->value + column * side->step_x, bound));
}

static inline void cover_pixel(pixel_samples *pixel, const edge sides[3], const slope *depth,
                               int64_t column, uint32_t owner) {
    const int32_t first = value_at(&sides[0], column);
    const int32_t second = value_at(&sides[1], column);
    const int32_t third = value_at(&sides[2], column);
    const float corner = (float)(depth->value + (double)column * depth->step_x);
    reals *depths = (reals *)pixel->nearness;
    integers *owners = (integers *)pixel->owners;
    for (size_t group = 0; group < GROUPS; group++) {
        const integers signs = (first + sides[0].offsets[group]) |
                               (second + sides[1].offsets[group]) |
                               (third + sides[2].offsets[group]);
        const reals nearness = corner + depth->offsets[group];
        const integers taken = (nearness > depths[group]) & ~(signs >> 31);
        depths[group] = (reals)((taken & (integers)nearness) | (~taken & (integers)depths[group]));
        owners[group] = (taken & (int32_t)owner) | (~taken & owners[group]);
    }
}

void nrm_cover(const band *rows, screen_point a, screen_point b, screen_point c, uint32_t owner) {
    const int64_t left = greatest(least(a.x, least(b.x, c.x)) >> SUBPIXEL_BITS, 0);
    const int64_t right =
        least(greatest(a.x, greatest(b.x, c.x)) >> SUBPIXEL_BITS, rows->width - 1);
    const int64_t top = greatest(least(a.y, least(b.y, c.y)) >> SUBPIXEL_BITS, rows->top);
    const int64_t bottom =
        least(greatest(a.y, greatest(b.y, c.y)) >> SUBPIXEL_BITS, rows->bottom - 1);
    const int64_t area = doubled_area(a, b, c);
    if (area == 0 || left > right || top > bottom) {
        return;
    }
    const bool front = area < 0; /* since y runs down */
    const screen_point corner[3] = {a, front ? c : b, front ? b : c};
    edge sides[3] = {edge_between(corner[0], corner[1], left, top),
                     edge_between(corner[1], corner[2], left, top),
                     edge_between(corner[2], corner[0], left, top)};
    slope depth = slope_of(corner, front ? -area : area, front ? 1 : back_recess, left, top);
    for (int64_t y = top; y <= bottom; y++) {
        pixel_samples *row = rows->pixels + (y - rows->top) * rows->width + left;
        int64_t first = 0;
        int64_t last = right - left;
        for (size_t i = 0; i < 3 && right - left > NARROW; i++) {
            trim_row(&sides[i], &first, &last);
        }
        for (int64_t column = first; column <= last; column++) {
            cover_pixel(row + column, sides, &depth, column, owner);
        }
        for (size_t i = 0; i < 3; i++) {
            sides[i].value += sides[i].step_y;
        }
        depth.value += depth.step_y;
    }
}
