/* The two outputs that are text. */
#ifndef NORMALIS_VIEW_OUTPUTS_H
#define NORMALIS_VIEW_OUTPUTS_H

#include "src/io/output.h"
#include "src/raster/camera.h"

#include <normalis/level.h>

/* A drawing as the page lists it. Its words are written as they are. */
typedef struct page_mode {
    const char *name, *label, *legend;
    drawing shown;
} page_mode;

typedef struct page {
    const char *title;
    const page_mode *modes; /* at least one, and all of one scene */
    size_t mode_count;
    const char *opening_mode; /* its name */
    camera view;
    bool flying; /* at first, a drag turns the camera about its eye */

    const nrm_level *level; /* or NULL */
    camera inside;
    bool unculled;
} page;

void nrm_save_page(io_call *call, const page *contents);

/* As OBJ, with a colour on each vertex. */
void nrm_save_lines(io_call *call, const drawing *shown);

#endif
