/* The loop that an engine programmer writes by hand: a triangle in a register, xyzw sums, and a
 * buffer of them for each thread. */
#include "yardsticks.h"

#include <float.h>
#include <simde/x86/sse.h>

static size_t groups_of_four(size_t vertex_count) {
    return (vertex_count + 3) / 4;
}

size_t hand_sse_scratch(size_t vertex_count, int threads) {
    return 16 * groups_of_four(vertex_count) * (size_t)threads;
}

static inline simde__m128 yzx(simde__m128 v) {
    return simde_mm_shuffle_ps(v, v, SIMDE_MM_SHUFFLE(3, 0, 2, 1));
}

/* The sums are kept as zxy, which saves the cross product its third shuffle. */
static void accumulate(const uint32_t *restrict corner, size_t count,
                       const float *restrict positions, simde__m128 *restrict sums) {
    for (; count > 0; count--, corner += 3) {
        size_t a = corner[0], b = corner[1], c = corner[2];
        simde__m128 origin = simde_mm_loadu_ps(positions + 3 * a);
        simde__m128 u = simde_mm_sub_ps(simde_mm_loadu_ps(positions + 3 * b), origin);
        simde__m128 v = simde_mm_sub_ps(simde_mm_loadu_ps(positions + 3 * c), origin);
        simde__m128 face = simde_mm_sub_ps(simde_mm_mul_ps(u, yzx(v)), simde_mm_mul_ps(v, yzx(u)));
        sums[a] = simde_mm_add_ps(sums[a], face);
        sums[b] = simde_mm_add_ps(sums[b], face);
        sums[c] = simde_mm_add_ps(sums[c], face);
    }
}

/* The total of one vertex over all buffers, which are left clear for the next call. */
static inline simde__m128 take(simde__m128 *sum, size_t spacing, size_t buffers) {
    simde__m128 total = sum[0];
    sum[0] = simde_mm_setzero_ps();
    for (size_t buffer = 1; buffer < buffers; buffer++) {
        total = simde_mm_add_ps(total, sum[buffer * spacing]);
        sum[buffer * spacing] = simde_mm_setzero_ps();
    }
    return total;
}

/* Reduces, clears, normalises and stores four vertices. */
static inline void finish(simde__m128 *sums, size_t spacing, size_t buffers, float *normals) {
    simde__m128 z = take(sums, spacing, buffers), x = take(sums + 1, spacing, buffers);
    simde__m128 y = take(sums + 2, spacing, buffers), w = take(sums + 3, spacing, buffers);
    SIMDE_MM_TRANSPOSE4_PS(z, x, y, w);
    simde__m128 square = simde_mm_add_ps(simde_mm_mul_ps(x, x), simde_mm_set1_ps(FLT_MIN));
    square = simde_mm_add_ps(simde_mm_add_ps(square, simde_mm_mul_ps(y, y)), simde_mm_mul_ps(z, z));
    simde__m128 factor = simde_mm_div_ps(simde_mm_set1_ps(1), simde_mm_sqrt_ps(square));
    x = simde_mm_mul_ps(x, factor), y = simde_mm_mul_ps(y, factor), z = simde_mm_mul_ps(z, factor);

    simde__m128 xy01 = simde_mm_unpacklo_ps(x, y), xy23 = simde_mm_unpackhi_ps(x, y);
    simde__m128 zx = simde_mm_shuffle_ps(z, xy01, SIMDE_MM_SHUFFLE(3, 2, 1, 0));
    simde__m128 zy = simde_mm_shuffle_ps(z, xy23, SIMDE_MM_SHUFFLE(3, 2, 3, 2));
    simde_mm_storeu_ps(normals, simde_mm_shuffle_ps(xy01, zx, SIMDE_MM_SHUFFLE(2, 0, 1, 0)));
    simde_mm_storeu_ps(normals + 4, simde_mm_shuffle_ps(zx, xy23, SIMDE_MM_SHUFFLE(1, 0, 1, 3)));
    simde_mm_storeu_ps(normals + 8, simde_mm_shuffle_ps(zy, zy, SIMDE_MM_SHUFFLE(1, 3, 2, 0)));
}

void hand_sse(const nrm_mesh *mesh, const float *positions, float *normals, float *scratch,
              int threads) {
    const uint32_t *indices = mesh->indices;
    simde__m128 *sums = (simde__m128 *)scratch;
    size_t groups = groups_of_four(mesh->vertex_count), buffers = (size_t)threads;
    if (threads == 1) {
        accumulate(indices, mesh->face_count, positions, sums);
        for (size_t group = 0; group < groups; group++) {
            finish(sums + 4 * group, 0, 1, normals + 12 * group);
        }
        return;
    }
#pragma omp parallel num_threads(threads)
    {
#pragma omp for schedule(static)
        for (size_t buffer = 0; buffer < buffers; buffer++) {
            size_t begin = mesh->face_count * buffer / buffers;
            size_t end = mesh->face_count * (buffer + 1) / buffers;
            accumulate(indices + 3 * begin, end - begin, positions, sums + 4 * groups * buffer);
        }
#pragma omp for schedule(static) nowait
        for (size_t group = 0; group < groups; group++) {
            finish(sums + 4 * group, 4 * groups, buffers, normals + 12 * group);
        }
    }
}
