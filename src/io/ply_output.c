/* Values and declarations, in any of PLY's encodings. */
#include "ply_output.h"

ply_writer nrm_ply_begin(writer *out, const nrm_model *model) {
    return (ply_writer){out, model, false, nrm_copy_vertices(out->call, model), PLY_DOUBLE};
}

void nrm_ply_print_value(ply_writer *ply, double value, ply_type type) {
    separate(ply);
    if (type == PLY_DOUBLE) {
        nrm_put_number(ply->out, value);
    } else if (type == PLY_FLOAT) {
        nrm_put_float(ply->out, (float)value);
    } else {
        nrm_put_integer(ply->out, (int64_t)value);
    }
}

void nrm_ply_declare(writer *out, const char *kind, ply_type type, const char *names) {
    span name;
    while (next_word(&names, &name)) {
        put_text(out, "property ");
        put_text(out, kind);
        put_text(out, nrm_ply_types[type].name);
        put_text(out, " ");
        put_span(out, name);
        put_newline(out);
    }
}

void nrm_ply_declare_normals(ply_writer *ply) {
    if (ply->model->normals.values) {
        nrm_ply_declare(ply->out, "", ply->normal_type, "nx ny nz");
    }
}

void nrm_ply_print_normal(ply_writer *ply, const double *normal) {
    for (size_t axis = 0; axis < 3; axis++) {
        separate(ply);
        nrm_put_double(ply->out, normal[axis]);
    }
}
