/* The web page: the files of page/, round a scene as JSON. Arrays and the model's names go in as
 * base64, so no name can close a string or an element, whatever its bytes. */
#include "outputs.h"
#include "raster/paint.h"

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
    put_format(out, "const float LINE_LIFT = %f;\",\n", LINE_LIFT);
}

static void put_camera(writer *out, const camera *view) {
    put_vector(out, "\"camera\":{\"level\":[[", view->level.right, "],");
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

/* Returns the size of their files. */
static size_t put_textures(writer *out, const scene *world) {
    size_t total = 0;
    put_text(out, "\"textures\":[");
    for (size_t i = 0; i < world->texture_count && writing(out); i++) {
        const scene_texture *map = &world->textures[i];
        void *png = NULL;
        size_t size = 0;
        if (map->image.samples && !encode_map(map, &png, &size)) {
            nrm_fail_memory(out->call);
        }
        put_text(out, i ? ",{" : "{");
        put_data(out, "png", png, size);
        put_format(out, "\"wrap\":[%d,%d],\"objectSpace\":%s}", map->wrap[0], map->wrap[1],
                   map->object_space ? "true" : "false");
        free(png);
        total += size;
    }
    put_text(out, "],\n");
    return total;
}

static void put_surface(writer *out, const scene *world) {
    const size_t column = world->vertex_count * sizeof(float);
    put_data(out, "positions", world->positions, 3 * column);
    put_data(out, "normals", world->normals, 3 * column);
    put_data(out, "tangents", world->tangents, 4 * column);
    put_data(out, "uvs", world->uvs, 2 * column);
    put_data(out, "indices", world->indices, 3 * world->triangle_count * sizeof(uint32_t));
    put_format(out, "\"triangleCount\":%zu,\"scale\":%.17g,\"ranges\":[", world->triangle_count,
               world->scale);
    for (size_t i = 0; i < world->range_count; i++) {
        const scene_range *range = &world->ranges[i];
        put_text(out, i ? ",{" : "{");
        put_data(out, "name", range->name, range->name ? strlen(range->name) : 0);
        put_format(out, "\"first\":%zu,\"count\":%zu,\"texture\":%td}", range->first, range->count,
                   range->texture ? range->texture - world->textures : -1);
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
            out,
            "%s{\"name\":\"%s\",\"label\":\"%s\",\"legend\":\"%s\",\"look\":%d,\"textured\":%s,",
            i ? "," : "", mode->name, mode->label, mode->legend, mode->shown.look,
            mode->shown.look == LOOK_MAPPED ? "true" : "false");
        put_lines(out, &mode->shown);
        put_text(out, "}");
    }
    put_text(out, "]");
}

static size_t size_of_arrays(const page *contents) {
    const scene *world = contents->modes[0].shown.scene;
    size_t size = world->vertex_count * (world->tangents ? 12 : 6) * sizeof(float) +
                  3 * world->triangle_count * sizeof(uint32_t);
    for (size_t i = 0; i < contents->mode_count; i++) {
        size += contents->modes[i].shown.lines.count * sizeof(page_line);
    }
    return size;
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
    put_camera(out, &contents->view);
    put_surface(out, world);
    put_modes(out, contents);
    put_text(out, "}");
    put_text(out, (const char *)nrm_page_tail);
}

void nrm_save_page(io_call *call, const page *contents) {
    nrm_save(call, put_page, contents);
}
