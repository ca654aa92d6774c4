/* Finds the components of a surface, which of them are closed, and their volumes. */
#include "src/core/split/components.h"

#include "kernels/vector.h"
#include "src/support/sets.h"

/* A volume is noise within this part of its bulk. */
#define NOISE 0x1p-40

/* Whether a face has shrunk to one edge or to a point, and so has no winding. */
static bool is_collapsed(const nrm_topology *topology, size_t face) {
    nrm_range corners = nrm_face_corners(topology, face);
    size_t edges = 0;
    for (size_t i = corners.begin; i < corners.end; i++) {
        edges += topology->corners[i] != topology->corners[nrm_corner_after(corners, i, 1)];
    }
    return edges < 3;
}

static void join_faces(nrm_components *components, const nrm_entry pair[2]) {
    const nrm_topology *topology = &components->welded->topology;
    uint32_t a = 2 * nrm_spoke_face(topology, pair[0]);
    uint32_t b = 2 * nrm_spoke_face(topology, pair[1]);
    bool disagree = nrm_spoke_arrives(pair[0]) == nrm_spoke_arrives(pair[1]);
    nrm_unite(components->sides, a, b + disagree);
    nrm_unite(components->sides, a + 1, b + !disagree);
    components->inconsistent_edges += disagree;
}

/* A face without area takes a neighbour's vertices when hard edges are split. That it has them is
 * thus no evidence that either is wound the wrong way. */
static bool belong_together(const nrm_welded *welded, const nrm_entry pair[2]) {
    return nrm_spoke_arrives(pair[0]) != nrm_spoke_arrives(pair[1]) ||
           (nrm_has_area(welded, nrm_spoke_face(&welded->topology, pair[0])) &&
            nrm_has_area(welded, nrm_spoke_face(&welded->topology, pair[1])));
}

/* Of more than two faces on a welded edge, joins any two that have its vertices to themselves, and
 * then the last two with area. Solids that touch thus stay apart, and each stays whole. */
static void join_crowded_edge(nrm_components *components, nrm_entry spokes[], size_t count) {
    const nrm_welded *welded = components->welded;
    const nrm_topology *topology = &welded->topology;
    for (size_t i = 0; i < count; i++) {
        uint32_t here = nrm_spoke_corner(spokes[i]);
        uint32_t there = nrm_spoke_arrives(spokes[i]) ? nrm_previous_corner(topology, here)
                                                      : nrm_next_corner(topology, here);
        spokes[i].key =
            (uint64_t)welded->corner_vertices[here] << 32 | welded->corner_vertices[there];
    }
    nrm_sort(spokes, count);
    size_t left = 0;
    for (size_t begin = 0, end; begin < count; begin = end) {
        end = nrm_run_end(spokes, begin, count);
        if (end - begin == 2 && belong_together(welded, spokes + begin)) {
            join_faces(components, spokes + begin);
            continue;
        }
        for (size_t i = begin; i < end; i++) {
            spokes[left] = spokes[i];
            left += nrm_has_area(welded, nrm_spoke_face(topology, spokes[i]));
        }
    }
    if (left == 2) {
        join_faces(components, spokes);
    }
}

typedef void edge_visitor(nrm_components *components, nrm_entry spokes[], size_t count);

static void join_edge(nrm_components *components, nrm_entry spokes[], size_t count) {
    if (count == 2) {
        join_faces(components, spokes);
    } else if (count > 2) {
        join_crowded_edge(components, spokes, count);
    }
}

/* A component is closed if it runs along every edge as often one way as the other. */
static void find_openings(nrm_components *components, nrm_entry spokes[], size_t count) {
    const nrm_topology *topology = &components->welded->topology;
    for (size_t i = 0; i < count; i++) {
        spokes[i].key = components->numbers[nrm_spoke_face(topology, spokes[i])];
    }
    nrm_sort(spokes, count);
    for (size_t begin = 0, end; begin < count; begin = end) {
        end = nrm_run_end(spokes, begin, count);
        size_t arriving = 0;
        for (size_t i = begin; i < end; i++) {
            arriving += nrm_spoke_arrives(spokes[i]) !=
                        nrm_is_contrary(components, nrm_spoke_face(topology, spokes[i]));
        }
        components->all[spokes[begin].key].is_open |= 2 * arriving != end - begin;
    }
}

/* Visits each edge of the pending points once, with the faces on it that have a winding. A point
 * stays pending if it has an edge without exactly two, for only such an edge can be an opening. */
static void visit_edges(nrm_components *components, bool pending[], nrm_entry spokes[],
                        edge_visitor *visit) {
    const nrm_topology *topology = &components->welded->topology;
    for (size_t point = 0; point < topology->vertex_count; point++) {
        if (!pending[point]) {
            continue;
        }
        pending[point] = false;
        size_t listed = nrm_list_spokes(topology, point, point, spokes);
        size_t count = 0;
        for (size_t i = 0; i < listed; i++) {
            spokes[count] = spokes[i];
            count += components->numbers[nrm_spoke_face(topology, spokes[i])] != NRM_NONE;
        }
        for (size_t begin = 0, end; begin < count; begin = end) {
            end = nrm_run_end(spokes, begin, count);
            pending[point] |= end - begin != 2;
            visit(components, spokes + begin, end - begin);
        }
    }
}

