/* A triangle without area in UV takes the orientation of the first fan to reach it. That depends on
 * the order of the whole mesh, so one thread settles it, at the sites where it can matter. */
#include "src/core/surface/rings.h"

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

/* A quick test that most rings fail: whether the first places may differ in being mapped. */
static bool may_be_mixed(const nrm_rings *rings, nrm_range ring) {
    uint64_t kinds = nrm_eight_kinds(rings, ring.begin);
    size_t size = nrm_range_size(ring);
    uint64_t marks = NRM_EACH_BYTE * NRM_UNMAPPED >> (-8 * size & 63);
    return ((kinds & marks) - 1 < marks - 1) | (size > sizeof kinds);
}

static bool is_mixed(const nrm_rings *rings, nrm_range ring) {
    bool mapped = false;
    bool unmapped = false;
    for (size_t place = ring.begin; place < ring.end; place++) {
        unmapped |= rings->kinds[place] & NRM_UNMAPPED;
        mapped |= !(rings->kinds[place] & (NRM_UNMAPPED | NRM_COLLAPSED));
    }
    return mapped && unmapped;
}

/* Links the tips of a ring each way, and marks them as not yet visited. */
static void open_ring(const nrm_fans *fans, const nrm_rings *rings, nrm_range ring,
                      uint32_t forward[], uint32_t backward[], bool visited[]) {
    for (size_t place = ring.begin; place < ring.end; place++) {
        uint32_t tip = rings->tips[place];
        forward[tip] = backward[tip] = NRM_NONE;
        visited[tip] = false;
    }
    const uint32_t *tips = rings->tips + ring.begin;
    const uint32_t *onward = nrm_ring_links(fans, rings, ring);
    for (size_t place = 0; place < nrm_range_size(ring); place++) {
        if (onward[place] != place) {
            forward[tips[place]] = tips[onward[place]];
            backward[tips[onward[place]]] = tips[place];
        }
    }
}

bool nrm_orient_unmapped(const nrm_fans *fans, const nrm_rings rings[], uint32_t *spares[2]) {
    const nrm_chart *chart = &fans->chart;
    bool *visited = nrm_take_filled(&chart->welded->arena, chart->tip_count, sizeof *visited, true);
    if (!visited) {
        return false;
    }
    for (const nrm_rings *part = rings; part < rings + chart->parts; part++) {
        for (size_t site = 0; site < nrm_range_size(part->sites); site++) {
            nrm_range ring = nrm_ring_at(part, site);
            if (may_be_mixed(part, ring) && is_mixed(part, ring)) {
                open_ring(fans, part, ring, spares[0], spares[1], visited);
            }
        }
    }
    const bool *end = visited + chart->tip_count;
    for (bool *next = visited; (next = memchr(next, false, (size_t)(end - next))); next++) {
        uint32_t tip = (uint32_t)(next - visited);
        if (!(chart->kinds[tip / 3] & (NRM_UNMAPPED | NRM_COLLAPSED))) {
            *next = true;
            carry(chart->kinds, spares[1], visited, tip);
            carry(chart->kinds, spares[0], visited, tip);
        }
    }
    return true;
}
