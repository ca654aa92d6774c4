/* Drawing for the tests. */
#include "pictures.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

nrm_model model_of(const char *obj) {
    return load_text("model.obj", obj);
}

nrm_model torus(size_t side, double scale, double offset) {
    static double positions[LARGEST_TORUS * LARGEST_TORUS][3];
    static double uvs[LARGEST_TORUS * LARGEST_TORUS][2];
    static uint32_t indices[LARGEST_TORUS * LARGEST_TORUS][6];
    for (size_t i = 0; i < side * side; i++) {
        const size_t row = i / side;
        const double u = uvs[i][0] = (double)(i % side) / (double)side;
        const double v = uvs[i][1] = (double)row / (double)side;
        const double tube = 0.35 + 0.05 * sin(10 * M_PI * u);
        const double ring = 1 + tube * cos(2 * M_PI * v);
        positions[i][0] = offset + scale * ring * cos(2 * M_PI * u);
        positions[i][1] = offset + scale * ring * sin(2 * M_PI * u);
        positions[i][2] = offset + scale * tube * sin(2 * M_PI * v);
        const size_t next = row * side + (i + 1) % side;
        const size_t quad[4] = {i, next, (next + side) % (side * side), (i + side) % (side * side)};
        for (size_t corner = 0; corner < 6; corner++) {
            indices[i][corner] = (uint32_t)quad[(corner - corner / 3) % 4];
        }
    }
    return (nrm_model){.mesh = nrm_triangles(*indices, 2 * side * side, side * side),
                       .positions = *positions,
                       .uvs = {*uvs, side * side, NULL}};
}

nrm_view_options head_on(nrm_view_mode mode) {
    return (nrm_view_options){.mode = mode,
                              .camera = {.placement = NRM_PLACE_EYE_AND_TARGET,
                                         .eye = {0, 0, 2},
                                         .field_of_view = 90,
                                         .orthographic = true}};
}

rgb color_at(const picture *drawn, double x, double y) {
    return drawn->pixels[(size_t)((2 - y) * SIDE / 4)][(size_t)((2 + x) * SIDE / 4)];
}

static void note_warning(void *context, const char *message) {
    (void)context;
    (void)snprintf(warnings + strlen(warnings), sizeof warnings - strlen(warnings), "%s\n",
                   message);
}

picture draw(nrm_model model, nrm_view_options view) {
    return draw_on((nrm_options){0}, model, view);
}

picture draw_on(nrm_options threads, nrm_model model, nrm_view_options view) {
    picture drawn;
    nrm_image image;
    nrm_io_error error;
    view.width = view.height = SIDE;
    warnings[0] = '\0';
    const nrm_io_status status =
        nrm_view_draw(&model, &view, &(nrm_io_options){.warn = note_warning, .computing = threads},
                      &image, &drawn.report, &error);
    cr_assert(status == NRM_IO_OK, "%s", error.message);
    const uint8_t *sample = image.samples;
    for (size_t i = 0; i < (size_t)SIDE * SIDE; i++, sample += 3) {
        drawn.pixels[i / SIDE][i % SIDE] = (rgb){sample[0], sample[1], sample[2]};
    }
    nrm_image_release(&image);
    return drawn;
}

bool is_background(rgb color) {
    return color_difference(color, (rgb){28, 31, 38}) == 0;
}

bool is_green(rgb color) {
    return color.green > color.red + 60 && color.green > color.blue + 60;
}

bool is_red(rgb color) {
    return color.red > color.green + 60 && color.red > 2 * color.blue;
}

bool is_yellow(rgb color) {
    return color.red > color.blue + 80 && color.green > color.blue + 60;
}

bool is_magenta(rgb color) {
    return color.red > color.green + 30 && color.blue > color.green + 20;
}

size_t count_pixels(const picture *drawn, bool (*is_wanted)(rgb)) {
    size_t count = 0;
    for (size_t i = 0; i < (size_t)SIDE * SIDE; i++) {
        count += is_wanted(drawn->pixels[i / SIDE][i % SIDE]);
    }
    return count;
}

int color_difference(rgb a, rgb b) {
    return (int)fmax(abs(a.red - b.red), fmax(abs(a.green - b.green), abs(a.blue - b.blue)));
}

int picture_difference(const picture *a, const picture *b) {
    int worst = 0;
    for (size_t i = 0; i < (size_t)SIDE * SIDE; i++) {
        worst = (int)fmax(
            worst, color_difference(a->pixels[i / SIDE][i % SIDE], b->pixels[i / SIDE][i % SIDE]));
    }
    return worst;
}
