/* The kinds of a chart's triangles, and the wheels of its fans. See kernels/chart.h. */
#if NRM_KERNEL_PRECISION == 32
#include "kernels/simd/rings.h"

/* The product of two steps in UV between these, or zero, is neither lost nor infinite. */
#define LEAST_FACTOR 0x1p-50
#define GREATEST_FACTOR 0x1p50

INLINE wide3 gather_tips(const nrm_input *view, const uint32_t *vertices, bool are_uvs) {
    point points[LANES];
    UNROLL for (size_t lane = 0; lane < LANES; lane++) {
        const char *source = (const char *)view->x + vertices[3 * lane] * view->stride;
        points[lane] =
            are_uvs ? (point)simde_mm_loadl_epi64((const void *)source) : load_xyz(source);
    }
    return xyz_of(points);
}

INLINE mask differ(wide3 a, wide3 b) {
    return less(splat(0), absolute(a.x - b.x) + absolute(a.y - b.y) + absolute(a.z - b.z));
}

/* Zero in the lanes that it clears from `sound`. */
INLINE wide step_between(wide from, wide to, mask *sound) {
    wide size = absolute(to - from);
    mask tiny = both(less(splat(0), size), less(size, splat(LEAST_FACTOR)));
    *sound = both(*sound, without(less(size, splat(GREATEST_FACTOR)), tiny));
    return choose(*sound, to - from, splat(0));
}

void KERNEL(classify)(const nrm_input *positions, const nrm_input *uvs, const uint32_t *vertices,
                      size_t count, uint8_t *kinds) {
    for (size_t first = 0; first < count; first += LANES, vertices += 3 * LANES) {
        wide3 at[3];
        UNROLL for (size_t tip = 0; tip < 3; tip++) {
            at[tip] = gather_tips(positions, vertices + tip, false);
        }
        mask sound = both(differ(at[0], at[1]), both(differ(at[1], at[2]), differ(at[2], at[0])));
        UNROLL for (size_t tip = 0; tip < 3; tip++) {
            at[tip] = gather_tips(uvs, vertices + tip, true);
        }
        wide steps[2][2];
        UNROLL for (size_t edge = 0; edge < 2; edge++) {
            steps[edge][0] = step_between(at[0].x, at[edge + 1].x, &sound);
            steps[edge][1] = step_between(at[0].y, at[edge + 1].y, &sound);
        }
        wide forward = steps[0][0] * steps[1][1];
        wide backward = steps[0][1] * steps[1][0];
        wide kind = choose(less(backward, forward), splat(0), splat(NRM_UNMAPPED));
        kind = choose(less(forward, backward), splat(NRM_MIRRORED | NRM_FACE_MIRRORED), kind);
        kind = choose(sound, kind, splat(NRM_UNCLASSIFIED));
        narrow found = narrowed(__builtin_convertvector(kind, integers));
        memcpy(kinds + first, &found, LANES);
    }
}

/* The tip before each in its triangle, or with `onward` the one after. */
INLINE words beside(words tips, bool onward) {
    words turn = tips % 3;
    return onward ? tips + 1 - ((words)(turn == 2) & 3) : tips - 1 + ((words)(turn == 0) & 3);
}

/* The lengths of LANES wheels, and the kinds of their first triangles. */
INLINE integers find_lengths(const uint8_t *kinds, const uint32_t *starts, words *first_kinds) {
    const uint32_t each_byte = 0x01010101;
    integers sizes = sizes_from(starts);
    words rows[4];
    gather_rows(kinds, sizeof *kinds, starts, rows);
    *first_kinds = rows[0] & (NRM_CLOSES_FAN - 1);
    words expected = *first_kinds * each_byte;
    integers plain = sizes <= (int32_t)NRM_SMALL_RING;
    integers open = plain;
    UNROLL for (size_t row = 0; row < 4; row++) {
        words closers = rows[row] & NRM_CLOSES_FAN * each_byte;
        words own = (closers - 1) & ~closers; /* all that lies below the first */
        plain &= ((rows[row] ^ expected) & own & (words)open) == 0;
        open &= closers == 0;
    }
    return (1 + ((sizes + 1) & ((*first_kinds & (NRM_UNMAPPED | NRM_COLLAPSED)) == 0))) & plain;
}

