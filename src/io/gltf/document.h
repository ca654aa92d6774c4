/* A glTF file that has been opened: its JSON, its buffers, and checked ways to read them.
 *
 * The first failure stays in the call, and what a function then returns is harmless: NULL, zero or
 * the fallback. So several values can be read before one test of `sound`. Wherever an object is
 * asked for, NULL counts as an empty one. */
#ifndef NORMALIS_IO_GLTF_DOCUMENT_H
#define NORMALIS_IO_GLTF_DOCUMENT_H

#include "../neighbours.h"
#include "shelf.h"

#define GLTF_NONE SIZE_MAX

enum { GLB_HEADER_SIZE = 12, GLB_CHUNK_HEADER_SIZE = 8 };
enum { GLTF_REPEAT = 10497, GLTF_CLAMP = 33071, GLTF_MIRROR = 33648 };

static inline const char *light_type_name(nrm_light_type type) {
    return type == NRM_LIGHT_SUN ? "directional" : type == NRM_LIGHT_SPOT ? "spot" : "point";
}

typedef struct gltf_document {
    reader *in;
    reader own; /* its source has the allocations that end with the document */
    gltf_shelf shelf;
    bool binary;                     /* it is a GLB */
    span *buffers;                   /* the bytes of each */
    struct gltf_accessor *accessors; /* each is filled in when it is first named */
    size_t data_size;                /* of the JSON and the buffers together */
    double spent;                    /* see nrm_gltf_spend */
} gltf_document;

static inline bool sound(const gltf_document *document) {
    return document->in->call->status == NRM_IO_OK;
}

/* Zeroed memory that lives until the document is closed. */
static inline void *allocate_in(gltf_document *document, size_t count, size_t size) {
    return nrm_source_allocate(&document->own, count ? count * size : 1);
}

static inline json_t *extension_in(const json_t *object, const char *name) {
    return json_object_get(json_object_get(object, "extensions"), name);
}

static inline bool same_member(const json_t *a, const json_t *b, const char *key) {
    const json_t *x = json_object_get(a, key);
    const json_t *y = json_object_get(b, key);
    return x == y || json_equal(x, y);
}

/* ---- container.c ---- */

/* Whether a file may require it. */
bool nrm_gltf_can_handle(const char *extension);

/* Parses the bytes that `in` has loaded, as .gltf or .glb, and loads the buffers, which are freed
 * with the source. Close the document after a failure too. */
bool nrm_gltf_open(gltf_document *document, reader *in);
void nrm_gltf_close(gltf_document *document);

/* The bytes of a member of "bufferViews". */
span nrm_gltf_view(gltf_document *document, const json_t *view);

/* Counts `count` vertices, triangles or other elements that an element of a list makes of the
 * file's data, and refuses a file that makes far more than it holds. */
bool nrm_gltf_spend(gltf_document *document, gltf_list list, size_t number, double count);

/* ---- values.c ---- */

/* Reports a cause at a place like "meshes[0].primitives[1].KEY", in an element that is open. `key`
 * may be NULL. */
PRINTF_LIKE(4)
bool nrm_gltf_fail(gltf_document *document, const json_t *object, const char *key,
                   const char *format, ...);

/* NULL if it is absent. */
json_t *nrm_gltf_member(gltf_document *document, const json_t *object, const char *key,
                        json_type type);

/* A whole number from 0. With a fallback of GLTF_NONE it must be there. */
size_t nrm_gltf_size(gltf_document *document, const json_t *object, const char *key,
                     size_t fallback);

double nrm_gltf_number(gltf_document *document, const json_t *object, const char *key,
                       double fallback);

/* Leaves `values` as they are, and returns false, if the member is absent. */
bool nrm_gltf_numbers(gltf_document *document, const json_t *object, const char *key,
                      double *values, size_t count);

/* Which object of the array `list` the JSON value `number`, found under `key`, names. GLTF_NONE if
 * `number` is NULL. */
size_t nrm_gltf_index(gltf_document *document, const json_t *object, const char *key,
                      const json_t *number, const json_t *list);

/* Which element of a list a member names. GLTF_NONE if the member is absent. */
size_t nrm_gltf_named(gltf_document *document, const json_t *object, const char *key,
                      gltf_list list);

/* The object that a member names in one of the root's other arrays. NULL if the member is absent.
 */
json_t *nrm_gltf_follow(gltf_document *document, const json_t *object, const char *key,
                        const char *list);

/* Where an array has this string, or GLTF_NONE. */
size_t nrm_gltf_find_text(const json_t *list, const char *text);

/* A copy of the object's name that is freed with the source, or NULL. */
const char *nrm_gltf_name(gltf_document *document, const json_t *object);

/* ---- uri.c ---- */

bool nrm_is_data_uri(const char *uri);
bool nrm_is_url(const char *uri); /* it has a scheme or a host, so it is not a path */

/* The bytes that a URI stands for. `payload`, unless NULL, is the end of a data URI that was kept
 * out of the JSON. */
neighbour nrm_gltf_load_uri(reader *in, const char *uri, span payload);

#endif
