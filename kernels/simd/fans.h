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
    bool starts_near;
    bool is_near; /* the rows in hand name nothing in the second part of the window */
    size_t extras;
    wide3 centre;
#if HAS_WINDOWS
    wide3 window[2];
#endif
} rings;

/* `program` is that of the group which holds `place`. */
INLINE rings rings_of(const uint16_t *program, nrm_group group, size_t place, bool windowed) {
    return (rings){.program = program + place % NRM_GROUP,
                   .length = group.ring_length,
                   .windowed = windowed,
                   .starts_near = group.starts_near,
                   .extras = group.extras};
}

#if HAS_WINDOWS
INLINE void load_extras(rings *fan, const real *points, const void *offsets, size_t size) {
    fan->window[0] = gather_quads(points, offsets, size, 4);
    if (fan->extras > NRM_GROUP) {
        fan->window[1] = gather_quads(points, (const char *)offsets + NRM_GROUP * size, size,
                                      (fan->extras - NRM_GROUP) / 4);
    }
}
#endif

INLINE rings rings_at(const real *points, const uint16_t *program, nrm_group group, size_t place,
                      bool windowed) {
    rings fan = rings_of(program, group, place, windowed);
    fan.points = points;
    fan.centre = load_tile_points(points, place, NULL);
#if HAS_WINDOWS
    if (windowed) {
        load_extras(&fan, points, program, sizeof *program);
    }
#endif
    return fan;
}

#if HAS_WINDOWS
/* With the window straight from packed positions, at the group's part of its tile's `sources`. */
INLINE rings rings_in_place(const real *xyz, const uint32_t *offsets, const uint16_t *program,
                            nrm_group group) {
    point copies[NRM_GROUP + NRM_WINDOW_EXTRAS];
    uint32_t copies_offsets[NRM_GROUP + NRM_WINDOW_EXTRAS];
    if (__builtin_expect(group.has_last, 0)) {
        _Pragma("GCC unroll 1") for (size_t i = 0; i < NRM_GROUP + group.extras; i++) {
            copies[i] = load_xyz(xyz + offsets[i]);
            copies_offsets[i] = (uint32_t)(i * NRM_POINT_REALS);
        }
        xyz = (const real *)copies;
        offsets = copies_offsets;
    }
    rings fan = rings_of(program, group, 0, true);
    fan.centre = gather_quads(xyz, offsets, sizeof *offsets, 4);
    load_extras(&fan, xyz, offsets + NRM_GROUP, sizeof *offsets);
    return fan;
}
#endif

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
    wide3 apex, previous;
    bool true_bulk;
} ring_walk;

INLINE void walk_to(ring_walk *walk, wide3 corner, wide3 next) {
    add_ring_step(&walk->sum, sub(corner, walk->apex), sub(next, walk->previous), walk->true_bulk);
    walk->previous = next;
}

/* The first step, whose corner may be fetched more quickly than those that follow. */
INLINE void start_walk(ring_walk *walk, const rings *start, const rings *fan) {
    walk->previous = neighbours(start, 1);
    walk_to(walk, neighbours(start, 2), neighbours(fan, 3));
}

INLINE void close_rings(ring_walk *walk, const rings *fan) {
    if (fan->length % 2) {
        walk_to(walk, neighbours(fan, fan->length - 1), walk->apex);
    } else if (!walk->true_bulk) { /* all that a step of padding does, in a longer group */
        walk->sum.bulk = greater_bulk(walk->sum.bulk, reach(sub(walk->apex, walk->previous)));
    }
}

/* The other steps, in a window: four rows at a time, whose places are then constants. */
INLINE void walk_window(ring_walk *walk, const rings *fan) {
    rings rest = *fan;
    for (size_t row = 4; row + 1 < fan->length; row += 4) {
        rest.program += nrm_window_entry(4, 0) / sizeof *rest.program;
        walk_to(walk, neighbours(&rest, 0), neighbours(&rest, 1));
        if (row + 3 >= fan->length) {
            break;
        }
        walk_to(walk, neighbours(&rest, 2), neighbours(&rest, 3));
    }
    close_rings(walk, fan);
}

/* Twice the sum of the area vectors of the faces inside each ring. That is the ring's own as a
 * polygon, which takes two triangles fewer about its first entry than about its centre. The centre
 * counts in the bulk alone, so that a spike, or one that is not finite, is doubted. */
INLINE facet sum_areas(const rings *fan, bool true_bulk) {
    rings near = *fan;
    near.is_near = true;
    ring_walk walk = {.apex = neighbours(&near, 0), .true_bulk = true_bulk};
    wide3 rise = sub(fan->centre, walk.apex);
    wide height = dot(rise, rise);
    if (!fan->windowed) {
        walk.previous = neighbours(fan, 1);
        for (size_t row = 2; row + 1 < fan->length; row += 2) {
            walk_to(&walk, neighbours(fan, row), neighbours(fan, row + 1));
        }
        close_rings(&walk, fan);
    } else if (fan->extras == NRM_GROUP) {
        start_walk(&walk, &near, &near);
        walk_window(&walk, &near);
    } else {
        if (fan->starts_near) {
            start_walk(&walk, &near, fan);
        } else {
            start_walk(&walk, fan, fan);
        }
        walk_window(&walk, fan);
    }
    if (!true_bulk) {
        walk.sum.bulk *= walk.sum.bulk;
    }
    walk.sum.bulk += height;
    return walk.sum;
}

/* Where a walk of triangles starts. Rings that are all open need not go out from their centres and
 * back. */
typedef struct first_triangles {
    wide3 corners[3];
    bool is_open;
} first_triangles;

INLINE first_triangles start_triangles(const rings *fan, bool is_open) {
    return (first_triangles){{fan->centre, neighbours(fan, is_open), neighbours(fan, 1 + is_open)},
                             is_open};
}

/* Triangle by triangle, so that needles keep their digits. */
INLINE facet sum_triangles(const nrm_options *options, bool by_area, const rings *fan,
                           first_triangles start, unsigned *doubtful) {
    facet sum = {0};
    wide3 first = start.corners[1];
    for (size_t row = 2 + start.is_open;; row++) {
        sum = add_facets(sum, first_corner_term(options, by_area, start.corners, doubtful));
        if (row > fan->length - start.is_open) {
            return sum;
        }
        start.corners[1] = start.corners[2];
        start.corners[2] = row < fan->length ? neighbours(fan, row) : first;
    }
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
