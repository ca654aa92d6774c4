/* The files that a view is written as, and the calls' refusals. */
#include "io/failing.h"
#include "pictures.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

SCRATCH_SUITE(files);

static nrm_view_report write_view(const char *path, nrm_model model, nrm_view_options view) {
    nrm_view_report report;
    nrm_io_error error;
    cr_assert(nrm_view_write(path, &model, &view, NULL, &report, &error) == NRM_IO_OK, "%s",
              error.message);
    return report;
}

static const char *lines_of(const char *obj, nrm_view_mode mode) {
    write_view("lines.obj", model_of(obj), (nrm_view_options){mode, .line_length = 2});
    return contents_of("lines.obj").bytes;
}

Test(files, lines_have_the_models_own_coordinates) {
#define SURVEYED                                                                                   \
    "v 500000.25 4000000.1 7\nv 500003.25 4000000.1 7\nv 500000.25 4000003.1 7\nv 9 9 9\nvn 0 5 "  \
    "0\nvn 0 -1 0\nf 1//1 2//1 3//2\n"
    cr_expect_str_eq(lines_of(SURVEYED, NRM_VIEW_AUTO),
                     "o normals\n"
                     "v 500000.25 4000000.1 7 0 1 0\nv 500000.25 4000002.1 7 1 0 0\n"
                     "v 500003.25 4000000.1 7 0 1 0\nv 500003.25 4000002.1 7 1 0 0\n"
                     "v 500000.25 4000003.1 7 0 1 0\nv 500000.25 4000001.1 7 1 0 0\n"
                     "l 1 2\nl 3 4\nl 5 6\n");
    expect_part(lines_of(SURVEYED, NRM_VIEW_MEAN_LINES),
                "v 500001.25 4000001.1 7 0 1 0\nv 500001.25 4000003.1 7 1 0 0\nl 1 2\n");
    expect_part(lines_of(SURVEYED, NRM_VIEW_FACE_LINES),
                "v 500001.25 4000001.1 7 0 1 0\nv 500001.25 4000001.1 9 1 0 0\nl 1 2\n");
}

Test(files, a_polygon_gets_one_line_and_a_hard_corner_one_for_each_normal) {
    cr_expect_str_eq(lines_of(SQUARE, NRM_VIEW_FACE_LINES),
                     "o normals\nv 0 0 0 0 1 0\nv 0 0 2 1 0 0\nl 1 2\n");
    const nrm_model hard =
        model_of(SQUARE_VERTICES "vn 0 0 1\nvn 1 0 1\nf 1//1 2//1 3//1\nf 1//2 3//2 4//2\n");
    cr_expect(write_view("lines.obj", hard, (nrm_view_options){0}).lines == 6);
}

Test(files, a_mirrored_frame_has_its_bitangent_along_v) {
    expect_part(lines_of(SQUARE_VERTICES SQUARE_UVS "f 1/2 2/1 3/4 4/3\n", NRM_VIEW_TANGENTS),
                "v -1 -1 0 1 0 0\nv -3 -1 0 1 0 0\nv -1 -1 0 0 1 0\nv -1 1 0 0 1 0\n"
                "v -1 -1 0 0.2 0.43 1\nv -1 -1 2 0.2 0.43 1\n");
}

static double nearest_root(const nrm_model *lines, const double *point, size_t skipped) {
    double nearest = INFINITY;
    for (size_t end = 0; end < lines->mesh.vertex_count; end += 2) {
        const double *root = lines->positions + 3 * end;
        const double distance =
            hypot(hypot(root[0] - point[0], root[1] - point[1]), root[2] - point[2]);
        nearest = end == skipped ? nearest : fmin(nearest, distance);
    }
    return nearest;
}

Test(files, thinned_lines_are_apart_and_leave_no_gap) {
    const nrm_model dense = torus(80, 1, 0);
    const nrm_view_report report =
        write_view("lines.obj", dense, (nrm_view_options){.most_lines = 200});
    cr_expect(report.lines > 120 && report.lines <= 200 && report.unthinned_lines == 6400, "%zu",
              report.lines);
    const nrm_model lines = load("lines.obj");
    cr_assert(lines.mesh.vertex_count == 2 * report.lines);
    double spacing = INFINITY;
    double gap = 0;
    for (size_t end = 0; end < lines.mesh.vertex_count; end += 2) {
        spacing = fmin(spacing, nearest_root(&lines, lines.positions + 3 * end, end));
    }
    for (size_t vertex = 0; vertex < dense.mesh.vertex_count; vertex += 7) {
        gap = fmax(gap, nearest_root(&lines, dense.positions + 3 * vertex, SIZE_MAX));
    }
    cr_expect(gap <= spacing, "%g against %g", gap, spacing);
    cr_expect(write_view("lines.obj", dense, (nrm_view_options){.most_lines = NRM_VIEW_ALL_LINES})
                  .lines == 6400);
    cr_expect(write_view("lines.obj", dense, (nrm_view_options){.most_lines = 1}).lines == 1);
}

Test(files, every_output_has_the_same_lines) {
    for (nrm_view_mode mode = NRM_VIEW_VERTEX_LINES; mode <= NRM_VIEW_TANGENTS; mode++) {
        const nrm_view_options view = {mode, 8, 8, .most_lines = 90};
        const nrm_view_report lines = write_view("view.OBJ", torus(16, 1, 0), view);
        for (int i = 0; i < 2; i++) {
            const nrm_view_report other =
                write_view(i ? "view.png" : "view.html", torus(16, 1, 0), view);
            cr_expect(lines.lines > 40 && other.lines == lines.lines &&
                      other.line_length == lines.line_length);
        }
    }
}

