/* Colours what is left when every depth test is over, so that hidden surfaces cost nothing. */
#include "paint.h"

#include <string.h>

enum { ALL_SAMPLES = (1 << SAMPLE_COUNT) - 1, PIXELS_AHEAD = 3 };

const palette nrm_palette = {
    .background = {28 / 255.0, 31 / 255.0, 38 / 255.0},
    .clay = {0.72, 0.69, 0.64},
    .muted = {0.155, 0.17, 0.205},
    .back_fault = {1.1, 0.03, 0.6},
    .normal_fault = {1.3, 0.85, 0.01},
    .sky = {0.17, 0.19, 0.23},
    .ground = {0.09, 0.08, 0.07},
    .light_directions = {{-0.48, 0.64, 0.6}, {0.8, -0.168, 0.576}, {0.64, 0.48, -0.6}},
    .light_colors = {{0.86, 0.82, 0.76}, {0.10, 0.12, 0.16}, {0.32, 0.36, 0.44}},
    .halfway = {-0.268328, 0.357771, 0.894427},
    .gloss = {0.2, 0.2, 0.2},
    .back_shade = {0.62, 0.62, 0.72},
};

static inline nrm_vector tinted(nrm_vector a, nrm_vector b) {
    return (nrm_vector){a.x * b.x, a.y * b.y, a.z * b.z};
}

/* For vectors of the scene's size, which are safe to square. Zero stays zero. */
static inline nrm_vector unit(nrm_vector a) {
    return nrm_scale(a, 1 / sqrt(nrm_dot(a, a) + 1e-200));
}

/* A gamma of 2 is close to sRGB's, and cheap. */
static inline double encoded(double linear) {
    return linear < 1 ? sqrt(linear) : 1;
}

static inline nrm_vector reflected(const camera_axes *axes, nrm_vector normal,
                                   nrm_vector material) {
    const palette *colors = &nrm_palette;
    const nrm_vector seen = along_axes(axes, normal);
    nrm_vector light = nrm_add_scaled(nrm_scale(colors->ground, 0.5 - 0.5 * seen.y), colors->sky,
                                      0.5 + 0.5 * seen.y);
    for (size_t i = 0; i < LIGHT_COUNT; i++) {
        light = nrm_add_scaled(light, colors->light_colors[i],
                               nrm_larger(nrm_dot(seen, colors->light_directions[i]), 0));
    }
    double highlight = nrm_larger(nrm_dot(seen, colors->halfway), 0.01);
    for (int squaring = 0; squaring < 6; squaring++) {
        highlight *= highlight;
    }
    return nrm_add_scaled(tinted(light, material), colors->gloss, highlight);
}

static inline nrm_vector lit(const camera_axes *axes, nrm_vector normal, nrm_vector material) {
    const nrm_vector sum = reflected(axes, normal, material);
    return (nrm_vector){encoded(sum.x), encoded(sum.y), encoded(sum.z)};
}

/* Where a line of sight meets a triangle. Doing this in space makes it right in perspective. */
typedef struct hit {
    const uint32_t *vertices;
    double weights[3];
    nrm_vector area; /* the cross product of two edges */
    bool back;
} hit;

static inline hit hit_at(const projection *seen, size_t triangle, double x, double y) {
    const scene *world = seen->shown.scene;
    const double right = (x - (double)seen->view.width / 2) / seen->focal_length;
    const double up = ((double)seen->view.height / 2 - y) / seen->focal_length;
    const nrm_vector across = nrm_add_scaled(nrm_scale(seen->axes.right, right), seen->axes.up, up);
    const bool parallel = seen->view.orthographic;
    const nrm_vector from = nrm_add_scaled(seen->eye, across, parallel ? seen->view.distance : 0);
    const nrm_vector sight = nrm_sub(nrm_scale(across, !parallel), seen->axes.back);

    hit found = {.vertices = world->indices + 3 * triangle};
    const nrm_vector first = scene_position(world, found.vertices[0]);
    const nrm_vector to_second = nrm_sub(scene_position(world, found.vertices[1]), first);
    const nrm_vector to_third = nrm_sub(scene_position(world, found.vertices[2]), first);
    const nrm_vector moment = nrm_cross(nrm_sub(first, from), sight);
    found.area = nrm_cross(to_second, to_third);
    const double facing = nrm_dot(found.area, sight);
    found.back = facing > 0;

    /* Snapping lets a triangle cover a sample that lies just outside it. */
    const double sign = found.back ? 1 : -1;
    const double second = sign * nrm_dot(to_third, moment);
    const double third = -sign * nrm_dot(to_second, moment);
    const double weights[3] = {nrm_larger(sign * facing - second - third, 1e-200),
                               nrm_larger(second, 0), nrm_larger(third, 0)};
    const double inverse = 1 / (weights[0] + weights[1] + weights[2]);
    for (size_t i = 0; i < 3; i++) {
        found.weights[i] = weights[i] * inverse;
    }
    return found;
}

