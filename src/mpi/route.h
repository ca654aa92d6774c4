/* Delivers letters between any ranks, in ceil(log2(ranks)) rounds of one partner each way. */
#ifndef NORMALIS_MPI_ROUTE_H
#define NORMALIS_MPI_ROUTE_H

#include "team.h"

/* Says that the rank `holder` has the vertex with a global `number`. */
typedef struct nrm_letter {
    uint64_t number;
    int32_t destination;
    int32_t holder;
    uint32_t vertex;    /* the local index, on the rank that first asked about the number */
    uint32_t has_faces; /* whether a face of that rank uses the vertex */
} nrm_letter;

typedef struct nrm_mail {
    nrm_letter *letters;
    size_t count;
} nrm_mail;

/* Room for `count` letters. After a failure the mail is empty. */
nrm_mail nrm_mail_create(nrm_team *team, size_t count);

/* Collective, also for a rank that has failed. Replaces the mail by the letters for this rank, and
 * returns whether all ranks are well. The caller releases the letters either way. */
bool nrm_route(nrm_team *team, nrm_mail *mail);

#endif
