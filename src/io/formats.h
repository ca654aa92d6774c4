/* What a file format provides. A new one is a row in the table in formats.c. */
#ifndef NORMALIS_IO_FORMATS_H
#define NORMALIS_IO_FORMATS_H

#include "model.h"
#include "source.h"

typedef struct file_format {
    const char *name;      /* and its extension, in any case */
    const char *signature; /* the first word of every such file, or NULL */
    nrm_encoding usual;    /* a format that is usually ASCII has no other encoding */
    unsigned first_number; /* of its vertices */

    /* Fills the source's arrays from its bytes. */
    bool (*read)(reader *in);
    /* Writes any model. */
    void (*write)(writer *out, const nrm_model *model);
    /* Copies the model's source, which is of this format, with the changes that
     * nrm_matches_source allows. */
    void (*rewrite)(writer *out, const nrm_model *model);
} file_format;

#endif
