/* The core's search welds and sorts, which takes longer than drawing. So it gets only the faces
 * round the points at which the survey has left a doubt. */
#include "faults.h"
#include "io/model.h"

#include <normalis/surface.h>

enum { HASH_BITS = 22 };

/* Equal points hash alike, so the vertices of a seam are suspected together. */
static size_t hash_of(nrm_vector point) {
    const double coordinates[3] = {point.x + 0.0, point.y + 0.0, point.z + 0.0}; /* -0 becomes 0 */
    uint64_t bits[3];
    memcpy(bits, coordinates, sizeof bits);
    uint64_t hash = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        hash = (hash ^ hash >> 32 ^ bits[axis] ^ bits[axis] >> 32) * 0x9e3779b97f4a7c15U;
    }
    return hash >> (64 - HASH_BITS);
}

static void mark_suspects(io_call *call, const subject *shown, bool *suspects) {
    const nrm_model *model = &shown->complete.model;
    bool *doubted = nrm_new_array(call, 1 << HASH_BITS, sizeof *doubted);
    for (size_t vertex = 0; doubted && vertex < shown->scene.vertex_count; vertex++) {
        if (!shown->borne_out[vertex]) {
            doubted[hash_of(position_at(model, shown->corners[vertex]))] = true;
        }
    }
    for (size_t vertex = 0; doubted && vertex < model->mesh.vertex_count; vertex++) {
        suspects[vertex] = doubted[hash_of(nrm_get_xyz(model->positions, vertex))];
    }
    free(doubted);
}

/* Some of a model's faces, on all of its vertices and normals. */
typedef struct excerpt {
    uint32_t *indices, *normal_indices, *offsets;
    size_t face_count;
} excerpt;

static void take_suspect_faces(const nrm_model *model, const bool *suspects, excerpt *part) {
    const nrm_mesh *mesh = &model->mesh;
    for (size_t face = 0; face < mesh->face_count; face++) {
        uint32_t end = part->offsets[part->face_count];
        bool wanted = false;
        for (size_t corner = nrm_first_corner(mesh, face);
             corner < nrm_first_corner(mesh, face + 1); corner++, end++) {
            part->indices[end] = vertex_at(mesh, corner);
            part->normal_indices[end] = nrm_vector_at(mesh, &model->normals, corner);
            wanted |= suspects[part->indices[end]];
        }
        if (wanted) {
            part->offsets[++part->face_count] = end;
        }
    }
}

/* Only a suspect has all of its faces in the excerpt, so only its verdict counts. */
static void judge(io_call *call, const subject *shown, const excerpt *part, const bool *suspects,
                  bool *faults) {
    const nrm_model *model = &shown->complete.model;
    nrm_mesh mesh =
        nrm_polygons(part->indices, part->offsets, part->face_count, model->mesh.vertex_count);
    mesh.rest = nrm_input_f64(model->positions);
    const nrm_stored_normals normals = {nrm_input_f64(model->normals.values), part->normal_indices,
                                        model->normals.count};
    nrm_findings *found;
    if (nrm_core_succeeded(call, nrm_findings_create(&mesh, &normals, NULL, &shown->view->normals,
                                                     &found, NULL))) {
        const nrm_list lists[] = {found->opposed_vertices, found->directionless_vertices};
        for (size_t kind = 0; kind < COUNT_OF(lists); kind++) {
            for (size_t i = 0; i < lists[kind].count; i++) {
                faults[lists[kind].numbers[i]] = suspects[lists[kind].numbers[i]];
            }
        }
        nrm_findings_destroy(found);
    }
}

bool *nrm_find_faults(io_call *call, const subject *shown) {
    const nrm_model *model = &shown->complete.model;
    bool *faults = nrm_new_array(call, model->mesh.vertex_count, sizeof *faults);
    bool *suspects = nrm_new_array(call, model->mesh.vertex_count, sizeof *suspects);
    excerpt part = {nrm_new_array(call, corner_count(model), sizeof(uint32_t)),
                    nrm_new_array(call, corner_count(model), sizeof(uint32_t)),
                    nrm_new_array(call, model->mesh.face_count + 1, sizeof(uint32_t)), 0};
    if (faults && suspects && part.indices && part.normal_indices && part.offsets) {
        mark_suspects(call, shown, suspects);
        take_suspect_faces(model, suspects, &part);
    }
    if (part.face_count) {
        judge(call, shown, &part, suspects, faults);
    }
    free(suspects);
    free(part.indices);
    free(part.normal_indices);
    free(part.offsets);
    return faults;
}
