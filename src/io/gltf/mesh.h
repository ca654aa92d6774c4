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

/* Which texture coordinates a texture takes, and how it moves them. */
typedef struct gltf_mapping {
    size_t set;
    double offset[2], rotation, scale[2];
} gltf_mapping;

typedef struct gltf_primitive {
    json_t *json;
    size_t mode;
    gltf_accessor indices;
    size_t triangle_count;
    size_t material; /* or GLTF_NONE */
} gltf_primitive;

/* Vertices, and the primitives in a row that share them. */
typedef struct gltf_block {
    gltf_accessor attributes[GLTF_SEMANTICS];
    gltf_mapping mapping;
    size_t lightmap_set;     /* of texture coordinates, or GLTF_NONE */
    gltf_selection vertices; /* all, unless these use a small share of what others use too */
    const gltf_primitive *primitives;
    size_t primitive_count, triangle_count;
} gltf_block;

/* Only the primitives that have triangles. Its arrays are freed with the source. */
typedef struct gltf_mesh {
    json_t *json;
    const char *name;
    gltf_block *blocks;
    size_t block_count;
    bool morphs;
    bool has_lines; /* or points */
} gltf_mesh;

typedef struct gltf_contents {
    gltf_document *document;
    gltf_mesh *meshes;
    size_t mesh_count;
    const char **material_names;
} gltf_contents;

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

/* That of the texture whose coordinates a model takes. `material` may be NULL. */
gltf_mapping nrm_gltf_main_mapping(gltf_document *document, const json_t *material);

/* The texture coordinates of its lightmap; GLTF_NONE if it has none, or materials are not read. */
size_t nrm_gltf_lightmap_set(gltf_document *document, const json_t *material);

static inline bool same_mapping(const gltf_mapping *a, const gltf_mapping *b) {
    return a->set == b->set && a->rotation == b->rotation && a->offset[0] == b->offset[0] &&
           a->offset[1] == b->offset[1] && a->scale[0] == b->scale[0] && a->scale[1] == b->scale[1];
}

bool nrm_gltf_read_materials(const gltf_contents *contents);

/* Adds the node's light, if it has one. */
bool nrm_gltf_read_light(gltf_document *document, const json_t *node, const affine *map);

#endif
