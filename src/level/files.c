/* The files of a compiled level: checking their names, and writing them. */
#include "job.h"
#include "src/image/codecs.h"
#include "src/io/output.h"

#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <strings.h>
#include <unistd.h>

/* A path may lack an extension, as /dev/stdout does. */
static bool check_name(io_call *call, const char *path, const char *extension, const char *advice) {
    if (!path) {
        return true;
    }
    call->path = path;
    call->options.format = NULL;
    const char *given = nrm_format_given(call);
    if (!path[0] || (given && extension && strcasecmp(given, extension) != 0)) {
        return nrm_fail(call, NRM_IO_ERROR_ARGUMENT, "%s",
                        path[0] ? advice : "a file needs a name");
    }
    char copy[PATH_MAX];
    (void)snprintf(copy, sizeof copy, "%s.", path); /* the start of a path may end in a slash */
    return access(dirname(copy), X_OK) == 0 || nrm_fail_errno(call, "cannot reach its folder");
}

static bool check_files(io_call *call, nrm_level_files files, bool lit) {
    if (!files.level) {
        return nrm_fail(call, NRM_IO_ERROR_ARGUMENT, "the level needs a file");
    }
    if (files.atlases && !lit) {
        return nrm_fail(call, NRM_IO_ERROR_ARGUMENT, "without light there are no atlases to write");
    }
    return check_name(call, files.level, "glb", "a level is written as GLB, so name it .glb") &&
           check_name(call, files.leak, "obj", "a leak is written as OBJ, so name it .obj") &&
           check_name(call, files.atlases, NULL, NULL);
}

nrm_io_status nrm_level_check(const nrm_level_settings *settings, nrm_level_files files,
                              nrm_io_error *error) {
    io_call call = nrm_image_call("level", NULL, error);
    nrm_level_settings settled;
    if (nrm_settle_level(&call, settings, &settled)) {
        (void)check_files(&call, files, !settled.no_light);
    }
    return call.status;
}

/* It is written without a leak too, so that the path of one that has been mended does not stay. */
static void put_leak(writer *out, const void *argument) {
    const nrm_level *level = argument;
    put_text(out, level->leak_count ? "# From indoors to the outside\n" : "# No leak was found\n");
    for (size_t i = 0; i < level->leak_count; i++) {
        put_text(out, "v");
        nrm_put_numbers(out, level->leak + 3 * i, 3, nrm_put_double);
        put_text(out, "\n");
    }
    for (size_t i = 1; i < level->leak_count; i++) {
        put_text(out, "l");
        nrm_put_numbers(out, (double[]){(double)i, (double)i + 1}, 2, nrm_put_number);
        put_text(out, "\n");
    }
}

static void put_atlas(writer *out, const void *argument) {
    put_span(out, *(const span *)argument);
}

/* The caller frees the bytes, even after an error. */
static void write_atlas(io_call *call, const level_job *job, size_t number, const char *start,
                        span *file) {
    const page *own = page_at(job, number);
    const nrm_image image = {own->width, own->height, 3, 8, job->shown + 3 * own->first, 0};
    char *bytes = NULL;
    size_t size = 0;
    const bool encoded = nrm_encode_png(call, &image, &bytes, &size);
    *file = (span){bytes, encoded ? bytes + size : bytes};
    if (encoded && start) {
        const char *level_path = call->path;
        char path[PATH_MAX + 32];
        (void)snprintf(path, sizeof path, "%s-%zu.png", start, number);
        call->path = path;
        nrm_save(call, put_atlas, file);
        call->path = level_path;
    }
}

typedef struct request {
    const nrm_compiled_level *compiled;
    nrm_level_files files;
} request;

static void write_files(io_call *call, void *context) {
    const request *asked = context;
    const nrm_level_files files = asked->files;
    const level_job *job = asked->compiled ? asked->compiled->storage : NULL;
    if (!job) {
        nrm_fail(call, NRM_IO_ERROR_ARGUMENT, "there is nothing to write");
        return;
    }
    span *atlases = calloc(job->pages.count + 1, sizeof *atlases);
    if (!atlases) {
        nrm_fail_memory(call);
        return;
    }
    if (check_files(call, files, job->pages.count) && files.leak) {
        call->path = files.leak;
        nrm_save(call, put_leak, &asked->compiled->level);
    }
    call->path = files.level;
    for (size_t i = 0; i < job->pages.count && call->status == NRM_IO_OK; i++) {
        write_atlas(call, job, i, files.atlases, &atlases[i]);
    }
    if (call->status == NRM_IO_OK) {
        nrm_write_level(call, job, atlases);
    }
    for (size_t i = 0; i < job->pages.count; i++) {
        free((void *)atlases[i].begin);
    }
    free(atlases);
}

nrm_io_status nrm_level_write(const nrm_compiled_level *compiled, nrm_level_files files,
                              const nrm_io_options *options, nrm_io_error *error) {
    return nrm_run_call(write_files, &(request){compiled, files}, files.level, options, error);
}
