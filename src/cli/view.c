/* `normalis view`: a mesh's normals as a picture, a web page or lines. */
#include "loading.h"
#include "maps.h"
#include "saving.h"
#include "settings.h"
#include "shading.h"
#include "src/io/source.h"
#include "src/level/format.h"

#include <normalis/view.h>

#include <float.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const option_row options[] = {
    {"output", 'o', "OUT",
     "OUT.png is a picture, OUT.html an interactive page with every mode,\nand OUT.obj the lines "
     "alone. '-' is standard output."},
    {"format", 0, "FORMAT", "png, html or obj. Default: by OUT's extension."},
    {"mode", 'm',
     "lit|flat|normals|vertex-lines|mean-lines|face-lines|tangents|faults|normal-map|colors|leaves|"
     "portals|leak",
     "Light on the vertex normals, or on each triangle's; normals as colour; lines\n"
     "along vertex normals, along their mean on each face, or along its cross\n"
     "product; tangent frames; back faces and bad normals; light through a map;\n"
     "materials and lightmaps; a level's leaves, portals or leak.\n"
     "Default: lit; normal-map with --normal-map; colors for a level or unlit glTF.\n"
     "For OBJ: vertex-lines, or a level's leak or portals."},
    {"size", 's', "WIDTH[xHEIGHT]", "In pixels. Default: 1024."},
    {"line-length", 0, "LENGTH", "In the mesh's units. Default: about the distance between lines."},
    {"lines", 0, "N", "Thin the lines evenly to at most N, or keep 'all'. Default: 4000."},
    {"no-cull", 0, NULL, "Draw all of a level, even what the eye's leaf cannot see."},
    {0},
};

static const option_row camera_options[] = {
    {"orbit", 0, "AZIMUTH,ELEVATION",
     "Frame the mesh from these angles, in degrees. Default: 30,20; 30,50 for a level."},
    {"eye", 0, "X,Y,Z", "Stand here instead, which may be inside the mesh."},
    {"inside", 0, NULL, "Stand where a level's view is wide, or else in the middle of the mesh."},
    {"target", 0, "X,Y,Z", "With --eye, look at this point. Default: the mesh's centre."},
    {"up", 0, "x|y|z", "The axis that points up. Default: y, or z for CAD formats such as STL."},
    {"fov", 0, "DEGREES", "The field of view from top to bottom. Default: 30, or 60 with --eye."},
    {"orthographic", 0, NULL, "Draw without perspective."},
    {0},
};

static const option_row map_options[] = {
    {"normal-map", 0, "IMAGE", "The map for all faces. Default: each material's own."},
    {"green", 0, "up|down", "Where the map's green points. Default: up, as for OpenGL and glTF."},
    {"channels", 0, "2|3", "With 2, the map's blue is ignored and z is worked out. Default: 3."},
    {"space", 0, "tangent|object", "What --normal-map is relative to. Default: tangent."},
    {0},
};

static const option_row normal_options[] = {
    {"smooth", 0, NULL,
     "Show the normals that `normalis normals` gives with this option, not the\nstored ones. So do "
     "--crease, --flat, --weight and --weld."},
    {"crease", 0, "DEGREES", "Make edges hard where they fold by more than this."},
    {"flat", 0, NULL, "Give each face its own normal."},
    {0},
};

typedef struct request {
    nrm_view_options view;
    bool recompute; /* an option has asked for other normals than the stored ones */
} request;

