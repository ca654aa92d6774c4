/* Visibility, by letting sight flow from each door through the others.
 *
 * Following every sequence of doors takes exponential time in an open room. Here the flows that
 * reach a door merge: it keeps one window in itself and one in the source, which hold all of their
 * lines, and passes them on again only if they have grown. */
#include "beam.h"
#include "src/level/format.h"

#include <normalis/parallel.h>

/* What a window gains beyond its need, to begin with: it grows each time, so few times suffice. */
#define FIRST_MARGIN 1e-5

typedef struct arrival {
    window here, at_source;
    double margin;
    uint32_t source; /* from 1: whose flow this is */
    bool waiting;
} arrival;

typedef struct queued {
    double distance;
    uint32_t door;
} queued;

typedef struct worker {
    arrival *arrivals; /* for each door */
    queued *heap;
    size_t heap_size;
    size_t steps;
    bool gave_up;
    char padding[64]; /* keeps the next worker off this cache line */
} worker;

typedef struct visibility {
    io_call *call;
    door_graph graph;
    size_t cluster_count;
    size_t steps_allowed; /* to one cluster */
    size_t done;          /* before the present round */
    bool *has_room;       /* for each cluster */
    uint64_t *rows;
    worker *workers;
} visibility;

typedef struct flow {
    const door_graph *graph;
    worker *own;
    const door *source;
    uint32_t stamp;
    nrm_vector centre;
    uint64_t *row;
} flow;

static void enqueue(worker *own, queued item) {
    size_t place = own->heap_size++;
    for (; place && own->heap[(place - 1) / 2].distance > item.distance; place = (place - 1) / 2) {
        own->heap[place] = own->heap[(place - 1) / 2];
    }
    own->heap[place] = item;
}

static uint32_t dequeue(worker *own) {
    queued *heap = own->heap;
    const uint32_t nearest = heap[0].door;
    const queued last = heap[--own->heap_size];
    size_t place = 0;
    for (size_t child; (child = 2 * place + 1) < own->heap_size; place = child) {
        child += child + 1 < own->heap_size && heap[child + 1].distance < heap[child].distance;
        if (heap[child].distance >= last.distance) {
            break;
        }
        heap[place] = heap[child];
    }
    heap[place] = last;
    return nearest;
}

static bool within(const window *inner, const window *outer) {
    bool inside = true;
    for (size_t i = 0; i < DIRECTIONS; i++) {
        inside &= inner->reach[i] <= outer->reach[i];
    }
    return inside;
}

static void widen(window *bounds, const window *need, double margin, bool fresh) {
    for (size_t i = 0; i < DIRECTIONS; i++) {
        if (fresh || need->reach[i] > bounds->reach[i]) {
            bounds->reach[i] = need->reach[i] + margin;
        }
    }
}

static bool has_passed(const flow *sight, size_t number, const window *here,
                       const window *at_source) {
    const arrival *known = &sight->own->arrivals[number];
    return known->source == sight->stamp && within(here, &known->here) &&
           within(at_source, &known->at_source);
}

static void arrive(const flow *sight, size_t number, polygon pass, const window *here,
                   const window *at_source) {
    arrival *known = &sight->own->arrivals[number];
    const bool fresh = known->source != sight->stamp;
    if (fresh) {
        *known = (arrival){.margin = FIRST_MARGIN, .source = sight->stamp};
    }
    widen(&known->here, here, known->margin, fresh);
    widen(&known->at_source, at_source, known->margin, fresh);
    set_bit(sight->row, sight->graph->doors[number].to);
    if (!known->waiting) {
        const nrm_vector step = nrm_sub(nrm_polygon_centre(pass), sight->centre);
        known->waiting = true;
        enqueue(sight->own, (queued){nrm_dot(step, step), (uint32_t)number});
    }
}

static bool open_window(pane *glass, const door *frame, const window *bounds) {
    glass->shape = frame->shape;
    const window whole = window_round(frame, frame->shape);
    for (size_t i = 0; i < DIRECTIONS; i++) {
        if (bounds->reach[i] < whole.reach[i] && !clip_pane(glass, window_side(frame, bounds, i))) {
            return false;
        }
    }
    return true;
}

/* Tries each door out of the cluster that `entry` leads to. Without `lines`, `entry` is the source.
 */
static void spread(const flow *sight, const door *entry, polygon source, polygon pass,
                   const beam *lines) {
    const door_graph *graph = sight->graph;
    const window whole_source = window_round(sight->source, source);
    for (size_t i = graph->starts[entry->to]; i < graph->starts[entry->to + 1]; i++) {
        const door *exit = &graph->doors[i];
        pane target;
        pane origin;
        target.shape = exit->shape;
        origin.shape = source;
        sight->own->steps++;
        if (exit->to == entry->from || !clip_pane(&target, entry->ground) ||
            !clip_pane(&origin, flipped(exit->ground)) ||
            !clip_pane(&target, sight->source->ground) ||
            (lines && !clip_to_beam(&target, lines))) {
            continue;
        }
        const window here = window_round(exit, target.shape);
        if (has_passed(sight, i, &here, &whole_source)) {
            continue;
        }
        pane middle;
        middle.shape = pass;
        if (lines && clip_pane(&middle, flipped(exit->ground))) {
            beam back;
            nrm_find_beam((gate){target.shape, exit->ground.normal},
                          (gate){middle.shape, entry->ground.normal}, -1, &back);
            if (!clip_to_beam(&origin, &back)) {
                continue;
            }
        }
        const window at_source = window_round(sight->source, origin.shape);
        if (!has_passed(sight, i, &here, &at_source)) {
            arrive(sight, i, target.shape, &here, &at_source);
        }
    }
}

