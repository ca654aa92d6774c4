/* What the command does by default for each format. */
#include "shell.h"

SCRATCH_SUITE(formats);

static size_t normals_after(const char *arguments, const char *summary) {
    const outcome result = shell("normalis normals %s -o out.obj", arguments);
    cr_assert(result.status == 0, "%s", result.err);
    expect_part(result.out, summary);
    return load("out.obj").normals.count;
}

Test(formats, stl_is_welded_and_creased_unless_told_otherwise) {
    write_text("cube.obj", CUBE_VERTICES CUBE_FACES);
    expect_part(shell("normalis normals cube.obj -o cube.stl").err, "left out: vertex normals");
    cr_expect_str_empty(shell("normalis normals cube.obj -o cube.stl --flat").err);
    cr_expect(normals_after("cube.stl",
                            "8 vertices, 12 faces, 0 undefined normals, creased at 30") == 24);
    cr_expect(normals_after("cube.stl --smooth", "0 undefined") == 8);
    cr_expect(normals_after("cube.stl --crease 100", "0 undefined") == 8);
    cr_expect(normals_after("cube.stl --flat", "0 undefined") == 12);
    cr_assert(shell("normalis normals cube.obj -o cube.off").status == 0);
    cr_expect(normals_after("cube.off", "8 vertices, 6 faces") == 8);
}

Test(formats, the_default_crease_is_thirty_degrees) {
    static const char *const heights[] = {"0.57", "0.58"}; /* either side of tan(30 degrees) */
    for (size_t i = 0; i < COUNT_OF(heights); i++) {
        shell("printf 'solid\nfacet vertex 0 0 0 vertex 1 0 0 vertex 0 1 0 endfacet facet vertex 1 "
              "0 0 "
              "vertex 0 0 0 vertex 0 -1 %s endfacet endsolid' > fold.stl",
              heights[i]);
        cr_expect(normals_after("fold.stl", "4 vertices") == 4 + 2 * i);
    }
}

Test(formats, a_second_run_changes_nothing) {
    write_text("cube.obj", CUBE_VERTICES CUBE_FACES);
    static const char *const targets[] = {"stl", "stl --encoding ascii", "off",
                                          "off --encoding big-endian"};
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        cr_assert(shell("normalis normals cube.obj --crease 40 -o once --format %s && "
                        "normalis normals once -o twice",
                        targets[i])
                      .status == 0);
        expect_same_bytes("once", "twice");
    }
}

/* The file is larger than a pipe holds, so each pause surely falls within the command's run. */
#define SLOW_JOB                                                                                   \
    "(cat big.obj; sleep 0.4) | normalis normals - -o - | (head -c 1; sleep 0.2; cat) > out.obj"

Test(formats, a_long_job_shows_progress_only_on_a_terminal) {
    write_text("big.obj", TRIANGLE);
    shell("yes 'v 0 0 0' | head -n 100000 >> big.obj");
    const outcome watched = shell("script -qec '" SLOW_JOB "' /dev/null < /dev/null");
    cr_assert(watched.status == 0, "%s%s", watched.out, watched.err);
    expect_part(watched.out, "\rReading: 66%\033[K");
    expect_part(watched.out, "\rComputing normals\033[K");
    expect_part(watched.out, "\rWriting: ");
    expect_part(watched.out, "\r\033[K100003 vertices");
    const outcome logged = shell(SLOW_JOB);
    cr_expect(is_one_line(logged.err) && !strchr(logged.err, '\r'), "%s", logged.err);
}
