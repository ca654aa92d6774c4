/* The engine's side of skinned.c: a skinned mesh and its animation, read with assimp. */
#ifndef RIG_H
#define RIG_H

#include <assimp/mesh.h>
#include <assimp/scene.h>

#include <stdbool.h>
#include <stdint.h>

typedef struct rig {
    const struct aiScene *scene;
    const struct aiMesh *mesh; /* the first with bones; it has normals, and UVs with v up */
    uint32_t *triangles;
} rig;

/* Returns NULL, or why the file will not do. Either way, release the rig. */
const char *rig_read(const char *path, rig *rig);

/* Skins each vertex's position and stored normal, at a `phase` of the first animation from 0 to 1.
 */
void rig_pose(const rig *rig, double phase, struct aiVector3D *positions,
              struct aiVector3D *normals);

void rig_release(rig *rig);

#endif
