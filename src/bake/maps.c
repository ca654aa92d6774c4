/* Filling the maps: a texel is the mean of its rays that land, and the rest is padding. */
#include "project.h"
#include "src/image/padding.h"

#include <stdatomic.h>
#include <stdlib.h>

typedef struct painter {
    const bake_job *job;
    nrm_baked *baked;
    uint8_t *visited;
    float *heights; /* for each texel, as shares of the job's distance; or NULL */
    atomic_size_t rays, missed, backward;
} painter;

/* Neighbouring samples mostly share a triangle. */
typedef struct corner_cache {
    uint32_t triangle;
    nrm_frame_corner corners[3];
} corner_cache;

/* The samples of a texel that share a triangle share a frame too, which is that at their mean. */
typedef struct patch {
    uint32_t triangle;
    size_t count;
    nrm_vector normal, weights; /* sums */
} patch;

/* It keeps the length of the patch's sum, by which the patch counts in its texel. */
static nrm_vector to_map_space(const bake_job *job, const patch *part, corner_cache *cache) {
    if (job->settings.object_space || !part->count) {
        return part->normal;
    }
    if (cache->triangle != part->triangle) {
        cache->triangle = part->triangle;
        nrm_mapped_corners(job->low, part->triangle, cache->corners);
    }
    double xyz[3];
    nrm_set_xyz(xyz, 0, nrm_divide(part->weights, (double)part->count));
    const nrm_tangent_frame frame =
        nrm_tangent_frame_at(cache->corners, xyz, job->settings.convention);
    nrm_set_xyz(xyz, 0, part->normal);
    (void)nrm_normal_to_tangent_space(&frame, xyz, xyz);
    return nrm_scale(nrm_get_xyz(xyz, 0), nrm_length(part->normal));
}

/* Whether two triangles have different frames at a corner that they share in the map. */
static bool frames_differ(const mapped_model *low, size_t a, size_t b) {
    const nrm_attribute *uvs = &low->model.uvs;
    for (size_t pair = 0; a != b && pair < 9; pair++) {
        const size_t corners[2] = {3 * a + pair / 3, 3 * b + pair % 3};
        const double *first =
            uvs->values + 2 * (size_t)nrm_vector_at(&low->model.mesh, uvs, corners[0]);
        const double *second =
            uvs->values + 2 * (size_t)nrm_vector_at(&low->model.mesh, uvs, corners[1]);
        if (first[0] != second[0] || first[1] != second[1]) {
            continue;
        }
        const double *tangents[2] = {low->tangents + 4 * corners[0],
                                     low->tangents + 4 * corners[1]};
        if (nrm_dot(mapped_normal(low, corners[0]), mapped_normal(low, corners[1])) < SAME_COSINE ||
            nrm_dot(nrm_get_xyz(tangents[0], 0), nrm_get_xyz(tangents[1], 0)) < SAME_COSINE ||
            tangents[0][3] != tangents[1][3]) {
            return true;
        }
    }
    return false;
}

/* A mean across a jump in the frame would suit neither side, so the texel's centre chooses one. */
static void paint_texel(const painter *work, const texel_sample *samples, const landing *landings,
                        size_t count, corner_cache *cache) {
    const bake_job *job = work->job;
    nrm_vector sum = {0};
    double height = 0;
    size_t found = 0;
    for (size_t i = 0; i < count;) {
        patch part = {.triangle = samples[i].triangle};
        for (; i < count && samples[i].triangle == part.triangle; i++) {
            if (landings[i].found) {
                height += landings[i].height;
                part.normal = nrm_add(part.normal, landings[i].normal);
                part.weights = nrm_add(part.weights, nrm_get_xyz(samples[i].weights, 0));
                part.count++;
            }
        }
        found += part.count;
        if (job->settings.object_space ||
            !frames_differ(job->low, samples->triangle, part.triangle)) {
            sum = nrm_add(sum, to_map_space(job, &part, cache));
        }
    }
    if (nrm_dot(sum, sum) == 0) {
        sum = job->settings.object_space
                  ? mapped_normal_at(job->low, samples->triangle, samples->weights)
                  : (nrm_vector){0, 0, 1};
    }
    double normal[3];
    nrm_set_xyz(normal, 0, nrm_direction(sum));
    nrm_normal_map_set(&work->baked->normals, job->settings.encoding, samples->x, samples->y,
                       normal);
    if (work->heights && found) {
        work->heights[samples->y * job->settings.width + samples->x] =
            (float)(height / (double)found / job->distance);
    }
}

