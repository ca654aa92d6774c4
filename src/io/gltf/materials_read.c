/* Reading materials, their textures, and lights. */
#include "mesh.h"
#include "src/io/model.h"

#include <stdio.h>

static const json_t *metallic_part(gltf_document *document, const json_t *material) {
    return nrm_gltf_member(document, material, "pbrMetallicRoughness", JSON_OBJECT);
}

/* Older files have their colour here alone. */
static const json_t *glossy_part(const json_t *material) {
    return extension_in(material, "KHR_materials_pbrSpecularGlossiness");
}

enum { NORMAL_USE, BASE_COLOR_USE, EMISSIVE_USE, METALLIC_USE, OCCLUSION_USE, LIGHTMAP_USE };

static const json_t *use_of(gltf_document *document, const json_t *material, size_t use) {
    if (use == LIGHTMAP_USE) {
        return extension_in(material, "MOZ_lightmap");
    }
    if (use == METALLIC_USE) {
        return nrm_gltf_member(document, metallic_part(document, material),
                               "metallicRoughnessTexture", JSON_OBJECT);
    }
    if (use != BASE_COLOR_USE) {
        const char *key = use == NORMAL_USE      ? "normalTexture"
                          : use == OCCLUSION_USE ? "occlusionTexture"
                                                 : "emissiveTexture";
        return nrm_gltf_member(document, material, key, JSON_OBJECT);
    }
    const json_t *base = nrm_gltf_member(document, metallic_part(document, material),
                                         "baseColorTexture", JSON_OBJECT);
    return base ? base : json_object_get(glossy_part(material), "diffuseTexture");
}

static gltf_mapping mapping_of(gltf_document *document, const json_t *use) {
    const json_t *transform = extension_in(use, "KHR_texture_transform");
    gltf_mapping mapping = {.set = nrm_gltf_size(document, transform, "texCoord",
                                                 nrm_gltf_size(document, use, "texCoord", 0)),
                            .rotation = nrm_gltf_number(document, transform, "rotation", 0),
                            .scale = {1, 1}};
    (void)nrm_gltf_numbers(document, transform, "offset", mapping.offset, 2);
    (void)nrm_gltf_numbers(document, transform, "scale", mapping.scale, 2);
    return mapping;
}

static bool is_quantised(const gltf_document *document) {
    return nrm_gltf_find_text(json_object_get(document->shelf.root, "extensionsUsed"),
                              "KHR_mesh_quantization") != GLTF_NONE;
}

/* From a primitive's coordinates to the model's. The normal map comes first, since tangents rest on
 * its set. A transform stays with its texture, unless a texture cannot hold it or it may be there
 * to undo quantisation. */
static gltf_mapping main_mapping(gltf_document *document, const json_t *material) {
    const json_t *use = NULL;
    for (size_t i = 0; i < OCCLUSION_USE && !use; i++) {
        use = use_of(document, material, i);
    }
    const gltf_mapping own = mapping_of(document, use);
    const bool applied = own.rotation != 0 || !isnormal(own.scale[0]) || !isnormal(own.scale[1]) ||
                         is_quantised(document);
    return applied ? own : (gltf_mapping){own.set, .scale = {1, 1}};
}

/* Formats that know a material only by its name need one for each. */
static const char *name_material(gltf_document *document, const json_t *material, size_t number) {
    enum { NAME_SIZE = 32 };
    const char *name = nrm_gltf_name(document, material);
    char *made = name ? NULL : nrm_source_allocate(document->in, NAME_SIZE);
    if (made) {
        (void)snprintf(made, NAME_SIZE, "material_%zu", number);
    }
    return name ? name : made;
}

void nrm_gltf_find_surfaces(gltf_contents *contents) {
    gltf_document *document = contents->document;
    contents->material_count = count_of(&document->shelf, GLTF_MATERIALS);
    contents->surfaces = allocate_in(document, contents->material_count + 1, sizeof(gltf_surface));
    for (size_t i = 0; i <= contents->material_count && sound(document); i++) {
        const json_t *material = nrm_gltf_take(&document->shelf, GLTF_MATERIALS, i);
        const json_t *lightmap = document->in->call->options.with_materials
                                     ? use_of(document, material, LIGHTMAP_USE)
                                     : NULL;
        gltf_surface *surface = &contents->surfaces[i];
        surface->name = material ? name_material(document, material, i) : NULL;
        surface->mapping = main_mapping(document, material);
        surface->normal_mapped = use_of(document, material, NORMAL_USE);
        surface->lightmap_set =
            lightmap ? nrm_gltf_size(document, lightmap, "texCoord", 1) : GLTF_NONE;
        nrm_gltf_shelve(&document->shelf, GLTF_MATERIALS, i);
    }
}

