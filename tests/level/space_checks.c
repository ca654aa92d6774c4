/* What must hold of any divided space, checked without the compiler's own geometry. */
#include "scenes.h"

#include <stdlib.h>

size_t find_blocker(scene built, nrm_vector from, nrm_vector to) {
    const nrm_vector along = nrm_sub(to, from);
    for (size_t i = 0; i < built.count; i++) {
        const nrm_vector a = nrm_sub(built.corners[3 * i], from);
        const nrm_vector b = nrm_sub(built.corners[3 * i + 1], from);
        const nrm_vector c = nrm_sub(built.corners[3 * i + 2], from);
        const nrm_vector across = nrm_cross(along, c);
        const double u = -nrm_dot(across, b);
        const double v = nrm_dot(across, a);
        if (u * v < 0) {
            continue;
        }
        const double w = nrm_dot(along, nrm_cross(a, b));
        const double t = nrm_dot(a, nrm_cross(b, c)) / (u + v + w);
        if (u * w >= 0 && v * w >= 0 && t >= 0 && t <= 1) {
            return i;
        }
    }
    return built.count;
}

static nrm_vector area_vector(const nrm_level *level, nrm_level_polygon shape) {
    const nrm_vector first = nrm_get_xyz(level->points, shape.points.first);
    nrm_vector sum = {0, 0, 0};
    for (size_t i = shape.points.first + 2; i < shape.points.first + shape.points.count; i++) {
        sum = nrm_add(sum, nrm_cross(nrm_sub(nrm_get_xyz(level->points, i - 1), first),
                                     nrm_sub(nrm_get_xyz(level->points, i), first)));
    }
    return nrm_scale(sum, 0.5);
}

static double area_of(const nrm_level *level, nrm_level_polygon shape) {
    return nrm_dot(area_vector(level, shape), nrm_get_xyz(shape.plane, 0));
}

static bool lies_within(const nrm_level *level, nrm_level_polygon shape, const nrm_level_leaf *leaf,
                        double slack) {
    bool inside = true;
    for (size_t side = 0; side < leaf->sides.count; side++) {
        const double *plane = level->sides[leaf->sides.first + side].plane;
        for (size_t i = 0; i < shape.points.count; i++) {
            const nrm_vector point = nrm_get_xyz(level->points, shape.points.first + i);
            inside &= nrm_dot(nrm_get_xyz(plane, 0), point) + plane[3] <= slack;
        }
    }
    return inside;
}

double check_leaves(const nrm_level *level, double *volume) {
    const double size =
        nrm_length(nrm_sub(nrm_get_xyz(level->high, 0), nrm_get_xyz(level->low, 0)));
    const double slack = 1e-7 * size;
    double walls = 0;
    size_t faults = 0;
    *volume = 0;
    for (uint32_t number = 0; number < level->leaf_count; number++) {
        const nrm_level_leaf *leaf = &level->leaves[number];
        const nrm_level_polygon *sides = level->sides + leaf->sides.first;
        const nrm_vector apex = nrm_get_xyz(level->points, sides[0].points.first);
        nrm_vector closure = {0, 0, 0};
        for (size_t i = 0; i < leaf->sides.count; i++) {
            const nrm_vector area = area_vector(level, sides[i]);
            const nrm_vector corner = nrm_get_xyz(level->points, sides[i].points.first);
            closure = nrm_add(closure, area);
            *volume += nrm_dot(area, nrm_sub(corner, apex)) / 3;
            walls += area_of(level, sides[i]);
            faults += !lies_within(level, sides[i], leaf, slack);
        }
        faults += nrm_length(closure) > slack * size;
        for (uint32_t i = leaf->portals.first; i < leaf->portals.first + leaf->portals.count; i++) {
            const nrm_level_portal *out = &level->portals[i];
            const nrm_level_portal *back = &level->portals[out->opposite];
            const nrm_vector sum =
                nrm_add(area_vector(level, out->polygon), area_vector(level, back->polygon));
            walls -= area_of(level, out->polygon);
            faults += back->opposite != i || back->neighbour != number ||
                      nrm_length(sum) > slack * size || area_of(level, out->polygon) <= 0 ||
                      !lies_within(level, out->polygon, leaf, slack) ||
                      !nrm_level_sees(level, number, out->neighbour);
        }
    }
    cr_expect(faults == 0, "%zu faults in hulls and portals", faults);
    return walls;
}

double check_visibility(scene built, const nrm_level *level, size_t clear_segments) {
    cr_assert(level->leaf_count);
    uint64_t seed = 7;
    size_t pairs = 0;
    size_t hidden = 0;
    size_t wrong = 0;
    for (size_t clear = 0; clear < clear_segments; pairs++) {
        const nrm_vector from = random_air(level, &seed);
        const nrm_vector to = random_air(level, &seed);
        const bool sees = nrm_level_sees(level, leaf_at(level, from), leaf_at(level, to));
        const size_t blocker = find_blocker(built, from, to);
        wrong += sees != nrm_level_sees(level, leaf_at(level, to), leaf_at(level, from));
        wrong += blocker == built.count && !sees;
        clear += blocker == built.count;
        hidden += !sees;
        /* Triangles that often block drift to the front. */
        for (size_t i = 0; i < 3 && blocker < built.count; i++) {
            const nrm_vector moved = built.corners[3 * blocker + i];
            built.corners[3 * blocker + i] = built.corners[3 * (blocker / 2) + i];
            built.corners[3 * (blocker / 2) + i] = moved;
        }
    }
    cr_expect(wrong == 0, "%zu of %zu pairs are wrong", wrong, pairs);
    return (double)hidden / (double)pairs;
}
