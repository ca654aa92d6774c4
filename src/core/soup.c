/* See soup.h. */
#include "src/core/soup.h"

#include "src/core/mesh.h"
#include "src/core/parallel.h"

/* Faces that make a thread worth starting, and those whose normals are held at once. */
#define GRAIN ((size_t)2048)
#define BLOCK ((size_t)256)

typedef struct soup {
    const nrm_call *call;
    const nrm_mesh *mesh;
    size_t threads;
} soup;

/* The last face is in a short block, since its last position takes slower loads. */
static nrm_range block_at(nrm_range faces) {
    size_t size = nrm_range_size(faces);
    size_t whole = size > NRM_GROUP ? (size - 1) / NRM_GROUP * NRM_GROUP : size;
    return (nrm_range){faces.begin, faces.begin + (whole < BLOCK ? whole : BLOCK)};
}

static size_t is_out_of_order(const void *context, size_t part) {
    const soup *work = context;
    const uint32_t *indices = work->mesh->indices;
    nrm_range faces = nrm_share(work->mesh->face_count, NRM_FACE_UNIT, work->threads, part);
    uint32_t differences = 0;
    for (; faces.begin < faces.end && !differences; faces.begin = block_at(faces).end) {
        const uint32_t *block = indices + 3 * faces.begin;
        uint32_t first = (uint32_t)(3 * faces.begin);
        for (size_t i = 0, count = 3 * nrm_range_size(block_at(faces)); i < count; i++) {
            differences |= block[i] ^ (first + (uint32_t)i);
        }
    }
    return differences != 0;
}

static inline void prefetch_face(const void *first, size_t stride, size_t face) {
    __builtin_prefetch((const void *)((uintptr_t)first + 3 * face * stride));
}

/* Meanwhile it fetches what the next block needs. */
static inline void write_thrice(const nrm_job *job, nrm_range faces, const char *normals,
                                size_t size) {
    nrm_input input = job->positions;
    nrm_output output = job->normals;
    char *target = (char *)output.x + 3 * faces.begin * output.stride;
    for (size_t face = faces.begin; face < faces.end; face++, normals += size) {
        prefetch_face(input.x, input.stride, face + BLOCK);
        prefetch_face(output.x, output.stride, face + BLOCK);
        double normal[3];
        memcpy(normal, normals, size);
        for (size_t corner = 0; corner < 3; corner++, target += output.stride) {
            memcpy(target, normal, size);
        }
    }
}

static size_t write_share(const void *context, size_t part) {
    const soup *work = context;
    _Alignas(64) double normals[3 * BLOCK];
    nrm_job job = work->call->job;
    bool is_f64 = job.precision == NRM_FORMAT_F64;
    job.normals = is_f64 ? nrm_output_f64(normals) : nrm_output_f32((float *)normals);
    nrm_range faces = nrm_share(work->mesh->face_count, NRM_FACE_UNIT, work->threads, part);
    /* Loading a point reads the real after z. At the end of a share, that may be an interleaved
     * normal which the next thread is writing, so each share has a last position of its own. */
    job.position_count = 3 * faces.end;
    size_t undefined = 0;
    for (; faces.begin < faces.end; faces.begin = block_at(faces).end) {
        nrm_range block = block_at(faces);
        nrm_corners corners = nrm_corners_of(work->mesh, block);
        nrm_run run = {.corners = corners,
                       .sums = corners,
                       .face_size = 3,
                       .face_count = nrm_range_size(block),
                       .lacks_last_vertex = block.end < faces.end};
        undefined += 3 * work->call->kernels->face_normals(
                             &job, &run, &(nrm_face_output){.normals = job.normals});
        if (is_f64) {
            write_thrice(&work->call->job, block, (char *)normals, 3 * sizeof(double));
        } else {
            write_thrice(&work->call->job, block, (char *)normals, 3 * sizeof(float));
        }
    }
    return undefined;
}

bool nrm_run_soup(const nrm_call *call, const nrm_mesh *mesh) {
    nrm_output output = call->job.normals;
    if (mesh->vertex_count != 3 * mesh->face_count || mesh->face_size != 3 || mesh->face_offsets ||
        !nrm_has_plain_indices(mesh) || mesh->position_indices || mesh->normal_groups ||
        call->job.product != NRM_PRODUCT_NORMALS || call->options.unnormalized ||
        output.format != call->job.precision ||
        !nrm_is_adjacent(output.x, output.y, output.z, nrm_format_size(output.format))) {
        return false;
    }
    soup work = {call, mesh, nrm_thread_count(&call->options, mesh->face_count, GRAIN)};
    if (nrm_parallel(&call->options, work.threads, is_out_of_order, &work)) {
        return false;
    }
    call->report->threads = (int)work.threads;
    call->report->undefined = nrm_parallel(&call->options, work.threads, write_share, &work);
    return true;
}
