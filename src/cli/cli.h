/* What the commands share: their settings, their exit statuses, and loading a mesh. */
#ifndef NORMALIS_CLI_H
#define NORMALIS_CLI_H

#include <normalis/io.h>

#include <stdio.h>

enum { EXIT_USAGE = 2 };

typedef struct settings {
    const char *input; /* or NULL */
    const char *output;
    nrm_options normals;
    nrm_io_options writing;
    int frames;
} settings;

/* Each returns the exit status. */
int run_normals(const settings *chosen);
int run_demo(const settings *chosen);

/* Prints one line on standard error, and returns `status`. */
__attribute__((format(printf, 2, 3))) int complain(int status, const char *format, ...);

/* Reports why a call of the core library failed on the mesh called `name`. */
int complain_of_status(const char *name, nrm_status status, const nrm_report *report);

/* Warnings wait until the command has succeeded, so that a failure is one line. */
void hold_warning(void *context, const char *message);
void print_warnings(void);

/* Reads a model that has faces, or complains. */
bool load_surface(const char *path, nrm_model *model);

double seconds_now(void);

#endif
