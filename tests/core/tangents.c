/* One-shot tangents: polygons, the forms of input and output, splitting, and the contract. */
#include "mapped.h"

#include <fenv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A lone face in the plane z = 0, whose UVs are its x and y until a test changes them. */
static mapped flat_face(const point *points, size_t count) {
    test_mesh mesh = {0};
    mesh_add_lone_face(&mesh, points, count);
    mapped shape = mapped_from(mesh, MAP_WARPED);
    for (size_t vertex = 0; vertex < count; vertex++) {
        shape.uvs[vertex] = shape.mesh.points[vertex];
        shape.normals[vertex] = (point){{0, 0, 1}};
    }
    return shape;
}

/* The caller frees. */
static uint32_t *triangles_of(const mapped *shape) {
    views given = views_of(shape, NRM_FORMAT_F32);
    uint32_t *corners = filled(3 * shape->mesh.corner_count, sizeof *corners);
    cr_assert_eq(nrm_tangent_triangles(&given.mesh, &given.source, corners, NULL, NULL), NRM_OK);
    views_destroy(&given);
    return corners;
}

static const point square[] = {{{0, 0}}, {{1, 0}}, {{1, 1}}, {{0, 1}}};

static bool is_cut_from_zero(const mapped *quad) {
    uint32_t *corners = triangles_of(quad);
    bool from_zero = memcmp(corners, (uint32_t[]){0, 1, 2, 0, 2, 3}, 24) == 0;
    cr_assert(from_zero || memcmp(corners, (uint32_t[]){0, 1, 3, 1, 2, 3}, 24) == 0);
    free(corners);
    return from_zero;
}

Test(quads, are_cut_by_uv_then_by_space_then_from_zero) {
    mapped quad = flat_face(square, 4);
    cr_assert(is_cut_from_zero(&quad));
    quad.uvs[0].xyz[0] = -0x1p-30; /* which f32 loses in the difference */
    cr_assert(is_cut_from_zero(&quad));
    quad.mesh.points[2].xyz[2] = 0.5;
    cr_assert(!is_cut_from_zero(&quad));
    quad.uvs[1].xyz[0] = 1.25;
    cr_assert(is_cut_from_zero(&quad));
    mapped_destroy(&quad);
}

Test(quads, take_the_sign_of_the_larger_half) {
    for (int sign = -1; sign <= 1; sign += 2) {
        mapped quad = flat_face(square, 4);
        quad.uvs[1] = (point){{sign > 0 ? 9 : 2, 0}};
        quad.uvs[3] = (point){{sign > 0 ? 2 : 9, 0}};
        frames found = tangents_once(&quad, NRM_FORMAT_F32, (nrm_options){0});
        for (size_t corner = 0; corner < 4; corner++) {
            cr_assert_eq(found.signs[corner], sign);
        }
        cr_assert(found.tangents[1].xyz[0] > 0.99 && found.tangents[3].xyz[1] > 0.99);
        cr_assert(angle_apart(found.tangents[0], (point){{1, 1, 0}}) < 1e-6);
        frames_destroy(&found);
        mapped_destroy(&quad);
    }
}

Test(quads, with_a_repeated_corner_share_its_tangent) {
    for (size_t first = 0; first < 4; first++) {
        mapped quad = flat_face(square, 4);
        quad.mesh.points[(first + 1) % 4] = quad.mesh.points[first];
        frames found = tangents_once(&quad, NRM_FORMAT_F32, (nrm_options){0});
        cr_assert(found.undefined == 0 &&
                  points_equal(found.tangents[first], found.tangents[(first + 1) % 4]));
        frames_destroy(&found);
        mapped_destroy(&quad);
    }
}

