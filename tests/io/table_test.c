/* What must hold for every format in the table, and for every pair of them. */
#include "cases.h"
#include "src/io/formats.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

SCRATCH_SUITE(table);

/* Calls `visit` with a name for each format that is written, in each of its encodings. */
static void for_each_target(void (*visit)(const char *, nrm_encoding, const nrm_model *),
                            const nrm_model *model) {
    for (size_t i = 0; i < nrm_format_count; i++) {
        for (nrm_encoding encoding = 1; encoding <= NRM_ENCODING_BIG_ENDIAN; encoding++) {
            if (nrm_formats[i].write && nrm_formats[i].encodings >> encoding & 1U) {
                char path[32];
                (void)snprintf(path, sizeof path, "%d.%s", (int)encoding, nrm_formats[i].name);
                unlink(path);
                visit(path, encoding, model);
            }
        }
    }
}

/* The L-shaped base of a prism and parts of two walls, away from the origin. One face is wound
 * inward, and reversed. */
static nrm_model prism(void) {
    nrm_model model = with_numbered_normals(load_text(
        "prism.obj", "o base\nv 12 1 0\nv 11 1 0\nv 11 2 0\nv 10 2 0\nv 10 0 0\nv 12 0 0\n"
                     "v 10 2 3\nv 10 0 3\nv 12 0 3\n"
                     "f 6 5 4 3 2 1\no walls\nf 4 7 8 5\nf 5 6 9\n"));
    static const bool reversed[] = {false, true, false};
    model.reversed = reversed;
    return model;
}

/* One turn takes a DXF's z up to glTF's y up, and minus one takes it back. */
static nrm_vector turned(nrm_vector v, int turns) {
    return turns ? (nrm_vector){v.x, turns * v.z, -turns * v.y} : v;
}

static bool is_gltf(const char *name) {
    return strstr(name, "glTF") || strstr(name, "GLB");
}

/* The area, the area vector and the area's centre pin a surface down however it is cut. */
static void expect_prism(const char *path, const nrm_model *model, int turns) {
    nrm_triangulation cut;
    nrm_vector sum = {0};
    nrm_vector moment = {0};
    double total = 0;
    cr_assert(nrm_model_triangulate(model, &cut) == NRM_OK && cut.mesh.face_count == 7, "%s", path);
    for (size_t triangle = 0; triangle < cut.mesh.face_count; triangle++) {
        const nrm_vector a = position_at(model, nrm_triangle_corner(&cut, triangle, 0));
        const nrm_vector b = position_at(model, nrm_triangle_corner(&cut, triangle, 1));
        const nrm_vector c = position_at(model, nrm_triangle_corner(&cut, triangle, 2));
        const nrm_vector area = nrm_scale(nrm_cross(nrm_sub(b, a), nrm_sub(c, a)), 0.5);
        sum = nrm_add(sum, area);
        total += nrm_length(area);
        moment = nrm_add(moment, nrm_scale(nrm_add(a, nrm_add(b, c)), nrm_length(area) / 3));
    }
    nrm_triangulation_release(&cut);
    const nrm_vector true_sum = turned((nrm_vector){-6, -3, -3}, turns);
    const nrm_vector true_moment = turned((nrm_vector){126.5, 8.5, 12}, turns);
    cr_expect(fabs(total - 12) < 1e-5 && nrm_length(nrm_sub(sum, true_sum)) < 1e-5 &&
                  nrm_length(nrm_sub(moment, true_moment)) < 1e-4,
              "%s: %g, %g %g %g, %g %g %g", path, total, sum.x, sum.y, sum.z, moment.x, moment.y,
              moment.z);
}

static nrm_model convert(const char *path, nrm_encoding encoding, const nrm_model *model) {
    save(path, model, encoding);
    const bool lost_normals = strstr(warnings, "normals");
    const nrm_model again = load(path);
    const char *from = model->source->format->name;
    expect_prism(path, &again,
                 (strstr(from, "DXF") && is_gltf(path)) - (is_gltf(from) && strstr(path, "DXF")));
    cr_expect(!again.normals.values == lost_normals, "%s: normals must be kept or named", path);
    return again;
}

