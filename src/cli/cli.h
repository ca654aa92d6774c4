/* What the commands share: their settings, their exit statuses, and loading a mesh. */
#ifndef NORMALIS_CLI_H
#define NORMALIS_CLI_H

#include "src/support/clock.h"

#include <normalis/io.h>
#include <normalis/surface.h>

#include <stdio.h>

enum { EXIT_USAGE = 2, EXIT_FAULTS = 3 };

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

/* Prints one line, in which no control character survives. */
__attribute__((format(printf, 2, 3))) void print_line(FILE *stream, const char *format, ...);

/* Prints one line on standard error, and returns `status`. */
__attribute__((format(printf, 2, 3))) int complain(int status, const char *format, ...);

/* Reports why a call of the core library failed on the mesh called `name`. */
int complain_of_status(const char *name, nrm_status status, const nrm_report *report);

/* Warnings wait until the command has succeeded, so that a failure is one line. */
void hold_warning(void *context, const char *message);
__attribute__((format(printf, 1, 2))) void warn(const char *format, ...);
void print_warnings(void);

/* For any call on files: it holds warnings, shows progress, and heeds interruptions. */
nrm_io_options file_options(void);

/* Sets what the user may choose in those options. */
void choose_file_options(bool outside_paths, const nrm_options *computing);

/* Complains if the model has no faces. */
bool has_surface(const char *path, const nrm_model *model);

/* The settings for one model. A `seamed` one is always welded. Then, or
 * if the work `welds`, they know the model's parts, which the caller frees. */
nrm_status fit_settings(const settings *chosen, const nrm_model *model, bool welds,
                        settings *fitted);

/* Reads a model that has faces, or complains. */
bool load_surface(const char *path, nrm_model *model);

/* Runs `work` on the input, with settings that are fitted to it. */
int with_surface(const settings *chosen, bool welds,
                 int (*work)(const settings *, const nrm_model *));

#endif
