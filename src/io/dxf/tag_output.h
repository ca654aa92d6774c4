/* Writing DXF tags, as text or in binary. */
#ifndef NORMALIS_IO_DXF_TAG_OUTPUT_H
#define NORMALIS_IO_DXF_TAG_OUTPUT_H

#include "../output.h"
#include "tags.h"

typedef struct dxf_writer {
    writer *out;
    dxf_form form;
} dxf_writer;

/* Starts a file in the writer's encoding. `binary` is the form that the file's version has. */
dxf_writer nrm_dxf_begin(writer *out, dxf_form binary);

/* Each value must be of its code's type. */
void nrm_dxf_put_span(const dxf_writer *dxf, int code, span text);
void nrm_dxf_put_text(const dxf_writer *dxf, int code, const char *text);
void nrm_dxf_put_integer(const dxf_writer *dxf, int code, int64_t value);
void nrm_dxf_put_real(const dxf_writer *dxf, int code, double value);
void nrm_dxf_put_point(const dxf_writer *dxf, int code, const double point[3]);

/* Writes the tag that `tags` stands on, whatever form it has there. */
void nrm_dxf_put_tag(const dxf_writer *dxf, dxf_tags *tags);

#endif
