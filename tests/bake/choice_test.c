/* Which surface a ray takes. Each sheet of the high mesh has a normal that tells it apart. */
#include "baking.h"

BAKING_SUITE(choice);

/* A further piece of the low mesh, which takes no texels. */
static void add_unmapped(patch piece) {
    piece.span[0] = 0;
    add_patch(&low, piece);
}

Test(choice, detail_that_floats_above_a_surface_wins) {
    add_patch(&low, sheet(NULL, 0, 1, 0));
    add_patch(&high, tagged_sheet(NULL, 0, 1, 0, 0.1));
    add_patch(&high, tagged_sheet(NULL, 0, 0.5, 0.04, 0.2));
    add_patch(&high, tagged_sheet(NULL, 0, 1, -0.01, 0.3));
    cr_expect(bake((nrm_bake_settings){0}).missed_rays == 0);
    EXPECT_TAG(0.25, 0.2);
    EXPECT_TAG(0.75, 0.1);
    bake((nrm_bake_settings){.distance = 0.03});
    EXPECT_TAG(0.25, 0.1);
}

Test(choice, the_next_finger_is_passed_over) {
    add_patch(&low, sheet(NULL, 0, 1, 0));
    add_patch(&high, tagged_sheet(NULL, 0, 1, -0.005, 0.1));
    for (int finger = 1; finger <= 2; finger++) {
        const double z = 0.1 * finger;
        add_unmapped(turned_over(sheet(NULL, 0, 0.5, z)));
        add_unmapped(sheet(NULL, 0, 0.5, z + 0.05));
        add_patch(&high, turned_over(tagged_sheet(NULL, 0, 0.5, z - 0.01, 0.2)));
        add_patch(&high, tagged_sheet(NULL, 0, 0.5, z + 0.06, 0.3));
    }
    const double distances[] = {0, 0.12, 0.17, 5};
    for (size_t i = 0; i < COUNT_OF(distances); i++) {
        cr_expect(bake((nrm_bake_settings){.distance = distances[i]}).missed_rays == 0);
        EXPECT_TAG(0.25, 0.1);
    }
}

Test(choice, a_neighbour_leaves_no_ghost_where_it_bulges_beyond_its_low_mesh) {
    add_patch(&low, sheet(NULL, 0, 1, 0));
    add_patch(&high, tagged_sheet(NULL, 0, 1, 0, 0.1));
    const nrm_vector centre = {0.5, 0.5, 0.5};
    add_ball(&low, centre, 0.3, 2);
    memset(low.uvs + 8, 0, (low.model.uvs.count - 4) * 2 * sizeof *low.uvs);
    add_ball(&high, centre, 0.32, 16);
    bake((nrm_bake_settings){.width = 128, .distance = 1});
    for (int x = 0; x < 128; x++) {
        EXPECT_TAG((x + 0.5) / 128, 0.1);
    }
}

Test(choice, a_fillet_that_is_nearer_to_another_face_is_still_found) {
    add_patch(&low, sheet(NULL, 0, 1, 0));
    add_unmapped(sheet(NULL, 0, 1, 0.11));
    add_patch(&high, tagged_sheet(NULL, 0, 1, 0.1, 0.1));
    cr_expect(bake((nrm_bake_settings){.distance = 0.5}).missed_rays == 0);
    EXPECT_TAG(0.5, 0.1);
}

Test(choice, both_sides_of_a_leaf_find_their_own) {
    patch back = turned_over(sheet(NULL, 0, 0.5, 0));
    back.uv[0] = 0.5;
    add_patch(&low, sheet(NULL, 0, 0.5, 0));
    add_patch(&low, back);
    add_patch(&high, turned_over(tagged_sheet(NULL, 0, 0.5, 0.02, 0.2)));
    add_patch(&high, tagged_sheet(NULL, 0, 0.5, 0.02, 0.1));
    cr_expect(bake((nrm_bake_settings){0}).missed_rays == 0);
    EXPECT_TAG(0.25, 0.1);
    EXPECT_TAG(0.75, 0.2);
}

