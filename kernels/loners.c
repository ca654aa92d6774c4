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

/* Returns false if it used a `hub` that could not vouch for the sum. Leaves `next` at the sharers.
 */
static bool sum_loner(const nrm_job *job, const nrm_loners *loners, const uint32_t **next,
                      const uint32_t *end, nrm_hub_function *hub, nrm_face_cache *cache,
                      nrm_sum *sum) {
    const uint32_t *record = *next;
    *sum = (nrm_sum){0};
    while (record < end && *record % NRM_RUN_UNIT != NRM_RUN_OF_SHARERS) {
        size_t size = *record % NRM_RUN_UNIT;
        size_t count = *record++ / NRM_RUN_UNIT;
        if (size == NRM_RUN_OF_LARGE_FACES) {
            for (; count > 0; count--, record += 2) {
                nrm_careful_add(job, large_face(job, loners, record[1], cache), record[0], sum);
            }
        } else if (hub && size == 3 && count >= NRM_GROUP) {
            if (!hub(job, record[0], record + 1, count, sum)) {
                return false;
            }
            record += 1 + 2 * count;
        } else {
            record = add_small_faces(job, record, size, count, sum);
        }
    }
    *next = record;
    return true;
}

static size_t write_loner(const nrm_job *job, const nrm_loners *loners, size_t loner,
                          nrm_hub_function *hub, nrm_face_cache *cache) {
    const uint32_t *record = loners->records + loners->starts[loner];
    const uint32_t *end = loners->records + loners->starts[loner + 1];
    nrm_sum sum;
    if (!sum_loner(job, loners, &record, end, hub, cache, &sum)) {
        sum_loner(job, loners, &record, end, NULL, cache, &sum);
    }
    size_t undefined = nrm_careful_finish(job, &sum, loners->vertices[loner]);
    while (record < end) {
        for (size_t count = *record++ / NRM_RUN_UNIT; count > 0; count--) {
            undefined += nrm_careful_finish(job, &sum, *record++);
        }
    }
    return undefined;
}

static inline void repeat_element(nrm_output view, size_t size, const uint32_t *vertices,
                                  size_t count) {
    char element[4 * sizeof(double)];
    memcpy(element, (char *)view.x + vertices[0] * view.stride, size);
    for (size_t i = 1; i < count; i++) {
        memcpy((char *)view.x + vertices[i] * view.stride, element, size);
    }
}

/* All get what the first does. */
static size_t write_unused(const nrm_job *job, const uint32_t *vertices, size_t count) {
    size_t undefined = nrm_careful_finish(job, &(nrm_sum){0}, vertices[0]);
    nrm_output view = job->normals;
    bool together = nrm_is_together(view.x, view.y, view.z, view.format);
    if (job->product == NRM_PRODUCT_SUMS) {
        repeat_element(view, view.stride, vertices, count);
    } else if (together && view.format == NRM_FORMAT_F32) {
        repeat_element(view, 3 * sizeof(float), vertices, count);
    } else if (together && view.format == NRM_FORMAT_F64) {
        repeat_element(view, 3 * sizeof(double), vertices, count);
    } else {
        for (size_t i = 1; i < count; i++) {
            nrm_copy_element(&view, vertices[0], vertices[i]);
        }
    }
    return undefined * count;
}

size_t nrm_run_loners(const nrm_job *job, const nrm_loners *loners, nrm_range range,
                      nrm_hub_function *hub, nrm_face_cache *cache) {
    size_t undefined = 0;
    size_t loner = range.begin;
    for (; loner < range.end && loner < loners->recorded; loner++) {
        undefined += write_loner(job, loners, loner, hub, cache);
    }
    return loner < range.end
               ? undefined + write_unused(job, loners->vertices + loner, range.end - loner)
               : undefined;
}
