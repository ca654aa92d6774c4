/* Where a mesh's UV triangles fall on an image, listed by bands of rows. */
#ifndef NORMALIS_IMAGE_FOOTPRINTS_H
#define NORMALIS_IMAGE_FOOTPRINTS_H

#include "src/io/call.h"

/* A triangle, or that part of it which lies in one tile of a repeating image. */
typedef struct footprint {
    double x[3], y[3]; /* in texels from the top left */
    double area;       /* doubled; negative unless the triangle is mirrored, since y runs down */
    uint32_t triangle;
    int32_t tile[2];
} footprint;

typedef struct footprint_bands {
    footprint *footprints; /* those with the better claim to a texel come first */
    size_t count;
    size_t rows, band_count;
    size_t *starts;    /* band_count + 1 places in `members` */
    uint32_t *members; /* the footprints that touch each band, ascending */
} footprint_bands;

/* Each band has `rows` rows. Release the result after an error too. */
bool nrm_list_footprints(io_call *call, const nrm_model *model, size_t width, size_t height,
                         size_t rows, footprint_bands *bands);
void nrm_release_footprints(footprint_bands *bands);

static inline double least_of_three(const double values[3]) {
    const double least = values[0] < values[1] ? values[0] : values[1];
    return least < values[2] ? least : values[2];
}

static inline double greatest_of_three(const double values[3]) {
    const double greatest = values[0] > values[1] ? values[0] : values[1];
    return greatest > values[2] ? greatest : values[2];
}

/* A whole number, brought into the range from `least` to `most`. */
static inline size_t clamp_place(double place, size_t least, size_t most) {
    return place > (double)least ? place < (double)most ? (size_t)place : most : least;
}

#endif
