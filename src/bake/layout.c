/* Which faces of the low mesh a map is for: materials and tiles may each have a layout of UVs. */
#include "job.h"
#include "src/image/texels.h"
#include "src/io/runs.h"

/* A few parts that share texels across materials, as two eyes may, are likely to be copies. */
static const double most_shared = 0.05;

static const char *name_of_material(const nrm_run *run) {
    return run->material ? run->material : "";
}

static bool is_in_tile(const nrm_model *low, size_t triangle, unsigned tile) {
    const unsigned place[2] = {(tile - NRM_BAKE_FIRST_TILE) % 10,
                               (tile - NRM_BAKE_FIRST_TILE) / 10};
    double sums[2] = {0, 0};
    for (size_t i = 0; i < 6; i++) {
        const size_t uv = nrm_vector_at(&low->mesh, &low->uvs, 3 * triangle + i / 2);
        sums[i % 2] += uv == NRM_NO_INDEX ? NAN : low->uvs.values[2 * uv + i % 2];
    }
    return floor(sums[0] / 3) == place[0] && floor(sums[1] / 3) == place[1];
}

static bool choose_faces(bake_job *job) {
    const nrm_bake_settings *settings = &job->settings;
    const nrm_model *low = &job->low->model;
    uint32_t *indices = job->chosen_uvs = calloc(3 * low->mesh.face_count + 1, sizeof *indices);
    if (!indices) {
        return nrm_fail_memory(job->call);
    }
    bool any = false;
    for (size_t triangle = 0, run = 0; triangle < low->mesh.face_count; triangle++) {
        while (triangle >= end_of_run(low, run)) {
            run++;
        }
        const bool chosen =
            nrm_is_baked(settings->material, low->run_count ? &low->runs[run] : &(nrm_run){0}) &&
            (!settings->tile || is_in_tile(low, triangle, settings->tile));
        any |= chosen;
        for (size_t corner = 3 * triangle; corner < 3 * triangle + 3; corner++) {
            indices[corner] =
                chosen ? (uint32_t)nrm_vector_at(&low->mesh, &low->uvs, corner) : NRM_NO_INDEX;
        }
    }
    job->layout.uvs.indices = indices;
    return any || nrm_fail(job->call, NRM_IO_ERROR_CONTENT, "no face %s%.200s%s%s",
                           settings->material ? "has the material '" : "",
                           settings->material ? settings->material : "",
                           settings->material ? (settings->tile ? "' and " : "'") : "",
                           settings->tile ? "lies in that tile" : "");
}

/* For each triangle, a number for the name of its material. Returns how many there are. */
static size_t number_materials(const nrm_model *low, run_name *sorted, uint32_t *numbers) {
    for (size_t i = 0; i < low->run_count; i++) {
        sorted[i] = (run_name){name_of_material(&low->runs[i]), i};
    }
    qsort(sorted, low->run_count, sizeof *sorted, compare_run_names);
    size_t count = 0;
    for (size_t i = 0; i < low->run_count; i++) {
        const size_t run = sorted[i].run;
        count += i == 0 || compare_run_names(&sorted[i - 1], &sorted[i]) != 0;
        for (size_t face = low->runs[run].first_face; face < end_of_run(low, run); face++) {
            numbers[face] = (uint32_t)count;
        }
    }
    return count;
}

static void pass_over(void *context, const texel_sample *samples, size_t count) {
    (void)context;
    (void)samples;
    (void)count;
}

/* Only one face is baked on a texel, which would give the other materials its normals. */
static bool materials_lie_apart(bake_job *job) {
    enum { SURVEY_SIDE = 256 };
    const nrm_model *low = &job->layout;
    run_name *sorted = calloc(low->run_count + 1, sizeof *sorted);
    uint32_t *numbers = calloc(low->mesh.face_count + 1, sizeof *numbers);
    const texel_walk walk = {.model = low,
                             .width = SURVEY_SIDE,
                             .height = SURVEY_SIDE,
                             .kinds = numbers,
                             .visit = pass_over};
    texel_counts counts;
    if (!sorted || !numbers) {
        nrm_fail_memory(job->call);
    } else if (number_materials(low, sorted, numbers) > 1 &&
               nrm_walk_texels(job->call, &walk, &counts) &&
               (double)counts.mixed > most_shared * (double)counts.visited) {
        nrm_fail(job->call, NRM_IO_ERROR_CONTENT,
                 "the UVs of different materials overlap on %.3g%% of the texels, so one map "
                 "cannot serve them; bake each, as with --material '%.200s', or give --material "
                 "'*' if the parts are copies",
                 100 * (double)counts.mixed / (double)counts.visited,
                 sorted[low->run_count - 1].name);
    }
    free(sorted);
    free(numbers);
    return job->call->status == NRM_IO_OK;
}

bool nrm_is_baked(const char *material, const nrm_run *run) {
    return !material || strcmp(material, "*") == 0 || strcmp(material, name_of_material(run)) == 0;
}

bool nrm_choose_layout(bake_job *job) {
    const nrm_bake_settings *settings = &job->settings;
    (void)about(job, settings->low_name);
    job->layout = job->low->model;
    return (!(settings->material || settings->tile) || choose_faces(job)) &&
           (settings->material || materials_lie_apart(job));
}
