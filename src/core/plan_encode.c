/* Writes a patch in the form that the tile kernel runs. See kernels/tile.h. */
#include "src/core/patch.h"

typedef struct arrangement {
    size_t point_count;
    size_t fan_groups, owned_groups;
    uint16_t member_at[NRM_TILE_POINTS];
    uint16_t offset_of[NRM_PATCH_MEMBERS]; /* each member's name in the program */
    size_t faces_of_size[NRM_WIDE_FACE_LIMIT + 1];
} arrangement;

static size_t whole_groups(size_t count) {
    return (count + NRM_GROUP - 1) / NRM_GROUP * NRM_GROUP;
}

/* One stable pass of a radix sort of members, by eight bits of their vertices. */
static void sort_pass(const nrm_patch *patch, uint32_t least, unsigned shift, const uint16_t from[],
                      uint16_t to[]) {
    uint16_t places[257] = {0};
    for (size_t i = 0; i < patch->member_count; i++) {
        places[((patch->members[i].vertex - least) >> shift & 0xff) + 1]++;
    }
    for (size_t digit = 0; digit < 256; digit++) {
        places[digit + 1] += places[digit];
    }
    for (size_t i = 0; i < patch->member_count; i++) {
        to[places[(patch->members[from[i]].vertex - least) >> shift & 0xff]++] = from[i];
    }
}

static const uint16_t *sort_by_vertex(const nrm_patch *patch,
                                      uint16_t orders[2][NRM_PATCH_MEMBERS]) {
    uint32_t least = UINT32_MAX;
    uint32_t greatest = 0;
    for (size_t i = 0; i < patch->member_count; i++) {
        uint32_t vertex = patch->members[i].vertex;
        least = vertex < least ? vertex : least;
        greatest = vertex > greatest ? vertex : greatest;
        orders[0][i] = (uint16_t)i;
    }
    unsigned pass = 0;
    for (; pass < 4 && (greatest - least) >> 8 * pass; pass++) {
        sort_pass(patch, least, 8 * pass, orders[pass % 2], orders[1 - pass % 2]);
    }
    return orders[pass % 2];
}

/* Orders the points by kind, so that the lanes of a group have like rings, and then by vertex, so
 * that the caller's memory is walked forwards. */
static void arrange_points(const nrm_patch *patch, arrangement *points) {
    size_t places[NRM_KINDS + 1] = {0};
    for (size_t i = 0; i < patch->member_count; i++) {
        places[patch->members[i].kind + 1]++;
    }
    for (size_t kind = 1; kind <= NRM_KINDS; kind++) {
        places[kind] += places[kind - 1];
        places[kind] = kind >= NRM_SUMMED ? whole_groups(places[kind]) : places[kind];
    }
    points->fan_groups = places[NRM_SUMMED] / NRM_GROUP;
    points->owned_groups = places[NRM_HALO] / NRM_GROUP;
    points->point_count = places[NRM_KINDS];
    uint16_t orders[2][NRM_PATCH_MEMBERS];
    const uint16_t *sorted = sort_by_vertex(patch, orders);
    for (size_t i = 0; i < patch->member_count; i++) {
        size_t place = places[patch->members[sorted[i]].kind]++;
        points->member_at[place] = sorted[i];
        points->offset_of[sorted[i]] = (uint16_t)(place * NRM_POINT_REALS);
    }
    for (size_t kind = NRM_SUMMED - 1; kind < NRM_KINDS; kind++) {
        for (size_t place = places[kind]; place % NRM_GROUP; place++) {
            points->member_at[place] = points->member_at[place - 1];
        }
    }
}

static size_t ring_length(const nrm_patch *patch, const arrangement *points, size_t group) {
    return patch->members[points->member_at[(group + 1) * NRM_GROUP - 1]].kind;
}

