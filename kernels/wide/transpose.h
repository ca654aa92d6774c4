/* Turns points into lanes and back, given a precision's join_points() and transpose(). */
#ifndef NORMALIS_KERNELS_WIDE_TRANSPOSE_H
#define NORMALIS_KERNELS_WIDE_TRANSPOSE_H

INLINE void points_to_lanes(const point points[LANES], wide components[4]) {
    transpose(join_points(points), join_points(points + 1), join_points(points + 2),
              join_points(points + 3), components);
}

INLINE void stage_points(staging *staged, wide3 xyz, wide fourth) {
    transpose(xyz.x, xyz.y, xyz.z, fourth, staged->rows);
}

INLINE size_t staged_slot(size_t lane) {
    return lane % 4 * (LANES / 4) + lane / 4;
}

#endif
