/* Writing a model as a new drawing, with one entity for each part. That is a polyface mesh, which
 * nearly every program reads, if one can hold the part; and otherwise a MESH. A MESH has one
 * colour, so a part with more may take several entities. */
#include "colors.h"
#include "dxf.h"
#include "skeleton.h"

#include <stdlib.h>

/* A polyface has 16-bit counts. A MESH has 32-bit ones, and its face list has an item for each face
 * and each corner. */
enum { POLYFACE_LIMIT = INT16_MAX, LIST_LIMIT = INT32_MAX };

/* The faces of one part, and the vertices that they use. */
typedef struct part {
    const dxf_stretch *stretches, *end;
    size_t face_count, corner_count, largest_face;
    uint32_t *vertices; /* in the model's order */
    size_t vertex_count;
    uint32_t *numbers; /* for each of the model's vertices that the part uses: its place, from 1 */
} part;

static int compare_vertices(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

static void survey_face(const nrm_mesh *mesh, size_t face, part *found) {
    const size_t size = size_of_face(mesh, face);
    found->face_count++;
    found->corner_count += size;
    found->largest_face = size > found->largest_face ? size : found->largest_face;
    for (size_t i = 0; i < size; i++) {
        const uint32_t vertex = vertex_at(mesh, nrm_first_corner(mesh, face) + i);
        /* A number may be left from an earlier part, but then does not lead back to its vertex. */
        const uint32_t number = found->numbers[vertex];
        if (!number || number > found->vertex_count || found->vertices[number - 1] != vertex) {
            found->vertices[found->vertex_count++] = vertex;
            found->numbers[vertex] = (uint32_t)found->vertex_count;
        }
    }
}

/* Goes on to the part that follows `current`. */
static void next_part(const nrm_mesh *mesh, const dxf_stretch *last, part *current) {
    const dxf_stretch *first = current->end;
    part found = {.stretches = first, .vertices = current->vertices, .numbers = current->numbers};
    for (found.end = first; found.end < last && found.end->rank == first->rank; found.end++) {
        for (size_t face = found.end->first_face; face < found.end->end_face; face++) {
            survey_face(mesh, face, &found);
        }
    }
    qsort(found.vertices, found.vertex_count, sizeof *found.vertices, compare_vertices);
    for (size_t i = 0; i < found.vertex_count; i++) {
        found.numbers[found.vertices[i]] = (uint32_t)i + 1;
    }
    *current = found;
}

static int64_t number_at(const nrm_model *model, const part *piece, size_t face, size_t i) {
    return piece->numbers[vertex_at(&model->mesh, written_corner(model, face, i))];
}

static void put_position(const dxf_writer *dxf, const nrm_model *model, size_t vertex) {
    const nrm_vector point = nrm_dxf_position(model, vertex);
    if (!nrm_is_finite(point)) {
        nrm_fail(dxf->out->call, NRM_IO_ERROR_CONTENT,
                 "the position of vertex %zu is not finite, which DXF cannot hold",
                 vertex + model->first_number);
    }
    nrm_dxf_put_point(dxf, DXF_POINT, (double[]){point.x, point.y, point.z});
}

static void put_color(const dxf_writer *dxf, dxf_color color) {
    if (color & DXF_RGB) {
        nrm_dxf_put_integer(dxf, DXF_TRUE_COLOR, color ^ DXF_RGB);
    }
}

static bool has_one_color(const nrm_model *model, const part *piece) {
    const dxf_color first = nrm_dxf_color_of(model, piece->stretches->first_face);
    bool same = true;
    for (const dxf_stretch *stretch = piece->stretches; stretch < piece->end; stretch++) {
        for (size_t face = stretch->first_face; same && face < stretch->end_face; face++) {
            same = nrm_dxf_color_of(model, face) == first;
        }
    }
    return same;
}

static void put_polyface(dxf_document *document, const nrm_model *model, const part *piece) {
    const dxf_writer *dxf = &document->dxf;
    const char *layer = piece->stretches->layer;
    const uint64_t owner = nrm_dxf_start_entity(document, "POLYLINE", 0, layer);
    nrm_dxf_put_tags(dxf, "100 AcDbPolyFaceMesh|66 1|10 0|20 0|30 0|70 64");
    nrm_dxf_put_integer(dxf, DXF_INDEX, (int64_t)piece->vertex_count);
    nrm_dxf_put_integer(dxf, DXF_INDEX + 1, (int64_t)piece->face_count);
    for (size_t i = 0; i < piece->vertex_count; i++) {
        nrm_dxf_start_entity(document, "VERTEX", owner, layer);
        nrm_dxf_put_tags(dxf, "100 AcDbVertex|100 AcDbPolyFaceMeshVertex");
        put_position(dxf, model, piece->vertices[i]);
        nrm_dxf_put_integer(dxf, DXF_FLAGS, DXF_POLYFACE_RECORD | DXF_MESH_VERTEX);
    }
    for (const dxf_stretch *stretch = piece->stretches; stretch < piece->end; stretch++) {
        for (size_t face = stretch->first_face; face < stretch->end_face; face++) {
            nrm_dxf_start_entity(document, "VERTEX", owner, layer);
            put_color(dxf, nrm_dxf_color_of(model, face));
            nrm_dxf_put_tags(dxf, "100 AcDbFaceRecord|10 0|20 0|30 0|70 128");
            for (size_t i = 0; i < size_of_face(&model->mesh, face); i++) {
                nrm_dxf_put_integer(dxf, DXF_INDEX + (int)i, number_at(model, piece, face, i));
            }
        }
    }
    nrm_dxf_start_entity(document, "SEQEND", owner, layer);
}

static void put_mesh(dxf_document *document, const nrm_model *model, const part *piece) {
    const dxf_writer *dxf = &document->dxf;
    nrm_dxf_start_entity(document, "MESH", 0, piece->stretches->layer);
    put_color(dxf, nrm_dxf_color_of(model, piece->stretches->first_face));
    nrm_dxf_put_tags(dxf, "100 AcDbSubDMesh|71 2|72 0|91 0");
    nrm_dxf_put_integer(dxf, DXF_VERTEX_COUNT, (int64_t)piece->vertex_count);
    for (size_t i = 0; i < piece->vertex_count && writing(dxf->out); i++) {
        put_position(dxf, model, piece->vertices[i]);
    }
    nrm_dxf_put_integer(dxf, DXF_LIST_SIZE, (int64_t)(piece->face_count + piece->corner_count));
    for (const dxf_stretch *stretch = piece->stretches; stretch < piece->end; stretch++) {
        for (size_t face = stretch->first_face; face < stretch->end_face && writing(dxf->out);
             face++) {
            const size_t size = size_of_face(&model->mesh, face);
            nrm_dxf_put_integer(dxf, DXF_LIST_ITEM, (int64_t)size);
            for (size_t i = 0; i < size; i++) {
                nrm_dxf_put_integer(dxf, DXF_LIST_ITEM, number_at(model, piece, face, i) - 1);
            }
        }
    }
    nrm_dxf_put_tags(dxf, "94 0|95 0|90 0");
}

static bool fits_polyface(const part *piece) {
    return piece->largest_face <= 4 && piece->vertex_count <= POLYFACE_LIMIT &&
           piece->face_count <= POLYFACE_LIMIT;
}

static void put_entity(dxf_document *document, const nrm_model *model, const part *piece) {
    if (fits_polyface(piece)) {
        put_polyface(document, model, piece);
    } else if (piece->face_count + piece->corner_count <= LIST_LIMIT) {
        put_mesh(document, model, piece);
    } else {
        nrm_fail(document->dxf.out->call, NRM_IO_ERROR_CONTENT,
                 "the part '%.80s' is too large for a MESH", piece->stretches->part);
    }
}

/* The end of the faces from `first` on that one entity is sure to hold, with their colours. */
static size_t end_of_entity(const nrm_model *model, size_t first, size_t end) {
    bool one_color = true;
    bool polyface = true;
    for (size_t face = first; face < end; face++) {
        one_color &= nrm_dxf_color_of(model, face) == nrm_dxf_color_of(model, first);
        polyface &= size_of_face(&model->mesh, face) <= 4 && face - first < POLYFACE_LIMIT / 4;
        if (!one_color && !polyface) {
            return face;
        }
    }
    return end;
}

static void put_in_pieces(dxf_document *document, const nrm_model *model, const part *whole) {
    for (const dxf_stretch *stretch = whole->stretches; stretch < whole->end; stretch++) {
        dxf_stretch faces = *stretch;
        for (; faces.first_face < stretch->end_face && writing(document->dxf.out);
             faces.first_face = faces.end_face) {
            faces.end_face = end_of_entity(model, faces.first_face, stretch->end_face);
            part piece = {.end = &faces, .vertices = whole->vertices, .numbers = whole->numbers};
            next_part(&model->mesh, &faces + 1, &piece);
            put_entity(document, model, &piece);
        }
    }
}

static void put_parts(writer *out, const nrm_model *model, const dxf_layers *layers, part piece) {
    const nrm_mesh *mesh = &model->mesh;
    /* At most a record for each corner and each face, and two more for each entity. */
    const uint64_t entities = model->face_colors ? mesh->face_count : layers->count;
    const uint64_t most =
        nrm_first_corner(mesh, mesh->face_count) + mesh->face_count + 2 * entities;
    out->expected = 70 * mesh->vertex_count + 13 * most;
    dxf_document document = nrm_dxf_open_document(out, model, layers, most);
    const dxf_stretch *last = layers->stretches + layers->count;
    for (piece.end = layers->stretches; piece.end < last && writing(out);) {
        next_part(mesh, last, &piece);
        if (fits_polyface(&piece) || has_one_color(model, &piece)) {
            put_entity(&document, model, &piece);
        } else {
            put_in_pieces(&document, model, &piece);
        }
    }
    nrm_dxf_close_document(&document);
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        nrm_list_phrase_if(&out->losses, !piece.numbers[vertex], "vertices that no face uses");
    }
}

