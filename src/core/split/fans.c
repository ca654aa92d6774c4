/* Sets of corners by fans: round each point, faces join across the edges that are smooth. */
#include "kernels/vector.h"
#include "src/core/parallel.h"
#include "src/core/split/leaders.h"
#include "src/core/split/sets.h"
#include "src/core/split/weld.h"

#define INLINE static inline __attribute__((always_inline))

/* A fold this little past the crease angle is a tie, so that rounding cannot tell equal folds
 * apart. */
#define TIE (0.01 * NRM_PI / 180)

/* The most corners in a simple ring. */
#define SIMPLE_LIMIT 32

/* Keys from here on name a cluster of corners without area, not a point. */
#define CLUSTER ((uint64_t)1 << 32)

/* Unit normals a and b lie within the angle when sign * |a - sign * b|^2 <= bound. Past a right
 * angle the sign is negative, which keeps the test exact near pi as it is near zero. */
typedef struct fold_limit {
    float sign, bound;
} fold_limit;

typedef struct fan_work {
    const nrm_welded *welded;
    fold_limit limit;
    const bool *sharp; /* for each corner, of the edge that leaves it; or NULL */
    uint32_t *leaders;
    nrm_entry *spokes[NRM_THREAD_LIMIT];
} fan_work;

static fold_limit limit_for(const nrm_sharing *sharing) {
    if (sharing->shading != NRM_SHADING_CREASED || sharing->crease_angle >= NRM_PI) {
        return (fold_limit){-1, 0};
    }
    /* Short of pi, faces that lie back to back stay apart. */
    double angle = fmin(sharing->crease_angle + TIE, NRM_PI - TIE);
    double sign = angle < NRM_PI / 2 ? 1 : -1;
    return (fold_limit){(float)sign, (float)(2 * (sign - cos(angle)))};
}

INLINE bool is_gentle(fold_limit limit, const float a[3], const float b[3]) {
    float x = a[0] - limit.sign * b[0];
    float y = a[1] - limit.sign * b[1];
    float z = a[2] - limit.sign * b[2];
    return limit.sign * (x * x + y * y + z * z) <= limit.bound;
}

/* ---- Any ring ---- */

static bool corner_has_area(const nrm_welded *welded, uint32_t corner) {
    return nrm_has_area(welded, nrm_face_of(&welded->topology, corner));
}

/* A face without area has no width, so its two edges at the point are one, and the faces beyond
 * them meet each other. Gives all the spokes of such an edge one key. */
static void merge_edges(const fan_work *work, nrm_entry spokes[], size_t count) {
    bool has_clusters = false;
    for (size_t begin = 0, end; begin < count; begin = end) {
        end = nrm_run_end(spokes, begin, count);
        uint32_t member = NRM_NONE;
        for (size_t i = begin; i < end; i++) {
            uint32_t corner = nrm_spoke_corner(spokes[i]);
            if (!corner_has_area(work->welded, corner)) {
                nrm_unite(work->leaders, corner, member == NRM_NONE ? corner : member);
                member = corner;
            }
        }
        for (size_t i = begin; member != NRM_NONE && i < end; i++) {
            spokes[i].key = CLUSTER + member;
            has_clusters = true;
        }
    }
    if (!has_clusters) {
        return;
    }
    for (nrm_entry *spoke = spokes; spoke < spokes + count; spoke++) {
        if (spoke->key >= CLUSTER) {
            spoke->key = CLUSTER + nrm_root(work->leaders, (uint32_t)spoke->key);
        }
    }
    nrm_sort(spokes, count);
}

