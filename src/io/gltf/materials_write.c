/* Adding materials, their textures, and lights to a document. */
#include "builder.h"
#include "src/io/model.h"

#include <float.h>
#include <stdio.h>

/* NaN becomes `least`. */
static double clamped(double value, double least, double most) {
    return fmin(fmax(value, least), most);
}

static double as_float(double value) {
    return clamped(value, -FLT_MAX, FLT_MAX);
}

static json_t *color_of(const double *channels, size_t count) {
    json_t *color = json_array();
    for (size_t i = 0; i < count; i++) {
        if (json_array_append_new(color, json_real(clamped(channels[i], 0, 1))) != 0) {
            json_decref(color);
            return NULL;
        }
    }
    return color;
}

static size_t add_image(gltf_builder *builder, const nrm_texture *image) {
    char key[48];
    (void)snprintf(key, sizeof key, "%p %zu", image->bytes, image->size);
    builder->images = builder->images ? builder->images : json_object();
    const json_t *known = json_object_get(builder->images, key);
    size_t index = (size_t)json_integer_value(known);
    if (!known) {
        json_t *json = nrm_gltf_add(builder, builder->shelf.root, "images", &index);
        nrm_gltf_set_index(builder, json, "bufferView",
                           nrm_gltf_add_view(builder, image->bytes, image->size, 0, 0));
        nrm_gltf_set(builder, json, "mimeType", json_string(image->media_type));
        nrm_gltf_set_index(builder, builder->images, key, index);
    }
    return index;
}

static int wrap_code(nrm_wrap wrap) {
    return wrap == NRM_WRAP_CLAMP    ? GLTF_CLAMP
           : wrap == NRM_WRAP_MIRROR ? GLTF_MIRROR
                                     : GLTF_REPEAT;
}

size_t nrm_gltf_add_texture(gltf_builder *builder, const nrm_texture *texture) {
    if (!texture->bytes) {
        return GLTF_NONE;
    }
    const nrm_texture image =
        nrm_texture_of((span){texture->bytes, (const char *)texture->bytes + texture->size});
    if (strcmp(image.media_type, "image/png") != 0 && strcmp(image.media_type, "image/jpeg") != 0) {
        return GLTF_NONE;
    }
    size_t index;
    json_t *json = nrm_gltf_add(builder, builder->shelf.root, "textures", &index);
    nrm_gltf_set_index(builder, json, "source", add_image(builder, &image));
    if (texture->wrap[0] || texture->wrap[1]) {
        json_t *sampler = json_pack("{si si}", "wrapS", wrap_code(texture->wrap[0]), "wrapT",
                                    wrap_code(texture->wrap[1]));
        nrm_gltf_set_index(builder, json, "sampler",
                           nrm_gltf_append(builder, builder->shelf.root, "samplers", sampler));
    }
    return index;
}

static void place_texture(gltf_builder *builder, json_t *use, const nrm_texture *texture) {
    const double scale[2] = {scale_along(texture, 0), scale_along(texture, 1)};
    if (scale[0] != 1 || scale[1] != 1 || texture->offset[0] != 0 || texture->offset[1] != 0) {
        json_t *transform = nrm_gltf_extend(builder, use, "KHR_texture_transform");
        const double down = flipped_offset(texture->offset[1], scale[1]);
        nrm_gltf_set(builder, transform, "offset",
                     json_pack("[ff]", as_float(texture->offset[0]), as_float(down)));
        nrm_gltf_set(builder, transform, "scale",
                     json_pack("[ff]", as_float(scale[0]), as_float(scale[1])));
    }
}

static void use_texture(gltf_builder *builder, json_t *owner, const char *key,
                        const nrm_texture *texture) {
    const size_t index = nrm_gltf_add_texture(builder, texture);
    if (index != GLTF_NONE) {
        json_t *use = nrm_gltf_inner(builder, owner, key);
        nrm_gltf_set_index(builder, use, "index", index);
        place_texture(builder, use, texture);
    } else if (texture->bytes) {
        nrm_list_phrase(&builder->losses, "textures that are neither PNG nor JPEG");
    }
}

