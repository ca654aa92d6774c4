/* Which files go to assimp, and making a model of what comes back. */
#include "../binary.h"
#include "assimp.h"
#include "import.h"

#include <stdio.h>
#include <stdlib.h>

struct assimp_functions nrm_assimp;
static lazy_library library = {NORMALIS_ASSIMP_FILE, ASSIMP_FUNCTIONS(FUNCTION_NAME), &nrm_assimp,
                               false};

/* Where assimp is missing, it is the attempt to read that says so. */
bool nrm_assimp_takes_extension(const char *extension) {
    char dotted[32];
    (void)snprintf(dotted, sizeof dotted, ".%s", extension);
    return extension[0] && (!nrm_need_library(&(io_call){0}, &library) ||
                            nrm_assimp.aiIsExtensionSupported(dotted));
}

static const char *value_of(const char *json, const char *key) {
    const char *found = strstr(json, key);
    return found ? found + strlen(key) + strspn(found + strlen(key), " \t\r\n:") : "";
}

/* It keeps its buffers in an object, where glTF 2 has an array. */
static bool is_gltf_1(const char *text) {
    if (text[strspn(text, " \t\r\n")] != '{' || *value_of(text, "\"bufferViews\"") != '{') {
        return false;
    }
    const char *version = value_of(value_of(text, "\"asset\""), "\"version\"");
    return version[*version == '"'] != '2';
}

/* For a stream, or a file whose name does not tell. */
static const char *extension_by_content(span bytes) {
    static const struct {
        const char *mark, *extension;
    } kinds[] = {{"Kaydara FBX Binary", "fbx"},
                 {"BLENDER-v", "blend"},
                 {"BLENDER_v", "blend"},
                 {"*3DSMAX_ASCIIEXPORT", "ase"},
                 {"xof 03", "x"},
                 {"AC3Db", "ac"},
                 {"HMP7", "hmp"}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (strncmp(bytes.begin, kinds[i].mark, strlen(kinds[i].mark)) == 0) {
            return kinds[i].extension;
        }
    }
    if (strncmp(bytes.begin, "<?xml", 5) == 0 && strstr(bytes.begin, "<COLLADA")) {
        return "dae";
    }
    if (nrm_is_glb_1(bytes)) {
        return "glb";
    }
    if (is_gltf_1(bytes.begin)) {
        return "gltf";
    }
    const size_t size = span_size(bytes);
    /* A 3DS is one chunk, of its own size. */
    const char chunk[] = {
        'M', 'M', (char)size, (char)(size >> 8), (char)(size >> 16), (char)(size >> 24)};
    return size < 12                                                                       ? NULL
           : memcmp(bytes.begin, chunk, sizeof chunk) == 0                                 ? "3ds"
           : memcmp(bytes.begin, "FORM", 4) == 0 && memcmp(bytes.begin + 8, "LWO", 3) == 0 ? "lwo"
                                                                                           : NULL;
}

bool nrm_assimp_recognises(span bytes) {
    return extension_by_content(bytes);
}

/* The name keeps its stem, by which some formats find their other files. Without a folder
 * before it, some would look for those at the root. */
static void choose_name(scene_import *import) {
    const io_call *call = import->in->call;
    const nrm_source *source = import->in->source;
    const char *name = basename(call->path);
    const char *extension = call->options.format;
    if (!extension) {
        extension = extension_by_content((span){source->bytes, source->bytes + source->size});
    }
    const int stem = (int)(extension && strchr(name, '.') ? strrchr(name, '.') - name : 255);
    (void)snprintf(import->name, sizeof import->name, "./%.*s%s%.16s", stem, name,
                   extension ? "." : "", extension ? extension : "");
}

static void import_all(scene_import *import) {
    nrm_import_mend(import);
    if (nrm_import_scene(import)) {
        nrm_import_materials(import);
        nrm_import_meshes(import);
    }
}

static const char *in_blob(const array *blob, const void *offset) {
    return offset ? (const char *)blob->items + (uintptr_t)offset - 1 : NULL;
}

static void find_pointers(nrm_source *source, const array *blob) {
    for (size_t i = 0; i < source->runs.count; i++) {
        nrm_run *run = (nrm_run *)source->runs.items + i;
        run->object = in_blob(blob, run->object);
        run->material = in_blob(blob, run->material);
    }
    for (size_t i = 0; i < source->materials.count; i++) {
        nrm_material *material = (nrm_material *)source->materials.items + i;
        material->name = in_blob(blob, material->name);
        nrm_texture *textures[] = {&material->base_color_texture, &material->emissive_texture,
                                   &material->normal_texture};
        for (size_t j = 0; j < COUNT_OF(textures); j++) {
            textures[j]->bytes = in_blob(blob, textures[j]->bytes);
        }
    }
}

/* Makes one of each set of equal vectors, by welding them as if they were positions. They arrive
 * with three numbers each, and leave with `width`. */
static bool share_vectors(reader *in, attribute_arrays *attribute, size_t width) {
    const size_t count = attribute->indices.count;
    uint32_t *indices = attribute->indices.items;
    nrm_source points = {.positions = attribute->values};
    if (!nrm_reserve(in, &points.indices, count, sizeof *indices)) {
        return false;
    }
    uint32_t *given = points.indices.items;
    for (size_t i = 0; i < count; i++) {
        if (indices[i] != NRM_NO_INDEX) {
            given[points.indices.count++] = indices[i];
        }
    }
    const bool welded = nrm_weld_source(&(reader){.call = in->call, .source = &points}, 0, 0, NULL);
    for (size_t i = 0, taken = 0; i < count; i++) {
        indices[i] = indices[i] == NRM_NO_INDEX ? NRM_NO_INDEX : given[taken++];
    }
    free(given);
    double *values = attribute->values.items;
    attribute->values.count = points.positions.count;
    for (size_t i = 0; i < attribute->values.count; i++) {
        memmove(values + width * i, values + 3 * i, width * sizeof *values);
    }
    return welded;
}

/* Of these assimp would only say that it has no reader. */
static bool check_glb_size(reader *in) {
    const nrm_source *source = in->source;
    const bool is_glb =
        source->size >= 12 && nrm_is_glb_1((span){source->bytes, source->bytes + source->size});
    const size_t declared = is_glb ? word_at(source->bytes + 8, NRM_ENCODING_LITTLE_ENDIAN) : 0;
    return declared <= source->size ||
           nrm_fail(in->call, NRM_IO_ERROR_CONTENT,
                    "the header declares %zu bytes, but the file has %zu", declared, source->size);
}

bool nrm_assimp_read(reader *in) {
    if (!check_glb_size(in) || !nrm_need_library(in->call, &library)) {
        return false;
    }
    nrm_source *source = in->source;
    scene_import import = {.in = in};
    choose_name(&import);
    nrm_progress(in->call, READING, 0);
    const bool arrived =
        nrm_import_apart(&import, import_all) &&
        append(in, &source->allocations, &import.blob.items, sizeof import.blob.items);
    if (arrived) {
        find_pointers(source, &import.blob);
    } else {
        free(import.blob.items);
    }
    const bool read = arrived && nrm_weld_source(in, 0, 0, import.parts.items) &&
                      share_vectors(in, &source->uvs, 2) && share_vectors(in, &source->normals, 3);
    free(import.parts.items);
    return read;
}
