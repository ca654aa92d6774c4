/* nrm_normals on triangles whose corners are the vertices in order, as in an STL file. Each vertex
 * has the normal of its one face, so nothing is summed. */
#ifndef NORMALIS_CORE_SOUP_H
#define NORMALIS_CORE_SOUP_H

#include "src/core/call.h"

/* Returns false, having written nothing, if the mesh or the call is of another kind. */
bool nrm_run_soup(const nrm_call *call, const nrm_mesh *mesh);

#endif
