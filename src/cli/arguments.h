/* The command line. Each command describes itself in a table, which gives its parsing and its help.
 * A new command is one file, and one row in main.c. */
#ifndef NORMALIS_CLI_ARGUMENTS_H
#define NORMALIS_CLI_ARGUMENTS_H

#include "cli.h"

enum { MOST_OPTIONS = 48, MOST_TABLES = 8, MOST_OPERANDS = 2 };

/* A `value` with '|' lists the choices, in the order of their enumeration. One in brackets is
 * optional, and NULL means none. A table ends with a zeroed row. */
typedef struct option_row {
    const char *name;
    char letter;
    const char *value, *help;
} option_row;

typedef struct arguments arguments;

typedef struct command {
    const char *name, *synopsis, *help;
    size_t least_operands, most_operands;
    const option_row *tables[MOST_TABLES]; /* an option called "output" is required */
    const char *examples;                  /* whole lines, which a test runs */
    int (*run)(const arguments *given);    /* returns the exit status */
} command;

/* In operands and in "output", '-' has become /dev/stdin and /dev/stdout. */
struct arguments {
    const char *operands[MOST_OPERANDS];
    size_t option_count;
    const option_row *options[MOST_OPTIONS];
    const char *values[MOST_OPTIONS];
};

/* Runs the command, or prints its help. words[0] is its name. Returns the exit status. */
int run_command(const command *chosen, int count, char **words);

/* The value of the option called `name`, or NULL if it was not given or the command has none such.
 * An option without a value gives some text that is not NULL. */
const char *text_of(const arguments *given, const char *name);

/* `stream` if the path is "-". */
const char *path_or_stream(const char *path, const char *stream);

/* These leave the result alone if there is no value, and are false once they have complained. */
bool parse_choice(const arguments *given, const char *name, int *result);
bool parse_count(const arguments *given, const char *name, int least, int most, int *result);

/* `wanted` ends the sentence "--name must be ...". */
bool parse_number(const arguments *given, const char *name, double least, double most,
                  const char *wanted, double *result);

/* From `fewest` to `count` numbers between commas or, as in 640x480, between x's. The last one that
 * is given repeats. */
typedef struct number_list {
    size_t fewest, count;
    double least, most;
    const char *wanted;
} number_list;

bool parse_numbers(const arguments *given, const char *name, number_list form, double *results);

/* The option "size". Without it both are zero. */
bool parse_image_size(const arguments *given, size_t *width, size_t *height);

#endif