static void list_losses(writer *out, const nrm_model *model) {
    nrm_list_phrase_if(&out->losses, model->normals.values, DXF_NORMALS);
    nrm_list_phrase_if(&out->losses, model->uvs.values, "texture coordinates");
    nrm_list_phrase_if(&out->losses, model->colors, "vertex colours");
    nrm_list_phrase_if(&out->losses,
                       nrm_color_needs(model->face_colors, model->mesh.face_count).channels == 4,
                       "transparency");
    for (size_t i = 0; i < model->run_count; i++) {
        nrm_run unsaid = model->runs[i];
        unsaid.group = unsaid.object ? unsaid.group : NULL;
        unsaid.object = NULL;
        nrm_lose_runs(out, &(nrm_model){.runs = &unsaid, .run_count = 1});
    }
}

void nrm_dxf_write(writer *out, const nrm_model *model) {
    dxf_layers layers = {0};
    const part piece = {.vertices = calloc(model->mesh.vertex_count + 1, sizeof(uint32_t)),
                        .numbers = calloc(model->mesh.vertex_count + 1, sizeof(uint32_t))};
    list_losses(out, model);
    if (!piece.vertices || !piece.numbers) {
        nrm_fail_memory(out->call);
    } else if (nrm_dxf_make_layers(out->call, model, &layers)) {
        put_parts(out, model, &layers, piece);
    }
    nrm_dxf_free_layers(&layers);
    free(piece.vertices);
    free(piece.numbers);
}
