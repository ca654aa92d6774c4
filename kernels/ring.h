/* What splits and tangents ask of the kernels: to find how the corners at each point join up.
 *
 * A ring is the corners at one point, at consecutive places of an array. The kernels take small,
 * manifold rings without a branch, and leave the rest to general code, which makes the same sets.
 */
#ifndef NORMALIS_KERNELS_RING_H
#define NORMALIS_KERNELS_RING_H

#include "kernels/chart.h"

/* The most corners in a small ring. Each array by place has so many more places after its last,
 * which kernels read and may overwrite. */
#define NRM_SMALL_RING ((size_t)16)

#define NRM_SWEEP_RINGS ((size_t)128)
#define NRM_SWEEP_PLACES ((size_t)1024)

/* In place of a hop: the ring is for the general code. */
#define NRM_TANGLED 64

/* A series of rings whose working fits in the first-level cache. Its places count from 0. */
typedef struct nrm_sweep {
    size_t first, count;     /* its rings */
    size_t size;             /* its places */
    const uint32_t *corners; /* at each place; nothing is read past the last */
    /* From each place to that of the corner whose first edge is this one's last, reversed; or 0. */
    int8_t *hops;

    uint32_t starts[NRM_SWEEP_RINGS + 1]; /* of its rings, and then of empty ones */

    size_t left_count;
    uint32_t left[NRM_SWEEP_RINGS]; /* the rings that `lead` or `order` could not do */

    /* For each place: its face, the point that this leaves for, and the one that it comes from. */
    _Alignas(64) uint32_t faces[NRM_SWEEP_PLACES + NRM_TANGLED];
    uint32_t ahead[NRM_SWEEP_PLACES + NRM_SMALL_RING];
    uint32_t behind[NRM_SWEEP_PLACES + NRM_SMALL_RING];
} nrm_sweep;

/* Unit normals a and b lie within the angle when sign * |a - sign * b|^2 <= bound. Past a right
 * angle the sign is negative, which keeps the test exact near pi as it is near zero. */
typedef struct nrm_fold_limit {
    float sign, bound;
} nrm_fold_limit;

/* Tips in fans, by place. */
typedef struct nrm_ordered_tips {
    uint32_t *tips;
    uint8_t *kinds; /* of their triangles, with NRM_CLOSES_FAN */
} nrm_ordered_tips;

typedef struct nrm_ring_kernels {
    /* Fills in `faces`, `ahead` and `behind`, from the points of triangles. */
    void (*find_ends)(nrm_sweep *sweep, const uint32_t *points);

    /* Writes the hops. All are tangled in a large ring, or one with several ways across an edge. */
    void (*link)(const nrm_sweep *sweep);

    /* Ends the hops across folds past the limit, and tangles a ring that has a zero normal. One
     * more number can be read after the last normal. */
    void (*cut_folds)(nrm_sweep *sweep, const float *normals, nrm_fold_limit limit);

    /* Gives each corner a leader among those that hops join it to. */
    void (*lead)(nrm_sweep *sweep, uint32_t *leaders);

    /* Writes each ring's tips fan by fan, where fans end at a change of orientation. It leaves
     * rings that have a collapsed triangle. `kinds` are by place. */
    void (*order)(nrm_sweep *sweep, const uint8_t *kinds, nrm_ordered_tips ordered);

    nrm_classifier *classify;
    nrm_drafter *draft;
} nrm_ring_kernels;

#endif
