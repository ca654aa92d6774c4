/* The normals and tangents of morph targets: those of the mesh in each pose, less those at rest. */
#include "rewrite.h"

#include <stdlib.h>

typedef struct poser {
    mesh_edit *edit;
    gltf_builder scratch; /* for its allocations */
    double *positions;    /* of the model's vertices, in the pose */

    /* The whole mesh, on vertices that have one normal each, and share as the edit's normals do. */
    gltf_vertices shared;
    nrm_mesh mesh;
    float *at_rest, *posed;

    /* Room for the vertices of any block. */
    double *stored;
    float *changes, *normals, *tangents;
} poser;

static bool sum_normals(const poser *pose, const double *positions, float *normals) {
    io_call *call = pose->scratch.call;
    const nrm_options options = computing_options(call, &pose->mesh);
    return nrm_core_succeeded(call, nrm_normals(&pose->mesh, nrm_input_f64(positions),
                                                nrm_output_f32(normals), &options, NULL));
}

static void find_sharing(poser *pose) {
    const nrm_model *model = pose->edit->edited;
    gltf_vertices *shared = &pose->shared;
    *shared = (gltf_vertices){pose->scratch.call, model, &pose->edit->triangles,
                              .triangle_count = model->mesh.face_count};
    if (!nrm_gltf_take_range(shared, 0, model->mesh.vertex_count) ||
        !nrm_gltf_separate(shared, &model->normals, 0)) {
        return;
    }
    uint32_t *groups = nrm_gltf_allocate(&pose->scratch, shared->count, sizeof *groups);
    uint32_t *takers = nrm_gltf_allocate(&pose->scratch, model->normals.count, sizeof *takers);
    pose->at_rest = nrm_gltf_allocate(&pose->scratch, shared->count, sizeof(float[3]));
    pose->posed = nrm_gltf_allocate(&pose->scratch, shared->count, sizeof(float[3]));
    if (!building(&pose->scratch)) {
        return;
    }
    for (uint32_t vertex = 0; vertex < shared->count; vertex++) {
        const double *normal = vector_of(shared, &model->normals, 3, vertex);
        uint32_t *taker = normal ? &takers[(normal - model->normals.values) / 3] : &(uint32_t){0};
        *taker = *taker ? *taker : vertex + 1;
        groups[vertex] = *taker - 1;
    }
    pose->mesh = nrm_triangles(shared->indices, shared->triangle_count, shared->count);
    pose->mesh.position_indices = shared->sources;
    pose->mesh.position_count = model->mesh.vertex_count;
    pose->mesh.normal_groups = groups;
    (void)sum_normals(pose, model->positions, pose->at_rest);
}

void nrm_gltf_read_targets(gltf_rewrite *rewrite, block_edit *part, const json_t *targets) {
    const size_t count = json_array_size(targets);
    if (count && !(part->targets = calloc(count, sizeof *part->targets))) {
        nrm_fail_memory(rewrite->builder.call);
        return;
    }
    part->target_count = count;
    for (size_t i = 0; i < count; i++) {
        const json_t *target = json_array_get(targets, i);
        for (gltf_semantic semantic = GLTF_POSITION; semantic <= GLTF_TANGENT; semantic++) {
            part->targets[i].accessors[semantic] = accessor_named(target, morphed_key(semantic));
            /* Those that will be read are checked here, where a fault can be named. */
            if (semantic == GLTF_POSITION || (semantic == GLTF_NORMAL && part->normals)) {
                (void)nrm_gltf_attribute(&rewrite->document, target, morphed_key(semantic), 3, 3,
                                         stored_count(part->block));
            }
        }
    }
}

void nrm_gltf_write_targets(gltf_rewrite *rewrite, const block_edit *part, json_t *targets) {
    for (size_t i = 0; i < part->target_count; i++) {
        json_t *target = json_array_get(targets, i);
        for (gltf_semantic semantic = GLTF_NORMAL; semantic <= GLTF_TANGENT; semantic++) {
            const size_t accessor = part->targets[i].accessors[semantic];
            if (accessor != GLTF_NONE && json_is_object(target)) {
                nrm_gltf_set_index(&rewrite->builder, target, morphed_key(semantic), accessor);
            }
        }
    }
}