static bool parse_camera(const arguments *given, nrm_camera *camera) {
    const bool orbit = text_of(given, "orbit");
    const bool eye = text_of(given, "eye");
    const bool target = text_of(given, "target");
    const bool inside = text_of(given, "inside");
    if (orbit + eye + inside > 1 || (target && !eye)) {
        complain(EXIT_USAGE, target && !eye
                                 ? "--target needs --eye"
                                 : "only one of --orbit, --eye and --inside can be given");
        return false;
    }
    const number_list point = {3, 3, -DBL_MAX, DBL_MAX, "three numbers, such as 1,2.5,-3"};
    const number_list pair = {2, 2, -DBL_MAX, DBL_MAX, "two angles in degrees, such as 30,20"};
    double angles[2] = {0, 0};
    int up = -1;
    const bool parsed = parse_numbers(given, "orbit", pair, angles) &&
                        parse_numbers(given, "eye", point, camera->eye) &&
                        parse_numbers(given, "target", point, camera->target) &&
                        parse_choice(given, "up", &up) &&
                        parse_number(given, "fov", 1, 170, "an angle from 1 to 170 degrees",
                                     &camera->field_of_view);
    camera->placement = target   ? NRM_PLACE_EYE_AND_TARGET
                        : eye    ? NRM_PLACE_EYE
                        : inside ? NRM_PLACE_INSIDE
                        : orbit  ? NRM_PLACE_ORBIT
                                 : NRM_PLACE_AUTO;
    camera->azimuth = angles[0];
    camera->elevation = angles[1];
    camera->up = (nrm_up_axis)(NRM_UP_X + up);
    camera->orthographic = text_of(given, "orthographic");
    return parsed;
}

static bool parse_view(const arguments *given, nrm_view_options *view) {
    const bool all = text_of(given, "lines") && strcmp(text_of(given, "lines"), "all") == 0;
    int mode = -1;
    int lines = 0;
    int green = 0;
    int channels = 1;
    int space = 0;
    const bool parsed = parse_choice(given, "mode", &mode) &&
                        parse_image_size(given, &view->width, &view->height) &&
                        parse_camera(given, &view->camera) &&
                        parse_number(given, "line-length", DBL_MIN, DBL_MAX,
                                     "a length greater than 0", &view->line_length) &&
                        (all || parse_count(given, "lines", 1, INT_MAX, &lines)) &&
                        parse_choice(given, "green", &green) &&
                        parse_choice(given, "channels", &channels) &&
                        parse_choice(given, "space", &space);
    view->mode = (nrm_view_mode)(NRM_VIEW_LIT + mode);
    view->most_lines = all ? NRM_VIEW_ALL_LINES : (size_t)lines;
    view->map_encoding = (nrm_map_encoding){.green_down = green, .two_channels = channels == 0};
    view->object_space = space;
    view->unculled = text_of(given, "no-cull");
    if (parsed && space && (channels == 0 || !text_of(given, "normal-map"))) {
        complain(EXIT_USAGE, "--space object needs a --normal-map of three channels");
        return false;
    }
    return parsed;
}

static bool lacks_normals(const nrm_model *model) {
    const size_t count = nrm_first_corner(&model->mesh, model->mesh.face_count);
    bool lacks = false;
    for (size_t corner = 0; corner < count && !lacks; corner++) {
        lacks = nrm_vector_at(&model->mesh, &model->normals, corner) == NRM_NO_INDEX;
    }
    return lacks;
}

static void describe(FILE *summary, const nrm_view_report *report, const char *normals,
                     double seconds) {
    (void)fprintf(summary, "%zu triangles, %s normals, ", report->triangles, normals);
    if (report->leaf != NRM_LEVEL_OUTSIDE) {
        (void)fprintf(summary, "%zu drawn from leaf %u, ",
                      report->triangles - report->culled_triangles, report->leaf);
    }
    if (report->lines < report->unthinned_lines) {
        (void)fprintf(summary, "%zu of %zu lines (--lines all keeps all), ", report->lines,
                      report->unthinned_lines);
    } else if (report->lines || report->line_length > 0) {
        (void)fprintf(summary, "%zu lines, ", report->lines);
    }
    if (report->lines && report->line_length > 0) {
        (void)fprintf(summary, "line length %.3g, ", report->line_length);
    }
    (void)fprintf(summary, "%.1f ms\n", 1e3 * seconds);
}

/* A file whose level is unusable is still a mesh. */
static bool find_level(const char *path, const nrm_model *model, nrm_level *level) {
    const nrm_source *file = model->source;
    const char *fault = nrm_level_load(file->bytes, file->size, level);
    if (fault && memmem(file->bytes, file->size, LEVEL_SIGNATURE, strlen(LEVEL_SIGNATURE))) {
        warn("%s: it is shown as a plain mesh: %s", path, fault);
    }
    return !fault;
}

