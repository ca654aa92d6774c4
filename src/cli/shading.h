/* A model's new normals: the options and the file's own evidence decide which corners share one. */
#ifndef NORMALIS_CLI_SHADING_H
#define NORMALIS_CLI_SHADING_H

#include "cli.h"
#include "src/io/sharing.h"

typedef struct shading {
    nrm_attribute normals; /* on the model's mesh */
    shared_normals shared;
    bool current;            /* the stored normals are these already */
    bool plausible;          /* they are others, but fit the surface */
    const char *edge_source; /* what implied the hard edges that were kept, or NULL */
    bool hard_seams;         /* stored normals keep vertices at one position apart */
    bool *unfit; /* if the stored normals were ignored: for each vertex, whether it is why */

    uint32_t *indices;
} shading;

/* As the core takes them. */
nrm_stored_normals stored_normals_of(const nrm_model *model);

/* Follows the winding of the model's mesh. Release the result after an error too. */
nrm_status shade(const settings *chosen, const nrm_model *model, shading *result,
                 nrm_report *report);
void release_shading(shading *result);

#endif
