/* Opening a .gltf or .glb: its chunks, its JSON, what it requires, and its buffers. */
#include "accessor.h"
#include "src/io/binary.h"

#include <stdlib.h>

/* How many elements a file may make beyond one for each of its bytes. */
static const double most_expansion = 1e8;

typedef struct container {
    span json, chunk; /* the latter is a GLB's binary data */
    array payloads;
} container;

static size_t number_at(const char *at) {
    return word_at(at, NRM_ENCODING_LITTLE_ENDIAN);
}

static bool split_chunks(reader *in, container *file) {
    const char *bytes = in->binary = in->source->bytes;
    const size_t size = in->source->size;
    if (size < GLB_HEADER_SIZE) {
        return nrm_fail_at(in, bytes + size, "the file ends within its header");
    }
    if (number_at(bytes + 4) != 2) {
        return nrm_fail_at(in, bytes + 4, "the file is GLB version %zu, and only 2 can be read",
                           number_at(bytes + 4));
    }
    if (number_at(bytes + 8) > size) {
        return nrm_fail_at(in, bytes + 8, "the header declares %zu bytes, but the file has %zu",
                           number_at(bytes + 8), size);
    }
    const char *end = bytes + number_at(bytes + 8);
    for (const char *at = bytes + GLB_HEADER_SIZE; end - at >= GLB_CHUNK_HEADER_SIZE;) {
        const char *data = at + GLB_CHUNK_HEADER_SIZE;
        if (number_at(at) > (size_t)(end - data)) {
            return nrm_fail_at(in, at, "a chunk of %zu bytes runs past the file's end",
                               number_at(at));
        }
        const span chunk = {data, data + number_at(at)};
        if (!file->json.begin && memcmp(at + 4, "JSON", 4) == 0) {
            file->json = chunk;
        } else if (!file->chunk.begin && memcmp(at + 4, "BIN", 4) == 0) {
            file->chunk = chunk;
        } else {
            nrm_list_phrase(&in->source->extras, "GLB chunks of unknown types");
        }
        at = chunk.end;
    }
    return file->json.begin || nrm_fail_at(in, bytes + GLB_HEADER_SIZE, "there is no JSON chunk");
}

/* Those that end in '_' are families. Most say only how surfaces look, and are carried along. */
bool nrm_gltf_can_handle(const char *extension) {
    static const char *const known[] = {
        "KHR_mesh_quantization", "EXT_mesh_gpu_instancing", "KHR_lights_punctual",
        "KHR_materials_",        "KHR_texture_transform",   "KHR_texture_basisu",
        "EXT_texture_webp",      "EXT_texture_avif",        "MSFT_texture_dds",
        "KHR_technique_webgl",   "KHR_techniques_webgl",    "KHR_animation_pointer",
        "KHR_xmp_json_ld",       "EXT_lights_image_based",  "MOZ_lightmap"};
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        const size_t size = strlen(known[i]);
        if (strncmp(extension, known[i], size + (known[i][size - 1] != '_')) == 0) {
            return true;
        }
    }
    return false;
}

static bool check_requirements(gltf_document *document) {
    const json_t *root = document->shelf.root;
    const json_t *asset = json_object_get(root, "asset");
    const json_t *least = json_object_get(asset, "minVersion");
    const char *version = json_string_value(least ? least : json_object_get(asset, "version"));
    if (!version) {
        return nrm_gltf_fail(document, root, "asset", "it has no version, so this is not glTF 2");
    }
    if (least ? strcmp(version, "2.0") != 0 : strtol(version, NULL, 10) != 2) {
        return nrm_gltf_fail(document, root, "asset",
                             "the file needs glTF %.20s, and only 2.0 can be read", version);
    }
    const json_t *required = nrm_gltf_member(document, root, "extensionsRequired", JSON_ARRAY);
    for (size_t i = 0; i < json_array_size(required); i++) {
        const char *name = json_string_value(json_array_get(required, i));
        if (name && !nrm_gltf_can_handle(name)) {
            return nrm_gltf_fail(
                document, json_array_get(required, i), NULL,
                "required extension %.80s is not supported%s", name,
                strstr(name, "_compression") ? "; export the file without compression" : "");
        }
    }
    static const char *const lists[] = {"accessors", "bufferViews", "buffers",  "images", "meshes",
                                        "materials", "nodes",       "textures", "scenes"};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        (void)nrm_gltf_member(document, root, lists[i], JSON_ARRAY);
    }
    return sound(document);
}

