/* `normalis normals`: read a file, compute its vertex normals, and write it again. */
#include "edit.h"
#include "loading.h"
#include "progress.h"
#include "runs.h"
#include "saving.h"
#include "settings.h"

#include <stdlib.h>

/* A glTF is edited a mesh at a time, so the line sums over edits. */
typedef struct job {
    const settings *chosen;
    bool keep_normals;
    bool by_default; /* no option says what the normals are to be */
    edit last;
    int status;
    double first_read, computing; /* seconds */
    size_t vertices, faces, undefined, joined, parts, reversed, unshaded, unsound;
    const char *edge_source;
    bool cad_crease, hard_seams, kept_sound;
} job;

static void count(job *totals, const settings *fitted, const edit *done) {
    totals->vertices += done->model.mesh.vertex_count;
    totals->faces += done->model.mesh.face_count;
    totals->undefined += done->shaded.shared.undefined;
    totals->joined += done->shaded.shared.joined;
    totals->parts += fitted->sharing.welding.parts ? fitted->part_count : 0;
    totals->reversed += done->turned.faces.count;
    totals->unshaded += done->unshaded;
    totals->unsound += done->unsound;
    totals->kept_sound |= done->kept_sound;
    totals->edge_source = totals->edge_source ? totals->edge_source : done->shaded.edge_source;
    totals->cad_crease |= done->shaded.shared.rule == EDGES_OF_CAD;
    /* A format that is always welded needs no advice to weld. */
    totals->hard_seams |= done->shaded.hard_seams && (fitted->keep_edges || !done->model.seamed);
}

