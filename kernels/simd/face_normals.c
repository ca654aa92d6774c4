/* Normals, areas and planes of faces. */
#include "kernels/simd/faces.h"
#include "kernels/simd/names.h"

static size_t face_number(const nrm_run *run, size_t place) {
    return run->faces ? run->faces[place] : run->first_face + place;
}

static size_t careful_face(const nrm_job *job, const nrm_run *run, const nrm_face_output *output,
                           size_t place) {
    nrm_corners corners = nrm_some_corners(run->corners, place * run->face_size, run->face_size);
    return nrm_careful_face_normal(job, corners, output, face_number(run, place));
}

INLINE void write_numbers(const nrm_job *job, const nrm_run *run, size_t place, size_t count,
                          void *target, wide values) {
    nrm_format format = job->normals.format;
    if (format == REAL_FORMAT && count == LANES && !run->faces) {
        store((char *)target + (run->first_face + place) * sizeof(real), values);
        return;
    }
    _Pragma("GCC unroll 1") for (size_t lane = 0; lane < count; lane++) {
        size_t offset = face_number(run, place + lane) * nrm_format_size(format);
        nrm_write_number(target, offset, format, values[lane]);
    }
}

INLINE wide3 mean_of(const wide3 corners[], size_t size) {
    wide3 spokes = sub(corners[1], corners[0]);
    for (size_t i = 2; i < size; i++) {
        spokes = add(spokes, sub(corners[i], corners[0]));
    }
    return add(corners[0], scale(spokes, splat(1 / (double)size)));
}

/* What LANES faces keep between the two loops over a chunk. */
typedef struct measured {
    facet face;
    wide3 mean; /* only for planes */
} measured;

INLINE void write_extras(const nrm_job *job, const nrm_run *run, const nrm_face_output *output,
                         const measured *faces, size_t place, size_t count) {
    wide3 product = faces->face.cross;
    wide length = square_root(maximum(dot(product, product), splat(LEAST_SQUARE)));
    if (output->areas) {
        write_numbers(job, run, place, count, output->areas, length * splat(0.5));
    }
    if (output->plane_offsets) {
        wide3 inward = scale(product, splat(job->options->clockwise ? 1 : -1) / length);
        write_numbers(job, run, place, count, output->plane_offsets, dot(inward, faces->mean));
    }
}

static size_t write_chunk(const nrm_job *job, const nrm_run *run, const nrm_face_output *output,
                          const measured faces[], nrm_range chunk) {
    writer normals = writer_for(job);
    bool has_extras = output->areas || output->plane_offsets;
    const uint32_t *listed = run->faces;
    size_t first_face = run->first_face;
    size_t undefined = 0;
    for (size_t place = chunk.begin; place < chunk.end; place += LANES, faces++) {
        size_t count = chunk.end - place < LANES ? chunk.end - place : LANES;
        unsigned doubtful;
        wide3 normal = normalize(&normals, faces->face.cross, faces->face.bulk * splat(SLIVER), 0.5,
                                 &doubtful);
        if (count == LANES && !listed) {
            write_consecutive(&normals, normal, first_face + place);
        } else {
            write_lanes(&normals, normal, listed ? listed + place : NULL, first_face + place,
                        count);
        }
        if (has_extras) {
            write_extras(job, run, output, faces, place, count);
        }
        for (doubtful &= first_lanes(count); doubtful;) {
            undefined += careful_face(job, run, output, place + take_lane(&doubtful));
        }
    }
    return undefined;
}

INLINE size_t write_run(const nrm_job *job, const nrm_run *run, const nrm_face_output *output,
                        size_t size) {
    face_source source = source_for(job, run, size);
    const uint32_t *indices = run->corners.indices;
    bool has_planes = output->plane_offsets != NULL;
    size_t undefined = 0;
    for (nrm_range chunk = {0, 0}; chunk.end < run->face_count; chunk.begin = chunk.end) {
        chunk.end +=
            run->face_count - chunk.end < NRM_CHUNK ? run->face_count - chunk.end : NRM_CHUNK;
        measured faces[NRM_CHUNK / LANES];
        measured *next = faces;
        for (size_t place = chunk.begin; place < chunk.end; place += LANES, next++) {
            wide3 corners[NRM_WIDE_FACE_LIMIT];
            prefetch_faces(&source.faces, indices + place * size, false, 0);
            gather_faces(&source, indices + place * size, chunk.end - place, corners);
            next->face = facet_of(corners, size);
            if (has_planes) {
                next->mean = mean_of(corners, size);
            }
        }
        undefined += write_chunk(job, run, output, faces, chunk);
    }
    return undefined;
}

size_t KERNEL(face_normals)(const nrm_job *job, const nrm_run *run, const nrm_face_output *output) {
    if (run->face_size <= NRM_WIDE_FACE_LIMIT) {
        return run->face_size == 3 ? write_run(job, run, output, 3)
                                   : write_run(job, run, output, run->face_size);
    }
    size_t undefined = 0;
    for (size_t place = 0; place < run->face_count; place++) {
        undefined += careful_face(job, run, output, place);
    }
    return undefined;
}
