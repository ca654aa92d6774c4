/* A mesh as the triangles on which its tangents rest, each with its orientation in UV. */
#ifndef NORMALIS_CORE_SURFACE_CHART_H
#define NORMALIS_CORE_SURFACE_CHART_H

#include <normalis/tangents.h>

#include "src/core/mesh.h"
#include "src/core/parallel.h"
#include "src/core/split/sweeps.h"
#include "src/core/split/welded.h"

typedef struct nrm_chart {
    nrm_welded *welded; /* the call, its arena and the checked mesh */
    nrm_tangent_source source;
    size_t parts; /* into which threads cut the work */
    size_t tip_count;
    const uint32_t *vertices;  /* of each corner */
    const uint32_t *positions; /* of each vertex, or NULL */
    uint32_t *corners;         /* of each tip; NULL if every face is a triangle */
    uint8_t *kinds;            /* of each triangle */
    bool has_unmapped, has_collapsed;
} nrm_chart;

/* Checks the positions and the UVs first. */
nrm_status nrm_chart_create(nrm_chart *chart, nrm_welded *welded, const nrm_tangent_source *source);

/* The commonest chart has kernels of its own. */
static inline bool nrm_is_common(const nrm_chart *chart) {
    return !chart->corners && !chart->positions && !chart->source.uvs_per_corner &&
           chart->source.positions.format == NRM_FORMAT_F32 &&
           chart->source.uvs.format == NRM_FORMAT_F32;
}

static inline size_t nrm_chart_parallel(const nrm_chart *chart, nrm_part *task,
                                        const void *context) {
    return nrm_parallel(&chart->welded->call.options, chart->parts, task, context);
}

/* Without a branch, which would be taken at random. */
static inline uint32_t nrm_next_tip(uint32_t tip) {
    return tip / 3 * 3 + (0x09U >> 2 * (tip % 3) & 3);
}

static inline uint32_t nrm_previous_tip(uint32_t tip) {
    return tip / 3 * 3 + (0x12U >> 2 * (tip % 3) & 3);
}

static inline uint32_t nrm_tip_corner(const nrm_chart *chart, size_t tip) {
    return chart->corners ? chart->corners[tip] : (uint32_t)tip;
}

/* The elements of the source's three views that a corner has. */
static inline uint32_t nrm_position_index(const nrm_chart *chart, size_t corner) {
    const uint32_t *map = chart->positions;
    return map ? map[chart->vertices[corner]] : chart->vertices[corner];
}

static inline uint32_t nrm_normal_index(const nrm_chart *chart, size_t corner) {
    return chart->source.normals_per_corner ? (uint32_t)corner : chart->vertices[corner];
}

static inline uint32_t nrm_uv_index(const nrm_chart *chart, size_t corner) {
    return chart->source.uvs_per_corner ? (uint32_t)corner : chart->vertices[corner];
}

static inline nrm_vector nrm_chart_position(const nrm_chart *chart, size_t corner) {
    return nrm_read_vector(&chart->source.positions, nrm_position_index(chart, corner));
}

static inline nrm_vector nrm_read_uv(const nrm_input *uvs, size_t index) {
    size_t offset = index * uvs->stride;
    return (nrm_vector){nrm_read_number(uvs->x, offset, uvs->format),
                        nrm_read_number(uvs->y, offset, uvs->format), 0};
}

static inline nrm_vector nrm_chart_uv(const nrm_chart *chart, size_t corner) {
    return nrm_read_uv(&chart->source.uvs, nrm_uv_index(chart, corner));
}

/* The places of a face's corners among all corners. Its tips begin at 3 * (begin - 2 * face). */
static inline nrm_range nrm_chart_face(const nrm_chart *chart, size_t face) {
    const nrm_mesh *plain = &chart->welded->plain;
    return (nrm_range){nrm_face_start(plain, face), nrm_face_start(plain, face + 1)};
}

#endif
