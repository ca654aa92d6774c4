/* JSON as text. Jansson's own printer is slow over small objects, spells 0.1 as
 * 0.10000000000000001, and does not know how json.c passes large numbers. */
#include "json.h"

#include <float.h>
#include <stdio.h>

/* With the fewest digits that read back as the same value. */
static void print_real(gltf_printout *out, double value) {
    char room[DECIMAL_SIZE];
    double again;
    int digits = DBL_DIG;
    span text = {room, room};
    do {
        char *end = nrm_print_decimal(room, value, digits);
        *end = '\0';
        text.end = end;
    } while (digits++ < DBL_DECIMAL_DIG && !(nrm_parse_decimal(text, &again) && again == value));
    print_text(out, room);
    print_text(out, strpbrk(room, ".e") ? "" : ".0");
}

static void print_string(gltf_printout *out, const char *text, size_t size) {
    const char *end = text + size;
    print_text(out, "\"");
    for (const char *at = text; at < end; at++) {
        if ((uint8_t)*at < ' ' || *at == '"' || *at == '\\') {
            char escape[8];
            (void)snprintf(escape, sizeof escape, *at < ' ' ? "\\u%04x" : "\\%c", (uint8_t)*at);
            print_bytes(out, text, (size_t)(at - text));
            print_text(out, escape);
            text = at + 1;
        }
    }
    print_bytes(out, text, (size_t)(end - text));
    print_text(out, "\"");
}

void nrm_gltf_print_key(gltf_printout *out, const char *key) {
    print_string(out, key, strlen(key));
    print_text(out, ":");
}

/* NOLINTBEGIN(misc-no-recursion): the parser limits the depth */
static void print_members(gltf_printout *out, const json_t *object, const char *separator) {
    const char *key;
    const json_t *value;
    json_object_foreach((json_t *)object, key, value) {
        print_text(out, separator);
        nrm_gltf_print_key(out, key);
        nrm_gltf_print(out, value);
        separator = ",";
    }
}

void nrm_gltf_print(gltf_printout *out, const json_t *value) {
    if (json_is_object(value)) {
        print_text(out, "{");
        print_members(out, value, "");
        print_text(out, "}");
    } else if (json_is_array(value)) {
        print_text(out, "[");
        for (size_t i = 0; i < json_array_size(value); i++) {
            print_text(out, i ? "," : "");
            nrm_gltf_print(out, json_array_get(value, i));
        }
        print_text(out, "]");
    } else if (json_is_integer(value)) {
        const json_int_t number = json_integer_value(value);
        print_size(out, number < 0 ? "-" : "", number < 0 ? -(size_t)number : (size_t)number);
    } else if (json_is_real(value)) {
        print_real(out, json_real_value(value));
    } else if (nrm_gltf_folded_text(value)) {
        print_text(out, nrm_gltf_folded_text(value));
    } else if (json_is_string(value)) {
        const char *text = json_string_value(value);
        const bool marked = !text[0] && json_string_length(value);
        print_string(out, text + marked, json_string_length(value) - marked);
    } else {
        print_text(out, json_is_true(value) ? "true" : json_is_false(value) ? "false" : "null");
    }
}
/* NOLINTEND(misc-no-recursion) */

void nrm_gltf_print_members(gltf_printout *out, const json_t *object) {
    print_members(out, object, ",");
}
