/* Cuts a mesh into tiles, by growing one patch after another, breadth first. */
#include "src/core/memory.h"
#include "src/core/patch.h"

#define OWNED_LIMIT ((size_t)1024)

typedef struct cutter {
    const nrm_topology *topology;
    bool *taken;
    size_t fan_face_limit; /* a larger face cannot lie inside a ring */
    uint16_t *member_of;   /* for each vertex; true only if that member names the vertex back */
    uint32_t *frontier;    /* a heap of vertices that earlier patches met and did not take */
    size_t frontier_size;
    size_t first_free;                    /* every vertex before it is taken */
    uint16_t follower[NRM_PATCH_MEMBERS]; /* round the vertex in hand */
    nrm_patch patch;
    nrm_arrangement points;
} cutter;

static inline uint16_t meet(cutter *cut, uint32_t vertex) {
    nrm_patch *patch = &cut->patch;
    size_t member = cut->member_of[vertex];
    if (member >= patch->member_count || patch->members[member].vertex != vertex) {
        member = patch->member_count++;
        cut->member_of[vertex] = (uint16_t)member;
        patch->members[member] = (nrm_member){.vertex = vertex, .kind = NRM_HALO};
        __builtin_prefetch(&cut->topology->vertex_starts[vertex]);
    }
    return (uint16_t)member;
}

/* Joins the far edges of a vertex's faces into one ring, if they make one fan. */
static bool chain_ring(cutter *cut, uint16_t member, const uint16_t from[], const uint16_t to[],
                       size_t edge_count) {
    /* The ends of an open fan are the only members that do not cancel here. */
    unsigned ends = 0;
    for (size_t i = 0; i < edge_count; i++) {
        cut->follower[to[i]] = UINT16_MAX;
        ends ^= from[i] ^ to[i];
    }
    for (size_t i = 0; i < edge_count; i++) {
        cut->follower[from[i]] = to[i];
    }
    uint16_t start = from[0];
    for (size_t i = 0; ends && i < edge_count; i++) {
        if (cut->follower[to[i]] == UINT16_MAX) {
            start = (uint16_t)(ends ^ to[i]);
        }
    }
    bool starts_an_edge = !ends;
    for (size_t i = 0; ends && i < edge_count; i++) {
        starts_an_edge |= from[i] == start;
    }
    if (!starts_an_edge) {
        return false;
    }
    uint16_t *ring = cut->patch.entries + cut->patch.entry_count;
    uint16_t here = start;
    size_t length = 0;
    for (; length < edge_count; length++) {
        uint16_t next = cut->follower[here];
        if (next == UINT16_MAX) {
            return false;
        }
        cut->follower[here] = UINT16_MAX; /* so that no edge is walked twice */
        ring[length] = here;
        here = next;
    }
    if (here != start) {
        ring[length++] = here;
        ring[length++] = member;
    }
    cut->patch.members[member].ring = (uint16_t)cut->patch.entry_count;
    cut->patch.members[member].kind = (uint8_t)length;
    cut->patch.entry_count += length;
    return true;
}

static bool take_as_fan(cutter *cut, uint16_t member, nrm_range at) {
    const nrm_topology *topology = cut->topology;
    uint16_t from[NRM_RING_LIMIT];
    uint16_t to[NRM_RING_LIMIT];
    size_t count = 0;
    for (size_t i = at.begin; i < at.end; i++) {
        uint32_t corner = topology->vertex_corners[i];
        nrm_range face = nrm_face_corners(topology, nrm_face_of(topology, corner));
        size_t size = nrm_range_size(face);
        if (size > cut->fan_face_limit || count + size > NRM_RING_LIMIT) {
            return false;
        }
        uint16_t here = meet(cut, topology->corners[nrm_corner_after(face, corner, 1)]);
        for (size_t step = 2; step < size; step++, count++) {
            from[count] = here;
            to[count] = here = meet(cut, topology->corners[nrm_corner_after(face, corner, step)]);
        }
    }
    return count > 0 && chain_ring(cut, member, from, to, count);
}

