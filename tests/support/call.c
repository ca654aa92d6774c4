/* One call of the library on a test mesh, with its buffers laid out as a scenario says. */
#include "call.h"

#include <stdlib.h>
#include <string.h>

static size_t number_size(nrm_format format) {
    return format == NRM_FORMAT_F64 ? sizeof(double) : sizeof(float);
}

static size_t index_size(nrm_index_type type) {
    static const size_t sizes[] = {[NRM_INDEX_U16] = 2, [NRM_INDEX_U32] = 4, [NRM_INDEX_U64] = 8};
    return sizes[type];
}

/* Both supported architectures are little-endian. */
void store_index(void *array, nrm_index_type type, size_t element, uint64_t value) {
    memcpy((char *)array + element * index_size(type), &value, index_size(type));
}

static void store_number(void *array, size_t offset, nrm_format format, double value) {
    if (format == NRM_FORMAT_F64) {
        memcpy((char *)array + offset, &value, sizeof value);
    } else {
        memcpy((char *)array + offset, &(float){(float)value}, sizeof(float));
    }
}

static double load_number(const void *array, size_t offset, nrm_format format) {
    union {
        float narrow;
        double wide;
    } value;
    if (format == NRM_FORMAT_F64) {
        memcpy(&value, (const char *)array + offset, sizeof(double));
        return value.wide;
    }
    memcpy(&value, (const char *)array + offset, sizeof(float));
    return value.narrow;
}

/* An array that ends with its last element, not with the gap after it. */
static char *add_array(test_call *call, size_t count, size_t stride, size_t element_size,
                       bool misaligned) {
    size_t size = misaligned + (count ? (count - 1) * stride + element_size : 0);
    buffer *added = &call->buffers[call->buffer_count++];
    *added = buffer_create(size, call->placement);
    return added->bytes + misaligned;
}

static nrm_output strided_view(char *first, size_t stride, nrm_format format) {
    return format == NRM_FORMAT_F64 ? nrm_output_strided_f64(first, stride)
                                    : nrm_output_strided_f32(first, stride);
}

static nrm_output add_vectors(test_call *call, size_t count, nrm_format format, layout layout) {
    size_t size = number_size(format);
    bool misaligned = layout == LAYOUT_MISALIGNED || layout == LAYOUT_SPARSE_SOA;
    size_t stride = layout == LAYOUT_SOA ? size : 3 * size;
    if (layout == LAYOUT_SOA || layout == LAYOUT_SPARSE_SOA) {
        char *x = add_array(call, count, stride, size, misaligned);
        char *y = add_array(call, count, stride, size, misaligned);
        return (nrm_output){x, y, add_array(call, count, stride, size, misaligned), stride, format};
    }
    if (layout == LAYOUT_PADDED) {
        stride += size;
    }
    if (layout == LAYOUT_ODD_STRIDE) {
        stride += 1;
    }
    nrm_output view =
        strided_view(add_array(call, count, stride, 3 * size, misaligned), stride, format);
    return layout == LAYOUT_BACKWARDS ? (nrm_output){view.z, view.y, view.x, stride, format} : view;
}

static void add_views(test_call *call, const test_mesh *mesh, const scenario *scenario) {
    nrm_output positions;
    if (scenario->interleaved && scenario->path != PATH_FACES) {
        size_t position_size = 3 * number_size(scenario->input_format);
        size_t stride = position_size + 3 * number_size(scenario->output_format);
        char *records = add_array(call, mesh->vertex_count, stride, stride, false);
        positions = strided_view(records, stride, scenario->input_format);
        call->output.normals =
            strided_view(records + position_size, stride, scenario->output_format);
    } else {
        positions =
            add_vectors(call, mesh->vertex_count, scenario->input_format, scenario->input_layout);
        call->output.normals =
            add_vectors(call, call->result_count, scenario->output_format, scenario->output_layout);
    }
    void *components[3] = {positions.x, positions.y, positions.z};
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        for (int axis = 0; axis < 3; axis++) {
            store_number(components[axis], vertex * positions.stride, positions.format,
                         mesh->points[vertex].xyz[axis]);
        }
    }
    call->positions =
        (nrm_input){positions.x, positions.y, positions.z, positions.stride, positions.format};
}

static void *add_indices(test_call *call, const uint32_t *values, size_t count, nrm_index_type type,
                         const scenario *scenario) {
    size_t size = index_size(type);
    char *array = add_array(call, count, size, size, scenario->misaligned_numbers);
    for (size_t i = 0; i < count; i++) {
        store_index(array, type, i, (values ? values[i] : 0) + (uint64_t)scenario->index_base);
    }
    return array;
}

test_call call_prepare(const test_mesh *mesh, const scenario *scenario) {
    bool faces = scenario->path == PATH_FACES;
    test_call call = {.path = scenario->path,
                      .options = scenario->options,
                      .result_count = faces ? mesh->face_count : mesh->vertex_count,
                      .placement = scenario->placement};
    call.mesh = (nrm_mesh){.face_count = mesh->face_count,
                           .vertex_count = mesh->vertex_count,
                           .face_size = mesh_face_size(mesh),
                           .index_type = scenario->index_type,
                           .offset_type = scenario->offset_type,
                           .index_base = scenario->index_base};
    call.mesh.indices =
        add_indices(&call, mesh->indices, mesh->corner_count, scenario->index_type, scenario);
    if (scenario->with_offsets || call.mesh.face_size == 0) {
        call.mesh.face_offsets = add_indices(&call, mesh->offsets, mesh->face_count + 1,
                                             scenario->offset_type, scenario);
    }
    add_views(&call, mesh, scenario);
    if (faces) {
        size_t size = number_size(scenario->output_format);
        bool misaligned = scenario->misaligned_numbers;
        call.output.areas = add_array(&call, mesh->face_count, size, size, misaligned);
        call.output.plane_offsets = add_array(&call, mesh->face_count, size, size, misaligned);
    }
    return call;
}

