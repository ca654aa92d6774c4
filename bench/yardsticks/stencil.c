/* The plain loop for a square grid of heights, with cells of 1 and one-sided edges. */
#include "yardsticks.h"

#include <math.h>

static inline void put(float *restrict normal, float x, float y) {
    float inverse = 1 / sqrtf(x * x + y * y + 1);
    normal[0] = x * inverse;
    normal[1] = y * inverse;
    normal[2] = inverse;
}

void textbook_stencil(const float *restrict heights, float *restrict normals, size_t side) {
    for (size_t row = 0; row < side; row++, normals += 3 * side) {
        const float *own = heights + row * side;
        const float *before = row ? own - side : own;
        const float *after = row + 1 < side ? own + side : own;
        float factor = row && row + 1 < side ? 0.5F : 1;
        size_t last = side - 1;
        put(normals, own[0] - own[1], (before[0] - after[0]) * factor);
        for (size_t i = 1; i < last; i++) {
            put(normals + 3 * i, (own[i - 1] - own[i + 1]) / 2, (before[i] - after[i]) * factor);
        }
        put(normals + 3 * last, own[last - 1] - own[last], (before[last] - after[last]) * factor);
    }
}
