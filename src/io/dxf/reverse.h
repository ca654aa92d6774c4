/* Turning a stored face over, and leaving all else in its entity as it is. */
#ifndef NORMALIS_IO_DXF_REVERSE_H
#define NORMALIS_IO_DXF_REVERSE_H

#include "tag_output.h"

/* `tags` stands on one of a layout's places. This writes what begins there, reversed, and stops on
 * the first tag that it has not written. */
void nrm_dxf_put_reversed(const dxf_writer *dxf, dxf_tags *tags);

#endif
