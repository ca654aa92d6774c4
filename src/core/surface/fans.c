/* Joins the tips round each site into fans. A place is one among the tips sorted by site. */
#include "src/core/surface/fans.h"

/* Marks the first tip of a fan, among the tips in order. */
#define OPENS_FAN (UINT32_C(1) << 31)

/* Links that lead to no tip. */
#define UNMATCHED NRM_NONE
#define TAKEN (NRM_NONE - 1)

typedef struct joining {
    nrm_fans *fans;
    nrm_topology rings;
    /* For each place: that of the tip whose first edge is this one's last, reversed. */
    uint32_t *onward;
    uint32_t *ordered;
    uint32_t *starts;
    uint32_t *scratch[NRM_THREAD_LIMIT];
    size_t *first_fans; /* of each part */
} joining;

static nrm_range sites_of(const joining *work, size_t part) {
    return nrm_share(work->fans->site_count, NRM_GROUP, work->fans->chart.parts, part);
}

static inline unsigned table_bits(size_t size) {
    return size <= 8 ? 5 : 66 - (unsigned)__builtin_clzll(size - 1);
}

static inline size_t slot_of(uint32_t site, unsigned bits) {
    return site * UINT64_C(0x9E3779B97F4A7C15) >> (64 - bits);
}

/* Where more than two triangles meet in an edge, they pair off in their order, as in MikkTSpace. */
static inline void link_ring(const joining *work, nrm_range ring, unsigned bits,
                             uint32_t *restrict scratch) {
    const uint32_t *sites = work->fans->tip_sites;
    const uint8_t *kinds = work->fans->chart.kinds;
    const uint32_t *tips = work->rings.vertex_corners + ring.begin;
    uint32_t *onward = work->onward + ring.begin;
    size_t size = nrm_range_size(ring);
    uint32_t *heads = memset(scratch, 0xFF, sizeof *heads << bits);
    uint32_t *ends = heads + ((size_t)1 << bits);
    uint32_t *links = ends + size;
    for (size_t i = size; i-- > 0;) {
        onward[i] = UNMATCHED;
        if (!(kinds[tips[i] / 3] & NRM_COLLAPSED)) {
            onward[i] = sites[nrm_previous_tip(tips[i])];
            ends[i] = sites[nrm_next_tip(tips[i])];
            links[i] = heads[slot_of(ends[i], bits)];
            heads[slot_of(ends[i], bits)] = (uint32_t)i;
        }
    }
    for (size_t i = 0; i < size; i++) {
        uint32_t *link = &heads[slot_of(onward[i], bits)];
        while (*link != NRM_NONE && ends[*link] != onward[i]) {
            link = &links[*link];
        }
        onward[i] = *link;
        if (*link != NRM_NONE) {
            *link = links[*link];
        }
    }
}

static size_t link_share(const void *context, size_t part) {
    const joining *work = context;
    nrm_range sites = sites_of(work, part);
    for (size_t site = sites.begin; site < sites.end; site++) {
        nrm_range ring = nrm_corners_at(&work->rings, site);
        if (nrm_range_size(ring) <= 8) {
            link_ring(work, ring, table_bits(8), work->scratch[part]);
        } else {
            link_ring(work, ring, table_bits(nrm_range_size(ring)), work->scratch[part]);
        }
    }
    return 0;
}

/* ---- Unmapped triangles ---- */

/* Carries an orientation from a tip one way round its site, as far as it is welcome. */
static void carry(uint8_t kinds[], const uint32_t steps[], bool visited[], uint32_t tip) {
    uint8_t orientation = kinds[tip / 3] & NRM_FACE_MIRRORED;
    for (tip = steps[tip]; tip != NRM_NONE && !visited[tip]; tip = steps[tip]) {
        uint8_t *kind = &kinds[tip / 3];
        if ((*kind & (NRM_UNMAPPED | NRM_REACHED)) == NRM_UNMAPPED) {
            *kind = NRM_UNMAPPED | NRM_REACHED | orientation;
        }
        if ((*kind & NRM_FACE_MIRRORED) != orientation) {
            break;
        }
        visited[tip] = true;
    }
}

