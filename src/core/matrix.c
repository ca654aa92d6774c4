/* What a matrix does to normals and to tangents, whatever the range of its entries. */
#include "src/core/matrix.h"

#include "kernels/vector.h"

/* fraction * 2^exponent: products of three entries would leave double's range. */
typedef struct unbounded {
    double fraction;
    int exponent;
} unbounded;

#define EXPONENT_OF_ZERO (-100000)

typedef struct grid {
    unbounded at[3][3];
} grid;

static unbounded unbounded_of(double value, int exponent) {
    int own;
    double fraction = frexp(value, &own);
    return (unbounded){fraction, value == 0 ? EXPONENT_OF_ZERO : own + exponent};
}

static double in_units(unbounded a, int exponent) {
    return ldexp(a.fraction, a.exponent - exponent);
}

static int greater(int a, int b) {
    return a > b ? a : b;
}

static int greatest_exponent(const grid *numbers) {
    int exponent = EXPONENT_OF_ZERO;
    for (size_t i = 0; i < 9; i++) {
        exponent = greater(exponent, numbers->at[i / 3][i % 3].exponent);
    }
    return exponent;
}

/* ad - bc, right to its last bits however much cancels (Kahan). Sets `*significant` if that is more
 * than the rounding of its factors. */
static unbounded minor_of(unbounded a, unbounded d, unbounded b, unbounded c, double noise,
                          bool *significant) {
    int exponent = greater(a.exponent + d.exponent, b.exponent + c.exponent);
    double left = in_units(a, exponent - d.exponent);
    double right = in_units(b, exponent - c.exponent);
    double product = right * c.fraction;
    double minor = fma(left, d.fraction, -product) + fma(-right, c.fraction, product);
    *significant |= fabs(minor) > noise * (fabs(left * d.fraction) + fabs(product));
    return unbounded_of(minor, exponent);
}

/* All zero for a matrix that, but for rounding, takes space to a line or a point. */
static grid cofactors_of(const grid *entries, double noise) {
    grid cofactors;
    bool significant = false;
    for (size_t i = 0; i < 9; i++) {
        const unbounded *next = entries->at[(i / 3 + 1) % 3];
        const unbounded *last = entries->at[(i / 3 + 2) % 3];
        size_t j = (i + 1) % 3;
        size_t k = (i + 2) % 3;
        cofactors.at[i / 3][i % 3] =
            minor_of(next[j], last[k], next[k], last[j], noise, &significant);
    }
    return significant ? cofactors : (grid){0};
}

/* Each row of entries times cofactors adds up to the determinant, and each such term is what the
 * determinant gains from a relative change in its entry. */
static bool mirrors(const grid *entries, const grid *cofactors, double noise) {
    grid terms;
    for (size_t i = 0; i < 9; i++) {
        unbounded a = entries->at[i / 3][i % 3];
        unbounded b = cofactors->at[i / 3][i % 3];
        terms.at[i / 3][i % 3] = (unbounded){a.fraction * b.fraction, a.exponent + b.exponent};
    }
    int exponent = greatest_exponent(&terms);
    double sum = 0;
    double bulk = 0;
    for (size_t i = 0; i < 9; i++) {
        double term = in_units(terms.at[i / 3][i % 3], exponent);
        sum += term;
        bulk += fabs(term);
    }
    return sum / 3 < -noise * bulk;
}

static nrm_linear_map map_of(const grid *numbers, double sign) {
    int exponent = greatest_exponent(numbers) - NRM_MAP_EXPONENT;
    nrm_linear_map map;
    for (size_t j = 0; j < 3; j++) {
        nrm_vector column = {in_units(numbers->at[0][j], exponent),
                             in_units(numbers->at[1][j], exponent),
                             in_units(numbers->at[2][j], exponent)};
        double factor = nrm_rescaling(nrm_largest_component(column));
        map.columns[j] = nrm_scale(column, sign);
        map.lengths[j] = nrm_length(nrm_scale(column, factor)) / factor;
    }
    return map;
}

nrm_matrix_effect nrm_effect_of(const nrm_matrix *matrix, bool on_tangents) {
    grid entries;
    for (size_t i = 0; i < 9; i++) {
        entries.at[i / 3][i % 3] = unbounded_of(matrix->rows[i / 3][i % 3], 0);
    }
    double noise = NRM_NOISE_EPSILONS * nrm_matrix_epsilon(matrix);
    grid cofactors = cofactors_of(&entries, noise);
    bool mirrored = mirrors(&entries, &cofactors, noise);
    return (nrm_matrix_effect){
        on_tangents ? map_of(&entries, 1) : map_of(&cofactors, mirrored ? -1 : 1), mirrored};
}

bool nrm_matrix_is_finite(const nrm_matrix *matrix) {
    bool finite = true;
    for (size_t i = 0; i < 9; i++) {
        finite = finite && isfinite(matrix->rows[i / 3][i % 3]);
    }
    return finite;
}

bool nrm_matrix_mirrors(nrm_matrix matrix) {
    return nrm_matrix_is_finite(&matrix) && nrm_effect_of(&matrix, true).mirrors;
}

static nrm_matrix read_matrix(const void *entries, size_t row_step, size_t column_step,
                              nrm_format format) {
    nrm_matrix matrix = {.from_f32 = format == NRM_FORMAT_F32};
    for (size_t i = 0; i < 9; i++) {
        size_t offset = (i / 3 * row_step + i % 3 * column_step) * nrm_format_size(format);
        matrix.rows[i / 3][i % 3] = entries ? nrm_read_number(entries, offset, format) : NAN;
    }
    return matrix;
}

nrm_matrix nrm_matrix_f32(const float *entries, size_t row_step, size_t column_step) {
    return read_matrix(entries, row_step, column_step, NRM_FORMAT_F32);
}

nrm_matrix nrm_matrix_f64(const double *entries, size_t row_step, size_t column_step) {
    return read_matrix(entries, row_step, column_step, NRM_FORMAT_F64);
}
