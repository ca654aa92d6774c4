/* Keeping a document's images within its reach, wherever it is written. */
#include "rewrite.h"

#include <stdio.h>

/* `views` has the view of each file that is in already, since several images may name one. */
static void embed(gltf_builder *builder, json_t *image, span bytes, json_t *views) {
    char key[32];
    (void)snprintf(key, sizeof key, "%p", (const void *)bytes.begin);
    if (!json_object_get(views, key)) {
        nrm_gltf_set_index(builder, views, key,
                           nrm_gltf_add_view(builder, bytes.begin, span_size(bytes), 0, 0));
    }
    nrm_gltf_set(builder, image, "bufferView", json_copy(json_object_get(views, key)));
    json_object_del(image, "uri");
    if (!json_object_get(image, "mimeType")) {
        nrm_gltf_set(builder, image, "mimeType", json_string(nrm_texture_of(bytes).media_type));
    }
}

/* Whether some member of an extension names a file by a relative path. */
/* NOLINTNEXTLINE(misc-no-recursion): the parser limits the depth */
static bool names_a_file(json_t *value) {
    const char *uri = json_string_value(json_object_get(value, "uri"));
    bool found = uri && !nrm_is_url(uri);
    for (size_t i = 0; !found && i < json_array_size(value); i++) {
        found = names_a_file(json_array_get(value, i));
    }
    for (void *at = json_object_iter(value); !found && at; at = json_object_iter_next(value, at)) {
        found = names_a_file(json_object_iter_value(at));
    }
    return found;
}

void nrm_gltf_carry_images(gltf_rewrite *rewrite, const char *output, bool binary) {
    gltf_document *document = &rewrite->document;
    io_call *call = document->in->call;
    const bool moves = !nrm_same_folder(call->path, output);
    const bool packs = binary && !document->binary; /* a GLB is expected to stand alone */
    const json_t *images = json_object_get(document->shelf.root, "images");
    json_t *views = json_object();
    for (size_t i = 0; i < json_array_size(images) && sound(document); i++) {
        json_t *image = json_array_get(images, i);
        const char *uri = json_string_value(json_object_get(image, "uri"));
        if (!uri || !(nrm_is_data_uri(uri) ? packs : !nrm_is_url(uri) && (moves || packs))) {
            continue;
        }
        const neighbour file = nrm_gltf_load_uri(document->in, uri, (span){0});
        if (span_size(file.bytes)) {
            embed(&rewrite->builder, image, file.bytes, views);
        } else if (file.outside && moves) {
            nrm_gltf_fail(document, image, "uri", "cannot take '%.200s' along: %s", uri,
                          file.cause);
        } else {
            nrm_warn(call, "the image '%.200s' keeps its URI, since it cannot be read: %s", uri,
                     file.bytes.begin ? "it is empty" : file.cause);
        }
    }
    json_decref(views);
    if (moves && (names_a_file(json_object_get(document->shelf.root, "extensions")) ||
                  names_a_file(json_object_get(document->shelf.root, "shaders")))) {
        nrm_warn(call, "its extensions name further files; copy those beside the output");
    }
}
