/* Doubles from decimal text, and back. The thread must be in the C locale.
 *
 * Numbers of ordinary size are converted in integers, exactly, to just what strtod and printf give.
 * Those two would take most of a command's time, and get only the rest. */
#ifndef NORMALIS_IO_DECIMAL_H
#define NORMALIS_IO_DECIMAL_H

#include "text.h"

enum { DECIMAL_SIZE = 48 };

/* Takes an ordinary number such as -1.5e3, and returns where it ends. NULL if there is none, which
 * leaves it to nrm_parse_decimal. Sets *point if the number has one. */
const char *nrm_scan_decimal(const char *at, double *value, bool *point);

/* Takes a whole word, with a decimal point or comma. A number too large fails with ERANGE. */
bool nrm_parse_decimal(span word, double *value);

/* These return the end of what they print, and may write on any of DECIMAL_SIZE bytes. A double is
 * printed as by
 * "%.*g", with up to 17 digits. */
char *nrm_print_decimal(char *text, double value, int digits);
char *nrm_print_integer(char *text, uint64_t value);

#endif
