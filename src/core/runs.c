/* Presents faces of any index type and any mixture of sizes as the runs that kernels take. */
#include "src/core/runs.h"

#include "src/core/mesh.h"

#define CONVERTED_CORNERS ((size_t)3072)
#define BIN_FACES ((size_t)32)

static size_t visit_uniform(const nrm_mesh *mesh, nrm_range faces, nrm_run_visitor *visit,
                            const void *context) {
    size_t size = mesh->face_size;
    if (nrm_has_plain_indices(mesh) || size > NRM_WIDE_FACE_LIMIT) {
        return visit(context, &(nrm_run){nrm_corners_of(mesh, faces), size, faces.end - faces.begin,
                                         faces.begin, NULL});
    }
    uint32_t converted[CONVERTED_CORNERS];
    size_t step = CONVERTED_CORNERS / size / NRM_GROUP * NRM_GROUP;
    size_t total = 0;
    for (size_t first = faces.begin; first < faces.end; first += step) {
        size_t count = faces.end - first < step ? faces.end - first : step;
        nrm_corners corners = nrm_corners_of(mesh, (nrm_range){first, first + count});
        nrm_copy_corners(&corners, converted);
        total += visit(
            context,
            &(nrm_run){{.indices = converted, .count = corners.count}, size, count, first, NULL});
    }
    return total;
}

/* Faces of one size that wait for enough of their kind to fill vectors. */
typedef struct bin {
    uint32_t faces[BIN_FACES];
    uint32_t corners[BIN_FACES * NRM_WIDE_FACE_LIMIT];
} bin;

static size_t visit_bin(const bin *waiting, size_t size, size_t count, nrm_run_visitor *visit,
                        const void *context) {
    nrm_corners corners = {.indices = waiting->corners, .count = count * size};
    return visit(context, &(nrm_run){corners, size, count, 0, waiting->faces});
}

static size_t visit_mixed(const nrm_mesh *mesh, nrm_range faces, nrm_run_visitor *visit,
                          const void *context) {
    bin bins[NRM_WIDE_FACE_LIMIT - 2];
    size_t counts[NRM_WIDE_FACE_LIMIT + 1] = {0};
    size_t total = 0;
    for (size_t face = faces.begin; face < faces.end; face++) {
        nrm_corners corners = nrm_corners_of(mesh, (nrm_range){face, face + 1});
        size_t size = corners.count;
        if (size > NRM_WIDE_FACE_LIMIT) {
            total += visit(context, &(nrm_run){corners, size, 1, face, NULL});
            continue;
        }
        bin *waiting = &bins[size - 3];
        waiting->faces[counts[size]] = (uint32_t)face;
        for (size_t corner = 0; corner < size; corner++) {
            waiting->corners[counts[size] * size + corner] =
                (uint32_t)nrm_corner_vertex(&corners, corner);
        }
        if (++counts[size] == BIN_FACES) {
            total += visit_bin(waiting, size, BIN_FACES, visit, context);
            counts[size] = 0;
        }
    }
    for (size_t size = 3; size <= NRM_WIDE_FACE_LIMIT; size++) {
        total += counts[size] ? visit_bin(&bins[size - 3], size, counts[size], visit, context) : 0;
    }
    return total;
}

size_t nrm_visit_runs(const nrm_mesh *mesh, nrm_range faces, nrm_run_visitor *visit,
                      const void *context) {
    if (faces.begin == faces.end) {
        return 0;
    }
    return (mesh->face_offsets ? visit_mixed : visit_uniform)(mesh, faces, visit, context);
}
