/* Joins the corners of small rings into fans. See kernels/ring.h. */
#if NRM_KERNEL_PRECISION == 32
#include "kernels/simd/rings.h"

/* Most rings are no larger, and loops are unrolled for these. */
#define USUAL_RING ((size_t)8)

static void find_ends(nrm_sweep *sweep, const uint32_t *points) {
    size_t size = sweep->size;
    uint32_t *turns = sweep->ahead;
    for (size_t place = 0; place < size; place++) {
        sweep->faces[place] = sweep->corners[place] / 3;
        turns[place] = sweep->corners[place] % 3;
    }
    store(sweep->faces + size, splat(0));
    for (size_t first = 0; first < size; first += LANES) {
        point triangles[LANES];
        UNROLL for (size_t lane = 0; lane < LANES; lane++) {
            triangles[lane] = load_xyz(points + 3 * (size_t)sweep->faces[first + lane]);
        }
        wide3 at = xyz_of(triangles);
        wide turn = __builtin_convertvector((integers)load(turns + first), wide);
        mask later = less(splat(0), turn);
        mask last = less(splat(1), turn);
        store(sweep->ahead + first, choose(later, choose(last, at.x, at.z), at.y));
        store(sweep->behind + first, choose(later, choose(last, at.y, at.x), at.z));
    }
}

/* ---- Links: a ring in each lane, with a row for each of its places ---- */

/* A match adds its place, and a bit for that place above it. */
#define BITS_SHIFT 8

INLINE words add_where_equal(words sum, words a, words b, words term) {
#if NRM_KERNEL_WIDTH == 512 && defined(SIMDE_X86_AVX512F_NATIVE) /* gcc would widen the mask */
    return (words)_mm512_mask_add_epi32(
        (__m512i)sum, _mm512_cmpeq_epi32_mask((__m512i)a, (__m512i)b), (__m512i)sum, (__m512i)term);
#else
    return sum + (term & (words)(a == b));
#endif
}

/* The matches of four rows among the first `rows`. */
INLINE void match_rows(const words behind[4], const words ahead[], size_t rows, words found[4]) {
    UNROLL for (size_t i = 0; i < 4; i++) {
        found[i] = (words){0};
    }
    for (uint32_t other = 0; other < rows; other++) {
        words match = (words){0} + (other + (1U << (BITS_SHIFT + other)));
        UNROLL for (size_t i = 0; i < 4; i++) {
            found[i] = add_where_equal(found[i], behind[i], ahead[other], match);
        }
    }
}

/* Gives the hops four to a word. Returns a lane's bits if a corner has two matches, or two the
 * same one. */
INLINE words link_lanes(const nrm_sweep *sweep, const uint32_t starts[], integers sizes,
                        size_t rows, words hops[4]) {
    words ahead[NRM_SMALL_RING];
    for (int32_t row = 0; row < (int32_t)rows; row += 4) {
        gather_rows(sweep->ahead + row, sizeof(uint32_t), starts, ahead + row);
        UNROLL for (int32_t i = row; i < row + 4; i++) {
            ahead[i] |= (words)(sizes <= i);
        }
    }
    words taken = {0};
    words clashes = {0};
    for (int32_t row = 0; row < (int32_t)rows; row += 4) {
        words behind[4];
        words found[4];
        gather_rows(sweep->behind + row, sizeof(uint32_t), starts, behind);
        match_rows(behind, ahead, rows, found);
        words packed = {0};
        UNROLL for (int32_t i = 0; i < 4; i++) {
            words bits = found[i] >> BITS_SHIFT & (words)(sizes > row + i);
            clashes |= bits & (taken | (bits - 1));
            taken |= bits;
            packed |= ((found[i] - (uint32_t)(row + i)) & 0xFF & (words)(bits != 0)) << 8 * i;
        }
        hops[row / 4] = packed;
    }
    return clashes;
}

