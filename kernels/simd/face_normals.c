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

/* The distance of the origin in front of each face, times the length of its cross product. */
INLINE wide plane_moment(const wide3 corners[], size_t size, wide3 product) {
    wide3 spokes = sub(corners[1], corners[0]);
    for (size_t i = 2; i < size; i++) {
        spokes = add(spokes, sub(corners[i], corners[0]));
    }
    return -dot(product, add(corners[0], scale(spokes, splat(1 / (double)size))));
}

INLINE size_t write_faces(const nrm_job *job, const nrm_run *run, const nrm_face_output *output,
                          const writer *normals, const wide3 corners[], size_t size, size_t place,
                          size_t count) {
    facet face = facet_of(corners, size);
    unsigned doubtful;
    wide3 normal = normalize(normals, face.cross, face.bulk * splat(SLIVER), 0.5, &doubtful);
    if (count == LANES && !run->faces) {
        write_consecutive(normals, normal, run->first_face + place);
    } else {
        write_lanes(normals, normal, run->faces ? run->faces + place : NULL,
                    run->first_face + place, count);
    }
    if (output->areas || output->plane_offsets) {
        wide length = square_root(maximum(dot(face.cross, face.cross), splat(LEAST_SQUARE)));
        if (output->areas) {
            write_numbers(job, run, place, count, output->areas, length * splat(0.5));
        }
        if (output->plane_offsets) {
            wide3 unit = scale(face.cross, splat(normals->sign) / length);
            write_numbers(job, run, place, count, output->plane_offsets,
                          plane_moment(corners, size, unit));
        }
    }
    size_t undefined = 0;
    for (doubtful &= (1U << count) - 1; doubtful;) {
        undefined += careful_face(job, run, output, place + take_lane(&doubtful));
    }
    return undefined;
}

/* For positions that are not points, and blocks that are not whole or name the last vertex. */
static __attribute__((noinline)) size_t write_exactly(const nrm_job *job, const nrm_run *run,
                                                      const nrm_face_output *output, size_t place,
                                                      size_t count) {
    size_t size = run->face_size;
    writer normals = writer_for(job);
    wide3 corners[NRM_WIDE_FACE_LIMIT];
    gather_exactly(&job->positions, (const uint32_t *)run->corners.indices + place * size, size,
                   count, corners);
    return write_faces(job, run, output, &normals, corners, size, place, count);
}

INLINE size_t write_run(const nrm_job *job, const nrm_run *run, const nrm_face_output *output,
                        size_t size) {
    block faces = {(uintptr_t)job->positions.x, job->positions.stride, NULL, false, size};
    bool are_points = nrm_positions_are_points(job);
    writer normals = writer_for(job);
    size_t undefined = 0;
    size_t place = 0;
    for (; place + LANES <= run->face_count; place += LANES) {
        faces.indices = (const uint32_t *)run->corners.indices + place * size;
        if (!are_points ||
            names_vertex(faces.indices, LANES * size, (uint32_t)job->vertex_count - 1)) {
            undefined += write_exactly(job, run, output, place, LANES);
            continue;
        }
        wide3 corners[NRM_WIDE_FACE_LIMIT];
        gather_corners(&faces, corners);
        undefined += write_faces(job, run, output, &normals, corners, size, place, LANES);
    }
    if (place < run->face_count) {
        undefined += write_exactly(job, run, output, place, run->face_count - place);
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
