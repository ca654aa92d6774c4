/* Arrays of normals or tangents in any format and arrangement, and the formats' definitions in
 * plain arithmetic that shares nothing with the library. */
#ifndef NORMALIS_TESTS_CORE_ARRAYS_H
#define NORMALIS_TESTS_CORE_ARRAYS_H

#include "checks.h"

#include <normalis/transform.h>

#define EACH_FORMAT(format) for (nrm_format format = 0; (format) <= NRM_FORMAT_OCT8; (format)++)
#define EACH_PACKED(format)                                                                        \
    for (nrm_format format = NRM_FORMAT_F16; (format) <= NRM_FORMAT_OCT8; (format)++)
#define EACH_ISA(isa)                                                                              \
    for (nrm_isa isa = NRM_ISA_REFERENCE; (isa) <= NRM_ISA_NEON; (isa)++)                          \
        if (nrm_isa_available(isa))

typedef enum arrangement { GAPLESS, INTERLEAVED, SPLIT, ARRANGEMENT_COUNT } arrangement;

/* It lies against a guard page. An interleaved one has a stride of 37 in every format. */
typedef struct array {
    buffer memory;
    nrm_tangent_output to;
    nrm_tangent_input from;
    size_t count;
} array;

array array_create(nrm_format format, arrangement arrangement, bool signs, size_t count,
                   placement placement);

/* Requires that no byte but those of the elements has changed. */
void array_destroy(array *array);

/* An array of f32 or f64, whose signs alternate in threes from +1. */
array array_of(const point *vectors, nrm_format format, bool signs, size_t count);
double alternating_sign(size_t index);

bool is_octahedral(nrm_format format);
bool has_sign_bits(nrm_format format);
double half_value(uint16_t bits);

/* What a GPU would read. The fourth component is 0 where there is none. */
point array_vector(const array *array, size_t index);
double array_fourth(const array *array, size_t index);

/* The worst angle, in radians, between a unit vector and what the format makes of it. */
double format_error(nrm_format format);

point random_direction(uint64_t *seed);
double angle_apart(point a, point b);
bool points_equal(point a, point b);

#endif