static void link_rings(const nrm_sweep *sweep) {
    for (size_t first = 0; first < sweep->count; first += LANES) {
        const uint32_t *starts = sweep->starts + first;
        integers sizes = sizes_from(starts);
        integers large = sizes > (int32_t)NRM_SMALL_RING;
        sizes &= ~large;
        size_t rows = USUAL_RING;
        while (lanes_where(sizes > (int32_t)rows)) {
            rows += 4;
        }
        words hops[4] = {{0}, {0}, {0}, {0}};
        words clashes = rows == USUAL_RING ? link_lanes(sweep, starts, sizes, USUAL_RING, hops)
                                           : link_lanes(sweep, starts, sizes, rows, hops);
        staging staged;
        stage_points(&staged, (wide3){(wide)hops[0], (wide)hops[1], (wide)hops[2]}, (wide)hops[3]);
        int8_t *target = sweep->hops;
        UNROLL for (size_t lane = 0; lane < LANES; lane++) {
            store_point(target + starts[lane], load_point(staged_point(&staged, lane)));
        }
        for (unsigned lanes = lanes_where(large | (clashes != 0)); lanes; lanes &= lanes - 1) {
            const uint32_t *start = starts + __builtin_ctz(lanes);
            memset(target + start[0], NRM_TANGLED, start[1] - start[0]);
        }
    }
}

static void cut_folds(nrm_sweep *sweep, const float *normals, nrm_fold_limit limit) {
    size_t size = sweep->size;
    int8_t *hops = sweep->hops;
    memset(hops + size, 0, NRM_SMALL_RING);
    memset(sweep->faces + size, 0, NRM_TANGLED * sizeof *sweep->faces);
    wide sign = splat(limit.sign);
    for (size_t first = 0; first < size; first += LANES) {
        const uint32_t *faces = sweep->faces + first;
        point others[LANES];
        point own[LANES];
        UNROLL for (size_t lane = 0; lane < LANES; lane++) {
            own[lane] = load_point(normals + 3 * (size_t)faces[lane]);
            others[lane] = load_point(normals + 3 * (size_t)(faces + lane)[hops[first + lane]]);
        }
        wide3 normal = xyz_of(own);
        wide3 gap = sub(normal, scale(xyz_of(others), sign));
        wide kept = choose(less(splat(limit.bound), sign * dot(gap, gap)), splat(0), splat(-1));
        kept = choose(less(splat(0), reach(normal)), kept, splat(NRM_TANGLED));
        narrow verdict = narrowed(__builtin_convertvector(kept, integers));
        narrow hop = {0};
        memcpy(&hop, hops + first, LANES);
        narrow tangled = (verdict == NRM_TANGLED) | (hop == NRM_TANGLED);
        hop = (hop & verdict & ~tangled) | (tangled & NRM_TANGLED);
        memcpy(hops + first, &hop, LANES);
    }
}

/* ---- Chains: a ring in each sixteen bytes ---- */

#define SLOTS (LANES / 4)
typedef int8_t bytes __attribute__((vector_size(sizeof(wide))));

/* For each byte, the one that it names among the first `bound` of its ring, or else itself. */
INLINE bytes pick(bytes values, bytes places, size_t bound) {
    (void)bound;
#if NRM_KERNEL_WIDTH == 512
    return (bytes)simde_mm512_shuffle_epi8((simde__m512i)values, (simde__m512i)places);
#elif NRM_KERNEL_WIDTH == 256
    return (bytes)simde_mm256_shuffle_epi8((simde__m256i)values, (simde__m256i)places);
#elif defined(SIMDE_ARM_NEON_A64V8_NATIVE)
    return (bytes)simde_mm_shuffle_epi8((simde__m128i)values, (simde__m128i)places);
#else
    bytes picked = values & (places >= (int8_t)bound);
    UNROLL for (size_t place = 0; place < bound; place++) {
        picked |= values[place] & (places == (int8_t)place);
    }
    return picked;
#endif
}

