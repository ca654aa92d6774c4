/* Normals for a model's vertices, and the hard edges that it gets when nobody chooses any. */
#ifndef NORMALIS_IO_SHARING_H
#define NORMALIS_IO_SHARING_H

#include <normalis/io.h>
#include <normalis/split.h>

/* What a model that is `cad` gets, unless some other shading is asked for. */
enum { CAD_CREASE_DEGREES = 30 };

typedef enum edge_rule {
    EDGES_AS_ASKED,
    EDGES_OF_GROUPS,
    EDGES_OF_CAD,
    EDGES_OF_SHEETS /* only where the two sides of a sheet meet */
} edge_rule;

typedef struct shared_normals {
    double *values;   /* for each vertex of shared_mesh */
    nrm_split *split; /* NULL if each vertex has a normal of its own */
    bool was_split;   /* the rules had something to decide, even if `split` has gone */
    edge_rule rule;
    size_t undefined;
    size_t joined; /* normals that are shared with an earlier vertex, across a seam */
} shared_normals;

typedef struct sharing_request {
    nrm_sharing sharing;
    bool own_edges;        /* smoothing groups decide, or else the crease of a `cad` model */
    const uint32_t *seams; /* optional: normal groups that stay joined */
} sharing_request;

static inline nrm_mesh mesh_at_rest(const nrm_model *model) {
    nrm_mesh mesh = model->mesh;
    mesh.rest = nrm_input_f64(model->positions);
    return mesh;
}

static inline const nrm_mesh *shared_mesh(const nrm_model *model, const shared_normals *shared) {
    return shared->split ? &shared->split->mesh : &model->mesh;
}

/* Accepts NULL. */
size_t nrm_count_joined(const nrm_split *split);

/* Ignores the stored normals. Release the result after an error too. */
nrm_status nrm_share_normals(const nrm_model *model, sharing_request asked,
                             const nrm_options *options, shared_normals *result,
                             nrm_report *report);

/* The same for a split that the caller has made, which may be NULL. The result owns it. */
nrm_status nrm_normals_of_split(const nrm_model *model, nrm_split *split,
                                const nrm_options *options, shared_normals *result,
                                nrm_report *report);

void nrm_release_shared(shared_normals *shared);

#endif
