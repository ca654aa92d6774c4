/* The second half of nrm_normals: adds the threads' buffers, normalises and stores, in one pass. */
#include "kernels/simd/finish.h"
#include "kernels/simd/names.h"
#include "kernels/simd/totals.h"

size_t KERNEL(reduce)(const nrm_job *job, const nrm_buffer *buffers, size_t buffer_count,
                      const uint32_t *groups, nrm_range vertices) {
    _Alignas(64) real scratch[CHUNK * NRM_POINT_REALS];
    writer output = writer_for(job);
    size_t undefined = 0;
    for (size_t begin = vertices.begin; begin < vertices.end; begin += CHUNK) {
        nrm_range chunk = overlap(vertices, (nrm_range){begin, begin + CHUNK});
        const real *sums = groups ? group_sums(buffers, buffer_count, groups, chunk, scratch)
                                  : chunk_sums(buffers, buffer_count, chunk, scratch);
        for (size_t first = begin; first < chunk.end; first += LANES) {
            unsigned doubtful;
            wide bulk;
            wide3 sum = load_points(sums, &bulk);
            wide3 normals = normalize_sums(&output, sum, bulk, &doubtful);
            if (first + LANES <= chunk.end) {
                write_consecutive(&output, normals, first);
            } else {
                write_lanes(&output, normals, NULL, first, chunk.end - first);
                doubtful &= first_lanes(chunk.end - first);
            }
            while (doubtful) {
                size_t lane = take_lane(&doubtful);
                undefined += finish_carefully(job, sums + NRM_POINT_REALS * lane, first + lane);
            }
            sums += NRM_POINT_REALS * LANES;
        }
    }
    return undefined;
}