/* An earlier triangle takes the diagonal's match, so that the quad's halves are in two fans. */
Test(quads, blend_the_two_results_on_their_diagonal) {
    test_mesh mesh = {0};
    const point points[] = {{{0, 0}}, {{1, 0}}, {{1, 1}}, {{0, 1}}, {{-1, 2}}};
    mesh_add_lone_face(&mesh, (point[]){points[0], points[2], points[4]}, 3);
    mesh_add_lone_face(&mesh, points, 4);
    mapped quad = mapped_from(mesh, MAP_WARPED);
    const point uvs[] = {{{0, 0}}, {{1, 1}}, {{-1, 1}}, {{0, 0}}, {{2, 0}}, {{1, 1}}, {{0, 3}}};
    for (size_t vertex = 0; vertex < 7; vertex++) {
        quad.uvs[vertex] = uvs[vertex];
        quad.normals[vertex] = (point){{0, 0, 1}};
    }
    frames found = tangents_once(&quad, NRM_FORMAT_F64, (nrm_options){0});
    point blend = point_combination(1, found.tangents[0], 1, found.tangents[6]);
    cr_assert(angle_apart(found.tangents[3], blend) < 1e-14);
    cr_assert(angle_apart(found.tangents[3], found.tangents[0]) > 0.1);
    nrm_plan *plan = plan_of(&quad, true, NRM_FORMAT_F64, (nrm_options){0});
    frames planned = update_frames(plan, &quad.mesh, NRM_FORMAT_F64, true);
    cr_assert(angle_apart(planned.tangents[3], blend) < 1e-14);
    nrm_plan_destroy(plan);
    frames_destroy(&planned);
    frames_destroy(&found);
    mapped_destroy(&quad);
}

/* Triangles that all face up, and between them use each edge once, tile the polygon. */
static void expect_tiling(const point *points, size_t count, double least_area) {
    mapped face = flat_face(points, count);
    mesh_rotate(&face.mesh, count);
    uint32_t *corners = triangles_of(&face);
    double area = 0;
    for (size_t i = 0; i < count; i++) {
        area += point_cross(points[i], points[(i + 1) % count]).xyz[2];
    }
    double left = area;
    for (const uint32_t *c = corners; c < corners + 3 * (count - 2); c += 3) {
        double part = point_cross(point_combination(1, points[c[1]], -1, points[c[0]]),
                                  point_combination(1, points[c[2]], -1, points[c[0]]))
                          .xyz[2];
        REQUIRE(part >= least_area, "%zu corners: a triangle of area %g", count, part);
        left -= part;
    }
    cr_assert(fabs(left) < 1e-9 * area);
    for (size_t vertex = 0; vertex < count; vertex++) {
        face.normals[vertex] = point_rotate(face.normals[vertex], count);
    }
    frames found = tangents_once(&face, NRM_FORMAT_F64, (nrm_options){0});
    for (size_t corner = 0; corner < count; corner++) {
        REQUIRE(angle_apart(found.tangents[corner], point_rotate((point){{1}}, count)) < 1e-2 &&
                    found.signs[corner] == 1,
                "corner %zu of %zu", corner, count);
    }
    frames_destroy(&found);
    free(corners);
    mapped_destroy(&face);
}

Test(polygons, are_tiled_however_concave) {
    uint64_t seed = 1;
    for (size_t count = 5; count < 3000; count += 1 + count / 6) {
        point *points = filled(count, sizeof *points);
        for (size_t i = 0; i < count; i++) {
            double angle = DEGREES(360) * (double)i / (double)count;
            double radius = random_between(&seed, 0.3, 1);
            points[i] = (point){{radius * cos(angle), radius * sin(angle)}};
        }
        expect_tiling(points, count, 0);
        for (size_t i = 0; i < count; i++) { /* a spiral band, out and back */
            double angle = 0.3 * (double)(i < count / 2 ? i : count - 1 - i);
            double radius = angle + (i < count / 2 ? 5 : 2);
            points[i] = (point){{radius * cos(angle), radius * sin(angle)}};
        }
        expect_tiling(points, count, 0);
        free(points);
    }
}

/* Only the triangles of a face in the plane z = 0, which must use every corner. Returns the area
 * of those that face down, as a part of the whole. */
static double overturned_part(const point *points, size_t count) {
    test_mesh mesh = {0};
    mesh_add_lone_face(&mesh, points, count);
    nrm_mesh face = mesh_connectivity(&mesh);
    nrm_tangent_source source = {.positions = nrm_input_f64(points->xyz),
                                 .uvs = nrm_input_uv_f64(points, sizeof *points)};
    uint32_t *corners = filled(3 * count, sizeof *corners);
    bool *used = memset(filled(count, sizeof *used), false, count * sizeof *used);
    cr_assert_eq(nrm_tangent_triangles(&face, &source, corners, NULL, NULL), NRM_OK);
    double areas[2] = {0, 0};
    for (const uint32_t *c = corners; c < corners + 3 * (count - 2); c += 3) {
        double part = point_cross(point_combination(1, points[c[1]], -1, points[c[0]]),
                                  point_combination(1, points[c[2]], -1, points[c[0]]))
                          .xyz[2];
        areas[part < 0] += fabs(part);
        used[c[0]] = used[c[1]] = used[c[2]] = true;
    }
    cr_assert_null(memchr(used, false, count));
    free(used);
    free(corners);
    mesh_destroy(&mesh);
    return areas[1] / (areas[0] + areas[1]);
}

