/* What the kernels for tangents and authored normals read.
 *
 * A wheel is a position, its hub, and a list of others, its rim, with factors that were fixed at
 * rest. A spoke runs from the hub to a point of the rim, and is measured in the plane of a normal.
 *
 * A tangent's wheel has one factor a point. The hub's is the tangent's sign, and a spoke's is its
 * step in v times its triangle's orientation. Each two spokes in a row are a triangle's corner,
 * unless one has no length: so the hub itself pads a rim, and parts corners that share no edge.
 *
 * A turning wheel has two factors a point. The hub's are the sine and cosine of the angle by which
 * the authored normal leans from the computed one, or zeros if it does not follow the surface. A
 * spoke's are a complex number, and the sum of the spokes times these is the way that it leans. */
#ifndef NORMALIS_KERNELS_WHEEL_H
#define NORMALIS_KERNELS_WHEEL_H

#include "kernels/job.h"
#include "kernels/tile.h"

/* A wheel of more points is long: it takes the careful path, and no lane. */
#define NRM_WHEEL_LIMIT ((size_t)48)

/* No step in v is greater, so a spoke that can be squared can be multiplied by one first. */
#define NRM_STEP_LIMIT 0x1p10

/* A spoke or a sum is noise within this many epsilons of the size of its terms. */
#define NRM_WHEEL_NOISE 8

typedef struct nrm_wheel {
    const uint32_t *points; /* the hub, then the rim */
    const double *factors;
    size_t length;
    size_t stride; /* in both arrays */
} nrm_wheel;

/* NRM_GROUP wheels side by side, padded to one length. */
typedef struct nrm_wheels {
    const uint32_t *points;
    const double *factors;
    uint32_t length; /* 0 where there are none */
    bool has_last;   /* the last position, past which nothing may be read */
} nrm_wheels;

static inline nrm_wheel nrm_wheel_at(const nrm_wheels *wheels, size_t lane) {
    return (nrm_wheel){wheels->points + lane, wheels->factors + lane, wheels->length, NRM_GROUP};
}

/* Up to NRM_GROUP vertices. Spare lanes repeat the last. */
typedef struct nrm_surface_group {
    uint32_t vertices[NRM_GROUP];
    uint32_t places[NRM_GROUP]; /* of their normals */
    size_t count;
    nrm_wheels tangents;
    /* NULL, or for each lane any long wheel, whose hub alone is in `tangents`.
     * Lanes that share one are neighbours, with one normal. */
    const nrm_wheel *const *long_wheels;
    nrm_wheels turns;
    const nrm_vector *authored; /* with turns: for each lane, its normal where it cannot turn */
} nrm_surface_group;

/* A unit vector, and whether it stands in for one that is undefined. */
typedef struct nrm_direction {
    nrm_vector vector;
    bool undefined;
} nrm_direction;

/* One thread's work on a series of groups. It writes normals to the job, or its fallback for those
 * that are undefined, unless their x is NULL. */
typedef struct nrm_surface_job {
    const nrm_job *job;
    nrm_input normals;           /* that `places` index: of any length, and zero where undefined */
    nrm_tangent_output tangents; /* not wanted if their x is NULL */
    const nrm_wheel *last_long;  /* and its tangent, so that its vertices do not each walk it */
    nrm_direction last_tangent;
} nrm_surface_job;

/* A bit for each lane whose result is undefined. */
typedef struct nrm_undefined_lanes {
    uint16_t normals, tangents;
} nrm_undefined_lanes;

typedef nrm_undefined_lanes nrm_surface_function(nrm_surface_job *work,
                                                 const nrm_surface_group *group);

/* The cold path, as in kernels/careful.h. */
nrm_direction nrm_careful_tangent(nrm_surface_job *work, const nrm_surface_group *group,
                                  size_t lane, nrm_vector normal);
nrm_direction nrm_careful_turn(const nrm_surface_job *work, const nrm_surface_group *group,
                               size_t lane);

/* The reference path's twin of the kernel `surface`. */
nrm_undefined_lanes nrm_reference_surface(nrm_surface_job *work, const nrm_surface_group *group);

#endif
