/* Normalis: vertex and face normals of polygon meshes.
 *
 * Every buffer is borrowed for the length of one call, and needs no padding or alignment.
 * Every call is safe from many threads at once. docs/contract.md states what results obey. */
#ifndef NORMALIS_NORMALIS_H
#define NORMALIS_NORMALIS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NRM_VERSION_MAJOR 0
#define NRM_VERSION_MINOR 1
#define NRM_VERSION_PATCH 0

#if defined(__GNUC__)
#define NRM_API __attribute__((visibility("default")))
#else
#define NRM_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Status ---- */

typedef enum nrm_status {
    NRM_OK = 0,
    NRM_ERROR_ARGUMENT, /* a null pointer, an unknown enumerator, a stride too short */
    NRM_ERROR_INDEX,    /* a face names a vertex that the mesh does not have */
    NRM_ERROR_FACE,     /* a face has fewer than three corners, or its offsets run backwards */
    NRM_ERROR_LIMIT,    /* more than NRM_MAX_COUNT vertices, faces or corners */
    NRM_ERROR_ISA,      /* the instruction set is unknown, or this CPU lacks it */
    NRM_ERROR_MEMORY
} nrm_status;

#define NRM_MAX_COUNT 4294967294U

/* A static sentence that describes `status`. */
NRM_API const char *nrm_status_text(nrm_status status);

/* The version of the library that is running, as "major.minor.patch". */
NRM_API const char *nrm_version(void);

/* ---- Views of vectors ---- */

typedef enum nrm_format {
    NRM_FORMAT_F32 = 0,
    NRM_FORMAT_F64,
    /* The packed formats hold directions, never positions. docs/vertex-formats.md defines them. */
    NRM_FORMAT_F16,     /* three IEEE halves */
    NRM_FORMAT_SNORM16, /* three int16_t, in which 32767 is 1 */
    NRM_FORMAT_SNORM8,  /* three int8_t, in which 127 is 1 */
    /* An element of these is one piece, so a view's x, y and z are equal. */
    NRM_FORMAT_SNORM10, /* 10-10-10-2 in a uint32_t, with x lowest and a tangent's sign highest */
    NRM_FORMAT_UNORM10, /* likewise, but of (n + 1) / 2: Direct3D and WebGPU have only this one */
    NRM_FORMAT_OCT16,   /* octahedral, in two snorm16 */
    NRM_FORMAT_OCT8     /* octahedral, in two snorm8 */
} nrm_format;

/* Component x of element i lies `i * stride` bytes after `x`; likewise y and z.
 * A call computes in f64 when its input or its output is f64, and otherwise in f32.
 * An output may be interleaved with the input, but must not overlap it. */
typedef struct nrm_input {
    const void *x, *y, *z;
    size_t stride;
    nrm_format format;
} nrm_input;

typedef struct nrm_output {
    void *x, *y, *z;
    size_t stride;
    nrm_format format;
} nrm_output;

/* Without gaps: xyzxyz... */
NRM_API nrm_input nrm_input_f32(const float *xyz);
NRM_API nrm_input nrm_input_f64(const double *xyz);
NRM_API nrm_output nrm_output_f32(float *xyz);
NRM_API nrm_output nrm_output_f64(double *xyz);

/* One array for each component. */
NRM_API nrm_input nrm_input_soa_f32(const float *x, const float *y, const float *z);
NRM_API nrm_input nrm_input_soa_f64(const double *x, const double *y, const double *z);
NRM_API nrm_output nrm_output_soa_f32(float *x, float *y, float *z);
NRM_API nrm_output nrm_output_soa_f64(double *x, double *y, double *z);

/* An xyz every `stride` bytes, as in an interleaved vertex buffer. */
NRM_API nrm_input nrm_input_strided_f32(const void *first, size_t stride);
NRM_API nrm_input nrm_input_strided_f64(const void *first, size_t stride);
NRM_API nrm_output nrm_output_strided_f32(void *first, size_t stride);
NRM_API nrm_output nrm_output_strided_f64(void *first, size_t stride);

