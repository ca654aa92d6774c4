/* What the commands share: their settings, their messages and a clock. */
#ifndef NORMALIS_CLI_H
#define NORMALIS_CLI_H

#include "messages.h"
#include "src/support/clock.h"

#include <normalis/io.h>
#include <normalis/surface.h>

typedef struct settings {
    const char *input; /* or NULL */
    const char *output;
    nrm_options normals;
    nrm_io_options writing;
    nrm_sharing sharing;
    bool keep_edges; /* no shading was asked for, so the file's own hard edges count */
    bool across_parts, orient, flip, json;
    bool with_materials; /* with_surface reads them too */
    const void *context; /* whatever else a command passes through with_surface */
    int frames;
    double started;    /* by seconds_now */
    size_t part_count; /* with sharing.welding.parts, which fit_settings fills in */
} settings;

#endif
