/* Making the model space's faces from the stored ones, by following its INSERTs. */
#include "drawing.h"

#include <stdlib.h>

typedef struct expander {
    dxf_drawing *drawing;
    array positions, indices, face_ends; /* as they were stored */
    bool in_place;                       /* they are the model's already */
    size_t face_count;
    double corner_total;
    size_t next_report;
    const dxf_name *layer; /* of the last run */
    phrase_list hidden;    /* the layers with faces that a CAD program would not show */
} expander;

/* One copy of a block. */
typedef struct placement {
    affine map;
    bool mirrored;
    dxf_name *layer;   /* which layer 0 stands for */
    dxf_color color;   /* which DXF_BY_BLOCK does */
    const char *place; /* of the INSERT */
} placement;

/* The arbitrary axis algorithm: the coordinate system that an extrusion direction stands for. */
static affine object_axes(nrm_vector extrusion) {
    const nrm_vector z = nrm_direction(extrusion);
    if (nrm_length(z) == 0) {
        return IDENTITY_AFFINE;
    }
    const bool upright = fabs(z.x) < 1.0 / 64 && fabs(z.y) < 1.0 / 64;
    const nrm_vector x = nrm_direction(nrm_cross((nrm_vector){0, upright, !upright}, z));
    return (affine){x, nrm_cross(z, x), z, {0, 0, 0}};
}

/* Right angles are exact, so that copies which should touch do. */
static affine rotation(double degrees, nrm_vector origin) {
    int quarters = 0;
    const double rest = remquo(degrees, 90, &quarters) * (NRM_PI / 180);
    nrm_vector x = {cos(rest), sin(rest), 0};
    for (unsigned turns = (unsigned)quarters % 4; turns; turns--) {
        x = (nrm_vector){-x.y, x.x, 0};
    }
    return (affine){x, {-x.y, x.x, 0}, {0, 0, 1}, origin};
}

/* A copy of the layer's name that lives as long as the source. */
static const char *lasting_name(reader *in, dxf_name *layer) {
    if (layer && !layer->kept) {
        char *copy = nrm_source_allocate(in, strlen(layer->text) + 1);
        layer->kept = copy ? memcpy(copy, layer->text, strlen(layer->text) + 1) : NULL;
    }
    return layer ? layer->kept : "0";
}

static bool note_faces(expander *work, dxf_faces faces, dxf_name *layer, dxf_color color) {
    reader *in = work->drawing->in;
    if (!nrm_dxf_paint(in, color, work->face_count, faces.count)) {
        return false;
    }
    if (!in->source->runs.count || layer != work->layer) {
        const nrm_run run = {.first_face = work->face_count, .object = lasting_name(in, layer)};
        work->layer = layer;
        if (!run.object || !append(in, &in->source->runs, &run, sizeof run)) {
            return false;
        }
        nrm_list_phrase_if(&work->hidden, layer_or_zero(work->drawing, layer)->is_hidden,
                           run.object);
    }
    work->face_count += faces.count;
    array *placed = &work->drawing->layout->placed;
    if (placed->count) {
        dxf_faces *last = (dxf_faces *)placed->items + placed->count - 1;
        if (last->first + last->count == faces.first) {
            last->count += faces.count;
            return true;
        }
    }
    return append(in, placed, &faces, sizeof faces);
}

/* `shift` takes a stored vertex to its copy. In a mirror a face runs backwards, to stay outward. */
static bool copy_faces(expander *work, dxf_faces faces, uint32_t shift, const placement *copy) {
    reader *in = work->drawing->in;
    const uint32_t *ends = work->face_ends.items;
    for (size_t face = faces.first; face < faces.first + faces.count; face++) {
        const uint32_t *corners = (const uint32_t *)work->indices.items + ends[face];
        const size_t size = ends[face + 1] - ends[face];
        for (size_t i = 0; i < size; i++) {
            add_corner(in, corners[i && copy->mirrored ? size - i : i] + shift);
        }
        if (!nrm_end_face(in, NULL)) {
            return false;
        }
    }
    if (in->source->indices.count > work->next_report) {
        work->next_report = in->source->indices.count + (1 << 20);
        nrm_progress(in->call, "Inserting blocks",
                     (double)in->source->indices.count / work->corner_total);
    }
    return tags_ok(&work->drawing->tags);
}

static bool copy_vertices(expander *work, const dxf_block *block, const placement *copy) {
    for (size_t vertex = block->vertices.first; vertex < block->vertices.end; vertex++) {
        nrm_vector point = nrm_get_xyz(work->positions.items, vertex);
        if (!block->model_space) {
            point = move_point(&copy->map, nrm_sub(point, nrm_get_xyz(block->base, 0)));
        }
        /* Only a warning needs a place, which would otherwise pass for the progress of reading. */
        const char *place = nrm_is_finite(point) ? NULL : copy->place;
        if (!nrm_add_vertex(work->drawing->in, place, (double[]){point.x, point.y, point.z},
                            NULL)) {
            return false;
        }
    }
    return true;
}

