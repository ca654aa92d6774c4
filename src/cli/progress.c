/* The line of progress. */
#include "progress.h"
#include "cli.h"

#include <math.h>
#include <unistd.h>

static const double first_delay = 0.3, interval = 0.1; /* seconds */
static double first_due, due;
static bool shown;

void start_progress(void) {
    first_due = due = isatty(STDERR_FILENO) ? seconds_now() + first_delay : INFINITY;
}

void show_stage(const char *stage) {
    if (!shown && seconds_now() >= first_due) {
        (void)fprintf(stderr, "\r%s\033[K", stage);
        shown = true;
    }
}

void show_progress(void *context, const char *stage, double done) {
    (void)context;
    const double now = seconds_now();
    if (now >= due) {
        (void)fprintf(stderr, "\r%s: %.0f%%\033[K", stage, 100 * done);
        shown = true;
        due = now + interval;
    }
    if (done >= 1) {
        clear_progress();
    }
}

void clear_progress(void) {
    if (shown) {
        (void)fputs("\r\033[K", stderr);
        shown = false;
    }
}
