/* The table of formats, and the public calls that choose from it. */
#include "formats.h"
#include "assimp/assimp.h"
#include "dxf/dxf.h"
#include "gltf/gltf.h"
#include "mtl.h"
#include "obj.h"
#include "off.h"
#include "ply.h"
#include "stl.h"

#include <math.h>
#include <stdlib.h>

/* The first is assumed where nothing names a format. */
const file_format nrm_formats[] = {
    {.name = "OBJ",
     .encodings = WRITES_ASCII,
     .usual = NRM_ENCODING_ASCII,
     .first_number = 1,
     .read = nrm_obj_read,
     .write = nrm_obj_write,
     .rewrite = nrm_obj_rewrite},
    {.name = "PLY",
     .recognises = nrm_ply_recognises,
     .encodings = WRITES_ASCII | WRITES_LITTLE_ENDIAN | WRITES_BIG_ENDIAN,
     .usual = NRM_ENCODING_LITTLE_ENDIAN,
     .has_face_colors = true,
     .read = nrm_ply_read,
     .write = nrm_ply_write,
     .rewrite = nrm_ply_rewrite},
    {.name = "STL",
     .extensions = {"stla", "stlb", "ast"},
     .recognises = nrm_stl_recognises,
     .raw = true,
     .encodings = WRITES_ASCII | WRITES_LITTLE_ENDIAN,
     .usual = NRM_ENCODING_LITTLE_ENDIAN,
     .cad = true,
     .has_face_colors = true,
     .read = nrm_stl_read,
     .write = nrm_stl_write,
     .rewrite = nrm_stl_rewrite,
     .rewrites_in_own_encoding = true},
    {.name = "OFF",
     .extensions = {"coff", "noff", "cnoff"},
     .recognises = nrm_off_recognises,
     .encodings = WRITES_ASCII | WRITES_BIG_ENDIAN,
     .usual = NRM_ENCODING_ASCII,
     .has_face_colors = true,
     .read = nrm_off_read,
     .write = nrm_off_write,
     .rewrite = nrm_off_rewrite,
     .rewrites_in_own_encoding = true},
    {.name = "DXF",
     .recognises = nrm_dxf_recognises,
     .raw = true,
     .encodings = WRITES_ASCII | WRITES_LITTLE_ENDIAN,
     .usual = NRM_ENCODING_ASCII,
     .first_number = 1,
     .cad = true,
     .seamed = true,
     .two_sided = true,
     .has_face_colors = true,
     .up = NRM_UP_Z,
     .read = nrm_dxf_read,
     .write = nrm_dxf_write,
     .rewrite = nrm_dxf_rewrite},
    {.name = "glTF",
     .recognises = nrm_gltf_recognises,
     .encodings = WRITES_ASCII,
     .usual = NRM_ENCODING_ASCII,
     .seamed = true,
     .has_face_colors = true,
     .holds_looks = true,
     .read = nrm_gltf_read,
     .up = NRM_UP_Y,
     .write = nrm_gltf_write},
    {.name = "GLB",
     .extensions = {"vrm"},
     .recognises = nrm_glb_recognises,
     .encodings = WRITES_LITTLE_ENDIAN,
     .usual = NRM_ENCODING_LITTLE_ENDIAN,
     .seamed = true,
     .has_face_colors = true,
     .holds_looks = true,
     .read = nrm_gltf_read,
     .up = NRM_UP_Y,
     .write = nrm_gltf_write},
    {.name = "3MF", .extensions = {"AMF"}, .cad = true, .read = nrm_assimp_read},
    {.name = "IFC", .extensions = {"IFCZIP"}, .cad = true, .read = nrm_assimp_read},
    {.name = "FBX",
     .takes_extension = nrm_assimp_takes_extension,
     .recognises = nrm_assimp_recognises,
     .read = nrm_assimp_read},
};
const size_t nrm_format_count = COUNT_OF(nrm_formats);

static bool goes_by(const file_format *format, const char *name) {
    bool found = strcasecmp(name, format->name) == 0;
    for (size_t i = 0; i < COUNT_OF(format->extensions) && format->extensions[i]; i++) {
        found = found || strcasecmp(name, format->extensions[i]) == 0;
    }
    return found;
}

