/* A checked mesh seen as points, with its rings of corners and its face normals. */
#include "src/core/split/welded.h"

#include <math.h>

#include "src/core/mesh.h"
#include "src/core/parallel.h"
#include "src/core/split/weld.h"
#include "src/support/sets.h"

/* Faces that make a thread worth starting. It reads much that another has just written, which on
 * a core with a cache of its own costs as much as the work. */
#define GRAIN ((size_t)49152)

static const char *rest_fault(const nrm_mesh *mesh) {
    size_t count = nrm_position_count(mesh);
    return count > 0 && !mesh->rest.x ? "the mesh has no rest pose"
                                      : nrm_view_fault(mesh->rest, count);
}

static bool make_plain(nrm_welded *welded, const nrm_corners *corners) {
    const nrm_mesh *mesh = welded->source;
    welded->corner_vertices = corners->indices;
    if (!nrm_has_plain_indices(mesh)) {
        uint32_t *copy = nrm_take(&welded->arena, corners->count, sizeof *copy);
        if (!copy) {
            return false;
        }
        nrm_copy_corners(corners, copy);
        welded->corner_vertices = copy;
    }
    welded->plain = nrm_triangles(welded->corner_vertices, mesh->face_count, mesh->vertex_count);
    if (corners->count == 3 * mesh->face_count) {
        return true;
    }
    welded->plain.face_size = mesh->face_size;
    if (mesh->face_offsets) {
        uint32_t *offsets = nrm_take(&welded->arena, mesh->face_count + 1, sizeof *offsets);
        if (!offsets) {
            return false;
        }
        for (size_t face = 0; face <= mesh->face_count; face++) {
            offsets[face] = (uint32_t)(nrm_face_start(mesh, face) - nrm_face_start(mesh, 0));
        }
        welded->plain.face_offsets = offsets;
    }
    return true;
}

static bool keep_first_corners(nrm_welded *welded) {
    size_t vertex_count = welded->plain.vertex_count;
    uint32_t *kept = nrm_take(&welded->arena, vertex_count + 1, sizeof *kept);
    bool *seen = nrm_take_filled(&welded->arena, vertex_count, sizeof *seen, 0);
    if (!kept || !seen) {
        return false;
    }
    const uint32_t *vertices = welded->corner_vertices;
    size_t count = 0;
    for (size_t corner = 0, end = welded->corner_count; corner < end; corner++) {
        uint32_t vertex = kept[count] = vertices[corner];
        count += !seen[vertex];
        seen[vertex] = true;
    }
    welded->corner_vertices = kept;
    welded->corner_count = count;
    return true;
}

nrm_status nrm_welded_begin(nrm_welded *welded, const nrm_mesh *mesh, nrm_welded_needs needs,
                            const nrm_options *options, nrm_report *report) {
    *welded = (nrm_welded){.source = mesh};
    nrm_call *call = &welded->call;
    nrm_status status = nrm_call_begin(call, options, report);
    if (status != NRM_OK || (status = nrm_check_mesh(call, mesh)) != NRM_OK) {
        return status;
    }
    const char *fault = needs.rest ? rest_fault(mesh) : NULL;
    if (fault) {
        return nrm_fail(call, NRM_ERROR_ARGUMENT, fault);
    }
    nrm_range touched;
    if ((status = nrm_check_faces(call, mesh, 1, &touched)) != NRM_OK) {
        return status;
    }
    nrm_corners corners = nrm_corners_of(mesh, (nrm_range){0, mesh->face_count});
    welded->corner_count = corners.count;
    welded->threads = nrm_thread_count(&call->options, mesh->face_count, GRAIN);
    bool thins = needs.first_corners && corners.count > mesh->vertex_count;
    size_t working_corners = thins ? mesh->vertex_count : corners.count;
    /* Enough for the creases of a welded mesh of triangles. */
    welded->arena =
        (nrm_arena){.allocator = nrm_allocator_or_default(call->options.allocator),
                    .block_size = 16 * working_corners + 12 * mesh->vertex_count + 4096};
    /* The first block must outlast every rewinding. */
    bool ready = nrm_take(&welded->arena, 0, 0) && make_plain(welded, &corners) &&
                 (!thins || keep_first_corners(welded));
    return ready ? NRM_OK : NRM_ERROR_MEMORY;
}

nrm_status nrm_surface_begin(nrm_welded *welded, const nrm_mesh *mesh, const nrm_welding *welding,
                             const nrm_options *options, const void *result, nrm_report *report) {
    nrm_status status =
        nrm_welded_begin(welded, mesh, (nrm_welded_needs){.rest = true}, options, report);
    if (status != NRM_OK) {
        return status;
    }
    nrm_welding chosen = welding ? *welding : (nrm_welding){0};
    const char *fault = result ? nrm_welding_fault(&chosen) : "the result is null";
    if (fault) {
        return nrm_fail(&welded->call, NRM_ERROR_ARGUMENT, fault);
    }
    return nrm_find_points(welded, &chosen) && nrm_find_normals(welded) ? NRM_OK : NRM_ERROR_MEMORY;
}

nrm_status nrm_welded_end(nrm_welded *welded, nrm_status status) {
    nrm_arena_destroy(&welded->arena);
    return status == NRM_ERROR_MEMORY ? nrm_fail(&welded->call, status, NULL) : status;
}

