/* Vertices as glTF has them: each with one normal, one pair of texture coordinates and one tangent.
 * A model's vertex whose corners differ gets copies, which follow the last vertex. */
#ifndef NORMALIS_IO_GLTF_VERTICES_H
#define NORMALIS_IO_GLTF_VERTICES_H

#include "../model.h"
#include "src/support/geometry.h"
#include "src/support/threads.h"

typedef struct gltf_vertices {
    /* The caller sets these. */
    io_call *call;
    const nrm_model *model;
    const nrm_triangulation *triangles;
    const uint32_t *picked; /* the numbers of the triangles, or NULL for a range */
    size_t first_triangle, triangle_count;

    size_t count;
    uint32_t *indices; /* for each of these triangles' corners */
    uint32_t *sources; /* for each vertex, the model's */
    uint32_t *firsts;  /* for each vertex, its first corner here, or NRM_NO_INDEX */
    float *made;       /* xyzw for each corner, once tangents have been made */
} gltf_vertices;

/* The model's number for one of these triangles' corners. */
static inline size_t model_corner(const gltf_vertices *vertices, size_t corner) {
    if (!vertices->picked) {
        return nrm_triangle_corner(vertices->triangles, vertices->first_triangle, corner);
    }
    return nrm_triangle_corner(vertices->triangles, vertices->picked[corner / 3], corner % 3);
}

static inline nrm_vector direction_or(nrm_vector a, nrm_vector fallback) {
    const nrm_vector direction = nrm_direction(a);
    return nrm_dot(direction, direction) > 0 ? direction : fallback;
}

/* How the core is to compute for this call: the rest of its options follows from glTF. */
static inline nrm_options computing_options(const io_call *call, const nrm_mesh *mesh) {
    const nrm_options given = call->options.computing;
    return (nrm_options){.weight = given.weight,
                         .threads = nrm_threads_for(given.threads, mesh->face_count),
                         .isa = given.isa,
                         .allocator = given.allocator,
                         .scheduler = given.scheduler};
}

/* ---- vertices.c. Whatever fails has reported why. ---- */

/* Starts from a range of the model's vertices, which has all that the triangles use. */
bool nrm_gltf_take_range(gltf_vertices *vertices, size_t first, size_t count);

/* Starts from those that picked triangles use. `marks` has a zero for each of the model's vertices,
 * before and after. */
bool nrm_gltf_take_used(gltf_vertices *vertices, uint32_t *marks);

/* Parts the corners of a vertex that differ in an attribute of `width` numbers. With a width of 0
 * they differ if they name different vectors, even equal ones. */
bool nrm_gltf_separate(gltf_vertices *vertices, const nrm_attribute *attribute, size_t width);

/* Parts those that differ in the tangents that were made. */
bool nrm_gltf_separate_made(gltf_vertices *vertices);

/* Whether any corner has a vector. */
bool nrm_gltf_has(const gltf_vertices *vertices, const nrm_attribute *attribute);

/* The vector of a vertex whose corners agree, or NULL. */
static inline const double *vector_of(const gltf_vertices *vertices, const nrm_attribute *attribute,
                                      size_t width, size_t vertex) {
    const uint32_t first = vertices->firsts[vertex];
    const size_t index = !attribute->indices ? vertices->sources[vertex]
                         : first == NRM_NO_INDEX
                             ? NRM_NO_INDEX
                             : attribute->indices[model_corner(vertices, first)];
    return attribute->values && index != NRM_NO_INDEX ? attribute->values + width * index : NULL;
}

void nrm_gltf_free_vertices(gltf_vertices *vertices);

/* ---- frames.c. Normals are xyz and tangents xyzw, for each vertex, and of unit length. ---- */

/* Where the model has no direction, the normal is (0, 0, 1). */
void nrm_gltf_unit_normals(const gltf_vertices *vertices, float *normals);

/* MikkTSpace's tangent for each corner, for the caller to free. `positions` are numbered as the
 * model's. NULL after a failure. */
float *nrm_gltf_corner_tangents(const gltf_vertices *vertices, const double *positions,
                                const float *normals);

/* Whether tangents are to be made, because the options ask or the old ones are `stale`, and can be.
 */
bool nrm_gltf_wants_tangents(const gltf_vertices *vertices, bool stale, phrase_list *losses);

/* Makes tangents of the model's normals and texture coordinates, and parts corners by them. */
bool nrm_gltf_make_tangents(gltf_vertices *vertices);

/* Takes them from `corner_tangents` or, if that is NULL, from the model, turned to be perpendicular
 * to the normals. */
void nrm_gltf_unit_tangents(const gltf_vertices *vertices, const float *corner_tangents,
                            const float *normals, float *tangents);

#endif
