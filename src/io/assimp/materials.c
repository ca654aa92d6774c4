/* assimp's materials, with their images from inside the file or from its folder. */
#include "import.h"

#include <assimp/material.h>
#include <png.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* An image that is in the blob. */
typedef struct kept_image {
    const void *origin;
    nrm_texture texture;
} kept_image;

typedef struct material_reader {
    scene_import *import;
    array images; /* kept_image */
} material_reader;

static const char *file_name(const char *path) {
    return last_step((span){path, path + strlen(path)});
}

/* An embedded image goes by "*" and its number, or by the name of the file that it once was. */
static const struct aiTexture *embedded_image(const struct aiScene *scene, const char *path) {
    if (path[0] == '*') {
        const unsigned long index = strtoul(path + 1, NULL, 10);
        return index < scene->mNumTextures ? scene->mTextures[index] : NULL;
    }
    const struct aiTexture *found = NULL;
    for (unsigned i = 0; i < scene->mNumTextures; i++) {
        const char *name = scene->mTextures[i]->mFilename.data;
        if (strcmp(name, path) == 0 || (!found && strcmp(file_name(name), file_name(path)) == 0)) {
            found = scene->mTextures[i];
        }
    }
    return found;
}

/* One without a height is a file already. The others are bare pixels, which become a PNG. */
static span embedded_bytes(reader *in, const struct aiTexture *image) {
    const char *bytes = (const char *)image->pcData;
    if (!image->mHeight) {
        return (span){bytes, bytes + image->mWidth};
    }
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = image->mWidth,
                     .height = image->mHeight,
                     .format = PNG_FORMAT_BGRA};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
    char *file = nrm_source_allocate(in, size);
    return file && png_image_write_to_memory(&png, file, &size, 0, bytes, 0, NULL)
               ? (span){file, file + size}
               : (span){0};
}

/* Exporters record where an image was on the author's machine, and it then travels beside the file.
 */
static span external_bytes(reader *in, char *path) {
    for (char *mark; (mark = strchr(path, '\\'));) {
        *mark = '/';
    }
    const neighbour named = nrm_load_neighbour(in, path + (strncmp(path, "//", 2) == 0 ? 2 : 0));
    const span bytes =
        named.bytes.begin ? named.bytes : nrm_load_neighbour(in, file_name(path)).bytes;
    if (!bytes.begin) {
        nrm_warn(in->call, "the image '%.200s' was not read: %s", path, named.cause);
    }
    return bytes;
}

static nrm_texture keep_image(material_reader *work, char *path) {
    reader *in = work->import->in;
    const struct aiTexture *embedded = embedded_image(work->import->scene, path);
    span bytes = embedded ? (span){0} : external_bytes(in, path);
    kept_image image = {.origin = embedded ? (const void *)embedded : bytes.begin};
    for (size_t i = 0; i < work->images.count; i++) {
        if (((kept_image *)work->images.items)[i].origin == image.origin) {
            return ((kept_image *)work->images.items)[i].texture;
        }
    }
    bytes = embedded ? embedded_bytes(in, embedded) : bytes;
    if (span_size(bytes)) {
        image.texture = nrm_texture_of(bytes);
        image.texture.bytes = nrm_import_keep(work->import, bytes.begin, span_size(bytes));
        append(in, &work->images, &image, sizeof image);
    }
    return image.texture;
}

static enum aiTextureType color_type(const struct aiMaterial *material) {
    return nrm_assimp.aiGetMaterialTextureCount(material, aiTextureType_BASE_COLOR)
               ? aiTextureType_BASE_COLOR
               : aiTextureType_DIFFUSE;
}

static int integer_of(const struct aiMaterial *material, const char *key, unsigned type,
                      unsigned index) {
    int value = 0;
    (void)nrm_assimp.aiGetMaterialIntegerArray(material, key, type, index, &value, NULL);
    return value;
}

static nrm_wrap wrap_of(int mode) {
    return mode == aiTextureMapMode_Wrap     ? NRM_WRAP_REPEAT
           : mode == aiTextureMapMode_Mirror ? NRM_WRAP_MIRROR
                                             : NRM_WRAP_CLAMP;
}

static nrm_texture texture_of(material_reader *work, const struct aiMaterial *material,
                              enum aiTextureType type) {
    struct aiString path;
    if (nrm_assimp.aiGetMaterialString(material, AI_MATKEY_TEXTURE(type, 0), &path) !=
            aiReturn_SUCCESS ||
        !path.data[0]) {
        return (nrm_texture){0};
    }
    nrm_texture texture = keep_image(work, path.data);
    texture.wrap[0] = wrap_of(integer_of(material, AI_MATKEY_MAPPINGMODE_U(type, 0)));
    texture.wrap[1] = wrap_of(integer_of(material, AI_MATKEY_MAPPINGMODE_V(type, 0)));
    return texture;
}

