/* A primitive made from a model's triangles. */
#ifndef NORMALIS_IO_GLTF_PRIMITIVE_H
#define NORMALIS_IO_GLTF_PRIMITIVE_H

#include "builder.h"
#include "vertices.h"

/* Parts the vertices, which have just been taken, and sets the primitive's indices and attributes.
 * Positions are stored from `origin`. With a texture there are always texture coordinates.
 * The colours are linear. */
void nrm_gltf_fill_primitive(gltf_builder *builder, json_t *primitive, gltf_vertices *vertices,
                             const nrm_attribute *colors, nrm_vector origin, bool textured);

#endif
