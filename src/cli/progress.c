/* The line of progress. */
#include "progress.h"
#include "cli.h"

#include <unistd.h>

static const double first_delay = 0.3, interval = 0.1; /* seconds */
static double due;
static bool shown;

void show_progress(void *context, const char *stage, double done) {
    (void)context;
    const double now = seconds_now();
    if (due == 0) {
        due = now + first_delay;
    }
    if (now >= due && isatty(STDERR_FILENO)) {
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
