/* `normalis visible`, on a level that format version 1 stored: an L of three unit cubes at the
 * origin, and one cube apart at x = 9. */
#include "shell.h"

#define STORED "'" CASES_DIR "/../fuzz/seeds/two_rooms.level'"

SCRATCH_SUITE(visible);

Test(visible, prints_a_row_for_each_point_however_the_list_was_saved) {
    static const char *const lists[] = {
        "1.5 0.5 0.5\n0.5 0.5 1.5\n9.5 0.5 0.5\n5 0.5 0.5\n",
        "\xef\xbb\xbf# spawns\r\n1.5\t.5\t+5e-1 \r\n\r\n 0,5 0,5 1,5 # here\r\n9.5 .5 .5\r\n0 99 0",
    };
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        write_text("points", lists[i]);
        const outcome result =
            shell("normalis visible " STORED " --points %s", i ? "- < points" : "points");
        cr_expect(result.status == 0 && !*result.err, "%s", result.err);
        cr_expect_str_eq(result.out, "1101\n1101\n0011\n1111\n");
    }
    cr_expect_str_eq(shell("normalis visible " STORED " --points /dev/null").out, "");
}

Test(visible, names_what_is_wrong_and_prints_no_row) {
    write_text("short", "1 2 3\n1 2\n");
    write_text("words", "1 2 3\n\n1 y 3\n");
    write_text("mesh.obj", TRIANGLE);
    expect_complaint(shell("normalis visible " STORED " --points short"), 1,
                     "short: line 2: a point is three numbers");
    expect_complaint(shell("normalis visible " STORED " --points words"), 1,
                     "words: line 3: 'y' is not a number");
    expect_complaint(shell("normalis visible " STORED), 2, "--points");
    expect_complaint(shell("normalis visible mesh.obj --points short"), 1, "not a GLB file");
    cr_assert(shell("normalis normals mesh.obj -o mesh.glb").status == 0);
    expect_complaint(shell("normalis visible mesh.glb --points short"), 1, "no compiled level");
}