static bool number_components(nrm_components *components) {
    size_t face_count = components->welded->plain.face_count;
    const uint32_t *sides = components->sides;
    uint32_t *numbers = components->numbers;
    for (size_t face = 0; face < face_count; face++) {
        size_t first = sides[2 * face] / 2;
        if (numbers[face] != NRM_NONE) {
            numbers[face] = first == face ? (uint32_t)components->count++ : numbers[first];
        }
    }
    components->all =
        nrm_take(&components->welded->arena, components->count, sizeof(nrm_component));
    if (!components->all) {
        return false;
    }
    for (size_t i = 0; i < components->count; i++) {
        components->all[i] = (nrm_component){.first_face = NRM_NONE};
    }
    for (size_t face = face_count; face-- > 0;) {
        if (numbers[face] != NRM_NONE) {
            nrm_component *component = &components->all[numbers[face]];
            components->links[face] = component->first_face;
            component->first_face = (uint32_t)face;
            component->is_unorientable = sides[2 * face] == sides[2 * face + 1];
        }
    }
    return true;
}

/* A position that is not finite leaves a hole. */
static void find_bounds(const nrm_components *components, nrm_component *component) {
    const nrm_welded *welded = components->welded;
    nrm_vector least = {DBL_MAX, DBL_MAX, DBL_MAX};
    nrm_vector greatest = nrm_scale(least, -1);
    for (uint32_t face = component->first_face; face != NRM_NONE; face = components->links[face]) {
        nrm_range corners = nrm_face_corners(&welded->topology, face);
        for (size_t corner = corners.begin; corner < corners.end; corner++) {
            nrm_vector at = nrm_corner_position(welded, corner);
            if (!nrm_is_finite(at)) {
                component->is_open = true;
                continue;
            }
            least = (nrm_vector){fmin(least.x, at.x), fmin(least.y, at.y), fmin(least.z, at.z)};
            greatest = (nrm_vector){nrm_larger(greatest.x, at.x), nrm_larger(greatest.y, at.y),
                                    nrm_larger(greatest.z, at.z)};
        }
    }
    component->least = least;
    component->greatest = greatest;
    nrm_vector half = nrm_sub(nrm_scale(greatest, 0.5), nrm_scale(least, 0.5));
    component->scale = nrm_rescaling(nrm_largest_component(half));
}

/* A warped polygon is taken as a fan about its mean, so that its first corner does not matter.
 * Positions count from the component's own corner, so that the origin does not either. */
static void add_face(const nrm_components *components, nrm_component *component, size_t face) {
    const nrm_welded *welded = components->welded;
    nrm_range corners = nrm_face_corners(&welded->topology, face);
    nrm_vector first = nrm_corner_position(welded, corners.begin);
    nrm_vector previous = {0, 0, 0};
    nrm_vector spokes = previous;
    nrm_vector cross = previous;
    for (size_t corner = corners.begin + 1; corner < corners.end; corner++) {
        nrm_vector spoke =
            nrm_scale(nrm_sub(nrm_corner_position(welded, corner), first), component->scale);
        cross = nrm_add(cross, nrm_cross(previous, spoke));
        spokes = nrm_add(spokes, spoke);
        previous = spoke;
    }
    nrm_vector mean = nrm_add(nrm_scale(nrm_sub(first, component->least), component->scale),
                              nrm_divide(spokes, (double)nrm_range_size(corners)));
    double sign = nrm_is_contrary(components, face) ? -1 : 1;
    component->vote += sign * nrm_length(cross);
    component->volume += sign * nrm_dot(mean, cross);
    component->bulk += nrm_length(mean) * nrm_length(cross);
}

static void measure(const nrm_components *components, nrm_component *component) {
    const nrm_welded *welded = components->welded;
    find_bounds(components, component);
    for (uint32_t face = component->first_face; face != NRM_NONE; face = components->links[face]) {
        if (nrm_has_area(welded, face)) {
            add_face(components, component, face);
        }
    }
    bool encloses = !component->is_open && !component->is_unorientable &&
                    fabs(component->volume) > NOISE * component->bulk;
    component->volume *= !encloses ? 0 : welded->call.options.clockwise ? -1 : 1;
}

bool nrm_find_components(nrm_components *components, nrm_welded *welded) {
    nrm_arena *arena = &welded->arena;
    size_t face_count = welded->plain.face_count;
    *components = (nrm_components){.welded = welded,
                                   .sides = nrm_take(arena, face_count, 2 * sizeof(uint32_t)),
                                   .numbers = nrm_take(arena, face_count, sizeof(uint32_t)),
                                   .links = nrm_take(arena, face_count, sizeof(uint32_t))};
    if (!components->sides || !components->numbers || !components->links ||
        !nrm_find_rings(welded)) {
        return false;
    }
    nrm_entry *spokes =
        nrm_take_spokes(arena, &welded->topology, (nrm_range){0, welded->plain.vertex_count});
    bool *pending = nrm_take_filled(arena, welded->topology.vertex_count, sizeof *pending, true);
    if (!spokes || !pending) {
        return false;
    }
    for (size_t face = 0; face < face_count; face++) {
        components->numbers[face] = is_collapsed(&welded->topology, face) ? NRM_NONE : 0;
    }
    nrm_count_up(components->sides, 2 * face_count);
    visit_edges(components, pending, spokes, join_edge);
    nrm_flatten(components->sides, 2 * face_count);
    if (!number_components(components)) {
        return false;
    }
    visit_edges(components, pending, spokes, find_openings);
    for (size_t i = 0; i < components->count; i++) {
        measure(components, &components->all[i]);
    }
    return true;
}
