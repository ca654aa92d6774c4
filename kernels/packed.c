/* Packed elements one at a time, through the kernels' own encodings. */
#include "kernels/vector.h"

#define NRM_KERNEL_WIDTH 128
#define NRM_KERNEL_PRECISION 32
#include "kernels/wide/encoding.h"

static double clamped(double value, double limit) {
    return value < -limit ? -limit : value > limit ? limit : value;
}

/* The nearest that the format can hold. */
static nrm_vector fitted(nrm_format format, nrm_vector v) {
    if (nrm_is_octahedral(format)) {
        double largest = nrm_largest_component(v);
        return largest > 0 && (largest < 0x1p-60 || largest > 0x1p60) ? nrm_divide(v, largest) : v;
    }
    double limit = format == NRM_FORMAT_F16 ? NRM_HALF_MAX : 1;
    return (nrm_vector){clamped(v.x, limit), clamped(v.y, limit), clamped(v.z, limit)};
}

void nrm_pack_vector(const nrm_output *view, size_t index, nrm_vector value, double sign) {
    nrm_vector v = fitted(view->format, value);
    encoded bits = encode(view->format, (wide3){splat(v.x), splat(v.y), splat(v.z)}, splat(sign));
    nrm_write_bits(view, index, bits.low[0] | (uint64_t)bits.high[0] << 32);
}

nrm_vector nrm_unpack_vector(const nrm_input *view, size_t index) {
    uint64_t bits = nrm_read_bits(view, index);
    wide3 v = decode(view->format, (encoded){{(uint32_t)bits}, {(uint32_t)(bits >> 32)}});
    return (nrm_vector){v.x[0], v.y[0], v.z[0]};
}
