/* `normalis normals`: read a file, compute its vertex normals, and write it again. */
#include "reversal.h"
#include "runs.h"
#include "shading.h"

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

typedef struct edit {
    reversal turned;
    shading shaded;
    nrm_run *runs;
    nrm_model model; /* to write */
} edit;

static nrm_status compute(const settings *chosen, const nrm_model *model, edit *result,
                          nrm_report *report) {
    nrm_status status = reverse_faces(chosen, model, &result->turned, report);
    if (status == NRM_OK) {
        status = shade(chosen, &result->turned.model, &result->shaded, report);
    }
    result->model = *model;
    result->model.reversed = result->turned.reversed;
    if (status == NRM_OK && !result->shaded.current) {
        result->model.normals = result->shaded.normals;
        status = restore_order(&result->turned, &result->model.normals, report);
    }
    if (status == NRM_OK && !chosen->keep_edges) {
        const bool no_crease =
            chosen->sharing.shading == NRM_SHADING_CREASED && !result->shaded.normals.indices;
        result->model.runs = result->runs =
            runs_to_suit(model, no_crease ? NRM_SHADING_SMOOTH : chosen->sharing.shading);
        status = result->runs ? NRM_OK : NRM_ERROR_MEMORY;
    }
    return status;
}

/* Either option alone can seem to do nothing to a file whose hard edges are seams. */
static void warn_of_hard_seams(const settings *chosen) {
    if (chosen->keep_edges && chosen->sharing.weld) {
        warn("%s: seams stay hard where the stored normals differ; add --smooth or --crease to "
             "join them",
             chosen->input);
    } else if (!chosen->keep_edges && !chosen->sharing.weld) {
        warn("%s: some hard edges are seams between separate vertices, and stay hard; add --weld "
             "to join them",
             chosen->input);
    }
}

static void describe(FILE *summary, const settings *chosen, const edit *done) {
    const shading *shaded = &done->shaded;
    (void)fprintf(summary, "%zu vertices, %zu faces, %zu undefined normals, ",
                  done->model.mesh.vertex_count, done->model.mesh.face_count, shaded->undefined);
    if (shaded->edge_source) {
        (void)fprintf(summary, "hard edges kept from %s, ", shaded->edge_source);
    }
    if (chosen->sharing.weld || shaded->joined) {
        (void)fprintf(summary, "%zu normals joined across seams", shaded->joined);
        if (chosen->sharing.weld && chosen->sharing.welding.parts) {
            (void)fprintf(summary, " within %zu parts", chosen->part_count);
        }
        (void)fputs(", ", summary);
    }
    if (done->turned.reversed) {
        (void)fprintf(summary, "%zu faces reversed, ", done->turned.faces.count);
    }
}

static int compute_and_save(const settings *chosen, const nrm_model *model) {
    edit result = {0};
    nrm_report report = {0};
    const double read = seconds_now();
    const nrm_status computing = compute(chosen, model, &result, &report);
    const double computed = seconds_now();
    FILE *summary = summary_stream(chosen->output);
    const int status = computing == NRM_OK ? save(chosen, &result.model)
                                           : complain_of_status(chosen->input, computing, &report);
    const double finished = seconds_now();
    if (status == EXIT_SUCCESS) {
        describe(summary, chosen, &result);
        (void)fprintf(summary, "%.1f ms (read %.1f, normals %.2f, write %.1f)\n",
                      1e3 * (finished - chosen->started), 1e3 * (read - chosen->started),
                      1e3 * (computed - read), 1e3 * (finished - computed));
    }
    if (result.shaded.hard_seams) {
        warn_of_hard_seams(chosen);
    }
    free(result.runs);
    release_shading(&result.shaded);
    release_reversal(&result.turned);
    return status;
}

int run_normals(const settings *chosen) {
    settings own = *chosen;
    own.started = seconds_now();
    own.normals.fallback[2] = 1; /* other programs divide by a normal's length */
    nrm_io_error error;
    if (nrm_check_target(own.output, &own.writing, &error) != NRM_IO_OK) {
        return complain(EXIT_USAGE, "%s", error.message);
    }
    return with_surface(&own, own.sharing.weld || own.orient, compute_and_save);
}