typedef struct image_slot {
    bool tried;
    nrm_texture texture;
} image_slot;

static nrm_texture load_image(gltf_document *document, const json_t *image) {
    const json_t *view = nrm_gltf_take(&document->shelf, GLTF_VIEWS,
                                       nrm_gltf_named(document, image, "bufferView", GLTF_VIEWS));
    const char *uri = json_string_value(nrm_gltf_member(document, image, "uri", JSON_STRING));
    neighbour file = {.cause = "the image has no data"};
    if (view) {
        file.bytes = nrm_gltf_view(document, view);
    } else if (uri) {
        file = nrm_gltf_load_uri(document->in, uri, (span){0});
    }
    if (!file.bytes.begin && sound(document)) {
        nrm_warn(document->in->call, "the texture '%.200s' is left out: %s",
                 uri && !nrm_is_data_uri(uri) ? uri : "data:", file.cause);
    }
    return file.bytes.begin ? nrm_texture_of(file.bytes) : (nrm_texture){0};
}

/* Gives the texture the way from the model's coordinates, which are `taken`, to its own. */
static bool relate(const gltf_mapping *own, const gltf_mapping *taken, nrm_texture *texture) {
    if (same_mapping(own, taken)) {
        return true;
    }
    bool related = own->set == taken->set && own->rotation == 0 && taken->rotation == 0;
    for (size_t axis = 0; related && axis < 2; axis++) {
        const double scale = taken->scale[axis] != 0 ? own->scale[axis] / taken->scale[axis] : 0;
        const double offset = own->offset[axis] - scale * taken->offset[axis];
        texture->scale[axis] = scale;
        texture->offset[axis] = axis ? flipped_offset(offset, scale) : offset;
        related = isnormal(scale) && isfinite(texture->offset[axis]);
    }
    return related;
}

/* What the reading of all materials shares. */
typedef struct gallery {
    image_slot *slots;
    phrase_list missing; /* what any use of the model would have shown */
} gallery;

static nrm_texture read_texture(gltf_document *document, const json_t *material, size_t which,
                                gallery *images_read) {
    static const char *const keys[2] = {"wrapS", "wrapT"};
    const json_t *use = use_of(document, material, which);
    const gltf_mapping own = mapping_of(document, use);
    const gltf_mapping taken = main_mapping(document, material);
    const json_t *texture = nrm_gltf_follow(document, use, "index", "textures");
    const json_t *images = json_object_get(document->shelf.root, "images");
    const size_t image =
        nrm_gltf_index(document, texture, "source", json_object_get(texture, "source"), images);
    nrm_texture result = {0};
    if (image == GLTF_NONE || (which != LIGHTMAP_USE && !relate(&own, &taken, &result))) {
        nrm_list_phrase_if(
            which == OCCLUSION_USE ? &document->in->source->extras : &images_read->missing, texture,
            image == GLTF_NONE ? "textures that need an extension"
                               : "textures with coordinates of their own");
        return (nrm_texture){0};
    }
    image_slot *slot = &images_read->slots[image];
    if (!slot->tried) {
        *slot = (image_slot){true, load_image(document, json_array_get(images, image))};
    }
    result.bytes = slot->texture.bytes;
    result.size = slot->texture.size;
    result.media_type = slot->texture.media_type;
    const json_t *sampler = nrm_gltf_follow(document, texture, "sampler", "samplers");
    for (size_t axis = 0; axis < 2; axis++) {
        const size_t code = nrm_gltf_size(document, sampler, keys[axis], 0);
        result.wrap[axis] = code == GLTF_CLAMP    ? NRM_WRAP_CLAMP
                            : code == GLTF_MIRROR ? NRM_WRAP_MIRROR
                                                  : NRM_WRAP_REPEAT;
    }
    return result;
}

static void note_extensions(reader *in, const json_t *material) {
    json_t *extensions = json_object_get(material, "extensions");
    for (void *at = json_object_iter(extensions); at; at = json_object_iter_next(extensions, at)) {
        const char *name = json_object_iter_key(at);
        const bool is_held = strcmp(name, "KHR_materials_emissive_strength") == 0 ||
                             strcmp(name, "KHR_materials_unlit") == 0 ||
                             strcmp(name, "MOZ_lightmap") == 0;
        nrm_list_phrase_if(&in->source->extras, !is_held, name);
    }
}