static const file_format *format_called(const char *name) {
    for (size_t i = 0; i < nrm_format_count; i++) {
        if (goes_by(&nrm_formats[i], name)) {
            return &nrm_formats[i];
        }
    }
    for (size_t i = 0; i < nrm_format_count; i++) {
        if (nrm_formats[i].takes_extension && nrm_formats[i].takes_extension(name)) {
            return &nrm_formats[i];
        }
    }
    return NULL;
}

bool nrm_is_cad_format(const char *name) {
    const file_format *format = format_called(name);
    return format && format->cad;
}

static void refuse_name(io_call *call, const char *name, bool known) {
    char names[16 * COUNT_OF(nrm_formats)] = "";
    char *end = names;
    for (size_t i = 0; i < nrm_format_count; i++) {
        if (nrm_formats[i].write) {
            end = stpcpy(stpcpy(end, i ? ", " : ""), nrm_formats[i].name);
        }
    }
    nrm_fail(call, NRM_IO_ERROR_ARGUMENT,
             known ? "'%.40s' can be read but not written; the formats to write are %s"
                   : "unknown format '%.40s'; the formats are %s",
             name, names);
}

static bool recognises(const file_format *format, const nrm_source *source) {
    return format && format->recognises &&
           format->recognises((span){source->bytes, source->bytes + source->size});
}

/* The named format has the first say, since a binary STL's title may be any other's signature. */
static const file_format *recognised_format(const reader *in, const file_format *named) {
    if (recognises(named, in->source)) {
        return named;
    }
    for (size_t i = 0; i < nrm_format_count && !in->call->options.format; i++) {
        if (recognises(&nrm_formats[i], in->source)) {
            return &nrm_formats[i];
        }
    }
    return NULL;
}

/* What commonly stands under a mesh's name in its place, where a parser's error would mislead. */
static bool check_unwrapped(reader *in, const file_format *named) {
    static const struct {
        const char *signature, *cause;
        bool assimp_opens;
    } wrappers[] = {
        {"\x1f\x8b\x08", "it is compressed with gzip: run gunzip on it first", true},
        {"PK\x03\x04", "it is a ZIP archive: unpack it first", true},
        {"version https://git-lfs.", "it is only a Git LFS pointer: run 'git lfs pull'", false}};
    for (size_t i = 0; i < COUNT_OF(wrappers); i++) {
        if (strncmp(in->source->bytes, wrappers[i].signature, strlen(wrappers[i].signature)) == 0 &&
            !(wrappers[i].assimp_opens && named && named->read == nrm_assimp_read)) {
            return nrm_fail(in->call, NRM_IO_ERROR_CONTENT, "%s", wrappers[i].cause);
        }
    }
    return true;
}

/* Decodes the bytes as text, unless the format may be binary. */
static const file_format *input_format(reader *in) {
    const char *name = nrm_format_given(in->call);
    const file_format *named = name ? format_called(name) : &nrm_formats[0];
    const file_format *recognised = recognised_format(in, named);
    if (!recognised && !check_unwrapped(in, named)) {
        return NULL;
    }
    if (!recognised && !(named && named->raw)) {
        if (!nrm_decode_text(in)) {
            return NULL;
        }
        recognised = recognised_format(in, named);
    }
    if (!recognised && !named) {
        nrm_fail(in->call, NRM_IO_ERROR_ARGUMENT,
                 "unknown format '%.40s'; neither Normalis nor the installed assimp reads it",
                 name);
    }
    return recognised ? recognised : named;
}

static void check_encoding(io_call *call, const file_format *format) {
    static const char *const names[] = {"", "ASCII", "little-endian", "big-endian"};
    const unsigned encoding = call->options.encoding;
    if (encoding > NRM_ENCODING_BIG_ENDIAN) {
        nrm_fail(call, NRM_IO_ERROR_ARGUMENT, "unknown encoding");
    } else if (format && encoding && !(format->encodings >> encoding & 1U)) {
        nrm_fail(call, NRM_IO_ERROR_ARGUMENT, "%s has no %s encoding", format->name,
                 format->encodings == WRITES_ASCII ? "binary" : names[encoding]);
    }
}

static void check_placement(io_call *call, bool converts_to_gltf) {
    const nrm_io_options *options = &call->options;
    if ((unsigned)options->up > NRM_UP_Z || !isfinite(options->unit) || options->unit < 0) {
        nrm_fail(call, NRM_IO_ERROR_ARGUMENT, "the upward axis or the unit is not valid");
    } else if ((options->up || options->unit > 0) && !converts_to_gltf) {
        nrm_fail(call, NRM_IO_ERROR_ARGUMENT,
                 "an upward axis and a unit apply only in converting another format to glTF");
    }
}

