/* The walk over texels, and padding, against counting and brute force. */
#include "io/scratch.h"
#include "src/image/padding.h"
#include "src/image/texels.h"
#include "support/mesh.h"

#include <math.h>

enum { WIDTH = 48, HEIGHT = 30, CELLS = 6, POINTS = (CELLS + 1) * (CELLS + 1) };

typedef struct tally {
    const nrm_model *model;
    int samples[HEIGHT][WIDTH];
    double sums[HEIGHT][WIDTH][2]; /* of the samples' UVs */
    uint8_t visited[HEIGHT * WIDTH];
} tally;

static void count_samples(void *context, const texel_sample *samples, size_t count) {
    tally *seen = context;
    for (const texel_sample *at = samples; at < samples + count; at++) {
        seen->samples[at->y][at->x]++;
        for (size_t i = 0; i < 6; i++) {
            const size_t uv = nrm_vector_at(&seen->model->mesh, &seen->model->uvs,
                                            3 * (size_t)at->triangle + i / 2);
            seen->sums[at->y][at->x][i % 2] +=
                at->weights[i / 2] * seen->model->uvs.values[2 * uv + i % 2];
        }
    }
}

static texel_counts walk(const nrm_model *model, unsigned side, bool conservative, tally *seen) {
    *seen = (tally){.model = model};
    const texel_walk asked = {.model = model,
                              .width = WIDTH,
                              .height = HEIGHT,
                              .side_samples = side,
                              .conservative = conservative,
                              .visit = count_samples,
                              .context = seen,
                              .visited = seen->visited};
    texel_counts counts;
    cr_assert(nrm_walk_texels(&(io_call){0}, &asked, &counts));
    return counts;
}

/* Covers a unit square that starts at `shift`. Inner points move by whole half texels, so that
 * many samples lie exactly on edges and corners. */
static nrm_model jittered_grid(uint64_t seed, double shift) {
    static double uvs[2 * POINTS];
    static uint32_t indices[6 * CELLS * CELLS];
    uint32_t *end = indices;
    for (uint32_t i = 0; i < POINTS; i++) {
        const uint32_t place[2] = {i % (CELLS + 1), i / (CELLS + 1)};
        for (size_t axis = 0; axis < 2; axis++) {
            const double jitter = place[axis] % CELLS ? round(random_between(&seed, -2, 2)) : 0;
            uvs[2 * (size_t)i + axis] =
                shift + (double)place[axis] / CELLS + jitter / 2 / (axis ? HEIGHT : WIDTH);
        }
        if (place[0] < CELLS && place[1] < CELLS) {
            const uint32_t above = i + CELLS + 1;
            memcpy(end, (uint32_t[]){i, i + 1, above + 1, above + 1, above, i}, 6 * sizeof i);
            end += 6;
        }
    }
    return (nrm_model){.mesh = nrm_triangles(indices, COUNT_OF(indices) / 3, POINTS),
                       .uvs = {uvs, POINTS, NULL}};
}

Test(texels, every_sample_of_a_tiling_is_visited_once_at_its_own_place) {
    static const unsigned sides[] = {1, 2, 3, 16};
    static const double shifts[] = {0, -5, 2.5};
    static tally seen;
    for (uint64_t seed = 0; seed < 24; seed++) {
        const nrm_model model = jittered_grid(seed, shifts[seed % 3]);
        const unsigned side = sides[seed % 4];
        const texel_counts counts = walk(&model, side, seed >= 12, &seen);
        cr_assert(counts.visited == (size_t)WIDTH * HEIGHT && counts.shared == 0);
        for (int i = 0; i < WIDTH * HEIGHT; i++) {
            const int x = i % WIDTH;
            const int y = i / WIDTH;
            const double u = seen.sums[y][x][0] / (side * side) - (x + 0.5) / WIDTH;
            const double v = seen.sums[y][x][1] / (side * side) + (y + 0.5) / HEIGHT;
            /* With an even count, the first may have moved from its corner to the centre. */
            const double moved = side % 2 ? 0 : (0.5 - 0.5 / side) / (side * side);
            const double errors[2] = {(u - round(u)) * WIDTH, (round(v) - v) * HEIGHT};
            const bool placed = fabs(errors[0] - errors[1]) < 1e-9 &&
                                (fabs(errors[0]) < 1e-9 || fabs(errors[0] - moved) < 1e-9);
            if (seen.samples[y][x] != (int)(side * side) || !seen.visited[i] || !placed) {
                cr_assert_fail("seed %d, texel %d %d", (int)seed, x, y);
            }
        }
    }
}

Test(texels, a_sliver_between_the_samples_is_visited_only_conservatively) {
    const double uvs[] = {2.2 / WIDTH,  0.9 / HEIGHT, 2.2 / WIDTH,
                          0.8 / HEIGHT, 5.9 / WIDTH,  0.8 / HEIGHT};
    const nrm_model model = {.mesh = nrm_triangles((uint32_t[]){0, 1, 2}, 1, 3),
                             .uvs = {uvs, 3, NULL}};
    static tally seen;
    cr_expect(walk(&model, 2, false, &seen).visited == 0);
    cr_expect(walk(&model, 2, true, &seen).visited == 4);
    cr_expect(seen.samples[HEIGHT - 1][3] == 1 && !seen.visited[(HEIGHT - 1) * WIDTH + 6]);
    cr_expect(fabs(seen.sums[HEIGHT - 1][3][0] * WIDTH - 3.5) < 1e-12);
    cr_expect(fabs(seen.sums[HEIGHT - 1][3][1] * HEIGHT - 0.8) < 1e-12);
}

enum { PADDED_WIDTH = 270, PADDED_HEIGHT = 13, PADDED_COUNT = PADDED_WIDTH * PADDED_HEIGHT };

static int squared_gap(int a, int b) {
    const int x = a % PADDED_WIDTH - b % PADDED_WIDTH;
    const int y = a / PADDED_WIDTH - b / PADDED_WIDTH;
    return x * x + y * y;
}

static int squared_gap_to_filled(const uint8_t *filled, int texel) {
    int least = INT32_MAX;
    for (int other = 0; other < PADDED_COUNT && least; other++) {
        if (filled[other] && squared_gap(texel, other) < least) {
            least = squared_gap(texel, other);
        }
    }
    return least;
}

Test(padding, each_texel_within_reach_copies_the_nearest_filled_one) {
    static const double densities[] = {0, 0.002, 0.05, 0.8};
    static uint8_t filled[PADDED_COUNT];
    static int sources[PADDED_COUNT];
    for (uint64_t round = 0, seed = 1; round < 6; round++) {
        for (int i = 0; i < PADDED_COUNT; i++) {
            filled[i] = random_between(&seed, 0, 1) < densities[(round + 1) % 4];
            sources[i] = filled[i] ? i : -1;
        }
        const bool limited = round >= 4;
        const texel_layer layer = {sources, sizeof *sources};
        const texel_padding padding = {PADDED_WIDTH,           PADDED_HEIGHT, filled,
                                       limited ? 3 : SIZE_MAX, &layer,        1};
        cr_assert(nrm_pad_texels(&(io_call){0}, &padding));
        for (int i = 0; i < PADDED_COUNT; i++) {
            const int least = squared_gap_to_filled(filled, i);
            const bool right = sources[i] < 0
                                   ? least == INT32_MAX || (limited && least >= 16)
                                   : filled[sources[i]] && squared_gap(i, sources[i]) == least &&
                                         (!limited || least <= 18);
            if (!right) {
                cr_assert_fail("round %d, texel %d", (int)round, i);
            }
        }
    }
}
