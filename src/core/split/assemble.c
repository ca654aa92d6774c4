/* Turns sets of corners into a split, and serves it afterwards. */
#include "src/core/mesh.h"
#include "src/core/split/leaders.h"
#include "src/core/split/weld.h"
#include "src/support/sets.h"

typedef struct owned_split {
    nrm_split split;
    nrm_allocator allocator;
    uint32_t *indices; /* and after them, the face offsets */
    uint32_t maps[];   /* sources, normal groups, and any position indices of their own */
} owned_split;

/* The vertices of a split while they are being numbered. */
typedef struct numbering {
    nrm_welded *welded;
    const uint32_t *leaders;
    uint32_t *indices;
    size_t kept;            /* how many of the source's vertices keep their numbers */
    uint32_t *kept_leaders; /* for each of those: its first corner's, or NRM_NONE */
    size_t copy_count;
    uint32_t *copies; /* a corner of each further vertex */
} numbering;

/* Lists the corners that are in another set than their vertex's first, and returns their count. */
static size_t find_strays(const numbering *work, uint32_t *restrict strays) {
    const uint32_t *vertices = work->welded->corner_vertices;
    const uint32_t *leaders = work->leaders;
    uint32_t *restrict kept = work->kept_leaders;
    size_t corners = work->welded->corner_count;
    _Pragma("GCC unroll 4") for (size_t corner = corners; corner > 0; corner--) {
        kept[vertices[corner - 1]] = leaders[corner - 1];
    }
    size_t count = 0;
    _Pragma("GCC unroll 4") for (size_t corner = 0; corner < corners; corner++) {
        strays[count] = (uint32_t)corner;
        count += kept[vertices[corner]] != leaders[corner];
    }
    if (corners > 0) {
        memcpy(work->indices, vertices, corners * sizeof *vertices);
    }
    return count;
}

/* For each stray, one corner that stands for all those of its vertex and set. Most can take their
 * leader; only those whose leader lies across a seam need looking up. NULL for want of memory. */
static uint32_t *find_owners(const numbering *work, const uint32_t strays[], size_t count) {
    nrm_arena *arena = &work->welded->arena;
    const uint32_t *vertices = work->welded->corner_vertices;
    uint32_t *owners = nrm_take(arena, count, sizeof *owners);
    uint32_t *places = nrm_take(arena, count, sizeof *places);
    if (!owners || !places) {
        return NULL;
    }
    size_t across = 0;
    for (uint32_t i = 0; i < count; i++) {
        owners[i] = work->leaders[strays[i]];
        places[across] = i;
        across += vertices[owners[i]] != vertices[strays[i]];
    }
    uint32_t(*keys)[2] = nrm_take(arena, across, sizeof *keys);
    uint32_t *firsts = nrm_take(arena, across, sizeof *firsts);
    for (size_t i = 0; keys && i < across; i++) {
        keys[i][0] = vertices[strays[places[i]]];
        keys[i][1] = owners[places[i]];
    }
    if (!keys || !firsts || !nrm_weld_keys(arena, *keys, 2, across, firsts)) {
        return NULL;
    }
    for (size_t i = 0; i < across; i++) {
        owners[places[i]] = strays[places[firsts[i]]];
    }
    return owners;
}

static bool number_sets(numbering *work) {
    nrm_arena *arena = &work->welded->arena;
    work->kept = work->welded->plain.vertex_count;
    work->kept_leaders = nrm_take_filled(arena, work->kept, sizeof(uint32_t), 0xFF);
    uint32_t *strays = nrm_take(arena, work->welded->corner_count, sizeof *strays);
    if (!work->kept_leaders || !strays) {
        return false;
    }
    size_t count = find_strays(work, strays);
    const uint32_t *owners = find_owners(work, strays, count);
    work->copies = nrm_take(arena, count, sizeof *work->copies);
    if (!owners || !work->copies) {
        return false;
    }
    /* Copies go in the order of their first corners, whichever corners lead their sets. */
    size_t copy_count = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t number = work->indices[owners[i]];
        bool is_new = number < work->kept;
        number += ((uint32_t)(work->kept + copy_count) - number) * is_new;
        work->indices[strays[i]] = work->indices[owners[i]] = number;
        work->copies[copy_count] = strays[i];
        copy_count += is_new;
    }
    work->copy_count = copy_count;
    return true;
}

static void number_corners(numbering *work) {
    work->copy_count = work->welded->corner_count;
    work->copies = work->indices;
    nrm_count_up(work->indices, work->copy_count);
}

/* Names each vertex's set by one vertex in it. One without a corner takes the set of the first
 * vertex at its point that has one. */
static bool name_sets(const numbering *work, uint32_t names[]) {
    const uint32_t *points = work->welded->vertex_points;
    uint32_t *point_names = nrm_take(&work->welded->arena, work->kept, sizeof *point_names);
    if (!point_names) {
        return false;
    }
    nrm_count_up(point_names, work->kept);
    for (size_t vertex = work->kept; vertex-- > 0;) {
        if (work->kept_leaders[vertex] != NRM_NONE) {
            names[vertex] = point_names[points[vertex]] = work->indices[work->kept_leaders[vertex]];
        }
    }
    for (size_t vertex = 0; vertex < work->kept; vertex++) {
        if (work->kept_leaders[vertex] == NRM_NONE) {
            names[vertex] = point_names[points[vertex]];
        }
    }
    for (size_t i = 0; i < work->copy_count; i++) {
        names[work->kept + i] = work->indices[work->leaders[work->copies[i]]];
    }
    return true;
}

