/* The sum at a vertex of very many triangles, which are spread across the lanes. */
#include "kernels/simd/chunk.h"
#include "kernels/simd/faces.h"
#include "kernels/simd/names.h"
#include "kernels/vector.h"

/* Face i adds to partial sum i % NRM_GROUP at any width, so that every width gives the same bits.
 * After each NRM_CHUNK faces those go to a sum in double, and so valence costs no accuracy. */
#define PARTIALS (NRM_GROUP / LANES)

typedef struct hub {
    wide3 centre;
    facet partials[PARTIALS];
    double totals[4][NRM_GROUP];
} hub;

INLINE void empty_partials(hub *sums) {
    for (size_t i = 0; i < PARTIALS; i++) {
        facet partial = sums->partials[i];
        real reals[4][LANES];
        memcpy(reals, &partial, sizeof reals);
        for (size_t component = 0; component < 4; component++) {
            for (size_t lane = 0; lane < LANES; lane++) {
                sums->totals[component][i * LANES + lane] += reals[component][lane];
            }
        }
        sums->partials[i] = (facet){0};
    }
}

/* Returns whether every face was decided. `first` is the chunk's place among the hub's faces. */
INLINE bool add_rims(const nrm_options *options, bool by_area, hub *sums, chunk all, size_t first) {
    unsigned doubtful = 0;
    for (size_t place = 0; place < all.count; place += LANES, first += LANES) {
        wide3 corners[3] = {sums->centre};
        gather_from(&all, place, corners + 1);
        facet *partial = &sums->partials[first / LANES % PARTIALS];
        *partial = add_facets(*partial, first_corner_term(options, by_area, corners, &doubtful));
        if ((first + LANES) % NRM_CHUNK == 0) {
            empty_partials(sums);
        }
    }
    return doubtful == 0;
}

/* The run starts at a multiple of NRM_CHUNK. */
static bool add_run(const nrm_job *job, hub *sums, const uint32_t *rims, size_t count,
                    bool streams) {
    nrm_corners pairs = {.indices = rims, .count = 2 * count};
    nrm_run run = {.corners = pairs,
                   .sums = pairs,
                   .face_size = 2,
                   .face_count = count,
                   .streams = streams,
                   .also = {(uintptr_t)rims, 0}};
    chunker cut;
    start_chunks(&cut, job, &run, NULL);
    /* Another thread may be writing what follows z. */
    cut.has_points = layout_of(job->positions) == LAYOUT_PACKED;
    while (next_chunk(&cut)) {
        if (job->options->weight == NRM_WEIGHT_AREA && !cut.now.exact) {
            add_rims(job->options, true, sums, known_chunk(&cut.now, 2, false), cut.first);
        } else if (!add_rims(job->options, job->options->weight == NRM_WEIGHT_AREA, sums,
                             known_chunk(&cut.now, 2, cut.now.exact), cut.first)) {
            return false;
        }
    }
    return true;
}

bool KERNEL(hub)(const nrm_job *job, uint32_t centre, const uint32_t *rims, size_t count,
                 nrm_sum *sum) {
    point middle = read_point(&job->positions, centre);
    hub sums = {.centre = {splat(middle[0]), splat(middle[1]), splat(middle[2])}};
    size_t streamed = count > NRM_CACHED_VERTICES ? (count / NRM_CHUNK - 1) * NRM_CHUNK : 0;
    if (!add_run(job, &sums, rims, streamed, true) ||
        !add_run(job, &sums, rims + 2 * streamed, count - streamed, false)) {
        return false;
    }
    empty_partials(&sums);
    double factor = job->options->weight == NRM_WEIGHT_AREA ? nrm_area_factor(job->options, 3) : 1;
    double total[4] = {0};
    for (size_t i = 0; i < 4 * NRM_GROUP; i++) {
        total[i / NRM_GROUP] += factor * sums.totals[i / NRM_GROUP][i % NRM_GROUP];
    }
    nrm_vector vector = {total[0], total[1], total[2]};
    *sum = (nrm_sum){nrm_add(sum->vector, vector), sum->bulk + total[3]};
    double largest = nrm_largest_component(sum->vector);
    return nrm_is_finite(sum->vector) && largest > SLIVER * sum->bulk + sqrt(LEAST_SQUARE);
}
