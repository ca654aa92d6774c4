/* normalis._core: each function makes one call of the library, without the GIL. */
#include "arguments.h"

#include <normalis/derivatives.h>
#ifdef _OPENMP
#include <omp.h>
#endif

/* What most calls take first, and what all give back. */
typedef struct call {
    python_mesh faces;
    nrm_options options;
    nrm_report report;
    nrm_status status;
} call;

/* Parses a mesh and options, and then what `format` describes. */
#define PARSE(call, arguments, format, ...)                                                        \
    PyArg_ParseTuple(arguments, "O&O&" format, to_mesh, &(call).faces, to_options,                 \
                     &(call).options, __VA_ARGS__)

#define RUN(call, expression)                                                                      \
    do {                                                                                           \
        PyThreadState *thread = PyEval_SaveThread();                                               \
        (call).status = (expression);                                                              \
        PyEval_RestoreThread(thread);                                                              \
    } while (0)

static PyObject *end(const call *done) {
    return outcome(done->status, &done->report, &done->faces);
}

/* ---- Meshes that are used once ---- */

static PyObject *normals(PyObject *Py_UNUSED(module), PyObject *arguments) {
    call now;
    nrm_input positions;
    nrm_output out;
    if (!PARSE(now, arguments, "O&O&", to_input, &positions, to_output, &out)) {
        return NULL;
    }
    RUN(now, nrm_normals(&now.faces.mesh, positions, out, &now.options, &now.report));
    return end(&now);
}

static PyObject *face_normals(PyObject *Py_UNUSED(module), PyObject *arguments) {
    call now;
    nrm_input positions;
    nrm_face_output out = {0};
    if (!PARSE(now, arguments, "O&O&", to_input, &positions, to_output, &out.normals)) {
        return NULL;
    }
    RUN(now, nrm_face_normals(&now.faces.mesh, positions, out, &now.options, &now.report));
    return end(&now);
}

static PyObject *derivative(PyObject *Py_UNUSED(module), PyObject *arguments) {
    call now;
    int of_faces;
    int reverse;
    nrm_input positions;
    nrm_input vectors;
    nrm_output out;
    if (!PARSE(now, arguments, "ppO&O&O&", &of_faces, &reverse, to_input, &positions, to_input,
               &vectors, to_output, &out)) {
        return NULL;
    }
    RUN(now, (of_faces ? (reverse ? nrm_face_normals_vjp : nrm_face_normals_jvp)
                       : (reverse ? nrm_normals_vjp : nrm_normals_jvp))(
                 &now.faces.mesh, positions, vectors, out, &now.options, &now.report));
    return end(&now);
}

static PyObject *tangents(PyObject *Py_UNUSED(module), PyObject *arguments) {
    call now;
    nrm_tangent_source source;
    nrm_tangent_output out;
    if (!PARSE(now, arguments, "O&O&", to_tangent_source, &source, to_tangent_output, &out)) {
        return NULL;
    }
    RUN(now, nrm_tangents(&now.faces.mesh, &source, out, &now.options, &now.report));
    return end(&now);
}

static PyObject *heightfield(PyObject *Py_UNUSED(module), PyObject *arguments) {
    call now;
    nrm_heightfield field;
    nrm_output out;
    if (!PyArg_ParseTuple(arguments, "O&O&O&", to_heightfield, &field, to_options, &now.options,
                          to_output, &out)) {
        return NULL;
    }
    RUN(now, nrm_heightfield_normals(&field, out, &now.options, &now.report));
    return outcome(now.status, &now.report, NULL);
}

/* ---- Solvers ---- */

static PyObject *accumulate(PyObject *Py_UNUSED(module), PyObject *arguments) {
    call now;
    nrm_input positions;
    nrm_sums sums;
    if (!PARSE(now, arguments, "O&O&", to_input, &positions, to_dense_output, &sums)) {
        return NULL;
    }
    RUN(now, nrm_accumulate(&now.faces.mesh, positions, sums, &now.options, &now.report));
    return end(&now);
}

