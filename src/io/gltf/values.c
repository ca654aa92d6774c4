/* JSON values of the types that glTF asks for, and messages that say where one is wrong. */
#include "document.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

typedef struct place {
    char text[160];
    size_t size;
} place;

static void extend(place *path, const char *key, size_t index) {
    const size_t room = sizeof path->text - path->size;
    char *end = path->text + path->size;
    if (key) {
        (void)snprintf(end, room, "%s%s", path->size ? "." : "", key);
    } else {
        (void)snprintf(end, room, "[%zu]", index);
    }
    path->size += strlen(end);
}

/* Searching once, after a failure, spares every reader from carrying its path along. */
/* NOLINTNEXTLINE(misc-no-recursion): a path ends where its text is full */
static bool locate(json_t *from, const json_t *wanted, place *path) {
    const size_t size = path->size;
    if (from == wanted || size + 1 == sizeof path->text) {
        return from == wanted;
    }
    void *member = json_object_iter(from);
    for (size_t i = 0; member || i < json_array_size(from); i++) {
        json_t *inner = member ? json_object_iter_value(member) : json_array_get(from, i);
        const char *key = member ? json_object_iter_key(member) : NULL;
        extend(path, key && !key[0] ? "\"\"" : key, i);
        if (locate(inner, wanted, path)) {
            return true;
        }
        path->text[path->size = size] = '\0';
        member = json_object_iter_next(from, member);
    }
    return false;
}

bool nrm_gltf_fail(gltf_document *document, const json_t *object, const char *key,
                   const char *format, ...) {
    if (!sound(document)) {
        return false;
    }
    place path = {0};
    (void)locate(document->shelf.root, object, &path);
    if (key) {
        extend(&path, key, 0);
    }
    char cause[CAUSE_SIZE - sizeof path.text];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return nrm_fail(document->in->call, NRM_IO_ERROR_CONTENT, "%s: %s", path.text, cause);
}

json_t *nrm_gltf_member(gltf_document *document, const json_t *object, const char *key,
                        json_type type) {
    static const char *const names[] = {
        [JSON_OBJECT] = "an object", [JSON_ARRAY] = "an array", [JSON_STRING] = "a string"};
    json_t *value = json_object_get(object, key);
    if (value && json_typeof(value) != type) {
        nrm_gltf_fail(document, object, key, "it is not %s", names[type]);
        return NULL;
    }
    return value;
}

/* glTF lets a whole number be written as 1.0 or 1e3. */
static size_t whole(gltf_document *document, const json_t *object, const char *key,
                    const json_t *number) {
    const double value = nrm_gltf_value_of(number);
    if (value >= 0 && value < 0x1p48 && value == floor(value)) {
        return (size_t)value;
    }
    nrm_gltf_fail(document, object, key, "it is %s",
                  !number           ? "missing"
                  : value >= 0x1p48 ? "too large"
                                    : "not a whole number from 0");
    return 0;
}

size_t nrm_gltf_size(gltf_document *document, const json_t *object, const char *key,
                     size_t fallback) {
    const json_t *number = json_object_get(object, key);
    return number || fallback == GLTF_NONE ? whole(document, object, key, number) : fallback;
}

double nrm_gltf_number(gltf_document *document, const json_t *object, const char *key,
                       double fallback) {
    const json_t *number = json_object_get(object, key);
    const double value = nrm_gltf_value_of(number);
    if (number && isnan(value)) {
        nrm_gltf_fail(document, object, key, "it is not a number");
    }
    return isnan(value) ? fallback : value;
}

bool nrm_gltf_numbers(gltf_document *document, const json_t *object, const char *key,
                      double *values, size_t count) {
    const json_t *numbers = json_object_get(object, key);
    for (size_t i = 0; numbers && i < count; i++) {
        const double value = nrm_gltf_value_of(json_array_get(numbers, i));
        if (json_array_size(numbers) != count || isnan(value)) {
            return nrm_gltf_fail(document, object, key, "it is not %zu numbers", count);
        }
        values[i] = value;
    }
    return numbers;
}

size_t nrm_gltf_index(gltf_document *document, const json_t *object, const char *key,
                      const json_t *number, const json_t *list) {
    if (!number) {
        return GLTF_NONE;
    }
    const size_t index = whole(document, object, key, number);
    if (index >= json_array_size(list)) {
        nrm_gltf_fail(document, object, key, "it names number %zu, but the file has %zu of those",
                      index, json_array_size(list));
    } else if (!json_is_object(json_array_get(list, index))) {
        nrm_gltf_fail(document, object, key, "what it names is not an object");
    }
    return sound(document) ? index : GLTF_NONE;
}

size_t nrm_gltf_named(gltf_document *document, const json_t *object, const char *key,
                      gltf_list list) {
    const json_t *number = json_object_get(object, key);
    return number ? nrm_gltf_index(document, object, key, number, list_of(&document->shelf, list))
                  : GLTF_NONE;
}

json_t *nrm_gltf_follow(gltf_document *document, const json_t *object, const char *key,
                        const char *list) {
    const json_t *items = json_object_get(document->shelf.root, list);
    return json_array_get(
        items, nrm_gltf_index(document, object, key, json_object_get(object, key), items));
}

size_t nrm_gltf_find_text(const json_t *list, const char *text) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *item = json_string_value(json_array_get(list, i));
        if (item && strcmp(item, text) == 0) {
            return i;
        }
    }
    return GLTF_NONE;
}

const char *nrm_gltf_name(gltf_document *document, const json_t *object) {
    const char *name = json_string_value(json_object_get(object, "name"));
    char *copy = name && name[0] ? nrm_source_allocate(document->in, strlen(name) + 1) : NULL;
    return copy ? memcpy(copy, name, strlen(name) + 1) : NULL;
}