static void paint_batch(void *context, const texel_sample *samples, size_t count) {
    painter *work = context;
    landing landings[TEXEL_BATCH_SIZE];
    nrm_project(work->job, samples, count, landings);
    corner_cache cache = {.triangle = NRM_NO_INDEX};
    size_t missed = 0;
    size_t backward = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        for (; end < count && samples[end].x == samples[first].x &&
               samples[end].y == samples[first].y;
             end++) {
            missed += !landings[end].found;
            backward += !landings[end].found && landings[end].met_back;
        }
        paint_texel(work, samples + first, landings + first, end - first, &cache);
    }
    work->rays += count;
    work->missed += missed;
    work->backward += backward;
}

/* Up to three digits, which a user can type into another program. */
static double rounded_up(double value) {
    const double unit = pow(10, floor(log10(value)) - 2);
    return ceil(value / unit) * unit;
}

static void paint_displacement(const painter *work) {
    const bake_job *job = work->job;
    const nrm_image *map = &work->baked->displacement;
    nrm_bake_report *report = &work->baked->report;
    const size_t count = map->width * map->height;
    double range = job->settings.displacement_range;
    if (range == 0) {
        double greatest = 0;
        for (size_t i = 0; i < count; i++) {
            greatest = nrm_larger(greatest, fabsf(work->heights[i]));
        }
        range = rounded_up(nrm_larger(greatest * job->distance, job->clearance));
    }
    report->displacement_range = range;
    for (size_t i = 0; i < count; i++) {
        const double share = work->heights[i] * job->distance / range;
        report->clipped_texels += fabs(share) > 1 + 1e-6;
        ((uint16_t *)map->samples)[i] = (uint16_t)nrm_image_quantize(map, 0.5 + 0.5 * share);
    }
}

static texel_layer layer_of(const nrm_image *image) {
    return (texel_layer){image->samples, image->channels * image->bits / 8};
}

/* What padding does not reach leaves the shading as it is. */
static void paint_background(const painter *work) {
    const nrm_image *map = &work->baked->normals;
    nrm_map_encoding encoding = work->job->settings.encoding;
    encoding.dither = false;
    for (size_t y = 0; y < map->height; y++) {
        for (size_t x = 0; x < map->width; x++) {
            if (!work->visited[y * map->width + x]) {
                nrm_normal_map_set(map, encoding, x, y, (const double[]){0, 0, 1});
            }
        }
    }
}

static bool pad(const painter *work) {
    const nrm_bake_settings *settings = &work->job->settings;
    if (settings->padding != 0) {
        paint_background(work);
    }
    const texel_layer layers[] = {layer_of(&work->baked->normals),
                                  layer_of(&work->baked->displacement)};
    const texel_padding padding = {.width = settings->width,
                                   .height = settings->height,
                                   .filled = work->visited,
                                   .reach =
                                       settings->padding ? (size_t)settings->padding : SIZE_MAX,
                                   .layers = layers,
                                   .layer_count = work->heights ? 2 : 1};
    return settings->padding == NRM_BAKE_NO_PADDING || nrm_pad_texels(work->job->call, &padding);
}

static bool paint(painter *work) {
    const nrm_bake_settings *settings = &work->job->settings;
    const texel_walk walk = {.model = &work->job->layout,
                             .width = settings->width,
                             .height = settings->height,
                             .side_samples = settings->samples,
                             .conservative = true,
                             .visit = paint_batch,
                             .context = work,
                             .visited = work->visited,
                             .stage = "Baking"};
    texel_counts counts;
    if (!nrm_walk_texels(about(work->job, settings->low_name), &walk, &counts)) {
        return false;
    }
    work->baked->report = (nrm_bake_report){.texels = counts.visited,
                                            .rays = work->rays,
                                            .missed_rays = work->missed,
                                            .backward_rays = work->backward,
                                            .shared_texels = counts.shared,
                                            .overlapping_texels = counts.overlapping,
                                            .mirrored_texels = counts.mirrored,
                                            .offset_texels = counts.offset,
                                            .matched_parts = work->job->set_count,
                                            .computed_normals = work->job->low->computed_normals,
                                            .distance = work->job->distance};
    if (work->heights) {
        paint_displacement(work);
    }
    return pad(work);
}

bool nrm_paint_maps(const bake_job *job, nrm_baked *baked) {
    const nrm_bake_settings *settings = &job->settings;
    const size_t width = settings->width;
    const size_t height = settings->height;
    painter work = {.job = job, .baked = baked, .visited = malloc(width * height)};
    bool ready = work.visited && nrm_normal_map_create(width, height, settings->encoding,
                                                       &baked->normals, NULL) == NRM_IO_OK;
    if (ready && settings->displacement) {
        work.heights = calloc(width * height, sizeof *work.heights);
        ready = work.heights &&
                nrm_image_create(width, height, 1, 16, &baked->displacement, NULL) == NRM_IO_OK;
    }
    const bool painted = ready ? paint(&work) : nrm_fail_memory(job->call);
    free(work.visited);
    free(work.heights);
    return painted;
}
