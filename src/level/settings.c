/* What a level's settings and lights may be. */
#include "job.h"

static bool within(double value, double least, double most) {
    return value >= least && value <= most;
}

static bool is_color(const double rgb[3], double most) {
    return within(rgb[0], 0, most) && within(rgb[1], 0, most) && within(rgb[2], 0, most);
}

/* Why no light can have these values, or NULL. */
static const char *light_fault(const nrm_light *light) {
    if ((unsigned)light->type > NRM_LIGHT_SUN) {
        return "its type is not known";
    }
    if (light->type != NRM_LIGHT_SUN && !nrm_is_finite(nrm_get_xyz(light->position, 0))) {
        return "its position is not finite";
    }
    if (light->type != NRM_LIGHT_POINT &&
        nrm_length(nrm_direction(nrm_get_xyz(light->direction, 0))) == 0) {
        return "its direction has no length";
    }
    if (!is_color(light->color, 1 + 1e-3)) {
        return "its color must be three numbers from 0 to 1";
    }
    if (!within(light->intensity, 0, BRIGHTEST)) {
        return "its intensity must be from 0 to 1e12";
    }
    if (!(light->range >= 0)) {
        return "its range must not be negative";
    }
    return light->type != NRM_LIGHT_SPOT || (within(light->inner_cone, 0, light->outer_cone) &&
                                             within(light->outer_cone, 1e-9, NRM_PI / 2 + 1e-3))
               ? NULL
               : "its cone angles must be in radians, with 0 <= inner <= outer <= pi / 2";
}

bool nrm_check_lighting(io_call *call, const nrm_lighting *lighting) {
    if (lighting->light_count > NRM_LEVEL_MAX_LIGHTS) {
        return nrm_fail(call, NRM_IO_ERROR_CONTENT,
                        "there are %zu lights, and a level has at most %d; use emissive faces for "
                        "the small ones",
                        lighting->light_count, NRM_LEVEL_MAX_LIGHTS);
    }
    if (lighting->light_count && !lighting->lights) {
        return nrm_fail(call, NRM_IO_ERROR_ARGUMENT, "the lights are NULL");
    }
    for (size_t i = 0; i < lighting->light_count; i++) {
        const char *fault = light_fault(&lighting->lights[i]);
        if (fault) {
            return nrm_fail(call, NRM_IO_ERROR_CONTENT, "lights[%zu]: %s", i, fault);
        }
    }
    return (is_color(lighting->ambient, BRIGHTEST) && is_color(lighting->sky, BRIGHTEST)) ||
           nrm_fail(call, NRM_IO_ERROR_CONTENT, "ambient and sky must be from 0 to 1e12");
}

static const char *fault_in(const nrm_level_settings *chosen) {
    if (!within(chosen->page_size, 16, NRM_LEVEL_MAX_PAGE_SIZE)) {
        return "a page's size must be from 16 to 8192 texels";
    }
    if (chosen->least_chart < 2 || chosen->greatest_chart < 4 ||
        chosen->least_chart > chosen->greatest_chart) {
        return "a chart's least size must be 2 or more, and its greatest 4 or more and no less";
    }
    if (chosen->greatest_chart > chosen->page_size - 2 * GUTTER) {
        return "the greatest chart must be at least 2 texels smaller than a page";
    }
    if (chosen->samples > NRM_LEVEL_MAX_SAMPLES) {
        return "a texel has at most 65536 samples";
    }
    if (!within(chosen->bounces, NRM_LEVEL_NO_BOUNCES, NRM_LEVEL_MAX_BOUNCES)) {
        return "light bounces at most 1000 times";
    }
    if ((chosen->density != 0 && !within(chosen->density, 1e-15, 1e15)) ||
        (chosen->exposure != 0 && !within(chosen->exposure, 1e-30, 1e30))) {
        return "the density must be from 1e-15 to 1e15, and the exposure from 1e-30 to 1e30";
    }
    return (unsigned)chosen->form > NRM_LEVEL_LIGHTMAP ? "the form is not known" : NULL;
}

bool nrm_settle_level(io_call *call, const nrm_level_settings *given, nrm_level_settings *settled) {
    *settled = given ? *given : (nrm_level_settings){0};
    settled->detail = settled->detail ? settled->detail : "detail";
    settled->page_size = settled->page_size ? settled->page_size : 2048;
    settled->least_chart = settled->least_chart ? settled->least_chart : 2;
    if (!settled->greatest_chart) {
        const unsigned room = settled->page_size - 2 * GUTTER;
        settled->greatest_chart = room < 512 ? room : 512;
    }
    const char *fault = fault_in(settled);
    return fault ? nrm_fail(call, NRM_IO_ERROR_ARGUMENT, "%s", fault)
                 : nrm_check_pattern(call, settled->detail);
}
