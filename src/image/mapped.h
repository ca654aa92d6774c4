/* A model prepared for mapping: triangles whose corners all have normals, and tangents too. */
#ifndef NORMALIS_IMAGE_MAPPED_H
#define NORMALIS_IMAGE_MAPPED_H

#include "src/io/call.h"
#include "src/support/geometry.h"

#include <normalis/normal_map.h>

typedef struct mapped_model {
    /* The source as triangles on its own vertices, without `source`; it borrows from the original.
     * Every corner has a unit normal. With tangents, corner i has tangent i, also of unit length.
     * A corner without a UV in the source has none here. */
    nrm_model model;
    nrm_triangulation triangles; /* tells which of the source's faces and corners these are */
    bool computed_normals;       /* the source had no normals at all */
    phrase_list extras;          /* what its file holds and a model does not */

    double *normals, *tangents;
    uint32_t *normal_indices, *uv_indices, *tangent_indices;
    nrm_run *runs;
} mapped_model;

/* Stored normals are kept. A corner without one gets that of nrm_share_normals for the model's own
 * edges, weighted by angle as modelling programs do. Stored tangents are kept where their normals
 * are; the others are MikkTSpace's. With tangents, a model without UVs is refused. Release the
 * result after an error too. */
bool nrm_map_model(io_call *call, const nrm_model *source, bool with_tangents,
                   mapped_model *mapped);
void nrm_release_mapped(mapped_model *mapped);

/* The normals that nrm_map_model gives the corners without one, on the source's own faces, but zero
 * where they are undefined. The caller frees the values and the indices, after an error too. */
nrm_status nrm_normals_for_maps(const io_call *call, const nrm_model *source,
                                nrm_attribute *normals);

/* Weights by angle, on the call's threads. */
static inline nrm_options angle_options(const io_call *call) {
    const nrm_options given = call->options.computing;
    return (nrm_options){.weight = NRM_WEIGHT_ANGLE,
                         .threads = given.threads,
                         .isa = given.isa,
                         .scheduler = given.scheduler};
}

static inline nrm_vector mapped_position(const mapped_model *mapped, size_t corner) {
    return nrm_get_xyz(mapped->model.positions,
                       ((const uint32_t *)mapped->model.mesh.indices)[corner]);
}

static inline nrm_vector mapped_normal(const mapped_model *mapped, size_t corner) {
    const nrm_model *model = &mapped->model;
    return nrm_get_xyz(mapped->normals, nrm_vector_at(&model->mesh, &model->normals, corner));
}

static inline nrm_vector weighted_sum(nrm_vector a, nrm_vector b, nrm_vector c,
                                      const double weights[3]) {
    return nrm_add_scaled(nrm_add_scaled(nrm_scale(a, weights[0]), b, weights[1]), c, weights[2]);
}

static inline nrm_vector mapped_position_at(const mapped_model *mapped, size_t triangle,
                                            const double weights[3]) {
    return weighted_sum(mapped_position(mapped, 3 * triangle),
                        mapped_position(mapped, 3 * triangle + 1),
                        mapped_position(mapped, 3 * triangle + 2), weights);
}

/* Not normalised. */
static inline nrm_vector mapped_normal_at(const mapped_model *mapped, size_t triangle,
                                          const double weights[3]) {
    return weighted_sum(mapped_normal(mapped, 3 * triangle),
                        mapped_normal(mapped, 3 * triangle + 1),
                        mapped_normal(mapped, 3 * triangle + 2), weights);
}

/* What nrm_tangent_frame_at takes. It needs tangents. */
void nrm_mapped_corners(const mapped_model *mapped, size_t triangle, nrm_frame_corner corners[3]);

#endif
