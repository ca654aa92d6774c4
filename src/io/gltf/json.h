/* JSON from text and back, with what Jansson alone would be slow over, refuse or respell. */
#ifndef NORMALIS_IO_GLTF_JSON_H
#define NORMALIS_IO_GLTF_JSON_H

#include "../source.h"

#include <jansson.h>

/* The end of a buffer's data URI. Jansson would take 30 times as long over it as decoding does. */
typedef struct gltf_payload {
    size_t buffer;
    span text;
} gltf_payload;

/* Leaves payloads out of the result, and lists them in order. NULL after a failure. */
json_t *nrm_gltf_parse(reader *in, span text, array *payloads);

/* The value of a number of any size, or NaN if it is no number. */
double nrm_gltf_value_of(const json_t *number);

/* Text with a NUL after it, for the caller to free. NULL after a failure. */
char *nrm_gltf_print(io_call *call, const json_t *root, bool indented);

#endif
