/* Builds the platform checks' meshes. */
#include "samples.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

void require(bool condition, const char *expectation) {
    if (!condition) {
        fprintf(stderr, "Expected that %s\n", expectation);
        _Exit(EXIT_FAILURE);
    }
}

void *allocate(size_t count, size_t size) {
    void *memory = calloc(count, size);
    require(memory != NULL, "memory suffices");
    return memory;
}

static uint32_t next_random(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 32);
}

static void add_face(sample *sheet, const uint32_t *corners, uint32_t size) {
    uint32_t end = sheet->offsets[sheet->mesh.face_count];
    for (uint32_t corner = 0; corner < size; corner++) {
        sheet->indices[end++] = corners[corner];
    }
    sheet->offsets[++sheet->mesh.face_count] = end;
}

/* A mixed sheet has triangles, quads, and hexagons that cover two squares. */
static void add_faces(sample *sheet, uint32_t side, sample_faces faces, uint64_t *random) {
    for (uint32_t row = 0; row + 1 < side; row++) {
        for (uint32_t column = 0; column + 1 < side; column++) {
            uint32_t low = row * side + column;
            uint32_t high = low + side;
            uint32_t shape = faces == MIXED ? next_random(random) % FACE_KIND_COUNT : faces;
            if (shape == TRIANGLES) {
                add_face(sheet, (uint32_t[]){low, low + 1, high + 1}, 3);
                add_face(sheet, (uint32_t[]){low, high + 1, high}, 3);
            } else if (shape == QUADS || column + 2 == side) {
                add_face(sheet, (uint32_t[]){low, low + 1, high + 1, high}, 4);
            } else {
                add_face(sheet, (uint32_t[]){low, low + 1, low + 2, high + 2, high + 1, high}, 6);
                column++;
            }
        }
    }
}

static void add_back(sample *sheet, size_t face) {
    uint32_t corners[6];
    uint32_t size = 0;
    for (uint32_t corner = sheet->offsets[face + 1]; corner > sheet->offsets[face]; corner--) {
        corners[size++] = sheet->indices[corner - 1];
    }
    add_face(sheet, corners, size);
}

static void spoil_faces(sample *sheet, sample_flaw flaw, uint64_t *random) {
    size_t face_count = sheet->mesh.face_count;
    for (size_t face = 0; face < face_count; face++) {
        uint32_t first = sheet->offsets[face];
        if (flaw == TWO_SIDED && face < face_count / 2) {
            add_back(sheet, face);
        } else if (flaw == FAN) {
            sheet->indices[first] = 0;
        } else if (flaw == TANGLED) {
            for (uint32_t corner = first; corner < sheet->offsets[face + 1]; corner++) {
                sheet->indices[corner] = next_random(random) % (uint32_t)sheet->mesh.vertex_count;
            }
        }
    }
}

static double coordinate(uint32_t grid_line, sample_flaw flaw, uint64_t *random) {
    double jitter = next_random(random) / 4294967296.0 - 0.5;
    double value = grid_line + 0.4 * jitter;
    switch (flaw) {
    case TINY:
        return value * 1e-15;
    case HUGE_SCALE:
        return value * 1e15;
    case FAR_AWAY:
        return value + 1e5;
    case CRUMPLED:
        return value + 4 * jitter;
    case COLLAPSED:
        return (double)(grid_line - grid_line % 3);
    case NON_FINITE:
        return jitter < -0.495 ? NAN : jitter > 0.495 ? INFINITY : value;
    default:
        return value;
    }
}

sample sample_create(uint32_t side, sample_faces faces, sample_flaw flaw) {
    size_t vertex_count = (size_t)side * side;
    /* A square gives at most two faces and six corners, and as many again on its back. */
    sample sheet = {.indices = allocate(12 * vertex_count, sizeof(uint32_t)),
                    .offsets = allocate(4 * vertex_count, sizeof(uint32_t)),
                    .f64 = allocate(3 * vertex_count, sizeof(double)),
                    .f32 = allocate(3 * vertex_count, sizeof(float))};
    sheet.mesh = faces == TRIANGLES ? nrm_triangles(sheet.indices, 0, vertex_count)
                 : faces == QUADS   ? nrm_quads(sheet.indices, 0, vertex_count)
                                    : nrm_polygons(sheet.indices, sheet.offsets, 0, vertex_count);
    uint64_t random = side;
    add_faces(&sheet, side, faces, &random);
    spoil_faces(&sheet, flaw, &random);
    size_t next = 0;
    for (uint32_t row = 0; row < side; row++) {
        for (uint32_t column = 0; column < side; column++) {
            const uint32_t grid[3] = {column, row, 0};
            for (size_t axis = 0; axis < 3; axis++, next++) {
                sheet.f64[next] = coordinate(grid[axis], flaw, &random);
                sheet.f32[next] = (float)sheet.f64[next];
            }
        }
    }
    return sheet;
}

void sample_destroy(sample *sheet) {
    free(sheet->indices);
    free(sheet->offsets);
    free(sheet->f64);
    free(sheet->f32);
}
