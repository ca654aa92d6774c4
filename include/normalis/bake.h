/* Normalis: baking a detailed mesh into maps for a coarse one. docs/baking.md states the rules.
 *
 * Calls print nothing, and are safe from many threads at once. Results are the same on any thread
 * count. `options` and `error` may be NULL. */
#ifndef NORMALIS_BAKE_H
#define NORMALIS_BAKE_H

#include <normalis/normal_map.h>

#ifdef __cplusplus
extern "C" {
#endif

#define NRM_BAKE_MAX_SAMPLES 16
#define NRM_BAKE_NO_PADDING (-1)
#define NRM_BAKE_FIRST_TILE 1001
#define NRM_BAKE_LAST_TILE 9999

/* A part is an object or, outside any, a group. Its name counts up to a suffix such as _low. */
typedef enum nrm_part_matching {
    NRM_MATCH_AUTO = 0, /* by name, if parts have such suffixes and each finds a partner */
    NRM_MATCH_NAMES,    /* each low part sees only the high parts of its name, and must have one */
    NRM_MATCH_NONE      /* each sees the whole high mesh */
} nrm_part_matching;

/* Zeroed settings, or NULL, give the defaults. */
typedef struct nrm_bake_settings {
    size_t width, height; /* a width of 0 means 1024, and a height of 0 means the width */
    unsigned samples;     /* a texel gets this many by this many rays; 0 means 2 */
    int padding;          /* texels round each island; 0 fills the image. Or NRM_BAKE_NO_PADDING. */

    /* Only the faces of the material with this name, or of all with "*". NULL is all too, but
     * refuses materials whose UVs overlap. */
    const char *material;
    unsigned tile; /* only the faces in this UDIM tile; 0 means all */
    nrm_part_matching matching;

    /* How far above and below the low surface rays look; 0 measures it. */
    double distance;
    /* Optional: the low mesh, inflated. Rays start on it, and `distance` is only their depth. */
    const nrm_model *cage;
    /* Rays follow the shading normals even at hard edges: detail is not skewed, but gaps open. */
    bool split_rays;

    bool object_space;
    bool displacement; /* make that map too */
    nrm_frame_convention convention;
    nrm_map_encoding encoding;
    double displacement_range; /* 0: just enough for every texel */

    const char *low_name, *high_name, *cage_name; /* optional: what messages call the meshes */
} nrm_bake_settings;

typedef struct nrm_bake_report {
    size_t texels; /* that the low mesh covers or touches */
    size_t rays;
    size_t missed_rays;   /* a texel whose rays all missed gets the low mesh's own normal */
    size_t backward_rays; /* those of them that met the back of the high mesh */

    size_t shared_texels;      /* that a further triangle covers too, such as: */
    size_t overlapping_texels; /* one that lies the same way round */
    size_t mirrored_texels;    /* a mirrored one */
    size_t offset_texels;      /* one from another tile */

    size_t matched_parts;  /* how many names were baked apart; 0 if parts were not matched */
    bool computed_normals; /* the low mesh had none: those of nrm_baked.low are the ones to use */
    double distance;       /* as given, or as measured */
    /* Black is this far below the low surface, and white this far above it, in the meshes' unit. */
    double displacement_range;
    size_t clipped_texels; /* beyond a range that was given */
} nrm_bake_report;

typedef struct nrm_bake_storage nrm_bake_storage;

typedef struct nrm_baked {
    nrm_image normals;
    nrm_image displacement; /* 16-bit grey; zeroed unless it was asked for */
    /* The triangles, normals and tangents that the map belongs to. It borrows from the low mesh. */
    nrm_model low;
    nrm_bake_report report;
    nrm_bake_storage *storage;
} nrm_baked;

/* The low mesh needs UVs. Missed rays and overlapping UVs get warnings; if every ray misses, that
 * is an error. `options` gives warnings, progress and cancelling. After an error *baked is zeroed.
 */
NRM_API nrm_io_status nrm_bake(const nrm_model *low, const nrm_model *high,
                               const nrm_bake_settings *settings, const nrm_io_options *options,
                               nrm_baked *baked, nrm_io_error *error);

/* Frees and zeroes it. Accepts NULL. */
NRM_API void nrm_baked_release(nrm_baked *baked);

/* Paths, of which any may be NULL. */
typedef struct nrm_bake_files {
    const char *normals, *displacement; /* PNG */
    /* .glb or .gltf: the low mesh, with the map attached in glTF's own encoding. */
    const char *gltf;
} nrm_bake_files;

/* Whether a bake with these settings could be made and written to these files. It touches no file,
 * so a mistake can be found before long work. */
NRM_API nrm_io_status nrm_bake_check(const nrm_bake_settings *settings, nrm_bake_files files,
                                     nrm_io_error *error);

/* No regular file is replaced until all have been written in full. */
NRM_API nrm_io_status nrm_baked_write(const nrm_baked *baked, nrm_bake_files files,
                                      const nrm_io_options *options, nrm_io_error *error);

#ifdef __cplusplus
}
#endif

#endif
