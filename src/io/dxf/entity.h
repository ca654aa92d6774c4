/* One entity while it is read: the fields that all have, and the steps that all meshes take. */
#ifndef NORMALIS_IO_DXF_ENTITY_H
#define NORMALIS_IO_DXF_ENTITY_H

#include "drawing.h"

typedef struct dxf_entity {
    dxf_drawing *drawing;
    const char *place;
    span layer;
    dxf_color_fields colors;
    const char *absence; /* why it is no part of the model, or NULL */
} dxf_entity;

/* Moves to the next field that is particular to the entity's type. False on the next record. */
bool nrm_dxf_next_own(dxf_entity *entity);

void nrm_dxf_skip(dxf_drawing *drawing, const char *kind);

/* Whether the entity is part of the model. If not, it is tallied and its fields are passed over. */
bool nrm_dxf_is_present(dxf_entity *entity);

/* Adds a vertex that is never welded. */
void nrm_dxf_add_vertex(dxf_drawing *drawing, const char *place, const double point[3]);

/* Makes a face of the corners from `first_corner` on, less those that repeat their neighbours. */
void nrm_dxf_end_face(dxf_drawing *drawing, const char *place, size_t first_corner);

/* Adds the faces from `first_face` on to the last block, with the entity's layer and colour. */
static inline void add_faces_of(const dxf_entity *entity, size_t first_face) {
    nrm_dxf_add_faces(entity->drawing, nrm_dxf_find_layer(entity->drawing, entity->layer),
                      stated_color(entity->colors), first_face);
}

void nrm_dxf_read_polyline(dxf_entity *entity);
void nrm_dxf_read_mesh(dxf_entity *entity);

#endif
