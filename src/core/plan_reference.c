/* Plans for the scalar reference path. */
#include "kernels/reference.h"
#include "src/core/memory.h"
#include "src/core/plan.h"

#define BLOCK ((size_t)2048)

static void *keep_copy(nrm_plan *plan, const uint32_t *source, size_t count) {
    void *copy = nrm_plan_keep(plan, count, sizeof *source);
    return copy && count ? memcpy(copy, source, count * sizeof *source) : copy;
}

/* Counts each face once for each block that it touches, and lists it if there is a list yet. */
static void sort_faces(const nrm_topology *topology, size_t *places, uint32_t *last_face,
                       size_t block_count, uint32_t *list) {
    memset(last_face, 0xff, block_count * sizeof *last_face);
    for (uint32_t face = 0; face < topology->face_count; face++) {
        nrm_range corners = nrm_face_corners(topology, face);
        for (size_t corner = corners.begin; corner < corners.end; corner++) {
            size_t block = topology->corners[corner] / BLOCK;
            if (last_face[block] != face) {
                last_face[block] = face;
                if (list) {
                    list[places[block]] = face;
                }
                places[block]++;
            }
        }
    }
}

bool nrm_plan_reference(nrm_plan *plan, const nrm_topology *topology) {
    nrm_reference_plan *made = &plan->reference;
    size_t block_count = (topology->vertex_count + BLOCK - 1) / BLOCK;
    made->mesh = (nrm_mesh){.indices = keep_copy(plan, topology->corners, plan->corner_count),
                            .face_count = topology->face_count,
                            .vertex_count = topology->vertex_count,
                            .face_size = topology->face_size};
    if (topology->face_starts && !(made->mesh.face_offsets = keep_copy(plan, topology->face_starts,
                                                                       topology->face_count + 1))) {
        return false;
    }
    size_t *starts = made->block_starts = nrm_plan_keep(plan, block_count + 2, sizeof *starts);
    uint32_t *last_face = nrm_plan_keep(plan, block_count, sizeof *last_face);
    if (!made->mesh.indices || !starts || !last_face) {
        return false;
    }
    memset(starts, 0, (block_count + 2) * sizeof *starts);
    sort_faces(topology, starts + 2, last_face, block_count, NULL);
    for (size_t block = 0; block < block_count; block++) {
        starts[block + 2] += starts[block + 1];
    }
    made->block_faces = nrm_plan_keep(plan, starts[block_count + 1], sizeof(uint32_t));
    if (made->block_faces) {
        sort_faces(topology, starts + 1, last_face, block_count, made->block_faces);
    }
    return made->block_faces != NULL;
}

size_t nrm_run_reference_plan(const nrm_plan *plan, const nrm_job *job) {
    const nrm_reference_plan *reference = &plan->reference;
    nrm_reference_sum sums[BLOCK];
    size_t undefined = 0;
    for (size_t first = 0; first < plan->vertex_count; first += BLOCK) {
        const size_t *starts = reference->block_starts + first / BLOCK;
        size_t left = plan->vertex_count - first;
        nrm_reference_block block = {first, left < BLOCK ? left : BLOCK,
                                     reference->block_faces + starts[0], starts[1] - starts[0],
                                     sums};
        undefined += nrm_reference_vertex_normals(&reference->mesh, &block, job->positions,
                                                  job->normals, job->options);
    }
    return undefined;
}
