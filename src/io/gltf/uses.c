/* Keeping count of what names each accessor and view. */
#include "rewrite.h"

#include <math.h>

/* Where glTF names them. A '*' stands for each member of an array or an object. */
static const struct {
    gltf_list owner; /* GLTF_LISTS: the root */
    gltf_list named;
    const char *path;
} places[] = {
    {GLTF_MESHES, GLTF_ACCESSORS, "primitives/*/attributes/*"},
    {GLTF_MESHES, GLTF_ACCESSORS, "primitives/*/targets/*/*"},
    {GLTF_MESHES, GLTF_ACCESSORS, "primitives/*/indices"},
    {GLTF_MESHES, GLTF_VIEWS, "primitives/*/extensions/KHR_draco_mesh_compression/bufferView"},
    {GLTF_ANIMATIONS, GLTF_ACCESSORS, "samplers/*/input"},
    {GLTF_ANIMATIONS, GLTF_ACCESSORS, "samplers/*/output"},
    {GLTF_NODES, GLTF_ACCESSORS, "extensions/EXT_mesh_gpu_instancing/attributes/*"},
    {GLTF_ACCESSORS, GLTF_VIEWS, "bufferView"},
    {GLTF_ACCESSORS, GLTF_VIEWS, "sparse/*/bufferView"},
    {GLTF_LISTS, GLTF_ACCESSORS, "skins/*/inverseBindMatrices"},
    {GLTF_LISTS, GLTF_VIEWS, "images/*/bufferView"}};

typedef struct visitor {
    void (*visit)(struct visitor *, json_t *value);
    gltf_rewrite *rewrite;
    gltf_list named;
    bool changed; /* something that it has visited */
} visitor;

/* NOLINTNEXTLINE(misc-no-recursion): once for each step of the path */
static void follow_path(visitor *guest, json_t *from, const char *path) {
    const size_t size = strcspn(path, "/");
    const char *rest = path + size + (path[size] == '/');
    if (!from) {
        return;
    }
    if (!size) {
        guest->visit(guest, from);
    } else if (*path != '*') {
        follow_path(guest, json_object_getn(from, path, size), rest);
    } else {
        gltf_shelf *shelf = &guest->rewrite->document.shelf;
        for (size_t i = 0; i < json_array_size(from); i++) {
            const bool was_folded = nrm_gltf_folded_text(json_array_get(from, i));
            follow_path(guest, nrm_gltf_unfold(shelf, from, i), rest);
            nrm_gltf_fold(shelf, from, was_folded ? i : GLTF_NONE);
        }
        for (void *at = json_object_iter(from); at; at = json_object_iter_next(from, at)) {
            follow_path(guest, json_object_iter_value(at), rest);
        }
    }
}

static void visit_uses(visitor guest, gltf_list list, json_t *element) {
    for (size_t i = 0; i < COUNT_OF(places) && sound(&guest.rewrite->document); i++) {
        guest.named = places[i].named;
        follow_path(&guest, places[i].owner == list ? element : NULL, places[i].path);
    }
}

/* A number that names nothing would come to name something new. */
static void note_use(visitor *guest, json_t *use) {
    gltf_document *document = &guest->rewrite->document;
    const size_t number =
        nrm_gltf_index(document, use, NULL, use, list_of(&document->shelf, guest->named));
    if (number != GLTF_NONE) {
        guest->rewrite->old[guest->named].was_used[number] = true;
    }
}

static void add_to_uses(const visitor *guest, const json_t *use, int step) {
    const gltf_stock *old = &guest->rewrite->old[guest->named];
    const size_t number = (size_t)json_number_value(use);
    if (number < old->count) {
        old->uses[number] += (uint32_t)step;
    }
}

static void count_use(visitor *guest, json_t *use) {
    add_to_uses(guest, use, 1);
}

static void forget_use(visitor *guest, json_t *use) {
    add_to_uses(guest, use, -1);
}

void nrm_gltf_count_uses(gltf_rewrite *rewrite, gltf_list list, json_t *element) {
    visit_uses((visitor){count_use, .rewrite = rewrite}, list, element);
}

void nrm_gltf_forget_uses(gltf_rewrite *rewrite, gltf_list list, json_t *element) {
    visit_uses((visitor){forget_use, .rewrite = rewrite}, list, element);
}

static const char *const compressions[] = {"KHR_draco_mesh_compression", "EXT_meshopt_compression",
                                           "KHR_meshopt_compression"};

static void drop_from(visitor *guest, json_t *extensions) {
    for (size_t i = 0; i < COUNT_OF(compressions); i++) {
        if (json_object_del(extensions, compressions[i]) == 0) {
            nrm_list_phrase(&guest->rewrite->builder.losses, compressions[i]);
            guest->changed = true;
        }
    }
}

/* Returns whether there was any. */
static bool drop_compression(gltf_rewrite *rewrite, json_t *from, const char *path) {
    visitor guest = {drop_from, .rewrite = rewrite};
    follow_path(&guest, from, path);
    return guest.changed;
}

static void unlist_compression(json_t *root) {
    for (size_t i = 0; i < COUNT_OF(compressions); i++) {
        json_t *used = json_object_get(root, "extensionsUsed");
        if (json_array_remove(used, nrm_gltf_find_text(used, compressions[i])) == 0 &&
            !json_array_size(used)) {
            json_object_del(root, "extensionsUsed");
        }
    }
}

