/* Reading the materials that an OBJ's runs name from its MTL files. */
#include "mtl.h"
#include "neighbours.h"
#include "src/support/geometry.h"

#include <jansson.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define FURTHER_PROPERTIES "further properties of materials"

typedef struct library {
    reader *in;
    json_t *numbers;   /* by name: each material that a run names, from 1; 0 until it is defined */
    json_t *seen;      /* the libraries that have been read, and the paths that were warned of */
    span folder;       /* of the library, from the OBJ's */
    const char *at;    /* in its text */
    bool has_dissolve; /* the current material has stated it */
    bool from_blender; /* which writes normal maps as map_Bump, where others mean heights */
    bool any_read;
    bool only_skims, has_normal_map; /* the second is all that skimming finds out */
} library;

static span trimmed(span text) {
    while (text.end > text.begin && is_blank(text.end[-1])) {
        text.end--;
    }
    return text;
}

/* The rest of the line, without blanks at its ends. Names and paths may hold a '#'. */
static span rest_of_line(const char *at) {
    return trimmed((span){skip_blanks(at), line_end(skip_blanks(at))});
}

/* A '#' that is a word by itself starts a comment, if the text means nothing with it. */
static span before_comment(span text) {
    for (const char *at = text.begin + 1; at < text.end; at++) {
        if (*at == '#' && is_blank(at[-1]) && (at + 1 == text.end || is_blank(at[1]))) {
            text.end = at;
        }
    }
    return trimmed(text);
}

static bool remember(library *file, json_t *table, span key, size_t number) {
    return json_object_setn_new_nocheck(table, key.begin, span_size(key),
                                        json_integer((json_int_t)number)) == 0 ||
           nrm_fail_memory(file->in->call);
}

static bool is_new(library *file, span key) {
    return !json_object_getn(file->seen, key.begin, span_size(key)) &&
           remember(file, file->seen, key, 1);
}

static neighbour load_exactly(library *file, span name) {
    const bool quoted = span_size(name) > 2 && *name.begin == '"' && name.end[-1] == '"';
    char path[PATH_MAX + 1];
    (void)snprintf(path, sizeof path, "%.*s%.*s",
                   *name.begin == '/' ? 0 : (int)span_size(file->folder), file->folder.begin,
                   (int)span_size(name) - 2 * quoted, name.begin + quoted);
    for (char *at = strchr(path, '\\'); at; at = strchr(at, '\\')) {
        *at = '/';
    }
    return nrm_load_neighbour(file->in, path);
}

/* Takes a comment off *name, if there is no file of that whole name. */
static neighbour load(library *file, span *name) {
    const neighbour whole = load_exactly(file, *name);
    if (whole.bytes.begin || before_comment(*name).end == name->end) {
        return whole;
    }
    *name = before_comment(*name);
    return load_exactly(file, *name);
}

/* Takes options such as "-s 2 2" and "-clamp on", and returns where they end. */
static const char *read_map_options(const char *from, nrm_texture *texture, double *strength) {
    span option;
    for (const char *at = from; next_word(&at, &option) && *option.begin == '-'; at = from) {
        double *pair = span_is(option, "-s")   ? texture->scale
                       : span_is(option, "-o") ? texture->offset
                                               : NULL;
        const size_t most = pair || span_is(option, "-t") ? 3 : span_is(option, "-mm") ? 2 : 1;
        span word;
        double value = NAN;
        for (size_t i = 0;
             i < most && next_word(&at, &word) && (nrm_parse_decimal(word, &value) || !i); i++) {
            if (span_is(option, "-clamp") && span_is(word, "on")) {
                texture->wrap[0] = texture->wrap[1] = NRM_WRAP_CLAMP;
            } else if (pair && i < 2 && isfinite(value)) {
                pair[i] = value;
            } else if (span_is(option, "-bm") && isfinite(value)) {
                *strength = value;
            }
            from = at;
        }
        if (from < option.end) {
            break;
        }
    }
    return from;
}

static neighbour load_image(library *file, span *name) {
    neighbour image = load(file, name);
    /* Exporters write the path that an image had on the artist's machine. */
    const span bare = {last_step(*name), name->end};
    image.bytes = image.bytes.begin ? image.bytes : load_exactly(file, bare).bytes;
    return image;
}

/* Returns its strength. */
static double read_map(library *file, nrm_texture *texture) {
    nrm_texture found = {0};
    double strength = 1;
    span name = rest_of_line(read_map_options(file->at, &found, &strength));
    name = span_size(name) ? name : rest_of_line(file->at); /* an option has taken it for a value */
    neighbour image = load_image(file, &name);
    /* Some exporters put the strength last. */
    const char *trailer =
        image.bytes.begin ? NULL : memmem(name.begin, span_size(name), " -bm ", 5);
    if (trailer) {
        read_map_options(trailer, &found, &strength);
        name = trimmed((span){name.begin, trailer});
        image = load_image(file, &name);
    }
    if (image.bytes.begin) {
        found.bytes = image.bytes.begin;
        found.size = span_size(image.bytes);
        found.media_type = nrm_texture_of(image.bytes).media_type;
        *texture = found;
    } else if (span_size(name) && is_new(file, name)) {
        nrm_warn(file->in->call, "the texture '%.*s' is left out: %s", (int)span_size(name),
                 name.begin, image.cause);
    }
    return strength;
}

