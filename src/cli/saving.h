/* What surrounds the writing of a command's files. */
#ifndef NORMALIS_CLI_SAVING_H
#define NORMALIS_CLI_SAVING_H

#include "cli.h"

/* Between these two an interruption cancels any write that has file_options(), and takes effect
 * once the writer has removed its temporary file. The second complains of an error, and returns the
 * exit status. */
void begin_saving(void);
int end_saving(nrm_io_status status, const nrm_io_error *error);

/* Takes begin_saving back, while no file is being written. */
void pause_saving(void);

bool interrupted(void *context);

/* Whether both paths name one regular file. `a` may be NULL. */
bool same_file(const char *a, const char *b);

/* Where a summary can go without ending up inside the output. Ask before writing. */
FILE *summary_stream(const char *output);

#endif
