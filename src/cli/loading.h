/* Reading a mesh, and fitting the settings to it. */
#ifndef NORMALIS_CLI_LOADING_H
#define NORMALIS_CLI_LOADING_H

#include "cli.h"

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
