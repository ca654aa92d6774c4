/* Input through the Open Asset Import Library, for formats that have no reader of their own. */
#ifndef NORMALIS_IO_ASSIMP_H
#define NORMALIS_IO_ASSIMP_H

#include "../source.h"

bool nrm_assimp_takes_extension(const char *extension);
bool nrm_assimp_recognises(span bytes);
bool nrm_assimp_read(reader *in);

static inline bool nrm_is_glb_1(span bytes) {
    return span_size(bytes) >= 8 && memcmp(bytes.begin, "glTF\1\0\0\0", 8) == 0;
}

#endif
