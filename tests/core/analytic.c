/* Shapes whose normals are known in closed form, so that these tests need no oracle. */
#include "checks.h"

#include <math.h>

enum { EVERY_VERTEX_RESULT = EVERY_VERTEX_KERNEL | VARY_NORMALIZING | VARY_WINDING | VARY_FORMATS };

/* A corner of a face that lies in a plane of constant z. */
typedef struct flat_corner {
    point position;
    double angle;
    double max_weight;
} flat_corner;

static double known_weight(flat_corner corner, double area, size_t count, nrm_weight weight) {
    const double weights[] = {[NRM_WEIGHT_AREA] = area / (double)count,
                              [NRM_WEIGHT_UNIFORM] = 1,
                              [NRM_WEIGHT_ANGLE] = corner.angle,
                              [NRM_WEIGHT_AREA_ANGLE] = area * corner.angle,
                              [NRM_WEIGHT_MAX] = corner.max_weight};
    return weights[weight];
}

/* Tries the face from each of its corners, in one mesh. */
static void expect_flat_face(const flat_corner *corners, size_t count, double area) {
    test_mesh mesh = {0};
    for (size_t start = 0; start < count; start++) {
        point points[8];
        for (size_t i = 0; i < count; i++) {
            points[i] = corners[(start + i) % count].position;
        }
        mesh_add_lone_face(&mesh, points, count);
    }
    for (sweep sweep = {.axes = EVERY_VERTEX_RESULT}; sweep_next(&sweep);) {
        outcome outcome = run(&mesh, &sweep.now);
        size_t weightless = 0;
        for (size_t vertex = 0; vertex < mesh.vertex_count; vertex++) {
            flat_corner corner = corners[(vertex / count + vertex) % count];
            double weight = known_weight(corner, area, count, sweep.now.options.weight);
            if (weight > 0) {
                expect_sum(&outcome, vertex, (point){{0, 0, weight}}, &sweep.now);
            } else {
                weightless++;
            }
        }
        REQUIRE(outcome.report.undefined == weightless, "%s", describe(&sweep.now).text);
        outcome_destroy(&outcome);
    }
    mesh_destroy(&mesh);
}

Test(analytic, right_triangle) {
    const flat_corner corners[] = {{{{0, 0, 2}}, M_PI / 2, 1.0 / 12},
                                   {{{4, 0, 2}}, atan(0.75), 0.6 / 20},
                                   {{{0, 3, 2}}, atan(4.0 / 3), 0.8 / 15}};
    expect_flat_face(corners, COUNT_OF(corners), 6);
}

Test(analytic, obtuse_triangle) {
    const flat_corner corners[] = {{{{-4, 0, 0}}, atan(0.75), 0.6 / 40},
                                   {{{4, 0, 0}}, atan(0.75), 0.6 / 40},
                                   {{{0, 3, 0}}, 2 * atan(4.0 / 3), 0.96 / 25}};
    expect_flat_face(corners, COUNT_OF(corners), 12);
}

Test(analytic, concave_quad_keeps_its_side_and_its_reflex_angle) {
    const flat_corner corners[] = {{{{0, 0, 0}}, M_PI / 2, 1.0 / 16},
                                   {{{4, 0, 0}}, atan(1.0 / 3), 1.0 / 40},
                                   {{{1, 1, 0}}, 1.5 * M_PI - 2 * atan(1.0 / 3), 0.08},
                                   {{{0, 4, 0}}, atan(1.0 / 3), 1.0 / 40}};
    expect_flat_face(corners, COUNT_OF(corners), 4);
}

Test(analytic, concave_hexagon_keeps_its_side_and_its_reflex_angle) {
    const flat_corner corners[] = {
        {{{0, 0, 1}}, M_PI / 2, 1.0 / 12}, {{{3, 0, 1}}, M_PI / 2, 1.0 / 3},
        {{{3, 1, 1}}, M_PI / 2, 1.0 / 2},  {{{1, 1, 1}}, 1.5 * M_PI, 1.0 / 6},
        {{{1, 4, 1}}, M_PI / 2, 1.0 / 3},  {{{0, 4, 1}}, M_PI / 2, 1.0 / 4}};
    expect_flat_face(corners, COUNT_OF(corners), 6);
}

Test(analytic, straight_corner_has_half_a_turn_and_no_max_weight) {
    const flat_corner corners[] = {{{{0, 0, 0}}, M_PI / 2, 1.0 / 3},
                                   {{{1, 0, 0}}, M_PI, 0},
                                   {{{4, 0, 0}}, atan(0.75), 0.6 / 15},
                                   {{{0, 3, 0}}, atan(4.0 / 3), 0.8 / 15}};
    expect_flat_face(corners, COUNT_OF(corners), 6);
}

Test(analytic, corners_at_one_position_share_one_angle) {
    for (size_t repeats = 2; repeats <= 4; repeats++) {
        flat_corner corners[6] = {{{{4, 0, 0}}, atan(0.75), 0.6 / 20},
                                  {{{0, 3, 0}}, atan(4.0 / 3), 0.8 / 15}};
        double share = 1 / (double)repeats;
        for (size_t i = 0; i < repeats; i++) {
            corners[2 + i] = (flat_corner){{{0, 0, 0}}, share * M_PI / 2, share / 12};
        }
        expect_flat_face(corners, 2 + repeats, 6);
    }
}

