/* The `normalis` command. */
#include "arguments.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

int main(int count, char **arguments) {
    /* A limit on file size is then an error of writing like any other, and is cleaned up after. */
    (void)signal(SIGXFSZ, SIG_IGN);

    settings chosen;
    command_function *run = parse_arguments(count, arguments, &chosen);
    const int status = run ? run(&chosen) : EXIT_USAGE;
    if (status != EXIT_SUCCESS && status != EXIT_FAULTS) {
        return status;
    }
    if (fflush(stdout) != 0) {
        return complain(EXIT_FAILURE, "cannot write to standard output: %s", strerror(errno));
    }
    print_warnings();
    return status;
}