/* Sorts the faces of one edge by the angle of their normals about it. */
static void sort_round_edge(const nrm_welded *welded, nrm_entry spokes[], size_t count) {
    nrm_vector first = nrm_normal_of(welded, nrm_spoke_face(&welded->topology, spokes[0]));
    nrm_vector axis = {0, 0, 0};
    for (size_t i = 1; i < count; i++) {
        nrm_vector turn =
            nrm_cross(first, nrm_normal_of(welded, nrm_spoke_face(&welded->topology, spokes[i])));
        axis = nrm_dot(turn, turn) > nrm_dot(axis, axis) ? turn : axis;
    }
    nrm_vector across = nrm_cross(axis, first);
    double length = nrm_length(across);
    for (size_t i = 0; i < count; i++) {
        nrm_vector normal = nrm_normal_of(welded, nrm_spoke_face(&welded->topology, spokes[i]));
        double ahead = nrm_dot(normal, first) * (length > 0 ? length : 1);
        spokes[i].key = nrm_ordered(atan2(nrm_dot(normal, across), ahead));
    }
    nrm_sort(spokes, count);
}

/* Joins the faces that run opposite ways along an edge and fold gently. Trying only each face's
 * nearest such neighbours, on either side round the edge, makes the same sets as trying all. */
static void join_across(const fan_work *work, nrm_entry spokes[], size_t count) {
    const nrm_welded *welded = work->welded;
    if (count > 3) {
        sort_round_edge(welded, spokes, count);
    }
    for (size_t backwards = 0; backwards < 2; backwards++) {
        const nrm_entry *latest[2] = {NULL, NULL};
        for (size_t step = 0; step < 2 * count; step++) {
            const nrm_entry *spoke = &spokes[backwards ? count - 1 - step % count : step % count];
            const nrm_entry *other = latest[!nrm_spoke_arrives(*spoke)];
            latest[nrm_spoke_arrives(*spoke)] = spoke;
            if (other &&
                is_gentle(work->limit, welded->normals[nrm_spoke_face(&welded->topology, *spoke)],
                          welded->normals[nrm_spoke_face(&welded->topology, *other)])) {
                nrm_unite(work->leaders, nrm_spoke_corner(*spoke), nrm_spoke_corner(*other));
            }
        }
    }
}

static void settle_edge(const fan_work *work, nrm_entry spokes[], size_t count) {
    uint64_t key = spokes[0].key;
    bool is_sharp = false;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        is_sharp |= work->sharp && work->sharp[nrm_spoke_start(&work->welded->topology, spokes[i])];
        spokes[kept] = spokes[i];
        kept += corner_has_area(work->welded, nrm_spoke_corner(spokes[i]));
    }
    if (key >= CLUSTER && kept > 0) {
        work->leaders[(uint32_t)key] = nrm_spoke_corner(spokes[0]);
    }
    if (!is_sharp && kept > 1) {
        join_across(work, spokes, kept);
    }
}

static void join_any_ring(const fan_work *work, size_t point, nrm_entry spokes[]) {
    const nrm_topology *topology = &work->welded->topology;
    const uint32_t *ring = topology->vertex_corners + topology->vertex_starts[point];
    size_t size = nrm_range_size(nrm_corners_at(topology, point));
    uint32_t *leaders = work->leaders;
    uint32_t refuge = ring[0]; /* for corners without area that meet no face with it */
    for (size_t i = size; i-- > 0;) {
        leaders[ring[i]] = ring[i];
        refuge = corner_has_area(work->welded, ring[i]) ? ring[i] : refuge;
    }
    for (size_t i = 0; i < size; i++) {
        uint32_t next = nrm_next_corner(topology, ring[i]);
        if (topology->corners[next] == point) {
            nrm_unite(leaders, ring[i], next);
        }
    }
    size_t count = nrm_list_spokes(topology, point, 0, spokes);
    merge_edges(work, spokes, count);
    for (size_t begin = 0, end; begin < count; begin = end) {
        end = nrm_run_end(spokes, begin, count);
        settle_edge(work, spokes + begin, end - begin);
    }
    for (size_t i = 0; i < size; i++) {
        uint32_t root = nrm_root(leaders, ring[i]);
        leaders[ring[i]] = corner_has_area(work->welded, root) ? root : nrm_root(leaders, refuge);
    }
}

