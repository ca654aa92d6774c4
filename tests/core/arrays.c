/* Arrays of normals or tangents in any format and arrangement. */
#include "arrays.h"

#include <math.h>
#include <string.h>

enum { BLANK = 0xA5, INTERLEAVED_STRIDE = 37 };

bool is_octahedral(nrm_format format) {
    return format == NRM_FORMAT_OCT16 || format == NRM_FORMAT_OCT8;
}

bool has_sign_bits(nrm_format format) {
    return format == NRM_FORMAT_SNORM10 || format == NRM_FORMAT_UNORM10;
}

static size_t component_size(nrm_format format) {
    static const size_t sizes[] = {4, 8, 2, 2, 1, 4, 4, 2, 1};
    return sizes[format];
}

static size_t element_size(nrm_format format) {
    static const size_t sizes[] = {12, 24, 6, 6, 3, 4, 4, 4, 2};
    return sizes[format];
}

static bool is_one_piece(nrm_format format) {
    return is_octahedral(format) || has_sign_bits(format);
}

array array_create(nrm_format format, arrangement arrangement, bool signs, size_t count,
                   placement placement) {
    size_t sign_size = signs && !has_sign_bits(format) ? component_size(format) : 0;
    size_t size = element_size(format) + sign_size;
    size_t piece = is_one_piece(format) ? element_size(format) : component_size(format);
    size_t stride = arrangement == GAPLESS ? size
                    : arrangement == SPLIT ? piece
                                           : INTERLEAVED_STRIDE;
    size_t pieces = is_one_piece(format) ? 1 : 3;
    size_t total = arrangement == SPLIT ? count * piece * (pieces + (sign_size > 0))
                                        : (count - 1) * stride + size;
    array made = {.memory = buffer_create(total, placement), .count = count};
    char *first = memset(made.memory.bytes, BLANK, total);
    size_t given = arrangement == GAPLESS ? 0 : stride;
    made.to = signs ? nrm_tangent_output_strided(first, given, format)
                    : (nrm_tangent_output){nrm_output_strided(first, given, format), NULL};
    nrm_output *view = &made.to.directions;
    if (arrangement == SPLIT) {
        view->y = first + (pieces > 1 ? count * piece : 0);
        view->z = first + (pieces - 1) * count * piece;
        made.to.signs = sign_size ? first + pieces * count * piece : NULL;
    }
    made.from = (nrm_tangent_input){{view->x, view->y, view->z, stride, format}, made.to.signs};
    return made;
}

void array_destroy(array *array) {
    nrm_output view = array->to.directions;
    size_t piece =
        is_one_piece(view.format) ? element_size(view.format) : component_size(view.format);
    for (size_t offset = 0; offset < array->count * view.stride; offset += view.stride) {
        memset((char *)view.x + offset, BLANK, piece);
        memset((char *)view.y + offset, BLANK, piece);
        memset((char *)view.z + offset, BLANK, piece);
        if (array->to.signs) {
            memset((char *)array->to.signs + offset, BLANK, component_size(view.format));
        }
    }
    for (size_t i = 0; i < array->memory.size; i++) {
        REQUIRE((uint8_t)array->memory.bytes[i] == BLANK, "format %d: byte %zu of a gap changed",
                view.format, i);
    }
    buffer_destroy(&array->memory);
}

double alternating_sign(size_t index) {
    return index / 3 % 2 ? -1 : 1;
}

array array_of(const point *vectors, nrm_format format, bool signs, size_t count) {
    array made = array_create(format, GAPLESS, signs, count, BEFORE_GUARD);
    size_t width = signs ? 4 : 3;
    for (size_t i = 0; i < count * width; i++) {
        double value = i % width < 3 ? vectors[i / width].xyz[i % width] : alternating_sign(i / 4);
        if (format == NRM_FORMAT_F64) {
            ((double *)made.memory.bytes)[i] = value;
        } else {
            ((float *)made.memory.bytes)[i] = (float)value;
        }
    }
    return made;
}