static PyObject *finish(PyObject *Py_UNUSED(module), PyObject *arguments) {
    call now;
    nrm_sums sums;
    size_t count;
    nrm_list only = {0};
    nrm_output out;
    if (!PyArg_ParseTuple(arguments, "O&O&nO&nO&", to_options, &now.options, to_dense_input, &sums,
                          &count, to_pointer, &only.numbers, &only.count, to_output, &out)) {
        return NULL;
    }
    RUN(now, nrm_finish(sums, count, only.numbers ? &only : NULL, out, &now.options, &now.report));
    if (now.status == NRM_ERROR_INDEX) {
        return PyErr_Format(PyExc_IndexError, "only names vertex %llu, but there are %zu vertices",
                            (unsigned long long)now.report.value, count);
    }
    return outcome(now.status, &now.report, NULL);
}

static PyObject *used_vertices(PyObject *Py_UNUSED(module), PyObject *arguments) {
    call now;
    nrm_sums room;
    size_t count;
    if (!PARSE(now, arguments, "O&", to_dense_output, &room)) {
        return NULL;
    }
    RUN(now, nrm_used_vertices(&now.faces.mesh, room.values, &count, &now.options, &now.report));
    return now.status == NRM_OK ? PyLong_FromSize_t(count) : end(&now);
}

static PyObject *nodal_areas(PyObject *Py_UNUSED(module), PyObject *arguments) {
    call now;
    nrm_input positions;
    nrm_sums areas;
    if (!PARSE(now, arguments, "O&O&", to_input, &positions, to_dense_output, &areas)) {
        return NULL;
    }
    RUN(now, nrm_nodal_areas(&now.faces.mesh, positions, areas.values, areas.format, &now.options,
                             &now.report));
    return end(&now);
}

/* ---- Splits ---- */

/* Destroys the split, and gives its indices, sources, position indices and normal groups as bytes,
 * or None where it has none. */
static PyObject *export_split(const call *done, nrm_split *split, Py_ssize_t corner_count) {
    if (done->status != NRM_OK) {
        return end(done);
    }
    const nrm_mesh *mesh = &split->mesh;
    Py_ssize_t size = (Py_ssize_t)(mesh->vertex_count * sizeof(uint32_t));
    PyObject *arrays = Py_BuildValue("y#y#y#y#", mesh->indices,
                                     corner_count * (Py_ssize_t)sizeof(uint32_t), split->sources,
                                     size, mesh->position_indices, size, mesh->normal_groups, size);
    nrm_split_destroy(split);
    return arrays;
}

static PyObject *split(PyObject *Py_UNUSED(module), PyObject *arguments) {
    call now;
    Py_ssize_t corner_count;
    nrm_sharing sharing;
    nrm_split *made;
    if (!PARSE(now, arguments, "nO&O&", &corner_count, to_input, &now.faces.mesh.rest, to_sharing,
               &sharing)) {
        return NULL;
    }
    RUN(now, nrm_split_create(&now.faces.mesh, &sharing, &now.options, &made, &now.report));
    return export_split(&now, made, corner_count);
}

static PyObject *split_tangents(PyObject *Py_UNUSED(module), PyObject *arguments) {
    call now;
    Py_ssize_t corner_count;
    nrm_tangent_source source;
    nrm_split *made;
    if (!PARSE(now, arguments, "nO&", &corner_count, to_tangent_source, &source)) {
        return NULL;
    }
    RUN(now, nrm_split_tangents(&now.faces.mesh, &source, &now.options, &made, &now.report));
    return export_split(&now, made, corner_count);
}

/* ---- Plans ---- */

static const char plan_name[] = "normalis.Plan";

static void destroy_plan(PyObject *capsule) {
    nrm_plan_destroy(PyCapsule_GetPointer(capsule, plan_name));
}

static int to_plan(PyObject *capsule, void *plan) {
    return (*(nrm_plan **)plan = PyCapsule_GetPointer(capsule, plan_name)) != NULL;
}

