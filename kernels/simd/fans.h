/* Sums round the fan vertices of a tile: each lane walks the ring of one vertex. */
#ifndef NORMALIS_KERNELS_SIMD_FANS_H
#define NORMALIS_KERNELS_SIMD_FANS_H

#include "kernels/simd/faces.h"

#define HAS_WINDOWS (NRM_KERNEL_WIDTH == 512 && NRM_KERNEL_PRECISION == 32)

#if HAS_WINDOWS
#include "kernels/wide/window.h"
#endif

/* LANES columns of a group's rows. */
typedef struct rings {
    const real *points;
    const uint16_t *program; /* from the first of those columns on */
    size_t length;
    bool windowed;
    bool is_open;
    bool starts_near;
    bool is_near; /* the rows in hand name nothing in the second part of the window */
    size_t extras;
    wide3 centre;
#if HAS_WINDOWS
    wide3 window[2];
#endif
} rings;

/* `program` is that of the group which holds `place`. */
INLINE rings rings_at(const real *points, const uint16_t *program, nrm_group group, size_t place,
                      bool windowed) {
    rings fan = {.points = points,
                 .program = program + place % NRM_GROUP,
                 .length = group.ring_length,
                 .windowed = windowed,
                 .is_open = group.is_open,
                 .starts_near = group.starts_near,
                 .extras = group.extras,
                 .centre = load_tile_points(points, place, NULL)};
#if HAS_WINDOWS
    if (windowed) {
        fan.window[0] = gather_quads(points, program, 4);
    }
    if (windowed && group.extras > NRM_GROUP) {
        fan.window[1] = gather_quads(points, program + NRM_GROUP, (group.extras - NRM_GROUP) / 4);
    }
#endif
    return fan;
}

INLINE const uint8_t *window_row(const rings *fan, size_t row) {
    return (const uint8_t *)(fan->program + fan->extras) + nrm_window_entry(row, 0);
}

INLINE wide3 neighbours(const rings *fan, size_t row) {
#if HAS_WINDOWS
    if (fan->windowed) {
        simde__m512i places = (simde__m512i)load(window_row(fan, row));
        return fan->is_near ? pick_of_two(fan->centre, fan->window[0], places)
                            : pick(fan->centre, fan->window[0], fan->window[1], places);
    }
#endif
    block entries = {(uintptr_t)fan->points, sizeof(real), fan->program + row * NRM_GROUP, true, 1};
    return gather_corner(&entries, 0);
}

/* As maximum, where a NaN does not matter. As whole numbers, magnitudes keep their order, and are
 * compared by units that the ring walk leaves idle. */
INLINE wide greater_bulk(wide a, wide b) {
#if HAS_WINDOWS
    return (wide)simde_mm512_max_epu32((simde__m512i)a, (simde__m512i)b);
#else
    return maximum(a, b);
#endif
}

/* Two triangles at once, as in facet_of. The bulk holds the greatest component of any factor,
 * which is enough to find a doubtful sum. A sum that others will be added to needs its `true_bulk`,
 * and the steps of padding, which have a factor of zero, must add nothing to that. */
INLINE void add_ring_step(facet *sum, wide3 spoke, wide3 across, bool true_bulk) {
    sum->cross = add(sum->cross, cross(spoke, across));
    if (true_bulk) {
        wide squares[2] = {dot(spoke, spoke), dot(across, across)};
        sum->bulk += choose(less(splat(0), minimum(squares[0], squares[1])),
                            squares[0] + squares[1], splat(0));
        return;
    }
    wide x = greater_magnitude(spoke.x, across.x);
    wide y = greater_magnitude(spoke.y, across.y);
    wide z = greater_magnitude(spoke.z, across.z);
    sum->bulk = greater_bulk(greater_bulk(sum->bulk, x), greater_bulk(y, z));
}