/* The format that the options or the extension name, or `unnamed` if neither names any. */
static const file_format *output_format(io_call *call, const file_format *unnamed) {
    const char *name = nrm_format_given(call);
    const file_format *format = name ? format_called(name) : unnamed;
    if (name && !(format && format->write)) {
        refuse_name(call, name, format);
    }
    check_encoding(call, format);
    check_placement(call, format && format->read == nrm_gltf_read);
    return call->status == NRM_IO_OK ? format : NULL;
}

/* The file's bytes and format, or NULL. */
static nrm_source *load_source(reader *in) {
    in->source = calloc(1, sizeof *in->source);
    if (!in->source) {
        nrm_fail_memory(in->call);
    } else if (!nrm_load(in) || !(in->source->format = input_format(in))) {
        nrm_free_source(in->source);
        in->source = NULL;
    }
    return in->source;
}

static bool parse_source(reader *in) {
    nrm_source *source = in->source;
    source->up = source->format->up;
    if (!source->format->read(in) || !nrm_check_commas(in) || !nrm_finish_source(in)) {
        return false;
    }
    source->model.first_number = source->format->first_number;
    source->model.cad = source->format->cad;
    source->model.seamed = source->format->seamed;
    nrm_progress(in->call, READING, 1);
    return true;
}

static void read_model(io_call *call, void *result) {
    reader in = {.call = call};
    if (!result) {
        nrm_fail(call, NRM_IO_ERROR_ARGUMENT, "the model is NULL");
    } else if (load_source(&in) && parse_source(&in)) {
        *(nrm_model *)result = in.source->model;
    } else {
        nrm_free_source(in.source);
    }
}

/* Enough for a display of progress. A writer that knows better may say so. */
static size_t guess_size(const nrm_model *model, nrm_encoding encoding, size_t copied) {
    const bool text = encoding == NRM_ENCODING_ASCII;
    const size_t normals = 3 * model->normals.count * (text ? 20 : 4);
    const size_t corners = nrm_first_corner(&model->mesh, model->mesh.face_count);
    const size_t numbers = 3 * model->mesh.vertex_count + 2 * model->uvs.count;
    return normals + (copied ? copied : (text ? 16 : 6) * (numbers + corners)) + 1;
}

typedef struct contents {
    const file_format *format;
    const nrm_model *model;
} contents;

static void lose_looks(writer *out, const nrm_model *model, bool rewritten) {
    if (model->tangents.values || out->call->options.add_tangents) {
        nrm_list_phrase(&out->losses, "tangents");
    }
    if (model->material_count && !rewritten) {
        nrm_list_phrase(&out->losses, "the looks of materials");
    }
    if (model->light_count) {
        nrm_list_phrase(&out->losses, "lights");
    }
}

static void write_contents(writer *out, const void *argument) {
    const file_format *format = ((const contents *)argument)->format;
    const nrm_model *model = ((const contents *)argument)->model;
    const nrm_source *source = model->source;
    const bool same_format = source && source->format && source->format->read == format->read;
    out->encoding = out->call->options.encoding;
    if (out->encoding == NRM_ENCODING_AUTO) {
        const bool keeps = same_format && format->encodings >> source->encoding & 1U;
        out->encoding = keeps ? source->encoding : format->usual;
    }
    const bool rewrites = same_format && format->rewrite && nrm_matches_source(model) &&
                          (out->encoding == source->encoding || !format->rewrites_in_own_encoding);
    if (rewrites) {
        out->expected = guess_size(model, out->encoding, source->size);
        format->rewrite(out, model);
    } else {
        out->expected = guess_size(model, out->encoding, 0);
        out->losses = source ? source->extras : (phrase_list){0};
        if (model->face_colors && !format->has_face_colors) {
            nrm_list_phrase(&out->losses, FACE_COLORS);
        }
        format->write(out, model);
    }
    if (!format->holds_looks) {
        lose_looks(out, model, rewrites);
    }
}