/* Lists each of the vertex's faces, unless an earlier summed vertex of the patch has. */
static void take_as_summed(cutter *cut, uint16_t member, nrm_range at) {
    const nrm_topology *topology = cut->topology;
    nrm_patch *patch = &cut->patch;
    uint32_t last_face = NRM_NONE;
    for (size_t i = at.begin; i < at.end; i++) {
        uint32_t face = nrm_face_of(topology, topology->vertex_corners[i]);
        nrm_range corners = nrm_face_corners(topology, face);
        uint16_t *entry = patch->entries + patch->entry_count;
        bool listed = face == last_face;
        last_face = face;
        *entry++ = (uint16_t)nrm_range_size(corners);
        for (size_t corner = corners.begin; corner < corners.end; corner++) {
            *entry = meet(cut, topology->corners[corner]);
            listed |= patch->members[*entry++].kind == NRM_SUMMED;
        }
        if (!listed) {
            patch->faces[patch->face_count++] = (uint16_t)patch->entry_count;
            patch->entry_count += 1 + nrm_range_size(corners);
        }
    }
    patch->members[member].kind = NRM_SUMMED;
}

static bool has_room(const cutter *cut, nrm_range at) {
    size_t face_size = cut->topology->face_starts ? NRM_WIDE_FACE_LIMIT : cut->topology->face_size;
    size_t most = nrm_range_size(at) * (face_size + 1);
    return cut->patch.member_count + most < NRM_PATCH_MEMBERS &&
           cut->patch.entry_count + most < NRM_PATCH_ENTRIES;
}

static void push_frontier(cutter *cut, uint32_t vertex) {
    uint32_t *heap = cut->frontier;
    size_t place = cut->frontier_size++;
    for (; place > 0 && heap[(place - 1) / 2] > vertex; place = (place - 1) / 2) {
        heap[place] = heap[(place - 1) / 2];
    }
    heap[place] = vertex;
}

static uint32_t pop_frontier(cutter *cut) {
    uint32_t *heap = cut->frontier;
    uint32_t least = heap[0];
    uint32_t last = heap[--cut->frontier_size];
    size_t place = 0;
    for (size_t child = 1; child < cut->frontier_size; place = child, child = 2 * child + 1) {
        child += heap[child + 1] < heap[child];
        if (heap[child] >= last) {
            break;
        }
        heap[place] = heap[child];
    }
    heap[place] = last;
    return least;
}

/* The first free vertex beside an earlier patch, so that tiles follow the order of memory and leave
 * no crumbs between them; failing that, the first free one. */
static uint32_t next_seed(cutter *cut) {
    while (cut->frontier_size > 0) {
        uint32_t vertex = pop_frontier(cut);
        if (!cut->taken[vertex]) {
            return vertex;
        }
    }
    while (cut->first_free < cut->topology->vertex_count && cut->taken[cut->first_free]) {
        cut->first_free++;
    }
    return cut->first_free < cut->topology->vertex_count ? (uint32_t)cut->first_free : NRM_NONE;
}

static void extend_frontier(cutter *cut) {
    for (size_t member = 0; member < cut->patch.member_count; member++) {
        uint32_t vertex = cut->patch.members[member].vertex;
        if (!cut->taken[vertex] && cut->frontier_size < cut->topology->vertex_count) {
            push_frontier(cut, vertex);
        }
    }
}

/* Returns how many vertices the patch owns. */
static size_t grow_patch(cutter *cut, size_t wanted) {
    nrm_patch *patch = &cut->patch;
    patch->member_count = patch->entry_count = patch->face_count = 0;
    size_t owned = 0;
    for (size_t member = 0; owned < wanted; member++) {
        if (member == patch->member_count) {
            uint32_t seed = member < NRM_PATCH_MEMBERS ? next_seed(cut) : NRM_NONE;
            if (seed == NRM_NONE) {
                break;
            }
            meet(cut, seed);
        }
        uint32_t vertex = patch->members[member].vertex;
        if (cut->taken[vertex]) {
            continue;
        }
        nrm_range at = nrm_corners_at(cut->topology, vertex);
        if (!has_room(cut, at)) {
            break;
        }
        if (!take_as_fan(cut, (uint16_t)member, at)) {
            take_as_summed(cut, (uint16_t)member, at);
        }
        cut->taken[vertex] = true;
        owned++;
    }
    extend_frontier(cut);
    return owned;
}

