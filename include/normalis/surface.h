/* Normalis: finding a surface's faults, and repairing its winding. docs/hard-edges.md states the
 * rules.
 *
 * These calls need mesh->rest, and always see across seams: a NULL `welding` joins equal positions.
 * Of the options they read `clockwise`, the threads, the scheduler, the instruction set and the
 * allocator, which must work until the result is destroyed. On an error the result is NULL. */
#ifndef NORMALIS_SURFACE_H
#define NORMALIS_SURFACE_H

#include <normalis/split.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The lists that these calls give are from 0, and ascending. */

/* ---- Winding ---- */

/* A component is a set of faces that reach each other across edges that have two faces. */
typedef struct nrm_winding {
    /* The faces to flip so that each component is consistent and each closed one faces outward.
     * An open component keeps the side that most of its area has, and a cavity stays a cavity. */
    nrm_list flips;
    /* The faces of components with one side, such as a Moebius strip. None of them is in `flips`.
     */
    nrm_list unorientable_faces;

    size_t inconsistent_edges; /* along which both faces run the same way, before any flip */
    size_t components;
    size_t closed_components;
    size_t inside_out_components; /* closed, with most of their area facing the wrong way */
    size_t unorientable_components;
} nrm_winding;

NRM_API nrm_status nrm_winding_create(const nrm_mesh *mesh, const nrm_welding *welding,
                                      const nrm_options *options, nrm_winding **winding,
                                      nrm_report *report);

/* Accepts NULL. */
NRM_API void nrm_winding_destroy(nrm_winding *winding);

/* Reverses the listed faces, or all if `faces` is NULL, in an array that has `size` bytes for each
 * corner of the mesh: its indices, or any other data of its corners. Each face keeps its first
 * corner. After an error the array is as it was. */
NRM_API nrm_status nrm_flip_faces(const nrm_mesh *mesh, const nrm_list *faces, size_t size,
                                  void *corners, nrm_report *report);

/* ---- Other faults ---- */

typedef struct nrm_findings {
    nrm_list degenerate_faces; /* without area, or with a non-finite position */
    /* Vertices with a face that stand where another such vertex does, and do not share its normal.
     */
    nrm_list seam_vertices;
    /* Those of them whose point has stored normals that disagree: the seam shows as a hard edge. */
    nrm_list hard_seam_vertices;
    /* Vertices with a stored normal that faces away from every face that has it at that point. */
    nrm_list opposed_vertices;
    /* Vertices of a face with area whose stored normal there is zero or not finite. */
    nrm_list directionless_vertices;
} nrm_findings;

/* `normals` may be NULL. */
NRM_API nrm_status nrm_findings_create(const nrm_mesh *mesh, const nrm_stored_normals *normals,
                                       const nrm_welding *welding, const nrm_options *options,
                                       nrm_findings **findings, nrm_report *report);

/* Accepts NULL. */
NRM_API void nrm_findings_destroy(nrm_findings *findings);

#ifdef __cplusplus
}
#endif

#endif
