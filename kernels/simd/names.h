/* The kernels of one instruction set and precision, under names that say which. */
#ifndef NORMALIS_KERNELS_SIMD_NAMES_H
#define NORMALIS_KERNELS_SIMD_NAMES_H

#include "kernels/kernels.h"

#define PASTE_NAME(name, isa, precision) nrm_##name##_##isa##_##precision
#define EXPAND_NAME(name, isa, precision) PASTE_NAME(name, isa, precision)
#define KERNEL(name) EXPAND_NAME(name, NRM_KERNEL_ISA, NRM_KERNEL_PRECISION)

nrm_range KERNEL(index_range)(const nrm_corners *corners);
nrm_range KERNEL(convert_indices)(const nrm_corners *corners, uint32_t *target);
void KERNEL(prepare_buffer)(const nrm_job *job, const nrm_buffer *buffer, nrm_range vertices);
void KERNEL(accumulate)(const nrm_job *job, const nrm_run *run, const nrm_buffer *buffer);
size_t KERNEL(reduce)(const nrm_job *job, const nrm_buffer *buffers, size_t buffer_count,
                      const uint32_t *groups, nrm_range vertices);
size_t KERNEL(map)(const nrm_mapping *mapping, nrm_range range);
nrm_height_function KERNEL(heightfield);
size_t KERNEL(face_normals)(const nrm_job *job, const nrm_run *run, const nrm_face_output *output);
size_t KERNEL(tiles)(const nrm_job *job, const nrm_tile *tiles, size_t count);
nrm_undefined_lanes KERNEL(surface)(nrm_surface_job *work, const nrm_surface_group *group);
void KERNEL(spread_tangents)(const void *table, const uint32_t *entries,
                             const nrm_tangent_output *output, nrm_range range);
void KERNEL(prepare_pairs)(const nrm_derivation *work, uintptr_t pairs, nrm_range vertices);
size_t KERNEL(derive)(const nrm_derivation *work, const nrm_run *run, const nrm_buffer *buffer);
size_t KERNEL(end_derivative)(const nrm_job *job, const nrm_ending *ending, nrm_range range);

nrm_hub_function KERNEL(hub);

/* `doubtful` has the lanes of each vector of the tile's fan vertices. */
size_t KERNEL(redo_fans)(const nrm_job *job, const nrm_tile *tile, const void *points,
                         const uint16_t doubtful[]);

/* `sums` is scratch for as many points as a tile can have. */
size_t KERNEL(tile_faces)(const nrm_job *job, const nrm_tile *tile, const void *points, void *sums);

#endif
