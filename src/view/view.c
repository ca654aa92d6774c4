/* The public calls: they check the options, fill in defaults, and hand a drawing to an output. */
#include "aim.h"
#include "level.h"
#include "modes.h"
#include "outputs.h"
#include "src/image/codecs.h"
#include "src/io/model.h"
#include "src/io/source.h"
#include "src/raster/raster.h"

#include <strings.h>

enum { DEFAULT_SIDE = 1024, DEFAULT_MOST_LINES = 4000 };

typedef enum output_kind { OUTPUT_PNG, OUTPUT_HTML, OUTPUT_OBJ } output_kind;

typedef struct request {
    const nrm_model *model;
    nrm_view_options view; /* with the defaults filled in */
    output_kind kind;
    nrm_image *picture; /* for a picture that is not written */
    nrm_view_report report;
} request;

static bool choose_kind(io_call *call, request *asked) {
    static const struct {
        const char *name;
        output_kind kind;
    } kinds[] = {
        {"png", OUTPUT_PNG}, {"html", OUTPUT_HTML}, {"htm", OUTPUT_HTML}, {"obj", OUTPUT_OBJ}};
    const char *name = nrm_format_given(call);
    for (size_t i = 0; name && i < COUNT_OF(kinds); i++) {
        if (strcasecmp(name, kinds[i].name) == 0) {
            asked->kind = kinds[i].kind;
            return true;
        }
    }
    return nrm_fail(
        call, NRM_IO_ERROR_ARGUMENT,
        "a view is written as png, html or obj; give one as the extension or the format");
}

static void fill_defaults(io_call *call, request *asked) {
    nrm_view_options *view = &asked->view;
    view->width = view->width ? view->width : DEFAULT_SIDE;
    view->height = view->height ? view->height : DEFAULT_SIDE;
    view->most_lines = view->most_lines ? view->most_lines : DEFAULT_MOST_LINES;
    if (view->mode == NRM_VIEW_AUTO) {
        const bool readable = asked->model && !nrm_model_fault(asked->model);
        view->mode =
            nrm_default_mode(readable ? asked->model : NULL, view, asked->kind == OUTPUT_OBJ);
    }
    /* What is shown is directions, for a model's own winding and UVs, and nothing where none is. */
    nrm_options *core = &call->options.computing;
    core->clockwise = core->unnormalized = core->v_down = false;
    memset(core->fallback, 0, sizeof core->fallback);
}

static const char *options_fault(const request *asked) {
    const nrm_view_options *view = &asked->view;
    if ((unsigned)view->mode >= MODE_END) {
        return "the mode is unknown";
    }
    if (asked->kind == OUTPUT_OBJ && !nrm_view_modes[view->mode].make_lines) {
        return "OBJ holds only lines, so the mode must be vertex-lines, mean-lines, face-lines, "
               "tangents, faults, leaves, portals or leak";
    }
    if (!isfinite(view->line_length) || view->line_length < 0) {
        return "the line length must be finite, and not negative";
    }
    return nrm_camera_fault(&view->camera);
}

static bool check_map(io_call *call, const nrm_image *map) {
    return nrm_check_image(call, map) &&
           (!nrm_image_is_bump_map(map) ||
            nrm_fail(call, NRM_IO_ERROR_ARGUMENT,
                     "the normal map is grey, so it may hold heights; a normal map has colours"));
}

static bool check_options(io_call *call, request *asked) {
    fill_defaults(call, asked);
    const char *fault = options_fault(asked);
    if (fault) {
        return nrm_fail(call, NRM_IO_ERROR_ARGUMENT, "%s", fault);
    }
    return nrm_check_image_size(call, asked->view.width, asked->view.height) &&
           (!asked->view.normal_map || check_map(call, asked->view.normal_map));
}

static bool check_model(io_call *call, const request *asked) {
    if (!nrm_check_model(call, asked->model)) {
        return false;
    }
    const nrm_level *level = asked->view.level;
    if (level && level->face_count != asked->model->mesh.face_count) {
        return nrm_fail(call, NRM_IO_ERROR_CONTENT,
                        "the level was compiled for %zu faces, but the model has %zu",
                        level->face_count, asked->model->mesh.face_count);
    }
    nrm_model computed = *asked->model;
    computed.normals = asked->view.computed_normals;
    return (!computed.normals.values || nrm_check_model(call, &computed)) &&
           (computed.mesh.face_count ||
            nrm_fail(call, NRM_IO_ERROR_CONTENT, "there are no faces to show"));
}

static needs needs_of(const request *asked) {
    return asked->kind == OUTPUT_HTML ? (needs){.maps = true, .colors = true}
                                      : nrm_view_modes[asked->view.mode].needs;
}

static bool draw_picture(io_call *call, request *asked, const drawing *shown, nrm_image *picture) {
    camera view;
    if (!nrm_aim(call, &asked->view, shown, &view)) {
        return false;
    }
    if (nrm_image_create(view.width, view.height, 3, 8, picture, NULL) != NRM_IO_OK) {
        return nrm_fail_memory(call);
    }
    /* A larger picture is the same picture in more detail. */
    drawing scaled = *shown;
    scaled.lines.width *= fmax(1, fmin((double)view.width, (double)view.height) / DEFAULT_SIDE);
    bool *culled =
        asked->view.level ? nrm_new_array(call, shown->scene->range_count, sizeof *culled) : NULL;
    if (culled) {
        nrm_cull(&asked->view, &view, culled, &scaled, &asked->report);
    }
    const bool drawn =
        call->status == NRM_IO_OK && nrm_rasterize(call, &scaled, &view, picture->samples);
    free(culled);
    return drawn;
}