static void convert_once(const char *path, nrm_encoding encoding, const nrm_model *model) {
    convert(path, encoding, model);
}

static void convert_onward(const char *path, nrm_encoding encoding, const nrm_model *model) {
    const nrm_model between = with_numbered_normals(convert(path, encoding, model));
    for_each_target(convert_once, &between);
}

Test(table, any_format_converts_to_any_other) {
    const nrm_model model = prism();
    for_each_target(convert_onward, &model);
}

static void check_face_that_repeats_a_vertex(const char *path, nrm_encoding encoding,
                                             const nrm_model *model) {
    save(path, model, encoding);
    /* To DXF such a face is a line. */
    cr_expect(load(path).mesh.face_count == (strstr(path, "DXF") ? 1 : 2), "%s", path);
}

Test(table, a_face_that_repeats_a_vertex_is_written_readably) {
    const nrm_model model = load_text("in.obj", TRIANGLE "f 1 1 3\n");
    for_each_target(check_face_that_repeats_a_vertex, &model);
}

/* Text that stops between two lines can be a smaller mesh. Binary never is. */
static void cut_at_every_byte(const char *path) {
    const contents whole = contents_of(path);
    const bool binary = memchr(whole.bytes, '\0', whole.size);
    char cut[32];
    (void)snprintf(cut, sizeof cut, "cut%s", strrchr(path, '.'));
    write_bytes(cut, whole.bytes, whole.size);
    size_t most = SIZE_MAX;
    for (size_t size = whole.size + 1; size--;) {
        nrm_model model;
        nrm_io_error error;
        const nrm_io_status status = truncate(cut, (off_t)size) == 0
                                         ? nrm_model_read(cut, NULL, &model, &error)
                                         : NRM_IO_ERROR_SYSTEM;
        if (status == NRM_IO_OK) {
            most = size == whole.size ? model.mesh.face_count : most;
            cr_assert(binary ? model.mesh.face_count == most : model.mesh.face_count <= most,
                      "%s at %zu was accepted", path, size);
            model.normals = (nrm_attribute){model.positions, model.mesh.vertex_count, NULL};
            save("/dev/null", &model, NRM_ENCODING_AUTO);
            nrm_model_release(&model);
        } else if (status != NRM_IO_ERROR_CONTENT ||
                   strncmp(error.message, cut, strlen(cut)) != 0 ||
                   !strstr(error.message + strlen(cut) + 1, ": ")) {
            cr_assert_fail("%s at %zu, without a place: %s", path, size, error.message);
        }
    }
}

Test(table, every_fixture_cut_short_at_every_byte) {
    glob_t found;
    size_t count = 0;
    cr_assert(glob(CASES_DIR "/*.*", 0, NULL, &found) == 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        if (nrm_check_target(found.gl_pathv[i], NULL, NULL) == NRM_IO_OK) {
            cut_at_every_byte(found.gl_pathv[i]);
            count++;
        }
    }
    globfree(&found);
    cr_expect(count >= 25, "only %zu fixtures", count);
}

static void write_and_cut(const char *path, nrm_encoding encoding, const nrm_model *model) {
    save(path, model, encoding);
    cut_at_every_byte(path);
}

Test(table, every_encoding_cut_short_at_every_byte) {
    const nrm_model model = prism();
    for_each_target(write_and_cut, &model);
}

