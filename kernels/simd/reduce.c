/* The second half of nrm_normals: adds the threads' buffers, normalises and stores, in one pass. */
#include "kernels/simd/finish.h"
#include "kernels/simd/names.h"
#include "kernels/simd/totals.h"

static __attribute__((noinline)) size_t finish_doubtful(const nrm_job *job, staging sums,
                                                        unsigned lanes, size_t first) {
    size_t undefined = 0;
    while (lanes) {
        size_t lane = take_lane(&lanes);
        undefined +=
            finish_carefully(job, (const char *)&sums + lane * sizeof(point), first + lane);
    }
    return undefined;
}

/* `sums` holds LANES points in a row, of which at most `left` are wanted. */
INLINE size_t finish_lanes(const nrm_job *job, const writer *output, const staging *sums,
                           size_t first, size_t left, bool keeps_sums) {
    unsigned doubtful;
    unsigned fallen = 0;
    wide bulk;
    wide3 sum = load_points(sums, &bulk);
    if (keeps_sums) {
        doubtful = write_sums(output, sum, bulk, NULL, first, left < LANES ? left : LANES);
    } else {
        wide3 normals = normalize_sums(job, output, sum, bulk, &doubtful, &fallen);
        if (left >= LANES) {
            write_consecutive(output, normals, first);
        } else {
            write_lanes(output, normals, NULL, first, left);
            doubtful &= first_lanes(left);
            fallen &= first_lanes(left);
        }
    }
    return (fallen ? (size_t)__builtin_popcount(fallen) : 0) +
           (doubtful ? finish_doubtful(job, *sums, doubtful, first) : 0);
}

INLINE size_t reduce_to(const nrm_job *job, const nrm_buffer *buffers, size_t buffer_count,
                        const uint32_t *groups, nrm_range vertices, writer output,
                        bool keeps_sums) {
    _Alignas(64) real scratch[CHUNK * NRM_POINT_REALS];
    size_t undefined = 0;
    for (size_t begin = vertices.begin; begin < vertices.end; begin += CHUNK) {
        nrm_range chunk = overlap(vertices, (nrm_range){begin, begin + CHUNK});
        chunk_totals totals = find_totals(buffers, buffer_count, groups, chunk, scratch);
        for (size_t first = begin; first < chunk.end; first += LANES) {
            staging sums = load_totals(totals, first - begin);
            undefined += finish_lanes(job, &output, &sums, first, chunk.end - first, keeps_sums);
        }
    }
    return undefined;
}

size_t KERNEL(reduce)(const nrm_job *job, const nrm_buffer *buffers, size_t buffer_count,
                      const uint32_t *groups, nrm_range vertices) {
    writer output = writer_for(job);
    if (job->product == NRM_PRODUCT_SUMS) {
        return reduce_to(job, buffers, buffer_count, groups, vertices, output, true);
    }
    if (buffer_count == 1 && !groups && output.layout == LAYOUT_PACKED && !output.unnormalized) {
        output.view.stride = 3 * sizeof(real);
        output.view.format = REAL_FORMAT;
        return reduce_to(job, buffers, 1, NULL, vertices, output, false);
    }
    return reduce_to(job, buffers, buffer_count, groups, vertices, output, false);
}
