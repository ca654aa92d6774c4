/* glTF 2.0 and GLB: what the table of formats needs of them. */
#ifndef NORMALIS_IO_GLTF_H
#define NORMALIS_IO_GLTF_H

#include "../formats.h"

bool nrm_gltf_recognises(span bytes);
bool nrm_glb_recognises(span bytes);

bool nrm_gltf_read(reader *in);

/* It is a GLB unless the writer's encoding is ASCII. */
void nrm_gltf_write(writer *out, const nrm_model *model);

#endif