/* The same in any format. A `stride` of 0 means that there are no gaps. */
NRM_API nrm_input nrm_input_strided(const void *first, size_t stride, nrm_format format);
NRM_API nrm_output nrm_output_strided(void *first, size_t stride, nrm_format format);

/* Where tangents go. The sign is +1 or -1: bitangent = sign * cross(normal, tangent). */
typedef struct nrm_tangent_output {
    nrm_output directions;
    /* Optional: one more component, with the stride and type of the others. NULL with the
     * 10-10-10-2 formats, whose two top bits always get the sign. */
    void *signs;
} nrm_tangent_output;

typedef struct nrm_tangent_input {
    nrm_input directions;
    const void *signs; /* as above; where there are none, every sign is +1 */
} nrm_tangent_input;

/* A direction and its sign every `stride` bytes: xyzw, as in glTF. 0 means no gaps. */
NRM_API nrm_tangent_input nrm_tangent_input_strided(const void *first, size_t stride,
                                                    nrm_format format);
NRM_API nrm_tangent_output nrm_tangent_output_strided(void *first, size_t stride,
                                                      nrm_format format);

/* ---- Connectivity ---- */

/* Signed arrays of the same width serve too, while no value is negative. */
typedef enum nrm_index_type { NRM_INDEX_U32 = 0, NRM_INDEX_U16, NRM_INDEX_U64 } nrm_index_type;

/* Start from a constructor below, then set any field that differs. */
typedef struct nrm_mesh {
    const void *indices; /* the corners of every face, one face after another */
    size_t face_count;
    size_t vertex_count;
    size_t face_size;         /* corners of each face; ignored when there are face_offsets */
    const void *face_offsets; /* face_count + 1 values: face f is [offsets[f], offsets[f + 1]) */
    nrm_index_type index_type;
    nrm_index_type offset_type;
    unsigned index_base; /* 0 or 1: the number of the first vertex, and of the first corner */

    /* Optional maps, each with a value from 0 for every vertex. <normalis/split.h> makes them. */
    const uint32_t *position_indices; /* the element of the positions that the vertex stands at */
    size_t position_count;            /* with position_indices: how many positions there are */
    /* The first vertex that shares the vertex's normal, as across a seam: the faces of all such
     * vertices add to one sum, and they all get the same bits. */
    const uint32_t *normal_groups;

    /* Optional views, absent while their `x` is NULL. Only a call that makes something reads them.
     */
    nrm_input rest; /* the positions at rest, for the features below and for splitting */
    /* For each vertex, in x and y. A plan made with them can give tangents, on a mesh that is split
     * where tangents differ: see <normalis/tangents.h>. */
    nrm_input uvs;
    /* For each vertex. A plan made with them gives these normals at rest, and turns them with the
     * surface as it moves. */
    nrm_input authored_normals;
} nrm_mesh;

NRM_API nrm_mesh nrm_triangles(const uint32_t *indices, size_t triangle_count, size_t vertex_count);
NRM_API nrm_mesh nrm_quads(const uint32_t *indices, size_t quad_count, size_t vertex_count);
NRM_API nrm_mesh nrm_polygons(const uint32_t *indices, const uint32_t *face_offsets,
                              size_t face_count, size_t vertex_count);

/* Some of a mesh's vertices or faces, each named once. */
typedef struct nrm_list {
    const uint32_t *numbers;
    size_t count;
    unsigned index_base; /* 0 or 1 */
} nrm_list;

/* ---- Instruction sets ---- */

typedef enum nrm_isa {
    NRM_ISA_AUTO = 0,  /* the environment's NORMALIS_ISA if set, else the fastest this CPU has */
    NRM_ISA_REFERENCE, /* plain scalar C on one thread, whose geometry is written separately */
    NRM_ISA_SSE2,
    NRM_ISA_AVX2,
    NRM_ISA_AVX512,
    NRM_ISA_NEON
} nrm_isa;

