/* Derivatives of the terms of LANES faces at a time. kernels/derivation.h has the formulas. */
#ifndef NORMALIS_KERNELS_SIMD_SLOPES_H
#define NORMALIS_KERNELS_SIMD_SLOPES_H

#include "kernels/simd/faces.h"

#define EACH_CORNER _Pragma("GCC unroll 4")

/* Lanes that are not `sound` hold numbers that mean nothing, but that raise no exception. */
typedef struct slopes {
    wide3 normal;
    wide3 angled; /* what the corners' angles multiply */
    wide factor;  /* on the cross product, for all the corners */
    mask sound;
    wide *factors; /* and for each, under an angle weight */
    const wide3 *corners;
    size_t size;
    nrm_weight weight;
} slopes;

INLINE size_t before(const slopes *face, size_t corner) {
    return corner > 0 ? corner - 1 : face->size - 1;
}

INLINE size_t after(const slopes *face, size_t corner) {
    return corner + 1 < face->size ? corner + 1 : 0;
}

/* The edge that leaves a corner, or its change. */
INLINE wide3 edge_from(const slopes *face, const wide3 points[], size_t corner) {
    return sub(points[after(face, corner)], points[corner]);
}

INLINE wide3 only_where(mask condition, wide3 vector) {
    return choose3(condition, vector, (wide3){splat(0), splat(0), splat(0)});
}

INLINE wide3 across_unit(wide3 unit, wide3 vector) {
    return sub(vector, scale(unit, dot(unit, vector)));
}

/* Whether a vector is finite, and well inside the range of `format`, which is no wider than a real.
 */
INLINE mask fits(wide3 vector, nrm_format format) {
    double limit = format == NRM_FORMAT_F32 ? 0x1p120 : 0x1p1000;
    return less(absolute(vector.x) + absolute(vector.y) + absolute(vector.z), splat(limit));
}

/* Fills in the rest from the weight, the corners, and the area's factor. An area vector is smooth
 * where it vanishes, so it `needs_area` only as a face's own normal. */
INLINE void measure_slopes(slopes *face, bool needs_area) {
    facet shape = facet_of(face->corners, face->size);
    face->factors[0] = face->factors[1] = face->factors[2] = splat(1);
    if (face->weight == NRM_WEIGHT_AREA && !needs_area) {
        face->sound = less(shape.bulk, splat(GREATEST_SQUARE));
        return;
    }
    wide square = dot(shape.cross, shape.cross);
    face->sound = is_sound(square, shape.bulk * splat(SLIVER));
    if (face->weight == NRM_WEIGHT_AREA) {
        return;
    }
    face->factor = choose(face->sound, splat(1) / safe_length(square, face->sound), splat(0));
    face->normal = scale(shape.cross, face->factor);
    if (needs_angle(face->weight)) {
        /* Under this weight the factors are half the angles, and cost no division. */
        face->sound =
            corner_factors(NRM_WEIGHT_AREA_ANGLE, face->corners, face->size, &shape, face->factors);
        if (face->weight == NRM_WEIGHT_ANGLE) {
            face->angled = face->normal;
            face->factor += face->factor;
        } else {
            face->angled = scale(shape.cross, splat(0.5));
            face->factor = splat(1);
        }
    }
}

/* From a change of the cross product to one of the term, but for each corner's own factor. The map
 * is symmetric, so it also takes a gradient back. */
INLINE wide3 through_term(const slopes *face, wide3 vector) {
    bool is_unit = face->weight == NRM_WEIGHT_UNIFORM || face->weight == NRM_WEIGHT_ANGLE;
    return scale(is_unit ? across_unit(face->normal, vector) : vector, face->factor);
}

