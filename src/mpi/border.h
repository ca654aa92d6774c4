/* The part of a rank's mesh that other ranks need: the faces that touch a shared vertex. */
#ifndef NORMALIS_MPI_BORDER_H
#define NORMALIS_MPI_BORDER_H

#include "route.h"

/* A compact mesh that reads the rank's own positions. Its first vertices are the shared ones. */
typedef struct nrm_border {
    nrm_mesh mesh;
    size_t shared_count;
    size_t idle_count; /* of the shared vertices, those that no face of this rank uses */
    uint32_t *shared;  /* the rank's own index of each shared vertex */
    uint32_t *slots;   /* for each link, the index here of its vertex */
} nrm_border;

/* `mesh` has been checked. The caller releases the border, also after a failure. */
nrm_border nrm_border_create(nrm_team *team, const nrm_mesh *mesh, nrm_mail links);
void nrm_border_release(const nrm_team *team, nrm_border *border);

#endif
