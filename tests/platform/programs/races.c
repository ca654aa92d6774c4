/* races [plant]: runs every threaded call, for ThreadSanitizer to watch. With `plant` it makes the
 * library's own workers race, to show that the sanitizer would notice.
 *
 * This is a plain program because Criterion crashes under ThreadSanitizer. */
#include "samples.h"

#include <normalis/derivatives.h>
#include <normalis/solver.h>
#include <normalis/tangents.h>
#include <normalis/terrain.h>
#include <normalis/transform.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 130, THREADS = 4, CALLERS = 2, ITEMS = 4 };

typedef struct job {
    sample sheet;
    nrm_options options;
    nrm_plan *plan;
    nrm_input positions; /* in f32; they also stand in for any other vectors */
    float *results;      /* room for four reals at each corner */
} job;

static void require_threads(nrm_status status, const nrm_report *report) {
    require(status == NRM_OK && report->threads > 1, "the call succeeds, on several threads");
}

static job job_create(uint32_t side, sample_faces faces, sample_flaw flaw, nrm_weight weight) {
    job work = {.sheet = sample_create(side, faces, flaw),
                .options = {.weight = weight, .threads = THREADS, .partial_updates = true}};
    work.positions = nrm_input_f32(work.sheet.f32);
    work.results = allocate(work.sheet.offsets[work.sheet.mesh.face_count], sizeof(float[4]));
    require(nrm_plan_create(&work.sheet.mesh, &work.options, &work.plan, NULL) == NRM_OK,
            "a plan is made");
    return work;
}

static void job_destroy(job *work) {
    nrm_plan_destroy(work->plan);
    free(work->results);
    sample_destroy(&work->sheet);
}

static void *call_normals(void *argument) {
    const job *work = argument;
    const nrm_mesh *mesh = &work->sheet.mesh;
    double *results = allocate(3 * (mesh->vertex_count + mesh->face_count), sizeof(double));
    const nrm_input inputs[] = {work->positions, nrm_input_f64(work->sheet.f64)};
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
    job work = job_create(SIDE, faces, flaw, weight);
    pthread_t callers[CALLERS];
    for (size_t i = 0; i < CALLERS; i++) {
        require(pthread_create(&callers[i], NULL, call_normals, &work) == 0, "a thread starts");
    }
    for (size_t i = 0; i < CALLERS; i++) {
        pthread_join(callers[i], NULL);
    }
    job_destroy(&work);
}

static void call_derivatives(const job *work) {
    const nrm_mesh *mesh = &work->sheet.mesh;
    const nrm_options *options = &work->options;
    float *gradient = allocate(mesh->face_count, sizeof(float[3]));
    nrm_input in = work->positions;
    nrm_output out = nrm_output_f32(work->results);
    nrm_report report;
    require_threads(nrm_normals_jvp(mesh, in, in, out, options, &report), &report);
    require_threads(nrm_normals_vjp(mesh, in, in, out, options, &report), &report);
    require_threads(nrm_face_normals_jvp(mesh, in, in, nrm_output_f32(gradient), options, &report),
                    &report);
    require_threads(nrm_face_normals_vjp(mesh, in, nrm_input_f32(gradient), out, options, &report),
                    &report);
    free(gradient);
}

static void call_solver(const job *work) {
    const nrm_mesh *mesh = &work->sheet.mesh;
    nrm_options options = work->options;
    nrm_input in = work->positions;
    nrm_output out = nrm_output_f32(work->results);
    nrm_sums sums = {work->results + 3 * mesh->vertex_count, NRM_FORMAT_F32};
    nrm_report report;
    require_threads(nrm_accumulate(mesh, in, sums, &options, &report), &report);
    require_threads(nrm_plan_accumulate(work->plan, in, sums, &report), &report);
    require_threads(nrm_finish(sums, mesh->vertex_count, NULL, out, &options, &report), &report);
    require_threads(nrm_nodal_areas(mesh, in, work->results, NRM_FORMAT_F32, &options, &report),
                    &report);

    nrm_mesh part = *mesh;
    part.face_count /= 2;
    options.skip_unused = true;
    require_threads(nrm_normals(&part, in, out, &options, &report), &report);
}

/* A partial update, and a batch of items with and without a plan. */
static void call_frames(const job *work) {
    const nrm_mesh *mesh = &work->sheet.mesh;
    size_t count = mesh->vertex_count;
    nrm_batch_item items[ITEMS];
    for (size_t i = 0; i < ITEMS; i++) {
        items[i] = (nrm_batch_item){i % 2 ? NULL : work->plan,
                                    mesh,
                                    {.positions = work->positions,
                                     .normals = nrm_output_f32(work->results + 3 * count * i)}};
    }
    nrm_report report;
    require_threads(nrm_batch(items, ITEMS, &work->options, &report), &report);

    uint32_t moved[SIDE];
    for (uint32_t row = 0; row < SIDE; row++) {
        moved[row] = row * SIDE + row;
    }
    nrm_written written = {.vertices = allocate(count, sizeof(uint32_t))};
    require_threads(nrm_plan_update_moved(work->plan, &items[0].frame, &(nrm_list){moved, SIDE, 0},
                                          &written, &report),
                    &report);
    free(written.vertices);
}

