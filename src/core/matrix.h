/* What a matrix does to normals and to tangents, whatever the range of its entries. */
#ifndef NORMALIS_CORE_MATRIX_H
#define NORMALIS_CORE_MATRIX_H

#include <normalis/transform.h>

#include "kernels/mapping.h"

typedef struct nrm_matrix_effect {
    nrm_linear_map map;
    bool mirrors;
} nrm_matrix_effect;

bool nrm_matrix_is_finite(const nrm_matrix *matrix);

/* Of a finite matrix. */
nrm_matrix_effect nrm_effect_of(const nrm_matrix *matrix, bool on_tangents);

static inline double nrm_matrix_epsilon(const nrm_matrix *matrix) {
    return matrix->from_f32 ? FLT_EPSILON : DBL_EPSILON;
}

#endif
