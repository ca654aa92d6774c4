/* Short ways to write drawings for a test. A tag is its code, a space, its value and a bar. */
#ifndef NORMALIS_TESTS_DRAWINGS_H
#define NORMALIS_TESTS_DRAWINGS_H

#include "io/scratch.h"

#include <stdio.h>
#include <string.h>

#define SECTION(name, tags) "0 SECTION|2 " name "|" tags "0 ENDSEC|"
#define ENTITIES(tags) SECTION("ENTITIES", tags) "0 EOF|"
#define BLOCKS(tags) SECTION("BLOCKS", tags)
#define BLOCK(name, tags) "0 BLOCK|2 " name "|" tags "0 ENDBLK|"
#define INSERT(name, tags) "0 INSERT|2 " name "|" tags

/* (0, 0, 0), (1, 0, 0), (0, 1, 0), which faces up. */
#define FACE(tags) "0 3DFACE|" tags "10 0|20 0|11 1|21 0|12 0|22 1|"
#define POLYLINE(tags, vertices) "0 POLYLINE|" tags vertices "0 SEQEND|"
#define VERTEX(flags, x, y) "0 VERTEX|70 " #flags "|10 " #x "|20 " #y "|"
#define SQUARE(flags)                                                                              \
    VERTEX(flags, 0, 0) VERTEX(flags, 0, 1) VERTEX(flags, 1, 0) VERTEX(flags, 1, 1)
#define MESH(list) "0 MESH|92 4|10 0|20 0|10 1|20 0|10 1|20 1|10 0|20 1|" list

__attribute__((format(printf, 2, 3))) void print_tags(FILE *file, const char *format, ...);

/* These use the file "in.dxf". */
void write_drawing(const char *tags);
nrm_model load_drawing(const char *tags);
void expect_drawing_refused(const char *tags, const char *cause);

/* The file's tags, in the form above. */
const char *tags_of(const char *path);

#endif
