/* A drawing's lines as OBJ, in the model's coordinates. */
#include "outputs.h"

static void put_end(writer *out, nrm_vector point, scene_color color) {
    const double numbers[6] = {point.x,
                               point.y,
                               point.z,
                               round(color.red / 2.55) / 100,
                               round(color.green / 2.55) / 100,
                               round(color.blue / 2.55) / 100};
    put_text(out, "v");
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        put_text(out, " ");
        nrm_put_number(out, numbers[i]);
    }
    put_newline(out);
}

static void put_lines(writer *out, const void *argument) {
    const drawing *shown = argument;
    put_text(out, shown->lines.fixed ? "o level\n" : "o normals\n");
    for (size_t i = 0; i < shown->lines.count && writing(out); i++) {
        const scene_line *line = &shown->lines.lines[i];
        put_end(out, line->root, line->root_color);
        put_end(out, nrm_add_scaled(line->root, line->direction, shown->line_length),
                line->tip_color);
    }
    for (size_t i = 0; i < shown->lines.count && writing(out); i++) {
        put_text(out, "l ");
        nrm_put_integer(out, 2 * (int64_t)i + 1);
        put_text(out, " ");
        nrm_put_integer(out, 2 * (int64_t)i + 2);
        put_newline(out);
    }
}

void nrm_save_lines(io_call *call, const drawing *shown) {
    nrm_save(call, put_lines, shown);
}
