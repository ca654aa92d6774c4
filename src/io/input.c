/* A file's bytes: loading them, taking them as text and numbers, and naming places in them. */
#include "source.h"

#include <normalis/parallel.h>

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <math.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WORTH_THREADS = 8 << 20, SHARE_SIZE = 4 << 20, LARGEST_READ = 16 * SHARE_SIZE };

nrm_options nrm_reading_threads(const reader *in, size_t size) {
    return size < WORTH_THREADS ? (nrm_options){.threads = 1} : nrm_threads_of(in->call);
}

typedef struct shared_read {
    int descriptor;
    char *bytes; /* of the whole file */
    size_t first;
    atomic_bool short_of_bytes;
} shared_read;

static void read_share(void *context, size_t share, size_t worker) {
    (void)worker;
    shared_read *job = context;
    const size_t offset = job->first + share * SHARE_SIZE;
    if (pread(job->descriptor, job->bytes + offset, SHARE_SIZE, (off_t)offset) != SHARE_SIZE) {
        job->short_of_bytes = true;
    }
}

/* As `read`, after the bytes so far. Threads share the cost of fresh pages, which is most of it. */
static ssize_t read_more(reader *in, int descriptor, const array *bytes, size_t file_size) {
    const size_t room = bytes->capacity - bytes->count - SOURCE_PADDING;
    const size_t size = room < LARGEST_READ ? room : LARGEST_READ;
    const size_t shares = bytes->count < file_size ? (size - 1) / SHARE_SIZE : 0;
    const nrm_options threads = nrm_reading_threads(in, file_size);
    shared_read job = {descriptor, bytes->items, bytes->count, false};
    nrm_for_each(&threads, shares, read_share, &job);
    if (shares && !job.short_of_bytes &&
        lseek(descriptor, (off_t)(shares * SHARE_SIZE), SEEK_CUR) > 0) {
        return (ssize_t)(shares * SHARE_SIZE);
    }
    return read(descriptor, job.bytes + bytes->count, size);
}

/* Reading rather than mapping serves pipes too, and survives a file that shrinks meanwhile. */
static bool read_all(reader *in, int descriptor, array *bytes) {
    struct stat status;
    if (fstat(descriptor, &status) != 0) {
        return nrm_fail_errno(in->call, "cannot read");
    }
    const size_t size = (size_t)status.st_size;
    for (size_t room = size; nrm_reserve(in, bytes, room + 1 + SOURCE_PADDING, 1); room = 0) {
        const ssize_t got = read_more(in, descriptor, bytes, size);
        if (got == 0) {
            memset((char *)bytes->items + bytes->count, 0, SOURCE_PADDING);
            return true;
        }
        if (got > 0) {
            bytes->count += (size_t)got;
            if (bytes->count < size) {
                nrm_progress(in->call, "Loading", (double)bytes->count / (double)size);
            }
        } else if (errno != EINTR) {
            return nrm_fail_errno(in->call, "cannot read");
        }
    }
    return false;
}

bool nrm_load(reader *in) {
    const int descriptor = open(in->call->path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return nrm_fail_errno(in->call, "cannot open");
    }
    array bytes = {0};
    const bool loaded = read_all(in, descriptor, &bytes);
    close(descriptor);
    in->source->bytes = bytes.items;
    in->source->size = bytes.count;
    return loaded;
}

static bool convert_to_utf8(reader *in, const char *encoding) {
    nrm_source *source = in->source;
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1) {
        return nrm_fail_errno(in->call, encoding);
    }
    size_t left = source->size;
    size_t room = left + left / 2;
    char *text = malloc(room + SOURCE_PADDING);
    char *from = source->bytes;
    char *to = text;
    const bool converted = text && iconv(converter, &from, &left, &to, &room) != (size_t)-1;
    iconv_close(converter);
    if (!text) {
        return nrm_fail_memory(in->call);
    }
    if (!converted) {
        free(text);
        in->binary = source->bytes;
        return nrm_fail_at(in, from, "the text is not valid %s", encoding);
    }
    memset(to, 0, SOURCE_PADDING);
    free(source->bytes);
    source->bytes = text;
    source->size = (size_t)(to - text);
    return true;
}

static bool starts_with(const nrm_source *source, const char *mark, size_t size) {
    return source->size >= size && memcmp(source->bytes, mark, size) == 0;
}

