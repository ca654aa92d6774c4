/* INSERTs: where they put a block's faces, and the limits on them. */
#include "drawings.h"

SCRATCH_SUITE(dxf_blocks);

#define TRIANGLE_BLOCK BLOCKS(BLOCK("T", FACE("")))

static void expect_placed(const char *tags, const char *positions, const char *faces) {
    const nrm_model model = load_drawing(tags);
    expect_positions(&model, positions);
    expect_faces(&model, faces);
}

Test(dxf_blocks, base_points_count_at_every_level) {
    expect_placed(BLOCKS(BLOCK("T", "10 1|" FACE("")) BLOCK("U", "20 5|" INSERT("t", "10 3|")))
                      ENTITIES(INSERT("U", "30 7|41 2|42 2|")),
                  "4 -10 7, 6 -10 7, 4 -8 7", "0 1 2");
}

Test(dxf_blocks, right_angles_are_exact) {
    const nrm_model model = load_drawing(TRIANGLE_BLOCK ENTITIES(INSERT("T", "50 -450|")));
    cr_expect(model.positions[3] == 0 && model.positions[4] == -1);
}

Test(dxf_blocks, a_mirror_keeps_faces_outward) {
    expect_placed(TRIANGLE_BLOCK ENTITIES(INSERT("T", "41 -1|")), "0 0 0, -1 0 0, 0 1 0", "0 2 1");
    expect_placed(TRIANGLE_BLOCK ENTITIES(INSERT("T", "43 -1|")), "0 0 0, 1 0 0, 0 1 0", "0 2 1");
    expect_placed(BLOCKS(BLOCK("T", FACE("")) BLOCK("U", INSERT("T", "42 -1|")))
                      ENTITIES(INSERT("U", "41 -1|")),
                  "0 0 0, -1 0 0, 0 -1 0", "0 1 2");
}

Test(dxf_blocks, an_array_is_rotated_but_not_scaled) {
    expect_placed(TRIANGLE_BLOCK ENTITIES(INSERT("T", "41 2|50 90|70 2|71 2|44 10|45 20|")),
                  "0 0 0, 0 2 0, -1 0 0, 0 10 0, 0 12 0, -1 10 0, "
                  "-20 0 0, -20 2 0, -21 0 0, -20 10 0, -20 12 0, -21 10 0",
                  "0 1 2, 3 4 5, 6 7 8, 9 10 11");
    expect_placed(TRIANGLE_BLOCK ENTITIES(INSERT("T", "41 0|70 0|71 5|")), "0 0 0, 1 0 0, 0 1 0",
                  "0 1 2");
}

Test(dxf_blocks, extrusion_follows_the_arbitrary_axis_algorithm) {
    expect_placed(TRIANGLE_BLOCK ENTITIES(INSERT("T", "10 5|30 2|230 -1|")),
                  "-5 0 -2, -6 0 -2, -5 1 -2", "0 1 2");
    expect_placed(TRIANGLE_BLOCK ENTITIES(INSERT("T", "30 2|210 3|220 0|230 0|")),
                  "2 0 0, 2 1 0, 2 0 1", "0 1 2");
    /* The x axis jumps where the direction leans by 1/64. */
    const nrm_model model = load_drawing(TRIANGLE_BLOCK ENTITIES(
        INSERT("T", "220 0.0156|") INSERT("T", "220 0.0157|") INSERT("T", "210 0.0157|")));
    cr_expect(model.positions[3] > 0.99 && model.positions[12] < -0.99 &&
              model.positions[22] > 0.99);
}

Test(dxf_blocks, layer_0_is_that_of_the_nearest_insert_that_has_one) {
    const nrm_model model = load_drawing(BLOCKS(BLOCK("T", FACE("8 0|") FACE("8 own|")) BLOCK(
        "U", INSERT("T", "8 0|") INSERT("T", "8 inner|")))
                                             ENTITIES(INSERT("U", "8 outer|") INSERT("T", "")));
    expect_objects(&model, "0 outer, 1 own, 2 inner, 3 own, 4 0, 5 own");
}

Test(dxf_blocks, the_model_space_may_be_a_block_and_blocks_may_come_last) {
    expect_placed(SECTION("ENTITIES", INSERT("T", "30 1|"))
                      BLOCKS(BLOCK("*MODEL_SPACE", FACE("")) BLOCK("T", FACE(""))),
                  "0 0 1, 1 0 1, 0 1 1, 0 0 0, 1 0 0, 0 1 0", "0 1 2, 3 4 5");
}

