/* Joins the tips round each site into fans. */
#include "src/core/surface/rings.h"

/* In place of a tip's backward link, once it is in a fan. */
#define TAKEN (NRM_NONE - 1)

typedef struct joining {
    const nrm_fans *fans;
    nrm_rings *rings;
    nrm_ordered_tips ordered;
} joining;

/* A ring that the kernel has left, and where its next tip in order goes. */
typedef struct ring {
    const uint32_t *tips;
    const uint8_t *kinds;
    const uint32_t *links;
    uint32_t *backward;
    size_t size;
    nrm_ordered_tips ordered;
} ring;

static void append(ring *round, size_t place) {
    *round->ordered.tips++ = round->tips[place];
    *round->ordered.kinds++ = round->kinds[place];
}

/* The next tip of the same fan; at its end, the same tip. */
static uint32_t onward(const ring *round, uint32_t place) {
    uint32_t next = round->links[place];
    return (round->kinds[place] ^ round->kinds[next]) & NRM_FACE_MIRRORED ? place : next;
}

/* Writes the fan that has tip `member`. A closed one begins there. */
static void order_fan(ring *round, uint32_t member) {
    uint32_t at = member;
    while (round->backward[at] != NRM_NONE && (at = round->backward[at]) != member) {
    }
    for (; round->backward[at] != TAKEN; at = onward(round, at)) {
        append(round, at);
        round->backward[at] = TAKEN;
    }
}

static void order_collapsed(ring *round) {
    for (size_t place = 0; place < round->size; place++) {
        if (round->kinds[place] & NRM_COLLAPSED) {
            append(round, place);
        }
    }
}

/* Collapsed tips, which add nothing, go with the first fan. */
static void order_ring(ring round) {
    memset(round.backward, 0xFF, round.size * sizeof *round.backward);
    for (uint32_t place = 0; place < round.size; place++) {
        if (onward(&round, place) != place) {
            round.backward[onward(&round, place)] = place;
        }
    }
    bool is_first = true;
    for (uint32_t place = 0; place < round.size; place++) {
        if (round.backward[place] != TAKEN && !(round.kinds[place] & NRM_COLLAPSED)) {
            order_fan(&round, place);
            if (is_first) {
                order_collapsed(&round);
            }
            round.ordered.kinds[-1] |= NRM_CLOSES_FAN;
            is_first = false;
        }
    }
    if (is_first && round.size > 0) {
        order_collapsed(&round);
        round.ordered.kinds[-1] |= NRM_CLOSES_FAN;
    }
}

static nrm_ordered_tips ordered_from(nrm_ordered_tips all, size_t place) {
    return (nrm_ordered_tips){all.tips + place, all.kinds + place};
}

/* Returns the number of fans. */
static size_t order_share(const void *context, size_t part) {
    const joining *work = context;
    const nrm_chart *chart = &work->fans->chart;
    const nrm_rings *rings = &work->rings[part];
    const nrm_ring_kernels *kernels = nrm_ring_kernels_of(&chart->welded->call);
    nrm_ordered_tips ordered = ordered_from(work->ordered, rings->first_place);
    if (chart->has_unmapped) {
        nrm_refresh_kinds(chart, rings);
    }
    nrm_sweep sweep;
    for (nrm_range rest = {0, nrm_range_size(rings->sites)}; rest.begin < rest.end;) {
        size_t at = rings->starts[rest.begin];
        sweep.hops = rings->hops + at;
        if (nrm_take_sweep(kernels, rings->starts, rings->tips, &rest, &sweep)) {
            kernels->order(&sweep, rings->kinds + at, ordered_from(ordered, at));
        }
        for (size_t i = 0; i < sweep.left_count; i++) {
            nrm_range places = nrm_ring_at(rings, sweep.left[i]);
            at = places.begin;
            size_t size = nrm_range_size(places);
            uint32_t *links = nrm_ring_links(work->fans, rings, places);
            order_ring((ring){rings->tips + at, rings->kinds + at, links, links + size, size,
                              ordered_from(ordered, at)});
        }
    }
    uint32_t count = 0;
    for (size_t place = 0; place < rings->place_count; place++) {
        count += ordered.kinds[place] / NRM_CLOSES_FAN;
    }
    return count;
}

/* On one thread: a site's tips lie all over the mesh, where several would fight over them. */
static void number_fans(nrm_ordered_tips ordered, size_t tip_count, uint32_t *restrict starts,
                        uint32_t *restrict tip_fans) {
    starts[0] = 0;
    size_t fan = 0;
    _Pragma("GCC unroll 4") for (size_t place = 0; place < tip_count; place++) {
        tip_fans[ordered.tips[place]] = (uint32_t)fan;
        starts[fan + 1] = (uint32_t)place + 1;
        fan += ordered.kinds[place] / NRM_CLOSES_FAN;
    }
}

bool nrm_find_fans(nrm_fans *fans) {
    const nrm_chart *chart = &fans->chart;
    nrm_arena *arena = &chart->welded->arena;
    size_t room = chart->tip_count + NRM_SMALL_RING;
    joining work = {.fans = fans};
    fans->tips = work.ordered.tips = nrm_take(arena, room, sizeof *fans->tips);
    fans->kinds = work.ordered.kinds = nrm_take(arena, room, sizeof *fans->kinds);
    fans->tip_fans = nrm_take(arena, chart->tip_count, sizeof *fans->tip_fans);
    work.rings = nrm_take(arena, chart->parts, sizeof *work.rings);
    uint32_t *spares[2] = {work.ordered.tips, fans->tip_fans};
    if (!fans->tips || !fans->kinds || !fans->tip_fans || !work.rings ||
        !nrm_link_rings(fans, work.rings, work.ordered.tips) ||
        (chart->has_unmapped && !nrm_orient_unmapped(fans, work.rings, spares))) {
        return false;
    }
    fans->count = nrm_chart_parallel(chart, order_share, &work);
    uint32_t *starts = nrm_take(arena, fans->count + 1, sizeof *starts);
    if (starts) {
        number_fans(work.ordered, chart->tip_count, starts, fans->tip_fans);
    }
    fans->starts = starts;
    return starts != NULL;
}
