/* Each thread adds a share of the faces to a buffer of its own, which spans only the vertices that
 * they touch. */
#include "src/core/buffers.h"

#include "src/core/band.h"
#include "src/core/memory.h"
#include "src/core/mesh.h"
#include "src/core/normals.h"
#include "src/core/runs.h"

/* Faces that make a thread worth starting. */
#define GRAIN ((size_t)2560)

/* Copying so few positions costs less than taking care not to read past the last. */
#define FEW_VERTICES ((size_t)256)

/* Gives each run of `parts_per_buffer` shares a buffer, and returns the vertices in all of them. */
static size_t span_buffers(nrm_buffers *work, const nrm_range touched[]) {
    size_t total = 0;
    work->buffer_count = 0;
    for (size_t part = 0; part < work->threads;) {
        nrm_range span = {0, 0};
        for (size_t i = 0; i < work->parts_per_buffer && part < work->threads; i++) {
            span = nrm_hull(span, touched[part++]);
        }
        work->buffers[work->buffer_count++] = (nrm_buffer){.vertices = span};
        total += nrm_range_size(span);
    }
    return total;
}

static size_t whole_lines(size_t size) {
    return (size + NRM_CACHE_LINE - 1) / NRM_CACHE_LINE * NRM_CACHE_LINE;
}

size_t nrm_serial_workspace_size(const nrm_mesh *mesh) {
    /* Sums and a copy of the positions, in f64, and the slack that aligns them. */
    return 2 * whole_lines(mesh->vertex_count * NRM_POINT_REALS * sizeof(double)) + NRM_CACHE_LINE;
}

bool nrm_copies_positions(const nrm_call *call, const nrm_mesh *mesh) {
    bool is_few = mesh->vertex_count <= FEW_VERTICES && !call->kernels->loads_exactly;
    return (is_few || !nrm_positions_are_points(&call->job)) && !mesh->position_indices &&
           !mesh->normal_groups;
}

size_t nrm_place_buffers(nrm_buffers *work, char *memory) {
    const nrm_job *job = &work->call->job;
    const nrm_mesh *mesh = work->mesh;
    bool copies = nrm_copies_positions(work->call, mesh);
    size_t point_size = nrm_point_size(job);
    size_t used = 0;
    for (nrm_buffer *buffer = work->buffers; buffer < work->buffers + work->buffer_count;
         buffer++) {
        if (buffer->is_paged) {
            continue;
        }
        size_t size = whole_lines(nrm_range_size(buffer->vertices) * point_size);
        buffer->sums = (uintptr_t)memory + used - buffer->vertices.begin * point_size;
        buffer->points = buffer->sums + size;
        buffer->has_points = copies;
        used += copies ? 2 * size : size;
    }
    return used;
}

typedef struct accumulation {
    const nrm_buffers *work;
    size_t number;
    nrm_buffer *buffer;
} accumulation;

void nrm_extend_buffer(const nrm_call *call, nrm_buffer *buffer, nrm_range touched) {
    nrm_range old = nrm_range_size(buffer->vertices) ? buffer->vertices
                                                     : (nrm_range){touched.begin, touched.begin};
    nrm_range new = buffer->vertices = nrm_hull(old, touched);
    if (new.begin < old.begin) {
        call->kernels->prepare_buffer(&call->job, buffer, (nrm_range){new.begin, old.begin});
    }
    if (new.end > old.end) {
        call->kernels->prepare_buffer(&call->job, buffer, (nrm_range){old.end, new.end});
    }
}

static size_t accumulate_chunk(const void *context, const nrm_run *chunk, nrm_range touched) {
    const accumulation *task = context;
    const nrm_buffers *work = task->work;
    nrm_extend_buffer(work->call, task->buffer, touched);
    if (work->add) {
        work->add(work->context, task->number, chunk, task->buffer);
    } else {
        work->call->kernels->accumulate(&work->call->job, chunk, task->buffer);
    }
    return 0;
}

