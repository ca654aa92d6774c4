/* Finds which closed components lie inside others. Each has a probe, one of its corners, and a ray
 * from there along z counts how often a larger component winds round it. */
#include "kernels/vector.h"
#include "src/core/split/components.h"
#include "src/support/sets.h"

typedef struct nesting {
    const nrm_components *components;
    uint32_t *hosts;
    nrm_vector *probes; /* for each component */
    int64_t *windings;  /* likewise, of the present host round its probe */
    size_t count;       /* of components with a volume */
    nrm_entry *by_x;    /* those, by their probes' x */
    size_t guest_count;
    nrm_entry *guests; /* those of them that lie within the present host's bounds */
} nesting;

/* The place of the first entry whose key is at least that of `x`. */
static size_t first_from(const nrm_entry entries[], size_t count, double x) {
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (entries[middle].key < nrm_ordered(x + 0.0)) {
            low = middle + 1;
        } else {
            count = middle;
        }
    }
    return low;
}

static bool is_below(nrm_vector a, nrm_vector b) {
    return a.x < b.x && a.y < b.y && a.z < b.z;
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

static void wind_triangle(const nesting *work, const nrm_vector corners[3], double scale,
                          int sign) {
    double least = fmin(corners[0].x, fmin(corners[1].x, corners[2].x));
    double greatest = fmax(corners[0].x, fmax(corners[1].x, corners[2].x));
    for (size_t i = first_from(work->guests, work->guest_count, least); i < work->guest_count;
         i++) {
        size_t guest = work->guests[i].value;
        if (work->probes[guest].x >= greatest) {
            break;
        }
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
    work->guest_count = 0;
    for (size_t i = first_from(work->by_x, work->count, nextafter(host->least.x, DBL_MAX));
         i < work->count && work->probes[work->by_x[i].value].x < host->greatest.x; i++) {
        size_t number = work->by_x[i].value;
        const nrm_component *guest = &work->components->all[number];
        if (work->hosts[number] == number && is_below(host->least, guest->least) &&
            is_below(guest->greatest, host->greatest)) {
            work->guests[work->guest_count++] = work->by_x[i];
            work->windings[number] = 0;
        }
    }
}

static void claim_guests(nesting *work, uint32_t number) {
    const nrm_components *components = work->components;
    const nrm_welded *welded = components->welded;
    const nrm_component *host = &components->all[number];
    list_guests(work, host);
    for (uint32_t face = host->first_face; work->guest_count > 0 && face != NRM_NONE;
         face = components->links[face]) {
        nrm_range corners = nrm_face_corners(&welded->topology, face);
        for (size_t corner = corners.begin + 2; corner < corners.end; corner++) {
            nrm_vector triangle[3] = {nrm_corner_position(welded, corners.begin),
                                      nrm_corner_position(welded, corner - 1),
                                      nrm_corner_position(welded, corner)};
            wind_triangle(work, triangle, host->scale, nrm_is_contrary(components, face) ? -1 : 1);
        }
    }
    for (size_t i = 0; i < work->guest_count; i++) {
        size_t guest = work->guests[i].value;
        work->hosts[guest] = work->windings[guest] != 0 ? number : (uint32_t)guest;
    }
}

uint32_t *nrm_find_hosts(const nrm_components *components) {
    nrm_welded *welded = components->welded;
    size_t count = components->count;
    nrm_entry *entries = nrm_take(&welded->arena, count, 3 * sizeof *entries);
    nesting work = {.components = components,
                    .hosts = nrm_take(&welded->arena, count, sizeof(uint32_t)),
                    .probes = nrm_take(&welded->arena, count, sizeof(nrm_vector)),
                    .windings = nrm_take(&welded->arena, count, sizeof(int64_t))};
    if (!entries || !work.hosts || !work.probes || !work.windings) {
        return NULL;
    }
    work.by_x = entries + count;
    work.guests = entries + 2 * count;
    for (size_t i = 0; i < count; i++) {
        const nrm_component *component = &components->all[i];
        if (component->volume != 0) {
            nrm_range corners = nrm_face_corners(&welded->topology, component->first_face);
            work.probes[i] = nrm_corner_position(welded, corners.begin);
            work.by_x[work.count] = (nrm_entry){nrm_ordered(work.probes[i].x + 0.0), i};
            /* A host begins further left than any of its guests, and so comes before them. */
            entries[work.count++] = (nrm_entry){nrm_ordered(component->least.x), i};
        }
    }
    nrm_sort(entries, work.count);
    nrm_sort(work.by_x, work.count);
    nrm_count_up(work.hosts, count);
    for (size_t i = 0; i < work.count; i++) {
        if (work.hosts[entries[i].value] == entries[i].value) {
            claim_guests(&work, (uint32_t)entries[i].value);
        }
    }
    return work.hosts;
}