static nrm_material read_material(gltf_document *document, const json_t *json, gallery *images) {
    nrm_material material = nrm_plain_material();
    if (!nrm_gltf_numbers(document, metallic_part(document, json), "baseColorFactor",
                          material.base_color, 4)) {
        (void)nrm_gltf_numbers(document, glossy_part(json), "diffuseFactor", material.base_color,
                               4);
    }
    const json_t *surface = metallic_part(document, json);
    material.metallic =
        nrm_gltf_number(document, surface, "metallicFactor", surface || !glossy_part(json));
    material.roughness = nrm_gltf_number(document, surface, "roughnessFactor", 1);
    (void)nrm_gltf_numbers(document, json, "emissiveFactor", material.emissive, 3);
    material.emissive_strength = nrm_gltf_number(
        document, extension_in(json, "KHR_materials_emissive_strength"), "emissiveStrength", 1);
    material.double_sided = json_is_true(json_object_get(json, "doubleSided"));
    material.unlit = extension_in(json, "KHR_materials_unlit");
    /* An opaque material, which is the default, ignores its alpha. */
    const char *mode = json_string_value(json_object_get(json, "alphaMode"));
    if (!mode || strcmp(mode, "OPAQUE") == 0) {
        material.base_color[3] = 1;
    } else {
        material.alpha_mode = strcmp(mode, "MASK") == 0 ? NRM_ALPHA_MASK : NRM_ALPHA_BLEND;
        material.alpha_cutoff = nrm_gltf_number(document, json, "alphaCutoff", 0.5);
    }
    material.base_color_texture = read_texture(document, json, BASE_COLOR_USE, images);
    material.emissive_texture = read_texture(document, json, EMISSIVE_USE, images);
    material.metallic_roughness_texture = read_texture(document, json, METALLIC_USE, images);
    material.normal_texture = read_texture(document, json, NORMAL_USE, images);
    material.normal_scale =
        nrm_gltf_number(document, use_of(document, json, NORMAL_USE), "scale", 1);
    material.occlusion_texture = read_texture(document, json, OCCLUSION_USE, images);
    material.occlusion_strength =
        nrm_gltf_number(document, use_of(document, json, OCCLUSION_USE), "strength", 1);
    material.lightmap = read_texture(document, json, LIGHTMAP_USE, images);
    material.lightmap_intensity =
        nrm_gltf_number(document, use_of(document, json, LIGHTMAP_USE), "intensity", 1);
    note_extensions(document->in, json);
    return material;
}

bool nrm_gltf_read_materials(const gltf_contents *contents) {
    gltf_document *document = contents->document;
    reader *in = document->in;
    const bool wanted = in->call->options.with_materials;
    nrm_list_phrase_if(&in->source->extras, contents->material_count && !wanted,
                       "the looks of materials");
    const size_t image_count = json_array_size(json_object_get(document->shelf.root, "images"));
    gallery images = {.slots = allocate_in(document, image_count, sizeof(image_slot))};
    for (size_t i = 0; wanted && i < contents->material_count && sound(document); i++) {
        nrm_material material =
            read_material(document, nrm_gltf_take(&document->shelf, GLTF_MATERIALS, i), &images);
        nrm_gltf_shelve(&document->shelf, GLTF_MATERIALS, i);
        material.name = contents->surfaces[i].name;
        (void)append(in, &in->source->materials, &material, sizeof material);
    }
    nrm_warn_of_list(in->call, "left out", &images.missing);
    return sound(document);
}

bool nrm_gltf_read_light(gltf_document *document, const json_t *node, const affine *map) {
    const json_t *use = extension_in(node, "KHR_lights_punctual");
    const json_t *lights =
        json_object_get(extension_in(document->shelf.root, "KHR_lights_punctual"), "lights");
    const json_t *json = json_array_get(
        lights, nrm_gltf_index(document, use, "light", json_object_get(use, "light"), lights));
    if (!json) {
        return sound(document);
    }
    const json_t *spot = json_object_get(json, "spot");
    nrm_light light = {.name = nrm_gltf_name(document, json),
                       .color = {1, 1, 1},
                       .intensity = nrm_gltf_number(document, json, "intensity", 1),
                       .range = nrm_gltf_number(document, json, "range", 0),
                       .inner_cone = nrm_gltf_number(document, spot, "innerConeAngle", 0),
                       .outer_cone = nrm_gltf_number(document, spot, "outerConeAngle", NRM_PI / 4)};
    (void)nrm_gltf_numbers(document, json, "color", light.color, 3);
    const nrm_vector direction = nrm_direction(nrm_scale(map->z, -1));
    nrm_set_xyz(light.position, 0, map->origin);
    nrm_set_xyz(light.direction, 0, nrm_length(direction) > 0 ? direction : (nrm_vector){0, 0, -1});
    const char *type = json_string_value(json_object_get(json, "type"));
    for (; type && light.type <= NRM_LIGHT_SUN; light.type++) {
        if (strcmp(type, light_type_name(light.type)) == 0) {
            return sound(document) &&
                   append(document->in, &document->in->source->lights, &light, sizeof light);
        }
    }
    return nrm_gltf_fail(document, json, "type", "it is not point, spot or directional");
}
