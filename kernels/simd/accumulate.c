/* The first half of nrm_normals: one thread adds its faces to its own buffer. */
#include "kernels/simd/names.h"
#include "kernels/simd/scatter.h"

void KERNEL(prepare_buffer)(const nrm_job *job, const nrm_buffer *buffer, nrm_range vertices) {
    size_t vertex = vertices.begin;
    memset((char *)(buffer->sums + vertex * sizeof(point)), 0,
           (vertices.end - vertex) * sizeof(point));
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
    add_chunk(job, known, true, false);
}

/* For chunks that stream, or that name the last position, as most of a small mesh's do. */
static __attribute__((noinline)) void add_other_triangle_areas(const nrm_job *job,
                                                               const chunk *all) {
    chunk known = known_chunk(all, 3, false);
    known.masked = HAS_MASKED_POINTS && all->exact;
    add_chunk(job, known, true, false);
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
static __attribute__((noinline)) void add_fan_areas(const nrm_job *job, const chunk *given,
                                                    size_t hub) {
    chunk all = known_chunk(given, 3, false);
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
            add_to_sum(&all.faces, all.sums, rim[0][3 * (first + lane)], term);
            add_to_sum(&all.faces, all.sums, rim[1][3 * (first + lane)], term);
        }
    }
    point sum = {0};
    for (size_t lane = 0; lane < LANES; lane++) {
        sum += load_point((const real *)total + NRM_POINT_REALS * lane);
    }
    add_to_sum(&all.faces, all.sums, targets[hub], sum);
    if (any) {
        add_doubtful(job, &all, doubtful);
    }
}

INLINE void add_triangles_by_area(const nrm_job *job, const chunk *all) {
    size_t hub = all->exact ? 3 : hub_corner(all);
    if (hub < 3) {
        add_fan_areas(job, all, hub);
    } else {
        (all->exact || all->streams ? add_other_triangle_areas : add_triangle_areas)(job, all);
    }
}

static __attribute__((noinline)) void add_triangles(const nrm_job *job, const chunk *all) {
    add_chunk(job, known_chunk(all, 3, all->exact), job->options->weight == NRM_WEIGHT_AREA, false);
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
                          nrm_some_corners(run->sums, face * size, size), false, buffer->sums);
        }
        return;
    }
    chunker cut;
    start_chunks(&cut, job, run, buffer);
    for (cut.is_ragged = true; next_chunk(&cut);) {
        bool by_area = job->options->weight == NRM_WEIGHT_AREA;
        bool plain = by_area && !cut.now.exact;
        if (job->product == NRM_PRODUCT_AREAS) {
            add_nodal_areas(job, &cut.now);
        } else if (size == 3 && by_area && (plain || (HAS_MASKED_POINTS && cut.has_points))) {
            add_triangles_by_area(job, &cut.now);
        } else if (size == 3) {
            add_triangles(job, &cut.now);
        } else {
            (plain && size == 4 ? add_quad_areas : add_any_faces)(job, &cut.now);
        }
    }
}
