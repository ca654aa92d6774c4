/* What every public call begins with: its options, report and views, checked. */
#ifndef NORMALIS_CORE_CALL_H
#define NORMALIS_CORE_CALL_H

#include "kernels/kernels.h"

typedef struct nrm_call {
    nrm_options options; /* with the instruction set resolved */
    nrm_report *report;  /* never NULL */
    nrm_report unwanted_report;
    nrm_job job;
    const nrm_kernels *kernels;
} nrm_call;

/* Clears the report, and checks and copies the options. */
nrm_status nrm_call_begin(nrm_call *call, const nrm_options *options, nrm_report *report);

/* Checks the views, and sets the call's job and kernels. */
nrm_status nrm_call_bind(nrm_call *call, nrm_input positions, size_t position_count,
                         nrm_output results, size_t result_count);

/* What is wrong with a view of `count` elements, or NULL. Only directions and tangents may be
 * packed. nrm_as_input() lets these check an output. */
const char *nrm_view_fault(nrm_input view, size_t count);
const char *nrm_direction_fault(nrm_input view, size_t count);
const char *nrm_tangent_fault(nrm_input directions, const void *signs, size_t count);

static inline nrm_status nrm_fail(const nrm_call *call, nrm_status status, const char *cause) {
    call->report->cause = cause ? cause : nrm_status_text(status);
    return status;
}

#endif
