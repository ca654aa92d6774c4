/* Takes a model through each step, and says what its author should know. */
#include "job.h"
#include "src/support/clock.h"

/* The corners of the pieces that `order` lists, or of all, for the caller to free. */
static nrm_vector *list_corners(const level_job *job, const uint32_t *order, size_t count) {
    nrm_vector *corners = allocate(job, 3 * count, sizeof *corners);
    for (size_t i = 0; corners && i < 3 * count; i++) {
        corners[i] = corner_of(job, piece_at(job, order ? order[i / 3] : i / 3), i % 3);
    }
    return corners;
}

static void advise_on_air(const level_job *job) {
    const nrm_level *level = nrm_level_of(job->space);
    const nrm_space_summary *summary = nrm_summary_of(job->space);
    if (summary->dwarfed) {
        nrm_warn(job->call,
                 "most structural faces are too small beside the length of the scene to divide it; "
                 "remove the faces that lie far away, or mark them as detail");
    } else if (level->leak_count) {
        const nrm_vector from = nrm_get_xyz(level->leak, 0);
        const nrm_vector to = nrm_get_xyz(level->leak, level->leak_count - 1);
        nrm_warn(job->call,
                 "the level is open or leaks, from (%.6g, %.6g, %.6g) to the outside at (%.6g, "
                 "%.6g, %.6g), so it hides less than it could; 'normalis view --mode leak' shows "
                 "the path through the hole",
                 from.x, from.y, from.z, to.x, to.y, to.z);
    } else if (summary->inside_out && !summary->simplified) {
        nrm_warn(job->call,
                 "the structural faces enclose %s; if that is meant as rooms, turn them to face "
                 "the air with 'normalis normals --flip'",
                 level->leaf_count ? "over a thousand times more solid than air"
                                   : "only solid, so nothing is hidden");
    } else if (!level->leaf_count && !summary->simplified) {
        nrm_warn(job->call, "the scene is open: %s, so it has no leaves and nothing is hidden",
                 job->report.structural_triangles ? "its structural faces enclose no air"
                                                  : "all its faces are detail");
    }
}

static void advise_on_limits(const level_job *job) {
    const nrm_level *level = nrm_level_of(job->space);
    const nrm_space_summary *summary = nrm_summary_of(job->space);
    const char *detail = job->settings.detail;
    const char *mend = level->leak_count ? "mend the leak, or " : "";
    if (summary->simplified) {
        nrm_warn(job->call,
                 "the %zu structural triangles are too intricate, so only the largest %zu divide "
                 "space; %smark furniture, trim and curved parts with names that match '%.100s'",
                 job->report.structural_triangles, summary->dividing_triangles, mend, detail);
    }
    if (summary->coarsened && !summary->simplified && !job->settings.no_visibility) {
        nrm_warn(job->call,
                 "visibility is coarser than usual, to bound its time; %smark more parts with "
                 "names that match '%.100s'",
                 mend, detail);
    }
}

static bool divide(level_job *job) {
    const size_t count = job->report.structural_triangles;
    uint32_t *walls = allocate(job, count, sizeof *walls);
    for (uint32_t i = 0, next = 0; walls && i < job->pieces.count; i++) {
        walls[next] = i;
        next += piece_at(job, i)->structural;
    }
    nrm_vector *corners = walls ? list_corners(job, walls, count) : NULL;
    if (corners) {
        job->space =
            nrm_divide_space(job->call, (nrm_soup){corners, count}, !job->settings.no_visibility);
    }
    free(walls);
    free(corners);
    if (job->space) {
        const nrm_space_summary *summary = nrm_summary_of(job->space);
        job->report.air_volume = summary->air_volume;
        job->report.tree_seconds = summary->tree_seconds;
        job->report.visibility_seconds = summary->visibility_seconds;
        advise_on_air(job);
        advise_on_limits(job);
    }
    return job->space;
}

static bool find_groups(level_job *job) {
    const size_t count = job->pieces.count;
    nrm_vector *corners = list_corners(job, NULL, count);
    uint32_t *homes = allocate(job, count, sizeof *homes);
    const bool found = corners && homes &&
                       nrm_find_homes(job->call, job->space, (nrm_soup){corners, count}, homes);
    for (size_t i = 0; found && i < count; i++) {
        piece_at(job, i)->group = homes[i];
    }
    free(corners);
    free(homes);
    return found;
}

static nrm_level_face face_of(const level_job *job, const piece *part) {
    nrm_level_face face = {.lightmap = NRM_NO_INDEX,
                           .chart = part->chart,
                           .source =
                               (uint32_t)nrm_triangle_face(&job->mapped.triangles, part->triangle)};
    for (size_t i = 0; i < 3; i++) {
        nrm_set_xyz(face.corners[i], 0, corner_of(job, part, i));
        if (job->charts.count) {
            face.lightmap = chart_at(job, part->chart)->page;
            nrm_place_on_page(chart_at(job, part->chart), corner_of(job, part, i), face.places[i]);
        }
    }
    return face;
}