static size_t program_length(const nrm_patch *patch, arrangement *points) {
    size_t length = 0;
    for (size_t group = 0; group < points->fan_groups; group++) {
        length += ring_length(patch, points, group) * NRM_GROUP;
    }
    memset(points->faces_of_size, 0, sizeof points->faces_of_size);
    for (size_t face = 0; face < patch->face_count; face++) {
        points->faces_of_size[patch->entries[patch->faces[face]]]++;
    }
    for (size_t size = 3; size <= NRM_WIDE_FACE_LIMIT; size++) {
        size_t count = points->faces_of_size[size];
        length += count ? 2 + whole_groups(count) * size : 0;
    }
    return length;
}

static uint16_t *write_rings(const nrm_patch *patch, const arrangement *points, uint16_t *rows) {
    for (size_t group = 0; group < points->fan_groups; group++) {
        size_t length = ring_length(patch, points, group);
        for (size_t lane = 0; lane < NRM_GROUP; lane++) {
            nrm_member member = patch->members[points->member_at[group * NRM_GROUP + lane]];
            for (size_t row = 0; row < length; row++) {
                size_t entry = member.ring + (row < member.kind ? row : member.kind - 1U);
                rows[row * NRM_GROUP + lane] = points->offset_of[patch->entries[entry]];
            }
        }
        rows += length * NRM_GROUP;
    }
    return rows;
}

/* Returns the number of batches. A padding face has all its corners at the first point. */
static uint16_t write_faces(const nrm_patch *patch, const arrangement *points, uint16_t *program) {
    uint16_t *next[NRM_WIDE_FACE_LIMIT + 1] = {0};
    uint16_t batches = 0;
    for (size_t size = 3; size <= NRM_WIDE_FACE_LIMIT; size++) {
        size_t count = points->faces_of_size[size];
        if (count) {
            *program++ = (uint16_t)size;
            *program++ = (uint16_t)count;
            next[size] = memset(program, 0, whole_groups(count) * size * sizeof *program);
            program += whole_groups(count) * size;
            batches++;
        }
    }
    for (size_t face = 0; face < patch->face_count; face++) {
        const uint16_t *entry = patch->entries + patch->faces[face];
        for (size_t corner = 1; corner <= entry[0]; corner++) {
            *next[entry[0]]++ = points->offset_of[entry[corner]];
        }
    }
    return batches;
}

bool nrm_encode_tile(nrm_plan *plan, const nrm_patch *patch, nrm_tile *tile) {
    arrangement points;
    arrange_points(patch, &points);
    size_t group_count = points.point_count / NRM_GROUP;
    size_t length = program_length(patch, &points);
    uint32_t *vertices = nrm_plan_keep(plan, 1,
                                       points.point_count * sizeof(uint32_t) +
                                           length * sizeof(uint16_t) +
                                           group_count * sizeof(nrm_group));
    if (!vertices) {
        return false;
    }
    uint16_t *program = (uint16_t *)(vertices + points.point_count);
    nrm_group *groups = (nrm_group *)(program + length);
    *tile = (nrm_tile){.vertices = vertices,
                       .program = program,
                       .groups = groups,
                       .fan_groups = (uint16_t)points.fan_groups,
                       .owned_groups = (uint16_t)points.owned_groups,
                       .point_groups = (uint16_t)group_count,
                       .batches = write_faces(patch, &points, write_rings(patch, &points, program))};
    for (size_t group = 0; group < group_count; group++, vertices += NRM_GROUP) {
        bool consecutive = true;
        for (size_t lane = 0; lane < NRM_GROUP; lane++) {
            vertices[lane] = patch->members[points.member_at[group * NRM_GROUP + lane]].vertex;
            consecutive &= vertices[lane] == vertices[0] + lane;
            tile->has_last_vertex |= vertices[lane] == plan->vertex_count - 1;
        }
        groups[group] = (nrm_group){(uint8_t)ring_length(patch, &points, group), consecutive};
    }
    return true;
}
