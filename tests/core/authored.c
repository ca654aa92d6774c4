/* Authored normals that follow a deformation. */
#include "mapped.h"

#include <math.h>
#include <stdlib.h>

/* Without UVs, and with a normal at random, in any direction, for each normal group. */
static mapped authored_shape(test_mesh mesh, cutting cutting) {
    mapped shape = mapped_for_plan(mesh, MAP_WARPED, cutting);
    uint64_t seed = 9;
    for (size_t vertex = 0; vertex < shape.mesh.vertex_count; vertex++) {
        bool leads = !shape.groups || shape.groups[vertex] == vertex;
        shape.normals[vertex] =
            leads ? random_direction(&seed) : shape.normals[shape.groups[vertex]];
    }
    free(shape.uvs);
    shape.uvs = NULL;
    return shape;
}

/* The normals for a pose must be the authored ones turned by `seed`, or for 0 as they are. Returns
 * how many are undefined. */
static size_t expect_turned(const nrm_plan *plan, const mapped *shape, const test_mesh *pose,
                            nrm_format format, uint64_t seed, double bound) {
    frames found = update_frames(plan, pose, format, false);
    for (size_t i = 0; i < found.count; i++) {
        point wanted = seed ? point_rotate(shape->normals[i], seed) : shape->normals[i];
        double error = point_distance(found.normals[i], wanted);
        REQUIRE(error < bound, "vertex %zu is %g out", i, error);
        REQUIRE(!shape->groups || points_equal(found.normals[i], found.normals[shape->groups[i]]),
                "vertex %zu shows a seam", i);
    }
    frames_destroy(&found);
    return found.undefined;
}

Test(authored, normals_are_kept_at_rest_and_turn_with_a_rigid_motion) {
    for (unsigned choice = 0; choice < CELLS_COUNT * CUT_COUNT; choice++) {
        test_mesh mesh = shape_torus(6, choice % CELLS_COUNT);
        mesh_absorb(&mesh, shape_terrain(5, choice % CELLS_COUNT));
        mesh_absorb(&mesh, shape_fan(90, 15, true));
        mapped shape = authored_shape(mesh, choice / CELLS_COUNT);
        nrm_format format = choice % 2 ? NRM_FORMAT_F64 : NRM_FORMAT_F32;
        test_mesh pose = mesh_copy(&shape.mesh);
        mesh_rotate(&pose, choice + 1);
        mesh_translate(&pose, 1, 2, 3);
        mesh_scale(&pose, pow(choice % 2 ? 1e100 : 1e15, (int)(choice / 2 % 3) - 1));
        EACH_ISA(isa) {
            nrm_options options = {.isa = isa, .weight = choice % 5, .clockwise = choice % 4 == 1};
            nrm_plan *plan = plan_of(&shape, true, format, options);
            double bound = tangent_bound(format);
            cr_assert_eq(expect_turned(plan, &shape, &shape.mesh, format, 0, bound / 10), 0);
            cr_assert_eq(expect_turned(plan, &shape, &pose, format, choice + 1, bound), 0);
            nrm_plan_destroy(plan);
        }
        mesh_destroy(&pose);
        mapped_destroy(&shape);
    }
}

Test(authored, normals_are_kept_at_rest_on_any_mesh) {
    mapped shape = authored_shape(shape_zoo(8, CELLS_MIXED), CUT_ISLANDS);
    EACH_ISA(isa) {
        nrm_plan *plan = plan_of(&shape, true, NRM_FORMAT_F32, (nrm_options){.isa = isa});
        cr_assert(expect_turned(plan, &shape, &shape.mesh, NRM_FORMAT_F32, 0, 1e-5) > 0);
        nrm_plan_destroy(plan);
    }
    mapped_destroy(&shape);
}

Test(authored, normals_ignore_a_stretch_in_their_plane) {
    mapped shape = authored_shape(shape_terrain(8, CELLS_TRIANGLES), CUT_NOWHERE);
    test_mesh pose = mesh_copy(&shape.mesh);
    for (size_t vertex = 0; vertex < pose.vertex_count; vertex++) {
        shape.mesh.points[vertex].xyz[2] = pose.points[vertex].xyz[2] = 0;
        pose.points[vertex].xyz[0] *= 3;
    }
    EACH_ISA(isa) {
        nrm_plan *plan = plan_of(&shape, true, NRM_FORMAT_F64, (nrm_options){.isa = isa});
        expect_turned(plan, &shape, &pose, NRM_FORMAT_F64, 0, 1e-3);
        nrm_plan_destroy(plan);
    }
    mesh_destroy(&pose);
    mapped_destroy(&shape);
}

