/* Each feature as a C program calls it: in f64, with 32-bit indices and a buffer to write to. */
#include <math.h>
#include <normalis/derivatives.h>
#include <normalis/solver.h>
#include <normalis/surface.h>
#include <normalis/tangents.h>
#include <normalis/terrain.h>
#include <normalis/transform.h>

#include "stage.h"

static nrm_plan *plan;

static nrm_sums sums_at(const double *values) {
    return (nrm_sums){(double *)values, NRM_FORMAT_F64};
}

nrm_status c_normals(const stage *on) {
    return nrm_normals(MESH(on), nrm_input_f64(on->positions), nrm_output_f64(on->out), OPTIONS(on),
                       NULL);
}

nrm_status c_face_normals(const stage *on) {
    nrm_face_output faces = {.normals = nrm_output_f64(on->out)};
    return nrm_face_normals(MESH(on), nrm_input_f64(on->positions), faces, OPTIONS(on), NULL);
}

nrm_status c_plan_create(const stage *on) {
    nrm_plan_destroy(plan);
    return nrm_plan_create(MESH(on), OPTIONS(on), &plan, NULL);
}

nrm_status c_plan_normals(const stage *on) {
    return nrm_plan_normals(plan, nrm_input_f64(on->positions), nrm_output_f64(on->out), NULL);
}

nrm_status c_plan_accumulate(const stage *on) {
    return nrm_plan_accumulate(plan, nrm_input_f64(on->positions), sums_at(on->out), NULL);
}

nrm_status c_accumulate(const stage *on) {
    return nrm_accumulate(MESH(on), nrm_input_f64(on->positions), sums_at(on->out), OPTIONS(on),
                          NULL);
}

nrm_status c_finish(const stage *on) {
    return nrm_finish(sums_at(on->sums), on->vertex_count, NULL, nrm_output_f64(on->out),
                      OPTIONS(on), NULL);
}

nrm_status c_nodal_areas(const stage *on) {
    return nrm_nodal_areas(MESH(on), nrm_input_f64(on->positions), on->out, NRM_FORMAT_F64,
                           OPTIONS(on), NULL);
}

nrm_status c_used_vertices(const stage *on) {
    size_t count = 0;
    nrm_status status =
        nrm_used_vertices(MESH(on), (uint32_t *)(on->out + 1), &count, OPTIONS(on), NULL);
    on->out[0] = (double)count;
    return status;
}

#define DERIVATIVE(name)                                                                           \
    nrm_status c_##name(const stage *on) {                                                         \
        return nrm_##name(MESH(on), nrm_input_f64(on->positions), nrm_input_f64(on->vectors),      \
                          nrm_output_f64(on->out), OPTIONS(on), NULL);                             \
    }

DERIVATIVE(normals_jvp)
DERIVATIVE(normals_vjp)
DERIVATIVE(face_normals_jvp)
DERIVATIVE(face_normals_vjp)

static nrm_status count_vertices(const stage *on, nrm_status status, nrm_split *split) {
    on->out[0] = split ? (double)split->mesh.vertex_count : 0;
    nrm_split_destroy(split);
    return status;
}

nrm_status c_split(const stage *on) {
    nrm_sharing sharing = {.shading = NRM_SHADING_CREASED, .crease_angle = M_PI / 6, .weld = true};
    nrm_split *split;
    nrm_status status = nrm_split_create(MESH(on), &sharing, OPTIONS(on), &split, NULL);
    return count_vertices(on, status, split);
}

static nrm_tangent_source source_of(const stage *on) {
    return (nrm_tangent_source){.positions = nrm_input_f64(on->positions),
                                .normals = nrm_input_f64(on->normals),
                                .uvs = nrm_input_uv_f64(on->uvs, 0)};
}

nrm_status c_tangents(const stage *on) {
    nrm_tangent_source source = source_of(on);
    return nrm_tangents(MESH(on), &source, nrm_tangent_output_strided(on->out, 0, NRM_FORMAT_F64),
                        OPTIONS(on), NULL);
}

