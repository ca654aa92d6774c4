/* Turns sums into normals, and writes them to the caller's view. */
#ifndef NORMALIS_KERNELS_SIMD_FINISH_H
#define NORMALIS_KERNELS_SIMD_FINISH_H

#include "kernels/careful.h"
#include "kernels/simd/load.h"
#include "kernels/simd/pack.h"

#define EPSILON PER_PRECISION(FLT_EPSILON, DBL_EPSILON)
#define SLIVER PER_PRECISION(NRM_SLIVER_F32, NRM_SLIVER_F64)

/* Squares between these have lost nothing to underflow, and leave room for a sliver's edges. */
#define LEAST_SQUARE PER_PRECISION(0x1p-110, 0x1p-960)
#define GREATEST_SQUARE PER_PRECISION(0x1p100, 0x1p960)

/* Whether the vector whose square this is can be normalised, and is longer than `least`. */
INLINE mask is_sound(wide square, wide least) {
    return both(less(least * least + splat(LEAST_SQUARE), square),
                less(square, splat(GREATEST_SQUARE)));
}

typedef enum layout {
    LAYOUT_PACKED, /* reals without gaps */
    LAYOUT_ADJACENT,
    LAYOUT_SOA,
    LAYOUT_ENCODED, /* a packed format, with each element's bytes together */
    LAYOUT_OTHER
} layout;

/* A copy of what storing needs, which the compiler can keep in registers across the stores. */
typedef struct writer {
    nrm_output view;
    layout layout;
    bool unnormalized;
    real sign;
    const nrm_output *original; /* of `view`, to hand to a function that is not inlined */
} writer;

INLINE layout layout_of(nrm_input view) {
    if (is_soa(view.stride, view.format)) {
        return LAYOUT_SOA;
    }
    if (view.format == REAL_FORMAT && nrm_is_adjacent(view.x, view.y, view.z, sizeof(real))) {
        return view.stride == 3 * sizeof(real) ? LAYOUT_PACKED : LAYOUT_ADJACENT;
    }
    return nrm_is_packed(view.format) && nrm_is_together(view.x, view.y, view.z, view.format)
               ? LAYOUT_ENCODED
               : LAYOUT_OTHER;
}

/* For unit vectors. `view` must outlive the writer. */
INLINE writer writer_to(const nrm_output *view) {
    return (writer){*view, layout_of(nrm_as_input(*view)), false, 1, view};
}

INLINE writer writer_for(const nrm_job *job) {
    writer output = writer_to(&job->normals);
    output.unnormalized = job->options->unnormalized;
    output.sign = job->options->clockwise ? -1 : 1;
    return output;
}

/* The normals of sums longer than `least`; `doubtful` gets the lanes of the others. A sum left
 * unnormalised is multiplied by `raw_factor`. */
INLINE wide3 normalize(const writer *output, wide3 sum, wide least, double raw_factor,
                       unsigned *doubtful) {
    wide square = dot(sum, sum);
    mask sound = is_sound(square, least);
    *doubtful = lanes_of(sound) ^ ALL_LANES;
    if (output->unnormalized) {
        /* An f32 output holds less than the f64 that is summed. */
        if (PER_PRECISION(false, output->view.format == NRM_FORMAT_F32)) {
            mask fits = both(less(splat(0x1p-200), square), less(square, splat(0x1p200)));
            *doubtful |= lanes_of(fits) ^ ALL_LANES;
        }
        return scale(sum, splat(output->sign * raw_factor));
    }
    wide length = square_root(maximum(square, splat(LEAST_SQUARE))) * splat(output->sign);
    return (wide3){sum.x / length, sum.y / length, sum.z / length};
}

/* Out of line, so that no writer's address is taken and it can stay in registers. */
static __attribute__((noinline, unused)) void write_singly(const nrm_output *view, wide x, wide y,
                                                           wide z, const uint32_t *listed,
                                                           size_t first, size_t count) {
    for (size_t lane = 0; lane < count; lane++) {
        nrm_write_vector(view, listed ? listed[lane] : first + lane,
                         (nrm_vector){x[lane], y[lane], z[lane]});
    }
}

/* Writes a lane to each of `count` elements: those listed, or else those from `first` on. */
INLINE void write_lanes(const writer *output, wide3 normals, const uint32_t *listed, size_t first,
                        size_t count) {
    nrm_output view = output->view;
    if (output->layout <= LAYOUT_ADJACENT) {
        staging staged;
        stage_triples(&staged, normals);
        UNROLL for (size_t lane = 0; lane < count; lane++) {
            size_t index = listed ? listed[lane] : first + lane;
            store_xyz((char *)view.x + index * view.stride, &staged, lane);
        }
    } else if (output->layout == LAYOUT_SOA) {
        real components[3][LANES];
        memcpy(components, &normals, sizeof components);
        __asm__("" : "+m"(components));
        UNROLL for (size_t lane = 0; lane < count; lane++) {
            size_t offset = (listed ? listed[lane] : first + lane) * sizeof(real);
            memcpy((char *)view.x + offset, &components[0][lane], sizeof(real));
            memcpy((char *)view.y + offset, &components[1][lane], sizeof(real));
            memcpy((char *)view.z + offset, &components[2][lane], sizeof(real));
        }
#if NRM_KERNEL_PRECISION == 32
    } else if (output->layout == LAYOUT_ENCODED && count == LANES) {
        pack_whole(output->original, normals.x, normals.y, normals.z, splat(0), listed, first);
#endif
    } else if (nrm_is_packed(view.format)) {
        pack(output->original, normals, splat(0), listed, first, count);
    } else {
        write_singly(output->original, normals.x, normals.y, normals.z, listed, first, count);
    }
}

