/* Sets of corners, and the split that they make. In an array of leaders, each corner names one
 * corner of its set, which names itself. A set's corners all lie at one point. Every function that
 * returns a bool returns false for want of memory. */
#ifndef NORMALIS_CORE_SPLIT_LEADERS_H
#define NORMALIS_CORE_SPLIT_LEADERS_H

#include "src/core/split/welded.h"

/* A set for each point. */
bool nrm_lead_points(nrm_welded *welded, uint32_t leaders[]);

/* A set for each fan that no crease or sharp edge cuts. It needs the rings and the normals. */
bool nrm_lead_fans(nrm_welded *welded, const nrm_sharing *sharing, uint32_t leaders[]);

/* Divides the sets between smoothing groups. NULL puts every face in group 0. */
bool nrm_divide_by_groups(nrm_welded *welded, const uint32_t groups[], uint32_t leaders[]);

/* Fails the call if the normals, which may be absent, do not fit the mesh. */
nrm_status nrm_check_stored_normals(const nrm_welded *welded, const nrm_stored_normals *stored);

/* The unit vector of a corner's stored normal, or zero if it has no direction. */
nrm_vector nrm_stored_direction(const nrm_welded *welded, const nrm_stored_normals *stored,
                                size_t corner);

/* Divides the sets where stored normals disagree. */
bool nrm_divide_by_normals(nrm_welded *welded, const nrm_stored_normals *stored,
                           uint32_t leaders[]);

typedef enum nrm_assembly {
    NRM_ASSEMBLE_SETS,    /* a vertex for each set at a source vertex; a set shares a normal */
    NRM_ASSEMBLE_CORNERS, /* a vertex for each corner; a set shares a normal */
    NRM_ASSEMBLE_POINTS   /* a vertex for each set at a source vertex; a point shares a normal */
} nrm_assembly;

/* It needs the points. If the corners have been cut down to one for each vertex, the split still
 * has all of the mesh's. */
nrm_status nrm_assemble_split(nrm_welded *welded, const uint32_t leaders[], nrm_assembly assembly,
                              nrm_split **split);

#endif