Test(authored, normals_follow_smoothly_at_a_constant_lean) {
    mapped shape = authored_shape(shape_torus(8, CELLS_TRIANGLES), CUT_ISLANDS);
    nrm_plan *plan = plan_of(&shape, true, NRM_FORMAT_F32, (nrm_options){0});
    nrm_plan *plain = plan_of(&shape, false, NRM_FORMAT_F32, (nrm_options){0});
    frames rest = update_frames(plain, &shape.mesh, NRM_FORMAT_F32, false);
    frames last = update_frames(plan, &shape.mesh, NRM_FORMAT_F32, false);
    for (int step = 1; step <= 200; step++) {
        test_mesh pose = mesh_copy(&shape.mesh);
        bend(&pose, 0.01 * step);
        frames now = update_frames(plan, &pose, NRM_FORMAT_F32, false);
        frames computed = update_frames(plain, &pose, NRM_FORMAT_F32, false);
        for (size_t i = 0; i < now.count; i++) {
            double lean = point_dot(now.normals[i], computed.normals[i]);
            REQUIRE(angle_apart(now.normals[i], last.normals[i]) < 0.015 &&
                        fabs(lean - point_dot(shape.normals[i], rest.normals[i])) < 1e-5,
                    "step %d, vertex %zu", step, i);
        }
        frames_destroy(&computed);
        frames_destroy(&last);
        last = now;
        mesh_destroy(&pose);
    }
    frames_destroy(&last);
    frames_destroy(&rest);
    nrm_plan_destroy(plain);
    nrm_plan_destroy(plan);
    mapped_destroy(&shape);
}

Test(authored, normals_stay_as_they_were_where_the_surface_vanishes) {
    mapped shape = authored_shape(shape_terrain(4, CELLS_QUADS), CUT_AT_RANDOM);
    test_mesh line = mesh_copy(&shape.mesh);
    for (size_t vertex = 0; vertex < line.vertex_count; vertex++) {
        line.points[vertex].xyz[1] = line.points[vertex].xyz[2] = 0;
    }
    line.points[3].xyz[0] = NAN;
    EACH_ISA(isa) {
        nrm_plan *plan = plan_of(&shape, true, NRM_FORMAT_F32, (nrm_options){.isa = isa});
        cr_assert_eq(expect_turned(plan, &shape, &line, NRM_FORMAT_F32, 0, 1e-6),
                     line.vertex_count);
        nrm_plan_destroy(plan);
    }
    mesh_destroy(&line);
    mapped_destroy(&shape);
}

Test(authored, normals_without_a_direction_give_way_to_computed_ones) {
    test_mesh mesh = {0};
    mesh_add_lone_face(&mesh, (point[]){{{0, 0}}, {{1, 0}}, {{0, 1}}}, 3);
    mesh_add_vertex(&mesh, 5, 5, 5);
    mapped shape = authored_shape(mesh, CUT_NOWHERE);
    for (size_t vertex = 0; vertex < 4; vertex++) {
        shape.normals[vertex] = (point){{vertex % 2 ? NAN : 0}};
    }
    EACH_ISA(isa) {
        nrm_options options = {.isa = isa, .fallback = {0, 2, 0}};
        nrm_plan *plan = plan_of(&shape, true, NRM_FORMAT_F32, options);
        frames found = update_frames(plan, &shape.mesh, NRM_FORMAT_F32, false);
        for (size_t vertex = 0; vertex < 4; vertex++) {
            bool unused = shape.mesh.points[vertex].xyz[0] == 5;
            cr_assert(points_equal(found.normals[vertex], (point){{0, 2 * unused, !unused}}));
        }
        cr_assert_eq(found.undefined, 1);
        frames_destroy(&found);
        nrm_plan_destroy(plan);
    }
    mapped_destroy(&shape);
}