static nrm_status execute_with_workspace(test_call *call) {
    nrm_options options = call->options;
    nrm_status status = nrm_workspace_create(options.allocator, &options.workspace);
    if (status != NRM_OK) {
        return status;
    }
    status =
        nrm_normals(&call->mesh, call->positions, call->output.normals, &options, &call->report);
    nrm_workspace_destroy(options.workspace);
    return status;
}

static nrm_status execute_with_plan(test_call *call) {
    nrm_plan *plan;
    nrm_status status = nrm_plan_create(&call->mesh, &call->options, &plan, &call->report);
    if (status == NRM_OK) {
        status = nrm_plan_normals(plan, call->positions, call->output.normals, &call->report);
    }
    nrm_plan_destroy(plan);
    return status;
}

nrm_status call_execute(test_call *call) {
    /* So that a field which the library leaves alone shows. */
    memset(&call->report, 0x55, sizeof call->report);
    if (call->path == PATH_WORKSPACE) {
        call->status = execute_with_workspace(call);
    } else if (call->path == PATH_PLAN) {
        call->status = execute_with_plan(call);
    } else if (call->path == PATH_FACES) {
        call->status = nrm_face_normals(&call->mesh, call->positions, call->output, &call->options,
                                        &call->report);
    } else {
        call->status = nrm_normals(&call->mesh, call->positions, call->output.normals,
                                   &call->options, &call->report);
    }
    return call->status;
}

/* If `array` lies in `buffer`, copies its results to the same places in `copy`. */
static void copy_results(const test_call *call, const buffer *buffer, char *copy, const void *array,
                         size_t stride) {
    size_t offset = (uintptr_t)array - (uintptr_t)buffer->bytes;
    if (offset >= buffer->size) {
        return;
    }
    nrm_format format = call->output.normals.format;
    for (size_t i = 0; i < call->result_count; i++, offset += stride) {
        if (format == NRM_FORMAT_F64) {
            memcpy(copy + offset, buffer->bytes + offset, sizeof(double));
        } else {
            memcpy(copy + offset, buffer->bytes + offset, sizeof(float));
        }
    }
}

bool call_execute_watched(test_call *call) {
    size_t count = call->buffer_count;
    char *before[MOST_BUFFERS];
    for (size_t i = 0; i < count; i++) {
        const buffer *buffer = &call->buffers[i];
        before[i] = memcpy(resize_array(NULL, buffer->size, 1), buffer->bytes, buffer->size);
    }
    call_execute(call);
    nrm_output normals = call->output.normals;
    void *results[] = {normals.x, normals.y, normals.z, call->output.areas,
                       call->output.plane_offsets};
    bool intact = true;
    for (size_t i = 0; i < count; i++) {
        const buffer *buffer = &call->buffers[i];
        for (size_t k = 0; call->status == NRM_OK && k < 5; k++) {
            copy_results(call, buffer, before[i], results[k],
                         k < 3 ? normals.stride : number_size(normals.format));
        }
        intact = intact && memcmp(before[i], buffer->bytes, buffer->size) == 0;
        free(before[i]);
    }
    return intact;
}

static double *read_numbers(const void *array, size_t count, nrm_format format) {
    if (!array) {
        return NULL;
    }
    double *numbers = resize_array(NULL, count, sizeof *numbers);
    for (size_t i = 0; i < count; i++) {
        numbers[i] = load_number(array, i * number_size(format), format);
    }
    return numbers;
}

outcome call_finish(test_call *call) {
    nrm_output view = call->output.normals;
    size_t count = call->status == NRM_OK ? call->result_count : 0;
    outcome outcome = {call->status,
                       call->report,
                       count,
                       resize_array(NULL, count, sizeof(point)),
                       read_numbers(call->output.areas, count, view.format),
                       read_numbers(call->output.plane_offsets, count, view.format)};
    for (size_t i = 0; i < count; i++) {
        outcome.normals[i] = (point){{load_number(view.x, i * view.stride, view.format),
                                      load_number(view.y, i * view.stride, view.format),
                                      load_number(view.z, i * view.stride, view.format)}};
    }
    call_destroy(call);
    return outcome;
}

void call_destroy(test_call *call) {
    while (call->buffer_count) {
        buffer_destroy(&call->buffers[--call->buffer_count]);
    }
}

void outcome_destroy(outcome *outcome) {
    free(outcome->normals);
    free(outcome->areas);
    free(outcome->plane_offsets);
    *outcome = (struct outcome){0};
}

static bool same_bits(const void *a, const void *b, size_t size) {
    return a && b ? memcmp(a, b, size) == 0 : a == b;
}

bool outcomes_identical(const outcome *a, const outcome *b) {
    return a->count == b->count && a->report.undefined == b->report.undefined &&
           same_bits(a->normals, b->normals, a->count * sizeof(point)) &&
           same_bits(a->areas, b->areas, a->count * sizeof(double)) &&
           same_bits(a->plane_offsets, b->plane_offsets, a->count * sizeof(double));
}
