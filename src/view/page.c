/* The web page: the files of page/, round a scene as JSON. Arrays and the model's names go in as
 * base64, so no name can close a string or an element, whatever its bytes. */
#include "outputs.h"
#include "src/io/model.h"
#include "src/level/visibility.h"
#include "src/raster/paint.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* embed.cmake makes these. */
extern const unsigned char nrm_page_head[], nrm_page_tail[];

/* Of data, which grows by a third as base64. Chromium holds no string of more than 512 MiB. */
static const size_t most_megabytes = 360;

/* As page/renderer.js reads it. */
typedef struct page_line {
    float root[3], direction[3], side[3];
    uint8_t colors[2][4];
    uint32_t range; /* that it is hidden with, or NRM_NO_INDEX */
} page_line;

PRINTF_LIKE(2) static void put_format(writer *out, const char *format, ...) {
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    put_text(out, text);
}

static void put_vector(writer *out, const char *before, nrm_vector a, const char *after) {
    put_format(out, "%s%.17g,%.17g,%.17g%s", before, a.x, a.y, a.z, after);
}

static void put_flag(writer *out, const char *key, bool value) {
    put_format(out, "\"%s\":%s,", key, value ? "true" : "false");
}

static void put_data(writer *out, const char *key, const void *bytes, size_t size) {
    put_format(out, "\"%s\":\"", key);
    nrm_put_base64(out, bytes, bytes ? size : 0);
    put_text(out, "\",\n");
}

static void put_constant(writer *out, const char *name, const nrm_vector *values, size_t count) {
    put_format(out, count > 1 ? "const vec3 %s[] = vec3[](" : "const vec3 %s = (", name);
    for (size_t i = 0; i < count; i++) {
        put_vector(out, i ? ",vec3(" : "vec3(", values[i], ")");
    }
    put_text(out, ");");
}

/* GLSL, which the page puts before each shader. */
static void put_constants(writer *out) {
    const palette *colors = &nrm_palette;
    put_vector(out, "\"background\":[", colors->background, "],\n\"constants\":\"");
    put_constant(out, "CLAY", &colors->clay, 1);
    put_constant(out, "MUTED", &colors->muted, 1);
    put_constant(out, "BACK_FAULT", &colors->back_fault, 1);
    put_constant(out, "NORMAL_FAULT", &colors->normal_fault, 1);
    put_constant(out, "SKY", &colors->sky, 1);
    put_constant(out, "GROUND", &colors->ground, 1);
    put_constant(out, "LIGHT_DIRECTIONS", colors->light_directions, LIGHT_COUNT);
    put_constant(out, "LIGHT_COLORS", colors->light_colors, LIGHT_COUNT);
    put_constant(out, "HALFWAY", &colors->halfway, 1);
    put_constant(out, "GLOSS", &colors->gloss, 1);
    put_constant(out, "BACK_SHADE", &colors->back_shade, 1);
    put_format(out,
               "const int LOOK_FLAT = %d, LOOK_NORMALS = %d, LOOK_MUTED = %d, LOOK_FAULTS = %d;",
               LOOK_FLAT, LOOK_NORMALS, LOOK_MUTED, LOOK_FAULTS);
    put_format(out, "const int LOOK_COLORS = %d;", LOOK_COLORS);
    put_format(out, "const float LINE_LIFT = %f;\",\n", LINE_LIFT);
}

static void put_camera(writer *out, const char *key, const camera *view, bool flying) {
    put_format(out, "\"%s\":{", key);
    put_flag(out, "flying", flying);
    put_vector(out, "\"level\":[[", view->level.right, "],");
    put_vector(out, "[", view->level.up, "],");
    put_vector(out, "[", view->level.back, "]],");
    put_vector(out, "\"target\":[", view->target, "],");
    put_format(out,
               "\"azimuth\":%.17g,\"elevation\":%.17g,\"distance\":%.17g,\"slope\":%.17g,"
               "\"aspect\":%.17g,\"near\":%.17g,\"orthographic\":%s},\n",
               view->azimuth, view->elevation, view->distance, view->slope,
               (double)view->width / (double)view->height, view->near,
               view->orthographic ? "true" : "false");
}

/* The page takes every map as 8-bit RGB with green up. */
static bool encode_map(const scene_texture *map, void **png, size_t *size) {
    const nrm_map_encoding plain = {0};
    nrm_image converted;
    if (nrm_normal_map_create(map->image.width, map->image.height, plain, &converted, NULL) !=
        NRM_IO_OK) {
        return false;
    }
    for (size_t y = 0; y < converted.height; y++) {
        for (size_t x = 0; x < converted.width; x++) {
            double normal[3];
            nrm_normal_map_get(&map->image, map->encoding, x, y, normal);
            nrm_normal_map_set(&converted, plain, x, y, normal);
        }
    }
    const nrm_io_status status = nrm_image_encode(&converted, NULL, png, size, NULL);
    nrm_image_release(&converted);
    return status == NRM_IO_OK;
}