static point box_corner_sum(unsigned vertex, nrm_weight weight) {
    static const double areas[3] = {21, 7, 3};
    point sum;
    for (unsigned axis = 0; axis < 3; axis++) {
        flat_corner corner = {.angle = M_PI / 2, .max_weight = 1 / areas[axis]};
        sum.xyz[axis] =
            (vertex >> axis & 1 ? 1 : -1) * known_weight(corner, areas[axis], 4, weight);
    }
    return sum;
}

static void expect_box(test_mesh mesh, scenario base, unsigned axes) {
    for (sweep sweep = {.base = base, .axes = axes}; sweep_next(&sweep);) {
        outcome outcome = run(&mesh, &sweep.now);
        for (unsigned vertex = 0; vertex < 8; vertex++) {
            expect_sum(&outcome, vertex, box_corner_sum(vertex, sweep.now.options.weight),
                       &sweep.now);
        }
        outcome_destroy(&outcome);
    }
    mesh_destroy(&mesh);
}

Test(analytic, box_of_quads) {
    expect_box(shape_box(1, 3, 7), (scenario){0}, EVERY_VERTEX_RESULT);
}

Test(analytic, angle_weights_ignore_how_a_box_is_cut_into_triangles) {
    test_mesh box = shape_box(1, 3, 7);
    test_mesh cut = {.points = box.points, .vertex_count = 8};
    box.points = NULL;
    for (const uint32_t *quad = box.indices; quad < box.indices + box.corner_count; quad += 4) {
        MESH_ADD_FACE(&cut, quad[0], quad[1], quad[2]);
        MESH_ADD_FACE(&cut, quad[0], quad[2], quad[3]);
    }
    mesh_destroy(&box);
    expect_box(cut, (scenario){.options.weight = NRM_WEIGHT_ANGLE},
               EVERY_VERTEX_RESULT & ~VARY_WEIGHT);
}

Test(analytic, a_polygon_weighs_its_whole_area_but_shares_out_its_area_vector) {
    test_mesh mesh = {0};
    mesh_add_lone_face(&mesh, (point[]){{{0, 0, 0}}, {{2, 0, 0}}, {{2, 2, 0}}, {{0, 2, 0}}}, 4);
    MESH_ADD_FACE(&mesh, 1, 0, mesh_add_vertex(&mesh, 0, 0, 3));
    for (sweep sweep = {.axes = EVERY_VERTEX_RESULT & ~VARY_WEIGHT}; sweep_next(&sweep);) {
        outcome outcome = run(&mesh, &sweep.now);
        point sum = sweep.now.options.unnormalized ? (point){{0, 1, 1}} : (point){{0, 3, 4}};
        expect_sum(&outcome, 0, sum, &sweep.now);
        outcome_destroy(&outcome);
    }
    mesh_destroy(&mesh);
}

Test(analytic, max_weights_are_exact_on_a_sphere) {
    enum { SIDE = 8 };
    test_mesh mesh = shape_terrain(SIDE, CELLS_TRIANGLES);
    for (size_t vertex = 0; vertex < mesh.vertex_count; vertex++) {
        point *position = &mesh.points[vertex];
        position->xyz[2] = 5;
        double length = point_length(*position);
        for (int axis = 0; axis < 3; axis++) {
            position->xyz[axis] /= length;
        }
    }
    sweep sweep = {.base.options.weight = NRM_WEIGHT_MAX,
                   .axes = EVERY_VERTEX_KERNEL & ~VARY_WEIGHT};
    while (sweep_next(&sweep)) {
        outcome outcome = run(&mesh, &sweep.now);
        for (size_t row = 1; row < SIDE; row++) {
            for (size_t vertex = row * (SIDE + 1) + 1; vertex < row * (SIDE + 1) + SIDE; vertex++) {
                expect_sum(&outcome, vertex, mesh.points[vertex], &sweep.now);
            }
        }
        outcome_destroy(&outcome);
    }
    mesh_destroy(&mesh);
}

Test(analytic, nodal_area_vectors_of_a_closed_surface_sum_to_zero) {
    test_mesh mesh = shape_torus(10, CELLS_MIXED);
    sweep sweep = {.base.options.unnormalized = true, .axes = EVERY_VERTEX_KERNEL & ~VARY_WEIGHT};
    while (sweep_next(&sweep)) {
        outcome outcome = run(&mesh, &sweep.now);
        point total = {{0}};
        double lengths = 0;
        for (size_t vertex = 0; vertex < outcome.count; vertex++) {
            lengths += point_length(outcome.normals[vertex]);
            for (int axis = 0; axis < 3; axis++) {
                total.xyz[axis] += outcome.normals[vertex].xyz[axis];
            }
        }
        /* The smooth torus has an area of 300, and each vertex's faces differ a little. */
        REQUIRE(lengths > 260 && lengths < 300, "%s: area %g", describe(&sweep.now).text, lengths);
        REQUIRE(point_length(total) < lengths * contract_bound(&sweep.now), "%s: total %g",
                describe(&sweep.now).text, point_length(total));
        outcome_destroy(&outcome);
    }
    mesh_destroy(&mesh);
}

