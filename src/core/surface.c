/* What a plan adds to its normals when its mesh has UVs or authored normals. */
#include "src/core/surface.h"

nrm_status nrm_plan_surface(nrm_plan *plan, const nrm_call *call, const nrm_mesh *mesh) {
    (void)plan;
    (void)mesh;
    return nrm_fail(call, NRM_ERROR_ARGUMENT, "plans do not take UVs or authored normals yet");
}

size_t nrm_run_surface(const nrm_call *call, const nrm_frame *frame, const nrm_unit *unit,
                       const void *normals) {
    (void)call;
    (void)frame;
    (void)normals;
    return unit->count;
}
