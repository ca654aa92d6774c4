/* A plan's update: the normals of the vertices that some tiles own. See kernels/tile.h. */
#include "kernels/simd/fans.h"
#include "kernels/simd/names.h"

typedef struct scratch {
    _Alignas(64) real points[NRM_TILE_POINTS * NRM_POINT_REALS];
    real sums[NRM_TILE_POINTS * NRM_POINT_REALS];
} scratch;

static nrm_input view_of(const real *points) {
    return (nrm_input){points, points + 1, points + 2, sizeof(real), REAL_FORMAT};
}

static void copy_points(const nrm_job *job, const nrm_tile *tile, real *points) {
    nrm_input view = job->positions;
    const uint32_t *vertices = tile->vertices;
    const uint32_t *end = vertices + tile->point_groups * NRM_GROUP;
    if (nrm_positions_are_points(job) && !tile->has_last_vertex) {
        for (; vertices < end; vertices += NRM_GROUP, points += NRM_GROUP * NRM_POINT_REALS) {
            UNROLL for (size_t i = 0; i < NRM_GROUP; i++) {
                store_point(points + i * NRM_POINT_REALS,
                            load_point((const char *)view.x + opaque(vertices[i]) * view.stride));
            }
        }
    } else if (is_soa(view.stride, view.format)) {
        view.stride = sizeof(real);
        view.format = REAL_FORMAT;
        for (size_t place = 0; vertices + place < end; place += LANES) {
            real *target = points + place * NRM_POINT_REALS;
            if (tile->groups[place / NRM_GROUP].consecutive) {
                copy_soa_points(&view, vertices[place], target);
                continue;
            }
            UNROLL for (size_t i = 0; i < LANES; i++) {
                store_point(target + i * NRM_POINT_REALS,
                            read_point(&view, opaque(vertices[place + i])));
            }
        }
    } else {
        for (; vertices < end; vertices++, points += NRM_POINT_REALS) {
            store_point(points, read_point(&view, *vertices));
        }
    }
}

INLINE void write_owned(const writer *output, const nrm_tile *tile, size_t place, wide3 normals) {
    if (tile->groups[place / NRM_GROUP].consecutive) {
        write_consecutive(output, normals, tile->vertices[place]);
    } else {
        write_lanes(output, normals, tile->vertices + place, 0, LANES);
    }
}

/* Padding is written again, since it has overwritten its original, but not counted again. */
static size_t count_once(const nrm_tile *tile, size_t place, size_t undefined) {
    return place > 0 && tile->vertices[place] == tile->vertices[place - 1] ? 0 : undefined;
}

static __attribute__((noinline)) size_t redo_fans(const nrm_job *job, const nrm_tile *tile,
                                                  rings fan, size_t first, unsigned lanes) {
    nrm_input points = view_of(fan.points);
    size_t undefined = 0;
    while (lanes) {
        size_t lane = take_lane(&lanes);
        size_t place = first + lane;
        nrm_sum sum = sum_carefully(job, &points, &fan, lane, (uint16_t)(place * NRM_POINT_REALS));
        undefined += count_once(tile, place, nrm_careful_finish(job, &sum, tile->vertices[place]));
    }
    return undefined;
}

INLINE size_t run_fans(const nrm_job *job, const nrm_tile *tile, const real *points,
                       const uint16_t **program, nrm_weight weight) {
    writer output = writer_for(job);
    const uint16_t *rows = *program;
    size_t undefined = 0;
    for (size_t group = 0; group < tile->fan_groups; group++) {
        size_t length = tile->groups[group].ring_length;
        _Pragma("GCC unroll 1") for (size_t column = 0; column < NRM_GROUP; column += LANES) {
            size_t place = group * NRM_GROUP + column;
            rings fan = {points, rows + column, length};
            wide3 centre = load_points(points + place * NRM_POINT_REALS, NULL);
            bool by_area = weight == NRM_WEIGHT_AREA;
            facet sum = by_area ? sum_areas(&fan, centre) : sum_corners(&fan, centre, weight);
            unsigned doubtful;
            wide3 normals = normalize(&output, sum.cross, sum.bulk * splat(SLIVER),
                                      by_area ? 1.0 / 6 : 1, &doubtful);
            write_owned(&output, tile, place, normals);
            if (__builtin_expect(doubtful != 0, 0)) {
                undefined += redo_fans(job, tile, fan, place, doubtful);
            }
        }
        rows += length * NRM_GROUP;
    }
    *program = rows;
    return undefined;
}

