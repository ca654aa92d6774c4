/* Tangents from a plan, at rest and in motion. */
#include "mapped.h"

#include <math.h>
#include <normalis/solver.h>
#include <stdlib.h>
#include <string.h>

/* The plan's tangents for the shape's pose must be the one-shot ones for the plan's normals. */
static void expect_one_shot(const nrm_plan *plan, const mapped *shape, nrm_format format) {
    frames planned = update_frames(plan, &shape->mesh, format, true);
    mapped lit = *shape;
    lit.normals = planned.normals;
    frames once = tangents_once(&lit, format, (nrm_options){0});
    for (size_t corner = 0; corner < once.count; corner++) {
        uint32_t vertex = shape->mesh.indices[corner];
        double error = angle_apart(planned.tangents[vertex], once.tangents[corner]);
        REQUIRE(error < 10 * tangent_bound(format) && planned.signs[vertex] == once.signs[corner],
                "corner %zu is %g out", corner, error);
    }
    expect_unit_frames(&planned, planned.normals, NULL);
    frames_destroy(&once);
    frames_destroy(&planned);
}

Test(plans, give_the_one_shot_tangents_at_rest_and_in_motion) {
    for (unsigned choice = 0; choice < 3 * CELLS_COUNT * CUT_COUNT; choice++) {
        cells cells = choice / 3 % CELLS_COUNT;
        mapped shape =
            mapped_for_plan(shape_terrain(9, cells), choice % 3, choice / 3 / CELLS_COUNT);
        nrm_format format = choice / 2 % 2 ? NRM_FORMAT_F64 : NRM_FORMAT_F32;
        EACH_ISA(isa) {
            nrm_options options = {.isa = isa, .weight = choice % 5};
            nrm_plan *plan = plan_of(&shape, choice % 2, format, options);
            expect_one_shot(plan, &shape, format);
            mapped moved = shape;
            moved.mesh = mesh_copy(&shape.mesh);
            bend(&moved.mesh, 1);
            if (cells == CELLS_TRIANGLES) { /* others may be cut anew */
                expect_one_shot(plan, &moved, format);
            }
            mesh_destroy(&moved.mesh);
            nrm_plan_destroy(plan);
        }
        mapped_destroy(&shape);
    }
}

/* Normals that differ only in length keep two triangles apart. */
Test(plans, group_corners_by_the_authored_normals_as_given) {
    test_mesh mesh = {0};
    mesh_add_lone_face(&mesh, (point[]){{{0, 0}}, {{1, 0}}, {{1, 1}}}, 3);
    mesh_add_lone_face(&mesh, (point[]){{{0, 0}}, {{1, 1}}, {{0, 1}}}, 3);
    mapped shape = mapped_from(mesh, MAP_WARPED);
    memcpy(shape.uvs, shape.mesh.points, 6 * sizeof(point));
    shape.uvs[1].xyz[1] = 0.5;
    for (size_t vertex = 3; vertex < 6; vertex++) {
        shape.normals[vertex].xyz[2] = 2;
    }
    nrm_plan *plan = plan_of(&shape, true, NRM_FORMAT_F32, (nrm_options){0});
    frames planned = update_frames(plan, &shape.mesh, NRM_FORMAT_F32, true);
    frames once = tangents_once(&shape, NRM_FORMAT_F32, (nrm_options){0});
    cr_assert(angle_apart(once.tangents[0], once.tangents[3]) > 0.1);
    for (size_t corner = 0; corner < 6; corner++) {
        cr_assert(angle_apart(planned.tangents[corner], once.tangents[corner]) < 1e-6);
    }
    frames_destroy(&once);
    frames_destroy(&planned);
    nrm_plan_destroy(plan);
    mapped_destroy(&shape);
}