Test(choice, a_ray_through_a_hole_is_missed_and_reported) {
    add_patch(&low, sheet(NULL, 0, 1, 0));
    add_unmapped(turned_over(sheet(NULL, 0, 1, -0.01)));
    add_patch(&high, tagged_sheet(NULL, 0, 0.75, 0, 0.1));
    add_patch(&high, turned_over(tagged_sheet(NULL, 0, 1, -0.01, 0.2)));
    add_patch(&high, tagged_sheet(NULL, 0, 1, -0.03, 0.3));
    const nrm_bake_report report = bake((nrm_bake_settings){0});
    cr_expect(report.rays == 4096 && report.missed_rays == 1024 && report.backward_rays == 1024);
    expect_part(warnings, "high mesh: 1024 of 4096 rays (25%) missed");
    EXPECT_TAG(0.5, 0.1);
    EXPECT_TAG(0.9, 0);
}

Test(choice, the_automatic_distance_follows_the_gap_and_still_finds_a_spike) {
    add_patch(&low, sheet(NULL, 0, 1, 0));
    add_patch(&high, tagged_sheet(NULL, 1.0 / 256, 1, 0.1, 0.1));
    add_patch(&high, tagged_sheet(NULL, 0, 1.0 / 256, 0.4, 0.2));
    const nrm_bake_report report = bake((nrm_bake_settings){.width = 256, .height = 4});
    cr_expect(report.missed_rays == 0 && fabs(report.distance - 0.15) < 1e-4);
    EXPECT_TAG(0.001, 0.2);
    expect_bake_error((nrm_bake_settings){.distance = 0.09}, NRM_IO_ERROR_CONTENT,
                      "all 4096 rays missed this mesh; try a greater distance");
}

Test(choice, a_mesh_that_is_inside_out_or_elsewhere_is_named_as_such) {
    add_patch(&low, sheet(NULL, 0, 1, 0));
    add_patch(&high, sheet(NULL, 0, 1, 7));
    expect_bake_error((nrm_bake_settings){0}, NRM_IO_ERROR_CONTENT, "in the same place");
    add_patch(&high, turned_over(sheet(NULL, 0, 1, 0)));
    expect_bake_error((nrm_bake_settings){0}, NRM_IO_ERROR_CONTENT, "inside out");
}

Test(choice, nothing_outside_a_cage_is_seen) {
    add_patch(&low, sheet(NULL, 0, 1, 0));
    add_patch(&cage, sheet(NULL, 0, 1, 0));
    cage.positions[5] = cage.positions[11] = 0.04;
    add_patch(&high, tagged_sheet(NULL, 0, 1, 0.02, 0.1));
    add_patch(&high, tagged_sheet(NULL, 0, 1, -0.2, 0.2));
    cr_expect(bake((nrm_bake_settings){.cage = &cage.model}).missed_rays == 0);
    EXPECT_TAG(0.4, 0.2);
    EXPECT_TAG(0.6, 0.1);
    cr_expect(bake((nrm_bake_settings){.cage = &cage.model, .distance = 0.1}).missed_rays == 2048);
}

Test(choice, a_cage_must_be_an_inflated_copy) {
    add_cube(&low, 1);
    add_cube(&high, 1);
    add_cube(&cage, 0.9);
    const nrm_bake_settings settings = {.cage = &cage.model};
    expect_bake_error(settings, NRM_IO_ERROR_CONTENT, "cage: 100% of the cage lies inside");
    add_cube(&cage, 1.1);
    expect_bake_error(settings, NRM_IO_ERROR_CONTENT,
                      "has 48 vertices and 12 faces, and the low mesh 24 and 6");
}

/* Each high part spreads over both low ones, and the second lies on top. */
static nrm_bake_report bake_parts(const char *const names[4], nrm_part_matching matching) {
    release_surface(&low);
    release_surface(&high);
    add_patch(&low, sheet(names[0], 0, 0.5, 0));
    add_patch(&low, sheet(names[1], 0.5, 1, 0));
    add_patch(&high, tagged_sheet(names[3], 0, 1, 0.02, 0.2));
    add_patch(&high, tagged_sheet(names[2], 0, 1, 0.01, 0.1));
    return bake((nrm_bake_settings){.matching = matching});
}

