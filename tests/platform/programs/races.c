/* races [plant]: runs every threaded call, for ThreadSanitizer to watch. With `plant` it makes the
 * library's own workers race, to show that the sanitizer would notice.
 *
 * This is a plain program because Criterion crashes under ThreadSanitizer. */
#include "samples.h"

#include <pthread.h>
#include <stdlib.h>

enum { SIDE = 200, THREADS = 4, CALLERS = 2 };

typedef struct job {
    sample sheet;
    nrm_options options;
    nrm_plan *plan;
} job;

static void require_threads(nrm_status status, const nrm_report *report) {
    require(status == NRM_OK && report->threads > 1, "the call succeeds, on several threads");
}

static job job_create(sample_faces faces, sample_flaw flaw, nrm_weight weight) {
    job work = {sample_create(SIDE, faces, flaw), {.weight = weight, .threads = THREADS}, NULL};
    require(nrm_plan_create(&work.sheet.mesh, &work.options, &work.plan, NULL) == NRM_OK,
            "a plan is made");
    return work;
}

static void job_destroy(job *work) {
    nrm_plan_destroy(work->plan);
    sample_destroy(&work->sheet);
}

static void *call_everything(void *argument) {
    const job *work = argument;
    const nrm_mesh *mesh = &work->sheet.mesh;
    double *results = allocate(3 * (mesh->vertex_count + mesh->face_count), sizeof(double));
    const nrm_input inputs[] = {nrm_input_f32(work->sheet.f32), nrm_input_f64(work->sheet.f64)};
    const nrm_output outputs[] = {nrm_output_f32((float *)results), nrm_output_f64(results)};
    for (size_t i = 0; i < 2; i++) {
        nrm_report report;
        nrm_face_output faces = {.normals = outputs[i]};
        require_threads(nrm_plan_normals(work->plan, inputs[i], outputs[i], &report), &report);
        require_threads(nrm_normals(mesh, inputs[i], outputs[i], &work->options, &report), &report);
        require_threads(nrm_face_normals(mesh, inputs[i], faces, &work->options, &report), &report);
    }
    free(results);
    return NULL;
}

/* Several callers share one plan and one mesh, and each has workers of its own. */
static void call_from_many_threads(sample_faces faces, sample_flaw flaw, nrm_weight weight) {
    job work = job_create(faces, flaw, weight);
    pthread_t callers[CALLERS];
    for (size_t i = 0; i < CALLERS; i++) {
        require(pthread_create(&callers[i], NULL, call_everything, &work) == 0, "a thread starts");
    }
    for (size_t i = 0; i < CALLERS; i++) {
        pthread_join(callers[i], NULL);
    }
    job_destroy(&work);
}

/* The x and y arrays overlap, so the workers of distant vertices write to the same place. */
static void plant_race(void) {
    job work = job_create(TRIANGLES, FLAWLESS, NRM_WEIGHT_AREA);
    size_t count = work.sheet.mesh.vertex_count;
    float *results = allocate(3 * count, sizeof(float));
    nrm_output overlapping = nrm_output_soa_f32(results, results + count / 2, results + 2 * count);
    nrm_report report;
    for (int frame = 0; frame < 10; frame++) {
        require_threads(
            nrm_plan_normals(work.plan, nrm_input_f32(work.sheet.f32), overlapping, &report),
            &report);
    }
    free(results);
    job_destroy(&work);
}

int main(int count, char **arguments) {
    (void)arguments;
    if (count > 1) {
        plant_race();
        return EXIT_SUCCESS;
    }
    call_from_many_threads(TRIANGLES, FLAWLESS, NRM_WEIGHT_AREA);
    call_from_many_threads(TRIANGLES, TANGLED, NRM_WEIGHT_ANGLE);
    call_from_many_threads(TRIANGLES, FAN, NRM_WEIGHT_UNIFORM);
    call_from_many_threads(QUADS, NON_FINITE, NRM_WEIGHT_MAX);
    call_from_many_threads(MIXED, TWO_SIDED, NRM_WEIGHT_AREA_ANGLE);
    return EXIT_SUCCESS;
}
