/* A libFuzzer target for the parser of FUZZ_FORMAT. What it reads is written back in that format
 * and in another, with and without new normals, and whatever is written must be readable. */
#include "src/io/formats.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static void require(bool condition, const char *what, const nrm_io_error *error) {
    if (!condition) {
        (void)fprintf(stderr, "%s: %s\n", what, error ? error->message : "");
        abort();
    }
}

typedef struct memory_file {
    int descriptor;
    char path[32];
} memory_file;

static memory_file create_file(const uint8_t *data, size_t size) {
    memory_file file = {.descriptor = memfd_create("fuzz", 0)};
    require(write(file.descriptor, data, size) == (ssize_t)size, "no file in memory", NULL);
    (void)snprintf(file.path, sizeof file.path, "/proc/self/fd/%d", file.descriptor);
    return file;
}

static void check_line(void *context, const char *message) {
    (void)context;
    require(message[0] && !strpbrk(message, "\r\n\x1b"), "a message is not one line", NULL);
}

static size_t count_triangles(const nrm_mesh *mesh) {
    return nrm_first_corner(mesh, mesh->face_count) - 2 * mesh->face_count;
}

static bool has_area(const nrm_model *model) {
    double *normals = calloc(model->mesh.face_count + 1, 3 * sizeof *normals);
    nrm_report report;
    nrm_face_normals(&model->mesh, nrm_input_f64(model->positions),
                     (nrm_face_output){.normals = nrm_output_f64(normals)}, NULL, &report);
    free(normals);
    return report.undefined < model->mesh.face_count;
}

/* A target may refuse a model that it cannot hold. To DXF, a face that repeats a vertex is a line.
 */
static void write_and_read(const nrm_model *model, const char *format, nrm_encoding encoding) {
    const nrm_io_options options = {.format = format, .encoding = encoding, .warn = check_line};
    const memory_file file = create_file((const uint8_t *)"", 0);
    nrm_io_error error;
    if (nrm_model_write(file.path, model, &options, &error) != NRM_IO_OK) {
        check_line(NULL, error.message);
    } else if (has_area(model) || (model->mesh.face_count && strcasecmp(format, "DXF") != 0)) {
        nrm_model again;
        require(nrm_model_read(file.path, &options, &again, &error) == NRM_IO_OK,
                "the output is unreadable", &error);
        require(strcasecmp(format, FUZZ_FORMAT) != 0 || !model->source->format->rewrite ||
                    count_triangles(&again.mesh) == count_triangles(&model->mesh),
                "the output has other faces", NULL);
        nrm_model_release(&again);
    }
    close(file.descriptor);
}

/* Gives it three normals that differ from corner to corner, and reverses some of its faces. */
static void write_edited(nrm_model model, size_t choice) {
    static const double normals[] = {0, 0, 1, 0, 1, 0, 0.6, 0.8, 0};
    const size_t corner_count = nrm_first_corner(&model.mesh, model.mesh.face_count);
    uint32_t *indices = calloc(corner_count + 1, sizeof *indices);
    bool *reversed = calloc(model.mesh.face_count + 1, sizeof *reversed);
    for (size_t corner = 0; corner < corner_count; corner++) {
        indices[corner] = (uint32_t)(corner * choice / 2 % 3);
    }
    for (size_t face = 0; face < model.mesh.face_count; face++) {
        reversed[face] = (face + choice) % 3 == 0;
    }
    model.normals = (nrm_attribute){normals, 3, indices};
    model.reversed = choice % 5 ? reversed : NULL;
    const nrm_encoding encoding = (nrm_encoding)(choice / 7 % 4);
    write_and_read(&model, FUZZ_FORMAT, encoding);
    write_and_read(&model, nrm_formats[choice % nrm_format_count].name, encoding);
    free(indices);
    free(reversed);
}

/* Gives each face its first corner's position as a normal, and reverses every face. */
static bool facet(void *context, nrm_model *model, bool morphs) {
    uint32_t **memory = context;
    const size_t faces = model->mesh.face_count;
    uint32_t *indices = *memory = reallocarray(*memory, faces + 1, 4 * sizeof *indices);
    for (size_t corner = 0; corner < 3 * faces; corner++) {
        indices[corner] = vertex_at(&model->mesh, corner - corner % 3);
    }
    model->normals = (nrm_attribute){model->positions, model->mesh.vertex_count, indices};
    model->reversed = morphs ? NULL : memset(indices + 3 * faces, true, faces);
    return true;
}

/* A glTF is rewritten only by an edit. */
static void edit_and_read(const char *path, size_t face_count, size_t choice) {
    const nrm_io_options options = {
        .format = choice % 2 ? "glb" : "gltf", .warn = check_line, .add_tangents = choice % 3};
    const memory_file file = create_file((const uint8_t *)"", 0);
    uint32_t *memory = NULL;
    nrm_io_error error;
    nrm_model again = {0};
    if (nrm_model_edit(path, file.path, &(nrm_editor){facet, &memory}, &options, &error) ==
        NRM_IO_OK) {
        require(nrm_model_read(file.path, &options, &again, &error) == NRM_IO_OK,
                "the edit is unreadable", &error);
        require(again.mesh.face_count == face_count, "the edit has other faces", NULL);
    }
    nrm_model_release(&again);
    free(memory);
    close(file.descriptor);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const nrm_io_options options = {
        .format = FUZZ_FORMAT, .warn = check_line, .with_materials = true};
    const memory_file file = create_file(data, size);
    nrm_model model;
    nrm_io_error error;
    if (nrm_model_read(file.path, &options, &model, &error) == NRM_IO_OK) {
        require(!nrm_model_fault(&model), "the model is inconsistent", NULL);
        write_and_read(&model, FUZZ_FORMAT, NRM_ENCODING_AUTO);
        write_edited(model, size);
        if (model.seamed) {
            edit_and_read(file.path, model.mesh.face_count, size);
        }
        nrm_model_release(&model);
    } else {
        check_line(NULL, error.message);
    }
    close(file.descriptor);
    return 0;
}
