/* Each place is judged by a ring of level rays, which need only the triangles that its plane cuts.
 */
#include "indoors.h"
#include "level.h"

enum { MOST_PLACES = 48, RAYS = 48, RAYS_IN_VIEW = 9 };

/* In the scene's units. The page orbits round the target, and pans in proportion. */
static const double to_target = 0.25;

typedef struct ring {
    nrm_vector rays[RAYS]; /* in the level axes */
    double distances[RAYS];
    bool fronts[RAYS];
} ring;

/* Seen from above, with y up. A front has its `from` on the eye's left. */
static void block(ring *round, nrm_vector from, nrm_vector to) {
    const double area = nrm_cross(to, from).y;
    for (size_t i = 0; i < RAYS; i++) {
        const double left = nrm_cross(round->rays[i], from).y;
        const double right = nrm_cross(round->rays[i], to).y;
        const double distance = (left > 0) != (right > 0) ? area / (left - right) : 0;
        if (distance > 0 && distance < round->distances[i]) {
            round->distances[i] = distance;
            round->fronts[i] = area > 0;
        }
    }
}

static void look_round(const scene *world, const camera_axes *axes, nrm_vector eye, ring *round) {
    for (size_t i = 0; i < RAYS; i++) {
        const double angle = 2 * NRM_PI * (double)i / RAYS;
        round->rays[i] = (nrm_vector){-sin(angle), 0, -cos(angle)};
        round->distances[i] = INFINITY;
        round->fronts[i] = false;
    }
    for (size_t triangle = 0; triangle < world->triangle_count; triangle++) {
        nrm_vector corners[3];
        for (size_t i = 0; i < 3; i++) {
            corners[i] = along_axes(
                axes, nrm_sub(scene_position(world, world->indices[3 * triangle + i]), eye));
        }
        nrm_vector ends[2] = {{0, 0, 0}, {0, 0, 0}}; /* where its edges go down, and come up */
        bool cut = false;
        for (size_t i = 0; i < 3; i++) {
            const nrm_vector a = corners[i];
            const nrm_vector b = corners[(i + 1) % 3];
            if ((a.y > 0) != (b.y > 0)) {
                ends[b.y > 0] = nrm_add_scaled(a, nrm_sub(b, a), a.y / (a.y - b.y));
                cut = true;
            }
        }
        if (cut) {
            block(round, ends[0], ends[1]);
        }
    }
}

/* The void and the backs of walls count for nothing, and the root prefers a hall to a keyhole. */
static double breadth(const ring *round, size_t middle) {
    double sum = 0;
    for (size_t i = 0; i < RAYS_IN_VIEW; i++) {
        const size_t ray = (middle + RAYS - RAYS_IN_VIEW / 2 + i) % RAYS;
        sum += round->fronts[ray] ? sqrt(round->distances[ray]) : 0;
    }
    return sum;
}

/* Largest first. Returns how many. */
static size_t largest_leaves(const nrm_level *level,
                             const nrm_level_leaf *leaves[MOST_PLACES + 1]) {
    size_t count = 0;
    for (size_t i = 0; level && i < level->leaf_count; i++) {
        size_t at = count;
        for (; at && leaves[at - 1]->volume < level->leaves[i].volume; at--) {
            leaves[at] = leaves[at - 1];
        }
        leaves[at] = &level->leaves[i];
        count += count < MOST_PLACES;
    }
    return count;
}

void nrm_place_indoors(const nrm_level *level, const scene *world, camera *view) {
    const nrm_level_leaf *leaves[MOST_PLACES + 1];
    const size_t count = largest_leaves(level, leaves);
    const camera_axes axes = view->level;
    double best = -1;
    nrm_camera_place(view, (nrm_vector){0, 0, 0}, nrm_scale(axes.back, -to_target));
    for (size_t place = 0; place < (count ? count : 1); place++) {
        const nrm_vector eye = count ? scene_point(world, nrm_leaf_centre(level, leaves[place]))
                                     : (nrm_vector){0, 0, 0};
        ring round;
        look_round(world, &axes, eye, &round);
        for (size_t i = 0; i < RAYS && nrm_length(eye) < 2; i++) {
            if (breadth(&round, i) > best) {
                best = breadth(&round, i);
                const nrm_vector ahead = nrm_add_scaled(nrm_scale(axes.right, round.rays[i].x),
                                                        axes.back, round.rays[i].z);
                nrm_camera_place(view, eye, nrm_add_scaled(eye, ahead, to_target));
            }
        }
    }
}
