/* The files that a file names, such as buffers, material libraries and images. */
#ifndef NORMALIS_IO_NEIGHBOURS_H
#define NORMALIS_IO_NEIGHBOURS_H

#include "source.h"

typedef struct neighbour {
    span bytes;   /* followed by a NUL, and freed with the source; NULL if it was not loaded */
    bool outside; /* it was not, because its path leaves the folder */
    char cause[160];
} neighbour;

/* Loads `name`, a path from the folder of the file that `in` reads. A file is loaded once, however
 * often it is named. Only a lack of memory fails the call. */
neighbour nrm_load_neighbour(reader *in, const char *name);

/* Where the file's own name begins in a path of any system. */
static inline const char *last_step(span path) {
    while (path.end > path.begin && path.end[-1] != '/' && path.end[-1] != '\\') {
        path.end--;
    }
    return path.end;
}

/* Whether both paths name files in one folder. A stream is in none. */
bool nrm_same_folder(const char *path, const char *other_path);

/* Whether a file that `input` names is not found by that name from the other folder that `output`
 * is in. A path that leaves the folder is not followed. Of a stream, nothing can be said. */
bool nrm_is_left_behind(span name, const char *input, const char *output);

/* An image, with the media type that its first bytes show. */
nrm_texture nrm_texture_of(span image);

#endif
