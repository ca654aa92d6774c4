/* Reading a glTF's scene as one model: its nodes are walked, counted, and then placed. */
#include "../assimp/assimp.h"
#include "gltf.h"
#include "mesh.h"
#include "src/support/geometry.h"

#include <stdio.h>
#include <stdlib.h>

enum { TRANSLATION, ROTATION, SCALE, POSE_PARTS };

typedef struct placement {
    const gltf_mesh *mesh;
    size_t number; /* of the node, or else of the mesh */
    bool has_node;
    bool first;                  /* of its mesh */
    const char *name;            /* the node's, or NULL */
    const json_t *skin;          /* or NULL */
    const gltf_accessor **poses; /* POSE_PARTS of them for EXT_mesh_gpu_instancing, or NULL */
    size_t count;
} placement;

typedef struct walk {
    gltf_contents contents;
    size_t node_count;
    gltf_node_place *places;  /* for each node */
    bool *placed;             /* for each mesh */
    json_t *names;            /* that parts have, as keys */
    const nrm_parent *parent; /* of the nodes that are being visited */
    array placements;
    gltf_totals totals;
    expansion copied; /* by every placement of a mesh but its first */
} walk;

typedef struct pose {
    double parts[POSE_PARTS][4];
} pose;

static const pose at_rest = {{{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}}};

static affine affine_of(const pose *given) {
    const double *q = given->parts[ROTATION];
    const double *scale = given->parts[SCALE];
    const nrm_vector axis = nrm_get_xyz(q, 0);
    /* A quantised or rounded quaternion is not quite a unit one, and must still not scale. */
    const double square = nrm_dot(axis, axis) + q[3] * q[3];
    affine map = IDENTITY_AFFINE;
    nrm_vector *columns[3] = {&map.x, &map.y, &map.z};
    for (size_t i = 0; i < 3; i++) {
        const nrm_vector across = nrm_cross(axis, *columns[i]);
        const nrm_vector turn = nrm_add_scaled(nrm_cross(axis, across), across, q[3]);
        *columns[i] =
            nrm_scale(nrm_add_scaled(*columns[i], turn, square > 0 ? 2 / square : 0), scale[i]);
    }
    map.origin = nrm_get_xyz(given->parts[TRANSLATION], 0);
    return map;
}

static affine transform_of(gltf_document *document, const json_t *node) {
    double matrix[4][4];
    if (nrm_gltf_numbers(document, node, "matrix", (double *)matrix, 16)) {
        return (affine){nrm_get_xyz(matrix[0], 0), nrm_get_xyz(matrix[1], 0),
                        nrm_get_xyz(matrix[2], 0), nrm_get_xyz(matrix[3], 0)};
    }
    pose given = at_rest;
    (void)nrm_gltf_numbers(document, node, "translation", given.parts[TRANSLATION], 3);
    (void)nrm_gltf_numbers(document, node, "rotation", given.parts[ROTATION], 4);
    (void)nrm_gltf_numbers(document, node, "scale", given.parts[SCALE], 3);
    return affine_of(&given);
}

static void find_instances(gltf_document *document, const json_t *node, placement *place) {
    static const char *const keys[POSE_PARTS] = {"TRANSLATION", "ROTATION", "SCALE"};
    json_t *attributes = nrm_gltf_member(document, extension_in(node, "EXT_mesh_gpu_instancing"),
                                         "attributes", JSON_OBJECT);
    const char *any = json_object_iter_key(json_object_iter(attributes));
    const gltf_accessor *counted = any ? nrm_gltf_accessor(document, attributes, any, 0, 0) : NULL;
    const gltf_accessor **poses = place->poses =
        counted ? allocate_in(document, 1, sizeof(const gltf_accessor *[POSE_PARTS])) : NULL;
    place->count = counted ? counted->dense.count : 1;
    for (size_t i = 0; poses && i < POSE_PARTS; i++) {
        const unsigned rows = i == ROTATION ? 4 : 3;
        poses[i] = nrm_gltf_attribute(document, attributes, keys[i], rows, rows, place->count);
    }
}

/* `node` may be NULL. */
static bool add_placement(walk *scene, size_t mesh, const json_t *node, size_t number) {
    gltf_document *document = scene->contents.document;
    bool *placed = &scene->placed[mesh];
    placement place = {nrm_gltf_morphed(document, &scene->contents.meshes[mesh], node), number,
                       .has_node = node, .first = !*placed, .name = nrm_gltf_name(document, node)};
    place.skin = nrm_gltf_follow(document, node, "skin", "skins");
    find_instances(document, node, &place);
    gltf_totals copies = {.size = scene->copied};
    nrm_gltf_count(place.mesh, (double)place.count - !*placed, &copies);
    nrm_gltf_count(place.mesh, (double)place.count, &scene->totals);
    scene->copied = copies.size;
    *placed = true;
    if (passed_limit(scene->copied)) {
        return nrm_gltf_fail(document, node, NULL, "instances expand past the limit of %s",
                             passed_limit(scene->copied));
    }
    return sound(document) && (!place.mesh->block_count ||
                               append(document->in, &scene->placements, &place, sizeof place));
}

