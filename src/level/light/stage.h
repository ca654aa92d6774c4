/* A level while it is lit. A lumel is the point at which a texel's light is measured. */
#ifndef NORMALIS_LEVEL_LIGHT_STAGE_H
#define NORMALIS_LEVEL_LIGHT_STAGE_H

#include "src/bake/rays.h"
#include "src/level/charts.h"

enum {
    PACKET = 16,    /* rays that are cast together */
    NEIGHBOURS = 8, /* of a texel; number i lies opposite number 7 - i */
};

typedef enum lumel_state {
    IN_AIR,
    MOVED, /* into the air, from a solid that its chart runs under */
    BURIED
} lumel_state;

typedef struct lumel {
    nrm_vector position; /* a little off its piece */
    nrm_vector normal;
    uint32_t piece, texel;
    color albedo, emission;
    float bulge; /* how far its piece lies below the curved surface that its normals suggest */
    uint16_t page_width;
    uint8_t state;
    uint8_t barred; /* a bit for each neighbour that a face hides from it */
} lumel;

/* What a ray needs of the piece that it lands on. */
typedef struct landing {
    float places[3][2];
    uint32_t first_texel, page_width;
    uint32_t emitter; /* or NRM_NO_INDEX */
} landing;

/* Emitters in a tree. A branch's first half follows it, and then its second. */
typedef struct emitter_branch {
    nrm_vector centre;
    double radius, power;
} emitter_branch;

typedef struct stage {
    level_job *job;
    const nrm_lighting *lighting;
    ray_scene *rays;
    bool any_see_through;
    double texel;  /* the length of one, at the fine density */
    double margin; /* that lumels keep from the planes and the edges of their pieces */

    lumel *lumels;
    size_t count;
    uint32_t *owners; /* for each texel: its lumel or, beside a chart, the nearest; or none */
    landing *landings;

    uint32_t *emitters; /* pieces */
    size_t emitter_count;
    emitter_branch *branches;
} stage;

/* ---- Colours ---- */

static inline color color_of(const double rgb[3]) {
    return (color){(float)rgb[0], (float)rgb[1], (float)rgb[2]};
}

/* a + factor b */
static inline color color_plus(color a, color b, double factor) {
    const float share = (float)factor;
    return (color){a.r + share * b.r, a.g + share * b.g, a.b + share * b.b};
}

static inline color color_times(color a, double factor) {
    return color_plus((color){0, 0, 0}, a, factor);
}

static inline double brightest_of(color a) {
    return nrm_larger(a.r, nrm_larger(a.g, a.b));
}

/* The luminance that a matt surface gives back. */
static inline color reflected(color albedo, color illuminance) {
    return color_times(
        (color){albedo.r * illuminance.r, albedo.g * illuminance.g, albedo.b * illuminance.b},
        1 / NRM_PI);
}

/* ---- Lumels ---- */

static inline size_t neighbour_texel(const lumel *own, size_t neighbour) {
    const size_t place = neighbour + (neighbour >= NEIGHBOURS / 2);
    return own->texel + place / 3 * own->page_width + place % 3 - own->page_width - 1;
}

/* The lumel that was made for a texel itself, or NULL. */
static inline lumel *lumel_of(const stage *set, size_t texel) {
    const uint32_t owner = set->owners[texel];
    return owner != NRM_NO_INDEX && set->lumels[owner].texel == texel ? &set->lumels[owner] : NULL;
}

/* ---- tracing.c ---- */

typedef void lumel_task(const stage *set, void *context, size_t number);

/* Runs it for each lumel, on all threads. `name` is what progress is of. False if cancelled. */
bool nrm_for_lumels(const stage *set, const char *name, lumel_task *task, void *context);

/* Makes `rays` anew, of the pieces as they are. */
bool nrm_build_rays(stage *set);

static inline ray ray_between(nrm_vector from, nrm_vector to) {
    const double length = nrm_length(nrm_sub(to, from));
    return (ray){from, nrm_scale(nrm_sub(to, from), 1 / length), 0, length};
}