/* Each takes the orientation of the first fan to reach it, so this cannot be shared out. */
static bool orient_unmapped(const joining *work) {
    const nrm_chart *chart = &work->fans->chart;
    nrm_arena *arena = &chart->welded->arena;
    nrm_arena mark = *arena;
    uint32_t *forward = nrm_take_filled(arena, 2 * chart->tip_count, sizeof *forward, 0xFF);
    bool *visited = nrm_take_filled(arena, chart->tip_count, sizeof *visited, 0);
    if (!forward || !visited) {
        return false;
    }
    uint32_t *backward = forward + chart->tip_count;
    for (size_t site = 0; site < work->fans->site_count; site++) {
        nrm_range ring = nrm_corners_at(&work->rings, site);
        const uint32_t *tips = work->rings.vertex_corners;
        for (size_t place = ring.begin; place < ring.end; place++) {
            if (work->onward[place] != UNMATCHED) {
                forward[tips[place]] = tips[ring.begin + work->onward[place]];
                backward[forward[tips[place]]] = tips[place];
            }
        }
    }
    for (uint32_t tip = 0; tip < chart->tip_count; tip++) {
        if (!visited[tip] && !(chart->kinds[tip / 3] & (NRM_UNMAPPED | NRM_COLLAPSED))) {
            visited[tip] = true;
            carry(chart->kinds, backward, visited, tip);
            carry(chart->kinds, forward, visited, tip);
        }
    }
    nrm_arena_rewind(arena, &mark);
    return true;
}

/* ---- Putting fans in order ---- */

typedef struct ring {
    const uint32_t *tips;
    const uint8_t *kinds;
    uint32_t *onward;
    size_t size;
} ring;

static inline uint8_t kind_at(const ring *round, size_t i) {
    return round->kinds[round->tips[i] / 3];
}

/* The usual ring is one closed fan. */
static inline bool order_closed(const ring *round, uint32_t ordered[]) {
    uint32_t at = 0;
    uint8_t differences = 0;
    for (size_t i = 0; i < round->size; i++) {
        ordered[i] = round->tips[at];
        differences |= kind_at(round, at) ^ kind_at(round, 0);
        at = round->onward[at];
        if (at == UNMATCHED || (at == 0) != (i + 1 == round->size)) {
            return false;
        }
    }
    ordered[0] |= OPENS_FAN;
    return !(differences & NRM_FACE_MIRRORED);
}

/* Writes the fan that has tip `member`, and returns where the next goes. */
static uint32_t *order_fan(const ring *round, const uint32_t backward[], uint32_t member,
                           uint32_t *ordered) {
    uint32_t at = member;
    while (backward[at] != UNMATCHED && backward[at] != member) {
        at = backward[at];
    }
    uint32_t mark = OPENS_FAN;
    for (; at != UNMATCHED && round->onward[at] != TAKEN; mark = 0) {
        uint32_t next = round->onward[at];
        *ordered++ = round->tips[at] | mark;
        round->onward[at] = TAKEN;
        at = next;
    }
    return ordered;
}

/* Collapsed tips, which add nothing, go with the first fan. */
static uint32_t *order_collapsed(const ring *round, uint32_t *ordered) {
    for (size_t i = 0; i < round->size; i++) {
        if (kind_at(round, i) & NRM_COLLAPSED) {
            *ordered++ = round->tips[i];
        }
    }
    return ordered;
}

/* Returns the number of fans. */
static size_t order_ring(const ring *round, uint32_t backward[], uint32_t *ordered) {
    memset(backward, 0xFF, round->size * sizeof *backward);
    for (uint32_t i = 0; i < round->size; i++) {
        uint32_t next = round->onward[i];
        if (next != UNMATCHED &&
            !((kind_at(round, i) ^ kind_at(round, next)) & NRM_FACE_MIRRORED)) {
            backward[next] = i;
        } else {
            round->onward[i] = UNMATCHED;
        }
    }
    size_t count = 0;
    for (uint32_t i = 0; i < round->size; i++) {
        if (round->onward[i] != TAKEN && !(kind_at(round, i) & NRM_COLLAPSED)) {
            ordered = order_fan(round, backward, i, ordered);
            ordered = count++ == 0 ? order_collapsed(round, ordered) : ordered;
        }
    }
    if (count == 0) {
        order_collapsed(round, ordered);
        *ordered |= OPENS_FAN;
    }
    return count > 0 ? count : 1;
}

