/* Preparing a model for mapping: which normals and tangents each corner gets. */
#include "io/scratch.h"
#include "src/image/mapped.h"

SCRATCH_SUITE(mapped);

/* A quad that faces up and a larger one that faces along y, with an edge in common. */
#define FOLD                                                                                       \
    "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 1 1 -3\nv 0 1 -3\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"

/* Every corner of the first face on the shared edge must have this normal. */
static void expect_edge_normal(nrm_model model, nrm_vector normal) {
    mapped_model mapped;
    cr_assert(nrm_map_model(&(io_call){0}, &model, true, &mapped));
    cr_assert(mapped.model.mesh.face_count == 4 && mapped.model.tangents.count == 12);
    for (size_t corner = 0; corner < 6; corner++) {
        const nrm_vector position = mapped_position(&mapped, corner);
        const size_t uv = nrm_vector_at(&mapped.model.mesh, &mapped.model.uvs, corner);
        cr_expect(model.uvs.values[2 * uv] == position.x && mapped.tangents[4 * corner] > 0.999);
        cr_expect(position.y == 0 || nrm_length(nrm_sub(mapped_normal(&mapped, corner),
                                                        nrm_direction(normal))) < 1e-6);
    }
    cr_expect(mapped.model.run_count < 2 || mapped.model.runs[1].first_face == 2);
    nrm_release_mapped(&mapped);
}

Test(mapped, missing_normals_are_weighted_by_angle_and_follow_the_hard_edges) {
    nrm_model smooth = load_text("a.obj", FOLD "f 1/1 2/2 3/3 4/4\nf 4 3 5 6\n");
    expect_edge_normal(smooth, (nrm_vector){0, 1, 1});
    smooth.cad = true;
    expect_edge_normal(smooth, (nrm_vector){0, 0, 1});
    expect_edge_normal(load_text("b.obj", FOLD "s 1\nf 1/1 2/2 3/3 4/4\ns 2\nf 4 3 5 6\n"),
                       (nrm_vector){0, 0, 1});
}

Test(mapped, missing_normals_are_joined_across_the_seams_within_a_part) {
#define HALVES(between) FOLD "v 0 1 0\nv 1 1 0\nf 1/1 2/2 3/3 4/4\n" between "f 7 8 5 6\n"
    nrm_model whole = load_text("a.obj", HALVES(""));
    expect_edge_normal(whole, (nrm_vector){0, 0, 1});
    whole.seamed = true;
    expect_edge_normal(whole, (nrm_vector){0, 1, 1});
    nrm_model parted = load_text("b.obj", HALVES("o other\n"));
    parted.seamed = true;
    expect_edge_normal(parted, (nrm_vector){0, 0, 1});
}

Test(mapped, stored_normals_are_kept_unless_they_have_no_direction) {
#define FACES "f 1/1/1 2/2/1 3/3/1 4/4/1\nf 4 3 5 6\n"
    expect_edge_normal(load_text("a.obj", FOLD "vn 0 1 3\n" FACES), (nrm_vector){0, 1, 3});
    expect_edge_normal(load_text("b.obj", FOLD "vn 0 0 0\n" FACES), (nrm_vector){0, 1, 1});
}