/* Writes all lanes to the elements from `first` on. */
INLINE void write_consecutive(const writer *output, wide3 normals, size_t first) {
    nrm_output view = output->view;
    size_t offset = first * view.stride;
    if (output->layout == LAYOUT_SOA) {
        store((char *)view.x + offset, normals.x);
        store((char *)view.y + offset, normals.y);
        store((char *)view.z + offset, normals.z);
    } else if (output->layout == LAYOUT_PACKED) {
        store_packed((char *)view.x + offset, normals);
    } else {
        write_lanes(output, normals, NULL, first, LANES);
    }
}

static __attribute__((noinline, unused)) void write_signs(const nrm_tangent_output *view,
                                                          wide signs, const uint32_t *listed,
                                                          size_t first, size_t count) {
    nrm_tangent_output copy = *view;
    _Pragma("GCC unroll 1") for (size_t lane = 0; lane < count; lane++) {
        nrm_write_sign(&copy, listed ? listed[lane] : first + lane, signs[lane]);
    }
}

/* As write_lanes, for unit tangents and signs of +1 or -1. nrm_write_tangent() is its scalar twin.
 */
INLINE void write_tangent_lanes(const nrm_tangent_output *view, wide3 tangents, wide signs,
                                const uint32_t *listed, size_t first, size_t count) {
    writer output = writer_to(&view->directions);
    if (output.layout == LAYOUT_ADJACENT &&
        (uintptr_t)view->signs == (uintptr_t)output.view.z + sizeof(real)) {
        staging staged;
        stage_points(&staged, tangents, signs);
        UNROLL for (size_t lane = 0; lane < count; lane++) {
            size_t index = listed ? listed[lane] : first + lane;
            store_point((char *)output.view.x + index * output.view.stride,
                        load_point(staged_point(&staged, lane)));
        }
        return;
    }
    if (nrm_is_packed(output.view.format)) {
        pack(&view->directions, tangents, signs, listed, first, count);
    } else if (!listed && count == LANES) {
        write_consecutive(&output, tangents, first);
    } else {
        write_lanes(&output, tangents, listed, first, count);
    }
    if (view->signs) {
        write_signs(view, signs, listed, first, count);
    }
}

INLINE unsigned first_lanes(size_t count) {
    return count < LANES ? (1U << count) - 1 : ALL_LANES;
}

INLINE size_t take_lane(unsigned *lanes) {
    size_t lane = (size_t)__builtin_ctz(*lanes);
    *lanes &= *lanes - 1;
    return lane;
}

/* Gives the fallback to the lanes that are not `kept`, and returns them. A packed format is left to
 * the careful path, which saturates. */
INLINE unsigned fall_back(const nrm_job *job, mask kept, wide3 *normals) {
    if (nrm_is_packed(job->normals.format)) {
        return 0;
    }
    const double *fallback = job->options->fallback;
    *normals = choose3(kept, *normals,
                       (wide3){splat(fallback[0]), splat(fallback[1]), splat(fallback[2])});
    return lanes_of(kept) ^ ALL_LANES;
}

/* The normals of sums to which faces were added one by one. `undefined` gets the lanes that hold
 * the fallback: those whose sums are plainly noise, as an unused vertex's is. */
INLINE wide3 normalize_sums(const nrm_job *job, const writer *output, wide3 sum, wide bulk,
                            unsigned *doubtful, unsigned *undefined) {
    wide noise = bulk * splat(NRM_NOISE_EPSILONS * EPSILON);
    wide3 normals = normalize(output, sum, noise, 1, doubtful);
    *undefined = *doubtful ? fall_back(job, less(noise, taxicab(sum)), &normals) : 0;
    *doubtful &= ~*undefined;
    return normals;
}

/* As write_lanes, for a job of sums. Returns the lanes that are not finite. */
INLINE unsigned write_sums(const writer *output, wide3 sum, wide bulk, const uint32_t *listed,
                           size_t first, size_t count) {
    staging staged;
    stage_points(&staged, scale(sum, splat(output->sign)), bulk);
    UNROLL for (size_t lane = 0; lane < count; lane++) {
        size_t index = listed ? listed[lane] : first + lane;
        store_point((char *)output->view.x + index * sizeof(point),
                    load_point(staged_point(&staged, lane)));
    }
    wide total = taxicab(sum) + bulk;
    return ~lanes_of(less(total, splat(INFINITY))) & first_lanes(count);
}

INLINE size_t finish_carefully(const nrm_job *job, const void *source, size_t vertex) {
    point sum = load_point(source);
    return nrm_careful_finish(job, &(nrm_sum){{sum[0], sum[1], sum[2]}, sum[3]}, vertex);
}

#endif
