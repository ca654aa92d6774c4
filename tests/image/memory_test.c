/* Any allocation may fail. */
#include "io/failing.h"
#include "io/scratch.h"

#include <normalis/heightmap.h>

SCRATCH_SUITE(memory);

static const nrm_io_options one_thread = {.computing.threads = 1};

static nrm_io_status heights_to_object_space_map(void) {
    nrm_image heights;
    nrm_image map = {0};
    nrm_image object = {0};
    nrm_model model = {0};
    nrm_io_status status = nrm_heightmap_read("in.pgm", NRM_CHANNEL_GREY, NULL, &heights, NULL);
    const nrm_heightfield field = nrm_heightmap_field(&heights, false);
    const nrm_map_conversion conversion = {.model = &model, .to_object_space = true};
    status =
        status ? status : nrm_terrain_normal_map(&field, conversion.from, &one_thread, &map, NULL);
    status = status ? status : nrm_terrain_model(&field, true, &one_thread, &model, NULL);
    status =
        status ? status : nrm_normal_map_convert(&map, &conversion, &one_thread, &object, NULL);
    status = status ? status : nrm_image_write("out.png", &object, NULL, NULL);
    nrm_model_release(&model);
    nrm_image_release(&object);
    nrm_image_release(&map);
    nrm_image_release(&heights);
    return status;
}

Test(memory, every_failure_is_reported_and_leaves_no_file) {
    write_text("in.pgm", "P2 3 2 9  1 2 4  7 5 3");
    for (long failing = 1;; failing++) {
        until_failure = failing;
        const nrm_io_status status = heights_to_object_space_map();
        const bool failed = until_failure <= 0;
        until_failure = 0;
        cr_assert(status == (failed ? NRM_IO_ERROR_MEMORY : NRM_IO_OK), "allocation %ld", failing);
        cr_assert(count_files() == (failed ? 1 : 2));
        if (!failed) {
            cr_assert(failing > 15);
            return;
        }
    }
}
