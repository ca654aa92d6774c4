/* AutoCAD's colour index, and true colours. */
#include "colors.h"

#include <math.h>

enum { INDEXED_COLOR = 62, TRANSPARENCY = 440 };

/* Indices 10 to 249 go round 24 hues, each in five shades that are first full and then pale.
 * Programs differ in the darker shades, and in the greys that follow. */
static dxf_color wheel_color(unsigned index) {
    static const unsigned percents[] = {100, 65, 50, 30, 15};
    dxf_color color = 0;
    for (unsigned channel = 0; channel < 3; channel++) {
        const unsigned hue = (index / 10 - 1 + 24 - 8 * channel) % 24; /* from the channel's own */
        const unsigned gap = hue < 12 ? hue : 24 - hue;
        const unsigned quarters = gap <= 4 ? 4 : gap < 8 ? 8 - gap : 0;
        const unsigned eighths = index % 2 ? 4 + quarters : 2 * quarters;
        color = color << 8 | 255 * percents[index % 10 / 2] * eighths / 800;
    }
    return color;
}

/* A layer that is switched off has its index negated. */
static dxf_color indexed_color(int64_t number) {
    static const dxf_color basic[] = {0xff0000, 0xffff00, 0x00ff00, 0x00ffff, 0x0000ff,
                                      0xff00ff, 0,        0x808080, 0xc0c0c0};
    static const dxf_color greys[] = {0x333333, 0x5b5b5b, 0x848484, 0xadadad, 0xd6d6d6, 0xffffff};
    if (number < -255 || number > 255) {
        return DXF_BY_LAYER;
    }
    const unsigned index = (unsigned)(number < 0 ? -number : number);
    if (index == 0 || index == 7) {
        return index ? DXF_NO_COLOR : DXF_BY_BLOCK;
    }
    return DXF_RGB | (index < 10    ? basic[index - 1]
                      : index < 250 ? wheel_color(index)
                                    : greys[index - 250]);
}

/* Some exporters write a word, or nothing, which is no reason to refuse a drawing. */
static bool take_number(dxf_tags *tags, int64_t *number) {
    double real;
    if (tags->form == DXF_LINES && !(nrm_parse_number(tags->in, tag_word(tags), &real) &&
                                     real == trunc(real) && fabs(real) <= UINT32_MAX)) {
        return false;
    }
    *number = nrm_dxf_integer(tags);
    return true;
}

bool nrm_dxf_take_color(dxf_tags *tags, dxf_color_fields *fields) {
    /* The high byte of the longer two says what the others mean. */
    enum { PLAIN_RGB = 0, MARKED_RGB = 0xc2, OPACITY = 2 };
    int64_t number;
    if (tags->code != INDEXED_COLOR && tags->code != DXF_TRUE_COLOR && tags->code != TRANSPARENCY) {
        return false;
    }
    if (!take_number(tags, &number)) {
        fields->indexed = span_is(tag_word(tags), "BYBLOCK") ? DXF_BY_BLOCK : fields->indexed;
        return true;
    }
    const uint32_t kind = (uint32_t)number >> 24;
    if (tags->code == INDEXED_COLOR) {
        fields->indexed = indexed_color(number);
        fields->is_off = number < 0;
    } else if (tags->code == TRANSPARENCY) {
        nrm_list_phrase_if(&tags->in->source->extras, kind == OPACITY && (uint8_t)number < 255,
                           "transparency");
    } else if (kind == PLAIN_RGB || kind == MARKED_RGB) {
        fields->exact = DXF_RGB | ((dxf_color)number & 0xffffff);
    }
    return true;
}

dxf_color nrm_dxf_color_of(const nrm_model *model, size_t face) {
    if (!model->face_colors || isnan(model->face_colors[4 * face])) {
        return DXF_BY_LAYER;
    }
    dxf_color color = 0;
    for (size_t channel = 0; channel < 3; channel++) {
        const double value = fmin(fmax(model->face_colors[4 * face + channel], 0), 1);
        color = color << 8 | (dxf_color)lrint(255 * value);
    }
    return DXF_RGB | color;
}

bool nrm_dxf_paint(reader *in, dxf_color color, size_t first_face, size_t count) {
    const double rgba[4] = {(color >> 16 & 0xff) / 255.0, (color >> 8 & 0xff) / 255.0,
                            (color & 0xff) / 255.0, 1};
    bool painted = true;
    for (size_t i = 0; painted && color & DXF_RGB && i < count; i++) {
        painted = nrm_color_face(in, first_face + i, rgba);
    }
    return painted;
}
