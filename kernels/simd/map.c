/* Converts or transforms a range of an array of normals or tangents. */
#include "kernels/simd/finish.h"
#include "kernels/simd/names.h"

/* A result that is this much shorter than its terms has lost too many bits for the contract. */
#define CANCELLATION 0x1p-5

typedef PER_PRECISION(uint32_t, uint64_t) bit_lanes __attribute__((vector_size(sizeof(wide))));

/* ---- Reading ---- */

/* Reads `count` elements and nothing else. Spare lanes repeat the last. */
static __attribute__((noinline)) wide3 read_exactly(const nrm_input *view, size_t first,
                                                    size_t count) {
    if (nrm_is_packed(view->format)) {
        return KERNEL(unpack)(view, first, count);
    }
    nrm_input copy = *view;
    point points[LANES];
    UNROLL for (size_t lane = 0; lane < LANES; lane++) {
        points[lane] = read_point(&copy, first + (lane < count ? lane : count - 1));
    }
    return xyz_of(points);
}

static __attribute__((noinline)) wide read_signs(const nrm_tangent_input *view, size_t first,
                                                 size_t count) {
    nrm_tangent_input copy = *view;
    real signs[LANES] = {0};
    _Pragma("GCC unroll 1") for (size_t lane = 0; lane < count; lane++) {
        signs[lane] = (real)nrm_read_sign(&copy, first + lane);
    }
    return load(signs);
}

/* Reads one real past each element, which goes to `fourth`. */
INLINE wide3 read_points(nrm_input view, size_t first, wide *fourth) {
    point points[LANES];
    const char *source = (const char *)view.x + first * view.stride;
    UNROLL for (size_t lane = 0; lane < LANES; lane++, source += view.stride) {
        points[lane] = load_point(source);
    }
    wide components[4];
    points_to_lanes(points, components);
    *fourth = components[3];
    return (wide3){components[0], components[1], components[2]};
}

INLINE wide3 read_soa(nrm_input view, size_t first) {
    size_t offset = first * sizeof(real);
    return (wide3){load((const char *)view.x + offset), load((const char *)view.y + offset),
                   load((const char *)view.z + offset)};
}

/* +1 or -1, by the sign bit. */
INLINE wide sign_of(wide value) {
    return (wide)(((bit_lanes)value & (bit_lanes)splat(-0.0)) | (bit_lanes)splat(1));
}

/* ---- Computing ---- */

typedef struct wide_map {
    wide3 columns[3];
    wide3 floors; /* for each component: how long a result it calls for, to be trusted */
} wide_map;

INLINE wide_map widen(const nrm_linear_map *map) {
    double factor = __builtin_ldexp(1, -NRM_MAP_EXPONENT);
    wide_map result;
    wide floors[3];
    for (size_t i = 0; i < 3; i++) {
        nrm_vector column = map->columns[i];
        result.columns[i] =
            (wide3){splat(column.x * factor), splat(column.y * factor), splat(column.z * factor)};
        /* The second term stands for entries that underflow here. */
        floors[i] =
            splat(map->lengths[i] * factor * CANCELLATION + PER_PRECISION(0x1p-100, 0x1p-960));
    }
    result.floors = (wide3){floors[0], floors[1], floors[2]};
    return result;
}

INLINE wide3 transform(const wide_map *map, const writer *output, wide3 v, unsigned *doubtful) {
    wide3 sum = add(add(scale(map->columns[0], v.x), scale(map->columns[1], v.y)),
                    scale(map->columns[2], v.z));
    wide least = dot(map->floors, (wide3){absolute(v.x), absolute(v.y), absolute(v.z)});
    return normalize(output, sum, least, 1, doubtful);
}

/* Components below this go into the format as they are. */
INLINE double limit_of(nrm_format format) {
    if (!nrm_is_packed(format) || format == NRM_FORMAT_F16) {
        return format == NRM_FORMAT_F16 ? NRM_HALF_MAX : FLT_MAX;
    }
    return nrm_is_octahedral(format) ? 0x1p60 : 1 + 0x1p-20;
}

/* The lanes that cannot go into the format as they are. */
INLINE unsigned misfits(nrm_format format, wide3 v) {
    wide limit = splat(limit_of(format));
    mask fits = both(both(less(absolute(v.x), limit), less(absolute(v.y), limit)),
                     less(absolute(v.z), limit));
    if (nrm_is_octahedral(format)) {
        fits = both(fits, less(splat(0x1p-60), reach(v)));
    }
    return lanes_of(fits) ^ ALL_LANES;
}

