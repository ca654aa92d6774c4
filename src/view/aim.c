/* The camera's defaults, and its checks. */
#include "aim.h"
#include "indoors.h"

static const camera_axes level_axes[] = {
    [NRM_UP_X] = {{0, 1, 0}, {1, 0, 0}, {0, 0, -1}},
    [NRM_UP_Y] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
    [NRM_UP_Z] = {{1, 0, 0}, {0, 0, 1}, {0, -1, 0}},
};

static const double degree = NRM_PI / 180;

/* In the scene's units. From further away, floats would no longer tell its depths apart. */
static const double furthest = 1e4;

const char *nrm_camera_fault(const nrm_camera *asked) {
    const double field = asked->field_of_view;
    if ((unsigned)asked->placement > NRM_PLACE_INSIDE || (unsigned)asked->up > NRM_UP_Z) {
        return "the camera's placement or up axis is unknown";
    }
    if (field != 0 && !(field >= 1 && field <= 170)) {
        return "the field of view must be from 1 to 170 degrees";
    }
    if (!isfinite(asked->azimuth) || !(fabs(asked->elevation) <= 90)) {
        return "the azimuth must be finite, and the elevation from -90 to 90 degrees";
    }
    if (!nrm_is_finite(nrm_get_xyz(asked->eye, 0)) ||
        !nrm_is_finite(nrm_get_xyz(asked->target, 0))) {
        return "the eye and the target must be finite";
    }
    return NULL;
}

static bool place_eye(io_call *call, const nrm_camera *asked, const scene *world, camera *result) {
    const nrm_vector eye = scene_point(world, nrm_get_xyz(asked->eye, 0));
    const nrm_vector target = asked->placement == NRM_PLACE_EYE
                                  ? (nrm_vector){0, 0, 0}
                                  : scene_point(world, nrm_get_xyz(asked->target, 0));
    if (!(nrm_length(eye) < furthest && nrm_length(target) < furthest)) {
        return nrm_fail(call, NRM_IO_ERROR_ARGUMENT,
                        "the eye or the target is too far from the mesh, which is %g across and "
                        "has its centre at %.9g,%.9g,%.9g",
                        2 * world->scale, world->origin.x, world->origin.y, world->origin.z);
    }
    if (nrm_length(nrm_sub(eye, target)) < 1e-9) {
        return nrm_fail(
            call, NRM_IO_ERROR_ARGUMENT,
            "the eye is at the target, so it looks in no direction; give another target");
    }
    nrm_camera_place(result, eye, target);
    return true;
}

bool nrm_aim(io_call *call, const nrm_view_options *view, const drawing *shown, camera *result) {
    const nrm_camera *asked = &view->camera;
    const bool has_eye = asked->placement >= NRM_PLACE_EYE;
    const bool has_angles = asked->placement == NRM_PLACE_ORBIT;
    const double field = asked->field_of_view != 0 ? asked->field_of_view : has_eye ? 60 : 30;
    *result = (camera){.width = view->width,
                       .height = view->height,
                       .level = level_axes[asked->up],
                       .azimuth = (has_angles ? fmod(asked->azimuth, 360) : 30) * degree,
                       .elevation = (has_angles    ? asked->elevation
                                     : view->level ? 50
                                                   : 20) *
                                    degree,
                       .slope = tan(field / 2 * degree),
                       .orthographic = asked->orthographic};
    if (asked->placement == NRM_PLACE_INSIDE) {
        nrm_place_indoors(view->level, shown->scene, result);
        return true;
    }
    if (has_eye) {
        return place_eye(call, asked, shown->scene, result);
    }
    nrm_camera_frame(result, shown);
    return true;
}
