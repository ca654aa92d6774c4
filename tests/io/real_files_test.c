/* Other people's OBJ, PLY, STL and OFF files. The counts come from a separate tally: of `v` and `f`
 * lines, of headers, and of facets and the distinct positions in each solid. */
#include "scratch.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define ASSIMP_MODELS "/usr/share/assimp/models"

SCRATCH_SUITE(real_files);

typedef struct known_file {
    const char *path;
    size_t vertices, faces;
} known_file;

static void check_files(const char *folder, const known_file *files, size_t count) {
    if (access(folder, R_OK) != 0) {
        cr_skip_test("%s is absent", folder);
    }
    for (size_t i = 0; i < count; i++) {
        char path[4096];
        (void)snprintf(path, sizeof path, "%s/%s", folder, files[i].path);
        const nrm_model model = load(path);
        cr_expect(model.mesh.vertex_count == files[i].vertices, "%s", path);
        cr_expect(model.mesh.face_count == files[i].faces, "%s", path);
        unlink("copy");
        save("copy", &model, NRM_ENCODING_AUTO);
        const contents original = contents_of(path);
        const contents copy = contents_of("copy");
        /* Blank lines after a PLY's last record are no part of it. */
        cr_expect(strstr(path, "UTF16") ||
                      (memcmp(copy.bytes, original.bytes, copy.size) == 0 &&
                       copy.size + strspn(original.bytes + copy.size, " \r\n") == original.size),
                  "%s", path);
    }
}

Test(real_files, shared_meshes_have_their_counts_and_are_copied_exactly) {
    static const known_file files[] = {
        {"meshes/armadillo.obj", 43243, 86482},
        {"meshes/fandisk.obj", 6475, 12946},
        {"meshes/igea.ply", 134345, 268686},
        {"meshes/spot_control_mesh.obj", 188, 180},
        {"meshes/spot_quadrangulated.obj", 2930, 2928},
        {"meshes/spot_triangulated.obj", 2930, 5856},
        {"meshes/stanford-bunny.obj", 35947, 69451},
        {"cad/1002_tray_bottom.STL", 2216, 4520},
        {"cad/cycloidal.ply", 21384, 43368},
        {"cad/featuretype.STL", 2010, 3476},
        {"cad/fuze_ascii.ply", 502, 1000},
        {"levels/CornellBox-Original.obj", 72, 18},
        {"levels/aggressor_drawn.obj", 1681, 3305},
        {"levels/aggressor_sealed.obj", 2323, 1957},
        {"levels/q3dm6ish_drawn.obj", 1332, 2549},
        {"levels/q3dm6ish_sealed.obj", 1753, 1427},
    };
    check_files(NORMALIS_SHARED_DIR "/data", files, COUNT_OF(files));
}

Test(real_files, assimp_models_have_their_counts_and_are_copied_exactly) {
    static const known_file files[] = {
        {"OBJ/WusonOBJ.obj", 2117, 3732},
        {"OBJ/box.obj", 8, 6},
        {"OBJ/box_UTF16BE.obj", 8, 6},
        {"OBJ/box_longline.obj", 8, 6},
        {"OBJ/box_mat_with_spaces.obj", 8, 6},
        {"OBJ/box_without_lineending.obj", 8, 6},
        {"OBJ/concave_polygon.obj", 64, 1},
        {"OBJ/cube_mtllib_after_g.obj", 8, 12},
        {"OBJ/cube_usemtl.obj", 8, 12},
        {"OBJ/cube_with_vertexcolors.obj", 8, 12},
        {"OBJ/cube_with_vertexcolors_uni.obj", 8, 12},
        {"OBJ/empty_mat.obj", 130, 256},
        {"OBJ/multiple_spaces.obj", 4, 1},
        {"OBJ/point_cloud.obj", 3, 0},
        {"OBJ/regr01.obj", 2108, 2710},
        {"OBJ/regr_3429812.obj", 4, 3},
        {"OBJ/space_in_material_name.obj", 64, 1},
        {"OBJ/spider.obj", 762, 1368},
        {"OBJ/testline.obj", 8, 0},
        {"OBJ/testmixed.obj", 8, 6},
        {"OBJ/testpoints.obj", 8, 0},
        {"PLY/Wuson.ply", 11184, 3732},
        {"PLY/cube.ply", 8, 6},
        {"PLY/cube_binary.ply", 8, 12},
        {"PLY/cube_uv.ply", 24, 6},
        {"PLY/float-color.ply", 3, 1},
        {"PLY/points.ply", 4, 0},
        {"STL/3DSMaxExport.STL", 1042, 2000},
        {"STL/Spider_ascii.stl", 722, 1368},
        {"STL/Spider_binary.stl", 722, 1368},
        {"STL/Wuson.stl", 2117, 3732},
        {"STL/formatDetection", 3, 1},
        {"STL/sphereWithHole.stl", 146, 285},
        {"STL/triangle.stl", 3, 1},
        {"STL/triangle_with_empty_solid.stl", 3, 1},
        {"STL/triangle_with_two_solids.stl", 6, 2},
        {"OFF/Cube.off", 8, 6},
        {"OFF/Wuson.off", 3205, 3732},
        {"OFF/formatDetection", 8, 6},
    };
    check_files(ASSIMP_MODELS, files, COUNT_OF(files));

    /* These three lie among the valid files, and are not. */
    expect_refusal(ASSIMP_MODELS "/OBJ/number_formats.obj", "line 11: '3.1+e2' is not a number");
    expect_refusal(ASSIMP_MODELS "/PLY/issue623.ply",
                   "line 13: the line ends before 'vertex_indices' of vertex 1 of 24 is complete");
    expect_refusal(
        ASSIMP_MODELS "/PLY/pond.0.ply",
        "line 3: the file is too short for 70051 of element 'vertex': it has room for at "
        "most 70048");
}
