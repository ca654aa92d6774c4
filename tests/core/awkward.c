/* Thin faces, hubs and short rings, which the kernels settle without the careful path. */
#include "checks.h"

#include <math.h>

static void expect_equal_plans(const test_mesh *mesh) {
    expect_equal_bits(mesh_copy(mesh), PATH_PLAN, VARY_WEIGHT | VARY_PRECISION,
                      VARY_VECTOR_ISA | VARY_LAYOUT);
}

/* Row by row the cells grow thinner, so that a vector holds both thin and stout faces. The sheet
 * lies along the axes, where rounding its positions leaves every face its area. */
static test_mesh thinning_sheet(cells cells) {
    enum { SIDE = 15 };
    test_mesh mesh = {0};
    for (uint32_t row = 0; row < SIDE; row++) {
        for (uint32_t column = 0; column < SIDE; column++) {
            double across = pow(4, -(double)row);
            uint32_t last = mesh_add_vertex(&mesh, column, -across, across * (2 + sin(row)));
            if (row > 0 && column > 0 && cells == CELLS_QUADS) {
                MESH_ADD_FACE(&mesh, last - SIDE - 1, last - SIDE, last, last - 1);
            } else if (row > 0 && column > 0) {
                MESH_ADD_FACE(&mesh, last - SIDE - 1, last - SIDE, last);
                MESH_ADD_FACE(&mesh, last - SIDE - 1, last, last - 1);
            }
        }
    }
    return mesh;
}

Test(awkward, needles_keep_every_digit) {
    for (cells cells = CELLS_TRIANGLES; cells <= CELLS_QUADS; cells++) {
        test_mesh mesh = thinning_sheet(cells);
        expect_equal_plans(&mesh);
        expect_right(mesh, EVERY_KERNEL | VARY_NORMALIZING);
    }
}

/* From an aspect of 2,000, which f32 alone would leave with three digits, to none that has area. */
Test(awkward, caps_keep_every_digit_until_they_are_flat) {
    test_mesh mesh = {0};
    for (uint64_t sample = 0; sample < 150; sample++) {
        double height = pow(1.08, -(double)sample) / 2000;
        point corners[] = {{{-0.5, 0, 0}}, {{0.5, 0, 0}}, {{0.1, height, 0}}};
        for (size_t i = 0; i < COUNT_OF(corners); i++) {
            corners[i] = point_rotate(corners[i], sample);
        }
        mesh_add_lone_face(&mesh, corners, COUNT_OF(corners));
    }
    mesh_reorder(&mesh, 4);
    expect_equal_plans(&mesh);
    expect_right(mesh, EVERY_ENGINE | VARY_WEIGHT | VARY_NORMALIZING);
}

Test(awkward, a_hub_of_needles_at_each_corner_with_a_collapsed_face) {
    for (size_t turn = 0; turn < 3; turn++) {
        test_mesh mesh = shape_fan(1100 + 7 * turn, 1, turn > 0);
        mesh.points[300] = mesh.points[301];
        for (uint32_t *face = mesh.indices; face < mesh.indices + mesh.corner_count; face += 3) {
            uint32_t corners[] = {face[0], face[1], face[2]};
            for (size_t i = 0; i < 3; i++) {
                face[(i + turn) % 3] = corners[i];
            }
        }
        expect_oracle(&mesh, marked_scenario(), EVERY_VERTEX_KERNEL | VARY_NORMALIZING,
                      CONDITIONED);
        mesh_destroy(&mesh);
    }
}

Test(awkward, a_hub_gives_the_same_bits_at_every_width_wherever_its_last_vertex_falls) {
    test_mesh mesh = shape_fan(801, 1, true);
    mesh_scatter(&mesh, 3);
    expect_equal_plans(&mesh);
    mesh_destroy(&mesh);
}

