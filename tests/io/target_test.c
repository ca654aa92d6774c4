/* Where output goes: replacing files, links, streams, and failing without damage. */
#include "scratch.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

SCRATCH_SUITE(target);

static mode_t mode_of(const char *path) {
    struct stat status;
    cr_assert(lstat(path, &status) == 0);
    return status.st_mode;
}

static void expect_failure(const char *path, const nrm_model *model, const nrm_io_options *options,
                           const char *message) {
    nrm_io_error error;
    const size_t files = count_files();
    cr_expect(nrm_model_write(path, model, options, &error) == NRM_IO_ERROR_SYSTEM);
    expect_part(error.message, message);
    cr_expect(count_files() == files, "a file was left behind");
}

Test(target, a_new_file_obeys_the_umask_and_an_old_one_keeps_its_mode) {
    const nrm_model model = load_text("in.obj", TRIANGLE);
    umask(027);
    save("out.obj", &model, NRM_ENCODING_AUTO);
    cr_expect(mode_of("out.obj") == (S_IFREG | 0640));
    cr_assert(chmod("out.obj", 0664) == 0);
    save("out.obj", &model, NRM_ENCODING_AUTO);
    cr_expect(mode_of("out.obj") == (S_IFREG | 0664));
    cr_expect(count_files() == 2);
}

Test(target, links_are_written_through_even_if_they_dangle) {
    const nrm_model model = load_text("in.obj", TRIANGLE);
    cr_assert(mkdir("folder", 0700) == 0 && symlink("folder/link", "out.obj") == 0 &&
              symlink("real", "folder/link") == 0 && symlink("loop.obj", "loop.obj") == 0);
    for (int pass = 0; pass < 2; pass++) {
        save("out.obj", &model, NRM_ENCODING_AUTO);
        cr_expect(S_ISLNK(mode_of("out.obj")) && S_ISLNK(mode_of("folder/link")));
        expect_text("folder/real", TRIANGLE);
        write_text("folder/real", "old");
    }
    expect_failure("loop.obj", &model, NULL, "loop.obj: cannot write: Too many levels");
}

Test(target, a_pipe_stays_a_pipe) {
    const nrm_model model = load_text("in.obj", TRIANGLE);
    cr_assert(mkfifo("pipe.obj", 0600) == 0);
    const int end = open("pipe.obj", O_RDONLY | O_NONBLOCK);
    save("pipe.obj", &model, NRM_ENCODING_AUTO);
    char text[64] = "";
    cr_expect(read(end, text, sizeof text - 1) == (ssize_t)strlen(TRIANGLE));
    cr_expect_str_eq(text, TRIANGLE);
    cr_expect(S_ISFIFO(mode_of("pipe.obj")));
    close(end);
}

Test(target, a_full_disk_leaves_the_old_file) {
    const nrm_model model = load_text("in.obj", TRIANGLE);
    write_text("out.obj", "old");
    expect_failure("/dev/full", &model, NULL, "/dev/full: cannot write: No space left on device");

    struct rlimit usual;
    cr_assert(getrlimit(RLIMIT_FSIZE, &usual) == 0 && signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    cr_assert(setrlimit(RLIMIT_FSIZE, &(struct rlimit){10, usual.rlim_max}) == 0);
    expect_failure("out.obj", &model, NULL, "out.obj: cannot write: File too large");
    expect_failure("new.obj", &model, NULL, "new.obj: cannot write: File too large");
    cr_assert(setrlimit(RLIMIT_FSIZE, &usual) == 0);
    expect_text("out.obj", "old");
}

static bool always(void *context) {
    (void)context;
    return true;
}

Test(target, cancelling_leaves_the_old_file) {
    const nrm_model model = with_numbered_normals(load_text("in.obj", TRIANGLE));
    expect_failure("in.obj", &model, &(nrm_io_options){.cancelled = always}, "cancelled");
    expect_text("in.obj", TRIANGLE);
}

Test(target, permissions_are_respected) {
    const nrm_model model = load_text("in.obj", TRIANGLE);
    write_text("locked.obj", "old");
    cr_assert(chmod("locked.obj", 0444) == 0 && chmod(".", 0777) == 0 && mkdir("shut", 0555) == 0);
    /* Root may write anything, so the test gives that up for a moment. */
    const uid_t user = geteuid();
    if (user == 0 && seteuid(65534) != 0) {
        cr_skip_test("there is no user but root");
    }
    expect_failure("locked.obj", &model, NULL, "locked.obj: cannot write: Permission denied");
    expect_failure("shut/a.obj", &model, NULL, "shut/a.obj: cannot create: Permission denied");
    cr_assert(seteuid(user) == 0);
    expect_text("locked.obj", "old");
}

Test(target, impossible_paths_are_named) {
    const nrm_model model = load_text("in.obj", TRIANGLE);
    cr_assert(mkdir("folder.obj", 0700) == 0);
    expect_failure("folder.obj", &model, NULL, "folder.obj: cannot write: Is a directory");
    expect_failure("no/a\nb.obj", &model, NULL, "no/a?b.obj: cannot create: No such file");
    char path[6000];
    (void)snprintf(path, sizeof path, "%05000d.obj", 0);
    expect_failure(path, &model, NULL, "0.obj: cannot write: File name too long");
    save(path + 5000 - 251, &model, NRM_ENCODING_AUTO); /* the longest name that a file may have */
}
