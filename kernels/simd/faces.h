/* Cross products and corner weights of LANES faces at a time. */
#ifndef NORMALIS_KERNELS_SIMD_FACES_H
#define NORMALIS_KERNELS_SIMD_FACES_H

#include "kernels/simd/finish.h"
#include "kernels/wide/arctangent.h"

typedef struct facet {
    wide3 cross; /* twice the area vector */
    wide bulk;   /* the sum of the squares of the edges that were multiplied */
} facet;

/* Two fan triangles that share the spoke s, between the spokes r and t, give s x (t - r). */
INLINE void add_pair(facet *sum, wide3 spoke, wide3 across) {
    sum->cross = add(sum->cross, cross(spoke, across));
    sum->bulk += dot(spoke, spoke) + dot(across, across);
}

INLINE facet facet_of(const wide3 corners[], size_t size) {
    wide3 spoke = sub(corners[2], corners[0]);
    wide3 across = sub(corners[size > 3 ? 3 : 0], corners[1]);
    facet sum = {cross(spoke, across), dot(spoke, spoke) + dot(across, across)};
    for (size_t i = 4; i < size; i += 2) {
        add_pair(&sum, sub(corners[i], corners[0]),
                 sub(corners[i + 1 < size ? i + 1 : 0], corners[i - 1]));
    }
    return sum;
}

/* What a corner multiplies its face's cross product by, for any weight but the area. `length` is
 * that product's, and `sine` the length of the cross product of the corner's own edges. */
INLINE wide corner_factor(nrm_weight weight, wide length, wide angle, wide sine, wide squares) {
    switch (weight) {
    case NRM_WEIGHT_UNIFORM:
        return splat(1) / length;
    case NRM_WEIGHT_ANGLE:
        return angle / length;
    case NRM_WEIGHT_AREA_ANGLE:
        return angle * splat(0.5);
    default:
        return sine / length / squares;
    }
}

INLINE bool needs_angle(nrm_weight weight) {
    return weight == NRM_WEIGHT_ANGLE || weight == NRM_WEIGHT_AREA_ANGLE;
}

/* The length of a cross product, or one in lanes that are not `sound`. */
INLINE wide safe_length(wide square, mask sound) {
    return square_root(choose(sound, square, splat(1)));
}

/* From the square of the cross product, and the dot product and the product of the squares of the
 * corner's edges. Lanes that are not `sound` get a factor that means nothing. */
INLINE wide triangle_factor(nrm_weight weight, wide square, wide cosine, wide squares, mask sound) {
    if (weight == NRM_WEIGHT_MAX) {
        return splat(1) / choose(sound, squares, splat(1));
    }
    wide length = safe_length(square, sound);
    wide angle = needs_angle(weight) ? angle_of(length, cosine) : length;
    return corner_factor(weight, length, angle, length, length);
}

/* Also clears from `sound` the lanes where the corner is a spike, has a vanishing edge, or bends
 * so far out of the face that rounding decides whether it is reflex. */
INLINE wide polygon_factor(nrm_weight weight, wide3 next, wide3 previous, const facet *face,
                           wide length, mask *sound) {
    if (weight == NRM_WEIGHT_UNIFORM) {
        return corner_factor(weight, length, length, length, length);
    }
    wide3 turn = cross(next, previous);
    wide squares = dot(next, next) * dot(previous, previous);
    wide sine = square_root(dot(turn, turn));
    wide cosine = dot(next, previous);
    mask open = either(less(cosine, splat(0)), less(cosine * splat(SLIVER), sine));
    *sound = both(both(*sound, open), is_sound(squares * splat(SLIVER * SLIVER), splat(0)));
    wide angle = sine;
    if (needs_angle(weight)) {
        angle = angle_of(choose(*sound, sine, splat(1)), cosine);
        wide side = dot(turn, face->cross);
        *sound = without(*sound, less(absolute(side), sine * length * splat(SLIVER)));
        angle = choose(less(side, splat(0)), splat(2 * NRM_PI) - angle, angle);
    }
    return corner_factor(weight, length, angle, sine, choose(*sound, squares, splat(1)));
}

/* What LANES faces add to their corners' sums: a point each, times a factor for each corner unless
 * the weight is the area. */
typedef struct terms {
    staging points;
    wide factors[NRM_WIDE_FACE_LIMIT];
} terms;

INLINE mask corner_factors(nrm_weight weight, const wide3 corners[], size_t size, const facet *face,
                           wide factors[]) {
    wide square = dot(face->cross, face->cross);
    mask sound = is_sound(square, face->bulk * splat(SLIVER));
    wide length = safe_length(square, sound);
    _Pragma("GCC unroll 3") for (size_t i = 0; i < size; i++) {
        wide3 next = sub(corners[i + 1 < size ? i + 1 : 0], corners[i]);
        wide3 previous = sub(corners[i > 0 ? i - 1 : size - 1], corners[i]);
        factors[i] = size == 3 ? triangle_factor(weight, square, dot(next, previous),
                                                 dot(next, next) * dot(previous, previous), sound)
                               : polygon_factor(weight, next, previous, face, length, &sound);
    }
    return sound;
}

/* Returns the doubtful lanes, whose terms are zero: they are left to the careful path. */
INLINE unsigned compute_terms(const nrm_options *options, bool by_area, const wide3 corners[],
                              size_t size, real area_factor, terms *result) {
    facet face = facet_of(corners, size);
    mask sound;
    if (by_area) {
        sound = less(face.bulk * splat(SLIVER), reach(face.cross));
        face = (facet){scale(face.cross, splat(area_factor)), face.bulk * splat(area_factor)};
    } else {
        sound = corner_factors(options->weight, corners, size, &face, result->factors);
    }
    unsigned doubtful = lanes_of(sound) ^ ALL_LANES;
    wide zero = splat(0);
    face = (facet){{choose(sound, face.cross.x, zero), choose(sound, face.cross.y, zero),
                    choose(sound, face.cross.z, zero)},
                   choose(sound, face.bulk, zero)};
    for (size_t i = 0; !by_area && i < size; i++) {
        result->factors[i] = choose(sound, result->factors[i], zero);
    }
    stage_points(&result->points, face.cross, face.bulk);
    __asm__("" : "+m"(result->points)); /* reloading a lane is cheaper than extracting it */
    return doubtful;
}

/* The same for nodal areas: a term has the corner's share in every component. */
INLINE unsigned compute_areas(const wide3 corners[], size_t size, real area_factor, terms *result) {
    facet face = facet_of(corners, size);
    wide square = dot(face.cross, face.cross);
    mask sound = is_sound(square, face.bulk * splat(SLIVER));
    wide share = square_root(choose(sound, square, splat(0))) * splat(area_factor);
    stage_points(&result->points, (wide3){share, share, share}, share);
    return lanes_of(sound) ^ ALL_LANES;
}

#endif