static bool group_by_sets(const numbering *work, uint32_t groups[]) {
    size_t count = work->kept + work->copy_count;
    uint32_t *firsts = nrm_take(&work->welded->arena, count, sizeof *firsts);
    if (!firsts || !name_sets(work, groups)) {
        return false;
    }
    for (size_t vertex = count; vertex-- > 0;) {
        firsts[groups[vertex]] = (uint32_t)vertex;
    }
    for (size_t vertex = 0; vertex < count; vertex++) {
        groups[vertex] = firsts[groups[vertex]];
    }
    return true;
}

static void compose(const uint32_t map[], const uint32_t sources[], size_t count,
                    uint32_t composed[]) {
    for (size_t vertex = 0; vertex < count; vertex++) {
        composed[vertex] = map[sources[vertex]];
    }
}

static void describe(owned_split *made, const nrm_welded *welded, size_t count) {
    const nrm_mesh *source = welded->source;
    const uint32_t *groups = made->maps + count;
    nrm_mesh mesh = welded->plain;
    mesh.indices = made->indices;
    mesh.vertex_count = count;
    mesh.normal_groups = nrm_counts_up(groups, count) ? NULL : groups;
    size_t corners = nrm_face_start(&mesh, mesh.face_count);
    if (welded->corner_vertices != welded->plain.indices) {
        memcpy(made->indices, welded->plain.indices, corners * sizeof *made->indices);
    }
    if (mesh.face_offsets) {
        mesh.face_offsets = memcpy(made->indices + corners, mesh.face_offsets,
                                   (mesh.face_count + 1) * sizeof(uint32_t));
    }
    made->split = (nrm_split){.buffer_mesh = mesh, .sources = made->maps};

    uint32_t *positions = made->maps;
    if (source->position_indices) {
        positions += 2 * count;
        compose(source->position_indices, made->maps, count, positions);
    }
    if (!nrm_counts_up(positions, count)) {
        mesh.position_indices = positions;
        mesh.position_count = nrm_position_count(source);
    }
    mesh.rest = source->rest;
    made->split.mesh = mesh;
}

static nrm_status make_split(const numbering *work, nrm_assembly assembly, nrm_split **split) {
    nrm_welded *welded = work->welded;
    const nrm_allocator *allocator = &welded->arena.allocator;
    size_t count = work->kept + work->copy_count;
    if (count > NRM_MAX_COUNT) {
        return nrm_fail(&welded->call, NRM_ERROR_LIMIT, "the split has too many vertices");
    }
    size_t numbers = (welded->source->position_indices ? 3 : 2) * count;
    owned_split *made = nrm_allocate(allocator, sizeof *made + numbers * sizeof(uint32_t), 1);
    if (!made) {
        return NRM_ERROR_MEMORY;
    }
    made->allocator = *allocator;
    made->indices = work->indices;
    nrm_count_up(made->maps, work->kept);
    compose(welded->corner_vertices, work->copies, work->copy_count, made->maps + work->kept);
    if (assembly == NRM_ASSEMBLE_POINTS || welded->corner_count == 0) {
        compose(welded->vertex_points, made->maps, count, made->maps + count);
    } else if (!group_by_sets(work, made->maps + count)) {
        nrm_release(allocator, made);
        return NRM_ERROR_MEMORY;
    }
    describe(made, welded, count);
    *split = &made->split;
    return NRM_OK;
}

nrm_status nrm_assemble_split(nrm_welded *welded, const uint32_t leaders[], nrm_assembly assembly,
                              nrm_split **split) {
    size_t offsets = welded->plain.face_offsets ? welded->plain.face_count + 1 : 0;
    numbering work = {.welded = welded, .leaders = leaders};
    size_t corners = nrm_face_start(&welded->plain, welded->plain.face_count);
    work.indices = nrm_allocate(&welded->arena.allocator, corners + offsets, sizeof(uint32_t));
    if (!work.indices) {
        return NRM_ERROR_MEMORY;
    }
    if (assembly == NRM_ASSEMBLE_CORNERS) {
        number_corners(&work);
    }
    nrm_status status = assembly == NRM_ASSEMBLE_CORNERS || number_sets(&work)
                            ? make_split(&work, assembly, split)
                            : NRM_ERROR_MEMORY;
    if (status != NRM_OK) {
        nrm_release(&welded->arena.allocator, work.indices);
    }
    return status;
}

nrm_status nrm_split_copy(const nrm_split *split, size_t size, const void *source,
                          size_t source_stride, void *target, size_t target_stride) {
    source_stride = source_stride ? source_stride : size;
    target_stride = target_stride ? target_stride : size;
    if (!split || source_stride < size || target_stride < size) {
        return NRM_ERROR_ARGUMENT;
    }
    size_t count = split->mesh.vertex_count;
    if (count > 0 && (!source || !target)) {
        return NRM_ERROR_ARGUMENT;
    }
    if (source == target) {
        bool is_safe = source_stride == target_stride;
        for (size_t vertex = 0; vertex < count; vertex++) {
            uint32_t origin = split->sources[vertex];
            is_safe = is_safe && origin < count && split->sources[origin] == origin;
        }
        if (!is_safe) {
            return NRM_ERROR_ARGUMENT;
        }
    }
    for (size_t vertex = 0; vertex < count; vertex++) {
        memmove((char *)target + vertex * target_stride,
                (const char *)source + split->sources[vertex] * source_stride, size);
    }
    return NRM_OK;
}

void nrm_split_destroy(nrm_split *split) {
    if (split) {
        owned_split *made = (owned_split *)split;
        nrm_allocator allocator = made->allocator;
        nrm_release(&allocator, made->indices);
        nrm_release(&allocator, made);
    }
}
