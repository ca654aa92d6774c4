/* Cuts a polygon into triangles as a line rises through it. Where the line is inside the polygon it
 * crosses a channel between two edges. All below is cut already, up to a chain of reflex corners,
 * and each corner that the line meets cuts off as much of its channel's chain as it can see. */
#include "src/core/surface/rising.h"

#include "kernels/plane.h"
#include "src/core/split/sort.h"
#include "src/core/topology.h"

/* The line is tilted, so that no edge of a regular shape lies along it. */
#define TILT 0.0137

/* Corners move inward by this part of their shorter edge, which parts those that touch. */
#define INSET 0x1p-30

/* The line meets corners far apart in memory, so each is fetched this much sooner. */
#define TURNS_AHEAD 4

/* A corner in the boundary of what is not yet cut. Node i is corner i, and the rest are copies. */
typedef struct node {
    uint32_t corner, before, after;
} node;

/* Edge i leaves corner i. The channels are in a treap, from left to right. */
typedef struct channel {
    uint32_t left, right;
    uint32_t top; /* the node that was last met */
    uint32_t parent, children[2];
} channel;

typedef struct mark {
    uint32_t channel; /* that the corner's edge bounds */
    bool is_met, is_used;
} mark;

typedef struct rising {
    nrm_entry *order;
    nrm_vector *points;
    node *nodes;
    channel *channels; /* each under the number of the corner that began it */
    mark *marks;
    const uint32_t *names;
    uint32_t count, node_count, root;
    uint32_t *triangles;
    size_t room; /* for more triangles */
} rising;

_Static_assert(sizeof(nrm_entry) + sizeof(nrm_vector) + 2 * sizeof(node) + sizeof(channel) +
                       sizeof(mark) <=
                   NRM_RISING_SCRATCH,
               "the scratch holds every array");

static uint32_t corner_before(const rising *line, uint32_t at) {
    return (at > 0 ? at : line->count) - 1;
}

static uint32_t corner_after(const rising *line, uint32_t at) {
    return at + 1 < line->count ? at + 1 : 0;
}

static bool turns_left(const rising *line, uint32_t a, uint32_t b, uint32_t c) {
    const nrm_vector *points = line->points;
    return nrm_cross(nrm_sub(points[b], points[a]), nrm_sub(points[c], points[b])).z > 0;
}

/* ---- The channels in order ---- */

static uint32_t priority_of(uint32_t number) {
    uint64_t bits = (number + 1ULL) * 0x9E3779B97F4A7C15U;
    return (uint32_t)((bits ^ bits >> 29) * 0x9E3779B97F4A7C15U >> 32);
}

static uint32_t *link_to(rising *line, uint32_t number) {
    uint32_t parent = line->channels[number].parent;
    uint32_t *children = parent == NRM_NONE ? NULL : line->channels[parent].children;
    return children ? &children[children[1] == number] : &line->root;
}

/* Puts a channel in its parent's place. */
static void lift(rising *line, uint32_t number) {
    channel *child = &line->channels[number];
    uint32_t above = child->parent;
    channel *parent = &line->channels[above];
    bool side = parent->children[1] == number;
    *link_to(line, above) = number;
    child->parent = parent->parent;
    parent->parent = number;
    parent->children[side] = child->children[!side];
    child->children[!side] = above;
    if (parent->children[side] != NRM_NONE) {
        line->channels[parent->children[side]].parent = above;
    }
}

/* Begins a channel at a corner, and returns the one before it, or NRM_NONE. */
static uint32_t open_channel(rising *line, uint32_t at) {
    uint32_t parent = NRM_NONE;
    uint32_t previous = NRM_NONE;
    uint32_t *link = &line->root;
    while (*link != NRM_NONE) {
        channel *other = &line->channels[parent = *link];
        bool is_past = turns_left(line, other->left, corner_after(line, other->left), at);
        previous = is_past ? parent : previous;
        link = &other->children[is_past];
    }
    *link = at;
    line->channels[at] = (channel){.parent = parent, .children = {NRM_NONE, NRM_NONE}};
    while ((parent = line->channels[at].parent) != NRM_NONE &&
           priority_of(parent) < priority_of(at)) {
        lift(line, at);
    }
    return previous;
}

static void close_channel(rising *line, uint32_t number) {
    const uint32_t *children = line->channels[number].children;
    while (children[0] != NRM_NONE || children[1] != NRM_NONE) {
        bool side =
            children[0] == NRM_NONE ||
            (children[1] != NRM_NONE && priority_of(children[0]) < priority_of(children[1]));
        lift(line, children[side]);
    }
    *link_to(line, number) = NRM_NONE;
}

static void set_channel(rising *line, uint32_t number, uint32_t left, uint32_t right,
                        uint32_t top) {
    line->channels[number].left = left;
    line->channels[number].right = right;
    line->channels[number].top = top;
    line->marks[left].channel = line->marks[right].channel = number;
}

/* ---- Cutting ---- */

static void join(rising *line, uint32_t from, uint32_t to) {
    line->nodes[from].after = to;
    line->nodes[to].before = from;
}

