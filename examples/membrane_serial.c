/* Runs the membrane's solver in one process.
 *
 *     cc membrane.c membrane_serial.c $(pkg-config --cflags --libs normalis) -lm */
#include <normalis/solver.h>
#include <stdlib.h>

#include "membrane.h"

static const nrm_mesh *surface;
static nrm_plan *plan;

static nrm_status prepare(const nrm_mesh *mesh, const uint64_t *global_numbers,
                          const nrm_options *options) {
    (void)global_numbers;
    surface = mesh;
    return nrm_plan_create(mesh, options, &plan, NULL);
}

static nrm_status measure(nrm_input positions, nrm_output area_vectors, double *areas) {
    nrm_status status = nrm_plan_normals(plan, positions, area_vectors, NULL);
    return status != NRM_OK
               ? status
               : nrm_nodal_areas(surface, positions, areas, NRM_FORMAT_F64, NULL, NULL);
}

int main(void) {
    bool matches = inflate_membrane(&(machine){.size = 1, .prepare = prepare, .measure = measure});
    nrm_plan_destroy(plan);
    return matches ? EXIT_SUCCESS : EXIT_FAILURE;
}
