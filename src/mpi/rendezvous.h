/* Finds which other ranks hold each of this rank's vertices. */
#ifndef NORMALIS_MPI_RENDEZVOUS_H
#define NORMALIS_MPI_RENDEZVOUS_H

#include "route.h"

/* Collective. `links` gets a letter for each other holder of each vertex, unless neither has a face
 * there. They are sorted by holder and then by number, so two ranks list what they share in one
 * order. Returns whether all ranks are well. The caller releases the letters either way. */
bool nrm_find_links(nrm_team *team, const nrm_mesh *mesh, const uint64_t *numbers,
                    const nrm_options *options, nrm_mail *links);

#endif
