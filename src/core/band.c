/* Finds whether the faces of a large mesh move along its vertices in a narrow band. */
#include "src/core/band.h"

#include "src/core/mesh.h"
#include "src/core/parallel.h"
#include "src/core/runs.h"

typedef struct survey {
    const nrm_kernels *kernels;
    const nrm_mesh *mesh;
    size_t parts;
    size_t widest;
    nrm_range *touched;
    nrm_band *bands;
} survey;

static size_t greater(size_t a, size_t b) {
    return a > b ? a : b;
}

/* Takes in `next`, which follows faces that have touched `earlier`. */
static void widen(nrm_band *band, nrm_range earlier, nrm_range next) {
    band->lag = greater(band->lag, greater(earlier.end, next.begin) - next.begin);
    band->width = greater(band->width, band->lag);
}

static bool is_narrow(const survey *task, nrm_range faces, nrm_range *touched) {
    nrm_corners corners = nrm_corners_of(task->mesh, faces);
    return nrm_find_touched(task->kernels, &corners, task->mesh->vertex_count, touched) &&
           nrm_range_size(*touched) <= task->widest;
}

/* Returns 1 if the share has no band. */
static size_t survey_share(const void *context, size_t part) {
    const survey *task = context;
    nrm_range faces = nrm_share(task->mesh->face_count, NRM_FACE_UNIT, task->parts, part);
    nrm_range all = {0, 0};
    nrm_band band = {0, 0};
    while (faces.begin < faces.end) {
        nrm_range touched;
        if (!is_narrow(task, nrm_take_run(task->mesh, &faces), &touched)) {
            return 1;
        }
        widen(&band, all, touched);
        band.width = greater(band.width, nrm_range_size(touched));
        if (band.width > task->widest) {
            return 1;
        }
        all = nrm_hull(all, touched);
    }
    task->touched[part] = all;
    task->bands[part] = band;
    return 0;
}

bool nrm_find_band(const nrm_call *call, const nrm_mesh *mesh, size_t parts, nrm_range touched[],
                   nrm_band *band) {
    if (mesh->vertex_count <= NRM_NEAR_VERTICES || mesh->face_count == 0 || mesh->face_offsets ||
        mesh->position_indices || mesh->normal_groups) {
        return false;
    }
    nrm_band bands[NRM_THREAD_LIMIT];
    size_t part_of_share = mesh->vertex_count / parts / 8;
    size_t widest = part_of_share < NRM_NEAR_VERTICES / 4 ? part_of_share : NRM_NEAR_VERTICES / 4;
    survey task = {call->kernels, mesh, parts, widest, touched, bands};
    /* A tube's last faces come back to its first vertices, which is best learnt first. */
    nrm_range last = {greater(mesh->face_count, NRM_CHUNK) - NRM_CHUNK, mesh->face_count};
    if (!is_narrow(&task, last, touched) ||
        nrm_parallel(&call->options, parts, survey_share, &task) > 0) {
        return false;
    }
    nrm_range all = {0, 0};
    *band = (nrm_band){0, 0};
    for (size_t part = 0; part < parts; part++) {
        *band = (nrm_band){greater(band->lag, bands[part].lag),
                           greater(band->width, bands[part].width)};
        widen(band, all, touched[part]);
        all = nrm_hull(all, touched[part]);
    }
    return band->width <= widest;
}
