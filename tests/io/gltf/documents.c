/* glTF's JSON by place, and its data by way of the private reader. */
#include "documents.h"
#include "src/io/gltf/accessor.h"

#include <stdio.h>
#include <stdlib.h>

const float triangle[9] = {0, 0, 0, 1, 0, 0, 0, 1, 0};

/* Whatever a test was handed stays reachable until it ends. */
static void *keep(void *memory) {
    static void *volatile kept[1024];
    static size_t count;
    cr_assert(count < COUNT_OF(kept));
    return kept[count++] = memory;
}

static json_t *parse(const char *text) {
    char *copy = strdup(text);
    for (char *at = strchr(copy, '\''); at; at = strchr(at, '\'')) {
        *at = '"';
    }
    json_t *value = json_loads(copy, JSON_DECODE_ANY, NULL);
    cr_assert(value, "%s", copy);
    free(copy);
    return value;
}

static json_t *member(const json_t *owner, const char *key) {
    return json_is_array(owner) ? json_array_get(owner, strtoul(key, NULL, 10))
                                : json_object_getn(owner, key, strcspn(key, "/="));
}

/* The owner of the place's last step, to which *place is moved. */
static json_t *owner_of(json_t *root, const char **place) {
    for (const char *end; *(end = *place + strcspn(*place, "/=")) == '/'; *place = end + 1) {
        root = member(root, *place);
    }
    return root;
}

static void save_changed(const char *path, json_t *root, const char *const *changes) {
    for (; *changes; changes++) {
        const char *key = *changes;
        json_t *owner = owner_of(root, &key);
        const char *value = strchr(key, '=');
        const size_t index = strtoul(key, NULL, 10);
        const int failed =
            !value ? json_object_del(owner, key)
            : json_is_object(owner)
                ? json_object_setn_new(owner, key, (size_t)(value - key), parse(value + 1))
            : index < json_array_size(owner) ? json_array_set_new(owner, index, parse(value + 1))
                                             : json_array_append_new(owner, parse(value + 1));
        cr_assert(!failed, "%s", *changes);
    }
    cr_assert(json_dump_file(root, path, 0) == 0);
    json_decref(root);
}

void write_with(const char *path, const char *from, const char *const *changes) {
    save_changed(path, json_load_file(from, 0, NULL), changes);
}

void write_triangle_with(const void *data, size_t size, const char *const *changes) {
    char text[512];
    (void)snprintf(text, sizeof text,
                   "{'asset':{'version':'2.0'},'scenes':[{'nodes':[0]}],'nodes':[{'mesh':0}],"
                   "'meshes':[{'primitives':[{'attributes':{'POSITION':0}}]}],"
                   "'accessors':[{'bufferView':0,'componentType':5126,'count':3,'type':'VEC3'}],"
                   "'bufferViews':[{'buffer':0,'byteLength':%zu}],"
                   "'buffers':[{'uri':'in.bin','byteLength':%zu}]}",
                   size, size);
    write_bytes("in.bin", data, size);
    save_changed("in.gltf", parse(text), changes);
}

const json_t *json_at(const char *path, const char *place) {
    const json_t *owner = owner_of(keep(json_load_file(path, 0, NULL)), &place);
    return member(owner, place);
}

void expect_json(const char *path, const char *place, const char *expected) {
    const json_t *found = json_at(path, place);
    cr_expect(expected ? json_equal(found, keep(parse(expected))) : !found, "%s of %s is %s", place,
              path, found ? (char *)keep(json_dumps(found, JSON_ENCODE_ANY)) : "absent");
}

const void *data_at(const char *path, const char *place) {
    io_call call = {.path = path};
    reader in = {.call = &call, .source = calloc(1, sizeof(nrm_source))};
    gltf_document document;
    cr_assert(nrm_load(&in) && nrm_gltf_open(&document, &in));
    for (gltf_list list = 0; list < GLTF_LISTS; list++) {
        for (size_t i = 0; i < count_of(&document.shelf, list); i++) {
            const json_t *element = nrm_gltf_take(&document.shelf, list, i);
            json_t *primitives = json_object_get(element, "primitives");
            cr_assert(element);
            for (size_t j = 0; j < json_array_size(primitives); j++) {
                cr_assert(nrm_gltf_unfold(&document.shelf, primitives, j));
            }
        }
    }
    const json_t *owner = owner_of(document.shelf.root, &place);
    const gltf_accessor *accessor = nrm_gltf_accessor(&document, owner, place, 0, 0);
    cr_assert(accessor, "%s has no %s", path, place);
    const size_t size = element_size(&accessor->dense);
    void *bytes = keep(calloc(accessor->dense.count, size));
    nrm_gltf_copy(accessor, (gltf_selection){NULL, accessor->dense.count}, bytes, size);
    nrm_gltf_close(&document);
    nrm_free_source(in.source);
    return bytes;
}

static void note(void *context, const char *message) {
    nrm_io_error *notes = context;
    const size_t used = strlen(notes->message);
    (void)snprintf(notes->message + used, sizeof notes->message - used, "%s\n", message);
}

const char *load_looks(const char *path, nrm_model *model) {
    static nrm_model last;
    static nrm_io_error notes;
    nrm_model_release(&last);
    const nrm_io_options options = {.warn = note, .context = &notes, .with_materials = true};
    (void)nrm_model_read(path, &options, &last, &notes);
    *model = last;
    return notes.message;
}

void expect_near(nrm_vector found, nrm_vector expected) {
    cr_expect(nrm_length(nrm_sub(found, expected)) < 1e-5, "%g %g %g, not %g %g %g", found.x,
              found.y, found.z, expected.x, expected.y, expected.z);
}

nrm_vector float_vector(const float *values, size_t index, size_t width) {
    return (nrm_vector){values[width * index], values[width * index + 1],
                        values[width * index + 2]};
}

outcome normals(const char *arguments) {
    const outcome result = shell("normalis normals %s", arguments);
    cr_assert(result.status == 0, "%s: %s", arguments, result.err);
    return result;
}