/* Clips the ears beside a node, on one side, that the line has passed. */
static void clip_beside(rising *line, uint32_t at, bool onward, bool of_any_shape) {
    const node *nodes = line->nodes;
    while (line->room > 0) {
        node tip = nodes[onward ? nodes[at].after : nodes[at].before];
        uint32_t ear[3] = {nodes[tip.before].corner, tip.corner, nodes[tip.after].corner};
        if (!line->marks[ear[1]].is_met || !line->marks[ear[onward ? 2 : 0]].is_met ||
            !(of_any_shape || turns_left(line, ear[0], ear[1], ear[2]))) {
            return;
        }
        for (size_t i = 0; i < 3; i++) {
            *line->triangles++ = line->names[ear[i]];
            line->marks[ear[i]].is_used = true;
        }
        line->room--;
        join(line, tip.before, tip.after);
    }
}

/* A reflex corner rises out of a channel, and a diagonal to its top makes two of it. */
static void part_channel(rising *line, uint32_t number, uint32_t at) {
    channel whole = line->channels[number];
    uint32_t twin = line->node_count++;
    uint32_t top_twin = line->node_count++;
    line->nodes[twin].corner = at;
    line->nodes[top_twin].corner = line->nodes[whole.top].corner;
    join(line, line->nodes[at].before, twin);
    join(line, twin, top_twin);
    join(line, top_twin, line->nodes[whole.top].after);
    join(line, whole.top, at);
    clip_beside(line, at, false, false);
    clip_beside(line, twin, true, false);
    set_channel(line, number, whole.left, at, at);
    set_channel(line, at, corner_before(line, at), whole.right, twin);
}

static void meet(rising *line, uint32_t at) {
    uint32_t before = corner_before(line, at);
    uint32_t after = corner_after(line, at);
    uint32_t left = line->marks[before].is_met ? line->marks[before].channel : NRM_NONE;
    uint32_t right = line->marks[after].is_met ? line->marks[at].channel : NRM_NONE;
    if (left == NRM_NONE && right == NRM_NONE) {
        uint32_t previous = open_channel(line, at);
        if (previous == NRM_NONE || turns_left(line, before, at, after)) {
            set_channel(line, at, before, at, at);
        } else {
            part_channel(line, previous, at);
        }
        return;
    }
    clip_beside(line, at, false, left == right);
    clip_beside(line, at, true, false);
    if (left != right) {
        set_channel(line, left != NRM_NONE ? left : right,
                    left != NRM_NONE ? line->channels[left].left : before,
                    right != NRM_NONE ? line->channels[right].right : at, at);
    }
    if (left != NRM_NONE && right != NRM_NONE) {
        close_channel(line, right);
    }
}

static nrm_vector inset(nrm_vector before, nrm_vector here, nrm_vector after) {
    nrm_vector in = nrm_sub(here, before);
    nrm_vector out = nrm_sub(after, here);
    double step = INSET * fmin(nrm_length(in), nrm_length(out));
    if (!nrm_make_unit(&in) || !nrm_make_unit(&out)) {
        return here;
    }
    nrm_vector along = nrm_add(in, out);
    return nrm_add(here, (nrm_vector){-step * along.y, step * along.x, 0});
}

bool nrm_cut_by_rising(const nrm_vector points[], const uint32_t corners[], size_t count,
                       void *scratch, uint32_t *triangles) {
    rising line = {.order = scratch, .names = corners, .root = NRM_NONE, .room = count - 2};
    line.triangles = triangles;
    line.count = line.node_count = (uint32_t)count;
    line.points = (nrm_vector *)(line.order + count);
    line.nodes = (node *)(line.points + count);
    line.channels = (channel *)(line.nodes + 2 * count);
    line.marks = (mark *)(line.channels + count);
    for (uint32_t at = 0; at < count; at++) {
        node own = line.nodes[at] = (node){at, corner_before(&line, at), corner_after(&line, at)};
        nrm_vector point = line.points[at] =
            inset(points[corners[own.before]], points[corners[at]], points[corners[own.after]]);
        line.order[at] = (nrm_entry){nrm_ordered(point.y + TILT * point.x), at};
        line.marks[at] = (mark){0};
    }
    nrm_sort(line.order, count);
    for (size_t turn = 0; turn < count; turn++) {
        size_t soon = line.order[turn + TURNS_AHEAD < count ? turn + TURNS_AHEAD : turn].value;
        __builtin_prefetch(&line.points[soon]);
        __builtin_prefetch(&line.nodes[soon]);
        __builtin_prefetch(&line.channels[soon]);
        __builtin_prefetch(&line.marks[soon]);
        __builtin_prefetch(&corners[soon]);
        meet(&line, (uint32_t)line.order[turn].value);
        line.marks[line.order[turn].value].is_met = true;
    }
    bool uses_all = line.room == 0;
    for (size_t at = 0; at < count; at++) {
        uses_all &= line.marks[at].is_used;
    }
    return uses_all;
}
