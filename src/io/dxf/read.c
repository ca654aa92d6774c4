/* Reading a DXF: its sections, layers and blocks. */
#include "drawing.h"

#include <stdlib.h>

enum { FROZEN_LAYER = 1, EXTERNAL_BLOCK = 4, UNITS = 70, VERSION = 1, CODE_PAGE = 3 };

static bool is_binary(span bytes) {
    return span_size(bytes) >= sizeof DXF_SENTINEL &&
           memcmp(bytes.begin, DXF_SENTINEL, sizeof DXF_SENTINEL) == 0;
}

/* A DWG starts with its version, such as AC1032, and then zeros. */
static bool is_dwg(span bytes) {
    return strncmp(bytes.begin, "AC1", 3) == 0 && strspn(bytes.begin + 3, "0123456789") == 3 &&
           span_size(bytes) > 6 && bytes.begin[6] == '\0';
}

bool nrm_dxf_recognises(span bytes) {
    const char *at = bytes.begin + strspn(bytes.begin, " \t\r\n");
    while (strncmp(at, "999", 3) == 0 && ends_line(*skip_blanks(at + 3))) {
        at = skip_blanks(next_line(next_line(at)));
    }
    return is_binary(bytes) || is_dwg(bytes) ||
           (*at == '0' && ends_line(*skip_blanks(at + 1)) &&
            strncmp(at + 1 + strspn(at + 1, " \t\r\n"), "SECTION", 7) == 0);
}

static bool in_section(const dxf_tags *tags) {
    return tags->code != DXF_END && !at_record(tags, "ENDSEC") && !at_record(tags, "EOF") &&
           !at_record(tags, "SECTION");
}

/* The metres in the unit that $INSUNITS names, or 0. */
static double unit_called(int64_t code) {
    static const double survey_foot = 1200.0 / 3937;
    const double metres[] = {/* none, inch, foot, mile, mm, cm, m, km */
                             0, 0.0254, 0.3048, 1609.344, 1e-3, 1e-2, 1, 1e3,
                             /* microinch, mil, yard, angstrom, nm, micron, dm, dam, hm, Gm */
                             2.54e-8, 2.54e-5, 0.9144, 1e-10, 1e-9, 1e-6, 0.1, 10, 100, 1e9,
                             /* astronomical unit, light year, parsec */
                             149597870700.0, 9460730472580800.0, 3.085677581491367e16,
                             /* US survey foot, inch, yard, mile */
                             survey_foot, survey_foot / 12, survey_foot * 3, survey_foot * 5280};
    return (uint64_t)code < sizeof metres / sizeof *metres ? metres[code] : 0;
}

static void read_header(dxf_drawing *drawing) {
    dxf_tags *tags = &drawing->tags;
    span variable = {0};
    for (; in_section(tags); nrm_dxf_next(tags)) {
        if (tags->code == DXF_VARIABLE) {
            variable = tag_word(tags);
        } else if (tags->code == VERSION && span_is(variable, "$ACADVER")) {
            const char *version = tag_word(tags).begin;
            drawing->code_page.unicode = strncmp(version, "AC1021", 6) >= 0;
            if (tags->form == DXF_LINES && strncmp(version, "AC1009", 6) > 0) {
                drawing->layout->binary_form = DXF_BINARY;
            }
        } else if (tags->code == CODE_PAGE && span_is(variable, "$DWGCODEPAGE")) {
            nrm_dxf_set_code_page(&drawing->code_page, tag_word(tags));
        } else if (tags->code == UNITS && span_is(variable, "$INSUNITS")) {
            nrm_source *source = drawing->in->source;
            source->unit = unit_called(nrm_dxf_integer(tags));
            nrm_list_phrase_if(&source->extras, source->unit > 0, DRAWING_UNIT);
        }
    }
}

/* Welds the last block's 3DFACEs, and notes where the block ends. */
static void close_block(dxf_drawing *drawing, size_t first_corner) {
    const nrm_source *source = drawing->in->source;
    dxf_block *block = last_block(drawing);
    if (drawing->has_3dfaces && tags_ok(&drawing->tags) && drawing->tags.code != DXF_END) {
        nrm_weld_source(drawing->in, block->vertices.first, first_corner,
                        (const uint32_t *)drawing->parts.items + block->vertices.first);
    }
    drawing->has_3dfaces = false;
    drawing->unwelded = 0;
    block->vertices.end = drawing->parts.count = source->positions.count;
    block->items.end = drawing->items.count;
    block->tallies.end = drawing->tallies.count;
    block->size.vertices = (double)(block->vertices.end - block->vertices.first);
    block->size.corners = (double)(source->indices.count - first_corner);
}

static void read_entities(dxf_drawing *drawing, dxf_block block) {
    dxf_tags *tags = &drawing->tags;
    const nrm_source *source = drawing->in->source;
    const size_t first_corner = source->indices.count;
    block.vertices.first = source->positions.count;
    block.items.first = drawing->items.count;
    block.tallies.first = drawing->tallies.count;
    if (!append(drawing->in, &drawing->blocks, &block, sizeof block)) {
        return;
    }
    while (in_section(tags) && !at_record(tags, "ENDBLK") && !at_record(tags, "BLOCK")) {
        if (tags->code == DXF_RECORD) {
            nrm_dxf_read_entity(drawing);
        } else {
            nrm_dxf_next(tags);
        }
    }
    close_block(drawing, first_corner);
}

