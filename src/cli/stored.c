/* Comparing stored normals with computed ones, corner by corner. */
#include "stored.h"
#include "src/io/model.h"

#include <math.h>
#include <stdlib.h>

/* Distances between unit vectors: what storing one as floats can do, and what can come of merging
 * normals that the core takes to agree. */
static const double rounding = 1e-7;
static const double merging = 0.004;

/* Of random directions, 45% have a smaller cosine with a given line. Hardly any real normal has. */
static const double unrelated_cosine = 0.45;

static bool within(nrm_vector a, nrm_vector b, double distance) {
    const nrm_vector step = nrm_sub(a, b);
    return nrm_dot(step, step) <= distance * distance;
}

static double squared_length(const nrm_attribute *normals, size_t index) {
    const nrm_vector normal = nrm_get_xyz(normals->values, index);
    return nrm_dot(normal, normal);
}

/* The pairs of a stored and a computed normal: one for each corner or, where both go by vertex,
 * one for each vertex, which counts for all its corners. */
typedef struct pairs {
    const nrm_mesh *mesh;
    const nrm_attribute *stored, *computed;
    size_t count;
    uint32_t *corner_counts; /* NULL: each is a corner */
} pairs;

static size_t weight_of(const pairs *all, size_t pair) {
    return all->corner_counts ? all->corner_counts[pair] : 1;
}

static size_t index_in(const pairs *all, const nrm_attribute *normals, size_t pair) {
    return all->corner_counts ? pair : nrm_vector_at(all->mesh, normals, pair);
}

/* For each vertex. NULL for want of memory. */
static uint32_t *count_corners(const nrm_mesh *mesh) {
    uint32_t *counts = nrm_large_array(mesh->vertex_count, sizeof *counts);
    const size_t corner_count = nrm_first_corner(mesh, mesh->face_count);
    for (size_t corner = 0; counts && corner < corner_count; corner++) {
        counts[vertex_at(mesh, corner)]++;
    }
    return counts;
}

/* The sign does not count: a normal that points inward still tells where the edges are. */
static bool is_worthless(const pairs *all, bool *unfit) {
    size_t compared = 0;
    size_t unrelated = 0;
    for (size_t pair = 0; pair < all->count; pair++) {
        const size_t index = index_in(all, all->stored, pair);
        const nrm_vector fresh =
            nrm_get_xyz(all->computed->values, index_in(all, all->computed, pair));
        if (weight_of(all, pair) && index != NRM_NO_INDEX && nrm_dot(fresh, fresh) != 0) {
            const nrm_vector old = nrm_get_xyz(all->stored->values, index);
            const double along = nrm_dot(old, fresh);
            const bool fits =
                along * along > unrelated_cosine * unrelated_cosine * nrm_dot(old, old);
            compared += weight_of(all, pair);
            unrelated += fits ? 0 : weight_of(all, pair);
            if (unfit && !fits) {
                unfit[all->corner_counts ? pair : vertex_at(all->mesh, pair)] = true;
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
static bool are_near(const pairs *all, const uint32_t *groups, sum_record *sums) {
    const nrm_attribute *stored = all->stored;
    for (size_t pair = 0; pair < all->count; pair++) {
        const size_t index = index_in(all, stored, pair);
        const size_t normal = index_in(all, all->computed, pair);
        sum_record *sum = &sums[groups ? groups[normal] : normal];
        if (!weight_of(all, pair) || sum->stored_plus_one == index + 1) {
            continue;
        }
        const nrm_vector fresh = nrm_get_xyz(all->computed->values, normal);
        if (index == NRM_NO_INDEX || !within(nrm_get_xyz(stored->values, index), fresh, merging)) {
            return false;
        }
        const nrm_vector old = nrm_get_xyz(stored->values, index);
        sum->merged |= sum->stored_plus_one &&
                       !within(old, nrm_get_xyz(stored->values, sum->stored_plus_one - 1), 0);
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
        current = fabs(squared_length(stored, i) - 1) <= 2 * rounding;
    }
    return current;
}

nrm_status judge_stored(const nrm_mesh *mesh, const nrm_attribute *stored,
                        const nrm_attribute *computed, const uint32_t *groups, verdict *result,
                        bool *unfit) {
    const bool by_vertex = !stored->indices && !computed->indices;
    const pairs all = {mesh, stored, computed,
                       by_vertex ? mesh->vertex_count : nrm_first_corner(mesh, mesh->face_count),
                       by_vertex ? count_corners(mesh) : NULL};
    sum_record *sums = nrm_large_array(computed->count, sizeof *sums);
    const bool ready = sums && (all.corner_counts || !by_vertex);
    if (ready && are_near(&all, groups, sums)) {
        *result = is_current(stored, computed, sums) ? STORED_CURRENT : STORED_PLAUSIBLE;
    } else if (ready) {
        *result = is_worthless(&all, unfit) ? STORED_WORTHLESS : STORED_PLAUSIBLE;
    }
    free(sums);
    free(all.corner_counts);
    return ready ? NRM_OK : NRM_ERROR_MEMORY;
}

static bool has_direction(const nrm_attribute *normals, size_t index) {
    return index != NRM_NO_INDEX && squared_length(normals, index) > 0;
}

bool is_stored_sound(const nrm_mesh *mesh, const nrm_attribute *stored,
                     const nrm_attribute *computed, size_t corner) {
    const size_t index = nrm_vector_at(mesh, stored, corner);
    return has_direction(stored, index) &&
           nrm_dot(nrm_get_xyz(stored->values, index),
                   nrm_get_xyz(computed->values, nrm_vector_at(mesh, computed, corner))) >= 0;
}

nrm_status isolate_directionless(const nrm_model *model, uint32_t **parts) {
    const nrm_mesh *mesh = &model->mesh;
    const nrm_attribute *normals = &model->normals;
    uint32_t *own = *parts = nrm_large_array(mesh->vertex_count, sizeof *own);
    if (!own) {
        return NRM_ERROR_MEMORY;
    }
    const size_t corner_count = nrm_first_corner(mesh, mesh->face_count);
    for (size_t corner = 0; corner < corner_count; corner++) {
        const uint32_t vertex = vertex_at(mesh, corner);
        own[vertex] =
            !normals->indices || own[vertex] || has_direction(normals, normals->indices[corner]);
    }
    bool alone = false;
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        const bool directed = own[vertex] && (normals->indices || has_direction(normals, vertex));
        own[vertex] = directed ? 0 : (uint32_t)vertex + 1;
        alone |= !directed;
    }
    if (!alone) {
        free(own);
        *parts = NULL;
    }
    return NRM_OK;
}
