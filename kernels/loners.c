/* Normals of the vertices that no tile of a plan owns. */
#include "kernels/loners.h"

#define WAVE_FACES (NRM_CACHED_FACES / 2)
#define CROWD ((size_t)1024)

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

/* A loner's sum so far, and its place in its records. */
typedef struct cursor {
    const uint32_t *record;
    uint32_t loner;
    uint32_t large_left; /* in the run that it is in */
    nrm_sum sum;
} cursor;

typedef struct adder {
    const nrm_job *job;
    const nrm_loners *loners;
    nrm_face_cache *cache;
} adder;

static const uint32_t *records_of(const nrm_loners *loners, size_t loner) {
    return loners->records + loners->starts[loner];
}

static cursor cursor_for(const nrm_loners *loners, size_t loner) {
    return (cursor){.record = records_of(loners, loner), .loner = (uint32_t)loner};
}

/* Adds faces until the sharers, or a large face whose number is not under `limit`. Returns false if
 * it used a `hub` that could not vouch for the sum. */
static bool advance(const adder *work, cursor *at, nrm_hub_function *hub, size_t limit) {
    const uint32_t *end = records_of(work->loners, at->loner + (size_t)1);
    for (;;) {
        for (; at->large_left > 0 && at->record[1] < limit; at->large_left--, at->record += 2) {
            nrm_face *face = large_face(work->job, work->loners, at->record[1], work->cache);
            nrm_careful_add(work->job, face, at->record[0], &at->sum);
        }
        if (at->large_left > 0 || at->record == end ||
            *at->record % NRM_RUN_UNIT == NRM_RUN_OF_SHARERS) {
            return true;
        }
        size_t size = *at->record % NRM_RUN_UNIT;
        uint32_t count = *at->record++ / NRM_RUN_UNIT;
        if (size == NRM_RUN_OF_LARGE_FACES) {
            at->large_left = count;
        } else if (!hub || size != 3 || count < NRM_GROUP) {
            at->record = add_small_faces(work->job, at->record, size, count, &at->sum);
        } else if (hub(work->job, at->record[0], at->record + 1, count, &at->sum)) {
            at->record += 1 + 2 * (size_t)count;
        } else {
            return false;
        }
    }
}

static size_t finish_loner(const adder *work, const cursor *at) {
    size_t undefined = nrm_careful_finish(work->job, &at->sum, work->loners->vertices[at->loner]);
    const uint32_t *end = records_of(work->loners, at->loner + (size_t)1);
    for (const uint32_t *record = at->record; record < end;) {
        for (size_t count = *record++ / NRM_RUN_UNIT; count > 0; count--) {
            undefined += nrm_careful_finish(work->job, &at->sum, *record++);
        }
    }
    return undefined;
}

static size_t write_loner(const adder *work, size_t loner, nrm_hub_function *hub) {
    cursor at = cursor_for(work->loners, loner);
    if (!advance(work, &at, hub, SIZE_MAX)) {
        at = cursor_for(work->loners, loner);
        advance(work, &at, NULL, SIZE_MAX);
    }
    return finish_loner(work, &at);
}

/* Whether its large faces would take more than their part of the cache. */
static bool is_crowded(const nrm_loners *loners, size_t loner) {
    size_t large = 0;
    for (const uint32_t *record = records_of(loners, loner);
         record < records_of(loners, loner + 1);) {
        size_t size = *record % NRM_RUN_UNIT;
        size_t count = *record++ / NRM_RUN_UNIT;
        large += size == NRM_RUN_OF_LARGE_FACES ? count : 0;
        record += size == NRM_RUN_OF_LARGE_FACES ? 2 * count
                  : size == NRM_RUN_OF_SHARERS   ? count
                                                 : 1 + (size - 1) * count;
    }
    return large > WAVE_FACES;
}

/* Crowded loners go through their large faces together, a few faces at a time, so that all of them
 * gain from one measuring. */
static size_t write_crowd(const adder *work, cursor crowd[], size_t count) {
    size_t undefined = 0;
    for (size_t limit = 0; count > 0;) {
        size_t least = SIZE_MAX;
        size_t waiting = 0;
        for (cursor *at = crowd; at < crowd + count; at++) {
            advance(work, at, NULL, limit);
            if (at->large_left == 0) {
                undefined += finish_loner(work, at);
            } else {
                least = at->record[1] < least ? at->record[1] : least;
                crowd[waiting++] = *at;
            }
        }
        count = waiting;
        limit = least + WAVE_FACES;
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
    adder work = {job, loners, cache};
    cursor crowd[CROWD];
    size_t crowded = 0;
    size_t undefined = 0;
    size_t loner = range.begin;
    for (; loner < range.end && loner < loners->recorded; loner++) {
        if (!is_crowded(loners, loner)) {
            undefined += write_loner(&work, loner, hub);
            continue;
        }
        crowd[crowded++] = cursor_for(loners, loner);
        if (crowded == CROWD) {
            undefined += write_crowd(&work, crowd, crowded);
            crowded = 0;
        }
    }
    undefined += write_crowd(&work, crowd, crowded);
    return loner < range.end
               ? undefined + write_unused(job, loners->vertices + loner, range.end - loner)
               : undefined;
}
