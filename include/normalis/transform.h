/* Arrays of normals and tangents: converted between formats, and transformed by a matrix.
 *
 * Every call here takes any layout and format on either side, allocates nothing, and gives the same
 * bits on any thread count and any vector instruction set. Of the options, `threads`,
 * `scheduler`, `isa` and `fallback` apply, and `unnormalized` is an error.
 *
 * A call may work in place, even from one format to another: an element of the output may overlap
 * the same element of the input, but no other. */
#ifndef NORMALIS_TRANSFORM_H
#define NORMALIS_TRANSFORM_H

#include <normalis/normalis.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Converting ---- */

/* Encodes, decodes or just moves `count` vectors, without normalising them. A component beyond a
 * packed format's range saturates. A vector that is not finite, that overflows f32, or that is zero
 * and bound for an octahedral format gets the fallback. */
NRM_API nrm_status nrm_convert(nrm_input from, nrm_output to, size_t count,
                               const nrm_options *options, nrm_report *report);
NRM_API nrm_status nrm_convert_tangents(nrm_tangent_input from, nrm_tangent_output to, size_t count,
                                        const nrm_options *options, nrm_report *report);

/* ---- Transforming ---- */

/* The matrix that moves the positions, without its translation: p' = rows * p. */
typedef struct nrm_matrix {
    double rows[3][3];
    bool from_f32; /* the entries carry f32's rounding, which tells what counts as singular */
} nrm_matrix;

/* Row r, column c is `entries[r * row_step + c * column_step]`. The steps are 1 and 4 for a 4 x 4
 * whose translation is entries 12 to 14 (glTF, OpenGL, GLM, DirectXMath), and 4 and 1 for a 3 x 4
 * or 4 x 4 whose translation is entries 3, 7 and 11. NULL gives a matrix that the calls refuse. */
NRM_API nrm_matrix nrm_matrix_f32(const float *entries, size_t row_step, size_t column_step);
NRM_API nrm_matrix nrm_matrix_f64(const double *entries, size_t row_step, size_t column_step);

/* Whether the determinant is negative by more than rounding. If so, faces wind the other way after
 * the matrix: reverse them to keep them with their normals. */
NRM_API bool nrm_matrix_mirrors(nrm_matrix matrix);

/* Unit normals of the transformed surface, on the same side of it, even in a mirror: the direction
 * of the inverse transpose, or of the cofactors where there is no inverse. A normal that is zero or
 * not finite, or whose surface the matrix collapses, gets the fallback. */
NRM_API nrm_status nrm_transform_normals(nrm_matrix matrix, nrm_input from, nrm_output to,
                                         size_t count, const nrm_options *options,
                                         nrm_report *report);

/* Unit tangents, by the matrix itself, so they stay perpendicular to the normals. A mirror negates
 * their signs. A direction gets the fallback as a normal does, and still has its sign. */
NRM_API nrm_status nrm_transform_tangents(nrm_matrix matrix, nrm_tangent_input from,
                                          nrm_tangent_output to, size_t count,
                                          const nrm_options *options, nrm_report *report);

#ifdef __cplusplus
}
#endif

#endif
