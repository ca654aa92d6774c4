/* Brings positions into lanes. */
#ifndef NORMALIS_KERNELS_SIMD_LOAD_H
#define NORMALIS_KERNELS_SIMD_LOAD_H

#include "kernels/kernels.h"
#include "kernels/wide/triples.h"

INLINE real load_real(const void *first, size_t offset) {
    real value;
    memcpy(&value, (const char *)first + offset, sizeof value);
    return value;
}

INLINE point read_xyz(const nrm_input *view, size_t offset) {
    real z = load_real(view->z, offset);
    return (point){load_real(view->x, offset), load_real(view->y, offset), z, z};
}

/* Reads nothing but the position itself. An f32 kernel never has f64 positions. */
INLINE point read_point(const nrm_input *view, size_t vertex) {
    if (PER_PRECISION(false, view->format == NRM_FORMAT_F32)) {
        nrm_vector position = nrm_read_vector(view, vertex);
        return (point){(real)position.x, (real)position.y, (real)position.z, 0};
    }
    return read_xyz(view, vertex * view->stride);
}

INLINE wide3 xyz_of(const point points[LANES]) {
    wide components[4];
    points_to_lanes(points, components);
    return (wide3){components[0], components[1], components[2]};
}

/* LANES points in a row, with their fourth reals if wanted. */
INLINE wide3 load_points(const void *first, wide *fourth) {
    wide components[4];
#if NRM_KERNEL_WIDTH == 512
    const char *row = first;
    UNROLL for (size_t odd = 0; odd < 2; odd++) {
        wide low = alternate_lanes(load(row), load(row + sizeof(wide)), odd);
        wide high =
            alternate_lanes(load(row + 2 * sizeof(wide)), load(row + 3 * sizeof(wide)), odd);
        components[odd] = alternate_lanes(low, high, 0);
        components[odd + 2] = alternate_lanes(low, high, 1);
    }
#else
    point points[LANES];
    UNROLL for (size_t lane = 0; lane < LANES; lane++) {
        points[lane] = load_point((const char *)first + lane * sizeof(point));
    }
    points_to_lanes(points, components);
#endif
    if (fourth) {
        *fourth = components[3];
    }
    return (wide3){components[0], components[1], components[2]};
}

/* LANES of a tile's points, from `place` on. */
INLINE wide3 load_tile_points(const real *points, size_t place, wide *fourth) {
    const real *first = points + nrm_point_offset(place);
    wide components[4];
#if NRM_KERNEL_WIDTH == 128 && NRM_KERNEL_PRECISION == 64
    points_to_lanes((point[]){load_point(first), load_point(first + NRM_GROUP)}, components);
#else
    transpose(load(first), load(first + NRM_GROUP), load(first + 2 * NRM_GROUP),
              load(first + 3 * NRM_GROUP), components);
#endif
    if (fourth) {
        *fourth = components[3];
    }
    return (wide3){components[0], components[1], components[2]};
}

INLINE bool is_soa(size_t stride, nrm_format format) {
    return format == REAL_FORMAT && stride == sizeof(real);
}

/* Copies LANES consecutive positions of an SoA view to points, in a tile's order or in their own.
 */
INLINE void copy_soa_points(const nrm_input *view, size_t first, real *points, bool for_tile) {
    size_t offset = first * sizeof(real);
    wide3 xyz = {load((const char *)view->x + offset), load((const char *)view->y + offset),
                 load((const char *)view->z + offset)};
    staging staged;
    stage_points(&staged, xyz, xyz.z);
    UNROLL for (size_t lane = 0; lane < LANES; lane++) {
        store_point(points + (for_tile ? nrm_point_offset(lane) : NRM_POINT_REALS * lane),
                    load_point(staged_point(&staged, lane)));
    }
}

/* The corners of LANES faces, one face after another, and the points that they name. */
typedef struct block {
    uintptr_t points; /* where vertex 0 is or would be */
    size_t stride;
    const void *indices;
    bool narrow; /* 16-bit indices; otherwise 32-bit */
    size_t face_size;
} block;

INLINE size_t corner_index(const block *faces, size_t lane, size_t corner) {
    size_t at = lane * faces->face_size + corner;
    return faces->narrow ? ((const uint16_t *)faces->indices)[at]
                         : ((const uint32_t *)faces->indices)[at];
}

/* `masked` loads x, y and z alone. The CPU does not prefetch after such loads. */
INLINE wide3 gather_points(const block *faces, size_t corner, bool masked) {
    point points[LANES];
    UNROLL for (size_t lane = 0; lane < LANES; lane++) {
        const char *source =
            (const char *)faces->points + corner_index(faces, lane, corner) * faces->stride;
        points[lane] = masked ? load_xyz(source) : load_point(source);
    }
    return xyz_of(points);
}

INLINE wide3 gather_corner(const block *faces, size_t corner) {
    return gather_points(faces, corner, false);
}

INLINE void gather_corners(const block *faces, wide3 corners[]) {
    _Pragma("GCC unroll 4") for (size_t corner = 0; corner < faces->face_size; corner++) {
        corners[corner] = gather_corner(faces, corner);
    }
}

#endif
