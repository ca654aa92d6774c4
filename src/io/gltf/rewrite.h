/* From glTF to glTF: the document is changed in place, so that all that is not shading survives. */
#ifndef NORMALIS_IO_GLTF_REWRITE_H
#define NORMALIS_IO_GLTF_REWRITE_H

#include "builder.h"
#include "mesh.h"
#include "vertices.h"

/* The numbers of new accessors that come of an old one, or 0. */
typedef struct gltf_lineage {
    uint32_t heir; /* the first that replaced it */
    uint32_t latest;
} gltf_lineage;

/* The file's accessors, or its views. New ones follow these until the end. */
typedef struct gltf_stock {
    size_t count;
    bool *was_used;
    uint32_t *uses;  /* how many members name each */
    size_t *numbers; /* at the end, for each new one: its number, plus one */
} gltf_stock;

/* Both report to the call that reads. */
typedef struct gltf_rewrite {
    gltf_document document;
    gltf_builder builder; /* it gets the document's shelf at the end */
    gltf_contents contents;
    gltf_stock old[2];      /* by GLTF_ACCESSORS and GLTF_VIEWS */
    uint32_t *views;        /* for each old accessor: its own, or the count of the old ones */
    gltf_lineage *lineages; /* for each old accessor */
    array earlier;          /* uint32_t: for each new one, the one before it in its lineage */
    phrase_list outdated;   /* extensions of primitives whose indices have changed */
} gltf_rewrite;

/* The accessors that a morph target names, by semantic, or GLTF_NONE. */
typedef struct target_edit {
    size_t accessors[GLTF_TANGENT + 1];
} target_edit;

/* It holds no JSON, since all blocks of a mesh that morphs are in hand at once. */
typedef struct block_edit {
    const gltf_block *block;
    size_t first_vertex; /* in the mesh's model */
    gltf_vertices vertices;
    gltf_selection origins; /* the element of the old accessors for each vertex */
    bool renumbered;        /* so the old accessors no longer serve */
    bool new_tangents;
    bool changes;              /* at all */
    float *normals, *tangents; /* NULL if there are none, or if nothing new rests on them */
    target_edit *targets;
    size_t target_count;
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

/* Or GLTF_NONE. Taking stock has checked the number. */
static inline size_t accessor_named(const json_t *owner, const char *key) {
    const json_t *number = json_object_get(owner, key);
    return number ? (size_t)json_number_value(number) : GLTF_NONE;
}

/* ---- reshade.c ---- */

/* Gives a mesh the normals, tangents and winding that the model of it has been given. */
void nrm_gltf_reshade(gltf_rewrite *rewrite, const gltf_mesh *mesh, const nrm_model *read,
                      const nrm_model *edited);

/* ---- replace.c ---- */

/* Puts the accessor that was added last in the place of `old`, whose name and extras it takes over,
 * and returns the number to name it by. `old`, and the `positions` beside it, may be GLTF_NONE.
 * Every new accessor must pass through here. */
size_t nrm_gltf_succeed(gltf_rewrite *rewrite, size_t old, size_t positions, size_t accessor);

/* The same for the accessor that a member names, if any. */
void nrm_gltf_replace(gltf_rewrite *rewrite, json_t *owner, const char *key, size_t accessor);

/* ---- morphs.c ---- */

/* These take a block's targets from their JSON, and put the new accessors into it. */
void nrm_gltf_read_targets(gltf_rewrite *rewrite, block_edit *part, const json_t *targets);
void nrm_gltf_write_targets(gltf_rewrite *rewrite, const block_edit *part, json_t *targets);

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
