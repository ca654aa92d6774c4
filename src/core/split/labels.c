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

/* Corners that stand for the others of their set that name the same stored normal. */
typedef struct samples {
    uint32_t *corners, *sets;
    size_t count;
} samples;

/* Replaces each corner's leader by its sample. It looks only at the latest samples with the same
 * normal and with the same vertex, so a few may repeat others. */
static bool take_samples(nrm_welded *welded, const nrm_stored_normals *stored, samples *taken,
                         uint32_t leaders[]) {
    nrm_arena mark = welded->arena;
    const uint32_t *vertices = welded->corner_vertices;
    const uint32_t *normals = stored->indices ? stored->indices : vertices;
    size_t normal_count = stored->indices ? stored->count : 0;
    uint32_t *of_vertex =
        nrm_take_filled(&welded->arena, welded->plain.vertex_count, sizeof(uint32_t), 0xFF);
    uint32_t *of_normal = nrm_take_filled(&welded->arena, normal_count + 1, sizeof(uint32_t), 0xFF);
    for (size_t corner = 0; of_vertex && of_normal && corner < welded->corner_count; corner++) {
        uint32_t normal = normals[corner];
        uint32_t *latest[2] = {&of_vertex[vertices[corner]],
                               &of_normal[normal < normal_count ? normal : normal_count]};
        uint32_t sample = NRM_NONE;
        for (size_t i = 0; i < 2 && sample == NRM_NONE; i++) {
            bool fits = *latest[i] != NRM_NONE && taken->sets[*latest[i]] == leaders[corner] &&
                        normals[taken->corners[*latest[i]]] == normal;
            sample = fits ? *latest[i] : NRM_NONE;
        }
        if (sample == NRM_NONE) {
            sample = *latest[0] = *latest[1] = (uint32_t)taken->count++;
            taken->corners[sample] = (uint32_t)corner;
            taken->sets[sample] = leaders[corner];
        }
        leaders[corner] = sample;
    }
    nrm_arena_rewind(&welded->arena, &mark);
    return of_vertex && of_normal;
}

/* Lists the samples that are not alone in their sets, and moves their sets to the front. */
static uint32_t *find_rivals(nrm_welded *welded, const samples *taken, size_t *count) {
    uint32_t *rivals = nrm_take(&welded->arena, taken->count, sizeof *rivals);
    uint8_t *sizes = nrm_take_filled(&welded->arena, welded->corner_count, 1, 0);
    if (!rivals || !sizes) {
        return NULL;
    }
    for (size_t i = 0; i < taken->count; i++) {
        sizes[taken->sets[i]] += sizes[taken->sets[i]] < 2;
    }
    for (uint32_t i = 0; i < taken->count; i++) {
        if (sizes[taken->sets[i]] > 1) {
            taken->sets[*count] = taken->sets[i];
            rivals[(*count)++] = i;
        }
    }
    return rivals;
}

/* Gives each sample the corner of the first in its set that agrees with it. */
static bool join_samples(nrm_welded *welded, const nrm_stored_normals *stored,
                         const samples *taken) {
    size_t count = 0;
    const uint32_t *rivals = find_rivals(welded, taken, &count);
    float *directions = nrm_take(&welded->arena, count, 3 * sizeof *directions);
    uint32_t *firsts = nrm_take(&welded->arena, count, sizeof *firsts);
    if (!rivals || !directions || !firsts) {
        return false;
    }
    nrm_output target = nrm_output_f32(directions);
    for (size_t i = 0; i < count; i++) {
        nrm_write_vector(&target, i,
                         nrm_stored_direction(welded, stored, taken->corners[rivals[i]]));
    }
    nrm_input vectors = nrm_input_f32(directions);
    if (!nrm_weld_vectors(&welded->arena, &vectors, count, &(nrm_welding){AGREEMENT, taken->sets},
                          firsts)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        taken->corners[rivals[i]] = taken->corners[rivals[firsts[i]]];
    }
    return true;
}

bool nrm_divide_by_normals(nrm_welded *welded, const nrm_stored_normals *stored,
                           uint32_t leaders[]) {
    nrm_arena mark = welded->arena;
    samples taken = {.corners = nrm_take(&welded->arena, welded->corner_count, sizeof(uint32_t)),
                     .sets = nrm_take(&welded->arena, welded->corner_count, sizeof(uint32_t))};
    bool done = taken.corners && taken.sets && take_samples(welded, stored, &taken, leaders) &&
                join_samples(welded, stored, &taken);
    for (size_t corner = 0; done && corner < welded->corner_count; corner++) {
        leaders[corner] = taken.corners[leaders[corner]];
    }
    nrm_arena_rewind(&welded->arena, &mark);
    return done;
}
