/* From physical units to the 8-bit sRGB of an atlas. The mapping is linear up to white, so that it
 * can be undone. */
#include "stage.h"

enum { MOST_READINGS = 1 << 15 };

typedef double lumel_meter(const lumel *own, color illuminance);

static color luminance_at(const lumel *own, color illuminance) {
    return color_plus(reflected(own->albedo, illuminance), own->emission, 1);
}

/* Emitters may burn out, as lamps do in a photograph. */
static double meter_surfaces(const lumel *own, color illuminance) {
    return brightest_of(own->emission) > 0 ? 0 : brightest_of(luminance_at(own, illuminance));
}

static double meter_all(const lumel *own, color illuminance) {
    return brightest_of(luminance_at(own, illuminance));
}

static double meter_illuminance(const lumel *own, color illuminance) {
    (void)own;
    return brightest_of(illuminance);
}

/* Of the readings that are not black: those that half, 95% and 99.5% are below. */
typedef struct levels {
    double middle, high, highest;
} levels;

static levels measure(const stage *set, lumel_meter *meter, ranked *readings) {
    size_t count = 0;
    for (size_t i = 0; i < set->count; i += set->count / MOST_READINGS + 1) {
        const lumel *own = &set->lumels[i];
        readings[count].keys[0] = meter(own, set->job->illuminance[own->texel]);
        count += own->state != BURIED && readings[count].keys[0] > 1e-30;
    }
    nrm_sort_ranked(readings, count);
    return count ? (levels){readings[count / 2].keys[0], readings[count * 95 / 100].keys[0],
                            readings[count * 995 / 1000].keys[0]}
                 : (levels){0, 0, 0};
}

/* Hardly anything burns out, unless that would leave half the level darker than mid grey. */
static double choose_exposure(const stage *set, ranked *readings) {
    levels found = measure(set, meter_surfaces, readings);
    found = found.high > 0 ? found : measure(set, meter_all, readings);
    if (found.high == 0) {
        nrm_warn(set->job->call, "the level is black: no light reaches a face that reflects it; "
                                 "check that the lights are in the air, in front of the faces");
        return 1;
    }
    return nrm_rounded(fmin(fmax(0.8 / found.highest, 0.18 / found.middle), 0.8 / found.high));
}

static uint8_t encoded(double value) {
    return (uint8_t)(255 * nrm_linear_to_srgb(fmin(fmax(value, 0), 1)) + 0.5);
}

bool nrm_expose(const stage *set) {
    level_job *job = set->job;
    nrm_level_report *report = &job->report;
    ranked *readings = allocate(job, MOST_READINGS, sizeof *readings);
    job->shown = allocate(job, job->texel_count, 3);
    if (!readings || !job->shown) {
        free(readings);
        return false;
    }
    const bool baked = job->settings.form == NRM_LEVEL_UNLIT;
    report->exposure =
        job->settings.exposure > 0 ? job->settings.exposure : choose_exposure(set, readings);
    /* A dark material can show more light than a white one, so a lightmap needs room above. */
    report->scale =
        baked ? 1 / report->exposure
              : fmax(NRM_PI / report->exposure, measure(set, meter_illuminance, readings).highest);
    free(readings);
    for (size_t texel = 0; texel < job->texel_count; texel++) {
        if (set->owners[texel] != NRM_NO_INDEX) {
            const color light = job->illuminance[texel];
            const color value =
                baked ? luminance_at(&set->lumels[set->owners[texel]], light) : light;
            job->shown[3 * texel] = encoded(value.r / report->scale);
            job->shown[3 * texel + 1] = encoded(value.g / report->scale);
            job->shown[3 * texel + 2] = encoded(value.b / report->scale);
        }
    }
    return true;
}