Test(choice, parts_are_matched_by_the_usual_suffixes) {
    static const char *const names[][4] = {
        {"arm_low", "leg_low", "arm_high", "leg_high"},
        {"Arm_LOW", "leg.lp", "arm_High_bolts", "leg-hi"},
        {"arm_low_Cube.001", "arm_lower_low", "arm_high.002", "arm_lower_high"},
        {"arm_low", "body", "arm_high", "sculpt"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        cr_expect(bake_parts(names[i], NRM_MATCH_AUTO).matched_parts == 2, "%s", names[i][0]);
        cr_expect(!warnings[0], "%s", warnings);
        EXPECT_TAG(0.25, 0.1);
        EXPECT_TAG(0.75, 0.2);
    }
    cr_expect(bake_parts(names[0], NRM_MATCH_NONE).matched_parts == 0);
    EXPECT_TAG(0.25, 0.2);
}

Test(choice, plain_names_are_matched_only_on_request) {
    static const char *const names[4] = {"arm", "leg", "arm", "leg"};
    cr_expect(bake_parts(names, NRM_MATCH_AUTO).matched_parts == 0 && !warnings[0]);
    cr_expect(bake_parts(names, NRM_MATCH_NAMES).matched_parts == 2);
    EXPECT_TAG(0.25, 0.1);
    add_patch(&high, tagged_sheet("floor", 0, 1, 0.03, 0.3));
    bake((nrm_bake_settings){.matching = NRM_MATCH_NAMES});
    expect_part(warnings, "left out, such as 'floor'");
    EXPECT_TAG(0.75, 0.2);
}

Test(choice, a_part_without_a_partner_is_named) {
    static const char *const names[4] = {"arm_low", "leg_low", "arm_high", "lge_high"};
    cr_expect(bake_parts(names, NRM_MATCH_AUTO).matched_parts == 0);
    expect_part(warnings, "'leg_low' has no partner in the high mesh, so no parts are matched");
    expect_bake_error((nrm_bake_settings){.matching = NRM_MATCH_NAMES}, NRM_IO_ERROR_CONTENT,
                      "low mesh: the part 'leg_low' has no partner");
}

/* Two sheets, each of which fills a tile of its own. */
static void add_layouts(double second_tile) {
    for (size_t i = 0; i < 2; i++) {
        const double left = 2 * (double)i;
        patch part = sheet("part", left, left + 1, 0);
        part.uv[0] = i ? second_tile : 0;
        add_patch(&low, part);
        add_patch(&high, tagged_sheet("part", left, left + 1, 0.01, i ? 0.2 : 0.1));
    }
}

Test(choice, materials_with_layouts_of_their_own_are_baked_one_at_a_time) {
    add_layouts(0);
    low.runs[0].material = "skin";
    low.runs[1].material = "wool";
    expect_bake_error((nrm_bake_settings){0}, NRM_IO_ERROR_CONTENT, "with --material 'wool'");
    expect_bake_error((nrm_bake_settings){.material = "silk"}, NRM_IO_ERROR_CONTENT,
                      "no face has the material 'silk'");
    cr_expect(bake((nrm_bake_settings){.material = "*"}).shared_texels > 0);
    EXPECT_TAG(0.5, 0.1);
    cr_expect(bake((nrm_bake_settings){.material = "wool"}).shared_texels == 0 && !warnings[0]);
    EXPECT_TAG(0.5, 0.2);

    nrm_model saved;
    const nrm_io_options options = {.with_materials = true};
    cr_assert(nrm_baked_write(&baked, (nrm_bake_files){.gltf = "low.glb"}, NULL, NULL) ==
              NRM_IO_OK);
    cr_assert(nrm_model_read("low.glb", &options, &saved, NULL) == NRM_IO_OK);
    cr_assert(saved.run_count == 2);
    for (size_t i = 0; i < 2; i++) {
        const nrm_material *material = nrm_material_of(&saved, &saved.runs[i]);
        cr_expect((material && material->normal_texture.bytes) == i);
    }
    nrm_model_release(&saved);
}

Test(choice, a_tile_is_baked_alone) {
    add_layouts(1);
    cr_expect(bake((nrm_bake_settings){.tile = 1002}).shared_texels == 0 && !warnings[0]);
    EXPECT_TAG(0.5, 0.2);
    expect_bake_error((nrm_bake_settings){.tile = 1011}, NRM_IO_ERROR_CONTENT, "lies in that tile");
}
