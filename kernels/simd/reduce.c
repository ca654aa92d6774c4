/* The second half of nrm_normals: adds the threads' buffers, normalises and stores, in one pass. */
#include "kernels/simd/finish.h"
#include "kernels/simd/names.h"
#include "kernels/simd/totals.h"

INLINE size_t reduce_to(const nrm_job *job, const nrm_buffer *buffers, size_t buffer_count,
                        const uint32_t *groups, nrm_range vertices, bool keeps_sums) {
    _Alignas(64) real scratch[CHUNK * NRM_POINT_REALS];
    writer output = writer_for(job);
    size_t undefined = 0;
    for (size_t begin = vertices.begin; begin < vertices.end; begin += CHUNK) {
        nrm_range chunk = overlap(vertices, (nrm_range){begin, begin + CHUNK});
        const char *sums = groups ? group_sums(buffers, buffer_count, groups, chunk, scratch)
                                  : chunk_sums(buffers, buffer_count, chunk, scratch);
        for (size_t first = begin; first < chunk.end; first += LANES) {
            unsigned doubtful;
            wide bulk;
            wide3 sum = load_points(sums, &bulk);
            size_t left = chunk.end - first;
            if (keeps_sums) {
                doubtful = write_sums(&output, sum, bulk, NULL, first, left < LANES ? left : LANES);
            } else {
                unsigned fallen;
                wide3 normals = normalize_sums(job, &output, sum, bulk, &doubtful, &fallen);
                if (left >= LANES) {
                    write_consecutive(&output, normals, first);
                } else {
                    write_lanes(&output, normals, NULL, first, left);
                    doubtful &= first_lanes(left);
                    fallen &= first_lanes(left);
                }
                undefined += fallen ? (size_t)__builtin_popcount(fallen) : 0;
            }
            while (doubtful) {
                size_t lane = take_lane(&doubtful);
                undefined += finish_carefully(job, sums + lane * sizeof(point), first + lane);
            }
            sums += LANES * sizeof(point);
        }
    }
    return undefined;
}

size_t KERNEL(reduce)(const nrm_job *job, const nrm_buffer *buffers, size_t buffer_count,
                      const uint32_t *groups, nrm_range vertices) {
    return job->product == NRM_PRODUCT_SUMS
               ? reduce_to(job, buffers, buffer_count, groups, vertices, true)
               : reduce_to(job, buffers, buffer_count, groups, vertices, false);
}
