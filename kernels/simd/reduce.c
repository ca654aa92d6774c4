/* The second half of nrm_normals: adds the threads' buffers, normalises and stores, in one pass. */
#include "kernels/simd/finish.h"
#include "kernels/simd/names.h"

#define CHUNK ((size_t)128)

static const real *sums_at(const nrm_buffer *buffer, size_t vertex) {
    return (const real *)(buffer->sums + vertex * sizeof(point));
}

static nrm_range overlap(nrm_range a, nrm_range b) {
    return (nrm_range){a.begin > b.begin ? a.begin : b.begin, a.end < b.end ? a.end : b.end};
}

/* The sums of a chunk of vertices, padded to whole vectors: in place if one buffer has them all. */
static const real *chunk_sums(const nrm_buffer *buffers, size_t buffer_count, nrm_range chunk,
                              real *restrict scratch) {
    size_t count = chunk.end - chunk.begin;
    size_t contributions = 0;
    const nrm_buffer *whole = NULL;
    for (const nrm_buffer *buffer = buffers; buffer < buffers + buffer_count; buffer++) {
        nrm_range shared = overlap(buffer->vertices, chunk);
        contributions += shared.begin < shared.end;
        whole = shared.begin + count == shared.end ? buffer : whole;
    }
    if (whole && contributions == 1 && count % LANES == 0) {
        return sums_at(whole, chunk.begin);
    }
    memset(scratch, 0, (count + LANES - 1) / LANES * LANES * sizeof(point));
    for (const nrm_buffer *buffer = buffers; buffer < buffers + buffer_count; buffer++) {
        nrm_range shared = overlap(buffer->vertices, chunk);
        if (shared.begin < shared.end) {
            const real *sums = sums_at(buffer, shared.begin);
            real *total = scratch + NRM_POINT_REALS * (shared.begin - chunk.begin);
            for (size_t i = 0; i < NRM_POINT_REALS * (shared.end - shared.begin); i++) {
                total[i] += sums[i];
            }
        }
    }
    return scratch;
}

/* The same where vertices share sums, each being kept at the first vertex of its group. */
static const real *group_sums(const nrm_buffer *buffers, size_t buffer_count,
                              const uint32_t *groups, nrm_range chunk, real *restrict scratch) {
    memset(scratch, 0, CHUNK * sizeof(point));
    for (const nrm_buffer *buffer = buffers; buffer < buffers + buffer_count; buffer++) {
        real *total = scratch;
        for (size_t vertex = chunk.begin; vertex < chunk.end; vertex++, total += NRM_POINT_REALS) {
            if (groups[vertex] - buffer->vertices.begin < nrm_range_size(buffer->vertices)) {
                store_point(total, load_point(total) + load_point(sums_at(buffer, groups[vertex])));
            }
        }
    }
    return scratch;
}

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
