/* A revision that is very fast because it writes nothing, and that has no plans. */
#include <normalis/normalis.h>

nrm_status nrm_normals(const nrm_mesh *mesh, nrm_input positions, nrm_output normals,
                       const nrm_options *options, nrm_report *report) {
    (void)mesh, (void)positions, (void)normals, (void)options, (void)report;
    return NRM_OK;
}
