/* The core's search welds and sorts, which takes longer than drawing. So it gets only the faces
 * round the points at which the survey has left a doubt. */
#include "faults.h"
#include "excerpt.h"

#include <normalis/surface.h>

/* Only a vertex that has all of its faces in the excerpt gets a verdict. */
static void judge(io_call *call, const subject *shown, const excerpt *part, bool *faults) {
    const nrm_model *model = &shown->complete.model;
    const nrm_attribute vertices = excerpt_positions(call, model, part);
    const nrm_attribute stored = nrm_excerpt_attribute(call, model, part, model->normals);
    nrm_mesh mesh = nrm_polygons(vertices.indices, part->offsets, part->face_count, vertices.count);
    mesh.rest = nrm_input_f64(vertices.values);
    const nrm_stored_normals normals = {nrm_input_f64(stored.values), stored.indices, stored.count};
    nrm_findings *found;
    if (call->status == NRM_IO_OK &&
        nrm_core_succeeded(call, nrm_findings_create(&mesh, &normals, NULL,
                                                     &call->options.computing, &found, NULL))) {
        const nrm_list lists[] = {found->opposed_vertices, found->directionless_vertices};
        for (size_t kind = 0; kind < COUNT_OF(lists); kind++) {
            for (size_t i = 0; i < lists[kind].count; i++) {
                faults[lists[kind].numbers[i]] = part->whole[lists[kind].numbers[i]];
            }
        }
        nrm_findings_destroy(found);
    }
    free((void *)vertices.indices);
    free((void *)stored.indices);
}

bool *nrm_find_faults(io_call *call, const subject *shown) {
    const nrm_model *model = &shown->complete.model;
    bool *faults = nrm_new_array(call, model->mesh.vertex_count, sizeof *faults);
    uint32_t *doubted = nrm_new_array(call, shown->scene.vertex_count, sizeof *doubted);
    size_t count = 0;
    for (size_t vertex = 0; doubted && vertex < shown->scene.vertex_count; vertex++) {
        if (!shown->borne_out[vertex]) {
            doubted[count++] = shown->corners[vertex];
        }
    }
    excerpt part = {0};
    if (faults && count && nrm_take_excerpt(call, model, doubted, count, &part)) {
        judge(call, shown, &part, faults);
    }
    nrm_release_excerpt(&part);
    free(doubted);
    return faults;
}
