/* Putting a new accessor where an old one was. Meshes that shared the old one, as those do that
 * differ only in their materials, share the new one if it comes out the same. */
#include "rewrite.h"

static size_t view_count_of(const json_t *accessor) {
    return json_object_get(accessor, "sparse") ? 2 : 1;
}

/* Those of a new accessor follow each other. */
static const span *views_of(const gltf_builder *builder, const json_t *accessor) {
    const json_t *indices = json_object_get(json_object_get(accessor, "sparse"), "indices");
    return (const span *)builder->views.items +
           json_integer_value(json_object_get(indices ? indices : accessor, "bufferView"));
}

static bool are_twins(const gltf_builder *builder, const json_t *a, const json_t *b) {
    static const char *const keys[] = {"count", "componentType", "type",   "normalized",
                                       "min",   "name",          "extras", "extensions"};
    bool same = view_count_of(a) == view_count_of(b);
    for (size_t i = 0; same && i < COUNT_OF(keys); i++) {
        same = same_member(a, b, keys[i]);
    }
    for (size_t i = 0; same && i < view_count_of(a); i++) {
        const span x = views_of(builder, a)[i];
        const span y = views_of(builder, b)[i];
        same = span_size(x) == span_size(y) && memcmp(x.begin, y.begin, span_size(x)) == 0;
    }
    return same;
}

/* Takes the last accessor back if one of the last few from the same origin is its twin. */
static size_t share(gltf_rewrite *rewrite, size_t accessor, gltf_lineage *origin) {
    enum { MOST_TRIED = 16 };
    gltf_builder *builder = &rewrite->builder;
    json_t *accessors = json_object_get(builder->root, "accessors");
    const json_t *own = json_array_get(accessors, accessor);
    const size_t *earlier = rewrite->earlier.items;
    for (size_t other = origin->latest, tried = 0; other && tried < MOST_TRIED; tried++) {
        if (are_twins(builder, own, json_array_get(accessors, other))) {
            for (size_t i = view_count_of(own); i--;) {
                json_array_remove(json_object_get(builder->root, "bufferViews"),
                                  --builder->views.count);
            }
            json_array_remove(accessors, accessor);
            return other;
        }
        other = earlier[other - rewrite->old_accessors];
    }
    (void)append(rewrite->document.in, &rewrite->earlier, &origin->latest, sizeof(size_t));
    origin->latest = accessor;
    return accessor;
}

static gltf_lineage *lineage_of(gltf_rewrite *rewrite, const json_t *owner, const char *key) {
    const double number = nrm_gltf_value_of(json_object_get(owner, key));
    return number >= 0 && number < (double)rewrite->old_accessors
               ? &rewrite->lineages[(size_t)number]
               : NULL;
}

void nrm_gltf_replace(gltf_rewrite *rewrite, json_t *owner, const char *key, size_t accessor) {
    static const char *const kept[] = {"name", "extras", "extensions"};
    const json_t *accessors = json_object_get(rewrite->builder.root, "accessors");
    const json_t *old = nrm_gltf_follow(&rewrite->document, owner, key, "accessors");
    for (size_t i = 0; i < COUNT_OF(kept); i++) {
        if (json_object_get(old, kept[i])) {
            nrm_gltf_set(&rewrite->builder, json_array_get(accessors, accessor), kept[i],
                         json_incref(json_object_get(old, kept[i])));
        }
    }
    if (!building(&rewrite->builder)) {
        return;
    }
    /* Normals and tangents that replace nothing come of the positions. */
    gltf_lineage *origin = lineage_of(rewrite, owner, old ? key : "POSITION");
    accessor = share(rewrite, accessor, origin ? origin : &(gltf_lineage){0});
    if (old && origin && !origin->heir) {
        origin->heir = accessor;
    }
    nrm_gltf_set_index(&rewrite->builder, owner, key, accessor);
}
