/* Adds up, across ranks, a few reals for each shared vertex. */
#ifndef NORMALIS_MPI_EXCHANGE_H
#define NORMALIS_MPI_EXCHANGE_H

#include "border.h"

typedef struct nrm_neighbour {
    int rank;
    size_t first, count; /* its links */
} nrm_neighbour;

typedef struct nrm_exchange {
    nrm_neighbour *neighbours; /* by rising rank */
    size_t neighbour_count;
    size_t link_count;
    char *outgoing, *incoming;
    MPI_Request *requests; /* the receives, then the sends */
    MPI_Status *statuses;
    void *totals; /* for each shared vertex */
} nrm_exchange;

/* For each shared vertex, `reals` numbers in f32 or f64. */
typedef struct nrm_terms {
    const void *values;
    size_t reals;
    nrm_format format;
} nrm_terms;

static inline size_t nrm_real_size(nrm_format format) {
    return format == NRM_FORMAT_F64 ? sizeof(double) : sizeof(float);
}

static inline double nrm_real_at(const void *reals, nrm_format format, size_t index) {
    return format == NRM_FORMAT_F64 ? ((const double *)reals)[index]
                                    : ((const float *)reals)[index];
}

static inline void nrm_set_real(void *reals, nrm_format format, size_t index, double value) {
    if (format == NRM_FORMAT_F64) {
        ((double *)reals)[index] = value;
    } else {
        ((float *)reals)[index] = (float)value;
    }
}

/* The caller releases the exchange, also after a failure. */
nrm_exchange nrm_exchange_create(nrm_team *team, const nrm_border *border, nrm_mail links);
void nrm_exchange_release(const nrm_team *team, nrm_exchange *exchange);

/* Every rank calls both, even one that has failed: it sends empty messages, so no one waits. */
void nrm_exchange_start(const nrm_team *team, nrm_exchange *exchange, const nrm_border *border,
                        nrm_terms own);

/* Returns whether the totals are there: not if this rank or a neighbour has failed. */
bool nrm_exchange_finish(nrm_team *team, nrm_exchange *exchange, const nrm_border *border,
                         nrm_terms own);

#endif
