/* The first half of nrm_normals: one thread adds its faces to its own buffer. */
#include "kernels/simd/faces.h"
#include "kernels/simd/names.h"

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
    for (; nrm_positions_are_points(job) && vertex + 1 < vertices.end; vertex++) {
        store_point((real *)(points + vertex * sizeof(point)),
                    load_point((const char *)view.x + vertex * view.stride));
    }
    for (; vertex < vertices.end; vertex++) {
        store_point((real *)(points + vertex * sizeof(point)), read_point(&view, vertex));
    }
}

INLINE void accumulate_run(const nrm_job *job, const nrm_run *run, const nrm_buffer *buffer,
                           size_t size, bool by_area, term_store *store) {
    face_source source = source_for(job, run, size);
    if (buffer->has_points) {
        source.faces.points = buffer->points;
        source.faces.stride = sizeof(point);
        source.has_points = true;
        source.last_vertex = UINT32_MAX;
    }
    real area_factor = (real)nrm_area_factor(job->options, size);
    const uint32_t *indices = run->corners.indices;
    for (size_t left = run->face_count; left > 0;) {
        size_t chunk = left < chunk_capacity(size) ? left : chunk_capacity(size);
        for (size_t face = 0; face < chunk; face += LANES) {
            wide3 corners[NRM_WIDE_FACE_LIMIT];
            prefetch_faces(&source.faces, indices + face * size, run->looks_ahead, buffer->sums);
            gather_faces(&source, indices + face * size, chunk - face, corners);
            store->doubtful[face / LANES] = (uint16_t)compute_terms(
                job->options, by_area, corners, size, area_factor, terms_at(store, face, size));
        }
        size_t first = (run->face_count - left) * size;
        block targets = {.indices = nrm_some_corners(run->sums, first, 0).indices,
                         .face_size = size};
        add_chunk(job, &job->positions, nrm_some_corners(run->corners, first, 0), targets, chunk,
                  by_area, store, buffer->sums);
        indices += chunk * size;
        left -= chunk;
    }
}

void KERNEL(accumulate)(const nrm_job *job, const nrm_run *run, const nrm_buffer *buffer) {
    size_t size = run->face_size;
    bool by_area = job->options->weight == NRM_WEIGHT_AREA;
    term_store store;
    if (size > NRM_WIDE_FACE_LIMIT) {
        for (size_t face = 0; face < run->face_count; face++) {
            add_carefully(job, &job->positions, nrm_some_corners(run->corners, face * size, size),
                          nrm_some_corners(run->sums, face * size, size), false, buffer->sums);
        }
    } else if (size == 3 && by_area) {
        accumulate_run(job, run, buffer, 3, true, &store);
    } else if (size == 3) {
        accumulate_run(job, run, buffer, 3, false, &store);
    } else if (size == 4 && by_area) {
        accumulate_run(job, run, buffer, 4, true, &store);
    } else {
        accumulate_run(job, run, buffer, size, by_area, &store);
    }
}
