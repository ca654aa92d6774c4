/* Write, then rename: a reader of the path sees the old file or the whole new one. */
#include "target.h"
#include "text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40 };

/* The descriptor that a path like /dev/fd/1 stands for, or -1. */
static int descriptor_named(const char *path) {
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        const size_t size = strlen(folders[i]);
        int64_t number;
        if (strncmp(path, folders[i], size) == 0 &&
            parse_integer((span){path + size, path + strlen(path)}, &number) && number >= 0 &&
            number <= INT_MAX) {
            return (int)number;
        }
    }
    return -1;
}

/* Resolves `name` as a link at `path` would be, in place. */
static bool move_to(char path[PATH_MAX], const char *name) {
    const char *slash = strrchr(path, '/');
    const size_t kept = slash && name[0] != '/' ? (size_t)(slash - path) + 1 : 0;
    if (kept + strlen(name) >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return false;
    }
    memcpy(path + kept, name, strlen(name) + 1);
    return true;
}

/* Unlike realpath, this reaches a file that does not exist yet, and stops at a descriptor. */
static bool follow_links(char path[PATH_MAX]) {
    for (int i = 0; i < MOST_LINKS; i++) {
        char link[PATH_MAX];
        const ssize_t size = descriptor_named(path) < 0 ? readlink(path, link, PATH_MAX - 1) : -1;
        if (size < 0) {
            return true;
        }
        link[size] = '\0';
        if (!move_to(path, link)) {
            return false;
        }
    }
    errno = ELOOP;
    return false;
}

/* mkstemp would ignore the umask and the folder's default permissions. */
static int create_temporary(target *file, mode_t mode) {
    unsigned long long suffix;
    char name[32];
    if (getentropy(&suffix, sizeof suffix) != 0) {
        return -1;
    }
    (void)snprintf(name, sizeof name, ".normalis-%016llx", suffix);
    memcpy(file->temporary, file->path, PATH_MAX);
    return move_to(file->temporary, name)
               ? open(file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode)
               : -1;
}

/* Only root may give a file away, and some file systems have no permissions: copy what can be. */
static void copy_permissions(int descriptor, const struct stat *old) {
    const bool same_group = fchown(descriptor, old->st_uid, old->st_gid) == 0 ||
                            fchown(descriptor, (uid_t)-1, old->st_gid) == 0;
    (void)fchmod(descriptor, old->st_mode & (same_group ? 0777 : 0707));
}

bool nrm_open_target(io_call *call, target *file) {
    *file = (target){.descriptor = -1};
    if (!move_to(file->path, call->path) || !follow_links(file->path)) {
        return nrm_fail_errno(call, "cannot write");
    }
    struct stat old;
    const char *action = "cannot write";
    if (descriptor_named(file->path) >= 0) {
        /* Sharing the descriptor keeps its position, which is what `>>` relies on. */
        file->descriptor = fcntl(descriptor_named(file->path), F_DUPFD_CLOEXEC, 0);
    } else if (stat(file->path, &old) != 0) {
        action = "cannot create";
        file->descriptor = errno == ENOENT ? create_temporary(file, 0666) : -1;
    } else if (!S_ISREG(old.st_mode)) {
        file->descriptor = open(file->path, O_WRONLY | O_CLOEXEC);
    } else if (faccessat(AT_FDCWD, file->path, W_OK, AT_EACCESS) == 0) {
        action = "cannot create its replacement in the same folder";
        file->replaces = true;
        file->descriptor = create_temporary(file, 0600);
        if (file->descriptor >= 0) {
            copy_permissions(file->descriptor, &old);
        }
    }
    return file->descriptor >= 0 || nrm_fail_errno(call, action);
}

void nrm_close_target(io_call *call, target *file) {
    /* The old contents may go only once the new ones would outlast a power cut. */
    if (file->replaces && call->status == NRM_IO_OK && fsync(file->descriptor) != 0) {
        nrm_fail_errno(call, "cannot write");
    }
    if (close(file->descriptor) != 0) {
        nrm_fail_errno(call, "cannot write");
    }
    if (!file->temporary[0]) {
        return;
    }
    if (call->status == NRM_IO_OK && rename(file->temporary, file->path) != 0) {
        nrm_fail_errno(call, "cannot put the new file in place");
    }
    if (call->status != NRM_IO_OK) {
        unlink(file->temporary);
    }
}