static bool names(const block_edit *part, size_t target, gltf_semantic semantic) {
    return target < part->target_count && part->targets[target].accessors[semantic] != GLTF_NONE;
}

/* The block's attribute in a target, while that is still the file's, or NULL. */
static const gltf_accessor *stored_changes(const poser *pose, const block_edit *part, size_t target,
                                           gltf_semantic semantic) {
    return names(part, target, semantic)
               ? nrm_gltf_accessor_at(&pose->edit->rewrite->document,
                                      part->targets[target].accessors[semantic])
               : NULL;
}

static bool is_moved(const poser *pose, const block_edit *part) {
    const size_t first = 3 * part->first_vertex;
    bool moved = false;
    for (size_t i = first; i < first + 3 * part->block->vertices.count && !moved; i++) {
        moved = pose->positions[i] != pose->edit->edited->positions[i];
    }
    return moved;
}

/* Returns whether the target moves anything. */
static bool take_pose(poser *pose, size_t target) {
    const mesh_edit *edit = pose->edit;
    bool moves = false;
    for (size_t i = 0; i < edit->mesh->block_count; i++) {
        const block_edit *part = &edit->blocks[i];
        const gltf_accessor *changes = stored_changes(pose, part, target, GLTF_POSITION);
        const size_t first = 3 * part->first_vertex;
        nrm_gltf_decode(changes, part->block->vertices, pose->stored, 3);
        for (size_t j = 0; j < 3 * part->block->vertices.count; j++) {
            pose->positions[first + j] =
                edit->edited->positions[first + j] + (changes ? pose->stored[j] : 0);
        }
        moves = moves || is_moved(pose, part);
    }
    return moves;
}

/* A normal that is undefined in either pose does not change. */
static nrm_vector turn_of(const poser *pose, const gltf_vertices *vertices, size_t vertex) {
    const uint32_t corner = vertices->firsts[vertex];
    const nrm_vector none = {0, 0, 0};
    if (corner == NRM_NO_INDEX) {
        return none;
    }
    const size_t shared = pose->shared.indices[3 * vertices->first_triangle + corner];
    const nrm_vector from = get_floats(pose->at_rest + 3 * shared);
    const nrm_vector to = get_floats(pose->posed + 3 * shared);
    return nrm_equal(from, none) || nrm_equal(to, none) ? none : nrm_sub(to, from);
}

static void set_changes(const poser *pose, const block_edit *part, size_t target,
                        gltf_semantic semantic) {
    gltf_rewrite *rewrite = pose->edit->rewrite;
    const gltf_array elements = float_vectors(pose->changes, part->vertices.count, 3);
    size_t *accessors = part->targets[target].accessors;
    accessors[semantic] =
        nrm_gltf_succeed(rewrite, accessors[semantic], accessors[GLTF_POSITION],
                         nrm_gltf_add_displacements(&rewrite->builder, elements, false));
}

/* Sets the changes to the pose's own, and returns whether it touches the block. */
static bool take_turns(const poser *pose, const block_edit *part) {
    bool touched = is_moved(pose, part);
    for (size_t i = 0; i < part->vertices.count; i++) {
        const nrm_vector turn = turn_of(pose, &part->vertices, i);
        set_floats(pose->changes + 3 * i, turn);
        touched |= nrm_largest_component(turn) > 0;
    }
    return touched;
}

/* Sets them to the file's. Where a normal has been turned over, so is its change. */
static void keep_turns(const poser *pose, const block_edit *part, size_t target) {
    const gltf_accessor *stored = stored_changes(pose, part, target, GLTF_NORMAL);
    const gltf_accessor *old = stored ? part->block->attributes[GLTF_NORMAL] : NULL;
    nrm_gltf_decode(stored, part->origins, pose->stored, 3);
    for (size_t i = 0; i < 3 * part->vertices.count; i++) {
        pose->changes[i] = stored ? (float)pose->stored[i] : 0;
    }
    nrm_gltf_decode(old, part->origins, pose->stored, 3);
    for (size_t i = 0; old && i < part->vertices.count; i++) {
        if (nrm_dot(nrm_get_xyz(pose->stored, i), get_floats(part->normals + 3 * i)) < 0) {
            set_floats(pose->changes + 3 * i, nrm_scale(get_floats(pose->changes + 3 * i), -1));
        }
    }
}

