/* Files for a test: a folder of its own to work in, and short ways to make and check models. */
#ifndef NORMALIS_TESTS_SCRATCH_H
#define NORMALIS_TESTS_SCRATCH_H

#include <criterion/criterion.h>
#include <normalis/io.h>

#define COUNT_OF(items) (sizeof(items) / sizeof((items)[0]))

/* Each test of such a suite runs in a new, empty working directory. */
#define SCRATCH_SUITE(name) TestSuite(name, .init = enter_scratch, .fini = leave_scratch)
void enter_scratch(void);
void leave_scratch(void);
size_t count_files(void);

#define TRIANGLE_VERTICES "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
#define TRIANGLE TRIANGLE_VERTICES "f 1 2 3\n"

typedef struct contents {
    const char *bytes; /* followed by a NUL; freed when the test ends */
    size_t size;
} contents;

contents contents_of(const char *path);
void write_bytes(const char *path, const void *bytes, size_t size);
void write_text(const char *path, const char *text);
void expect_text(const char *path, const char *text);
void expect_part(const char *text, const char *part);
void expect_same_bytes(const char *path, const char *other_path);

/* These fail the test on an error. `warnings` has a line for each that the last of them gave. */
extern char warnings[4096];
nrm_model load(const char *path); /* released when the test ends */
nrm_model load_text(const char *path, const char *text);
void save(const char *path, const nrm_model *model, nrm_encoding encoding);

/* The model with the normals (0, 0, 1), (1, 0, 1), (2, 0, 1)..., which are easy to tell in text. */
nrm_model with_numbered_normals(nrm_model model);

void expect_faces(const nrm_model *model, const char *faces);         /* as in "0 1 2, 2 1 3" */
void expect_positions(const nrm_model *model, const char *positions); /* "0 0 0, 1 0 0.5" */
void expect_objects(const nrm_model *model, const char *objects);     /* first faces: "0 a, 6 b" */
void expect_same_surface(const nrm_model *a, const nrm_model *b);

/* From here on, the test dies if it takes much more memory or processor time than this. */
void cap_resources(size_t megabytes, unsigned seconds);

/* For a test of a limit on memory: that sanitizer reserves its heap, and holds on to what is freed.
 */
void skip_under_address_sanitizer(void);

/* Reading must fail with exactly "PATH: CAUSE". */
void expect_refusal(const char *path, const char *cause);

#endif
