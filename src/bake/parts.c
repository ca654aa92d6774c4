/* Pairing the parts of the two meshes by name: arm_low with arm_high and arm_high_bolts. */
#include "job.h"
#include "src/io/runs.h"

#include <strings.h>

enum { LOW, HIGH };

typedef struct named_run {
    const char *name;
    size_t stem; /* how much of the name counts */
    bool has_suffix;
    int mesh;
    size_t run;
} named_run;

typedef struct pairing {
    named_run *runs; /* of both meshes, by stem */
    size_t count;
    size_t set_count;
    bool suffixed[2];
    const char *lone[2]; /* a part of each mesh that has no partner, or NULL */
} pairing;

static bool is_letter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static bool starts_with_suffix(const char *text, int mesh) {
    static const char *const words[2][4] = {{"low", "lowpoly", "lo", "lp"},
                                            {"high", "highpoly", "hi", "hp"}};
    for (size_t i = 0; strchr("_-. ", text[0]) && i < COUNT_OF(words[mesh]); i++) {
        const size_t size = strlen(words[mesh][i]);
        if (strncasecmp(text + 1, words[mesh][i], size) == 0 && !is_letter(text[1 + size])) {
            return true;
        }
    }
    return false;
}

/* Unless every name must match, the parts without a suffix together make one. */
static named_run name_run(const nrm_model *model, int mesh, size_t run, bool whole_names) {
    const char *name = model->run_count ? part_name(&model->runs[run]) : "";
    named_run named = {name, whole_names ? strlen(name) : 0, false, mesh, run};
    for (size_t at = strlen(name); at-- > 1 && !named.has_suffix;) {
        if (starts_with_suffix(name + at, mesh)) {
            named = (named_run){name, at, true, mesh, run};
        }
    }
    return named;
}

static int compare_stems(const named_run *a, const named_run *b) {
    if (a->stem != b->stem) {
        return a->stem < b->stem ? -1 : 1;
    }
    return strncasecmp(a->name, b->name, a->stem);
}

static int compare_runs(const void *first, const void *second) {
    const named_run *a = first;
    const named_run *b = second;
    const int by_stem = compare_stems(a, b);
    if (by_stem || a->mesh != b->mesh) {
        return by_stem ? by_stem : a->mesh - b->mesh;
    }
    return (a->run > b->run) - (a->run < b->run);
}

static size_t start_of_run(const nrm_model *model, size_t run) {
    return run ? model->runs[run].first_face : 0;
}

static void list_runs(pairing *pairs, const nrm_model *model, int mesh, bool whole_names) {
    for (size_t run = 0; run == 0 || run < model->run_count; run++) {
        if (start_of_run(model, run) < end_of_run(model, run)) {
            const named_run named = name_run(model, mesh, run, whole_names);
            pairs->runs[pairs->count++] = named;
            pairs->suffixed[mesh] |= named.has_suffix;
        }
    }
}

static void number_sets(const bake_job *job, pairing *pairs) {
    const nrm_model *models[2] = {&job->low->model, &job->high.model};
    uint32_t *sets[2] = {job->low_sets, job->high_sets};
    for (size_t first = 0, end = 0; first < pairs->count; first = end) {
        const named_run *leader = &pairs->runs[first];
        while (end < pairs->count && compare_stems(leader, &pairs->runs[end]) == 0) {
            end++;
        }
        const bool paired = leader->mesh != pairs->runs[end - 1].mesh;
        if (!paired && !pairs->lone[leader->mesh]) {
            pairs->lone[leader->mesh] = leader->name;
        }
        for (const named_run *at = leader; at < pairs->runs + end; at++) {
            const size_t last = end_of_run(models[at->mesh], at->run);
            for (size_t face = start_of_run(models[at->mesh], at->run); face < last; face++) {
                sets[at->mesh][face] = paired ? (uint32_t)pairs->set_count : NRM_NO_INDEX;
            }
        }
        pairs->set_count += paired;
    }
}

/* Whether to bake by these pairs, having said what is amiss with them. */
static bool accept_pairs(const bake_job *job, const pairing *pairs) {
    const nrm_bake_settings *settings = &job->settings;
    const int mesh = pairs->lone[LOW] ? LOW : HIGH;
    const char *lone = pairs->lone[mesh];
    const char *other = mesh == LOW ? "high" : "low";
    io_call *call = about(job, mesh == LOW ? settings->low_name : settings->high_name);
    if (settings->matching == NRM_MATCH_AUTO) {
        const bool suffixed = pairs->suffixed[LOW] && pairs->suffixed[HIGH];
        const bool several_low = pairs->set_count + (pairs->lone[LOW] != NULL) > 1;
        if (suffixed && lone && several_low) {
            nrm_warn(call,
                     "the part '%.80s' has no partner in the %s mesh, so no parts are "
                     "matched by name",
                     lone, other);
        }
        return suffixed && !lone && several_low;
    }
    if (pairs->lone[LOW]) {
        return nrm_fail(call, NRM_IO_ERROR_CONTENT,
                        "the part '%.80s' has no partner in the high mesh; name them alike, as in "
                        "arm_low and arm_high",
                        lone);
    }
    if (lone) {
        nrm_warn(call, "parts without a partner in the low mesh are left out, such as '%.80s'",
                 lone);
    }
    return true;
}

bool nrm_match_parts(bake_job *job) {
    const nrm_model *low = &job->low->model;
    const nrm_model *high = &job->high.model;
    const bool whole_names = job->settings.matching == NRM_MATCH_NAMES;
    if (job->settings.matching == NRM_MATCH_NONE || (!whole_names && low->run_count < 2)) {
        return true;
    }
    pairing pairs = {.runs = calloc(low->run_count + high->run_count + 2, sizeof *pairs.runs)};
    job->low_sets = calloc(low->mesh.face_count, sizeof *job->low_sets);
    job->high_sets = calloc(high->mesh.face_count, sizeof *job->high_sets);
    if (!pairs.runs || !job->low_sets || !job->high_sets) {
        free(pairs.runs);
        return nrm_fail_memory(job->call);
    }
    list_runs(&pairs, low, LOW, whole_names);
    list_runs(&pairs, high, HIGH, whole_names);
    qsort(pairs.runs, pairs.count, sizeof *pairs.runs, compare_runs);
    number_sets(job, &pairs);
    if (accept_pairs(job, &pairs)) {
        job->set_count = pairs.set_count;
    } else {
        free(job->low_sets);
        free(job->high_sets);
        job->low_sets = job->high_sets = NULL;
    }
    free(pairs.runs);
    return job->call->status == NRM_IO_OK;
}
