/* Compiling a test's scene, and reading its lightmaps. */
#include "lit.h"
#include "support/buffer.h"

#include <stdio.h>
#include <stdlib.h>

workshop shop;

void leave_workshop(void) {
    nrm_compiled_level_release(&shop.compiled);
    free((void *)shop.model.mesh.indices);
    free(shop.built.corners);
    leave_scratch();
}

nrm_material *begin_part(const char *name, double albedo) {
    nrm_material *material = &shop.materials[shop.part_count];
    *material = nrm_plain_material();
    nrm_set_xyz(material->base_color, 0, (nrm_vector){albedo, albedo, albedo});
    shop.runs[shop.part_count] = (nrm_run){.first_face = shop.built.count,
                                           .object = name,
                                           .material_number = (uint32_t)shop.part_count + 1};
    shop.part_count++;
    return material;
}

nrm_light *add_light(nrm_light_type type, nrm_vector position, double intensity) {
    nrm_light *light = &shop.lights[shop.lighting.light_count++];
    *light = (nrm_light){.type = type,
                         .position = {position.x, position.y, position.z},
                         .direction = {0, -1, 0},
                         .color = {1, 1, 1},
                         .intensity = intensity};
    return light;
}

void add_floor(double reach) {
    add_side(&shop.built, (nrm_box){{-reach, 0, -reach}, {reach, 1, reach}}, 1, 0, true);
}

static void note_warning(void *context, const char *message) {
    (void)context;
    const size_t used = strlen(shop.warnings);
    (void)snprintf(shop.warnings + used, sizeof shop.warnings - used, "%s\n", message);
}

nrm_io_status try_to_compile(void) {
    nrm_compiled_level_release(&shop.compiled);
    const size_t corners = 3 * shop.built.count;
    uint32_t *indices = resize_array((void *)shop.model.mesh.indices, corners, sizeof *indices);
    for (uint32_t i = 0; i < corners; i++) {
        indices[i] = i;
    }
    shop.model.mesh = nrm_triangles(indices, shop.built.count, corners);
    shop.model.positions = &shop.built.corners->x;
    shop.model.runs = shop.runs;
    shop.model.materials = shop.materials;
    shop.model.run_count = shop.model.material_count = shop.part_count;
    shop.lighting.lights = shop.lights;
    shop.settings.lighting = &shop.lighting;
    shop.warnings[0] = '\0';
    return nrm_level_compile(
        &shop.model, &shop.settings,
        &(nrm_io_options){.warn = note_warning, .computing.threads = shop.threads}, &shop.compiled,
        &shop.error);
}

void compile(void) {
    cr_assert(try_to_compile() == NRM_IO_OK, "%s", shop.error.message);
}

double light_on_face(size_t face, const double weights[3], size_t channel) {
    const nrm_level_face *own = &shop.compiled.faces[face];
    const nrm_lightmap *map = &shop.compiled.lightmaps[own->lightmap];
    double place[2] = {-0.5, -0.5};
    for (size_t i = 0; i < 6; i++) {
        place[i % 2] += weights[i / 2] * own->places[i / 2][i % 2];
    }
    double sum = 0;
    for (size_t y = (size_t)place[1]; (double)y < place[1] + 1 - 1e-9; y++) {
        for (size_t x = (size_t)place[0]; (double)x < place[0] + 1 - 1e-9; x++) {
            const double weight =
                (1 - fabs((double)x - place[0])) * (1 - fabs((double)y - place[1]));
            sum += weight * map->illuminance[3 * (y * map->width + x) + channel];
        }
    }
    return sum;
}

static nrm_vector corner_of_face(size_t face, size_t corner) {
    return nrm_get_xyz(shop.compiled.faces[face].corners[corner % 3], 0);
}

nrm_vector point_of_face(size_t face, const double weights[3]) {
    nrm_vector point = {0, 0, 0};
    for (size_t i = 0; i < 3; i++) {
        point = nrm_add_scaled(point, corner_of_face(face, i), weights[i]);
    }
    return point;
}

static nrm_vector area_towards(size_t face, size_t edge, nrm_vector point) {
    return nrm_scale(nrm_cross(nrm_sub(corner_of_face(face, edge + 1), point),
                               nrm_sub(corner_of_face(face, edge + 2), point)),
                     0.5);
}

nrm_vector area_of_face(size_t face) {
    return area_towards(face, 0, corner_of_face(face, 0));
}

double light_at(nrm_vector point, nrm_vector normal, size_t channel) {
    for (size_t face = 0; face < shop.compiled.level.face_count; face++) {
        const double area = nrm_dot(area_of_face(face), normal);
        double weights[3];
        bool inside = area > 0;
        for (size_t i = 0; i < 3; i++) {
            weights[i] = nrm_dot(area_towards(face, i, point), normal) / area;
            inside &= weights[i] > -1e-9;
        }
        if (inside && nrm_length(nrm_sub(point_of_face(face, weights), point)) < 1e-6) {
            return light_on_face(face, weights, channel);
        }
    }
    cr_assert_fail("no face is at %g %g %g", point.x, point.y, point.z);
    return NAN;
}

void for_points(size_t steps, void (*check)(nrm_vector point, nrm_vector normal, double red)) {
    for (size_t face = 0; face < shop.compiled.level.face_count; face++) {
        for (size_t i = 0; i <= steps; i++) {
            for (size_t j = 0; i + j <= steps; j++) {
                const double weights[3] = {(double)i / (double)steps, (double)j / (double)steps,
                                           (double)(steps - i - j) / (double)steps};
                check(point_of_face(face, weights), nrm_direction(area_of_face(face)),
                      light_on_face(face, weights, 0));
            }
        }
    }
}
