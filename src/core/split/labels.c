/* Sets of corners by what they carry: their point, smoothing group or stored normal. */
#include "kernels/vector.h"
#include "src/core/mesh.h"
#include "src/core/split/leaders.h"
#include "src/core/split/weld.h"

/* Stored normals agree within a tenth of a degree: more than three decimals' rounding. */
#define AGREEMENT (0.1 * NRM_PI / 180)

bool nrm_lead_points(nrm_welded *welded, uint32_t leaders[]) {
    nrm_arena mark = welded->arena;
    const uint32_t *firsts = nrm_first_corners(welded);
    for (size_t corner = 0; firsts && corner < welded->corner_count; corner++) {
        leaders[corner] = firsts[welded->corner_points[corner]];
    }
    nrm_arena_rewind(&welded->arena, &mark);
    return firsts != NULL;
}

bool nrm_divide_by_groups(nrm_welded *welded, const uint32_t groups[], uint32_t leaders[]) {
    nrm_arena mark = welded->arena;
    uint32_t(*keys)[3] = nrm_take(&welded->arena, welded->corner_count, sizeof *keys);
    if (!keys) {
        return false;
    }
    size_t corner = 0;
    for (uint32_t face = 0; face < welded->plain.face_count; face++) {
        uint32_t group = groups ? groups[face] : 0;
        for (size_t end = nrm_face_start(&welded->plain, (size_t)face + 1); corner < end;
             corner++) {
            keys[corner][0] = leaders[corner];
            keys[corner][1] = group;
            keys[corner][2] = group == 0 ? face : 0;
        }
    }
    bool done = nrm_weld_keys(&welded->arena, *keys, 3, corner, leaders);
    nrm_arena_rewind(&welded->arena, &mark);
    return done;
}

nrm_status nrm_check_stored_normals(const nrm_welded *welded, const nrm_stored_normals *stored) {
    if (!stored->values.x) {
        return NRM_OK;
    }
    const nrm_call *call = &welded->call;
    const char *fault = nrm_direction_fault(
        stored->values, stored->indices ? stored->count : welded->plain.vertex_count);
    if (fault) {
        return nrm_fail(call, NRM_ERROR_ARGUMENT, fault);
    }
    size_t corner = 0;
    for (size_t face = 0; stored->indices && face < welded->plain.face_count; face++) {
        for (size_t end = nrm_face_start(&welded->plain, face + 1); corner < end; corner++) {
            if (stored->indices[corner] >= stored->count && stored->indices[corner] != NRM_NONE) {
                call->report->face = face;
                call->report->value = stored->indices[corner];
                return nrm_fail(call, NRM_ERROR_INDEX,
                                "a corner names a stored normal past the last");
            }
        }
    }
    return NRM_OK;
}

nrm_vector nrm_stored_direction(const nrm_welded *welded, const nrm_stored_normals *stored,
                                size_t corner) {
    uint32_t index = (stored->indices ? stored->indices : welded->corner_vertices)[corner];
    nrm_vector none = {0, 0, 0};
    nrm_vector normal = index == NRM_NONE ? none : nrm_read_vector(&stored->values, index);
    if (!nrm_is_finite(normal) || nrm_equal(normal, none)) {
        return none;
    }
    normal = nrm_rescaled(normal);
    return nrm_divide(normal, nrm_length(normal));
}

bool nrm_divide_by_normals(nrm_welded *welded, const nrm_stored_normals *stored,
                           uint32_t leaders[]) {
    nrm_arena mark = welded->arena;
    size_t count = welded->corner_count;
    float *directions = nrm_take(&welded->arena, count, 3 * sizeof *directions);
    uint32_t *sets = nrm_take(&welded->arena, count, sizeof *sets);
    if (!directions || !sets) {
        return false;
    }
    nrm_output target = nrm_output_f32(directions);
    for (size_t corner = 0; corner < count; corner++) {
        nrm_write_vector(&target, corner, nrm_stored_direction(welded, stored, corner));
        sets[corner] = leaders[corner];
    }
    nrm_input vectors = nrm_input_f32(directions);
    bool done =
        nrm_weld_vectors(&welded->arena, &vectors, count, &(nrm_welding){AGREEMENT, sets}, leaders);
    nrm_arena_rewind(&welded->arena, &mark);
    return done;
}
