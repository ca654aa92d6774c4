/* The table of formats, and the public calls that choose from it. */
#include "formats.h"
#include "obj.h"
#include "ply.h"
#include "target.h"

#include <locale.h>
#include <stdlib.h>

/* The first is assumed where nothing names a format. */
static const file_format formats[] = {
    {"OBJ", NULL, NRM_ENCODING_ASCII, 1, nrm_obj_read, nrm_obj_write, nrm_obj_rewrite},
    {"PLY", "ply", NRM_ENCODING_LITTLE_ENDIAN, 0, nrm_ply_read, nrm_ply_write, nrm_ply_rewrite},
};

static const char *extension_of(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && !strchr(dot, '/') ? dot + 1 : NULL;
}

/* The format that the options or the extension name, or `unnamed` if neither names any. */
static const file_format *named_format(io_call *call, const file_format *unnamed) {
    const char *name = call->options.format ? call->options.format : extension_of(call->path);
    if (!name) {
        return unnamed;
    }
    char known[8 * COUNT_OF(formats)];
    char *end = known;
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (strcasecmp(name, formats[i].name) == 0) {
            return &formats[i];
        }
        end = stpcpy(stpcpy(end, i ? ", " : ""), formats[i].name);
    }
    nrm_fail(call, NRM_IO_ERROR_ARGUMENT, "unknown format '%.40s'; the formats are %s", name,
             known);
    return NULL;
}

static const file_format *input_format(reader *in) {
    const char *at = in->source->bytes + strspn(in->source->bytes, " \t\r\n");
    span word;
    next_word(&at, &word);
    for (size_t i = 0; i < COUNT_OF(formats) && !in->call->options.format; i++) {
        if (formats[i].signature && span_is(word, formats[i].signature)) {
            return &formats[i];
        }
    }
    return named_format(in->call, &formats[0]);
}

static const file_format *output_format(io_call *call, const file_format *unnamed) {
    const file_format *format = named_format(call, unnamed);
    const unsigned encoding = call->options.encoding;
    if (encoding > NRM_ENCODING_BIG_ENDIAN) {
        nrm_fail(call, NRM_IO_ERROR_ARGUMENT, "unknown encoding");
    } else if (format && format->usual == NRM_ENCODING_ASCII && encoding > NRM_ENCODING_ASCII) {
        nrm_fail(call, NRM_IO_ERROR_ARGUMENT, "%s has no binary encoding", format->name);
    }
    return call->status == NRM_IO_OK ? format : NULL;
}

static void read_model(io_call *call, void *result) {
    if (!result) {
        nrm_fail(call, NRM_IO_ERROR_ARGUMENT, "the model is NULL");
        return;
    }
    nrm_source *source = calloc(1, sizeof *source);
    if (!source) {
        nrm_fail_memory(call);
        return;
    }
    reader in = {.call = call, .source = source};
    if (nrm_load(&in) && nrm_decode_text(&in)) {
        source->format = input_format(&in);
    }
    if (source->format && source->format->read(&in) && nrm_check_commas(&in) &&
        nrm_finish_source(&in)) {
        source->model.first_number = source->format->first_number;
        *(nrm_model *)result = source->model;
    } else {
        nrm_free_source(source);
    }
}

static void write_contents(writer *out, const file_format *format, const nrm_model *model) {
    const nrm_source *source = model->source;
    const bool same_format = source && source->format == format;
    out->encoding = out->call->options.encoding;
    if (out->encoding == NRM_ENCODING_AUTO) {
        out->encoding = same_format ? source->encoding : format->usual;
    }
    out->newline = "\n";
    if (same_format && nrm_matches_source(model)) {
        format->rewrite(out, model);
    } else {
        out->losses = source ? source->extras : (phrase_list){0};
        format->write(out, model);
    }
    nrm_flush(out, "", 0);
}

static void write_model(io_call *call, void *argument) {
    const nrm_model *model = *(const nrm_model **)argument;
    if (!nrm_check_model(call, model)) {
        return;
    }
    const file_format *format =
        output_format(call, model->source ? model->source->format : &formats[0]);
    writer *out = calloc(1, sizeof *out);
    target file;
    if (!out) {
        nrm_fail_memory(call);
    } else if (format && nrm_open_target(call, &file)) {
        out->call = call;
        out->descriptor = file.descriptor;
        write_contents(out, format, model);
        nrm_close_target(call, &file);
        if (writing(out)) {
            nrm_warn_of_list(call, "left out", &out->losses);
        }
    }
    free(out);
}

static void check_target(io_call *call, void *unused) {
    (void)unused;
    output_format(call, NULL);
}

/* Runs `work` with this thread in the C locale, which fixes how numbers and letter case behave. */
static nrm_io_status run(void (*work)(io_call *, void *), void *argument, const char *path,
                         const nrm_io_options *options, nrm_io_error *error) {
    io_call call = {path, options ? *options : (nrm_io_options){0}, error, NRM_IO_OK};
    if (error) {
        error->message[0] = '\0';
    }
    if (!path || !path[0]) {
        call.path = NULL;
        nrm_fail(&call, NRM_IO_ERROR_ARGUMENT, "a file needs a name");
        return call.status;
    }
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) {
        nrm_fail_memory(&call);
        return call.status;
    }
    locale_t host = uselocale(plain);
    work(&call, argument);
    uselocale(host);
    freelocale(plain);
    return call.status;
}

nrm_io_status nrm_model_read(const char *path, const nrm_io_options *options, nrm_model *model,
                             nrm_io_error *error) {
    if (model) {
        *model = (nrm_model){0};
    }
    return run(read_model, model, path, options, error);
}

nrm_io_status nrm_model_write(const char *path, const nrm_model *model,
                              const nrm_io_options *options, nrm_io_error *error) {
    return run(write_model, &model, path, options, error);
}

nrm_io_status nrm_check_target(const char *path, const nrm_io_options *options,
                               nrm_io_error *error) {
    return run(check_target, NULL, path, options, error);
}

void nrm_model_release(nrm_model *model) {
    if (model) {
        nrm_free_source(model->source);
        *model = (nrm_model){0};
    }
}
