/* Laying a document's views out in one buffer, and writing it all as one file. */
#include "builder.h"

#include <stdlib.h>

/* Four would do for glTF itself, but some of its extensions store doubles. */
static size_t aligned(size_t size) {
    return (size + 7) & ~(size_t)7;
}

static size_t lay_out(gltf_builder *builder) {
    const span *views = builder->views.items;
    size_t size = 0;
    for (size_t i = 0; i < builder->views.count; i++) {
        json_t *view = json_array_get(json_object_get(builder->root, "bufferViews"), i);
        nrm_gltf_set_index(builder, view, "buffer", 0);
        nrm_gltf_set_index(builder, view, "byteOffset", size);
        nrm_gltf_set_index(builder, view, "byteLength", span_size(views[i]));
        size += aligned(span_size(views[i]));
    }
    return size;
}

/* The buffer comes last, and its URI last in it, so that the data can follow as it is encoded. */
static void describe_buffer(gltf_builder *builder, size_t size, bool text) {
    json_t *first = json_array_get(json_object_get(builder->root, "buffers"), 0);
    json_t *buffer = json_is_object(first) ? json_incref(first) : json_object();
    json_object_del(builder->root, "buffers");
    json_object_del(buffer, "uri");
    nrm_gltf_set_index(builder, buffer, "byteLength", size);
    if (text) {
        nrm_gltf_set(builder, buffer, "uri", json_string("data:application/octet-stream;base64,"));
    }
    if (size) {
        (void)nrm_gltf_append(builder, builder->root, "buffers", buffer);
    } else {
        json_decref(buffer);
    }
}

/* Bytes that wait for the rest of their group of three. */
typedef struct carry {
    char bytes[3];
    size_t count;
} carry;

static void put_encoded(writer *out, carry *rest, span data) {
    while (span_size(data)) {
        const size_t whole = rest->count ? 0 : span_size(data) / 3 * 3;
        nrm_put_base64(out, data.begin, whole);
        data.begin += whole;
        if (span_size(data)) {
            rest->bytes[rest->count++] = *data.begin++;
        }
        if (rest->count == 3) {
            nrm_put_base64(out, rest->bytes, 3);
            rest->count = 0;
        }
    }
}

static void put_buffer(writer *out, const gltf_builder *builder) {
    static const char zeros[8];
    const span *views = builder->views.items;
    carry rest = {0};
    for (size_t i = 0; i < 2 * builder->views.count && writing(out); i++) {
        const size_t size = span_size(views[i / 2]);
        const span data = i % 2 ? (span){zeros, zeros + (aligned(size) - size)} : views[i / 2];
        if (out->encoding == NRM_ENCODING_ASCII) {
            put_encoded(out, &rest, data);
        } else {
            put_span(out, data);
        }
    }
    nrm_put_base64(out, rest.bytes, rest.count);
}

static void put_word(writer *out, size_t value) {
    put_bytes(out, &(uint32_t){(uint32_t)value}, sizeof(uint32_t));
}

static void put_binary(writer *out, const gltf_builder *builder, const char *json, size_t size) {
    const size_t before = GLB_HEADER_SIZE + 2 * GLB_CHUNK_HEADER_SIZE;
    const size_t json_size = aligned(before + strlen(json)) - before;
    const size_t total = before + json_size + size - (size ? 0 : GLB_CHUNK_HEADER_SIZE);
    if (total > UINT32_MAX) {
        nrm_fail(out->call, NRM_IO_ERROR_ARGUMENT,
                 "a GLB holds at most 4 GiB, and this needs %zu bytes; write a .gltf or a PLY",
                 total);
        return;
    }
    put_text(out, "glTF");
    put_word(out, 2);
    put_word(out, total);
    put_word(out, json_size);
    put_text(out, "JSON");
    put_text(out, json);
    put_bytes(out, "        ", json_size - strlen(json));
    if (size) {
        put_word(out, size);
        put_bytes(out, "BIN", 4);
        put_buffer(out, builder);
    }
}

void nrm_gltf_finish(gltf_builder *builder, writer *out) {
    const bool text = out->encoding == NRM_ENCODING_ASCII;
    const size_t size = lay_out(builder);
    describe_buffer(builder, size, text);
    char *json = building(builder) ? nrm_gltf_print(builder->call, builder->root, text) : NULL;
    for (size_t i = 0; i < builder->losses.count; i++) {
        nrm_list_phrase(&out->losses, builder->losses.phrases[i]);
    }
    out->expected = text ? size + size / 3 : size;
    if (json && text) {
        const char *uri_end = strrchr(json, '"');
        put_span(out, (span){json, uri_end});
        put_buffer(out, builder);
        put_text(out, uri_end);
        put_text(out, "\n");
    } else if (json) {
        put_binary(out, builder, json, size);
    }
    free(json);
}
