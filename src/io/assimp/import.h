/* One import. assimp trusts its input: it follows cycles, expands instances without a limit, and
 * can crash on a damaged file. So it runs in a child process, which fills the source's arrays and
 * sends them back. */
#ifndef NORMALIS_IO_ASSIMP_IMPORT_H
#define NORMALIS_IO_ASSIMP_IMPORT_H

#include "../instancing.h"
#include "../library.h"
#include "../neighbours.h"

#include <assimp/cimport.h>
#include <assimp/scene.h>
#include <assimp/version.h>
#include <sys/resource.h>

/* clang-format off */
#define ASSIMP_FUNCTIONS(X) \
    X(aiCreatePropertyStore) X(aiGetErrorString) X(aiGetMaterialFloatArray) \
    X(aiGetMaterialIntegerArray) X(aiGetMaterialString) X(aiGetMaterialTextureCount) \
    X(aiGetVersionMajor) \
    X(aiImportFileExWithProperties) X(aiIsExtensionSupported) X(aiSetImportPropertyInteger)
/* clang-format on */

/* Filled in before an import begins. */
extern struct assimp_functions { ASSIMP_FUNCTIONS(FUNCTION_POINTER) } nrm_assimp;

typedef struct scene_import {
    reader *in;
    char name[288]; /* what assimp is told that the file is called */
    array parts;    /* uint32_t for each vertex: only those of one part may be welded */
    /* Names and images. Until they are back, a pointer to one is its offset here, plus one. */
    array blob;

    /* In the child. */
    const struct aiScene *scene;
    struct rlimit memory_limit, time_limit; /* as they were */
    size_t first_size, bytes_opened;        /* of the process, and of the files given to assimp */
    char unfollowed[320];                   /* the first path that was refused, and why */
    bool warned_of_rounding;
} scene_import;

static inline bool is_zip(const nrm_source *source) {
    return strncmp(source->bytes, "PK\3\4", 4) == 0;
}

static inline affine affine_of(const struct aiMatrix4x4 *m) {
    return (affine){
        {m->a1, m->b1, m->c1}, {m->a2, m->b2, m->c2}, {m->a3, m->b3, m->c3}, {m->a4, m->b4, m->c4}};
}

/* ---- process.c ---- */

/* Runs `work` in a child process, and takes over its arrays, its warnings and its error. */
bool nrm_import_apart(scene_import *import, void (*work)(scene_import *));

/* Limits the child's memory and time to what its files so far, with `size` more bytes, may need. */
void nrm_import_allow(scene_import *import, size_t size);
void nrm_import_lift_limits(const scene_import *import);

/* Adds bytes and a NUL to the blob. */
const char *nrm_import_keep(scene_import *import, const void *bytes, size_t size);

/* ---- mend.c ---- */

void nrm_import_mend(scene_import *import);

/* ---- files.c ---- */

/* Sets the scene, or fails. The process's end frees it. */
bool nrm_import_scene(scene_import *import);

/* ---- axes.c ---- */

/* Whether `name` is a part of the importer's. */
bool nrm_imported_by(const struct aiScene *scene, const char *name);

/* What stands in the place of the root node's transform. */
affine nrm_import_root(const struct aiScene *scene);

/* Sets the upward axis and the unit that hold under that root, where the format fixes them. */
void nrm_import_axes(const struct aiScene *scene, nrm_source *source);

/* ---- precision.c ---- */

/* Fails or warns if the mesh, which `map` places, is too far from its own origin for floats. */
void nrm_import_check_rounding(scene_import *import, const struct aiMesh *mesh, const affine *map);

/* ---- scene.c, materials.c ---- */

void nrm_import_meshes(scene_import *import);
void nrm_import_materials(scene_import *import);

/* Which of a mesh's sets of texture coordinates its material's colour uses. */
unsigned nrm_import_uv_set(const struct aiScene *scene, const struct aiMesh *mesh);

/* A material's name in the blob, or NULL for the one that assimp makes up. */
const char *nrm_import_material_name(scene_import *import, unsigned index);

#endif