/* `bytes` is what the buffer holds if it has no URI. */
static span load_buffer(gltf_document *document, const json_t *buffer, span text, span bytes) {
    const size_t size = nrm_gltf_size(document, buffer, "byteLength", GLTF_NONE);
    const char *uri = json_string_value(nrm_gltf_member(document, buffer, "uri", JSON_STRING));
    if (uri && sound(document)) {
        const neighbour file = nrm_gltf_load_uri(document->in, uri, text);
        bytes = file.bytes;
        if (!bytes.begin) {
            nrm_gltf_fail(document, buffer, "uri", "cannot read '%.200s': %s",
                          nrm_is_data_uri(uri) ? "data:" : uri, file.cause);
        }
    }
    if (bytes.begin && size > span_size(bytes)) {
        nrm_gltf_fail(document, buffer, "byteLength", "it is %zu, but there are only %zu bytes",
                      size, span_size(bytes));
    }
    return bytes.begin && sound(document) ? (span){bytes.begin, bytes.begin + size} : (span){0};
}

static bool load_buffers(gltf_document *document, const container *file) {
    const json_t *buffers = json_object_get(document->shelf.root, "buffers");
    const span *payloads = file->payloads.items;
    const array *neighbours = &document->in->source->neighbours;
    document->buffers = allocate_in(document, json_array_size(buffers), sizeof(span));
    for (size_t i = 0; i < json_array_size(buffers) && sound(document); i++) {
        const size_t loaded = neighbours->count;
        document->buffers[i] = load_buffer(document, json_array_get(buffers, i), payloads[i],
                                           i ? (span){0} : file->chunk);
        document->data_size += neighbours->count > loaded ? span_size(document->buffers[i]) : 0;
    }
    return sound(document);
}

bool nrm_gltf_open(gltf_document *document, reader *in) {
    const char *bytes = in->source->bytes;
    *document = (gltf_document){.in = in,
                                .own = {in->call, .source = calloc(1, sizeof(nrm_source))},
                                .shelf = nrm_gltf_empty_shelf(in->call),
                                .binary = strncmp(bytes, "glTF", 4) == 0,
                                .data_size = in->source->size};
    if (!document->own.source) {
        return nrm_fail_memory(in->call);
    }
    container file = {0};
    if (!document->binary) {
        file.json = (span){bytes, bytes + in->source->size};
    }
    if ((!document->binary || split_chunks(in, &file)) &&
        nrm_gltf_fill_shelf(&document->shelf, file.json, &file.payloads) &&
        check_requirements(document) && load_buffers(document, &file)) {
        document->accessors = allocate_in(document, count_of(&document->shelf, GLTF_ACCESSORS),
                                          sizeof(gltf_accessor));
    }
    free(file.payloads.items);
    return sound(document);
}

void nrm_gltf_close(gltf_document *document) {
    nrm_gltf_release_shelf(&document->shelf);
    nrm_free_source(document->own.source);
}

span nrm_gltf_view(gltf_document *document, const json_t *view) {
    const size_t buffer = nrm_gltf_size(document, view, "buffer", GLTF_NONE);
    const size_t offset = nrm_gltf_size(document, view, "byteOffset", 0);
    const size_t size = nrm_gltf_size(document, view, "byteLength", GLTF_NONE);
    if (!nrm_gltf_follow(document, view, "buffer", "buffers")) {
        return (span){0};
    }
    const span bytes = document->buffers[buffer];
    if (!bytes.begin) {
        nrm_gltf_fail(document, view, "buffer", "buffer %zu has neither a URI nor a chunk", buffer);
    } else if (offset + size > span_size(bytes)) {
        nrm_gltf_fail(document, view, NULL, "it ends at byte %zu of a buffer of %zu", offset + size,
                      span_size(bytes));
    }
    return sound(document) ? (span){bytes.begin + offset, bytes.begin + offset + size} : (span){0};
}

bool nrm_gltf_spend(gltf_document *document, gltf_list list, size_t number, double count) {
    document->spent += count;
    return document->spent <= most_expansion + (double)document->data_size
               ? sound(document)
               : nrm_gltf_fail(document, nrm_gltf_take(&document->shelf, list, number), NULL,
                               "instances and shared data expand the file by more than the limit "
                               "of %.0f vertices and triangles",
                               most_expansion);
}
