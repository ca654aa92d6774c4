/* The table of one instruction set and precision. */
#include "kernels/ring.h"
#include "kernels/simd/names.h"
#include "kernels/wide/wide.h"

#define RINGS EXPAND_NAME(rings, NRM_KERNEL_ISA, 32)
extern const struct nrm_ring_kernels RINGS;

const nrm_kernels KERNEL(kernels) = {
    .index_range = KERNEL(index_range),
    .convert_indices = KERNEL(convert_indices),
    .prepare_buffer = KERNEL(prepare_buffer),
    .accumulate = KERNEL(accumulate),
    .reduce = KERNEL(reduce),
    .map = KERNEL(map),
    .heightfield = KERNEL(heightfield),
    .face_normals = KERNEL(face_normals),
    .tiles = KERNEL(tiles),
    .surface = KERNEL(surface),
    .spread_tangents = KERNEL(spread_tangents),
    .prepare_pairs = KERNEL(prepare_pairs),
    .derive = KERNEL(derive),
    .end_derivative = KERNEL(end_derivative),
    .hub = KERNEL(hub),
    .loads_exactly = HAS_MASKED_POINTS,
    .rings = &RINGS,
};