/* "auto", "reference", "sse2", "avx2", "avx512" or "neon"; NULL for any other value. */
NRM_API const char *nrm_isa_name(nrm_isa isa);

/* Whether this build can run `isa` on this CPU. */
NRM_API bool nrm_isa_available(nrm_isa isa);

/* ---- Memory ---- */

/* `allocate` returns memory aligned as malloc's is, or NULL. Both functions are called only on
 * the thread that called the library. */
typedef struct nrm_allocator {
    void *(*allocate)(void *context, size_t size);
    void (*release)(void *context, void *memory);
    void *context;
} nrm_allocator;

/* Scratch memory that nrm_normals keeps between calls. It grows to the largest need it has met,
 * after which calls allocate nothing. It serves one call at a time. */
typedef struct nrm_workspace nrm_workspace;

/* `allocator` is copied; NULL means malloc. */
NRM_API nrm_status nrm_workspace_create(const nrm_allocator *allocator, nrm_workspace **workspace);
NRM_API void nrm_workspace_destroy(nrm_workspace *workspace);

/* ---- Threads ---- */

typedef void nrm_task(void *task_context, size_t part);

/* An engine's own job system, in place of OpenMP. */
typedef struct nrm_scheduler {
    /* Must call task(task_context, part) once for each part from 0 to parts - 1, on any threads and
     * in any order, and return when all have. Parts never wait for each other. */
    void (*run)(void *context, size_t parts, nrm_task *task, void *task_context);
    void *context;
    int workers; /* how many parts it can run at once */
} nrm_scheduler;

/* ---- Options and reports ---- */

/* What a face's unit normal is multiplied by before it is added to a vertex. */
typedef enum nrm_weight {
    NRM_WEIGHT_AREA = 0,   /* the face's area */
    NRM_WEIGHT_UNIFORM,    /* one */
    NRM_WEIGHT_ANGLE,      /* the interior angle at the vertex, in radians */
    NRM_WEIGHT_AREA_ANGLE, /* the area times that angle */
    NRM_WEIGHT_MAX         /* |sin(angle)| / (|e1| |e2|): Nelson Max, 1999 */
} nrm_weight;

/* Zeroed options, or NULL, give the defaults. */
typedef struct nrm_options {
    nrm_weight weight;
    int threads; /* at most this many; 0 means OpenMP's default. Small meshes use fewer. */
    nrm_isa isa;
    bool clockwise; /* the front of a face is the side from which it winds clockwise */
    /* Leave each vertex's sum as it is. With area weights a face of n corners then gives each
     * 1/n of its area vector, so the sums are nodal area vectors. Face normals become area
     * vectors. */
    bool unnormalized;
    bool v_down; /* v runs down the image, as in glTF, which reverses the sign of each tangent */
    double fallback[3];             /* written, as it is, where a normal is undefined */
    const nrm_allocator *allocator; /* NULL means malloc */
    nrm_workspace *workspace;       /* for nrm_normals; NULL allocates on each call */
    nrm_scheduler scheduler;        /* OpenMP, while its `run` is NULL */
    bool partial_updates;           /* the plan keeps the index that nrm_plan_update_moved needs */
    /* Leave the outputs of vertices that no face uses untouched and uncounted. A call then costs
     * time in proportion to the faces, however many vertices there are. */
    bool skip_unused;
} nrm_options;

/* Every call that takes a report overwrites all of it. */
typedef struct nrm_report {
    size_t undefined; /* results that got the fallback */
    nrm_isa isa;      /* the instruction set that ran */
    int threads;      /* how many threads shared the work */

    const char *cause; /* after an error, a static phrase that names it; otherwise NULL */
    size_t face;       /* after NRM_ERROR_INDEX or NRM_ERROR_FACE: the first such face, from 0 */
    uint64_t value;    /* and the index as stored, or the face's end offset as stored */
    size_t item;       /* after an error in nrm_batch: the first item that failed */
} nrm_report;

/* ---- Normals of a mesh that is used once ---- */

