/* The short cut through plain records gives what the long way gives, wherever it has to stop. */
#include "scratch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

SCRATCH_SUITE(records);

typedef struct table {
    size_t count;      /* of vertices, and of faces */
    size_t odd_vertex; /* an empty line precedes it */
    size_t odd_face;   /* it is a quad */
    const char *line_end;
} table;

static const char *number_at(size_t place, char text[64]) {
    static const char *const forms[] = {"%.6f", "%.6f", "%.8f", "%.9f", "%.0f",
                                        "%.1f", "%g",   "%+e",  "%.17g"};
    static const double scales[] = {1e-9, 1e-7, 0, 1e-4, 1e-2, 1};
    const uint32_t mixed = (uint32_t)place * 2654435761U;
    (void)snprintf(text, 64, forms[mixed % COUNT_OF(forms)],
                   (int32_t)mixed * scales[(mixed >> 8) % COUNT_OF(scales)]);
    return text;
}

static void write_table(const char *path, const char *header, table rows) {
    FILE *file = fopen(path, "w");
    (void)fprintf(file, header, rows.count, rows.count);
    for (size_t i = 0; i < rows.count; i++) {
        char text[3][64];
        (void)fprintf(file, "%s%s %s\t%s%s", i == rows.odd_vertex ? "\n" : "",
                      number_at(3 * i, text[0]), number_at(3 * i + 1, text[1]),
                      number_at(3 * i + 2, text[2]), rows.line_end);
    }
    for (size_t i = 0; i < rows.count; i++) {
        (void)fprintf(file, "%s %zu %zu  %zu%s", i == rows.odd_face ? "4 0" : "3", i, i / 7, i % 11,
                      rows.line_end);
    }
    cr_assert(fclose(file) == 0);
}

static void expect_table(const char *path, table rows) {
    const nrm_model model = load(path);
    cr_assert(model.mesh.vertex_count == rows.count && model.mesh.face_count == rows.count);
    size_t wrong = 0;
    for (size_t i = 0; i < 3 * rows.count; i++) {
        char text[64];
        const double wanted = strtod(number_at(i, text), NULL);
        wrong += memcmp((const char *)&wanted, (const char *)&model.positions[i], 8) != 0;
    }
    for (size_t i = 0; i < rows.count; i++) {
        const size_t end = nrm_first_corner(&model.mesh, i + 1);
        const uint32_t *last = (const uint32_t *)model.mesh.indices + end - 3;
        wrong += end != 3 * i + 3 + (i >= rows.odd_face) || last[0] != i || last[1] != i / 7 ||
                 last[2] != i % 11;
    }
    cr_expect(wrong == 0, "%s: %zu", path, wrong);
}

#define OFF_HEADER "OFF\n%zu %zu 0\n"
#define PLY_HEADER                                                                                 \
    "ply\nformat ascii 1.0\nelement vertex %zu\nproperty float x\nproperty float y\n"              \
    "property double z\nelement face %zu\nproperty list uchar int vertex_indices\nend_header\n"

Test(records, stop_anywhere_in_any_encoding) {
    const table tables[] = {{12, SIZE_MAX, SIZE_MAX, "\n"},
                            {12, 0, 0, "\r\n"},
                            {12, 11, 11, "\r"},
                            {12000, 9000, 11000, " \r\n"}};
    for (const table *rows = tables; rows < tables + COUNT_OF(tables); rows++) {
        write_table("in.off", OFF_HEADER, *rows);
        expect_table("in.off", *rows);
        write_table("in.ply", PLY_HEADER, *rows);
        expect_table("in.ply", *rows);
        /* Only if the excess over `float` was noticed do the values survive this. */
        const nrm_model model = load("in.ply");
        save("little.ply", &model, NRM_ENCODING_LITTLE_ENDIAN);
        expect_table("little.ply", *rows);
        save("big.ply", &model, NRM_ENCODING_BIG_ENDIAN);
        expect_table("big.ply", *rows);
    }
}

Test(records, a_file_for_several_threads_and_rounds_is_read_in_order) {
    char end[300];
    (void)snprintf(end, sizeof end, "%*s", (int)sizeof end - 1, "\n");
    const table rows = {32000, SIZE_MAX, 31000, end};
    write_table("in.off", OFF_HEADER, rows);
    expect_table("in.off", rows);
}

Test(records, an_error_after_plain_records_names_its_line) {
    write_text("in.off", "OFF\n3 2 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n3 0 1 3\n");
    expect_refusal("in.off", "line 7: a face names vertex 3, but the file has 3, counted from 0");
}

Test(records, what_is_wrong_in_a_plain_table_is_still_noticed) {
#define TABLE(encoding, type)                                                                      \
    "ply\nformat " encoding                                                                        \
    " 1.0\nelement vertex 1\nproperty uchar x\nproperty uchar y\nproperty " type                   \
    " z\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n"
    write_text("in.ply", TABLE("ascii", "uchar") "0 0 256\n3 0 0 0\n");
    expect_refusal("in.ply", "line 10: '256' does not fit the type uchar of property 'z'");
    char binary[] = TABLE("binary_big_endian", "float") "..\x7f\x80\0\0"
                                                        "\3\0\0\0\0\0\0\0\0\0\0\0";
    write_bytes("in.ply", binary, sizeof binary);
    (void)load("in.ply");
    expect_part(warnings, "a position is not finite");
    binary[sizeof binary - 1] = 1;
    write_bytes("in.ply", binary, sizeof binary);
    expect_refusal("in.ply",
                   "offset 181: a face names vertex 1, but the file has 1, counted from 0");
}