/* One number stands for all. Returns whether there was any. */
static bool read_numbers(library *file, double *values, size_t count) {
    span word;
    double value;
    size_t found = 0;
    for (; found < count && next_word(&file->at, &word) && nrm_parse_decimal(word, &value) &&
           isfinite(value);
         found++) {
        for (size_t i = found; i < count; i++) {
            values[i] = fmax(value, 0);
        }
    }
    nrm_list_phrase_if(&file->in->source->extras, !found, FURTHER_PROPERTIES);
    return found;
}

/* glTF has a place for a map of opacity only in the base colour's image. */
static bool names_base_color_map(library *file, const nrm_material *material) {
    nrm_texture map = {0};
    if (material->base_color_texture.bytes) {
        read_map(file, &map);
    }
    return map.bytes && map.bytes == material->base_color_texture.bytes;
}

static bool is_normal_map(const library *file, span keyword) {
    return span_is(keyword, "norm") || (file->from_blender && span_is(keyword, "map_Bump"));
}

static void read_property(library *file, span keyword, nrm_material *material) {
    double value;
    if (span_is(keyword, "Kd")) {
        (void)read_numbers(file, material->base_color, 3);
    } else if (span_is(keyword, "Ke")) {
        (void)read_numbers(file, material->emissive, 3);
    } else if (span_is(keyword, "Pm") || span_is(keyword, "Pr")) {
        double *fraction = span_is(keyword, "Pm") ? &material->metallic : &material->roughness;
        (void)read_numbers(file, fraction, 1);
        *fraction = fmin(*fraction, 1);
    } else if (span_is(keyword, "d")) {
        file->has_dissolve |= read_numbers(file, &material->base_color[3], 1);
    } else if (span_is(keyword, "Tr")) {
        /* Some programs mean opacity by it, and nobody means a surface to be invisible. */
        if (!file->has_dissolve && read_numbers(file, &value, 1) && value < 1) {
            material->base_color[3] = 1 - value;
        }
    } else if (span_is(keyword, "map_Kd")) {
        read_map(file, &material->base_color_texture);
    } else if (span_is(keyword, "map_d") && names_base_color_map(file, material)) {
        material->alpha_mode = NRM_ALPHA_BLEND;
    } else if (span_is(keyword, "map_Ke")) {
        read_map(file, &material->emissive_texture);
    } else if (is_normal_map(file, keyword)) {
        material->normal_scale = read_map(file, &material->normal_texture);
    } else if (span_is(keyword, "bump") || span_is(keyword, "map_Bump")) {
        nrm_list_phrase(&file->in->source->extras, "bump maps");
    } else if (span_size(keyword)) {
        const bool map = strncasecmp(keyword.begin, "map_", 4) == 0;
        nrm_list_phrase(&file->in->source->extras,
                        map ? "further textures of materials" : FURTHER_PROPERTIES);
    }
}

/* A colour that is black or unstated would put its texture out, which is never meant. */
static double brightest(double color[3], const nrm_texture *texture) {
    if (texture->bytes && nrm_largest_component(nrm_get_xyz(color, 0)) == 0) {
        nrm_set_xyz(color, 0, (nrm_vector){1, 1, 1});
    }
    return nrm_largest_component(nrm_get_xyz(color, 0));
}

static void finish_material(nrm_material *material) {
    (void)brightest(material->base_color, &material->base_color_texture);
    material->emissive_strength =
        fmax(brightest(material->emissive, &material->emissive_texture), 1);
    nrm_set_xyz(material->emissive, 0,
                nrm_divide(nrm_get_xyz(material->emissive, 0), material->emissive_strength));
    for (size_t i = 0; i < 4; i++) {
        material->base_color[i] = fmin(material->base_color[i], 1);
    }
}

static json_t *number_of(const library *file, span name) {
    return json_object_getn(file->numbers, name.begin, span_size(name));
}

/* NULL unless a run names it and this is its first definition. */
static nrm_material *begin_material(library *file) {
    array *materials = &file->in->source->materials;
    const span name = rest_of_line(file->at);
    json_t *number = number_of(file, name);
    number = number ? number : number_of(file, before_comment(name));
    const nrm_material plain = nrm_plain_material();
    if (!number || json_integer_value(number) ||
        !append(file->in, materials, &plain, sizeof plain)) {
        return NULL;
    }
    json_integer_set(number, (json_int_t)materials->count);
    file->has_dissolve = false;
    return (nrm_material *)materials->items + materials->count - 1;
}

