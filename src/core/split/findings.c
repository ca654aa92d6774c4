/* nrm_findings_create: faces without area, seams, and stored normals that cannot be right. */
#include "kernels/vector.h"
#include "src/core/split/leaders.h"
#include "src/core/split/lists.h"

/* A stored normal that lies in its face's plane, to within rounding, does not face away. */
#define EDGE_ON 1e-3

/* Of vertices. */
enum { SEAM = 1, HARD_SEAM = 2, OPPOSED = 4, DIRECTIONLESS = 8 };

/* Of points. */
enum { SEVERAL_GROUPS = 1, SEVERAL_NORMALS = 2 };

typedef struct survey {
    nrm_welded *welded;
    uint8_t *face_marks, *vertex_marks, *point_marks;
    const uint32_t *first_corners;
} survey;

static uint32_t group_at(const nrm_welded *welded, size_t corner) {
    uint32_t vertex = welded->corner_vertices[corner];
    return welded->source->normal_groups ? welded->source->normal_groups[vertex] : vertex;
}

/* A normal at a sharp tip may well face away from some of the faces that share it, but no sum of
 * theirs faces away from them all. */
static bool mark_stored_normals(const survey *work, const nrm_stored_normals *stored) {
    nrm_welded *welded = work->welded;
    uint32_t *leaders = nrm_take(&welded->arena, welded->corner_count, sizeof *leaders);
    bool *borne_out = nrm_take_filled(&welded->arena, welded->corner_count, sizeof *borne_out, 0);
    if (!leaders || !borne_out || !nrm_lead_points(welded, leaders) ||
        !nrm_divide_by_normals(welded, stored, leaders) || !nrm_find_rings(welded)) {
        return false;
    }
    for (uint32_t corner = 0; corner < welded->corner_count; corner++) {
        uint32_t face = nrm_face_of(&welded->topology, corner);
        nrm_vector direction = nrm_stored_direction(welded, stored, corner);
        if (nrm_has_area(welded, face)) {
            bool is_stored = !stored->indices || stored->indices[corner] != NRM_NONE;
            work->vertex_marks[welded->corner_vertices[corner]] |=
                is_stored && nrm_dot(direction, direction) == 0 ? DIRECTIONLESS : 0;
            borne_out[leaders[corner]] |=
                nrm_dot(direction, nrm_normal_of(welded, face)) > -EDGE_ON;
        }
    }
    for (uint32_t corner = 0; corner < welded->corner_count; corner++) {
        uint32_t point = welded->corner_points[corner];
        if (leaders[corner] != leaders[work->first_corners[point]]) {
            work->point_marks[point] |= SEVERAL_NORMALS;
        }
        if (nrm_has_area(welded, nrm_face_of(&welded->topology, corner)) &&
            !borne_out[leaders[corner]]) {
            work->vertex_marks[welded->corner_vertices[corner]] |= OPPOSED;
        }
    }
    return true;
}

static void mark_seams(const survey *work) {
    const nrm_welded *welded = work->welded;
    for (size_t corner = 0; corner < welded->corner_count; corner++) {
        uint32_t point = welded->corner_points[corner];
        if (group_at(welded, corner) != group_at(welded, work->first_corners[point])) {
            work->point_marks[point] |= SEVERAL_GROUPS;
        }
    }
    for (size_t corner = 0; corner < welded->corner_count; corner++) {
        unsigned marks = work->point_marks[welded->corner_points[corner]];
        if (marks & SEVERAL_GROUPS) {
            work->vertex_marks[welded->corner_vertices[corner]] |=
                marks & SEVERAL_NORMALS ? SEAM | HARD_SEAM : SEAM;
        }
    }
}

static nrm_findings *find_faults(nrm_welded *welded, const nrm_stored_normals *stored) {
    size_t faces = welded->plain.face_count;
    size_t vertices = welded->plain.vertex_count;
    uint8_t *marks = nrm_take_filled(&welded->arena, faces + 2 * vertices, 1, 0);
    const uint32_t *first_corners = nrm_first_corners(welded);
    if (!marks || !first_corners) {
        return NULL;
    }
    survey work = {welded, marks, marks + faces, marks + faces + vertices, first_corners};
    if (stored && stored->values.x && !mark_stored_normals(&work, stored)) {
        return NULL;
    }
    mark_seams(&work);
    for (size_t face = 0; face < faces; face++) {
        work.face_marks[face] = !nrm_has_area(welded, face);
    }
    nrm_findings found;
    nrm_selection lists[] = {
        {work.face_marks, faces, 1, &found.degenerate_faces},
        {work.vertex_marks, vertices, SEAM, &found.seam_vertices},
        {work.vertex_marks, vertices, HARD_SEAM, &found.hard_seam_vertices},
        {work.vertex_marks, vertices, OPPOSED, &found.opposed_vertices},
        {work.vertex_marks, vertices, DIRECTIONLESS, &found.directionless_vertices}};
    return nrm_publish(&welded->arena.allocator, &found, sizeof found, lists,
                       sizeof lists / sizeof *lists);
}

nrm_status nrm_findings_create(const nrm_mesh *mesh, const nrm_stored_normals *normals,
                               const nrm_welding *welding, const nrm_options *options,
                               nrm_findings **findings, nrm_report *report) {
    nrm_welded welded;
    nrm_status status = nrm_surface_begin(&welded, mesh, welding, options, findings, report);
    if (status == NRM_OK && normals) {
        status = nrm_check_stored_normals(&welded, normals);
    }
    if (findings) {
        *findings = status == NRM_OK ? find_faults(&welded, normals) : NULL;
        status = status == NRM_OK && !*findings ? NRM_ERROR_MEMORY : status;
    }
    return nrm_welded_end(&welded, status);
}

void nrm_findings_destroy(nrm_findings *findings) {
    nrm_withdraw(findings);
}
