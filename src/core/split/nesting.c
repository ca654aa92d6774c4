/* Finds which closed components lie inside others. Each has a probe, one of its corners, and a ray
 * from there along z counts how often a larger component winds round it. */
#include "kernels/vector.h"
#include "src/core/split/components.h"
#include "src/support/sets.h"

/* A k-d tree of components by their probes: the middle of each range parts the rest of it. */
typedef struct probe_tree {
    nrm_entry *entries;
    uint8_t *axes; /* for each middle, along which it does */
    size_t count;
    bool is_flat; /* it is searched by columns, so z parts nothing */
} probe_tree;

typedef struct nesting {
    const nrm_components *components;
    uint32_t *hosts;
    nrm_vector *probes; /* for each component */
    int64_t *windings;  /* likewise, of the present host round its probe */
    probe_tree solids;  /* the components with a volume */
    probe_tree guests;  /* those that lie within the present host's bounds */
    uint32_t *found;    /* by the last search */
} nesting;

/* A range of so few is not parted. */
#define LEAF 8
/* Ranges that wait their turn: at most one for each level of the tree. */
#define DEPTH 40

static bool is_below(nrm_vector a, nrm_vector b) {
    return a.x < b.x && a.y < b.y && a.z < b.z;
}

static double along(nrm_vector vector, unsigned axis) {
    return axis == 0 ? vector.x : axis == 1 ? vector.y : vector.z;
}

/* The axis along which the probes spread furthest, measured in their components' sizes. */
static uint8_t widest_axis(const nesting *work, nrm_range range) {
    uint8_t widest = 0;
    double most = 0;
    for (uint8_t axis = 0; axis < 3; axis++) {
        double low = DBL_MAX;
        double high = -DBL_MAX;
        double sizes = 0;
        for (size_t i = range.begin; i < range.end; i++) {
            size_t number = work->solids.entries[i].value;
            const nrm_component *component = &work->components->all[number];
            double place = along(work->probes[number], axis);
            low = place < low ? place : low;
            high = nrm_larger(high, place);
            sizes += along(component->greatest, axis) - along(component->least, axis);
        }
        if (sizes > 0 && (high - low) / sizes > most) {
            most = (high - low) / sizes;
            widest = axis;
        }
    }
    return widest;
}

static void plant_tree(const nesting *work, const probe_tree *tree) {
    nrm_range waiting[DEPTH] = {{0, tree->count}};
    for (size_t depth = 1; depth > 0;) {
        nrm_range range = waiting[--depth];
        if (nrm_range_size(range) <= LEAF) {
            continue;
        }
        size_t middle = range.begin + nrm_range_size(range) / 2;
        /* Sizes halve from level to level, so a flat tree takes x and y in turn. */
        unsigned axis = tree->axes[middle] =
            tree->is_flat ? __builtin_clzl(nrm_range_size(range)) % 2 : widest_axis(work, range);
        for (size_t i = range.begin; i < range.end; i++) {
            tree->entries[i].key = nrm_ordered(along(work->probes[tree->entries[i].value], axis));
        }
        nrm_sort(tree->entries + range.begin, nrm_range_size(range));
        waiting[depth++] = (nrm_range){range.begin, middle};
        waiting[depth++] = (nrm_range){middle + 1, range.end};
    }
}

/* Lists in `found` the components whose probes are from `low` up to, but not at, `high`. */
static size_t search(const nesting *work, const probe_tree *tree, nrm_vector low, nrm_vector high) {
    size_t count = 0;
    nrm_range waiting[DEPTH];
    waiting[0] = (nrm_range){0, tree->count};
    for (size_t depth = 1; depth > 0;) {
        nrm_range range = waiting[--depth];
        if (nrm_range_size(range) > LEAF) {
            size_t middle = range.begin + nrm_range_size(range) / 2;
            unsigned axis = tree->axes[middle];
            double place = along(work->probes[tree->entries[middle].value], axis);
            if (along(low, axis) <= place) {
                waiting[depth++] = (nrm_range){range.begin, middle};
            }
            if (place < along(high, axis)) {
                waiting[depth++] = (nrm_range){middle + 1, range.end};
            }
            range = (nrm_range){middle, middle + 1};
        }
        for (size_t i = range.begin; i < range.end; i++) {
            nrm_vector probe = work->probes[tree->entries[i].value];
            if (low.x <= probe.x && low.y <= probe.y && low.z <= probe.z && is_below(probe, high)) {
                work->found[count++] = (uint32_t)tree->entries[i].value;
            }
        }
    }
    return count;
}

/* How an edge turns about the z axis: a half-open rule, which gives the same answer from either of
 * its faces, so that a ray through an edge or a corner counts once. */
