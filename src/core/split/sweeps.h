/* Hands rings to the kernels of kernels/ring.h, a sweep at a time. */
#ifndef NORMALIS_CORE_SPLIT_SWEEPS_H
#define NORMALIS_CORE_SPLIT_SWEEPS_H

#include "kernels/ring.h"
#include "src/core/call.h"

/* NULL on the reference path, which has only the general code. */
static inline const nrm_ring_kernels *nrm_ring_kernels_of(const nrm_call *call) {
    return call->options.isa == NRM_ISA_REFERENCE ? NULL : call->kernels->rings;
}

/* Takes a sweep from the front of `rings`, which is not empty. Returns false, with the first ring
 * taken and left, if there are no kernels or that ring is too large for them. */
static inline bool nrm_take_sweep(const nrm_ring_kernels *kernels, const uint32_t starts[],
                                  const uint32_t corners[], nrm_range *rings, nrm_sweep *sweep) {
    size_t count = nrm_range_size(*rings);
    count = !kernels ? 0 : count < NRM_SWEEP_RINGS ? count : NRM_SWEEP_RINGS;
    starts += rings->begin;
    while (starts[count] - starts[0] > NRM_SWEEP_PLACES) {
        count = count * 3 / 4;
    }
    sweep->first = rings->begin;
    sweep->count = count;
    sweep->size = starts[count] - starts[0];
    sweep->corners = corners + starts[0];
    uint32_t origin = starts[0];
    for (size_t ring = 0; ring < count; ring++) {
        sweep->starts[ring] = starts[ring] - origin;
    }
    for (size_t ring = count; ring <= nrm_whole_groups(count); ring++) {
        sweep->starts[ring] = (uint32_t)sweep->size;
    }
    sweep->left[0] = (uint32_t)rings->begin;
    sweep->left_count = count == 0;
    rings->begin += count + sweep->left_count;
    return count > 0;
}

#endif
