/* Turning a stored face over, and leaving all else in its entity as it is. */
#include "reverse.h"
#include "dxf.h"

#include <stdlib.h>

/* For each new corner, the old one; and the old edge that now starts there, which may be hidden. */
typedef struct turn {
    int corners[4], edges[4];
} turn;

static const turn triangle = {{0, 2, 1}, {2, 1, 0}};
static const turn quad = {{0, 3, 2, 1}, {3, 2, 1, 0}};
static const turn padded_triangle = {{0, 2, 1, 1}, {3, 1, 2, 0}}; /* its last corner is repeated */

static bool is_index(const dxf_tags *tags) {
    return tags->code >= DXF_INDEX && tags->code < DXF_INDEX + 4;
}

static void put_3dface(const dxf_writer *dxf, dxf_tags *tags) {
    double points[4 * 3] = {0};
    bool has_fourth = false;
    for (dxf_tags ahead = *tags; next_field(&ahead);) {
        has_fourth |= take_coordinate(&ahead, DXF_POINT, 4, points) && ahead.code % 10 == 3;
    }
    const bool padded = !has_fourth || (points[6] == points[9] && points[7] == points[10] &&
                                        points[8] == points[11]);
    const turn *order = padded ? &padded_triangle : &quad;
    bool written = false;
    do {
        if (tags->code == DXF_FLAGS) {
            const int64_t old = nrm_dxf_integer(tags);
            int64_t hidden = old & ~(int64_t)15;
            for (int i = 0; i < 4; i++) {
                hidden |= (old >> order->edges[i] & 1) << i;
            }
            nrm_dxf_put_integer(dxf, DXF_FLAGS, hidden);
        } else if (!take_coordinate(tags, DXF_POINT, 4, (double[4 * 3]){0})) {
            nrm_dxf_put_tag(dxf, tags);
        } else {
            for (int i = 0; i < 4 && !written; i++) {
                nrm_dxf_put_point(dxf, DXF_POINT + i, points + 3 * (size_t)order->corners[i]);
            }
            written = true;
        }
    } while (next_field(tags));
}

static void put_face_record(const dxf_writer *dxf, dxf_tags *tags) {
    int64_t indices[4] = {0};
    for (dxf_tags ahead = *tags; next_field(&ahead);) {
        if (is_index(&ahead)) {
            indices[ahead.code - DXF_INDEX] = nrm_dxf_integer(&ahead);
        }
    }
    const turn *order = !indices[3]                              ? &triangle
                        : llabs(indices[3]) == llabs(indices[2]) ? &padded_triangle
                                                                 : &quad;
    do {
        const int i = tags->code - DXF_INDEX;
        if (is_index(tags) && indices[i]) {
            const int64_t vertex = llabs(indices[order->corners[i]]);
            nrm_dxf_put_integer(dxf, tags->code, indices[order->edges[i]] < 0 ? -vertex : vertex);
        } else {
            nrm_dxf_put_tag(dxf, tags);
        }
    } while (next_field(tags));
}

static void put_record(const dxf_writer *dxf, dxf_tags *tags) {
    do {
        nrm_dxf_put_tag(dxf, tags);
    } while (next_field(tags));
}

/* Comments may lie between the items. */
static void put_list_face(const dxf_writer *dxf, dxf_tags *tags) {
    const size_t size = (size_t)nrm_dxf_integer(tags);
    int64_t *corners = calloc(size, sizeof *corners);
    if (!corners) {
        nrm_fail_memory(dxf->out->call);
        return;
    }
    dxf_tags ahead = *tags;
    for (size_t i = 0; i < size && nrm_dxf_next(&ahead);) {
        if (ahead.code == DXF_LIST_ITEM) {
            corners[i++] = nrm_dxf_integer(&ahead);
        }
    }
    nrm_dxf_put_tag(dxf, tags);
    for (size_t i = 0; nrm_dxf_next(tags) && i < size;) {
        if (tags->code == DXF_LIST_ITEM) {
            nrm_dxf_put_integer(dxf, DXF_LIST_ITEM, corners[(size - i++) % size]);
        } else {
            nrm_dxf_put_tag(dxf, tags);
        }
    }
    free(corners);
}

/* Stores the fields from 70 to 74, and goes on to the next record. */
static void take_integers(dxf_tags *tags, int64_t values[5]) {
    while (next_field(tags)) {
        if (tags->code == DXF_FLAGS || is_index(tags)) {
            values[tags->code - DXF_FLAGS] = nrm_dxf_integer(tags);
        }
    }
}

/* Writes the VERTEX records at these places with each row backwards. */
static void put_rows(const dxf_writer *dxf, const dxf_tags *tags, array places, int64_t columns) {
    const size_t width = columns > 0 && places.count % (size_t)columns == 0 ? (size_t)columns : 1;
    for (size_t i = 0; i < places.count; i++) {
        const char *place = ((const char **)places.items)[i - i % width + width - 1 - i % width];
        dxf_tags vertex = tags_from(tags->in, tags->form, place);
        if (nrm_dxf_next(&vertex)) {
            put_record(dxf, &vertex);
        }
    }
    free(places.items);
}

/* A grid turns over as a whole. If it is smoothed, its control grid turns with the fitted one. */
static void put_grid(const dxf_writer *dxf, dxf_tags *tags) {
    dxf_tags start = *tags;
    put_record(dxf, &start);
    int64_t header[5] = {0};
    take_integers(tags, header);
    array control = {0};
    array surface = {0};
    while (at_record(tags, "VERTEX")) {
        const char *place = tags->place;
        int64_t fields[5] = {0};
        take_integers(tags, fields);
        const bool fitted = header[3] && fields[0] & DXF_FITTED_VERTEX;
        append(tags->in, fitted ? &surface : &control, &place, sizeof place);
    }
    put_rows(dxf, tags, control, header[2]);
    put_rows(dxf, tags, surface, header[4]);
}

void nrm_dxf_put_reversed(const dxf_writer *dxf, dxf_tags *tags) {
    if (tags->code == DXF_LIST_ITEM) {
        put_list_face(dxf, tags);
    } else if (at_record(tags, "3DFACE")) {
        put_3dface(dxf, tags);
    } else if (at_record(tags, "VERTEX")) {
        put_face_record(dxf, tags);
    } else {
        put_grid(dxf, tags);
    }
}
