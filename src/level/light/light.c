/* The steps of lighting a level. */
#include "stage.h"

static void count_lights(const stage *set) {
    level_job *job = set->job;
    nrm_level_report *report = &job->report;
    const nrm_lighting *lighting = set->lighting;
    report->lights = lighting->light_count;
    for (size_t i = 0; i < job->pieces.count; i++) {
        report->emissive_triangles += nrm_emits(job, piece_at(job, i));
    }
    report->default_light =
        !report->lights && !report->emissive_triangles &&
        brightest_of(color_plus(color_of(lighting->ambient), color_of(lighting->sky), 1)) == 0;
    if (report->default_light) {
        nrm_warn(job->call, "the scene has no lights and no emissive faces, so it gets a soft "
                            "default light; add some to it, or list them in a lights file");
    }
}

/* Walls are found by their lumels, so a chart that one cuts needs its lumels made again. */
static bool prepare(stage *set) {
    level_job *job = set->job;
    if (!nrm_add_backs(set) || !nrm_lay_out_charts(job, nrm_usual_lamp_count(set)) ||
        !nrm_cut_charts(job, NULL, 0) || !nrm_make_lumels(set) || !nrm_find_walls(set)) {
        return false;
    }
    const size_t before = job->charts.count + job->pieces.count;
    if (!nrm_cut_at_walls(set) || (job->charts.count + job->pieces.count > before &&
                                   !(nrm_make_lumels(set) && nrm_find_walls(set)))) {
        return false;
    }
    if (set->margin > 0.25 * set->texel) {
        nrm_warn(job->call, "the scene is too long for texels so small, so shadows will be "
                            "inexact; remove the faces that lie far away, or lower the density");
    }
    job->report.charts = job->charts.count;
    job->report.texels = set->count;
    const double affordable = 6e7 / (double)(set->count + 1);
    job->report.samples = job->settings.samples
                              ? job->settings.samples
                              : PACKET * (unsigned)fmin(fmax(affordable / PACKET, 2), 16);
    return nrm_paint_lumels(set);
}

static bool illuminate(stage *set) {
    level_job *job = set->job;
    color *values = allocate(job, set->count, sizeof *values);
    job->illuminance = allocate(job, job->texel_count, sizeof *job->illuminance);
    const bool lit =
        values && job->illuminance && nrm_shine_lamps(set, values) && nrm_gather_light(set, values);
    if (lit) {
        for (size_t i = 0; i < set->count; i++) {
            values[i] = color_plus(values[i], color_of(set->lighting->ambient), 1);
        }
        nrm_spread_values(set, values, job->illuminance);
    }
    free(values);
    return lit;
}

bool nrm_light_level(level_job *job, const nrm_lighting *lighting) {
    stage set = {.job = job, .lighting = lighting};
    count_lights(&set);
    const bool lit =
        prepare(&set) && illuminate(&set) && nrm_stitch_seams(&set) && nrm_expose(&set);
    nrm_progress(job->call, "Gathering light", 1);
    nrm_ray_scene_destroy(set.rays);
    free(set.lumels);
    free(set.owners);
    free(set.landings);
    free(set.emitters);
    free(set.branches);
    return lit;
}
