/* Normalis: tangents that agree with MikkTSpace. docs/tangents.md states the rules.
 *
 * For tangents every frame: split the mesh here, give the split's mesh its `rest` and `uvs`, make a
 * plan of it, and ask nrm_plan_update for tangents. Split with the normals that the plan will give:
 * computed ones, or stored ones only if they are also its `authored_normals`. */
#ifndef NORMALIS_TANGENTS_H
#define NORMALIS_TANGENTS_H

#include <normalis/split.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Texture coordinates: a u and a v every `stride` bytes. 0 means that there are no gaps. */
NRM_API nrm_input nrm_input_uv_f32(const void *first, size_t stride);
NRM_API nrm_input nrm_input_uv_f64(const void *first, size_t stride);
NRM_API nrm_input nrm_input_uv_f16(const void *first, size_t stride);

/* What tangents are made from. Corners count from the first of the mesh's first face. */
typedef struct nrm_tangent_source {
    nrm_input positions;
    nrm_input normals; /* of any length, in any format */
    nrm_input uvs;     /* in x and y: f32, f64, halves or snorms */
    /* Each of these has an element for each vertex, unless it has one for each corner. */
    bool normals_per_corner;
    bool uvs_per_corner;
} nrm_tangent_source;

/* Writes a tangent for each corner. Where there is none, it writes a unit vector perpendicular to
 * the normal and counts it as undefined. After an error it has written nothing. */
NRM_API nrm_status nrm_tangents(const nrm_mesh *mesh, const nrm_tangent_source *source,
                                nrm_tangent_output tangents, const nrm_options *options,
                                nrm_report *report);

/* Splits each vertex whose corners differ in tangent, sign, normal or UV. Corner i of the split's
 * meshes is corner i of this one. For a plan, the source needs the normals that the plan will give.
 * On an error *split is NULL. */
NRM_API nrm_status nrm_split_tangents(const nrm_mesh *mesh, const nrm_tangent_source *source,
                                      const nrm_options *options, nrm_split **split,
                                      nrm_report *report);

/* The triangles on which the tangents rest, which a renderer or a baker should use too: n - 2 for
 * each face of n corners, in order, each as the numbers of three corners. Reads no normals. */
NRM_API nrm_status nrm_tangent_triangles(const nrm_mesh *mesh, const nrm_tangent_source *source,
                                         uint32_t *corners, const nrm_options *options,
                                         nrm_report *report);

#ifdef __cplusplus
}
#endif

#endif
