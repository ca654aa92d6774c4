/* STL: what its reader and its writers share. */
#ifndef NORMALIS_IO_STL_H
#define NORMALIS_IO_STL_H

#include "binary.h"
#include "formats.h"

/* A binary file is a title, a count, and for each facet a normal, three corners and a 16-bit word.
 */
enum {
    STL_TITLE_SIZE = 80,
    STL_HEADER_SIZE = 84,
    STL_VECTOR_SIZE = 12,
    STL_WORD_OFFSET = 48,
    STL_FACET_SIZE = 50
};

/* In the word, VisCAM sets this bit for a colour, and Magics for none. */
enum { STL_COLOR_BIT = 0x8000, STL_CHANNEL_MOST = 31 };

/* The words that matter in text. */
typedef enum stl_keyword {
    STL_END_OF_FILE,
    STL_VERTEX,
    STL_FACET,
    STL_LOOP,
    STL_END_LOOP,
    STL_END_FACET,
    STL_SOLID,
    STL_END_SOLID,
    STL_REMARK, /* a comment or a colour, to the end of its line */
    STL_UNKNOWN
} stl_keyword;

/* The layout of a text is a span for each facet: its " normal 0 0 1", which may be empty. */

/* Takes the next keyword, and sets `rest` to what belongs to it: a name, a remark, or all of
 * " normal 0 0 1". A vertex's numbers are left to the caller. */
stl_keyword nrm_stl_next(const char **cursor, span *word, span *rest);

bool nrm_stl_recognises(span bytes);
bool nrm_stl_read(reader *in);
void nrm_stl_write(writer *out, const nrm_model *model);
void nrm_stl_rewrite(writer *out, const nrm_model *model);

#endif
