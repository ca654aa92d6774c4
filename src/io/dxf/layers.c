/* A model's parts as layers, with names that DXF allows. */
#include "layers.h"
#include "code_pages.h"

#include <stdlib.h>

enum { LONGEST_NAME = 255, LONGEST_SUFFIX = 12 };

static int compare_sizes(size_t a, size_t b) {
    return (a > b) - (a < b);
}

static int by_part(const void *a, const void *b) {
    const dxf_stretch *x = a;
    const dxf_stretch *y = b;
    const int order = strcmp(x->part, y->part);
    return order ? order : compare_sizes(x->first_face, y->first_face);
}

static int by_rank(const void *a, const void *b) {
    const dxf_stretch *x = a;
    const dxf_stretch *y = b;
    return x->rank == y->rank ? compare_sizes(x->first_face, y->first_face)
                              : compare_sizes(x->rank, y->rank);
}

static void gather_parts(const nrm_model *model, dxf_layers *layers) {
    const size_t face_count = model->mesh.face_count;
    const char *part = "0";
    for (size_t i = 0, first = 0; i <= model->run_count; i++) {
        const nrm_run *run = i < model->run_count ? &model->runs[i] : NULL;
        const size_t end = run && run->first_face < face_count ? run->first_face : face_count;
        if (first < end) {
            layers->stretches[layers->count++] = (dxf_stretch){part, NULL, first, end, first};
            first = end;
        }
        part = !run ? NULL : run->object ? run->object : run->group;
        part = part && part[0] ? part : "0";
    }
    dxf_stretch *stretches = layers->stretches;
    qsort(stretches, layers->count, sizeof *stretches, by_part);
    for (size_t i = 1; i < layers->count; i++) {
        if (strcmp(stretches[i].part, stretches[i - 1].part) == 0) {
            stretches[i].rank = stretches[i - 1].rank;
        }
    }
    qsort(stretches, layers->count, sizeof *stretches, by_rank);
}

/* A caret would start a control character, and other programs take further ones for line breaks. */
static bool is_illegal(wchar_t character) {
    return character < L' ' || (character >= 0x7f && character < 0xa0) ||
           wcschr(L"<>/\\\":;?*|,=`^\u2028\u2029", character);
}

/* Returns whether the name had to change. */
static bool make_legal(const char *part, wchar_t text[DXF_LONGEST_STRING + 1]) {
    const span bytes = {part, part + strnlen(part, DXF_LONGEST_STRING)};
    nrm_dxf_decode(&(dxf_code_page){0}, bytes, text);
    const size_t length = wcsnlen(text, LONGEST_NAME);
    bool changed = text[length];
    text[length] = L'\0';
    for (size_t i = 0; i < length; i++) {
        if (is_illegal(text[i]) || (text[i] == L' ' && (i == 0 || i + 1 == length))) {
            text[i] = L'_';
            changed = true;
        }
    }
    return changed;
}

/* A name's number is its latest suffix, so that many parts of one name take no search. */
static dxf_name *claim(io_call *call, dxf_names *names, wchar_t *text, bool *changed) {
    dxf_name *wanted = nrm_dxf_name(call, names, text);
    dxf_name *name = wanted;
    wchar_t *suffix = text + wcsnlen(text, LONGEST_NAME - LONGEST_SUFFIX);
    while (name && name->number) {
        (void)swprintf(suffix, LONGEST_SUFFIX + 1, L"_%zu", ++wanted->number);
        name = nrm_dxf_name(call, names, text);
        *changed = true;
    }
    if (name) {
        name->number = 1;
    }
    return name;
}

bool nrm_dxf_make_layers(io_call *call, const nrm_model *model, dxf_layers *layers) {
    layers->stretches = calloc(model->run_count + 1, sizeof *layers->stretches);
    if (!layers->stretches) {
        return nrm_fail_memory(call);
    }
    gather_parts(model, layers);
    size_t renamed = 0;
    const dxf_stretch *example = NULL;
    for (size_t i = 0; i < layers->count; i++) {
        dxf_stretch *stretch = &layers->stretches[i];
        if (stretch->rank != stretch->first_face) {
            stretch->layer = stretch[-1].layer;
            continue;
        }
        wchar_t text[DXF_LONGEST_STRING + 1];
        bool changed = make_legal(stretch->part, text);
        const dxf_name *name = claim(call, &layers->names, text, &changed);
        if (!name) {
            return false;
        }
        stretch->layer = name->text;
        example = changed && !renamed ? stretch : example;
        renamed += changed;
    }
    if (example) {
        nrm_warn(call, "%zu of the parts' names changed to suit layers, such as '%.60s' to '%.60s'",
                 renamed, example->part, example->layer);
    }
    return true;
}

void nrm_dxf_free_layers(dxf_layers *layers) {
    free(layers->stretches);
    nrm_dxf_free_names(&layers->names);
}