static bool edit_model(void *context, nrm_model *model, bool morphs) {
    job *run = context;
    const settings *chosen = run->chosen;
    const double started = seconds_now();
    run->first_read = run->first_read ? run->first_read : started;
    pause_saving();
    show_stage("Computing normals");
    release_edit(&run->last);
    if (!has_surface(chosen->input, model)) {
        run->status = EXIT_FAILURE;
        return false;
    }
    settings fitted;
    nrm_report report = {0};
    nrm_status status =
        fit_settings(chosen, model, chosen->sharing.weld || chosen->orient, &fitted);
    if (status == NRM_OK) {
        const edit_kind kind = {run->keep_normals, run->by_default && model->normal_mapped, morphs};
        status = make_edit(&fitted, model, kind, &run->last, &report);
        count(run, &fitted, &run->last);
    }
    free((void *)fitted.sharing.welding.parts);
    if (status != NRM_OK) {
        run->status = complain_of_status(chosen->input, status, &report);
        return false;
    }
    *model = run->last.model;
    run->computing += seconds_now() - started;
    begin_saving();
    return true;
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

static void describe(FILE *summary, const job *done) {
    const settings *chosen = done->chosen;
    (void)fprintf(summary, "%zu vertices, %zu faces, %zu undefined normals, ", done->vertices,
                  done->faces, done->undefined);
    if (done->cad_crease) {
        (void)fprintf(summary, "creased at %d degrees, ", CAD_CREASE_DEGREES);
    }
    if (done->kept_sound) {
        (void)fputs("normals kept under normal maps (--weight area renews them), ", summary);
    }
    if (done->unsound) {
        (void)fprintf(summary, "%zu faulty corners renewed, ", done->unsound);
    }
    if (done->edge_source) {
        (void)fprintf(summary, "hard edges kept from %s, ", done->edge_source);
    }
    if (chosen->sharing.weld || done->joined) {
        (void)fprintf(summary, "%zu normals joined across seams", done->joined);
        if (chosen->sharing.weld && done->parts) {
            (void)fprintf(summary, " within %zu parts", done->parts);
        }
        (void)fputs(", ", summary);
    }
    if (chosen->orient || chosen->flip) {
        (void)fprintf(summary, "%zu faces reversed, ", done->reversed);
    }
    const double finished = seconds_now();
    (void)fprintf(summary, "%.1f ms (read %.1f, normals %.2f, write %.1f)\n",
                  1e3 * (finished - chosen->started), 1e3 * (done->first_read - chosen->started),
                  1e3 * done->computing, 1e3 * (finished - done->first_read - done->computing));
}

static int edit_file(job *run) {
    const settings *chosen = run->chosen;
    FILE *summary = summary_stream(chosen->output);
    nrm_io_error error;
    const nrm_io_status written = nrm_model_edit(
        chosen->input, chosen->output, &(nrm_editor){edit_model, run}, &chosen->writing, &error);
    release_edit(&run->last);
    if (run->status == EXIT_SUCCESS) {
        run->status = end_saving(written, &error);
    }
    if (run->status == EXIT_SUCCESS) {
        describe(summary, run);
    }
    if (run->hard_seams) {
        warn_of_hard_seams(chosen);
    }
    if (run->unshaded) {
        warn("%s: %zu faces have no stored normals to keep, and get new ones", chosen->input,
             run->unshaded);
    }
    return run->status;
}

static bool parse_placement(const arguments *given, nrm_io_options *writing) {
    int up = -1;
    const bool parsed = parse_choice(given, "up", &up) &&
                        parse_number(given, "unit", 1e-12, 1e12,
                                     "a length in metres, such as 0.001", &writing->unit);
    writing->up = (nrm_up_axis)(NRM_UP_X + up);
    return parsed;
}

static int run_normals(const arguments *given) {
    settings own;
    if (!parse_settings(given, &own) || !parse_placement(given, &own.writing)) {
        return EXIT_USAGE;
    }
    if (own.across_parts && !own.sharing.weld && !own.orient) {
        return complain(EXIT_USAGE, "--across-parts needs --weld or --orient");
    }
    job run = {&own, .keep_normals = text_of(given, "keep-normals")};
    if (run.keep_normals && !own.keep_edges) {
        return complain(EXIT_USAGE, "--keep-normals cannot go with --smooth, --crease or --flat");
    }
    run.by_default = own.keep_edges && !run.keep_normals && !own.orient && !own.flip &&
                     !own.sharing.weld && !text_of(given, "weight");
    own.writing.add_tangents = text_of(given, "tangents");
    own.normals.fallback[2] = 1; /* other programs divide by a normal's length */
    nrm_io_error error;
    if (nrm_check_target(own.output, &own.writing, &error) != NRM_IO_OK) {
        return complain(EXIT_USAGE, "%s", error.message);
    }
    return edit_file(&run);
}

static const option_row options[] = {
    {"output", 'o', "OUT", "The file to write; it may be IN. '-' is standard output."},
    {"tangents", 0, NULL, "Add MikkTSpace tangents. Only glTF and GLB can hold them."},
    {"keep-normals", 0, NULL, "Keep the stored normals, even under --flip. Tangents rest on them."},
    {"up", 0, "x|y|z",
     "IN's upward axis, to turn a new glTF upright.\nDefault: z for DXF, 3MF and AMF, else y."},
    {"unit", 0, "METRES",
     "IN's unit, to scale a new glTF to metres.\nDefault: a DXF's own, 0.001 for 3MF and AMF, else "
     "1."},
    {0},
};

const command normals_command = {
    .name = "normals",
    .synopsis = "IN -o OUT",
    .help = "Compute the vertex normals of a mesh file, and keep the rest of it.",
    .least_operands = 1,
    .most_operands = 1,
    .tables = {options, weight_options, shading_options, weld_options, format_options, path_options,
               thread_options},
    .examples = "normalis normals bunny.obj -o smooth.obj\n"
                "normalis normals scan.ply -o scan.ply --weight angle --threads 2\n"
                "normalis normals part.obj -o part.ply --encoding ascii\n"
                "normalis normals part.obj -o creased.obj --crease 30 --weld=1e-6 --orient\n"
                "normalis normals bunny.obj -o bunny.glb --tangents\n"
                "normalis normals part.obj -o part.glb --crease 30 --up z --unit 0.001\n"
                "gunzip -c scan.ply.gz | normalis normals - -o - --format obj > scan.obj\n",
    .run = run_normals,
};
