/* Cuts a mesh into tiles, by growing one patch after another, breadth first. */
#include "src/core/memory.h"
#include "src/core/patch.h"

/* Windows and sources only add speed, and a plan goes without them to stay within this. */
#define BYTES_A_TRIANGLE 32

typedef struct cutter {
    const nrm_sharers *sharing;
    size_t vertex_count;
    uint8_t *roles;
    uint32_t *frontier; /* a heap of vertices that earlier patches met and did not take */
    size_t frontier_size;
    size_t first_free;    /* no vertex before it is free */
    size_t corners_left;  /* at the vertices that are free */
    size_t corners_taken; /* by the last patch */
    nrm_patch patch;
    nrm_arrangement points;
} cutter;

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
        if (cut->roles[vertex] == NRM_FREE) {
            return vertex;
        }
    }
    while (cut->first_free < cut->vertex_count && cut->roles[cut->first_free] != NRM_FREE) {
        cut->first_free++;
    }
    return cut->first_free < cut->vertex_count ? (uint32_t)cut->first_free : NRM_NONE;
}

static void extend_frontier(cutter *cut) {
    for (size_t member = 0; member < cut->patch.member_count; member++) {
        uint32_t vertex = cut->patch.members[member].vertex;
        if (cut->roles[vertex] == NRM_FREE && cut->frontier_size < cut->vertex_count) {
            push_frontier(cut, vertex);
        }
    }
}

static size_t corners_at(const cutter *cut, size_t vertex) {
    return nrm_range_size(nrm_corners_at(&cut->sharing->topology, vertex));
}

/* Returns how many vertices the patch owns. */
static size_t grow_patch(cutter *cut, size_t wanted) {
    nrm_patch *patch = &cut->patch;
    patch->member_count = patch->entry_count = patch->face_count = 0;
    patch->has_polygon_rings = false;
    size_t owned = cut->corners_taken = 0;
    for (size_t member = 0; owned < wanted; member++) {
        if (member == patch->member_count) {
            /* A soup's tile ends with whole groups of whole triangles. */
            bool is_full =
                owned > 0 && owned % (3 * NRM_GROUP) == 0 && owned + 3 * NRM_GROUP > wanted;
            uint32_t seed = member < NRM_PATCH_MEMBERS && !is_full ? next_seed(cut) : NRM_NONE;
            if (seed == NRM_NONE) {
                break;
            }
            nrm_meet(patch, seed);
        }
        uint32_t vertex = patch->members[member].vertex;
        if (cut->roles[vertex] != NRM_FREE) {
            /* Growth crosses a seam by way of the group's leader. */
            uint32_t leader = nrm_leader_of(cut->sharing, vertex);
            if (cut->roles[leader] == NRM_FREE && patch->member_count < NRM_PATCH_MEMBERS) {
                nrm_meet(patch, leader);
            }
            continue;
        }
        if (!nrm_take_member(patch, member)) {
            break;
        }
        cut->roles[vertex] = NRM_PLACED;
        cut->corners_taken += corners_at(cut, vertex);
        owned++;
    }
    extend_frontier(cut);
    return owned;
}

/* Tiles of equal size, and an even number of them, share out evenly between threads. */
static size_t tile_size_for(size_t vertices) {
    size_t tiles = (vertices + NRM_UNIT_VERTICES - 1) / NRM_UNIT_VERTICES;
    tiles = tiles > 1 ? tiles + tiles % 2 : 1;
    return tiles > 1 ? (vertices + tiles * NRM_GROUP - 1) / (tiles * NRM_GROUP) * NRM_GROUP
                     : NRM_UNIT_VERTICES;
}

static bool reserve_tiles(nrm_plan *plan, bool windows, size_t capacity) {
    for (size_t list = 0; list < 2; list++) {
        plan->tiles[list] = list > 0 && !windows
                                ? plan->tiles[0]
                                : nrm_plan_grow(plan, plan->tiles[list], plan->tile_count, capacity,
                                                sizeof(nrm_tile));
        if (!plan->tiles[list]) {
            return false;
        }
    }
    return nrm_reserve_units(plan, capacity);
}

static bool add_unit(nrm_plan *plan, const cutter *cut) {
    uint32_t leaders[NRM_TILE_POINTS];
    const uint16_t *members = cut->points.member_at;
    size_t count = nrm_lists_units(plan) ? cut->points.owned_groups * NRM_GROUP : 0;
    for (size_t place = 0; place < count; place++) {
        leaders[place] = nrm_is_padding(&cut->points, place)
                             ? NRM_NONE
                             : cut->patch.members[members[place]].vertex;
    }
    return nrm_plan_unit(plan, cut->sharing, leaders, count);
}