const char *nrm_welding_fault(const nrm_welding *welding) {
    return isfinite(welding->tolerance) && welding->tolerance >= 0
               ? NULL
               : "the welding tolerance is negative or not finite";
}

/* The rest pose with a position for each vertex. Its `x` is NULL for want of memory. */
static nrm_input vertex_positions(nrm_welded *welded) {
    const nrm_mesh *mesh = welded->source;
    if (!mesh->position_indices) {
        return mesh->rest;
    }
    nrm_vector *copy = nrm_take(&welded->arena, mesh->vertex_count, sizeof *copy);
    for (size_t vertex = 0; copy && vertex < mesh->vertex_count; vertex++) {
        copy[vertex] = nrm_rest_of(mesh, vertex);
    }
    return nrm_input_strided_f64(copy, sizeof *copy);
}

/* What `map` gives each corner's vertex. NULL for want of memory. */
static uint32_t *map_corners(nrm_welded *welded, const uint32_t map[]) {
    const uint32_t *vertices = welded->corner_vertices;
    size_t count = welded->corner_count;
    uint32_t *mapped = nrm_take(&welded->arena, count, sizeof *mapped);
    if (!mapped) {
        return NULL;
    }
    _Pragma("GCC unroll 4") for (size_t corner = 0; corner < count; corner++) {
        mapped[corner] = map[vertices[corner]];
    }
    return mapped;
}

bool nrm_find_points(nrm_welded *welded, const nrm_welding *welding) {
    const nrm_mesh *mesh = welded->source;
    size_t count = mesh->vertex_count;
    uint32_t *points = nrm_take(&welded->arena, count, sizeof *points);
    if (!points) {
        return false;
    }
    if (welding && count > 0) {
        nrm_arena mark = welded->arena;
        nrm_input positions = vertex_positions(welded);
        if (!positions.x || !nrm_weld_vectors(&welded->arena, &positions, count, welding, points)) {
            return false;
        }
        nrm_arena_rewind(&welded->arena, &mark);
    } else {
        nrm_count_up(points, count);
    }
    if (mesh->normal_groups) {
        for (uint32_t vertex = 0; vertex < count; vertex++) {
            nrm_unite(points, vertex, mesh->normal_groups[vertex]);
        }
        nrm_flatten(points, count);
    }
    welded->vertex_points = points;
    welded->corner_points = welded->corner_vertices;
    if (!nrm_counts_up(points, count)) {
        welded->corner_points = map_corners(welded, points);
        return welded->corner_points != NULL;
    }
    return true;
}

bool nrm_find_rings(nrm_welded *welded) {
    nrm_mesh points = welded->plain;
    points.indices = welded->corner_points;
    return nrm_topology_create(&welded->topology, &points, nrm_arena_allocator(&welded->arena));
}

bool nrm_find_normals(nrm_welded *welded) {
    const nrm_mesh *source = welded->source;
    const nrm_options *given = &welded->call.options;
    welded->normals = nrm_take(&welded->arena, source->face_count + 1, sizeof *welded->normals);
    nrm_options options = {.threads = (int)welded->threads,
                           .isa = given->isa,
                           .clockwise = given->clockwise,
                           .scheduler = given->scheduler};
    if (!welded->normals || source->face_count == 0) {
        return welded->normals != NULL;
    }
    nrm_face_output output = {.normals = nrm_output_f32(*welded->normals)};
    nrm_status status = nrm_face_normals(source, source->rest, output, &options, NULL);
    return status == NRM_OK; /* all that could fail there has been checked */
}

uint32_t *nrm_first_corners(nrm_welded *welded) {
    uint32_t *firsts =
        nrm_take_filled(&welded->arena, welded->plain.vertex_count, sizeof *firsts, 0xFF);
    for (size_t corner = welded->corner_count; firsts && corner-- > 0;) {
        firsts[welded->corner_points[corner]] = (uint32_t)corner;
    }
    return firsts;
}

nrm_entry *nrm_take_spokes(nrm_arena *arena, const nrm_topology *topology, nrm_range points) {
    uint32_t most = 0;
    for (size_t point = points.begin; point < points.end; point++) {
        uint32_t valence = topology->vertex_starts[point + 1] - topology->vertex_starts[point];
        most = valence > most ? valence : most;
    }
    return nrm_take(arena, most, 2 * sizeof(nrm_entry));
}

size_t nrm_list_spokes(const nrm_topology *topology, size_t point, size_t least,
                       nrm_entry spokes[]) {
    nrm_range ring = nrm_corners_at(topology, point);
    size_t count = 0;
    for (size_t place = ring.begin; place < ring.end; place++) {
        uint32_t corner = topology->vertex_corners[place];
        uint32_t ends[2] = {topology->corners[nrm_next_corner(topology, corner)],
                            topology->corners[nrm_previous_corner(topology, corner)]};
        for (size_t arrives = 0; arrives < 2; arrives++) {
            spokes[count] = (nrm_entry){ends[arrives], 2 * (uint64_t)corner + arrives};
            count += ends[arrives] != point && ends[arrives] >= least;
        }
    }
    nrm_sort(spokes, count);
    return count;
}
