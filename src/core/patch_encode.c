/* Writes an arranged patch in the form that the tile kernel runs. See kernels/tile.h. */
#include "src/core/patch.h"

typedef struct encoder {
    const nrm_patch *patch;
    const nrm_arrangement *points;
    uint16_t offset_of[NRM_PATCH_MEMBERS]; /* each member's point */
    uint16_t place_of[NRM_PATCH_MEMBERS];  /* in the window of the group in hand */
    size_t faces_of_size[NRM_WIDE_FACE_LIMIT + 1];
} encoder;

static size_t rings_length(const nrm_arrangement *points) {
    /* The load of a window's last row reaches three bytes further. */
    size_t length = points->windowed ? 2 : 0;
    for (size_t group = 0; group < points->fan_groups; group++) {
        length += nrm_program_length(points->groups[group], points->windowed);
    }
    return length;
}

static size_t faces_length(encoder *state) {
    const nrm_patch *patch = state->patch;
    memset(state->faces_of_size, 0, sizeof state->faces_of_size);
    for (size_t face = 0; face < patch->face_count; face++) {
        state->faces_of_size[patch->entries[patch->faces[face]]]++;
    }
    size_t length = 0;
    for (size_t size = NRM_WIDE_FACE_LIMIT; size >= 2; size--) {
        size_t count = state->faces_of_size[size];
        length += count ? 2 + nrm_whole_groups(count) * size : 0;
    }
    return length;
}

/* Writes the padded rings of a group's members, with each entry translated by `names`. */
static void write_rows(const nrm_patch *patch, const uint16_t members[], size_t length,
                       const uint16_t names[], uint16_t *restrict rows) {
    for (size_t lane = 0; lane < NRM_GROUP; lane++) {
        nrm_member member = patch->members[members[lane]];
        const uint16_t *ring = patch->entries + member.ring;
        for (size_t row = 0; row < length; row++) {
            rows[row * NRM_GROUP + lane] = names[ring[row < member.kind ? row : 0]];
        }
    }
}

static void write_window(encoder *state, size_t number, uint16_t *program) {
    nrm_group group = state->points->groups[number];
    const uint16_t *members = state->points->member_at + number * NRM_GROUP;
    for (size_t extra = 0; extra < group.extras; extra++) {
        uint16_t member = state->points->extras[number][extra];
        program[extra] = state->offset_of[member];
        state->place_of[member] = (uint16_t)(NRM_GROUP + extra);
    }
    for (size_t lane = 0; lane < NRM_GROUP; lane++) {
        state->place_of[members[lane]] = (uint16_t)lane;
    }
    uint16_t rows[NRM_RING_LIMIT * NRM_GROUP];
    write_rows(state->patch, members, group.ring_length, state->place_of, rows);
    uint8_t *bytes = (uint8_t *)(program + group.extras);
    memset(bytes, 0, (nrm_program_length(group, true) - group.extras) * sizeof *program);
    for (size_t row = 0; row < group.ring_length; row++) {
        uint8_t *first = bytes + nrm_window_entry(row, 0);
        _Pragma("GCC unroll 16") for (size_t lane = 0; lane < NRM_GROUP; lane++) {
            first[nrm_window_entry(0, lane)] = (uint8_t)rows[row * NRM_GROUP + lane];
        }
    }
}

static void write_rings(encoder *state, uint16_t *program) {
    const nrm_arrangement *points = state->points;
    for (size_t group = 0; group < points->fan_groups; group++) {
        if (points->windowed) {
            write_window(state, group, program);
        } else {
            const uint16_t *members = points->member_at + group * NRM_GROUP;
            write_rows(state->patch, members, points->groups[group].ring_length, state->offset_of,
                       program);
        }
        program += nrm_program_length(points->groups[group], points->windowed);
    }
}

static size_t throughs_length(const nrm_patch *patch, const nrm_arrangement *points) {
    size_t length = 0;
    for (size_t group = 0; patch->has_polygon_rings && group < points->fan_groups; group++) {
        length += points->groups[group].ring_length;
    }
    return length;
}

static void write_throughs(const encoder *state, uint16_t *rows) {
    const nrm_arrangement *points = state->points;
    for (size_t group = 0; group < points->fan_groups; group++) {
        size_t length = points->groups[group].ring_length;
        memset(rows, 0, length * sizeof *rows);
        for (size_t lane = 0; lane < NRM_GROUP; lane++) {
            uint16_t member = points->member_at[group * NRM_GROUP + lane];
            for (size_t row = 0; row < length; row++) {
                rows[row] |= (uint16_t)((state->patch->throughs[member] >> row & 1) << lane);
            }
        }
        rows += length;
    }
}