static inline nrm_vector vector_at(const float *xyz, const hit *at) {
    nrm_vector sum = {0, 0, 0};
    for (size_t i = 0; i < 3; i++) {
        sum = nrm_add_scaled(sum, get_floats(xyz + 3 * (size_t)at->vertices[i]), at->weights[i]);
    }
    return sum;
}

static inline double coordinate_at(const scene *world, const scene_material *material,
                                   texture_use use, size_t axis, const hit *at) {
    const float *uvs = use == USE_LIGHTMAP ? world->lightmap_uvs : world->uvs;
    double sum = 0;
    for (size_t i = 0; i < 3; i++) {
        sum += at->weights[i] * uvs[2 * (size_t)at->vertices[i] + axis];
    }
    return sum * material->placements[use].scale[axis] + material->placements[use].offset[axis];
}

static nrm_vector mapped_normal(const scene *world, const scene_material *material, const hit *at) {
    const scene_texture *map = material->textures[USE_NORMALS];
    nrm_frame_corner corners[3];
    for (size_t i = 0; i < 3; i++) {
        const size_t vertex = at->vertices[i];
        nrm_set_xyz(corners[i].normal, 0, get_floats(world->normals + 3 * vertex));
        nrm_set_xyz(corners[i].tangent, 0, get_floats(world->tangents + 4 * vertex));
        corners[i].sign = world->tangents[4 * vertex + 3];
    }
    double normal[3];
    nrm_normal_map_sample(&map->image, map->encoding,
                          coordinate_at(world, material, USE_NORMALS, 0, at),
                          coordinate_at(world, material, USE_NORMALS, 1, at), map->wrap, normal);
    if (!map->object_space) {
        normal[0] *= material->normal_scale;
        normal[1] *= material->normal_scale;
        const nrm_tangent_frame frame =
            nrm_tangent_frame_at(corners, at->weights, NRM_FRAME_MIKKTSPACE);
        nrm_normal_to_object_space(&frame, normal, normal);
    }
    return nrm_get_xyz(normal, 0);
}

static inline nrm_vector normal_at(const drawing *shown, size_t triangle, const hit *at) {
    const scene *world = shown->scene;
    if (shown->look == LOOK_FLAT) {
        return unit(at->area);
    }
    const scene_material *material =
        shown->look == LOOK_MAPPED ? material_at(world, triangle) : NULL;
    return material && material->textures[USE_NORMALS] ? mapped_normal(world, material, at)
                                                       : unit(vector_at(world->normals, at));
}

/* For a value from 0 to 1. */
static inline double looked_up(const float *table, double value) {
    const double place = value * TRANSFER_STEPS;
    const int step = (int)place;
    return table[step] + (place - step) * (table[step + 1] - table[step]);
}

static inline void sample_at(const scene *world, const scene_material *material, texture_use use,
                             const hit *at, double values[4]) {
    const scene_texture *texture = material->textures[use];
    nrm_texture_sample(&texture->image, coordinate_at(world, material, use, 0, at),
                       coordinate_at(world, material, use, 1, at), texture->wrap, values);
}