/* Lists a tip for each point of LANES wheels. */
INLINE void list_tips(const uint32_t *tips, const uint32_t *starts, integers lengths, size_t rows,
                      uint32_t *points) {
    words hubs = {0};
    for (size_t row = 0; row == 0 || row + 2 < rows; row += 4) {
        words found[4];
        gather_rows(tips + row, sizeof *tips, starts, found);
        if (row == 0) {
            hubs = found[0];
            store(points, (wide)hubs);
            store(points + NRM_GROUP, (wide)select_words(lengths > 1, beside(hubs, true), hubs));
        }
        UNROLL for (size_t i = 0; i < 4; i++) {
            store(points + (row + i + 2) * NRM_GROUP,
                  (wide)select_words(lengths > (int32_t)(row + i + 2), beside(found[i], false),
                                     hubs));
        }
    }
}

INLINE void store_factors(double *target, wide values) {
    typedef double doubles __attribute__((vector_size(LANES * sizeof(double))));
    doubles factors = __builtin_convertvector(values, doubles);
    memcpy(target, &factors, sizeof factors);
}

INLINE wide sign_unless(words negative) {
    return (wide)((words)splat(1) | ((words)(negative != 0) & (words)splat(-0.0)));
}

/* Writes the factors of LANES wheels, and returns those that it could not. */
INLINE unsigned write_factors(const float *vs, words kinds, float sign, size_t rows, size_t first,
                              nrm_rack *rack) {
    integers lengths = (integers)load(rack->lengths + first);
    wide hub = load(vs + first);
    wide orientation = sign_unless(kinds & NRM_MIRRORED);
    wide largest = splat(0);
    store_factors(rack->factors + first, sign_unless(kinds & NRM_FACE_MIRRORED) * splat(sign));
    for (size_t row = 1; row < rows; row++) {
        wide step = (load(vs + row * NRM_GROUP + first) - hub) * orientation;
        step = (wide)((integers)step & (lengths > (int32_t)row));
        largest = greater_magnitude(largest, step);
        store_factors(rack->factors + row * NRM_GROUP + first, step);
    }
    mask fit = both(less(splat(NRM_LEAST_STEP), largest), less(largest, splat(NRM_STEP_LIMIT)));
    return lanes_where(lengths != 1) & ~lanes_of(fit);
}

/* Turns tips into positions, and fetches their vs. */
INLINE void look_up_tips(nrm_drafting from, size_t rows, uint32_t *restrict points, float *vs) {
    for (size_t row = 0; row < rows * NRM_GROUP; row += NRM_GROUP) {
        UNROLL for (size_t at = row; at < row + NRM_GROUP; at++) {
            uint32_t position = from.tip_positions[points[at]];
            uint32_t v =
                nrm_read_piece(from.vs, from.tip_uvs[points[at]] * from.uv_stride, sizeof v);
            __asm__("" : "+r"(position), "+r"(v)); /* stores are quicker than insertions */
            points[at] = position;
            memcpy(&vs[at], &v, sizeof v);
        }
    }
}

unsigned KERNEL(draft)(const nrm_drafting *from, const uint32_t *starts, nrm_rack *restrict rack,
                       nrm_wheels *wheels) {
    words kinds[NRM_GROUP / LANES];
    for (size_t first = 0; first < NRM_GROUP; first += LANES) {
        store(rack->lengths + first,
              (wide)find_lengths(from->kinds, starts + first, &kinds[first / LANES]));
    }
    uint32_t rows = 1;
    for (size_t lane = 0; lane < NRM_GROUP; lane++) {
        rows = rack->lengths[lane] > rows ? rack->lengths[lane] : rows;
    }
    for (size_t first = 0; first < NRM_GROUP; first += LANES) {
        list_tips(from->tips, starts + first, (integers)load(rack->lengths + first), rows,
                  rack->points + first);
    }
    float vs[(NRM_SMALL_RING + 2) * NRM_GROUP];
    look_up_tips(*from, rows, rack->points, vs);
    unsigned left = 0;
    for (size_t first = 0; first < NRM_GROUP; first += LANES) {
        left |= write_factors(vs, kinds[first / LANES], from->sign, rows, first, rack) << first;
    }
    *wheels = (nrm_wheels){rack->points, rack->factors, rows,
                           holds_index(rack->points, rows * NRM_GROUP, from->last_position)};
    return left;
}

#endif
