/* Making JSON, with one place where a lack of memory is noticed. */
#include "builder.h"

#include <stdlib.h>

gltf_builder nrm_gltf_begin(io_call *call) {
    gltf_builder builder = {.call = call, .shelf = nrm_gltf_empty_shelf(call)};
    nrm_gltf_set(&builder, builder.shelf.root, "asset",
                 json_pack("{ss ss+}", "version", "2.0", "generator", "Normalis ", nrm_version()));
    return builder;
}

void nrm_gltf_release(gltf_builder *builder) {
    for (size_t i = 0; i < builder->allocations.count; i++) {
        free(((void **)builder->allocations.items)[i]);
    }
    free(builder->allocations.items);
    free(builder->views.items);
    free(builder->accessors.items);
    json_decref(builder->images);
    nrm_gltf_release_shelf(&builder->shelf);
}

void *nrm_gltf_allocate(gltf_builder *builder, size_t count, size_t size) {
    void *memory = building(builder) ? calloc(count ? count : 1, size) : NULL;
    if (!memory ||
        !append(&(reader){.call = builder->call}, &builder->allocations, &memory, sizeof memory)) {
        free(memory);
        nrm_fail_memory(builder->call);
        return NULL;
    }
    return memory;
}

const char *nrm_gltf_rest(gltf_builder *builder, const char *before, const json_t *members) {
    gltf_printout *out = &builder->shelf.scratch;
    out->text.count = 0;
    print_text(out, before);
    nrm_gltf_print_members(out, members);
    const char *text = out->text.items;
    const size_t size = out->text.count;
    if (!size) {
        return "";
    }
    const char **known =
        &builder->rests[(size + (uint8_t)text[size - 1]) % COUNT_OF(builder->rests)];
    if (!*known || strnlen(*known, size + 1) != size || memcmp(*known, text, size) != 0) {
        char *copy = nrm_gltf_allocate(builder, size + 1, 1);
        *known = copy ? memcpy(copy, text, size) : "";
    }
    return *known;
}

void nrm_gltf_set(gltf_builder *builder, json_t *object, const char *key, json_t *value) {
    if (json_object_set_new_nocheck(object, key, value) != 0) {
        nrm_fail_memory(builder->call);
    }
}

void nrm_gltf_set_index(gltf_builder *builder, json_t *object, const char *key, size_t index) {
    nrm_gltf_set(builder, object, key, json_integer((json_int_t)index));
}

static json_t *from_latin1(gltf_builder *builder, const char *name) {
    char *text = nrm_gltf_allocate(builder, strlen(name) + 1, 2);
    char *end = text;
    for (const uint8_t *at = (const uint8_t *)name; text && *at; at++) {
        if (*at >= 0x80) {
            *end++ = (char)(0xc0 | *at >> 6);
        }
        *end++ = (char)(*at >= 0x80 ? *at & 0xbf : *at);
    }
    return json_string(text);
}

void nrm_gltf_set_name(gltf_builder *builder, json_t *object, const char *name) {
    if (name) {
        json_t *text = json_string(name);
        nrm_gltf_set(builder, object, "name", text ? text : from_latin1(builder, name));
    }
}

json_t *nrm_gltf_inner(gltf_builder *builder, json_t *object, const char *key) {
    if (!json_object_get(object, key)) {
        nrm_gltf_set(builder, object, key, json_object());
    }
    return json_object_get(object, key);
}

json_t *nrm_gltf_extend(gltf_builder *builder, json_t *object, const char *name) {
    if (nrm_gltf_find_text(json_object_get(builder->shelf.root, "extensionsUsed"), name) ==
        GLTF_NONE) {
        (void)nrm_gltf_append(builder, builder->shelf.root, "extensionsUsed", json_string(name));
    }
    return nrm_gltf_inner(builder, nrm_gltf_inner(builder, object, "extensions"), name);
}

size_t nrm_gltf_append(gltf_builder *builder, json_t *object, const char *key, json_t *value) {
    if (!json_object_get(object, key)) {
        nrm_gltf_set(builder, object, key, json_array());
    }
    json_t *list = json_object_get(object, key);
    const size_t index = json_array_size(list);
    if (json_array_append_new(list, value) != 0) {
        nrm_fail_memory(builder->call);
    }
    return index;
}

json_t *nrm_gltf_add(gltf_builder *builder, json_t *object, const char *key, size_t *index) {
    const size_t added = nrm_gltf_append(builder, object, key, json_object());
    if (index) {
        *index = added;
    }
    return json_array_get(json_object_get(object, key), added);
}
