/* Colours to and from linear light. */
#include "srgb.h"

#include <math.h>

double nrm_srgb_to_linear(double value) {
    return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

double nrm_linear_to_srgb(double value) {
    return value <= 0.0031308 ? value * 12.92 : 1.055 * pow(value, 1 / 2.4) - 0.055;
}

/* A byte that has been through a linear float comes back exactly. */
static double to_srgb_or_byte(double value) {
    const double encoded = nrm_linear_to_srgb(value);
    const double byte = rint(255 * encoded) / 255;
    return fabs(encoded - byte) < 1e-7 ? byte : encoded;
}

/* Most colours were bytes once, so each of those gets a place to remember its power in. */
static void convert(double (*curve)(double), const double *from, double *to, size_t count) {
    struct {
        double from, to;
    } known[256] = {0};
    for (size_t i = 0; i < 4 * count; i++) {
        const double value = to[i] = from[i];
        if (i % 4 < 3 && value > 0) {
            const size_t place = value < 1 ? (size_t)(255 * value + 0.5) : 255;
            if (known[place].from != value) {
                known[place].from = value;
                known[place].to = curve(value);
            }
            to[i] = known[place].to;
        }
    }
}

void nrm_colors_to_linear(const double *from, double *to, size_t count) {
    convert(nrm_srgb_to_linear, from, to, count);
}

void nrm_colors_to_srgb(const double *from, double *to, size_t count) {
    convert(to_srgb_or_byte, from, to, count);
}
