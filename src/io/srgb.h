/* A model's colours are sRGB, and glTF's are linear. */
#ifndef NORMALIS_IO_SRGB_H
#define NORMALIS_IO_SRGB_H

#include <normalis/io.h>

/* These convert `count` RGBA colours, in place or not. Alpha and NaN stay as they are. */
void nrm_colors_to_linear(const double *from, double *to, size_t count);
void nrm_colors_to_srgb(const double *from, double *to, size_t count);

#endif
