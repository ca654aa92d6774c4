/* `normalis normals`: read a file, compute its vertex normals, and write it again. */
#include "reversal.h"
#include "runs.h"
#include "saving.h"
#include "settings.h"
#include "shading.h"

#include <stdlib.h>

static int save(const settings *chosen, const nrm_model *model) {
    nrm_io_error error;
    begin_saving();
    return end_saving(nrm_model_write(chosen->output, model, &chosen->writing, &error), &error);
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
    if (shaded->cad_crease) {
        (void)fprintf(summary, "creased at %d degrees, ", CAD_CREASE_DEGREES);
    }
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

static int run_normals(const arguments *given) {
    settings own;
    if (!parse_settings(given, &own)) {
        return EXIT_USAGE;
    }
    if (own.across_parts && !own.sharing.weld && !own.orient) {
        return complain(EXIT_USAGE, "--across-parts needs --weld or --orient");
    }
    own.normals.fallback[2] = 1; /* other programs divide by a normal's length */
    nrm_io_error error;
    if (nrm_check_target(own.output, &own.writing, &error) != NRM_IO_OK) {
        return complain(EXIT_USAGE, "%s", error.message);
    }
    return with_surface(&own, own.sharing.weld || own.orient, compute_and_save);
}

static const option_row options[] = {
    {"output", 'o', "OUT", "The file to write; it may be IN. '-' is standard output."},
    {0},
};

const command normals_command = {
    .name = "normals",
    .synopsis = "IN -o OUT",
    .help = "Compute the vertex normals of a mesh file, and keep the rest of it.",
    .least_operands = 1,
    .most_operands = 1,
    .tables = {options, weight_options, shading_options, weld_options, format_options,
               thread_options},
    .examples = "normalis normals bunny.obj -o smooth.obj\n"
                "normalis normals scan.ply -o scan.ply --weight angle --threads 2\n"
                "normalis normals part.obj -o part.ply --encoding ascii\n"
                "normalis normals part.obj -o creased.obj --crease 30 --weld=1e-6 --orient\n"
                "gunzip -c scan.ply.gz | normalis normals - -o - --format obj > scan.obj\n",
    .run = run_normals,
};
