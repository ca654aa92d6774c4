/* Keeping data that an edit has replaced out of the file. */
#include "rewrite.h"

/* Where glTF names them. A '*' stands for each member of an array or an object. */
static const char *const accessor_places[] = {
    "meshes/*/primitives/*/attributes/*",
    "meshes/*/primitives/*/targets/*/*",
    "meshes/*/primitives/*/indices",
    "skins/*/inverseBindMatrices",
    "animations/*/samplers/*/input",
    "animations/*/samplers/*/output",
    "nodes/*/extensions/EXT_mesh_gpu_instancing/attributes/*",
    NULL};
static const char *const view_places[] = {
    "accessors/*/bufferView", "accessors/*/sparse/*/bufferView", "images/*/bufferView",
    "meshes/*/primitives/*/extensions/KHR_draco_mesh_compression/bufferView", NULL};

/* Appends to `found` the values at a place. */
/* NOLINTNEXTLINE(misc-no-recursion): once for each step of the place */
static void collect(gltf_builder *builder, json_t *from, const char *place, json_t *found) {
    const size_t size = strcspn(place, "/");
    const char *rest = place + size + (place[size] == '/');
    if (!from || !size) {
        if (from && json_array_append(found, from) != 0) {
            nrm_fail_memory(builder->call);
        }
    } else if (*place != '*') {
        collect(builder, json_object_getn(from, place, size), rest, found);
    } else {
        for (size_t i = 0; i < json_array_size(from); i++) {
            collect(builder, json_array_get(from, i), rest, found);
        }
        for (void *at = json_object_iter(from); at; at = json_object_iter_next(from, at)) {
            collect(builder, json_object_iter_value(at), rest, found);
        }
    }
}

static json_t *values_at(gltf_builder *builder, const char *const *places) {
    json_t *found = json_array();
    for (; *places; places++) {
        collect(builder, builder->root, *places, found);
    }
    return found;
}

/* For each of the first `count`, whether one of the places names it. */
static bool *find_used(gltf_builder *builder, const char *const *places, size_t count) {
    bool *used = nrm_gltf_allocate(builder, count, sizeof *used);
    json_t *numbers = values_at(builder, places);
    for (size_t i = 0; used && i < json_array_size(numbers); i++) {
        const double number = json_number_value(json_array_get(numbers, i));
        if (number >= 0 && number < (double)count) {
            used[(size_t)number] = true;
        }
    }
    json_decref(numbers);
    return used;
}

/* A number that names nothing would come to name something new. */
static void check_numbers(gltf_rewrite *rewrite, const char *const *places, const char *list) {
    json_t *numbers = values_at(&rewrite->builder, places);
    for (size_t i = 0; i < json_array_size(numbers); i++) {
        const json_t *number = json_array_get(numbers, i);
        (void)nrm_gltf_index(&rewrite->document, number, NULL, number,
                             json_object_get(rewrite->builder.root, list));
    }
    json_decref(numbers);
}

void nrm_gltf_note_uses(gltf_rewrite *rewrite) {
    check_numbers(rewrite, accessor_places, "accessors");
    check_numbers(rewrite, view_places, "bufferViews");
    rewrite->was_accessor_used =
        find_used(&rewrite->builder, accessor_places, rewrite->old_accessors);
    rewrite->was_view_used = find_used(&rewrite->builder, view_places, rewrite->old_views);
    rewrite->lineages =
        nrm_gltf_allocate(&rewrite->builder, rewrite->old_accessors, sizeof *rewrite->lineages);
}

void nrm_gltf_drop_compression(gltf_rewrite *rewrite) {
    static const char *const names[] = {"KHR_draco_mesh_compression", "EXT_meshopt_compression",
                                        "KHR_meshopt_compression"};
    static const char *const places[] = {"meshes/*/primitives/*/extensions",
                                         "bufferViews/*/extensions", "buffers/*/extensions", NULL};
    gltf_builder *builder = &rewrite->builder;
    json_t *used = json_object_get(builder->root, "extensionsUsed");
    json_t *owners = values_at(builder, places);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        for (size_t j = 0; j < json_array_size(owners); j++) {
            if (json_object_del(json_array_get(owners, j), names[i]) == 0) {
                nrm_list_phrase(&builder->losses, names[i]);
            }
        }
        if (json_array_remove(used, nrm_gltf_find_text(used, names[i])) == 0 &&
            !json_array_size(used)) {
            json_object_del(builder->root, "extensionsUsed");
            used = NULL;
        }
    }
    json_decref(owners);
}

/* The accessors, or the views. New ones follow the old. */
typedef struct member_list {
    const char *key;
    const char *const *places;
    size_t old_count;
    const bool *was_used;
    const gltf_lineage *lineages; /* of accessors */
    array *views;                 /* of views: a span for each */
} member_list;

/* Gives each new member its number, plus one: that of the member whose heir it is, or else the next
 * that is vacant or follows the old ones. Returns how many members there will be. */
