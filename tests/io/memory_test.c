/* Any allocation may fail. */
#include "failing.h"
#include "scratch.h"

#include <unistd.h>

SCRATCH_SUITE(memory);

static void fail_each_allocation(const char *input, const char *output) {
    for (long failing = 1;; failing++) {
        nrm_model model;
        until_failure = failing;
        nrm_io_status status = nrm_model_read(input, NULL, &model, NULL);
        if (status == NRM_IO_OK) {
            model.reversed = (const bool[8]){true, false, true, true};
            status = nrm_model_write(output, &model, NULL, NULL);
        }
        nrm_model_release(&model);
        const bool failed = until_failure <= 0;
        until_failure = 0;
        cr_assert(status == (failed ? NRM_IO_ERROR_MEMORY : NRM_IO_OK), "allocation %ld", failing);
        cr_assert(failed == (access(output, F_OK) != 0));
        if (!failed) {
            cr_assert(failing > 10);
            return;
        }
    }
}

Test(memory, every_failure_is_reported_and_leaves_no_file) {
    write_text("in.obj", "o a\n" TRIANGLE "v 1 1 0 1 0 0\nv 2 2 0\nvt 0 0\nvt 1 1\nvn 0 0 1\n"
                         "vn 0 1 0\n"
                         "f 1/1/1 2/1/1 3/1/1 4/1/1\nf 1/2/2 2/2 3/2\nf 1 2 5\n");
    fail_each_allocation("in.obj", "between.ply");
    fail_each_allocation("between.ply", "out.obj");
    fail_each_allocation("between.ply", "again.ply");
    fail_each_allocation("in.obj", "again.obj");
    fail_each_allocation("in.obj", "between.off");
    fail_each_allocation("between.off", "again.off");
    fail_each_allocation("in.obj", "between.stl");
    fail_each_allocation("between.stl", "again.stl");
    cr_expect(count_files() == 9);
}

Test(memory, every_failure_in_a_dxf_is_reported) {
    fail_each_allocation(CASES_DIR "/dxf_insert_nested_scaled_rotated.dxf", "between.obj");
    fail_each_allocation("between.obj", "new.dxf");
    fail_each_allocation("new.dxf", "again.dxf");
}
