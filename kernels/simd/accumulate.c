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
    for (bool are_points = nrm_positions_are_points(job); are_points && vertex + 1 < vertices.end;
         vertex++) {
        store_point((real *)(points + vertex * sizeof(point)),
                    load_point((const char *)view.x + vertex * view.stride));
    }
    for (; vertex < vertices.end; vertex++) {
        store_point((real *)(points + vertex * sizeof(point)), read_point(&view, vertex));
    }
}

static __attribute__((noinline)) void add_triangle_areas(const nrm_job *job, const chunk *all) {
    add_chunk(job, known_chunk(all, 3, false), true, false);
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
    for (start_chunks(&cut, job, run, buffer); next_chunk(&cut);) {
        bool plain = job->options->weight == NRM_WEIGHT_AREA && !cut.now.exact;
        if (job->product == NRM_PRODUCT_AREAS) {
            add_nodal_areas(job, &cut.now);
        } else if (size == 3) {
            (plain ? add_triangle_areas : add_triangles)(job, &cut.now);
        } else {
            (plain && size == 4 ? add_quad_areas : add_any_faces)(job, &cut.now);
        }
    }
}
