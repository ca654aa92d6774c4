/* Tangents and turned normals, a wheel in each lane. See kernels/wheel.h. */
#ifndef NORMALIS_KERNELS_SIMD_WHEELS_H
#define NORMALIS_KERNELS_SIMD_WHEELS_H

#include "kernels/plane.h"
#include "kernels/simd/chunk.h"
#include "kernels/simd/finish.h"
#include "kernels/wheel.h"
#include "kernels/wide/arctangent.h"

/* A vector in the plane of a normal. */
typedef struct wide2 {
    wide x, y;
} wide2;

/* LANES wheels, and the planes in which their spokes are measured. */
typedef struct lane_wheels {
    wide3 hub, x, y, normal;
    const nrm_input *positions;
    const uint32_t *points;
    const double *factors;
    size_t length;
    bool as_points; /* whether a position may be loaded with the real after it */
    unsigned doubtful;
} lane_wheels;

INLINE wide load_factors(const double *factors) {
    typedef double doubles __attribute__((vector_size(LANES * sizeof(double))));
    doubles values;
    memcpy(&values, factors, sizeof values);
    return __builtin_convertvector(values, wide);
}

INLINE wide3 load_row(const lane_wheels *wheels, size_t point) {
    const uint32_t *row = wheels->points + point * NRM_GROUP;
    if (__builtin_expect(wheels->as_points, 1)) {
        const nrm_input *view = wheels->positions;
        return gather_corner(&(block){(uintptr_t)view->x, view->stride, row, false, 1}, 0);
    }
    wide3 positions;
    gather_exactly(wheels->positions, row, 1, &positions);
    return positions;
}

/* The wheels from lane `first` on, with the axes of kernels/plane.h. */
INLINE lane_wheels wheels_at(const nrm_job *job, const nrm_wheels *wheels, size_t first,
                             wide3 normal) {
    lane_wheels lanes = {.positions = &job->positions,
                         .points = wheels->points + first,
                         .factors = wheels->factors + first,
                         .length = wheels->length,
                         .as_points = nrm_positions_are_points(job) && !wheels->has_last};
    lanes.hub = load_row(&lanes, 0);
    wide square = dot(normal, normal);
    mask sound = is_sound(square, splat(0));
    lanes.doubtful = lanes_of(sound) ^ ALL_LANES;
    wide3 unit = scale(normal, splat(1) / square_root(choose(sound, square, splat(1))));
    wide side = choose(less(unit.z, splat(NRM_PLANE_JUMP)), splat(-1), splat(1));
    wide factor = splat(-1) / (side + unit.z);
    wide product = unit.x * unit.y * factor;
    lanes.x = (wide3){splat(1) + side * unit.x * unit.x * factor, side * product, -side * unit.x};
    lanes.y = (wide3){product, side + unit.y * unit.y * factor, -unit.y};
    lanes.normal = unit;
    return lanes;
}

INLINE wide2 into_plane(const lane_wheels *wheels, wide3 vector) {
    return (wide2){dot(vector, wheels->x), dot(vector, wheels->y)};
}

INLINE wide square_of(wide2 flat) {
    return flat.x * flat.x + flat.y * flat.y;
}

/* A vector of `length` in the direction of `sum`, which is doubtful unless it is a fair part of
 * `bulk`. `squares` adds up those of the spokes, so it tells of any that is huge or not finite. */
INLINE wide3 out_of_plane(lane_wheels *wheels, wide2 sum, wide bulk, wide squares, wide length) {
    wide square = square_of(sum);
    mask sound = both(is_sound(square, bulk * splat(SLIVER)),
                      less(squares, splat(PER_PRECISION(0x1p104, 0x1p1000))));
    wheels->doubtful |= lanes_of(sound) ^ ALL_LANES;
    wide factor = length / square_root(choose(sound, square, splat(1)));
    return add(scale(wheels->x, sum.x * factor), scale(wheels->y, sum.y * factor));
}

typedef struct spoke {
    wide2 flat;
    wide square; /* of `flat` */
    wide size;   /* before it was projected */
    mask present, sound;
} spoke;

INLINE spoke spoke_at(const lane_wheels *wheels, size_t point) {
    wide3 edge = sub(load_row(wheels, point), wheels->hub);
    spoke result = {.flat = into_plane(wheels, edge), .size = reach(edge)};
    wide least = result.size * splat(SLIVER);
    result.square = square_of(result.flat);
    result.present = less(splat(0), result.size);
    result.sound = less(least * least + splat(LEAST_SQUARE), result.square);
    return result;
}

