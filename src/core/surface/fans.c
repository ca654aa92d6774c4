/* Joins the tips round each site into fans. */
#include "src/core/surface/rings.h"

/* Marks the first tip of a fan, among the tips in order. */
#define OPENS_FAN (UINT32_C(1) << 31)

/* In place of a link, once its tip is in a fan. */
#define TAKEN (NRM_NONE - 1)

typedef struct joining {
    nrm_fans *fans;
    nrm_rings *rings;
    uint32_t *ordered, *starts;
    uint32_t *site_fans; /* of each site, or NRM_NONE where it has several */
    size_t *first_fans;  /* of each part */
} joining;

typedef struct ring {
    const uint32_t *tips;
    const uint8_t *kinds;
    uint32_t *onward;
    size_t size;
} ring;

static inline uint8_t kind_at(const ring *round, size_t i) {
    return round->kinds[i];
}

/* The usual ring is one closed fan. */
static inline bool order_closed(const ring *round, uint32_t ordered[]) {
    uint32_t at = 0;
    uint8_t differences = 0;
    for (size_t i = 0; i < round->size; i++) {
        ordered[i] = round->tips[at];
        differences |= kind_at(round, at) ^ kind_at(round, 0);
        at = round->onward[at];
        if (at == NRM_UNMATCHED || (at == 0) != (i + 1 == round->size)) {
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
    while (backward[at] != NRM_UNMATCHED && backward[at] != member) {
        at = backward[at];
    }
    uint32_t mark = OPENS_FAN;
    for (; at != NRM_UNMATCHED && round->onward[at] != TAKEN; mark = 0) {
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
        if (next != NRM_UNMATCHED &&
            !((kind_at(round, i) ^ kind_at(round, next)) & NRM_FACE_MIRRORED)) {
            backward[next] = i;
        } else {
            round->onward[i] = NRM_UNMATCHED;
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
    nrm_rings rings = work->rings[part];
    const nrm_chart *chart = &work->fans->chart;
    for (size_t place = 0; chart->has_unmapped && place < rings.place_count; place++) {
        rings.kinds[place] = chart->kinds[rings.tips[place] / 3];
    }
    size_t total = 0;
    for (size_t site = rings.sites.begin; site < rings.sites.end; site++) {
        nrm_range places = nrm_ring_at(&rings, site);
        ring round = {rings.tips + places.begin, rings.kinds + places.begin,
                      rings.onward + places.begin, nrm_range_size(places)};
        uint32_t *ordered = work->ordered + rings.first_place + places.begin;
        size_t count = round.size > 0;
        if (count > 0 && !order_closed(&round, ordered)) {
            count = order_ring(&round, rings.scratch, ordered);
        }
        work->site_fans[site] = (uint32_t)count; /* for now */
        total += count;
    }
    work->first_fans[part + 1] = total;
    return total;
}

/* Only the tips of a site with several fans are told theirs here: they lie all over the mesh, where
 * threads would fight over them. */
static size_t number_share(const void *context, size_t part) {
    const joining *work = context;
    nrm_rings rings = work->rings[part];
    uint32_t *ordered = work->ordered;
    uint32_t fan = (uint32_t)work->first_fans[part];
    for (size_t site = rings.sites.begin; site < rings.sites.end; site++) {
        nrm_range ring = nrm_ring_at(&rings, site);
        size_t place = rings.first_place + ring.begin;
        if (work->site_fans[site] == 1) {
            ordered[place] &= ~OPENS_FAN;
            work->starts[fan] = (uint32_t)place;
            work->site_fans[site] = fan++;
            continue;
        }
        work->site_fans[site] = NRM_NONE;
        for (; place < rings.first_place + ring.end; place++) {
            if (ordered[place] & OPENS_FAN) {
                ordered[place] &= ~OPENS_FAN;
                work->starts[fan++] = (uint32_t)place;
            }
            work->fans->tip_fans[ordered[place]] = fan - 1;
        }
    }
    return 0;
}

static size_t label_share(const void *context, size_t part) {
    const joining *work = context;
    const nrm_fans *fans = work->fans;
    nrm_range tips = nrm_share(fans->chart.tip_count, NRM_FACE_UNIT, fans->chart.parts, part);
    uint32_t *restrict tip_fans = fans->tip_fans;
    for (size_t tip = tips.begin; tip < tips.end; tip++) {
        uint32_t fan = work->site_fans[fans->tip_sites[tip]];
        tip_fans[tip] = fan & (tip_fans[tip] | -(uint32_t)(fan != NRM_NONE));
    }
    return 0;
}

bool nrm_find_fans(nrm_fans *fans) {
    const nrm_chart *chart = &fans->chart;
    nrm_arena *arena = &chart->welded->arena;
    size_t first_fans[NRM_THREAD_LIMIT + 1] = {0};
    joining work = {fans, nrm_take(arena, chart->parts, sizeof(nrm_rings)),
                    .first_fans = first_fans};
    fans->tips = work.ordered = nrm_take(arena, chart->tip_count, sizeof *work.ordered);
    fans->tip_fans = nrm_take(arena, chart->tip_count, sizeof *fans->tip_fans);
    work.site_fans = nrm_take(arena, fans->site_count, sizeof *work.site_fans);
    uint32_t *spares[2] = {work.ordered, fans->tip_fans};
    if (!work.rings || !work.ordered || !fans->tip_fans || !work.site_fans ||
        !nrm_link_rings(fans, work.rings, spares) ||
        (chart->has_unmapped && !nrm_orient_unmapped(fans, work.rings, spares))) {
        return false;
    }
    fans->count = nrm_chart_parallel(chart, order_share, &work);
    for (size_t part = 0; part < chart->parts; part++) {
        first_fans[part + 1] += first_fans[part];
    }
    fans->starts = work.starts = nrm_take(arena, fans->count + 1, sizeof *work.starts);
    if (!work.starts) {
        return false;
    }
    work.starts[fans->count] = (uint32_t)chart->tip_count;
    (void)nrm_chart_parallel(chart, number_share, &work);
    (void)nrm_chart_parallel(chart, label_share, &work);
    return true;
}
