/* Tangents for all of a dense mesh take as long as drawing it, and lines show few of them. A
 * tangent comes from the faces round its point, so only those are given to the core. */
#include "frames.h"
#include "excerpt.h"

/* A corner looks through this many of its vertex's frames, or a fan would take quadratic time. */
enum { MOST_COMPARED = 16 };

/* xyzw for each of the excerpt's corners, for the caller to free. Indices play no part in tangents,
 * so each corner gets a vertex of its own, and the core sees none of the rest. */
static float *tangents_of(io_call *call, const subject *shown, const excerpt *part) {
    const nrm_model *model = &shown->complete.model;
    const nrm_attribute positions = excerpt_positions(call, model, part);
    uint32_t *numbers = nrm_new_array(call, part->corner_count, sizeof *numbers);
    nrm_model few = {.mesh =
                         nrm_polygons(numbers, part->offsets, part->face_count, part->corner_count),
                     .normals = nrm_excerpt_attribute(call, model, part, model->normals),
                     .uvs = nrm_excerpt_attribute(call, model, part, model->uvs),
                     .tangents = nrm_excerpt_attribute(call, model, part, model->tangents)};
    complete_model complete = {0};
    if (numbers && call->status == NRM_IO_OK) {
        for (size_t i = 0; i < part->corner_count; i++) {
            numbers[i] = (uint32_t)i;
        }
        few.positions = nrm_by_corner(&few.mesh, &positions, 3);
        (void)(few.positions ? nrm_complete_model(call, &few, shown->view, true, &complete)
                             : nrm_fail_memory(call));
    }
    const void *const owned[] = {numbers,         positions.indices,
                                 few.positions,   few.normals.indices,
                                 few.uvs.indices, few.tangents.indices};
    for (size_t i = 0; i < COUNT_OF(owned); i++) {
        free((void *)owned[i]);
    }
    return complete.tangents;
}

/* The frames of each vertex, newest first. Links count from 1. */
typedef struct frame_list {
    corner_frame *frames;
    uint32_t *newest, *older;
    size_t count;
} frame_list;

static const uint32_t none_yet = UINT32_MAX; /* ends the links of a vertex that is wanted */

static void add_frame(frame_list *list, size_t vertex, uint32_t corner, const float tangent[4]) {
    uint32_t link = list->newest[vertex];
    for (size_t tried = 0; link != none_yet && tried < MOST_COMPARED;
         tried++, link = list->older[link - 1]) {
        if (same_tangent(list->frames[link - 1].tangent, tangent)) {
            return;
        }
    }
    list->frames[list->count] =
        (corner_frame){corner, {tangent[0], tangent[1], tangent[2], tangent[3]}};
    list->older[list->count] = list->newest[vertex];
    list->newest[vertex] = (uint32_t)++list->count;
}

corner_frame *nrm_find_frames(io_call *call, const subject *shown, const uint32_t *vertices,
                              size_t vertex_count, const uint32_t *corners, size_t *count) {
    const nrm_model *model = &shown->complete.model;
    excerpt part = {0};
    float *tangents = *count && nrm_take_excerpt(call, model, corners, *count, &part)
                          ? tangents_of(call, shown, &part)
                          : NULL;
    frame_list list = {nrm_new_array(call, part.corner_count, sizeof(corner_frame)),
                       nrm_new_array(call, vertex_count, sizeof(uint32_t)),
                       nrm_new_array(call, part.corner_count, sizeof(uint32_t)), 0};
    if (tangents && list.frames && list.newest && list.older && call->status == NRM_IO_OK) {
        for (size_t i = 0; i < *count; i++) {
            list.newest[vertices[corners[i]]] = none_yet;
        }
        for (size_t i = 0; i < part.corner_count; i++) {
            const uint32_t corner = part.corners[i];
            if (list.newest[vertices[corner]] &&
                nrm_vector_at(&model->mesh, &model->uvs, corner) != NRM_NO_INDEX) {
                add_frame(&list, vertices[corner], corner, tangents + 4 * i);
            }
        }
    }
    *count = list.count;
    free(list.newest);
    free(list.older);
    free(tangents);
    nrm_release_excerpt(&part);
    return list.frames;
}
