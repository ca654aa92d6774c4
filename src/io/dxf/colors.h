/* The colours of entities and layers. */
#ifndef NORMALIS_IO_DXF_COLORS_H
#define NORMALIS_IO_DXF_COLORS_H

#include "tags.h"

/* One of these, or DXF_RGB plus 0xRRGGBB. Index 7, the default, is white on a dark screen and
 * black on paper, and so is no colour. */
typedef uint32_t dxf_color;
enum { DXF_BY_LAYER, DXF_BY_BLOCK, DXF_NO_COLOR, DXF_RGB = 1 << 24 };

enum { DXF_TRUE_COLOR = 420 };

/* A record's two colour fields, of which the true colour wins. Zeroed, it is DXF_BY_LAYER. */
typedef struct dxf_color_fields {
    dxf_color indexed, exact;
    bool is_off; /* for a layer */
} dxf_color_fields;

/* Takes the tag if it is one of them, or a transparency. */
bool nrm_dxf_take_color(dxf_tags *tags, dxf_color_fields *fields);

static inline dxf_color stated_color(dxf_color_fields fields) {
    return fields.exact ? fields.exact : fields.indexed;
}

/* DXF_BY_LAYER for a face without one. */
dxf_color nrm_dxf_color_of(const nrm_model *model, size_t face);

/* Gives the colour, if it is one, to `count` of the source's faces. */
bool nrm_dxf_paint(reader *in, dxf_color color, size_t first_face, size_t count);

#endif
