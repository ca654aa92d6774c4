/* What a drawing of AutoCAD 2010 must have round its entities. */
#ifndef NORMALIS_IO_DXF_SKELETON_H
#define NORMALIS_IO_DXF_SKELETON_H

#include "layers.h"
#include "src/support/vector.h"
#include "tag_output.h"

/* Every record has a handle, by which others name it as their owner. */
typedef struct dxf_document {
    dxf_writer dxf;
    uint64_t next_handle;
} dxf_document;

/* A drawing has z up, so a model whose file had y up is turned. */
nrm_vector nrm_dxf_position(const nrm_model *model, size_t vertex);

/* Writes all that precedes the entities, which may then take up to `entity_count` handles. */
dxf_document nrm_dxf_open_document(writer *out, const nrm_model *model, const dxf_layers *layers,
                                   uint64_t entity_count);
void nrm_dxf_close_document(const dxf_document *document);

/* Starts an entity whose owner is 0, for the model space, or a handle that this has returned. */
uint64_t nrm_dxf_start_entity(dxf_document *document, const char *type, uint64_t owner,
                              const char *layer);

/* Writes constant tags, given as in "100 AcDbPolyFaceMesh|66 1". */
void nrm_dxf_put_tags(const dxf_writer *dxf, const char *tags);

#endif