/* The computed normal takes its place, and would group the corners otherwise than the split did. */
Test(plans, take_a_split_that_was_made_with_void_authored_normals) {
    for (unsigned choice = 0; choice < 3 * CELLS_COUNT; choice++) {
        test_mesh whole = shape_terrain(8, choice / 3);
        seamed cut = cut_seams(&whole, CUT_AT_RANDOM);
        mapped shape = mapped_from(mesh_copy(&cut.mesh), choice % 3);
        for (size_t vertex = 0; vertex < shape.mesh.vertex_count; vertex++) {
            uint32_t source = cut.sources[vertex];
            shape.normals[vertex] = (point){{0, 0, source % 3 ? 1 : source % 2 ? NAN : 0}};
        }
        split_mapped(&shape);
        nrm_plan *plan = plan_of(&shape, true, NRM_FORMAT_F32, (nrm_options){0});
        frames planned = update_frames(plan, &shape.mesh, NRM_FORMAT_F32, true);
        frames once = tangents_once(&shape, NRM_FORMAT_F32, (nrm_options){0});
        expect_unit_frames(&planned, planned.normals, NULL);
        nrm_mesh faces = mesh_connectivity(&shape.mesh);
        uint32_t *used = filled(faces.vertex_count, sizeof *used);
        size_t used_count;
        cr_assert_eq(nrm_used_vertices(&faces, used, &used_count, NULL, NULL), NRM_OK);
        cr_assert(choice % 3 != MAP_WARPED ||
                  planned.undefined == 2 * (faces.vertex_count - used_count));
        free(used);
        for (size_t corner = 0; corner < once.count; corner++) {
            uint32_t vertex = shape.mesh.indices[corner];
            cr_assert(planned.signs[vertex] == once.signs[corner]);
            cr_assert(shape.normals[vertex].xyz[2] != 1 ||
                      angle_apart(planned.tangents[vertex], once.tangents[corner]) < 1e-4);
        }
        frames_destroy(&once);
        frames_destroy(&planned);
        nrm_plan_destroy(plan);
        mapped_destroy(&shape);
        seamed_destroy(&cut);
        mesh_destroy(&whole);
    }
}

Test(plans, project_a_tangent_that_is_copied_across_a_collapsed_edge) {
    test_mesh mesh = {0};
    mesh_add_lone_face(&mesh, (point[]){{{0, 0}}, {{1, 0}}, {{1, 1}}, {{1, 1}}}, 4);
    mapped quad = mapped_from(mesh, MAP_WARPED);
    memcpy(quad.uvs, (point[]){{{0, 0}}, {{1, 0}}, {{1, 1}}, {{0, 2}}}, 4 * sizeof(point));
    quad.normals[3] = (point){{0.6, 0, 0.8}};
    nrm_plan *plan = plan_of(&quad, true, NRM_FORMAT_F64, (nrm_options){0});
    frames planned = update_frames(plan, &quad.mesh, NRM_FORMAT_F64, true);
    frames once = tangents_once(&quad, NRM_FORMAT_F64, (nrm_options){0});
    cr_assert(angle_apart(once.tangents[3], (point){{1, 0, 0}}) < 1e-14);
    cr_assert(angle_apart(planned.tangents[3], (point){{0.8, 0, -0.6}}) < 1e-14);
    frames_destroy(&once);
    frames_destroy(&planned);
    nrm_plan_destroy(plan);
    mapped_destroy(&quad);
}

Test(plans, keep_the_diagonals_of_the_rest_pose) {
    test_mesh mesh = {0};
    mesh_add_lone_face(&mesh, (point[]){{{0, 0}}, {{1, 0}}, {{1, 1, 0.5}}, {{0, 1}}}, 4);
    mapped quad = mapped_from(mesh, MAP_WARPED);
    memcpy(quad.uvs, quad.mesh.points, 4 * sizeof(point));
    nrm_plan *plan = plan_of(&quad, false, NRM_FORMAT_F64, (nrm_options){0});
    quad.mesh.points[2] = (point){{0.7, 0.7, 0}};
    frames planned = update_frames(plan, &quad.mesh, NRM_FORMAT_F64, true);
    frames once = tangents_once(&quad, NRM_FORMAT_F64, (nrm_options){0});
    cr_assert(angle_apart(planned.tangents[0], (point){{1, 0, 0}}) < 1e-14);
    cr_assert(angle_apart(once.tangents[0], (point){{1, 0, 0}}) > 0.05);
    frames_destroy(&once);
    frames_destroy(&planned);
    nrm_plan_destroy(plan);
    mapped_destroy(&quad);
}

