/* DXF to DXF: a copy of the drawing, in either encoding, in which only reversed faces change. */
#include "dxf.h"
#include "reverse.h"

#include <stdlib.h>

enum { KEPT = 1, REVERSED = 2 };

/* What the model does with each stored face: both, if its copies disagree. */
static unsigned char *find_verdicts(io_call *call, const nrm_model *model) {
    const dxf_layout *layout = model->source->layout;
    unsigned char *verdicts = calloc(layout->places.count + 1, 1);
    if (!verdicts) {
        nrm_fail_memory(call);
        return NULL;
    }
    for (size_t i = 0, face = 0; i < layout->placed.count; i++) {
        const dxf_faces faces = ((const dxf_faces *)layout->placed.items)[i];
        for (size_t stored = faces.first; stored < faces.first + faces.count; stored++) {
            verdicts[stored] |= model->reversed[face++] ? REVERSED : KEPT;
        }
    }
    return verdicts;
}

/* Copies from `from` to the tag at `to`, or to the file's end. */
static void copy_tags(const dxf_writer *dxf, dxf_tags from, const char *to) {
    if (dxf->form == from.form && !from.in->source->decimal_commas) {
        put_span(dxf->out, (span){from.place, to});
        return;
    }
    from.next = from.place;
    while (from.next < to && writing(dxf->out) && nrm_dxf_next(&from) && from.place < to) {
        nrm_dxf_put_tag(dxf, &from);
        if (at_record(&from, "EOF")) {
            return;
        }
    }
}

static void copy_reversing(const dxf_writer *dxf, dxf_tags *tags, const nrm_model *model) {
    const array *stored = &((const dxf_layout *)model->source->layout)->places;
    const char *const *places = stored->items;
    unsigned char *verdicts = find_verdicts(dxf->out->call, model);
    for (size_t face = 0; verdicts && face < stored->count && tags_ok(tags) && writing(dxf->out);) {
        const char *place = places[face];
        unsigned verdict = 0;
        for (; face < stored->count && places[face] == place; face++) {
            verdict |= verdicts[face];
        }
        if (verdict == (KEPT | REVERSED)) {
            nrm_fail_at(tags->in, place,
                        "only some copies of this block's face, or some faces of this polygon "
                        "mesh, are to be reversed; explode it in the CAD program, or write another "
                        "format");
        } else if (verdict == REVERSED) {
            copy_tags(dxf, *tags, place);
            *tags = tags_from(tags->in, tags->form, place);
            if (nrm_dxf_next(tags)) {
                nrm_dxf_put_reversed(dxf, tags);
            }
        }
    }
    free(verdicts);
}

void nrm_dxf_rewrite(writer *out, const nrm_model *model) {
    /* Tags are now read that the reader passed over, and a fault in one is the input's. Reading
     * numbers makes notes in the source, which other threads may be writing from. */
    nrm_source source = *model->source;
    nrm_io_error error;
    io_call call = {.path = "in the input", .error = &error};
    const bool binary = source.encoding != NRM_ENCODING_ASCII;
    reader in = {.call = &call, .source = &source, .binary = binary ? source.bytes : NULL};

    const dxf_layout *layout = source.layout;
    nrm_list_phrase_if(&out->losses, model->normals.values, DXF_NORMALS);
    out->expected = source.size;
    out->newline = binary ? "\n" : newline_of(source.bytes);
    const dxf_writer dxf = nrm_dxf_begin(out, layout->binary_form);
    dxf_tags tags = tags_from(&in, layout->form, first_tag(&source));
    if (model->reversed) {
        copy_reversing(&dxf, &tags, model);
    }
    copy_tags(&dxf, tags, tags.end);
    if (call.status != NRM_IO_OK) {
        nrm_fail(out->call, call.status, "%s", error.message);
    }
}
