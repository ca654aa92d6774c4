/* Short ways to write drawings for a test. */
#include "drawings.h"

#include <stdarg.h>

void print_tags(FILE *file, const char *format, ...) {
    char tags[8192];
    va_list arguments;
    va_start(arguments, format);
    cr_assert(vsnprintf(tags, sizeof tags, format, arguments) < (int)sizeof tags);
    va_end(arguments);
    for (char *at = tags; *at; at++) {
        *strchr(at, ' ') = '\n';
        at = strchr(at, '|');
        *at = '\n';
    }
    (void)fputs(tags, file);
}

void write_drawing(const char *tags) {
    (void)remove("in.dxf");
    FILE *file = fopen("in.dxf", "w");
    print_tags(file, "%s", tags);
    cr_assert(fclose(file) == 0);
}

nrm_model load_drawing(const char *tags) {
    write_drawing(tags);
    return load("in.dxf");
}

void expect_drawing_refused(const char *tags, const char *cause) {
    write_drawing(tags);
    expect_refusal("in.dxf", cause);
}

const char *tags_of(const char *path) {
    char *text = (char *)contents_of(path).bytes;
    char *end = text;
    for (const char *at = text; *at;) {
        at += strspn(at, " ");
        for (const char *mark = " |"; *mark; mark++) {
            const size_t length = strcspn(at, "\n");
            end = (char *)memmove(end, at, length) + length;
            *end++ = *mark;
            at += length + 1;
        }
    }
    *end = '\0';
    return text;
}