static bool place_block(expander *work, const dxf_block *block, const placement *copy);

/* An array's rows and columns are rotated, but not scaled. */
/* NOLINTNEXTLINE(misc-no-recursion): measuring has limited the depth */
static bool place_insert(expander *work, const dxf_insert *insert, placement copy) {
    const affine axes = object_axes(nrm_get_xyz(insert->extrusion, 0));
    const affine turned = rotation(insert->degrees, nrm_get_xyz(insert->point, 0));
    const affine local = compose_affine(&axes, &turned);
    const affine frame = compose_affine(&copy.map, &local);
    const double *scale = insert->scale;
    copy.mirrored ^= (scale[0] < 0) ^ (scale[1] < 0) ^ (scale[2] < 0);
    copy.place = insert->place;
    for (int64_t row = 0; row < insert->counts[1]; row++) {
        for (int64_t column = 0; column < insert->counts[0]; column++) {
            const nrm_vector cell = {(double)column * insert->spacing[0],
                                     (double)row * insert->spacing[1], 0};
            copy.map = (affine){nrm_scale(frame.x, scale[0]), nrm_scale(frame.y, scale[1]),
                                nrm_scale(frame.z, scale[2]), move_point(&frame, cell)};
            if (!place_block(work, block_at(work->drawing, insert->block->number - 1), &copy)) {
                return false;
            }
        }
    }
    return true;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static bool place_block(expander *work, const dxf_block *block, const placement *copy) {
    dxf_drawing *drawing = work->drawing;
    const uint32_t shift = (uint32_t)(drawing->in->source->positions.count - block->vertices.first);
    bool placed = work->in_place || copy_vertices(work, block, copy);
    placement inner = *copy;
    if (!block->model_space) {
        inner.map.origin = move_point(&copy->map, nrm_scale(nrm_get_xyz(block->base, 0), -1));
    }
    for (size_t i = block->items.first; placed && i < block->items.end; i++) {
        const dxf_item *item = (const dxf_item *)drawing->items.items + i;
        const dxf_insert *insert = insert_of(drawing, item);
        inner.layer = item->layer ? item->layer : copy->layer;
        inner.color = item->color == DXF_BY_LAYER   ? layer_or_zero(drawing, inner.layer)->color
                      : item->color == DXF_BY_BLOCK ? copy->color
                                                    : item->color;
        placed = insert ? place_insert(work, insert, inner)
                        : note_faces(work, item->faces, inner.layer, inner.color) &&
                              (work->in_place || copy_faces(work, item->faces, shift, copy));
    }
    return placed;
}

/* Takes the stored arrays from the source, and gives it room for the model's. */
static bool set_aside(expander *work, expansion size) {
    reader *in = work->drawing->in;
    nrm_source *source = in->source;
    work->positions = source->positions;
    work->indices = source->indices;
    work->face_ends = source->face_ends;
    source->positions = source->indices = source->face_ends = (array){0};
    work->corner_total = size.corners;
    return nrm_reserve(in, &source->positions, (size_t)size.vertices, 3 * sizeof(double)) &&
           nrm_reserve(in, &source->indices, (size_t)size.corners, sizeof(uint32_t));
}

bool nrm_dxf_expand(dxf_drawing *drawing, expansion inserted) {
    expander work = {.drawing = drawing, .in_place = true};
    expansion size = inserted;
    for (size_t i = 0; i < drawing->blocks.count; i++) {
        const dxf_block *block = block_at(drawing, i);
        add_expansion(&size, block->size, block->model_space);
        work.in_place = work.in_place && (block->model_space || block->size.vertices == 0);
    }
    bool placed = work.in_place || set_aside(&work, size);
    const placement whole = {.map = IDENTITY_AFFINE, .place = drawing->in->source->bytes};
    for (size_t i = 0; placed && i < drawing->blocks.count; i++) {
        placed =
            !block_at(drawing, i)->model_space || place_block(&work, block_at(drawing, i), &whole);
    }
    free(work.positions.items);
    free(work.indices.items);
    free(work.face_ends.items);
    nrm_warn_of_list(drawing->in->call, "layers that are off or frozen are read too", &work.hidden);
    /* A drawing that is all on layer 0 has no parts to name. */
    array *runs = &drawing->in->source->runs;
    if (runs->count == 1 && !work.layer) {
        ((nrm_run *)runs->items)->object = NULL;
    }
    return placed;
}
