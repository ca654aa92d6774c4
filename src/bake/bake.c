/* A bake from start to end: its settings, its steps in order, and what it has to report. */
#include "job.h"
#include "src/image/codecs.h"
#include "src/image/texels.h"

#include <stdlib.h>
#include <string.h>

_Static_assert(NRM_BAKE_MAX_SAMPLES <= MOST_TEXEL_SIDE_SAMPLES, "the walk must take every count");

static bool is_length(double value) {
    return value >= 0 && isfinite(value);
}

static const char *fault_of(const nrm_bake_settings *settings) {
    const unsigned bits = settings->encoding.bits;
    const struct {
        bool found;
        const char *text;
    } faults[] = {
        {settings->samples > NRM_BAKE_MAX_SAMPLES, "a texel has at most 16 by 16 samples"},
        {settings->padding < NRM_BAKE_NO_PADDING, "the padding is negative"},
        {settings->tile &&
             (settings->tile < NRM_BAKE_FIRST_TILE || settings->tile > NRM_BAKE_LAST_TILE),
         "a tile's number is from 1001 to 9999"},
        {!is_length(settings->distance), "the distance is negative or not finite"},
        {!is_length(settings->displacement_range), "the range is negative or not finite"},
        {(unsigned)settings->matching > NRM_MATCH_NONE, "unknown way of matching parts"},
        {(unsigned)settings->convention > NRM_FRAME_THREE_JS, "unknown convention for the frame"},
        {bits != 0 && bits != 8 && bits != 16, "a map has 8 or 16 bits"},
        {settings->object_space && settings->encoding.two_channels,
         "two channels cannot hold an object-space normal, whose z may have either sign"},
        {settings->cage && settings->split_rays,
         "rays follow either the cage or the shading normals, not both"},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        if (faults[i].found) {
            return faults[i].text;
        }
    }
    return NULL;
}

bool nrm_settle_bake(io_call *call, const nrm_bake_settings *given, nrm_bake_settings *settings) {
    *settings = given ? *given : (nrm_bake_settings){0};
    settings->width = settings->width ? settings->width : 1024;
    settings->height = settings->height ? settings->height : settings->width;
    settings->samples = settings->samples ? settings->samples : 2;
    settings->low_name = settings->low_name ? settings->low_name : "low mesh";
    settings->high_name = settings->high_name ? settings->high_name : "high mesh";
    settings->cage_name = settings->cage_name ? settings->cage_name : "cage";
    const char *fault = fault_of(settings);
    if (fault) {
        return nrm_fail(call, NRM_IO_ERROR_ARGUMENT, "%s", fault);
    }
    return nrm_check_image_size(call, settings->width, settings->height);
}

static ray_scene *scene_of(const bake_job *job, const nrm_model *model, const uint32_t *sets) {
    const ray_geometry geometry = {.positions = model->positions,
                                   .vertex_count = model->mesh.vertex_count,
                                   .triangles = model->mesh.indices,
                                   .triangle_count = model->mesh.face_count,
                                   .sets = sets,
                                   .set_count = job->set_count};
    return nrm_ray_scene_create(job->call, &geometry);
}

static bool prepare(bake_job *job, const nrm_model *high) {
    const nrm_bake_settings *settings = &job->settings;
    nrm_progress(job->call, "Preparing", 0);
    if (!nrm_map_model(about(job, settings->low_name), job->source, true, job->low) ||
        !nrm_choose_layout(job) ||
        !nrm_map_model(about(job, settings->high_name), high, false, &job->high) ||
        !nrm_match_parts(job)) {
        return false;
    }
    nrm_progress(job->call, "Preparing", 0.2);
    job->low_scene = scene_of(job, &job->low->model, job->low_sets);
    job->high_scene = job->low_scene ? scene_of(job, &job->high.model, job->high_sets) : NULL;
    if (!job->high_scene) {
        return false;
    }
    job->clearance =
        nrm_larger(nrm_ray_clearance(job->low_scene), nrm_ray_clearance(job->high_scene));
    job->distance = settings->distance;
    return nrm_aim_rays(job) && (job->distance > 0 || nrm_measure_distance(job));
}

static double percent(size_t part, size_t whole) {
    return 100 * (double)part / (double)whole;
}

static const char *advice_on_misses(const bake_job *job, const nrm_bake_report *report) {
    if (report->backward_rays > report->missed_rays / 2) {
        return "they met only the back of it, so one of the meshes may be inside out, the high one "
               "may have holes, or the rays may start inside it";
    }
    if (job->settings.cage) {
        return "the cage must enclose it, and the meshes must lie in the same place";
    }
    if (job->settings.distance > 0) {
        return "try a greater distance, or leave it to be measured";
    }
    return report->missed_rays > report->rays / 4
               ? "the meshes must lie in the same place, at the same scale, with the same axis up"
               : "the low mesh sticks out beside it there, and keeps its own normals";
}

