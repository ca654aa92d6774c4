/* What the maps hold: samples, shared texels, padding, encodings and heights; and refusals. */
#include "baking.h"
#include "io/failing.h"

#include <stdlib.h>

BAKING_SUITE(maps);

Test(maps, a_texel_is_the_mean_of_its_samples) {
    add_patch(&low, sheet(NULL, 0, 1, 0));
    add_patch(&high, tagged_sheet(NULL, 0, 0.25, 0, 0.04));
    add_patch(&high, tagged_sheet(NULL, 0.25, 1, 0, 0));
    for (unsigned samples = 3; samples <= 4; samples++) {
        cr_expect(bake((nrm_bake_settings){.width = 1, .samples = samples}).rays ==
                  (size_t)samples * samples);
        EXPECT_TAG(0.5, 0.04 / samples);
    }
    bake((nrm_bake_settings){.width = 1, .samples = 1});
    EXPECT_TAG(0.5, 0);
}

/* The half at negative x comes first, and its UVs are the other's, mirrored and then moved. */
static nrm_bake_report bake_halves(double tiles, bool object_space) {
    patch mirrored = sheet(NULL, -1, 0, 0);
    mirrored.uv[0] = 1 + tiles;
    mirrored.span[0] = -1;
    add_patch(&low, mirrored);
    add_patch(&low, sheet(NULL, 0, 1, 0));
    add_patch(&high, tagged_sheet(NULL, -1, 0, 0, 0.2));
    add_patch(&high, tagged_sheet(NULL, 0, 1, 0, 0.1));
    const nrm_bake_report report = bake((nrm_bake_settings){.object_space = object_space});
    cr_expect(report.rays == 4096 && report.shared_texels == 1024 && !report.overlapping_texels);
    EXPECT_TAG(0.5, 0.1);
    return report;
}

Test(maps, of_stacked_halves_the_one_that_is_not_mirrored_is_baked) {
    cr_expect(bake_halves(0, false).mirrored_texels == 1024);
    expect_part(warnings, "low mesh: mirrored UVs overlap on 1024 texels (100%)");
}

Test(maps, a_half_that_is_offset_by_tiles_is_not_baked) {
    cr_expect(bake_halves(-3, true).offset_texels == 1024);
    expect_part(warnings, "in object space the rest will be wrong");
}

Test(maps, overlapping_uvs_are_reported) {
    patch second = sheet(NULL, 2, 2.5, 0);
    second.uv[0] = 0.25;
    add_patch(&low, sheet(NULL, 0, 0.5, 0));
    add_patch(&low, second);
    add_patch(&high, sheet(NULL, 0, 3, 0));
    cr_expect(bake((nrm_bake_settings){0}).overlapping_texels == 256);
    expect_part(warnings, "low mesh: UVs overlap on 256 texels (33.3%)");
}

Test(maps, padding_reaches_as_far_as_is_asked) {
    add_patch(&low, sheet(NULL, 0, 0.25, 0));
    add_patch(&high, tagged_sheet(NULL, 0, 1, 0.01, 0.1));
    const int paddings[][2] = {{NRM_BAKE_NO_PADDING, 8}, {3, 11}, {0, 32}};
    for (size_t i = 0; i < COUNT_OF(paddings); i++) {
        bake((nrm_bake_settings){.padding = paddings[i][0], .displacement = true});
        for (int x = 0; x < 32; x++) {
            EXPECT_TAG((x + 0.5) / 32, x < paddings[i][1] ? 0.1 : 0);
            const unsigned height = nrm_image_get(&baked.displacement, (size_t)x, 5, 0);
            cr_expect(x < paddings[i][1] ? height > 65000 : height == 32768);
        }
    }
}

Test(maps, every_encoding_holds_the_normal) {
    patch tilted = sheet(NULL, 0, 1, 0);
    tilted.normal = nrm_direction((nrm_vector){0.2, 0.4, 1});
    add_patch(&low, sheet(NULL, 0, 1, 0));
    add_patch(&high, tilted);
    for (unsigned i = 0; i < 16; i++) {
        const nrm_map_encoding encoding = {i & 1 ? 16 : 8, i & 2, i & 4, i & 8};
        bake((nrm_bake_settings){.width = 8, .encoding = encoding});
        cr_expect(baked.normals.bits == encoding.bits && baked.normals.channels == (i & 2 ? 2 : 3));
        const double green =
            2.0 * nrm_image_get(&baked.normals, 3, 3, 1) / nrm_image_white(&baked.normals) - 1;
        cr_expect(fabs(green - (i & 4 ? -1 : 1) * tilted.normal.y) < (i & 1 ? 4e-5 : 8e-3));
    }
}

