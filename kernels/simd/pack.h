/* Lanes to and from a view in a packed format. */
#ifndef NORMALIS_KERNELS_SIMD_PACK_H
#define NORMALIS_KERNELS_SIMD_PACK_H

#include "kernels/simd/names.h"
#include "kernels/wide/wide.h"

/* Writes a lane to each of `count` elements: those listed, or else those from `first` on. The
 * vectors and signs are as encode() takes them. */
void KERNEL(pack)(const nrm_output *view, wide x, wide y, wide z, wide signs,
                  const uint32_t *listed, size_t first, size_t count);

INLINE void pack(const nrm_output *view, wide3 v, wide signs, const uint32_t *listed, size_t first,
                 size_t count) {
    KERNEL(pack)(view, v.x, v.y, v.z, signs, listed, first, count);
}

/* Reads `count` elements from `first` on. Spare lanes repeat the last. */
wide3 KERNEL(unpack)(const nrm_input *view, size_t first, size_t count);

/* The encodings are defined on f32, so an f64 kernel hands its lanes to its f32 twin. */
#define FOR_F64(name) EXPAND_NAME(name, NRM_KERNEL_ISA, 32)

typedef struct float_lanes {
    float x[NRM_KERNEL_WIDTH / 32], y[NRM_KERNEL_WIDTH / 32], z[NRM_KERNEL_WIDTH / 32];
    float signs[NRM_KERNEL_WIDTH / 32];
} float_lanes;

void FOR_F64(pack_floats)(const nrm_output *view, const float_lanes *lanes, const uint32_t *listed,
                          size_t first, size_t count);
void FOR_F64(unpack_floats)(const nrm_input *view, size_t first, size_t count, float_lanes *lanes);

#endif
