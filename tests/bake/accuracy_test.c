/* Spheres baked onto coarse meshes, decoded texel by texel and compared with the true sphere. */
#include "baking.h"

BAKING_SUITE(accuracy);

typedef struct truth {
    nrm_vector centre;
    double radius;
    bool radial; /* rays come from the origin, rather than along the shading normal */
} truth;

typedef struct worst_case {
    double degrees, height;
    size_t texels;
} worst_case;

static const double *value_at(const nrm_attribute *attribute, size_t width, size_t corner) {
    return attribute->values + width * nrm_vector_at(&baked.low.mesh, attribute, corner);
}

static bool weights_in_uv(size_t triangle, double u, double v, double weights[3]) {
    for (size_t i = 0; i < 3; i++) {
        const double *b = value_at(&baked.low.uvs, 2, 3 * triangle + (i + 1) % 3);
        const double *c = value_at(&baked.low.uvs, 2, 3 * triangle + (i + 2) % 3);
        weights[i] = (b[0] - u) * (c[1] - v) - (b[1] - v) * (c[0] - u);
    }
    const double area = weights[0] + weights[1] + weights[2];
    for (size_t i = 0; i < 3; i++) {
        weights[i] /= area;
    }
    return weights[0] >= 0 && weights[1] >= 0 && weights[2] >= 0;
}

/* Does what a shader does, with none of the library's code. */
static void check_texel(const nrm_bake_settings *settings, truth sphere, size_t triangle,
                        const double weights[3], size_t x, size_t y, worst_case *worst) {
    const nrm_attribute positions = {.values = baked.low.positions};
    nrm_vector point = {0};
    nrm_vector axes[3] = {{0}};
    for (size_t i = 0; i < 3; i++) {
        const nrm_vector normal = nrm_get_xyz(value_at(&baked.low.normals, 3, 3 * triangle + i), 0);
        const double *tangent = value_at(&baked.low.tangents, 4, 3 * triangle + i);
        point = nrm_add_scaled(point, nrm_get_xyz(value_at(&positions, 3, 3 * triangle + i), 0),
                               weights[i]);
        axes[0] = nrm_add_scaled(axes[0], nrm_get_xyz(tangent, 0), weights[i]);
        axes[1] = nrm_add_scaled(axes[1], nrm_cross(normal, nrm_get_xyz(tangent, 0)),
                                 weights[i] * tangent[3]);
        axes[2] = nrm_add_scaled(axes[2], normal, weights[i]);
    }
    if (settings->convention == NRM_FRAME_MIKKTSPACE) {
        axes[1] = nrm_scale(nrm_cross(axes[2], axes[0]),
                            value_at(&baked.low.tangents, 4, 3 * triangle)[3]);
    }
    nrm_vector shaded = {0};
    for (unsigned i = 0; i < 3; i++) {
        const nrm_vector world = {i == 0, i == 1, i == 2};
        const nrm_vector own = settings->convention ? nrm_direction(axes[i]) : axes[i];
        shaded = nrm_add_scaled(shaded, settings->object_space ? world : own,
                                nrm_image_get(&baked.normals, x, y, i) / 32767.5 - 1);
    }
    const nrm_vector up = nrm_direction(sphere.radial ? point : axes[2]);
    const nrm_vector from = nrm_sub(point, sphere.centre);
    const double along = nrm_dot(from, up);
    const double height =
        sqrt(along * along - nrm_dot(from, from) + sphere.radius * sphere.radius) - along;
    const double stored = (nrm_image_get(&baked.displacement, x, y, 0) / 32767.5 - 1) *
                          baked.report.displacement_range;
    worst->degrees =
        fmax(worst->degrees, degrees_between(shaded, nrm_add_scaled(from, up, height)));
    worst->height = fmax(worst->height, fabs(stored - height));
    worst->texels++;
}

static void check_triangle(const nrm_bake_settings *settings, truth sphere, size_t triangle,
                           worst_case *worst) {
    const double side = (double)settings->width;
    nrm_box box = nrm_empty_box();
    for (size_t i = 0; i < 3; i++) {
        const double *uv = value_at(&baked.low.uvs, 2, 3 * triangle + i);
        box = nrm_box_with(box, (nrm_vector){uv[0] * side, (1 - uv[1]) * side, 0});
    }
    for (size_t y = (size_t)box.low.y; (double)y < box.high.y; y++) {
        for (size_t x = (size_t)box.low.x; (double)x < box.high.x; x++) {
            double weights[3];
            if (weights_in_uv(triangle, ((double)x + 0.5) / side, 1 - ((double)y + 0.5) / side,
                              weights)) {
                check_texel(settings, sphere, triangle, weights, x, y, worst);
            }
        }
    }
}

