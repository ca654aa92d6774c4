/* Numbers the distinct triples of a position, a normal and a UV. Nearly every one is the first at
 * its position, or the same as that; only the strays need their whole keys looked up. */
#include "kernels/vector.h"
#include "src/core/split/weld.h"
#include "src/core/surface/fans.h"

typedef struct key {
    double point;
    nrm_vector normal;
    double u, v;
} key;

/* An element is a corner if the normals or the UVs are given for each corner, or else a vertex. */
typedef struct welding {
    nrm_chart chart; /* in which, for elements that are vertices, there are none */
    size_t count;
    const uint32_t *points; /* for each position, the first that equals it */
    uint32_t *sites;        /* of each element */
    uint32_t *strays;
    size_t stray_count, site_count;
} welding;

static inline uint32_t vertex_of(const welding *work, size_t element) {
    return work->chart.vertices ? work->chart.vertices[element] : (uint32_t)element;
}

static inline uint32_t point_of(const welding *work, size_t element) {
    uint32_t vertex = vertex_of(work, element);
    return work->points[work->chart.positions ? work->chart.positions[vertex] : vertex];
}

static inline key key_of(const welding *work, size_t element) {
    const nrm_tangent_source *source = &work->chart.source;
    size_t vertex = vertex_of(work, element);
    nrm_vector uv = nrm_read_uv(&source->uvs, source->uvs_per_corner ? element : vertex);
    nrm_vector normal =
        nrm_read_vector(&source->normals, source->normals_per_corner ? element : vertex);
    return (key){0, nrm_add(normal, (nrm_vector){0}), uv.x + 0, uv.y + 0}; /* -0 becomes 0 */
}

/* By their bits, as strays are compared, so that copies of a NaN are one in any order. */
static inline bool agree(key a, key b) {
    uint64_t bits[2][sizeof a / (sizeof(uint64_t))];
    memcpy(bits[0], &a, sizeof a);
    memcpy(bits[1], &b, sizeof b);
    return memcmp(bits[0], bits[1], sizeof a) == 0;
}

/* `firsts` is scratch for the first element at each point. */
static void number_by_points(welding *result, uint32_t firsts[]) {
    welding work = *result;
    for (uint32_t element = 0; element < work.count; element++) {
        uint32_t *first = &firsts[point_of(&work, element)];
        if (*first == NRM_NONE) {
            *first = element;
            work.sites[element] = (uint32_t)work.site_count++;
        } else if (agree(key_of(&work, element), key_of(&work, *first))) {
            work.sites[element] = work.sites[*first];
        } else {
            work.strays[work.stray_count++] = element;
        }
    }
    *result = work;
}

static bool number_strays(welding *work, nrm_arena *arena) {
    key *keys = nrm_take(arena, work->stray_count, sizeof *keys);
    uint32_t *firsts = nrm_take(arena, work->stray_count, sizeof *firsts);
    if (!keys || !firsts) {
        return false;
    }
    for (size_t i = 0; i < work->stray_count; i++) {
        key whole = key_of(work, work->strays[i]);
        whole.point = point_of(work, work->strays[i]);
        memcpy(&keys[i], &whole, sizeof whole);
    }
    if (!nrm_weld_keys(arena, (const uint32_t *)keys, sizeof *keys / sizeof(uint32_t),
                       work->stray_count, firsts)) {
        return false;
    }
    for (size_t i = 0; i < work->stray_count; i++) {
        work->sites[work->strays[i]] =
            firsts[i] == i ? (uint32_t)work->site_count++ : work->sites[work->strays[firsts[i]]];
    }
    return true;
}

static bool number_elements(welding *work, nrm_arena *arena) {
    size_t position_count = nrm_position_count(work->chart.welded->source);
    uint32_t *points = nrm_take(arena, position_count, sizeof *points);
    if (!points || !nrm_weld_vectors(arena, &work->chart.source.positions, position_count,
                                     &(nrm_welding){0}, points)) {
        return false;
    }
    work->points = points;
    work->strays = nrm_take(arena, work->count, sizeof *work->strays);
    uint32_t *firsts = nrm_take_filled(arena, position_count, sizeof *firsts, 0xFF);
    if (!work->strays || !firsts) {
        return false;
    }
    number_by_points(work, firsts);
    return number_strays(work, arena);
}

/* The values at `indices`, or NULL. */
static const uint32_t *look_up(nrm_arena *arena, const uint32_t values[], const uint32_t indices[],
                               size_t count) {
    uint32_t *found = values ? nrm_take(arena, count, sizeof *found) : NULL;
    for (size_t i = 0; found && i < count; i++) {
        found[i] = values[indices[i]];
    }
    return found;
}

bool nrm_find_sites(nrm_fans *fans) {
    const nrm_chart *chart = &fans->chart;
    nrm_welded *welded = chart->welded;
    nrm_arena *arena = &welded->arena;
    bool per_corner = chart->source.normals_per_corner || chart->source.uvs_per_corner;
    welding work = {*chart,
                    .count = per_corner ? welded->corner_count : welded->plain.vertex_count};
    work.chart.vertices = per_corner ? chart->vertices : NULL;
    work.sites = nrm_take(arena, work.count, sizeof *work.sites);
    nrm_arena mark = *arena;
    if (!work.sites || !number_elements(&work, arena)) {
        return false;
    }
    nrm_arena_rewind(arena, &mark);
    fans->site_count = work.site_count;
    if (per_corner) {
        fans->corner_sites = work.sites;
    } else if (work.site_count == work.count) { /* all differ, so any numbers will do */
        fans->corner_sites = chart->vertices;
    } else {
        fans->corner_sites = look_up(arena, work.sites, chart->vertices, welded->corner_count);
    }
    fans->tip_sites = chart->corners
                          ? look_up(arena, fans->corner_sites, chart->corners, chart->tip_count)
                          : fans->corner_sites;
    return fans->tip_sites || chart->tip_count == 0;
}