/* A polygon's corner has a plane of its own, unless it is straight. */
INLINE wide3 axis_at(const slopes *face, size_t corner) {
    wide3 in = edge_from(face, face->corners, before(face, corner));
    wide3 out = edge_from(face, face->corners, corner);
    wide3 turn = cross(in, out);
    wide square = dot(turn, turn);
    mask bent =
        both(face->sound, less(dot(in, in) * dot(out, out) * splat(SLIVER * SLIVER), square));
    wide sign = choose(less(dot(turn, face->normal), splat(0)), splat(-1), splat(1));
    return choose3(bent, scale(turn, sign / safe_length(square, bent)), face->normal);
}

/* The levers of the edges that enter and leave each corner. A triangle's corners share them. */
INLINE void find_levers(const slopes *face, wide3 entering[], wide3 leaving[]) {
    EACH_CORNER for (size_t i = 0; i < face->size; i++) {
        wide3 edge = edge_from(face, face->corners, i);
        leaving[i] = scale(edge, splat(1) / choose(face->sound, dot(edge, edge), splat(1)));
        entering[after(face, i)] = leaving[i];
    }
    EACH_CORNER for (size_t i = 0; i < face->size; i++) {
        wide3 axis = face->size == 3 ? face->normal : axis_at(face, i);
        entering[i] = cross(axis, entering[i]);
        leaving[i] = cross(axis, leaving[i]);
    }
}

/* The derivative of facet_of(). */
INLINE wide3 cross_change(const slopes *face, const wide3 motion[]) {
    const wide3 *corners = face->corners;
    wide3 change = {0};
    EACH_CORNER for (size_t i = 2; i < face->size; i += 2) {
        size_t next = after(face, i);
        wide3 pair = add(cross(sub(motion[i], motion[0]), sub(corners[next], corners[i - 1])),
                         cross(sub(corners[i], corners[0]), sub(motion[next], motion[i - 1])));
        change = i == 2 ? pair : add(change, pair);
    }
    return change;
}

/* The change of each corner's term under an angle weight, from the part that they share. */
INLINE void push_angles(const slopes *face, const wide3 motion[], wide3 shared, wide3 changes[]) {
    wide3 entering[NRM_WIDE_FACE_LIMIT];
    wide3 leaving[NRM_WIDE_FACE_LIMIT];
    find_levers(face, entering, leaving);
    EACH_CORNER for (size_t i = 0; i < face->size; i++) {
        wide opening = dot(entering[i], edge_from(face, motion, before(face, i))) -
                       dot(leaving[i], edge_from(face, motion, i));
        changes[i] = add(scale(shared, face->factors[i]), scale(face->angled, opening));
    }
}

/* The gradient at each corner, from that of the term. */
INLINE void pull_term(const slopes *face, wide3 gradient, wide3 results[]) {
    gradient = through_term(face, gradient);
    EACH_CORNER for (size_t i = 0; i < face->size; i++) {
        results[i] =
            cross(sub(face->corners[after(face, i)], face->corners[before(face, i)]), gradient);
    }
}

/* The same from the gradients of the corners' sums. */
INLINE void pull_sums(const slopes *face, const wide3 gradients[], wide3 results[]) {
    bool angled = needs_angle(face->weight);
    wide3 total = angled ? scale(gradients[0], face->factors[0]) : gradients[0];
    EACH_CORNER for (size_t i = 1; i < face->size; i++) {
        total = add(total, angled ? scale(gradients[i], face->factors[i]) : gradients[i]);
    }
    pull_term(face, total, results);
    if (!angled) {
        return;
    }
    wide3 entering[NRM_WIDE_FACE_LIMIT];
    wide3 leaving[NRM_WIDE_FACE_LIMIT];
    find_levers(face, entering, leaving);
    EACH_CORNER for (size_t i = 0; i < face->size; i++) {
        size_t next = after(face, i);
        wide3 pull = sub(scale(entering[next], dot(face->angled, gradients[next])),
                         scale(leaving[i], dot(face->angled, gradients[i])));
        results[next] = add(results[next], pull);
        results[i] = sub(results[i], pull);
    }
}

#endif
