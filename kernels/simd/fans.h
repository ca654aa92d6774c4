/* Sums round the fan vertices of a tile: each lane walks the ring of one vertex. */
#ifndef NORMALIS_KERNELS_SIMD_FANS_H
#define NORMALIS_KERNELS_SIMD_FANS_H

#include "kernels/simd/faces.h"

/* LANES columns of a group's rows. */
typedef struct rings {
    const real *points;
    const uint16_t *rows;
    size_t length;
} rings;

INLINE wide3 neighbours(const rings *fan, size_t row) {
    block entries = {(uintptr_t)fan->points, sizeof(real), fan->rows + row * NRM_GROUP, true, 1};
    return gather_corner(&entries, 0);
}

/* Twice the sum of the area vectors, at one cross product for two triangles. */
INLINE facet sum_areas(const rings *fan, wide3 centre) {
    facet sum = {0};
    wide3 first = neighbours(fan, 0);
    wide3 previous = first;
    size_t row = 1;
    for (; row + 1 < fan->length; row += 2) {
        wide3 spoke = sub(neighbours(fan, row), centre);
        wide3 next = neighbours(fan, row + 1);
        add_pair(&sum, spoke, sub(next, previous));
        previous = next;
    }
    wide3 last = row < fan->length ? neighbours(fan, row) : previous;
    add_pair(&sum, sub(last, centre), sub(first, previous));
    return sum;
}

/* The sum under any other weight. A triangle with an exactly zero cross product adds nothing,
 * which covers padding and the gap of an open fan. Any other that is not sound makes the bulk
 * too great for the sum to pass. */
INLINE facet sum_corners(const rings *fan, wide3 centre, nrm_weight weight) {
    facet sum = {0};
    wide doubt = splat(0);
    wide3 first = sub(neighbours(fan, 0), centre);
    wide3 next = first;
    for (size_t row = 1; row <= fan->length; row++) {
        wide3 previous = row < fan->length ? sub(neighbours(fan, row), centre) : first;
        wide3 product = cross(next, previous);
        wide bulk = dot(next, next) + dot(previous, previous);
        wide square = dot(product, product);
        mask sound = is_sound(square, bulk * splat(SLIVER));
        wide length = square_root(choose(sound, square, splat(1)));
        wide factor = triangle_factor(weight, next, previous, length, sound);
        factor = choose(sound, factor, splat(0));
        sum = (facet){add(sum.cross, scale(product, factor)), sum.bulk + bulk * factor};
        doubt += choose(sound, splat(0), sum_of_magnitudes(product));
        next = previous;
    }
    sum.bulk = choose(less(splat(0), doubt), splat(INFINITY), sum.bulk);
    return sum;
}

/* `points` views the tile's points by their offsets. */
static inline nrm_sum sum_carefully(const nrm_job *job, const nrm_input *points, const rings *fan,
                                    size_t lane, uint16_t centre) {
    nrm_sum sum = {0};
    for (size_t row = 0; row < fan->length; row++) {
        uint16_t indices[3] = {centre, fan->rows[row * NRM_GROUP + lane],
                               fan->rows[(row + 1 < fan->length ? row + 1 : 0) * NRM_GROUP + lane]};
        nrm_face face = nrm_careful_face(job, points, (nrm_corners){indices, 3, NRM_INDEX_U16, 0});
        nrm_careful_add(job, &face, 0, &sum);
    }
    return sum;
}

#endif