static inline nrm_vector textured(const projection *seen, nrm_vector color,
                                  const scene_material *material, texture_use use, const hit *at) {
    const scene_texture *texture = material->textures[use];
    if (!texture) {
        return color;
    }
    double values[4];
    sample_at(seen->shown.scene, material, use, at, values);
    const size_t step = texture->image.channels >= 3; /* grey has one value for all three */
    return tinted(color, (nrm_vector){looked_up(seen->to_linear, values[0]),
                                      looked_up(seen->to_linear, values[step]),
                                      looked_up(seen->to_linear, values[2 * step])});
}

static nrm_vector material_color(const projection *seen, size_t triangle, const hit *at) {
    const scene *world = seen->shown.scene;
    const scene_material *material = material_at(world, triangle);
    nrm_vector color = textured(seen, material->color, material, USE_COLOR, at);
    if (world->colors) {
        color = tinted(color, vector_at(world->colors, at));
    }
    color =
        material->takes_light
            ? reflected(&seen->axes,
                        nrm_scale(unit(vector_at(world->normals, at)), at->back ? -1 : 1), color)
            : textured(seen, nrm_scale(color, material->brightness), material, USE_LIGHTMAP, at);
    color = nrm_add(color, textured(seen, material->emission, material, USE_EMISSION, at));
    return (nrm_vector){looked_up(seen->root_to_srgb, encoded(color.x)),
                        looked_up(seen->root_to_srgb, encoded(color.y)),
                        looked_up(seen->root_to_srgb, encoded(color.z))};
}

static inline nrm_vector surface_color(const projection *seen, size_t triangle, double x,
                                       double y) {
    const palette *colors = &nrm_palette;
    const scene_look look = seen->shown.look;
    const hit at = hit_at(seen, triangle, x, y);
    if (look == LOOK_COLORS) {
        return material_color(seen, triangle, &at);
    }
    nrm_vector normal = normal_at(&seen->shown, triangle, &at);
    if (look == LOOK_NORMALS) {
        return nrm_add_scaled((nrm_vector){0.5, 0.5, 0.5}, normal, 0.5);
    }
    nrm_vector material = look == LOOK_MUTED || look == LOOK_FAULTS ? colors->muted : colors->clay;
    if (look == LOOK_FAULTS && (at.back || nrm_dot(normal, at.area) <= 0)) {
        material = at.back ? colors->back_fault : colors->normal_fault;
        normal = unit(at.area);
    } else if (at.back) {
        material = tinted(material, colors->back_shade);
    }
    return lit(&seen->axes, at.back ? nrm_scale(normal, -1) : normal, material);
}

static inline nrm_vector color_vector(scene_color color) {
    return nrm_divide((nrm_vector){color.red, color.green, color.blue}, 255);
}

static inline nrm_vector color_at(const projection *seen, uint32_t owner, double x, double y) {
    const size_t triangle_count = seen->shown.scene->triangle_count;
    if (!owner) {
        return nrm_palette.background;
    }
    if (owner <= triangle_count) {
        return surface_color(seen, owner - 1, x, y);
    }
    const scene_line *line = &seen->shown.lines.lines[owner - 1 - triangle_count];
    const double place = nrm_place_on_line(seen, line, x, y);
    return nrm_add_scaled(nrm_scale(color_vector(line->root_color), 1 - place),
                          color_vector(line->tip_color), place);
}

/* A bit for each sample that the owner has. */
static inline unsigned samples_of(const uint32_t *owners, uint32_t owner) {
    unsigned samples = 0;
    for (size_t i = 0; i < SAMPLE_COUNT; i++) {
        samples |= (unsigned)(owners[i] == owner) << i;
    }
    return samples;
}

/* The samples of the triangles that have a vertex in common with the owner, itself included. */
static inline unsigned samples_near(const scene *world, const uint32_t *owners, uint32_t owner) {
    const uint32_t *own = world->indices + 3 * (size_t)(owner - 1);
    unsigned samples = 0;
    for (size_t i = 0; i < SAMPLE_COUNT; i++) {
        const bool is_triangle = owners[i] - 1 < world->triangle_count;
        const uint32_t *other = is_triangle ? world->indices + 3 * (size_t)(owners[i] - 1) : own;
        bool shared = false;
        for (size_t corner = 0; corner < 3; corner++) {
            shared |=
                (other[corner] == own[0]) | (other[corner] == own[1]) | (other[corner] == own[2]);
        }
        samples |= (unsigned)(shared & is_triangle) << i;
    }
    return samples;
}

