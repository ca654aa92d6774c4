/* Sets of corners by fans: round each point, faces join across the edges that are smooth. */
#include "kernels/vector.h"
#include "src/core/parallel.h"
#include "src/core/split/leaders.h"
#include "src/core/split/sweeps.h"
#include "src/core/split/weld.h"
#include "src/support/sets.h"

/* A fold this little past the crease angle is a tie, so that rounding cannot tell equal folds
 * apart. */
#define TIE (0.01 * NRM_PI / 180)

/* Keys from here on name a cluster of corners without area, not a point. */
#define CLUSTER ((uint64_t)1 << 32)

typedef struct fan_work {
    const nrm_welded *welded;
    nrm_fold_limit limit;
    const bool *sharp; /* for each corner, of the edge that leaves it; or NULL */
    uint32_t *leaders;
    nrm_entry *spokes[NRM_THREAD_LIMIT];
} fan_work;

static nrm_fold_limit limit_for(const nrm_sharing *sharing) {
    if (sharing->shading != NRM_SHADING_CREASED || sharing->crease_angle >= NRM_PI) {
        return (nrm_fold_limit){-1, 0};
    }
    /* Short of pi, faces that lie back to back stay apart. */
    double angle = fmin(sharing->crease_angle + TIE, NRM_PI - TIE);
    double sign = angle < NRM_PI / 2 ? 1 : -1;
    return (nrm_fold_limit){(float)sign, (float)(2 * (sign - cos(angle)))};
}

static bool is_gentle(nrm_fold_limit limit, const float a[3], const float b[3]) {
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
    if (size == 0) {
        return;
    }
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

/* ---- Small rings, all of whose faces have area, with one each way along an edge ---- */

static void find_polygon_ends(const nrm_topology *topology, nrm_sweep *sweep) {
    for (size_t place = 0; place < sweep->size; place++) {
        uint32_t corner = sweep->corners[place];
        sweep->faces[place] = nrm_face_of(topology, corner);
        sweep->ahead[place] = topology->corners[nrm_next_corner(topology, corner)];
        sweep->behind[place] = topology->corners[nrm_previous_corner(topology, corner)];
    }
}

/* An edge from a point to itself has no length to be sharp along. */
static void cut_sharp_edges(const fan_work *work, const nrm_sweep *sweep) {
    for (size_t place = 0; place < sweep->size; place++) {
        int8_t *hop = &sweep->hops[place];
        if (*hop != NRM_TANGLED && work->sharp[(sweep->corners + place)[*hop]] &&
            sweep->behind[place] != work->welded->corner_points[sweep->corners[place]]) {
            *hop = 0;
        }
    }
}

static void join_sweep(const fan_work *work, const nrm_ring_kernels *kernels, nrm_sweep *sweep) {
    const nrm_topology *topology = &work->welded->topology;
    if (topology->face_size == 3) {
        kernels->find_ends(sweep, topology->corners);
    } else {
        find_polygon_ends(topology, sweep);
    }
    kernels->link(sweep);
    if (work->sharp) {
        cut_sharp_edges(work, sweep);
    }
    kernels->cut_folds(sweep, *work->welded->normals, work->limit);
    kernels->lead(sweep, work->leaders);
}

static nrm_range points_of_part(const nrm_welded *welded, size_t part) {
    return nrm_share(welded->plain.vertex_count, 1, welded->threads, part);
}

static size_t join_share(const void *context, size_t part) {
    const fan_work *work = context;
    const nrm_topology *topology = &work->welded->topology;
    const nrm_ring_kernels *kernels = nrm_ring_kernels_of(&work->welded->call);
    int8_t hops[NRM_SWEEP_PLACES + NRM_SMALL_RING];
    nrm_sweep sweep;
    sweep.hops = hops;
    for (nrm_range points = points_of_part(work->welded, part); points.begin < points.end;) {
        if (nrm_take_sweep(kernels, topology->vertex_starts, topology->vertex_corners, &points,
                           &sweep)) {
            join_sweep(work, kernels, &sweep);
        }
        for (size_t i = 0; i < sweep.left_count; i++) {
            join_any_ring(work, sweep.left[i], work->spokes[part]);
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
