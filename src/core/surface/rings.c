/* The tips round each site, and which of them share an edge. */
#include "src/core/surface/rings.h"

typedef struct linking {
    const nrm_fans *fans;
    nrm_rings *rings;
    uint32_t *tips, *listed; /* of all parts, as are the next two */
    int8_t *hops;
    uint8_t *kinds;
    size_t *largest; /* of each part's rings */
} linking;

static size_t count_below(const uint32_t values[], size_t count, size_t bound) {
    uint32_t below = 0;
    for (size_t i = 0; i < count; i++) {
        below += values[i] < (uint32_t)bound;
    }
    return below;
}

/* A counting sort of the tips in `listed`, or else of all. Returns the size of the largest ring. */
static inline size_t sort_tips(const nrm_rings *rings, const uint32_t sites[],
                               const uint32_t listed[]) {
    size_t count = rings->place_count;
    size_t site_count = nrm_range_size(rings->sites);
    size_t first = rings->sites.begin;
    uint32_t *restrict starts = memset(rings->starts, 0, (site_count + 2) * sizeof *starts);
    uint32_t *restrict tips = rings->tips;
    _Pragma("GCC unroll 4") for (size_t i = 0; i < count; i++) {
        starts[sites[listed ? listed[i] : i] - first + 2]++;
    }
    uint32_t largest = 0;
    for (uint32_t site = 0, total = 0; site < site_count; site++) {
        largest = starts[site + 2] > largest ? starts[site + 2] : largest;
        starts[site + 2] = total += starts[site + 2];
    }
    _Pragma("GCC unroll 4") for (size_t i = 0; i < count; i++) {
        uint32_t tip = listed ? listed[i] : (uint32_t)i;
        tips[starts[sites[tip] - first + 1]++] = tip;
    }
    return largest;
}

static size_t sort_share(const void *context, size_t part) {
    const linking *work = context;
    const uint32_t *sites = work->fans->tip_sites;
    size_t tip_count = work->fans->chart.tip_count;
    nrm_rings rings = work->rings[part];
    bool is_last = rings.sites.end == work->fans->site_count;
    rings.first_place = rings.sites.begin ? count_below(sites, tip_count, rings.sites.begin) : 0;
    rings.place_count =
        (is_last ? tip_count : count_below(sites, tip_count, rings.sites.end)) - rings.first_place;
    rings.tips = work->tips + rings.first_place;
    rings.hops = work->hops + rings.first_place + part * NRM_SMALL_RING;
    rings.kinds = work->kinds + rings.first_place + part * NRM_SMALL_RING;
    if (rings.place_count == tip_count) {
        work->largest[part] = sort_tips(&rings, sites, NULL);
    } else {
        uint32_t *restrict listed = work->listed + rings.first_place;
        for (size_t tip = 0, count = 0; count < rings.place_count; tip++) {
            listed[count] = (uint32_t)tip;
            count += sites[tip] - rings.sites.begin < nrm_range_size(rings.sites);
        }
        work->largest[part] = sort_tips(&rings, sites, listed);
    }
    work->rings[part] = rings;
    return 0;
}

void nrm_refresh_kinds(const nrm_chart *chart, const nrm_rings *rings) {
    for (size_t first = 0; first < rings->place_count; first += sizeof(uint64_t)) {
        uint64_t marks = nrm_eight_kinds(rings, first) & NRM_EACH_BYTE * NRM_UNMAPPED;
        for (size_t place = first;
             marks && place < first + sizeof marks && place < rings->place_count; place++) {
            rings->kinds[place] = chart->kinds[rings->tips[place] / 3];
        }
    }
}

static inline unsigned table_bits(size_t size) {
    return size <= 8 ? 5 : 66 - (unsigned)__builtin_clzll(size - 1);
}

static inline size_t slot_of(uint32_t site, unsigned bits) {
    return site * UINT64_C(0x9E3779B97F4A7C15) >> (64 - bits);
}

/* Where more than two triangles meet in an edge, they pair off in their order, as in MikkTSpace.
 * The edges of a collapsed triangle match nothing. */
