/* Shape derivatives: the pass over the faces, and the pass that finishes its sums. */
#include "kernels/simd/names.h"
#include "kernels/simd/scatter.h"
#include "kernels/simd/slopes.h"
#include "kernels/simd/totals.h"

static __attribute__((noinline)) void read_singly(const nrm_input *view, const uint32_t *listed,
                                                  size_t first, size_t count, wide3 *result) {
    point points[LANES] = {0};
    for (size_t lane = 0; lane < count; lane++) {
        points[lane] = read_point(view, listed ? listed[lane] : first + lane);
    }
    *result = xyz_of(points);
}

/* The elements from `first` on, or those listed, of which `left` remain. Other lanes are zero. */
INLINE wide3 read_lanes(const nrm_input *view, const uint32_t *listed, size_t first, size_t left) {
    layout layout = layout_of(*view);
    size_t offset = first * view->stride;
    if (!listed && left >= LANES && layout == LAYOUT_SOA) {
        return (wide3){load((const char *)view->x + offset), load((const char *)view->y + offset),
                       load((const char *)view->z + offset)};
    }
    if (!listed && left >= LANES && layout == LAYOUT_PACKED) {
        return load_packed((const char *)view->x + offset);
    }
    if (!listed && left > LANES && layout <= LAYOUT_ADJACENT) {
        point points[LANES];
        UNROLL for (size_t lane = 0; lane < LANES; lane++) {
            points[lane] = load_point((const char *)view->x + offset + lane * view->stride);
        }
        return xyz_of(points);
    }
    wide3 result;
    read_singly(view, listed, first, left < LANES ? left : LANES, &result);
    return result;
}

/* Fetches elements that are read once, so that they do not push scattered sums out of the cache. */
INLINE void stream_ahead(const nrm_input *view, size_t first) {
    uintptr_t start = (uintptr_t)view->x + (first + NRM_LOOK_AHEAD) * view->stride;
    for (size_t offset = 0; offset < LANES * view->stride; offset += 64) {
        __builtin_prefetch((const void *)(start + offset), 0, 0);
    }
}

#define PAIR (2 * sizeof(point))

void KERNEL(prepare_pairs)(const nrm_derivation *work, uintptr_t pairs, nrm_range vertices) {
    nrm_input views[2] = {work->vectors, work->job.positions};
    bool has_motion = nrm_is_jvp(work->kind);
    bool packed = layout_of(views[1]) == LAYOUT_PACKED &&
                  (!has_motion || layout_of(views[0]) == LAYOUT_PACKED);
    for (size_t vertex = vertices.begin; vertex < vertices.end; vertex++) {
        bool is_loadable = packed && vertex + 1 < vertices.end;
        __builtin_prefetch((const void *)(pairs + (vertex + CHUNK) * PAIR), 1);
        UNROLL for (size_t i = 0; i < 2; i++) {
            point value = {0};
            if (i > 0 || has_motion) {
                value = is_loadable
                            ? load_point((const char *)views[i].x + vertex * views[i].stride)
                            : read_point(&views[i], vertex);
            }
            store_point((char *)(pairs + vertex * PAIR) + i * sizeof(point), value);
        }
    }
}

INLINE void prefetch_pairs(const chunk *all, size_t first) {
    const uint32_t *indices = corners_from(all, all->faces.indices, first + NRM_LOOK_AHEAD);
    _Pragma("GCC unroll 16") for (size_t i = 0; i < LANES * all->faces.face_size; i++) {
        __builtin_prefetch((const void *)(all->sums + indices[i] * PAIR));
    }
}

typedef struct pass {
    const nrm_derivation *work;
    const nrm_run *run;
    chunker cut;
} pass;

/* What LANES faces add to the sum at each corner: a vector for each, or one that is `shared`. */
typedef struct addends {
    staging *corners;
    bool shared;
    bool paired;
    bool waits; /* in memory, for the next step */
} addends;

INLINE void stage_addends(addends *staged, size_t size, mask sound, const wide3 vectors[]) {
    size_t count = staged->shared ? 1 : size;
    EACH_CORNER for (size_t corner = 0; corner < count; corner++) {
        stage_points(&staged->corners[corner], only_where(sound, vectors[corner]), splat(0));
    }
}

INLINE void add_addends(const chunk *all, size_t first, const addends *staged) {
    block targets = all->faces;
    targets.indices = corners_from(all, all->targets, first);
    UNROLL for (size_t lane = 0; lane < LANES; lane++) {
        EACH_CORNER for (size_t corner = 0; corner < targets.face_size; corner++) {
            const staging *points = &staged->corners[staged->shared ? 0 : corner];
            add_to_sum(all, corner_index(&targets, lane, corner) << staged->paired,
                       staged->waits ? load_point(staged_point(points, lane))
                                     : lane_point(points, lane));
        }
    }
}