Test(maps, stored_tangents_are_the_ones_used) {
    add_patch(&low, sheet(NULL, 0, 1, 0));
    add_patch(&high, tagged_sheet(NULL, 0, 1, 0, 0.3));
    low.model.tangents = (nrm_attribute){(double[]){0, 2, 0, -1}, 1, (uint32_t[4]){0}};
    bake((nrm_bake_settings){0});
    cr_expect(degrees_between(normal_at(0.5, 0.5), (nrm_vector){0, 0.3, sqrt(0.91)}) < 0.01);
}

Test(maps, the_displacement_range_is_found_or_given) {
    add_patch(&low, sheet(NULL, 0, 1, 0));
    add_patch(&high, sheet(NULL, 0, 0.5, -0.04321));
    add_patch(&high, sheet(NULL, 0.5, 1, 0.01));
    const nrm_bake_report found = bake((nrm_bake_settings){.displacement = true});
    cr_expect(fabs(found.displacement_range - 0.0433) < 1e-15 && !found.clipped_texels);
    const nrm_bake_report given =
        bake((nrm_bake_settings){.displacement = true, .displacement_range = 0.02});
    cr_expect(given.displacement_range == 0.02 && given.clipped_texels == 512);
    expect_part(warnings, "512 texels lie beyond the displacement range");
    cr_expect(nrm_image_get(&baked.displacement, 0, 0, 0) == 0);
    cr_expect(abs((int)nrm_image_get(&baked.displacement, 31, 0, 0) - 49151) <= 1);
}

static void run_backwards(void *context, size_t parts, nrm_task *task, void *task_context) {
    ++*(int *)context;
    while (parts--) {
        task(task_context, parts);
    }
}

/* Rays pass exactly through edges between facets, where the tree alone decides which is hit. */
Test(maps, any_threads_give_the_same_bytes) {
    patch grid = sheet(NULL, 0, 1, 0.01);
    grid.cells = 128;
    add_patch(&low, sheet(NULL, 0, 1, 0));
    add_patch(&high, grid);
    add_patch(&high, grid);
    for (size_t i = 0; i < high.model.normals.count; i++) {
        high.normals[3 * i] = sin((double)i);
    }
    int runs = 0;
    const nrm_options threads[] = {
        {.threads = 1}, {.threads = 2}, {.threads = 7}, {.scheduler = {run_backwards, &runs, 3}}};
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        nrm_baked_release(&baked);
        cr_assert(nrm_bake(&low.model, &high.model, &(nrm_bake_settings){.width = 64, .samples = 1},
                           &(nrm_io_options){.computing = threads[i]}, &baked, NULL) == NRM_IO_OK);
        const nrm_bake_files files = {.normals = i ? "other.png" : "first.png"};
        cr_assert(nrm_baked_write(&baked, files, NULL, NULL) == NRM_IO_OK);
        expect_same_bytes("first.png", files.normals);
    }
    cr_expect(runs > 0);
}

Test(maps, faces_that_are_degenerate_or_not_finite_do_no_harm) {
    add_patch(&low, sheet(NULL, 0, 0.5, 0));
    add_patch(&low, sheet(NULL, 0.5, 0.75, NAN));
    add_patch(&low, (patch){.uv = {0.75, 0}, .span = {0.25, 1}});
    add_patch(&low, (patch){.across = {1, 0, 0}, .uv = {NAN, INFINITY}});
    add_patch(&high, tagged_sheet(NULL, 0, 1, 0, 0.1));
    add_patch(&high, sheet(NULL, 0, 1, INFINITY));
    add_patch(&high, (patch){0});
    cr_expect(bake((nrm_bake_settings){.displacement = true}).missed_rays >= 1024);
    EXPECT_TAG(0.25, 0.1);
    EXPECT_TAG(0.6, 0);
}

