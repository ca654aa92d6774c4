/* `normalis normals`: read a file, compute its vertex normals, and write it again. */
#include "cli.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static volatile sig_atomic_t caught_signal;

static void catch_signal(int number) {
    caught_signal = number;
}

static bool interrupted(void *context) {
    (void)context;
    return caught_signal != 0;
}

/* An interruption takes effect once the writer has removed its temporary file. */
static int save(const settings *chosen, const nrm_model *model) {
    enum { SIGNAL_COUNT = 3 };
    static const int signals[SIGNAL_COUNT] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction previous[SIGNAL_COUNT];
    for (size_t i = 0; i < SIGNAL_COUNT; i++) {
        sigaction(signals[i], NULL, &previous[i]);
        if (previous[i].sa_handler != SIG_IGN) {
            sigaction(signals[i], &(struct sigaction){.sa_handler = catch_signal}, NULL);
        }
    }
    nrm_io_options options = chosen->writing;
    options.warn = hold_warning;
    options.cancelled = interrupted;
    nrm_io_error error;
    const nrm_io_status status = nrm_model_write(chosen->output, model, &options, &error);
    for (size_t i = 0; i < SIGNAL_COUNT; i++) {
        sigaction(signals[i], &previous[i], NULL);
    }
    if (caught_signal) {
        (void)raise(caught_signal);
    }
    return status == NRM_IO_OK ? EXIT_SUCCESS : complain(EXIT_FAILURE, "%s", error.message);
}

/* The summary must not end up inside the mesh. */
static FILE *summary_stream(const char *output) {
    struct stat file;
    struct stat standard;
    const bool same = stat(output, &file) == 0 && fstat(STDOUT_FILENO, &standard) == 0 &&
                      file.st_dev == standard.st_dev && file.st_ino == standard.st_ino;
    return same && !S_ISCHR(file.st_mode) ? stderr : stdout;
}

static int compute_and_save(const settings *chosen, nrm_model *model, double *normals,
                            double started) {
    const nrm_mesh *mesh = &model->mesh;
    nrm_options options = chosen->normals;
    options.fallback[2] = 1; /* other programs divide by a normal's length */
    nrm_report report;
    const double read = seconds_now();
    const nrm_status status = nrm_normals(mesh, nrm_input_f64(model->positions),
                                          nrm_output_f64(normals), &options, &report);
    const double computed = seconds_now();
    if (status != NRM_OK) {
        return complain_of_status(chosen->input, status, &report);
    }
    model->normals = (nrm_attribute){.values = normals, .count = mesh->vertex_count};
    FILE *summary = summary_stream(chosen->output);
    if (save(chosen, model) != EXIT_SUCCESS) {
        return EXIT_FAILURE;
    }
    const double finished = seconds_now();
    (void)fprintf(summary,
                  "%zu vertices, %zu faces, %zu undefined normals, %.1f ms "
                  "(read %.1f, normals %.2f, write %.1f)\n",
                  mesh->vertex_count, mesh->face_count, report.undefined,
                  1e3 * (finished - started), 1e3 * (read - started), 1e3 * (computed - read),
                  1e3 * (finished - computed));
    return EXIT_SUCCESS;
}

int run_normals(const settings *chosen) {
    const double started = seconds_now();
    nrm_io_error error;
    if (nrm_check_target(chosen->output, &chosen->writing, &error) != NRM_IO_OK) {
        return complain(EXIT_USAGE, "%s", error.message);
    }
    nrm_model model;
    if (!load_surface(chosen->input, &model)) {
        return EXIT_FAILURE;
    }
    double *normals = calloc(model.mesh.vertex_count, 3 * sizeof *normals);
    const int status = normals ? compute_and_save(chosen, &model, normals, started)
                               : complain(EXIT_FAILURE, "%s: out of memory", chosen->input);
    free(normals);
    nrm_model_release(&model);
    return status;
}
