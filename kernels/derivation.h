/* What a shape derivative asks of the kernels, and its careful path.
 *
 * A face's cross product changes by the sum of motion[i] x (p[i + 1] - p[i - 1]) over its corners.
 * A corner's angle changes as its two edges swing about its axis: an edge e swings by the dot
 * product of its own change with its lever, axis x e / |e|^2. The rest is the chain rule, and each
 * vector-Jacobian product takes the same steps backwards. */
#ifndef NORMALIS_KERNELS_DERIVATION_H
#define NORMALIS_KERNELS_DERIVATION_H

#include "kernels/careful.h"
#include "kernels/tile.h"

typedef enum nrm_derivative_kind {
    NRM_VERTEX_JVP,
    NRM_VERTEX_VJP,
    NRM_FACE_JVP,
    NRM_FACE_VJP
} nrm_derivative_kind;

static inline bool nrm_is_jvp(nrm_derivative_kind kind) {
    return kind == NRM_VERTEX_JVP || kind == NRM_FACE_JVP;
}

static inline bool nrm_is_of_faces(nrm_derivative_kind kind) {
    return kind >= NRM_FACE_JVP;
}

/* One pass over the faces. NRM_FACE_JVP writes the job's output; the others add to a sum for each
 * vertex, and leave `clockwise` to whatever finishes those. */
typedef struct nrm_derivation {
    nrm_job job;
    nrm_derivative_kind kind;
    /* The motion, or the gradient with respect to each face's normal or each vertex's sum. */
    nrm_input vectors;
    /* The buffer has a pair of points for each vertex: its motion or its sum, and its position. A
     * corner then costs one line of the cache, however scattered the mesh. For faces only. */
    bool paired;
} nrm_derivation;

/* A face's own normal changes as its term does under one of the weights. */
static inline nrm_weight nrm_derived_weight(const nrm_derivation *work) {
    const nrm_options *options = work->job.options;
    if (nrm_is_of_faces(work->kind)) {
        return options->unnormalized ? NRM_WEIGHT_AREA : NRM_WEIGHT_UNIFORM;
    }
    return options->weight;
}

static inline double nrm_derived_area_factor(const nrm_derivation *work, size_t corners) {
    return nrm_is_of_faces(work->kind) ? 0.5 : nrm_area_factor(work->job.options, corners);
}

/* Points, with that of element 0 at `first`, as a view. */
static inline nrm_output nrm_points_at(uintptr_t first, nrm_format format) {
    size_t size = nrm_format_size(format);
    return (nrm_output){(void *)first, (void *)(first + size), (void *)(first + 2 * size),
                        NRM_POINT_REALS * size, format};
}

/* Does one face, whose corners are `targets` as sums. Returns 1 if the product is of faces and this
 * one's is undefined. */
size_t nrm_derive_carefully(const nrm_derivation *work, nrm_corners corners, nrm_corners targets,
                            size_t index, const nrm_output *sums);

/* Takes `vector` through the derivative of normalising `sum`, if there is one, and writes it to the
 * job's output. Returns 1 if it had to write zero instead. */
size_t nrm_finish_derivative_carefully(const nrm_job *job, const nrm_sum *sum, nrm_vector vector,
                                       size_t index);

/* Adds elements `begin` to `end` - 1 to those of `to` that `map` names. NULL maps each to itself.
 */
void nrm_fold(nrm_input from, size_t begin, size_t end, const uint32_t *map, nrm_output to);

#endif