static void pass_on(const flow *sight, uint32_t number) {
    const door *entry = &sight->graph->doors[number];
    arrival *known = &sight->own->arrivals[number];
    known->waiting = false;
    known->margin *= 4;
    pane source;
    pane pass;
    if (open_window(&source, sight->source, &known->at_source) &&
        open_window(&pass, entry, &known->here) && clip_pane(&source, flipped(entry->ground)) &&
        clip_pane(&pass, sight->source->ground)) {
        beam lines;
        nrm_find_beam((gate){source.shape, sight->source->ground.normal},
                      (gate){pass.shape, entry->ground.normal}, 1, &lines);
        spread(sight, entry, source.shape, pass.shape, &lines);
    }
}

static void see_from_cluster(void *context, size_t item, size_t worker_number) {
    const visibility *work = context;
    /* A prime beyond any count scatters the clusters, so that each round is a fair sample. */
    const size_t cluster = (work->done + item) * 2654435761U % work->cluster_count;
    const door_graph *graph = &work->graph;
    worker *own = &work->workers[worker_number];
    uint64_t *row = work->rows + cluster * row_words(work->cluster_count);
    const size_t last_step = own->steps + work->steps_allowed;
    if (!work->has_room[cluster]) {
        /* The rooms' own flows will say which of them it sees. */
        for (size_t other = 0; other < work->cluster_count; other++) {
            set_bit(row, other);
        }
        return;
    }
    set_bit(row, cluster);
    for (size_t i = graph->starts[cluster]; i < graph->starts[cluster + 1] && !own->gave_up; i++) {
        const door *source = &graph->doors[i];
        const flow sight = {graph, own, source, (uint32_t)i + 1, nrm_polygon_centre(source->shape),
                            row};
        set_bit(row, source->to);
        spread(&sight, source, source->shape, source->shape, NULL);
        while (own->heap_size) {
            pass_on(&sight, dequeue(own));
        }
        own->gave_up = own->steps > last_step;
    }
    if (worker_number == 0) {
        nrm_progress(work->call, "Visibility",
                     (double)(work->done + item) / (double)work->cluster_count);
    }
}

/* Each direction errs towards visible, so a pair that either finds hidden is hidden. */
static void make_mutual(uint64_t *rows, size_t count) {
    const size_t words = row_words(count);
    for (size_t a = 0; a < count; a++) {
        for (size_t word = 0; word < words; word++) {
            for (uint64_t bits = rows[a * words + word]; bits; bits &= bits - 1) {
                const size_t b = 64 * word + (size_t)__builtin_ctzll(bits);
                if (!has_bit(rows + b * words, a)) {
                    rows[a * words + word] &= ~(bits & -bits);
                }
            }
        }
    }
}

static bool *mark_rooms(nrm_space *space) {
    bool *has_room = TAKE_ZEROED(&space->scratch, space->level.cluster_count, bool);
    for (const cell *leaf = space->cells; leaf < space->cells + space->cell_count; leaf++) {
        if (leaf->is_room) {
            has_room[leaf->cluster] = true;
        }
    }
    return has_room;
}

bool nrm_find_visibility(io_call *call, nrm_space *space, uint64_t *rows) {
    const pool mark = space->scratch;
    const size_t clusters = space->level.cluster_count;
    const size_t worker_count = nrm_worker_count(space->options, clusters);
    /* In steps from one door to the next, of about half a microsecond. A scene that is open may be
     * no level at all, so it gets only what a level of so many clusters would need. */
    const double least_budget = space->has_void ? 1e7 : 1e8;
    const double budget = fmin(fmax(1e4 * (double)clusters, least_budget), 1e8);
    visibility work = {.call = call,
                       .graph = nrm_find_doors(space),
                       .cluster_count = clusters,
                       .steps_allowed = (size_t)(least_budget / 32),
                       .has_room = mark_rooms(space),
                       .rows = rows,
                       .workers = TAKE_ZEROED(&space->scratch, worker_count, worker)};
    for (size_t i = 0; i < worker_count; i++) {
        work.workers[i].arrivals = TAKE_ZEROED(&space->scratch, work.graph.count, arrival);
        work.workers[i].heap = TAKE(&space->scratch, work.graph.count, queued);
    }
    /* The rounds double, and do not depend on the threads, so that neither does giving up. */
    bool affordable = true;
    while (affordable && work.done < clusters) {
        const size_t wanted = work.done < 4 ? 4 : work.done;
        const size_t round = wanted < clusters - work.done ? wanted : clusters - work.done;
        nrm_for_each(space->options, round, see_from_cluster, &work);
        work.done += round;
        double steps = 0;
        for (size_t i = 0; i < worker_count; i++) {
            steps += work.workers[i].gave_up ? INFINITY : (double)work.workers[i].steps;
        }
        /* A small sample may overstate the whole. */
        const double allowance = work.done < 32 ? 3 * budget : budget;
        affordable = steps / (double)work.done * (double)(clusters - work.done) <= allowance &&
                     isfinite(steps);
    }
    make_mutual(rows, clusters);
    rewind_pool(&space->scratch, mark);
    return affordable;
}
