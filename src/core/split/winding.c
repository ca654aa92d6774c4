/* nrm_winding_create, which says which faces to flip, and nrm_flip_faces. */
#include "src/core/mesh.h"
#include "src/core/split/components.h"
#include "src/core/split/lists.h"

enum { FLIP = 1, UNORIENTABLE = 2 };

/* Whether a component, wound as most of its area is, faces into its volume. */
static bool faces_inward(const nrm_component *component) {
    return component->volume != 0 && (component->volume < 0) != (component->vote < 0);
}

/* A component inside another may be a cavity or a solid of its own. Only its winding tells which,
 * so it turns over only when its host does. */
static bool mark_faces(const nrm_components *components, uint8_t marks[], nrm_winding *winding) {
    bool any_inward = false;
    for (size_t i = 0; i < components->count; i++) {
        any_inward |= faces_inward(&components->all[i]);
    }
    const uint32_t *hosts = any_inward ? nrm_find_hosts(components) : NULL;
    if (any_inward && !hosts) {
        return false;
    }
    for (size_t i = 0; i < components->count; i++) {
        const nrm_component *component = &components->all[i];
        bool turns_over = hosts && faces_inward(&components->all[hosts[i]]);
        bool flips_first = turns_over != (component->vote < 0);
        for (uint32_t face = component->first_face; face != NRM_NONE;
             face = components->links[face]) {
            bool flips = nrm_is_contrary(components, face) != flips_first;
            marks[face] = component->is_unorientable ? UNORIENTABLE : flips ? FLIP : 0;
        }
        winding->closed_components += !component->is_open && !component->is_unorientable;
        winding->inside_out_components += turns_over;
        winding->unorientable_components += component->is_unorientable;
    }
    return true;
}

static nrm_winding *find_winding(nrm_welded *welded) {
    size_t faces = welded->plain.face_count;
    uint8_t *marks = nrm_take_filled(&welded->arena, faces, 1, 0);
    nrm_components components;
    nrm_winding found = {0};
    if (!marks || !nrm_find_components(&components, welded) ||
        !mark_faces(&components, marks, &found)) {
        return NULL;
    }
    found.components = components.count;
    found.inconsistent_edges = components.inconsistent_edges;
    nrm_selection lists[] = {{marks, faces, FLIP, &found.flips},
                             {marks, faces, UNORIENTABLE, &found.unorientable_faces}};
    return nrm_publish(&welded->arena.allocator, &found, sizeof found, lists, 2);
}

nrm_status nrm_winding_create(const nrm_mesh *mesh, const nrm_welding *welding,
                              const nrm_options *options, nrm_winding **winding,
                              nrm_report *report) {
    nrm_welded welded;
    nrm_status status = nrm_surface_begin(&welded, mesh, welding, options, winding, report);
    if (winding) {
        *winding = status == NRM_OK ? find_winding(&welded) : NULL;
        status = status == NRM_OK && !*winding ? NRM_ERROR_MEMORY : status;
    }
    return nrm_welded_end(&welded, status);
}

void nrm_winding_destroy(nrm_winding *winding) {
    nrm_withdraw(winding);
}

static nrm_status check_flips(const nrm_call *call, const nrm_mesh *mesh, const nrm_list *faces,
                              const void *corners) {
    if (mesh->face_count > 0 && !corners) {
        return nrm_fail(call, NRM_ERROR_ARGUMENT, "the corners are null");
    }
    nrm_status status = faces ? nrm_check_list(call, faces, mesh->face_count) : NRM_OK;
    return status == NRM_OK ? nrm_check_faces(call, mesh, 1, &(nrm_range){0}) : status;
}

nrm_status nrm_flip_faces(const nrm_mesh *mesh, const nrm_list *faces, size_t size, void *corners,
                          nrm_report *report) {
    nrm_call call;
    nrm_status status = nrm_call_begin(&call, NULL, report);
    if (status != NRM_OK || (status = nrm_check_mesh(&call, mesh)) != NRM_OK ||
        (status = check_flips(&call, mesh, faces, corners)) != NRM_OK) {
        return status;
    }
    for (size_t i = 0; i < (faces ? faces->count : mesh->face_count); i++) {
        size_t face = faces ? faces->numbers[i] - faces->index_base : i;
        char *low = (char *)corners + (nrm_face_start(mesh, face) + 1) * size;
        char *high = (char *)corners + (nrm_face_start(mesh, face + 1) - 1) * size;
        for (; low < high; low += size, high -= size) {
            for (size_t byte = 0; byte < size; byte++) {
                char kept = low[byte];
                low[byte] = high[byte];
                high[byte] = kept;
            }
        }
    }
    return NRM_OK;
}