static void link_any(const nrm_fans *fans, const uint32_t tips[], size_t size, uint32_t onward[]) {
    const uint32_t *sites = fans->tip_sites;
    const uint8_t *kinds = fans->chart.kinds;
    unsigned bits = table_bits(size);
    uint32_t *heads = memset(onward + size, 0xFF, sizeof *heads << bits);
    uint32_t *links = heads + ((size_t)1 << bits);
    for (size_t i = size; i-- > 0;) {
        if (!(kinds[tips[i] / 3] & NRM_COLLAPSED)) {
            uint32_t *head = &heads[slot_of(sites[nrm_next_tip(tips[i])], bits)];
            links[i] = *head;
            *head = (uint32_t)i;
        }
    }
    for (size_t i = 0; i < size; i++) {
        uint32_t behind = sites[nrm_previous_tip(tips[i])];
        uint32_t *link = &heads[slot_of(behind, bits)];
        while (*link != NRM_NONE && sites[nrm_next_tip(tips[*link])] != behind) {
            link = &links[*link];
        }
        onward[i] = (uint32_t)i;
        if (*link != NRM_NONE && !(kinds[tips[i] / 3] & NRM_COLLAPSED)) {
            onward[i] = *link;
            *link = links[*link];
        }
    }
}

uint32_t *nrm_ring_links(const nrm_fans *fans, const nrm_rings *rings, nrm_range ring) {
    size_t size = nrm_range_size(ring);
    const int8_t *hops = rings->hops + ring.begin;
    if (size > 0 && hops[0] == NRM_TANGLED) {
        link_any(fans, rings->tips + ring.begin, size, rings->scratch);
        return rings->scratch;
    }
    for (size_t place = 0; place < size; place++) {
        rings->scratch[place] = (uint32_t)(place + (size_t)hops[place]);
    }
    return rings->scratch;
}

static void link_sweep(const nrm_fans *fans, const nrm_ring_kernels *kernels, nrm_sweep *sweep,
                       uint8_t *restrict kinds) {
    const uint8_t *triangle_kinds = fans->chart.kinds;
    kernels->find_ends(sweep, fans->tip_sites);
    _Pragma("GCC unroll 4") for (size_t place = 0, size = sweep->size; place < size; place++) {
        kinds[place] = triangle_kinds[sweep->faces[place]];
    }
    for (size_t place = 0; fans->chart.has_collapsed && place < sweep->size; place++) {
        if (kinds[place] & NRM_COLLAPSED) {
            sweep->ahead[place] = NRM_NONE;
            sweep->behind[place] = NRM_NONE - 1;
        }
    }
    kernels->link(sweep);
}

static size_t link_share(const void *context, size_t part) {
    const linking *work = context;
    const nrm_chart *chart = &work->fans->chart;
    const nrm_rings *rings = &work->rings[part];
    const nrm_ring_kernels *kernels = nrm_ring_kernels_of(&chart->welded->call);
    nrm_sweep sweep;
    for (nrm_range rest = {0, nrm_range_size(rings->sites)}; rest.begin < rest.end;) {
        nrm_range ring = nrm_ring_at(rings, rest.begin);
        sweep.hops = rings->hops + ring.begin;
        if (nrm_take_sweep(kernels, rings->starts, rings->tips, &rest, &sweep)) {
            link_sweep(work->fans, kernels, &sweep, rings->kinds + ring.begin);
            continue;
        }
        for (size_t place = ring.begin; place < ring.end; place++) {
            rings->hops[place] = NRM_TANGLED;
            rings->kinds[place] = chart->kinds[rings->tips[place] / 3];
        }
    }
    return 0;
}

bool nrm_link_rings(const nrm_fans *fans, nrm_rings rings[], uint32_t *spare) {
    const nrm_chart *chart = &fans->chart;
    nrm_arena *arena = &chart->welded->arena;
    size_t largest[NRM_THREAD_LIMIT];
    size_t room = chart->tip_count + chart->parts * NRM_SMALL_RING;
    linking work = {fans, rings, .listed = spare, .largest = largest};
    work.tips = nrm_take(arena, chart->tip_count, sizeof *work.tips);
    work.hops = nrm_take(arena, room, sizeof *work.hops);
    work.kinds = nrm_take(arena, room, sizeof *work.kinds);
    uint32_t *starts = nrm_take(arena, fans->site_count + 2 * chart->parts, sizeof *starts);
    if (!work.tips || !work.hops || !work.kinds || !starts) {
        return false;
    }
    for (size_t part = 0; part < chart->parts; part++) {
        nrm_range sites = nrm_share(fans->site_count, NRM_GROUP, chart->parts, part);
        rings[part] = (nrm_rings){.sites = sites, .starts = starts + sites.begin + 2 * part};
    }
    (void)nrm_chart_parallel(chart, sort_share, &work);
    for (size_t part = 0; part < chart->parts; part++) {
        size_t count = ((size_t)1 << table_bits(largest[part])) + 2 * largest[part];
        rings[part].scratch = nrm_take(arena, count, sizeof(uint32_t));
        if (!rings[part].scratch) {
            return false;
        }
    }
    (void)nrm_chart_parallel(chart, link_share, &work);
    return true;
}
