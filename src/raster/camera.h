/* Where a scene is seen from, in the scene's coordinates. */
#ifndef NORMALIS_RASTER_CAMERA_H
#define NORMALIS_RASTER_CAMERA_H

#include "scene.h"

typedef struct camera_axes {
    nrm_vector right, up, back;
} camera_axes;

static inline nrm_vector along_axes(const camera_axes *axes, nrm_vector a) {
    return (nrm_vector){nrm_dot(a, axes->right), nrm_dot(a, axes->up), nrm_dot(a, axes->back)};
}

typedef struct camera {
    size_t width, height;      /* of the picture */
    camera_axes level;         /* the axes when both angles are zero */
    double azimuth, elevation; /* in radians */
    nrm_vector target;
    double distance; /* from the target to the eye */
    /* The tangent of half the vertical field of view. An orthographic picture is as high as a
     * perspective one is at the target. */
    double slope;
    bool orthographic;
    double near; /* what lies less far in front of the eye is cut away */
} camera;

/* The picture's axes, at the camera's angles. */
camera_axes nrm_camera_axes(const camera *view);

/* Sets the angles, the target and the distance. The two points must differ. */
void nrm_camera_place(camera *view, nrm_vector eye, nrm_vector target);

/* Sets the target and the distance so that the drawing fills the picture, within a margin. */
void nrm_camera_frame(camera *view, const drawing *shown);

#endif