/* A lane without a corner has an angle of zero. */
typedef struct wheel_corner {
    wide2 tangent;
    wide square; /* of `tangent` */
    wide sine, cosine;
} wheel_corner;

INLINE void add_corner(wide2 *sum, wide *angles, const wheel_corner *corner) {
    wide angle = angle_of(corner->sine, corner->cosine);
    wide weight = angle / square_root(corner->square);
    *sum = (wide2){sum->x + corner->tangent.x * weight, sum->y + corner->tangent.y * weight};
    *angles += angle;
}

/* CPUs with narrower vectors overlap too little of one long step, so angles get their own loop. */
#define DEFERS_ANGLES (NRM_KERNEL_WIDTH < 512)

/* `empty` gets the lanes to which surely no corner adds. They are among the doubtful, but hold a
 * perpendicular already. */
INLINE wide3 wheel_tangents(lane_wheels *wheels, unsigned *empty) {
    wide2 sum = {splat(0), splat(0)};
    wide angles = splat(0);
    wide squares = taxicab(sub(wheels->hub, wheels->hub)); /* as padding would make it */
    mask doubtful = less(splat(0), splat(0));
    spoke last = {0};
    wide last_step = splat(0);
    if (wheels->length > 1) {
        last = spoke_at(wheels, 1);
        last_step = load_factors(wheels->factors + NRM_GROUP);
        squares = last.square;
    }
    wheel_corner corners[DEFERS_ANGLES ? NRM_WHEEL_LIMIT : 1];
    for (size_t point = 2; point < wheels->length; point++) {
        spoke next = spoke_at(wheels, point);
        wide step = load_factors(wheels->factors + point * NRM_GROUP);
        wide2 a = last.flat;
        wide2 b = next.flat;
        wide2 tangent = {a.x * step - b.x * last_step, a.y * step - b.y * last_step};
        wide square = square_of(tangent);
        wide least = (last.size * absolute(step) + next.size * absolute(last_step)) * splat(SLIVER);
        mask sound =
            both(both(last.sound, next.sound), less(least * least + splat(LEAST_SQUARE), square));
        doubtful = either(doubtful, without(both(last.present, next.present), sound));
        corners[DEFERS_ANGLES ? point : 0] =
            (wheel_corner){tangent, choose(sound, square, splat(1)),
                           choose(sound, absolute(a.x * b.y - a.y * b.x), splat(0)),
                           choose(sound, a.x * b.x + a.y * b.y, splat(1))};
        if (!DEFERS_ANGLES) {
            add_corner(&sum, &angles, corners);
        }
        squares += next.square;
        last = next;
        last_step = step;
    }
    for (size_t point = 2; DEFERS_ANGLES && point < wheels->length; point++) {
        add_corner(&sum, &angles, &corners[point]);
    }
    wheels->doubtful |= lanes_of(doubtful);
    mask filled = less(splat(0), angles);
    /* Instruction sets differ in the reach of a NaN, and so in whether its spoke is present. */
    *empty = lanes_of(without(less(squares, splat(INFINITY)), filled)) & ~wheels->doubtful;
    wide3 tangents = out_of_plane(wheels, sum, angles, squares, splat(1));
    return (wide3){choose(filled, tangents.x, wheels->x.x), choose(filled, tangents.y, wheels->x.y),
                   choose(filled, tangents.z, wheels->x.z)};
}

INLINE wide3 wheel_turns(lane_wheels *wheels) {
    wide2 sum = {splat(0), splat(0)};
    wide bulk = splat(0);
    for (size_t point = 1; point < wheels->length; point++) {
        wide3 edge = sub(load_row(wheels, point), wheels->hub);
        wide2 flat = into_plane(wheels, edge);
        const double *factors = wheels->factors + 2 * point * NRM_GROUP;
        wide2 weight = {load_factors(factors), load_factors(factors + NRM_GROUP)};
        sum.x += flat.x * weight.x - flat.y * weight.y;
        sum.y += flat.x * weight.y + flat.y * weight.x;
        bulk += reach(edge) * greater_magnitude(weight.x, weight.y);
    }
    wide3 lean = out_of_plane(wheels, sum, bulk, splat(0), load_factors(wheels->factors));
    return add(scale(wheels->normal, load_factors(wheels->factors + NRM_GROUP)), lean);
}

#endif
