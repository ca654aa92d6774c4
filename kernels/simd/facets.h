/* Cross products of LANES faces at a time: the quick way, and the way that thin faces need. */
#ifndef NORMALIS_KERNELS_SIMD_FACETS_H
#define NORMALIS_KERNELS_SIMD_FACETS_H

#include "kernels/simd/finish.h"
#include "kernels/wide/doubles.h"

typedef struct facet {
    wide3 cross; /* twice the area vector */
    wide bulk;   /* at least twice the products of the edges that were multiplied */
} facet;

INLINE facet add_facets(facet a, facet b) {
    return (facet){add(a.cross, b.cross), a.bulk + b.bulk};
}

/* As if it were the one term of a sum, in which no zero is negative. */
INLINE facet as_sum(facet a) {
    facet none = {0};
    return (facet){add(none.cross, a.cross), a.bulk};
}

INLINE facet scale_facet(facet a, wide factor) {
    return (facet){scale(a.cross, factor), a.bulk * factor};
}

INLINE facet choose_facet(mask condition, facet yes, facet no) {
    return (facet){choose3(condition, yes.cross, no.cross), choose(condition, yes.bulk, no.bulk)};
}

/* Two fan triangles that share the spoke s, between the spokes r and t, give s x (t - r). */
INLINE facet pair_of(wide3 spoke, wide3 across) {
    return (facet){cross(spoke, across), dot(spoke, spoke) + dot(across, across)};
}

INLINE facet facet_of(const wide3 corners[], size_t size) {
    facet sum = pair_of(sub(corners[2], corners[0]), sub(corners[size > 3 ? 3 : 0], corners[1]));
    for (size_t i = 4; i < size; i += 2) {
        sum = add_facets(sum, pair_of(sub(corners[i], corners[0]),
                                      sub(corners[i + 1 < size ? i + 1 : 0], corners[i - 1])));
    }
    return sum;
}

/* Edges are measured by their reach, which needs no root and cannot underflow. A product of two
 * reaches is from a third of the product of the lengths to all of it; its bulk is this multiple. */
#define BULK_OF_REACHES 6

typedef struct thin_facet {
    facet face;
    wide shortest; /* of a triangle's edges; for a polygon, the greatest of its triangles' */
    wide longest;
} thin_facet;

/* Multiplies the two shortest edges, so that a needle loses no digits. */
INLINE thin_facet thin_triangle(wide3 a, wide3 b, wide3 c) {
    wide3 ab = sub(b, a);
    wide3 bc = sub(c, b);
    wide3 ac = sub(c, a);
    wide first = reach(ab);
    wide second = reach(bc);
    wide third = reach(ac);
    mask rising = less(first, second);
    mask skips_first = without(less(third, first), rising);
    mask skips_second = both(less(third, second), rising);
    wide lesser = minimum(first, second);
    wide greater = maximum(first, second);
    return (thin_facet){{cross(choose3(skips_first, ac, ab), choose3(skips_second, ac, bc)),
                         lesser * minimum(greater, third) * splat(BULK_OF_REACHES)},
                        minimum(lesser, third),
                        maximum(greater, third)};
}

/* Of the lanes that are neither, only the careful path can tell. */
typedef struct verdict {
    facet face;
    mask sound; /* it has area, and its edges can be squared and multiplied */
    mask empty; /* it is finite, and has no area */
} verdict;

/* A sliver's cross product is noise unless it is longer than this, given its edges' products. The
 * contract's own bound is from one to three times as great. */
INLINE wide flatness(wide coordinate, wide edges, wide longest) {
    wide rounding = minimum(edges * splat(SLIVER), coordinate * splat(2 * EPSILON) * longest);
    return maximum(rounding, edges * splat(NRM_FLAT_EPSILONS * EPSILON));
}

/* Decides flat slivers, among the lanes that are `open`, where rounding cannot sway the answer. */
INLINE void examine_flats(const nrm_options *options, const wide3 corners[], size_t size,
                          thin_facet thin, mask open, verdict *found) {
    wide edges = thin.face.bulk * splat(1.0 / BULK_OF_REACHES);
    wide coordinate = reach(corners[0]);
    for (size_t i = 1; i < size; i++) {
        coordinate = maximum(coordinate, reach(corners[i]));
    }
    wide least = flatness(coordinate, edges, thin.longest);
    wide most = taxicab(thin.face.cross) + edges * splat((double)(size + 3) * EPSILON);
#if NRM_KERNEL_PRECISION == 32
    if (size == 3) {
        wide3 exact = exact_cross(corners, 3);
        mask is_cap = both(open, less(least * splat(3), reach(exact)));
        most = taxicab(exact);
        found->face = choose_facet(is_cap, (facet){exact, most + most}, found->face);
        found->sound = either(found->sound, is_cap);
    }
#endif
    if (!nrm_keeps_slivers(options, NRM_PRODUCT_SUMS)) {
        found->empty = either(found->empty, both(open, less(most, least)));
    }
}

/* A second look at the faces that facet_of leaves `doubted`. */
INLINE verdict examine(const nrm_options *options, const wide3 corners[], size_t size,
                       unsigned doubted) {
    thin_facet thin = thin_triangle(corners[0], corners[1], corners[2]);
    for (size_t i = 3; i < size; i++) {
        thin_facet next = thin_triangle(corners[0], corners[i - 1], corners[i]);
        thin = (thin_facet){add_facets(thin.face, next.face), maximum(thin.shortest, next.shortest),
                            maximum(thin.longest, next.longest)};
    }
    wide length = taxicab(thin.face.cross);
    mask tame = both(less(length, splat(INFINITY)),
                     less(thin.longest, splat(PER_PRECISION(0x1p30, 0x1p250))));
    mask in_range = both(tame, less(splat(PER_PRECISION(0x1p-45, 0x1p-400)), thin.shortest));
    verdict found = {thin.face, both(in_range, less(thin.face.bulk * splat(SLIVER), length)),
                     without(tame, less(splat(0), thin.shortest))};
    mask open = without(in_range, found.sound);
    if (doubted & lanes_of(open)) {
        examine_flats(options, corners, size, thin, open, &found);
    }
    return found;
}

#endif