/* As UTF-8 without a byte-order mark, where it can be. */
static const char *decoded(reader *in, span bytes) {
    nrm_source copy = {.bytes = malloc(span_size(bytes) + 1), .size = span_size(bytes)};
    io_call call = {0};
    if (copy.bytes) {
        memcpy(copy.bytes, bytes.begin, copy.size + 1);
        (void)nrm_decode_text(&(reader){.call = &call, .source = &copy});
    }
    if (!copy.bytes || call.status == NRM_IO_ERROR_MEMORY ||
        !append(in, &in->source->allocations, &copy.bytes, sizeof copy.bytes)) {
        free(copy.bytes);
        nrm_fail_memory(in->call);
        return "";
    }
    for (size_t i = 0; i < copy.size; i++) { /* a stray NUL must not end the text */
        copy.bytes[i] = *(copy.bytes[i] ? &copy.bytes[i] : " ");
    }
    return copy.bytes;
}

/* Returns why it cannot be read, if so. */
static neighbour read_library(library *file, span name) {
    file->folder = (span){name.begin, name.begin};
    const neighbour text = load(file, &name);
    file->folder = (span){name.begin + (*name.begin == '"'), last_step(name)};
    file->folder.end =
        file->folder.end < file->folder.begin ? file->folder.begin : file->folder.end;
    nrm_material *material = NULL;
    file->any_read |= text.bytes.begin != NULL;
    file->at = text.bytes.begin ? decoded(file->in, text.bytes) : "";
    file->from_blender = strncmp(file->at, "# Blender", strlen("# Blender")) == 0;
    for (; *file->at; file->at = next_line(file->at)) {
        span keyword;
        next_word(&file->at, &keyword);
        if (span_is(keyword, "newmtl")) {
            material = begin_material(file);
        } else if (material && file->only_skims) {
            file->has_normal_map |= is_normal_map(file, keyword);
        } else if (material) {
            read_property(file, keyword, material);
        }
    }
    return text;
}

/* The statement lists files, or names one that has spaces. */
static void read_libraries(library *file, const char *at) {
    const span whole = rest_of_line(at);
    if (!span_size(whole) || !is_new(file, whole)) {
        return;
    }
    const neighbour single = read_library(file, whole);
    span word;
    while (!single.bytes.begin && next_word(&at, &word)) {
        const bool listed = span_size(word) > 4 && strncasecmp(word.end - 4, ".mtl", 4) == 0;
        const neighbour text = listed ? read_library(file, word) : single;
        const span name = listed ? word : whole;
        if (!text.bytes.begin && !file->only_skims) {
            nrm_warn(file->in->call, "the materials of '%.*s' are left out: %s",
                     (int)span_size(name), name.begin, text.cause);
        }
        at = listed ? at : whole.end;
    }
}

static span name_of(const nrm_run *run) {
    return (span){run->material, run->material + strlen(run->material)};
}

static void find_material(library *file, nrm_run *run) {
    const span name = name_of(run);
    const json_int_t exact = json_integer_value(number_of(file, name));
    run->material_number =
        (uint32_t)(exact ? exact : json_integer_value(number_of(file, before_comment(name))));
    nrm_material *materials = file->in->source->materials.items;
    if (run->material_number) {
        materials[run->material_number - 1].name = run->material;
    } else if (file->any_read && is_new(file, name)) {
        nrm_warn(file->in->call, "no library defines the material '%.200s', so it is white",
                 run->material);
    }
}

/* The caller closes it. */
static library open_libraries(reader *in, bool only_skims) {
    const nrm_source *source = in->source;
    const nrm_run *runs = source->runs.items;
    library file = {in, json_object(), .seen = json_object(), .only_skims = only_skims};
    for (size_t i = 0; i < source->runs.count; i++) {
        (void)(!runs[i].material ||
               (remember(&file, file.numbers, name_of(&runs[i]), 0) &&
                remember(&file, file.numbers, before_comment(name_of(&runs[i])), 0)));
    }
    for (const char *at = json_object_size(file.numbers) ? source->bytes : ""; *at;
         at = next_line(at)) {
        span keyword;
        at = skip_blanks(at);
        if ((*at | ' ') == 'm' && next_word(&at, &keyword) && span_is(keyword, "mtllib")) {
            read_libraries(&file, at);
        }
    }
    return file;
}

static void close_libraries(library *file) {
    json_decref(file->numbers);
    json_decref(file->seen);
}

bool nrm_read_mtl(reader *in) {
    nrm_source *source = in->source;
    if (!in->call->options.with_materials) {
        return true;
    }
    library file = open_libraries(in, false);
    nrm_material *materials = source->materials.items;
    for (size_t i = 0; i < source->materials.count; i++) {
        finish_material(&materials[i]);
    }
    nrm_run *runs = source->runs.items;
    for (size_t i = 0; i < source->runs.count; i++) {
        if (runs[i].material) {
            find_material(&file, &runs[i]);
        }
    }
    nrm_drop_phrase(&source->extras, "'mtllib' statements");
    close_libraries(&file);
    return in->call->status == NRM_IO_OK;
}

bool nrm_mtl_has_normal_map(reader *in) {
    const size_t count = in->source->materials.count;
    library file = open_libraries(in, true);
    in->source->materials.count = count;
    close_libraries(&file);
    return file.has_normal_map;
}
