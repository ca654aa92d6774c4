/* Adding names, faces and tallies to a drawing. */
#include "drawing.h"

dxf_name *nrm_dxf_find(dxf_drawing *drawing, dxf_names *names, span bytes) {
    if (span_size(bytes) > DXF_LONGEST_STRING) {
        nrm_fail_at(drawing->in, bytes.begin, "a name is longer than %d bytes", DXF_LONGEST_STRING);
        return NULL;
    }
    wchar_t text[DXF_LONGEST_STRING + 1];
    nrm_dxf_decode(&drawing->code_page, bytes, text);
    nrm_dxf_unescape(text);
    return nrm_dxf_name(drawing->in->call, names, text);
}

dxf_name *nrm_dxf_find_layer(dxf_drawing *drawing, span bytes) {
    const size_t size = span_size(bytes);
    if (size == 0 || (size == 1 && *bytes.begin == '0')) {
        return NULL;
    }
    const span last = drawing->last_spelling;
    if (size != span_size(last) || memcmp(bytes.begin, last.begin, size) != 0) {
        drawing->last_spelling = bytes;
        drawing->last_layer = nrm_dxf_find(drawing, &drawing->layers, bytes);
    }
    return drawing->last_layer;
}

void nrm_dxf_add_faces(dxf_drawing *drawing, dxf_name *layer, dxf_color color, size_t first_face) {
    const dxf_item item = {
        layer,
        color,
        {(uint32_t)first_face, (uint32_t)(drawing->layout->places.count - first_face)}};
    if (drawing->items.count > last_block(drawing)->items.first) {
        dxf_item *last = (dxf_item *)drawing->items.items + drawing->items.count - 1;
        if (last->faces.count && last->layer == layer && last->color == color) {
            last->faces.count += item.faces.count;
            return;
        }
    }
    if (item.faces.count) {
        append(drawing->in, &drawing->items, &item, sizeof item);
    }
}

void nrm_dxf_tally(dxf_drawing *drawing, span kind) {
    const dxf_tally tally = {nrm_dxf_find(drawing, &drawing->kinds, kind), 1};
    if (drawing->tallies.count > last_block(drawing)->tallies.first) {
        dxf_tally *last = (dxf_tally *)drawing->tallies.items + drawing->tallies.count - 1;
        if (last->kind == tally.kind) {
            last->count++;
            return;
        }
    }
    append(drawing->in, &drawing->tallies, &tally, sizeof tally);
}
