/* A shared library that is loaded when it is first needed. Linked in the usual way, assimp and
 * Embree would cost every run of every command 3 ms and 7 MB. */
#ifndef NORMALIS_IO_LIBRARY_H
#define NORMALIS_IO_LIBRARY_H

#include "call.h"

/* For a list of functions: these make a structure of pointers to them, and the matching `names`. */
#define FUNCTION_POINTER(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */
#define FUNCTION_NAME(name) #name "\0"

typedef struct lazy_library {
    const char *file, *names;
    void *functions;
    bool loaded;
} lazy_library;

/* Fills in the functions, unless that has been done. The library then stays. */
bool nrm_need_library(io_call *call, lazy_library *library);

#endif
