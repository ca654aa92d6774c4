/* Reading entities: what they have in common, 3DFACE and INSERT. */
#include "entity.h"

enum {
    SCALE = 41, /* x, y and z follow each other */
    SPACING = 44,
    ROTATION = 50,
    INVISIBLE = 60,
    PAPER_SPACE = 67,
    COLUMNS = 70,
    EXTRUSION = 210,
    EXTENDED_DATA = 1001
};

static bool take_common_field(dxf_entity *entity) {
    dxf_tags *tags = &entity->drawing->tags;
    switch (tags->code) {
    case DXF_LAYER:
        entity->layer = tag_word(tags);
        return true;
    case INVISIBLE:
        entity->absence = nrm_dxf_integer(tags) ? "invisible" : entity->absence;
        return true;
    case PAPER_SPACE:
        if (nrm_dxf_integer(tags) && last_block(entity->drawing)->model_space) {
            entity->absence = "in paper space";
        }
        return true;
    case EXTENDED_DATA:
        nrm_list_phrase(&tags->in->source->extras, "extended data");
        return true;
    default:
        return tags->code == DXF_COMMENT || nrm_dxf_take_color(tags, &entity->colors);
    }
}

bool nrm_dxf_next_own(dxf_entity *entity) {
    dxf_tags *tags = &entity->drawing->tags;
    while (next_field(tags)) {
        if (!take_common_field(entity)) {
            return true;
        }
    }
    return false;
}

void nrm_dxf_skip(dxf_drawing *drawing, const char *kind) {
    nrm_dxf_tally(drawing, (span){kind, kind + strlen(kind)});
}

bool nrm_dxf_is_present(dxf_entity *entity) {
    dxf_tags *tags = &entity->drawing->tags;
    if (entity->absence) {
        nrm_dxf_skip(entity->drawing, entity->absence);
        if (tags->code > DXF_RECORD) {
            skip_fields(tags);
        }
    }
    return !entity->absence && tags_ok(tags);
}

static void add_in_part(dxf_drawing *drawing, const char *place, const double point[3],
                        uint32_t part) {
    if (nrm_add_vertex(drawing->in, place, point, NULL)) {
        append(drawing->in, &drawing->parts, &part, sizeof part);
    }
}

void nrm_dxf_add_vertex(dxf_drawing *drawing, const char *place, const double point[3]) {
    add_in_part(drawing, place, point, drawing->part_count++);
    drawing->unwelded = 0;
}

static void keep_face(dxf_drawing *drawing, const char *place) {
    if (nrm_end_face(drawing->in, place)) {
        append(drawing->in, &drawing->layout->places, &place, sizeof place);
    }
}

static const char no_area[] = "with fewer than three corners";

void nrm_dxf_end_face(dxf_drawing *drawing, const char *place, size_t first_corner) {
    array *indices = &drawing->in->source->indices;
    uint32_t *corners = indices->items;
    size_t end = first_corner;
    for (size_t corner = first_corner; corner < indices->count; corner++) {
        if (end == first_corner || corners[corner] != corners[end - 1]) {
            corners[end++] = corners[corner];
        }
    }
    end -= end > first_corner && corners[end - 1] == corners[first_corner];
    if (end - first_corner < 3) {
        indices->count = first_corner;
        nrm_dxf_skip(drawing, no_area);
    } else {
        indices->count = end;
        keep_face(drawing, place);
    }
}

/* The 3DFACEs of one layer in one block. */
static uint32_t loose_part(dxf_drawing *drawing, dxf_name *layer) {
    dxf_name *name = layer_or_zero(drawing, layer);
    if (name->stamp != drawing->blocks.count) {
        name->stamp = drawing->blocks.count;
        name->number = drawing->part_count++;
    }
    return (uint32_t)name->number;
}

/* Neighbours in the file mostly share corners. Welding them while they are in the cache leaves
 * the block's final weld a fraction of the vertices. */
static void weld_latest(dxf_drawing *drawing, size_t count) {
    enum { BATCH = 1 << 13 };
    drawing->unwelded += count;
    if (drawing->unwelded < BATCH || !tags_ok(&drawing->tags)) {
        return;
    }
    const nrm_source *source = drawing->in->source;
    const size_t first_vertex = source->positions.count - drawing->unwelded;
    const size_t first_corner = source->indices.count - drawing->unwelded;
    uint32_t *parts = drawing->parts.items;
    if (nrm_weld_source(drawing->in, first_vertex, first_corner, parts + first_vertex)) {
        for (size_t i = 0; i < drawing->unwelded; i++) {
            parts[((uint32_t *)source->indices.items)[first_corner + i]] = parts[first_vertex + i];
        }
        drawing->parts.count = source->positions.count;
    }
    drawing->unwelded = 0;
}

static bool same_point(const double a[3], const double b[3]) {
    return a[0] == b[0] && a[1] == b[1] && a[2] == b[2];
}

