/* Normalis: which corners share a normal. Hard edges, smoothing groups and welded seams are decided
 * once, from a rest pose, and become a mesh that every other call takes.
 * docs/hard-edges.md states the rules. */
#ifndef NORMALIS_SPLIT_H
#define NORMALIS_SPLIT_H

#include <normalis/normalis.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Describing the sharing ---- */

/* Which vertices stand at one point. Zeroed: those whose positions are equal, with -0 equal to 0.
 */
typedef struct nrm_welding {
    /* A distance. Each vertex joins the first one within it that has not itself joined another. */
    double tolerance;
    const uint32_t *parts; /* optional, for each vertex: only those of one part are welded */
} nrm_welding;

/* The normals that a mesh already has. Absent while `values.x` is NULL. */
typedef struct nrm_stored_normals {
    nrm_input values;        /* of any length; one for each vertex, unless there are indices */
    const uint32_t *indices; /* optional, for each corner: a value from 0, or UINT32_MAX for none */
    size_t count;            /* with indices: how many values there are */
} nrm_stored_normals;

typedef enum nrm_shading {
    NRM_SHADING_SMOOTH = 0, /* the corners at a point share a normal */
    NRM_SHADING_CREASED,    /* they share it across edges that fold by no more than crease_angle */
    NRM_SHADING_FLAT        /* faces share none */
} nrm_shading;

/* Two corners share a normal when they are at one vertex, or at welded ones, and every rule given
 * here lets them. Zeroed, or NULL, it leaves a mesh as it is. */
typedef struct nrm_sharing {
    nrm_shading shading;
    double crease_angle; /* between face normals, in radians from 0 to pi; a tie is smooth */

    /* For each face, as in OBJ: only faces of one group share, and those of group 0 are flat. */
    const uint32_t *smoothing_groups;

    const uint32_t *sharp_edges; /* pairs of vertices, from 0, in either order */
    size_t sharp_edge_count;

    /* Corners share only where these agree. With one for each vertex, set `weld` too: the seams
     * across which they agree then become smooth, and the others stay hard. */
    nrm_stored_normals stored_normals;

    bool weld; /* vertices at one point can share a normal, and stay separate vertices */
    nrm_welding welding;

    bool per_corner; /* corner i becomes vertex i, so that results come for each corner */
} nrm_sharing;

/* ---- Splitting ---- */

/* The source's faces and corners, in their order, on vertices that have one normal each. Without
 * per_corner the source's vertices keep their numbers, and the copies follow them.
 *
 * Both meshes have 32-bit indices and offsets from 0, which the split owns. A map that would change
 * nothing is NULL. Their `uvs` and `authored_normals` are absent: copy those, and set them. */
typedef struct nrm_split {
    nrm_mesh mesh;        /* takes the positions that the source took, and borrows its `rest` */
    nrm_mesh buffer_mesh; /* takes a position for each of its own vertices, as in a vertex buffer */
    const uint32_t *sources; /* for each vertex, the source's vertex that it copies, from 0 */
} nrm_split;

/* Welding and NRM_SHADING_CREASED need mesh->rest, as do sharp edges. The mesh may itself be a
 * split's: the vertices of a normal group then count as one. Of the options, this reads the
 * threads, the scheduler, the instruction set and the allocator, which must work until the split is
 * destroyed. The result is the same on any number of threads. On an error *split is NULL. */
NRM_API nrm_status nrm_split_create(const nrm_mesh *mesh, const nrm_sharing *sharing,
                                    const nrm_options *options, nrm_split **split,
                                    nrm_report *report);

/* Gives each of the split's vertices the `size` bytes of its source vertex: an attribute, a morph
 * target or a whole record. A stride of 0 means `size`. The arrays must not overlap, except that
 * without per_corner `target` may be `source` itself, with the same stride and room for more. */
NRM_API nrm_status nrm_split_copy(const nrm_split *split, size_t size, const void *source,
                                  size_t source_stride, void *target, size_t target_stride);

/* Accepts NULL. */
NRM_API void nrm_split_destroy(nrm_split *split);

#ifdef __cplusplus
}
#endif

#endif
