/* Merges the openings between each pair of clusters into doors. */
#include "doors.h"

#include <stdlib.h>

typedef struct crossing {
    uint32_t clusters[2]; /* in front and behind */
    const opening *gap;
} crossing;

/* Equal for openings in one plane between the same clusters. */
static int compare_places(const crossing *a, const crossing *b) {
    const uint32_t first[] = {a->clusters[0], a->clusters[1], a->gap->node};
    const uint32_t second[] = {b->clusters[0], b->clusters[1], b->gap->node};
    size_t i = 0;
    while (i < 2 && first[i] == second[i]) {
        i++;
    }
    return (first[i] > second[i]) - (first[i] < second[i]);
}

static int compare_crossings(const void *first, const void *second) {
    const crossing *a = first;
    const crossing *b = second;
    const int order = compare_places(a, b);
    return order ? order : (a->gap > b->gap) - (a->gap < b->gap);
}

static crossing *list_crossings(nrm_space *space, size_t *count) {
    crossing *all = TAKE(&space->scratch, space->opening_count, crossing);
    *count = 0;
    for (size_t i = 0; i < space->opening_count; i++) {
        const opening *gap = &space->openings[i];
        const crossing found = {
            {space->cells[gap->ends[0]].cluster, space->cells[gap->ends[1]].cluster}, gap};
        if (found.clusters[0] != found.clusters[1] && found.clusters[0] != NONE &&
            found.clusters[1] != NONE) {
            all[(*count)++] = found;
        }
    }
    qsort(all, *count, sizeof *all, compare_crossings);
    return all;
}

static door make_door(pool *memory, polygon shape, plane ground, uint32_t from, uint32_t to) {
    door result = {.shape = shape, .ground = ground, .from = from, .to = to};
    nrm_plane_axes(ground.normal, result.axes);
    if (shape.count > MOST_DOOR_POINTS) {
        const window bounds = window_round(&result, shape);
        result.shape = nrm_span_plane(memory, ground);
        for (size_t i = 0; i < DIRECTIONS; i++) {
            result.shape =
                nrm_clip(memory, result.shape, window_side(&result, &bounds, i), ROUNDING);
        }
    }
    return result;
}

static door_graph sorted_by_cluster(nrm_space *space, const door *doors, size_t count) {
    const size_t clusters = space->level.cluster_count;
    const door_graph graph = {TAKE(&space->scratch, count, door), count,
                              TAKE_ZEROED(&space->scratch, clusters + 2, size_t)};
    for (size_t i = 0; i < count; i++) {
        graph.starts[doors[i].from + 2]++;
    }
    for (size_t i = 0; i < clusters; i++) {
        graph.starts[i + 2] += graph.starts[i + 1];
    }
    for (size_t i = 0; i < count; i++) {
        graph.doors[graph.starts[doors[i].from + 1]++] = doors[i];
    }
    return graph;
}

door_graph nrm_find_doors(nrm_space *space) {
    pool *memory = &space->scratch;
    size_t total;
    const crossing *all = list_crossings(space, &total);
    door *doors = TAKE(memory, 2 * total, door);
    size_t count = 0;
    for (size_t i = 0; i < total;) {
        const uint32_t *pair = all[i].clusters;
        const plane ground = space->cells[all[i].gap->node].ground;
        polygon shape = all[i].gap->shape;
        double area = nrm_polygon_area(shape, ground.normal);
        /* Two windows in one wall stay two doors. */
        for (i++; i < total && compare_places(&all[i - 1], &all[i]) == 0; i++) {
            const polygon both = nrm_join_polygons(memory, shape, all[i].gap->shape, ground.normal);
            area += nrm_polygon_area(all[i].gap->shape, ground.normal);
            if (nrm_polygon_area(both, ground.normal) > 3 * area) {
                break;
            }
            shape = both;
        }
        doors[count++] = make_door(memory, shape, ground, pair[1], pair[0]);
        doors[count++] = make_door(memory, nrm_reverse_polygon(memory, shape), flipped(ground),
                                   pair[0], pair[1]);
    }
    return sorted_by_cluster(space, doors, count);
}
