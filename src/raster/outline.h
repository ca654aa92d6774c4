/* From a drawing's triangles and lines to convex polygons on the screen, cut to what is in view. */
#ifndef NORMALIS_RASTER_OUTLINE_H
#define NORMALIS_RASTER_OUTLINE_H

#include "camera.h"
#include "cover.h"

/* A line's depth is moved by this many of its widths, which clears a slope of nearly 80 degrees. */
#define LINE_LIFT 2.5

/* Each of five planes adds at most one corner to a quad; rounding may add as many again. */
enum { MOST_CORNERS = 16 };

enum { TRANSFER_STEPS = 255 };

typedef struct projected_vertex {
    screen_point point; /* if `outside` is 0 */
    uint32_t outside;   /* a bit for each plane that it lies beyond */
} projected_vertex;

/* Some of a pixel's samples: how many, and their centre from the pixel's corner. */
typedef struct sample_subset {
    float count, x, y;
} sample_subset;

/* A drawing as a camera sees it. Its primitives are the scene's triangles, and then its lines. */
typedef struct projection {
    drawing shown;
    camera view;
    camera_axes axes;
    nrm_vector eye;
    double focal_length; /* in pixels */
    projected_vertex *vertices;
    sample_subset subsets[1 << SAMPLE_COUNT]; /* by a bit for each sample */
    /* To be interpolated, since a power for each sample would take longer than all else. */
    float to_linear[TRANSFER_STEPS + 2], root_to_srgb[TRANSFER_STEPS + 2];
} projection;

/* Leaves the vertices to be allocated, and then projected. */
projection nrm_projection(const drawing *shown, const camera *view);
void nrm_project_vertices(const projection *seen, size_t begin, size_t end);

size_t nrm_clipped_outline(const projection *seen, size_t primitive,
                           screen_point corners[MOST_CORNERS]);

/* Returns the number of corners, which is below 3 if nothing shows. */
static inline size_t outline_of(const projection *seen, size_t primitive,
                                screen_point corners[MOST_CORNERS]) {
    if (primitive < seen->shown.scene->triangle_count) {
        uint32_t any = 0;
        uint32_t all = UINT32_MAX;
        for (size_t i = 0; i < 3; i++) {
            const projected_vertex *vertex =
                &seen->vertices[seen->shown.scene->indices[3 * primitive + i]];
            corners[i] = vertex->point;
            any |= vertex->outside;
            all &= vertex->outside;
        }
        if (all || !any) {
            return all ? 0 : 3;
        }
    }
    return nrm_clipped_outline(seen, primitive, corners);
}

/* Where a point of the picture lies along a line, from 0 at its root to 1 at its tip. */
double nrm_place_on_line(const projection *seen, const scene_line *line, double x, double y);

#endif