/* Searching for the ears of these would take time that grew with the square of their corners. */
Test(polygons, with_many_thin_spikes_are_tiled_even_round_bridged_holes) {
    enum { COUNT = 40000, HOLE = 4000 };
    point *points = filled(COUNT + HOLE + 2, sizeof *points);
    uint64_t seed = 2;
    for (size_t i = 0; i < COUNT + HOLE + 2; i++) {
        double turns = i <= COUNT ? (double)i / COUNT : -(double)(i - COUNT - 1) / HOLE;
        double radius =
            i <= COUNT ? random_between(&seed, 0.5, 1) : random_between(&seed, 0.1, 0.4);
        points[i] =
            (point){{radius * cos(DEGREES(360) * turns), radius * sin(DEGREES(360) * turns)}};
    }
    points[COUNT] = points[0];
    points[COUNT + HOLE + 1] = points[COUNT + 1];
    cr_assert(overturned_part(points, COUNT) < 1e-12);
    cr_assert(overturned_part(points, COUNT + HOLE + 2) < 1e-12);
    for (size_t i = 0; i < COUNT; i += 97) { /* which makes it cross itself */
        points[i] = point_combination(-1, points[i], 0, points[i]);
    }
    cr_assert(overturned_part(points, COUNT) > 0);
    free(points);
}

Test(polygons, keep_straight_corners_repeats_and_bridged_holes_out_of_slivers) {
    const point split_edges[] = {{{0, 0}}, {{1, 0}}, {{2, 0}}, {{3, 0}},
                                 {{2, 1}}, {{1, 2}}, {{0, 3}}};
    const point bridged[] = {{{0, 0}}, {{3, 0}}, {{3, 3}}, {{0, 3}}, {{0, 0}},
                             {{1, 1}}, {{1, 2}}, {{2, 2}}, {{2, 1}}, {{1, 1}}};
    const point repeats[] = {{{0, 0}}, {{0, 0}}, {{2, 0}}, {{1, 1}},
                             {{1, 1}}, {{1, 1}}, {{2, 2}}, {{0, 2}}};
    expect_tiling(split_edges, COUNT_OF(split_edges), 0.5);
    expect_tiling(bridged, COUNT_OF(bridged), 0.5);
    expect_tiling(repeats, COUNT_OF(repeats), 0);
}

Test(tangents, give_the_bitangent_along_v_in_every_convention) {
    for (unsigned choice = 0; choice < 8; choice++) {
        nrm_options options = {.clockwise = choice & 1, .v_down = choice & 2};
        mapped quad = flat_face(square, 4);
        for (size_t vertex = 0; vertex < 4; vertex++) {
            quad.normals[vertex].xyz[2] = options.clockwise ? -1 : 1;
            quad.uvs[vertex].xyz[0] *= choice & 4 ? -1 : 1;
        }
        frames found = tangents_once(&quad, NRM_FORMAT_F32, options);
        double upwards = found.signs[0] * point_cross(quad.normals[0], found.tangents[0]).xyz[1];
        cr_assert(found.tangents[0].xyz[0] * (choice & 4 ? -1 : 1) > 0.999);
        cr_assert(upwards * (options.v_down ? -1 : 1) > 0.999);
        frames_destroy(&found);
        mapped_destroy(&quad);
    }
}

Test(tangents, have_the_same_bits_on_any_threads_and_vectors) {
    for (cells cells = 0; cells < CELLS_COUNT; cells++) {
        mapped shape =
            mapped_from(shape_zoo(60, cells), cells == CELLS_QUADS ? MAP_MIRRORED : MAP_COARSE);
        frames first = tangents_once(&shape, NRM_FORMAT_F32, (nrm_options){.threads = 1});
        expect_unit_frames(&first, shape.normals, shape.mesh.indices);
        EACH_ISA(isa) {
            frames other =
                tangents_once(&shape, NRM_FORMAT_F32, (nrm_options){.threads = 3, .isa = isa});
            cr_assert(isa == NRM_ISA_REFERENCE || frames_identical(&first, &other));
            frames_destroy(&other);
        }
        frames_destroy(&first);
        mapped_destroy(&shape);
    }
}

