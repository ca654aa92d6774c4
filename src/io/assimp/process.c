/* Running an import in a child process, under limits, and getting its result through a pipe. */
#include "import.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* What any file may take, and how much more for its size. Zipped XML needs the most. */
enum { BASE_MEMORY = 1 << 30, MEMORY_PER_BYTE = 256, BASE_SECONDS = 20, BYTES_PER_SECOND = 100000 };

enum { LIST_COUNT = 12 };

typedef struct outcome {
    nrm_io_status status;
    nrm_io_error error;
    phrase_list extras;
    nrm_up_axis up;
    double unit;
    size_t counts[LIST_COUNT];
} outcome;

typedef struct sized_list {
    array *list;
    size_t item_size;
} sized_list;

static sized_list list_at(scene_import *import, size_t index) {
    nrm_source *source = import->in->source;
    const sized_list lists[LIST_COUNT] = {{&source->positions, 3 * sizeof(double)},
                                          {&source->colors, 4 * sizeof(double)},
                                          {&source->indices, sizeof(uint32_t)},
                                          {&source->face_ends, sizeof(uint32_t)},
                                          {&source->runs, sizeof(nrm_run)},
                                          {&source->materials, sizeof(nrm_material)},
                                          {&source->uvs.values, 3 * sizeof(double)},
                                          {&source->uvs.indices, sizeof(uint32_t)},
                                          {&source->normals.values, 3 * sizeof(double)},
                                          {&source->normals.indices, sizeof(uint32_t)},
                                          {&import->parts, sizeof(uint32_t)},
                                          {&import->blob, 1}};
    return lists[index];
}

const char *nrm_import_keep(scene_import *import, const void *bytes, size_t size) {
    array *blob = &import->blob;
    if (!nrm_reserve(import->in, blob, size + 1, 1)) {
        return NULL;
    }
    const uintptr_t offset = blob->count;
    *(char *)mempcpy((char *)blob->items + offset, bytes, size) = '\0';
    blob->count += size + 1;
    return (const char *)(offset + 1);
}

static void lower_limit(int resource, struct rlimit limit, size_t most) {
    limit.rlim_cur = most < limit.rlim_cur ? most : limit.rlim_cur;
    (void)setrlimit(resource, &limit);
}

void nrm_import_allow(scene_import *import, size_t size) {
    const size_t bytes = import->bytes_opened += size;
    lower_limit(RLIMIT_AS, import->memory_limit,
                import->first_size + BASE_MEMORY + MEMORY_PER_BYTE * bytes);
    lower_limit(RLIMIT_CPU, import->time_limit, BASE_SECONDS + bytes / BYTES_PER_SECOND);
}

void nrm_import_lift_limits(const scene_import *import) {
    (void)setrlimit(RLIMIT_AS, &import->memory_limit);
    (void)setrlimit(RLIMIT_CPU, &import->time_limit);
}

/* The child starts with all of the host's address space, which must not count against it. */
static size_t size_of_process(void) {
    char pages[32] = "";
    const int descriptor = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    const bool known = read(descriptor, pages, sizeof pages - 1) > 0;
    close(descriptor);
    return known ? strtoul(pages, NULL, 10) * (size_t)sysconf(_SC_PAGESIZE) : SIZE_MAX / 2;
}

/* A crash must not run the host's handlers, dump core or print. */
static void leave_host(scene_import *import) {
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN) {
            (void)signal(number, SIG_DFL);
        }
    }
    (void)setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    (void)getrlimit(RLIMIT_AS, &import->memory_limit);
    (void)getrlimit(RLIMIT_CPU, &import->time_limit);
    import->first_size = size_of_process();
}

static void send_warning(void *pipe, const char *message) {
    nrm_io_error line = {0};
    (void)snprintf(line.message, sizeof line.message, "%s", message);
    (void)fwrite(&line, sizeof line, 1, pipe);
}

/* Sends any warnings and an empty one, the outcome, and the arrays. */
static void run_child(scene_import *import, void (*work)(scene_import *), int descriptor) {
    FILE *pipe = fdopen(fcntl(descriptor, F_DUPFD, STDERR_FILENO + 1), "wb");
    if (!pipe) {
        return;
    }
    leave_host(import);
    outcome result = {0};
    io_call *call = import->in->call;
    call->error = &result.error;
    call->options.warn = send_warning;
    call->options.progress = NULL;
    call->options.context = pipe;
    work(import);
    send_warning(pipe, "");
    result.status = call->status;
    result.extras = import->in->source->extras;
    result.up = import->in->source->up;
    result.unit = import->in->source->unit;
    for (size_t i = 0; i < LIST_COUNT && call->status == NRM_IO_OK; i++) {
        result.counts[i] = list_at(import, i).list->count;
    }
    (void)fwrite(&result, sizeof result, 1, pipe);
    for (size_t i = 0; i < LIST_COUNT; i++) {
        const sized_list sent = list_at(import, i);
        if (result.counts[i]) {
            (void)fwrite(sent.list->items, sent.item_size, result.counts[i], pipe);
        }
    }
    (void)fflush(pipe);
}

static bool receive(int descriptor, void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        const ssize_t got = read(descriptor, (char *)bytes + done, size - done);
        if (got == 0 || (got < 0 && errno != EINTR)) {
            return false;
        }
        done += got > 0 ? (size_t)got : 0;
    }
    return true;
}

/* Returns whether all arrived. */
static bool receive_result(scene_import *import, int descriptor) {
    io_call *call = import->in->call;
    for (nrm_io_error line; receive(descriptor, &line, sizeof line) && line.message[0];) {
        if (call->options.warn) {
            call->options.warn(call->options.context, line.message);
        }
    }
    outcome result;
    if (!receive(descriptor, &result, sizeof result)) {
        return false;
    }
    call->status = result.status;
    if (call->error) {
        *call->error = result.error;
    }
    import->in->source->extras = result.extras;
    import->in->source->up = result.up;
    import->in->source->unit = result.unit;
    for (size_t i = 0; i < LIST_COUNT; i++) {
        const sized_list wanted = list_at(import, i);
        if (!nrm_reserve(import->in, wanted.list, result.counts[i], wanted.item_size) ||
            !receive(descriptor, wanted.list->items, result.counts[i] * wanted.item_size)) {
            return false;
        }
        wanted.list->count = result.counts[i];
    }
    return true;
}

bool nrm_import_apart(scene_import *import, void (*work)(scene_import *)) {
    io_call *call = import->in->call;
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return nrm_fail_errno(call, "cannot start assimp");
    }
    const pid_t child = fork();
    if (child == 0) {
        close(ends[0]);
        run_child(import, work, ends[1]);
        _exit(0);
    }
    if (child < 0) {
        nrm_fail_errno(call, "cannot start assimp");
    }
    close(ends[1]);
    const bool complete = child > 0 && receive_result(import, ends[0]);
    close(ends[0]);
    int ending = 0;
    while (child > 0 && waitpid(child, &ending, 0) < 0 && errno == EINTR) {
    }
    if (!complete) {
        nrm_fail(call, NRM_IO_ERROR_CONTENT, "%s",
                 WIFSIGNALED(ending) && WTERMSIG(ending) == SIGXCPU
                     ? "assimp passed the limit of time for a file of this size"
                     : "assimp crashed: the file is damaged, or its nodes contain themselves or "
                       "expand without measure");
    }
    return call->status == NRM_IO_OK;
}
