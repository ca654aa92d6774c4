/* Making scenes. */
#include "scenes.h"
#include "support/buffer.h"
#include "support/mesh.h"

#include <stdlib.h>

void add_triangle(scene *built, nrm_vector a, nrm_vector b, nrm_vector c) {
    if ((built->count & (built->count - 1)) == 0) {
        built->corners = resize_array(built->corners, 6 * built->count + 3, sizeof a);
    }
    nrm_vector *corners = built->corners + 3 * built->count++;
    corners[0] = a;
    corners[1] = b;
    corners[2] = c;
}

void add_side(scene *built, nrm_box box, int axis, int end, bool inward) {
    const double bounds[2][3] = {{box.low.x, box.low.y, box.low.z},
                                 {box.high.x, box.high.y, box.high.z}};
    nrm_vector corners[4];
    for (int i = 0; i < 4; i++) {
        double point[3];
        point[axis] = bounds[end][axis];
        point[(axis + 1) % 3] = bounds[i == 1 || i == 2][(axis + 1) % 3];
        point[(axis + 2) % 3] = bounds[i >= 2][(axis + 2) % 3];
        corners[end == inward ? 3 - i : i] = nrm_get_xyz(point, 0);
    }
    add_triangle(built, corners[0], corners[1], corners[2]);
    add_triangle(built, corners[0], corners[2], corners[3]);
}

void add_box(scene *built, nrm_box box, bool inward) {
    for (int i = 0; i < 6; i++) {
        add_side(built, box, i / 2, i % 2, inward);
    }
}

enum { MOST_SIDE = 64, STOREYS = 5 };
typedef bool voxels[MOST_SIDE][STOREYS][MOST_SIDE];

static void carve(voxels air, int x0, int x1, int z0, int z1, int height) {
    for (int x = x0 < x1 ? x0 : x1; x <= (x0 < x1 ? x1 : x0); x++) {
        for (int z = z0 < z1 ? z0 : z1; z <= (z0 < z1 ? z1 : z0); z++) {
            for (int y = 1; y <= height; y++) {
                air[x][y][z] = true;
            }
        }
    }
}

scene dungeon(size_t side, uint64_t seed, double *volume) {
    voxels air = {0};
    for (int room = 0, last_x = 1, last_z = 1; room < (int)side / 4; room++) {
        const int x = (int)random_between(&seed, 1, (double)side - 4);
        const int z = (int)random_between(&seed, 1, (double)side - 4);
        carve(air, x, x + 2, z, z + 2, 2 + room % 2);
        carve(air, last_x, x, last_z, last_z, 1);
        carve(air, x, x, last_z, z, 1);
        last_x = x;
        last_z = z;
    }
    scene built = {0};
    *volume = 0;
    for (int cube = 0; cube < MOST_SIDE * STOREYS * MOST_SIDE; cube++) {
        const int x = cube / MOST_SIDE / STOREYS;
        const int y = cube / MOST_SIDE % STOREYS;
        const int z = cube % MOST_SIDE;
        *volume += air[x][y][z];
        for (int i = 0; i < 6 && air[x][y][z]; i++) {
            const int step = i % 2 ? 1 : -1;
            if (!air[x + step * (i / 2 == 0)][y + step * (i / 2 == 1)][z + step * (i / 2 == 2)]) {
                add_side(&built, (nrm_box){{x, y, z}, {x + 1, y + 1, z + 1}}, i / 2, i % 2, true);
            }
        }
    }
    return built;
}

void skew(scene *built, double scale, double distance) {
    const nrm_vector u = nrm_direction((nrm_vector){0.9, 0.31, -0.17});
    const nrm_vector v = nrm_direction(nrm_cross((nrm_vector){0.2, -0.1, 1}, u));
    const nrm_vector w = nrm_cross(u, v);
    for (size_t i = 0; i < 3 * built->count; i++) {
        const nrm_vector p = built->corners[i];
        const nrm_vector turned = {nrm_dot(u, p), nrm_dot(v, p), nrm_dot(w, p)};
        built->corners[i] = nrm_add_scaled((nrm_vector){distance, 0, -distance}, turned, scale);
    }
}

nrm_space *divided(scene built, int threads) {
    io_call call = {.path = "scene", .options.computing.threads = threads};
    nrm_space *space = nrm_divide_space(&call, (nrm_soup){built.corners, built.count}, true);
    cr_assert(space);
    return space;
}

nrm_vector random_point(const nrm_level *level, uint64_t *seed) {
    double point[3];
    for (size_t axis = 0; axis < 3; axis++) {
        point[axis] = random_between(seed, level->low[axis], level->high[axis]);
    }
    return nrm_get_xyz(point, 0);
}

nrm_vector random_air(const nrm_level *level, uint64_t *seed) {
    for (;;) {
        const nrm_vector point = random_point(level, seed);
        if (leaf_at(level, point) != NRM_LEVEL_OUTSIDE) {
            return point;
        }
    }
}
