/* One line of progress on standard error, shown only on a terminal, and only once a job is long. */
#ifndef NORMALIS_CLI_PROGRESS_H
#define NORMALIS_CLI_PROGRESS_H

/* Serves as nrm_io_options.progress. */
void show_progress(void *context, const char *stage, double done);

/* Call it before printing anything. */
void clear_progress(void);

/* Starts the delay before anything is shown. */
void start_progress(void);

/* Names a stage that cannot tell how far it is, so that the line is not blank meanwhile. */
void show_stage(const char *stage);

#endif
