/* Writing a bake's files together, so that a failure leaves none of them changed. */
#include "job.h"
#include "src/image/codecs.h"
#include "src/io/output.h"

#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>

/* ---- Checking the names ---- */

static bool stat_folder(const char *path, struct stat *folder) {
    char copy[PATH_MAX];
    (void)snprintf(copy, sizeof copy, "%s", path);
    return stat(dirname(copy), folder) == 0;
}

static const char *name_in_folder(const char *path) {
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

/* Neither need exist yet. */
static bool same_file(const char *a, const char *b) {
    struct stat folders[2];
    return a && b && strcmp(name_in_folder(a), name_in_folder(b)) == 0 &&
           stat_folder(a, &folders[0]) && stat_folder(b, &folders[1]) &&
           folders[0].st_dev == folders[1].st_dev && folders[0].st_ino == folders[1].st_ino;
}

/* A map's path may lack an extension, as /dev/stdout does. */
static bool check_map_name(io_call *call, const char *path) {
    const char *extension = path ? strrchr(name_in_folder(path), '.') : NULL;
    call->path = path;
    if (path && !path[0]) {
        return nrm_fail(call, NRM_IO_ERROR_ARGUMENT, "a file needs a name");
    }
    return !extension || strcasecmp(extension, ".png") == 0 ||
           nrm_fail(call, NRM_IO_ERROR_ARGUMENT, "maps are written as PNG, so name it .png");
}

static bool check_files(io_call *call, nrm_bake_files files, bool object_space, bool displaced,
                        bool tiled) {
    if (!check_map_name(call, files.normals) || !check_map_name(call, files.displacement)) {
        return false;
    }
    if (files.displacement && !displaced) {
        return nrm_fail(call, NRM_IO_ERROR_ARGUMENT, "the settings ask for no displacement map");
    }
    if (same_file(files.normals, files.displacement)) {
        return nrm_fail(call, NRM_IO_ERROR_ARGUMENT, "the two maps need a file each");
    }
    if (!files.gltf) {
        return true;
    }
    call->path = files.gltf;
    const char *extension = strrchr(name_in_folder(files.gltf), '.');
    if (!extension || (strcasecmp(extension, ".glb") != 0 && strcasecmp(extension, ".gltf") != 0)) {
        return nrm_fail(call, NRM_IO_ERROR_ARGUMENT,
                        "the low mesh is written as glTF, so name it .glb or .gltf");
    }
    if (tiled) {
        return nrm_fail(call, NRM_IO_ERROR_ARGUMENT, "glTF has no maps for single UDIM tiles");
    }
    return !object_space || nrm_fail(call, NRM_IO_ERROR_ARGUMENT,
                                     "glTF has tangent-space normal maps only, not object-space");
}

nrm_io_status nrm_bake_check(const nrm_bake_settings *settings, nrm_bake_files files,
                             nrm_io_error *error) {
    io_call call = nrm_image_call("bake", NULL, error);
    nrm_bake_settings settled;
    if (nrm_settle_bake(&call, settings, &settled)) {
        (void)check_files(&call, files, settled.object_space, settled.displacement, settled.tile);
    }
    return call.status;
}

/* ---- Writing ---- */

typedef struct png_file {
    const char *path;
    char *bytes;
    size_t size;
} png_file;

typedef struct file_set {
    const nrm_baked *baked;
    png_file maps[2];
    size_t next_map;
    png_file attached; /* to the glTF file, whose path this has */
} file_set;

/* If all UVs lie on the image, filtering at its edge must not read the opposite one. */
static nrm_wrap wrap_along(const nrm_model *model, size_t axis) {
    for (size_t i = 0; i < model->uvs.count; i++) {
        if (fabs(model->uvs.values[2 * i + axis] - 0.5) > 0.501) {
            return NRM_WRAP_REPEAT;
        }
    }
    return NRM_WRAP_CLAMP;
}

/* The materials that were baked keep all but their normal maps.
 * Faces that have none get a plain one. */
static void attach_map(nrm_model *model, const png_file *map, const char *chosen,
                       nrm_material *materials, nrm_run *runs) {
    const nrm_texture texture = {map->bytes, map->size, "image/png",
                                 .wrap = {wrap_along(model, 0), wrap_along(model, 1)}};
    size_t count = model->material_count;
    for (size_t i = 0; i < count; i++) {
        materials[i] = model->materials[i];
    }
    const size_t run_count = model->run_count ? model->run_count : 1;
    for (size_t i = 0; i < run_count; i++) {
        runs[i] = model->run_count ? model->runs[i] : (nrm_run){0};
        if (!nrm_is_baked(chosen, &runs[i])) {
            continue;
        }
        if (!nrm_material_of(model, &runs[i])) {
            materials[model->material_count] = nrm_plain_material();
            count = model->material_count + 1;
            runs[i].material_number = (uint32_t)count;
        }
        materials[runs[i].material_number - 1].normal_texture = texture;
        materials[runs[i].material_number - 1].normal_scale = 1;
    }
    model->materials = materials;
    model->material_count = count;
    model->runs = runs;
    model->run_count = run_count;
}

static void write_gltf(io_call *call, const file_set *files) {
    nrm_model model = files->baked->low;
    nrm_material *materials = calloc(model.material_count + 1, sizeof *materials);
    nrm_run *runs = calloc(model.run_count + 1, sizeof *runs);
    if (materials && runs) {
        attach_map(&model, files->attached.bytes ? &files->attached : &files->maps[0],
                   files->baked->storage->material, materials, runs);
        nrm_io_options options = call->options;
        options.format = NULL;
        options.encoding = NRM_ENCODING_AUTO;
        call->status = nrm_model_write(files->attached.path, &model, &options, call->error);
        if (call->status == NRM_IO_OK) {
            call->path = files->attached.path;
            nrm_warn_of_list(call, "left out", &files->baked->storage->low.extras);
        }
    } else {
        nrm_fail_memory(call);
    }
    free(materials);
    free(runs);
}

static void write_rest(io_call *call, file_set *files);

/* The other files are written while this one still has its temporary name. */
static void put_map(writer *out, const void *argument) {
    file_set *files = *(file_set *const *)argument;
    const png_file *map = &files->maps[files->next_map++];
    nrm_flush(out, map->bytes, map->size);
    if (writing(out)) {
        write_rest(out->call, files);
    }
    out->call->path = map->path;
    out->call->options.cancelled = NULL; /* it is too late for those that are in place */
}

static void write_rest(io_call *call, file_set *files) {
    while (files->next_map < COUNT_OF(files->maps) && !files->maps[files->next_map].path) {
        files->next_map++;
    }
    if (files->next_map < COUNT_OF(files->maps)) {
        call->path = files->maps[files->next_map].path;
        nrm_save(call, put_map, &files);
    } else if (files->attached.path) {
        write_gltf(call, files);
    }
}

static bool encode(io_call *call, const nrm_image *image, png_file *file) {
    call->path = file->path;
    return !file->path ||
           (nrm_check_image(call, image) && nrm_encode_png(call, image, &file->bytes, &file->size));
}

/* Where the map's own file will serve, it leaves `attached` without bytes. */
static bool encode_for_gltf(io_call *call, file_set *files) {
    const nrm_baked *baked = files->baked;
    const nrm_map_encoding own = baked->storage->encoding;
    png_file *file = &files->attached;
    if (!file->path || (!own.green_down && !own.two_channels)) {
        return files->maps[0].bytes || encode(call, &baked->normals, file);
    }
    nrm_image plain = {
        baked->normals.width, baked->normals.height, 3, baked->normals.bits, NULL, 0};
    const bool allocated = nrm_allocate_image(call, &plain);
    for (size_t y = 0; allocated && y < plain.height; y++) {
        for (size_t x = 0; x < plain.width; x++) {
            double normal[3];
            nrm_normal_map_get(&baked->normals, own, x, y, normal);
            nrm_normal_map_set(&plain, (nrm_map_encoding){0}, x, y, normal);
        }
    }
    const bool encoded = allocated && encode(call, &plain, file);
    nrm_image_release(&plain);
    return encoded;
}

nrm_io_status nrm_baked_write(const nrm_baked *baked, nrm_bake_files files,
                              const nrm_io_options *options, nrm_io_error *error) {
    io_call call = nrm_image_call("bake", options, error);
    if (!baked || !baked->storage) {
        nrm_fail(&call, NRM_IO_ERROR_ARGUMENT, "there is nothing to write");
        return call.status;
    }
    file_set set = {.baked = baked,
                    .maps = {{.path = files.normals}, {.path = files.displacement}},
                    .attached.path = files.gltf};
    nrm_progress(&call, "Writing", 0);
    if (check_files(&call, files, baked->storage->object_space, baked->displacement.samples,
                    baked->storage->tile) &&
        encode(&call, &baked->normals, &set.maps[0]) &&
        encode(&call, &baked->displacement, &set.maps[1]) && encode_for_gltf(&call, &set)) {
        write_rest(&call, &set);
    }
    nrm_progress(&call, "Writing", 1);
    free(set.maps[0].bytes);
    free(set.maps[1].bytes);
    free(set.attached.bytes);
    return call.status;
}
