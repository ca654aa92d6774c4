/* An opened glTF as a model. */
#ifndef NORMALIS_IO_GLTF_SCENE_H
#define NORMALIS_IO_GLTF_SCENE_H

#include "document.h"

/* Fills the arrays of the document's source with its scene, for nrm_finish_source. */
bool nrm_gltf_read_scene(gltf_document *document);

#endif
