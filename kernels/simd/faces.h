/* What LANES faces at a time add to their corners. */
#ifndef NORMALIS_KERNELS_SIMD_FACES_H
#define NORMALIS_KERNELS_SIMD_FACES_H

#include "kernels/simd/facets.h"
#include "kernels/wide/arctangent.h"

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

/* Returns the lanes that are still sound. */
INLINE mask sound_factors(nrm_weight weight, const wide3 corners[], size_t size, const facet *face,
                          mask sound, wide factors[]) {
    wide square = dot(face->cross, face->cross);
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

/* Whether a cross product is no sliver's, and can be squared if the weight needs that. */
INLINE mask is_stout(facet face, bool by_area) {
    wide least = face.bulk * splat(SLIVER);
    return by_area ? less(least, reach(face.cross)) : is_sound(dot(face.cross, face.cross), least);
}

INLINE mask corner_factors(nrm_weight weight, const wide3 corners[], size_t size, const facet *face,
                           wide factors[]) {
    return sound_factors(weight, corners, size, face, is_stout(*face, false), factors);
}

/* The best cross product that the lanes can give, or zero where it is not `sound`. `empty` gets the
 * lanes of those that need nothing more. No lane's result depends on another's. */
INLINE facet settled_facet(const nrm_options *options, bool by_area, const wide3 corners[],
                           size_t size, mask *sound, unsigned *empty) {
    facet face = facet_of(corners, size);
    *sound = is_stout(face, by_area);
    *empty = 0;
    unsigned doubted = lanes_of(*sound) ^ ALL_LANES;
    if (__builtin_expect(doubted == 0, 1)) {
        return face;
    }
    verdict second = examine(options, corners, size, doubted);
    if (!by_area) {
        second.sound =
            both(second.sound, is_sound(dot(second.face.cross, second.face.cross), splat(0)));
    }
    face = choose_facet(*sound, face, choose_facet(second.sound, second.face, (facet){0}));
    *sound = either(*sound, second.sound);
    *empty = lanes_of(second.empty) & doubted;
    return face;
}

/* Returns the doubtful lanes, whose terms are zero: they are left to the careful path. */
INLINE unsigned compute_terms(const nrm_options *options, bool by_area, const wide3 corners[],
                              size_t size, real area_factor, terms *result) {
    mask sound;
    unsigned empty;
    facet face = settled_facet(options, by_area, corners, size, &sound, &empty);
    if (by_area) {
        face = scale_facet(face, splat(area_factor));
    } else {
        sound = sound_factors(options->weight, corners, size, &face, sound, result->factors);
        for (size_t i = 0; i < size; i++) {
            result->factors[i] = choose(sound, result->factors[i], splat(0));
        }
    }
    stage_points(&result->points, face.cross, face.bulk);
    if (!HAS_MASKED_POINTS) { /* or the compiler would take each point apart, real by real */
        __asm__("" : "+m"(result->points));
    }
    return (lanes_of(sound) | empty) ^ ALL_LANES;
}

/* What triangles add to their first corners, but for the area's factor. With `by_area` none is
 * doubtful: a sliver's little is kept, and its bulk denies that a direction. Without, it serves
 * every weight. */
INLINE facet first_corner_term(const nrm_options *options, bool by_area, const wide3 corners[3],
                               unsigned *doubtful) {
    if (by_area) {
        return thin_triangle(corners[0], corners[1], corners[2]).face;
    }
    mask sound;
    unsigned empty;
    facet face = settled_facet(options, false, corners, 3, &sound, &empty);
    *doubtful |= (lanes_of(sound) | empty) ^ ALL_LANES;
    if (options->weight == NRM_WEIGHT_AREA) {
        return face;
    }
    wide3 next = sub(corners[1], corners[0]);
    wide3 previous = sub(corners[2], corners[0]);
    wide factor = triangle_factor(options->weight, dot(face.cross, face.cross), dot(next, previous),
                                  dot(next, next) * dot(previous, previous), sound);
    return scale_facet(face, choose(sound, factor, splat(0)));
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
