/* JSON from text and back, with what Jansson alone would be slow over, refuse or respell. */
#ifndef NORMALIS_IO_GLTF_JSON_H
#define NORMALIS_IO_GLTF_JSON_H

#include "../source.h"

#include <jansson.h>

/* The root's arrays that grow with the number of a model's parts. */
typedef enum gltf_list {
    GLTF_ACCESSORS,
    GLTF_VIEWS,
    GLTF_MESHES,
    GLTF_NODES,
    GLTF_MATERIALS,
    GLTF_ANIMATIONS,
    GLTF_LISTS
} gltf_list;

static inline const char *list_key(gltf_list list) {
    static const char *const keys[GLTF_LISTS] = {"accessors", "bufferViews", "meshes",
                                                 "nodes",     "materials",   "animations"};
    return keys[list];
}

static inline bool is_key(span key, const char *word) {
    return span_size(key) == strlen(word) && memcmp(key.begin, word, span_size(key)) == 0;
}

/* GLTF_LISTS for any other key. */
static inline gltf_list list_named(span key) {
    gltf_list list = 0;
    while (list < GLTF_LISTS && !is_key(key, list_key(list))) {
        list++;
    }
    return list;
}

/* The text of an element of a list. */
typedef struct gltf_text {
    const char *begin;
    uint64_t size : 56;
    uint64_t openings : 7; /* how often it has been parsed */
    uint64_t changed : 1;  /* so `begin` is allocated, or is NULL while the element is open */
} gltf_text;

/* ---- json.c. Parsing gives NULL after a failure. ---- */

/* Leaves the elements of each list out of the result, so nothing is yet known of whether those are
 * valid. It does the same with what follows the comma of a buffer's data URI: `payloads` gets a
 * span for each buffer, whose `begin` is NULL if nothing was left out. */
json_t *nrm_gltf_parse_root(reader *in, span text, array *payloads, array texts[GLTF_LISTS]);

/* So many objects of an element are not worth folding. */
enum { GLTF_FEW_ITEMS = 64 };

/* A message counts lines from `start`. Objects in "primitives", "channels" and "samplers" are
 * checked, and then folded. */
json_t *nrm_gltf_parse(reader *in, span text, const char *start);

/* A value that is folded is held as its JSON. So is any number that is too large for Jansson. */
json_t *nrm_gltf_folded(span text);

/* NULL if the value is not folded. */
const char *nrm_gltf_folded_text(const json_t *value);

/* The value of a number of any size, or NaN if it is no number. */
double nrm_gltf_value_of(const json_t *number);

/* ---- print.c. Each appends to `text`, and reports a lack of memory. ---- */

typedef struct gltf_printout {
    io_call *call;
    array text; /* char */
} gltf_printout;

static inline void print_bytes(gltf_printout *out, const char *bytes, size_t size) {
    array *text = &out->text;
    if (size < text->capacity - text->count ||
        nrm_reserve(&(reader){.call = out->call}, text, size + 1, 1)) {
        memcpy((char *)text->items + text->count, bytes, size);
        text->count += size;
    }
}

static inline void print_text(gltf_printout *out, const char *text) {
    print_bytes(out, text, strlen(text));
}

static inline void print_size(gltf_printout *out, const char *before, size_t value) {
    char room[DECIMAL_SIZE];
    print_text(out, before);
    print_bytes(out, room, (size_t)(nrm_print_integer(room, value) - room));
}

void nrm_gltf_print_key(gltf_printout *out, const char *key);

/* Without blanks. */
void nrm_gltf_print(gltf_printout *out, const json_t *value);

/* An object without its braces, and with a comma before every member. */
void nrm_gltf_print_members(gltf_printout *out, const json_t *object);

#endif