/* The plan's size with the last patch's share of the bytes that are left. */
static size_t size_limit(const nrm_plan *plan, const cutter *cut) {
    size_t triangles = plan->corner_count - 2 * cut->sharing->topology.face_count;
    double left = (double)(BYTES_A_TRIANGLE * triangles) - (double)plan->size;
    double share = left * (double)cut->corners_taken / (double)cut->corners_left;
    return plan->size + (share > 0 ? (size_t)share : 0);
}

static bool add_tile(nrm_plan *plan, cutter *cut, bool windows) {
    size_t limit = size_limit(plan, cut);
    cut->corners_left -= cut->corners_taken;
    nrm_tile *plain = &plan->tiles[NRM_FORMAT_F64][plan->tile_count];
    nrm_tile *windowed = &plan->tiles[NRM_FORMAT_F32][plan->tile_count++];
    nrm_arrange_by_ring(&cut->patch, &cut->points);
    if (!add_unit(plan, cut) ||
        !nrm_encode_tile(plan, &cut->patch, &cut->points, SIZE_MAX, plain)) {
        return false;
    }
    *windowed = *plain;
    return !windows || !nrm_arrange_by_window(&cut->patch, &cut->points) ||
           nrm_encode_tile(plan, &cut->patch, &cut->points, limit, windowed);
}

static bool cut_tiles(nrm_plan *plan, cutter *cut) {
    /* Windows save loads at the price of longer rings, which only area weights can afford. A
     * surface knows its normals by their places, which windows would change. */
    bool windows =
        plan->options.isa == NRM_ISA_AVX512 && cut->patch.adds_areas && !plan->has_surface;
    size_t left = 0;
    for (size_t vertex = 0; vertex < cut->vertex_count; vertex++) {
        left += cut->roles[vertex] == NRM_FREE;
        cut->corners_left += cut->roles[vertex] == NRM_FREE ? corners_at(cut, vertex) : 0;
    }
    size_t wanted = tile_size_for(left);
    for (size_t capacity = 0; left > 0;) {
        if (plan->tile_count == capacity) {
            capacity = 2 * capacity + (left + left / 16) / wanted + 1; /* some fall short */
            if (!reserve_tiles(plan, windows, capacity)) {
                return false;
            }
        }
        left -= grow_patch(cut, wanted);
        if (!add_tile(plan, cut, windows)) {
            return false;
        }
    }
    return true;
}

static void set_up_patch(nrm_patch *patch, const nrm_options *options, const nrm_sharers *sharing) {
    const nrm_topology *topology = &sharing->topology;
    patch->sharing = sharing;
    /* Other programs share the third-level cache, so it is not counted on. */
    patch->needs_landmarks = topology->vertex_count > NRM_NEAR_VERTICES;
    patch->adds_areas = options->weight == NRM_WEIGHT_AREA;
    /* A polygon's area vector is the sum of a fan of triangles about any corner. No other weight
     * splits so, and shares of 1/n do only where n is the same throughout. */
    bool splits = patch->adds_areas && (!options->unnormalized || !topology->face_starts);
    patch->fan_face_limit = splits ? NRM_WIDE_FACE_LIMIT : 3;
    patch->face_size = splits && options->unnormalized ? topology->face_size : 3;
}

bool nrm_plan_tiles(nrm_plan *plan, const nrm_sharers *sharing, uint8_t roles[]) {
    const nrm_allocator *allocator = &plan->allocator;
    cutter *cut = nrm_allocate(allocator, 1, sizeof *cut);
    if (!cut) {
        return false;
    }
    cut->sharing = sharing;
    cut->vertex_count = plan->vertex_count;
    cut->roles = roles;
    cut->frontier_size = cut->first_free = cut->corners_left = 0;
    set_up_patch(&cut->patch, &plan->options, sharing);
    cut->patch.member_of = nrm_allocate_zeroed(allocator, plan->vertex_count, sizeof(uint16_t));
    cut->frontier = nrm_allocate(allocator, plan->vertex_count, sizeof(uint32_t));
    bool done = cut->patch.member_of && cut->frontier && cut_tiles(plan, cut);
    nrm_release(allocator, cut->patch.member_of);
    nrm_release(allocator, cut->frontier);
    nrm_release(allocator, cut);
    return done;
}