static size_t order_share(const void *context, size_t part) {
    const joining *work = context;
    nrm_range sites = sites_of(work, part);
    size_t count = 0;
    if (!work->fans->chart.has_unmapped) {
        link_share(context, part);
    }
    for (size_t site = sites.begin; site < sites.end; site++) {
        nrm_range places = nrm_corners_at(&work->rings, site);
        ring round = {work->rings.vertex_corners + places.begin, work->fans->chart.kinds,
                      work->onward + places.begin, nrm_range_size(places)};
        uint32_t *ordered = work->ordered + places.begin;
        if (round.size > 0) {
            count += order_closed(&round, ordered)
                         ? 1
                         : order_ring(&round, work->scratch[part], ordered);
        }
    }
    work->first_fans[part + 1] = count;
    return count;
}

static size_t number_share(const void *context, size_t part) {
    const joining *work = context;
    nrm_range sites = sites_of(work, part);
    uint32_t *restrict ordered = work->ordered;
    uint32_t *restrict starts = work->starts;
    uint32_t *restrict tip_fans = work->fans->tip_fans;
    size_t first = work->rings.vertex_starts[sites.begin];
    size_t fan = work->first_fans[part + 1] - 1;
    for (size_t place = work->rings.vertex_starts[sites.end]; place-- > first;) {
        uint32_t tip = ordered[place];
        ordered[place] = tip & ~OPENS_FAN;
        tip_fans[tip & ~OPENS_FAN] = (uint32_t)fan;
        starts[fan] = (uint32_t)place;
        fan -= tip / OPENS_FAN;
    }
    return 0;
}

static bool take_scratch(joining *work, nrm_arena *arena) {
    for (size_t part = 0; part < work->fans->chart.parts; part++) {
        nrm_range sites = sites_of(work, part);
        size_t most = 0;
        for (size_t site = sites.begin; site < sites.end; site++) {
            size_t size = nrm_range_size(nrm_corners_at(&work->rings, site));
            most = size > most ? size : most;
        }
        work->scratch[part] =
            nrm_take(arena, ((size_t)1 << table_bits(most)) + 2 * most, sizeof(uint32_t));
        if (!work->scratch[part]) {
            return false;
        }
    }
    return true;
}

bool nrm_find_fans(nrm_fans *fans) {
    const nrm_chart *chart = &fans->chart;
    nrm_arena *arena = &chart->welded->arena;
    nrm_mesh triangles = nrm_triangles(fans->tip_sites, chart->tip_count / 3, fans->site_count);
    size_t first_fans[NRM_THREAD_LIMIT + 1] = {0};
    joining work = {.fans = fans, .first_fans = first_fans};
    work.onward = nrm_take(arena, chart->tip_count, sizeof *work.onward);
    work.ordered = nrm_take(arena, chart->tip_count, sizeof *work.ordered);
    if (!work.onward || !work.ordered ||
        !nrm_topology_create(&work.rings, &triangles, nrm_arena_allocator(arena)) ||
        !take_scratch(&work, arena)) {
        return false;
    }
    if (chart->has_unmapped) {
        (void)nrm_chart_parallel(chart, link_share, &work);
        if (!orient_unmapped(&work)) {
            return false;
        }
    }
    fans->count = nrm_chart_parallel(chart, order_share, &work);
    for (size_t part = 0; part < chart->parts; part++) {
        first_fans[part + 1] += first_fans[part];
    }
    fans->tips = work.ordered;
    fans->tip_fans = work.onward; /* which has served */
    fans->starts = work.starts = nrm_take(arena, fans->count + 1, sizeof *work.starts);
    if (!work.starts) {
        return false;
    }
    work.starts[fans->count] = (uint32_t)chart->tip_count;
    (void)nrm_chart_parallel(chart, number_share, &work);
    return true;
}
