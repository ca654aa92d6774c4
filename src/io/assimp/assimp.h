/* Input through the Open Asset Import Library, for formats that have no reader of their own. */
#ifndef NORMALIS_IO_ASSIMP_H
#define NORMALIS_IO_ASSIMP_H

#include "../source.h"

bool nrm_assimp_takes_extension(const char *extension);
bool nrm_assimp_recognises(span bytes);
bool nrm_assimp_read(reader *in);

#endif
