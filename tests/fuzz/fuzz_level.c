/* A libFuzzer target: loads a compiled level, and if that succeeds follows every index in it. */
#include <normalis/level.h>
#include <stdlib.h>

/* What is read goes here, so that no read is optimised away. */
static volatile double sum;

static double sum_of(const nrm_level *level, nrm_level_span points) {
    return points.count ? level->points[3 * ((size_t)points.first + points.count) - 1] : 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    nrm_level level;
    if (nrm_level_load(bytes, size, &level)) {
        return 0;
    }
    sum = level.leak_count ? level.leak[3 * level.leak_count - 1] : 0;
    for (uint32_t number = 0; number < level.leaf_count; number++) {
        const nrm_level_leaf *leaf = &level.leaves[number];
        for (size_t i = 0; i < leaf->sides.count; i++) {
            sum += sum_of(&level, level.sides[leaf->sides.first + i].points);
        }
        for (size_t i = 0; i < leaf->portals.count; i++) {
            const nrm_level_portal *portal = &level.portals[leaf->portals.first + i];
            sum += sum_of(&level, level.portals[portal->opposite].polygon.points);
            sum += nrm_level_sees(&level, number, portal->neighbour);
        }
    }
    for (size_t step = 0; step < 125; step++) {
        double point[3];
        for (size_t axis = 0, rest = step; axis < 3; axis++, rest /= 5) {
            const double share = (double)(rest % 5) / 4;
            point[axis] = level.low[axis] + share * (level.high[axis] - level.low[axis]);
        }
        uint32_t faces[8];
        if (nrm_level_faces_from(&level, point, faces, 8) > level.face_count) {
            abort();
        }
    }
    return 0;
}
