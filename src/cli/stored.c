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
    for (size_t corner = 0; corner < nrm_first_corner(mesh, mesh->face_count); corner++) {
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

/* Across a very shallow hard edge the normals of one run agree closely enough to be merged by the
 * next. That alone must not make a file change. */
static bool is_current(const nrm_mesh *mesh, const nrm_attribute *stored,
                       const nrm_attribute *computed, const uint32_t *groups, sum_record *sums) {
    for (size_t corner = 0; corner < nrm_first_corner(mesh, mesh->face_count); corner++) {
        const size_t index = nrm_vector_at(mesh, stored, corner);
        const size_t normal = nrm_vector_at(mesh, computed, corner);
        const double *fresh = computed->values + 3 * normal;
        if (index == NRM_NO_INDEX || !within(stored->values + 3 * index, fresh, merging)) {
            return false;
        }
        const double *old = stored->values + 3 * index;
        sum_record *sum = &sums[groups ? groups[normal] : normal];
        sum->merged |= sum->stored_plus_one &&
                       !within(old, stored->values + 3 * (size_t)(sum->stored_plus_one - 1), 0);
        sum->moved |= !within(old, fresh, rounding);
        sum->stored_plus_one = (uint32_t)index + 1;
    }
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
    if (is_current(mesh, stored, computed, groups, sums)) {
        *result = STORED_CURRENT;
    } else {
        *result = is_worthless(mesh, stored, computed, NULL) ? STORED_WORTHLESS : STORED_PLAUSIBLE;
    }
    free(sums);
    return NRM_OK;
}

uint32_t *isolate_directionless(const nrm_model *model) {
    const nrm_mesh *mesh = &model->mesh;
    uint32_t *parts = calloc(mesh->vertex_count, sizeof *parts);
    for (size_t vertex = 0; parts && vertex < mesh->vertex_count; vertex++) {
        parts[vertex] = (uint32_t)vertex + 1;
    }
    for (size_t corner = 0; parts && corner < nrm_first_corner(mesh, mesh->face_count); corner++) {
        const size_t index = nrm_vector_at(mesh, &model->normals, corner);
        const double *normal = index == NRM_NO_INDEX ? NULL : model->normals.values + 3 * index;
        if (normal && dot(normal, normal) > 0) {
            parts[((const uint32_t *)mesh->indices)[corner]] = 0;
        }
    }
    return parts;
}