/* Flat-shaded faces in one plane have equal normals, so their fans cross normal groups. */
Test(plans, anchor_tangents_that_cross_normal_groups) {
    test_mesh mesh = unwelded(shape_terrain(6, CELLS_MIXED));
    for (size_t vertex = 0; vertex < mesh.vertex_count; vertex++) {
        mesh.points[vertex].xyz[2] = 0;
    }
    mapped shape = mapped_from(mesh, MAP_MIRRORED);
    EACH_ISA(isa) {
        nrm_plan *plan = plan_of(&shape, true, NRM_FORMAT_F64, (nrm_options){.isa = isa});
        expect_one_shot(plan, &shape, NRM_FORMAT_F64);
        frames rest = update_frames(plan, &shape.mesh, NRM_FORMAT_F64, true);
        test_mesh scattered = mesh_copy(&shape.mesh);
        uint32_t *faces = filled(mesh.vertex_count, sizeof *faces);
        for (uint32_t face = 0; face < mesh.face_count; face++) {
            for (size_t vertex = mesh.offsets[face]; vertex < mesh.offsets[face + 1]; vertex++) {
                scattered.points[vertex] = point_rotate(scattered.points[vertex], face);
                faces[vertex] = face;
            }
        }
        frames moved = update_frames(plan, &scattered, NRM_FORMAT_F64, true);
        for (size_t i = 0; i < moved.count; i++) {
            REQUIRE(angle_apart(moved.tangents[i], point_rotate(rest.tangents[i], faces[i])) <
                        1e-12,
                    "vertex %zu", i);
        }
        free(faces);
        mesh_destroy(&scattered);
        frames_destroy(&moved);
        frames_destroy(&rest);
        nrm_plan_destroy(plan);
    }
    mapped_destroy(&shape);
}

Test(plans, start_from_undefined_tangents_that_are_steady_at_axes_and_diagonals) {
    test_mesh mesh = {0};
    mesh_add_lone_face(&mesh, (point[]){{{0, 0, 0}}, {{0, 0, 1}}, {{0, 1, 0}}}, 3);
    mapped wall = mapped_from(mesh, MAP_WARPED);
    memset(wall.uvs, 0, 3 * sizeof(point));
    EACH_ISA(isa) for (int way = 0; way < 27; way++) {
        int steps[3] = {way % 3 - 1, way / 3 % 3 - 1, way / 9 - 1};
        for (int i = 0; i < 3; i++) {
            wall.normals[i] = (point){{steps[0], steps[1], steps[2] + (i - 1) * 1e-6}};
        }
        frames once = tangents_once(&wall, NRM_FORMAT_F32, (nrm_options){.isa = isa});
        cr_assert(way == 13 || angle_apart(once.tangents[0], once.tangents[2]) < 1e-5);
        frames_destroy(&once);
    }
    mapped_destroy(&wall);
}

Test(plans, give_the_same_bits_on_any_threads_and_vectors) {
    for (unsigned choice = 0; choice < 4; choice++) {
        nrm_format format = choice / 2 ? NRM_FORMAT_F64 : NRM_FORMAT_F32;
        mapped shape =
            mapped_for_plan(shape_zoo(60, choice % CELLS_COUNT), MAP_MIRRORED, CUT_ISLANDS);
        test_mesh pose = mesh_copy(&shape.mesh);
        bend(&pose, 0.5);
        pose.points[7].xyz[0] = NAN;
        frames first = {0};
        EACH_ISA(isa) for (int threads = 1; threads <= 3; threads += 2) {
            nrm_plan *plan =
                plan_of(&shape, choice % 2, format, (nrm_options){.isa = isa, .threads = threads});
            frames found = update_frames(plan, &pose, format, true);
            expect_unit_frames(&found, found.normals, NULL);
            cr_assert(first.count == 0 || frames_identical(&first, &found), "%s",
                      nrm_isa_name(isa));
            if (first.count == 0 && isa != NRM_ISA_REFERENCE) {
                first = found;
            } else {
                frames_destroy(&found);
            }
            nrm_plan_destroy(plan);
        }
        frames_destroy(&first);
        mesh_destroy(&pose);
        mapped_destroy(&shape);
    }
}

