/* Reading the POLYLINEs that are surfaces: polyface meshes, and polygon meshes, which are grids. */
#include "entity.h"

#include <stdlib.h>

enum { GRID_SIZE = 71, FITTED_SIZE = 73 }; /* M, then N */

typedef struct vertex_record {
    dxf_entity entity;
    double point[3];
    int64_t flags, indices[4];
    bool has_indices;
} vertex_record;

static bool next_vertex(dxf_drawing *drawing, vertex_record *record) {
    dxf_tags *tags = &drawing->tags;
    if (!at_record(tags, "VERTEX")) {
        return false;
    }
    *record = (vertex_record){.entity = {.drawing = drawing, .place = tags->place}};
    while (nrm_dxf_next_own(&record->entity)) {
        if (tags->code == DXF_FLAGS) {
            record->flags = nrm_dxf_integer(tags);
        } else if (tags->code >= DXF_INDEX && tags->code < DXF_INDEX + 4) {
            record->indices[tags->code - DXF_INDEX] = nrm_dxf_integer(tags);
            record->has_indices = true;
        } else {
            take_coordinate(tags, DXF_POINT, 1, record->point);
        }
    }
    return tags->code != DXF_END && tags_ok(tags);
}

/* The counts in a polyface's header need not be right, and its faces may precede its vertices. */
static void read_polyface(dxf_entity *entity) {
    dxf_drawing *drawing = entity->drawing;
    reader *in = drawing->in;
    dxf_name *own_layer = nrm_dxf_find_layer(drawing, entity->layer);
    const size_t first_vertex = drawing->parts.count;
    int64_t highest = 0;
    const char *highest_place = NULL;
    for (vertex_record record; next_vertex(drawing, &record);) {
        const char *place = record.entity.place;
        if (!record.indices[0] && (!record.has_indices || record.flags & DXF_MESH_VERTEX)) {
            nrm_dxf_add_vertex(drawing, place, record.point);
            continue;
        }
        const size_t first_corner = in->source->indices.count;
        for (size_t i = 0; i < 4 && record.indices[i]; i++) {
            const int64_t number = llabs(record.indices[i]); /* a minus only hides an edge */
            if (number > highest) {
                highest = number;
                highest_place = place;
            }
            add_corner(in, (uint32_t)(first_vertex + (size_t)number - 1));
        }
        const size_t face = drawing->layout->places.count;
        nrm_dxf_end_face(drawing, place, first_corner);
        dxf_name *layer = nrm_dxf_find_layer(drawing, record.entity.layer);
        const dxf_color color = stated_color(record.entity.colors);
        nrm_dxf_add_faces(drawing, layer ? layer : own_layer,
                          color != DXF_BY_LAYER ? color : stated_color(entity->colors), face);
    }
    const size_t count = drawing->parts.count - first_vertex;
    if ((size_t)highest > count && drawing->tags.code != DXF_END) {
        nrm_fail_at(in, highest_place, "a face names vertex %lld, and its polyface mesh has %zu",
                    (long long)highest, count);
    }
}

/* The faces turn from the direction of M to that of N. */
static void add_grid_faces(dxf_entity *entity, size_t first_vertex, size_t rows, size_t columns,
                           int64_t flags) {
    dxf_drawing *drawing = entity->drawing;
    const size_t first_face = drawing->layout->places.count;
    const size_t last_row = flags & DXF_CLOSED_M && rows > 2 ? rows : rows - 1;
    const size_t last_column = flags & DXF_CLOSED_N && columns > 2 ? columns : columns - 1;
    for (size_t m = 0; m < last_row && tags_ok(&drawing->tags); m++) {
        const size_t row = first_vertex + m * columns;
        const size_t next_row = first_vertex + (m + 1) % rows * columns;
        for (size_t n = 0; n < last_column; n++) {
            const size_t next = (n + 1) % columns;
            const size_t corners[4] = {row + n, next_row + n, next_row + next, row + next};
            const size_t first_corner = drawing->in->source->indices.count;
            for (size_t i = 0; i < 4; i++) {
                add_corner(drawing->in, (uint32_t)corners[i]);
            }
            nrm_dxf_end_face(drawing, entity->place, first_corner);
        }
    }
    add_faces_of(entity, first_face);
}

/* A smoothed grid holds its control vertices and a finer grid fitted to them, which is the surface.
 */
static void read_grid(dxf_entity *entity, int64_t flags, const int64_t sizes[4]) {
    dxf_drawing *drawing = entity->drawing;
    const dxf_tags start = drawing->tags;
    vertex_record record;
    int64_t fitted = 0;
    while (sizes[2] && !fitted && next_vertex(drawing, &record)) {
        fitted = record.flags & DXF_FITTED_VERTEX;
    }
    drawing->tags = start;
    const size_t first_vertex = drawing->parts.count;
    while (next_vertex(drawing, &record)) {
        if ((record.flags & fitted) == fitted) {
            nrm_dxf_add_vertex(drawing, record.entity.place, record.point);
        }
    }
    const int64_t *size = fitted ? sizes + FITTED_SIZE - GRID_SIZE : sizes;
    const size_t count = drawing->parts.count - first_vertex;
    if (size[0] > 0 && size[1] > 0 && (double)size[0] * (double)size[1] == (double)count) {
        add_grid_faces(entity, first_vertex, (size_t)size[0], (size_t)size[1], flags);
    } else if (drawing->tags.code != DXF_END) {
        nrm_fail_at(drawing->in, entity->place, "a polygon mesh of %lld by %lld has %zu vertices",
                    (long long)size[0], (long long)size[1], count);
    }
}

void nrm_dxf_read_polyline(dxf_entity *entity) {
    dxf_tags *tags = &entity->drawing->tags;
    int64_t flags = 0;
    int64_t sizes[4] = {0};
    while (nrm_dxf_next_own(entity)) {
        if (tags->code == DXF_FLAGS) {
            flags = nrm_dxf_integer(tags);
        } else if (tags->code >= GRID_SIZE && tags->code < GRID_SIZE + 4) {
            sizes[tags->code - GRID_SIZE] = nrm_dxf_integer(tags);
        }
    }
    if (!nrm_dxf_is_present(entity)) {
        return;
    }
    if (flags & DXF_POLYFACE) {
        read_polyface(entity);
    } else if (flags & DXF_GRID) {
        read_grid(entity, flags, sizes);
    } else {
        nrm_dxf_skip(entity->drawing, "POLYLINE");
    }
}
