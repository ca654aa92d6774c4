/* The textbook loops that transform normals and tangents: multiply, and normalise. */
#include "yardsticks.h"

#include <math.h>

static inline void transform(const float *restrict rows, const float *restrict v,
                             float *restrict to) {
    float x = rows[0] * v[0] + rows[1] * v[1] + rows[2] * v[2];
    float y = rows[3] * v[0] + rows[4] * v[1] + rows[5] * v[2];
    float z = rows[6] * v[0] + rows[7] * v[1] + rows[8] * v[2];
    float inverse = 1 / sqrtf(x * x + y * y + z * z);
    to[0] = x * inverse;
    to[1] = y * inverse;
    to[2] = z * inverse;
}

void textbook_transform_normals(const float *restrict inverse_transpose, const float *restrict from,
                                float *restrict to, size_t count) {
    for (size_t i = 0; i < count; i++) {
        transform(inverse_transpose, from + 3 * i, to + 3 * i);
    }
}

void textbook_transform_tangents(const float *restrict rows, float sign, const float *restrict from,
                                 float *restrict to, size_t count) {
    for (size_t i = 0; i < count; i++) {
        transform(rows, from + 4 * i, to + 4 * i);
        to[4 * i + 3] = sign * from[4 * i + 3];
    }
}
