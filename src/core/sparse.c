/* Calls on a few of many vertices. Nothing here takes time or memory for a vertex that is unused.
 */
#include "src/core/sparse.h"

#include "src/core/memory.h"
#include "src/core/mesh.h"
#include "src/core/parallel.h"

/* Scattered elements that make a thread worth starting. */
#define GRAIN ((size_t)2048)

/* ---- Numbering the vertices in use ---- */

/* A hash table with chains, whose links are a vertex's new number plus one. A chain starts with its
 * newest vertex, which is the likeliest to be wanted again. */
typedef struct numbering {
    uint32_t *heads;
    unsigned bits;
    uint32_t *links;
    uint32_t *vertices; /* by their new numbers */
    size_t count;
    uint32_t *corners; /* the mesh's, renumbered */
} numbering;

static uint32_t *head_of(const numbering *table, uint32_t vertex) {
    return table->heads + (vertex * UINT64_C(0x9e3779b97f4a7c15) >> (64 - table->bits));
}

static uint32_t number_of(numbering *table, uint32_t vertex) {
    uint32_t *head = head_of(table, vertex);
    for (uint32_t link = *head; link > 0; link = table->links[link - 1]) {
        if (table->vertices[link - 1] == vertex) {
            return link - 1;
        }
    }
    table->vertices[table->count] = vertex;
    table->links[table->count] = *head;
    *head = (uint32_t)++table->count;
    return *head - 1;
}

/* The renumbered corners count from `base`. */
static nrm_status number_vertices(const nrm_call *call, const nrm_mesh *mesh, unsigned base,
                                  nrm_workspace *workspace, numbering *made) {
    nrm_status status = nrm_check_faces(call, mesh, 1, &(nrm_range){0});
    if (status != NRM_OK) {
        return status;
    }
    nrm_corners corners = nrm_corners_of(mesh, (nrm_range){0, mesh->face_count});
    size_t most = corners.count < mesh->vertex_count ? corners.count : mesh->vertex_count;
    numbering table = {.bits = 1};
    while (((size_t)2 << table.bits) < most) {
        table.bits++;
    }
    size_t chains = (size_t)1 << table.bits;
    table.heads =
        nrm_workspace_reserve(workspace, (chains + 2 * most + corners.count) * sizeof(uint32_t));
    if (!table.heads) {
        return nrm_fail(call, NRM_ERROR_MEMORY, NULL);
    }
    table.links = table.heads + chains;
    table.vertices = table.links + most;
    table.corners = table.vertices + most;
    memset(table.heads, 0, chains * sizeof *table.heads);
    nrm_copy_corners(&corners, table.corners);
    for (size_t corner = 0; corner < corners.count; corner++) {
        if (corner + 2 * NRM_SCATTERED_AHEAD < corners.count) {
            __builtin_prefetch(head_of(&table, table.corners[corner + 2 * NRM_SCATTERED_AHEAD]));
        }
        table.corners[corner] = number_of(&table, table.corners[corner]) + base;
    }
    *made = table;
    return NRM_OK;
}

nrm_status nrm_used_vertices(const nrm_mesh *mesh, uint32_t *vertices, size_t *count,
                             const nrm_options *options, nrm_report *report) {
    nrm_call call;
    nrm_status status = nrm_call_begin(&call, options, report);
    if (status != NRM_OK || (status = nrm_check_mesh(&call, mesh)) != NRM_OK) {
        return status;
    }
    if (!count) {
        return nrm_fail(&call, NRM_ERROR_ARGUMENT, "the place for the count is null");
    }
    nrm_workspace temporary = {.allocator = nrm_allocator_or_default(call.options.allocator)};
    numbering used = {0};
    status = number_vertices(&call, mesh, 0,
                             call.options.workspace ? call.options.workspace : &temporary, &used);
    for (size_t i = 0; vertices && i < used.count; i++) {
        vertices[i] = used.vertices[i] + mesh->index_base;
    }
    *count = used.count;
    nrm_workspace_empty(&temporary);
    return status;
}

/* ---- Gathering and scattering ---- */

/* Inlined by force: gcc drops a call to a function that only prefetches. */
static inline __attribute__((always_inline)) void prefetch_element(const nrm_input *view,
                                                                   size_t index) {
    size_t offset = index * view->stride;
    __builtin_prefetch((const char *)view->x + offset);
    __builtin_prefetch((const char *)view->y + offset);
    __builtin_prefetch((const char *)view->z + offset);
}

nrm_output nrm_dense_results(const nrm_job *job, void *memory) {
    size_t stride = job->product == NRM_PRODUCT_SUMS ? job->normals.stride : 0;
    return nrm_output_strided(memory, stride, job->normals.format);
}

