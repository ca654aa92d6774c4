/* What a model's runs of faces say about its parts and its hard edges. */
#ifndef NORMALIS_IO_RUNS_H
#define NORMALIS_IO_RUNS_H

#include <normalis/io.h>

#include <stdlib.h>
#include <string.h>

static inline size_t end_of_run(const nrm_model *model, size_t run) {
    return run + 1 < model->run_count ? model->runs[run + 1].first_face : model->mesh.face_count;
}

/* The name of the run's object or, outside any object, of its group; "" if it has neither. */
static inline const char *part_name(const nrm_run *run) {
    return run->object ? run->object : run->group ? run->group : "";
}

typedef struct run_name {
    const char *name;
    size_t run;
} run_name;

static inline int compare_run_names(const void *a, const void *b) {
    return strcmp(((const run_name *)a)->name, ((const run_name *)b)->name);
}

/* Runs of one name get one number, wherever they are. Returns how many numbers there are. */
static inline size_t number_runs(const nrm_model *model, run_name *sorted, uint32_t *numbers) {
    for (size_t i = 0; i < model->run_count; i++) {
        sorted[i] = (run_name){part_name(&model->runs[i]), i};
    }
    qsort(sorted, model->run_count, sizeof *sorted, compare_run_names);
    size_t count = 0;
    for (size_t i = 0; i < model->run_count; i++) {
        count += i == 0 || compare_run_names(&sorted[i - 1], &sorted[i]) != 0;
        numbers[sorted[i].run] = (uint32_t)count;
    }
    return count;
}

/* A part is the faces of one object's name or, outside any object, of one group's. Gives each
 * vertex the part of its first face. *parts is for the caller to free, and NULL if there is only
 * one. */
static inline nrm_status find_parts(const nrm_model *model, uint32_t **parts, size_t *count) {
    const nrm_mesh *mesh = &model->mesh;
    run_name *sorted = calloc(model->run_count + 1, sizeof *sorted);
    uint32_t *numbers = calloc(model->run_count + 1, sizeof *numbers);
    *count = sorted && numbers ? number_runs(model, sorted, numbers) : 0;
    *parts = *count > 1 ? calloc(mesh->vertex_count, sizeof **parts) : NULL;
    for (size_t run = model->run_count; *parts && run--;) {
        const size_t end = nrm_first_corner(mesh, end_of_run(model, run));
        for (size_t i = nrm_first_corner(mesh, model->runs[run].first_face); i < end; i++) {
            (*parts)[((const uint32_t *)mesh->indices)[i]] = numbers[run];
        }
    }
    const bool failed = !sorted || !numbers || (*count > 1 && !*parts);
    free(sorted);
    free(numbers);
    return failed ? NRM_ERROR_MEMORY : NRM_OK;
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
