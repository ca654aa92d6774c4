/* Finds the elements that are equal, or near, by hashing. */
#include "src/core/split/weld.h"

#include "kernels/vector.h"
#include "src/core/topology.h"

#define INLINE static inline __attribute__((always_inline))

/* A cell of the grid is this many tolerances wide, so a search spans two at most on each axis. */
#define CELL_TOLERANCES 3

INLINE uint64_t mix(uint64_t hash, uint64_t bits) {
    hash = (hash ^ bits ^ bits >> 32) * 0x9E3779B97F4A7C15U;
    return hash ^ hash >> 29;
}

typedef struct table {
    uint32_t *slots; /* NULL for want of memory */
    size_t mask;
    unsigned shift;
} table;

static table empty_table(nrm_arena *arena, size_t count) {
    unsigned bits = 1;
    while ((size_t)1 << bits < 3 * count && bits < 32) {
        bits++;
    }
    size_t size = (size_t)1 << bits;
    return (table){nrm_take_filled(arena, size, sizeof(uint32_t), 0xFF), size - 1, 64 - bits};
}

INLINE void find_equals(table known, const uint32_t keys[], size_t words, size_t count,
                        uint32_t firsts[]) {
    /* Hashing apart from probing lets the hashes overlap. */
    for (size_t i = 0; i < count; i++) {
        uint64_t hash = 0;
        for (size_t word = 0; word < words; word += 2) {
            const uint32_t *pair = keys + i * words + word;
            hash = mix(hash, pair[0] | (uint64_t)(word + 1 < words ? pair[1] : 0) << 32);
        }
        firsts[i] = (uint32_t)(hash >> known.shift);
    }
    for (size_t i = 0; i < count; i++) {
        const uint32_t *key = keys + i * words;
        size_t slot = firsts[i];
        uint32_t first;
        while ((first = known.slots[slot]) != NRM_NONE &&
               memcmp(key, keys + first * words, words * sizeof *key) != 0) {
            slot = (slot + 1) & known.mask;
        }
        firsts[i] = known.slots[slot] = first == NRM_NONE ? (uint32_t)i : first;
    }
}

bool nrm_weld_keys(nrm_arena *arena, const uint32_t keys[], size_t words, size_t count,
                   uint32_t firsts[]) {
    nrm_arena mark = *arena;
    table known = empty_table(arena, count);
    if (!known.slots) {
        return false;
    }
    if (words == 2) {
        find_equals(known, keys, 2, count, firsts);
    } else if (words == 3) {
        find_equals(known, keys, 3, count, firsts);
    } else {
        find_equals(known, keys, words, count, firsts);
    }
    nrm_arena_rewind(arena, &mark);
    return true;
}

/* The bits of each vector, which are equal when the vectors are. A number is `size` bytes. */
INLINE void write_keys(nrm_input vectors, size_t size, size_t count, size_t words,
                       uint32_t *restrict keys) {
    const char *components[3] = {vectors.x, vectors.y, vectors.z};
    uint64_t sign = (uint64_t)1 << (8 * size - 1);
    uint64_t exponent = size == sizeof(float) ? 0x7F800000U : 0x7FF0000000000000U;
    for (size_t i = 0; i < count; i++, keys += words) {
        bool is_finite = true;
        _Pragma("GCC unroll 3") for (size_t axis = 0; axis < 3; axis++) {
            uint64_t bits = 0;
            memcpy(&bits, components[axis] + i * vectors.stride, size);
            bits = bits == sign ? 0 : bits;
            is_finite &= (bits & exponent) != exponent;
            memcpy((char *)keys + axis * size, &bits, size);
        }
        if (__builtin_expect(!is_finite, 0)) {
            memset(keys, 0xFF, 3 * size);
            keys[2] = (uint32_t)i;
        }
    }
}

static bool weld_equal(nrm_arena *arena, const nrm_input *vectors, size_t count,
                       const uint32_t parts[], uint32_t firsts[]) {
    size_t words = 3 * nrm_format_size(vectors->format) / sizeof(uint32_t) + (parts != NULL);
    uint32_t *keys = nrm_take(arena, count, words * sizeof *keys);
    if (!keys) {
        return false;
    }
    if (vectors->format == NRM_FORMAT_F32) {
        write_keys(*vectors, sizeof(float), count, words, keys);
    } else {
        write_keys(*vectors, sizeof(double), count, words, keys);
    }
    for (size_t i = 0; parts && i < count; i++) {
        keys[i * words + words - 1] = parts[i];
    }
    return nrm_weld_keys(arena, keys, words, count, firsts);
}

