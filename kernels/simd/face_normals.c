/* Normals, areas and planes of faces. */
#include "kernels/simd/chunk.h"
#include "kernels/simd/faces.h"
#include "kernels/simd/names.h"

static size_t careful_face(const nrm_job *job, const nrm_run *run, const nrm_face_output *output,
                           size_t place) {
    nrm_corners corners = nrm_some_corners(run->corners, place * run->face_size, run->face_size);
    return nrm_careful_face_normal(job, corners, output, nrm_face_number(run, place));
}

INLINE void write_numbers(const nrm_job *job, const nrm_run *run, size_t place, size_t count,
                          void *target, wide values) {
    nrm_format format = job->normals.format;
    if (format == REAL_FORMAT && count == LANES && !run->faces) {
        store((char *)target + (run->first_face + place) * sizeof(real), values);
        return;
    }
    _Pragma("GCC unroll 1") for (size_t lane = 0; lane < count; lane++) {
        size_t offset = nrm_face_number(run, place + lane) * nrm_format_size(format);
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

typedef struct face_work {
    const nrm_job *job;
    const nrm_run *run;
    const nrm_face_output *output;
    chunker cut;
} face_work;

INLINE void write_extras(const face_work *work, const wide3 corners[], size_t size, wide3 product,
                         size_t place, size_t count) {
    const nrm_job *job = work->job;
    wide length = square_root(maximum(dot(product, product), splat(LEAST_SQUARE)));
    if (work->output->areas) {
        write_numbers(job, work->run, place, count, work->output->areas, length * splat(0.5));
    }
    if (work->output->plane_offsets) {
        wide3 inward = scale(product, splat(job->options->clockwise ? 1 : -1) / length);
        write_numbers(job, work->run, place, count, work->output->plane_offsets,
                      dot(inward, mean_of(corners, size)));
    }
}

/* Writes a vector of faces again, thin ones the way that they need. Returns the lanes that are left
 * for the careful path. */
static __attribute__((noinline)) unsigned write_thin(const face_work *work, size_t place) {
    const chunk *all = &work->cut.now;
    size_t size = all->faces.face_size;
    size_t count = all->count < LANES ? all->count : LANES;
    size_t first = work->cut.first + place;
    wide3 corners[NRM_WIDE_FACE_LIMIT];
    gather_from(all, place, corners);
    mask sound;
    unsigned lanes;
    facet face = as_sum(settled_facet(work->job->options, false, corners, size, &sound, &lanes));
    writer output = writer_for(work->job);
    write_lanes(&output, normalize(&output, face.cross, splat(0), 0.5, &lanes),
                work->run->faces ? work->run->faces + first : NULL, work->run->first_face + first,
                count);
    write_extras(work, corners, size, face.cross, first, count);
    return lanes & first_lanes(count);
}

/* Each step gathers one vector of faces, normalises the one before, and writes the one before that.
 * A `plain` chunk is whole vectors of consecutive faces, with no more to write than normals. */
INLINE size_t write_chunk(const face_work *work, chunk all, bool plain) {
    size_t size = all.faces.face_size;
    writer output = writer_for(work->job);
    const uint32_t *listed = plain || !work->run->faces ? NULL : work->run->faces + work->cut.first;
    size_t first_face = work->run->first_face + work->cut.first;
    uint16_t doubtful[NRM_CHUNK / LANES];
    unsigned any = 0;
    facet face = {0};
    wide3 normals = {0};
    for (size_t place = 0; place < all.count + 2 * LANES; place += LANES) {
        size_t done = place - 2 * LANES;
        if (done < all.count && (plain || (!listed && all.count >= LANES))) {
            write_consecutive(&output, normals, first_face + done);
        } else if (done < all.count) {
            write_lanes(&output, normals, listed ? listed + done : NULL, first_face + done,
                        all.count < LANES ? all.count : LANES);
        }
        if (place - LANES < all.count) {
            unsigned lanes;
            normals = normalize(&output, face.cross, face.bulk * splat(SLIVER), 0.5, &lanes);
            any |= doubtful[place / LANES - 1] = (uint16_t)lanes;
        }
        if (place < all.count) {
            wide3 corners[NRM_WIDE_FACE_LIMIT];
            gather_from(&all, place, corners);
            face = as_sum(facet_of(corners, size));
            if (!plain && (work->output->areas || work->output->plane_offsets)) {
                write_extras(work, corners, size, face.cross, work->cut.first + place,
                             all.count < LANES ? all.count : LANES);
            }
        }
    }
    size_t undefined = 0;
    for (size_t place = 0; any && place < all.count; place += LANES) {
        for (unsigned lanes = doubtful[place / LANES] ? write_thin(work, place) : 0; lanes;) {
            undefined += careful_face(work->job, work->run, work->output,
                                      work->cut.first + place + take_lane(&lanes));
        }
    }
    return undefined;
}

static __attribute__((noinline)) size_t write_plain_triangles(const face_work *work) {
    return write_chunk(work, known_chunk(&work->cut.now, 3, false), true);
}

static __attribute__((noinline)) size_t write_any_faces(const face_work *work) {
    const chunk *all = &work->cut.now;
    return write_chunk(work, known_chunk(all, all->faces.face_size, all->exact), false);
}

size_t KERNEL(face_normals)(const nrm_job *job, const nrm_run *run, const nrm_face_output *output) {
    size_t undefined = 0;
    if (run->face_size > NRM_WIDE_FACE_LIMIT) {
        for (size_t place = 0; place < run->face_count; place++) {
            undefined += careful_face(job, run, output, place);
        }
        return undefined;
    }
    face_work work;
    work.job = job;
    work.run = run;
    work.output = output;
    bool plain = run->face_size == 3 && !run->faces && !output->areas && !output->plane_offsets;
    for (start_chunks(&work.cut, job, run, NULL); next_chunk(&work.cut);) {
        bool is_whole = !work.cut.now.exact && work.cut.now.count >= LANES;
        undefined += (plain && is_whole ? write_plain_triangles : write_any_faces)(&work);
    }
    return undefined;
}
