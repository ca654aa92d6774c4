/* The rasteriser's own promises: its fill rule, its depth test, and its bytes on any threads. */
#include "pictures.h"
#include "src/raster/cover.h"
#include "src/raster/raster.h"

#include <stdlib.h>

SCRATCH_SUITE(raster);

enum { WIDTH = 24, ROWS = 8, PIXEL = 1 << SUBPIXEL_BITS, SAMPLES = WIDTH * ROWS * SAMPLE_COUNT };

static void count_cover(screen_point a, screen_point b, screen_point c, int counts[SAMPLES]) {
    pixel_samples pixels[WIDTH * ROWS] = {0};
    nrm_cover(&(band){pixels, WIDTH, 0, ROWS}, a, b, c, 1);
    for (size_t i = 0; i < SAMPLES; i++) {
        counts[i] += (int)pixels[i / SAMPLE_COUNT].owners[i % SAMPLE_COUNT];
    }
}

/* The hub stands on a sample, and the spokes run through others, so ties abound. */
Test(raster, a_fan_of_any_size_covers_each_sample_once) {
    static const int spokes[][2] = {{1, 0},  {2, 1},  {1, 1},   {1, 3},  {0, 1},  {-1, 1},
                                    {-3, 1}, {-1, 0}, {-1, -1}, {0, -1}, {1, -2}, {1, -1}};
    unsigned seed = 1;
    for (int trial = 0; trial < 60; trial++) {
        const int sample = trial % SAMPLE_COUNT;
        const screen_point hub = {rand_r(&seed) % WIDTH * PIXEL + sample_x[sample] * 16,
                                  rand_r(&seed) % ROWS * PIXEL + sample_y[sample] * 16, 1};
        const int reach = (trial % 2 ? 40 : NRM_IMAGE_MAX_SIDE / 6) * PIXEL;
        screen_point rim[COUNT_OF(spokes)];
        for (size_t i = 0; i < COUNT_OF(spokes); i++) {
            const int jitter = trial % 3 ? 0 : rand_r(&seed) % 999;
            rim[i] = (screen_point){hub.x + reach * spokes[i][0] + jitter,
                                    hub.y + reach * spokes[i][1], 1};
        }
        int counts[SAMPLES] = {0};
        for (size_t i = 0; i < COUNT_OF(rim); i++) {
            const screen_point next = rim[(i + 1) % COUNT_OF(rim)];
            count_cover(hub, i % 2 ? next : rim[i], i % 2 ? rim[i] : next, counts);
        }
        size_t wrong = 0;
        for (size_t i = 0; i < SAMPLES; i++) {
            wrong += counts[i] != 1;
        }
        cr_assert(wrong == 0, "%zu samples in trial %d", wrong, trial);
    }
}

Test(raster, edges_are_antialiased_and_keep_the_area) {
    const picture drawn = draw(model_of("v -1.5 -1.3 0\nv 1.7 -0.9 0\nv 0.2 1.6 0\nf 1 2 3\n"),
                               head_on(NRM_VIEW_NORMALS));
    double area = 0;
    bool seen[9] = {0};
    for (size_t i = 0; i < (size_t)SIDE * SIDE; i++) {
        const int blue = drawn.pixels[i / SIDE][i % SIDE].blue;
        const double coverage = (blue - 38) / (255.0 - 38);
        area += coverage * 16 / SIDE / SIDE;
        seen[lround(8 * coverage)] = true;
    }
    cr_expect(fabs(area - (3.2 * 2.9 - 0.4 * 1.7) / 2) < 0.01, "%g", area);
    cr_expect(!memchr(seen, false, sizeof seen));
}

Test(raster, crossing_faces_hide_each_other_in_either_order) {
#define CROSSING "v -1 -1 -1\nv 1 -1 1\nv 1 1 1\nv -1 1 -1\n" SQUARE_VERTICES
    const picture one =
        draw(model_of(CROSSING "f 1 2 3 4\nf 5 6 7 8\n"), head_on(NRM_VIEW_NORMALS));
    const picture other =
        draw(model_of(CROSSING "f 5 6 7 8\nf 1 2 3 4\n"), head_on(NRM_VIEW_NORMALS));
    cr_expect(color_difference(color_at(&one, -0.05, 0.3), (rgb){128, 128, 255}) == 0);
    cr_expect(color_difference(color_at(&one, 0.05, 0.3), (rgb){37, 128, 218}) == 0);
    cr_expect(picture_difference(&one, &other) == 0);
}

Test(raster, a_front_hides_a_back_in_the_same_place) {
    const nrm_model both =
        model_of("v 0 0 0\nv 3 1 0\nv 1 2 1\nv 0 0 0\nv 3 1 0\nv 1 2 1\nf 5 4 6\nf 1 2 3\n");
    for (int turn = 0; turn < 16; turn++) {
        const nrm_camera orbit = {NRM_PLACE_ORBIT, turn * 45, 10, .orthographic = turn >= 8};
        const picture drawn = draw(both, (nrm_view_options){NRM_VIEW_FAULTS, .camera = orbit});
        cr_expect(count_pixels(&drawn, is_magenta) == 0 &&
                  count_pixels(&drawn, is_background) < (size_t)SIDE * SIDE);
    }
}

static void run_backwards(void *context, size_t parts, nrm_task *task, void *task_context) {
    (void)context;
    while (parts--) {
        task(task_context, parts);
    }
}

Test(raster, the_bytes_do_not_depend_on_the_threads) {
    const nrm_model dense = torus(LARGEST_TORUS, 1, 0);
    const nrm_view_options view = {NRM_VIEW_FACE_LINES, .most_lines = 300};
    const picture alone = draw_on((nrm_options){.threads = 1}, dense, view);
    const picture shared = draw_on((nrm_options){.threads = 3}, dense, view);
    const picture backwards =
        draw_on((nrm_options){.scheduler = {run_backwards, NULL, 7}}, dense, view);
    cr_expect(count_pixels(&alone, is_red) > 20);
    cr_expect(picture_difference(&alone, &shared) == 0 &&
              picture_difference(&alone, &backwards) == 0);
}

Test(raster, only_the_triangles_of_the_ranges_are_drawn) {
    float positions[] = {-1, -1, 0, 0, -1, 0, 0, 1, 0, -1, 1, 0, 1, -1, 0, 1, 1, 0};
    float normals[COUNT_OF(positions)] = {0};
    uint32_t indices[] = {0, 1, 2, 0, 2, 3, 1, 4, 5, 1, 5, 2};
    const scene world = {.scale = 1,
                         .vertex_count = 6,
                         .positions = positions,
                         .normals = normals,
                         .triangle_count = 4,
                         .indices = indices,
                         .ranges = &(scene_range){.first = 2, .count = 2},
                         .range_count = 1};
    const camera view = {
        2, 1, {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, .distance = 1, .slope = 0.4, .near = 0.1};
    uint8_t pixels[6];
    cr_assert(
        nrm_rasterize(&(io_call){0}, &(drawing){&world, .look = LOOK_NORMALS}, &view, pixels));
    cr_expect(memcmp(pixels, (uint8_t[]){28, 31, 38, 128, 128, 128}, sizeof pixels) == 0);
}