static PyObject *plan_create(PyObject *Py_UNUSED(module), PyObject *arguments) {
    call now;
    nrm_mesh *mesh = &now.faces.mesh;
    nrm_plan *plan;
    if (!PARSE(now, arguments, "O&O&O&", to_input, &mesh->rest, to_input, &mesh->uvs, to_input,
               &mesh->authored_normals)) {
        return NULL;
    }
    RUN(now, nrm_plan_create(mesh, &now.options, &plan, &now.report));
    if (now.status != NRM_OK) {
        return end(&now);
    }
    PyObject *capsule = PyCapsule_New(plan, plan_name, destroy_plan);
    if (!capsule) {
        nrm_plan_destroy(plan);
    }
    return capsule;
}

static PyObject *plan_update(PyObject *Py_UNUSED(module), PyObject *arguments) {
    call now;
    nrm_plan *plan;
    nrm_frame frame = {0};
    if (!PyArg_ParseTuple(arguments, "O&O&O&O&", to_plan, &plan, to_input, &frame.positions,
                          to_output, &frame.normals, to_tangent_output, &frame.tangents)) {
        return NULL;
    }
    RUN(now, nrm_plan_update(plan, &frame, &now.report));
    return outcome(now.status, &now.report, NULL);
}

static PyObject *plan_accumulate(PyObject *Py_UNUSED(module), PyObject *arguments) {
    call now;
    nrm_plan *plan;
    nrm_input positions;
    nrm_sums sums;
    if (!PyArg_ParseTuple(arguments, "O&O&O&", to_plan, &plan, to_input, &positions,
                          to_dense_output, &sums)) {
        return NULL;
    }
    RUN(now, nrm_plan_accumulate(plan, positions, sums, &now.report));
    return outcome(now.status, &now.report, NULL);
}

/* ---- The module ---- */

/* A child inherits GNU OpenMP's record of this thread's workers but not the workers, and would wait
 * for them for ever. Dismissed before the fork, they start afresh in both processes. */
static PyObject *dismiss_workers(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(arguments)) {
#ifdef _OPENMP
    omp_pause_resource_all(omp_pause_soft);
#endif
    Py_RETURN_NONE;
}

#define FUNCTION(name)                                                                             \
    { #name, name, METH_VARARGS, NULL }

static PyMethodDef functions[] = {
    FUNCTION(normals),     FUNCTION(face_normals), FUNCTION(derivative),
    FUNCTION(tangents),    FUNCTION(split),        FUNCTION(split_tangents),
    FUNCTION(plan_create), FUNCTION(plan_update),  FUNCTION(plan_accumulate),
    FUNCTION(accumulate),  FUNCTION(finish),       FUNCTION(used_vertices),
    FUNCTION(nodal_areas), FUNCTION(heightfield),  FUNCTION(dismiss_workers),
    {NULL, NULL, 0, NULL}};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "normalis._core",
                                 .m_methods = functions};

PyMODINIT_FUNC PyInit__core(void) {
    PyObject *module = PyModule_Create(&definition);
    if (module && (PyModule_AddStringConstant(module, "version", nrm_version()) ||
                   PyModule_AddIntMacro(module, NRM_WEIGHT_AREA) ||
                   PyModule_AddIntMacro(module, NRM_WEIGHT_UNIFORM) ||
                   PyModule_AddIntMacro(module, NRM_WEIGHT_ANGLE) ||
                   PyModule_AddIntMacro(module, NRM_WEIGHT_AREA_ANGLE) ||
                   PyModule_AddIntMacro(module, NRM_WEIGHT_MAX) ||
                   PyModule_AddIntMacro(module, NRM_SHADING_SMOOTH) ||
                   PyModule_AddIntMacro(module, NRM_SHADING_CREASED) ||
                   PyModule_AddIntMacro(module, NRM_SHADING_FLAT) ||
                   PyModule_AddIntMacro(module, NRM_HEIGHT_F32) ||
                   PyModule_AddIntMacro(module, NRM_HEIGHT_F64) ||
                   PyModule_AddIntMacro(module, NRM_HEIGHT_U8) ||
                   PyModule_AddIntMacro(module, NRM_HEIGHT_U16) ||
                   PyModule_AddIntMacro(module, NRM_HEIGHT_I16) ||
                   PyModule_AddIntMacro(module, NRM_SLOPE_CENTRAL) ||
                   PyModule_AddIntMacro(module, NRM_SLOPE_HORN))) {
        Py_CLEAR(module);
    }
    return module;
}
