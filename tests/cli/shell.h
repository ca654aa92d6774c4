/* Running the command as a user does. */
#ifndef NORMALIS_TESTS_SHELL_H
#define NORMALIS_TESTS_SHELL_H

#include "io/cases.h"

#define CASE(name) "'" CASES_DIR "/normals_" name "'"

/* Wound outward. */
#define CUBE_VERTICES "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 0 0 1\nv 1 0 1\nv 1 1 1\nv 0 1 1\n"
#define CUBE_FACES "f 1 4 3 2\nf 5 6 7 8\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\n"
#define MOEBIUS_STRIP                                                                              \
    "v 2 0 0\nv 1 2 1\nv -2 1 0\nv -2 -1 1\nv 1 -2 -1\n"                                           \
    "f 1 2 3\nf 2 3 4\nf 3 4 5\nf 4 5 1\nf 5 1 2\n"

typedef struct outcome {
    int status;
    const char *out, *err;
} outcome;

/* Runs a line of shell in which `normalis` is the program under test. */
__attribute__((format(printf, 1, 2))) outcome shell(const char *format, ...);

bool is_one_line(const char *text);
void expect_complaint(outcome result, int status, const char *cause);

#endif