/* ---- Simple rings: one fan of a few faces, all with area, and one each way along an edge ---- */

typedef uint32_t four __attribute__((vector_size(4 * sizeof(uint32_t))));

/* The corners of a ring. Loops keep stores to computed places apart from long chains of loads,
 * which many hosts would not let pass them. */
typedef struct wedges {
    const uint32_t *corners;
    size_t count;
    uint32_t ahead[SIMPLE_LIMIT];  /* the point that each one's face leaves for, */
    uint32_t behind[SIMPLE_LIMIT]; /* and the one that it arrives from */
    const float *normals[SIMPLE_LIMIT];
    uint32_t onward[SIMPLE_LIMIT]; /* the sum of SIMPLE_LIMIT + j, where ahead[j] is its `behind` */
} wedges;

/* Returns false if a face repeats the point or has no area. */
INLINE bool list_wedges(const nrm_welded *welded, bool has_triangles, size_t point,
                        wedges *restrict ring) {
    static const int8_t hops[3][2] = {{2, 1}, {-1, 1}, {-1, -2}}; /* back and on, from a corner */
    const nrm_topology *topology = &welded->topology;
    const uint32_t *points = topology->corners;
    for (size_t i = 0; i < ring->count; i++) {
        uint32_t corner = ring->corners[i];
        uint32_t face = has_triangles ? corner / 3 : nrm_face_of(topology, corner);
        ring->behind[i] = has_triangles ? (points + corner)[hops[corner - 3 * face][0]]
                                        : points[nrm_previous_corner(topology, corner)];
        ring->ahead[i] = has_triangles ? (points + corner)[hops[corner - 3 * face][1]]
                                       : points[nrm_next_corner(topology, corner)];
        ring->normals[i] = welded->normals[face];
        __builtin_prefetch(ring->normals[i]);
        if (ring->ahead[i] == point ||
            (welded->faces_without_area > 0 && !nrm_has_area(welded, face))) {
            return false;
        }
    }
    return true;
}

INLINE void match_wedges(wedges *ring) {
    for (size_t first = 0; first < ring->count; first += 8) {
        four behind[2];
        four onward[2] = {{0}, {0}};
        memcpy(behind, ring->behind + first, sizeof behind);
        four number = onward[0] + SIMPLE_LIMIT;
        for (size_t j = 0; j < ring->count; j++, number += 1) {
            onward[0] += (four)(behind[0] == ring->ahead[j]) & number;
            onward[1] += (four)(behind[1] == ring->ahead[j]) & number;
        }
        memcpy(ring->onward + first, onward, sizeof onward);
    }
}

/* The first wedge that none leads on to, with which an open fan begins. */
static size_t first_of_open_fan(const wedges *ring) {
    uint64_t reached = 0;
    for (size_t i = 0; i < ring->count; i++) {
        reached |= (uint64_t)(ring->onward[i] != 0) << ring->onward[i] % SIMPLE_LIMIT;
    }
    return (size_t)__builtin_ctzll(~reached);
}

/* Makes the sets that join_any_ring would, in one turn round the point; or returns false, if the
 * ring is not simple. `is_common` promises triangles, an acute limit and no sharp edges. */
INLINE bool join_simple_ring(const fan_work *work, bool is_common, size_t point, wedges *ring) {
    size_t count = ring->count;
    if (count == 0 || count > SIMPLE_LIMIT || !list_wedges(work->welded, is_common, point, ring)) {
        return count == 0;
    }
    match_wedges(ring);
    fold_limit limit = {is_common ? 1 : work->limit.sign, work->limit.bound};
    uint8_t leading[SIMPLE_LIMIT];
    size_t leader = 0;
    size_t steps = 0;
    size_t i = 0;
    do {
        size_t j = ring->onward[i] - SIMPLE_LIMIT;
        bool joins = j < count;
        if (!joins && (ring->onward[i] != 0 || (j = first_of_open_fan(ring)) >= count)) {
            return false;
        }
        joins &= is_gentle(limit, ring->normals[i], ring->normals[j]);
        joins &= is_common || !work->sharp || !work->sharp[ring->corners[j]];
        leader ^= (leader ^ j) & ((size_t)joins - 1); /* folds defy prediction */
        leading[j] = (uint8_t)leader;
        i = j;
    } while (++steps < count && i != 0);
    if (steps < count || i != 0) {
        return false;
    }
    /* The turn may have begun in the middle of a set, whose true leader it met last. */
    for (i = 0; i < count; i++) {
        work->leaders[ring->corners[i]] = ring->corners[leading[leading[i]]];
    }
    return true;
}

