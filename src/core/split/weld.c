/* Finds the elements that are equal, or near, by hashing. */
#include "src/core/split/weld.h"

#include "kernels/vector.h"
#include "src/core/topology.h"

#define INLINE static inline __attribute__((always_inline))

/* A cell of the grid is this many tolerances wide, so a search spans two at most on each axis. */
#define CELL_TOLERANCES 3

/* Leaders that are quicker to try in turn than to find by their cells. */
#define TINY_PART 32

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
    while ((size_t)1 << bits < 2 * count && bits < 32) {
        bits++;
    }
    size_t size = (size_t)1 << bits;
    return (table){nrm_take_filled(arena, size, sizeof(uint32_t), 0xFF), size - 1, 64 - bits};
}

/* What is to be welded: keys of `words` numbers, or else vectors with any parts. */
typedef struct elements {
    const uint32_t *keys;
    size_t words;
    nrm_input vectors;
    size_t size; /* of a vector's number */
    const uint32_t *parts;
} elements;

/* Bits that are equal when the numbers are. */
INLINE uint64_t component_bits(elements all, size_t i, size_t axis) {
    const char *components[3] = {all.vectors.x, all.vectors.y, all.vectors.z};
    uint64_t bits = 0;
    memcpy(&bits, components[axis] + i * all.vectors.stride, all.size);
    return bits == (uint64_t)1 << (8 * all.size - 1) ? 0 : bits;
}

INLINE uint64_t hash_of(elements all, size_t i, bool *is_finite) {
    uint64_t exponent = all.size == sizeof(float) ? 0x7F800000U : 0x7FF0000000000000U;
    uint64_t hash = all.parts ? mix(0, all.parts[i]) : 0;
    *is_finite = true;
    for (size_t word = 0; word < all.words; word += 2) {
        const uint32_t *pair = all.keys + i * all.words + word;
        hash = mix(hash, pair[0] | (uint64_t)(word + 1 < all.words ? pair[1] : 0) << 32);
    }
    for (size_t axis = 0; all.size && axis < 3; axis++) {
        uint64_t bits = component_bits(all, i, axis);
        *is_finite &= (bits & exponent) != exponent;
        hash = mix(hash, bits);
    }
    return hash;
}

INLINE bool are_equal(elements all, size_t a, size_t b) {
    uint64_t difference = all.parts ? all.parts[a] ^ all.parts[b] : 0;
    for (size_t word = 0; word < all.words; word++) {
        difference |= all.keys[a * all.words + word] ^ all.keys[b * all.words + word];
    }
    for (size_t axis = 0; all.size && axis < 3; axis++) {
        difference |= component_bits(all, a, axis) ^ component_bits(all, b, axis);
    }
    return difference == 0;
}

/* A slot's low bits number an element. Any others hold
 * more of its hash, so that hardly any unequal element is fetched to be compared. */
INLINE uint32_t first_equal(table known, elements all, uint32_t element, uint64_t hash) {
    uint32_t tags = (uint32_t)~known.mask;
    uint32_t tag = (uint32_t)hash & tags;
    for (size_t slot = hash >> known.shift;; slot = (slot + 1) & known.mask) {
        uint32_t held = known.slots[slot];
        if (held == NRM_NONE) {
            known.slots[slot] = tag | element;
            return element;
        }
        if ((held & tags) == tag && are_equal(all, element, held & ~tags)) {
            return held & ~tags;
        }
    }
}

/* Hashing a batch before probing lets its slots be fetched meanwhile. */
INLINE bool find_equals(nrm_arena *arena, elements all, size_t count, uint32_t firsts[]) {
    enum { BATCH = 64 };
    nrm_arena mark = *arena;
    table known = empty_table(arena, count);
    for (size_t begin = 0; known.slots && begin < count; begin += BATCH) {
        size_t size = count - begin < BATCH ? count - begin : BATCH;
        uint64_t hashes[BATCH];
        bool finite[BATCH];
        for (size_t i = 0; i < size; i++) {
            hashes[i] = hash_of(all, begin + i, &finite[i]);
            __builtin_prefetch(&known.slots[hashes[i] >> known.shift]);
        }
        for (size_t i = 0; i < size; i++) {
            uint32_t element = (uint32_t)(begin + i);
            firsts[element] = finite[i] ? first_equal(known, all, element, hashes[i]) : element;
        }
    }
    nrm_arena_rewind(arena, &mark);
    return known.slots != NULL;
}

bool nrm_weld_keys(nrm_arena *arena, const uint32_t keys[], size_t words, size_t count,
                   uint32_t firsts[]) {
    if (words == 2) {
        return find_equals(arena, (elements){.keys = keys, .words = 2}, count, firsts);
    }
    return words == 3 ? find_equals(arena, (elements){.keys = keys, .words = 3}, count, firsts)
                      : find_equals(arena, (elements){.keys = keys, .words = words}, count, firsts);
}

static bool weld_equal(nrm_arena *arena, const nrm_input *vectors, size_t count,
                       const uint32_t parts[], uint32_t firsts[]) {
    elements floats = {.vectors = *vectors, .size = sizeof(float), .parts = parts};
    elements doubles = {.vectors = *vectors, .size = sizeof(double), .parts = parts};
    return vectors->format == NRM_FORMAT_F32 ? find_equals(arena, floats, count, firsts)
                                             : find_equals(arena, doubles, count, firsts);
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

INLINE bool is_near(const grid *leaders, uint32_t other, uint32_t part, nrm_vector here) {
    return (!leaders->parts || leaders->parts[other] == part) &&
           is_within(nrm_sub(nrm_read_vector(leaders->vectors, other), here), leaders->tolerance);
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
            if (other < first && is_near(leaders, other, part, here)) {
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

/* Where parts are tiny, as the normals at one point are, each can be a single cell. Returns false
 * at the first that is too crowded for that. */
static bool weld_tiny_parts(const grid *leaders, size_t count, uint32_t firsts[]) {
    for (uint32_t i = 0; i < count; i++) {
        nrm_vector here = nrm_read_vector(leaders->vectors, i);
        firsts[i] = i;
        if (!nrm_is_finite(here)) {
            continue;
        }
        uint32_t *head = cell_head(leaders, leaders->parts[i], 0, 0, 0);
        size_t tried = 0;
        for (uint32_t other = *head; other != NRM_NONE; other = leaders->links[other], tried++) {
            firsts[i] = is_near(leaders, other, leaders->parts[i], here) ? other : firsts[i];
        }
        if (tried > TINY_PART) {
            return false;
        }
        if (firsts[i] == i) {
            leaders->links[i] = *head;
            *head = i;
        }
    }
    return true;
}

static bool weld_near(nrm_arena *arena, const nrm_input *vectors, size_t count,
                      const nrm_welding *welding, uint32_t firsts[]) {
    grid leaders = {vectors, welding->parts, welding->tolerance, empty_table(arena, count),
                    nrm_take(arena, count, sizeof(uint32_t))};
    if (!leaders.heads.slots || !leaders.links) {
        return false;
    }
    if (welding->parts && weld_tiny_parts(&leaders, count, firsts)) {
        return true;
    }
    if (!weld_equal(arena, vectors, count, welding->parts, firsts)) {
        return false;
    }
    memset(leaders.heads.slots, 0xFF, (leaders.heads.mask + 1) * sizeof(uint32_t));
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
    bool done = welding->tolerance > 0 ? weld_near(arena, vectors, count, welding, firsts)
                                       : weld_equal(arena, vectors, count, welding->parts, firsts);
    nrm_arena_rewind(arena, &mark);
    return done;
}
