/* A model's faces as triangles. */
#include "scratch.h"

SCRATCH_SUITE(triangles);

/* Twice the area, seen from above. */
static double doubled_area(const nrm_model *model, const nrm_triangulation *cut, size_t triangle) {
    const uint32_t *vertices = (const uint32_t *)cut->mesh.indices + 3 * triangle;
    const double *a = model->positions + 3 * (size_t)vertices[0];
    const double *b = model->positions + 3 * (size_t)vertices[1];
    const double *c = model->positions + 3 * (size_t)vertices[2];
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
}

static void expect_areas(const nrm_model *model, const double *areas) {
    nrm_triangulation cut;
    cr_assert(nrm_model_triangulate(model, &cut) == NRM_OK);
    double sums[8] = {0};
    for (size_t triangle = 0; triangle < cut.mesh.face_count; triangle++) {
        const size_t face = nrm_triangle_face(&cut, triangle);
        cr_expect(doubled_area(model, &cut, triangle) * areas[face] > 0, "face %zu", face);
        sums[face] += doubled_area(model, &cut, triangle) / 2;
        for (size_t i = 0; i < 3; i++) {
            const size_t corner = nrm_triangle_corner(&cut, triangle, i);
            cr_expect(corner >= nrm_first_corner(&model->mesh, face) &&
                      corner < nrm_first_corner(&model->mesh, face + 1));
            cr_expect(((const uint32_t *)model->mesh.indices)[corner] ==
                      ((const uint32_t *)cut.mesh.indices)[3 * triangle + i]);
        }
    }
    cr_expect_arr_eq(sums, areas, model->mesh.face_count * sizeof *sums);
    nrm_triangulation_release(&cut);
}

Test(triangles, cover_concave_faces_and_follow_reversal) {
    /* An arrowhead whose shorter diagonal lies outside it, from two of its corners; and an L. */
    nrm_model model = load_text("in.obj", "v 0 0 0\nv 1 -1 0\nv 0 9 0\nv -1 -1 0\nvt 0 0\n"
                                          "v 2 0 0\nv 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\n"
                                          "f 1 2 3 4\nf 2/1 3/1 4/1 1/1\nf 6 7 8 9 1 5\nf 1 5 9\n");
    expect_areas(&model, (const double[]){9, 9, 3, 2});
    model.reversed = (const bool[]){true, false, true, true};
    expect_areas(&model, (const double[]){-9, 9, -3, -2});
}

Test(triangles, stay_as_they_are) {
    nrm_model model = load_text("in.obj", TRIANGLE "f 3 2 1\n");
    expect_areas(&model, (const double[]){0.5, -0.5});
    model.reversed = (const bool[]){false, true};
    expect_areas(&model, (const double[]){0.5, 0.5});
    model.mesh.vertex_count = 2;
    nrm_triangulation cut;
    cr_expect(nrm_model_triangulate(&model, &cut) == NRM_ERROR_ARGUMENT);
}