/* A bit for each sample of the pixel that the material takes. Glass takes the same ones in every
 * pixel, spread evenly, as a GPU's alpha to coverage does. */
static unsigned opaque_samples(const projection *seen, size_t triangle, unsigned samples, double x,
                               double y) {
    static const double turns[SAMPLE_COUNT] = {0.5, 4.5, 2.5, 6.5, 1.5, 5.5, 3.5, 7.5};
    const scene *world = seen->shown.scene;
    const scene_material *material = material_at(world, triangle);
    for (unsigned left = samples; left; left &= left - 1) {
        const int i = __builtin_ctz(left);
        double opacity = material->opacity;
        if (material->has_alpha) {
            const scene_texture *texture = material->textures[USE_COLOR];
            const sample_subset *place = &seen->subsets[1U << i];
            const hit at = hit_at(seen, triangle, x + place->x, y + place->y);
            double values[4];
            sample_at(world, material, USE_COLOR, &at, values);
            opacity *= values[texture->image.channels - 1];
        }
        if (opacity < (material->cutoff > 0 ? material->cutoff : turns[i] / SAMPLE_COUNT)) {
            samples &= ~(1U << i);
        }
    }
    return samples;
}

void nrm_sift(const projection *seen, size_t triangle, const band *apart, const band *rows,
              int32_t left, int32_t right) {
    for (int32_t y = rows->top; y < rows->bottom; y++) {
        for (int32_t x = left; x < right; x++) {
            const ptrdiff_t place = (ptrdiff_t)(y - rows->top) * rows->width + x;
            pixel_samples *from = &apart->pixels[place];
            pixel_samples *to = &rows->pixels[place];
            unsigned nearer = 0;
            for (size_t i = 0; i < SAMPLE_COUNT; i++) {
                nearer |= (unsigned)(from->nearness[i] > to->nearness[i]) << i;
            }
            for (unsigned taken = nearer ? opaque_samples(seen, triangle, nearer, x, y) : 0; taken;
                 taken &= taken - 1) {
                const int i = __builtin_ctz(taken);
                to->nearness[i] = from->nearness[i];
                to->owners[i] = from->owners[i];
            }
            *from = (pixel_samples){0};
        }
    }
}

static inline bool is_textured(scene_look look) {
    return look == LOOK_MAPPED || look == LOOK_COLORS;
}

/* Whether triangles have all of the samples, at depths that are no more than a few pixels apart. */
static inline bool is_one_sheet(const projection *seen, const pixel_samples *pixel) {
    const double pixel_size = seen->view.orthographic ? seen->view.distance : pixel->nearness[0];
    const float reach = (float)(4 * pixel_size / seen->focal_length); /* as a change in nearness */
    bool joined = true;
    for (size_t i = 0; i < SAMPLE_COUNT; i++) {
        joined &= (pixel->owners[i] - 1 < seen->shown.scene->triangle_count) &
                  (fabsf(pixel->nearness[i] - pixel->nearness[0]) < reach);
    }
    return joined;
}

/* Sums the colours of the given samples. Each owner is coloured once, at the centre of its own. In
 * a smooth look it stands in for its neighbours too, which on a dense mesh saves most of the work.
 */
static inline nrm_vector samples_color(const projection *seen, const uint32_t *owners,
                                       unsigned samples, double x, double y) {
    const scene *world = seen->shown.scene;
    const scene_look look = seen->shown.look;
    const bool smooth = look != LOOK_FLAT && look != LOOK_FAULTS;
    nrm_vector sum = {0, 0, 0};
    while (samples) {
        const uint32_t owner = owners[__builtin_ctz(samples)];
        const unsigned own = samples & samples_of(owners, owner);
        const bool stands_in = smooth && own != samples && owner - 1 < world->triangle_count;
        const unsigned taken = stands_in ? samples & samples_near(world, owners, owner) : own;
        const sample_subset *centre = &seen->subsets[own];
        sum = nrm_add_scaled(sum, color_at(seen, owner, x + centre->x, y + centre->y),
                             seen->subsets[taken].count);
        samples &= ~taken;
    }
    return sum;
}