static int crossing(nrm_vector from, nrm_vector to) {
    if ((from.y <= 0) == (to.y <= 0)) {
        return 0;
    }
    double side = from.x * to.y - from.y * to.x;
    return from.y <= 0 ? side > 0 : -(side < 0);
}

static void wind_triangle(const nesting *work, const nrm_vector corners[3],
                          const nrm_component *host, int sign) {
    nrm_vector low = {fmin(corners[0].x, fmin(corners[1].x, corners[2].x)),
                      fmin(corners[0].y, fmin(corners[1].y, corners[2].y)), host->least.z};
    nrm_vector high = {fmax(corners[0].x, fmax(corners[1].x, corners[2].x)),
                       fmax(corners[0].y, fmax(corners[1].y, corners[2].y)), host->greatest.z};
    double scale = host->scale;
    for (size_t i = search(work, &work->guests, low, high); i-- > 0;) {
        size_t guest = work->found[i];
        nrm_vector a = nrm_scale(nrm_sub(corners[0], work->probes[guest]), scale);
        nrm_vector b = nrm_scale(nrm_sub(corners[1], work->probes[guest]), scale);
        nrm_vector c = nrm_scale(nrm_sub(corners[2], work->probes[guest]), scale);
        int turns = crossing(a, b) + crossing(b, c) + crossing(c, a);
        if (turns != 0 && turns * nrm_dot(a, nrm_cross(b, c)) > 0) {
            work->windings[guest] += (int64_t)sign * turns;
        }
    }
}

static void list_guests(nesting *work, const nrm_component *host) {
    work->guests.count = 0;
    for (size_t i = search(work, &work->solids, host->least, host->greatest); i-- > 0;) {
        uint32_t number = work->found[i];
        const nrm_component *guest = &work->components->all[number];
        if (work->hosts[number] == number && is_below(host->least, guest->least) &&
            is_below(guest->greatest, host->greatest)) {
            work->guests.entries[work->guests.count++].value = number;
            work->windings[number] = 0;
        }
    }
    plant_tree(work, &work->guests);
}

static void claim_guests(nesting *work, uint32_t number) {
    const nrm_components *components = work->components;
    const nrm_welded *welded = components->welded;
    const nrm_component *host = &components->all[number];
    list_guests(work, host);
    for (uint32_t face = host->first_face; work->guests.count > 0 && face != NRM_NONE;
         face = components->links[face]) {
        nrm_range corners = nrm_face_corners(&welded->topology, face);
        for (size_t corner = corners.begin + 2; corner < corners.end; corner++) {
            nrm_vector triangle[3] = {nrm_corner_position(welded, corners.begin),
                                      nrm_corner_position(welded, corner - 1),
                                      nrm_corner_position(welded, corner)};
            wind_triangle(work, triangle, host, nrm_is_contrary(components, face) ? -1 : 1);
        }
    }
    for (size_t i = 0; i < work->guests.count; i++) {
        size_t guest = work->guests.entries[i].value;
        work->hosts[guest] = work->windings[guest] != 0 ? number : (uint32_t)guest;
    }
}

uint32_t *nrm_find_hosts(const nrm_components *components) {
    nrm_welded *welded = components->welded;
    size_t count = components->count;
    nrm_entry *entries = nrm_take(&welded->arena, count, 3 * sizeof *entries);
    uint8_t *axes = nrm_take(&welded->arena, count, 2 * sizeof *axes);
    nesting work = {.components = components,
                    .hosts = nrm_take(&welded->arena, count, sizeof(uint32_t)),
                    .probes = nrm_take(&welded->arena, count, sizeof(nrm_vector)),
                    .windings = nrm_take(&welded->arena, count, sizeof(int64_t)),
                    .found = nrm_take(&welded->arena, count, sizeof(uint32_t))};
    if (!entries || !work.hosts || !work.probes || !work.windings || !axes || !work.found) {
        return NULL;
    }
    work.solids = (probe_tree){entries + count, axes, 0, false};
    work.guests = (probe_tree){entries + 2 * count, axes + count, 0, true};
    for (size_t i = 0; i < count; i++) {
        const nrm_component *component = &components->all[i];
        if (component->volume != 0) {
            nrm_range corners = nrm_face_corners(&welded->topology, component->first_face);
            work.probes[i] = nrm_corner_position(welded, corners.begin);
            work.solids.entries[work.solids.count].value = i;
            /* A host begins further left than any of its guests, and so comes before them. */
            entries[work.solids.count++] = (nrm_entry){nrm_ordered(component->least.x), i};
        }
    }
    nrm_sort(entries, work.solids.count);
    plant_tree(&work, &work.solids);
    nrm_count_up(work.hosts, count);
    for (size_t i = 0; i < work.solids.count; i++) {
        if (work.hosts[entries[i].value] == entries[i].value) {
            claim_guests(&work, (uint32_t)entries[i].value);
        }
    }
    return work.hosts;
}
