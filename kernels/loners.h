/* Normals of the vertices that no tile of a plan owns. */
#ifndef NORMALIS_KERNELS_LONERS_H
#define NORMALIS_KERNELS_LONERS_H

#include "kernels/careful.h"
#include "kernels/kernels.h"

#define NRM_CACHED_FACES 64

/* Large faces lately measured, so that one of n corners costs n steps and not n squared. A face
 * stays longer the more it cost (Young's GreedyDual). It starts with `count` and `clock` zero, and
 * serves one job. */
typedef struct nrm_face_cache {
    size_t count;
    uint64_t clock;
    uint32_t numbers[NRM_CACHED_FACES];
    uint64_t expiries[NRM_CACHED_FACES];
    nrm_face faces[NRM_CACHED_FACES];
} nrm_face_cache;

/* Returns how many normals got the fallback. */
size_t nrm_run_loners(const nrm_job *job, const nrm_loners *loners, nrm_range range,
                      nrm_hub_function *hub, nrm_face_cache *cache);

#endif
