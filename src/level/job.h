/* A level being compiled, and the steps that it goes through. Whatever fails has reported why. */
#ifndef NORMALIS_LEVEL_JOB_H
#define NORMALIS_LEVEL_JOB_H

#include "space.h"
#include "src/image/mapped.h"
#include "src/io/source.h"

#include <normalis/level_compiler.h>

#include <stdlib.h>

/* Of any light, in its own unit. The sun is 1.6e9 candela per square metre. */
#define BRIGHTEST 1e12

enum { GUTTER = 1 }; /* texels round each chart */

typedef struct color {
    float r, g, b;
} color;

/* A triangle that is drawn: one of the model's, or a part that was cut from one. */
typedef struct piece {
    uint32_t points[3];
    uint32_t triangle;    /* of the mapped model */
    double weights[3][3]; /* for each corner, those of that triangle's corners */
    nrm_vector normal;
    uint32_t look, group;
    uint32_t chart, next; /* in its chart, or NRM_NO_INDEX */
    bool structural;
    bool is_back; /* of a double-sided triangle */
} piece;

/* A material, with its images decoded. One that could not be has no samples. */
typedef struct look {
    nrm_material material;
    nrm_image base_color, emissive;
    bool cut_out; /* its texture's alpha lets light through somewhere */
} look;

/* Pieces that lie in one plane, or nearly, and share a rectangle of texels. The outermost points
 * lie on the centres of its outermost texels. */
typedef struct chart {
    nrm_vector normal, origin, axes[2];
    double extent[2], density;
    uint32_t first; /* piece */
    uint32_t size[2];
    uint32_t page, corner[2];
} chart;

/* An atlas. The texels of all pages are numbered together, by rows. */
typedef struct page {
    size_t width, height, first;
} page;

typedef struct nrm_level_storage {
    io_call *call;
    nrm_level_settings settings;
    nrm_level_report report;

    mapped_model mapped;
    double *upright; /* its positions, unless they are the caller's */
    /* The first is for faces that have no material. The second half repeats the first half, but
     * single-sided. */
    look *looks;
    size_t look_count;
    array points, pieces, charts, pages;
    nrm_space *space;

    size_t texel_count;
    color *illuminance; /* for each texel */
    uint8_t *shown;     /* RGB for each texel, as the atlases' files have it */

    uint32_t *order; /* for each face of the file, its piece */
    nrm_level_face *faces;
    nrm_lightmap *lightmaps;
} level_job;

/* Zeroed memory for the caller to free. */
static inline void *allocate(const level_job *job, size_t count, size_t size) {
    void *memory = calloc(count + 1, size);
    if (!memory) {
        nrm_fail_memory(job->call);
    }
    return memory;
}

static inline bool push(const level_job *job, array *list, const void *item, size_t size) {
    return append(&(reader){.call = job->call}, list, item, size);
}

/* An append may move what these return. */
static inline piece *piece_at(const level_job *job, size_t number) {
    return (piece *)job->pieces.items + number;
}

static inline chart *chart_at(const level_job *job, size_t number) {
    return (chart *)job->charts.items + number;
}

static inline page *page_at(const level_job *job, size_t number) {
    return (page *)job->pages.items + number;
}

static inline nrm_vector point_at(const level_job *job, size_t number) {
    return ((const nrm_vector *)job->points.items)[number];
}

static inline nrm_vector corner_of(const level_job *job, const piece *part, size_t corner) {
    return point_at(job, part->points[corner]);
}

static inline nrm_vector point_on(const level_job *job, const piece *part,
                                  const double weights[3]) {
    return weighted_sum(corner_of(job, part, 0), corner_of(job, part, 1), corner_of(job, part, 2),
                        weights);
}

static inline nrm_vector centre_of_piece(const level_job *job, const piece *part) {
    return point_on(job, part, (double[]){1.0 / 3, 1.0 / 3, 1.0 / 3});
}

static inline double area_of_piece(const level_job *job, const piece *part) {
    const nrm_vector first = corner_of(job, part, 0);
    return 0.5 * nrm_dot(part->normal, nrm_cross(nrm_sub(corner_of(job, part, 1), first),
                                                 nrm_sub(corner_of(job, part, 2), first)));
}

/* Where its texture has that alpha. */
static inline double opacity_of(const nrm_material *material, double texture_alpha) {
    const double alpha = nrm_larger(material->base_color[3], 0) * texture_alpha;
    return material->alpha_mode == NRM_ALPHA_MASK ? alpha >= material->alpha_cutoff : alpha;
}

static inline bool is_see_through(const look *surface) {
    return surface->cut_out || opacity_of(&surface->material, 1) < 1;
}

/* Numbers in a stable order: by the first key, then by the second. */
typedef struct ranked {
    double keys[2];
    uint32_t number;
} ranked;

static inline bool same_rank(const ranked *a, const ranked *b) {
    return a->keys[0] == b->keys[0] && a->keys[1] == b->keys[1];
}

/* The end of those from `first` on that have one first key. */
static inline size_t end_of_rank(const ranked *items, size_t count, size_t first) {
    size_t end = first + 1;
    while (end < count && items[end].keys[0] == items[first].keys[0]) {
        end++;
    }
    return end;
}

/* ---- pieces.c ---- */

void nrm_sort_ranked(ranked *items, size_t count);

/* Refuses a pattern that is not one. */
bool nrm_check_pattern(io_call *call, const char *pattern);

/* Makes the looks, the points and the pieces. */
bool nrm_take_model(level_job *job, const nrm_model *model);

/* ---- looks.c. `weights` are of the piece's corners. ---- */

/* Does nothing if no image matters. */
bool nrm_decode_looks(level_job *job);
void nrm_release_looks(level_job *job);

/* What the model gives that point. The normal has unit length, and faces the piece's front. */
nrm_vector nrm_normal_on(const level_job *job, const piece *part, const double weights[3]);
nrm_vector nrm_normal_at_corner(const level_job *job, const piece *part, size_t corner);
void nrm_uv_on(const level_job *job, const piece *part, const double weights[3], double uv[2]);
void nrm_tint_on(const level_job *job, const piece *part, const double weights[3], double rgba[4]);

double nrm_opacity_on(const level_job *job, const piece *part, const double weights[3]);
color nrm_albedo_on(const level_job *job, const piece *part, const double weights[3]);
color nrm_emission_on(const level_job *job, const piece *part, const double weights[3]);

/* ---- atlas.c ---- */

/* Refuses a density that the area alone shows to be too great. */
bool nrm_check_density(const level_job *job);

/* Where a point of a chart lies on its page, in texels. */
void nrm_place_on_page(const chart *flat, nrm_vector point, double place[2]);

/* ---- light/light.c ---- */

/* Makes the charts, the pages and their texels. */
bool nrm_light_level(level_job *job, const nrm_lighting *lighting);

/* ---- glb.c ---- */

/* `atlases` has a PNG file for each page. */
void nrm_write_level(io_call *call, const level_job *job, const span *atlases);

/* ---- settings.c ---- */

/* Checks the settings, and fills in those defaults that do not depend on the scene. */
bool nrm_settle_level(io_call *call, const nrm_level_settings *given, nrm_level_settings *settled);

bool nrm_check_lighting(io_call *call, const nrm_lighting *lighting);

#endif
