/* Wavefront OBJ: what its reader and its writers share. */
#ifndef NORMALIS_IO_OBJ_H
#define NORMALIS_IO_OBJ_H

#include "formats.h"

typedef enum obj_kind {
    OBJ_EMPTY,
    OBJ_VERTEX,
    OBJ_UV,
    OBJ_NORMAL,
    OBJ_FACE,
    OBJ_OBJECT,
    OBJ_GROUP,
    OBJ_MATERIAL,
    OBJ_SMOOTHING,
    OBJ_ELEMENT, /* not a face, but it too lists v/vt/vn */
    OBJ_OTHER
} obj_kind;

typedef struct obj_layout {
    const char *normals_place; /* the line after the last v, vt or vn that precedes every face */
    bool has_lines;            /* some "f" has one or two corners, and is no part of the surface */
    char path[];               /* of the file, from whose folder its libraries are named */
} obj_layout;

obj_kind nrm_obj_kind(span keyword);

bool nrm_obj_read(reader *in);
void nrm_obj_write(writer *out, const nrm_model *model);
void nrm_obj_rewrite(writer *out, const nrm_model *model);

#endif
