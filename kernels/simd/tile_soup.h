/* The loop over a tile of triangles that touch no other. */
#ifndef NORMALIS_KERNELS_SIMD_TILE_SOUP_H
#define NORMALIS_KERNELS_SIMD_TILE_SOUP_H

#include "kernels/simd/tile_fans.h"

/* Where the first corners of a soup's triangles lie, from the one of this number on. */
static inline size_t soup_place(size_t triangle) {
    return triangle / NRM_GROUP * 3 * NRM_GROUP + triangle % NRM_GROUP;
}

/* As run_fans, with one normal for all three corners of each triangle. */
INLINE bool run_soup(turn now, uint16_t doubtful[STEPS]) {
    size_t count = now.tile.fan_groups * NRM_GROUP / 3;
    double raw_factor = nrm_area_factor(now.job->options, 3);
    pipeline held = {0};
    for (size_t first = 0; first <= count || 3 * first < now.next.count; first += LANES) {
        for (size_t corner = 0; corner < 3; corner++) {
            read_ahead(&now, 3 * first + corner * LANES, RINGS_PLAIN);
        }
        for (size_t corner = 0; corner < 3 && first - LANES < count; corner++) {
            size_t place = soup_place(first - LANES) + corner * NRM_GROUP;
            write_lanes(&now.output, held.normals, now.tile.targets + place, 0, LANES);
        }
        if (first < count) {
            size_t place = soup_place(first);
            facet face =
                as_sum(thin_triangle(load_tile_points(now.points, place, NULL),
                                     load_tile_points(now.points, place + NRM_GROUP, NULL),
                                     load_tile_points(now.points, place + 2 * NRM_GROUP, NULL))
                           .face);
            unsigned lanes;
            held.normals =
                normalize(&now.output, face.cross, face.bulk * splat(SLIVER), raw_factor, &lanes);
            for (size_t corner = 0; corner < 3; corner++) {
                doubtful[(place + corner * NRM_GROUP) / LANES] = (uint16_t)lanes;
            }
            held.any_doubtful |= lanes;
        }
    }
    return held.any_doubtful != 0;
}

#endif
