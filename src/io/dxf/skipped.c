/* Telling the user which entities gave no faces. */
#include "drawing.h"

#include <stdio.h>
#include <stdlib.h>

bool nrm_dxf_count_skipped(dxf_drawing *drawing, dxf_tally tally) {
    const bool known = tally.kind->number;
    tally.kind->number += tally.count;
    return known || append(drawing->in, &drawing->kinds_met, &tally.kind, sizeof(dxf_name *));
}

/* Their geometry is in the private format of the ACIS modeller. */
static bool is_acis(const dxf_name *kind) {
    static const wchar_t *const kinds[] = {
        L"3dsolid",      L"body",         L"region",        L"surface",         L"extrudedsurface",
        L"sweptsurface", L"planesurface", L"loftedsurface", L"revolvedsurface", L"nurbsurface"};
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        found = found || wcscmp(kind->key, kinds[i]) == 0;
    }
    return found;
}

static int commonest_first(const void *a, const void *b) {
    const dxf_name *x = *(dxf_name *const *)a;
    const dxf_name *y = *(dxf_name *const *)b;
    return x->number == y->number ? wcscmp(x->key, y->key) : x->number > y->number ? -1 : 1;
}

enum { LIST_SIZE = 400 };

/* As in "3 LINE, 1 TEXT". What does not fit is summed up. */
static void list_kinds(const dxf_drawing *drawing, bool acis, char text[LIST_SIZE]) {
    enum { LONGEST_ENTRY = 64 };
    dxf_name *const *kinds = drawing->kinds_met.items;
    size_t used = 0;
    size_t others = 0;
    for (size_t i = 0; i < drawing->kinds_met.count; i++) {
        if (is_acis(kinds[i]) != acis) {
            continue;
        }
        if (used + 2 * (size_t)LONGEST_ENTRY > LIST_SIZE) {
            others += kinds[i]->number;
        } else {
            used += (size_t)snprintf(text + used, LIST_SIZE - used, "%s%zu %.40s", used ? ", " : "",
                                     kinds[i]->number, kinds[i]->text);
        }
    }
    (void)snprintf(text + used, LIST_SIZE - used, others ? ", %zu others" : "%.0zu", others);
}

bool nrm_dxf_report_skipped(dxf_drawing *drawing) {
    static const char remedy[] =
        "convert it to a mesh in the CAD program (MESHSMOOTH in AutoCAD), or export it as STL";
    if (!drawing->kinds_met.count) {
        return true;
    }
    qsort(drawing->kinds_met.items, drawing->kinds_met.count, sizeof(dxf_name *), commonest_first);
    char solids[LIST_SIZE];
    char others[LIST_SIZE];
    list_kinds(drawing, true, solids);
    list_kinds(drawing, false, others);
    io_call *call = drawing->in->call;
    const nrm_source *source = drawing->in->source;
    if (solids[0] ? !source->indices.count : !source->positions.count) {
        return solids[0]
                   ? nrm_fail(call, NRM_IO_ERROR_CONTENT,
                              "no mesh entities; %s (ACIS) cannot be read: %s", solids, remedy)
                   : nrm_fail(call, NRM_IO_ERROR_CONTENT,
                              "no mesh entities (3DFACE, polyface or polygon mesh, MESH) in "
                              "model space, only %s",
                              others);
    }
    if (solids[0]) {
        nrm_warn(call, "%s (ACIS) cannot be read: %s", solids, remedy);
    }
    if (others[0]) {
        nrm_warn(call, "entities that give no faces: %s", others);
    }
    nrm_list_phrase(&drawing->in->source->extras, "the entities that give no faces");
    return true;
}
