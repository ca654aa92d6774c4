/* Converters for PyArg_ParseTuple's "O&", and exceptions from statuses.
 *
 * normalis/_arrays.py has checked every shape and type. A view borrows from an array in the call's
 * arguments, which keep it alive; None gives an absent view. A view outlasts the buffer that it was
 * read from, which is sound only because a NumPy array owns its memory apart from any export. */
#ifndef NORMALIS_PYTHON_ARGUMENTS_H
#define NORMALIS_PYTHON_ARGUMENTS_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <normalis/solver.h>
#include <normalis/tangents.h>
#include <normalis/terrain.h>

/* A mesh, and what an error's message needs besides. */
typedef struct python_mesh {
    nrm_mesh mesh;
    int signed_bits; /* of the indices, or 0 if they are unsigned */
} python_mesh;

int to_pointer(PyObject *array, void *pointer);
int to_input(PyObject *array, void *input);
int to_output(PyObject *array, void *output);
int to_tangent_output(PyObject *array, void *output);
/* Any array without gaps, as nrm_sums. */
int to_dense_input(PyObject *array, void *sums);
int to_dense_output(PyObject *array, void *sums);
int to_mesh(PyObject *tuple, void *mesh);
int to_options(PyObject *tuple, void *options);
int to_sharing(PyObject *tuple, void *sharing);
int to_tangent_source(PyObject *tuple, void *source);
int to_heightfield(PyObject *tuple, void *field);

/* None, or NULL with the exception that the status stands for. `mesh` is optional. */
PyObject *outcome(nrm_status status, const nrm_report *report, const python_mesh *mesh);

#endif
