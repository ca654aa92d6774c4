/* Presents faces of any index type and any mixture of sizes as the runs that kernels take. */
#include "src/core/runs.h"

#include "src/core/mesh.h"

#define RUN_CORNERS (NRM_CHUNK * NRM_WIDE_FACE_LIMIT)
#define BIN_FACES ((size_t)64)

/* Large faces, which are read one corner at a time, are mapped as they are read. */
static nrm_corners map_corners(const nrm_run *run, const uint32_t *map, uint32_t *mapped) {
    nrm_corners corners = run->corners;
    if (!map || run->face_size > NRM_WIDE_FACE_LIMIT) {
        corners.map = map;
        return corners;
    }
    const uint32_t *vertices = corners.indices;
    for (size_t i = 0; i < corners.count; i++) {
        mapped[i] = map[vertices[i]];
    }
    corners.indices = mapped;
    return corners;
}

static __attribute__((noinline)) void visit_mapped(nrm_walk *walk, nrm_run run, nrm_range touched) {
    uint32_t mapped[2][RUN_CORNERS];
    const nrm_mesh *mesh = walk->mesh;
    run.sums = map_corners(&run, walk->finds_ranges ? mesh->normal_groups : NULL, mapped[0]);
    run.corners = map_corners(&run, mesh->position_indices, mapped[1]);
    if (run.sums.map) {
        touched.begin = 0;
    } else if (mesh->normal_groups && walk->finds_ranges) {
        nrm_find_touched(walk->call->kernels, &run.sums, mesh->vertex_count, &touched);
    }
    walk->total += walk->visit(walk->context, &run, touched);
}

/* Turns the run's indices into plain ones, and checks them in the same pass. */
static bool convert(const nrm_walk *walk, nrm_run *run, uint32_t *converted, nrm_range *touched) {
    nrm_corners given = run->corners;
    run->corners = (nrm_corners){.indices = converted, .count = given.count};
    return nrm_as_touched(walk->call->kernels->convert_indices(&given, converted), given.base,
                          walk->mesh->vertex_count, touched);
}

static void choose_prefetching(nrm_walk *walk, nrm_run *run, nrm_range touched) {
    size_t advance = touched.end - walk->reached;
    bool is_wide = nrm_range_size(touched) > NRM_CACHED_VERTICES;
    /* A fan's runs are wide, but meet little besides their hub and new vertices. */
    run->streams = walk->mesh->vertex_count > NRM_NEAR_VERTICES && advance <= run->corners.count &&
                   advance >= run->face_count / (is_wide ? 1 : 4);
    run->looks_ahead = is_wide && !run->streams;
    run->also = walk->also;
    walk->reached = touched.end;
}

/* `following` counts the faces after the run in its array. `converted` is NULL, or is room for the
 * indices of a run that needs plain ones. */
static void visit_run(nrm_walk *walk, nrm_run *run, size_t following, uint32_t *converted) {
    const nrm_mesh *mesh = walk->mesh;
    nrm_range touched = {0, mesh->vertex_count};
    if (converted ? !convert(walk, run, converted, &touched)
                  : walk->finds_ranges && !nrm_find_touched(walk->call->kernels, &run->corners,
                                                            mesh->vertex_count, &touched)) {
        walk->met_bad_index = true;
    } else if (mesh->position_indices || mesh->normal_groups) {
        visit_mapped(walk, *run, touched);
    } else {
        run->sums = run->corners;
        run->lacks_last_vertex = touched.end < mesh->vertex_count;
        if (walk->finds_ranges && following >= NRM_LOOK_AHEAD) {
            choose_prefetching(walk, run, touched);
        }
        walk->total += walk->visit(walk->context, run, touched);
    }
}

static void walk_uniform(nrm_walk *walk, const nrm_mesh *mesh, nrm_range faces) {
    size_t size = mesh->face_size;
    bool converts = !nrm_has_plain_indices(mesh) && size <= NRM_WIDE_FACE_LIMIT;
    uint32_t converted[RUN_CORNERS];
    while (faces.begin < faces.end) {
        nrm_range taken = nrm_take_run(mesh, &faces);
        nrm_run run = {.corners = nrm_corners_of(mesh, taken),
                       .face_size = size,
                       .face_count = nrm_range_size(taken),
                       .first_face = taken.begin};
        visit_run(walk, &run, converts ? 0 : mesh->face_count - taken.end,
                  converts ? converted : NULL);
    }
}

/* Faces wait in a bin for each size, until enough of their kind can fill vectors. */
typedef struct bins {
    size_t counts[NRM_WIDE_FACE_LIMIT + 1];
    uint32_t faces[NRM_WIDE_FACE_LIMIT + 1][BIN_FACES];
    uint32_t corners[BIN_FACES * NRM_WIDE_FACE_LIMIT * (NRM_WIDE_FACE_LIMIT + 1) / 2];
} bins;

static uint32_t *bin_corners(bins *waiting, size_t size) {
    return waiting->corners + BIN_FACES * (size * (size - 1) / 2);
}

static void empty_bin(nrm_walk *walk, bins *waiting, size_t size) {
    size_t count = waiting->counts[size];
    nrm_run run = {.corners = {.indices = bin_corners(waiting, size), .count = count * size},
                   .face_size = size,
                   .face_count = count,
                   .faces = waiting->faces[size]};
    visit_run(walk, &run, 0, NULL);
    waiting->counts[size] = 0;
}

static void walk_mixed(nrm_walk *walk, const nrm_mesh *mesh, nrm_range faces) {
    bins waiting;
    memset(waiting.counts, 0, sizeof waiting.counts);
    for (size_t face = faces.begin; face < faces.end; face++) {
        nrm_corners corners = nrm_corners_of(mesh, (nrm_range){face, face + 1});
        size_t size = corners.count;
        if (size > NRM_WIDE_FACE_LIMIT) {
            nrm_run run = {
                .corners = corners, .face_size = size, .face_count = 1, .first_face = face};
            visit_run(walk, &run, 0, NULL);
            continue;
        }
        size_t place = waiting.counts[size]++;
        waiting.faces[size][place] = (uint32_t)face;
        uint32_t *target = bin_corners(&waiting, size) + place * size;
        for (size_t corner = 0; corner < size; corner++) {
            target[corner] = (uint32_t)nrm_corner_vertex(&corners, corner);
        }
        if (place + 1 == BIN_FACES) {
            empty_bin(walk, &waiting, size);
        }
    }
    for (size_t size = 3; size <= NRM_WIDE_FACE_LIMIT; size++) {
        if (waiting.counts[size] > 0) {
            empty_bin(walk, &waiting, size);
        }
    }
}

void nrm_walk_faces(nrm_walk *walk, nrm_range faces) {
    const nrm_mesh *mesh = walk->mesh;
    if (faces.begin == faces.end) {
        return;
    }
    (mesh->face_offsets ? walk_mixed : walk_uniform)(walk, mesh, faces);
}
