/* Keyframes and linear blend skinning, which are an engine's own work: nothing here is Normalis. */
#include "rig.h"

#include <assimp/anim.h>
#include <assimp/cimport.h>
#include <assimp/postprocess.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct aiVector3D vector;
typedef struct aiMatrix4x4 matrix;

const char *rig_read(const char *path, rig *rig) {
    *rig = (struct rig){.scene = aiImportFile(path, aiProcess_Triangulate | aiProcess_SortByPType |
                                                        aiProcess_GenSmoothNormals |
                                                        aiProcess_PopulateArmatureData |
                                                        aiProcess_ValidateDataStructure)};
    if (!rig->scene) {
        return aiGetErrorString();
    }
    for (unsigned i = 0; i < rig->scene->mNumMeshes && !rig->mesh; i++) {
        const struct aiMesh *mesh = rig->scene->mMeshes[i];
        if (mesh->mNumBones && mesh->mTextureCoords[0] &&
            mesh->mPrimitiveTypes & aiPrimitiveType_TRIANGLE) {
            rig->mesh = mesh;
        }
    }
    if (!rig->mesh || !rig->scene->mNumAnimations) {
        return "it has no animated mesh with bones and texture coordinates";
    }
    rig->triangles = calloc(rig->mesh->mNumFaces, sizeof(uint32_t[3]));
    if (!rig->triangles) {
        return "out of memory";
    }
    for (size_t face = 0; face < rig->mesh->mNumFaces; face++) {
        memcpy(&rig->triangles[3 * face], rig->mesh->mFaces[face].mIndices, sizeof(uint32_t[3]));
    }
    return NULL;
}

void rig_release(rig *rig) {
    aiReleaseImport(rig->scene);
    free(rig->triangles);
}

/* How far `time` is from one key to the next. Outside the keys, the nearest holds. */
static float progress(double from, double to, double time) {
    return to > from ? (float)fmax(0, (time - from) / (to - from)) : 0;
}

static vector vector_at(const struct aiVectorKey *keys, unsigned count, double time) {
    for (; count > 1 && keys[1].mTime <= time; count--) {
        keys++;
    }
    const struct aiVectorKey *next = keys + (count > 1);
    vector value = next->mValue;
    aiVector3Subtract(&value, &keys->mValue);
    aiVector3Scale(&value, progress(keys->mTime, next->mTime, time));
    aiVector3Add(&value, &keys->mValue);
    return value;
}

static struct aiQuaternion rotation_at(const struct aiQuatKey *keys, unsigned count, double time) {
    for (; count > 1 && keys[1].mTime <= time; count--) {
        keys++;
    }
    const struct aiQuatKey *next = keys + (count > 1);
    struct aiQuaternion value;
    aiQuaternionInterpolate(&value, &keys->mValue, &next->mValue,
                            progress(keys->mTime, next->mTime, time));
    aiQuaternionNormalize(&value);
    return value;
}

static matrix local_at(const struct aiAnimation *animation, const struct aiNode *node,
                       double time) {
    matrix local = node->mTransformation;
    for (unsigned i = 0; i < animation->mNumChannels; i++) {
        const struct aiNodeAnim *keys = animation->mChannels[i];
        if (strcmp(keys->mNodeName.data, node->mName.data) == 0) {
            vector scale = vector_at(keys->mScalingKeys, keys->mNumScalingKeys, time);
            vector place = vector_at(keys->mPositionKeys, keys->mNumPositionKeys, time);
            struct aiQuaternion turn =
                rotation_at(keys->mRotationKeys, keys->mNumRotationKeys, time);
            aiMatrix4FromScalingQuaternionPosition(&local, &scale, &turn, &place);
        }
    }
    return local;
}

static void add_weighted(vector *sum, vector term, float weight) {
    aiVector3Scale(&term, weight);
    aiVector3Add(sum, &term);
}

static void add_bone(const struct aiMesh *mesh, const struct aiBone *bone, const matrix *skin,
                     vector *positions, vector *normals) {
    struct aiMatrix3x3 turn; /* right for normals while bones scale evenly */
    aiMatrix3FromMatrix4(&turn, skin);
    for (unsigned i = 0; i < bone->mNumWeights; i++) {
        unsigned vertex = bone->mWeights[i].mVertexId;
        vector position = mesh->mVertices[vertex];
        vector normal = mesh->mNormals[vertex];
        aiTransformVecByMatrix4(&position, skin);
        aiTransformVecByMatrix3(&normal, &turn);
        add_weighted(&positions[vertex], position, bone->mWeights[i].mWeight);
        add_weighted(&normals[vertex], normal, bone->mWeights[i].mWeight);
    }
}

void rig_pose(const rig *rig, double phase, vector *positions, vector *normals) {
    memset(positions, 0, rig->mesh->mNumVertices * sizeof *positions);
    memset(normals, 0, rig->mesh->mNumVertices * sizeof *normals);
    const struct aiAnimation *animation = rig->scene->mAnimations[0];
    for (unsigned i = 0; i < rig->mesh->mNumBones; i++) {
        const struct aiBone *bone = rig->mesh->mBones[i];
        matrix skin = bone->mOffsetMatrix;
        for (const struct aiNode *node = bone->mNode; node; node = node->mParent) {
            const matrix below = skin;
            skin = local_at(animation, node, phase * animation->mDuration);
            aiMultiplyMatrix4(&skin, &below);
        }
        add_bone(rig->mesh, bone, &skin, positions, normals);
    }
}
