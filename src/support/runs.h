/* What a model's runs of faces say about its parts and its hard edges. */
#ifndef NORMALIS_SUPPORT_RUNS_H
#define NORMALIS_SUPPORT_RUNS_H

#include <normalis/io.h>

#include <stdlib.h>

/* What a model that is `cad` gets, unless some other shading is asked for. */
enum { CAD_CREASE_DEGREES = 30 };

static inline size_t end_of_run(const nrm_model *model, size_t run) {
    return run + 1 < model->run_count ? model->runs[run + 1].first_face : model->mesh.face_count;
}

/* The name of the run's object or, outside any object, of its group; "" if it has neither. */
static inline const char *part_name(const nrm_run *run) {
    return run->object ? run->object : run->group ? run->group : "";
}

/* Whether the file gives faces different smoothing groups, or says that some have none. */
static inline bool has_smoothing_groups(const nrm_model *model) {
    for (size_t i = 0; i < model->run_count; i++) {
        if (model->runs[i].faceted ||
            model->runs[i].smoothing_group != model->runs[0].smoothing_group) {
            return true;
        }
    }
    return false;
}

/* The group of each face, for the caller to free; NULL without memory. */
static inline uint32_t *face_smoothing_groups(const nrm_model *model) {
    uint32_t *groups = calloc(model->mesh.face_count, sizeof *groups);
    for (size_t run = 0; groups && run < model->run_count; run++) {
        for (size_t face = model->runs[run].first_face; face < end_of_run(model, run); face++) {
            groups[face] = model->runs[run].smoothing_group;
        }
    }
    return groups;
}

#endif
