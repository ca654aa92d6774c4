/* Errors, warnings and other lines for the user. */
#ifndef NORMALIS_CLI_MESSAGES_H
#define NORMALIS_CLI_MESSAGES_H

#include <normalis/normalis.h>

#include <stdio.h>

enum { EXIT_USAGE = 2, EXIT_FAULTS = 3 };

/* Prints one line, in which no control character survives. */
__attribute__((format(printf, 2, 3))) void print_line(FILE *stream, const char *format, ...);

/* Prints one line on standard error, and returns `status`. */
__attribute__((format(printf, 2, 3))) int complain(int status, const char *format, ...);

/* Reports why a call of the core library failed on the mesh called `name`. */
int complain_of_status(const char *name, nrm_status status, const nrm_report *report);

/* Warnings wait until the command has succeeded, so that a failure is one line. */
void hold_warning(void *context, const char *message);
__attribute__((format(printf, 1, 2))) void warn(const char *format, ...);
void print_warnings(void);

#endif