static size_t fan_normals(const nrm_job *job, const nrm_tile *tile, const real *points,
                          const uint16_t **program) {
    switch (job->options->weight) {
    case NRM_WEIGHT_AREA:
        return run_fans(job, tile, points, program, NRM_WEIGHT_AREA);
    case NRM_WEIGHT_UNIFORM:
        return run_fans(job, tile, points, program, NRM_WEIGHT_UNIFORM);
    case NRM_WEIGHT_ANGLE:
        return run_fans(job, tile, points, program, NRM_WEIGHT_ANGLE);
    case NRM_WEIGHT_AREA_ANGLE:
        return run_fans(job, tile, points, program, NRM_WEIGHT_AREA_ANGLE);
    default:
        return run_fans(job, tile, points, program, NRM_WEIGHT_MAX);
    }
}

/* Doubtful faces are added after their whole group, so that the order is the same at any width. */
INLINE void add_batch(const nrm_job *job, scratch *local, const uint16_t *indices, size_t size,
                      size_t count, bool by_area) {
    real area_factor = (real)nrm_area_factor(job->options, size);
    for (size_t first = 0; first < count; first += NRM_GROUP, indices += NRM_GROUP * size) {
        unsigned doubtful = 0;
        _Pragma("GCC unroll 1") for (size_t lane = 0; lane < NRM_GROUP; lane += LANES) {
            block faces = {(uintptr_t)local->points, sizeof(real), indices + lane * size, true,
                           size};
            wide3 corners[NRM_WIDE_FACE_LIMIT];
            terms added;
            gather_corners(&faces, corners);
            compute_terms(job->options, by_area, corners, size, area_factor, &added);
            __asm__("" : "+r"(faces.indices));
            add_terms(&faces, LANES, by_area, &added, (uintptr_t)local->sums);
            doubtful |= added.doubtful << lane;
        }
        doubtful &= count - first < NRM_GROUP ? (1U << (count - first)) - 1 : ~0U;
        while (doubtful) {
            nrm_input points = view_of(local->points);
            nrm_corners corners = {indices + take_lane(&doubtful) * size, size, NRM_INDEX_U16, 0};
            add_carefully(job, &points, corners, true, (uintptr_t)local->sums);
        }
    }
}

static void add_batches(const nrm_job *job, const nrm_tile *tile, scratch *local,
                        const uint16_t *program) {
    bool by_area = job->options->weight == NRM_WEIGHT_AREA;
    memset(local->sums, 0, tile->point_groups * NRM_GROUP * sizeof(point));
    for (size_t batch = 0; batch < tile->batches; batch++) {
        size_t size = *program++;
        size_t count = *program++;
        if (!by_area) {
            add_batch(job, local, program, size, count, false);
        } else if (size == 3) {
            add_batch(job, local, program, 3, count, true);
        } else if (size == 4) {
            add_batch(job, local, program, 4, count, true);
        } else {
            add_batch(job, local, program, size, count, true);
        }
        program += (count + NRM_GROUP - 1) / NRM_GROUP * NRM_GROUP * size;
    }
}

static size_t finish_summed(const nrm_job *job, const nrm_tile *tile, const real *sums) {
    writer output = writer_for(job);
    size_t undefined = 0;
    for (size_t first = tile->fan_groups * NRM_GROUP; first < tile->owned_groups * NRM_GROUP;
         first += LANES) {
        unsigned doubtful;
        wide3 normals = normalize_sums(&output, sums + first * NRM_POINT_REALS, &doubtful);
        write_owned(&output, tile, first, normals);
        while (doubtful) {
            size_t place = first + take_lane(&doubtful);
            undefined += count_once(
                tile, place,
                finish_carefully(job, sums + place * NRM_POINT_REALS, tile->vertices[place]));
        }
    }
    return undefined;
}

/* The padding after the summed vertices has gathered nothing. */
static void pad_sums(const nrm_tile *tile, real *sums) {
    size_t end = tile->owned_groups * NRM_GROUP;
    for (size_t place = end - NRM_GROUP + 1; place < end; place++) {
        if (tile->vertices[place] == tile->vertices[place - 1]) {
            real *sum = sums + place * NRM_POINT_REALS;
            store_point(sum, load_point(sum - NRM_POINT_REALS));
        }
    }
}

size_t KERNEL(tiles)(const nrm_job *job, const nrm_tile *tiles, size_t count) {
    scratch local;
    size_t undefined = 0;
    for (const nrm_tile *tile = tiles; tile < tiles + count; tile++) {
        const uint16_t *program = tile->program;
        copy_points(job, tile, local.points);
        undefined += fan_normals(job, tile, local.points, &program);
        if (tile->batches) {
            add_batches(job, tile, &local, program);
            pad_sums(tile, local.sums);
            undefined += finish_summed(job, tile, local.sums);
        }
    }
    return undefined;
}
