/* The first half of nrm_normals: one thread adds its faces to its own buffer. */
#include "kernels/simd/names.h"
#include "kernels/simd/scatter.h"

/* Up to this size, stores are quicker than the string instructions of memset(). Past it those win,
 * because they do not fetch the lines that they clear. */
#define CLEARED_IN_CACHE 32768

static void clear_sums(uintptr_t sums, size_t begin, size_t end) {
    char *next = (char *)(sums + begin * sizeof(point));
    char *limit = (char *)(sums + end * sizeof(point));
    if (limit - next > CLEARED_IN_CACHE) {
        memset(next, 0, (size_t)(limit - next));
        return;
    }
    wide zero = splat(0);
    __asm__("" : "+m"(zero)); /* or the compiler would call it after all */
    for (; next < limit && (uintptr_t)next % sizeof zero >= sizeof(point); next += sizeof(point)) {
        store_point(next, (point){0});
    }
    for (; next + sizeof(staging) <= limit; next += sizeof(staging)) {
        UNROLL for (size_t row = 0; row < 4; row++) {
            store(next + row * sizeof zero, zero);
        }
    }
    if (next < limit) { /* a masked store of nothing takes 200 ns where the page is not mapped */
        memset(next, 0, (size_t)(limit - next));
    }
}

void KERNEL(prepare_buffer)(const nrm_job *job, const nrm_buffer *buffer, nrm_range vertices) {
    size_t vertex = vertices.begin;
    while (buffer->is_paged && vertex < vertices.end) {
        size_t end = (vertex / NRM_PAGE_VERTICES + 1) * NRM_PAGE_VERTICES;
        clear_sums(nrm_page_of(buffer->sums, vertex), vertex,
                   end < vertices.end ? end : vertices.end);
        vertex = end;
    }
    if (!buffer->is_paged) {
        clear_sums(buffer->sums, vertex, vertices.end);
    }
    if (!buffer->has_points) {
        return;
    }
    nrm_input view = job->positions;
    uintptr_t points = buffer->points;
    for (; is_soa(view.stride, view.format) && vertex + LANES <= vertices.end; vertex += LANES) {
        copy_soa_points(&view, vertex, (real *)(points + vertex * sizeof(point)), false);
    }
    for (bool packed = layout_of(view) == LAYOUT_PACKED; packed && vertex + 1 < vertices.end;
         vertex++) {
        store_point((real *)(points + vertex * sizeof(point)),
                    load_point((const char *)view.x + vertex * view.stride));
    }
    for (; vertex < vertices.end; vertex++) {
        store_point((real *)(points + vertex * sizeof(point)), read_point(&view, vertex));
    }
}

static __attribute__((noinline)) void add_triangle_areas(const nrm_job *job, const chunk *all) {
    chunk known = known_chunk(all, 3, false);
    known.streams = NULL;
    known.ahead = NULL;
    add_chunk(job, known, true, false);
}

INLINE chunk known_triangles(const chunk *all) {
    chunk known = known_chunk(all, 3, false);
    known.masked = HAS_MASKED_POINTS && all->exact;
    return known;
}

/* For chunks that prefetch more, or that may name the last position, as most of a small mesh's do.
 */
static __attribute__((noinline)) void add_other_triangle_areas(const nrm_job *job,
                                                               const chunk *all) {
    add_chunk(job, known_triangles(all), true, false);
}

/* The corner at which a whole chunk of triangles has one vertex, or else 3. */
INLINE size_t hub_corner(const chunk *all) {
    const uint32_t *targets = all->targets;
    for (size_t corner = 0; all->count == NRM_CHUNK && corner < 3; corner++) {
        if (targets[corner] == targets[3 * (NRM_CHUNK - 1) + corner]) {
            uint32_t differences = 0;
            for (size_t face = 0; face < NRM_CHUNK; face++) {
                differences |= targets[3 * face + corner] ^ targets[corner];
            }
            return differences ? 3 : corner;
        }
    }
    return 3;
}