static nrm_range points_of_part(const nrm_welded *welded, size_t part) {
    return nrm_share(welded->plain.vertex_count, 1, welded->threads, part);
}

static size_t join_share(const void *context, size_t part) {
    const fan_work *work = context;
    const nrm_topology *topology = &work->welded->topology;
    bool is_common = topology->face_size == 3 && work->limit.sign > 0 && !work->sharp;
    nrm_range points = points_of_part(work->welded, part);
    wedges ring = {0};
    for (size_t point = points.begin; point < points.end; point++) {
        ring.corners = topology->vertex_corners + topology->vertex_starts[point];
        ring.count = nrm_range_size(nrm_corners_at(topology, point));
        if (is_common ? !join_simple_ring(work, true, point, &ring)
                      : !join_simple_ring(work, false, point, &ring)) {
            join_any_ring(work, point, work->spokes[part]);
        }
    }
    return 0;
}

static void write_edge(uint32_t key[2], uint32_t a, uint32_t b) {
    key[0] = a < b ? a : b;
    key[1] = a < b ? b : a;
}

/* For each corner, whether the edge that leaves it is listed. NULL for want of memory. */
static bool *find_sharp_edges(nrm_welded *welded, const nrm_sharing *sharing) {
    nrm_arena *arena = &welded->arena;
    size_t listed = sharing->sharp_edge_count;
    size_t count = listed + welded->corner_count;
    bool *sharp = nrm_take(arena, welded->corner_count, sizeof *sharp);
    uint32_t(*edges)[2] = nrm_take(arena, count, sizeof *edges);
    uint32_t *firsts = nrm_take(arena, count, sizeof *firsts);
    if (!sharp || !edges || !firsts) {
        return NULL;
    }
    for (size_t i = 0; i < listed; i++) {
        write_edge(edges[i], welded->vertex_points[sharing->sharp_edges[2 * i]],
                   welded->vertex_points[sharing->sharp_edges[2 * i + 1]]);
    }
    for (uint32_t corner = 0; corner < welded->corner_count; corner++) {
        write_edge(edges[listed + corner], welded->corner_points[corner],
                   welded->corner_points[nrm_next_corner(&welded->topology, corner)]);
    }
    if (!nrm_weld_keys(arena, *edges, 2, count, firsts)) {
        return NULL;
    }
    for (size_t corner = 0; corner < welded->corner_count; corner++) {
        sharp[corner] = firsts[listed + corner] < listed;
    }
    return sharp;
}

bool nrm_lead_fans(nrm_welded *welded, const nrm_sharing *sharing, uint32_t leaders[]) {
    fan_work work = {.welded = welded, .limit = limit_for(sharing), .leaders = leaders};
    if (sharing->sharp_edge_count > 0 && !(work.sharp = find_sharp_edges(welded, sharing))) {
        return false;
    }
    for (size_t part = 0; part < welded->threads; part++) {
        work.spokes[part] =
            nrm_take_spokes(&welded->arena, &welded->topology, points_of_part(welded, part));
        if (!work.spokes[part]) {
            return false;
        }
    }
    nrm_parallel(&welded->call.options, welded->threads, join_share, &work);
    welded->call.report->threads = (int)welded->threads;
    return true;
}
