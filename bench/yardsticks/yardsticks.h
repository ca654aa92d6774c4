/* The loops that Normalis is measured against. They trust their input, as such loops do. */
#ifndef NORMALIS_BENCH_YARDSTICKS_H
#define NORMALIS_BENCH_YARDSTICKS_H

#include <normalis/normalis.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Unit normals from packed positions, both of the loop's precision. Indices are 32-bit. */
typedef void textbook_loop(const nrm_mesh *mesh, const void *positions, void *normals);

typedef struct textbook_loops {
    textbook_loop *triangles[NRM_WEIGHT_MAX + 1]; /* by weight */
    textbook_loop *quads, *polygons;              /* area weights */
    textbook_loop *faces;                         /* a normal for each triangle */
} textbook_loops;

extern const textbook_loops textbook_f32, textbook_f64;

/* The floats of scratch that hand_sse needs. */
size_t hand_sse_scratch(size_t vertex_count, int threads);

/* Area-weighted unit normals of triangles. `scratch` is 16-byte aligned, and zero before and
 * after. Both `positions` and `normals` must be padded by four vertices. */
void hand_sse(const nrm_mesh *mesh, const float *positions, float *normals, float *scratch,
              int threads);

/* The matrices are 3 x 3, a row at a time. Normals are xyz, and tangents xyzw. */
void textbook_transform_normals(const float *inverse_transpose, const float *from, float *to,
                                size_t count);
void textbook_transform_tangents(const float *rows, float sign, const float *from, float *to,
                                 size_t count);

/* Normals of side x side heights, by central differences. */
void textbook_stencil(const float *heights, float *normals, size_t side);

#ifdef __cplusplus
}
#endif

#endif