/* By group, and in a group by what makes a primitive: the page and the look. */
static bool order_faces(level_job *job) {
    const size_t count = job->pieces.count;
    ranked *ranks = allocate(job, count, sizeof *ranks);
    job->order = allocate(job, count, sizeof *job->order);
    job->faces = allocate(job, count, sizeof *job->faces);
    const bool allocated = ranks && job->order && job->faces;
    for (uint32_t i = 0; allocated && i < count; i++) {
        const piece *part = piece_at(job, i);
        const double own_page = job->charts.count ? chart_at(job, part->chart)->page : 0;
        ranks[i] = (ranked){{part->group, own_page * (double)job->look_count + part->look}, i};
    }
    nrm_sort_ranked(ranks, allocated ? count : 0);
    for (size_t i = 0; allocated && i < count; i++) {
        job->order[i] = ranks[i].number;
        job->faces[i] = face_of(job, piece_at(job, job->order[i]));
    }
    free(ranks);
    return allocated;
}

static bool place_faces(level_job *job) {
    const size_t count = job->pieces.count;
    nrm_vector *corners = list_corners(job, job->order, count);
    uint32_t *groups = allocate(job, count, sizeof *groups);
    for (size_t i = 0; groups && i < count; i++) {
        groups[i] = piece_at(job, job->order[i])->group;
    }
    const bool placed = corners && groups &&
                        nrm_place_faces(job->call, job->space, (nrm_soup){corners, count}, groups);
    free(corners);
    free(groups);
    return placed;
}

static bool list_lightmaps(level_job *job) {
    job->lightmaps = allocate(job, job->pages.count, sizeof *job->lightmaps);
    for (size_t i = 0; job->lightmaps && i < job->pages.count; i++) {
        const page *own = page_at(job, i);
        job->lightmaps[i] =
            (nrm_lightmap){own->width, own->height, (const float *)(job->illuminance + own->first)};
    }
    return job->lightmaps;
}

/* Lighting cuts pieces, so they find their groups after it, unless it needs those. */
static bool light_and_group(level_job *job, const nrm_lighting *lighting) {
    const bool early = job->settings.leaf_atlases;
    if (early && !find_groups(job)) {
        return false;
    }
    const double started = seconds_now();
    if (!job->settings.no_light && !nrm_light_level(job, lighting)) {
        return false;
    }
    job->report.light_seconds = seconds_now() - started;
    return early || find_groups(job);
}

typedef struct request {
    const nrm_model *model;
    const nrm_level_settings *settings;
    nrm_compiled_level *compiled;
} request;

static bool take_steps(level_job *job, const nrm_model *model) {
    /* No other choice may change a level. */
    job->call->options.computing = nrm_threads_of(job->call);
    if (!nrm_take_model(job, model)) {
        return false;
    }
    const nrm_lighting own = {.lights = model->lights, .light_count = model->light_count};
    const nrm_lighting *lighting = job->settings.lighting ? job->settings.lighting : &own;
    if (!job->settings.no_light &&
        !(nrm_check_lighting(job->call, lighting) && nrm_check_density(job))) {
        return false;
    }
    return divide(job) && light_and_group(job, lighting) && order_faces(job) && place_faces(job) &&
           list_lightmaps(job);
}

static void compile(io_call *call, void *context) {
    const request *asked = context;
    if (!asked->model || !asked->compiled) {
        nrm_fail(call, NRM_IO_ERROR_ARGUMENT, "the model or the result is NULL");
        return;
    }
    level_job *job = asked->compiled->storage = calloc(1, sizeof *job);
    if (!job) {
        nrm_fail_memory(call);
        return;
    }
    job->call = call;
    if (nrm_settle_level(call, asked->settings, &job->settings) && take_steps(job, asked->model)) {
        job->call = NULL;
        *asked->compiled =
            (nrm_compiled_level){*nrm_level_of(job->space), job->faces,  job->lightmaps,
                                 job->pages.count,          job->report, job};
    } else {
        nrm_compiled_level_release(asked->compiled);
    }
}

nrm_io_status nrm_level_compile(const nrm_model *model, const nrm_level_settings *settings,
                                const nrm_io_options *options, nrm_compiled_level *compiled,
                                nrm_io_error *error) {
    if (compiled) {
        *compiled = (nrm_compiled_level){0};
    }
    const char *name = settings && settings->name ? settings->name : "level";
    return nrm_run_call(compile, &(request){model, settings, compiled}, name, options, error);
}

void nrm_compiled_level_release(nrm_compiled_level *compiled) {
    level_job *job = compiled ? compiled->storage : NULL;
    if (job) {
        nrm_release_mapped(&job->mapped);
        nrm_release_looks(job);
        nrm_free_space(job->space);
        void *const owned[] = {job->points.items, job->pieces.items, job->charts.items,
                               job->pages.items,  job->illuminance,  job->shown,
                               job->order,        job->faces,        job->lightmaps,
                               job->upright};
        for (size_t i = 0; i < COUNT_OF(owned); i++) {
            free(owned[i]);
        }
        free(job);
        *compiled = (nrm_compiled_level){0};
    }
}