Test(files, names_never_reach_the_page_as_markup) {
    write_view("page.html", model_of("o </script><b>\"\\\xff\n" SQUARE),
               (nrm_view_options){.title = "<!--<i>"});
    const char *page = contents_of("page.html").bytes;
    cr_expect(!strstr(page, "<b>") && !strstr(page, "<!--") && !strchr(page, '\xff') &&
              !strstr(page, "://"));
    expect_part(page, "\"PC9zY3JpcHQ+PGI+Ilz/\"");
}

Test(files, what_cannot_be_shown_is_refused_and_the_file_kept) {
    static uint8_t grey;
    const struct {
        const char *path;
        nrm_view_options view;
        const char *message;
    } cases[] = {
        {"old.jpg", {0}, "old.jpg: a view is written as png, html or obj"},
        {"old.obj", {.mode = NRM_VIEW_LIT}, "OBJ holds only lines"},
        {"old.png", {.mode = 99}, "the mode is unknown"},
        {"old.png",
         {.mode = NRM_VIEW_TANGENTS},
         "model: the mode 'tangents' needs texture coordinates"},
        {"old.png", {.width = NRM_IMAGE_MAX_SIDE + 1}, "32768"},
        {"old.png", {.width = 20000, .height = 20000}, "20000 x 20000"},
        {"old.png", {.line_length = NAN}, "the line length"},
        {"old.html", {.line_length = 1e9}, "out of all proportion"},
        {"old.png", {.camera.field_of_view = 180}, "the field of view"},
        {"old.png", {.camera.elevation = 91}, "the elevation"},
        {"old.png", {.camera.placement = NRM_PLACE_EYE}, "the eye is at the target"},
        {"old.html", {.camera = {NRM_PLACE_EYE, .eye = {1e300}}}, "too far from the mesh"},
        {"old.png", {.normal_map = &(nrm_image){1, 1, 1, 8, &grey, 0}}, "the normal map is grey"},
        {"old.png", {.normal_map = &(nrm_image){1, 1, 3, 8, (uint8_t[]){9, 9, 9}, 0}}, "is grey"},
        {"old.png", {.normal_map = &(nrm_image){1, 1, 2, 8, (uint8_t[]){9, 255}, 0}}, "is grey"},
        {"old.png", {.computed_normals = {(double[3]){0}, 1, NULL}}, "do not match its mesh"},
    };
    const nrm_model square = model_of(SQUARE);
    nrm_io_error error;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_text(cases[i].path, "old");
        cr_expect(nrm_view_write(cases[i].path, &square, &cases[i].view, NULL, NULL, &error) !=
                  NRM_IO_OK);
        expect_part(error.message, cases[i].message);
        expect_text(cases[i].path, "old");
    }
    cr_expect(nrm_view_write("a.png", NULL, NULL, NULL, NULL, NULL) == NRM_IO_ERROR_ARGUMENT);
    cr_expect(nrm_view_write(NULL, &square, NULL, NULL, NULL, NULL) == NRM_IO_ERROR_ARGUMENT);
    cr_expect(nrm_view_draw(&square, NULL, NULL, NULL, NULL, NULL) == NRM_IO_ERROR_ARGUMENT);
    cr_expect(count_files() == 5);
}

static bool after_a_while(void *count) {
    return ++*(int *)count > 3;
}

Test(files, drawing_can_be_cancelled) {
    const nrm_model square = model_of(SQUARE);
    int count = 0;
    const nrm_io_options options = {
        .cancelled = after_a_while, .context = &count, .computing.threads = 1};
    nrm_image image;
    nrm_io_error error;
    cr_expect(nrm_view_draw(&square, NULL, &options, &image, NULL, &error) == NRM_IO_ERROR_SYSTEM);
    cr_expect_str_eq(error.message, "model: drawing was cancelled");
    cr_expect(!image.samples);
}

Test(files, any_allocation_may_fail) {
    const nrm_model model =
        model_of(SQUARE_VERTICES SQUARE_UVS "vn 0 0 -1\nf 1/1/1 2/2/1 3/3/1\nf 1/1 2/2 3/3 4/4\n");
    const nrm_view_options view = {NRM_VIEW_VERTEX_LINES, 8, 8, .most_lines = 2,
                                   .normal_map =
                                       &(nrm_image){1, 1, 3, 8, (uint8_t[]){128, 128, 255}, 0}};
    const nrm_io_options alone = {.computing.threads = 1};
    static const char *const paths[] = {"view.png", "view.html", "view.obj"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        bool failed = true;
        for (long allowed = 0; failed; allowed++) {
            until_failure = allowed + 1;
            const nrm_io_status status =
                nrm_view_write(paths[i], &model, &view, &alone, NULL, NULL);
            failed = until_failure <= 0;
            until_failure = 0;
            cr_assert(status == (failed ? NRM_IO_ERROR_MEMORY : NRM_IO_OK), "%s, allocation %ld",
                      paths[i], allowed);
            cr_assert(count_files() == 1 + i + !failed && (failed || allowed > 10));
        }
    }
}
