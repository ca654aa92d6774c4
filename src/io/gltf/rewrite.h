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

/* Both report to the call that reads. New accessors and views follow the old ones until the end. */
typedef struct gltf_rewrite {
    gltf_document document;
    gltf_builder builder; /* on the same JSON */
    gltf_contents contents;
    size_t old_accessors, old_views;
    bool *was_accessor_used, *was_view_used;
    gltf_lineage *lineages; /* for each old accessor */
    array earlier;          /* size_t: for each new one, the one before it in its lineage */
    phrase_list outdated;   /* extensions of primitives whose indices have changed */
} gltf_rewrite;

typedef struct block_edit {
    const gltf_block *block;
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

/* ---- prune.c. Extensions name accessors and views by number, so the old ones keep theirs. ---- */

/* Call it before any change. */
void nrm_gltf_note_uses(gltf_rewrite *rewrite);

/* Takes out compressed copies of the data, which would no longer match it. */
void nrm_gltf_drop_compression(gltf_rewrite *rewrite);

/* Moves new accessors and views into the places of those that have fallen out of use. */
void nrm_gltf_prune(gltf_rewrite *rewrite);

/* ---- images.c ---- */

/* Moves images into the file where their paths would not serve from `output`. */
void nrm_gltf_carry_images(gltf_rewrite *rewrite, const char *output, bool binary);

#endif