/* A walk round LANES rings, two rows at a time. */
typedef struct ring_walk {
    facet sum;
    wide3 first, previous;
    bool true_bulk;
} ring_walk;

INLINE void add_rows(ring_walk *walk, const rings *fan, size_t row) {
    wide3 spoke = sub(neighbours(fan, row), fan->centre);
    wide3 next = neighbours(fan, row + 1);
    add_ring_step(&walk->sum, spoke, sub(next, walk->previous), walk->true_bulk);
    walk->previous = next;
}

/* The steps after the first, in a window: four rows at a time, whose places are then constants. */
INLINE void add_later_rows(ring_walk *walk, rings fan) {
    for (size_t row = 3; row + 1 < fan.length; row += 4) {
        add_rows(walk, &fan, 3);
        if (row + 3 >= fan.length) {
            break;
        }
        fan.program += nrm_window_entry(4, 0) / sizeof *fan.program;
        add_rows(walk, &fan, 1);
    }
}

INLINE void close_rings(ring_walk *walk, const rings *fan) {
    wide3 across = sub(walk->first, walk->previous);
    if (!fan->is_open) {
        wide3 last = fan->length % 2 ? walk->previous : neighbours(fan, fan->length - 1);
        add_ring_step(&walk->sum, sub(last, fan->centre), across, walk->true_bulk);
    } else if (!walk->true_bulk) { /* all that the same step does with a spoke of zero */
        walk->sum.bulk = greater_bulk(walk->sum.bulk, reach(across));
    }
}

/* Twice the sum of the area vectors of the faces inside each ring. */
INLINE facet sum_areas(const rings *fan, bool true_bulk) {
    rings near = *fan;
    near.is_near = true;
    wide3 first = neighbours(&near, 0);
    ring_walk walk = {.first = first, .previous = first, .true_bulk = true_bulk};
    if (!fan->windowed) {
        for (size_t row = 1; row + 1 < fan->length; row += 2) {
            add_rows(&walk, fan, row);
        }
        close_rings(&walk, fan);
    } else if (fan->extras == NRM_GROUP) {
        add_rows(&walk, &near, 1);
        add_later_rows(&walk, near);
        close_rings(&walk, &near);
    } else {
        if (fan->starts_near) {
            add_rows(&walk, &near, 1);
        } else {
            add_rows(&walk, fan, 1);
        }
        add_later_rows(&walk, *fan);
        close_rings(&walk, fan);
    }
    if (!true_bulk) {
        walk.sum.bulk *= walk.sum.bulk;
    }
    return walk.sum;
}

/* Triangle by triangle, so that needles keep their digits. The way back through the centre of a
 * ring that `is_open` adds nothing. */
INLINE facet sum_triangles(const nrm_options *options, bool by_area, const rings *fan, bool is_open,
                           unsigned *doubtful) {
    facet sum = {0};
    wide3 first = neighbours(fan, 0);
    wide3 corners[3] = {fan->centre, first};
    for (size_t row = 1; row <= fan->length - (is_open ? 2 : 0); row++) {
        corners[2] = row < fan->length ? neighbours(fan, row) : first;
        sum = add_facets(sum, first_corner_term(options, by_area, corners, doubtful));
        corners[1] = corners[2];
    }
    return sum;
}

/* The sum under any other weight. A triangle with two corners at one position adds nothing, which
 * covers padding and the gap of an open fan. Any other that is not sound makes the bulk too great
 * for the sum to pass. */
