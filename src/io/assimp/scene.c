/* Flattening assimp's scene: each node's meshes, where the node puts them. */
#include "import.h"

#include <normalis/transform.h>

#include <search.h>
#include <stdio.h>
#include <stdlib.h>

/* A chain of bones can be long, and assimp makes up to 17 nodes of each in an FBX. */
enum { DEEPEST_NODE = 16 * DEEPEST_NESTING };

typedef struct flattener {
    scene_import *import;
    reader *in;
    const struct aiScene *scene;
    expansion *mesh_sizes;
    const char **material_names;
    uint32_t node_number;
    void *names; /* a tree of part_name, which the process's end frees */
} flattener;

/* ---- Measuring ---- */

static bool measure_mesh(flattener *work, const struct aiMesh *mesh, expansion *size) {
    reader *in = work->in;
    *size = (expansion){.vertices = mesh->mNumVertices, .copies = 1};
    for (unsigned i = 0; i < mesh->mNumFaces; i++) {
        const struct aiFace *face = &mesh->mFaces[i];
        nrm_list_phrase_if(&in->source->extras, face->mNumIndices < 3, "points and lines");
        size->corners += face->mNumIndices < 3 ? 0 : face->mNumIndices;
        for (unsigned corner = 0; corner < face->mNumIndices; corner++) {
            if (face->mIndices[corner] >= mesh->mNumVertices) {
                return nrm_fail(in->call, NRM_IO_ERROR_CONTENT,
                                "face %u of the mesh '%.80s' names a vertex that does not exist", i,
                                mesh->mName.data);
            }
        }
    }
    nrm_list_phrase_if(&in->source->extras, mesh->mNumBones, "skins");
    nrm_list_phrase_if(&in->source->extras, mesh->mNumAnimMeshes, "morph targets");
    nrm_list_phrase_if(&in->source->extras, mesh->mTangents, "stored tangents");
    nrm_list_phrase_if(&in->source->extras, mesh->mTextureCoords[1], "further texture coordinates");
    nrm_list_phrase_if(&in->source->extras, mesh->mColors[1], "further vertex colours");
    return true;
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is limited */
static bool measure_node(flattener *work, const struct aiNode *node, int depth, expansion *sum) {
    io_call *call = work->in->call;
    if (depth > DEEPEST_NODE) {
        return nrm_fail(call, NRM_IO_ERROR_CONTENT, "nodes are nested more than %d deep",
                        DEEPEST_NODE);
    }
    for (unsigned i = 0; i < node->mNumMeshes; i++) {
        if (node->mMeshes[i] >= work->scene->mNumMeshes) {
            return nrm_fail(call, NRM_IO_ERROR_CONTENT,
                            "the node '%.80s' names a mesh that does not exist", node->mName.data);
        }
        add_expansion(sum, work->mesh_sizes[node->mMeshes[i]], 1);
    }
    if (passed_limit(*sum)) {
        return nrm_fail(call, NRM_IO_ERROR_CONTENT, "the node '%.80s' passes the limit of %s",
                        node->mName.data, passed_limit(*sum));
    }
    bool measured = true;
    for (unsigned i = 0; measured && i < node->mNumChildren; i++) {
        measured = measure_node(work, node->mChildren[i], depth + 1, sum);
    }
    return measured;
}

/* ---- Placing ---- */

/* Most importers give each corner a vertex of its own. Those of one node and one colour are then
 * welded; the vertices of a mesh that shares some stay as they are. */
static uint32_t part_of(const flattener *work, const struct aiMesh *mesh, bool shares, size_t i) {
    if (shares) {
        return ~(uint32_t)work->import->parts.count;
    }
    uint32_t channels[4] = {0};
    if (mesh->mColors[0]) {
        memcpy(channels, &mesh->mColors[0][i], sizeof channels);
    }
    uint64_t mixed = 0;
    for (size_t channel = 0; channel < 4; channel++) {
        mixed = (mixed ^ mixed >> 32 ^ channels[channel]) * 0x9e3779b97f4a7c15U;
    }
    return work->node_number + (uint32_t)(mixed >> 32);
}

static void place_vertices(flattener *work, const struct aiMesh *mesh, bool shares,
                           const affine *map) {
    reader *in = work->in;
    for (unsigned i = 0; i < mesh->mNumVertices; i++) {
        const struct aiVector3D *stored = &mesh->mVertices[i];
        const nrm_vector point = move_point(map, (nrm_vector){stored->x, stored->y, stored->z});
        const struct aiColor4D *color = mesh->mColors[0] ? &mesh->mColors[0][i] : NULL;
        const uint32_t part = part_of(work, mesh, shares, i);
        if (!nrm_is_finite(point) && !in->warned_of_position) {
            in->warned_of_position = true; /* the usual warning would name a line */
            nrm_warn(in->call, "vertex %u of the mesh '%.80s' is not finite", i, mesh->mName.data);
        }
        nrm_add_vertex(in, NULL, (double[]){point.x, point.y, point.z},
                       color ? (double[]){color->r, color->g, color->b, color->a} : NULL);
        append(in, &work->import->parts, &part, sizeof part);
    }
}

/* Returns the number of the first, or NRM_NO_INDEX. */
static uint32_t add_vectors(reader *in, array *values, const struct aiVector3D *vectors,
                            size_t count, bool flat) {
    const size_t first = values->count;
    for (size_t i = 0; vectors && i < count; i++) {
        const double vector[3] = {vectors[i].x, vectors[i].y, flat ? 0 : vectors[i].z};
        append(in, values, vector, sizeof vector);
    }
    return values->count > first ? (uint32_t)first : NRM_NO_INDEX;
}

static void place_mesh(flattener *work, const struct aiMesh *mesh, bool shares, const affine *map) {
    reader *in = work->in;
    nrm_source *source = in->source;
    const uint32_t first_vertex = (uint32_t)source->positions.count;
    const size_t count = mesh->mNumVertices;
    const struct aiVector3D *uvs = mesh->mTextureCoords[nrm_import_uv_set(work->scene, mesh)];
    place_vertices(work, mesh, shares, map);
    const uint32_t first_uv = add_vectors(in, &source->uvs.values, uvs, count, true);
    const uint32_t first_normal =
        add_vectors(in, &source->normals.values, mesh->mNormals, count, false);
    nrm_matrix matrix = matrix_of(map);
    matrix.from_f32 = true;
    if (first_normal != NRM_NO_INDEX && in->call->status == NRM_IO_OK) {
        /* The host's pool of threads is not in this process. */
        double *normals = (double *)source->normals.values.items + 3 * (size_t)first_normal;
        (void)nrm_transform_normals(matrix, nrm_input_f64(normals), nrm_output_f64(normals), count,
                                    &(nrm_options){.threads = 1}, NULL);
    }
    const bool mirrored = nrm_matrix_mirrors(matrix);
    for (unsigned face = 0; face < mesh->mNumFaces && in->call->status == NRM_IO_OK; face++) {
        const unsigned size = mesh->mFaces[face].mNumIndices;
        for (unsigned i = 0; size >= 3 && i < size; i++) {
            const uint32_t vertex = mesh->mFaces[face].mIndices[i && mirrored ? size - i : i];
            if (first_uv != NRM_NO_INDEX) {
                nrm_index_corner(in, &source->uvs, source->indices.count, first_uv + vertex);
            }
            if (first_normal != NRM_NO_INDEX) {
                nrm_index_corner(in, &source->normals, source->indices.count,
                                 first_normal + vertex);
            }
            add_corner(in, first_vertex + vertex);
        }
        if (size >= 3) {
            nrm_end_face(in, NULL);
        }
    }
}

typedef struct part_name {
    size_t uses;
    char text[];
} part_name;

static int compare_names(const void *a, const void *b) {
    return strcmp(((const part_name *)a)->text, ((const part_name *)b)->text);
}

/* Files know a part only by its name, so a second "wheel" becomes "wheel.001". NULL for "". */
static const char *distinct_name(flattener *work, const char *wanted) {
    const size_t room = strlen(wanted) + 24;
    part_name *name = wanted[0] ? nrm_source_allocate(work->in, sizeof *name + room) : NULL;
    part_name *first = NULL;
    while (name) {
        (void)snprintf(name->text, room, first ? "%s.%03zu" : "%s", wanted,
                       first ? ++first->uses : 0);
        part_name **found = tsearch(name, &work->names, compare_names);
        if (!found) {
            nrm_fail_memory(work->in->call);
            break;
        }
        if (*found == name) {
            return nrm_import_keep(work->import, name->text, strlen(name->text));
        }
        first = first ? first : *found;
    }
    return NULL;
}

static void start_run(flattener *work, const char *object, const struct aiMesh *mesh) {
    const bool known = mesh->mMaterialIndex < work->scene->mNumMaterials;
    const char *material = known ? work->material_names[mesh->mMaterialIndex] : NULL;
    const bool described = material && work->in->source->materials.count;
    const nrm_run run = {.first_face = faces_so_far(work->in->source),
                         .object = object,
                         .material = material,
                         .material_number = described ? mesh->mMaterialIndex + 1 : 0};
    append(work->in, &work->in->source->runs, &run, sizeof run);
}

/* NOLINTNEXTLINE(misc-no-recursion): measuring has limited the depth */
static void place_node(flattener *work, const struct aiNode *node, const affine *map) {
    const char *object = NULL;
    work->node_number++;
    for (unsigned i = 0; i < node->mNumMeshes && work->in->call->status == NRM_IO_OK; i++) {
        const struct aiMesh *mesh = work->scene->mMeshes[node->mMeshes[i]];
        const expansion size = work->mesh_sizes[node->mMeshes[i]];
        if (size.corners > 0) {
            if (!object || !node->mName.data[0]) {
                object =
                    distinct_name(work, (node->mName.data[0] ? &node->mName : &mesh->mName)->data);
            }
            nrm_import_check_rounding(work->import, mesh, map);
            start_run(work, object, mesh);
            place_mesh(work, mesh, size.vertices < size.corners, map);
        }
    }
    for (unsigned i = 0; i < node->mNumChildren; i++) {
        const affine own = affine_of(&node->mChildren[i]->mTransformation);
        const affine whole = compose_affine(map, &own);
        place_node(work, node->mChildren[i], &whole);
    }
}

/* assimp looks at the content when an extension is ambiguous. */
static bool has_own_reader(const struct aiScene *scene) {
    static const char *const importers[] = {"Wavefront", "(PLY)", "OFF ",
                                            "(STL)",     "(DXF)", "glTF2"};
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(importers); i++) {
        found = found || nrm_imported_by(scene, importers[i]);
    }
    return found;
}

