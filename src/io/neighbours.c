/* Following a path in a file, but not out of the file's folder. */
#include "neighbours.h"

#include <ctype.h>
#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct loaded_file {
    dev_t device;
    ino_t inode;
    span bytes;
} loaded_file;

/* The folder without links, and with a slash at its end. */
static bool find_folder(const char *path, char folder[PATH_MAX + 1]) {
    const char *slash = strrchr(path, '/');
    char written[PATH_MAX];
    (void)snprintf(written, sizeof written, "%.*s.", slash ? (int)(slash - path) + 1 : 0, path);
    if (!realpath(written, folder) || strcmp(folder, "/dev") == 0 ||
        strncmp(folder, "/proc/", 6) == 0) {
        return false;
    }
    if (folder[1]) {
        memcpy(folder + strlen(folder), "/", 2);
    }
    return true;
}

bool nrm_same_folder(const char *path, const char *other_path) {
    char folder[PATH_MAX + 1];
    char other[PATH_MAX + 1];
    return find_folder(path, folder) && find_folder(other_path, other) &&
           strcmp(folder, other) == 0;
}

/* For a file that is not there, so that the answer does not tell which files outside are. */
static bool reads_as_outside(const char *name) {
    long depth = name[0] == '/' ? -1 : 0;
    while (*name && depth >= 0) {
        const span step = {name, strchrnul(name, '/')};
        depth += span_is(step, "..") ? -1 : span_size(step) && !span_is(step, ".");
        name = step.end + (*step.end == '/');
    }
    return depth < 0;
}

/* A file from Windows or macOS may spell a path in any letter case. If there is no such file, and
 * one alone differs only so, this corrects `path` from `start` on. */
static void correct_case(char *path, size_t start) {
    char pattern[4 * PATH_MAX];
    char *end = pattern;
    if (strlen(path) >= PATH_MAX || access(path, F_OK) == 0) {
        return;
    }
    for (size_t i = 0; path[i]; i++) {
        const uint8_t c = (uint8_t)path[i];
        end += i >= start && isalpha(c) ? sprintf(end, "[%c%c]", tolower(c), toupper(c))
                                        : sprintf(end, strchr("*?[\\", c) ? "\\%c" : "%c", c);
    }
    glob_t matches = {0};
    if (end > pattern && glob(pattern, 0, NULL, &matches) == 0 && matches.gl_pathc == 1) {
        (void)snprintf(path, strlen(path) + 1, "%s", matches.gl_pathv[0]);
    }
    globfree(&matches);
}

bool nrm_is_left_behind(span name, const char *input, const char *output) {
    char from[PATH_MAX + 1];
    char path[2 * PATH_MAX + 2];
    if (!find_folder(input, from) || !find_folder(output, path) || strcmp(from, path) == 0 ||
        *name.begin == '/' || span_size(name) > PATH_MAX) {
        return false;
    }
    const size_t start = strlen(path);
    (void)snprintf(path + start, sizeof path - start, "%.*s", (int)span_size(name), name.begin);
    for (char *at = strchr(path + start, '\\'); at; at = strchr(at, '\\')) {
        *at = '/';
    }
    if (reads_as_outside(path + start)) {
        return true;
    }
    correct_case(path, start);
    return access(path, F_OK) != 0;
}

static neighbour not_loaded(bool outside, const char *cause) {
    neighbour result = {.outside = outside};
    (void)snprintf(result.cause, sizeof result.cause, "%s", cause);
    return result;
}

static neighbour load(reader *in, const char *path, const struct stat *status) {
    const loaded_file *files = in->source->neighbours.items;
    for (size_t i = 0; i < in->source->neighbours.count; i++) {
        if (files[i].device == status->st_dev && files[i].inode == status->st_ino) {
            return (neighbour){.bytes = files[i].bytes};
        }
    }
    nrm_io_error error;
    /* assimp's process has none of the host's threads. */
    io_call call = {.path = path, .options.computing.threads = 1, .error = &error};
    nrm_source file = {0};
    if (!nrm_load(&(reader){.call = &call, .source = &file}) ||
        !append(in, &in->source->allocations, &file.bytes, sizeof file.bytes)) {
        free(file.bytes);
        if (call.status != NRM_IO_ERROR_SYSTEM) {
            nrm_fail_memory(in->call);
            return not_loaded(false, "out of memory");
        }
        return not_loaded(false, strrchr(error.message, ':') + 2);
    }
    const loaded_file loaded = {
        status->st_dev, status->st_ino, {file.bytes, file.bytes + file.size}};
    (void)append(in, &in->source->neighbours, &loaded, sizeof loaded);
    return (neighbour){.bytes = loaded.bytes};
}

neighbour nrm_load_neighbour(reader *in, const char *name) {
    const bool anywhere = in->call->options.outside_paths;
    char folder[PATH_MAX + 1];
    if (!find_folder(in->call->path, folder)) {
        if (!anywhere) {
            return not_loaded(true,
                              "a stream has no folder; --outside-paths takes the current one");
        }
        folder[0] = '\0';
    }
    char written[2 * PATH_MAX + 2]; /* so that what is cut short is still too long */
    char path[PATH_MAX];
    struct stat status;
    (void)snprintf(written, sizeof written, "%s%s", name[0] == '/' ? "" : folder, name);
    if (!reads_as_outside(name)) {
        correct_case(written, strlen(folder));
    }
    const bool found = realpath(written, path) && stat(path, &status) == 0;
    if (!anywhere &&
        (found ? strncmp(path, folder, strlen(folder)) != 0 : reads_as_outside(name))) {
        return not_loaded(true, "it leads out of the file's folder; --outside-paths allows that");
    }
    if (!found) {
        return not_loaded(false, strerror_r(errno, path, sizeof path));
    }
    /* A pipe or a device might never end. */
    return S_ISREG(status.st_mode) ? load(in, path, &status)
                                   : not_loaded(false, "it is not a regular file");
}

nrm_texture nrm_texture_of(span image) {
    static const struct {
        size_t offset;
        const char *mark, *media_type;
    } kinds[] = {{0, "\x89PNG", "image/png"},  {0, "\xff\xd8\xff", "image/jpeg"},
                 {8, "WEBP", "image/webp"},    {0, "\xabKTX 20", "image/ktx2"},
                 {4, "ftypavi", "image/avif"}, {0, "DDS ", "image/vnd-ms.dds"},
                 {0, "BM", "image/bmp"}};
    nrm_texture texture = {image.begin, span_size(image), .media_type = "application/octet-stream"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const size_t size = strlen(kinds[i].mark);
        if (texture.size >= kinds[i].offset + size &&
            memcmp(image.begin + kinds[i].offset, kinds[i].mark, size) == 0) {
            texture.media_type = kinds[i].media_type;
        }
    }
    return texture;
}