/* Returns 1 if it met a bad index. */
static size_t fill_buffer(const void *context, size_t number) {
    nrm_buffers *work = (nrm_buffers *)context;
    size_t first_part = number * work->parts_per_buffer;
    size_t last_part = first_part + work->parts_per_buffer - 1;
    size_t face_count = work->mesh->face_count;
    nrm_range faces = {nrm_share(face_count, NRM_FACE_UNIT, work->threads, first_part).begin,
                       nrm_share(face_count, NRM_FACE_UNIT, work->threads, last_part).end};
    nrm_buffer own = work->buffers[number]; /* out of the cache lines that other threads read */
    own.vertices = (nrm_range){0, 0};
    nrm_walk walk = {.call = work->call,
                     .mesh = work->mesh,
                     .visit = accumulate_chunk,
                     .finds_ranges = true,
                     .context = &(accumulation){work, number, &own}};
    /* The sums that the next run will clear. */
    size_t point_size = nrm_point_size(&work->call->job);
    walk.also = (nrm_array){own.sums + 5 * NRM_CHUNK * point_size, own.is_paged ? 0 : point_size};
    nrm_walk_faces(&walk, faces);
    work->buffers[number] = own;
    return walk.met_bad_index;
}

size_t nrm_accumulating_threads(const nrm_call *call, const nrm_mesh *mesh) {
    /* Sums that lie at the first vertex of a group make every buffer overlap the others. */
    size_t grain = mesh->normal_groups ? 2 * GRAIN : GRAIN;
    return nrm_thread_count(&call->options, mesh->face_count, grain);
}

/* A share that keeps to a band gets room for that, and any other for every vertex, of which it
 * clears only what it uses. Only if that cannot be afforded are all the indices read for it. */
static nrm_status find_room(const nrm_buffers *work, nrm_range room[]) {
    const nrm_mesh *mesh = work->mesh;
    if (work->threads > 1 && nrm_find_band(work->call, mesh, work->threads, room, &(nrm_band){0})) {
        return NRM_OK;
    }
    if (!mesh->face_offsets && work->threads * mesh->vertex_count <= 4 * mesh->face_count) {
        for (size_t part = 0; part < work->threads; part++) {
            room[part] = (nrm_range){0, mesh->vertex_count};
        }
        return NRM_OK;
    }
    nrm_status status = nrm_check_faces(work->call, mesh, work->threads, room);
    for (size_t part = 0; mesh->normal_groups && part < work->threads; part++) {
        room[part].begin = 0; /* a group's sum is at its first vertex */
    }
    return status;
}

nrm_status nrm_size_buffers(nrm_buffers *work, const nrm_call *call, const nrm_mesh *mesh) {
    work->call = call;
    work->mesh = mesh;
    work->threads = nrm_accumulating_threads(call, mesh);
    work->add = NULL;
    size_t affordable = 4 * mesh->face_count + mesh->vertex_count;
    nrm_range touched[NRM_THREAD_LIMIT];
    nrm_status status = find_room(work, touched);
    if (status != NRM_OK) {
        return status;
    }
    /* On a scattered mesh every thread touches every vertex, and fewer threads then accumulate. */
    work->parts_per_buffer = 1;
    while (span_buffers(work, touched) > affordable) {
        work->parts_per_buffer *= 2;
    }
    return NRM_OK;
}

nrm_status nrm_trim_buffers(nrm_buffers *work) {
    nrm_range touched[NRM_THREAD_LIMIT];
    nrm_status status = nrm_check_faces(work->call, work->mesh, work->threads, touched);
    if (status == NRM_OK) {
        span_buffers(work, touched);
    }
    return status;
}

nrm_status nrm_fill_buffers(nrm_buffers *work) {
    return nrm_parallel(&work->call->options, work->buffer_count, fill_buffer, work)
               ? nrm_fail_at_bad_index(work->call, work->mesh)
               : NRM_OK;
}
