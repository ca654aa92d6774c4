/* Respelling valid files that assimp would fail on. Only the child's copy of the bytes changes. */
#include "import.h"

static bool begins(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static bool starts_number(char c) {
    return is_digit(c) || c == '-' || c == '+' || c == '.';
}

/* assimp 5.2 fails, or miscounts, where white space precedes an element's numbers. So that moves
 * into the tag. */
static void mend_collada(char *text) {
    for (char *end = text; (end = strchr(end, '<')) && (end = strchr(end, '>'));) {
        const size_t gap = strspn(end + 1, " \t\r\n");
        if (starts_number(end[gap + 1]) && !strchr("/-]?", end[-1])) {
            *end = ' ';
            end[gap] = '>';
        }
    }
}

/* assimp loses its place in trueSpace's text when it skips a chunk by its size. So the chunks that
 * say nothing of the surface become empty lines. It also takes a comma in "rgb 1,1,1" for a point.
 */
static void mend_truespace(char *text) {
    static const char *const needed[] = {"PolH", "Mat1", "Grou", "Unit", "Lght", "Came", "END "};
    bool kept = true;
    for (char *line = text, *next; *line; line = next) {
        next = line + (next_line(line) - line);
        if (next - line > 14 && memcmp(line + 4, " V", 2) == 0 &&
            memcmp(line + 10, " Id ", 4) == 0) {
            kept = false;
            for (size_t i = 0; i < COUNT_OF(needed); i++) {
                kept = kept || memcmp(line, needed[i], 4) == 0;
            }
        }
        if (!kept) {
            memset(line, '\n', (size_t)(next - line));
        } else if (begins(line, "rgb ") || begins(line, "color ")) {
            for (char *comma; (comma = memchr(line, ',', (size_t)(next - line)));) {
                *comma = ' ';
            }
        }
    }
}

/* assimp keeps only the last of a RAW file's groups, and then crashes. So the groups go. */
static void mend_raw(nrm_source *source) {
    for (char *line = source->bytes; *line; line += next_line(line) - line) {
        const char first = *past_spaces(line);
        if (!ends_line(first) && !starts_number(first)) {
            memset(line, ' ', (size_t)(line_end(line) - line));
            nrm_list_phrase(&source->extras, "group names");
        }
    }
}

void nrm_import_mend(scene_import *import) {
    nrm_source *source = import->in->source;
    if (begins(source->bytes, "Caligari V00.01A")) {
        mend_truespace(source->bytes);
    } else if (strcasecmp(strrchr(import->name, '.'), ".raw") == 0) {
        mend_raw(source);
    } else if (strstr(source->bytes, "<COLLADA")) {
        mend_collada(source->bytes);
    }
}
