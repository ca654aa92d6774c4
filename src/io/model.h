/* Questions that every writer asks of a model. */
#ifndef NORMALIS_IO_MODEL_H
#define NORMALIS_IO_MODEL_H

#include "output.h"
#include "src/support/affine.h"
#include "src/support/geometry.h"

static inline uint32_t vertex_at(const nrm_mesh *mesh, size_t corner) {
    return ((const uint32_t *)mesh->indices)[corner];
}

static inline nrm_vector position_at(const nrm_model *model, size_t corner) {
    return nrm_get_xyz(model->positions, vertex_at(&model->mesh, corner));
}

static inline size_t size_of_face(const nrm_mesh *mesh, size_t face) {
    return nrm_first_corner(mesh, face + 1) - nrm_first_corner(mesh, face);
}

static inline bool is_reversed(const nrm_model *model, size_t face) {
    return model->reversed && model->reversed[face];
}

/* Which of a face's corners, from 0, is written in place `i`. */
static inline size_t written_place(const nrm_model *model, size_t face, size_t i) {
    return i && is_reversed(model, face) ? size_of_face(&model->mesh, face) - i : i;
}

static inline size_t written_corner(const nrm_model *model, size_t face, size_t i) {
    return nrm_first_corner(&model->mesh, face) + written_place(model, face, i);
}

static inline bool same_smoothing(const nrm_run *a, const nrm_run *b) {
    return a->smoothing_group == b->smoothing_group && a->faceted == b->faceted;
}

static inline bool same_attribute(const nrm_attribute *a, const nrm_attribute *b) {
    return a->values == b->values && a->count == b->count && a->indices == b->indices;
}

static inline double scale_along(const nrm_texture *texture, size_t axis) {
    return texture->scale[axis] != 0 ? texture->scale[axis] : 1;
}

/* Turns a texture's offset along v into that along 1 - v, as glTF has it, or back. */
static inline double flipped_offset(double offset, double scale) {
    return 1 - scale - offset;
}

/* The linear albedo of a face that has neither a material nor a colour. White would keep light
 * bouncing for ever. */
#define BLANK_ALBEDO 0.5

/* Why a writer could not walk the model safely, or NULL. */
const char *nrm_model_fault(const nrm_model *model);

/* Refuses a model that has such a fault. */
bool nrm_check_model(io_call *call, const nrm_model *model);

static inline bool nrm_call_editor(io_call *call, const nrm_editor *editor, nrm_model *model,
                                   bool morphs) {
    return editor->edit(editor->context, model, morphs) ||
           nrm_fail(call, NRM_IO_ERROR_SYSTEM, "the edit was cancelled");
}

/* Whether the model is what its source handed out, but for normals, smoothing and `reversed`. */
bool nrm_matches_source(const nrm_model *model);

/* Room for a span for each corner of any reversed face, for the caller to free. NULL if no face is
 * reversed, or after a failure. */
span *nrm_corner_spans(io_call *call, const nrm_model *model);

/* nrm_model_triangulate, which reports its failure. */
bool nrm_triangulate(io_call *call, const nrm_model *model, nrm_triangulation *triangles);

/* calloc, for an array that will be filled. NULL only if memory has run out. */
void *nrm_large_array(size_t count, size_t size);

/* A vector of `width` numbers for each corner in turn, zero where the attribute has none, for the
 * caller to free. NULL if memory has run out. */
double *nrm_by_corner(const nrm_mesh *mesh, const nrm_attribute *attribute, size_t width);

/* MikkTSpace's tangent for each corner of a model that has normals and UVs. */
nrm_status nrm_corner_tangents(const nrm_model *model, nrm_tangent_output tangents,
                               const nrm_options *options);

/* An attribute as one vector of `width` numbers for each vertex. */
typedef struct vertex_values {
    const double *values; /* NULL if there is none, or if corners of one vertex disagree */
    double *owned;        /* for the caller to free */
} vertex_values;

/* A vertex that no corner gives a vector gets `fallback`. */
vertex_values nrm_per_vertex(io_call *call, const nrm_mesh *mesh, const nrm_attribute *attribute,
                             size_t width, const double *fallback);

/* The colours of the vertices, or else of the faces. The caller frees `indices`. */
nrm_attribute nrm_colors_of(io_call *call, const nrm_model *model);

/* What takes a model to y up and metres. `source` may be NULL, and the options overrule it. */
affine nrm_upright(const nrm_source *source, const nrm_io_options *options);

#define FACE_COLORS "face colours"

typedef struct color_needs {
    size_t channels; /* 0 without colours, 3 if all are opaque, or 4 */
    bool bytes;      /* all are 255ths, to the six digits of a usual OBJ */
} color_needs;

color_needs nrm_color_needs(const double *colors, size_t count);

/* For a format of 32-bit floats. Refuses a model of which that would collapse a face, with
 * `advice`, and counts a visible loss of precision among the losses. */
bool nrm_check_narrowing(writer *out, const nrm_model *model, const nrm_mesh *mesh,
                         const char *advice);

/* For formats without runs: counts what the model's runs say among the losses. */
void nrm_lose_runs(writer *out, const nrm_model *model);

#endif
