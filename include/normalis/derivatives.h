/* Shape derivatives: how normals change with the positions. docs/derivatives.md has the details.
 *
 * J is the Jacobian of what nrm_normals or nrm_face_normals gives for the same mesh, positions and
 * options. A Jacobian-vector product (jvp) is J times a motion of the positions. A vector-Jacobian
 * product (vjp) turns the gradient of any quantity with respect to the normals into its gradient
 * with respect to the positions.
 *
 * Views are f32 or f64, in any layout, and a call computes in f64 if any of its three is f64.
 * `motion` and `position_gradient` have an element for each position: mesh->position_count with
 * position_indices, and otherwise mesh->vertex_count. Outputs are overwritten, not added to, and
 * after an error nothing has been written.
 *
 * The options apply as in the forward call, except `fallback`: an undefined normal has a zero
 * derivative, and is counted in the report. Max's weight and `skip_unused` are refused where they
 * would matter. */
#ifndef NORMALIS_DERIVATIVES_H
#define NORMALIS_DERIVATIVES_H

#include <normalis/normalis.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Vertex normals: `normal_change` and `normal_gradient` have an element for each vertex ----
 */

NRM_API nrm_status nrm_normals_jvp(const nrm_mesh *mesh, nrm_input positions, nrm_input motion,
                                   nrm_output normal_change, const nrm_options *options,
                                   nrm_report *report);

NRM_API nrm_status nrm_normals_vjp(const nrm_mesh *mesh, nrm_input positions,
                                   nrm_input normal_gradient, nrm_output position_gradient,
                                   const nrm_options *options, nrm_report *report);

/* ---- Face normals: they have an element for each face ---- */

NRM_API nrm_status nrm_face_normals_jvp(const nrm_mesh *mesh, nrm_input positions, nrm_input motion,
                                        nrm_output normal_change, const nrm_options *options,
                                        nrm_report *report);

NRM_API nrm_status nrm_face_normals_vjp(const nrm_mesh *mesh, nrm_input positions,
                                        nrm_input normal_gradient, nrm_output position_gradient,
                                        const nrm_options *options, nrm_report *report);

#ifdef __cplusplus
}
#endif

#endif
