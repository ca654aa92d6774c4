/* From glTF to glTF: the document is changed in place, so that all that is not shading survives. */
#ifndef NORMALIS_IO_GLTF_REWRITE_H
#define NORMALIS_IO_GLTF_REWRITE_H

#include "builder.h"
#include "mesh.h"
#include "vertices.h"

/* The numbers of new accessors that come of an old one, or 0. */
typedef struct gltf_lineage {
    size_t heir; /* the first that replaced it */
    size_t latest;
} gltf_lineage;

/* The file's accessors, or its views. New ones follow these until the end. */
typedef struct gltf_stock {
    size_t count;
    bool *was_used;
    size_t *uses;    /* how many members name each */
    size_t *numbers; /* at the end, for each new one: its number, plus one */
} gltf_stock;

/* Both report to the call that reads. */
typedef struct gltf_rewrite {
    gltf_document document;
    gltf_builder builder; /* it gets the document's shelf at the end */
    gltf_contents contents;
    gltf_stock old[2];      /* by GLTF_ACCESSORS and GLTF_VIEWS */
    size_t *views;          /* for each old accessor: its own, or the count of the old ones */
    gltf_lineage *lineages; /* for each old accessor */
    array earlier;          /* size_t: for each new one, the one before it in its lineage */
    phrase_list outdated;   /* extensions of primitives whose indices have changed */
} gltf_rewrite;

typedef struct block_edit {
    const gltf_block *block;
    const json_t *first; /* of its primitives, as the file has it */
    size_t first_vertex; /* in the mesh's model */
    gltf_vertices vertices;
    gltf_selection origins; /* the element of the old accessors for each vertex */
    bool renumbered;        /* so the old accessors no longer serve */
    bool new_tangents;
    bool changes;                 /* at all */
    float *normals, *tangents;    /* NULL if there are none, or if nothing new rests on them */
    json_t *attributes, *targets; /* as they will be */
} block_edit;

typedef struct mesh_edit {
    gltf_rewrite *rewrite;
    const gltf_mesh *mesh;
    json_t *json; /* of the mesh, which is open */
    const nrm_model *read, *edited;
    nrm_triangulation triangles;
    bool new_normals;
    block_edit *blocks;
} mesh_edit;

/* ---- reshade.c ---- */

/* Gives a mesh the normals, tangents and winding that the model of it has been given. */
void nrm_gltf_reshade(gltf_rewrite *rewrite, const gltf_mesh *mesh, const nrm_model *read,
                      const nrm_model *edited);

/* ---- replace.c ---- */

/* Points a member at the accessor that was added last, which takes over the name and extras of the
 * old one. Every new accessor must pass through here. */
void nrm_gltf_replace(gltf_rewrite *rewrite, json_t *owner, const char *key, size_t accessor);

/* ---- morphs.c ---- */

void nrm_gltf_reshade_targets(mesh_edit *edit);

/* ---- uses.c ---- */

/* Call it before any change. It gives the builder the file's views and accessors, and takes out
 * compressed copies of the data, which would no longer match it. */
void nrm_gltf_take_stock(gltf_rewrite *rewrite);

/* Call the first before an open element changes what it names, and the second after. */
void nrm_gltf_forget_uses(gltf_rewrite *rewrite, gltf_list list, json_t *element);
void nrm_gltf_count_uses(gltf_rewrite *rewrite, gltf_list list, json_t *element);

/* Gives every member that names a new accessor or view the number that has been chosen for that. */
void nrm_gltf_renumber(gltf_rewrite *rewrite);

/* ---- prune.c. Extensions name accessors and views by number, so the old ones keep theirs. ---- */

/* Moves new accessors and views into the places of those that have fallen out of use. */
void nrm_gltf_prune(gltf_rewrite *rewrite);

/* ---- images.c ---- */

/* Moves images into the file where their paths would not serve from `output`. */
void nrm_gltf_carry_images(gltf_rewrite *rewrite, const char *output, bool binary);

#endif