static void call_transforms(const job *work) {
    const nrm_matrix matrix = {.rows = {{0, 2, 0}, {1, 0, 0}, {0, 0, 3}}};
    const nrm_options *options = &work->options;
    size_t count = work->sheet.mesh.vertex_count;
    nrm_tangent_input in = {work->positions, NULL};
    nrm_tangent_output out = nrm_tangent_output_strided(work->results, 0, NRM_FORMAT_SNORM8);
    nrm_output bytes = nrm_output_strided(work->results, 0, NRM_FORMAT_SNORM8);
    nrm_report report;
    require_threads(nrm_convert(work->positions, bytes, count, options, &report), &report);
    require_threads(nrm_transform_normals(matrix, work->positions, bytes, count, options, &report),
                    &report);
    require_threads(nrm_transform_tangents(matrix, in, out, count, options, &report), &report);
}

static void call_on_soup(const job *work) {
    size_t triangles = work->sheet.mesh.vertex_count / 3;
    uint32_t *indices = allocate(3 * triangles, sizeof(uint32_t));
    for (uint32_t corner = 0; corner < 3 * triangles; corner++) {
        indices[corner] = corner;
    }
    nrm_mesh soup = nrm_triangles(indices, triangles, 3 * triangles);
    nrm_report report;
    require_threads(
        nrm_normals(&soup, work->positions, nrm_output_f32(work->results), &work->options, &report),
        &report);
    free(indices);
}

/* Once, and then from a plan. The x and y of each position are its UV. */
static void call_tangents(const job *work) {
    const nrm_options *options = &work->options;
    nrm_mesh mesh = work->sheet.mesh;
    mesh.rest = work->positions;
    mesh.uvs = nrm_input_uv_f32(work->sheet.f32, sizeof(float[3]));
    float *normals = allocate(mesh.vertex_count, sizeof(float[3]));
    nrm_frame frame = {mesh.rest, nrm_output_f32(normals),
                       nrm_tangent_output_strided(work->results, 0, NRM_FORMAT_F32)};
    nrm_tangent_source source = {
        .positions = mesh.rest, .normals = nrm_input_f32(normals), .uvs = mesh.uvs};
    nrm_plan *plan = NULL;
    nrm_split *split = NULL;
    nrm_report report;
    require(nrm_plan_create(&mesh, options, &plan, NULL) == NRM_OK, "a plan is made with UVs");
    require_threads(nrm_plan_update(plan, &frame, &report), &report);
    require_threads(nrm_tangents(&mesh, &source, frame.tangents, options, &report), &report);
    require_threads(nrm_split_tangents(&mesh, &source, options, &split, &report), &report);
    nrm_split_destroy(split);
    nrm_plan_destroy(plan);
    free(normals);
}

static void call_the_rest(void) {
    job work = job_create(SIDE, TRIANGLES, FLAWLESS, NRM_WEIGHT_AREA);
    call_derivatives(&work);
    call_solver(&work);
    call_frames(&work);
    call_transforms(&work);
    call_on_soup(&work);
    call_tangents(&work);
    job_destroy(&work);
}

/* Splits and heightfields stay on one thread on the smaller sheets. */
static void call_on_far_sheet(void) {
    job work = job_create(FAR_SIDE, TRIANGLES, FLAWLESS, NRM_WEIGHT_AREA);
    call_normals(&work);

    nrm_mesh mesh = work.sheet.mesh;
    mesh.rest = work.positions;
    nrm_sharing sharing = {.shading = NRM_SHADING_CREASED, .crease_angle = 0.5, .weld = true};
    nrm_split *split = NULL;
    nrm_report report;
    require_threads(nrm_split_create(&mesh, &sharing, &work.options, &split, &report), &report);
    nrm_split_destroy(split);

    nrm_heightfield field = nrm_heightfield_of(work.sheet.f32, NRM_HEIGHT_F32, FAR_SIDE, FAR_SIDE);
    require_threads(
        nrm_heightfield_normals(&field, nrm_output_f32(work.results), &work.options, &report),
        &report);
    job_destroy(&work);
}

/* Scattered faces and more than four threads each take other passes. */
static void call_scattered_derivatives(void) {
    job work = job_create(SIDE, TRIANGLES, TANGLED, NRM_WEIGHT_AREA);
    work.options.threads = THREADS + 1;
    call_derivatives(&work);
    job_destroy(&work);
}

/* The sums of so many vertices are kept in the output. */
static void call_on_millions_of_vertices(void) {
    enum { SPREAD = 128 };
    sample sheet = sample_create(SIDE, TRIANGLES, TANGLED);
    for (size_t corner = 0; corner < 3 * sheet.mesh.face_count; corner++) {
        sheet.indices[corner] *= SPREAD;
    }
    size_t reals = 3 * (sheet.mesh.vertex_count *= SPREAD);
    float *arrays = memset(allocate(2 * reals, sizeof(float)), 0, reals * sizeof(float));
    nrm_report report;
    require_threads(nrm_normals(&sheet.mesh, nrm_input_f32(arrays), nrm_output_f32(arrays + reals),
                                &(nrm_options){.threads = THREADS}, &report),
                    &report);
    free(arrays);
    sample_destroy(&sheet);
}

/* The x and y arrays overlap, so the workers of distant vertices write to the same place. */
static void plant_race(void) {
    job work = job_create(SIDE, TRIANGLES, FLAWLESS, NRM_WEIGHT_AREA);
    size_t count = work.sheet.mesh.vertex_count;
    float *results = work.results;
    nrm_output overlapping = nrm_output_soa_f32(results, results + count / 2, results + 2 * count);
    nrm_report report;
    for (int frame = 0; frame < 10; frame++) {
        require_threads(nrm_plan_normals(work.plan, work.positions, overlapping, &report), &report);
    }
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
    call_the_rest();
    call_on_far_sheet();
    call_scattered_derivatives();
    call_on_millions_of_vertices();
    return EXIT_SUCCESS;
}
