/* Reading lights from JSON, with the names and units of KHR_lights_punctual. */
#include "job.h"
#include "src/io/gltf/document.h"

#include <stdio.h>

/* A JSON object that is being read, and what messages call it. */
typedef struct entry {
    io_call *call;
    json_t *json;
    char label[40];
} entry;

/* A key that is passed over would be a misspelling that nobody notices. */
static bool has_only(const entry *from, const char *keys) {
    const char *key;
    const json_t *value;
    json_object_foreach(from->json, key, value) {
        char quoted[48];
        (void)snprintf(quoted, sizeof quoted, "'%.40s'", key);
        if (!strstr(keys, quoted) || strchr(key, ' ')) {
            return nrm_fail(from->call, NRM_IO_ERROR_CONTENT, "%s%s is not one of %s", from->label,
                            quoted, keys);
        }
    }
    return true;
}

typedef enum shape { NUMBER, TRIPLE, NEEDED_TRIPLE, NUMBER_OR_TRIPLE } shape;

static bool read_values(const entry *from, const char *key, shape wanted, double *values) {
    static const char *const phrases[] = {"a number", "a list of three numbers",
                                          "given, as a list of three numbers",
                                          "a number, or a list of three"};
    const json_t *json = json_object_get(from->json, key);
    const bool single = wanted == NUMBER || (wanted == NUMBER_OR_TRIPLE && !json_is_array(json));
    bool valid = json ? single || json_array_size(json) == 3 : wanted != NEEDED_TRIPLE;
    for (size_t i = 0; json && valid && i < (wanted == NUMBER ? 1 : 3); i++) {
        const json_t *number = single ? json : json_array_get(json, i);
        valid = json_is_number(number);
        values[i] = json_number_value(number);
    }
    return valid || nrm_fail(from->call, NRM_IO_ERROR_CONTENT, "%s'%s' must be %s", from->label,
                             key, phrases[wanted]);
}

static bool read_cone(const entry *light_entry, nrm_light *light) {
    entry cone = *light_entry;
    cone.json = json_object_get(cone.json, "spot");
    if (cone.json && !json_is_object(cone.json)) {
        return nrm_fail(cone.call, NRM_IO_ERROR_CONTENT, "%s'spot' must be an object", cone.label);
    }
    return has_only(&cone, "'innerConeAngle', 'outerConeAngle'") &&
           read_values(&cone, "innerConeAngle", NUMBER, &light->inner_cone) &&
           read_values(&cone, "outerConeAngle", NUMBER, &light->outer_cone);
}

static bool read_light(const entry *from, nrm_light *light) {
    static const char *const keys[] = {
        "'type', 'name', 'color', 'intensity', 'position', 'range'",
        "'type', 'name', 'color', 'intensity', 'position', 'range', 'direction', 'spot'",
        "'type', 'name', 'color', 'intensity', 'direction'"};
    *light = (nrm_light){.color = {1, 1, 1}, .intensity = 1, .outer_cone = NRM_PI / 4};
    const char *type = json_string_value(json_object_get(from->json, "type"));
    while (type && light->type <= NRM_LIGHT_SUN &&
           strcmp(type, light_type_name(light->type)) != 0) {
        light->type++;
    }
    if (!type || light->type > NRM_LIGHT_SUN) {
        return nrm_fail(from->call, NRM_IO_ERROR_CONTENT,
                        "%sit must be an object whose 'type' is point, spot or directional",
                        from->label);
    }
    const bool read =
        has_only(from, keys[light->type]) && read_values(from, "color", TRIPLE, light->color) &&
        read_values(from, "intensity", NUMBER, &light->intensity) &&
        read_values(from, "range", NUMBER, &light->range) &&
        read_values(from, "position", light->type == NRM_LIGHT_SUN ? TRIPLE : NEEDED_TRIPLE,
                    light->position) &&
        read_values(from, "direction", light->type == NRM_LIGHT_POINT ? TRIPLE : NEEDED_TRIPLE,
                    light->direction) &&
        read_cone(from, light);
    nrm_set_xyz(light->direction, 0, nrm_direction(nrm_get_xyz(light->direction, 0)));
    return read;
}

static void read_root(entry from, nrm_lighting *lighting) {
    const json_t *list = json_object_get(from.json, "lights");
    if (!json_is_object(from.json) || (list && !json_is_array(list))) {
        nrm_fail(from.call, NRM_IO_ERROR_CONTENT, "the file must be like {\"lights\": [...]}");
        return;
    }
    lighting->light_count = json_array_size(list);
    nrm_light *lights = calloc(lighting->light_count + 1, sizeof *lights);
    lighting->lights = lights;
    if (!lights) {
        nrm_fail_memory(from.call);
        return;
    }
    bool read = has_only(&from, "'lights', 'ambient', 'sky'") &&
                read_values(&from, "ambient", NUMBER_OR_TRIPLE, lighting->ambient) &&
                read_values(&from, "sky", NUMBER_OR_TRIPLE, lighting->sky);
    for (size_t i = 0; read && i < lighting->light_count; i++) {
        from.json = json_array_get(list, i);
        (void)snprintf(from.label, sizeof from.label, "lights[%zu]: ", i);
        read = read_light(&from, &lights[i]);
    }
    (void)(read && nrm_check_lighting(from.call, lighting));
}

static void read_file(io_call *call, void *lighting) {
    nrm_source file = {0};
    reader in = {.call = call, .source = &file};
    if (!lighting) {
        nrm_fail(call, NRM_IO_ERROR_ARGUMENT, "the result is NULL");
    } else if (nrm_load(&in) && nrm_decode_text(&in) && nrm_require_text(&in, file.bytes)) {
        json_error_t error;
        json_t *root = json_loadb(file.bytes, file.size,
                                  JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &error);
        if (root) {
            read_root((entry){call, root, ""}, lighting);
        } else {
            nrm_fail(call, NRM_IO_ERROR_CONTENT, "line %d: the JSON is not valid: %s", error.line,
                     error.text);
        }
        json_decref(root);
    }
    free(file.bytes);
}

nrm_io_status nrm_lighting_read(const char *path, const nrm_io_options *options,
                                nrm_lighting *lighting, nrm_io_error *error) {
    if (lighting) {
        *lighting = (nrm_lighting){0};
    }
    const nrm_io_status status = nrm_run_call(read_file, lighting, path, options, error);
    if (status != NRM_IO_OK) {
        nrm_lighting_release(lighting);
    }
    return status;
}

void nrm_lighting_release(nrm_lighting *lighting) {
    if (lighting) {
        free((void *)lighting->lights);
        *lighting = (nrm_lighting){0};
    }
}