size_t nrm_gltf_add_material(gltf_builder *builder, const nrm_material *material) {
    size_t index;
    json_t *json = nrm_gltf_add(builder, builder->shelf.root, "materials", &index);
    nrm_gltf_set_name(builder, json, material->name);
    json_t *surface = nrm_gltf_inner(builder, json, "pbrMetallicRoughness");
    nrm_gltf_set(builder, surface, "baseColorFactor", color_of(material->base_color, 4));
    nrm_gltf_set(builder, surface, "metallicFactor", json_real(clamped(material->metallic, 0, 1)));
    if (material->roughness < 1) {
        nrm_gltf_set(builder, surface, "roughnessFactor",
                     json_real(clamped(material->roughness, 0, 1)));
    }
    use_texture(builder, surface, "metallicRoughnessTexture",
                &material->metallic_roughness_texture);
    use_texture(builder, surface, "baseColorTexture", &material->base_color_texture);
    use_texture(builder, json, "normalTexture", &material->normal_texture);
    json_t *normal_map = json_object_get(json, "normalTexture");
    if (normal_map && material->normal_scale != 1) {
        nrm_gltf_set(builder, normal_map, "scale", json_real(as_float(material->normal_scale)));
    }
    use_texture(builder, json, "occlusionTexture", &material->occlusion_texture);
    json_t *occlusion = json_object_get(json, "occlusionTexture");
    if (occlusion && material->occlusion_strength < 1) {
        nrm_gltf_set(builder, occlusion, "strength",
                     json_real(clamped(material->occlusion_strength, 0, 1)));
    }
    use_texture(builder, json, "emissiveTexture", &material->emissive_texture);
    const bool glows = nrm_largest_component(nrm_get_xyz(material->emissive, 0)) > 0;
    if (glows) {
        nrm_gltf_set(builder, json, "emissiveFactor", color_of(material->emissive, 3));
    }
    if (glows && material->emissive_strength != 1) {
        nrm_gltf_set(builder, nrm_gltf_extend(builder, json, "KHR_materials_emissive_strength"),
                     "emissiveStrength",
                     json_real(clamped(material->emissive_strength, 0, FLT_MAX)));
    }
    if (material->alpha_mode == NRM_ALPHA_MASK) {
        nrm_gltf_set(builder, json, "alphaMode", json_string("MASK"));
        nrm_gltf_set(builder, json, "alphaCutoff",
                     json_real(clamped(material->alpha_cutoff, 0, FLT_MAX)));
    } else if (material->alpha_mode == NRM_ALPHA_BLEND || material->base_color[3] < 1) {
        nrm_gltf_set(builder, json, "alphaMode", json_string("BLEND"));
    }
    if (material->double_sided) {
        nrm_gltf_set(builder, json, "doubleSided", json_true());
    }
    if (material->unlit) {
        (void)nrm_gltf_extend(builder, json, "KHR_materials_unlit");
    }
    return index;
}

/* The shortest turn that takes -z, along which a light shines, to `direction`. */
static json_t *rotation_to(nrm_vector direction) {
    const double w = 1 - direction.z;
    const double length = hypot(hypot(direction.x, direction.y), w);
    return length > 0
               ? json_pack("[ffff]", direction.y / length, -direction.x / length, 0.0, w / length)
               : json_pack("[ffff]", 0.0, 1.0, 0.0, 0.0);
}

size_t nrm_gltf_add_light(gltf_builder *builder, const nrm_light *light) {
    static const char extension[] = "KHR_lights_punctual";
    size_t index;
    json_t *json = nrm_gltf_add(builder, nrm_gltf_extend(builder, builder->shelf.root, extension),
                                "lights", &index);
    nrm_gltf_set_name(builder, json, light->name);
    nrm_gltf_set(builder, json, "type", json_string(light_type_name(light->type)));
    nrm_gltf_set(builder, json, "color", color_of(light->color, 3));
    nrm_gltf_set(builder, json, "intensity", json_real(clamped(light->intensity, 0, FLT_MAX)));
    if (light->range > 0 && light->type != NRM_LIGHT_SUN) {
        nrm_gltf_set(builder, json, "range", json_real(fmin(light->range, FLT_MAX)));
    }
    if (light->type == NRM_LIGHT_SPOT) {
        const double outer = clamped(light->outer_cone, 1e-6, NRM_PI / 2);
        nrm_gltf_set(builder, json, "spot",
                     json_pack("{sf sf}", "innerConeAngle",
                               clamped(light->inner_cone, 0, outer * (1 - 1e-6)), "outerConeAngle",
                               outer));
    }
    size_t node_index;
    json_t *node = nrm_gltf_add(builder, builder->shelf.root, "nodes", &node_index);
    for (size_t axis = 0; axis < 3; axis++) {
        (void)nrm_gltf_append(builder, node, "translation",
                              json_real(as_float(light->position[axis])));
    }
    nrm_gltf_set(builder, node, "rotation",
                 rotation_to(nrm_direction(nrm_get_xyz(light->direction, 0))));
    nrm_gltf_set_index(builder, nrm_gltf_extend(builder, node, extension), "light", index);
    return node_index;
}
