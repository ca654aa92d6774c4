/* Which clusters the faces that are drawn lie in. */
#include "cells.h"

#include <string.h>

typedef struct contact {
    uint32_t cluster;
    double area;
} contact;

typedef struct survey {
    nrm_space *space;
    nrm_vector normal;
    contact *contacts; /* of the present face */
    size_t count;
    uint32_t *places; /* for each cluster: where it may be in the contacts */
} survey;

static void note_contact(void *context, uint32_t number, polygon part) {
    survey *work = context;
    const uint32_t cluster = work->space->cells[number].cluster;
    if (cluster == NONE) {
        return;
    }
    uint32_t *place = &work->places[cluster];
    if (*place >= work->count || work->contacts[*place].cluster != cluster) {
        *place = (uint32_t)work->count;
        work->contacts[work->count++] = (contact){cluster, 0};
    }
    work->contacts[*place].area += nrm_polygon_area(part, work->normal);
}

static survey begin_survey(nrm_space *space) {
    const size_t clusters = space->level.cluster_count;
    return (survey){.space = space,
                    .contacts = TAKE(&space->scratch, clusters, contact),
                    .places = TAKE_ZEROED(&space->scratch, clusters, uint32_t)};
}

/* `lift` moves the face along its normal, out of the leaves behind it. */
static void find_contacts(survey *work, const nrm_vector corners[3], double lift) {
    nrm_vector points[3];
    bool finite = true;
    for (size_t i = 0; i < 3; i++) {
        points[i] = to_scaled(work->space, corners[i]);
        finite &= nrm_is_finite(points[i]);
    }
    work->normal =
        nrm_direction(nrm_cross(nrm_sub(points[1], points[0]), nrm_sub(points[2], points[0])));
    for (size_t i = 0; i < 3; i++) {
        points[i] = nrm_add_scaled(points[i], work->normal, lift);
    }
    work->count = 0;
    if (finite && work->space->level.cluster_count) {
        nrm_visit_cells(work->space, &work->space->scratch, 0, (polygon){points, 3}, note_contact,
                        work);
    }
}

static void find_homes(nrm_space *space, nrm_soup triangles, uint32_t *homes) {
    survey work = begin_survey(space);
    for (size_t face = 0; face < triangles.count; face++) {
        find_contacts(&work, triangles.corners + 3 * face, 4 * space->thickness);
        contact best = {(uint32_t)space->level.cluster_count, -1};
        for (size_t i = 0; i < work.count; i++) {
            best = work.contacts[i].area > best.area ? work.contacts[i] : best;
        }
        homes[face] = best.cluster;
    }
}

bool nrm_find_homes(io_call *call, nrm_space *space, nrm_soup triangles, uint32_t *homes) {
    if (setjmp(space->escape)) {
        return nrm_fail_memory(call);
    }
    find_homes(space, triangles, homes);
    return true;
}

static void place_faces(nrm_space *space, nrm_soup faces, const uint32_t *face_groups) {
    nrm_level *level = &space->level;
    const size_t group_count = level->cluster_count + 1;
    nrm_level_group *groups = TAKE(&space->kept, group_count, nrm_level_group);
    nrm_level_span *spans = TAKE(&space->kept, faces.count, nrm_level_span);
    uint32_t *latest_group = TAKE(&space->scratch, level->cluster_count, uint32_t);
    memset(latest_group, 0xFF, level->cluster_count * sizeof *latest_group);
    uint32_t *touched = NULL;
    size_t count = 0;
    survey work = begin_survey(space);
    for (uint32_t group = 0, face = 0; group < group_count; group++) {
        const uint32_t first_face = face;
        const size_t first = count;
        for (; face < faces.count && face_groups[face] == group; face++) {
            find_contacts(&work, faces.corners + 3 * (size_t)face, 0);
            spans[face] = (nrm_level_span){(uint32_t)count, (uint32_t)work.count};
            for (size_t i = 0; i < work.count; i++) {
                PUSH(&space->kept, touched, count, work.contacts[i].cluster);
            }
        }
        const size_t end = count;
        for (size_t i = first; i < end; i++) {
            const uint32_t cluster = touched[i];
            if (latest_group[cluster] != group) {
                latest_group[cluster] = group;
                PUSH(&space->kept, touched, count, cluster);
            }
        }
        groups[group] = (nrm_level_group){{first_face, face - first_face},
                                          {(uint32_t)end, (uint32_t)(count - end)}};
    }
    level->groups = groups;
    level->group_count = group_count;
    level->faces = spans;
    level->face_count = faces.count;
    level->touched = touched;
    level->touched_count = count;
}

bool nrm_place_faces(io_call *call, nrm_space *space, nrm_soup faces, const uint32_t *groups) {
    if (setjmp(space->escape)) {
        return nrm_fail_memory(call);
    }
    place_faces(space, faces, groups);
    return true;
}
