/* Files for a test. */
#include "scratch.h"

#include <ftw.h>
#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_KEPT = 1024 };

char warnings[4096];
static char folder[] = P_tmpdir "/normalis-test-XXXXXX";
static void *blocks[MOST_KEPT];
static nrm_model models[MOST_KEPT];
static size_t block_count, model_count;

static void *allocate_kept(size_t size) {
    cr_assert(block_count < MOST_KEPT);
    return blocks[block_count++] = calloc(1, size + 1);
}

void enter_scratch(void) {
    cr_assert(mkdtemp(folder) && chdir(folder) == 0);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

void leave_scratch(void) {
    while (block_count) {
        free(blocks[--block_count]);
    }
    while (model_count) {
        nrm_model_release(&models[--model_count]);
    }
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

size_t count_files(void) {
    glob_t found;
    cr_assert(glob("*", GLOB_PERIOD, NULL, &found) == 0);
    const size_t count = found.gl_pathc - 2; /* "." and ".." */
    globfree(&found);
    return count;
}

contents contents_of(const char *path) {
    struct stat status;
    cr_assert(stat(path, &status) == 0, "%s is missing", path);
    const size_t size = (size_t)status.st_size;
    char *bytes = allocate_kept(size);
    FILE *file = fopen(path, "rb");
    cr_assert(file && fread(bytes, 1, size, file) == size && fclose(file) == 0);
    return (contents){bytes, size};
}

void write_bytes(const char *path, const void *bytes, size_t size) {
    unlink(path); /* truncating a file in place makes ext4 wait for the disk */
    FILE *file = fopen(path, "wb");
    cr_assert(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}

void write_text(const char *path, const char *text) {
    write_bytes(path, text, strlen(text));
}

void expect_text(const char *path, const char *text) {
    const contents file = contents_of(path);
    cr_expect(file.size == strlen(text) && strcmp(file.bytes, text) == 0,
              "%s holds:\n%s\ninstead of:\n%s", path, file.bytes, text);
}

void expect_part(const char *text, const char *part) {
    cr_expect(strstr(text, part), "'%s' is not in: %s", part, text);
}

void expect_same_bytes(const char *path, const char *other_path) {
    const contents a = contents_of(path);
    const contents b = contents_of(other_path);
    cr_expect(a.size == b.size && memcmp(a.bytes, b.bytes, a.size) == 0, "%s differs from %s", path,
              other_path);
}

static void note_warning(void *context, const char *message) {
    (void)context;
    const size_t used = strlen(warnings);
    (void)snprintf(warnings + used, sizeof warnings - used, "%s\n", message);
}

nrm_model load(const char *path) {
    const nrm_io_options options = {.warn = note_warning};
    nrm_io_error error;
    warnings[0] = '\0';
    cr_assert(model_count < MOST_KEPT);
    const nrm_io_status status = nrm_model_read(path, &options, &models[model_count], &error);
    cr_assert(status == NRM_IO_OK, "%s", error.message);
    return models[model_count++];
}

nrm_model load_text(const char *path, const char *text) {
    write_text(path, text);
    return load(path);
}

void save(const char *path, const nrm_model *model, nrm_encoding encoding) {
    const nrm_io_options options = {.encoding = encoding, .warn = note_warning};
    nrm_io_error error;
    warnings[0] = '\0';
    const nrm_io_status status = nrm_model_write(path, model, &options, &error);
    cr_assert(status == NRM_IO_OK, "%s", error.message);
}

nrm_model with_numbered_normals(nrm_model model) {
    const size_t count = model.mesh.vertex_count;
    double *normals = allocate_kept(3 * count * sizeof *normals);
    for (size_t i = 0; i < count; i++) {
        normals[3 * i] = (double)i;
        normals[3 * i + 2] = 1;
    }
    model.normals = (nrm_attribute){normals, count, NULL};
    return model;
}

static const char *faces_as_text(const nrm_mesh *mesh) {
    char *text = allocate_kept(13 * nrm_first_corner(mesh, mesh->face_count));
    char *end = text;
    for (size_t face = 0; face < mesh->face_count; face++) {
        const char *separator = face ? ", " : "";
        for (size_t i = nrm_first_corner(mesh, face); i < nrm_first_corner(mesh, face + 1); i++) {
            end += sprintf(end, "%s%u", separator, ((const uint32_t *)mesh->indices)[i]);
            separator = " ";
        }
    }
    return text;
}

void expect_faces(const nrm_model *model, const char *faces) {
    const char *found = faces_as_text(&model->mesh);
    cr_expect(strcmp(found, faces) == 0, "faces %.200s instead of %.200s", found, faces);
}

void expect_positions(const nrm_model *model, const char *positions) {
    size_t count = 0;
    for (char *end; *positions; positions = end + (*end == ','), count++) {
        const double expected = strtod(positions, &end);
        cr_assert(count < 3 * model->mesh.vertex_count, "too few vertices");
        cr_expect(fabs(model->positions[count] - expected) < 1e-6, "vertex %zu has %g, not %g",
                  count / 3, model->positions[count], expected);
    }
    cr_expect(count == 3 * model->mesh.vertex_count, "%zu vertices", model->mesh.vertex_count);
}

void expect_objects(const nrm_model *model, const char *objects) {
    char found[4096] = "";
    for (size_t i = 0; i < model->run_count; i++) {
        const nrm_run *run = &model->runs[i];
        (void)snprintf(found + strlen(found), sizeof found - strlen(found), "%s%zu %s",
                       i ? ", " : "", run->first_face, run->object ? run->object : "-");
    }
    cr_expect(strcmp(found, objects) == 0, "objects %s instead of %s", found, objects);
}

/* A sanitizer has reserved terabytes already, so the cap is on growth. */
void cap_resources(size_t megabytes, unsigned seconds) {
    char pages[32];
    FILE *file = fopen("/proc/self/statm", "r");
    cr_assert(file && fgets(pages, sizeof pages, file) && fclose(file) == 0);
    const rlim_t bytes = strtoul(pages, NULL, 10) * (size_t)getpagesize() + (megabytes << 20);
    cr_assert(setrlimit(RLIMIT_AS, &(struct rlimit){bytes, bytes}) == 0);
    cr_assert(setrlimit(RLIMIT_CPU, &(struct rlimit){seconds, seconds}) == 0);
}

/* NOLINTNEXTLINE(clang-diagnostic-reserved-identifier): the sanitizer's own name */
__attribute__((weak)) void __asan_init(void);

void skip_under_address_sanitizer(void) {
    if (__asan_init) {
        cr_skip_test("AddressSanitizer manages the heap");
    }
}

void expect_same_surface(const nrm_model *a, const nrm_model *b) {
    cr_assert(a->mesh.vertex_count == b->mesh.vertex_count);
    cr_expect_arr_eq(a->positions, b->positions, 3 * a->mesh.vertex_count * sizeof(double));
    expect_faces(a, faces_as_text(&b->mesh));
}

void expect_refusal(const char *path, const char *cause) {
    nrm_model model;
    nrm_io_error error;
    nrm_io_error expected;
    (void)snprintf(expected.message, sizeof expected.message, "%s: %s", path, cause);
    const nrm_io_status status = nrm_model_read(path, NULL, &model, &error);
    cr_expect(status == NRM_IO_ERROR_CONTENT && strcmp(error.message, expected.message) == 0,
              "\"%s\" instead of \"%s\"", error.message, expected.message);
    cr_expect(!model.source && !model.positions);
}