/* The reference path has only the general code, where the others have kernels for small rings. */
Test(tangents, join_rings_of_every_size_and_tangle_as_the_general_code_does) {
    for (size_t round = 0; round < 48; round++) {
        mapped shape = mapped_from(shape_rings(round), round % 3);
        frames wanted =
            tangents_once(&shape, NRM_FORMAT_F32, (nrm_options){.isa = NRM_ISA_REFERENCE});
        EACH_ISA(isa) {
            frames found = tangents_once(&shape, NRM_FORMAT_F32, (nrm_options){.isa = isa});
            cr_assert_eq(found.undefined, wanted.undefined);
            for (size_t corner = 0; corner < found.count; corner++) {
                REQUIRE(angle_apart(found.tangents[corner], wanted.tangents[corner]) < 1e-2 &&
                            found.signs[corner] == wanted.signs[corner],
                        "round %zu, corner %zu", round, corner);
            }
            frames_destroy(&found);
        }
        frames_destroy(&wanted);
        mapped_destroy(&shape);
    }
}

Test(tangents, take_uvs_as_halves) {
    mapped shape = mapped_from(shape_terrain(9, CELLS_MIXED), MAP_MIRRORED);
    size_t count = shape.mesh.vertex_count;
    views given = views_of(&shape, NRM_FORMAT_F32);
    uint16_t(*halves)[2] = filled(count, sizeof *halves);
    float(*floats)[2] = filled(count, sizeof *floats);
    for (size_t i = 0; i < 2 * count; i++) { /* from 1 to 2, where a half counts 1024ths */
        unsigned steps = (unsigned)(512 + 40 * shape.uvs[i / 2].xyz[i % 2]) % 1024;
        halves[i / 2][i % 2] = (uint16_t)(0x3c00 + steps);
        floats[i / 2][i % 2] = 1 + (float)steps / 1024;
    }
    float(*found[2])[4];
    for (size_t half = 0; half < 2; half++) {
        found[half] = filled(shape.mesh.corner_count, sizeof *found[half]);
        nrm_tangent_output output = nrm_tangent_output_strided(found[half], 0, NRM_FORMAT_F32);
        given.source.uvs = half ? nrm_input_uv_f16(halves, 0) : nrm_input_uv_f32(floats, 0);
        cr_assert_eq(nrm_tangents(&given.mesh, &given.source, output, NULL, NULL), NRM_OK);
        given.source.uvs.stride = 3;
        cr_assert_eq(nrm_tangents(&given.mesh, &given.source, output, NULL, NULL),
                     NRM_ERROR_ARGUMENT);
    }
    cr_assert_arr_eq(found[0], found[1], shape.mesh.corner_count * sizeof *found[0]);
    free(found[0]);
    free(found[1]);
    free(floats);
    free(halves);
    views_destroy(&given);
    mapped_destroy(&shape);
}

Test(tangents, come_in_every_format_from_input_for_each_corner) {
    mapped shape = mapped_from(shape_terrain(7, CELLS_MIXED), MAP_MIRRORED);
    frames wanted = tangents_once(&shape, NRM_FORMAT_F32, (nrm_options){0});
    mapped corners = mapped_from(unwelded(mesh_copy(&shape.mesh)), MAP_MIRRORED);
    for (size_t corner = 0; corner < wanted.count; corner++) {
        corners.normals[corner] =
            point_combination(4, shape.normals[shape.mesh.indices[corner]], 0, square[0]);
    }
    views by_corner = views_of(&corners, NRM_FORMAT_F32);
    views given = views_of(&shape, NRM_FORMAT_F32);
    EACH_FORMAT(format)
    EACH_ISA(isa) for (arrangement order = 0; order < ARRANGEMENT_COUNT; order++) {
        nrm_tangent_source source = given.source;
        source.normals_per_corner = order != GAPLESS;
        source.uvs_per_corner = order != SPLIT;
        source.normals = source.normals_per_corner ? by_corner.source.normals : source.normals;
        source.uvs = source.uvs_per_corner ? by_corner.source.uvs : source.uvs;
        array out = array_create(format, order, true, wanted.count, BEFORE_GUARD);
        cr_assert_eq(nrm_tangents(&given.mesh, &source, out.to, &(nrm_options){.isa = isa}, NULL),
                     NRM_OK);
        for (size_t i = 0; i < wanted.count; i++) {
            REQUIRE(angle_apart(array_vector(&out, i), wanted.tangents[i]) <
                            format_error(format) + 1e-5 &&
                        array_fourth(&out, i) == wanted.signs[i],
                    "format %d, corner %zu", format, i);
        }
        array_destroy(&out);
    }
    views_destroy(&given);
    views_destroy(&by_corner);
    frames_destroy(&wanted);
    mapped_destroy(&corners);
    mapped_destroy(&shape);
}

