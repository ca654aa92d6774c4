/* What a point of a piece looks like. */
#include "job.h"
#include "src/io/model.h"

/* Materials that were read from one image share its samples. */
static const nrm_image *decoded_before(const level_job *job, const look *end, const void *bytes) {
    for (const look *other = job->looks; other < end; other++) {
        if (other->material.base_color_texture.bytes == bytes) {
            return &other->base_color;
        }
        if (other->material.emissive_texture.bytes == bytes) {
            return &other->emissive;
        }
    }
    return NULL;
}

static bool decode(const level_job *job, const look *owner, const nrm_texture *texture,
                   nrm_image *image) {
    const nrm_image *known = texture->bytes ? decoded_before(job, owner, texture->bytes) : image;
    if (known) {
        *image = *known;
        return true;
    }
    nrm_io_error error;
    const nrm_io_status status =
        nrm_image_decode(owner->material.name ? owner->material.name : "a material", texture->bytes,
                         texture->size, NULL, image, &error);
    if (status != NRM_IO_OK) {
        nrm_warn(job->call, "the compiler leaves out a texture of %.600s", error.message);
    }
    return status != NRM_IO_ERROR_MEMORY || nrm_fail_memory(job->call);
}

static double least_alpha(const nrm_image *image) {
    unsigned least = UINT16_MAX;
    for (size_t i = 0; image->channels % 2 == 0 && i < image->width * image->height; i++) {
        const unsigned alpha =
            nrm_image_get(image, i % image->width, i / image->width, image->channels - 1);
        least = alpha < least ? alpha : least;
    }
    return least < nrm_image_white(image) ? (double)least / nrm_image_white(image) : 1;
}

bool nrm_decode_looks(level_job *job) {
    bool needed = !job->settings.no_light;
    for (size_t i = 0; i < job->look_count; i++) {
        needed |= job->looks[i].material.alpha_mode != NRM_ALPHA_PLAIN;
    }
    for (look *own = job->looks; needed && own < job->looks + job->look_count; own++) {
        if (!decode(job, own, &own->material.base_color_texture, &own->base_color) ||
            !decode(job, own, &own->material.emissive_texture, &own->emissive)) {
            return false;
        }
        own->cut_out = own->material.alpha_mode != NRM_ALPHA_PLAIN &&
                       opacity_of(&own->material, least_alpha(&own->base_color)) <
                           opacity_of(&own->material, 1);
    }
    return true;
}

void nrm_release_looks(level_job *job) {
    for (size_t i = 0; i < job->look_count; i++) {
        look *own = &job->looks[i];
        if (own->base_color.samples &&
            !decoded_before(job, own, own->material.base_color_texture.bytes)) {
            nrm_image_release(&own->base_color);
        }
        if (own->emissive.samples &&
            !decoded_before(job, own, own->material.emissive_texture.bytes)) {
            nrm_image_release(&own->emissive);
        }
    }
    free(job->looks);
}

/* The weight of a corner of the model's triangle. */
static double source_weight(const piece *part, const double weights[3], size_t corner) {
    return weights[0] * part->weights[0][corner] + weights[1] * part->weights[1][corner] +
           weights[2] * part->weights[2][corner];
}

nrm_vector nrm_normal_on(const level_job *job, const piece *part, const double weights[3]) {
    const double own[3] = {source_weight(part, weights, 0), source_weight(part, weights, 1),
                           source_weight(part, weights, 2)};
    const nrm_vector front = nrm_direction(mapped_normal_at(&job->mapped, part->triangle, own));
    const nrm_vector normal = nrm_scale(front, part->is_back ? -1 : 1);
    return nrm_dot(normal, part->normal) > 0.1 ? normal : part->normal;
}

nrm_vector nrm_normal_at_corner(const level_job *job, const piece *part, size_t corner) {
    return nrm_normal_on(job, part, (double[]){corner == 0, corner == 1, corner == 2});
}