nrm_status c_split_tangents(const stage *on) {
    nrm_tangent_source source = source_of(on);
    nrm_split *split;
    nrm_status status = nrm_split_tangents(MESH(on), &source, OPTIONS(on), &split, NULL);
    return count_vertices(on, status, split);
}

/* After three reals for each vertex that a split can have. */
static double *second_out(const stage *on) {
    return on->out + 3 * (on->vertex_count + 3 * on->face_count);
}

nrm_status c_shading_plan_create(const stage *on) {
    nrm_tangent_source source = source_of(on);
    nrm_split *split;
    nrm_status status = nrm_split_tangents(MESH(on), &source, OPTIONS(on), &split, NULL);
    if (status != NRM_OK) {
        return status;
    }
    nrm_split_copy(split, sizeof(double[3]), on->normals, 0, on->out, 0);
    nrm_split_copy(split, sizeof(double[2]), on->uvs, 0, second_out(on), 0);
    nrm_mesh mesh = split->mesh;
    mesh.authored_normals = nrm_input_f64(on->out);
    mesh.uvs = nrm_input_uv_f64(second_out(on), 0);
    nrm_plan_destroy(plan);
    status = nrm_plan_create(&mesh, OPTIONS(on), &plan, NULL);
    nrm_split_destroy(split);
    return status;
}

nrm_status c_shading_plan_update(const stage *on) {
    nrm_frame frame = {nrm_input_f64(on->positions), nrm_output_f64(on->out),
                       nrm_tangent_output_strided(second_out(on), 0, NRM_FORMAT_F64)};
    return nrm_plan_update(plan, &frame, NULL);
}

nrm_status c_cut_polygon(const stage *on) {
    nrm_mesh star = nrm_triangles(on->rising, 1, on->face_count + 2);
    star.face_size = star.vertex_count;
    nrm_tangent_source source = {.positions = nrm_input_f64(on->star),
                                 .uvs = nrm_input_uv_f64(on->star, sizeof(double[3]))};
    uint32_t *corners = (uint32_t *)(on->out + 1);
    nrm_status status = nrm_tangent_triangles(&star, &source, corners, OPTIONS(on), NULL);
    /* Triangles that overlap, or stray outside, have more area than the polygon. */
    on->out[0] = 0;
    for (size_t i = 0; status == NRM_OK && i < 3 * on->face_count; i += 3) {
        const double *a = on->star + 3 * (size_t)corners[i];
        const double *b = on->star + 3 * (size_t)corners[i + 1];
        const double *c = on->star + 3 * (size_t)corners[i + 2];
        on->out[0] += fabs((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) / 2;
    }
    return status;
}

nrm_status c_winding(const stage *on) {
    nrm_winding *winding;
    nrm_status status = nrm_winding_create(MESH(on), NULL, OPTIONS(on), &winding, NULL);
    on->out[0] = winding ? (double)winding->components : 0;
    nrm_winding_destroy(winding);
    return status;
}

nrm_status c_findings(const stage *on) {
    nrm_stored_normals stored = {.values = nrm_input_f64(on->normals)};
    nrm_findings *findings;
    nrm_status status = nrm_findings_create(MESH(on), &stored, NULL, OPTIONS(on), &findings, NULL);
    on->out[0] = findings ? (double)findings->seam_vertices.count : 0;
    nrm_findings_destroy(findings);
    return status;
}

nrm_status c_transform(const stage *on) {
    nrm_matrix shear = {.rows = {{1, 2, 0}, {0, 1, 0}, {0, 1, 3}}};
    return nrm_transform_normals(shear, nrm_input_f64(on->normals), nrm_output_f64(on->out),
                                 on->vertex_count, OPTIONS(on), NULL);
}

nrm_status c_heightfield(const stage *on) {
    nrm_heightfield field = nrm_heightfield_of(on->heights, NRM_HEIGHT_F64, on->side, on->side);
    return nrm_heightfield_normals(&field, nrm_output_f64(on->out), OPTIONS(on), NULL);
}
