/* The tips round each site, and which of them share an edge. */
#include "src/core/surface/rings.h"

/* The tips of a small ring are all compared at once. */
#define SMALL 8

typedef struct linking {
    const nrm_fans *fans;
    nrm_rings *rings;
    uint32_t *tips, *onward, *firsts, *lasts; /* of all parts */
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

/* A counting sort of the tips in `listed`. Returns the size of the largest ring. */
static size_t sort_tips(const nrm_rings *rings, const uint32_t sites[], const uint32_t listed[]) {
    size_t count = rings->place_count;
    size_t site_count = nrm_range_size(rings->sites);
    size_t first = rings->sites.begin;
    uint32_t *restrict starts = memset(rings->starts, 0, (site_count + 2) * sizeof *starts);
    uint32_t *restrict tips = rings->tips;
    for (size_t i = 0; i < count; i++) {
        starts[sites[listed[i]] - first + 2]++;
    }
    uint32_t largest = 0;
    for (size_t site = 0; site < site_count; site++) {
        largest = starts[site + 2] > largest ? starts[site + 2] : largest;
        starts[site + 2] += starts[site + 1];
    }
    for (size_t i = 0; i < count; i++) {
        tips[starts[sites[listed[i]] - first + 1]++] = listed[i];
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
    rings.onward = work->onward + rings.first_place;
    rings.kinds = work->kinds + rings.first_place;
    uint32_t *restrict listed = rings.onward;
    for (size_t tip = 0, count = 0; count < rings.place_count; tip++) {
        listed[count] = (uint32_t)tip;
        count += sites[tip] - rings.sites.begin < nrm_range_size(rings.sites);
    }
    work->largest[part] = sort_tips(&rings, sites, listed);
    work->rings[part] = rings;
    return 0;
}

/* For each place, the sites at the ends of its first edge and of its last. Those of a collapsed
 * triangle match nothing. */
static void find_ends(const nrm_fans *fans, const nrm_rings *rings, uint32_t *restrict firsts,
                      uint32_t *restrict lasts) {
    const uint32_t *sites = fans->tip_sites;
    const uint8_t *triangle_kinds = fans->chart.kinds;
    const uint32_t *tips = rings->tips;
    uint8_t *restrict kinds = rings->kinds;
    size_t count = rings->place_count;
    for (size_t place = 0; place < count; place++) {
        uint32_t tip = tips[place];
        uint8_t kind = kinds[place] = triangle_kinds[tip / 3];
        firsts[place] = sites[nrm_next_tip(tip)];
        lasts[place] = sites[nrm_previous_tip(tip)];
        if (__builtin_expect(kind & NRM_COLLAPSED, 0)) {
            firsts[place] = NRM_NONE;
            lasts[place] = NRM_NONE - 1;
        }
    }
}

/* Fails, and changes nothing, if an edge has more than two triangles. It takes SMALL places,
 * and writes those past the ring before their own turn comes. */
static inline bool link_small(const uint32_t firsts[], const uint32_t lasts[], size_t size,
                              uint32_t onward[]) {
    typedef int32_t four __attribute__((vector_size(16)));
    four given[2];
    four ends[2];
    memcpy(given, lasts, sizeof given);
    memcpy(ends, firsts, sizeof ends);
    four used[2] = {(four){0, 1, 2, 3} < (int32_t)size, (four){4, 5, 6, 7} < (int32_t)size};
    ends[0] |= ~used[0];
    ends[1] |= ~used[1];
    /* A match adds its place and 16, so that two show, and a bit for that place, so that two
     * tips with the same match show.*/
    four found[2] = {0};
    _Pragma("GCC unroll 8") for (int i = 0; i < SMALL; i++) {
        int32_t match = i + 16 + (256 << i);
        found[0] += (given[0] == ends[i / 4][i % 4]) & match;
        found[1] += (given[1] == ends[i / 4][i % 4]) & match;
    }
    found[0] &= used[0];
    found[1] &= used[1];
    four sums = (found[0] >> 8) + (found[1] >> 8);
    four any = found[0] | found[1];
    int32_t all = any[0] | any[1] | any[2] | any[3];
    if (all & 0xE0 || sums[0] + sums[1] + sums[2] + sums[3] != all >> 8) {
        return false;
    }
    found[0] = (found[0] & 7) | (found[0] == 0);
    found[1] = (found[1] & 7) | (found[1] == 0);
    memcpy(onward, found, sizeof found);
    return true;
}

static inline unsigned table_bits(size_t size) {
    return size <= SMALL ? 5 : 66 - (unsigned)__builtin_clzll(size - 1);
}

static inline size_t slot_of(uint32_t site, unsigned bits) {
    return site * UINT64_C(0x9E3779B97F4A7C15) >> (64 - bits);
}

/* Where more than two triangles meet in an edge, they pair off in their order, as in MikkTSpace. */
static void link_any(const uint32_t firsts[], const uint32_t lasts[], size_t size,
                     uint32_t onward[], uint32_t *restrict scratch) {
    unsigned bits = table_bits(size);
    uint32_t *heads = memset(scratch, 0xFF, sizeof *heads << bits);
    uint32_t *links = heads + ((size_t)1 << bits);
    for (size_t i = size; i-- > 0;) {
        if (firsts[i] != NRM_NONE) {
            links[i] = heads[slot_of(firsts[i], bits)];
            heads[slot_of(firsts[i], bits)] = (uint32_t)i;
        }
    }
    for (size_t i = 0; i < size; i++) {
        uint32_t *link = &heads[slot_of(lasts[i], bits)];
        while (*link != NRM_NONE && firsts[*link] != lasts[i]) {
            link = &links[*link];
        }
        onward[i] = *link;
        if (*link != NRM_NONE) {
            *link = links[*link];
        }
    }
}

static size_t link_share(const void *context, size_t part) {
    const linking *work = context;
    nrm_rings rings = work->rings[part];
    uint32_t *firsts = work->firsts + rings.first_place;
    uint32_t *lasts = work->lasts + rings.first_place;
    find_ends(work->fans, &rings, firsts, lasts);
    for (size_t site = rings.sites.begin; site < rings.sites.end; site++) {
        nrm_range ring = nrm_ring_at(&rings, site);
        size_t at = ring.begin;
        size_t size = nrm_range_size(ring);
        if (size > SMALL || at + SMALL > rings.place_count ||
            !link_small(firsts + at, lasts + at, size, rings.onward + at)) {
            link_any(firsts + at, lasts + at, size, rings.onward + at, rings.scratch);
        }
    }
    return 0;
}

bool nrm_link_rings(const nrm_fans *fans, nrm_rings rings[], uint32_t *spares[2]) {
    const nrm_chart *chart = &fans->chart;
    nrm_arena *arena = &chart->welded->arena;
    size_t largest[NRM_THREAD_LIMIT];
    linking work = {fans, rings, .firsts = spares[0], .lasts = spares[1], .largest = largest};
    work.tips = nrm_take(arena, chart->tip_count, sizeof *work.tips);
    work.onward = nrm_take(arena, chart->tip_count, sizeof *work.onward);
    work.kinds = nrm_take(arena, chart->tip_count, sizeof *work.kinds);
    uint32_t *starts = nrm_take(arena, fans->site_count + 2 * chart->parts, sizeof *starts);
    if (!work.tips || !work.onward || !work.kinds || !starts) {
        return false;
    }
    for (size_t part = 0; part < chart->parts; part++) {
        nrm_range sites = nrm_share(fans->site_count, NRM_GROUP, chart->parts, part);
        rings[part] = (nrm_rings){.sites = sites, .starts = starts + sites.begin + 2 * part};
    }
    (void)nrm_chart_parallel(chart, sort_share, &work);
    for (size_t part = 0; part < chart->parts; part++) {
        size_t count = ((size_t)1 << table_bits(largest[part])) + largest[part];
        rings[part].scratch = nrm_take(arena, count, sizeof(uint32_t));
        if (!rings[part].scratch) {
            return false;
        }
    }
    (void)nrm_chart_parallel(chart, link_share, &work);
    return true;
}
