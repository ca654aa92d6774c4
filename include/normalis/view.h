/* Normalis: looking at a model's normals, as a picture, a web page or lines for another viewer.
 * docs/viewer.md describes the modes.
 *
 * Calls need no GPU or display, print nothing, and are safe from many threads at once. A model is
 * shown as its mesh is wound: `reversed` is not read. */
#ifndef NORMALIS_VIEW_H
#define NORMALIS_VIEW_H

#include <normalis/level.h>
#include <normalis/normal_map.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum nrm_view_mode {
    /* The first that applies: For a file of lines, NRM_VIEW_LEAK if there is a leak,
     * NRM_VIEW_PORTALS of another level and NRM_VIEW_VERTEX_LINES of anything else.
     * NRM_VIEW_NORMAL_MAP if the options give a map. NRM_VIEW_COLORS for a level, or a material
     * that is unlit or has a lightmap. NRM_VIEW_LIT. */
    NRM_VIEW_AUTO = 0,
    NRM_VIEW_LIT,          /* ambient, diffuse and specular light, on the vertex normals */
    NRM_VIEW_FLAT,         /* the same, on each triangle's own normal */
    NRM_VIEW_NORMALS,      /* n * 0.5 + 0.5 as the colour */
    NRM_VIEW_VERTEX_LINES, /* from each vertex along its normals: green roots, red tips */
    NRM_VIEW_MEAN_LINES,   /* from each face's centroid along the mean of its vertex normals */
    NRM_VIEW_FACE_LINES,   /* from each face's centroid along its cross product */
    NRM_VIEW_TANGENTS,     /* tangents red, bitangents green and normals blue; needs UVs */
    NRM_VIEW_FAULTS,       /* back faces magenta, bad normals yellow */
    NRM_VIEW_NORMAL_MAP,   /* lit through a normal map; needs UVs */
    NRM_VIEW_COLORS,       /* materials, with their textures and lightmaps, and vertex colours */
    NRM_VIEW_LEAVES,       /* the edges of each of a level's leaves, in a colour of its own */
    NRM_VIEW_PORTALS,      /* the outline of each of a level's portals */
    NRM_VIEW_LEAK /* the colours, and over them a level's leak: green indoors, red outside */
} nrm_view_mode;

typedef enum nrm_placement {
    NRM_PLACE_AUTO = 0, /* an orbit at an azimuth of 30 and an elevation of 20; 50 for a level */
    NRM_PLACE_ORBIT,    /* at the angles, and as near as shows everything */
    NRM_PLACE_EYE,      /* at `eye`, towards the centre of the model's box */
    NRM_PLACE_EYE_AND_TARGET,
    NRM_PLACE_INSIDE /* where a level's view is wide, or else in the middle of the model */
} nrm_placement;

/* Angles are in degrees, and points in the model's coordinates. */
typedef struct nrm_camera {
    nrm_placement placement;
    /* At (0, 0) the eye is on +z when y is up, on -y when z is up, and on -z when x is up. Azimuth
     * carries it to its right, and elevation, from -90 to 90, upward. */
    double azimuth, elevation;
    double eye[3], target[3];
    nrm_up_axis up;       /* NRM_UP_AUTO is z for a model that is `cad`, and otherwise y */
    double field_of_view; /* from top to bottom, from 1 to 170; 0 means 30, or 60 with an eye */
    bool orthographic;    /* with an eye, the picture is as high as that field is at the target */
} nrm_camera;

#define NRM_VIEW_ALL_LINES SIZE_MAX

/* Zeroed options, or NULL, give the defaults. */
typedef struct nrm_view_options {
    nrm_view_mode mode;   /* a page has them all, and opens in this one */
    size_t width, height; /* 0 means 1024. A page keeps at least this picture's frame in view. */
    nrm_camera camera;

    double line_length; /* in the model's units; 0 suits it to the spacing of the lines */
    size_t most_lines;  /* a mode with more is thinned evenly over the surface; 0 means 4000 */

    const nrm_image *normal_map; /* for all faces; NULL uses each material's own */
    nrm_map_encoding map_encoding;
    bool object_space; /* of `normal_map`; otherwise it is in tangent space */

    /* What nrm_level_load found in the file that the model was read from, or NULL. From a leaf,
     * only the groups that it may see are drawn; from outside, only the fronts of faces. */
    const nrm_level *level;
    bool unculled; /* draw every group from a leaf too */

    /* For corners that have no stored normal. While `values` is NULL, nrm_normals gives them; but
     * if there is a normal map, they are those that nrm_bake takes for such a model. */
    nrm_attribute computed_normals;
    const char *title; /* what the page and messages call the model, or NULL */
} nrm_view_options;

typedef struct nrm_view_report {
    nrm_view_mode mode; /* never NRM_VIEW_AUTO */
    size_t triangles;
    size_t lines, unthinned_lines; /* of that mode */
    double line_length;            /* 0 for a level's lines, which have their own */
    uint32_t leaf;                 /* that holds a picture's eye, or NRM_LEVEL_OUTSIDE */
    size_t culled_triangles;       /* which that leaf cannot see */
} nrm_view_report;

/* ---- Calls. `view`, `options`, `report` and `error` may be NULL. ---- */

/* Draws an 8-bit RGB picture, to be freed with nrm_image_release. Its bytes are the same on any
 * number of threads. After an error *picture is zeroed. */
NRM_API nrm_io_status nrm_view_draw(const nrm_model *model, const nrm_view_options *view,
                                    const nrm_io_options *options, nrm_image *picture,
                                    nrm_view_report *report, nrm_io_error *error);

/* Writes "png", "html" or "obj", by the options' `format` or else the path's extension. A regular
 * file is replaced in one step, and after an error is as it was. */
NRM_API nrm_io_status nrm_view_write(const char *path, const nrm_model *model,
                                     const nrm_view_options *view, const nrm_io_options *options,
                                     nrm_view_report *report, nrm_io_error *error);

/* Whether nrm_view_write accepts all but the model. It touches no file, so a mistake can be found
 * before long work. `wants_materials` may be NULL; it tells whether to read the model with them. */
NRM_API nrm_io_status nrm_view_check(const char *path, const nrm_view_options *view,
                                     const nrm_io_options *options, bool *wants_materials,
                                     nrm_io_error *error);

/* Whether the model has UVs, and a normal map from the options or a material. */
NRM_API bool nrm_view_has_normal_map(const nrm_model *model, const nrm_view_options *view);

#ifdef __cplusplus
}
#endif

#endif