/* The same faces, over the motion or the gradients of the sums. */
INLINE chunk over_vectors(const nrm_derivation *work, chunk all, nrm_derivative_kind kind,
                          bool paired) {
    all.positions = &work->vectors;
    all.faces.points = paired ? all.sums : (uintptr_t)work->vectors.x;
    all.faces.stride = paired                   ? PAIR
                       : kind == NRM_VERTEX_VJP ? sizeof(point)
                                                : work->vectors.stride;
    all.faces.indices = kind == NRM_VERTEX_VJP ? all.targets : all.faces.indices;
    all.sums = 0;
    return all;
}

INLINE void write_faces(const pass *now, const writer *output, size_t place, wide3 change) {
    const nrm_run *run = now->run;
    size_t left = run->face_count - place;
    change = scale(change, splat(output->sign));
    if (!run->faces && left >= LANES) {
        write_consecutive(output, change, run->first_face + place);
    } else {
        write_singly(output->original, change.x, change.y, change.z,
                     run->faces ? run->faces + place : NULL, run->first_face + place,
                     left < LANES ? left : LANES);
    }
}

static __attribute__((noinline)) size_t
derive_carefully(const nrm_derivation *work, const nrm_run *run, size_t place, uintptr_t sums) {
    size_t size = run->face_size;
    nrm_output view = nrm_points_at(sums, REAL_FORMAT);
    view.stride <<= work->paired;
    return nrm_derive_carefully(work, nrm_some_corners(run->corners, place * size, size),
                                nrm_some_corners(run->sums, place * size, size),
                                nrm_face_number(run, place), &view);
}

/* Padding is masked, because a face without area still has a derivative. */
INLINE mask real_lanes(size_t count) {
    static const real numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return less(load(numbers), splat((double)count));
}

/* Gives the gradient at each corner, or else the change of the term in results[0], or of each
 * corner's under an angle weight. */
INLINE void derive_faces(const pass *now, const chunk *vectors, size_t first,
                         nrm_derivative_kind kind, slopes *face, wide3 results[]) {
    const nrm_run *run = now->run;
    size_t place = now->cut.first + first;
    wide3 given[NRM_WIDE_FACE_LIMIT];
    if (kind == NRM_FACE_VJP) {
        if (run->looks_ahead) {
            stream_ahead(&now->work->vectors, run->first_face + place);
        }
        given[0] = read_lanes(&now->work->vectors, run->faces ? run->faces + place : NULL,
                              run->first_face + place, run->face_count - place);
        face->sound = both(face->sound, fits(given[0], REAL_FORMAT));
        pull_term(face, given[0], results);
        return;
    }
    gather_from(vectors, first, given);
    if (kind == NRM_VERTEX_VJP) {
        pull_sums(face, given, results);
        return;
    }
    results[0] = through_term(face, cross_change(face, given));
    if (needs_angle(face->weight)) {
        push_angles(face, given, results[0], results);
    }
}

/* Each step adds the faces of the step before while it waits for its own roots and quotients. A
 * loop that is known to have none adds its own, from registers. */
INLINE size_t derive_chunk(const pass *now, chunk all, nrm_derivative_kind kind, nrm_weight weight,
                           bool paired, bool is_linear) {
    const nrm_derivation *work = now->work;
    bool prefetches_pairs = paired && all.looks_ahead;
    if (paired) {
        all.faces.points = all.sums + sizeof(point);
        all.faces.stride = PAIR;
        all.looks_ahead = false;
        all.streams = NULL;
    }
    chunk vectors = over_vectors(work, all, kind, paired);
    writer output = writer_for(&work->job);
    wide area_factor = splat(nrm_derived_area_factor(work, all.faces.face_size));
    mask present = real_lanes(all.count);
    staging staged[NRM_WIDE_FACE_LIMIT];
    addends waiting = {staged, kind == NRM_VERTEX_JVP && !needs_angle(weight), paired,
                       kind != NRM_FACE_JVP && !(HAS_MASKED_POINTS && is_linear)};
    size_t undefined = 0;
    for (size_t first = 0; first < all.count; first += LANES) {
        size_t place = now->cut.first + first;
        wide3 corners[NRM_WIDE_FACE_LIMIT];
        wide3 results[NRM_WIDE_FACE_LIMIT];
        wide factors[NRM_WIDE_FACE_LIMIT];
        slopes face = {.weight = weight,
                       .size = all.faces.face_size,
                       .corners = corners,
                       .factor = area_factor,
                       .factors = factors};
        if (prefetches_pairs) {
            prefetch_pairs(&all, first);
        }
        gather_from(&all, first, corners);
        measure_slopes(&face, nrm_is_of_faces(kind));
        if (waiting.waits && first > 0) {
            add_addends(&all, first - LANES, &waiting);
        }
        derive_faces(now, &vectors, first, kind, &face, results);
        if (kind == NRM_FACE_JVP) {
            face.sound = both(face.sound, fits(results[0], output.view.format));
            write_faces(now, &output, place, results[0]);
        } else {
            stage_addends(&waiting, face.size, both(face.sound, present), results);
            if (waiting.waits) {
                __asm__("" : "+m"(staged)); /* reloading a lane is cheaper than keeping it */
            } else {
                add_addends(&all, first, &waiting);
            }
        }
        for (unsigned lanes = lanes_of(without(present, face.sound)); lanes;) {
            undefined += derive_carefully(work, now->run, place + take_lane(&lanes), all.sums);
        }
    }
    if (waiting.waits) {
        add_addends(&all, (all.count - 1) / LANES * LANES, &waiting);
    }
    return undefined;
}

