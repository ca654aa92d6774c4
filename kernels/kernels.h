/* The table of kernels: one for each instruction set and precision. Kernels that return a count
 * return how many results got the fallback. */
#ifndef NORMALIS_KERNELS_KERNELS_H
#define NORMALIS_KERNELS_KERNELS_H

#include "kernels/careful.h"
#include "kernels/derivation.h"
#include "kernels/job.h"
#include "kernels/mapping.h"
#include "kernels/tile.h"
#include "kernels/wheel.h"

/* Something for each vertex. */
typedef struct nrm_array {
    uintptr_t start;
    size_t stride;
} nrm_array;

/* Faces of one size, with their corners in a row. */
typedef struct nrm_run {
    /* As positions. 32-bit, aligned and from 0, up to NRM_WIDE_FACE_LIMIT corners a face. */
    nrm_corners corners;
    nrm_corners sums; /* the same corners, as the vertices whose sums they add to */
    size_t face_size;
    size_t face_count;
    size_t first_face;      /* the faces' numbers count up from this, */
    const uint32_t *faces;  /* unless they are listed here */
    bool lacks_last_vertex; /* it is known not to name the mesh's last vertex */
    /* Either means that NRM_LOOK_AHEAD more faces follow it in the same array. */
    bool looks_ahead; /* its vertices lie far apart, so that each is worth prefetching */
    bool streams;     /* most are new to the cache and in order, so that a sample is */
    nrm_array also;   /* optional: what else to prefetch at that sample */
} nrm_run;

static inline size_t nrm_face_number(const nrm_run *run, size_t place) {
    return run->faces ? run->faces[place] : run->first_face + place;
}

typedef struct nrm_range {
    size_t begin, end;
} nrm_range;

static inline size_t nrm_range_size(nrm_range range) {
    return range.end - range.begin;
}

/* The least range that holds both. */
static inline nrm_range nrm_hull(nrm_range a, nrm_range b) {
    if (a.begin == a.end || b.begin == b.end) {
        return a.begin == a.end ? b : a;
    }
    return (nrm_range){a.begin < b.begin ? a.begin : b.begin, a.end > b.end ? a.end : b.end};
}

/* One thread's accumulation buffer: a point for each vertex in a range. Its addresses are those
 * that vertex 0 has, or would have if the buffer reached so far. */
typedef struct nrm_buffer {
    nrm_range vertices;
    uintptr_t sums;
    uintptr_t points; /* a copy of the positions at those vertices, if has_points */
    bool has_points;
    /* `sums` is a table with such an address for each page of vertices. Only the areas of triangles
     * can be added to these, and they are reduced a page at a time. */
    bool is_paged;
} nrm_buffer;

#define NRM_PAGE_VERTICES ((size_t)4096)

/* The `sums` of a paged buffer, as they would be if all lay in a row with this vertex's. */
static inline uintptr_t nrm_page_of(uintptr_t table, size_t vertex) {
    return ((const uintptr_t *)table)[vertex / NRM_PAGE_VERTICES];
}

typedef struct nrm_totals {
    const nrm_buffer *buffers;
    size_t count;
    bool paired; /* as in nrm_derivation */
} nrm_totals;

/* The last step of a derivative: a vector for each element, taken through the normalising of the
 * element's sum if there are `sums`. */
typedef struct nrm_ending {
    nrm_totals sums;
    nrm_totals totals; /* the vectors, */
    nrm_input vectors; /* or else these */
    const uint32_t *groups;
} nrm_ending;

/* Faces are taken so many at a time. */
#define NRM_CHUNK ((size_t)256)

#define NRM_LOOK_AHEAD ((size_t)96)

/* The sums of so many vertices stay in the second-level cache. */
#define NRM_NEAR_VERTICES ((size_t)65536)

/* Vertices that lie further apart than this are not in the cache together. */
#define NRM_CACHED_VERTICES ((size_t)200000)

/* Writes the normals of a rectangle that is not empty: see heightfield.h. */
typedef struct nrm_height_job nrm_height_job;
typedef size_t nrm_height_function(const nrm_height_job *job, nrm_range columns, nrm_range rows);

/* Adds `count` triangles to the sum at their first corner; `rims` has the other two of each.
 * Returns false if the sum is then doubtful, and of no use. */
typedef bool nrm_hub_function(const nrm_job *job, uint32_t centre, const uint32_t *rims,
                              size_t count, nrm_sum *sum);

typedef struct nrm_kernels {
    /* From the least stored index to the greatest, which `end` includes here. */
    nrm_range (*index_range)(const nrm_corners *corners);
    /* The same, while it writes them as 32-bit indices from 0. */
    nrm_range (*convert_indices)(const nrm_corners *corners, uint32_t *target);

    void (*prepare_buffer)(const nrm_job *job, const nrm_buffer *buffer, nrm_range vertices);
    void (*accumulate)(const nrm_job *job, const nrm_run *run, const nrm_buffer *buffer);
    size_t (*reduce)(const nrm_job *job, const nrm_buffer *buffers, size_t buffer_count,
                     const uint32_t *groups, nrm_range vertices);

    size_t (*face_normals)(const nrm_job *job, const nrm_run *run, const nrm_face_output *output);

    size_t (*tiles)(const nrm_job *job, const nrm_tile *tiles, size_t count);

    size_t (*map)(const nrm_mapping *mapping, nrm_range range);
    nrm_height_function *heightfield;
    nrm_surface_function *surface;
    /* Gives each element in the range its entry of a table of points: a tangent and its sign. */
    void (*spread_tangents)(const void *table, const uint32_t *entries,
                            const nrm_tangent_output *output, nrm_range range);

    /* `pairs` is where those of vertex 0 would be. */
    void (*prepare_pairs)(const nrm_derivation *work, uintptr_t pairs, nrm_range vertices);
    /* Unless they are paired, the positions and a motion must be loadable as points. */
    size_t (*derive)(const nrm_derivation *work, const nrm_run *run, const nrm_buffer *buffer);
    size_t (*end_derivative)(const nrm_job *job, const nrm_ending *ending, nrm_range range);

    nrm_hub_function *hub;

    bool loads_exactly; /* x, y and z alone, so that the last position needs no care */
    const struct nrm_ring_kernels *rings; /* the same in both precisions */
} nrm_kernels;

extern const nrm_kernels nrm_kernels_sse2_32, nrm_kernels_sse2_64;
extern const nrm_kernels nrm_kernels_avx2_32, nrm_kernels_avx2_64;
extern const nrm_kernels nrm_kernels_avx512_32, nrm_kernels_avx512_64;
extern const nrm_kernels nrm_kernels_neon_32, nrm_kernels_neon_64;

/* Whether kernels can load the job's positions as points where they lie. */
static inline bool nrm_positions_are_points(const nrm_job *job) {
    const nrm_input *view = &job->positions;
    return view->format == job->precision &&
           nrm_is_adjacent(view->x, view->y, view->z, nrm_format_size(view->format));
}

#endif
