/* Normals of the vertices that no tile of a plan owns. */
#include "kernels/loners.h"

static size_t free_entry(nrm_face_cache *cache) {
    if (cache->count < NRM_CACHED_FACES) {
        return cache->count++;
    }
    size_t soonest = 0;
    for (size_t entry = 1; entry < NRM_CACHED_FACES; entry++) {
        soonest = cache->expiries[entry] < cache->expiries[soonest] ? entry : soonest;
    }
    cache->clock = cache->expiries[soonest];
    return soonest;
}

static nrm_face *large_face(const nrm_job *job, const nrm_loners *loners, uint32_t number,
                            nrm_face_cache *cache) {
    const uint32_t *start = loners->large_starts + number;
    nrm_corners corners = {.indices = loners->large_corners + start[0],
                           .count = start[1] - start[0]};
    size_t entry = 0;
    while (entry < cache->count && cache->numbers[entry] != number) {
        entry++;
    }
    if (entry == cache->count) {
        entry = free_entry(cache);
        cache->numbers[entry] = number;
        cache->faces[entry] = nrm_careful_face(job, &job->positions, corners);
    }
    cache->expiries[entry] = cache->clock + corners.count;
    return &cache->faces[entry];
}

/* Returns the record after the run. */
static const uint32_t *add_small_faces(const nrm_job *job, const uint32_t *record, size_t size,
                                       size_t count, nrm_sum *sum) {
    uint32_t indices[NRM_WIDE_FACE_LIMIT];
    indices[0] = *record++;
    for (; count > 0; count--) {
        for (size_t corner = 1; corner < size; corner++) {
            indices[corner] = *record++;
        }
        nrm_corners corners = {.indices = indices, .count = size};
        nrm_face face = nrm_careful_face(job, &job->positions, corners);
        nrm_careful_add(job, &face, 0, sum);
    }
    return record;
}

static size_t write_loner(const nrm_job *job, const nrm_loners *loners, size_t loner,
                          nrm_face_cache *cache) {
    nrm_sum sum = {0};
    size_t undefined = 0;
    const uint32_t *record = loners->records + loners->starts[loner];
    while (record < loners->records + loners->starts[loner + 1]) {
        size_t size = *record % NRM_RUN_UNIT;
        size_t count = *record++ / NRM_RUN_UNIT;
        for (; size == NRM_RUN_OF_LARGE_FACES && count > 0; count--, record += 2) {
            nrm_careful_add(job, large_face(job, loners, record[1], cache), record[0], &sum);
        }
        for (; size == NRM_RUN_OF_SHARERS && count > 0; count--, record++) {
            undefined += nrm_careful_finish(job, &sum, *record);
        }
        record = count > 0 ? add_small_faces(job, record, size, count, &sum) : record;
    }
    return undefined + nrm_careful_finish(job, &sum, loners->vertices[loner]);
}

size_t nrm_run_loners(const nrm_job *job, const nrm_loners *loners, nrm_range range,
                      nrm_face_cache *cache) {
    size_t undefined = 0;
    for (size_t loner = range.begin; loner < range.end; loner++) {
        undefined += write_loner(job, loners, loner, cache);
    }
    return undefined;
}