static bool visit_all(walk *scene, const json_t *owner, const char *key, const affine *map,
                      size_t depth);

static void enter_parent(walk *scene, const json_t *node) {
    gltf_document *document = scene->contents.document;
    const char *name = json_object_get(node, "children") ? nrm_gltf_name(document, node) : NULL;
    nrm_parent *own = name ? nrm_source_allocate(document->in, sizeof *own) : NULL;
    if (own) {
        *own = (nrm_parent){name, scene->parent};
        scene->parent = own;
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is limited */
static bool visit(walk *scene, size_t number, const affine *outer, size_t depth) {
    gltf_document *document = scene->contents.document;
    const json_t *node = nrm_gltf_take(&document->shelf, GLTF_NODES, number);
    if (scene->places[number].visited) {
        return nrm_gltf_fail(document, node, NULL, "it has two parents, or is its own ancestor");
    }
    if (depth > DEEPEST_NESTING) {
        return nrm_gltf_fail(document, node, NULL, "nodes are nested past the limit of %d",
                             DEEPEST_NESTING);
    }
    const affine own = transform_of(document, node);
    const affine map = compose_affine(outer, &own);
    scene->places[number] = (gltf_node_place){true, map, scene->parent};
    enter_parent(scene, node);
    const size_t mesh = nrm_gltf_named(document, node, "mesh", GLTF_MESHES);
    const bool visited = (mesh == GLTF_NONE || add_placement(scene, mesh, node, number)) &&
                         nrm_gltf_read_light(document, node, &map) &&
                         visit_all(scene, node, "children", &map, depth + 1);
    scene->parent = scene->places[number].parent;
    nrm_gltf_shelve(&document->shelf, GLTF_NODES, number);
    return visited;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static bool visit_all(walk *scene, const json_t *owner, const char *key, const affine *map,
                      size_t depth) {
    gltf_document *document = scene->contents.document;
    const json_t *list = nrm_gltf_member(document, owner, key, JSON_ARRAY);
    for (size_t i = 0; i < json_array_size(list) && sound(document); i++) {
        const size_t number = nrm_gltf_index(document, owner, key, json_array_get(list, i),
                                             list_of(&document->shelf, GLTF_NODES));
        (void)(number == GLTF_NONE || visit(scene, number, map, depth));
    }
    return sound(document);
}

/* A file without scenes is a library: its nodes that have no parent are shown. */
static void visit_roots(walk *scene) {
    gltf_document *document = scene->contents.document;
    const size_t count = scene->node_count;
    bool *is_child = allocate_in(document, count + 1, sizeof *is_child);
    for (size_t i = 0; is_child && i < count; i++) {
        const json_t *children =
            json_object_get(nrm_gltf_take(&document->shelf, GLTF_NODES, i), "children");
        for (size_t j = 0; j < json_array_size(children); j++) {
            const double child = json_number_value(json_array_get(children, j));
            is_child[child >= 0 && child < (double)count ? (size_t)child : count] = true;
        }
        nrm_gltf_shelve(&document->shelf, GLTF_NODES, i);
    }
    for (size_t i = 0; is_child && i < count && sound(document); i++) {
        (void)(is_child[i] || visit(scene, i, &IDENTITY_AFFINE, 1));
    }
}

static bool walk_scene(walk *scene) {
    gltf_document *document = scene->contents.document;
    const json_t *chosen = nrm_gltf_follow(document, document->shelf.root, "scene", "scenes");
    chosen = chosen ? chosen : json_array_get(json_object_get(document->shelf.root, "scenes"), 0);
    if (chosen) {
        (void)visit_all(scene, chosen, "nodes", &IDENTITY_AFFINE, 1);
    } else {
        visit_roots(scene);
    }
    const bool none_placed = scene->placements.count == 0;
    bool lines = false;
    for (size_t i = 0; i < scene->contents.mesh_count && sound(document); i++) {
        const gltf_mesh *mesh = &scene->contents.meshes[i];
        if (none_placed) {
            (void)add_placement(scene, i, NULL, i);
        } else if (!scene->placed[i]) {
            nrm_list_phrase(&document->in->source->extras, "meshes outside the scene");
        }
        lines |= scene->placed[i] && mesh->has_lines;
    }
    if (lines && sound(document)) {
        nrm_warn(document->in->call, "points and lines are left out, since they are no surface");
    }
    return sound(document);
}

static bool take_name(const walk *scene, const char *name) {
    return !json_object_get(scene->names, name) &&
           (json_object_set_new_nocheck(scene->names, name, json_null()) == 0 ||
            nrm_fail_memory(scene->contents.document->in->call));
}

/* Parts are told apart by their names, so where there are several, each needs one of its own. */
static const char *name_of(const walk *scene, const placement *place) {
    gltf_document *document = scene->contents.document;
    const char *name = place->name;
    const char *wanted = name ? name : place->first ? place->mesh->name : NULL;
    if (scene->placements.count == 1 || (wanted && take_name(scene, wanted))) {
        return name;
    }
    name = name ? name : place->has_node ? "node" : "mesh";
    const size_t size = strlen(name) + DECIMAL_SIZE;
    char *made = nrm_source_allocate(document->in, size);
    /* Its number may be in another's name, but no two parts try the same numbers. */
    const size_t step = scene->node_count + scene->contents.mesh_count;
    for (size_t number = place->number; made && sound(document); number += step) {
        (void)snprintf(made, size, "%s_%zu", name, number);
        if (take_name(scene, made)) {
            break;
        }
    }
    return made;
}

static void place_instances(const walk *scene, const placement *place) {
    gltf_document *document = scene->contents.document;
    const char *name = name_of(scene, place);
    const affine outer = place->has_node ? scene->places[place->number].map : IDENTITY_AFFINE;
    const array *runs = &document->in->source->runs;
    const size_t first_run = runs->count;
    const size_t first_face = document->in->source->indices.count / 3;
    for (uint32_t instance = 0; instance < place->count && sound(document); instance++) {
        pose given = at_rest;
        for (size_t i = 0; place->poses && i < POSE_PARTS; i++) {
            nrm_gltf_decode(place->poses[i], (gltf_selection){&instance, 1}, given.parts[i], 4);
        }
        const affine own = affine_of(&given);
        const affine map = compose_affine(&outer, &own);
        (void)(place->skin && !place->poses
                   ? nrm_gltf_place_skinned(&scene->contents, place->mesh, place->skin,
                                            scene->places, &map, name)
                   : nrm_gltf_place(&scene->contents, place->mesh, &map, name, document->in));
    }
    for (size_t i = first_run; place->has_node && i < runs->count; i++) {
        nrm_run *run = (nrm_run *)runs->items + i;
        run->parent = run->first_face >= first_face ? scene->places[place->number].parent : NULL;
    }
    nrm_progress(document->in->call, READING,
                 (double)document->in->source->indices.count / scene->totals.size.corners);
}

static void note_extras(const gltf_contents *contents) {
    static const char *const lists[] = {"skins", "animations", "cameras"};
    const json_t *root = contents->document->shelf.root;
    phrase_list *extras = &contents->document->in->source->extras;
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        if (json_array_size(json_object_get(root, lists[i]))) {
            nrm_list_phrase(extras, lists[i]);
        }
    }
    for (const gltf_mesh *mesh = contents->meshes; mesh < contents->meshes + contents->mesh_count;
         mesh++) {
        nrm_list_phrase_if(extras, mesh->morphs, "morph targets");
        nrm_list_phrase_if(extras, mesh->has_others, "further vertex attributes");
    }
    const json_t *used = json_object_get(root, "extensionsUsed");
    for (size_t i = 0; i < json_array_size(used); i++) {
        const char *name = json_string_value(json_array_get(used, i));
        nrm_list_phrase_if(extras, name && name[0] && !nrm_gltf_can_handle(name), name);
    }
}

/* Fills the arrays of the document's source with its scene, for nrm_finish_source. */
static bool read_scene(gltf_document *document) {
    reader *in = document->in;
    walk scene = {.node_count = count_of(&document->shelf, GLTF_NODES)};
    if (!nrm_gltf_find_meshes(document, &scene.contents)) {
        return false;
    }
    scene.places = allocate_in(document, scene.node_count, sizeof *scene.places);
    scene.names = json_object();
    scene.placed = allocate_in(document, scene.contents.mesh_count, sizeof *scene.placed);
    if (sound(document) && walk_scene(&scene) && nrm_gltf_read_materials(&scene.contents) &&
        nrm_gltf_check_unopened(&document->shelf) && nrm_gltf_make_room(in, &scene.totals)) {
        for (size_t i = 0; i < scene.placements.count; i++) {
            place_instances(&scene, (const placement *)scene.placements.items + i);
        }
        note_extras(&scene.contents);
    }
    free(scene.placements.items);
    json_decref(scene.names);
    return sound(document);
}

/* Version 1 is another format, which assimp reads. */
bool nrm_gltf_recognises(span bytes) {
    return bytes.begin[strspn(bytes.begin, " \t\r\n")] == '{' && strstr(bytes.begin, "\"asset\"") &&
           !nrm_assimp_recognises(bytes);
}

bool nrm_glb_recognises(span bytes) {
    return span_size(bytes) >= 8 && memcmp(bytes.begin, "glTF", 4) == 0 && !bytes.begin[7] &&
           !nrm_is_glb_1(bytes);
}

bool nrm_gltf_read(reader *in) {
    in->source->unit = 1;
    gltf_document document;
    const bool read = nrm_gltf_open(&document, in) && read_scene(&document);
    nrm_gltf_close(&document);
    return read;
}