static void scale_points(point *points, size_t count, int exponent) {
    for (size_t i = 0; i < count; i++) {
        points[i] = point_combination(ldexp(1, exponent), points[i], 0, points[i]);
    }
}

Test(tangents, ignore_the_scale_of_positions_and_of_uvs) {
    for (int choice = 0; choice < 2 * 7 * 7; choice++) {
        nrm_format format = choice % 2 ? NRM_FORMAT_F64 : NRM_FORMAT_F32;
        int unit = choice % 2 ? 250 : 28;
        mapped shape = mapped_from(shape_terrain(5, CELLS_MIXED), MAP_MIRRORED);
        frames wanted = tangents_once(&shape, format, (nrm_options){0});
        scale_points(shape.mesh.points, shape.mesh.vertex_count, (choice / 2 % 7 - 3) * unit);
        scale_points(shape.uvs, shape.mesh.vertex_count, (choice / 14 - 3) * unit);
        EACH_ISA(isa) {
            frames found = tangents_once(&shape, format, (nrm_options){.isa = isa});
            for (size_t i = 0; i < found.count; i++) {
                REQUIRE(angle_apart(found.tangents[i], wanted.tangents[i]) <
                                tangent_bound(format) &&
                            found.signs[i] == wanted.signs[i],
                        "choice %d, %s, corner %zu", choice, nrm_isa_name(isa), i);
            }
            frames_destroy(&found);
        }
        frames_destroy(&wanted);
        mapped_destroy(&shape);
    }
}

Test(tangents, are_unit_vectors_beside_numbers_that_are_not_finite) {
    for (int choice = 0; choice < 3 * 2 * CELLS_COUNT; choice++) {
        mapped shape = mapped_from(shape_terrain(8, choice / 6), MAP_WARPED);
        frames clean = tangents_once(&shape, NRM_FORMAT_F32, (nrm_options){0});
        point *arrays[] = {shape.mesh.points, shape.normals, shape.uvs};
        arrays[choice % 3][0].xyz[1] = choice / 3 % 2 ? NAN : INFINITY;
        EACH_ISA(isa) {
            frames found = tangents_once(&shape, NRM_FORMAT_F32, (nrm_options){.isa = isa});
            expect_unit_frames(&found, shape.normals, shape.mesh.indices);
            cr_assert(found.undefined > 0 && found.undefined < 30);
            for (size_t i = found.count / 2; i < found.count; i++) {
                REQUIRE(angle_apart(found.tangents[i], clean.tangents[i]) < 1e-5, "corner %zu", i);
            }
            frames_destroy(&found);
        }
        frames_destroy(&clean);
        mapped_destroy(&shape);
    }
}

Test(tangents, raise_no_exception_that_could_trap) {
    for (int choice = 0; choice < 3 * CELLS_COUNT; choice++) {
        mapped shape = mapped_from(
            choice % 2 ? shape_two_sided(6, choice / 3) : shape_terrain(6, choice / 3), choice % 3);
        shape.mesh.points[8] = shape.mesh.points[9];
        mesh_scale(&shape.mesh, choice % 2 ? 1e-9 : 1e9);
        split_mapped(&shape);
        EACH_ISA(isa) {
            feclearexcept(FE_ALL_EXCEPT);
            nrm_plan *plan = plan_of(&shape, true, NRM_FORMAT_F32, (nrm_options){.isa = isa});
            frames found[] = {tangents_once(&shape, NRM_FORMAT_F32, (nrm_options){.isa = isa}),
                              update_frames(plan, &shape.mesh, NRM_FORMAT_F32, true)};
            cr_assert(!fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW), "choice %d, %s",
                      choice, nrm_isa_name(isa));
            frames_destroy(&found[0]);
            frames_destroy(&found[1]);
            nrm_plan_destroy(plan);
        }
        mapped_destroy(&shape);
    }
}

