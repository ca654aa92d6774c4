/* Errors and warnings, each as one line that starts with the file's name. */
#include "call.h"

#include <errno.h>
#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void compose(nrm_io_error *line, const char *path, const char *format, va_list arguments) {
    /* A long path loses its start, so that there is always room for the cause. */
    const size_t room = sizeof line->message - CAUSE_SIZE - 64;
    const size_t excess = strlen(path) > room ? strlen(path) - room : 0;
    const size_t used = (size_t)snprintf(line->message, sizeof line->message,
                                         "%s%s: ", excess ? "..." : "", path + excess);
    (void)vsnprintf(line->message + used, sizeof line->message - used, format, arguments);

    /* Paths and quoted input must not break the line or steer a terminal. */
    for (char *at = line->message; *at; at++) {
        if ((unsigned char)*at < ' ' || *at == '\x7f') {
            *at = '?';
        } else if (*at == '\xc2' && (at[1] & 0xE0) == 0x80) { /* U+0080 to U+009F */
            at[0] = at[1] = '?';
        }
    }
}

bool nrm_fail(io_call *call, nrm_io_status status, const char *format, ...) {
    if (call->status != NRM_IO_OK) {
        return false;
    }
    call->status = status;
    if (call->error) {
        va_list arguments;
        va_start(arguments, format);
        compose(call->error, call->path ? call->path : "(no path)", format, arguments);
        va_end(arguments);
    }
    return false;
}

bool nrm_fail_errno(io_call *call, const char *action) {
    char buffer[128];
    const char *cause = strerror_r(errno, buffer, sizeof buffer);
    return nrm_fail(call, NRM_IO_ERROR_SYSTEM, "%s: %s", action, cause);
}

bool nrm_fail_memory(io_call *call) {
    return nrm_fail(call, NRM_IO_ERROR_MEMORY, "out of memory");
}

bool nrm_core_succeeded(io_call *call, nrm_status status) {
    if (status == NRM_ERROR_MEMORY) {
        return nrm_fail_memory(call);
    }
    return status == NRM_OK ||
           nrm_fail(call, status == NRM_ERROR_LIMIT ? NRM_IO_ERROR_CONTENT : NRM_IO_ERROR_ARGUMENT,
                    "%s", nrm_status_text(status));
}

void nrm_warn(const io_call *call, const char *format, ...) {
    if (call->options.warn) {
        nrm_io_error line;
        va_list arguments;
        va_start(arguments, format);
        compose(&line, call->path, format, arguments);
        va_end(arguments);
        call->options.warn(call->options.context, line.message);
    }
}

void nrm_list_phrase(phrase_list *list, const char *phrase) {
    const size_t size = sizeof list->phrases[0];
    for (size_t i = 0; i < list->count; i++) {
        if (strncmp(list->phrases[i], phrase, size - 1) == 0) {
            return;
        }
    }
    if (list->count == COUNT_OF(list->phrases)) {
        list->more = true;
    } else {
        (void)snprintf(list->phrases[list->count++], size, "%s", phrase);
    }
}

void nrm_drop_phrase(phrase_list *list, const char *phrase) {
    for (size_t i = 0; i < list->count; i++) {
        if (strcasecmp(list->phrases[i], phrase) == 0) {
            memmove(list->phrases + i, list->phrases + i + 1,
                    (--list->count - i) * sizeof *list->phrases);
        }
    }
}

void nrm_warn_of_list(const io_call *call, const char *lead, const phrase_list *list) {
    char joined[CAUSE_SIZE];
    char *end = joined;
    for (size_t i = 0; i < list->count; i++) {
        end = stpcpy(stpcpy(end, i ? ", " : ""), list->phrases[i]);
    }
    if (list->count) {
        nrm_warn(call, "%s: %s%s", lead, joined, list->more ? ", and more" : "");
    }
}

nrm_io_status nrm_run_call(void (*work)(io_call *, void *), void *argument, const char *path,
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

const char *nrm_format_given(const io_call *call) {
    const char *dot = strrchr(call->path, '.');
    const char *extension = dot && !strchr(dot, '/') ? dot + 1 : NULL;
    return call->options.format ? call->options.format : extension;
}