/* A loop that knows its faces' size, its product and perhaps its weight. */
#define LOOP(name, size, kind, weight, paired, is_linear)                                          \
    static __attribute__((noinline)) size_t name(const pass *now, nrm_weight any_weight) {         \
        (void)any_weight;                                                                          \
        return derive_chunk(now, known_chunk(&now->cut.now, size, false), kind, weight, paired,    \
                            is_linear);                                                            \
    }

LOOP(push_triangle_areas, 3, NRM_VERTEX_JVP, NRM_WEIGHT_AREA, false, true)
LOOP(pull_triangle_areas, 3, NRM_VERTEX_VJP, NRM_WEIGHT_AREA, false, true)
LOOP(push_quad_areas, 4, NRM_VERTEX_JVP, NRM_WEIGHT_AREA, false, true)
LOOP(pull_quad_areas, 4, NRM_VERTEX_VJP, NRM_WEIGHT_AREA, false, true)
LOOP(push_triangles, 3, NRM_VERTEX_JVP, any_weight, false, false)
LOOP(pull_triangles, 3, NRM_VERTEX_VJP, any_weight, false, false)
LOOP(push_triangle_normals, 3, NRM_FACE_JVP, NRM_WEIGHT_UNIFORM, false, false)
LOOP(pull_triangle_normals, 3, NRM_FACE_VJP, NRM_WEIGHT_UNIFORM, false, false)
LOOP(push_triangle_pairs, 3, NRM_FACE_JVP, NRM_WEIGHT_UNIFORM, true, false)
LOOP(pull_triangle_pairs, 3, NRM_FACE_VJP, NRM_WEIGHT_UNIFORM, true, false)

static __attribute__((noinline)) size_t derive_any(const pass *now, nrm_weight weight) {
    const chunk *all = &now->cut.now;
    return derive_chunk(now, known_chunk(all, all->faces.face_size, all->exact), now->work->kind,
                        weight, now->work->paired, false);
}

typedef size_t loop(const pass *now, nrm_weight weight);

static loop *loop_for(const nrm_derivation *work, nrm_weight weight, size_t size) {
    nrm_derivative_kind kind = work->kind;
    bool by_area = weight == NRM_WEIGHT_AREA;
    if (size == 4 && by_area && !nrm_is_of_faces(kind)) {
        return kind == NRM_VERTEX_JVP ? push_quad_areas : pull_quad_areas;
    }
    if (size != 3 || (by_area && nrm_is_of_faces(kind))) {
        return derive_any;
    }
    switch (kind) {
    case NRM_VERTEX_JVP:
        return by_area ? push_triangle_areas : push_triangles;
    case NRM_VERTEX_VJP:
        return by_area ? pull_triangle_areas : pull_triangles;
    case NRM_FACE_JVP:
        return work->paired ? push_triangle_pairs : push_triangle_normals;
    default:
        return work->paired ? pull_triangle_pairs : pull_triangle_normals;
    }
}

size_t KERNEL(derive)(const nrm_derivation *work, const nrm_run *run, const nrm_buffer *buffer) {
    size_t undefined = 0;
    if (run->face_size > NRM_WIDE_FACE_LIMIT) {
        for (size_t place = 0; place < run->face_count; place++) {
            undefined += derive_carefully(work, run, place, buffer->sums);
        }
        return undefined;
    }
    pass now;
    now.work = work;
    now.run = run;
    nrm_weight weight = nrm_derived_weight(work);
    loop *usual = loop_for(work, weight, run->face_size);
    start_chunks(&now.cut, &work->job, run, work->paired ? buffer : NULL);
    for (now.cut.now.sums = buffer->sums; next_chunk(&now.cut);) {
        undefined += (now.cut.now.exact ? derive_any : usual)(&now, weight);
    }
    return undefined;
}