/* Additions to one sum in memory would wait for each other, so the hub's are made in registers. */
INLINE void add_fan(const nrm_job *job, chunk all, size_t hub) {
    real area_factor = (real)nrm_area_factor(job->options, 3);
    const uint32_t *targets = all.targets;
    const uint32_t *rim[2] = {targets + (hub + 1) % 3, targets + (hub + 2) % 3};
    uint16_t doubtful[NRM_CHUNK / LANES];
    unsigned any = 0;
    wide total[4] = {0};
    wide3 corners[3];
    gather_from(&all, 0, corners);
    for (size_t first = 0; first < NRM_CHUNK; first += LANES) {
        terms added;
        any |= doubtful[first / LANES] =
            (uint16_t)compute_terms(job->options, true, corners, 3, area_factor, &added);
        if (first + LANES < NRM_CHUNK) {
            gather_from(&all, first + LANES, corners);
        }
        UNROLL for (size_t row = 0; row < 4; row++) {
            total[row] += added.points.rows[row];
        }
        UNROLL for (size_t lane = 0; lane < LANES; lane++) {
            point term = lane_point(&added.points, lane);
            add_to_sum(&all, rim[0][3 * (first + lane)], term);
            add_to_sum(&all, rim[1][3 * (first + lane)], term);
        }
    }
    point sum = {0};
    for (size_t lane = 0; lane < LANES; lane++) {
        sum += load_point((const real *)total + NRM_POINT_REALS * lane);
    }
    add_to_sum(&all, targets[hub], sum);
    if (any) {
        add_doubtful(job, &all, doubtful);
    }
}

static __attribute__((noinline)) void add_fan_areas(const nrm_job *job, const chunk *all,
                                                    size_t hub) {
    add_fan(job, known_triangles(all), hub);
}

static __attribute__((noinline)) void add_paged_areas(const nrm_job *job, const chunk *all,
                                                      size_t hub) {
    chunk known = known_triangles(all);
    known.exact = all->exact && !known.masked;
    known.is_paged = true;
    if (hub < 3) {
        add_fan(job, known, hub);
    } else {
        add_chunk(job, known, true, false);
    }
}

static __attribute__((noinline)) void add_triangles(const nrm_job *job, const chunk *all) {
    add_chunk(job, known_chunk(all, 3, all->exact), job->options->weight == NRM_WEIGHT_AREA, false);
}

INLINE void add_areas_of_triangles(const nrm_job *job, const chunk *all, bool is_paged) {
    bool is_loadable = HAS_MASKED_POINTS || !all->exact;
    size_t hub = is_loadable ? hub_corner(all) : 3;
    if (is_paged) {
        add_paged_areas(job, all, hub);
    } else if (hub < 3) {
        add_fan_areas(job, all, hub);
    } else if (is_loadable) {
        (all->exact || all->streams || all->ahead ? add_other_triangle_areas
                                                  : add_triangle_areas)(job, all);
    } else {
        add_triangles(job, all);
    }
}

static __attribute__((noinline)) void add_quad_areas(const nrm_job *job, const chunk *all) {
    add_chunk(job, known_chunk(all, 4, false), true, false);
}

static __attribute__((noinline)) void add_any_faces(const nrm_job *job, const chunk *all) {
    add_chunk(job, known_chunk(all, all->faces.face_size, all->exact),
              job->options->weight == NRM_WEIGHT_AREA, false);
}

static __attribute__((noinline)) void add_nodal_areas(const nrm_job *job, const chunk *all) {
    if (all->faces.face_size == 3 && !all->exact) {
        add_chunk(job, known_chunk(all, 3, false), true, true);
    } else {
        add_chunk(job, known_chunk(all, all->faces.face_size, all->exact), true, true);
    }
}

__attribute__((nonnull)) void KERNEL(accumulate)(const nrm_job *job, const nrm_run *run,
                                                 const nrm_buffer *buffer) {
    size_t size = run->face_size;
    if (size > NRM_WIDE_FACE_LIMIT) {
        for (size_t face = 0; face < run->face_count; face++) {
            add_carefully(job, &job->positions, nrm_some_corners(run->corners, face * size, size),
                          nrm_some_corners(run->sums, face * size, size), false, false,
                          buffer->sums);
        }
        return;
    }
    chunker cut;
    start_chunks(&cut, job, run, buffer);
    bool by_area = job->options->weight == NRM_WEIGHT_AREA;
    bool is_usual = size == 3 && by_area && cut.has_points && job->product != NRM_PRODUCT_AREAS;
    cut.masks_all = HAS_MASKED_POINTS && is_usual;
    prefetcher ahead;
    if (job->upcoming) {
        ahead = prefetcher_after(job, (run->face_count + LANES - 1) / LANES);
        cut.now.ahead = &ahead;
    }
    for (cut.is_ragged = true; next_chunk(&cut);) {
        if (job->product == NRM_PRODUCT_AREAS) {
            add_nodal_areas(job, &cut.now);
        } else if (is_usual) {
            add_areas_of_triangles(job, &cut.now, buffer->is_paged);
        } else if (size == 3) {
            add_triangles(job, &cut.now);
        } else {
            (by_area && size == 4 && !cut.now.exact ? add_quad_areas : add_any_faces)(job,
                                                                                      &cut.now);
        }
    }
}