/* One byte of each ring, in all its places. */
INLINE bytes spread(bytes values, size_t place) {
    return SLOTS == 1 ? (bytes){0} + values[place] : pick(values, (bytes){0} + (int8_t)place, 0);
}

INLINE bytes load_slots(const void *first, const uint32_t offsets[SLOTS]) {
    point points[LANES];
    UNROLL for (size_t slot = 0; slot < SLOTS; slot++) {
        points[4 * slot] = load_point((const char *)first + offsets[slot]);
    }
    return (bytes)join_points(points);
}

INLINE void store_slots(void *first, const uint32_t offsets[SLOTS], bytes values) {
    UNROLL for (size_t slot = 0; slot < SLOTS; slot++) {
        memcpy((char *)first + offsets[slot], (const char *)&values + slot * NRM_SMALL_RING,
               NRM_SMALL_RING);
    }
}

/* SLOTS rings, and for each corner where its hops end, and after how many. */
typedef struct chains {
    bytes hops, kinds, ends, steps, unsound;
} chains;

INLINE bytes byte_numbers(void) {
    static const int8_t numbers[NRM_SMALL_RING] = {0, 1, 2,  3,  4,  5,  6,  7,
                                                   8, 9, 10, 11, 12, 13, 14, 15};
    return load_slots(numbers, (const uint32_t[SLOTS]){0});
}

/* With `kinds`, hops end at a change of orientation. Returns whether the rings are all usual. */
INLINE bool load_chains(const int8_t *hops, const uint8_t *kinds, const uint32_t starts[],
                        chains *all) {
    static const int8_t edge[2 * NRM_SMALL_RING] = {-1, -1, -1, -1, -1, -1, -1, -1,
                                                    -1, -1, -1, -1, -1, -1, -1, -1};
    uint32_t spare[SLOTS];
    UNROLL for (size_t slot = 0; slot < SLOTS; slot++) {
        uint32_t size = starts[slot + 1] - starts[slot];
        spare[slot] = NRM_SMALL_RING - (size < NRM_SMALL_RING ? size : NRM_SMALL_RING);
    }
    bytes inside = load_slots(edge, spare);
    all->hops = load_slots(hops, starts) & inside;
    all->unsound = all->hops == NRM_TANGLED;
    all->hops &= ~all->unsound;
    if (kinds) {
        all->kinds = load_slots(kinds, starts) & inside;
        bytes next = pick(all->kinds, all->hops + byte_numbers(), NRM_SMALL_RING);
        all->hops &= ((next ^ all->kinds) & NRM_FACE_MIRRORED) == 0;
        all->unsound |= all->kinds & NRM_COLLAPSED;
    }
    return (lanes_where((integers)inside != 0) & 0xCCCC) == 0;
}

/* Follows all the hops at once, twice as far each time. The hop to the first corner is cut. */
INLINE void follow(chains *all, size_t bound) {
    bytes hops = all->hops & (all->hops + byte_numbers() != 0);
    bytes ends = hops + byte_numbers();
    bytes steps = (hops != 0) & 1;
    UNROLL for (size_t reach = 1; reach < bound; reach *= 2) {
        steps += pick(steps, ends, bound);
        ends = pick(ends, ends, bound);
    }
    all->ends = ends;
    all->steps = steps;
}

/* Mends that cut, unless it closed a fan. Any other closed fan makes a ring unsound. */
INLINE void mend(chains *all, size_t bound) {
    bytes ends = all->ends;
    bytes last = pick(all->hops, ends, bound);
    bytes was_cut = (last + ends == 0) & (last != 0);
    bytes mended = was_cut & (ends != spread(ends, 0));
    all->unsound |= last & ~was_cut;
    all->steps += (spread(all->steps, 0) + 1) & mended;
    all->ends = (ends & ~mended) | (spread(ends, 0) & mended);
}

