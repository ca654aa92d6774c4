/* A drawing while it is read. Every mesh first goes into the source's arrays as it is stored; the
 * blocks are then expanded from there. */
#ifndef NORMALIS_IO_DXF_DRAWING_H
#define NORMALIS_IO_DXF_DRAWING_H

#include "../instancing.h"
#include "code_pages.h"
#include "colors.h"
#include "dxf.h"

/* Consecutive faces of one layer and colour or, if there are none, the INSERT numbered
 * `faces.first`. */
typedef struct dxf_item {
    dxf_name *layer; /* NULL is layer 0 */
    dxf_color color;
    dxf_faces faces;
} dxf_item;

typedef struct dxf_insert {
    const char *place;
    dxf_name *block; /* its number is the block's, from 1, once that is defined */
    double point[3], scale[3], degrees, extrusion[3];
    double spacing[2]; /* of columns and rows */
    int64_t counts[2];
} dxf_insert;

/* Consecutive entities of one kind that give no faces. */
typedef struct dxf_tally {
    dxf_name *kind;
    size_t count;
} dxf_tally;

typedef struct dxf_range {
    size_t first, end;
} dxf_range;

/* A block, or the ENTITIES section. */
typedef struct dxf_block {
    dxf_range items, tallies, vertices;
    double base[3];
    bool model_space, external;
    enum { DXF_UNSEEN, DXF_MEASURING, DXF_MEASURED } state;
    expansion size; /* its own meshes, and once it is measured those that it inserts too */
    int depth;      /* of the nesting inside it */
} dxf_block;

typedef struct dxf_drawing {
    reader *in;
    dxf_layout *layout;
    dxf_tags tags;
    dxf_code_page code_page;
    dxf_names layers, block_names, kinds;
    dxf_name layer_zero; /* it has no text */
    span last_spelling;  /* of a layer, and which that was */
    dxf_name *last_layer;
    bool has_blocks_section;
    array blocks, items, inserts, tallies;
    array kinds_met; /* dxf_name *: those of the tallies in use, whose numbers are their totals */
    array parts;     /* uint32_t for each vertex: only those of one part may be welded */
    uint32_t part_count;
    size_t unwelded;  /* the last so many vertices, which are also the last corners, are 3DFACEs' */
    bool has_3dfaces; /* in the last block */
} dxf_drawing;

static inline dxf_block *block_at(const dxf_drawing *drawing, size_t index) {
    return (dxf_block *)drawing->blocks.items + index;
}

static inline dxf_block *last_block(const dxf_drawing *drawing) {
    return block_at(drawing, drawing->blocks.count - 1);
}

static inline dxf_name *layer_or_zero(dxf_drawing *drawing, dxf_name *layer) {
    return layer ? layer : &drawing->layer_zero;
}

static inline const dxf_insert *insert_of(const dxf_drawing *drawing, const dxf_item *item) {
    return item->faces.count ? NULL : (dxf_insert *)drawing->inserts.items + item->faces.first;
}

/* ---- drawing.c. Here and below, a failure is reported, and tags_ok then tells of it. ---- */

/* The name that `bytes` spell, or NULL after a failure. */
dxf_name *nrm_dxf_find(dxf_drawing *drawing, dxf_names *names, span bytes);
dxf_name *nrm_dxf_find_layer(dxf_drawing *drawing, span bytes);

/* These add to the last block. Faces are those from `first_face` on. */
void nrm_dxf_add_faces(dxf_drawing *drawing, dxf_name *layer, dxf_color color, size_t first_face);
void nrm_dxf_tally(dxf_drawing *drawing, span kind);

/* ---- entities.c ---- */

/* Reads the entity whose first tag is the current one, and stops on the next record's. */
void nrm_dxf_read_entity(dxf_drawing *drawing);

/* ---- measure.c ---- */

/* Finds what the model space's INSERTs add, and refuses cycles and whatever is past a limit.
 * INSERTs that give no faces are removed from their blocks. */
bool nrm_dxf_measure(dxf_drawing *drawing, expansion *size);

/* ---- skipped.c ---- */

bool nrm_dxf_count_skipped(dxf_drawing *drawing, dxf_tally tally);

/* Warns of what was counted, or refuses the drawing if that is all it has. */
bool nrm_dxf_report_skipped(dxf_drawing *drawing);

/* ---- expand.c ---- */

/* Replaces the stored meshes in the source by those of the model space. */
bool nrm_dxf_expand(dxf_drawing *drawing, expansion inserted);

#endif