/* Writes mesh->vertex_count normals. After an error it has written none. */
NRM_API nrm_status nrm_normals(const nrm_mesh *mesh, nrm_input positions, nrm_output normals,
                               const nrm_options *options, nrm_report *report);

/* Where nrm_face_normals writes mesh->face_count results. */
typedef struct nrm_face_output {
    nrm_output normals;
    /* Optional packed arrays, of the same format as `normals`. A face whose normal is undefined
     * gets zero in both. */
    void *areas;
    void *plane_offsets; /* d in dot(unit normal, p) + d = 0, through the mean of the corners */
} nrm_face_output;

/* Allocates nothing. After an error it has written nothing. */
NRM_API nrm_status nrm_face_normals(const nrm_mesh *mesh, nrm_input positions,
                                    nrm_face_output faces, const nrm_options *options,
                                    nrm_report *report);

/* ---- Normals of a mesh whose connectivity stays ---- */

/* Immutable, and keeps no pointer into the mesh or the options. Many threads may update from one
 * plan at once. */
typedef struct nrm_plan nrm_plan;

/* On an error *plan is NULL. The allocator is copied, and must work until the plan is destroyed. */
NRM_API nrm_status nrm_plan_create(const nrm_mesh *mesh, const nrm_options *options,
                                   nrm_plan **plan, nrm_report *report);

/* Writes a normal for each vertex of the plan's mesh. Allocates nothing, and gives the same bits
 * on any thread count and any vector instruction set. */
NRM_API nrm_status nrm_plan_normals(const nrm_plan *plan, nrm_input positions, nrm_output normals,
                                    nrm_report *report);

/* All that one update of a plan can be asked for. */
typedef struct nrm_frame {
    nrm_input positions;
    nrm_output normals;
    nrm_tangent_output tangents; /* optional, for a plan made with UVs */
} nrm_frame;

/* As nrm_plan_normals, with the rest of the frame. */
NRM_API nrm_status nrm_plan_update(const nrm_plan *plan, const nrm_frame *frame,
                                   nrm_report *report);

/* The vertices that a partial update wrote. */
typedef struct nrm_written {
    uint32_t *vertices; /* optional, and set by the caller: room for all the mesh's vertices */
    size_t count;
    size_t begin, end; /* the least range that holds them all, for an upload */
} nrm_written;

/* Brings a frame's outputs up to date after only the listed positions have moved, to the bits of a
 * full update. It recomputes each tile, of about a thousand vertices, that they affect. The plan
 * must have been made with `partial_updates`. The list may name a position more than once.
 * `written` is optional. */
NRM_API nrm_status nrm_plan_update_moved(const nrm_plan *plan, const nrm_frame *frame,
                                         const nrm_list *moved, nrm_written *written,
                                         nrm_report *report);

/* The bytes that the plan keeps. */
NRM_API size_t nrm_plan_size(const nrm_plan *plan);

/* Accepts NULL. */
NRM_API void nrm_plan_destroy(nrm_plan *plan);

/* ---- Many meshes in one call ---- */

typedef struct nrm_batch_item {
    const nrm_plan *plan; /* as for nrm_plan_update; any number of items may share one */
    const nrm_mesh *mesh; /* as for nrm_normals, if there is no plan */
    nrm_frame frame;
} nrm_batch_item;

/* Shares the items between threads. The options give the threads and the memory, and everything
 * else for items that have no plan. A batch of plans allocates nothing. An item that fails does not
 * stop the others; the status and the report tell of the first. */
NRM_API nrm_status nrm_batch(const nrm_batch_item *items, size_t count, const nrm_options *options,
                             nrm_report *report);

/* ---- Comparing results ---- */

typedef struct nrm_difference {
    double angle; /* the worst, in radians */
    size_t index; /* the first element with that angle */
} nrm_difference;

/* Compares the directions of `count` pairs of vectors. Two zero vectors agree. A zero vector
 * differs from any other by pi, as does a non-finite vector from every vector. */
NRM_API nrm_status nrm_compare(nrm_input a, nrm_input b, size_t count, nrm_difference *difference);

#ifdef __cplusplus
}
#endif

#endif
