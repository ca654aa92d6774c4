/* `normalis check`: what is wrong with a mesh, as text or as JSON. */
#include "loading.h"
#include "reversal.h"
#include "settings.h"
#include "shading.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_NAMED = 10 };

enum {
    DEGENERATE,
    UNDEFINED,
    MISORIENTED,
    UNORIENTABLE,
    OPPOSED,
    DIRECTIONLESS,
    UNFIT,
    SEAM,
    HARD_SEAM,
    UNUSED,
    KIND_COUNT
};

static const struct kind {
    const char *key, *label;
    bool is_fault, of_faces;
    const char *remedy; /* the command that repairs it, or NULL */
} kinds[KIND_COUNT] = {
    [DEGENERATE] = {"degenerate_faces", "Degenerate faces", true, true, NULL},
    [UNDEFINED] = {"undefined_normals", "Undefined normals", true, false, NULL},
    [MISORIENTED] = {"misoriented_faces", "Faces wound the wrong way", true, true,
                     "normals --orient"},
    [UNORIENTABLE] = {"unorientable_faces", "Faces that cannot be oriented", true, true, NULL},
    [OPPOSED] = {"opposed_normals", "Stored normals facing away", true, false, "normals"},
    [DIRECTIONLESS] = {"directionless_normals", "Stored normals zero or not finite", true, false,
                       "normals"},
    [UNFIT] = {"unfit_normals", "Stored normals that do not fit the surface", true, false,
               "normals"},
    [SEAM] = {"seam_vertices", "Vertices on seams", false, false, NULL},
    [HARD_SEAM] = {"hard_seam_vertices", "Vertices on seams that shade hard", false, false, NULL},
    [UNUSED] = {"unused_vertices", "Unused vertices", false, false, NULL},
};

typedef struct tally {
    size_t count;
    size_t first[MOST_NAMED]; /* in the file's numbering */
} tally;

typedef struct survey {
    const nrm_model *model;
    tally tallies[KIND_COUNT];
    nrm_winding winding; /* its counts only */
} survey;

static void note(survey *found, int kind, size_t number) {
    tally *each = &found->tallies[kind];
    if (each->count < MOST_NAMED) {
        each->first[each->count] = number + found->model->first_number;
    }
    each->count++;
}

static void note_list(survey *found, int kind, nrm_list list) {
    for (size_t i = 0; i < list.count; i++) {
        note(found, kind, list.numbers[i]);
    }
}

/* The normals that `normalis normals` would give. Here an undefined one is zero. */
static nrm_status survey_normals(const settings *chosen, survey *found, nrm_report *report) {
    enum { NO_FACE, DEFINED, NOT_DEFINED };
    const nrm_mesh *mesh = &found->model->mesh;
    shading shaded;
    nrm_status status = shade(chosen, found->model, &shaded, report);
    uint8_t *states = calloc(mesh->vertex_count, sizeof *states);
    status = states ? status : NRM_ERROR_MEMORY;
    for (size_t corner = 0; status == NRM_OK && corner < nrm_first_corner(mesh, mesh->face_count);
         corner++) {
        const double *normal =
            shaded.normals.values + 3 * (size_t)nrm_vector_at(mesh, &shaded.normals, corner);
        const bool defined = normal[0] != 0 || normal[1] != 0 || normal[2] != 0;
        uint8_t *state = &states[((const uint32_t *)mesh->indices)[corner]];
        *state = defined && *state != NOT_DEFINED ? DEFINED : NOT_DEFINED;
    }
    for (size_t vertex = 0; status == NRM_OK && vertex < mesh->vertex_count; vertex++) {
        if (states[vertex] != DEFINED) {
            note(found, states[vertex] == NO_FACE ? UNUSED : UNDEFINED, vertex);
        }
        if (shaded.unfit && shaded.unfit[vertex]) {
            note(found, UNFIT, vertex);
        }
    }
    free(states);
    release_shading(&shaded);
    return status;
}

static nrm_status survey_winding(const settings *chosen, survey *found, nrm_report *report) {
    nrm_winding *winding;
    const nrm_status status = find_winding(chosen, found->model, &winding, report);
    if (status == NRM_OK) {
        note_list(found, MISORIENTED, winding->flips);
        note_list(found, UNORIENTABLE, winding->unorientable_faces);
        found->winding = *winding;
    }
    nrm_winding_destroy(winding);
    return status;
}

static nrm_status survey_surface(const settings *chosen, survey *found, nrm_report *report) {
    const nrm_mesh mesh = mesh_at_rest(found->model);
    const nrm_stored_normals stored = stored_normals_of(found->model);
    nrm_findings *findings;
    const nrm_status status = nrm_findings_create(&mesh, &stored, &chosen->sharing.welding,
                                                  &chosen->normals, &findings, report);
    if (status == NRM_OK) {
        note_list(found, DEGENERATE, findings->degenerate_faces);
        note_list(found, OPPOSED, findings->opposed_vertices);
        note_list(found, DIRECTIONLESS, findings->directionless_vertices);
        note_list(found, SEAM, findings->seam_vertices);
        note_list(found, HARD_SEAM, findings->hard_seam_vertices);
    }
    nrm_findings_destroy(findings);
    return status;
}

static bool has_any(const survey *found, bool faults) {
    bool any = false;
    for (int kind = 0; kind < KIND_COUNT; kind++) {
        any |= kinds[kind].is_fault == faults && found->tallies[kind].count;
    }
    return any;
}

