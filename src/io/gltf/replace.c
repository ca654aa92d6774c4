/* Putting a new accessor where an old one was. Meshes that shared the old one, as those do that
 * differ only in their materials, share the new one if it comes out the same. */
#include "rewrite.h"

static bool are_twins(const gltf_builder *builder, const gltf_made *a, const gltf_made *b) {
    const gltf_view *views = builder->views.items;
    bool same = a->count == b->count && a->sparse_count == b->sparse_count &&
                a->component == b->component && a->rows == b->rows && a->columns == b->columns &&
                a->normalized == b->normalized && strcmp(a->rest, b->rest) == 0;
    for (size_t i = 0; same && i < view_count_of(a); i++) {
        const span x = views[a->views[i]].bytes;
        const span y = views[b->views[i]].bytes;
        same = span_size(x) == span_size(y) && memcmp(x.begin, y.begin, span_size(x)) == 0;
    }
    return same;
}

/* Takes the last accessor back if one of the last few from the same origin is its twin. */
static size_t share(gltf_rewrite *rewrite, size_t accessor, gltf_lineage *origin) {
    enum { MOST_TRIED = 16 };
    gltf_builder *builder = &rewrite->builder;
    const gltf_made *made = builder->accessors.items;
    const uint32_t *earlier = rewrite->earlier.items;
    for (size_t other = origin->latest, tried = 0; other && tried < MOST_TRIED; tried++) {
        if (are_twins(builder, &made[accessor], &made[other])) {
            builder->views.count -= view_count_of(&made[accessor]);
            builder->accessors.count--;
            return other;
        }
        other = earlier[other - rewrite->old[GLTF_ACCESSORS].count];
    }
    (void)append(rewrite->document.in, &rewrite->earlier, &origin->latest, sizeof origin->latest);
    origin->latest = (uint32_t)accessor;
    return accessor;
}

static gltf_lineage *lineage_of(gltf_rewrite *rewrite, size_t number) {
    return number < rewrite->old[GLTF_ACCESSORS].count ? &rewrite->lineages[number] : NULL;
}

static void inherit(gltf_rewrite *rewrite, gltf_made *heir, size_t old) {
    static const char *const keys[] = {"name", "extras", "extensions"};
    const json_t *json = nrm_gltf_take(&rewrite->document.shelf, GLTF_ACCESSORS, old);
    json_t *kept = json_object();
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (json_object_get(json, keys[i])) {
            nrm_gltf_set(&rewrite->builder, kept, keys[i],
                         json_incref(json_object_get(json, keys[i])));
        }
    }
    if (json_object_size(kept)) {
        heir->rest = nrm_gltf_rest(&rewrite->builder, heir->rest, kept);
    }
    json_decref(kept);
    nrm_gltf_shelve(&rewrite->document.shelf, GLTF_ACCESSORS, old);
}

size_t nrm_gltf_succeed(gltf_rewrite *rewrite, size_t old, size_t positions, size_t accessor) {
    if (!building(&rewrite->builder)) {
        return old;
    }
    gltf_lineage *own = lineage_of(rewrite, old);
    if (own) {
        inherit(rewrite, (gltf_made *)rewrite->builder.accessors.items + accessor, old);
    }
    /* Normals and tangents that replace nothing come of the positions. */
    gltf_lineage *origin = own ? own : lineage_of(rewrite, positions);
    accessor = share(rewrite, accessor, origin ? origin : &(gltf_lineage){0});
    if (own && !own->heir) {
        own->heir = (uint32_t)accessor;
    }
    return accessor;
}

void nrm_gltf_replace(gltf_rewrite *rewrite, json_t *owner, const char *key, size_t accessor) {
    nrm_gltf_set_index(&rewrite->builder, owner, key,
                       nrm_gltf_succeed(rewrite, accessor_named(owner, key),
                                        accessor_named(owner, "POSITION"), accessor));
}
