/* What bench/commands/interfaces.py hands to each call that it times. A call is named
 * INTERFACE_FEATURE, leaves its result at the start of `out`, and returns a status.
 * calls.f90 and features.py mirror the structure. */
#ifndef NORMALIS_BENCH_INTERFACES_STAGE_H
#define NORMALIS_BENCH_INTERFACES_STAGE_H

#include <normalis/normalis.h>

typedef struct stage {
    size_t vertex_count, face_count, side;
    const uint32_t *faces, *faces_from_one;
    const double *positions, *normals, *sums, *uvs;
    const double *vectors; /* any three reals for each vertex and for each face */
    const double *heights; /* side x side */
    const double *star;    /* the corners of one polygon: two more than there are faces */
    const uint32_t *rising;
    const uint64_t *numbers;
    double *out;
    int threads;
    nrm_isa isa;
} stage;

#define MESH(on) ((nrm_mesh[]){mesh_of(on)})
#define OPTIONS(on) (&(nrm_options){.threads = (on)->threads, .isa = (on)->isa})

static inline nrm_mesh mesh_of(const stage *on) {
    nrm_mesh mesh = nrm_triangles(on->faces, on->face_count, on->vertex_count);
    mesh.rest = nrm_input_f64(on->positions);
    return mesh;
}

#endif