/* Leaves `values` as they are if the material has no such property. */
static bool take_fractions(const struct aiMaterial *material, const char *key, unsigned type,
                           unsigned index, double *values, unsigned count) {
    ai_real stored[4];
    if (nrm_assimp.aiGetMaterialFloatArray(material, key, type, index, stored, &count) !=
        aiReturn_SUCCESS) {
        return false;
    }
    for (unsigned i = 0; i < count; i++) {
        values[i] = fmin(fmax(stored[i], 0), 1);
    }
    return true;
}

/* In the older formats a texture replaces its colour, where in glTF it multiplies it. */
static nrm_material material_of(material_reader *work, const struct aiMaterial *stored) {
    nrm_material material = nrm_plain_material();
    material.base_color_texture = texture_of(work, stored, color_type(stored));
    material.emissive_texture = texture_of(work, stored, aiTextureType_EMISSIVE);
    material.normal_texture = texture_of(work, stored, aiTextureType_NORMALS);
    /* Exporters write zero where they know of no strength. */
    ai_real strength = 0;
    (void)nrm_assimp.aiGetMaterialFloatArray(stored, AI_MATKEY_BUMPSCALING, &strength, NULL);
    material.normal_scale = isnormal(strength) ? strength : 1;
    if (!material.base_color_texture.bytes &&
        !take_fractions(stored, AI_MATKEY_BASE_COLOR, material.base_color, 3)) {
        take_fractions(stored, AI_MATKEY_COLOR_DIFFUSE, material.base_color, 3);
    }
    take_fractions(stored, AI_MATKEY_OPACITY, &material.base_color[3], 1);
    take_fractions(stored, AI_MATKEY_COLOR_EMISSIVE, material.emissive, 3);
    for (int i = 0; i < 3 && material.emissive_texture.bytes; i++) {
        material.emissive[i] = 1;
    }
    material.double_sided = integer_of(stored, AI_MATKEY_TWOSIDED);
    material.unlit = integer_of(stored, AI_MATKEY_SHADING_MODEL) == aiShadingMode_NoShading;
    return material;
}

static void note_losses(reader *in, const struct aiMaterial *material) {
    const bool wanted = in->call->options.with_materials;
    for (enum aiTextureType type = aiTextureType_DIFFUSE; type <= AI_TEXTURE_TYPE_MAX; type++) {
        const bool held = type == aiTextureType_DIFFUSE || type == aiTextureType_BASE_COLOR ||
                          type == aiTextureType_EMISSIVE || type == aiTextureType_NORMALS;
        if (nrm_assimp.aiGetMaterialTextureCount(material, type) > (wanted && held)) {
            nrm_list_phrase(&in->source->extras,
                            wanted ? "maps other than colour, emission and normals" : "textures");
        }
    }
    double gloss = 0;
    if (wanted && take_fractions(material, AI_MATKEY_SHININESS, &gloss, 1) && gloss > 0) {
        nrm_list_phrase(&in->source->extras, "specular highlights");
    }
}

void nrm_import_materials(scene_import *import) {
    reader *in = import->in;
    material_reader work = {.import = import};
    for (unsigned i = 0; i < import->scene->mNumMaterials; i++) {
        note_losses(in, import->scene->mMaterials[i]);
        if (in->call->options.with_materials) {
            nrm_material material = material_of(&work, import->scene->mMaterials[i]);
            material.name = nrm_import_material_name(import, i);
            append(in, &in->source->materials, &material, sizeof material);
        }
    }
    free(work.images.items);
}

unsigned nrm_import_uv_set(const struct aiScene *scene, const struct aiMesh *mesh) {
    if (mesh->mMaterialIndex >= scene->mNumMaterials) {
        return 0;
    }
    const struct aiMaterial *material = scene->mMaterials[mesh->mMaterialIndex];
    const unsigned set = (unsigned)integer_of(material, AI_MATKEY_UVWSRC(color_type(material), 0));
    return set < AI_MAX_NUMBER_OF_TEXTURECOORDS && mesh->mTextureCoords[set] ? set : 0;
}

const char *nrm_import_material_name(scene_import *import, unsigned index) {
    const struct aiMaterial *material = import->scene->mMaterials[index];
    struct aiString name = {0};
    if (nrm_assimp.aiGetMaterialString(material, AI_MATKEY_NAME, &name) != aiReturn_SUCCESS ||
        !name.data[0]) {
        (void)snprintf(name.data, sizeof name.data, "material_%u", index + 1);
    }
    const bool made_up = strcmp(name.data, AI_DEFAULT_MATERIAL_NAME) == 0 &&
                         !nrm_assimp.aiGetMaterialTextureCount(material, color_type(material));
    return made_up ? NULL : nrm_import_keep(import, name.data, strlen(name.data));
}