static inline unsigned owner_count(const uint32_t *owners) {
    unsigned count = 0;
    for (unsigned left = ALL_SAMPLES; left; count++) {
        left &= ~samples_of(owners, owners[__builtin_ctz(left)]);
    }
    return count;
}

/* A texture has detail within a triangle, so a pixel that one fills is coloured in quarters. It is
 * also slow to look up, so a pixel in which many make one sheet is coloured in halves, each by one.
 */
static inline nrm_vector pixel_color(const projection *seen, const pixel_samples *pixel, double x,
                                     double y) {
    const uint32_t *owners = pixel->owners;
    const unsigned count = is_textured(seen->shown.look) ? owner_count(owners) : 0;
    nrm_vector sum = {0, 0, 0};
    if (count > 2 && is_one_sheet(seen, pixel)) {
        for (unsigned i = SAMPLE_COUNT / 4; i < SAMPLE_COUNT; i += SAMPLE_COUNT / 2) {
            const sample_subset *place = &seen->subsets[1U << i];
            sum = nrm_add(sum, color_at(seen, owners[i], x + place->x, y + place->y));
        }
        return nrm_scale(sum, 0.5);
    }
    const unsigned together = count == 1 ? SAMPLE_COUNT / 4 : SAMPLE_COUNT;
    for (unsigned first = 0; first < SAMPLE_COUNT; first += together) {
        sum = nrm_add(sum, samples_color(seen, owners, ((1U << together) - 1) << first, x, y));
    }
    return nrm_scale(sum, 1.0 / SAMPLE_COUNT);
}

/* In a mesh that is in no order, neighbouring pixels have their vertices far apart. Unless this is
 * inlined, gcc takes it to do nothing. */
__attribute__((always_inline)) static inline void prefetch(const scene *world,
                                                           const pixel_samples *pixel) {
    for (unsigned i = SAMPLE_COUNT / 4; i < SAMPLE_COUNT; i += SAMPLE_COUNT / 2) {
        const size_t sooner = pixel[PIXELS_AHEAD].owners[i] - 1;
        const size_t later = pixel[PIXELS_AHEAD + PIXELS_AHEAD].owners[i] - 1;
        if (sooner < world->triangle_count && later < world->triangle_count) {
            __builtin_prefetch(world->indices + 3 * later);
            for (size_t corner = 0; corner < 3; corner++) {
                const size_t vertex = world->indices[3 * sooner + corner];
                __builtin_prefetch(world->positions + 3 * vertex);
                __builtin_prefetch(world->normals + 3 * vertex);
                __builtin_prefetch(world->tangents + 4 * vertex);
                __builtin_prefetch(world->uvs + 2 * vertex);
            }
        }
    }
}

void nrm_paint(const projection *seen, const band *rows, uint8_t *rgb) {
    static const uint32_t empty[SAMPLE_COUNT];
    const pixel_samples *pixel = rows->pixels;
    for (int32_t y = rows->top; y < rows->bottom; y++) {
        for (int32_t x = 0; x < rows->width; x++, pixel++) {
            if (seen->shown.look == LOOK_MAPPED && x + 2 * PIXELS_AHEAD < rows->width) {
                prefetch(seen->shown.scene, pixel);
            }
            const nrm_vector color = memcmp(pixel->owners, empty, sizeof empty) == 0
                                         ? nrm_palette.background
                                         : pixel_color(seen, pixel, x, y);
            *rgb++ = (uint8_t)(255 * color.x + 0.5);
            *rgb++ = (uint8_t)(255 * color.y + 0.5);
            *rgb++ = (uint8_t)(255 * color.z + 0.5);
        }
    }
}
