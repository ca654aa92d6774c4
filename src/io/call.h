/* One read or write in progress: its path, its options, and how it reports errors and warnings. */
#ifndef NORMALIS_IO_CALL_H
#define NORMALIS_IO_CALL_H

#include <normalis/io.h>

#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))
#define COUNT_OF(items) (sizeof(items) / sizeof((items)[0]))

enum { CAUSE_SIZE = 640 };

typedef struct io_call {
    const char *path;
    nrm_io_options options;
    nrm_io_error *error;
    nrm_io_status status;
} io_call;

/* Runs `work` with this thread in the C locale, which fixes how numbers and letter case behave. */
nrm_io_status nrm_run_call(void (*work)(io_call *, void *), void *argument, const char *path,
                           const nrm_io_options *options, nrm_io_error *error);

/* The name of a format that the options or else the extension give, or NULL. */
const char *nrm_format_given(const io_call *call);

/* These keep the call's first error, and return false. */
PRINTF_LIKE(3) bool nrm_fail(io_call *call, nrm_io_status status, const char *format, ...);
bool nrm_fail_errno(io_call *call, const char *action);
bool nrm_fail_memory(io_call *call);

/* Returns whether a call of the core succeeded, and reports it if not. */
bool nrm_core_succeeded(io_call *call, nrm_status status);

PRINTF_LIKE(2) void nrm_warn(const io_call *call, const char *format, ...);

static inline void nrm_progress(const io_call *call, const char *stage, double done) {
    if (call->options.progress) {
        call->options.progress(call->options.context, stage, done);
    }
}

/* The call's threads or scheduler, and none of its other choices. */
static inline nrm_options nrm_threads_of(const io_call *call) {
    const nrm_options *given = &call->options.computing;
    return (nrm_options){.threads = given->threads, .scheduler = given->scheduler};
}

/* Distinct phrases for one message. Those that do not fit are summed up as "and more". */
typedef struct phrase_list {
    char phrases[12][48];
    size_t count;
    bool more;
} phrase_list;

void nrm_list_phrase(phrase_list *list, const char *phrase);
void nrm_drop_phrase(phrase_list *list, const char *phrase);

static inline void nrm_list_phrase_if(phrase_list *list, bool condition, const char *phrase) {
    if (condition) {
        nrm_list_phrase(list, phrase);
    }
}

/* Warns "LEAD: a, b, c" unless the list is empty. */
void nrm_warn_of_list(const io_call *call, const char *lead, const phrase_list *list);

#endif
