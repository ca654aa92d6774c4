/* A model's new normals: the options and the file's own evidence decide which corners share one. */
#ifndef NORMALIS_CLI_SHADING_H
#define NORMALIS_CLI_SHADING_H

#include "cli.h"

typedef struct shading {
    nrm_attribute normals; /* on the model's mesh */
    size_t undefined;
    bool current;            /* the stored normals are these already */
    const char *edge_source; /* what implied the hard edges that were kept, or NULL */
    bool cad_crease;         /* the hard edges are those of CAD_CREASE_DEGREES */
    size_t joined;           /* normals that are shared with an earlier vertex, across a seam */
    bool was_split;          /* the rules had something to decide, even if `split` has gone */
    bool hard_seams;         /* stored normals keep vertices at one position apart */
    bool *unfit; /* if the stored normals were ignored: for each vertex, whether it is why */

    double *values;
    uint32_t *indices;
    nrm_split *split; /* NULL if each vertex has a normal of its own */
} shading;

/* The model's mesh with its positions at rest, and its normals, as the core takes them. */
nrm_mesh mesh_at_rest(const nrm_model *model);
nrm_stored_normals stored_normals_of(const nrm_model *model);

/* Follows the winding of the model's mesh. Release the result after an error too. */
nrm_status shade(const settings *chosen, const nrm_model *model, shading *result,
                 nrm_report *report);
void release_shading(shading *result);

#endif
