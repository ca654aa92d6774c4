/* A glTF being made: its JSON, and the bytes of its views, which end up in one buffer.
 *
 * The first failure stays in the call, and later steps then do no harm. So a whole object can be
 * made before one test of `building`. Functions take over the references to the values they get. */
#ifndef NORMALIS_IO_GLTF_BUILDER_H
#define NORMALIS_IO_GLTF_BUILDER_H

#include "../output.h"
#include "accessor.h"

/* Views and accessors are the bulk of a document, and become text only as it is written. The `rest`
 * of each is its other members, with a comma before every one. */
typedef struct gltf_view {
    span bytes;
    const char *rest;
} gltf_view;

typedef struct gltf_made {
    const char *rest;
    size_t count;
    uint32_t sparse_count; /* if not 0, the views are those of the indices and of the values */
    uint32_t views[2];
    uint16_t component; /* 0 in the place of an accessor that the shelf has */
    uint8_t rows : 4, columns : 4;
    bool normalized;
} gltf_made;

typedef struct gltf_builder {
    io_call *call;
    gltf_shelf shelf;      /* all other JSON */
    array views;           /* gltf_view */
    array accessors;       /* gltf_made */
    array allocations;     /* void * */
    const char *rests[16]; /* some that have been made, by a hash: most views have one of a few */
    json_t *images;        /* the index of each that has been added, by the address of its bytes */
    phrase_list losses;    /* what it will not hold; nrm_gltf_finish tells the writer */
} gltf_builder;

typedef enum gltf_target {
    GLTF_OTHER_DATA = 0,
    GLTF_VERTEX_DATA = 34962,
    GLTF_INDEX_DATA = 34963
} gltf_target;

static inline bool building(const gltf_builder *builder) {
    return builder->call->status == NRM_IO_OK;
}

static inline size_t view_count_of(const gltf_made *made) {
    return made->sparse_count ? 2 : made->component ? 1 : 0;
}

static inline gltf_array float_vectors(const float *values, size_t count, unsigned rows) {
    return (gltf_array){values, count, rows * sizeof *values, GLTF_F32, rows, .columns = 1};
}

/* ---- builder.c ---- */

/* A document with only its "asset". Release it after a failure too. */
gltf_builder nrm_gltf_begin(io_call *call);
void nrm_gltf_release(gltf_builder *builder);

/* Zeroed memory that lives as long as the builder. */
void *nrm_gltf_allocate(gltf_builder *builder, size_t count, size_t size);

/* Text of that life: `before`, and then the members of an object, as a `rest` has them. */
const char *nrm_gltf_rest(gltf_builder *builder, const char *before, const json_t *members);

void nrm_gltf_set(gltf_builder *builder, json_t *object, const char *key, json_t *value);
void nrm_gltf_set_index(gltf_builder *builder, json_t *object, const char *key, size_t index);

/* Does nothing with NULL. Bytes that are not UTF-8 are taken as Latin-1. */
void nrm_gltf_set_name(gltf_builder *builder, json_t *object, const char *name);

/* The object under `key`, which is added if it is absent. */
json_t *nrm_gltf_inner(gltf_builder *builder, json_t *object, const char *key);

/* The same for one of the object's extensions, which the document then lists as used. */
json_t *nrm_gltf_extend(gltf_builder *builder, json_t *object, const char *name);

/* Appends to the array under `key`, which is added if it is absent. Returns the value's index. */
size_t nrm_gltf_append(gltf_builder *builder, json_t *object, const char *key, json_t *value);

/* Appends an empty object in that way, and returns it. `index` may be NULL. */
json_t *nrm_gltf_add(gltf_builder *builder, json_t *object, const char *key, size_t *index);

/* ---- arrays.c. Each returns an index, and borrows its bytes until the document is written. ----
 */

/* `stride` is 0 where elements have no gaps. */
size_t nrm_gltf_add_view(gltf_builder *builder, const void *bytes, size_t size, size_t stride,
                         gltf_target target);

/* A vertex attribute needs a stride that is a multiple of four, and a position needs `bounds`. */
size_t nrm_gltf_add_accessor(gltf_builder *builder, gltf_array elements, gltf_target target,
                             bool bounds);

/* Copies an attribute of a morph target, sparsely if few of its elements are not zero. */
size_t nrm_gltf_add_displacements(gltf_builder *builder, gltf_array elements, bool bounds);

/* Copies them, as 16-bit numbers if those suffice. */
size_t nrm_gltf_add_indices(gltf_builder *builder, const uint32_t *indices, size_t count,
                            size_t vertex_count);

/* ---- materials_write.c ---- */

/* Adds the image, unless one has these bytes already, and a texture of it. GLTF_NONE if there is no
 * image, or if it is neither PNG nor JPEG. */
size_t nrm_gltf_add_texture(gltf_builder *builder, const nrm_texture *texture);

size_t nrm_gltf_add_material(gltf_builder *builder, const nrm_material *material);

/* Whether what is written of it needs texture coordinates. */
static inline bool nrm_gltf_is_textured(const nrm_material *material) {
    return material->base_color_texture.bytes || material->emissive_texture.bytes ||
           material->metallic_roughness_texture.bytes || material->normal_texture.bytes ||
           material->occlusion_texture.bytes;
}

/* Returns the index of a new node that has it. */
size_t nrm_gltf_add_light(gltf_builder *builder, const nrm_light *light);

/* ---- finish.c ---- */

/* Writes a GLB or, if the writer's encoding is ASCII, a .gltf with its buffer in a data URI. */
void nrm_gltf_finish(gltf_builder *builder, writer *out);

#endif