static void print_tallies(const survey *found, bool faults) {
    for (int kind = 0; kind < KIND_COUNT; kind++) {
        const tally *each = &found->tallies[kind];
        if (kinds[kind].is_fault != faults || !each->count) {
            continue;
        }
        static const char *const nouns[2][2] = {{"vertex", "vertices"}, {"face", "faces"}};
        printf("  %s: %zu (%s", kinds[kind].label, each->count,
               nouns[kinds[kind].of_faces][each->count > 1]);
        for (size_t i = 0; i < each->count && i < MOST_NAMED; i++) {
            printf("%s %zu", i ? "," : "", each->first[i]);
        }
        printf("%s)", each->count > MOST_NAMED ? ", ..." : "");
        if (kinds[kind].remedy) {
            printf("; 'normalis %s' repairs that", kinds[kind].remedy);
        }
        putchar('\n');
    }
}

static void print_text(const char *path, const survey *found) {
    const nrm_model *model = found->model;
    const nrm_winding *winding = &found->winding;
    print_line(stdout, "%s: %zu vertices and %zu faces, numbered from %u", path,
               model->mesh.vertex_count, model->mesh.face_count, model->first_number);
    printf("Components: %zu (%zu closed, %zu inside out); edges with inconsistent winding: %zu\n",
           winding->components, winding->closed_components, winding->inside_out_components,
           winding->inconsistent_edges);
    puts(has_any(found, true) ? "Faults:" : "No faults.");
    print_tallies(found, true);
    if (has_any(found, false)) {
        puts("Harmless:");
        print_tallies(found, false);
    }
}

/* A path is bytes, and JSON is Unicode: each byte that Jansson finds in no character becomes
 * U+FFFD. */
static json_t *json_of_path(const char *path) {
    char *text = calloc(strlen(path) + 1, 3);
    for (char *end = text; text && *path;) {
        json_t *character = NULL;
        size_t size = 0;
        while (!character && size < strnlen(path, 4)) {
            character = json_stringn(path, ++size);
        }
        end = stpcpy(end, character ? json_string_value(character) : "\xef\xbf\xbd");
        path += character ? size : 1;
        json_decref(character);
    }
    json_t *string = json_string(text);
    free(text);
    return string;
}

/* NULL without memory, as are all of Jansson's results. */
static json_t *json_of_tallies(const survey *found, bool faults) {
    json_t *object = json_object();
    int failed = 0;
    for (int kind = 0; kind < KIND_COUNT; kind++) {
        const tally *each = &found->tallies[kind];
        if (kinds[kind].is_fault != faults) {
            continue;
        }
        json_t *first = json_array();
        for (size_t i = 0; i < each->count && i < MOST_NAMED; i++) {
            failed |= json_array_append_new(first, json_integer((json_int_t)each->first[i]));
        }
        failed |=
            json_object_set_new(object, kinds[kind].key,
                                json_pack("{sI so}", "count", (json_int_t)each->count,
                                          kinds[kind].of_faces ? "faces" : "vertices", first));
    }
    if (failed) {
        json_decref(object);
    }
    return failed ? NULL : object;
}

static nrm_status print_json(const char *path, const survey *found) {
    const nrm_model *model = found->model;
    const nrm_winding *winding = &found->winding;
    json_t *document =
        json_pack("{so sb sI sI si s{sI sI sI sI} so so}", "file", json_of_path(path), "ok",
                  !has_any(found, true), "vertices", (json_int_t)model->mesh.vertex_count, "faces",
                  (json_int_t)model->mesh.face_count, "numbered_from", (int)model->first_number,
                  "winding", "components", (json_int_t)winding->components, "closed_components",
                  (json_int_t)winding->closed_components, "inside_out_components",
                  (json_int_t)winding->inside_out_components, "inconsistent_edges",
                  (json_int_t)winding->inconsistent_edges, "faults", json_of_tallies(found, true),
                  "harmless", json_of_tallies(found, false));
    char *text = json_dumps(document, JSON_ENSURE_ASCII);
    const nrm_status status = text ? NRM_OK : NRM_ERROR_MEMORY;
    if (text) {
        puts(text);
    }
    free(text);
    json_decref(document);
    return status;
}

static int check(const settings *chosen, const nrm_model *model) {
    survey found = {.model = model};
    nrm_report report = {0};
    nrm_status status = survey_normals(chosen, &found, &report);
    if (status == NRM_OK) {
        status = survey_winding(chosen, &found, &report);
    }
    if (status == NRM_OK) {
        status = survey_surface(chosen, &found, &report);
    }
    if (status == NRM_OK && chosen->json) {
        status = print_json(chosen->input, &found);
    } else if (status == NRM_OK) {
        print_text(chosen->input, &found);
    }
    if (status != NRM_OK) {
        return complain_of_status(chosen->input, status, &report);
    }
    return has_any(&found, true) ? EXIT_FAULTS : EXIT_SUCCESS;
}

static int run_check(const arguments *given) {
    settings chosen;
    if (!parse_settings(given, &chosen)) {
        return EXIT_USAGE;
    }
    chosen.json = text_of(given, "json");
    return with_surface(&chosen, true, check);
}

static const option_row options[] = {
    {"json", 0, NULL, "Print the report as one line of JSON."},
    {0},
};

const command check_command = {
    .name = "check",
    .synopsis = "IN",
    .help = "Report degenerate faces, undefined or wrong normals, bad winding and seams.",
    .least_operands = 1,
    .most_operands = 1,
    .tables = {options, weight_options, weld_options, path_options, thread_options},
    .examples = "normalis check part.obj --json\n",
    .run = run_check,
};