/* Tiles of equal size, and an even number of them, share out evenly between threads. */
static size_t tile_size_for(size_t vertices) {
    size_t tiles = (vertices + OWNED_LIMIT - 1) / OWNED_LIMIT;
    tiles = tiles > 1 ? tiles + tiles % 2 : 1;
    return (vertices + tiles * NRM_GROUP - 1) / (tiles * NRM_GROUP) * NRM_GROUP;
}

static bool grow_list(nrm_plan *plan, nrm_tile **list, size_t capacity) {
    nrm_tile *tiles = nrm_plan_keep(plan, capacity, sizeof *tiles);
    if (tiles && *list) {
        memcpy(tiles, *list, plan->tile_count * sizeof *tiles);
    }
    *list = tiles;
    return tiles != NULL;
}

static bool cut_tiles(nrm_plan *plan, cutter *cut) {
    bool windows = plan->options.isa == NRM_ISA_AVX512;
    nrm_tile **plain = &plan->tiles[NRM_FORMAT_F64];
    nrm_tile **windowed = &plan->tiles[NRM_FORMAT_F32];
    size_t left = cut->topology->vertex_count - plan->loners.count;
    size_t wanted = tile_size_for(left);
    for (size_t capacity = 0; left > 0; plan->tile_count++) {
        size_t number = plan->tile_count;
        if (number == capacity) {
            capacity = 2 * capacity + left / wanted + 1;
            if (!grow_list(plan, plain, capacity) ||
                (windows && !grow_list(plan, windowed, capacity))) {
                return false;
            }
            *windowed = windows ? *windowed : *plain;
        }
        left -= grow_patch(cut, wanted);
        nrm_arrange_by_ring(&cut->patch, &cut->points);
        if (!nrm_encode_tile(plan, &cut->patch, &cut->points, *plain + number)) {
            return false;
        }
        (*windowed)[number] = (*plain)[number];
        if (windows && nrm_arrange_by_window(&cut->patch, &cut->points) &&
            !nrm_encode_tile(plan, &cut->patch, &cut->points, *windowed + number)) {
            return false;
        }
    }
    return true;
}

bool nrm_plan_tiles(nrm_plan *plan, const nrm_topology *topology, bool taken[]) {
    const nrm_allocator *allocator = &plan->allocator;
    cutter *cut = nrm_allocate(allocator, 1, sizeof *cut);
    if (!cut) {
        return false;
    }
    cut->topology = topology;
    cut->taken = taken;
    cut->patch.needs_landmarks = topology->vertex_count > NRM_CACHED_VERTICES;
    /* A polygon's area vector is the sum of a fan of triangles about any corner. No other weight
     * splits so, and shares of 1/n do only where n is the same throughout. */
    const nrm_options *options = &plan->options;
    bool splits =
        options->weight == NRM_WEIGHT_AREA && (!options->unnormalized || !topology->face_starts);
    cut->fan_face_limit = splits ? NRM_WIDE_FACE_LIMIT : 3;
    cut->patch.face_size = splits && options->unnormalized ? topology->face_size : 3;
    cut->frontier_size = cut->first_free = 0;
    cut->member_of = nrm_allocate_zeroed(allocator, topology->vertex_count, sizeof(uint16_t));
    cut->frontier = nrm_allocate(allocator, topology->vertex_count, sizeof(uint32_t));
    bool done = cut->member_of && cut->frontier && cut_tiles(plan, cut);
    nrm_release(allocator, cut->member_of);
    nrm_release(allocator, cut->frontier);
    nrm_release(allocator, cut);
    return done;
}
