/* Models for baking, built from patches of parametric surfaces. */
#include "surfaces.h"

#include <stdlib.h>

static void flat(const patch *of, double s, double t, nrm_vector *point, nrm_vector *normal) {
    *point = nrm_add_scaled(nrm_add_scaled(of->origin, of->across, s), of->along, t);
    *normal =
        nrm_length(of->normal) > 0 ? of->normal : nrm_direction(nrm_cross(of->across, of->along));
}

static void *grown(void *array, size_t count, size_t size) {
    void *larger = reallocarray(array, count, size);
    cr_assert(larger);
    return larger;
}

void add_patch(surface *to, patch added) {
    nrm_model *model = &to->model;
    const size_t cells = added.cells ? added.cells : 1;
    const size_t first = model->mesh.vertex_count;
    const size_t count = first + (cells + 1) * (cells + 1);
    size_t faces = model->mesh.face_count;
    cr_assert(model->run_count < COUNT_OF(to->runs));
    to->runs[model->run_count++] = (nrm_run){.first_face = faces, .object = added.name};
    to->positions = grown(to->positions, count, 3 * sizeof(double));
    to->normals = grown(to->normals, count, 3 * sizeof(double));
    to->uvs = grown(to->uvs, count, 2 * sizeof(double));
    to->indices = grown(to->indices, faces + cells * cells, 4 * sizeof(uint32_t));
    for (size_t vertex = first; vertex < count; vertex++) {
        const size_t column = (vertex - first) % (cells + 1);
        const size_t row = (vertex - first) / (cells + 1);
        const double s = (double)column / (double)cells;
        const double t = (double)row / (double)cells;
        nrm_vector point;
        nrm_vector normal;
        (added.shape ? added.shape : flat)(&added, s, t, &point, &normal);
        nrm_set_xyz(to->positions, vertex, point);
        nrm_set_xyz(to->normals, vertex, normal);
        to->uvs[2 * vertex] = added.uv[0] + s * added.span[0];
        to->uvs[2 * vertex + 1] = added.uv[1] + t * added.span[1];
        if (column < cells && row < cells) {
            const uint32_t own = (uint32_t)vertex;
            const uint32_t above = (uint32_t)(vertex + cells + 1);
            memcpy(to->indices + 4 * faces++, (uint32_t[]){own, own + 1, above + 1, above},
                   4 * sizeof own);
        }
    }
    model->mesh = nrm_quads(to->indices, faces, count);
    model->positions = to->positions;
    model->normals = (nrm_attribute){to->normals, count, NULL};
    model->uvs = (nrm_attribute){to->uvs, count, NULL};
    model->runs = to->runs;
}

void release_surface(surface *done) {
    free(done->positions);
    free(done->normals);
    free(done->uvs);
    free(done->indices);
    *done = (surface){0};
}

patch sheet(const char *name, double left, double right, double z) {
    return (patch){.name = name,
                   .origin = {left, 0, z},
                   .across = {right - left, 0, 0},
                   .along = {0, 1, 0},
                   .uv = {left, 0},
                   .span = {right - left, 1}};
}

patch tagged_sheet(const char *name, double left, double right, double z, double tag) {
    patch tagged = sheet(name, left, right, z);
    tagged.normal = (nrm_vector){tag, 0, sqrt(1 - tag * tag)};
    return tagged;
}

patch turned_over(patch front) {
    patch back = front;
    back.origin = nrm_add(front.origin, front.across);
    back.across = nrm_scale(front.across, -1);
    back.normal = nrm_scale(front.normal, -1);
    return back;
}

static patch side_of_cube(size_t side, double radius) {
    double axes[3][3] = {{0}};
    const double sign = side < 3 ? 1 : -1;
    axes[0][(side + 1) % 3] = 2 * radius * sign;
    axes[1][(side + 2) % 3] = 2 * radius;
    axes[2][side % 3] = radius * sign;
    const nrm_vector across = nrm_get_xyz(axes[0], 0);
    const nrm_vector along = nrm_get_xyz(axes[1], 0);
    return (patch){.origin = nrm_add_scaled(nrm_get_xyz(axes[2], 0), nrm_add(across, along), -0.5),
                   .across = across,
                   .along = along,
                   .uv = {0.02 + 0.33 * (double)(side % 3), side < 3 ? 0.03 : 0.53},
                   .span = {0.3, 0.44}};
}

void add_cube(surface *to, double radius) {
    for (size_t side = 0; side < 6; side++) {
        add_patch(to, side_of_cube(side, radius));
    }
}

/* A cube's side, blown up about the centre that `normal` holds. */
static void blown_up(const patch *of, double s, double t, nrm_vector *point, nrm_vector *normal) {
    flat(of, s, t, point, normal);
    *normal = nrm_direction(*point);
    *point = nrm_add_scaled(of->normal, *normal, of->radius);
}

void add_ball(surface *to, nrm_vector centre, double radius, size_t cells) {
    for (size_t side = 0; side < 6; side++) {
        patch part = side_of_cube(side, 1);
        part.shape = blown_up;
        part.normal = centre;
        part.radius = radius;
        part.cells = cells;
        add_patch(to, part);
    }
}

static void globe(const patch *of, double s, double t, nrm_vector *point, nrm_vector *normal) {
    (void)of;
    const double ring = t == 1 ? 0 : sin(NRM_PI * t);
    const double turn = s == 1 ? 0 : 2 * NRM_PI * s;
    *point = *normal = (nrm_vector){ring * cos(turn), ring * sin(turn), -cos(NRM_PI * t)};
}

void add_globe(surface *to, size_t cells) {
    add_patch(to, (patch){.shape = globe, .cells = cells, .span = {1, 1}});
}

double degrees_between(nrm_vector a, nrm_vector b) {
    return atan2(nrm_length(nrm_cross(a, b)), nrm_dot(a, b)) * 180 / NRM_PI;
}