void nrm_uv_on(const level_job *job, const piece *part, const double weights[3], double uv[2]) {
    const nrm_model *model = &job->mapped.model;
    uv[0] = uv[1] = 0;
    for (size_t i = 0; i < 3; i++) {
        const size_t index =
            nrm_vector_at(&model->mesh, &model->uvs, 3 * (size_t)part->triangle + i);
        for (size_t axis = 0; index != NRM_NO_INDEX && axis < 2; axis++) {
            uv[axis] += source_weight(part, weights, i) * model->uvs.values[2 * index + axis];
        }
    }
}

void nrm_tint_on(const level_job *job, const piece *part, const double weights[3], double rgba[4]) {
    const nrm_model *model = &job->mapped.model;
    const double *colors = model->colors ? model->colors : model->face_colors;
    const bool is_bare = part->look == 0;
    rgba[0] = rgba[1] = rgba[2] = rgba[3] = colors ? 0 : 1;
    for (size_t i = 0; colors && i < 3; i++) {
        const size_t index = model->colors
                                 ? vertex_at(&model->mesh, 3 * (size_t)part->triangle + i)
                                 : nrm_triangle_face(&job->mapped.triangles, part->triangle);
        for (size_t channel = 0; channel < 4; channel++) {
            const double stored = colors[4 * index + channel];
            const double value = channel < 3 ? nrm_srgb_to_linear(stored) : stored;
            const double blank = channel < 3 && is_bare ? BLANK_ALBEDO : 1;
            rgba[channel] += source_weight(part, weights, i) * (isnan(value) ? blank : value);
        }
    }
}

static void sample_texture(const level_job *job, const piece *part, const double weights[3],
                           const nrm_texture *texture, const nrm_image *image, double values[4]) {
    double uv[2];
    nrm_uv_on(job, part, weights, uv);
    for (size_t axis = 0; axis < 2; axis++) {
        uv[axis] = uv[axis] * scale_along(texture, axis) + texture->offset[axis];
    }
    nrm_texture_sample(image, uv[0], uv[1], texture->wrap, values);
}

double nrm_opacity_on(const level_job *job, const piece *part, const double weights[3]) {
    const look *own = &job->looks[part->look];
    if (!own->cut_out) {
        return opacity_of(&own->material, 1);
    }
    double values[4];
    sample_texture(job, part, weights, &own->material.base_color_texture, &own->base_color, values);
    return opacity_of(&own->material, values[own->base_color.channels - 1]);
}

static void apply_texture(const level_job *job, const piece *part, const double weights[3],
                          const nrm_texture *texture, const nrm_image *image, double rgb[3]) {
    if (!image->samples) {
        return;
    }
    double values[4];
    sample_texture(job, part, weights, texture, image, values);
    for (size_t channel = 0; channel < 3; channel++) {
        rgb[channel] *= nrm_srgb_to_linear(values[image->channels < 3 ? 0 : channel]);
    }
}

/* NaN becomes 0. */
static float limited(double value, double most) {
    return (float)(value > 0 ? value < most ? value : most : 0);
}

color nrm_albedo_on(const level_job *job, const piece *part, const double weights[3]) {
    const look *own = &job->looks[part->look];
    const double *factor = own->material.base_color;
    double rgba[4];
    nrm_tint_on(job, part, weights, rgba);
    apply_texture(job, part, weights, &own->material.base_color_texture, &own->base_color, rgba);
    return (color){limited(rgba[0] * factor[0], 1), limited(rgba[1] * factor[1], 1),
                   limited(rgba[2] * factor[2], 1)};
}

color nrm_emission_on(const level_job *job, const piece *part, const double weights[3]) {
    const look *own = &job->looks[part->look];
    double rgb[3];
    nrm_set_xyz(rgb, 0,
                nrm_scale(nrm_get_xyz(own->material.emissive, 0), own->material.emissive_strength));
    apply_texture(job, part, weights, &own->material.emissive_texture, &own->emissive, rgb);
    return (color){limited(rgb[0], BRIGHTEST), limited(rgb[1], BRIGHTEST),
                   limited(rgb[2], BRIGHTEST)};
}
