/* Reading a mesh, and fitting the settings to it. */
#include "loading.h"
#include "progress.h"
#include "saving.h"
#include "src/io/runs.h"

#include <stdlib.h>

static nrm_io_options chosen_for_files = {
    .warn = hold_warning, .cancelled = interrupted, .progress = show_progress};

void choose_file_options(bool outside_paths, const nrm_options *computing) {
    chosen_for_files.outside_paths = outside_paths;
    chosen_for_files.computing = *computing;
}

nrm_io_options file_options(void) {
    return chosen_for_files;
}

bool has_surface(const char *path, const nrm_model *model) {
    if (model->mesh.face_count == 0) {
        complain(EXIT_FAILURE, "%s: the file has %zu vertices and no faces; normals need a surface",
                 path, model->mesh.vertex_count);
    }
    return model->mesh.face_count;
}

static bool read_surface(const char *path, bool with_materials, nrm_model *model) {
    nrm_io_options options = file_options();
    options.with_materials = with_materials;
    nrm_io_error error;
    if (nrm_model_read(path, &options, model, &error) != NRM_IO_OK) {
        complain(EXIT_FAILURE, "%s", error.message);
        return false;
    }
    if (!has_surface(path, model)) {
        nrm_model_release(model);
        return false;
    }
    return true;
}

bool load_surface(const char *path, nrm_model *model) {
    return read_surface(path, false, model);
}

nrm_status fit_settings(const settings *chosen, const nrm_model *model, bool welds,
                        settings *fitted) {
    *fitted = *chosen;
    fitted->sharing.weld |= model->seamed;
    uint32_t *parts = NULL;
    const nrm_status status = (welds || model->seamed) && !chosen->across_parts
                                  ? find_parts(model, &parts, &fitted->part_count)
                                  : NRM_OK;
    fitted->sharing.welding.parts = parts;
    return status;
}

int with_surface(const settings *chosen, bool welds,
                 int (*work)(const settings *, const nrm_model *)) {
    nrm_model model;
    if (!read_surface(chosen->input, chosen->with_materials, &model)) {
        return EXIT_FAILURE;
    }
    settings fitted;
    const nrm_status found = fit_settings(chosen, &model, welds, &fitted);
    const int status = found == NRM_OK ? work(&fitted, &model)
                                       : complain_of_status(chosen->input, found, &(nrm_report){0});
    free((void *)fitted.sharing.welding.parts);
    nrm_model_release(&model);
    return status;
}
