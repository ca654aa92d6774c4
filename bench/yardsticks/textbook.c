/* The textbook loops in plain C. Compiled once for each precision. */
#include "yardsticks.h"

#include <float.h>
#include <string.h>
#include <tgmath.h>

#ifdef TEXTBOOK_F64
typedef double real;
#define REAL_MIN DBL_MIN
#define TEXTBOOK textbook_f64
#else
typedef float real;
#define REAL_MIN FLT_MIN
#define TEXTBOOK textbook_f32
#endif

typedef struct vector {
    real x, y, z;
} vector;

static inline vector add(vector a, vector b) {
    return (vector){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline vector sub(vector a, vector b) {
    return (vector){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline vector scale(vector a, real factor) {
    return (vector){a.x * factor, a.y * factor, a.z * factor};
}

static inline real dot(vector a, vector b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline vector cross(vector a, vector b) {
    return (vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/* REAL_MIN keeps a zero vector zero without a branch, which would stop loops vectorising. */
static inline vector unit(vector a) {
    return scale(a, 1 / sqrt(dot(a, a) + REAL_MIN));
}

/* The angle at the corner between a unit edge that arrives and one that leaves. */
static inline real corner_angle(vector arriving, vector leaving) {
    real cosine = -dot(arriving, leaving);
    cosine = cosine < 1 ? cosine : 1;
    cosine = cosine > -1 ? cosine : -1;
    return acos(cosine);
}

static void normalise(vector *restrict normals, size_t count) {
    for (size_t i = 0; i < count; i++) {
        normals[i] = unit(normals[i]);
    }
}

/* Inlined so that each weight gets a loop of its own, with no test in it. */
static inline __attribute__((always_inline)) void
triangles(const nrm_mesh *mesh, const vector *restrict p, vector *restrict n, nrm_weight weight) {
    const uint32_t *restrict corner = mesh->indices;
    memset(n, 0, mesh->vertex_count * sizeof *n);
    for (size_t left = mesh->face_count; left > 0; left--, corner += 3) {
        size_t a = corner[0], b = corner[1], c = corner[2];
        vector ab = sub(p[b], p[a]), bc = sub(p[c], p[b]), ca = sub(p[a], p[c]);
        vector face = cross(ca, ab);
        real at_a = 1, at_b = 1, at_c = 1;
        if (weight == NRM_WEIGHT_UNIFORM || weight == NRM_WEIGHT_ANGLE) {
            face = unit(face);
        }
        if (weight == NRM_WEIGHT_ANGLE || weight == NRM_WEIGHT_AREA_ANGLE) {
            ab = unit(ab), bc = unit(bc), ca = unit(ca);
            at_a = corner_angle(ca, ab), at_b = corner_angle(ab, bc), at_c = corner_angle(bc, ca);
        } else if (weight == NRM_WEIGHT_MAX) {
            real ab2 = dot(ab, ab), bc2 = dot(bc, bc), ca2 = dot(ca, ca);
            at_a = 1 / (ca2 * ab2 + REAL_MIN);
            at_b = 1 / (ab2 * bc2 + REAL_MIN);
            at_c = 1 / (bc2 * ca2 + REAL_MIN);
        }
        n[a] = add(n[a], scale(face, at_a));
        n[b] = add(n[b], scale(face, at_b));
        n[c] = add(n[c], scale(face, at_c));
    }
    normalise(n, mesh->vertex_count);
}

static void by_area(const nrm_mesh *mesh, const void *positions, void *normals) {
    triangles(mesh, positions, normals, NRM_WEIGHT_AREA);
}

static void by_count(const nrm_mesh *mesh, const void *positions, void *normals) {
    triangles(mesh, positions, normals, NRM_WEIGHT_UNIFORM);
}

static void by_angle(const nrm_mesh *mesh, const void *positions, void *normals) {
    triangles(mesh, positions, normals, NRM_WEIGHT_ANGLE);
}

static void by_area_angle(const nrm_mesh *mesh, const void *positions, void *normals) {
    triangles(mesh, positions, normals, NRM_WEIGHT_AREA_ANGLE);
}

static void by_max(const nrm_mesh *mesh, const void *positions, void *normals) {
    triangles(mesh, positions, normals, NRM_WEIGHT_MAX);
}

/* One product for each quad: that of its diagonals. */
static void quads(const nrm_mesh *mesh, const void *positions, void *normals) {
    const uint32_t *restrict corner = mesh->indices;
    const vector *restrict p = positions;
    vector *restrict n = normals;
    memset(n, 0, mesh->vertex_count * sizeof *n);
    for (size_t left = mesh->face_count; left > 0; left--, corner += 4) {
        size_t a = corner[0], b = corner[1], c = corner[2], d = corner[3];
        vector face = cross(sub(p[c], p[a]), sub(p[d], p[b]));
        n[a] = add(n[a], face);
        n[b] = add(n[b], face);
        n[c] = add(n[c], face);
        n[d] = add(n[d], face);
    }
    normalise(n, mesh->vertex_count);
}

static void polygons(const nrm_mesh *mesh, const void *positions, void *normals) {
    const uint32_t *restrict indices = mesh->indices, *restrict offsets = mesh->face_offsets;
    const vector *restrict p = positions;
    vector *restrict n = normals;
    memset(n, 0, mesh->vertex_count * sizeof *n);
    for (size_t f = 0; f < mesh->face_count; f++) {
        size_t begin = offsets[f], end = offsets[f + 1];
        vector origin = p[indices[begin]], spoke = sub(p[indices[begin + 1]], origin);
        vector face = {0, 0, 0};
        for (size_t corner = begin + 2; corner < end; corner++) {
            vector next = sub(p[indices[corner]], origin);
            face = add(face, cross(spoke, next));
            spoke = next;
        }
        for (size_t corner = begin; corner < end; corner++) {
            n[indices[corner]] = add(n[indices[corner]], face);
        }
    }
    normalise(n, mesh->vertex_count);
}

static void faces(const nrm_mesh *mesh, const void *positions, void *normals) {
    const uint32_t *restrict corner = mesh->indices;
    const vector *restrict p = positions;
    vector *restrict n = normals;
    for (size_t f = 0, count = mesh->face_count; f < count; f++, corner += 3) {
        n[f] = cross(sub(p[corner[1]], p[corner[0]]), sub(p[corner[2]], p[corner[0]]));
    }
    normalise(n, mesh->face_count); /* apart, so that it vectorises */
}

const textbook_loops TEXTBOOK = {
    .triangles = {[NRM_WEIGHT_AREA] = by_area,
                  [NRM_WEIGHT_UNIFORM] = by_count,
                  [NRM_WEIGHT_ANGLE] = by_angle,
                  [NRM_WEIGHT_AREA_ANGLE] = by_area_angle,
                  [NRM_WEIGHT_MAX] = by_max},
    .quads = quads,
    .polygons = polygons,
    .faces = faces,
};
