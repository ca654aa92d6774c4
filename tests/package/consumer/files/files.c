/* A user's program that writes a mesh, reads it back and draws it. */
#include <normalis/level.h>
#include <normalis/view.h>

int main(void) {
    static const uint32_t indices[] = {0, 1, 2};
    static const double positions[] = {0, 0, 0, 1, 0, 0, 0, 1, 0};
    const nrm_model made = {.mesh = nrm_triangles(indices, 1, 3), .positions = positions};
    const nrm_view_options view = {.width = 16, .height = 16};
    nrm_model read = {0};
    nrm_level level;
    const bool right =
        nrm_model_write("triangle.glb", &made, NULL, NULL) == NRM_IO_OK &&
        nrm_model_read("triangle.glb", NULL, &read, NULL) == NRM_IO_OK &&
        read.mesh.face_count == 1 &&
        nrm_view_write("triangle.png", &read, &view, NULL, NULL, NULL) == NRM_IO_OK &&
        nrm_level_load(indices, sizeof indices, &level) != NULL;
    nrm_model_release(&read);
    return !right;
}