/* The input may have been overwritten by now, so its lanes are passed. */
static __attribute__((noinline)) size_t redo(const nrm_mapping *mapping, size_t first,
                                             unsigned lanes, wide x, wide y, wide z, wide signs) {
    size_t undefined = 0;
    while (lanes) {
        size_t lane = take_lane(&lanes);
        undefined += nrm_map_carefully(mapping, first + lane,
                                       (nrm_vector){x[lane], y[lane], z[lane]}, signs[lane]);
    }
    return undefined;
}

/* What stays the same throughout a range. */
typedef struct pass {
    const nrm_mapping *mapping;
    nrm_input from;
    layout from_layout;
    writer output;
    bool tangents;
    bool signs_follow; /* the input is xyzw */
    bool transforms;
} pass;

/* `is_last`: the range ends with these lanes, and what follows it may not be read. */
INLINE wide3 read_vectors(const pass *now, size_t first, size_t count, bool is_last, wide *signs) {
    layout layout = is_last ? LAYOUT_OTHER : now->from_layout;
    wide fourth = splat(0);
    const char *packed = (const char *)now->from.x + first * 3 * sizeof(real);
    wide3 v = layout == LAYOUT_PACKED     ? load_packed(packed)
              : layout == LAYOUT_ADJACENT ? read_points(now->from, first, &fourth)
              : layout == LAYOUT_SOA      ? read_soa(now->from, first)
                                     : read_exactly(&now->mapping->from.directions, first, count);
    *signs = splat(0);
    if (now->tangents) {
        *signs = splat(now->mapping->sign) * (layout == LAYOUT_ADJACENT && now->signs_follow
                                                  ? sign_of(fourth)
                                                  : read_signs(&now->mapping->from, first, count));
    }
    return v;
}

INLINE size_t map_lanes(const pass *now, const wide_map *map, size_t first, size_t count,
                        bool is_last) {
    wide signs;
    wide3 v = read_vectors(now, first, count, is_last, &signs);
    unsigned doubtful = now->transforms ? 0 : misfits(now->output.view.format, v);
    wide3 result = now->transforms ? transform(map, &now->output, v, &doubtful) : v;
    if (now->tangents) {
        write_tangent_lanes(&now->mapping->to, result, signs, NULL, first, count);
    } else if (count == LANES) {
        write_consecutive(&now->output, result, first);
    } else {
        write_lanes(&now->output, result, NULL, first, count);
    }
    doubtful &= first_lanes(count);
    return __builtin_expect(doubtful, 0) ? redo(now->mapping, first, doubtful, v.x, v.y, v.z, signs)
                                         : 0;
}

/* Out of line, or the compiler would copy the loop for every combination of its tests. */
static __attribute__((noinline)) size_t map_any_lanes(const pass *now, const wide_map *map,
                                                      size_t first, size_t left) {
    return map_lanes(now, map, first, left < LANES ? left : LANES, left <= LANES);
}

/* The commonest call gets a loop of its own, in which the layouts are constants. It stops short of
 * the last lanes, and moves the range's beginning there. */
INLINE size_t transform_gapless(pass now, const wide_map *map, nrm_range *range) {
    now.from_layout = now.output.layout = LAYOUT_PACKED;
    now.transforms = true;
    now.tangents = false;
    size_t undefined = 0;
    for (; nrm_range_size(*range) > LANES; range->begin += LANES) {
        undefined += map_lanes(&now, map, range->begin, LANES, false);
    }
    return undefined;
}

size_t KERNEL(map)(const nrm_mapping *mapping, nrm_range range) {
    nrm_input from = mapping->from.directions;
    pass now = {.mapping = mapping,
                .from = from,
                .from_layout = layout_of(from),
                .output = writer_to(&mapping->to.directions),
                .tangents = mapping->sign != 0,
                .signs_follow = (uintptr_t)mapping->from.signs == (uintptr_t)from.z + sizeof(real),
                .transforms = mapping->map != NULL};
    wide_map map = mapping->map ? widen(mapping->map) : (wide_map){0};
    size_t undefined = 0;
    if (now.transforms && !now.tangents && now.from_layout == LAYOUT_PACKED &&
        now.output.layout == LAYOUT_PACKED) {
        undefined = transform_gapless(now, &map, &range);
    }
    for (size_t first = range.begin; first < range.end; first += LANES) {
        undefined += map_any_lanes(&now, &map, first, range.end - first);
    }
    return undefined;
}