static void read_3dface(dxf_entity *entity) {
    dxf_drawing *drawing = entity->drawing;
    dxf_tags *tags = &drawing->tags;
    double points[4 * 3] = {0};
    unsigned given = 0;
    while (nrm_dxf_next_own(entity)) {
        given |= take_coordinate(tags, DXF_POINT, 4, points) ? 1U << tags->code % 10 : 0;
    }
    if (!nrm_dxf_is_present(entity) || tags->code == DXF_END) {
        return;
    }
    if ((given & 7) != 7) {
        nrm_fail_at(drawing->in, entity->place, "a 3DFACE lacks one of its first three corners");
        return;
    }
    const double *corners[4] = {points};
    size_t count = 1;
    for (size_t i = 1; given >> i; i++) {
        if (!same_point(points + 3 * i, corners[count - 1])) {
            corners[count++] = points + 3 * i;
        }
    }
    count -= same_point(corners[count - 1], points);
    if (count < 3) {
        nrm_dxf_skip(drawing, no_area);
        return;
    }
    dxf_name *layer = nrm_dxf_find_layer(drawing, entity->layer);
    const uint32_t part = loose_part(drawing, layer);
    for (size_t i = 0; i < count; i++) {
        add_corner(drawing->in, (uint32_t)drawing->parts.count);
        add_in_part(drawing, entity->place, corners[i], part);
    }
    const size_t face = drawing->layout->places.count;
    keep_face(drawing, entity->place);
    nrm_dxf_add_faces(drawing, layer, stated_color(entity->colors), face);
    weld_latest(drawing, count);
    drawing->has_3dfaces = true;
}

static void take_insert_field(dxf_drawing *drawing, dxf_insert *insert) {
    dxf_tags *tags = &drawing->tags;
    const int code = tags->code;
    if (code == DXF_NAME) {
        insert->block = nrm_dxf_find(drawing, &drawing->block_names, tag_word(tags));
    } else if (code >= SCALE && code < SCALE + 3) {
        /* No block can have a scale of 0, so it stands for the default. */
        const double scale = nrm_dxf_real(tags);
        insert->scale[code - SCALE] = scale == 0 ? 1 : scale;
    } else if (code == SPACING || code == SPACING + 1) {
        insert->spacing[code - SPACING] = nrm_dxf_real(tags);
    } else if (code == COLUMNS || code == COLUMNS + 1) {
        insert->counts[code - COLUMNS] = nrm_dxf_integer(tags);
    } else if (code == ROTATION) {
        insert->degrees = nrm_dxf_real(tags);
    } else if (!take_coordinate(tags, DXF_POINT, 1, insert->point)) {
        take_coordinate(tags, EXTRUSION, 1, insert->extrusion);
    }
}

static void read_insert(dxf_entity *entity) {
    dxf_drawing *drawing = entity->drawing;
    dxf_insert insert = {.place = entity->place, .scale = {1, 1, 1}, .extrusion = {0, 0, 1}};
    while (nrm_dxf_next_own(entity)) {
        take_insert_field(drawing, &insert);
    }
    if (!nrm_dxf_is_present(entity) || drawing->tags.code == DXF_END) {
        return;
    }
    for (int axis = 0; axis < 2; axis++) {
        if (insert.counts[axis] < 1 || insert.spacing[axis] == 0) {
            insert.counts[axis] = 1;
        }
    }
    const dxf_item item = {nrm_dxf_find_layer(drawing, entity->layer),
                           stated_color(entity->colors),
                           {(uint32_t)drawing->inserts.count, 0}};
    if (!insert.block) {
        nrm_fail_at(drawing->in, entity->place, "an INSERT names no block");
    } else if (append(drawing->in, &drawing->inserts, &insert, sizeof insert)) {
        append(drawing->in, &drawing->items, &item, sizeof item);
    }
}

void nrm_dxf_read_entity(dxf_drawing *drawing) {
    dxf_tags *tags = &drawing->tags;
    const span type = tag_word(tags);
    dxf_entity entity = {.drawing = drawing, .place = tags->place};
    if (span_is(type, "3DFACE")) {
        read_3dface(&entity);
    } else if (span_is(type, "POLYLINE")) {
        nrm_dxf_read_polyline(&entity);
    } else if (span_is(type, "MESH")) {
        nrm_dxf_read_mesh(&entity);
    } else if (span_is(type, "INSERT")) {
        read_insert(&entity);
    } else if (span_is(type, "SEQEND") || span_is(type, "VERTEX") || span_is(type, "VIEWPORT")) {
        skip_fields(tags); /* parts of an entity that has been counted, or of a sheet */
    } else {
        while (next_field(tags)) {
            if (tags->code == PAPER_SPACE) {
                take_common_field(&entity);
            }
        }
        if (nrm_dxf_is_present(&entity)) {
            nrm_dxf_tally(drawing, type);
        }
    }
}