double half_value(uint16_t bits) {
    int exponent = bits >> 10 & 31;
    int fraction = bits & 1023;
    double magnitude = exponent == 31 ? (fraction ? NAN : INFINITY)
                       : exponent     ? ldexp(1024 + fraction, exponent - 25)
                                      : ldexp(fraction, -24);
    return bits >> 15 ? -magnitude : magnitude;
}

static double snorm_value(uint64_t field, unsigned bits) {
    double half = (double)(1U << (bits - 1));
    double value = (double)(field % (1U << bits));
    return fmax((value < half ? value : value - 2 * half) / (half - 1), -1);
}

/* `field` counts the parts of a 10-10-10-2. */
static double read_component(nrm_format format, const void *first, size_t offset, unsigned field) {
    union {
        uint64_t bits;
        float f32;
        double f64;
    } stored = {0};
    memcpy(&stored, (const char *)first + offset, component_size(format));
    uint64_t part = stored.bits >> 10 * field & 1023;
    switch (format) {
    case NRM_FORMAT_F32:
        return stored.f32;
    case NRM_FORMAT_F64:
        return stored.f64;
    case NRM_FORMAT_F16:
        return half_value((uint16_t)stored.bits);
    case NRM_FORMAT_SNORM10:
        return snorm_value(part, field < 3 ? 10 : 2);
    case NRM_FORMAT_UNORM10:
        return (double)part / (field < 3 ? 1023 : 3) * 2 - 1;
    default:
        return snorm_value(stored.bits, 8 * (unsigned)component_size(format));
    }
}

static point array_components(const array *array, size_t index) {
    nrm_input view = array->from.directions;
    size_t offset = index * view.stride;
    double x = read_component(view.format, view.x, offset, 0);
    if (is_octahedral(view.format)) {
        return (point){
            {x, read_component(view.format, view.x, offset + component_size(view.format), 1), 0}};
    }
    return (point){{x, read_component(view.format, view.y, offset, 1),
                    read_component(view.format, view.z, offset, 2)}};
}

static point unit(point a) {
    double length = point_length(a);
    return (point){{a.xyz[0] / length, a.xyz[1] / length, a.xyz[2] / length}};
}

point array_vector(const array *array, size_t index) {
    point stored = array_components(array, index);
    if (!is_octahedral(array->from.directions.format)) {
        return stored;
    }
    double u = stored.xyz[0];
    double v = stored.xyz[1];
    double z = 1 - fabs(u) - fabs(v);
    return unit(z < 0 ? (point){{copysign(1 - fabs(v), u), copysign(1 - fabs(u), v), z}}
                      : (point){{u, v, z}});
}

double array_fourth(const array *array, size_t index) {
    nrm_input view = array->from.directions;
    const void *first = has_sign_bits(view.format) ? view.x : array->from.signs;
    return first ? read_component(view.format, first, index * view.stride, 3) : 0;
}

double format_error(nrm_format format) {
    static const double errors[] = {1e-7,   2e-16,  4.3e-4, 2.7e-5, 6.9e-3,
                                    1.7e-3, 1.7e-3, 6.6e-5, 1.7e-2};
    return errors[format];
}

point random_direction(uint64_t *seed) {
    double z = random_between(seed, -1, 1);
    double turn = random_between(seed, 0, 2 * M_PI);
    return (point){{sqrt(1 - z * z) * cos(turn), sqrt(1 - z * z) * sin(turn), z}};
}

double angle_apart(point a, point b) {
    double chord = point_distance(unit(a), unit(b));
    return chord < 2 ? 2 * asin(chord / 2) : M_PI;
}

bool points_equal(point a, point b) {
    return a.xyz[0] == b.xyz[0] && a.xyz[1] == b.xyz[1] && a.xyz[2] == b.xyz[2];
}