/* A browser reads PNG and JPEG itself, but not PGM. Returns the size of the file. */
static size_t put_image(writer *out, const scene_texture *texture) {
    const bool usable = texture->image.samples;
    if (!usable || (texture->is_color && *(const char *)texture->file != 'P')) {
        put_data(out, "file", usable ? texture->file : NULL, texture->file_size);
        return usable ? texture->file_size : 0;
    }
    void *png = NULL;
    size_t size = 0;
    if (texture->is_color ? nrm_image_encode(&texture->image, NULL, &png, &size, NULL) != NRM_IO_OK
                          : !encode_map(texture, &png, &size)) {
        nrm_fail_memory(out->call);
    }
    put_data(out, "file", png, size);
    free(png);
    return size;
}

/* Returns the size of their files. */
static size_t put_textures(writer *out, const scene *world) {
    size_t total = 0;
    put_text(out, "\"textures\":[");
    for (size_t i = 0; i < world->texture_count && writing(out); i++) {
        const scene_texture *texture = &world->textures[i];
        put_text(out, i ? ",{" : "{");
        total += put_image(out, texture);
        put_flag(out, "objectSpace", texture->object_space);
        put_flag(out, "isAtlas", texture->is_atlas);
        put_format(out, "\"wrap\":[%d,%d]}", texture->wrap[0], texture->wrap[1]);
    }
    put_text(out, "],\n");
    return total;
}

static void put_materials(writer *out, const scene *world) {
    put_text(out, "\"materials\":[");
    for (size_t i = 0; i < world->material_count; i++) {
        const scene_material *material = &world->materials[i];
        put_text(out, i ? ",{" : "{");
        put_vector(out, "\"color\":[", material->color, "],");
        put_vector(out, "\"emission\":[", material->emission, "],");
        put_flag(out, "takesLight", material->takes_light);
        put_flag(out, "oneSided", material->one_sided);
        put_flag(out, "hasAlpha", material->has_alpha);
        put_format(out, "\"opacity\":%.9g,\"cutoff\":%.9g,", material->opacity, material->cutoff);
        put_format(out, "\"normalScale\":%.9g,", material->normal_scale);
        put_text(out, "\"placements\":");
        for (size_t use = 0; use < USE_COUNT; use++) {
            const scene_placement *own = &material->placements[use];
            put_format(out, "%c%.9g,%.9g,%.9g,%.9g", use ? ',' : '[', own->scale[0], own->scale[1],
                       own->offset[0], flipped_offset(own->offset[1], own->scale[1]));
        }
        put_format(out, "],\"brightness\":%.9g,\"textures\":", material->brightness);
        for (size_t use = 0; use < USE_COUNT; use++) {
            const scene_texture *texture = material->textures[use];
            put_format(out, "%c%td", use ? ',' : '[', texture ? texture - world->textures : -1);
        }
        put_text(out, "]}");
    }
    put_text(out, "],\n");
}

/* The arrays are as <normalis/level.h> lays them out. */
static void put_level(writer *out, const page *contents) {
    const nrm_level *level = contents->level;
    put_text(out, "\"level\":{");
    put_camera(out, "inside", &contents->inside, true);
    put_flag(out, "culls", !contents->unculled);
    put_data(out, "low", level->low, sizeof level->low);
    put_data(out, "high", level->high, sizeof level->high);
    put_data(out, "nodes", level->nodes, level->node_count * sizeof *level->nodes);
    put_data(out, "leaves", level->leaves, level->leaf_count * sizeof *level->leaves);
    put_data(out, "groups", level->groups, level->group_count * sizeof *level->groups);
    put_data(out, "touched", level->touched, level->touched_count * sizeof *level->touched);
    const size_t row_size = row_words(level->cluster_count) * sizeof *level->rows;
    put_data(out, "rows", level->rows, level->cluster_count * row_size);
    put_format(out, "\"rowSize\":%zu},\n", row_size);
}

static void put_surface(writer *out, const scene *world) {
    const size_t column = world->vertex_count * sizeof(float);
    put_data(out, "positions", world->positions, 3 * column);
    put_data(out, "normals", world->normals, 3 * column);
    put_data(out, "tangents", world->tangents, 4 * column);
    put_data(out, "uvs", world->uvs, 2 * column);
    put_data(out, "lightmapUvs", world->lightmap_uvs, 2 * column);
    put_data(out, "colors", world->colors, 3 * column);
    put_vector(out, "\"origin\":[", world->origin, "],");
    put_data(out, "indices", world->indices, 3 * world->triangle_count * sizeof(uint32_t));
    put_format(out, "\"triangleCount\":%zu,\"scale\":%.17g,\"ranges\":[", world->triangle_count,
               world->scale);
    for (size_t i = 0; i < world->range_count; i++) {
        const scene_range *range = &world->ranges[i];
        put_text(out, i ? ",{" : "{");
        put_data(out, "name", range->name, range->name ? strlen(range->name) : 0);
        put_format(out, "\"first\":%zu,\"count\":%zu,\"material\":%td,\"group\":%zu}", range->first,
                   range->count, range->material - world->materials, range->group);
    }
    put_text(out, "],\n");
}