Test(awkward, a_hub_with_a_non_finite_neighbour_or_at_an_extreme_scale) {
    static const double scales[] = {1e-15, 1e15, 1};
    for (size_t i = 0; i < COUNT_OF(scales); i++) {
        test_mesh mesh = shape_fan(800, 130, true);
        mesh_scale(&mesh, scales[i]);
        mesh.points[400].xyz[1] *= scales[i] == 1 ? NAN : 1;
        expect_oracle(&mesh, marked_scenario(), EVERY_VERTEX_KERNEL, CONDITIONED);
        mesh_destroy(&mesh);
    }
}

Test(awkward, a_soup_with_faces_of_one_and_two_vertices_and_a_part_scaled_to_nothing) {
    test_mesh mesh = shape_soup(90, 3);
    for (uint32_t i = 0; i < 40; i++) {
        uint32_t vertex = mesh_add_vertex(&mesh, i, 1, 2);
        uint32_t other = i % 2 ? vertex : mesh_add_vertex(&mesh, i, i % 4 ? 3 : NAN, 2);
        MESH_ADD_FACE(&mesh, vertex, other, other);
    }
    test_mesh hidden = shape_terrain(5, CELLS_TRIANGLES);
    mesh_scale(&hidden, 0);
    mesh_absorb(&mesh, hidden);
    expect_equal_plans(&mesh);
    expect_right(mesh, EVERY_KERNEL | VARY_NORMALIZING | VARY_WINDING);
}

/* Several tiles and threads' worth, with faces that are thin, collapsed and not finite. */
static test_mesh flawed_soup(size_t face_count) {
    test_mesh mesh = shape_soup(face_count, 3);
    for (size_t face = 5; face + 2 < face_count; face += 37) {
        mesh.points[3 * face + face % 3] = mesh.points[3 * face + (face + 1) % 3];
        mesh.points[3 * face + 3 + face % 3].xyz[face % 2] = NAN;
        for (size_t corner = 0; corner < 3; corner++) {
            mesh.points[3 * face + 6 + corner] = (point){{corner > 0, corner > 1 ? 1e-5 : 0, 0}};
        }
    }
    return mesh;
}

Test(awkward, a_soup_in_order_or_not_with_flawed_faces) {
    static const size_t counts[] = {1, 17, 341, 4500};
    for (size_t i = 0; i < 2 * COUNT_OF(counts); i++) {
        test_mesh mesh = flawed_soup(counts[i / 2]);
        if (i % 2) { /* only the last face shows that it is out of order */
            uint32_t *last = mesh.indices + mesh.corner_count - 1;
            uint32_t index = last[0];
            last[0] = last[-1];
            last[-1] = index;
        }
        expect_equal_plans(&mesh);
        expect_right(mesh, EVERY_ENGINE | VARY_PRECISION | VARY_WINDING | VARY_NORMALIZING);
    }
}

/* Joined caps, down to a height at which no face has area. */
Test(awkward, a_sheet_of_caps_keeps_every_digit_until_it_is_flat) {
    for (int step = 0; step < 5; step++) {
        double height = 1e-3 / pow(30, step);
        test_mesh mesh = shape_terrain(12, CELLS_TRIANGLES);
        for (size_t i = 0; i < mesh.vertex_count; i++) {
            size_t row = i / 13;
            mesh.points[i] = (point){{(double)(i % 13 + row), (double)row * height, 0}};
        }
        expect_equal_plans(&mesh);
        expect_right(mesh, EVERY_VERTEX_KERNEL | VARY_NORMALIZING);
    }
}

/* So narrow that only some vertices are doubted, and so crumpled that a ring's last edge may be its
 * longest. */
Test(awkward, padding_does_not_decide_which_vertices_are_summed_again) {
    for (uint64_t seed = 0, sample = 0; sample < 4; sample++) {
        test_mesh mesh = shape_terrain(30, CELLS_TRIANGLES);
        for (size_t i = 0; i < mesh.vertex_count; i++) {
            mesh.points[i].xyz[0] += random_between(&seed, -4, 4);
            mesh.points[i].xyz[1] /= 300;
            mesh.points[i].xyz[2] /= 300;
        }
        mesh_rotate(&mesh, sample);
        expect_equal_bits(mesh, PATH_PLAN, VARY_NORMALIZING, VARY_VECTOR_ISA);
    }
}