/* Applies the changes to the block's normals, and returns whether any is not zero. */
static bool pose_normals(const poser *pose, const block_edit *part) {
    bool any = false;
    for (size_t i = 0; i < part->vertices.count; i++) {
        const nrm_vector change = get_floats(pose->changes + 3 * i);
        const nrm_vector normal = get_floats(part->normals + 3 * i);
        const bool turns = nrm_largest_component(change) > 0;
        set_floats(pose->normals + 3 * i,
                   turns ? direction_or(nrm_add(normal, change), normal) : normal);
        any |= turns;
    }
    return any;
}

static void pose_tangents(const poser *pose, const block_edit *part) {
    const gltf_vertices *vertices = &part->vertices;
    float *made =
        vertices->made ? nrm_gltf_corner_tangents(vertices, pose->positions, pose->normals) : NULL;
    nrm_gltf_unit_tangents(vertices, made, pose->normals, pose->tangents);
    free(made);
    for (size_t i = 0; i < vertices->count; i++) {
        set_floats(pose->changes + 3 * i,
                   nrm_sub(get_floats(pose->tangents + 4 * i), get_floats(part->tangents + 4 * i)));
    }
}

/* A target that does not touch a block may be there to turn its normals alone, and keeps them. */
static void reshade_target(poser *pose, size_t target) {
    const mesh_edit *edit = pose->edit;
    const bool anew = take_pose(pose, target) && pose->posed;
    if (anew) {
        (void)sum_normals(pose, pose->positions, pose->posed);
    }
    for (size_t i = 0; i < edit->mesh->block_count && building(&pose->scratch); i++) {
        const block_edit *part = &edit->blocks[i];
        if (!part->normals || target >= part->target_count) {
            continue;
        }
        if (!anew || !take_turns(pose, part)) {
            keep_turns(pose, part, target);
        }
        const bool changes = pose_normals(pose, part) || names(part, target, GLTF_POSITION);
        if (pose->posed && (changes || names(part, target, GLTF_NORMAL))) {
            set_changes(pose, part, target, GLTF_NORMAL);
        }
        if (part->tangents && (changes || names(part, target, GLTF_TANGENT))) {
            pose_tangents(pose, part);
            set_changes(pose, part, target, GLTF_TANGENT);
        }
    }
}

void nrm_gltf_reshade_targets(mesh_edit *edit) {
    gltf_document *document = &edit->rewrite->document;
    const nrm_mesh *mesh = &edit->edited->mesh;
    poser pose = {edit, .scratch.call = document->in->call};
    size_t targets = 0;
    size_t room = 0;
    for (const block_edit *part = edit->blocks; part < edit->blocks + edit->mesh->block_count;
         part++) {
        const size_t count = part->normals ? part->target_count : 0;
        targets = count > targets ? count : targets;
        room = part->vertices.count > room ? part->vertices.count : room;
    }
    (void)nrm_gltf_spend(document, GLTF_MESHES, edit->mesh->blocks->mesh,
                         (double)targets * (double)(mesh->vertex_count + mesh->face_count));
    pose.positions = nrm_gltf_allocate(&pose.scratch, mesh->vertex_count, sizeof(double[3]));
    pose.stored = nrm_gltf_allocate(&pose.scratch, room, sizeof(double[3]));
    pose.changes = nrm_gltf_allocate(&pose.scratch, room, sizeof(float[3]));
    pose.normals = nrm_gltf_allocate(&pose.scratch, room, sizeof(float[3]));
    pose.tangents = nrm_gltf_allocate(&pose.scratch, room, sizeof(float[4]));
    if (edit->new_normals && targets && sound(document)) {
        find_sharing(&pose);
    }
    for (size_t target = 0; target < targets && sound(document); target++) {
        reshade_target(&pose, target);
    }
    nrm_gltf_free_vertices(&pose.shared);
    nrm_gltf_release(&pose.scratch);
}
