/* Normalis for solvers: nodal area vectors and areas, and normals made in two steps, so that a halo
 * exchange fits between them. docs/simulation.md shows their use.
 *
 * For a surface that uses few of a volume mesh's nodes, set the option `skip_unused`. */
#ifndef NORMALIS_SOLVER_H
#define NORMALIS_SOLVER_H

#include <normalis/normalis.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Accumulating ---- */

#define NRM_SUM_REALS 4

/* Four reals for each vertex, without gaps. The sums of disjoint sets of faces add up, real by
 * real, to those of all the faces; four zeros are the sum of none.
 *
 *   x, y, z  The weighted normals of its faces, added up and facing the front: never tested, and
 *            never the fallback. With area weights and `unnormalized`, the nodal area vector.
 *   bulk     The size of what was added, from which nrm_finish tells a direction from noise. It is
 *            +infinity, and x, y and z are zero, beside a non-finite position or after overflow. */
typedef struct nrm_sums {
    void *values;
    nrm_format format; /* NRM_FORMAT_F64, or NRM_FORMAT_F32 if the positions are */
} nrm_sums;

/* Overwrites the sum of each vertex of the mesh. The report counts the infinite bulks. */
NRM_API nrm_status nrm_accumulate(const nrm_mesh *mesh, nrm_input positions, nrm_sums sums,
                                  const nrm_options *options, nrm_report *report);

/* The same from a plan made without UVs or authored normals. Allocates nothing, and gives the same
 * bits on any thread count and any vector instruction set. */
NRM_API nrm_status nrm_plan_accumulate(const nrm_plan *plan, nrm_input positions, nrm_sums sums,
                                       nrm_report *report);

/* ---- Finishing ---- */

/* Turns the sums of `vertex_count` vertices into their normals, or into the fallback. With a list,
 * it reads and writes only the elements of those vertices; otherwise `only` is NULL.
 *
 * The options' weight and winding are already in the sums, and are not used. Allocates nothing.
 * Equal sums give equal bits, at any place, on any thread count and any vector instruction set. */
NRM_API nrm_status nrm_finish(nrm_sums sums, size_t vertex_count, const nrm_list *only,
                              nrm_output normals, const nrm_options *options, nrm_report *report);

/* Lists the vertices that the faces use, once each, in order of first use and from the mesh's index
 * base, in time proportional to the faces. `vertices` is NULL to learn only their count. */
NRM_API nrm_status nrm_used_vertices(const nrm_mesh *mesh, uint32_t *vertices, size_t *count,
                                     const nrm_options *options, nrm_report *report);

/* ---- Nodal areas ---- */

/* Writes one real for each vertex, without gaps: 1/n of the area of each of its faces of n corners.
 * Areas add up across disjoint sets of faces. A vertex with no area, or beside a non-finite
 * position, gets zero and is counted. The options' weight, winding and fallback are not used. */
NRM_API nrm_status nrm_nodal_areas(const nrm_mesh *mesh, nrm_input positions, void *areas,
                                   nrm_format format, const nrm_options *options,
                                   nrm_report *report);

#ifdef __cplusplus
}
#endif

#endif
