/* The automatic distance, from a small bake that looks for the nearest surface. */
#include "project.h"

#include <stdlib.h>

enum { SURVEY_SIDE = 128 };

/* Shares of the low mesh's diagonal. The least distance takes in detail that stands on a surface
 * which goes on beneath it, since the survey finds only that surface. */
static const double least_share = 0.05;
static const double limit_share = 1.0 / 3;

/* The distance clears all but the last hundredth of the survey by half, which leaves a spike to the
 * search for the nearest surface and does not lengthen every ray for it. */
static const double cleared_share = 0.99;
static const double margin = 1.5;

typedef struct survey {
    const bake_job *job;
    double *gaps; /* for each texel; 0 where nothing was found */
} survey;

static void note_gaps(void *context, const texel_sample *samples, size_t count) {
    const survey *work = context;
    landing landings[TEXEL_BATCH_SIZE];
    nrm_project(work->job, samples, count, landings);
    for (size_t i = 0; i < count; i++) {
        work->gaps[samples[i].y * SURVEY_SIDE + samples[i].x] =
            landings[i].found ? fabs(landings[i].height) : 0;
    }
}

static int compare_gaps(const void *first, const void *second) {
    const double a = *(const double *)first;
    const double b = *(const double *)second;
    return (a > b) - (a < b);
}

static double typical_gap(double *gaps, size_t count) {
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        gaps[found] = gaps[i];
        found += gaps[i] > 0;
    }
    qsort(gaps, found, sizeof *gaps, compare_gaps);
    return found ? gaps[(size_t)(cleared_share * (double)found)] : 0;
}

static double diagonal_of(const mapped_model *mapped) {
    nrm_box box = nrm_empty_box();
    for (size_t corner = 0; corner < 3 * mapped->model.mesh.face_count; corner++) {
        box = nrm_box_with(box, mapped_position(mapped, corner));
    }
    const nrm_vector size = nrm_sub(box.high, box.low);
    return nrm_dot(size, nrm_direction(size));
}

bool nrm_measure_distance(bake_job *job) {
    const size_t count = (size_t)SURVEY_SIDE * SURVEY_SIDE;
    const double diagonal = diagonal_of(job->low);
    job->limit = limit_share * diagonal;
    survey work = {job, calloc(count, sizeof *work.gaps)};
    if (!work.gaps) {
        return nrm_fail_memory(job->call);
    }
    const texel_walk walk = {.model = &job->layout,
                             .width = SURVEY_SIDE,
                             .height = SURVEY_SIDE,
                             .conservative = true,
                             .visit = note_gaps,
                             .context = &work};
    const bool walked = nrm_walk_texels(about(job, job->settings.low_name), &walk, NULL);
    job->distance = nrm_larger(least_share * diagonal, margin * typical_gap(work.gaps, count));
    free(work.gaps);
    return walked;
}