INLINE facet sum_corners(const rings *fan, nrm_weight weight) {
    /* Two loops, whose steps are short enough for the roots and quotients of several to overlap. */
    struct {
        facet face;
        wide measure; /* the product of the edges' squares for Max's weight, else the cross
                         product's square */
        wide cosine;
        mask sound;
    } triangles[NRM_RING_LIMIT];
    wide doubt = splat(0);
    wide3 first = neighbours(fan, 0);
    wide3 from = first;
    wide3 next = sub(from, fan->centre);
    wide next_square = dot(next, next);
    for (size_t row = 0; row < fan->length; row++) {
        wide3 to = row + 1 < fan->length ? neighbours(fan, row + 1) : first;
        wide3 previous = sub(to, fan->centre);
        wide previous_square = dot(previous, previous);
        facet face = {cross(next, previous), next_square + previous_square};
        wide measure = weight == NRM_WEIGHT_MAX ? (wide)(next_square * previous_square)
                                                : dot(face.cross, face.cross);
        mask sound = weight == NRM_WEIGHT_MAX
                         ? both(is_stout(face, true), is_sound(measure, splat(0)))
                         : is_sound(measure, face.bulk * splat(SLIVER));
        triangles[row].face = face;
        triangles[row].measure =
            needs_angle(weight) ? measure : choose(sound, measure, splat(INFINITY));
        if (needs_angle(weight)) {
            triangles[row].sound = sound;
            triangles[row].cosine = dot(next, previous);
        }
        if (lanes_of(sound) != ALL_LANES) { /* a reach, unlike a square, never underflows to zero */
            wide shortest = minimum(minimum(reach(next), reach(previous)), reach(sub(to, from)));
            doubt += choose(sound, splat(0), shortest);
        }
        from = to;
        next = previous;
        next_square = previous_square;
    }
    facet sum = {0};
    for (size_t row = 0; row < fan->length; row++) {
        wide measure = triangles[row].measure;
        wide factor;
        if (needs_angle(weight)) {
            mask sound = triangles[row].sound;
            factor = triangle_factor(weight, measure, triangles[row].cosine, measure, sound);
            factor = choose(sound, factor, splat(0));
        } else { /* zero where the measure was made infinite */
            factor = splat(1) / (weight == NRM_WEIGHT_MAX ? measure : square_root(measure));
        }
        sum.cross = add(sum.cross, scale(triangles[row].face.cross, factor));
        sum.bulk += triangles[row].face.bulk * factor;
    }
    sum.bulk = choose(less(splat(0), doubt), splat(INFINITY), sum.bulk);
    return sum;
}

/* The point in a row of the ring of the vertex at `place`, which is in one of `fan`'s lanes. */
static inline uint16_t ring_point(const rings *fan, size_t place, size_t row) {
    size_t lane = place % LANES;
    if (!fan->windowed) {
        return fan->program[row * NRM_GROUP + lane];
    }
    size_t entry = window_row(fan, row)[nrm_window_entry(0, lane)];
    return entry < NRM_GROUP ? (uint16_t)nrm_point_offset(place - lane + entry)
                             : fan->program[entry - NRM_GROUP];
}

/* Face by face. `points` views the tile's points by their offsets, and `throughs` are the group's.
 */
static inline nrm_sum sum_carefully(const nrm_job *job, const nrm_tile *tile,
                                    const nrm_input *points, const rings *fan,
                                    const uint16_t *throughs, size_t place) {
    nrm_sum sum = {0};
    uint16_t indices[NRM_RING_LIMIT + 2];
    indices[0] = (uint16_t)nrm_point_offset(place);
    indices[1] = ring_point(fan, place, 0);
    size_t count = 2;
    for (size_t row = 1; row <= fan->length; row++) {
        uint16_t last = indices[count++] = ring_point(fan, place, row < fan->length ? row : 0);
        if (throughs && row < fan->length && throughs[row] >> place % NRM_GROUP & 1) {
            continue;
        }
        nrm_corners corners = {.indices = indices, .count = count, .type = NRM_INDEX_U16};
        nrm_face face = nrm_careful_face(job, points, corners);
        if (job->options->unnormalized) { /* its share is not that of the corners walked */
            face.area *= (double)count / tile->face_size;
        }
        nrm_careful_add(job, &face, 0, &sum);
        indices[1] = last;
        count = 2;
    }
    return sum;
}

#endif
