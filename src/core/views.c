/* Constructors of meshes and of views of vectors. */
#include "kernels/view.h"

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
    size_t size = nrm_is_one_piece(format) ? 0 : nrm_component_size(format);
    char *x = first;
    return (nrm_output){x, x ? x + size : NULL, x ? x + 2 * size : NULL, stride, format};
}

static nrm_input adjacent_input(const void *first, size_t stride, nrm_format format) {
    return nrm_as_input(adjacent_output((void *)first, stride, format));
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

nrm_output nrm_output_strided(void *first, size_t stride, nrm_format format) {
    return adjacent_output(first, stride ? stride : nrm_element_size(format), format);
}

nrm_input nrm_input_strided(const void *first, size_t stride, nrm_format format) {
    return nrm_as_input(nrm_output_strided((void *)first, stride, format));
}

nrm_tangent_output nrm_tangent_output_strided(void *first, size_t stride, nrm_format format) {
    size_t size = nrm_element_size(format);
    size_t sign_size = nrm_has_sign_bits(format) ? 0 : nrm_component_size(format);
    return (nrm_tangent_output){adjacent_output(first, stride ? stride : size + sign_size, format),
                                first && sign_size ? (char *)first + size : NULL};
}

nrm_tangent_input nrm_tangent_input_strided(const void *first, size_t stride, nrm_format format) {
    nrm_tangent_output view = nrm_tangent_output_strided((void *)first, stride, format);
    return (nrm_tangent_input){nrm_as_input(view.directions), view.signs};
}
