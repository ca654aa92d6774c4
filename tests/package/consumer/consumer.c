/* A user's program, valid as C and as C++. It fails unless the library gives the right answers in
 * cases that -ffast-math would break, and is the version that its header and its package state. */
#include <normalis/normalis.h>

#include <stdio.h>
#include <string.h>

#define TEXT(token) #token
#define VERSION_TEXT(major, minor, patch) TEXT(major) "." TEXT(minor) "." TEXT(patch)

enum { VERTICES = 6, COMPONENTS = 3 * VERTICES };

static bool is_expected(const float *normals, const nrm_report *report) {
    const float expected[COMPONENTS] = {0, 0, 1, 0, 0, 1, 0, 0, 1};
    nrm_difference difference;
    return report->undefined == 3 &&
           nrm_compare(nrm_input_f32(normals), nrm_input_f32(expected), VERTICES, &difference) ==
               NRM_OK &&
           difference.angle < 1e-6;
}

/* One triangle is tiny, and the other has a NaN, which leaves its three vertices undefined. */
static bool computes_normals(void) {
    const uint32_t indices[] = {0, 1, 2, 3, 4, 5};
    float positions[COMPONENTS] = {0, 0, 0, 1e-15F, 0, 0, 0, 1e-15F, 0, 0, 0, 0, 1, 0, 0, 0, 1, 0};
    const uint32_t nan_bits = 0x7fc00000;
    memcpy(&positions[COMPONENTS - 1], &nan_bits, sizeof nan_bits);

    nrm_mesh mesh = nrm_triangles(indices, 2, VERTICES);
    nrm_input input = nrm_input_f32(positions);
    float once[COMPONENTS];
    float planned[COMPONENTS];
    nrm_report report;
    nrm_plan *plan = NULL;
    bool right = nrm_normals(&mesh, input, nrm_output_f32(once), NULL, &report) == NRM_OK &&
                 is_expected(once, &report) &&
                 nrm_plan_create(&mesh, NULL, &plan, NULL) == NRM_OK &&
                 nrm_plan_normals(plan, input, nrm_output_f32(planned), &report) == NRM_OK &&
                 is_expected(planned, &report);
    nrm_plan_destroy(plan);
    return right;
}

int main(int count, char **arguments) {
    const char *header = VERSION_TEXT(NRM_VERSION_MAJOR, NRM_VERSION_MINOR, NRM_VERSION_PATCH);
    if (count != 2 || strcmp(arguments[1], header) != 0 || strcmp(nrm_version(), header) != 0) {
        printf("The versions differ: header %s, library %s\n", header, nrm_version());
        return 1;
    }
    if (!computes_normals()) {
        puts("The normals are wrong");
        return 1;
    }
    return 0;
}