static void write_page(io_call *call, const char *path, const request *asked, subject *whole,
                       const drawing *opening) {
    page_mode modes[MODE_END];
    page contents = {.title = call->path,
                     .modes = modes,
                     .level = asked->view.level,
                     .unculled = asked->view.unculled,
                     .flying = asked->view.camera.placement == NRM_PLACE_INSIDE ||
                               (asked->view.level && asked->view.camera.placement >= NRM_PLACE_EYE),
                     .opening_mode = nrm_view_modes[asked->view.mode].name};
    nrm_view_options indoors = asked->view;
    indoors.camera = (nrm_camera){.placement = NRM_PLACE_INSIDE, .up = asked->view.camera.up};
    bool made = nrm_aim(call, &asked->view, opening, &contents.view) &&
                (!contents.level || nrm_aim(call, &indoors, opening, &contents.inside));
    for (nrm_view_mode mode = NRM_VIEW_LIT; made && (size_t)mode < MODE_END; mode++) {
        if (!nrm_mode_obstacle(whole, mode)) {
            const view_mode *row = &nrm_view_modes[mode];
            page_mode *added = &modes[contents.mode_count++];
            *added = (page_mode){row->name, row->label, row->legend, *opening};
            made = mode == asked->view.mode || nrm_make_drawing(call, whole, mode, &added->shown);
        }
    }
    if (made) {
        call->path = path;
        nrm_save_page(call, &contents);
    }
    for (size_t i = 0; i < contents.mode_count; i++) {
        if (modes[i].shown.lines.lines != opening->lines.lines) {
            free(modes[i].shown.lines.lines);
        }
    }
}

static void deliver(io_call *call, const char *path, request *asked, subject *whole,
                    const drawing *shown) {
    nrm_image picture = {0};
    if (asked->picture) {
        draw_picture(call, asked, shown, asked->picture);
    } else if (asked->kind == OUTPUT_HTML) {
        write_page(call, path, asked, whole, shown);
    } else if (asked->kind == OUTPUT_OBJ) {
        call->path = path;
        nrm_save_lines(call, shown);
    } else if (draw_picture(call, asked, shown, &picture)) {
        call->status = nrm_image_write(path, &picture, &call->options, call->error);
    }
    nrm_image_release(&picture);
}

static void check_request(io_call *call, void *argument) {
    request *asked = argument;
    if (asked->picture || choose_kind(call, asked)) {
        check_options(call, asked);
    }
}

/* Until the file is written, messages name the model. */
static void show(io_call *call, void *argument) {
    request *asked = argument;
    const char *path = call->path;
    check_request(call, asked);
    call->path = asked->view.title ? asked->view.title : "model";
    if (call->status != NRM_IO_OK || !check_model(call, asked)) {
        return;
    }
    if (asked->view.camera.up == NRM_UP_AUTO) {
        const nrm_source *source = asked->model->source;
        const nrm_up_axis usual = asked->model->cad ? NRM_UP_Z : NRM_UP_Y;
        asked->view.camera.up = source && source->up ? source->up : usual;
    }
    subject whole;
    drawing shown = {0};
    if (nrm_prepare_subject(call, asked->model, &asked->view, needs_of(asked), &whole) &&
        nrm_make_drawing(call, &whole, asked->view.mode, &shown)) {
        asked->report = (nrm_view_report){asked->view.mode,
                                          whole.scene.triangle_count,
                                          shown.lines.count,
                                          shown.lines.unthinned_count,
                                          shown.lines.fixed ? 0 : shown.line_length,
                                          NRM_LEVEL_OUTSIDE,
                                          0};
        deliver(call, path, asked, &whole, &shown);
    }
    free(shown.lines.lines);
    nrm_release_subject(&whole);
}

static request request_for(const nrm_model *model, const nrm_view_options *view) {
    return (request){.model = model, .view = view ? *view : (nrm_view_options){0}};
}

static nrm_io_status run(const char *path, request *asked, const nrm_io_options *options,
                         nrm_view_report *report, nrm_io_error *error) {
    const nrm_io_status status = nrm_run_call(show, asked, path, options, error);
    if (report) {
        *report = status == NRM_IO_OK ? asked->report : (nrm_view_report){0};
    }
    return status;
}

nrm_io_status nrm_view_draw(const nrm_model *model, const nrm_view_options *view,
                            const nrm_io_options *options, nrm_image *picture,
                            nrm_view_report *report, nrm_io_error *error) {
    if (!picture) {
        io_call call = nrm_image_call("picture", options, error);
        nrm_fail(&call, NRM_IO_ERROR_ARGUMENT, "there is nowhere to put it");
        return call.status;
    }
    request asked = request_for(model, view);
    asked.picture = picture;
    *picture = (nrm_image){0};
    const nrm_io_status status = run("picture", &asked, options, report, error);
    if (status != NRM_IO_OK) {
        nrm_image_release(picture);
    }
    return status;
}

nrm_io_status nrm_view_write(const char *path, const nrm_model *model, const nrm_view_options *view,
                             const nrm_io_options *options, nrm_view_report *report,
                             nrm_io_error *error) {
    request asked = request_for(model, view);
    return run(path, &asked, options, report, error);
}

nrm_io_status nrm_view_check(const char *path, const nrm_view_options *view,
                             const nrm_io_options *options, bool *wants_materials,
                             nrm_io_error *error) {
    request asked = request_for(NULL, view);
    const nrm_io_status status = nrm_run_call(check_request, &asked, path, options, error);
    if (wants_materials) {
        const needs wanted = status == NRM_IO_OK ? needs_of(&asked) : (needs){0};
        *wants_materials = wanted.colors || (wanted.maps && !asked.view.normal_map);
    }
    return status;
}
