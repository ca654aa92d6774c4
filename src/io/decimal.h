/* Doubles from decimal text. The thread must be in the C locale. */
#ifndef NORMALIS_IO_DECIMAL_H
#define NORMALIS_IO_DECIMAL_H

#include "text.h"

/* Takes a whole word, with a decimal point or comma. A number too large fails with ERANGE. */
bool nrm_parse_decimal(span word, double *value);

#endif
