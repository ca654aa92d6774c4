/* Baking two surfaces in a test, and reading the result. */
#include "baking.h"

#include <stdio.h>

surface low, high, cage;
nrm_baked baked;
static nrm_io_error error;

void finish_baking(void) {
    nrm_baked_release(&baked);
    release_surface(&low);
    release_surface(&high);
    release_surface(&cage);
    leave_scratch();
}

static void keep_warning(void *context, const char *message) {
    (void)context;
    const size_t used = strlen(warnings);
    (void)snprintf(warnings + used, sizeof warnings - used, "%s\n", message);
}

static nrm_io_status attempt(nrm_bake_settings settings) {
    settings.width = settings.width ? settings.width : 32;
    settings.encoding.bits = settings.encoding.bits ? settings.encoding.bits : 16;
    warnings[0] = '\0';
    nrm_baked_release(&baked);
    return nrm_bake(&low.model, &high.model, &settings, &(nrm_io_options){.warn = keep_warning},
                    &baked, &error);
}

nrm_bake_report bake(nrm_bake_settings settings) {
    cr_assert(attempt(settings) == NRM_IO_OK, "%s", error.message);
    return baked.report;
}

void expect_bake_error(nrm_bake_settings settings, nrm_io_status status, const char *part) {
    cr_expect(attempt(settings) == status, "for '%s': %s", part, error.message);
    expect_part(error.message, part);
    cr_expect(!baked.normals.samples && !baked.storage);
}

nrm_vector normal_at(double u, double v) {
    const nrm_image *map = &baked.normals;
    double normal[3];
    nrm_normal_map_get(map, (nrm_map_encoding){0}, (size_t)(u * (double)map->width),
                       (size_t)((1 - v) * (double)map->height), normal);
    return nrm_get_xyz(normal, 0);
}
