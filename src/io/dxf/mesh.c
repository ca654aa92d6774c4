/* Reading a MESH. It uses the same codes for several lists, which only their order tells apart. */
#include "entity.h"

static void read_vertices(dxf_entity *entity, int64_t declared) {
    dxf_drawing *drawing = entity->drawing;
    dxf_tags *tags = &drawing->tags;
    int64_t count = 0;
    for (; tags->code == DXF_POINT && tags_ok(tags); count++) {
        const char *place = tags->place;
        double point[3] = {nrm_dxf_real(tags)};
        while (nrm_dxf_next_own(entity) && tags->code != DXF_POINT &&
               take_coordinate(tags, DXF_POINT, 1, point)) {
        }
        nrm_dxf_add_vertex(drawing, place, point);
    }
    if (count != declared && tags->code != DXF_END) {
        nrm_fail_at(drawing->in, entity->place, "a MESH declares %lld vertices, and has %lld",
                    (long long)declared, (long long)count);
    }
}

/* Takes the face list's next item, which must be from 0 to `highest`. */
static bool next_item(dxf_entity *entity, int64_t highest, const char *meaning, int64_t *item) {
    dxf_tags *tags = &entity->drawing->tags;
    if (!nrm_dxf_next_own(entity) || tags->code != DXF_LIST_ITEM) {
        return tags->code != DXF_END &&
               nrm_fail_at(tags->in, tags->place, "a MESH's face list is shorter than it declares");
    }
    *item = nrm_dxf_integer(tags);
    if (*item < 0 || *item > highest) {
        return nrm_fail_at(tags->in, tags->place, "%lld is not %s: the highest possible is %lld",
                           (long long)*item, meaning, (long long)highest);
    }
    return tags_ok(tags);
}

static void read_faces(dxf_entity *entity, size_t first_vertex) {
    dxf_drawing *drawing = entity->drawing;
    const int64_t last_vertex = (int64_t)(drawing->parts.count - first_vertex) - 1;
    int64_t size = 0;
    for (int64_t left = nrm_dxf_integer(&drawing->tags);
         left > 0 && next_item(entity, left - 1, "the size of a face in this MESH", &size);
         left -= size + 1) {
        const char *place = drawing->tags.place;
        const size_t first_corner = drawing->in->source->indices.count;
        for (int64_t i = 0, vertex = 0; i < size; i++) {
            if (!next_item(entity, last_vertex, "a vertex of this MESH", &vertex)) {
                return;
            }
            add_corner(drawing->in, (uint32_t)(first_vertex + (size_t)vertex));
        }
        nrm_dxf_end_face(drawing, place, first_corner);
    }
    if (drawing->tags.code != DXF_RECORD && nrm_dxf_next_own(entity) &&
        drawing->tags.code == DXF_LIST_ITEM && nrm_dxf_integer(&drawing->tags) > 2) {
        nrm_fail_at(drawing->in, drawing->tags.place,
                    "a MESH's face list is longer than it declares");
    }
}

void nrm_dxf_read_mesh(dxf_entity *entity) {
    dxf_drawing *drawing = entity->drawing;
    dxf_tags *tags = &drawing->tags;
    int64_t level = 0;
    int64_t declared = 0;
    /* An earlier tag with the code of the vertex count is the size of a preview. */
    while (nrm_dxf_next_own(entity) && tags->code != DXF_POINT && tags->code != DXF_LIST_SIZE) {
        level = tags->code == DXF_SMOOTHNESS ? nrm_dxf_integer(tags) : level;
        declared = tags->code == DXF_VERTEX_COUNT ? nrm_dxf_integer(tags) : declared;
    }
    if (!nrm_dxf_is_present(entity)) {
        return;
    }
    const size_t first_vertex = drawing->parts.count;
    const size_t first_face = drawing->layout->places.count;
    read_vertices(entity, declared);
    if (tags->code == DXF_LIST_SIZE) {
        read_faces(entity, first_vertex);
    } else if (tags->code != DXF_END) {
        nrm_fail_at(drawing->in, tags->place, "a MESH has no face list after its vertices");
    }
    /* From here on, the code of the smoothness starts what overrides a face's properties. */
    bool overrides = false;
    dxf_color_fields own = entity->colors;
    for (; tags->code > DXF_RECORD; nrm_dxf_next_own(entity)) {
        own = overrides ? own : entity->colors;
        overrides |= tags->code == DXF_SMOOTHNESS;
        if (tags->code == DXF_CREASE_COUNT && nrm_dxf_integer(tags)) {
            nrm_list_phrase(&drawing->in->source->extras, "MESH creases");
        }
    }
    if (overrides) {
        entity->colors = own;
        nrm_list_phrase(&drawing->in->source->extras, "a MESH's overrides for single faces");
    }
    if (level > 0) {
        nrm_list_phrase(&drawing->in->source->extras, "the subdivision of smooth MESH entities");
    }
    add_faces_of(entity, first_face);
}
