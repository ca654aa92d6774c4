/* Test meshes with normals and UVs, and the calls that give their tangents. */
#include "mapped.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

double tangent_bound(nrm_format format) {
    return format == NRM_FORMAT_F64 ? 1e-13 : 1e-5;
}

double point_dot(point a, point b) {
    return a.xyz[0] * b.xyz[0] + a.xyz[1] * b.xyz[1] + a.xyz[2] * b.xyz[2];
}

point point_cross(point a, point b) {
    point product;
    for (size_t i = 0; i < 3; i++) {
        size_t j = (i + 1) % 3;
        size_t k = (i + 2) % 3;
        product.xyz[i] = a.xyz[j] * b.xyz[k] - a.xyz[k] * b.xyz[j];
    }
    return product;
}

point point_combination(double p, point a, double q, point b) {
    for (size_t i = 0; i < 3; i++) {
        a.xyz[i] = p * a.xyz[i] + q * b.xyz[i];
    }
    return a;
}

static void round_points(point *points, size_t count) {
    for (size_t i = 0; i < 3 * count; i++) {
        points[i / 3].xyz[i % 3] = (float)points[i / 3].xyz[i % 3];
    }
}

static point uv_at(point position, mapping mapping, uint64_t *seed) {
    double x = position.xyz[0];
    double y = position.xyz[1];
    if (mapping == MAP_COARSE) {
        return (point){{floor(random_between(seed, 0, 3)), floor(random_between(seed, 0, 3))}};
    }
    double u = 0.1 * x + 0.03 * y + 0.02 * sin(y);
    return (point){
        {mapping == MAP_MIRRORED ? fabs(remainder(u, 0.8)) : u, 0.2 * y + 0.03 * sin(x)}};
}

mapped mapped_from(test_mesh mesh, mapping mapping) {
    size_t count = mesh.vertex_count;
    mapped shape = {mesh, filled(count, sizeof(point)), filled(count, sizeof(point)), NULL};
    uint64_t seed = 5;
    round_points(mesh.points, count);
    for (size_t vertex = 0; vertex < count; vertex++) {
        shape.uvs[vertex] = uv_at(mesh.points[vertex], mapping, &seed);
    }
    nrm_mesh view = posed(&mesh);
    cr_assert_eq(nrm_normals(&view, view.rest, nrm_output_f64(shape.normals->xyz), NULL, NULL),
                 NRM_OK);
    round_points(shape.uvs, count);
    round_points(shape.normals, count);
    return shape;
}

void mapped_destroy(mapped *shape) {
    mesh_destroy(&shape->mesh);
    free(shape->normals);
    free(shape->uvs);
    free(shape->groups);
}

static void copy_from_sources(point **points, const uint32_t *sources, size_t count) {
    point *copies = filled(count, sizeof *copies);
    for (size_t vertex = 0; vertex < count; vertex++) {
        copies[vertex] = (*points)[sources[vertex]];
    }
    free(*points);
    *points = copies;
}

/* Gives the shape the vertices of `cut`. */
static void adopt(mapped *shape, const nrm_mesh *cut, const uint32_t *sources) {
    size_t count = cut->vertex_count;
    if (!shape->mesh.points || !shape->mesh.offsets) {
        abort();
    }
    test_mesh mesh = {0};
    for (size_t vertex = 0; vertex < count; vertex++) {
        const double *xyz = shape->mesh.points[sources[vertex]].xyz;
        mesh_add_vertex(&mesh, xyz[0], xyz[1], xyz[2]);
    }
    const uint32_t *offsets = shape->mesh.offsets;
    for (size_t face = 0; face < cut->face_count; face++) {
        mesh_add_face(&mesh, (const uint32_t *)cut->indices + offsets[face],
                      offsets[face + 1] - offsets[face]);
    }
    test_mesh old = shape->mesh;
    shape->mesh = mesh;
    mesh_destroy(&old);
    copy_from_sources(&shape->normals, sources, count);
    copy_from_sources(&shape->uvs, sources, count);
    free(shape->groups);
    shape->groups = cut->normal_groups ? memcpy(filled(count, sizeof(uint32_t)), cut->normal_groups,
                                                count * sizeof(uint32_t))
                                       : NULL;
}

void split_mapped(mapped *shape) {
    views given = views_of(shape, NRM_FORMAT_F32);
    nrm_split *split;
    cr_assert_eq(nrm_split_tangents(&given.mesh, &given.source, NULL, &split, NULL), NRM_OK);
    adopt(shape, &split->buffer_mesh, split->sources);
    nrm_split_destroy(split);
    views_destroy(&given);
}

mapped mapped_for_plan(test_mesh mesh, mapping mapping, cutting cutting) {
    mapped shape = mapped_from(mesh, mapping);
    seamed cut = cut_seams(&shape.mesh, cutting);
    nrm_mesh view = seamed_connectivity(&cut, false);
    adopt(&shape, &view, cut.sources);
    seamed_destroy(&cut);
    split_mapped(&shape);
    return shape;
}