/* Returns the number of batches. A padding face has all its corners at the first point. */
static uint16_t write_faces(const encoder *state, uint16_t *program) {
    size_t next[NRM_WIDE_FACE_LIMIT + 1] = {0};
    size_t used = 0;
    uint16_t batches = 0;
    for (size_t size = NRM_WIDE_FACE_LIMIT; size >= 2; size--) {
        size_t count = state->faces_of_size[size];
        if (count) {
            program[used++] = (uint16_t)size;
            program[used++] = (uint16_t)count;
            memset(program + used, 0, nrm_whole_groups(count) * size * sizeof *program);
            next[size] = used;
            used += nrm_whole_groups(count) * size;
            batches++;
        }
    }
    for (size_t face = 0; face < state->patch->face_count; face++) {
        const uint16_t *entry = state->patch->entries + state->patch->faces[face];
        for (size_t corner = 1; corner <= entry[0]; corner++) {
            program[next[entry[0]]++] = state->offset_of[entry[corner]];
        }
    }
    return batches;
}

static uint32_t vertex_at(const encoder *state, size_t place) {
    return state->patch->members[state->points->member_at[place]].vertex;
}

static void write_points(encoder *state, uint32_t last_position, uint32_t *positions,
                         nrm_group *groups) {
    const nrm_arrangement *points = state->points;
    /* Backwards, so that a member is named by its own point and not by the padding after it. */
    for (size_t group = points->point_count / NRM_GROUP; group-- > 0;) {
        size_t start = group * NRM_GROUP;
        uint32_t first = vertex_at(state, start);
        bool consecutive = true;
        bool has_last = false;
        _Pragma("GCC unroll 16") for (size_t lane = NRM_GROUP; lane-- > 0;) {
            uint32_t vertex = vertex_at(state, start + lane);
            uint32_t position = nrm_position_of(state->patch->sharing, vertex);
            positions[start + lane] = position;
            state->offset_of[points->member_at[start + lane]] =
                (uint16_t)(start * NRM_POINT_REALS + nrm_point_offset(lane));
            consecutive &= vertex == first + lane && position == vertex;
            has_last |= position == last_position;
        }
        groups[group] = group < points->fan_groups ? points->groups[group] : (nrm_group){0};
        groups[group].consecutive = consecutive;
        groups[group].has_last = has_last;
    }
}

/* The length of a tile's `sources`. Outside the cache, the copy is quicker. */
static size_t sources_length(const nrm_plan *plan, const encoder *state) {
    const nrm_arrangement *points = state->points;
    size_t length = 0;
    if (points->windowed && points->fan_groups == points->owned_groups &&
        !state->patch->needs_landmarks && plan->position_count <= NRM_NEAR_VERTICES) {
        for (size_t group = 0; group < points->fan_groups; group++) {
            length += NRM_GROUP + points->groups[group].extras;
        }
    }
    return length;
}

static void write_sources(const encoder *state, uint32_t last_position, uint32_t *sources,
                          nrm_group *groups) {
    const nrm_arrangement *points = state->points;
    for (size_t group = 0; group < points->fan_groups; group++) {
        for (size_t place = 0; place < NRM_GROUP + groups[group].extras; place++) {
            size_t member = place < NRM_GROUP ? points->member_at[group * NRM_GROUP + place]
                                              : points->extras[group][place - NRM_GROUP];
            uint32_t position =
                nrm_position_of(state->patch->sharing, state->patch->members[member].vertex);
            groups[group].has_last |= position == last_position;
            *sources++ = 3 * position;
        }
    }
}

/* Counts the vertices that share an owned point's normal, and lists them if there is a list. */
static size_t list_copies(const encoder *state, nrm_copy *copies) {
    const nrm_sharers *sharing = state->patch->sharing;
    size_t count = 0;
    for (size_t place = 0; sharing->next && place < state->points->owned_groups * NRM_GROUP;
         place++) {
        uint32_t sharer = nrm_is_padding(state->points, place)
                              ? NRM_NONE
                              : sharing->next[vertex_at(state, place)];
        for (; sharer != NRM_NONE; sharer = sharing->next[sharer], count++) {
            if (copies) {
                copies[count] = (nrm_copy){vertex_at(state, place), sharer};
            }
        }
    }
    return count;
}