static void expect_sphere(nrm_bake_settings settings, truth sphere, double degrees) {
    settings.width = 256;
    settings.displacement = true;
    cr_expect(bake(settings).missed_rays == 0);
    cr_expect(!warnings[0], "%s", warnings);
    worst_case worst = {0};
    for (size_t triangle = 0; triangle < baked.low.mesh.face_count; triangle++) {
        check_triangle(&settings, sphere, triangle, &worst);
    }
    cr_log_info("worst of %zu texels: %.4f degrees, %.5f in height", worst.texels, worst.degrees,
                worst.height);
    cr_expect(worst.texels > 50000);
    cr_expect(worst.degrees < degrees, "%g degrees", worst.degrees);
    cr_expect(worst.height < 0.01 * sphere.radius, "%g in height", worst.height);
}

/* About one centre the map would be flat, and would prove little. */
static truth add_displaced_ball(void) {
    const truth sphere = {.centre = {0.1, -0.07, 0.05}, .radius = 1};
    add_ball(&high, sphere.centre, sphere.radius, 40);
    return sphere;
}

Test(accuracy, a_sphere_on_a_coarse_one_is_within_half_a_degree) {
    add_ball(&low, (nrm_vector){0}, 1, 3);
    expect_sphere((nrm_bake_settings){0}, add_displaced_ball(), 0.5);
}

Test(accuracy, each_convention_is_inverted_exactly) {
    add_ball(&low, (nrm_vector){0}, 1, 2);
    const truth sphere = add_displaced_ball();
    expect_sphere((nrm_bake_settings){.samples = 1}, sphere, 0.02);
    expect_sphere((nrm_bake_settings){.samples = 1, .convention = NRM_FRAME_THREE_JS}, sphere,
                  0.02);
    expect_sphere((nrm_bake_settings){.samples = 1, .object_space = true}, sphere, 0.02);
}

Test(accuracy, poles_are_within_half_a_degree) {
    add_globe(&low, 12);
    const truth sphere = add_displaced_ball();
    expect_sphere((nrm_bake_settings){0}, sphere, 0.5);
}

Test(accuracy, facets_within_one_chart_are_within_half_a_degree) {
    add_ball(&low, (nrm_vector){0}, 1, 3);
    low.model.normals = (nrm_attribute){0};
    low.runs[0].faceted = true;
    expect_sphere((nrm_bake_settings){.split_rays = true}, add_displaced_ball(), 0.5);
}

Test(accuracy, mirrored_uvs_decode_as_well) {
    add_ball(&low, (nrm_vector){0}, 1, 3);
    for (size_t i = 0; i < low.model.uvs.count; i++) {
        low.uvs[2 * i] = 1 - low.uvs[2 * i];
    }
    expect_sphere((nrm_bake_settings){.samples = 1}, add_displaced_ball(), 0.02);
    cr_expect(baked.low.tangents.values[3] == -1);
}

Test(accuracy, hard_edges_leave_no_gaps) {
    add_cube(&low, 1);
    add_ball(&high, (nrm_vector){0}, 1.8, 40);
    expect_sphere((nrm_bake_settings){0}, (truth){.radius = 1.8, .radial = true}, 0.5);
    expect_sphere((nrm_bake_settings){.samples = 1, .split_rays = true}, (truth){.radius = 1.8},
                  0.02);
}

Test(accuracy, a_cage_aims_the_rays) {
    add_cube(&low, 1);
    add_cube(&cage, 1.5);
    add_ball(&high, (nrm_vector){0}, 1.2, 40);
    expect_sphere((nrm_bake_settings){.samples = 1, .cage = &cage.model},
                  (truth){.radius = 1.2, .radial = true}, 0.02);
}

Test(accuracy, survey_coordinates_and_extreme_sizes_change_nothing) {
    const truth spheres[] = {{{5e5, 5.4e6, 300}, 1, false}, {.radius = 1e-12}, {.radius = 1e12}};
    for (size_t i = 0; i < COUNT_OF(spheres); i++) {
        truth sphere = spheres[i];
        add_ball(&low, sphere.centre, sphere.radius, 3);
        sphere.centre.x += 0.1 * sphere.radius;
        add_ball(&high, sphere.centre, sphere.radius, 40);
        expect_sphere((nrm_bake_settings){.samples = 1}, sphere, 0.02);
        release_surface(&low);
        release_surface(&high);
    }
}
