/* AutoCAD DXF: what its reader and its writers share. docs/dxf.md has the rules. */
#ifndef NORMALIS_IO_DXF_H
#define NORMALIS_IO_DXF_H

#include "../formats.h"
#include "tags.h"

#define DXF_NORMALS "vertex normals"

/* The flags of a POLYLINE, and of its VERTEX records. */
enum { DXF_CLOSED_M = 1, DXF_GRID = 16, DXF_CLOSED_N = 32, DXF_POLYFACE = 64 };
enum { DXF_FITTED_VERTEX = 8, DXF_MESH_VERTEX = 64, DXF_POLYFACE_RECORD = 128 };

/* The codes of a MESH, in their order. */
enum { DXF_SMOOTHNESS = 91, DXF_VERTEX_COUNT, DXF_LIST_SIZE, DXF_EDGE_COUNT, DXF_CREASE_COUNT };

/* Faces as the file stores them, which is once for a block however often it is inserted. */
typedef struct dxf_faces {
    uint32_t first, count;
} dxf_faces;

typedef struct dxf_layout {
    dxf_form form;
    dxf_form binary_form; /* of the file's version */
    /* const char *, for each stored face: the first tag of its 3DFACE, of its VERTEX or of its
     * entry in a MESH's list. The faces of a polygon mesh all have its POLYLINE's. */
    array places;
    array placed; /* dxf_faces: the model's faces, in their order */
} dxf_layout;

static inline const char *first_tag(const nrm_source *source) {
    return source->bytes + (source->encoding == NRM_ENCODING_ASCII ? 0 : sizeof DXF_SENTINEL);
}

bool nrm_dxf_recognises(span bytes);
bool nrm_dxf_read(reader *in);
void nrm_dxf_write(writer *out, const nrm_model *model);
void nrm_dxf_rewrite(writer *out, const nrm_model *model);

#endif
