/* Terrain through the library, from heights that no image holds. */
#include "io/scratch.h"

#include <normalis/heightmap.h>

#include <math.h>

Test(heightmap, a_mesh_takes_every_format_and_faces_up_whichever_way_its_cells_run) {
    const void *const heights[] = {(float[]){1, 4, 5, 8}, (double[]){1, 4, 5, 8},
                                   (uint8_t[]){1, 4, 5, 8}, (uint16_t[]){1, 4, 5, 8},
                                   (int16_t[]){-7, -4, -3, 0}};
    for (unsigned kind = 0; kind < 5 * 16; kind++) {
        nrm_heightfield field =
            nrm_heightfield_of(heights[kind / 16], (nrm_height_format)(kind / 16), 2, 2);
        field.cell[0] = kind & 1 ? -12 : 12;
        field.cell[1] = kind & 2 ? -12 : 12;
        field.y_up = kind & 4;
        const size_t up = field.y_up ? 1 : 2;
        nrm_model model;
        cr_assert(nrm_terrain_model(&field, kind & 8, NULL, &model, NULL) == NRM_IO_OK);
        const double *normal =
            model.normals.values + 3 * (size_t)nrm_vector_at(&model.mesh, &model.normals, 5);
        cr_expect(fabs(normal[0] + field.cell[0] / 52) + fabs(normal[3 - up] + field.cell[1] / 39) +
                          fabs(normal[up] - 12.0 / 13) <
                      1e-14,
                  "kind %u", kind);
        cr_expect(model.positions[up] == (field.format == NRM_HEIGHT_I16 ? -7 : 1));
        nrm_model_release(&model);
    }
}

Test(heightmap, a_hole_is_level_in_a_map_and_refused_in_a_mesh) {
    nrm_heightfield field = nrm_heightfield_of((float[]){0, 9, 9, NAN}, NRM_HEIGHT_F32, 2, 2);
    nrm_image map;
    nrm_model model;
    nrm_io_error error;
    cr_assert(nrm_terrain_normal_map(&field, (nrm_map_encoding){0}, NULL, &map, NULL) == NRM_IO_OK);
    cr_expect(nrm_image_get(&map, 0, 0, 0) < 50 && nrm_image_get(&map, 1, 0, 2) == 255);
    nrm_image_release(&map);
    cr_expect(nrm_terrain_model(&field, false, NULL, &model, &error) == NRM_IO_ERROR_CONTENT);
    expect_part(error.message, "column 1 and row 1 is not finite");
    field.grid.columns = field.grid.rows = 8400;
    cr_expect(nrm_terrain_model(&field, false, NULL, &model, &error) == NRM_IO_ERROR_CONTENT);
    expect_part(error.message, "at most 70000000");
    field.cell[0] = 0;
    cr_expect(nrm_terrain_normal_map(&field, (nrm_map_encoding){0}, NULL, &map, &error) ==
              NRM_IO_ERROR_ARGUMENT);
    expect_part(error.message, "cell size");
    cr_expect(!map.samples && !model.positions);
}

Test(heightmap, a_map_of_many_blocks_has_the_heightfields_normals) {
    enum { COLUMNS = 531, ROWS = 19, COUNT = COLUMNS * ROWS };
    static uint8_t heights[COUNT];
    static double normals[3 * COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        heights[i] = (uint8_t)(i * i % 7);
    }
    const nrm_heightfield field = nrm_heightfield_of(heights, NRM_HEIGHT_U8, COLUMNS, ROWS);
    nrm_image map;
    cr_assert(nrm_heightfield_normals(&field, nrm_output_f64(normals), NULL, NULL) == NRM_OK);
    cr_assert(nrm_terrain_normal_map(&field, (nrm_map_encoding){.bits = 16},
                                     &(nrm_io_options){.computing.threads = 3}, &map,
                                     NULL) == NRM_IO_OK);
    size_t wrong = 0;
    for (size_t i = 0; i < COUNT_OF(normals); i++) {
        wrong += fabs(((uint16_t *)map.samples)[i] - 65535 * (normals[i] + 1) / 2) > 0.5001;
    }
    cr_expect(!wrong);
    nrm_image_release(&map);
}