void nrm_scatter_results(const nrm_job *job, nrm_output dense, const nrm_list *list,
                         nrm_range range) {
    nrm_input source = nrm_as_input(dense);
    nrm_output target = job->normals;
    nrm_input ahead = nrm_as_input(target);
    bool has_bulks = job->product == NRM_PRODUCT_SUMS;
    size_t size = nrm_format_size(target.format);
    for (size_t i = range.begin; i < range.end; i++) {
        if (i + NRM_SCATTERED_AHEAD < list->count) {
            prefetch_element(&ahead, list->numbers[i + NRM_SCATTERED_AHEAD] - list->index_base);
        }
        size_t vertex = list->numbers[i] - list->index_base;
        if (nrm_is_packed(target.format)) {
            nrm_write_bits(&target, vertex, nrm_read_bits(&source, i));
            continue;
        }
        nrm_write_numbers(&target, vertex, nrm_read_vector(&source, i));
        if (has_bulks) {
            nrm_write_number(target.z, vertex * target.stride + size, target.format,
                             nrm_read_number(source.z, i * source.stride + size, source.format));
        }
    }
}

typedef struct traffic {
    const nrm_job *job;
    const uint32_t *position_indices;
    nrm_list used;
    size_t threads;
    nrm_output positions, results; /* of the vertices in use */
} traffic;

static size_t position_of(const traffic *work, size_t place) {
    uint32_t vertex = work->used.numbers[place];
    return work->position_indices ? work->position_indices[vertex] : vertex;
}

static size_t gather_share(const void *context, size_t part) {
    traffic work = *(const traffic *)context;
    nrm_input source = work.job->positions;
    nrm_range share = nrm_share(work.used.count, NRM_GROUP, work.threads, part);
    for (size_t i = share.begin; i < share.end; i++) {
        if (i + NRM_SCATTERED_AHEAD < share.end) {
            prefetch_element(&source, position_of(&work, i + NRM_SCATTERED_AHEAD));
        }
        nrm_write_numbers(&work.positions, i, nrm_read_vector(&source, position_of(&work, i)));
    }
    return 0;
}

static size_t scatter_share(const void *context, size_t part) {
    const traffic *work = context;
    nrm_scatter_results(work->job, work->results, &work->used,
                        nrm_share(work->used.count, NRM_GROUP, work->threads, part));
    return 0;
}

/* The faces keep their offsets, which fix the base of the corners and where they start. */
static nrm_mesh renumbered(const nrm_mesh *mesh, const numbering *used, unsigned base) {
    size_t start = mesh->face_count > 0 ? nrm_face_start(mesh, 0) : 0;
    return (nrm_mesh){.indices = (void *)((uintptr_t)used->corners - start * sizeof(uint32_t)),
                      .face_count = mesh->face_count,
                      .vertex_count = used->count,
                      .face_size = mesh->face_size,
                      .face_offsets = mesh->face_offsets,
                      .offset_type = mesh->offset_type,
                      .index_base = base};
}

nrm_status nrm_run_sparse(const nrm_call *call, const nrm_mesh *mesh, nrm_workspace *workspace,
                          nrm_dense_call *dense) {
    if (mesh->normal_groups) {
        return nrm_fail(call, NRM_ERROR_ARGUMENT, "skip_unused with normal groups needs a plan");
    }
    unsigned base = mesh->face_offsets ? mesh->index_base : 0;
    numbering used = {0};
    nrm_status status = number_vertices(call, mesh, base, workspace, &used);
    if (status != NRM_OK) {
        return status;
    }
    nrm_format precision = call->job.precision;
    size_t size = used.count * NRM_POINT_REALS * nrm_format_size(precision);
    workspace = nrm_workspace_next(workspace);
    char *memory = workspace ? nrm_workspace_reserve(workspace, 2 * size) : NULL;
    if (!memory || !nrm_workspace_next(workspace)) {
        return nrm_fail(call, NRM_ERROR_MEMORY, NULL);
    }
    traffic work = {.job = &call->job,
                    .position_indices = mesh->position_indices,
                    .used = {used.vertices, used.count, 0},
                    .threads = nrm_thread_count(&call->options, used.count, GRAIN),
                    .positions = nrm_output_strided(memory, 0, precision),
                    .results = nrm_dense_results(&call->job, memory + size)};
    nrm_parallel(&call->options, work.threads, gather_share, &work);
    nrm_call inner = *call;
    inner.job.positions = nrm_as_input(work.positions);
    inner.job.position_count = used.count;
    inner.job.normals = work.results;
    nrm_mesh compact = renumbered(mesh, &used, base);
    status = dense(&inner, &compact, workspace->next);
    if (status == NRM_OK) {
        nrm_parallel(&call->options, work.threads, scatter_share, &work);
    }
    return status;
}