static void flatten(flattener *work) {
    const struct aiScene *scene = work->scene;
    for (unsigned i = 0; i < scene->mNumMeshes; i++) {
        if (!measure_mesh(work, scene->mMeshes[i], &work->mesh_sizes[i])) {
            return;
        }
    }
    for (unsigned i = 0; i < scene->mNumMaterials; i++) {
        work->material_names[i] = nrm_import_material_name(work->import, i);
    }
    if (scene->mRootNode && measure_node(work, scene->mRootNode, 0, &(expansion){0})) {
        const affine root = nrm_import_root(scene);
        place_node(work, scene->mRootNode, &root);
    }
}

void nrm_import_meshes(scene_import *import) {
    reader *in = import->in;
    const struct aiScene *scene = import->scene;
    nrm_list_phrase_if(&in->source->extras, scene->mNumAnimations, "animations");
    nrm_list_phrase_if(&in->source->extras, scene->mNumCameras, "cameras");
    nrm_list_phrase_if(&in->source->extras, scene->mNumLights, "lights");
    nrm_import_axes(scene, in->source);
    flattener work = {import, in, scene, calloc(scene->mNumMeshes + 1, sizeof(expansion)),
                      .material_names = calloc(scene->mNumMaterials + 1, sizeof(char *))};
    if (has_own_reader(scene)) {
        nrm_fail(in->call, NRM_IO_ERROR_CONTENT,
                 "this is an OBJ, PLY, OFF, STL, DXF or glTF: give it that extension");
    } else if (work.mesh_sizes && work.material_names) {
        flatten(&work);
    } else {
        nrm_fail_memory(in->call);
    }
    free(work.mesh_sizes);
    free(work.material_names);
}
