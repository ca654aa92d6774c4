/* Heights as a mesh. */
#include "codecs.h"
#include "src/io/source.h"

#include <normalis/heightmap.h>

#include <math.h>
#include <stdlib.h>

static double height_at(const nrm_heightfield *field, size_t column, size_t row) {
    static const size_t sizes[] = {sizeof(float), sizeof(double), 1, 2, 2};
    union {
        float f32;
        double f64;
        uint8_t u8;
        uint16_t u16;
        int16_t i16;
    } sample = {0};
    const size_t size = sizes[field->format];
    const size_t stride =
        field->grid.row_stride ? field->grid.row_stride : field->grid.columns * size;
    memcpy(&sample, (const char *)field->grid.heights + row * stride + column * size, size);
    switch (field->format) {
    case NRM_HEIGHT_F32:
        return sample.f32;
    case NRM_HEIGHT_F64:
        return sample.f64;
    case NRM_HEIGHT_U8:
        return sample.u8;
    case NRM_HEIGHT_U16:
        return sample.u16;
    default:
        return sample.i16;
    }
}

/* Measured from whichever end of the axis is the lower. */
static double coordinate(size_t place, size_t count, double cell) {
    return (double)(cell < 0 ? count - 1 - place : place) * fabs(cell);
}

static bool place_vertices(io_call *call, const nrm_heightfield *field, double *xyz, double *uv) {
    const nrm_height_grid grid = field->grid;
    const size_t up = field->y_up ? 1 : 2;
    for (size_t row = 0; row < grid.rows; row++) {
        for (size_t column = 0; column < grid.columns; column++, xyz += 3, uv += 2) {
            xyz[0] = coordinate(column, grid.columns, field->cell[0]);
            xyz[3 - up] = coordinate(row, grid.rows, field->cell[1]);
            xyz[up] = height_at(field, column, row) * field->height_scale;
            uv[0] = ((double)column + 0.5) / (double)grid.columns;
            uv[1] = ((double)(grid.rows - row) - 0.5) / (double)grid.rows;
            if (!isfinite(xyz[0]) || !isfinite(xyz[1]) || !isfinite(xyz[2])) {
                return nrm_fail(call, NRM_IO_ERROR_CONTENT,
                                "the vertex of column %zu and row %zu is not finite", column, row);
            }
        }
    }
    return true;
}

static void join_cells(const nrm_heightfield *field, uint32_t *indices) {
    const uint32_t columns = (uint32_t)field->grid.columns;
    /* Each negative cell, and the exchange of y and z, mirrors the grid. */
    const bool mirrored = (field->cell[0] < 0) ^ (field->cell[1] < 0) ^ field->y_up;
    for (uint32_t row = 0; row + 1 < field->grid.rows; row++) {
        for (uint32_t first = row * columns; first + 1 < (row + 1) * columns;
             first++, indices += 6) {
            const uint32_t opposite = first + columns + 1;
            const uint32_t right = first + (mirrored ? columns : 1);
            const uint32_t left = first + (mirrored ? 1 : columns);
            memcpy(indices, (uint32_t[]){first, right, opposite, first, opposite, left},
                   6 * sizeof *indices);
        }
    }
}

static bool build(io_call *call, const nrm_heightfield *field, bool flat, nrm_model *model) {
    const size_t vertices = field->grid.columns * field->grid.rows;
    const size_t faces = 2 * (field->grid.columns - 1) * (field->grid.rows - 1);
    const size_t normal_count = flat ? faces : vertices;
    nrm_source *owner = calloc(1, sizeof *owner);
    if (!owner) {
        return nrm_fail_memory(call);
    }
    uint32_t *indices = owner->indices.items = malloc(3 * faces * sizeof *indices);
    uint32_t *owners = owner->normals.indices.items =
        flat ? malloc(3 * faces * sizeof *owners) : NULL;
    double *positions = owner->positions.items = malloc(3 * vertices * sizeof *positions);
    double *uvs = owner->uvs.values.items = malloc(2 * vertices * sizeof *uvs);
    double *normals = owner->normals.values.items = malloc(3 * normal_count * sizeof *normals);
    *model = (nrm_model){.mesh = nrm_triangles(indices, faces, vertices),
                         .positions = positions,
                         .uvs = {uvs, vertices, NULL},
                         .normals = {normals, normal_count, owners},
                         .source = owner};
    if (!indices || (flat && !owners) || !positions || !uvs || !normals) {
        return nrm_fail_memory(call);
    }
    if (!place_vertices(call, field, positions, uvs)) {
        return false;
    }
    join_cells(field, indices);
    for (size_t corner = 0; flat && corner < 3 * faces; corner++) {
        owners[corner] = (uint32_t)(corner / 3);
    }
    nrm_options options = call->options.computing;
    options.clockwise = false;
    for (size_t axis = 0; axis < 3; axis++) {
        options.fallback[axis] = axis == (field->y_up ? 1 : 2);
    }
    const nrm_output output = nrm_output_f64(normals);
    return nrm_core_succeeded(call, flat ? nrm_face_normals(&model->mesh, nrm_input_f64(positions),
                                                            (nrm_face_output){.normals = output},
                                                            &options, NULL)
                                         : nrm_heightfield_normals(field, output, &options, NULL));
}

nrm_io_status nrm_terrain_model(const nrm_heightfield *field, bool flat,
                                const nrm_io_options *options, nrm_model *model,
                                nrm_io_error *error) {
    io_call call = nrm_image_call("terrain", options, error);
    if (!model) {
        nrm_fail(&call, NRM_IO_ERROR_ARGUMENT, "there is nowhere to put the model");
        return call.status;
    }
    *model = (nrm_model){0};
    if (!nrm_check_heightfield(&call, field)) {
        return call.status;
    }
    const nrm_height_grid grid = field->grid;
    if (grid.columns < 2 || grid.rows < 2 || grid.columns * grid.rows > NRM_TERRAIN_MAX_VERTICES) {
        nrm_fail(&call, NRM_IO_ERROR_CONTENT,
                 "a mesh needs at least 2 x 2 heights and at most %d in all, not %zu x %zu",
                 NRM_TERRAIN_MAX_VERTICES, grid.columns, grid.rows);
    } else if (!build(&call, field, flat, model)) {
        nrm_model_release(model);
    }
    return call.status;
}
