/* Normals to and from the pixels of a map. */
#include "src/support/geometry.h"

#include <normalis/normal_map.h>

nrm_io_status nrm_normal_map_create(size_t width, size_t height, nrm_map_encoding encoding,
                                    nrm_image *map, nrm_io_error *error) {
    return nrm_image_create(width, height, encoding.two_channels ? 2 : 3,
                            encoding.bits ? encoding.bits : 8, map, error);
}

/* Between 0 and 1, and spread evenly over any patch of pixels: the steps are the reciprocals of the
 * plastic number, of its square and of the golden ratio, in 32-bit fractions. */
static double dither_offset(size_t x, size_t y, unsigned channel) {
    const uint32_t place =
        (uint32_t)(x * 0xc13fa9a9 + y * 0x91e10da6 + channel * (size_t)0x9e3779b9);
    return (place + 0.5) * 0x1p-32;
}

/* The map comes by value, or each store of a byte could change any of its fields. */
static inline void store(nrm_image map, nrm_map_encoding encoding, size_t x, size_t y,
                         const double *normals, size_t count) {
    const double step = 1.0 / nrm_image_white(&map);
    const double factors[3] = {0.5, encoding.green_down ? -0.5 : 0.5, 0.5};
    for (size_t i = 0; i < count; i++) {
        for (unsigned channel = 0; channel < 3 && channel < map.channels; channel++) {
            double value = normals[3 * i + channel] * factors[channel] + 0.5;
            if (encoding.dither) {
                value += (dither_offset(x + i, y, channel) - 0.5) * step;
            }
            nrm_image_set(&map, x + i, y, channel, nrm_image_quantize(&map, value));
        }
    }
}

void nrm_normal_map_set_row(const nrm_image *map, nrm_map_encoding encoding, size_t x, size_t y,
                            const double *normals, size_t count) {
    store(*map, encoding, x, y, normals, count);
}

void nrm_normal_map_set(const nrm_image *map, nrm_map_encoding encoding, size_t x, size_t y,
                        const double normal[3]) {
    store(*map, encoding, x, y, normal, 1);
}

static void decode(const nrm_image *map, nrm_map_encoding encoding, const double values[4],
                   double normal[3]) {
    nrm_vector n = {2 * values[0] - 1, 2 * values[1] - 1, 2 * values[2] - 1};
    if (encoding.green_down) {
        n.y = -n.y;
    }
    if (encoding.two_channels || map->channels == 2) {
        n.z = sqrt(nrm_larger(0, 1 - n.x * n.x - n.y * n.y));
    }
    const double length = nrm_length(n);
    nrm_set_xyz(normal, 0, length > 0 ? nrm_divide(n, length) : (nrm_vector){0, 0, 1});
}

void nrm_normal_map_get(const nrm_image *map, nrm_map_encoding encoding, size_t x, size_t y,
                        double normal[3]) {
    double values[4] = {0};
    for (unsigned channel = 0; channel < 3 && channel < map->channels; channel++) {
        values[channel] = (double)nrm_image_get(map, x, y, channel) / nrm_image_white(map);
    }
    decode(map, encoding, values, normal);
}

void nrm_normal_map_sample(const nrm_image *map, nrm_map_encoding encoding, double u, double v,
                           const nrm_wrap wrap[2], double normal[3]) {
    double values[4] = {0};
    nrm_texture_sample(map, u, v, wrap, values);
    decode(map, encoding, values, normal);
}
