/* Constructors of meshes and of views of vectors. */
#include <normalis/normalis.h>

static nrm_mesh uniform_faces(const uint32_t *indices, size_t face_size, size_t face_count,
                              size_t vertex_count) {
    return (nrm_mesh){.indices = indices,
                      .face_count = face_count,
                      .vertex_count = vertex_count,
                      .face_size = face_size};
}

nrm_mesh nrm_triangles(const uint32_t *indices, size_t triangle_count, size_t vertex_count) {
    return uniform_faces(indices, 3, triangle_count, vertex_count);
}

nrm_mesh nrm_quads(const uint32_t *indices, size_t quad_count, size_t vertex_count) {
    return uniform_faces(indices, 4, quad_count, vertex_count);
}

nrm_mesh nrm_polygons(const uint32_t *indices, const uint32_t *face_offsets, size_t face_count,
                      size_t vertex_count) {
    nrm_mesh mesh = uniform_faces(indices, 0, face_count, vertex_count);
    mesh.face_offsets = face_offsets;
    return mesh;
}

static nrm_output adjacent_output(void *first, size_t stride, nrm_format format) {
    size_t size = format == NRM_FORMAT_F64 ? sizeof(double) : sizeof(float);
    char *x = first;
    return (nrm_output){x, x ? x + size : NULL, x ? x + 2 * size : NULL, stride, format};
}

static nrm_input adjacent_input(const void *first, size_t stride, nrm_format format) {
    nrm_output view = adjacent_output((void *)first, stride, format);
    return (nrm_input){view.x, view.y, view.z, stride, format};
}

nrm_input nrm_input_f32(const float *xyz) {
    return adjacent_input(xyz, 3 * sizeof *xyz, NRM_FORMAT_F32);
}

nrm_input nrm_input_f64(const double *xyz) {
    return adjacent_input(xyz, 3 * sizeof *xyz, NRM_FORMAT_F64);
}

nrm_output nrm_output_f32(float *xyz) {
    return adjacent_output(xyz, 3 * sizeof *xyz, NRM_FORMAT_F32);
}

nrm_output nrm_output_f64(double *xyz) {
    return adjacent_output(xyz, 3 * sizeof *xyz, NRM_FORMAT_F64);
}

nrm_input nrm_input_soa_f32(const float *x, const float *y, const float *z) {
    return (nrm_input){x, y, z, sizeof *x, NRM_FORMAT_F32};
}

nrm_input nrm_input_soa_f64(const double *x, const double *y, const double *z) {
    return (nrm_input){x, y, z, sizeof *x, NRM_FORMAT_F64};
}

nrm_output nrm_output_soa_f32(float *x, float *y, float *z) {
    return (nrm_output){x, y, z, sizeof *x, NRM_FORMAT_F32};
}

nrm_output nrm_output_soa_f64(double *x, double *y, double *z) {
    return (nrm_output){x, y, z, sizeof *x, NRM_FORMAT_F64};
}

nrm_input nrm_input_strided_f32(const void *first, size_t stride) {
    return adjacent_input(first, stride, NRM_FORMAT_F32);
}

nrm_input nrm_input_strided_f64(const void *first, size_t stride) {
    return adjacent_input(first, stride, NRM_FORMAT_F64);
}

nrm_output nrm_output_strided_f32(void *first, size_t stride) {
    return adjacent_output(first, stride, NRM_FORMAT_F32);
}

nrm_output nrm_output_strided_f64(void *first, size_t stride) {
    return adjacent_output(first, stride, NRM_FORMAT_F64);
}
