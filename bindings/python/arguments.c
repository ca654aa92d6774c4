/* Python's arrays and tuples as the library's structures, and its statuses as exceptions. */
#include "arguments.h"

static nrm_format format_of(const Py_buffer *buffer) {
    return buffer->itemsize == sizeof(double) ? NRM_FORMAT_F64 : NRM_FORMAT_F32;
}

static int to_block(PyObject *array, int flags, nrm_sums *block) {
    Py_buffer buffer = {0};
    if (array != Py_None && PyObject_GetBuffer(array, &buffer, flags) < 0) {
        return 0;
    }
    *block = (nrm_sums){buffer.buf, format_of(&buffer)};
    PyBuffer_Release(&buffer);
    return 1;
}

int to_dense_input(PyObject *array, void *sums) {
    return to_block(array, PyBUF_CONTIG_RO, sums);
}

int to_dense_output(PyObject *array, void *sums) {
    return to_block(array, PyBUF_CONTIG, sums);
}

int to_pointer(PyObject *array, void *pointer) {
    nrm_sums found = {0};
    int done = to_dense_input(array, &found);
    memcpy(pointer, &found.values, sizeof found.values);
    return done;
}

/* Rows of two, three or four reals. */
static int to_columns(PyObject *array, int flags, nrm_tangent_output *view) {
    *view = (nrm_tangent_output){0};
    if (array == Py_None) {
        return 1;
    }
    Py_buffer buffer;
    if (PyObject_GetBuffer(array, &buffer, flags) < 0) {
        return 0;
    }
    char *first = buffer.buf;
    Py_ssize_t columns = buffer.shape[1];
    Py_ssize_t step = buffer.strides[1];
    view->directions = (nrm_output){
        .x = first,
        .y = first + step,
        .z = first + (columns > 2 ? 2 : 1) * step,
        /* NumPy gives a lone row any stride at all. */
        .stride = (size_t)(buffer.shape[0] > 1 ? buffer.strides[0] : columns * buffer.itemsize),
        .format = format_of(&buffer)};
    view->signs = columns > 3 ? first + 3 * step : NULL;
    PyBuffer_Release(&buffer);
    return 1;
}

int to_input(PyObject *array, void *input) {
    nrm_tangent_output view;
    int done = to_columns(array, PyBUF_STRIDES, &view);
    nrm_output found = view.directions;
    *(nrm_input *)input = (nrm_input){found.x, found.y, found.z, found.stride, found.format};
    return done;
}

int to_tangent_output(PyObject *array, void *output) {
    return to_columns(array, PyBUF_STRIDES | PyBUF_WRITABLE, output);
}

int to_output(PyObject *array, void *output) {
    nrm_tangent_output view;
    int done = to_tangent_output(array, &view);
    *(nrm_output *)output = view.directions;
    return done;
}

static nrm_index_type index_type(int size) {
    return size == 8 ? NRM_INDEX_U64 : size == 2 ? NRM_INDEX_U16 : NRM_INDEX_U32;
}

int to_mesh(PyObject *tuple, void *mesh) {
    python_mesh *whole = mesh;
    nrm_mesh *made = &whole->mesh;
    *made = (nrm_mesh){0};
    int index_size;
    int offset_size;
    int is_signed;
    if (!PyArg_ParseTuple(tuple, "O&ipO&innnnO&O&", to_pointer, &made->indices, &index_size,
                          &is_signed, to_pointer, &made->face_offsets, &offset_size,
                          &made->face_count, &made->face_size, &made->vertex_count,
                          &made->position_count, to_pointer, &made->position_indices, to_pointer,
                          &made->normal_groups)) {
        return 0;
    }
    made->index_type = index_type(index_size);
    made->offset_type = index_type(offset_size);
    whole->signed_bits = is_signed ? 8 * index_size : 0;
    return 1;
}

