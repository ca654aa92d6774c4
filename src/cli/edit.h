/* What `normalis normals` makes of one model: its winding, its normals and its smoothing groups. */
#ifndef NORMALIS_CLI_EDIT_H
#define NORMALIS_CLI_EDIT_H

#include "reversal.h"
#include "shading.h"

typedef struct edit_kind {
    bool keep_normals; /* only faces without stored normals get new ones */
    bool keep_sound;   /* stored normals stay unless they are faulty, as a normal map needs */
    bool morphs;       /* as in nrm_editor */
} edit_kind;

typedef struct edit {
    nrm_model model; /* to write */
    reversal turned;
    shading shaded;
    size_t unshaded; /* faces that had no normals to keep */
    bool kept_sound; /* `keep_sound` made a difference */
    size_t unsound;  /* the corners that got new normals all the same */

    nrm_run *runs;
    double *values;
    uint32_t *indices;
} edit;

/* Release the result after an error too. */
nrm_status make_edit(const settings *chosen, const nrm_model *model, edit_kind kind, edit *result,
                     nrm_report *report);

/* Zeroes it, and accepts a zeroed one. */
void release_edit(edit *result);

#endif
