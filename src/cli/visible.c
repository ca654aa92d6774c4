/* `normalis visible`: which of some points may see each other in a compiled level. */
#include "arguments.h"
#include "loading.h"
#include "src/io/source.h"

#include <normalis/level.h>
#include <stdlib.h>

typedef struct inquiry {
    nrm_source level_file, points_file;
    nrm_level level;
    array leaves; /* uint32_t, for each point */
} inquiry;

static void read_level(io_call *call, void *context) {
    inquiry *asked = context;
    nrm_source *file = &asked->level_file;
    if (nrm_load(&(reader){.call = call, .source = file})) {
        const char *fault = nrm_level_load(file->bytes, file->size, &asked->level);
        if (fault) {
            nrm_fail(call, NRM_IO_ERROR_CONTENT, "%s", fault);
        }
    }
}

static bool read_point(reader *in, const char **cursor, inquiry *asked) {
    const char *line = *cursor;
    double point[3];
    size_t count;
    if (!nrm_read_numbers(in, cursor, point, 3, &count)) {
        return false;
    }
    if (count != 3) {
        return nrm_fail_at(in, line, "a point is three numbers, x y z, and this line has %zu",
                           count);
    }
    const uint32_t leaf = nrm_level_leaf_at(&asked->level, point);
    return append(in, &asked->leaves, &leaf, sizeof leaf);
}

static void read_points(io_call *call, void *context) {
    inquiry *asked = context;
    reader in = {.call = call, .source = &asked->points_file};
    if (nrm_load(&in) && nrm_decode_text(&in) && nrm_require_text(&in, in.source->bytes)) {
        const char *at = next_record(in.source->bytes);
        while (*at && read_point(&in, &at, asked)) {
            at = next_record(at);
        }
        nrm_check_commas(&in);
    }
}

static void print_rows(const nrm_level *level, const uint32_t *leaves, size_t count) {
    for (size_t from = 0; from < count && !ferror(stdout); from++) {
        for (size_t to = 0; to < count; to++) {
            putchar_unlocked(nrm_level_sees(level, leaves[from], leaves[to]) ? '1' : '0');
        }
        putchar_unlocked('\n');
    }
}

static int run_visible(const arguments *given) {
    const char *points = text_of(given, "points");
    if (!points) {
        return complain(EXIT_USAGE, "the points are missing from: visible LEVEL.glb --points FILE");
    }
    const nrm_io_options options = file_options();
    nrm_io_error error;
    inquiry asked = {0};
    const bool read =
        nrm_run_call(read_level, &asked, given->operands[0], &options, &error) == NRM_IO_OK &&
        nrm_run_call(read_points, &asked, path_or_stream(points, "/dev/stdin"), &options, &error) ==
            NRM_IO_OK;
    if (read) {
        print_rows(&asked.level, asked.leaves.items, asked.leaves.count);
    }
    free(asked.level_file.bytes);
    free(asked.points_file.bytes);
    free(asked.leaves.items);
    return read ? EXIT_SUCCESS : complain(EXIT_FAILURE, "%s", error.message);
}

static const option_row options[] = {
    {"points", 0, "FILE", "One 'x y z' a line. '-' is standard input."},
    {0},
};

const command visible_command = {
    .name = "visible",
    .synopsis = "LEVEL.glb --points FILE",
    .help = "Print for each point a row of 0 and 1: which of the points it may see.",
    .least_operands = 1,
    .most_operands = 1,
    .tables = {options},
    .examples = "normalis visible level.glb --points spawns.txt\n",
    .run = run_visible,
};