/* The vectors that have joined no other, by their cells. They lie more than the tolerance apart, so
 * few fit in a cell, however many others crowd there. */
typedef struct grid {
    const nrm_input *vectors;
    const uint32_t *parts;
    double tolerance;
    table heads;
    uint32_t *links;
} grid;

/* Where numbers are coarser than cells, each is a cell of its own. */
static uint64_t cell_of(const grid *leaders, double coordinate) {
    double width = CELL_TOLERANCES * leaders->tolerance;
    if (fabs(coordinate) * 0x1p-52 < width) {
        return (uint64_t)(int64_t)floor(coordinate / width);
    }
    uint64_t bits;
    memcpy(&bits, &coordinate, sizeof bits);
    return bits;
}

static uint32_t *cell_head(const grid *leaders, uint32_t part, uint64_t x, uint64_t y, uint64_t z) {
    return &leaders->heads.slots[mix(mix(mix(mix(0, part), x), y), z) >> leaders->heads.shift];
}

static bool is_within(nrm_vector step, double tolerance) {
    if (nrm_largest_component(step) > tolerance) {
        return false;
    }
    step = nrm_divide(step, tolerance);
    return nrm_dot(step, step) <= 1;
}

/* The first leader within the tolerance of a vector; failing that, the vector becomes one. */
static uint32_t join_or_lead(const grid *leaders, uint32_t element, nrm_vector here) {
    uint32_t part = leaders->parts ? leaders->parts[element] : 0;
    double reach = leaders->tolerance;
    uint64_t x[2] = {cell_of(leaders, here.x - reach), cell_of(leaders, here.x + reach)};
    uint64_t y[2] = {cell_of(leaders, here.y - reach), cell_of(leaders, here.y + reach)};
    uint64_t z[2] = {cell_of(leaders, here.z - reach), cell_of(leaders, here.z + reach)};
    unsigned narrow = (x[0] == x[1]) + 2U * (y[0] == y[1]) + 4U * (z[0] == z[1]);
    uint32_t first = element;
    for (unsigned cell = 0; cell < 8; cell++) {
        uint32_t other =
            cell & narrow ? NRM_NONE
                          : *cell_head(leaders, part, x[cell & 1], y[cell >> 1 & 1], z[cell >> 2]);
        for (; other != NRM_NONE; other = leaders->links[other]) {
            if (other < first && (!leaders->parts || leaders->parts[other] == part) &&
                is_within(nrm_sub(nrm_read_vector(leaders->vectors, other), here), reach)) {
                first = other;
            }
        }
    }
    if (first == element) {
        uint32_t *head = cell_head(leaders, part, cell_of(leaders, here.x),
                                   cell_of(leaders, here.y), cell_of(leaders, here.z));
        leaders->links[element] = *head;
        *head = element;
    }
    return first;
}

/* Goes on from the equal vectors that `firsts` names. */
static bool weld_near(nrm_arena *arena, const nrm_input *vectors, size_t count,
                      const nrm_welding *welding, uint32_t firsts[]) {
    grid leaders = {vectors, welding->parts, welding->tolerance, empty_table(arena, count),
                    nrm_take(arena, count, sizeof(uint32_t))};
    if (!leaders.heads.slots || !leaders.links) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        nrm_vector here = nrm_read_vector(vectors, i);
        firsts[i] = firsts[i] == i && nrm_is_finite(here) ? join_or_lead(&leaders, i, here)
                                                          : firsts[firsts[i]];
    }
    return true;
}

bool nrm_weld_vectors(nrm_arena *arena, const nrm_input *vectors, size_t count,
                      const nrm_welding *welding, uint32_t firsts[]) {
    nrm_arena mark = *arena;
    bool done = weld_equal(arena, vectors, count, welding->parts, firsts);
    nrm_arena_rewind(arena, &mark);
    if (done && welding->tolerance > 0) {
        done = weld_near(arena, vectors, count, welding, firsts);
        nrm_arena_rewind(arena, &mark);
    }
    return done;
}
