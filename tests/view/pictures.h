/* Small models, and ways to ask what a picture of one shows. */
#ifndef NORMALIS_TESTS_PICTURES_H
#define NORMALIS_TESTS_PICTURES_H

#include "io/scratch.h"

#include <normalis/view.h>

enum { SIDE = 96 };

/* It faces +z. */
#define SQUARE_VERTICES "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\n"
#define SQUARE SQUARE_VERTICES "f 1 2 3 4\n"
#define SQUARE_UVS "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
#define MAPPED_SQUARE SQUARE_VERTICES SQUARE_UVS "f 1/1 2/2 3/3 4/4\n"

typedef struct rgb {
    int red, green, blue;
} rgb;

typedef struct picture {
    rgb pixels[SIDE][SIDE]; /* by row */
    nrm_view_report report;
} picture;

nrm_model model_of(const char *obj);

/* A closed, bumpy torus of 2 * side * side triangles with UVs, valid until the next call. */
enum { LARGEST_TORUS = 190 };
nrm_model torus(size_t side, double scale, double offset);

/* An orthographic view from +z, which shows x and y from -2 to 2. */
nrm_view_options head_on(nrm_view_mode mode);
rgb color_at(const picture *drawn, double x, double y);

/* Draws at SIDE x SIDE, and fails the test on an error. Warnings go to `warnings`. */
picture draw(nrm_model model, nrm_view_options view);
picture draw_on(nrm_options threads, nrm_model model, nrm_view_options view);

bool is_background(rgb color);
bool is_green(rgb color);
bool is_red(rgb color);
bool is_yellow(rgb color);
bool is_magenta(rgb color);
size_t count_pixels(const picture *drawn, bool (*is_wanted)(rgb));

/* The largest in any channel. */
int color_difference(rgb a, rgb b);
int picture_difference(const picture *a, const picture *b);

#endif