bool nrm_decode_text(reader *in) {
    nrm_source *source = in->source;
    if (starts_with(source, "\xff\xfe\0\0", 4) || starts_with(source, "\0\0\xfe\xff", 4)) {
        return convert_to_utf8(in, "UTF-32");
    }
    if (starts_with(source, "\xff\xfe", 2) || starts_with(source, "\xfe\xff", 2)) {
        return convert_to_utf8(in, "UTF-16");
    }
    if (starts_with(source, "\xef\xbb\xbf", 3)) {
        source->size -= 3;
        memmove(source->bytes, source->bytes + 3, source->size + 1);
    }
    return true;
}

bool nrm_require_text(reader *in, const char *from) {
    nrm_source *source = in->source;
    char *end = source->bytes + source->size;
    /* DOS ends text with Ctrl-Z, and a C program may write its string's terminator. */
    if (end > from && (end[-1] == '\x1a' || end[-1] == '\0')) {
        *--end = '\0';
        source->size--;
    }
    const char *zero = from + strlen(from);
    return zero == end ||
           nrm_fail_at(in, zero,
                       "a NUL byte: the file is binary, compressed, damaged, or UTF-16 without a "
                       "byte-order mark");
}

static void describe(const reader *in, const char *place, char cause[CAUSE_SIZE],
                     const char *format, va_list arguments) {
    const char *bytes = in->source->bytes;
    const bool binary = in->binary && place >= in->binary;
    size_t number = binary ? (size_t)(place - bytes) : 1;
    for (const char *at = bytes; !binary && at < place; at++) {
        number += *at == '\n' || (*at == '\r' && at[1] != '\n');
    }
    const int used = snprintf(cause, CAUSE_SIZE, "%s %zu: ", binary ? "offset" : "line", number);
    (void)vsnprintf(cause + used, (size_t)(CAUSE_SIZE - used), format, arguments);
}

static bool has_no_break_space(const char *at) {
    span word;
    next_word(&at, &word);
    return memchr(word.begin, '\xa0', span_size(word));
}

bool nrm_fail_at(reader *in, const char *place, const char *format, ...) {
    char cause[CAUSE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    describe(in, place, cause, format, arguments);
    va_end(arguments);
    /* Text copied from a web page has spaces that look right in the message and in an editor. */
    const bool hidden = !in->binary && has_no_break_space(place);
    return nrm_fail(in->call, NRM_IO_ERROR_CONTENT, "%s%s", cause,
                    hidden ? " (it has a no-break space; use a plain one)" : "");
}

void nrm_warn_at(const reader *in, const char *place, const char *format, ...) {
    char cause[CAUSE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    describe(in, place, cause, format, arguments);
    va_end(arguments);
    nrm_warn(in->call, "%s", cause);
}

bool nrm_parse_number(reader *in, span word, double *value) {
    if (!nrm_parse_decimal(word, value)) {
        return false;
    }
    const char *mark = word.begin;
    while (mark < word.end && *mark != '.' && *mark != ',') {
        mark++;
    }
    if (mark < word.end && *mark == '.') {
        in->decimal_points = true;
    } else if (mark < word.end) {
        in->source->decimal_commas = true;
        if (!in->grouped_number.begin && word.end - mark == 4 && fabs(*value) >= 1 &&
            fabs(*value) < 1000) {
            in->grouped_number = word;
        }
    }
    return true;
}

bool nrm_read_number(reader *in, span word, double *value) {
    return nrm_parse_number(in, word, value) ||
           nrm_fail_at(in, word.begin, "'%.*s' is %s", QUOTED(word),
                       errno == ERANGE ? "too large a number" : "not a number");
}

bool nrm_read_numbers(reader *in, const char **cursor, double *values, size_t room, size_t *count) {
    for (*count = 0; !ends_line(**cursor); ++*count) {
        double spare;
        double *value = *count < room ? &values[*count] : &spare;
        double plain;
        span word;
        if (take_plain_number(in, cursor, &plain)) {
            *value = plain;
        } else if (!next_word(cursor, &word)) {
            break;
        } else if (!nrm_read_number(in, word, value)) {
            return false;
        }
    }
    return true;
}

bool nrm_check_commas(reader *in) {
    const span word = in->grouped_number;
    return !word.begin || !in->decimal_points ||
           nrm_fail_at(in, word.begin,
                       "the comma in '%.*s' may mark decimals or thousands, as other numbers have "
                       "decimal points; write it with a point or with neither",
                       QUOTED(word));
}
