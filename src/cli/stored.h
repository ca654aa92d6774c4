/* Judging a file's stored normals by the ones that were computed from the edges they imply. */
#ifndef NORMALIS_CLI_STORED_H
#define NORMALIS_CLI_STORED_H

#include "cli.h"

typedef enum verdict {
    STORED_PLAUSIBLE,
    STORED_CURRENT,   /* they are the computed ones, as after an earlier run */
    STORED_WORTHLESS, /* too many are zero or unrelated to the surface to tell where edges are */
} verdict;

/* Both attributes are on `mesh`. `groups` is NULL, or has for each computed normal the first one
 * that shares its sum. Marks in `unfit`, unless it is NULL, each vertex with a stored normal that
 * counts against them. */
nrm_status judge_stored(const nrm_mesh *mesh, const nrm_attribute *stored,
                        const nrm_attribute *computed, const uint32_t *groups, verdict *result,
                        bool *unfit);

/* Whether the corner has a stored normal that is on the same side as its computed one. */
bool is_stored_sound(const nrm_mesh *mesh, const nrm_attribute *stored,
                     const nrm_attribute *computed, size_t corner);

/* Parts for a weld, in which each vertex without a stored direction is alone: the core takes two
 * missing normals to agree. For the caller to free; NULL if there is no such vertex. */
nrm_status isolate_directionless(const nrm_model *model, uint32_t **parts);

#endif
