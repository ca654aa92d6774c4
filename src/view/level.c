/* A level's leaves, portals and leak as lines, and what an eye in it cannot see. */
#include "level.h"
#include "src/level/visibility.h"

/* Leaves shrink by this share, so that those that touch keep their own edges. */
static const double leaf_inset = 0.04;

/* Along no edge that a level is likely to have. Each edge of a hull runs along it in just one of
 * its two sides. */
static const nrm_vector oblique = {0.5377, 0.6143, 0.5775};

static const scene_color portal_color = {70, 220, 255};

static nrm_vector corner_of(const nrm_level *level, const nrm_level_polygon *polygon, size_t i) {
    return nrm_get_xyz(level->points, polygon->points.first + i % polygon->points.count);
}

nrm_vector nrm_leaf_centre(const nrm_level *level, const nrm_level_leaf *leaf) {
    nrm_vector sum = {0, 0, 0};
    size_t count = 0;
    for (size_t i = 0; i < leaf->sides.count; i++) {
        const nrm_level_polygon *side = &level->sides[leaf->sides.first + i];
        for (size_t corner = 0; corner < side->points.count; corner++, count++) {
            sum = nrm_add(sum, corner_of(level, side, corner));
        }
    }
    return nrm_divide(sum, (double)count);
}

/* Only counts while the set has no room. Loading checks a level's indices, but not its numbers. */
static void join(const subject *shown, line_set *set, nrm_vector from, nrm_vector to,
                 scene_color first, scene_color last) {
    const scene *world = &shown->scene;
    if (nrm_length(scene_point(world, from)) < 1e3 && nrm_length(scene_point(world, to)) < 1e3) {
        if (set->lines) {
            set->lines[set->count] = (scene_line){
                from,        nrm_divide(nrm_sub(to, from), world->scale), {0, 0, 0}, first, last,
                NRM_NO_INDEX};
        }
        set->count++;
    }
}

/* Hues a golden angle apart, so that leaves with near numbers differ. */
static scene_color color_of_leaf(size_t leaf) {
    uint8_t channels[3];
    for (size_t i = 0; i < 3; i++) {
        channels[i] =
            (uint8_t)(160 + 95 * cos(2.39996 * (double)leaf + 2 * NRM_PI / 3 * (double)i));
    }
    return (scene_color){channels[0], channels[1], channels[2]};
}

static void trace_leaves(const subject *shown, line_set *set) {
    const nrm_level *level = shown->view->level;
    for (size_t number = 0; number < level->leaf_count; number++) {
        const nrm_level_leaf *leaf = &level->leaves[number];
        const nrm_vector pull = nrm_scale(nrm_leaf_centre(level, leaf), leaf_inset);
        const scene_color color = color_of_leaf(number);
        for (size_t i = 0; i < leaf->sides.count; i++) {
            const nrm_level_polygon *side = &level->sides[leaf->sides.first + i];
            for (size_t corner = 0; corner < side->points.count; corner++) {
                const nrm_vector from = corner_of(level, side, corner);
                const nrm_vector to = corner_of(level, side, corner + 1);
                if (nrm_dot(nrm_sub(to, from), oblique) > 0) {
                    join(shown, set, nrm_add_scaled(pull, from, 1 - leaf_inset),
                         nrm_add_scaled(pull, to, 1 - leaf_inset), color, color);
                }
            }
        }
    }
}

static void trace_portals(const subject *shown, line_set *set) {
    const nrm_level *level = shown->view->level;
    for (size_t number = 0; number < level->portal_count; number++) {
        const nrm_level_portal *portal = &level->portals[number];
        for (size_t i = 0; number < portal->opposite && i < portal->polygon.points.count; i++) {
            join(shown, set, corner_of(level, &portal->polygon, i),
                 corner_of(level, &portal->polygon, i + 1), portal_color, portal_color);
        }
    }
}

static scene_color color_on_path(const nrm_level *level, size_t point) {
    const size_t red = 510 * point / (level->leak_count - 1);
    return (scene_color){(uint8_t)(red < 255 ? red : 255), (uint8_t)(red < 255 ? 255 : 510 - red),
                         0};
}

static void trace_leak(const subject *shown, line_set *set) {
    const nrm_level *level = shown->view->level;
    set->on_top = true;
    for (size_t i = 1; i < level->leak_count; i++) {
        join(shown, set, nrm_get_xyz(level->leak, i - 1), nrm_get_xyz(level->leak, i),
             color_on_path(level, i - 1), color_on_path(level, i));
    }
}

static void count_and_trace(io_call *call, const subject *shown, line_set *set,
                            void (*trace)(const subject *, line_set *)) {
    trace(shown, set);
    set->lines = nrm_new_array(call, set->count, sizeof *set->lines);
    set->unthinned_count = set->count;
    set->count = 0;
    if (set->lines) {
        trace(shown, set);
    }
}

void nrm_leaf_lines(io_call *call, const subject *shown, line_set *set) {
    count_and_trace(call, shown, set, trace_leaves);
}

void nrm_portal_lines(io_call *call, const subject *shown, line_set *set) {
    count_and_trace(call, shown, set, trace_portals);
}

void nrm_leak_lines(io_call *call, const subject *shown, line_set *set) {
    count_and_trace(call, shown, set, trace_leak);
}

/* A wall blocks sight from both sides, so from a leaf its back must hide what was culled behind it.
 * Parallel lines of sight do not start at the eye, so they have no leaf. */
void nrm_cull(const nrm_view_options *view, const camera *from, bool *culled, drawing *shown,
              nrm_view_report *report) {
    const scene *world = shown->scene;
    const nrm_level *level = view->level;
    const nrm_vector seen =
        nrm_add_scaled(from->target, nrm_camera_axes(from).back, from->distance);
    double eye[3];
    nrm_set_xyz(eye, 0, nrm_add_scaled(world->origin, seen, world->scale));
    const bool within = !from->orthographic && is_in_box(level, eye);
    report->leaf = within ? nrm_level_leaf_at(level, eye) : NRM_LEVEL_OUTSIDE;
    shown->backs = report->leaf != NRM_LEVEL_OUTSIDE || shown->look == LOOK_FAULTS ? BACKS_DRAWN
                   : within ? BACKS_BY_MATERIAL
                            : BACKS_CULLED;
    shown->culled = culled;
    for (size_t i = 0; i < world->range_count; i++) {
        const scene_range *range = &world->ranges[i];
        culled[i] = !view->unculled && !nrm_level_sees_group(level, report->leaf, range->group);
        report->culled_triangles += culled[i] ? range->count : 0;
    }
}
