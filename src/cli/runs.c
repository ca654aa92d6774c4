/* Parts and smoothing groups, from runs of faces to the arrays that the core takes, and back. */
#include "runs.h"

#include <stdlib.h>
#include <string.h>

typedef struct named_run {
    const char *name;
    size_t run;
} named_run;

static int compare_names(const void *a, const void *b) {
    return strcmp(((const named_run *)a)->name, ((const named_run *)b)->name);
}

/* Runs of one name get one number, wherever they are. Returns how many numbers there are. */
static size_t number_runs(const nrm_model *model, named_run *sorted, uint32_t *numbers) {
    for (size_t i = 0; i < model->run_count; i++) {
        sorted[i] = (named_run){part_name(&model->runs[i]), i};
    }
    qsort(sorted, model->run_count, sizeof *sorted, compare_names);
    size_t count = 0;
    for (size_t i = 0; i < model->run_count; i++) {
        count += i == 0 || compare_names(&sorted[i - 1], &sorted[i]) != 0;
        numbers[sorted[i].run] = (uint32_t)count;
    }
    return count;
}

nrm_status find_parts(const nrm_model *model, uint32_t **parts, size_t *count) {
    const nrm_mesh *mesh = &model->mesh;
    named_run *sorted = calloc(model->run_count + 1, sizeof *sorted);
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

/* A file that is silent stays so. Groups cannot describe a crease that fades out, so there they go.
 */
nrm_run *runs_to_suit(const nrm_model *model, nrm_shading shading) {
    nrm_run *runs = calloc(model->run_count + 1, sizeof *runs);
    const bool several = has_smoothing_groups(model);
    for (size_t i = 0; runs && i < model->run_count; i++) {
        runs[i] = model->runs[i];
        if (several || (shading != NRM_SHADING_SMOOTH && runs[i].smoothing_group)) {
            runs[i].smoothing_group = shading == NRM_SHADING_SMOOTH;
            runs[i].faceted = shading == NRM_SHADING_FLAT;
        }
    }
    return runs;
}
