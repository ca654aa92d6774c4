/* One line of progress on standard error, shown only on a terminal, and only once a job is long. */
#ifndef NORMALIS_CLI_PROGRESS_H
#define NORMALIS_CLI_PROGRESS_H

/* Serves as nrm_io_options.progress. */
void show_progress(void *context, const char *stage, double done);

/* Call it before printing anything. */
void clear_progress(void);

#endif
