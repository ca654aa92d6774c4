/* What assimp's rounding to floats may have done to a mesh. The exact numbers never reach us, so
 * this judges by the gap between floats where the mesh is. */
#include "import.h"
#include "src/support/geometry.h"

#include <float.h>

/* A gap is coarse from a millimetre, 8 km from the origin, or from a thousandth of the mesh's size.
 * Below that, a face without area is taken to be the file's own. */
static const double coarse_gap = 0x1p-10;

/* Of the mesh's size: twice the shift that a writer of floats warns of. */
static const double visible_gap = 2e-6;

/* Most binary formats hold floats, which lose nothing. So does glTF. */
static bool holds_more_than_floats(const scene_import *import) {
    const nrm_source *source = import->in->source;
    return !nrm_imported_by(import->scene, "glTF") &&
           (nrm_imported_by(import->scene, "Autodesk FBX") || is_zip(source) ||
            strnlen(source->bytes, 64) == 64);
}

static size_t count_collapsed(const struct aiMesh *mesh) {
    size_t count = 0;
    for (unsigned i = 0; i < mesh->mNumFaces; i++) {
        nrm_mesh face = nrm_triangles(mesh->mFaces[i].mIndices, 1, mesh->mNumVertices);
        face.face_size = mesh->mFaces[i].mNumIndices;
        float normal[3];
        float area = 1;
        if (face.face_size >= 3) {
            (void)nrm_face_normals(&face, nrm_input_f32(&mesh->mVertices->x),
                                   (nrm_face_output){nrm_output_f32(normal), .areas = &area},
                                   &(nrm_options){.threads = 1}, NULL);
        }
        count += area == 0;
    }
    return count;
}

void nrm_import_check_rounding(scene_import *import, const struct aiMesh *mesh, const affine *map) {
    static const char advice[] = "move the mesh nearer the origin, or export it as OBJ, PLY or DXF";
    nrm_box box = nrm_empty_box();
    for (unsigned i = 0; i < mesh->mNumVertices; i++) {
        const struct aiVector3D *point = &mesh->mVertices[i];
        box = nrm_box_with(box, (nrm_vector){point->x, point->y, point->z});
    }
    const double size = nrm_largest_component(nrm_sub(box.high, box.low));
    const double reach =
        nrm_larger(nrm_largest_component(box.low), nrm_largest_component(box.high));
    const double gap = exp2(logb(reach)) * FLT_EPSILON;
    const double unit = import->in->source->unit > 0 ? import->in->source->unit : 1;
    const double metres = gap * unit * nrm_length(map->x);
    const bool coarse = metres >= coarse_gap || (size > 0 && gap >= coarse_gap * size);
    if (!coarse || !(gap > visible_gap * size) || !holds_more_than_floats(import)) {
        return;
    }
    const size_t collapsed = count_collapsed(mesh);
    if (collapsed) {
        nrm_fail(import->in->call, NRM_IO_ERROR_CONTENT,
                 "assimp's 32-bit floats move vertices of the mesh '%.60s' by up to %.2g and "
                 "collapse %zu of %u faces; %s",
                 mesh->mName.data, gap / 2, collapsed, mesh->mNumFaces, advice);
    } else if (!import->warned_of_rounding) {
        import->warned_of_rounding = true;
        nrm_warn(import->in->call,
                 "assimp's 32-bit floats move vertices of the mesh '%.60s' by up to %.2g, which "
                 "may bend its faces; %s",
                 mesh->mName.data, gap / 2, advice);
    }
}