static void read_block(dxf_drawing *drawing) {
    dxf_tags *tags = &drawing->tags;
    dxf_block block = {0};
    while (next_field(tags)) {
        if (tags->code == DXF_NAME) {
            const span spelling = tag_word(tags);
            block.model_space =
                span_is(spelling, "*Model_Space") || span_is(spelling, "$Model_Space");
            dxf_name *name = nrm_dxf_find(drawing, &drawing->block_names, spelling);
            if (name && !name->number && !block.model_space) {
                name->number = drawing->blocks.count + 1; /* the first definition counts */
            }
        } else if (tags->code == DXF_FLAGS) {
            block.external = nrm_dxf_integer(tags) & EXTERNAL_BLOCK;
        } else {
            take_coordinate(tags, DXF_POINT, 1, block.base);
        }
    }
    read_entities(drawing, block);
}

static void read_layer(dxf_drawing *drawing) {
    dxf_tags *tags = &drawing->tags;
    span name = {0};
    dxf_color_fields colors = {0};
    bool is_frozen = false;
    while (next_field(tags)) {
        if (!nrm_dxf_take_color(tags, &colors) && tags->code == DXF_NAME) {
            name = tag_word(tags);
        }
        is_frozen |= tags->code == DXF_FLAGS && nrm_dxf_integer(tags) & FROZEN_LAYER;
    }
    if (span_size(name)) {
        dxf_name *layer = layer_or_zero(drawing, nrm_dxf_find_layer(drawing, name));
        layer->color = stated_color(colors);
        layer->is_hidden = is_frozen || colors.is_off;
    }
}

/* Returns whether it was the ENTITIES section. */
static bool read_section(dxf_drawing *drawing) {
    dxf_tags *tags = &drawing->tags;
    while (next_field(tags) && tags->code != DXF_NAME) {
    }
    const span name = tags->code == DXF_NAME ? tag_word(tags) : (span){"", ""};
    const bool entities = span_is(name, "ENTITIES");
    const bool blocks = span_is(name, "BLOCKS");
    drawing->has_blocks_section |= blocks;
    if (span_is(name, "HEADER")) {
        read_header(drawing);
    }
    while (in_section(tags)) {
        if ((entities || blocks) && at_record(tags, "BLOCK")) {
            read_block(drawing);
        } else if (entities && tags->code == DXF_RECORD && !at_record(tags, "ENDBLK")) {
            read_entities(drawing, (dxf_block){.model_space = true});
        } else if (at_record(tags, "LAYER")) {
            read_layer(drawing);
        } else {
            nrm_dxf_next(tags);
        }
    }
    if (tags->code == DXF_END) {
        nrm_fail_at(drawing->in, tags->end, "the file is cut short: a section has no ENDSEC");
    }
    return entities;
}

static bool read_sections(dxf_drawing *drawing) {
    dxf_tags *tags = &drawing->tags;
    bool has_entities = false;
    for (nrm_dxf_next(tags); tags->code != DXF_END && !at_record(tags, "EOF");) {
        if (at_record(tags, "SECTION")) {
            has_entities |= read_section(drawing);
        } else if (tags->code == DXF_COMMENT || at_record(tags, "ENDSEC")) {
            nrm_dxf_next(tags);
        } else {
            return nrm_fail_at(drawing->in, tags->place, "a SECTION or EOF belongs here");
        }
    }
    if (!has_entities && tags->code == DXF_END) {
        nrm_fail_at(drawing->in, tags->end, "the file is cut short: it has no ENTITIES section");
    }
    return tags_ok(tags);
}

static bool start_tags(dxf_drawing *drawing) {
    reader *in = drawing->in;
    nrm_source *source = in->source;
    dxf_layout *layout = drawing->layout;
    const span bytes = {source->bytes, source->bytes + source->size};
    if (is_dwg(bytes)) {
        return nrm_fail(in->call, NRM_IO_ERROR_CONTENT,
                        "this is a DWG, which cannot be read: save it as DXF in the CAD program");
    }
    layout->binary_form = DXF_BINARY_R12;
    source->encoding = is_binary(bytes) ? NRM_ENCODING_LITTLE_ENDIAN : NRM_ENCODING_ASCII;
    if (is_binary(bytes)) {
        /* The first tag is 0 SECTION, so its second byte shows how wide a code is. */
        const char *first = bytes.begin + sizeof DXF_SENTINEL;
        in->binary = bytes.begin;
        layout->form = first < bytes.end && !first[0] && first[1] ? DXF_BINARY_R12 : DXF_BINARY;
        layout->binary_form = layout->form;
    } else if (!nrm_decode_text(in) || !nrm_require_text(in, source->bytes)) {
        return false;
    }
    drawing->tags = tags_from(in, layout->form, first_tag(source));
    return true;
}

/* What the layout points to is freed with the source. */
static void hand_over(reader *in, array *list) {
    if (!append(in, &in->source->allocations, &list->items, sizeof list->items)) {
        free(list->items);
    }
}

bool nrm_dxf_read(reader *in) {
    dxf_layout *layout = in->source->layout = nrm_source_allocate(in, sizeof *layout);
    if (!layout) {
        return false;
    }
    dxf_drawing drawing = {.in = in, .layout = layout};
    expansion inserted = {0};
    if (start_tags(&drawing) && read_sections(&drawing) && nrm_dxf_measure(&drawing, &inserted) &&
        nrm_dxf_expand(&drawing, inserted)) {
        nrm_dxf_report_skipped(&drawing);
    }
    if (inserted.copies > 0) {
        nrm_list_phrase(&in->source->extras, "blocks (their copies are kept)");
    }
    hand_over(in, &layout->places);
    hand_over(in, &layout->placed);
    const array lists[] = {drawing.blocks,  drawing.items,     drawing.inserts,
                           drawing.tallies, drawing.kinds_met, drawing.parts};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        free(lists[i].items);
    }
    nrm_dxf_free_names(&drawing.layers);
    nrm_dxf_free_names(&drawing.block_names);
    nrm_dxf_free_names(&drawing.kinds);
    return in->call->status == NRM_IO_OK;
}