/* Vector instructions differ in what they make of a NaN, by the operand that it is in. */
Test(plans, give_the_same_bits_whichever_component_is_not_finite) {
    for (unsigned choice = 0; choice < 5 * 2 * CELLS_COUNT; choice++) {
        nrm_format format = choice / 5 % 2 ? NRM_FORMAT_F64 : NRM_FORMAT_F32;
        mapped shape = mapped_for_plan(shape_zoo(8, choice / 10), choice % 3, CUT_ISLANDS);
        mapped spoiled = shape;
        spoiled.mesh = mesh_copy(&shape.mesh);
        for (size_t vertex = choice % 7; vertex < shape.mesh.vertex_count; vertex += 7) {
            spoiled.mesh.points[vertex].xyz[vertex % 3] = vertex % 4 ? NAN : INFINITY;
        }
        frames first[2] = {0};
        EACH_ISA(isa) {
            nrm_options options = {.isa = isa, .weight = choice % 5};
            nrm_plan *plan = plan_of(&shape, choice % 4 != 0, format, options);
            frames found[2] = {update_frames(plan, &spoiled.mesh, format, true),
                               tangents_once(&spoiled, format, options)};
            for (size_t i = 0; i < 2; i++) {
                REQUIRE(first[i].count == 0 || frames_identical(&first[i], &found[i]),
                        "%s, choice %u, call %zu", nrm_isa_name(isa), choice, i);
                if (first[i].count == 0 && isa != NRM_ISA_REFERENCE) {
                    first[i] = found[i];
                } else {
                    frames_destroy(&found[i]);
                }
            }
            nrm_plan_destroy(plan);
        }
        frames_destroy(&first[0]);
        frames_destroy(&first[1]);
        mesh_destroy(&spoiled.mesh);
        mapped_destroy(&shape);
    }
}

Test(plans, with_uvs_give_the_normals_of_those_without) {
    mapped shape = mapped_from(shape_zoo(20, CELLS_MIXED), MAP_WARPED);
    for (point *normal = shape.normals; normal < shape.normals + shape.mesh.vertex_count;
         normal++) {
        *normal = point_length(*normal) > 0 ? *normal : (point){{0, -3, -4}};
    }
    split_mapped(&shape);
    mapped bare = shape;
    bare.uvs = NULL;
    EACH_ISA(isa) {
        nrm_options options = {.isa = isa, .clockwise = true, .fallback = {0, 3, 4}};
        nrm_plan *plans[] = {plan_of(&shape, false, NRM_FORMAT_F32, options),
                             plan_of(&bare, false, NRM_FORMAT_F32, options)};
        frames found[2];
        for (size_t i = 0; i < 2; i++) {
            found[i] = update_frames(plans[i], &shape.mesh, NRM_FORMAT_F32, false);
            nrm_plan_destroy(plans[i]);
        }
        cr_assert(found[0].undefined > 0 && frames_identical(&found[0], &found[1]));
        frames_destroy(&found[0]);
        frames_destroy(&found[1]);
    }
    mapped_destroy(&shape);
}

/* The positions are those of the mesh as it was before the split. */
Test(plans, update_in_part_through_position_indices_without_allocating) {
    mapped whole = mapped_from(shape_terrain(70, CELLS_MIXED), MAP_MIRRORED);
    views given = views_of(&whole, NRM_FORMAT_F32);
    nrm_split *split;
    cr_assert_eq(nrm_split_tangents(&given.mesh, &given.source, NULL, &split, NULL), NRM_OK);
    nrm_mesh mesh = split->mesh;
    float(*records)[10] = filled(mesh.vertex_count, 2 * sizeof *records);
    float(*copies)[10] = records + mesh.vertex_count;
    cr_assert_eq(nrm_split_copy(split, 8, given.source.uvs.x, 12, *records + 8, 40), NRM_OK);
    cr_assert_eq(nrm_split_copy(split, 12, given.source.normals.x, 12, *records, 40), NRM_OK);
    mesh.uvs = nrm_input_uv_f32(*records + 8, 40);
    mesh.authored_normals = nrm_input_strided_f32(*records, 40);
    ledger account = {0};
    nrm_allocator allocator = ledger_allocator(&account);
    nrm_options options = {.allocator = &allocator, .partial_updates = true};
    nrm_plan *plan;
    cr_assert_eq(nrm_plan_create(&mesh, &options, &plan, NULL), NRM_OK);
    size_t requests = account.requests;
    nrm_frame frames[2];
    for (size_t i = 0; i < 2; i++) {
        float *first = i ? *copies : *records;
        frames[i] = (nrm_frame){mesh.rest, nrm_output_strided_f32(first, 40),
                                nrm_tangent_output_strided(first + 3, 40, NRM_FORMAT_F32)};
    }
    cr_assert_eq(nrm_plan_update(plan, &frames[0], NULL), NRM_OK);
    memcpy(copies, records, mesh.vertex_count * sizeof *records);
    for (uint32_t moved = 0; moved < mesh.position_count; moved += 37) {
        ((float *)given.positions.memory.bytes)[3 * (size_t)moved + 2] += 0.25F;
        nrm_list list = {&(uint32_t){moved + moved % 2}, 1, moved % 2};
        cr_assert_eq(nrm_plan_update_moved(plan, &frames[0], &list, NULL, NULL), NRM_OK);
        cr_assert_eq(nrm_plan_update(plan, &frames[1], NULL), NRM_OK);
        cr_assert_arr_eq(records, copies, mesh.vertex_count * sizeof *records);
    }
    cr_assert_eq(account.requests, requests);
    nrm_plan_destroy(plan);
    free(records);
    nrm_split_destroy(split);
    views_destroy(&given);
    mapped_destroy(&whole);
}

