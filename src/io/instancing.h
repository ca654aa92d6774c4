/* For formats that place copies of their meshes: the transforms, and the limits on copying. */
#ifndef NORMALIS_IO_INSTANCING_H
#define NORMALIS_IO_INSTANCING_H

#include "src/support/affine.h"

/* What a file's copies may come to in all. The corners are those of 100 million triangles. */
enum { DEEPEST_NESTING = 256, MOST_COPIED_CORNERS = 300000000, MOST_COPIES = 100000000 };

/* As doubles, the counts of a bomb cannot overflow. */
typedef struct expansion {
    double vertices, corners, copies;
} expansion;

static inline void add_expansion(expansion *sum, expansion more, double times) {
    sum->vertices += times * more.vertices;
    sum->corners += times * more.corners;
    sum->copies += times * more.copies;
}

/* The limit that is passed, as words for a message, or NULL. */
static inline const char *passed_limit(expansion size) {
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
    add_expansion(&size, size, 1e4); /* a file just within the limits would end the search */
#endif
    return size.copies > MOST_COPIES             ? "100 million copies"
           : size.corners > MOST_COPIED_CORNERS  ? "300 million corners"
           : size.vertices > MOST_COPIED_CORNERS ? "300 million vertices"
                                                 : NULL;
}

#endif