/* A tip's place in order is the number of those in an earlier fan, or further from the same end. */
INLINE bytes places_in_order(const chains *all, size_t bound) {
    bytes keys = (bytes)(((words)all->ends << 4 ^ 0x8F8F8F8FU) - (words)all->steps);
    bytes places[2] = {{0}, {0}};
    UNROLL for (size_t other = 0; other < bound; other++) {
        places[other % 2] -= spread(keys, other) < keys;
    }
    return places[0] + places[1];
}

/* What a kernel makes of each place: a move to another of its ring's, and perhaps a kind. */
typedef struct outcome {
    int8_t moves[NRM_SWEEP_PLACES + NRM_SMALL_RING];
    uint8_t kinds[NRM_SWEEP_PLACES + NRM_SMALL_RING];
} outcome;

/* Orders the rings if there are `kinds`, and otherwise leads them. Each step has a loop of its own,
 * in which several vectors of rings overlap. */
INLINE void settle_rings(nrm_sweep *sweep, const uint8_t *kinds, outcome *made) {
    chains all[NRM_SWEEP_RINGS / SLOTS];
    bool usual[NRM_SWEEP_RINGS / SLOTS];
    size_t count = (sweep->count + SLOTS - 1) / SLOTS;
    for (size_t i = 0; i < count; i++) {
        usual[i] = load_chains(sweep->hops, kinds, sweep->starts + i * SLOTS, &all[i]);
    }
    for (size_t i = 0; i < count; i++) {
        SLOTS == 1 && usual[i] ? follow(&all[i], USUAL_RING) : follow(&all[i], NRM_SMALL_RING);
    }
    for (size_t i = 0; i < count; i++) {
        SLOTS == 1 && usual[i] ? mend(&all[i], USUAL_RING) : mend(&all[i], NRM_SMALL_RING);
    }
    sweep->left_count = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t *starts = sweep->starts + i * SLOTS;
        bytes places = !kinds     ? all[i].ends
                       : usual[i] ? places_in_order(&all[i], USUAL_RING)
                                  : places_in_order(&all[i], NRM_SMALL_RING);
        store_slots(made->moves, starts, places - byte_numbers());
        if (kinds) {
            store_slots(made->kinds, starts, all[i].kinds | ((all[i].steps == 0) & NRM_CLOSES_FAN));
        }
        for (unsigned lanes = lanes_where((integers)all[i].unsound != 0); lanes;) {
            size_t slot = (size_t)__builtin_ctz(lanes) / 4;
            lanes &= ~(0xFU << 4 * slot);
            memset(made->moves + starts[slot], 0, starts[slot + 1] - starts[slot]);
            sweep->left[sweep->left_count++] = (uint32_t)(sweep->first + i * SLOTS + slot);
        }
    }
}

static void lead(nrm_sweep *sweep, uint32_t *restrict leaders) {
    outcome made;
    settle_rings(sweep, NULL, &made);
    const uint32_t *corners = sweep->corners;
    _Pragma("GCC unroll 4") for (size_t place = 0, size = sweep->size; place < size; place++) {
        leaders[corners[place]] = (corners + place)[made.moves[place]];
    }
}

static __attribute__((nonnull)) void order(nrm_sweep *sweep, const uint8_t *kinds,
                                           nrm_ordered_tips ordered) {
    outcome made;
    settle_rings(sweep, kinds, &made);
    const uint32_t *tips = sweep->corners;
    _Pragma("GCC unroll 4") for (size_t place = 0, size = sweep->size; place < size; place++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): each is in a ring */
        size_t target = place + (size_t)made.moves[place];
        ordered.tips[target] = tips[place];
        ordered.kinds[target] = made.kinds[place];
    }
}

const nrm_ring_kernels KERNEL(rings) = {find_ends, link_rings,       cut_folds,    lead,
                                        order,     KERNEL(classify), KERNEL(draft)};

#endif
