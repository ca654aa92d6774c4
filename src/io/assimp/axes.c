/* The upward axis and the unit of a scene. */
#include "import.h"

#include <stdio.h>
#include <stdlib.h>

static const void *metadata(const struct aiScene *scene, const char *key, aiMetadataType type) {
    const struct aiMetadata *all = scene->mMetaData;
    for (unsigned i = 0; all && i < all->mNumProperties; i++) {
        if (all->mValues[i].mType == type && strcmp(all->mKeys[i].data, key) == 0) {
            return all->mValues[i].mData;
        }
    }
    return NULL;
}

bool nrm_imported_by(const struct aiScene *scene, const char *name) {
    const struct aiString *importer = metadata(scene, "SourceAsset_Format", AI_AISTRING);
    return importer && strstr(importer->data, name);
}

/* The number that the file had, such as 0.001, before it became a float. */
static double as_written(float value) {
    char text[DECIMAL_SIZE];
    double decimal = value;
    for (int digits = 9; digits > 0; digits--) {
        (void)snprintf(text, sizeof text, "%.*g", digits, value);
        decimal = strtof(text, NULL) == value ? strtod(text, NULL) : decimal;
    }
    return decimal;
}

static nrm_vector axis_as_written(nrm_vector axis) {
    return (nrm_vector){as_written((float)axis.x), as_written((float)axis.y),
                        as_written((float)axis.z)};
}

/* An FBX says which of its axes point right, up and forward, and how many centimetres a unit has.
 */
static affine fbx_axes(const struct aiScene *scene) {
    static const char *const keys[3][2] = {
        {"CoordAxis", "CoordAxisSign"}, {"UpAxis", "UpAxisSign"}, {"FrontAxis", "FrontAxisSign"}};
    const float *single = metadata(scene, "UnitScaleFactor", AI_FLOAT);
    const double *wide = metadata(scene, "UnitScaleFactor", AI_DOUBLE);
    const double centimetres = single ? as_written(*single) : wide ? *wide : 1;
    const double metres = (centimetres > 0 ? centimetres : 1) / 100;
    const nrm_vector targets[3] = {{metres, 0, 0}, {0, metres, 0}, {0, 0, metres}};
    nrm_vector axes[3];
    unsigned named = 0;
    for (int i = 0; i < 3; i++) {
        const int32_t *axis = metadata(scene, keys[i][0], AI_INT32);
        const int32_t *sign = metadata(scene, keys[i][1], AI_INT32);
        if (axis && *axis >= 0 && *axis < 3) {
            axes[*axis] = nrm_scale(targets[i], sign && *sign < 0 ? -1 : 1);
            named |= 1U << *axis;
        }
    }
    const nrm_vector *chosen = named == 7 ? axes : targets;
    return (affine){chosen[0], chosen[1], chosen[2], {0, 0, 0}};
}

/* assimp has turned most formats to have y up. It leaves FBX, until version 5.4, and Blender's. */
affine nrm_import_root(const struct aiScene *scene) {
    if (nrm_imported_by(scene, "Autodesk FBX")) {
        return fbx_axes(scene);
    }
    const affine own = affine_of(&scene->mRootNode->mTransformation);
    if (nrm_imported_by(scene, "Collada")) { /* the root holds the unit */
        return (affine){axis_as_written(own.x), axis_as_written(own.y), axis_as_written(own.z),
                        own.origin};
    }
    const affine z_up = {{1, 0, 0}, {0, 0, -1}, {0, 1, 0}, {0, 0, 0}};
    return nrm_imported_by(scene, "Blender") ? compose_affine(&z_up, &own) : own;
}

void nrm_import_axes(const struct aiScene *scene, nrm_source *source) {
    static const struct {
        const char *importer;
        nrm_up_axis up;
        double unit; /* assimp does not pass on a 3MF's or an AMF's, so theirs is the default */
    } known[] = {{"Autodesk FBX", NRM_UP_Y, 1}, {"Collada", NRM_UP_Y, 1}, {"(IFC)", NRM_UP_Y, 1},
                 {"glTF", NRM_UP_Y, 1},         {"(X3D)", NRM_UP_Y, 0},   {"Blender", NRM_UP_Y, 0},
                 {"3DS", NRM_UP_Y, 0},          {"ASE", NRM_UP_Y, 0},     {"3mf", NRM_UP_Z, 1e-3},
                 {"(AMF)", NRM_UP_Z, 1e-3}};
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (nrm_imported_by(scene, known[i].importer)) {
            source->up = known[i].up;
            source->unit = known[i].unit;
        }
    }
}