Test(dxf_blocks, absent_blocks_are_named) {
    expect_drawing_refused(BLOCKS("") ENTITIES(INSERT("T", "")),
                           "line 11: the block 'T' is not defined");
    load_drawing(ENTITIES(FACE("") INSERT("T", "")));
    expect_part(warnings, "1 INSERT of an absent block");
    load_drawing(BLOCKS(BLOCK("X", "70 4|1 other.dwg|")) ENTITIES(FACE("") INSERT("X", "")));
    expect_part(warnings, "1 external reference");
}

Test(dxf_blocks, cycles_are_refused) {
    expect_drawing_refused(BLOCKS(BLOCK("A", INSERT("B", "")) BLOCK("B", INSERT("a", "")))
                               ENTITIES(INSERT("A", "")),
                           "line 19: the block 'A' contains itself");
}

/* Block 0 holds `core`, and each further one inserts its predecessor `times`. */
static void write_tower(int height, int times, const char *core, const char *entities) {
    FILE *file = fopen("in.dxf", "w");
    print_tags(file, "0 SECTION|2 BLOCKS|" BLOCK("0", "%s"), core);
    for (int level = 1; level < height; level++) {
        print_tags(file, "0 BLOCK|2 %d|", level);
        for (int i = 0; i < times; i++) {
            print_tags(file, INSERT("%d", ""), level - 1);
        }
    }
    print_tags(file, "0 ENDSEC|" ENTITIES("%s" INSERT("%d", "")), entities, height - 1);
    cr_assert(fclose(file) == 0);
}

static void expect_limit(const char *words) {
    nrm_model model;
    nrm_io_error error;
    cr_expect(nrm_model_read("in.dxf", NULL, &model, &error) == NRM_IO_ERROR_CONTENT);
    expect_part(error.message, words);
}

Test(dxf_blocks, nesting_is_limited) {
    cap_resources(256, 10);
    write_tower(256, 1, FACE(""), "");
    cr_expect(load("in.dxf").mesh.face_count == 1);
    write_tower(257, 1, FACE(""), INSERT("200", ""));
    expect_limit("blocks are nested more than 256 deep");
    write_tower(20000, 1, FACE(""), "");
    expect_limit("blocks are nested more than 256 deep");
}

Test(dxf_blocks, bombs_are_refused_before_anything_is_made) {
    cap_resources(64, 5);
    write_tower(200, 10, FACE(""), "");
    expect_limit("inserting the block '7' passes the limit of 100 million copies");
    write_drawing(BLOCKS(BLOCK("T", FACE("") FACE("")))
                      ENTITIES(INSERT("T", "70 9000|71 9000|44 1|45 1|")));
    expect_limit("line 45: inserting the block 'T' passes the limit of 300 million corners");
    write_drawing(TRIANGLE_BLOCK ENTITIES(INSERT("T", "70 9e15|71 9e15|44 1|45 1|")));
    expect_limit("100 million copies");
}

Test(dxf_blocks, a_bomb_without_faces_costs_nothing) {
    cap_resources(64, 5);
    write_tower(200, 10, "0 LINE|", FACE(""));
    cr_expect(load("in.dxf").mesh.face_count == 1);
}

Test(dxf_blocks, many_blocks_and_layers_take_no_quadratic_time) {
    enum { COUNT = 20000 };
    FILE *file = fopen("in.dxf", "w");
    print_tags(file, "0 SECTION|2 BLOCKS|");
    for (int i = 0; i < COUNT; i++) {
        print_tags(file, BLOCK("%d", FACE("")), i);
    }
    print_tags(file, "0 ENDSEC|0 SECTION|2 ENTITIES|");
    for (int i = 0; i < COUNT; i++) {
        print_tags(file, INSERT("%d", "8 L%d|"), i, i);
    }
    print_tags(file, "0 ENDSEC|");
    cr_assert(fclose(file) == 0);
    cap_resources(1024, 20);
    const nrm_model model = load("in.dxf");
    cr_assert(model.run_count == COUNT);
    cr_expect_str_eq(model.runs[COUNT - 1].object, "L19999");
}
