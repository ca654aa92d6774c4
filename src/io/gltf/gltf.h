/* glTF 2.0 and GLB: what the table of formats needs of them. */
#ifndef NORMALIS_IO_GLTF_H
#define NORMALIS_IO_GLTF_H

#include "../formats.h"

bool nrm_gltf_recognises(span bytes);
bool nrm_glb_recognises(span bytes);

bool nrm_gltf_read(reader *in);

/* It is a GLB unless the writer's encoding is ASCII. */
void nrm_gltf_write(writer *out, const nrm_model *model);

/* nrm_model_edit, from the glTF that `in` has loaded to the glTF that `output` names. */
void nrm_gltf_edit(reader *in, io_call *output, bool binary, const nrm_editor *editor);

#endif
