/* Comparing stored normals with computed ones, corner by corner. */
#include "stored.h"

#include <math.h>
#include <stdlib.h>

/* Distances between unit vectors: what storing one as floats can do, and what can come of merging
 * normals that the core takes to agree. */
static const double rounding = 1e-7;
static const double merging = 0.004;

/* Of random directions, 45% have a smaller cosine with a given line. Hardly any real normal has. */
static const double unrelated_cosine = 0.45;

static double dot(const double *a, const double *b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static bool within(const double *a, const double *b, double distance) {
    const double step[3] = {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
    return dot(step, step) <= distance * distance;
}

/* The sign does not count: a normal that points inward still tells where the edges are. */
bool is_worthless(const nrm_mesh *mesh, const nrm_attribute *stored, const nrm_attribute *computed,
                  bool *unfit) {
    size_t compared = 0;
    size_t unrelated = 0;
    const size_t corner_count = nrm_first_corner(mesh, mesh->face_count);
    for (size_t corner = 0; corner < corner_count; corner++) {
        const size_t index = nrm_vector_at(mesh, stored, corner);
        const double *fresh = computed->values + 3 * (size_t)nrm_vector_at(mesh, computed, corner);
        if (index != NRM_NO_INDEX && dot(fresh, fresh) != 0) {
            const double *old = stored->values + 3 * index;
            const double along = dot(old, fresh);
            const bool fits = along * along > unrelated_cosine * unrelated_cosine * dot(old, old);
            compared++;
            unrelated += !fits;
            if (unfit && !fits) {
                unfit[((const uint32_t *)mesh->indices)[corner]] = true;
            }
        }
    }
    return unrelated > compared / 4;
}

typedef struct sum_record {
    uint32_t stored_plus_one; /* of the last corner that added to it */
    bool merged;              /* its corners' stored normals are not all the same */
    bool moved;               /* it differs from one of them by more than rounding */
} sum_record;

/* Whether every corner's stored normal is near its computed one. If so, `sums` is complete. */
static bool are_near(const nrm_mesh *mesh, const nrm_attribute *stored,
                     const nrm_attribute *computed, const uint32_t *groups, sum_record *sums) {
    const size_t corner_count = nrm_first_corner(mesh, mesh->face_count);
    for (size_t corner = 0; corner < corner_count; corner++) {
        const size_t index = nrm_vector_at(mesh, stored, corner);
        const size_t normal = nrm_vector_at(mesh, computed, corner);
        sum_record *sum = &sums[groups ? groups[normal] : normal];
        if (sum->stored_plus_one == index + 1) {
            continue;
        }
        const double *fresh = computed->values + 3 * normal;
        if (index == NRM_NO_INDEX || !within(stored->values + 3 * index, fresh, merging)) {
            return false;
        }
        const double *old = stored->values + 3 * index;
        sum->merged |= sum->stored_plus_one &&
                       !within(old, stored->values + 3 * (size_t)(sum->stored_plus_one - 1), 0);
        sum->moved |= !within(old, fresh, rounding);
        sum->stored_plus_one = (uint32_t)index + 1;
    }
    return true;
}

/* Across a very shallow hard edge the normals of one run agree closely enough to be merged by the
 * next. That alone must not make a file change. */
static bool is_current(const nrm_attribute *stored, const nrm_attribute *computed,
                       const sum_record *sums) {
    bool current = true;
    for (size_t i = 0; i < computed->count && current; i++) {
        current = sums[i].merged || !sums[i].moved;
    }
    for (size_t i = 0; i < stored->count && current; i++) { /* some may have no corner */
        current = fabs(dot(stored->values + 3 * i, stored->values + 3 * i) - 1) <= 2 * rounding;
    }
    return current;
}

nrm_status judge_stored(const nrm_mesh *mesh, const nrm_attribute *stored,
                        const nrm_attribute *computed, const uint32_t *groups, verdict *result) {
    sum_record *sums = calloc(computed->count, sizeof *sums);
    if (!sums) {
        return NRM_ERROR_MEMORY;
    }
    if (are_near(mesh, stored, computed, groups, sums)) {
        *result = is_current(stored, computed, sums) ? STORED_CURRENT : STORED_PLAUSIBLE;
    } else {
        *result = is_worthless(mesh, stored, computed, NULL) ? STORED_WORTHLESS : STORED_PLAUSIBLE;
    }
    free(sums);
    return NRM_OK;
}

static bool has_direction(const nrm_attribute *normals, size_t index) {
    return index != NRM_NO_INDEX &&
           dot(normals->values + 3 * index, normals->values + 3 * index) > 0;
}

nrm_status isolate_directionless(const nrm_model *model, uint32_t **parts) {
    const nrm_mesh *mesh = &model->mesh;
    uint32_t *own = *parts = calloc(mesh->vertex_count, sizeof *own);
    if (!own) {
        return NRM_ERROR_MEMORY;
    }
    size_t alone = mesh->vertex_count;
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        own[vertex] = (uint32_t)vertex + 1;
    }
    const size_t corner_count = nrm_first_corner(mesh, mesh->face_count);
    for (size_t corner = 0; corner < corner_count; corner++) {
        uint32_t *part = &own[((const uint32_t *)mesh->indices)[corner]];
        if (*part && has_direction(&model->normals, nrm_vector_at(mesh, &model->normals, corner))) {
            *part = 0;
            alone--;
        }
    }
    if (!alone) {
        free(own);
        *parts = NULL;
    }
    return NRM_OK;
}