static void write_model(io_call *call, void *argument) {
    const nrm_model *model = *(const nrm_model **)argument;
    if (!nrm_check_model(call, model)) {
        return;
    }
    const file_format *own = model->source ? model->source->format : NULL;
    const file_format *format = output_format(call, own && own->write ? own : &nrm_formats[0]);
    if (format) {
        nrm_save(call, write_contents, &(contents){format, model});
    }
}

typedef struct edit_job {
    const nrm_editor *editor;
    const char *input;
    io_call *output;
    const file_format *format; /* of the output; NULL: as the input */
} edit_job;

/* Only names and images point into a file's bytes. Unless those are to be copied, their memory can
 * serve the steps that follow. */
static void drop_bytes(nrm_source *source, const file_format *output) {
    if (output->read != source->format->read && !source->runs.count && !source->materials.count &&
        !source->lights.count) {
        free(source->bytes);
        source->bytes = NULL;
    }
}

/* An OBJ that is written again still names its material libraries. */
static bool keeps_normal_map(reader *in, const file_format *output) {
    const nrm_model *model = &in->source->model;
    if (in->source->format == output && output->read == nrm_obj_read && !model->material_count) {
        return nrm_mtl_has_normal_map(in);
    }
    const bool has_looks = output->holds_looks || in->source->format == output;
    bool found = false;
    for (size_t i = 0; has_looks && i < model->run_count; i++) {
        const nrm_material *material = nrm_material_of(model, &model->runs[i]);
        found |= material && material->normal_texture.bytes;
    }
    return found;
}

static void edit_input(io_call *call, void *argument) {
    const edit_job *job = argument;
    reader in = {.call = call};
    if (!load_source(&in)) {
        return;
    }
    const file_format *own = in.source->format;
    const file_format *format = job->format ? job->format : own;
    call->options.with_materials |= format->holds_looks;
    if (own->read == nrm_gltf_read && format->read == nrm_gltf_read) {
        check_placement(job->output, false);
        if (output_format(job->output, own)) {
            nrm_gltf_edit(&in, job->output, format->usual != NRM_ENCODING_ASCII, job->editor);
        }
    } else if (parse_source(&in)) {
        nrm_model model = in.source->model;
        model.normal_mapped = keeps_normal_map(&in, format);
        drop_bytes(in.source, format);
        if (nrm_call_editor(call, job->editor, &model, false)) {
            if (format->read == nrm_gltf_read) {
                /* A glTF is built in memory, and needs no byte of a file in another format. */
                free(in.source->bytes);
                in.source->bytes = NULL;
            }
            write_model(job->output, &(const nrm_model *){&model});
        }
    }
    nrm_free_source(in.source);
}

static void edit_into(io_call *call, void *argument) {
    edit_job *job = argument;
    job->output = call;
    job->format = output_format(call, NULL);
    if (!job->editor || !job->editor->edit) {
        nrm_fail(call, NRM_IO_ERROR_ARGUMENT, "the editor is NULL");
    }
    if (call->status == NRM_IO_OK) {
        nrm_io_options reading = call->options;
        reading.format = NULL;
        const nrm_io_status status =
            nrm_run_call(edit_input, job, job->input, &reading, call->error);
        call->status = status == NRM_IO_OK ? call->status : status;
    }
}

static void check_target(io_call *call, void *unused) {
    (void)unused;
    output_format(call, NULL);
}

nrm_io_status nrm_model_read(const char *path, const nrm_io_options *options, nrm_model *model,
                             nrm_io_error *error) {
    if (model) {
        *model = (nrm_model){0};
    }
    return nrm_run_call(read_model, model, path, options, error);
}

nrm_io_status nrm_model_write(const char *path, const nrm_model *model,
                              const nrm_io_options *options, nrm_io_error *error) {
    return nrm_run_call(write_model, &model, path, options, error);
}

nrm_io_status nrm_model_edit(const char *input, const char *output, const nrm_editor *editor,
                             const nrm_io_options *options, nrm_io_error *error) {
    return nrm_run_call(edit_into, &(edit_job){editor, .input = input}, output, options, error);
}

nrm_io_status nrm_check_target(const char *path, const nrm_io_options *options,
                               nrm_io_error *error) {
    return nrm_run_call(check_target, NULL, path, options, error);
}

void nrm_model_release(nrm_model *model) {
    if (model) {
        nrm_free_source(model->source);
        *model = (nrm_model){0};
    }
}