/* As chunk_sums. */
static const void *paired_sums(const nrm_totals *totals, nrm_range chunk, real *scratch) {
    memset(scratch, 0, CHUNK * sizeof(point));
    for (const nrm_buffer *from = totals->buffers; from < totals->buffers + totals->count; from++) {
        nrm_range shared = overlap(from->vertices, chunk);
        uintptr_t pairs = from->sums;
        for (size_t vertex = shared.begin; vertex < shared.end; vertex++) {
            real *total = scratch + NRM_POINT_REALS * (vertex - chunk.begin);
            const char *sum = (const char *)(pairs + vertex * PAIR);
            __builtin_prefetch((const void *)(pairs + (vertex + CHUNK) * PAIR));
            store_point(total, load_point(total) + load_point(sum));
        }
    }
    return scratch;
}

INLINE chunk_totals totals_of(const nrm_totals *totals, const uint32_t *groups, nrm_range chunk,
                              real *scratch) {
    if (!totals->buffers || totals->paired) {
        return (chunk_totals){totals->buffers ? paired_sums(totals, chunk, scratch) : NULL, NULL};
    }
    return find_totals(totals->buffers, totals->count, groups, chunk, scratch);
}

INLINE wide3 vectors_of(staging points) {
    return load_points(&points, NULL);
}

/* Also clears from `sound` the lanes whose sums are doubtful. */
INLINE wide3 through_normalizing(const writer *output, staging sums, wide3 vector, mask *sound) {
    wide bulk;
    wide3 sum = load_points(&sums, &bulk);
    wide square = dot(sum, sum);
    *sound = both(*sound, is_sound(square, bulk * splat(NRM_NOISE_EPSILONS * EPSILON)));
    if (output->unnormalized) {
        return vector;
    }
    wide inverse = choose(*sound, splat(1) / safe_length(square, *sound), splat(0));
    return scale(across_unit(scale(sum, inverse), vector), inverse);
}

static __attribute__((noinline)) size_t end_carefully(const nrm_job *job, chunk_totals sums,
                                                      size_t place, nrm_vector vector,
                                                      size_t index) {
    if (!sums.rest) {
        return nrm_finish_derivative_carefully(job, NULL, vector, index);
    }
    staging totals = load_totals(sums, place - place % LANES);
    point sum = load_point((const char *)&totals + place % LANES * sizeof(point));
    return nrm_finish_derivative_carefully(job, &(nrm_sum){{sum[0], sum[1], sum[2]}, sum[3]},
                                           vector, index);
}

size_t KERNEL(end_derivative)(const nrm_job *job, const nrm_ending *ending, nrm_range range) {
    _Alignas(64) real scratch[2][CHUNK * NRM_POINT_REALS];
    writer output = writer_for(job);
    size_t undefined = 0;
    for (size_t begin = range.begin; begin < range.end; begin += CHUNK) {
        nrm_range chunk = overlap(range, (nrm_range){begin, begin + CHUNK});
        chunk_totals sums = totals_of(&ending->sums, ending->groups, chunk, scratch[0]);
        chunk_totals totals = totals_of(&ending->totals, ending->groups, chunk, scratch[1]);
        for (size_t first = begin; first < chunk.end; first += LANES) {
            size_t place = first - begin;
            size_t left = range.end - first;
            wide3 given = totals.rest ? vectors_of(load_totals(totals, place))
                                      : read_lanes(&ending->vectors, NULL, first, left);
            mask sound = real_lanes(LANES);
            wide3 result =
                sums.rest ? through_normalizing(&output, load_totals(sums, place), given, &sound)
                          : given;
            unsigned doubtful = ~lanes_of(both(sound, fits(result, output.view.format)));
            result = scale(result, splat(output.sign));
            if (left >= LANES) {
                write_consecutive(&output, result, first);
            } else {
                write_singly(output.original, result.x, result.y, result.z, NULL, first, left);
            }
            for (doubtful &= first_lanes(left); doubtful;) {
                size_t lane = take_lane(&doubtful);
                undefined += end_carefully(
                    job, sums, place + lane,
                    (nrm_vector){given.x[lane], given.y[lane], given.z[lane]}, first + lane);
            }
        }
    }
    return undefined;
}
