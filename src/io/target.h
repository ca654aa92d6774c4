/* Where output goes: a regular file, replaced in one step, or a stream, written as it comes. */
#ifndef NORMALIS_IO_TARGET_H
#define NORMALIS_IO_TARGET_H

#include "call.h"

#include <limits.h>

typedef struct target {
    int descriptor;
    bool replaces;            /* a file that exists */
    char path[PATH_MAX];      /* with symbolic links followed */
    char temporary[PATH_MAX]; /* empty for a stream */
} target;

bool nrm_open_target(io_call *call, target *file);

/* Puts the file in place, or removes every trace of it if the call has failed. */
void nrm_close_target(io_call *call, target *file);

#endif