static int show(const settings *chosen, const nrm_model *model) {
    const request *asked = chosen->context;
    nrm_view_options view = asked->view;
    nrm_level level;
    view.level = model->seamed && find_level(chosen->input, model, &level) ? &level : NULL;
    nrm_model shown = *model;
    if (asked->recompute) {
        shown.normals = shown.tangents = (nrm_attribute){0};
    }
    shading shaded = {0};
    nrm_report computing = {0};
    const bool lacks = lacks_normals(&shown);
    const bool as_baked = !asked->recompute && nrm_view_has_normal_map(model, &view);
    const nrm_status computed =
        lacks && !as_baked ? shade(chosen, model, &shaded, &computing) : NRM_OK;
    int status =
        computed == NRM_OK ? EXIT_SUCCESS : complain_of_status(chosen->input, computed, &computing);
    nrm_view_report report;
    FILE *summary = summary_stream(chosen->output);
    if (status == EXIT_SUCCESS) {
        nrm_io_error error;
        view.computed_normals = shaded.normals;
        begin_saving();
        status = end_saving(
            nrm_view_write(chosen->output, &shown, &view, &chosen->writing, &report, &error),
            &error);
    }
    if (status == EXIT_SUCCESS) {
        if (report.mode == NRM_VIEW_LEAK && view.mode == NRM_VIEW_AUTO) {
            warn("%s: the level leaks, so the way out is written; --mode portals gives those",
                 chosen->input);
        }
        describe(summary, &report,
                 !lacks                 ? "stored"
                 : shown.normals.values ? "stored and computed"
                                        : "computed",
                 seconds_now() - chosen->started);
    }
    release_shading(&shaded);
    return status;
}

/* Only glTF has unlit materials and lightmaps. Reading others' could warn of files that a plain
 * picture does not need. */
static bool may_have_own_light(const char *path) {
    const char *dot = strrchr(path, '.');
    return !dot || !strcasecmp(dot, ".glb") || !strcasecmp(dot, ".gltf") ||
           !strcasecmp(dot, ".vrm");
}

static int run_view(const arguments *given) {
    settings own;
    request asked = {0};
    nrm_view_options *view = &asked.view;
    if (!parse_settings(given, &own) || !parse_view(given, view)) {
        return EXIT_USAGE;
    }
    const char *map_path = text_of(given, "normal-map");
    if (same_file(own.input, own.output) || same_file(map_path, own.output)) {
        return complain(EXIT_USAGE, "%s: the view would replace its own input; choose another name",
                        own.output);
    }
    asked.recompute = !own.keep_edges || own.sharing.weld || text_of(given, "weight");
    view->title = strrchr(own.input, '/') ? strrchr(own.input, '/') + 1 : own.input;
    nrm_io_error error;
    if (nrm_view_check(own.output, view, &own.writing, &own.with_materials, &error) != NRM_IO_OK) {
        return complain(EXIT_USAGE, "%s", error.message);
    }
    nrm_image map = {0};
    const nrm_io_options reading = file_options();
    if (map_path && nrm_image_read(map_path, &reading, &map, &error) != NRM_IO_OK) {
        return complain(EXIT_FAILURE, "%s", error.message);
    }
    view->normal_map = map_path ? &map : NULL;
    const char *format = format_asked(&own);
    if (view->mode == NRM_VIEW_AUTO && format && !strcasecmp(format, "png")) {
        own.with_materials &= may_have_own_light(own.input);
    }
    own.context = &asked;
    const int status = with_surface(&own, own.sharing.weld, show);
    nrm_image_release(&map);
    return status;
}

const command view_command = {
    .name = "view",
    .synopsis = "IN -o OUT",
    .help = "Show a mesh's normals, or a level: as a picture, an interactive page, or lines.",
    .least_operands = 1,
    .most_operands = 1,
    .tables = {options, camera_options, map_options, normal_options, weight_options, weld_options,
               path_options, thread_options},
    .examples =
        "normalis view bunny.obj -o bunny.png\n"
        "normalis view bunny.obj -o bunny.html\n"
        "normalis view part.obj -o part.png --mode vertex-lines --crease 30 --size 800x600\n"
        "normalis view scan.ply -o faults.png --mode faults --orbit 180,10 --up z\n"
        "normalis view scan.ply -o lines.obj --lines all --line-length 0.01\n",
    .run = run_view,
};
