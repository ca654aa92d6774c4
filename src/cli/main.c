/* The `normalis` command: the list of its commands. */
#include "arguments.h"
#include "progress.h"
#include "src/support/pages.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

extern const command normals_command;
extern const command check_command;
extern const command view_command;
extern const command terrain_command;
extern const command normal_map_command;
extern const command bake_command;
extern const command level_command;
extern const command visible_command;
extern const command demo_command;

static const command *const commands[] = {
    &normals_command, &check_command, &view_command,    &terrain_command, &normal_map_command,
    &bake_command,    &level_command, &visible_command, &demo_command,    NULL,
};

static int print_overview(void) {
    puts("Usage:");
    for (const command *const *row = commands; *row; row++) {
        printf("  normalis %s %s [OPTIONS]\n        %s\n", (*row)->name, (*row)->synopsis,
               (*row)->help);
    }
    puts("  normalis COMMAND --help\n        Print a command's options, and examples.\n"
         "  normalis --version\n\n"
         "Exit status: 0 on success, 1 for bad input or a failed write, 2 for wrong usage,\n"
         "3 when check finds a fault.");
    return EXIT_SUCCESS;
}

static int dispatch(int count, char **words) {
    if (count == 0) {
        return complain(EXIT_USAGE, "a command is needed, such as: normalis normals IN -o OUT");
    }
    if (!strcmp(words[0], "--help") || !strcmp(words[0], "-h") || !strcmp(words[0], "help")) {
        return print_overview();
    }
    if (!strcmp(words[0], "--version") || !strcmp(words[0], "-V")) {
        printf("normalis %s\n", nrm_version());
        return EXIT_SUCCESS;
    }
    for (const command *const *row = commands; *row; row++) {
        if (strcmp(words[0], (*row)->name) == 0) {
            return run_command(*row, count, words);
        }
    }
    return complain(EXIT_USAGE, "unknown command '%s'%s", words[0],
                    words[0][0] == '-' ? "; options follow the command" : "");
}

/* The arrays of a small mesh are too small for huge pages of their own. So they come from the start
 * of the heap, which gets those as one block, and is kept when they are freed. */
static void prepare_heap(void) {
    enum { HEAP_START = 10 << 20, LARGEST_IN_HEAP = 8 << 20 };
    (void)mallopt(M_TRIM_THRESHOLD, 32 << 20);
    (void)mallopt(M_MMAP_THRESHOLD, 2 * HEAP_START);
    free(nrm_with_huge_pages(malloc(HEAP_START)));
    (void)mallopt(M_MMAP_THRESHOLD, LARGEST_IN_HEAP);
}

int main(int count, char **words) {
    /* A limit on file size is then an error of writing like any other, and is cleaned up after. */
    (void)signal(SIGXFSZ, SIG_IGN);

    prepare_heap();
    start_progress();

    const int status = dispatch(count - 1, words + 1);
    clear_progress();
    if (status != EXIT_SUCCESS && status != EXIT_FAULTS) {
        return status;
    }
    if (fflush(stdout) != 0 || ferror(stdout)) {
        return complain(EXIT_FAILURE, "cannot write to standard output: %s", strerror(errno));
    }
    print_warnings();
    return status;
}
