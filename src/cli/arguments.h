/* The command line. */
#ifndef NORMALIS_CLI_ARGUMENTS_H
#define NORMALIS_CLI_ARGUMENTS_H

#include "cli.h"

typedef int command_function(const settings *chosen);

/* Returns what to run, or NULL once it has complained of wrong usage. */
command_function *parse_arguments(int count, char **arguments, settings *chosen);

#endif
