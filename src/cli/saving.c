/* Interruptions while a file is written, and where summaries go. */
#include "saving.h"
#include "progress.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SIGNAL_COUNT = 3 };
static const int signals[SIGNAL_COUNT] = {SIGINT, SIGTERM, SIGHUP};
static struct sigaction previous[SIGNAL_COUNT];
static bool catching;
static volatile sig_atomic_t caught_signal;

static void catch_signal(int number) {
    caught_signal = number;
}

bool interrupted(void *context) {
    (void)context;
    return caught_signal != 0;
}

void begin_saving(void) {
    catching = true;
    for (size_t i = 0; i < SIGNAL_COUNT; i++) {
        sigaction(signals[i], NULL, &previous[i]);
        if (previous[i].sa_handler != SIG_IGN) {
            sigaction(signals[i], &(struct sigaction){.sa_handler = catch_signal}, NULL);
        }
    }
}

void pause_saving(void) {
    for (size_t i = 0; catching && i < SIGNAL_COUNT; i++) {
        sigaction(signals[i], &previous[i], NULL);
    }
    catching = false;
    if (caught_signal) {
        clear_progress();
        (void)raise(caught_signal);
    }
}

int end_saving(nrm_io_status status, const nrm_io_error *error) {
    clear_progress();
    pause_saving();
    return status == NRM_IO_OK ? EXIT_SUCCESS : complain(EXIT_FAILURE, "%s", error->message);
}

bool same_file(const char *a, const char *b) {
    struct stat first;
    struct stat second;
    return a && stat(a, &first) == 0 && stat(b, &second) == 0 && S_ISREG(first.st_mode) &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

FILE *summary_stream(const char *output) {
    struct stat file;
    struct stat standard;
    const bool same = stat(output, &file) == 0 && fstat(STDOUT_FILENO, &standard) == 0 &&
                      file.st_dev == standard.st_dev && file.st_ino == standard.st_ino;
    return same && !S_ISCHR(file.st_mode) ? stderr : stdout;
}