Test(splitting, copies_just_the_vertices_whose_corners_differ) {
    for (mapping mapping = MAP_WARPED; mapping <= MAP_COARSE; mapping++) {
        mapped shape = mapped_from(shape_terrain(12, CELLS_MIXED), mapping);
        frames found = tangents_once(&shape, NRM_FORMAT_F32, (nrm_options){0});
        test_mesh before = mesh_copy(&shape.mesh);
        split_mapped(&shape);
        for (size_t a = 0; a < found.count; a++) {
            for (size_t b = 0; b < a; b++) {
                bool alike = before.indices[a] == before.indices[b] &&
                             found.signs[a] == found.signs[b] &&
                             points_equal(found.tangents[a], found.tangents[b]);
                REQUIRE(alike == (shape.mesh.indices[a] == shape.mesh.indices[b]), "%zu, %zu", a,
                        b);
            }
            uint32_t vertex = shape.mesh.indices[a];
            REQUIRE((shape.groups ? shape.groups[vertex] : vertex) == before.indices[a], "%zu", a);
        }
        mesh_destroy(&before);
        frames_destroy(&found);
        mapped_destroy(&shape);
    }
}

static nrm_status attempt_all(const void *context, const nrm_options *options, nrm_report *report) {
    const views *given = context;
    static float tangents[4096][4];
    nrm_tangent_output output = nrm_tangent_output_strided(tangents, 0, NRM_FORMAT_F32);
    nrm_split *split = NULL;
    nrm_status status = nrm_tangents(&given->mesh, &given->source, output, options, report);
    if (status == NRM_OK) {
        status = nrm_split_tangents(&given->mesh, &given->source, options, &split, report);
    }
    nrm_split_destroy(split);
    nrm_plan *plan = NULL;
    status = status == NRM_OK ? nrm_plan_create(&given->mesh, options, &plan, report) : status;
    nrm_plan_destroy(plan);
    return status;
}

Test(tangents, survive_the_failure_of_any_allocation) {
    test_mesh mesh = shape_terrain(5, CELLS_MIXED);
    mesh_absorb(&mesh, shape_fan(80, 1, true));
    mapped shape = mapped_for_plan(mesh, MAP_WARPED, CUT_AT_RANDOM);
    views given = views_of(&shape, NRM_FORMAT_F32);
    given.mesh.authored_normals = given.source.normals;
    expect_survives_failures(attempt_all, &given);
    views_destroy(&given);
    mapped_destroy(&shape);
}

static void expect_refusal(const nrm_mesh *mesh, const nrm_tangent_source *source, size_t stride,
                           nrm_status status, const char *words) {
    float tangents[16] = {0};
    nrm_report report;
    nrm_tangent_output output = nrm_tangent_output_strided(tangents, stride, NRM_FORMAT_F32);
    cr_assert_eq(nrm_tangents(mesh, source, output, NULL, &report), status);
    cr_assert(strstr(report.cause, words) && tangents[0] == 0, "%s", report.cause);
}

Test(tangents, refuse_bad_input_and_take_none) {
    mapped quad = flat_face(square, 4);
    views given = views_of(&quad, NRM_FORMAT_F32);
    nrm_tangent_source source = given.source;
    expect_refusal(NULL, &source, 0, NRM_ERROR_ARGUMENT, "mesh is null");
    expect_refusal(&given.mesh, NULL, 0, NRM_ERROR_ARGUMENT, "source is null");
    expect_refusal(&given.mesh, &source, 12, NRM_ERROR_ARGUMENT, "signs");
    source.normals.y = NULL;
    expect_refusal(&given.mesh, &source, 0, NRM_ERROR_ARGUMENT, "null");
    source.uvs.stride = 4;
    expect_refusal(&given.mesh, &source, 0, NRM_ERROR_ARGUMENT, "UVs");
    cr_assert_eq(nrm_split_tangents(&given.mesh, &given.source, NULL, NULL, NULL),
                 NRM_ERROR_ARGUMENT);
    cr_assert_eq(nrm_tangent_triangles(&given.mesh, &given.source, NULL, NULL, NULL),
                 NRM_ERROR_ARGUMENT);
    given.mesh.vertex_count = 3;
    expect_refusal(&given.mesh, &given.source, 0, NRM_ERROR_INDEX, "vertex");
    for (size_t vertices = 0; vertices <= 4; vertices += 4) {
        given.mesh = nrm_triangles(NULL, 0, vertices);
        given.mesh.rest = given.source.positions;
        given.mesh.uvs = given.source.uvs;
        given.mesh.authored_normals = given.source.normals;
        cr_assert_eq(attempt_all(&given, NULL, NULL), NRM_OK);
    }
    views_destroy(&given);
    mapped_destroy(&quad);
}
