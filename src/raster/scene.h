/* What there is to draw. The rasteriser, the page and the file of lines all take this. */
#ifndef NORMALIS_RASTER_SCENE_H
#define NORMALIS_RASTER_SCENE_H

#include "src/support/geometry.h"

#include <normalis/normal_map.h>

typedef struct scene_color {
    uint8_t red, green, blue;
} scene_color;

typedef struct scene_texture {
    nrm_image image;  /* without samples if its file could not be used; no material then has it */
    const void *file; /* that it was decoded from; NULL if the image is borrowed */
    size_t file_size;
    bool is_color; /* in sRGB; otherwise it holds normals */
    bool is_atlas; /* smaller copies of it would mix its charts */
    nrm_wrap wrap[2];
    nrm_map_encoding encoding;
    bool object_space;
} scene_texture;

/* The page's shaders bind the textures in this order. */
typedef enum texture_use {
    USE_NORMALS,
    USE_COLOR,
    USE_EMISSION,
    USE_LIGHTMAP,
    USE_COUNT
} texture_use;

/* A texture is looked up at uv * scale + offset. */
typedef struct scene_placement {
    double scale[2], offset[2];
} scene_placement;

/* Colours are linear, and multiply their textures. */
typedef struct scene_material {
    nrm_vector color, emission;
    double brightness; /* of the light that it has of its own, unless it `takes_light` */
    bool takes_light;  /* from the viewer's lights */
    bool one_sided;
    double normal_scale; /* multiplies the x and y of its map, if that is in tangent space */
    /* In LOOK_COLORS it takes this share of a pixel's samples, times its colour texture's alpha if
     * `has_alpha`. With a `cutoff` above 0 it takes all where that is reached, and else none. */
    double opacity, cutoff;
    bool has_alpha;
    const scene_texture *textures[USE_COUNT]; /* the scene's, or NULL */
    scene_placement placements[USE_COUNT];
} scene_material;

/* Triangles that are shown or hidden together. */
typedef struct scene_range {
    size_t first, count;
    size_t first_corner;            /* of the model */
    const char *name;               /* or NULL */
    const scene_material *material; /* one of the scene's */
    size_t group;                   /* of a level */
} scene_range;

/* Positions are moved and scaled into the cube from -1 to 1, where floats are precise enough
 * whatever the model's coordinates. All numbers are finite. */
typedef struct scene {
    nrm_vector origin; /* a position p stands for the model's origin + scale p */
    double scale;

    size_t vertex_count;
    float *positions, *normals; /* xyz; a normal has unit length, or is zero */
    float *tangents, *colors;   /* xyzw and linear RGB, or NULL. With tangents there are UVs. */
    float *uvs, *lightmap_uvs;  /* uv, or NULL */

    size_t triangle_count;
    uint32_t *indices;

    /* In rising order. A triangle that is in none of them is not drawn. */
    scene_range *ranges;
    size_t range_count;
    scene_material *materials;
    size_t material_count;
    scene_texture *textures;
    size_t texture_count;
} scene;

typedef struct scene_line {
    nrm_vector root;      /* in the model's coordinates, so that it can be written exactly */
    nrm_vector direction; /* times the drawing's line length; zero draws a dot */
    /* Seen from this side, the line wins over the surface that it touches; from the other it loses.
     * With zero it always wins. */
    nrm_vector side;
    scene_color root_color, tip_color;
    uint32_t corner; /* of the model: the line is hidden with the range that has it */
} scene_line;

typedef struct line_set {
    scene_line *lines;
    size_t count, unthinned_count;
    double width; /* in pixels */
    bool fixed;   /* they join given points, so their length is not to be chosen */
    bool on_top;  /* nothing hides them */
} line_set;

/* How triangles are coloured. The page's shaders get these numbers. */
typedef enum scene_look {
    LOOK_SMOOTH,
    LOOK_FLAT,
    LOOK_NORMALS,
    LOOK_MUTED, /* darker, as a ground for lines */
    LOOK_FAULTS,
    LOOK_MAPPED, /* lit through the material's normal map */
    LOOK_COLORS
} scene_look;

/* Which faces are left out when they are seen from behind. The page gets these numbers too. */
typedef enum back_rule { BACKS_DRAWN, BACKS_BY_MATERIAL, BACKS_CULLED } back_rule;

/* One way to show a scene. */
typedef struct drawing {
    const scene *scene;
    scene_look look;
    line_set lines;
    double line_length; /* in the model's units */
    back_rule backs;
    const bool *culled; /* for each range, or NULL */
} drawing;

static inline bool has_gaps(const scene_material *material) {
    return material->has_alpha || material->opacity < 1;
}

static inline nrm_vector scene_position(const scene *world, size_t vertex) {
    return get_floats(world->positions + 3 * vertex);
}

/* Where a point of the model lies in the scene. */
static inline nrm_vector scene_point(const scene *world, nrm_vector point) {
    return nrm_divide(nrm_sub(point, world->origin), world->scale);
}

/* The scene's point at the root (0) or the tip (1) of a line. */
static inline nrm_vector end_of_line(const drawing *shown, const scene_line *line, int end) {
    return nrm_add_scaled(scene_point(shown->scene, line->root), line->direction,
                          end * (shown->line_length / shown->scene->scale));
}

/* The first range that ends after the triangle; range_count if there is none. */
static inline size_t range_at(const scene *world, size_t triangle) {
    size_t low = 0;
    for (size_t high = world->range_count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (world->ranges[middle].first + world->ranges[middle].count <= triangle) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static inline const scene_material *material_at(const scene *world, size_t triangle) {
    return world->ranges[range_at(world, triangle)].material;
}

#endif
