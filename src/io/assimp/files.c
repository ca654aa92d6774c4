/* Calling assimp, which gets the input from memory and any other file only from its folder. */
#include "import.h"

#include <assimp/cfileio.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>

#include <stdio.h>
#include <stdlib.h>

typedef struct open_file {
    struct aiFile calls; /* first, so that a pointer to it is one to the whole */
    span bytes;
    size_t at;
} open_file;

static size_t size_of_file(struct aiFile *file) {
    return span_size(((open_file *)file)->bytes);
}

static size_t place_in_file(struct aiFile *file) {
    return ((open_file *)file)->at;
}

static size_t read_file(struct aiFile *calls, char *target, size_t size, size_t count) {
    open_file *file = (open_file *)calls;
    const size_t left = size_of_file(calls) - file->at;
    const size_t whole = size && count > left / size ? left / size : count;
    /* Like fread, which some importers count on, it also delivers a last item that is cut short. */
    const size_t taken = whole < count ? left : size * count;
    memcpy(target, file->bytes.begin + file->at, taken);
    file->at += taken;
    return size ? whole : 0;
}

/* An offset backwards has wrapped round. */
static enum aiReturn seek_in_file(struct aiFile *calls, size_t offset, enum aiOrigin origin) {
    open_file *file = (open_file *)calls;
    const size_t size = size_of_file(calls);
    const size_t at = offset + (origin == aiOrigin_SET   ? 0
                                : origin == aiOrigin_CUR ? file->at
                                                         : size);
    file->at = at < size ? at : size;
    return at <= size ? aiReturn_SUCCESS : aiReturn_FAILURE;
}

static span bytes_called(scene_import *import, const char *name) {
    nrm_source *source = import->in->source;
    while (strncmp(name, "./", 2) == 0) {
        name += 2;
    }
    if (strcmp(name, import->name + strlen("./")) == 0) {
        return (span){source->bytes, source->bytes + source->size};
    }
    const size_t known = source->neighbours.count;
    const neighbour file = nrm_load_neighbour(import->in, name);
    if (source->neighbours.count > known) {
        nrm_import_allow(import, span_size(file.bytes));
    }
    if (file.outside && !import->unfollowed[0]) {
        (void)snprintf(import->unfollowed, sizeof import->unfollowed, "'%.120s' was not read: %s",
                       name, file.cause);
    }
    return file.bytes;
}

static struct aiFile *open_named(struct aiFileIO *files, const char *name, const char *mode) {
    const span bytes =
        mode[0] == 'r' ? bytes_called((scene_import *)files->UserData, name) : (span){0};
    open_file *file = bytes.begin ? calloc(1, sizeof *file) : NULL;
    if (file) {
        file->calls = (struct aiFile){.ReadProc = read_file,
                                      .TellProc = place_in_file,
                                      .FileSizeProc = size_of_file,
                                      .SeekProc = seek_in_file};
        file->bytes = bytes;
    }
    return (struct aiFile *)file;
}

static void close_file(struct aiFileIO *files, struct aiFile *file) {
    (void)files;
    free(file);
}

/* The kind of valid file that assimp 5.2 fails on and 6.0 reads, if this is one. */
static const char *beyond_this_version(const scene_import *import, const char *cause) {
    static const struct {
        const char *mark, *kind;
    } kinds[] = {{"<irr_scene", "Irrlicht scenes"},
                 {"IRRMESH", "Irrlicht meshes"},
                 {"TERRAGEN", "Terragen terrains"},
                 {"LWOB", "objects of LightWave 5"},
                 {"4-element color", "OpenGEX colours without alpha"}};
    const nrm_source *source = import->in->source;
    const size_t start = source->size < 256 ? source->size : 256;
    for (size_t i = 0; nrm_assimp.aiGetVersionMajor() < 6 && i < COUNT_OF(kinds); i++) {
        if (strstr(cause, kinds[i].mark) ||
            memmem(source->bytes, start, kinds[i].mark, strlen(kinds[i].mark))) {
            return kinds[i].kind;
        }
    }
    return NULL;
}

static bool refuse(const scene_import *import, const char *cause) {
    io_call *call = import->in->call;
    const char *kind = beyond_this_version(import, cause);
    if (kind) {
        return nrm_fail(call, NRM_IO_ERROR_CONTENT,
                        "the installed assimp fails on %s; build Normalis with assimp 6, or "
                        "convert the file",
                        kind);
    }
    if (strstr(cause, "bad_alloc")) {
        return nrm_fail(call, NRM_IO_ERROR_CONTENT,
                        "assimp passed the limit of memory for a file of this size: its counts are "
                        "damaged, or its instances expand too far");
    }
    return nrm_fail(call, NRM_IO_ERROR_CONTENT, "assimp: %.280s%s%s",
                    cause[0] ? cause : "the file cannot be read", import->unfollowed[0] ? "; " : "",
                    import->unfollowed);
}

bool nrm_import_scene(scene_import *import) {
    io_call *call = import->in->call;
    struct aiFileIO files = {open_named, close_file, (aiUserData)import};
    struct aiPropertyStore *properties = nrm_assimp.aiCreatePropertyStore();
    nrm_assimp.aiSetImportPropertyInteger(properties, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1);
    nrm_import_allow(import, import->in->source->size);
    import->scene = nrm_assimp.aiImportFileExWithProperties(
        import->name, aiProcess_TransformUVCoords, &files, properties);
    nrm_import_lift_limits(import);
    if (!import->scene) {
        return refuse(import, nrm_assimp.aiGetErrorString());
    }
    if (!import->scene->mNumMeshes && (import->unfollowed[0] || beyond_this_version(import, ""))) {
        return refuse(import, "the scene has no mesh");
    }
    if (import->unfollowed[0]) {
        nrm_warn(call, "%s", import->unfollowed);
    }
    return call->status == NRM_IO_OK;
}
