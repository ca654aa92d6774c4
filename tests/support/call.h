/* One call of the library on a test mesh, with its buffers laid out as a scenario says. */
#ifndef NORMALIS_TESTS_SUPPORT_CALL_H
#define NORMALIS_TESTS_SUPPORT_CALL_H

#include "buffer.h"
#include "mesh.h"

typedef enum call_path { PATH_ONCE, PATH_WORKSPACE, PATH_PLAN, PATH_FACES, PATH_COUNT } call_path;

typedef enum layout {
    LAYOUT_PACKED,
    LAYOUT_SOA,
    LAYOUT_PADDED,     /* xyz and one unused number */
    LAYOUT_MISALIGNED, /* packed, at an odd address */
    LAYOUT_ODD_STRIDE,
    LAYOUT_BACKWARDS,  /* zyx */
    LAYOUT_SPARSE_SOA, /* three misaligned arrays, with the stride of a packed one */
    LAYOUT_COUNT
} layout;

/* Zeroed, it is nrm_normals with default options on packed f32. */
typedef struct scenario {
    call_path path;
    nrm_options options;
    nrm_format input_format, output_format;
    layout input_layout, output_layout;
    bool interleaved; /* each vertex's position and normal share a record; overrides the layouts */
    nrm_index_type index_type, offset_type;
    unsigned index_base;
    bool with_offsets;       /* even if all faces have one size */
    bool misaligned_numbers; /* indices, offsets, areas and plane offsets */
    placement placement;
} scenario;

enum { MOST_BUFFERS = 10 };

/* A test may change the arguments between call_prepare and call_execute. */
typedef struct test_call {
    nrm_mesh mesh;
    nrm_input positions;
    nrm_face_output output; /* vertex paths use only its normals */
    nrm_options options;
    call_path path;
    nrm_status status;
    nrm_report report;

    size_t result_count;
    placement placement;
    size_t buffer_count;
    buffer buffers[MOST_BUFFERS];
} test_call;

typedef struct outcome {
    nrm_status status;
    nrm_report report;
    size_t count;
    point *normals;
    double *areas, *plane_offsets; /* of faces only */
} outcome;

test_call call_prepare(const test_mesh *mesh, const scenario *scenario);

/* Creates and destroys the workspace or the plan, if the path has one. */
nrm_status call_execute(test_call *call);

/* Executes, and returns whether every byte but those of the results is as it was. After an error,
 * that includes the results. */
bool call_execute_watched(test_call *call);

/* Reads the results, and destroys the call. */
outcome call_finish(test_call *call);
void call_destroy(test_call *call);

void store_index(void *array, nrm_index_type type, size_t element, uint64_t value);
void outcome_destroy(outcome *outcome);

/* Whether the counts of undefined results, and all the bits of the results, are equal. */
bool outcomes_identical(const outcome *a, const outcome *b);

#endif
