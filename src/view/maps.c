/* The normal maps of a subject: the options' one, or else its materials'. */
#include "subject.h"

/* A map that cannot be used stays in the scene without samples, so that it gets one warning. */
static void decode(io_call *call, const nrm_material *material, scene_texture *map) {
    const nrm_texture *file = &material->normal_texture;
    const char *name = material->name ? material->name : "a material without a name";
    nrm_io_error error;
    const nrm_io_status status =
        nrm_image_decode(name, file->bytes, file->size, NULL, &map->image, &error);
    if (status == NRM_IO_ERROR_MEMORY) {
        nrm_fail_memory(call);
    } else if (status != NRM_IO_OK) {
        nrm_warn(call, "left out the normal map of %s", error.message);
    } else if (map->image.channels < 2) {
        nrm_warn(call, "left out the normal map of %s: it is grey, so it may hold heights", name);
        nrm_image_release(&map->image);
    }
}

const scene_texture *nrm_map_of_run(io_call *call, subject *shown, const nrm_run *run) {
    const nrm_view_options *view = shown->view;
    scene *world = &shown->scene;
    if (view->normal_map) {
        world->texture_count = 1;
        world->textures[0] = (scene_texture){.image = *view->normal_map,
                                             .encoding = view->map_encoding,
                                             .object_space = view->object_space};
        return world->textures;
    }
    const nrm_material *material = nrm_material_of(&shown->complete.model, run);
    if (!material || !material->normal_texture.bytes) {
        return NULL;
    }
    const nrm_texture *file = &material->normal_texture;
    scene_texture *map = world->textures;
    while (map < world->textures + world->texture_count &&
           !(map->file == file->bytes && memcmp(map->wrap, file->wrap, sizeof map->wrap) == 0)) {
        map++;
    }
    if (map == world->textures + world->texture_count) {
        world->texture_count++;
        *map = (scene_texture){.file = file->bytes,
                               .wrap = {file->wrap[0], file->wrap[1]},
                               .encoding = view->map_encoding};
        decode(call, material, map);
    }
    return map->image.samples ? map : NULL;
}

void nrm_release_maps(subject *shown) {
    for (size_t i = 0; i < shown->scene.texture_count; i++) {
        if (shown->scene.textures[i].file) {
            nrm_image_release(&shown->scene.textures[i].image);
        }
    }
}