/* Quadratic work on these would take many minutes, and gigabytes. */
Test(plans, take_huge_hubs_and_crowds_of_coincident_vertices) {
    enum { COUNT = 60000 };
    test_mesh meshes[] = {shape_fan(COUNT, COUNT / 6, true), shape_fan(COUNT, 1, true),
                          shape_book(COUNT), shape_polygon(COUNT)};
    for (size_t i = 0; i < COUNT_OF(meshes); i++) {
        mapped shape =
            mapped_for_plan(meshes[i], i == 1 ? MAP_COARSE : MAP_WARPED, CUT_EVERY_CORNER);
        nrm_plan *plan = plan_of(&shape, true, NRM_FORMAT_F64, (nrm_options){0});
        cr_assert(nrm_plan_size(plan) < 1500 * shape.mesh.corner_count);
        frames found = update_frames(plan, &shape.mesh, NRM_FORMAT_F64, true);
        expect_unit_frames(&found, found.normals, NULL);
        if (i == 0) {
            expect_one_shot(plan, &shape, NRM_FORMAT_F64);
        }
        frames_destroy(&found);
        nrm_plan_destroy(plan);
        mapped_destroy(&shape);
    }
}

static void expect_no_plan(const nrm_mesh *mesh, nrm_options options, const char *words,
                           nrm_report *report) {
    nrm_plan *plan;
    cr_assert_eq(nrm_plan_create(mesh, &options, &plan, report), NRM_ERROR_ARGUMENT);
    cr_assert(!plan && strstr(report->cause, words), "%s", report->cause);
}

Test(plans, refuse_a_mesh_that_is_not_split_and_other_mistakes) {
    test_mesh mesh = {0};
    mesh_add_lone_face(&mesh, (point[]){{{0, 0}}, {{1, 0}}, {{0, 1}}}, 3);
    MESH_ADD_FACE(&mesh, 2, mesh_add_vertex(&mesh, -1, 0, 0), 0);
    mapped shape = mapped_from(mesh, MAP_MIRRORED);
    views given = views_of(&shape, NRM_FORMAT_F32);
    nrm_report report;
    EACH_ISA(isa) {
        expect_no_plan(&given.mesh, (nrm_options){.isa = isa}, "nrm_split_tangents", &report);
        cr_assert(report.face == 1 && report.value == 2);
        cr_assert(strstr(report.cause, "the normals that the plan will give"));
    }
    given.mesh.face_count = 1;
    expect_no_plan(&given.mesh, (nrm_options){.unnormalized = true}, "unnormalized", &report);
    float out[4][7];
    nrm_frame frame = {given.mesh.rest, nrm_output_strided_f32(out, sizeof *out),
                       nrm_tangent_output_strided(out, sizeof *out, NRM_FORMAT_F32)};
    for (int with_uvs = 1; with_uvs >= 0; with_uvs--) {
        nrm_plan *plan;
        cr_assert_eq(nrm_plan_create(&given.mesh, NULL, &plan, NULL), NRM_OK);
        cr_assert_eq(nrm_plan_update(plan, &frame, &report), NRM_ERROR_ARGUMENT);
        cr_assert(strstr(report.cause, with_uvs ? "overlap" : "UVs"));
        nrm_plan_destroy(plan);
        given.mesh.uvs.x = NULL;
        given.mesh.authored_normals = given.source.normals;
    }
    given.mesh.rest.x = NULL;
    expect_no_plan(&given.mesh, (nrm_options){0}, "rest pose", &report);
    views_destroy(&given);
    mapped_destroy(&shape);
}