Test(maps, useless_uvs_are_refused_in_plain_words) {
    add_patch(&low, (patch){.across = {1, 0, 0}, .along = {0, 1, 0}});
    add_patch(&high, sheet(NULL, 0, 1, 0));
    expect_bake_error((nrm_bake_settings){0}, NRM_IO_ERROR_CONTENT, "the UVs have no area");
    memcpy(low.uvs, (double[]){0, 0, 512, 0, 0, 512, 512, 512}, 8 * sizeof(double));
    expect_bake_error((nrm_bake_settings){0}, NRM_IO_ERROR_CONTENT, "the UVs repeat the image");
    low.model.uvs = (nrm_attribute){0};
    expect_bake_error((nrm_bake_settings){.low_name = "a.obj"}, NRM_IO_ERROR_CONTENT,
                      "a.obj: the mesh has no UVs");
}

Test(maps, bad_settings_are_refused) {
    add_patch(&low, sheet(NULL, 0, 1, 0));
    add_patch(&high, sheet(NULL, 0, 1, 0));
    const nrm_bake_settings bad[] = {{.samples = 17},
                                     {.padding = -2},
                                     {.distance = NAN},
                                     {.displacement_range = -1},
                                     {.matching = 3},
                                     {.convention = 2},
                                     {.encoding.bits = 12},
                                     {.object_space = true, .encoding.two_channels = true},
                                     {.cage = &low.model, .split_rays = true}};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        expect_bake_error(bad[i], NRM_IO_ERROR_ARGUMENT, "bake: ");
    }
    cr_expect(nrm_bake_check(&(nrm_bake_settings){.width = 40000}, (nrm_bake_files){0}, NULL));
    cr_expect(nrm_bake(NULL, &high.model, NULL, NULL, &baked, NULL) == NRM_IO_ERROR_ARGUMENT);
    cr_expect(nrm_baked_write(&baked, (nrm_bake_files){0}, NULL, NULL) == NRM_IO_ERROR_ARGUMENT);
}

Test(maps, any_allocation_may_fail) {
    add_patch(&low, sheet("a_low", 0, 0.5, 0));
    add_patch(&low, sheet("b_low", 0.5, 1, 0));
    add_patch(&high, sheet("a_high", 0, 1, 0));
    add_patch(&high, sheet("b_high", 0, 1, 0));
    high.model.normals = (nrm_attribute){0};
    high.model.cad = true;
    const nrm_bake_settings settings = {.width = 4, .displacement = true};
    const nrm_io_options alone = {.computing.threads = 1};
    const nrm_bake_files files = {"a.png", "b.png", NULL};
    long failing = 0;
    for (bool failed = true; failed;) {
        until_failure = ++failing;
        nrm_io_status status = nrm_bake(&low.model, &high.model, &settings, &alone, &baked, NULL);
        status = status ? status : nrm_baked_write(&baked, files, &alone, NULL);
        failed = until_failure <= 0;
        until_failure = 0;
        cr_assert(status == (failed ? NRM_IO_ERROR_MEMORY : NRM_IO_OK), "allocation %ld", failing);
        cr_assert(count_files() == (failed ? 0 : 2));
        nrm_baked_release(&baked);
    }
    cr_expect(failing > 40);
}

typedef struct watcher {
    double done, cancel_at;
    int calls;
} watcher;

static void watch(void *context, const char *stage, double done) {
    watcher *seen = context;
    if (strcmp(stage, "Baking") == 0) {
        cr_expect(done >= seen->done && done <= 1);
        seen->done = done;
        seen->calls++;
    }
}

static bool has_seen_enough(void *context) {
    return ((watcher *)context)->done >= ((watcher *)context)->cancel_at;
}

Test(maps, a_bake_shows_progress_and_can_be_cancelled) {
    add_patch(&low, sheet(NULL, 0, 1, 0));
    add_patch(&high, sheet(NULL, 0, 1, 0));
    const nrm_bake_settings settings = {.width = 64};
    watcher seen = {.cancel_at = 0.5};
    const nrm_io_options options = {
        .progress = watch, .cancelled = has_seen_enough, .context = &seen, .computing.threads = 1};
    cr_expect(nrm_bake(&low.model, &high.model, &settings, &options, &baked, NULL) ==
              NRM_IO_ERROR_SYSTEM);
    cr_expect(!baked.normals.samples);
    seen = (watcher){.cancel_at = 2};
    cr_expect(nrm_bake(&low.model, &high.model, &settings, &options, &baked, NULL) == NRM_IO_OK);
    cr_expect(seen.done == 1 && seen.calls > 10);
}