static uint32_t range_of_line(const scene *world, const scene_line *line) {
    size_t low = 0;
    for (size_t high = world->range_count; high - low > 1;) {
        const size_t middle = (low + high) / 2;
        *(world->ranges[middle].first_corner <= line->corner ? &low : &high) = middle;
    }
    return line->corner == NRM_NO_INDEX ? NRM_NO_INDEX : (uint32_t)low;
}

static void put_lines(writer *out, const drawing *shown) {
    const line_set *set = &shown->lines;
    page_line *packed = calloc(set->count + 1, sizeof *packed);
    if (!packed) {
        nrm_fail_memory(out->call);
    }
    for (size_t i = 0; packed && i < set->count; i++) {
        const scene_line *line = &set->lines[i];
        set_floats(packed[i].root, end_of_line(shown, line, 0));
        set_floats(packed[i].direction, line->direction);
        set_floats(packed[i].side, line->side);
        packed[i].range = range_of_line(shown->scene, line);
        memcpy(packed[i].colors[0], &line->root_color, sizeof line->root_color);
        memcpy(packed[i].colors[1], &line->tip_color, sizeof line->tip_color);
    }
    put_flag(out, "linesFixed", set->fixed);
    put_flag(out, "linesOnTop", set->on_top);
    put_data(out, "lines", packed, set->count * sizeof *packed);
    put_format(
        out, "\"lineCount\":%zu,\"unthinnedCount\":%zu,\"lineWidth\":%g,\"lineLength\":%.17g",
        set->count, set->unthinned_count, set->width, shown->line_length / shown->scene->scale);
    free(packed);
}

static void put_modes(writer *out, const page *contents) {
    put_format(out, "\"mode\":\"%s\",\"modes\":[", contents->opening_mode);
    for (size_t i = 0; i < contents->mode_count; i++) {
        const page_mode *mode = &contents->modes[i];
        put_format(
            out, "%s{\"name\":\"%s\",\"label\":\"%s\",\"legend\":\"%s\",\"look\":%d,\"backs\":%d,",
            i ? "," : "", mode->name, mode->label, mode->legend, mode->shown.look,
            mode->shown.backs);
        put_flag(out, "mapped", mode->shown.look == LOOK_MAPPED);
        put_flag(out, "needsBacks", mode->shown.look == LOOK_FAULTS);
        put_lines(out, &mode->shown);
        put_text(out, "}");
    }
    put_text(out, "]");
}

static size_t size_of_arrays(const page *contents) {
    const scene *world = contents->modes[0].shown.scene;
    const size_t floats = 6 + (world->tangents ? 4 : 0) + (world->colors ? 3 : 0) +
                          (world->uvs ? 2 : 0) + (world->lightmap_uvs ? 2 : 0);
    size_t size =
        world->vertex_count * floats * sizeof(float) + 3 * world->triangle_count * sizeof(uint32_t);
    for (size_t i = 0; i < contents->mode_count; i++) {
        size += contents->modes[i].shown.lines.count * sizeof(page_line);
    }
    const nrm_level *level = contents->level;
    return size + (level ? level->cluster_count * level->cluster_count / 8 +
                               level->touched_count * sizeof *level->touched
                         : 0);
}

static void put_page(writer *out, const void *argument) {
    const page *contents = argument;
    const scene *world = contents->modes[0].shown.scene;
    put_text(out, (const char *)nrm_page_head);
    put_text(out, "{");
    const size_t megabytes = (put_textures(out, world) + size_of_arrays(contents)) / 1000000;
    if (megabytes > most_megabytes) {
        nrm_fail(out->call, NRM_IO_ERROR_CONTENT,
                 "the page would hold %zu MB, and a browser loads at most %zu; draw a PNG instead",
                 megabytes, most_megabytes);
        return;
    }
    put_data(out, "title", contents->title, strlen(contents->title));
    put_constants(out);
    put_camera(out, "camera", &contents->view, contents->flying);
    if (contents->level) {
        put_level(out, contents);
    }
    put_materials(out, world);
    put_surface(out, world);
    put_modes(out, contents);
    put_text(out, "}");
    put_text(out, (const char *)nrm_page_tail);
}

void nrm_save_page(io_call *call, const page *contents) {
    nrm_save(call, put_page, contents);
}
