/* A glTF mesh: where its triangles and vertices are, and how they become part of a model. */
#ifndef NORMALIS_IO_GLTF_MESH_H
#define NORMALIS_IO_GLTF_MESH_H

#include "../instancing.h"
#include "accessor.h"

enum { GLTF_TRIANGLES = 4, GLTF_STRIP, GLTF_FAN };

typedef enum gltf_semantic {
    GLTF_POSITION,
    GLTF_NORMAL,
    GLTF_TANGENT,
    GLTF_UV,
    GLTF_LIGHTMAP_UV,
    GLTF_COLOR,
    GLTF_SEMANTICS
} gltf_semantic;

/* The key of one that a morph target can change. */
static inline const char *morphed_key(gltf_semantic semantic) {
    return semantic == GLTF_POSITION ? "POSITION" : semantic == GLTF_NORMAL ? "NORMAL" : "TANGENT";
}

/* Which texture coordinates a texture takes, and how it moves them. */
typedef struct gltf_mapping {
    size_t set;
    double offset[2], rotation, scale[2];
} gltf_mapping;

/* What a material means for the primitives that have it. */
typedef struct gltf_surface {
    const char *name;
    gltf_mapping mapping;
    bool normal_mapped;
    size_t lightmap_set; /* of texture coordinates, or GLTF_NONE */
} gltf_surface;

typedef struct gltf_primitive {
    size_t number; /* in its mesh */
    size_t mode;
    const gltf_accessor *indices; /* or NULL */
    size_t triangle_count;
    size_t material; /* or GLTF_NONE */
} gltf_primitive;

/* Vertices, and the primitives in a row that share them. */
typedef struct gltf_block {
    size_t mesh;
    const gltf_accessor *attributes[GLTF_SEMANTICS]; /* NULL where there is none */
    const gltf_surface *surface;                     /* of its first primitive */
    gltf_selection vertices; /* all, unless these use a small share of what others use too */
    const gltf_primitive *primitives;
    size_t primitive_count, triangle_count;
} gltf_block;

/* Only the primitives that have triangles. Its arrays live until the document is closed. */
typedef struct gltf_mesh {
    const char *name;
    gltf_block *blocks;
    size_t block_count;
    bool morphs;
    bool has_lines;  /* or points */
    bool has_others; /* attributes that a model does not take */
} gltf_mesh;

typedef struct gltf_contents {
    gltf_document *document;
    gltf_mesh *meshes;
    size_t mesh_count;
    gltf_surface *surfaces; /* for each material, and then for primitives that have none */
    size_t material_count;
} gltf_contents;

/* How many elements each of its attributes has. */
static inline size_t stored_count(const gltf_block *block) {
    return block->attributes[GLTF_POSITION]->dense.count;
}

/* It opens the block's mesh. */
static inline json_t *primitive_json(gltf_document *document, const gltf_block *block,
                                     const gltf_primitive *primitive) {
    const json_t *mesh = nrm_gltf_take(&document->shelf, GLTF_MESHES, block->mesh);
    return nrm_gltf_unfold(&document->shelf, json_object_get(mesh, "primitives"),
                           primitive->number);
}

/* Ends the use of that JSON. What many nodes show is not parsed again for each. */
static inline void fold_primitive(gltf_document *document, const gltf_block *block,
                                  const gltf_primitive *primitive) {
    gltf_shelf *shelf = &document->shelf;
    if (!nrm_gltf_stays_open(shelf, GLTF_MESHES, block->mesh)) {
        const json_t *mesh = nrm_gltf_take(shelf, GLTF_MESHES, block->mesh);
        nrm_gltf_fold(shelf, json_object_get(mesh, "primitives"), primitive->number);
    }
}

/* ---- mesh.c ---- */

bool nrm_gltf_find_meshes(gltf_document *document, gltf_contents *contents);

/* Writes three numbers among the block's vertices for each of the primitive's triangles. */
bool nrm_gltf_triangles(gltf_document *document, const gltf_block *block,
                        const gltf_primitive *primitive, uint32_t *corners);

/* ---- place.c ---- */

typedef struct gltf_totals {
    expansion size; /* its copies are primitives */
    bool some_have[GLTF_SEMANTICS], some_lack[GLTF_SEMANTICS];
} gltf_totals;

void nrm_gltf_count(const gltf_mesh *mesh, double times, gltf_totals *totals);

/* Makes room in an empty source for all that will be placed in it. */
bool nrm_gltf_make_room(reader *to, const gltf_totals *totals);

/* Adds a mesh to a source, as the part called `name`. Without a `map` it stays in its own space,
 * and so do its texture coordinates. */
bool nrm_gltf_place(const gltf_contents *contents, const gltf_mesh *mesh, const affine *map,
                    const char *name, reader *to);

/* Moves a vertex that has been placed, with its normal and its tangent. */
void nrm_gltf_move_vertex(nrm_source *source, size_t vertex, const affine *map);

/* ---- weights.c ---- */

/* The mesh, or a copy that lives until the document is closed. The weights of the node, which may
 * be NULL, go before the mesh's own. */
const gltf_mesh *nrm_gltf_morphed(gltf_document *document, const gltf_mesh *mesh,
                                  const json_t *node);

/* ---- skin.c ---- */

typedef struct gltf_node_place {
    bool visited; /* it is in the scene */
    affine map;
    const nrm_parent *parent;
} gltf_node_place;

/* Adds a mesh to the document's own source. `map`, its node's, serves only where joints fail to. */
bool nrm_gltf_place_skinned(const gltf_contents *contents, const gltf_mesh *mesh,
                            const json_t *skin, const gltf_node_place *nodes, const affine *map,
                            const char *name);

/* ---- materials_read.c ---- */

void nrm_gltf_find_surfaces(gltf_contents *contents);

static inline bool same_mapping(const gltf_mapping *a, const gltf_mapping *b) {
    return a->set == b->set && a->rotation == b->rotation && a->offset[0] == b->offset[0] &&
           a->offset[1] == b->offset[1] && a->scale[0] == b->scale[0] && a->scale[1] == b->scale[1];
}

bool nrm_gltf_read_materials(const gltf_contents *contents);

/* Adds the node's light, if it has one. */
bool nrm_gltf_read_light(gltf_document *document, const json_t *node, const affine *map);

#endif