/* The nearest opaque pieces, for up to PACKET rays. Of two that lie back to back, a ray meets the
 * one that faces it. */
void nrm_trace(const stage *set, const ray *rays, size_t count, ray_hit *hits);

/* The share of light that the see-through pieces along a ray let pass. */
double nrm_transmission(const stage *set, ray along);

/* The share that passes all pieces, for up to PACKET rays. */
void nrm_find_shadows(const stage *set, const ray *rays, size_t count, double *shares);

/* Shadow rays on their way out, with what each brings if it is clear. */
typedef struct volley {
    ray rays[PACKET];
    color gains[PACKET];
    size_t count;
    color sum;
} volley;

/* Casts those that wait, and returns what all so far have brought. */
color nrm_fire(const stage *set, volley *shots);

static inline void load(const stage *set, volley *shots, ray shot, color gain) {
    shots->rays[shots->count] = shot;
    shots->gains[shots->count++] = gain;
    if (shots->count == PACKET) {
        (void)nrm_fire(set, shots);
    }
}

/* Directions about a normal, spread evenly by their cosine, along a spiral. */
typedef struct spiral {
    nrm_vector origin, normal, axes[2];
    double offset, step; /* of the squared radius */
    double turn[2];      /* the cosine and sine of the next one's angle */
} spiral;

/* `seed` gives each spiral a turn and an offset of its own. */
spiral nrm_begin_spiral(nrm_vector origin, nrm_vector normal, size_t count, uint64_t seed);
void nrm_next_rays(spiral *fan, ray *rays, size_t count);

/* From 0 to below 1. */
double nrm_chance(uint64_t seed);

/* ---- backs.c ---- */

bool nrm_add_backs(stage *set);

/* ---- lumels.c ---- */

/* Packs the charts, and makes the rays, the lumels and the owners anew. */
bool nrm_make_lumels(stage *set);

/* Gives each the mean albedo and emission of its texel. */
bool nrm_paint_lumels(const stage *set);

/* A point of a piece, moved off it and in from its edges by the margin. */
nrm_vector nrm_standpoint(const stage *set, const piece *part, const double weights[3]);

/* ---- walls.c ---- */

/* Sets each lumel's state and its barred neighbours, and moves it if that frees it. */
bool nrm_find_walls(const stage *set);

/* Cuts the charts where walls stand on them, and to size. */
bool nrm_cut_at_walls(const stage *set);

/* Gives each texel its owner's value, but no more than any has that would see it through a wall. */
void nrm_spread_values(const stage *set, const color *values, color *texels);

/* ---- lamps.c ---- */

/* How many lamps a texel has to try, on average: few of them reach it in a level of many rooms. */
double nrm_usual_lamp_count(const stage *set);

/* For each lumel, the illuminance from point, spot and sun lights. */
bool nrm_shine_lamps(const stage *set, color *illuminance);

/* ---- emitters.c ---- */

bool nrm_emits(const level_job *job, const piece *part);

/* Lists them, and tells the landings. */
bool nrm_find_emitters(stage *set);

/* Each of these sums one of two ways to find an emitter: by `count` rays aimed at them, and by one
 * of as many that leave along a spiral. Together, over `count`, they are the illuminance. */
color nrm_aim_at_emitters(const stage *set, const lumel *own, size_t count, uint64_t seed);
color nrm_land_on_emitter(const stage *set, const lumel *own, const ray *along, const ray_hit *hit);

/* ---- gather.c ---- */

/* Adds to each lumel's illuminance what comes from emitters, the sky and other faces. */
bool nrm_gather_light(stage *set, color *illuminance);

/* ---- seams.c ---- */

/* Evens out the job's texels on the two sides of each smooth edge between charts. */
bool nrm_stitch_seams(const stage *set);

/* ---- exposure.c ---- */

/* Settles the exposure and the scale, and makes the texels that are shown. */
bool nrm_expose(const stage *set);

#endif
