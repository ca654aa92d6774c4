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

/* GLTF_LISTS for any other key. */
static inline gltf_list list_named(span key) {
    gltf_list list = 0;
    while (list < GLTF_LISTS && !(span_is(key, list_key(list)) &&
                                  memcmp(key.begin, list_key(list), span_size(key)) == 0)) {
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

/* The end of a buffer's data URI. Jansson would take 30 times as long over it as decoding does. */
typedef struct gltf_payload {
    size_t buffer;
    span text;
} gltf_payload;

/* ---- json.c. Parsing gives NULL after a failure. ---- */

/* Leaves payloads out of the result, and lists them in order. It does the same with the elements of
 * each list, so nothing is yet known of whether those are valid. */
json_t *nrm_gltf_parse_root(reader *in, span text, array *payloads, array texts[GLTF_LISTS]);

/* A message counts lines from `start`. */
json_t *nrm_gltf_parse(reader *in, span text, const char *start);

/* The digits of a number that is too large for Jansson, or NULL if the value is no such. */
const char *nrm_gltf_long_digits(const json_t *value);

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
