/* The material libraries of an OBJ file. */
#ifndef NORMALIS_IO_MTL_H
#define NORMALIS_IO_MTL_H

#include "source.h"

/* Once the OBJ is read, and if the options ask: gives the source the materials that its runs name.
 * What cannot be read gets a warning, and only a lack of memory is an error. */
bool nrm_read_mtl(reader *in);

/* Whether one of those materials names a normal map. It reads no image, and warns of nothing. */
bool nrm_mtl_has_normal_map(reader *in);

#endif