static bool report_misses(const bake_job *job, const nrm_bake_report *report) {
    if (report->texels == 0) {
        return nrm_fail(about(job, job->settings.low_name), NRM_IO_ERROR_CONTENT,
                        "the UVs have no area, so they cover no texel; unwrap the mesh in a "
                        "modelling program");
    }
    io_call *call = about(job, job->settings.high_name);
    if (report->missed_rays == report->rays) {
        return nrm_fail(call, NRM_IO_ERROR_CONTENT, "all %zu rays missed this mesh; %s",
                        report->rays, advice_on_misses(job, report));
    }
    if (report->missed_rays) {
        nrm_warn(call, "%zu of %zu rays (%.3g%%) missed this mesh; %s", report->missed_rays,
                 report->rays, percent(report->missed_rays, report->rays),
                 advice_on_misses(job, report));
    }
    return true;
}

static size_t count_faces_without_uvs(const nrm_model *model) {
    size_t count = 0;
    for (size_t face = 0; face < model->mesh.face_count; face++) {
        const size_t corner = nrm_first_corner(&model->mesh, face);
        count += nrm_vector_at(&model->mesh, &model->uvs, corner) == NRM_NO_INDEX;
    }
    return count;
}

static void report_uvs(const bake_job *job, const nrm_bake_report *report) {
    const io_call *call = about(job, job->settings.low_name);
    const struct {
        size_t texels;
        const char *kind, *outcome;
    } overlaps[] = {
        {report->overlapping_texels, "UVs", "the first face there is baked"},
        {report->mirrored_texels, "mirrored UVs", "the side that is not mirrored is baked"},
        {report->offset_texels, "UVs from other tiles",
         "the tile nearest 0 to 1 is baked (--tile chooses a UDIM tile)"},
    };
    for (size_t i = 0; i < COUNT_OF(overlaps); i++) {
        if (overlaps[i].texels) {
            nrm_warn(call, "%s overlap on %zu texels (%.3g%%); %s, %s", overlaps[i].kind,
                     overlaps[i].texels, percent(overlaps[i].texels, report->texels),
                     overlaps[i].outcome,
                     job->settings.object_space ? "and in object space the rest will be wrong"
                                                : "which suits the rest if they are copies of it");
        }
    }
    const size_t bare = count_faces_without_uvs(job->source);
    if (bare) {
        nrm_warn(call, "%zu of %zu faces have no UVs, and are not baked", bare,
                 job->source->mesh.face_count);
    }
    if (report->clipped_texels) {
        nrm_warn(call, "%zu texels lie beyond the displacement range, and are clipped",
                 report->clipped_texels);
    }
}

static void release_job(bake_job *job) {
    nrm_ray_scene_destroy(job->low_scene);
    nrm_ray_scene_destroy(job->high_scene);
    nrm_release_mapped(&job->high);
    free(job->chosen_uvs);
    free(job->low_sets);
    free(job->high_sets);
    free(job->aims);
}

static void run(bake_job *job, const nrm_model *high, nrm_baked *baked) {
    baked->storage = calloc(1, sizeof *baked->storage);
    const char *material = job->settings.material;
    if (!baked->storage || (material && !(baked->storage->material = strdup(material)))) {
        nrm_fail_memory(job->call);
        nrm_baked_release(baked);
        return;
    }
    baked->storage->tile = job->settings.tile;
    baked->storage->encoding = job->settings.encoding;
    baked->storage->object_space = job->settings.object_space;
    job->low = &baked->storage->low;
    if (prepare(job, high) && nrm_paint_maps(job, baked) && report_misses(job, &baked->report)) {
        report_uvs(job, &baked->report);
        baked->low = job->low->model;
    } else {
        nrm_baked_release(baked);
    }
    release_job(job);
}

nrm_io_status nrm_bake(const nrm_model *low, const nrm_model *high,
                       const nrm_bake_settings *settings, const nrm_io_options *options,
                       nrm_baked *baked, nrm_io_error *error) {
    io_call call = nrm_image_call("bake", options, error);
    bake_job job = {.call = &call, .source = low};
    if (baked) {
        *baked = (nrm_baked){0};
    }
    if (!low || !high || !baked) {
        nrm_fail(&call, NRM_IO_ERROR_ARGUMENT, "it needs two meshes and a result to fill in");
    } else if (nrm_settle_bake(&call, settings, &job.settings)) {
        run(&job, high, baked);
    }
    return call.status;
}

void nrm_baked_release(nrm_baked *baked) {
    if (!baked) {
        return;
    }
    nrm_image_release(&baked->normals);
    nrm_image_release(&baked->displacement);
    if (baked->storage) {
        nrm_release_mapped(&baked->storage->low);
        free(baked->storage->material);
    }
    free(baked->storage);
    *baked = (nrm_baked){0};
}
