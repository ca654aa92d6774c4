/* Errors, warnings and other lines for the user. */
#include "messages.h"
#include "progress.h"

#include <jansson.h>
#include <stdarg.h>
#include <stdlib.h>

/* Its keys are the warnings, in order and once each: every mesh of a glTF may give the same one. */
static json_t *warnings;

typedef struct line {
    char text[2048];
} line;

static line compose(const char *format, va_list arguments) {
    line result;
    (void)vsnprintf(result.text, sizeof result.text, format, arguments);
    for (char *at = result.text; *at; at++) {
        if ((unsigned char)*at < ' ') {
            *at = '?';
        }
    }
    return result;
}

void print_line(FILE *stream, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)fprintf(stream, "%s\n", compose(format, arguments).text);
    va_end(arguments);
}

int complain(int status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    clear_progress();
    (void)fprintf(stderr, "normalis: %s%s\n", compose(format, arguments).text,
                  status == EXIT_USAGE ? " (see 'normalis --help')" : "");
    va_end(arguments);
    return status;
}

int complain_of_status(const char *name, nrm_status status, const nrm_report *report) {
    const char *cause = report->cause ? report->cause : nrm_status_text(status);
    const char *isa = getenv("NORMALIS_ISA");
    if (status == NRM_ERROR_ISA && isa) {
        return complain(EXIT_FAILURE, "NORMALIS_ISA=%s: %s", isa, cause);
    }
    return complain(EXIT_FAILURE, "%s: %s", name, cause);
}

void hold_warning(void *context, const char *message) {
    (void)context;
    warnings = warnings ? warnings : json_object();
    (void)json_object_set_new_nocheck(warnings, message, json_null());
}

void warn(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    hold_warning(NULL, compose(format, arguments).text);
    va_end(arguments);
}

void print_warnings(void) {
    for (void *at = json_object_iter(warnings); at; at = json_object_iter_next(warnings, at)) {
        (void)fprintf(stderr, "normalis: warning: %s\n", json_object_iter_key(at));
    }
}
