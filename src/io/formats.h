/* What a file format provides. A new one is a row in the table in formats.c. */
#ifndef NORMALIS_IO_FORMATS_H
#define NORMALIS_IO_FORMATS_H

#include "model.h"
#include "source.h"

enum {
    WRITES_ASCII = 1 << NRM_ENCODING_ASCII,
    WRITES_LITTLE_ENDIAN = 1 << NRM_ENCODING_LITTLE_ENDIAN,
    WRITES_BIG_ENDIAN = 1 << NRM_ENCODING_BIG_ENDIAN
};

/* Rows that have one `read`, as a text and a binary container may, rewrite each other's sources. */
typedef struct file_format {
    const char *name;          /* and its extension, in any case */
    const char *extensions[3]; /* any further ones */
    /* For a row that stands for many formats. It is asked about what no other row names. */
    bool (*takes_extension)(const char *extension);
    /* Optional: whether these bytes, which a NUL follows, are of this format whatever the file is
     * called. It sees them as they are, and then again once they are decoded as text. */
    bool (*recognises)(span bytes);

    unsigned encodings;    /* WRITES_ flags */
    nrm_encoding usual;    /* one of them */
    unsigned first_number; /* of its vertices */
    nrm_up_axis up;        /* of what is read, where the format settles it */
    bool cad, seamed;      /* see nrm_model */
    bool two_sided;        /* programs show its faces from both sides */
    bool raw; /* `read` gets the bytes as they are, and calls nrm_decode_text if they are text */
    bool has_face_colors;
    bool holds_looks;              /* tangents, the colours and textures of materials, and lights */
    bool rewrites_in_own_encoding; /* so a change of encoding goes through `write` */

    /* Fills the source's arrays from its bytes. */
    bool (*read)(reader *in);
    /* Writes any model. NULL if the format is only read. */
    void (*write)(writer *out, const nrm_model *model);
    /* Optional. Copies the model's source, which is of this format, with the changes that
     * nrm_matches_source allows. */
    void (*rewrite)(writer *out, const nrm_model *model);
} file_format;

extern const file_format nrm_formats[];
extern const size_t nrm_format_count;

/* Whether a model that is read from the format with this name or extension is `cad`. */
bool nrm_is_cad_format(const char *name);

#endif