/* A unit with a surface computes its normals into an array of its own, by place. */
static void write_targets(const encoder *state, bool by_place, uint32_t *targets) {
    for (size_t place = 0; place < state->points->owned_groups * NRM_GROUP; place++) {
        targets[place] = !by_place                              ? vertex_at(state, place)
                         : nrm_is_padding(state->points, place) ? targets[place - 1]
                                                                : (uint32_t)place;
    }
}

/* The first and the last groups may hold the odd vertices at the ends of a strip. */
static bool is_in_a_row(const uint32_t *positions, const nrm_arrangement *points) {
    size_t step = (points->is_soup ? 3 : 1) * NRM_GROUP;
    size_t end = points->owned_groups * NRM_GROUP;
    size_t place = step;
    while (place + 2 * step < end && positions[place + step] == positions[place] + step) {
        place += step;
    }
    return place + 2 * step == end;
}

bool nrm_encode_tile(nrm_plan *plan, const nrm_patch *patch, const nrm_arrangement *points,
                     size_t size_limit, nrm_tile *tile) {
    encoder state;
    state.patch = patch;
    state.points = points;
    size_t group_count = points->point_count / NRM_GROUP;
    bool has_targets = patch->sharing->positions || plan->has_surface;
    size_t target_count = has_targets ? points->owned_groups * NRM_GROUP : 0;
    size_t copy_count = plan->has_surface ? 0 : list_copies(&state, NULL);
    size_t ring_entries = rings_length(points);
    size_t face_entries = faces_length(&state);
    size_t size = (points->landmark_count + points->point_count + target_count) * sizeof(uint32_t) +
                  copy_count * sizeof(nrm_copy) + (ring_entries + face_entries) * sizeof(uint16_t) +
                  group_count * sizeof(nrm_group);
    size_t throughs_size = throughs_length(patch, points) * sizeof(uint16_t);
    size_t least = nrm_plan_size_with(plan, size + throughs_size);
    if (least > size_limit) {
        return true;
    }
    size_t source_count = sources_length(plan, &state);
    source_count = source_count * sizeof(uint32_t) <= size_limit - least ? source_count : 0;
    size += source_count * sizeof(uint32_t);
    uint32_t *landmarks = nrm_plan_keep(plan, 1, size + throughs_size);
    if (!landmarks) {
        return false;
    }
    uint32_t *positions = landmarks + points->landmark_count;
    uint32_t *targets = positions + points->point_count;
    uint32_t *sources = targets + target_count;
    nrm_copy *copies = (nrm_copy *)(sources + source_count);
    nrm_group *groups = (nrm_group *)(copies + copy_count);
    uint16_t *faces = (uint16_t *)(groups + group_count);
    uint16_t *rings = faces + face_entries;
    uint16_t *throughs = throughs_size > 0 ? rings + ring_entries : NULL;
    memcpy(landmarks, points->landmarks, points->landmark_count * sizeof *landmarks);
    write_points(&state, (uint32_t)plan->position_count - 1, positions, groups);
    if (has_targets) {
        write_targets(&state, plan->has_surface, targets);
    }
    if (source_count > 0) {
        write_sources(&state, (uint32_t)plan->position_count - 1, sources, groups);
    }
    if (copy_count > 0) {
        list_copies(&state, copies);
    }
    if (throughs) {
        write_throughs(&state, throughs);
    }
    write_rings(&state, rings);
    *tile = (nrm_tile){.landmarks = landmarks,
                       .positions = positions,
                       .targets = has_targets ? targets : positions,
                       .copies = copies,
                       .rings = rings,
                       .sources = source_count > 0 ? sources : NULL,
                       .throughs = throughs,
                       .faces = faces,
                       .groups = groups,
                       .size = (uint32_t)(size - points->is_soup * ring_entries * sizeof *rings),
                       .copy_count = (uint32_t)copy_count,
                       .landmark_count = (uint16_t)points->landmark_count,
                       .fan_groups = (uint16_t)points->fan_groups,
                       .owned_groups = (uint16_t)points->owned_groups,
                       .point_groups = (uint16_t)group_count,
                       .batches = write_faces(&state, faces),
                       .face_size = (uint8_t)patch->face_size,
                       .windowed = points->windowed,
                       .has_short_rings = patch->adds_areas && nrm_has_short_rings(points),
                       .is_soup = points->is_soup,
                       .in_a_row = is_in_a_row(positions, points),
                       .prefetched = patch->needs_landmarks};
    return true;
}