Test(table, huge_counts_are_refused_under_caps_on_memory_and_time) {
#define BYTES(text) text, sizeof(text) - 1
#define TWENTY "twenty bytes of text"
    static const struct {
        const char *path, *bytes;
        size_t size;
        const char *cause;
    } rows[] = {
        {"a.stl", BYTES(TWENTY TWENTY TWENTY TWENTY "\xff\xff\xff\x7f\0\0"),
         "declares 2147483647 triangles"},
        {"a.off", BYTES("OFF 4000000000 4000000000 0 1 2 3"), "too short for 4000000000 vertices"},
        {"a.off", BYTES("OFF BINARY\n\x7f\0\0\0\x7f\0\0\0\0\0\0\0"), "too short for 2130706432"},
        {"a.off", BYTES("OFF 1 1 0\n0 0 0\n4000000000 0 0 0"), "ends before face 1 of 1"},
        {"a.ply",
         BYTES("ply\nformat ascii 1.0\nelement vertex 4000000000\nproperty int x\nproperty int y\n"
               "property int z\nend_header\n"),
         "too short for 4000000000"},
        {"a.obj", BYTES("v 0 0 0\nf 1 1/4000000000 4000000000"), "names vertex 4000000000"},
    };
    cap_resources(64, 2);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        nrm_model model;
        nrm_io_error error;
        write_bytes(rows[i].path, rows[i].bytes, rows[i].size);
        cr_expect(nrm_model_read(rows[i].path, NULL, &model, &error) == NRM_IO_ERROR_CONTENT);
        expect_part(error.message, rows[i].cause);
    }
}

Test(table, what_stands_in_place_of_a_mesh_is_named) {
    static const char *const paths[] = {"a.stl", "a.obj", "a.dxf", "a.ply.gz", "a.fbx"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        write_text(paths[i], "version https://git-lfs.example/spec/v1\nsize 1\n");
        expect_refusal(paths[i], "it is only a Git LFS pointer: run 'git lfs pull'");
    }
    for (size_t i = 0; i + 1 < COUNT_OF(paths); i++) {
        write_bytes(paths[i], BYTES("\x1f\x8b\x08\0"));
        expect_refusal(paths[i], "it is compressed with gzip: run gunzip on it first");
        write_text(paths[i], "PK\x03\x04");
        expect_refusal(paths[i], "it is a ZIP archive: unpack it first");
    }
}

Test(table, quoted_input_cannot_steer_a_terminal) {
    write_text("a.obj", "v 0 0 \033[m\xc2\x9bm\xc2\xb5\n");
    expect_refusal("a.obj", "line 1: '?[m??m\xc2\xb5' is not a number");
}

typedef struct progress_log {
    const char *stage;
    size_t between; /* reports of that stage that were neither 0 nor 1 */
    double last;
} progress_log;

static void log_progress(void *context, const char *stage, double done) {
    progress_log *log = context;
    if (strcmp(stage, log->stage) == 0) {
        cr_expect(done >= log->last && done <= 1);
        log->between += done > 0 && done < 1;
        log->last = done;
    }
}

static void check_progress(const char *path, nrm_encoding encoding, const nrm_model *model) {
    progress_log log = {.stage = "Writing"};
    const nrm_io_options options = {
        .encoding = encoding, .progress = log_progress, .context = &log};
    cr_assert(nrm_model_write(path, model, &options, NULL) == NRM_IO_OK);
    cr_expect(log.between && log.last == 1, "writing %s", path);
    log = (progress_log){.stage = "Reading"};
    nrm_model again;
    cr_assert(nrm_model_read(path, &options, &again, NULL) == NRM_IO_OK);
    /* What takes glTF long is loading its buffers. */
    cr_expect((log.between || strcasestr(path, ".gl")) && log.last == 1, "reading %s", path);
    nrm_model_release(&again);
}

Test(table, long_reads_and_writes_report_progress) {
    enum { COUNT = 17000 };
    static double positions[3 * COUNT][3];
    static uint32_t indices[3 * COUNT];
    for (uint32_t i = 0; i < 3 * COUNT; i++) {
        positions[i][i % 3] = i + 1;
        indices[i] = i;
    }
    const nrm_model model = {nrm_triangles(indices, COUNT, COUNT_OF(positions)),
                             .positions = *positions};
    for_each_target(check_progress, &model);
}