views views_of(const mapped *shape, nrm_format format) {
    size_t count = shape->mesh.vertex_count;
    views made = {array_of(shape->mesh.points, format, false, count),
                  array_of(shape->normals, format, false, count),
                  array_of(shape->uvs ? shape->uvs : shape->normals, format, false, count),
                  .mesh = mesh_connectivity(&shape->mesh)};
    made.source = (nrm_tangent_source){.positions = made.positions.from.directions,
                                       .normals = made.normals.from.directions,
                                       .uvs = made.uvs.from.directions};
    made.source.uvs.z = NULL;
    made.mesh.normal_groups = shape->groups;
    made.mesh.rest = made.source.positions;
    made.mesh.uvs = shape->uvs ? made.source.uvs : (nrm_input){0};
    return made;
}

void views_destroy(views *made) {
    array_destroy(&made->positions);
    array_destroy(&made->normals);
    array_destroy(&made->uvs);
}

frames frames_from(const array *normals, const array *tangents, size_t undefined) {
    size_t count = tangents ? tangents->count : normals->count;
    frames results = {count, undefined, filled(count, sizeof(point)), filled(count, sizeof(point)),
                      filled(count, sizeof(double))};
    for (size_t i = 0; i < count; i++) {
        results.normals[i] = normals ? array_vector(normals, i) : (point){{0}};
        results.tangents[i] = tangents ? array_vector(tangents, i) : (point){{0}};
        results.signs[i] = tangents ? array_fourth(tangents, i) : 0;
    }
    return results;
}

frames tangents_once(const mapped *shape, nrm_format format, nrm_options options) {
    views given = views_of(shape, format);
    array out = array_create(format, GAPLESS, true, shape->mesh.corner_count, BEFORE_GUARD);
    nrm_report report;
    cr_assert_eq(nrm_tangents(&given.mesh, &given.source, out.to, &options, &report), NRM_OK);
    frames results = frames_from(NULL, &out, report.undefined);
    array_destroy(&out);
    views_destroy(&given);
    return results;
}

nrm_plan *plan_of(const mapped *shape, bool authored, nrm_format format, nrm_options options) {
    views given = views_of(shape, format);
    given.mesh.authored_normals = authored ? given.source.normals : (nrm_input){0};
    nrm_plan *plan;
    nrm_report report;
    nrm_status status = nrm_plan_create(&given.mesh, &options, &plan, &report);
    cr_assert_eq(status, NRM_OK, "%s", report.cause);
    views_destroy(&given);
    return plan;
}

frames update_frames(const nrm_plan *plan, const test_mesh *pose, nrm_format format,
                     bool tangents) {
    array positions = array_of(pose->points, format, false, pose->vertex_count);
    array normals = array_create(format, INTERLEAVED, false, pose->vertex_count, BEFORE_GUARD);
    array out = array_create(format, GAPLESS, true, pose->vertex_count, BEFORE_GUARD);
    nrm_frame frame = {.positions = positions.from.directions, .normals = normals.to.directions};
    frame.tangents = tangents ? out.to : frame.tangents;
    nrm_report report;
    cr_assert_eq(nrm_plan_update(plan, &frame, &report), NRM_OK);
    frames results = frames_from(&normals, tangents ? &out : NULL, report.undefined);
    array_destroy(&positions);
    array_destroy(&normals);
    array_destroy(&out);
    return results;
}

bool frames_identical(const frames *a, const frames *b) {
    size_t size = a->count * sizeof(double);
    return a->count == b->count && a->undefined == b->undefined &&
           memcmp(a->normals->xyz, b->normals->xyz, 3 * size) == 0 &&
           memcmp(a->tangents->xyz, b->tangents->xyz, 3 * size) == 0 &&
           memcmp(a->signs, b->signs, size) == 0;
}

void frames_destroy(frames *results) {
    free(results->normals);
    free(results->tangents);
    free(results->signs);
}

void expect_unit_frames(const frames *results, const point *normals, const uint32_t *indices) {
    for (size_t i = 0; i < results->count; i++) {
        point tangent = results->tangents[i];
        point normal = normals[indices ? indices[i] : i];
        REQUIRE(fabs(point_length(tangent) - 1) < 1e-6 && fabs(results->signs[i]) == 1 &&
                    !(fabs(point_dot(tangent, normal)) > 1e-6 * point_length(normal)),
                "element %zu", i);
    }
}

void bend(test_mesh *mesh, double amount) {
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        double *xyz = mesh->points[vertex].xyz;
        xyz[2] += amount * sin(0.4 * xyz[0]) * cos(0.3 * xyz[1]);
        xyz[0] += amount * 0.1 * xyz[1];
    }
}