static size_t choose_numbers(const member_list *list, bool *vacant, size_t added, size_t *numbers) {
    for (size_t place = 0; list->lineages && place < list->old_count; place++) {
        const size_t heir = list->lineages[place].heir;
        if (vacant[place] && heir && !numbers[heir - list->old_count]) {
            numbers[heir - list->old_count] = place + 1;
            vacant[place] = false;
        }
    }
    size_t place = 0;
    for (size_t i = 0; i < added; i++) {
        for (; !numbers[i]; place++) {
            if (place >= list->old_count || vacant[place]) {
                numbers[i] = place + 1;
                vacant[place < list->old_count ? place : list->old_count] = false;
            }
        }
    }
    return place > list->old_count ? place : list->old_count;
}

static void renumber_uses(gltf_builder *builder, const member_list *list, const size_t *numbers) {
    json_t *uses = values_at(builder, list->places);
    for (size_t i = 0; i < json_array_size(uses); i++) {
        json_t *use = json_array_get(uses, i);
        const size_t number = (size_t)json_integer_value(use);
        if (number >= list->old_count) {
            json_integer_set(use, (json_int_t)numbers[number - list->old_count] - 1);
        }
    }
    json_decref(uses);
}

static void fill_places(gltf_builder *builder, const member_list *list) {
    json_t *members = json_object_get(builder->root, list->key);
    const size_t added = json_array_size(members) - list->old_count;
    bool *vacant = find_used(builder, list->places, list->old_count);
    size_t *numbers = nrm_gltf_allocate(builder, added, sizeof *numbers);
    if (!building(builder)) {
        return;
    }
    for (size_t place = 0; place < list->old_count; place++) {
        vacant[place] = list->was_used[place] && !vacant[place];
    }
    const size_t count = choose_numbers(list, vacant, added, numbers);
    span *bytes = list->views ? list->views->items : NULL;
    for (size_t i = 0; i < added; i++) {
        json_array_set(members, numbers[i] - 1, json_array_get(members, list->old_count + i));
        if (bytes) {
            bytes[numbers[i] - 1] = bytes[list->old_count + i];
        }
    }
    for (size_t place = 0; bytes && place < list->old_count; place++) {
        if (vacant[place]) { /* a view cannot be empty */
            bytes[place] = (span){"", &""[1]};
            json_object_clear(json_array_get(members, place));
        }
    }
    while (json_array_size(members) > count) {
        json_array_remove(members, json_array_size(members) - 1);
    }
    if (list->views) {
        list->views->count = count;
    }
    renumber_uses(builder, list, numbers);
}

static void give_own_view(gltf_rewrite *rewrite, json_t *json) {
    gltf_builder *builder = &rewrite->builder;
    const json_t *view = nrm_gltf_follow(&rewrite->document, json, "bufferView", "bufferViews");
    const gltf_accessor old = {.dense = nrm_gltf_accessor_of(&rewrite->document, json).dense};
    const size_t count = old.dense.count;
    const size_t size = element_size(&old.dense);
    const bool strided = json_object_get(view, "byteStride");
    const size_t stride = strided ? padded_to_four(size) : size;
    if (!count || !nrm_gltf_spend(&rewrite->document, json, (double)count)) {
        return;
    }
    void *copy = old.dense.stride == size && stride == size
                     ? NULL
                     : nrm_gltf_allocate(builder, count, stride);
    if (copy) {
        nrm_gltf_copy(&old, (gltf_selection){NULL, count}, copy, stride);
    }
    const gltf_target target = (gltf_target)nrm_gltf_size(&rewrite->document, view, "target", 0);
    nrm_gltf_set_index(builder, json, "bufferView",
                       nrm_gltf_add_view(builder, copy ? copy : old.dense.bytes, count * stride,
                                         strided ? stride : 0, target));
    json_object_del(json, "byteOffset");
}

/* Accessors that stay in use leave the views that they shared with replaced ones. */
static void vacate_views(gltf_rewrite *rewrite) {
    gltf_builder *builder = &rewrite->builder;
    const json_t *accessors = json_object_get(builder->root, "accessors");
    const bool *used = find_used(builder, accessor_places, rewrite->old_accessors);
    bool *stale = nrm_gltf_allocate(builder, rewrite->old_views + 1, sizeof *stale);
    for (int moving = 0; moving < 2; moving++) {
        for (size_t i = 0; i < rewrite->old_accessors && building(builder); i++) {
            json_t *json = json_array_get(accessors, i);
            const size_t view =
                nrm_gltf_size(&rewrite->document, json, "bufferView", rewrite->old_views);
            const bool replaced = rewrite->was_accessor_used[i] && !used[i];
            stale[view] |= replaced && view < rewrite->old_views;
            if (moving && stale[view] && !replaced) {
                give_own_view(rewrite, json);
            }
        }
    }
}

void nrm_gltf_prune(gltf_rewrite *rewrite) {
    gltf_builder *builder = &rewrite->builder;
    vacate_views(rewrite);
    fill_places(builder, &(member_list){"accessors", accessor_places, rewrite->old_accessors,
                                        rewrite->was_accessor_used, .lineages = rewrite->lineages});
    fill_places(builder, &(member_list){"bufferViews", view_places, rewrite->old_views,
                                        rewrite->was_view_used, .views = &builder->views});
}
