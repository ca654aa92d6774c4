/* The faces that --orient and --flip reverse. */
#ifndef NORMALIS_CLI_REVERSAL_H
#define NORMALIS_CLI_REVERSAL_H

#include "cli.h"

typedef struct reversal {
    bool *reversed;  /* for each face; NULL if none is */
    nrm_list faces;  /* the same, as a list */
    nrm_model model; /* with those faces reversed */
    uint32_t *numbers, *indices, *normal_indices;
} reversal;

/* What --orient would do, and `check` reports. Destroy *winding after an error too. */
nrm_status find_winding(const settings *chosen, const nrm_model *model, nrm_winding **winding,
                        nrm_report *report);

/* Release the result after an error too. */
nrm_status reverse_faces(const settings *chosen, const nrm_model *model, reversal *result,
                         nrm_report *report);

/* Takes normals of the reversed model to the corners of the original. Call it once. */
nrm_status restore_order(reversal *turned, nrm_attribute *normals, nrm_report *report);

void release_reversal(reversal *turned);

#endif
