/* Brings positions into lanes. */
#ifndef NORMALIS_KERNELS_SIMD_LOAD_H
#define NORMALIS_KERNELS_SIMD_LOAD_H

#include "kernels/kernels.h"
#include "kernels/wide/wide.h"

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
INLINE wide3 load_points(const real *first, wide *fourth) {
    point points[LANES];
    UNROLL for (size_t lane = 0; lane < LANES; lane++) {
        points[lane] = load_point(first + NRM_POINT_REALS * lane);
    }
    wide components[4];
    points_to_lanes(points, components);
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

INLINE wide3 gather_corner(const block *faces, size_t corner) {
    point points[LANES];
    UNROLL for (size_t lane = 0; lane < LANES; lane++) {
        size_t offset = corner_index(faces, lane, corner) * faces->stride;
        points[lane] = load_point((const char *)faces->points + offset);
    }
    return xyz_of(points);
}

INLINE void gather_corners(const block *faces, wide3 corners[]) {
    _Pragma("GCC unroll 4") for (size_t corner = 0; corner < faces->face_size; corner++) {
        corners[corner] = gather_corner(faces, corner);
    }
}

/* Gathers LANES faces from any view, reading nothing but the positions. */
static __attribute__((noinline, unused)) void
gather_exactly(const nrm_input *view, const uint32_t *indices, size_t face_size, wide3 corners[]) {
    for (size_t corner = 0; corner < face_size; corner++) {
        point points[LANES];
        UNROLL for (size_t lane = 0; lane < LANES; lane++) {
            points[lane] = read_point(view, indices[lane * face_size + corner]);
        }
        corners[corner] = xyz_of(points);
    }
}

/* Makes LANES faces of fewer, by adding faces that have one vertex at every corner. */
INLINE void pad_faces(const uint32_t *indices, size_t face_size, size_t count, uint32_t *padded) {
    for (size_t i = 0; i < LANES * face_size; i++) {
        padded[i] = indices[0];
    }
    memcpy(padded, indices, count * face_size * sizeof *indices);
}

/* Gathers up to LANES faces of the caller's mesh, by the quickest means that reads nothing outside
 * the positions: loading a point reads one real too many, which the last vertex may not have. */
typedef struct face_source {
    const nrm_input *positions;
    block faces;
    bool has_points;      /* in `faces` */
    uint32_t last_vertex; /* UINT32_MAX where it needs no care */
} face_source;

INLINE face_source source_for(const nrm_job *job, const nrm_run *run, size_t face_size) {
    return (face_source){
        &job->positions,
        {(uintptr_t)job->positions.x, job->positions.stride, NULL, false, face_size},
        nrm_positions_are_points(job),
        run->lacks_last_vertex ? UINT32_MAX : (uint32_t)job->position_count - 1};
}

/* Prefetches for the faces that follow these LANES: their indices, and with `looks_ahead` their
 * points, and their sums if there are any. */
INLINE void prefetch_faces(const block *faces, const uint32_t *indices, bool looks_ahead,
                           uintptr_t sums) {
    size_t count = LANES * faces->face_size;
    for (size_t i = 0; i < count; i += 16) {
        __builtin_prefetch((const void *)((uintptr_t)(indices + i) +
                                          2 * NRM_CHUNK * faces->face_size * sizeof *indices));
    }
    if (looks_ahead) {
        indices += NRM_LOOK_AHEAD * faces->face_size;
        _Pragma("GCC unroll 4") for (size_t i = 0; i < count; i++) {
            __builtin_prefetch((const void *)(faces->points + indices[i] * faces->stride));
            if (sums) {
                __builtin_prefetch((const void *)(sums + indices[i] * sizeof(point)));
            }
        }
    }
}

INLINE void gather_faces(const face_source *source, const uint32_t *indices, size_t count,
                         wide3 corners[]) {
    block faces = source->faces;
    size_t size = faces.face_size;
    uint32_t padded[LANES * NRM_WIDE_FACE_LIMIT];
    if (__builtin_expect(count < LANES, 0)) {
        pad_faces(indices, size, count, padded);
        indices = padded;
    }
    if (__builtin_expect(source->has_points &&
                             (source->last_vertex == UINT32_MAX ||
                              !holds_index(indices, LANES * size, source->last_vertex)),
                         1)) {
        faces.indices = indices;
        gather_corners(&faces, corners);
        return;
    }
    wide3 exact[NRM_WIDE_FACE_LIMIT]; /* so that `corners` can stay in registers */
    gather_exactly(source->positions, indices, size, exact);
    for (size_t corner = 0; corner < size; corner++) {
        corners[corner] = exact[corner];
    }
}

#endif
