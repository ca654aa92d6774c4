/* Keeping data that an edit has replaced out of the file. */
#include "rewrite.h"

static bool is_vacant(const gltf_stock *old, size_t number) {
    return old->was_used[number] && !old->uses[number];
}

/* Gives each new accessor or view its number: that of the one whose heir it is, or else the next
 * that is vacant or follows the old ones. Returns how many there will be. */
static size_t choose_numbers(gltf_stock *old, size_t added, const gltf_lineage *lineages) {
    for (size_t place = 0; lineages && place < old->count; place++) {
        const size_t heir = lineages[place].heir;
        if (is_vacant(old, place) && heir && !old->numbers[heir - old->count]) {
            old->numbers[heir - old->count] = place + 1;
            old->uses[place]++;
        }
    }
    size_t place = 0;
    for (size_t i = 0; i < added; i++) {
        for (; !old->numbers[i]; place++) {
            if (place >= old->count) {
                old->numbers[i] = place + 1;
            } else if (is_vacant(old, place)) {
                old->numbers[i] = place + 1;
                old->uses[place]++;
            }
        }
    }
    return place > old->count ? place : old->count;
}

static void fill_places(gltf_rewrite *rewrite, gltf_list list, array *members, size_t size) {
    gltf_stock *old = &rewrite->old[list];
    const size_t added = members->count - old->count;
    old->numbers = nrm_gltf_allocate(&rewrite->builder, added, sizeof *old->numbers);
    if (!old->numbers) {
        return;
    }
    members->count = choose_numbers(old, added, list == GLTF_ACCESSORS ? rewrite->lineages : NULL);
    char *items = members->items;
    for (size_t i = 0; i < added; i++) {
        memmove(items + (old->numbers[i] - 1) * size, items + (old->count + i) * size, size);
    }
}

static void give_own_view(gltf_rewrite *rewrite, size_t number) {
    gltf_builder *builder = &rewrite->builder;
    gltf_document *document = &rewrite->document;
    const gltf_accessor *found = nrm_gltf_accessor_at(document, number);
    const size_t count = found ? found->dense.count : 0;
    if (!count || !nrm_gltf_spend(document, GLTF_ACCESSORS, number, (double)count)) {
        return;
    }
    const json_t *view = nrm_gltf_take(&document->shelf, GLTF_VIEWS, rewrite->views[number]);
    const bool strided = json_object_get(view, "byteStride");
    const gltf_target target = (gltf_target)nrm_gltf_size(document, view, "target", 0);
    nrm_gltf_shelve(&document->shelf, GLTF_VIEWS, rewrite->views[number]);
    const gltf_accessor old = {.dense = found->dense};
    const size_t size = element_size(&old.dense);
    const size_t stride = strided ? padded_to_four(size) : size;
    void *copy = old.dense.stride == size && stride == size
                     ? NULL
                     : nrm_gltf_allocate(builder, count, stride);
    if (copy) {
        nrm_gltf_copy(&old, (gltf_selection){NULL, count}, copy, stride);
    }
    json_t *json = nrm_gltf_change(&document->shelf, GLTF_ACCESSORS, number);
    nrm_gltf_set_index(builder, json, "bufferView",
                       nrm_gltf_add_view(builder, copy ? copy : old.dense.bytes, count * stride,
                                         strided ? stride : 0, target));
    json_object_del(json, "byteOffset");
    nrm_gltf_shelve(&document->shelf, GLTF_ACCESSORS, number);
    rewrite->old[GLTF_VIEWS].uses[rewrite->views[number]]--;
}

/* Accessors that stay in use leave the views that they shared with replaced ones. */
static void vacate_views(gltf_rewrite *rewrite) {
    gltf_builder *builder = &rewrite->builder;
    const gltf_stock *old = &rewrite->old[GLTF_ACCESSORS];
    const size_t none = rewrite->old[GLTF_VIEWS].count;
    bool *stale = nrm_gltf_allocate(builder, none + 1, sizeof *stale);
    for (size_t i = 0; i < old->count && building(builder); i++) {
        stale[rewrite->views[i]] |= is_vacant(old, i) && rewrite->views[i] != none;
    }
    for (size_t i = 0; i < old->count && building(builder); i++) {
        if (stale[rewrite->views[i]] && !is_vacant(old, i)) {
            give_own_view(rewrite, i);
        }
    }
}

void nrm_gltf_prune(gltf_rewrite *rewrite) {
    gltf_builder *builder = &rewrite->builder;
    gltf_shelf *shelf = &rewrite->document.shelf;
    vacate_views(rewrite);
    fill_places(rewrite, GLTF_ACCESSORS, &builder->accessors, sizeof(gltf_made));
    const gltf_made *made = builder->accessors.items;
    for (size_t i = 0; i < rewrite->old[GLTF_ACCESSORS].count && building(builder); i++) {
        if (made[i].component) {
            nrm_gltf_forget_uses(rewrite, GLTF_ACCESSORS, nrm_gltf_take(shelf, GLTF_ACCESSORS, i));
            nrm_gltf_shelve(shelf, GLTF_ACCESSORS, i);
        }
    }
    fill_places(rewrite, GLTF_VIEWS, &builder->views, sizeof(gltf_view));
    gltf_view *views = builder->views.items;
    for (size_t i = 0; i < rewrite->old[GLTF_VIEWS].count && building(builder); i++) {
        if (is_vacant(&rewrite->old[GLTF_VIEWS], i)) {
            views[i] = (gltf_view){{"", &""[1]}, ""}; /* a view cannot be empty */
        }
    }
    if (building(builder)) {
        nrm_gltf_renumber(rewrite);
    }
}
