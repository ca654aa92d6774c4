/* Laying a document's views out in one buffer, and writing it all as one file. */
#include "builder.h"

/* Four would do for glTF itself, but some of its extensions store doubles. */
static size_t aligned(size_t size) {
    return (size + 7) & ~(size_t)7;
}

/* The JSON goes out an element at a time, and for a GLB twice, since its size comes first. */
typedef struct listing {
    gltf_builder *builder;
    gltf_printout *text; /* the shelf's scratch */
    writer *out;         /* NULL while the size is being found */
    const char *newline;
    size_t size;        /* of the JSON */
    size_t buffer_size; /* of the views that have been listed */
} listing;

static void pass_on(listing *json) {
    array *text = &json->text->text;
    if (json->out && text->count) {
        put_bytes(json->out, text->items, text->count);
    }
    json->size += text->count;
    text->count = 0;
}

static void print_view(listing *json, const gltf_view *view) {
    print_size(json->text, "{\"buffer\":0,\"byteOffset\":", json->buffer_size);
    print_size(json->text, ",\"byteLength\":", span_size(view->bytes));
    print_text(json->text, view->rest);
    print_text(json->text, "}");
    json->buffer_size += aligned(span_size(view->bytes));
}

static void print_accessor(gltf_printout *text, const gltf_made *made) {
    if (made->sparse_count) {
        print_size(text, "{\"sparse\":{\"count\":", made->sparse_count);
        print_size(text, ",\"indices\":{\"componentType\":", GLTF_U32);
        print_size(text, ",\"bufferView\":", made->views[0]);
        print_size(text, "},\"values\":{\"bufferView\":", made->views[1]);
        print_text(text, "}}");
    } else {
        print_size(text, "{\"bufferView\":", made->views[0]);
    }
    print_size(text, ",\"componentType\":", made->component);
    print_size(text, ",\"count\":", made->count);
    print_text(text, ",\"type\":\"");
    print_text(text,
               nrm_gltf_type_name(&(gltf_array){.rows = made->rows, .columns = made->columns}));
    print_text(text, made->normalized ? "\",\"normalized\":true" : "\"");
    print_text(text, made->rest);
    print_text(text, "}");
}

static void print_list(listing *json, gltf_list list) {
    gltf_builder *builder = json->builder;
    const gltf_made *made = builder->accessors.items;
    const size_t count = list == GLTF_VIEWS       ? builder->views.count
                         : list == GLTF_ACCESSORS ? builder->accessors.count
                                                  : count_of(&builder->shelf, list);
    print_text(json->text, "[");
    for (size_t i = 0; i < count && building(builder); i++) {
        print_text(json->text, i ? "," : "");
        print_text(json->text, json->newline);
        if (list == GLTF_VIEWS) {
            print_view(json, (const gltf_view *)builder->views.items + i);
        } else if (list == GLTF_ACCESSORS && made[i].component) {
            print_accessor(json->text, &made[i]);
        } else {
            nrm_gltf_print_element(&builder->shelf, list, i);
        }
        pass_on(json);
    }
    print_text(json->text, "]");
}

/* It stops within the buffer, which comes last so that the data can follow as it is encoded. */
static void print_root(listing *json, const char *buffer) {
    const char *separator = "{";
    const char *key;
    const json_t *value;
    json->text->text.count = 0;
    json_object_foreach(json->builder->shelf.root, key, value) {
        print_text(json->text, separator);
        print_text(json->text, json->newline);
        nrm_gltf_print_key(json->text, key);
        const gltf_list list = list_named((span){key, key + strlen(key)});
        if (list < GLTF_LISTS && json_is_array(value)) {
            print_list(json, list);
        } else {
            nrm_gltf_print(json->text, value);
        }
        separator = ",";
    }
    if (json->buffer_size) {
        print_text(json->text, ",");
        print_text(json->text, json->newline);
        print_size(json->text, "\"buffers\":[{\"byteLength\":", json->buffer_size);
        print_text(json->text, buffer);
    }
    pass_on(json);
}

/* Takes the buffers out of the root, and returns the members that the new one keeps of the first.
 */
static const char *prepare_root(gltf_builder *builder) {
    json_t *root = builder->shelf.root;
    json_t *first = json_array_get(json_object_get(root, "buffers"), 0);
    json_object_del(first, "uri");
    json_object_del(first, "byteLength");
    const char *rest = nrm_gltf_rest(builder, "", first);
    json_object_del(root, "buffers");
    for (gltf_list list = GLTF_ACCESSORS; list <= GLTF_VIEWS; list++) {
        if ((list == GLTF_VIEWS ? builder->views : builder->accessors).count &&
            !list_of(&builder->shelf, list)) {
            nrm_gltf_set(builder, root, list_key(list), json_array());
        }
    }
    return rest;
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
    const gltf_view *views = builder->views.items;
    carry rest = {0};
    for (size_t i = 0; i < 2 * builder->views.count && writing(out); i++) {
        const size_t size = span_size(views[i / 2].bytes);
        const span data =
            i % 2 ? (span){zeros, zeros + (aligned(size) - size)} : views[i / 2].bytes;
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

static void put_binary(writer *out, gltf_builder *builder, const char *buffer) {
    listing measured = {builder, &builder->shelf.scratch, .newline = ""};
    print_root(&measured, buffer);
    const size_t size = measured.buffer_size;
    const char *ending = size ? "}]}" : "}";
    const size_t before = GLB_HEADER_SIZE + 2 * GLB_CHUNK_HEADER_SIZE;
    const size_t json_size = aligned(before + measured.size + strlen(ending)) - before;
    const size_t total = before + json_size + size - (size ? 0 : GLB_CHUNK_HEADER_SIZE);
    if (total > UINT32_MAX) {
        nrm_fail(out->call, NRM_IO_ERROR_ARGUMENT,
                 "a GLB holds at most 4 GiB, and this needs %zu bytes; write a .gltf or a PLY",
                 total);
        return;
    }
    out->expected = total;
    put_text(out, "glTF");
    put_word(out, 2);
    put_word(out, total);
    put_word(out, json_size);
    put_text(out, "JSON");
    print_root(&(listing){builder, measured.text, out, .newline = ""}, buffer);
    put_text(out, ending);
    put_bytes(out, "        ", json_size - measured.size - strlen(ending));
    if (size) {
        put_word(out, size);
        put_bytes(out, "BIN", 4);
        put_buffer(out, builder);
    }
}

static void put_embedded(writer *out, gltf_builder *builder, const char *buffer) {
    listing json = {builder, &builder->shelf.scratch, out, .newline = "\n"};
    print_root(&json, buffer);
    if (json.buffer_size) {
        out->expected = json.size + json.buffer_size + json.buffer_size / 3;
        put_text(out, ",\"uri\":\"data:application/octet-stream;base64,");
        put_buffer(out, builder);
        put_text(out, "\"}]");
    }
    put_text(out, "\n}\n");
}

void nrm_gltf_finish(gltf_builder *builder, writer *out) {
    const char *buffer = prepare_root(builder);
    for (size_t i = 0; i < builder->losses.count; i++) {
        nrm_list_phrase(&out->losses, builder->losses.phrases[i]);
    }
    if (building(builder)) {
        (out->encoding == NRM_ENCODING_ASCII ? put_embedded : put_binary)(out, builder, buffer);
    }
}
