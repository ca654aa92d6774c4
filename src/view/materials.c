/* The materials of a subject, with those of their textures that it needs. */
#include "src/io/model.h"
#include "subject.h"

/* More than any picture can tell apart, and finite as a float. */
static const double brightest = 1e6;

/* A texture that cannot be used stays in the scene without samples, so that it gets one warning. */
static void decode(io_call *call, const nrm_material *material, scene_texture *texture) {
    const char *name = material->name ? material->name : "a material without a name";
    nrm_io_error error;
    const nrm_io_status status =
        nrm_image_decode(name, texture->file, texture->file_size, NULL, &texture->image, &error);
    if (status == NRM_IO_ERROR_MEMORY) {
        nrm_fail_memory(call);
    } else if (status != NRM_IO_OK) {
        nrm_warn(call, "left out %s of %s", texture->is_color ? "a texture" : "the normal map",
                 error.message);
    } else if (!texture->is_color && texture->image.channels < 2) {
        nrm_warn(call, "left out the normal map of %s: it is grey, so it may hold heights", name);
        nrm_image_release(&texture->image);
    }
}

static const nrm_texture *file_for(const nrm_material *material, size_t use) {
    const nrm_texture *const files[USE_COUNT] = {&material->normal_texture,
                                                 &material->base_color_texture,
                                                 &material->emissive_texture, &material->lightmap};
    return files[use];
}

/* The first material to need an image decodes it. */
static const scene_texture *texture_for(io_call *call, subject *shown, const nrm_material *material,
                                        texture_use use) {
    const nrm_texture *file = file_for(material, use);
    if (!file->bytes) {
        return NULL;
    }
    const scene_texture wanted = {.file = file->bytes,
                                  .file_size = file->size,
                                  .is_color = use != USE_NORMALS,
                                  .is_atlas = use == USE_LIGHTMAP ||
                                              (shown->view->level && material->unlit),
                                  .wrap = {file->wrap[0], file->wrap[1]},
                                  .encoding = shown->view->map_encoding};
    scene *world = &shown->scene;
    scene_texture *texture = world->textures;
    while (texture < world->textures + world->texture_count &&
           !(texture->file == wanted.file && texture->is_color == wanted.is_color &&
             memcmp(texture->wrap, wanted.wrap, sizeof wanted.wrap) == 0)) {
        texture++;
    }
    if (texture == world->textures + world->texture_count) {
        world->textures[world->texture_count++] = wanted;
        decode(call, material, texture);
    }
    return texture->image.samples ? texture : NULL;
}

static nrm_vector bounded_color(const double rgb[3], double factor) {
    return (nrm_vector){bounded(factor * rgb[0], brightest), bounded(factor * rgb[1], brightest),
                        bounded(factor * rgb[2], brightest)};
}

static double tamed(double value) {
    return copysign(bounded(fabs(value), brightest), value);
}

/* A map that was given apart from the model owes nothing to the material's. */
static void take_placements(const nrm_material *material, bool has_own_map,
                            scene_material *result) {
    const nrm_material plain = nrm_plain_material();
    result->normal_scale = tamed((has_own_map ? material : &plain)->normal_scale);
    for (size_t use = 0; use < USE_COUNT; use++) {
        const nrm_texture *file =
            file_for(use != USE_NORMALS || has_own_map ? material : &plain, use);
        result->placements[use] =
            (scene_placement){{tamed(scale_along(file, 0)), tamed(scale_along(file, 1))},
                              {tamed(file->offset[0]), tamed(file->offset[1])}};
    }
}

static void take_alpha(const nrm_material *material, scene_material *result) {
    const scene_texture *texture = result->textures[USE_COLOR];
    result->has_alpha =
        material->alpha_mode != NRM_ALPHA_PLAIN && texture && texture->image.channels % 2 == 0;
    result->opacity = bounded(material->base_color[3], 1);
    if (material->alpha_mode == NRM_ALPHA_MASK && material->alpha_cutoff > 0) {
        result->cutoff = bounded(material->alpha_cutoff, 2);
    } else if (material->alpha_mode == NRM_ALPHA_MASK) {
        result->opacity = 1;
        result->has_alpha = false;
    }
}

static scene_material convert(io_call *call, subject *shown, const nrm_material *material,
                              needs wanted) {
    const nrm_model *model = &shown->complete.model;
    scene_material result = {.color = bounded_color(material->base_color, 1),
                             .one_sided = (material->unlit || shown->view->level) &&
                                          !material->double_sided};
    const scene_texture **textures = result.textures;
    if (wanted.maps && model->uvs.values) {
        textures[USE_NORMALS] = shown->view->normal_map
                                    ? shown->scene.textures
                                    : texture_for(call, shown, material, USE_NORMALS);
    }
    if (wanted.colors && model->uvs.values) {
        textures[USE_COLOR] = texture_for(call, shown, material, USE_COLOR);
        textures[USE_EMISSION] =
            material->unlit ? NULL : texture_for(call, shown, material, USE_EMISSION);
    }
    if (wanted.colors && model->lightmap_uvs.values) {
        textures[USE_LIGHTMAP] = texture_for(call, shown, material, USE_LIGHTMAP);
    }
    result.emission =
        bounded_color(material->emissive, material->unlit ? 0 : material->emissive_strength);
    result.takes_light = !material->unlit && !textures[USE_LIGHTMAP];
    result.brightness =
        textures[USE_LIGHTMAP] ? bounded(material->lightmap_intensity, brightest) : 1;
    take_placements(material, !shown->view->normal_map, &result);
    take_alpha(material, &result);
    return result;
}

bool nrm_prepare_materials(io_call *call, subject *shown, needs wanted) {
    const nrm_view_options *view = shown->view;
    const nrm_model *model = &shown->complete.model;
    scene *world = &shown->scene;
    const size_t count = model->material_count + 1;
    world->materials = nrm_new_array(call, count, sizeof(scene_material));
    world->textures = nrm_new_array(call, count, USE_COUNT * sizeof(scene_texture));
    if (!world->materials || !world->textures) {
        return false;
    }
    if (wanted.maps && model->uvs.values && view->normal_map) {
        world->textures[world->texture_count++] =
            (scene_texture){.image = *view->normal_map,
                            .encoding = view->map_encoding,
                            .object_space = view->object_space};
    }
    const nrm_material plain = nrm_plain_material();
    for (size_t i = 0; i < count && call->status == NRM_IO_OK; i++) {
        world->materials[world->material_count++] =
            convert(call, shown, i ? &model->materials[i - 1] : &plain, wanted);
    }
    return call->status == NRM_IO_OK;
}

void nrm_release_materials(subject *shown) {
    for (size_t i = 0; i < shown->scene.texture_count; i++) {
        if (shown->scene.textures[i].file) {
            nrm_image_release(&shown->scene.textures[i].image);
        }
    }
    free(shown->scene.textures);
    free(shown->scene.materials);
}