int to_options(PyObject *tuple, void *options) {
    nrm_options *made = options;
    *made = (nrm_options){0};
    int weight;
    int normalize;
    int clockwise;
    int v_down;
    int skip_unused;
    if (!PyArg_ParseTuple(tuple, "ippppiddd", &weight, &normalize, &clockwise, &v_down,
                          &skip_unused, &made->threads, &made->fallback[0], &made->fallback[1],
                          &made->fallback[2])) {
        return 0;
    }
    made->weight = (nrm_weight)weight;
    made->unnormalized = !normalize;
    made->clockwise = clockwise;
    made->v_down = v_down;
    made->skip_unused = skip_unused;
    return 1;
}

int to_sharing(PyObject *tuple, void *sharing) {
    nrm_sharing *made = sharing;
    *made = (nrm_sharing){0};
    int shading;
    int weld;
    int per_corner;
    if (!PyArg_ParseTuple(tuple, "idO&O&npdpO&", &shading, &made->crease_angle, to_pointer,
                          &made->smoothing_groups, to_pointer, &made->sharp_edges,
                          &made->sharp_edge_count, &weld, &made->welding.tolerance, &per_corner,
                          to_input, &made->stored_normals.values)) {
        return 0;
    }
    made->shading = (nrm_shading)shading;
    made->weld = weld;
    made->per_corner = per_corner;
    return 1;
}

int to_tangent_source(PyObject *tuple, void *source) {
    nrm_tangent_source *made = source;
    *made = (nrm_tangent_source){0};
    int normals_per_corner;
    int uvs_per_corner;
    if (!PyArg_ParseTuple(tuple, "O&O&O&pp", to_input, &made->positions, to_input, &made->normals,
                          to_input, &made->uvs, &normals_per_corner, &uvs_per_corner)) {
        return 0;
    }
    made->normals_per_corner = normals_per_corner;
    made->uvs_per_corner = uvs_per_corner;
    return 1;
}

int to_heightfield(PyObject *tuple, void *field) {
    nrm_heightfield *made = field;
    *made = (nrm_heightfield){0};
    PyObject *heights;
    int format;
    int method;
    int y_up;
    int wrap[2];
    int shared_edges;
    Py_buffer buffer;
    if (!PyArg_ParseTuple(tuple, "Oiidddpppp", &heights, &format, &method, &made->cell[0],
                          &made->cell[1], &made->height_scale, &y_up, &wrap[0], &wrap[1],
                          &shared_edges) ||
        PyObject_GetBuffer(heights, &buffer, PyBUF_STRIDES) < 0) {
        return 0;
    }
    made->grid = (nrm_height_grid){.heights = buffer.buf,
                                   .columns = (size_t)buffer.shape[1],
                                   .rows = (size_t)buffer.shape[0],
                                   .row_stride = buffer.shape[0] > 1 ? buffer.strides[0] : 0};
    PyBuffer_Release(&buffer);
    made->format = (nrm_height_format)format;
    made->method = (nrm_slope_method)method;
    made->y_up = y_up;
    made->wrap[0] = wrap[0];
    made->wrap[1] = wrap[1];
    made->shared_edges = shared_edges;
    return 1;
}

static PyObject *index_error(const nrm_report *report, const python_mesh *mesh) {
    int bits = mesh->signed_bits;
    bool negative = bits && report->value >> (bits - 1);
    unsigned long long size = negative ? -report->value & UINT64_MAX >> (64 - bits) : report->value;
    return PyErr_Format(PyExc_IndexError, "face %zu names vertex %s%llu, but %s %zu vertices",
                        report->face, negative ? "-" : "", size,
                        negative ? "indices cannot be negative; there are" : "there are only",
                        mesh->mesh.vertex_count);
}

PyObject *outcome(nrm_status status, const nrm_report *report, const python_mesh *mesh) {
    if (status == NRM_OK) {
        Py_RETURN_NONE;
    }
    if (status == NRM_ERROR_MEMORY) {
        return PyErr_NoMemory();
    }
    if (status == NRM_ERROR_INDEX && mesh) {
        return index_error(report, mesh);
    }
    const char *cause = report->cause ? report->cause : nrm_status_text(status);
    return status == NRM_ERROR_FACE
               ? PyErr_Format(PyExc_ValueError, "face %zu: %s", report->face, cause)
               : PyErr_Format(PyExc_ValueError, "%s", cause);
}
