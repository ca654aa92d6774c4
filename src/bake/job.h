/* One bake in progress, and the steps that prepare it. */
#ifndef NORMALIS_BAKE_JOB_H
#define NORMALIS_BAKE_JOB_H

#include "rays.h"
#include "src/image/mapped.h"

#include <normalis/bake.h>

/* The cosine above which directions are the same, but for how a file rounded them. */
#define SAME_COSINE 0.99999

struct nrm_bake_storage {
    mapped_model low;
    nrm_map_encoding encoding;
    bool object_space;
    char *material; /* a copy of the setting */
    unsigned tile;
};

typedef struct bake_job {
    io_call *call;
    nrm_bake_settings settings; /* with the defaults filled in */
    const nrm_model *source;    /* of `low` */
    mapped_model *low;
    mapped_model high;
    nrm_model layout;     /* `low`, in which only the faces to be baked have UVs */
    uint32_t *chosen_uvs; /* its indices, unless they are those of `low` */

    /* For each triangle, or NULL if parts are not matched. Rays stay within their own set. */
    uint32_t *low_sets, *high_sets;
    size_t set_count;

    /* For each corner of `low`, the way from the surface to where its ray comes from: a unit
     * vector, or the whole way to the cage. */
    double *aims;
    ray_scene *low_scene, *high_scene;
    double clearance;
    double distance; /* within which the outermost surface is taken */
    double limit;    /* within which, failing that, the nearest one is; or 0 */
} bake_job;

/* Fills in the defaults, and refuses what cannot be baked. `given` may be NULL. */
bool nrm_settle_bake(io_call *call, const nrm_bake_settings *given, nrm_bake_settings *settings);

/* Whether the faces of the run are baked, with that setting. */
bool nrm_is_baked(const char *material, const nrm_run *run);

/* Sets `layout`. */
bool nrm_choose_layout(bake_job *job);

/* Sets `low_sets`, `high_sets` and `set_count`. */
bool nrm_match_parts(bake_job *job);

/* Sets `aims`, once the sets and the clearance are known. */
bool nrm_aim_rays(bake_job *job);

/* Sets `distance` and `limit`, once rays can be cast. */
bool nrm_measure_distance(bake_job *job);

/* Makes the images, and the report. */
bool nrm_paint_maps(const bake_job *job, nrm_baked *baked);

/* The call, with messages that are about the mesh called `name`. */
static inline io_call *about(const bake_job *job, const char *name) {
    job->call->path = name;
    return job->call;
}

#endif
