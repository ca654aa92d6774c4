/* Plans for the scalar reference path. */
#include "kernels/reference.h"
#include "src/core/memory.h"
#include "src/core/plan.h"

#define BLOCK NRM_UNIT_VERTICES

/* Returns false for want of memory. A NULL array stays NULL. */
static bool keep_copy(nrm_plan *plan, const uint32_t **array, size_t count) {
    return !*array || (*array = nrm_plan_grow(plan, *array, count, count, sizeof **array));
}

static bool keep_mesh(nrm_plan *plan, const nrm_mesh *mesh, const nrm_topology *topology) {
    const uint32_t *corners = topology->corners;
    const uint32_t *starts = topology->face_starts;
    nrm_mesh *kept = &plan->reference.mesh;
    *kept = (nrm_mesh){.face_count = mesh->face_count,
                       .vertex_count = mesh->vertex_count,
                       .face_size = topology->face_size,
                       .position_indices = mesh->position_indices,
                       .normal_groups = mesh->normal_groups};
    bool done = keep_copy(plan, &corners, plan->corner_count) &&
                keep_copy(plan, &starts, mesh->face_count + 1) &&
                keep_copy(plan, &kept->position_indices, mesh->vertex_count) &&
                keep_copy(plan, &kept->normal_groups, mesh->vertex_count);
    kept->indices = corners;
    kept->face_offsets = starts;
    if (done && mesh->normal_groups) {
        uint32_t *next = nrm_plan_keep(plan, mesh->vertex_count, sizeof *next);
        plan->reference.next_sharers = next ? nrm_link_sharers(mesh, next) : NULL;
        return next != NULL;
    }
    return done;
}

/* A group belongs to the block of its first vertex. */
static bool add_units(nrm_plan *plan, const nrm_sharers *sharing, size_t block_count) {
    const uint32_t *groups = plan->reference.mesh.normal_groups;
    bool done = nrm_reserve_units(plan, block_count);
    for (size_t first = 0; done && first < plan->vertex_count; first += BLOCK) {
        uint32_t leaders[BLOCK];
        size_t count = 0;
        for (size_t vertex = first; count < BLOCK && vertex < plan->vertex_count; vertex++) {
            bool is_first = !groups || groups[vertex] == vertex;
            uint32_t leader = nrm_leader_of(sharing, vertex);
            leaders[count++] =
                is_first && !nrm_is_skipped(plan, sharing, leader) ? leader : NRM_NONE;
        }
        done = nrm_plan_unit(plan, sharing, leaders, count);
    }
    return done;
}

static size_t block_of(const nrm_topology *topology, const uint32_t *groups, size_t corner) {
    uint32_t vertex = topology->corners[corner];
    return (groups ? groups[vertex] : vertex) / BLOCK;
}

static void append(size_t *place, uint32_t *list, size_t value) {
    if (list) {
        list[*place] = (uint32_t)value;
    }
    ++*place;
}

/* Counts each face, or each part of one, once for each block that it touches, and lists it if there
 * is a list yet. */
static void sort_faces(const nrm_topology *topology, const uint32_t *groups, size_t *places,
                       uint32_t *last_face, size_t block_count, uint32_t *list) {
    memset(last_face, 0xff, block_count * sizeof *last_face);
    for (uint32_t face = 0; face < topology->face_count; face++) {
        nrm_range corners = nrm_face_corners(topology, face);
        for (size_t begin = corners.begin, end = begin; begin < corners.end; begin = end) {
            size_t block = block_of(topology, groups, begin);
            while (end < corners.end && block_of(topology, groups, end) == block) {
                end++;
            }
            if (nrm_range_size(corners) > NRM_WHOLE_FACE_LIMIT) {
                append(&places[block], list, face);
                append(&places[block], list, begin - corners.begin);
                append(&places[block], list, end - corners.begin);
            } else if (last_face[block] != face) {
                last_face[block] = face;
                append(&places[block], list, face);
            }
        }
    }
}

bool nrm_plan_reference(nrm_plan *plan, const nrm_mesh *mesh, const nrm_sharers *sharing) {
    const nrm_topology *topology = &sharing->topology;
    nrm_reference_plan *made = &plan->reference;
    size_t block_count = (topology->vertex_count + BLOCK - 1) / BLOCK;
    size_t *starts = made->block_starts = nrm_plan_keep(plan, block_count + 2, sizeof *starts);
    uint32_t *last_face = nrm_plan_keep(plan, block_count, sizeof *last_face);
    if (!starts || !last_face || !keep_mesh(plan, mesh, topology) ||
        !add_units(plan, sharing, block_count)) {
        return false;
    }
    memset(starts, 0, (block_count + 2) * sizeof *starts);
    sort_faces(topology, mesh->normal_groups, starts + 2, last_face, block_count, NULL);
    for (size_t block = 0; block < block_count; block++) {
        starts[block + 2] += starts[block + 1];
    }
    made->block_faces = nrm_plan_keep(plan, starts[block_count + 1], sizeof(uint32_t));
    if (made->block_faces) {
        sort_faces(topology, mesh->normal_groups, starts + 1, last_face, block_count,
                   made->block_faces);
    }
    return made->block_faces != NULL;
}

size_t nrm_run_reference_block(const nrm_plan *plan, const nrm_job *job, size_t block,
                               nrm_reference_memory *memory) {
    const nrm_reference_plan *reference = &plan->reference;
    const size_t *starts = reference->block_starts + block;
    if (plan->options.skip_unused && starts[0] == starts[1]) {
        return 0;
    }
    size_t left = plan->vertex_count - block * BLOCK;
    nrm_reference_sum sums[BLOCK];
    nrm_reference_block described = {.first_vertex = block * BLOCK,
                                     .vertex_count = left < BLOCK ? left : BLOCK,
                                     .faces = reference->block_faces + starts[0],
                                     .face_count = starts[1] - starts[0],
                                     .memory = memory,
                                     .sums = sums,
                                     .next_sharers = reference->next_sharers,
                                     .writes_from_zero = plan->has_surface,
                                     .product = job->product};
    return nrm_reference_vertex_normals(&reference->mesh, &described, job->positions, job->normals,
                                        job->options);
}
