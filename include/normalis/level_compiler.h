/* Normalis: compiling a mesh into a level with lightmaps. docs/levels.md describes the tree and the
 * visibility, and docs/lightmaps.md the rest.
 *
 * Calls print nothing, are safe from many threads at once, and give the same bytes on any thread
 * count. `options` and `error` may be NULL. */
#ifndef NORMALIS_LEVEL_COMPILER_H
#define NORMALIS_LEVEL_COMPILER_H

#include <normalis/io.h>
#include <normalis/level.h>

#ifdef __cplusplus
extern "C" {
#endif

/* More is refused before the long work. */
#define NRM_LEVEL_MAX_TRIANGLES 1000000
#define NRM_LEVEL_MAX_LIGHTS 4096
#define NRM_LEVEL_MAX_TEXELS 33554432 /* in all charts, with their gutters */
#define NRM_LEVEL_MAX_PAGE_SIZE 8192
#define NRM_LEVEL_MAX_SAMPLES 65536
#define NRM_LEVEL_MAX_BOUNCES 1000

/* ---- Lights ---- */

/* Colours are linear RGB. */
typedef struct nrm_lighting {
    const nrm_light *lights;
    size_t light_count;
    double ambient[3]; /* in lux, on every face; it casts no shadows and does not bounce */
    double sky[3];     /* in candela per square metre, from wherever no face is in the way */
} nrm_lighting;

/* Reads a JSON file of lights. After an error *lighting is zeroed. */
NRM_API nrm_io_status nrm_lighting_read(const char *path, const nrm_io_options *options,
                                        nrm_lighting *lighting, nrm_io_error *error);

/* Frees and zeroes what that has read. Accepts NULL. */
NRM_API void nrm_lighting_release(nrm_lighting *lighting);

/* ---- Settings ---- */

typedef enum nrm_level_form {
    NRM_LEVEL_UNLIT = 0, /* KHR_materials_unlit: the atlases hold the lit colours */
    NRM_LEVEL_LIGHTMAP   /* MOZ_lightmap: the materials stay, and the atlases hold the light */
} nrm_level_form;

#define NRM_LEVEL_NO_BOUNCES (-1)

/* Zeroed settings, or NULL, give the defaults. */
typedef struct nrm_level_settings {
    const char *name; /* what messages call the scene */
    /* A POSIX extended regular expression. A face is detail if its object's, group's or material's
     * name contains a match, in any case. NULL means "detail". */
    const char *detail;
    bool no_visibility; /* each leaf sees all */
    bool no_light;      /* there are no lightmaps, and the materials stay */

    const nrm_lighting *lighting; /* takes the place of the model's own lights */
    unsigned samples;             /* rays that gather each texel's light; 0 suits the scene */
    int bounces;                  /* 0: until they add no more */
    double exposure; /* a luminance times this is the colour shown; 0 suits the scene */
    nrm_level_form form;

    double density;          /* texels along a unit of length; 0 suits the scene */
    unsigned least_chart;    /* texels along each side of a chart; 0 means 2 */
    unsigned greatest_chart; /* a larger one is cut; 0 means 512, or what fits a page */
    unsigned page_size;      /* texels along each side of an atlas, at most; 0 means 2048 */
    bool leaf_atlases;       /* each group of faces has atlases of its own */

} nrm_level_settings;

/* Where to write. All but `level` may be NULL. */
typedef struct nrm_level_files {
    const char *level;   /* a GLB file */
    const char *atlases; /* the start of their PNG files' paths, which end in -0.png, -1.png... */
    const char *leak;    /* an OBJ file: the leak's path as a line, or only a comment */
} nrm_level_files;

/* ---- Results ---- */

typedef struct nrm_level_report {
    size_t structural_triangles, detail_triangles;
    size_t dropped_triangles; /* that have no area, are not finite, or repeat another */
    double air_volume;
    size_t charts;
    size_t texels; /* that were lit */
    size_t lights, emissive_triangles;
    bool default_light; /* the scene had none */
    unsigned samples, bounces;
    double density;
    double fine_density; /* greater, for all else, if a few vast faces have set the density */
    double exposure;
    /* An atlas's texel, decoded from sRGB and times this, is in candela per square metre, or for
     * NRM_LEVEL_LIGHTMAP in lux. */
    double scale;
    double tree_seconds, visibility_seconds, light_seconds;
} nrm_level_report;

typedef struct nrm_lightmap {
    size_t width, height;
    const float *illuminance; /* RGB in lux, by rows from the top */
} nrm_lightmap;

/* A triangle, numbered as <normalis/level.h> says. */
typedef struct nrm_level_face {
    double corners[3][3];
    double places[3][2]; /* on its lightmap, in texels from the top left corner */
    uint32_t lightmap, chart;
    uint32_t source; /* the model's face that it is part of */
} nrm_level_face;

typedef struct nrm_compiled_level {
    nrm_level level;
    const nrm_level_face *faces; /* level.face_count of them */
    const nrm_lightmap *lightmaps;
    size_t lightmap_count;
    nrm_level_report report;
    struct nrm_level_storage *storage; /* owns the arrays */
} nrm_compiled_level;

/* ---- Calls ---- */

/* Finds a mistake in the settings or the names of the files before long work. */
NRM_API nrm_io_status nrm_level_check(const nrm_level_settings *settings, nrm_level_files files,
                                      nrm_io_error *error);

/* The model should have been read `with_materials`, and must outlive the result. The options get
 * warnings and progress, and can cancel the lighting. After an error *compiled is zeroed. */
NRM_API nrm_io_status nrm_level_compile(const nrm_model *model, const nrm_level_settings *settings,
                                        const nrm_io_options *options, nrm_compiled_level *compiled,
                                        nrm_io_error *error);

/* Each regular file is replaced in one step, and the GLB file last. */
NRM_API nrm_io_status nrm_level_write(const nrm_compiled_level *compiled, nrm_level_files files,
                                      const nrm_io_options *options, nrm_io_error *error);

/* Frees and zeroes it. Accepts NULL. */
NRM_API void nrm_compiled_level_release(nrm_compiled_level *compiled);

#ifdef __cplusplus
}
#endif

#endif
