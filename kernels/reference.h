/* The scalar reference path: plain C that shares no code with the vector kernels. */
#ifndef NORMALIS_KERNELS_REFERENCE_H
#define NORMALIS_KERNELS_REFERENCE_H

#include "kernels/job.h" /* only for what a job asks, and the unit of a bulk */

/* Every function here takes a mesh whose indices and offsets are already checked, and options
 * that are not NULL. Each returns how many results got the fallback. */

/* What one vertex has gathered. */
typedef struct nrm_reference_sum {
    double vector[3];
    double noise; /* a bound on the rounding error of `vector`; NaN beside a non-finite position */
    bool used;
} nrm_reference_sum;

/* A face of more corners is listed in parts, and measured once for many blocks. */
#define NRM_WHOLE_FACE_LIMIT 1024
#define NRM_REMEMBERED_FACES 64

/* The last such faces to be measured. It starts with `count` zero, and serves one call. */
typedef struct nrm_reference_memory {
    size_t count;
    size_t first_corners[NRM_REMEMBERED_FACES];
    double shapes[NRM_REMEMBERED_FACES][6];
} nrm_reference_memory;

/* A range of vertices, and the faces that add to it. */
typedef struct nrm_reference_block {
    size_t first_vertex;
    size_t vertex_count;
    /* Ascending; NULL means every face of the mesh. A part of a face is its number, and then the
     * start and end of some of its corners. */
    const uint32_t *faces;
    size_t face_count;            /* the length of that list */
    nrm_reference_memory *memory; /* with a list */
    nrm_reference_sum *sums;      /* scratch for vertex_count sums, not cleared */
    /* With normal groups: the next vertex of each one's group, or UINT32_MAX. The block that has a
     * group's first vertex writes the normals of them all. */
    const uint32_t *next_sharers;
    bool writes_from_zero; /* it writes one normal for each sum, numbered as the sums are */
    nrm_product product;
} nrm_reference_block;

/* Writes the normals of the block's vertices, and no others. */
size_t nrm_reference_vertex_normals(const nrm_mesh *mesh, const nrm_reference_block *block,
                                    nrm_input positions, nrm_output normals,
                                    const nrm_options *options);

/* Writes the normals of `count` sums, as <normalis/solver.h> lays them out. */
size_t nrm_reference_finish(const void *sums, nrm_format format, size_t count, nrm_output normals,
                            const nrm_options *options);

size_t nrm_reference_face_normals(const nrm_mesh *mesh, nrm_input positions, nrm_face_output faces,
                                  const nrm_options *options);

#endif
