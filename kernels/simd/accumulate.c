/* The first half of nrm_normals: one thread adds its faces to its own buffer. */
#include "kernels/simd/faces.h"
#include "kernels/simd/names.h"

void KERNEL(prepare_buffer)(const nrm_job *job, const nrm_buffer *buffer) {
    nrm_range range = buffer->vertices;
    memset(buffer->sums, 0, (range.end - range.begin) * sizeof(point));
    if (!buffer->points) {
        return;
    }
    nrm_input view = job->positions;
    real *points = buffer->points;
    size_t vertex = range.begin;
    for (; is_soa(view.stride, view.format) && vertex + LANES <= range.end; vertex += LANES) {
        copy_soa_points(&view, vertex, points + NRM_POINT_REALS * (vertex - range.begin), false);
    }
    for (; vertex < range.end; vertex++) {
        store_point(points + NRM_POINT_REALS * (vertex - range.begin), read_point(&view, vertex));
    }
}

static uintptr_t origin_of(const void *points, const nrm_buffer *buffer) {
    return (uintptr_t)points - buffer->vertices.begin * sizeof(point);
}

static void add_doubtful(const nrm_job *job, const uint32_t *indices, size_t size, unsigned lanes,
                         uintptr_t sums) {
    while (lanes) {
        nrm_corners corners = {.indices = indices + take_lane(&lanes) * size, .count = size};
        add_carefully(job, &job->positions, corners, false, sums);
    }
}

/* For the few blocks that are not whole, or that name the last vertex. */
static __attribute__((noinline)) void accumulate_exactly(const nrm_job *job,
                                                         const uint32_t *indices, size_t size,
                                                         size_t count, uintptr_t sums) {
    bool by_area = job->options->weight == NRM_WEIGHT_AREA;
    wide3 corners[NRM_WIDE_FACE_LIMIT];
    terms added;
    gather_exactly(&job->positions, indices, size, count, corners);
    compute_terms(job->options, by_area, corners, size, (real)nrm_area_factor(job->options, size),
                  &added);
    _Pragma("GCC unroll 1") for (size_t lane = 0; lane < count; lane++) {
        point term = load_point(staged_point(&added.points, lane));
        for (size_t corner = 0; corner < size; corner++) {
            add_to_sum(&(block){0}, sums, indices[lane * size + corner],
                       by_area ? term : term * added.factors[corner][lane]);
        }
    }
    add_doubtful(job, indices, size, added.doubtful & ((1U << count) - 1), sums);
}

INLINE void accumulate_run(const nrm_job *job, const nrm_run *run, const nrm_buffer *buffer,
                           size_t size, bool by_area) {
    block faces = {(uintptr_t)job->positions.x, job->positions.stride, NULL, false, size};
    uint32_t last_vertex = (uint32_t)job->vertex_count - 1;
    if (buffer->points) {
        faces.points = origin_of(buffer->points, buffer);
        faces.stride = sizeof(point);
        last_vertex = UINT32_MAX;
    }
    uintptr_t sums = origin_of(buffer->sums, buffer);
    real area_factor = (real)nrm_area_factor(job->options, size);
    const uint32_t *indices = run->corners.indices;
    size_t left = run->face_count;
    for (; left >= LANES; left -= LANES, indices += LANES * size) {
        if (names_vertex(indices, LANES * size, last_vertex)) {
            accumulate_exactly(job, indices, size, LANES, sums);
            continue;
        }
        wide3 corners[NRM_WIDE_FACE_LIMIT];
        terms added;
        faces.indices = indices;
        gather_corners(&faces, corners);
        compute_terms(job->options, by_area, corners, size, area_factor, &added);
        __asm__("" : "+r"(faces.indices));
        add_terms(&faces, LANES, by_area, &added, sums);
        if (added.doubtful) {
            add_doubtful(job, indices, size, added.doubtful, sums);
        }
    }
    if (left) {
        accumulate_exactly(job, indices, size, left, sums);
    }
}

void KERNEL(accumulate)(const nrm_job *job, const nrm_run *run, const nrm_buffer *buffer) {
    size_t size = run->face_size;
    bool by_area = job->options->weight == NRM_WEIGHT_AREA;
    if (size > NRM_WIDE_FACE_LIMIT) {
        for (size_t face = 0; face < run->face_count; face++) {
            add_carefully(job, &job->positions, nrm_some_corners(run->corners, face * size, size),
                          false, origin_of(buffer->sums, buffer));
        }
    } else if (size == 3) {
        by_area ? accumulate_run(job, run, buffer, 3, true)
                : accumulate_run(job, run, buffer, 3, false);
    } else if (by_area) {
        size == 4 ? accumulate_run(job, run, buffer, 4, true)
                  : accumulate_run(job, run, buffer, size, true);
    } else {
        accumulate_run(job, run, buffer, size, false);
    }
}