Test(analytic, faces_have_their_normals_areas_and_planes) {
    static const struct {
        point area_vector;
        double plane_offset;
    } known[] = {{{{-21, 0, 0}}, 10}, {{{21, 0, 0}}, -11}, {{{0, -7, 0}}, 20}, {{{0, 7, 0}}, -23},
                 {{{0, 0, -3}}, 30},  {{{0, 0, 3}}, -37},  {{{0, 0, 4}}, -5.5}};
    test_mesh mesh = shape_box(1, 3, 7);
    mesh_translate(&mesh, 10, 20, 30);
    /* A saddle, whose plane passes through none of its corners. */
    mesh_add_lone_face(&mesh, (point[]){{{0, 0, 5}}, {{2, 0, 6}}, {{2, 2, 5}}, {{0, 2, 6}}}, 4);
    sweep sweep = {.base.path = PATH_FACES,
                   .axes = VARY_ISA | VARY_NORMALIZING | VARY_WINDING | VARY_FORMATS};
    while (sweep_next(&sweep)) {
        outcome outcome = run(&mesh, &sweep.now);
        double sign = sweep.now.options.clockwise ? -1 : 1;
        for (size_t face = 0; face < COUNT_OF(known); face++) {
            expect_sum(&outcome, face, known[face].area_vector, &sweep.now);
            double area_ratio = outcome.areas[face] / point_length(known[face].area_vector);
            double offset_ratio = sign * outcome.plane_offsets[face] / known[face].plane_offset;
            REQUIRE(fabs(area_ratio - 1) + fabs(offset_ratio - 1) <= contract_bound(&sweep.now),
                    "%s: face %zu", describe(&sweep.now).text, face);
        }
        outcome_destroy(&outcome);
    }
    mesh_destroy(&mesh);
}

/* The normals of the triangle (1, 0, 0), (0, 2, 0), (0, 0, 3), however its view was made. */
static void expect_slope(nrm_input normals, size_t count) {
    static const double known[] = {6, 3, 2, 6, 3, 2, 6, 3, 2};
    nrm_difference difference;
    cr_assert_eq(nrm_compare(normals, nrm_input_f64(known), count, &difference), NRM_OK);
    cr_assert_lt(difference.angle, 1e-6);
}

Test(analytic, every_constructor_works_without_options_or_a_report) {
    const uint32_t indices[] = {0, 1, 2, 2};
    const float narrow[] = {1, 0, 0, 0, 2, 0, 0, 0, 3};
    const double wide[] = {1, 0, 0, 0, 2, 0, 0, 0, 3};
    float f[6][9] = {{0}};
    double d[6][9] = {{0}};
    const struct {
        nrm_input positions;
        nrm_output normals;
        nrm_input results;
    } views[] = {{nrm_input_f32(narrow), nrm_output_f32(f[0]), nrm_input_f32(f[0])},
                 {nrm_input_f64(wide), nrm_output_f64(d[0]), nrm_input_f64(d[0])},
                 {nrm_input_soa_f32(narrow, narrow + 3, narrow + 6),
                  nrm_output_soa_f32(f[1], f[2], f[3]), nrm_input_soa_f32(f[1], f[2], f[3])},
                 {nrm_input_soa_f64(wide, wide + 3, wide + 6), nrm_output_soa_f64(d[1], d[2], d[3]),
                  nrm_input_soa_f64(d[1], d[2], d[3])},
                 {nrm_input_strided_f32(narrow, 12), nrm_output_strided_f32(f + 4, 20),
                  nrm_input_strided_f32(f + 4, 20)},
                 {nrm_input_strided_f64(wide, 24), nrm_output_strided_f64(d + 4, 40),
                  nrm_input_strided_f64(d + 4, 40)}};
    const uint32_t offsets[] = {0, 3};
    const nrm_mesh meshes[] = {nrm_triangles(indices, 1, 3), nrm_quads(indices, 1, 3),
                               nrm_polygons(indices, offsets, 1, 3)};
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        const nrm_mesh *mesh = &meshes[i / 2];
        nrm_face_output faces = {.normals = views[i].normals};
        cr_assert_eq(nrm_face_normals(mesh, views[i].positions, faces, NULL, NULL), NRM_OK);
        expect_slope(views[i].results, 1);
        nrm_plan *plan = NULL;
        if (i % 2) {
            cr_assert_eq(nrm_plan_create(mesh, NULL, &plan, NULL), NRM_OK);
            cr_assert_eq(nrm_plan_normals(plan, views[i].positions, faces.normals, NULL), NRM_OK);
        } else {
            cr_assert_eq(nrm_normals(mesh, views[i].positions, faces.normals, NULL, NULL), NRM_OK);
        }
        expect_slope(views[i].results, 3);
        nrm_plan_destroy(plan);
    }
}