static void adopt_views(gltf_rewrite *rewrite) {
    static const char *const laid_out[] = {"buffer", "byteOffset", "byteLength"};
    gltf_document *document = &rewrite->document;
    double size = -(double)document->data_size; /* views may overlap, but each is written whole */
    for (size_t i = 0; i < rewrite->old[GLTF_VIEWS].count && sound(document); i++) {
        json_t *json = nrm_gltf_take(&document->shelf, GLTF_VIEWS, i);
        gltf_view view = {.bytes = nrm_gltf_view(document, json)};
        size += (double)span_size(view.bytes);
        (void)nrm_gltf_spend(document, GLTF_VIEWS, i, fmax(size, 0));
        size = fmin(size, 0);
        /* An element that stays open must stay as it is. */
        json_t *rest = json_copy(json);
        for (size_t j = 0; j < COUNT_OF(laid_out); j++) {
            json_object_del(rest, laid_out[j]);
        }
        (void)drop_compression(rewrite, rest, "extensions");
        view.rest = nrm_gltf_rest(&rewrite->builder, "", rest);
        (void)(rest ? append(document->in, &rewrite->builder.views, &view, sizeof view)
                    : nrm_fail_memory(document->in->call));
        json_decref(rest);
        nrm_gltf_shelve(&document->shelf, GLTF_VIEWS, i);
    }
}

static void survey(gltf_rewrite *rewrite, gltf_list list, size_t number) {
    gltf_document *document = &rewrite->document;
    json_t *element = nrm_gltf_take(&document->shelf, list, number);
    visit_uses((visitor){note_use, .rewrite = rewrite}, list, element);
    if (list == GLTF_MESHES && drop_compression(rewrite, element, "primitives/*/extensions")) {
        (void)nrm_gltf_change(&document->shelf, list, number);
    } else if (list == GLTF_ACCESSORS) {
        rewrite->views[number] = (uint32_t)nrm_gltf_size(document, element, "bufferView",
                                                         rewrite->old[GLTF_VIEWS].count);
        (void)append(document->in, &rewrite->builder.accessors, &(gltf_made){0}, sizeof(gltf_made));
    }
    nrm_gltf_count_uses(rewrite, list, element);
    nrm_gltf_shelve(&document->shelf, list, number);
}

void nrm_gltf_take_stock(gltf_rewrite *rewrite) {
    static const gltf_list owners[] = {GLTF_ACCESSORS, GLTF_MESHES, GLTF_NODES, GLTF_ANIMATIONS};
    gltf_document *document = &rewrite->document;
    json_t *root = document->shelf.root;
    for (gltf_list list = GLTF_ACCESSORS; list <= GLTF_VIEWS; list++) {
        gltf_stock *old = &rewrite->old[list];
        old->count = count_of(&document->shelf, list);
        old->was_used = allocate_in(document, old->count, sizeof *old->was_used);
        old->uses = allocate_in(document, old->count, sizeof *old->uses);
    }
    rewrite->views =
        allocate_in(document, rewrite->old[GLTF_ACCESSORS].count, sizeof *rewrite->views);
    rewrite->lineages =
        allocate_in(document, rewrite->old[GLTF_ACCESSORS].count, sizeof *rewrite->lineages);
    adopt_views(rewrite);
    for (size_t i = 0; i < COUNT_OF(owners); i++) {
        for (size_t j = 0; j < count_of(&document->shelf, owners[i]) && sound(document); j++) {
            survey(rewrite, owners[i], j);
        }
    }
    visit_uses((visitor){note_use, .rewrite = rewrite}, GLTF_LISTS, root);
    nrm_gltf_count_uses(rewrite, GLTF_LISTS, root);
    (void)drop_compression(rewrite, root, "buffers/*/extensions");
    unlist_compression(root);
}

static void renumber_use(visitor *guest, json_t *use) {
    const gltf_stock *old = &guest->rewrite->old[guest->named];
    const size_t number = (size_t)json_integer_value(use);
    if (number >= old->count) {
        json_integer_set(use, (json_int_t)old->numbers[number - old->count] - 1);
    }
}

void nrm_gltf_renumber(gltf_rewrite *rewrite) {
    gltf_shelf *shelf = &rewrite->document.shelf;
    const visitor guest = {renumber_use, .rewrite = rewrite};
    for (gltf_list list = 0; list < GLTF_LISTS; list++) {
        for (size_t i = 0; i < count_of(shelf, list) && sound(&rewrite->document); i++) {
            if (nrm_gltf_is_changed(shelf, list, i)) {
                visit_uses(guest, list, nrm_gltf_change(shelf, list, i));
                nrm_gltf_shelve(shelf, list, i);
            }
        }
    }
    visit_uses(guest, GLTF_LISTS, shelf->root);
    const gltf_stock *old = &rewrite->old[GLTF_VIEWS];
    gltf_made *made = rewrite->builder.accessors.items;
    for (size_t i = 0; i < rewrite->builder.accessors.count; i++) {
        for (size_t j = 0; j < view_count_of(&made[i]); j++) {
            made[i].views[j] = (uint32_t)old->numbers[made[i].views[j] - old->count] - 1;
        }
    }
}
