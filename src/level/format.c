/* Storing a level, and loading one that nobody vouches for. */
#include "format.h"

#include <string.h>

size_t nrm_store_level(const nrm_level *level, char *bytes) {
    level_header header = {.signature = LEVEL_SIGNATURE, .version = NRM_LEVEL_VERSION};
    memcpy(header.low, level->low, sizeof header.low);
    memcpy(header.high, level->high, sizeof header.high);
    size_t end = sizeof header;
    uint32_t *count = header.counts;
#define STORE(array, size, elements)                                                               \
    *count++ = (uint32_t)(elements);                                                               \
    if (bytes && (elements)) {                                                                     \
        memset(bytes + end, 0, padded_to_8((size) * (elements)));                                  \
        memcpy(bytes + end, level->array, (size) * (elements));                                    \
    }                                                                                              \
    end += padded_to_8((size) * (elements));
    LEVEL_ARRAYS(STORE, level)
    if (bytes) {
        memcpy(bytes, &header, sizeof header);
    }
    return end;
}

static bool fits(nrm_level_span span, size_t count) {
    return (size_t)span.first + span.count <= count;
}

/* Children follow their parent, so every descent ends. */
static bool tree_is_sound(const nrm_level *level) {
    bool sound = true;
    for (size_t i = 0; i < 2 * level->node_count; i++) {
        const uint32_t child = level->nodes[i / 2].children[i % 2];
        sound &= child & NRM_LEVEL_LEAF
                     ? child == NRM_LEVEL_OUTSIDE || (child & ~NRM_LEVEL_LEAF) < level->leaf_count
                     : child > i / 2 && child < level->node_count;
    }
    return sound;
}

static bool leaves_are_sound(const nrm_level *level) {
    bool sound = true;
    for (size_t i = 0; i < level->leaf_count; i++) {
        const nrm_level_leaf *leaf = &level->leaves[i];
        sound &= leaf->cluster < level->cluster_count && fits(leaf->sides, level->side_count) &&
                 fits(leaf->portals, level->portal_count);
    }
    for (size_t i = 0; i < level->side_count; i++) {
        sound &= fits(level->sides[i].points, level->point_count);
    }
    for (size_t i = 0; i < level->portal_count; i++) {
        const nrm_level_portal *portal = &level->portals[i];
        sound &= fits(portal->polygon.points, level->point_count) &&
                 portal->neighbour < level->leaf_count && portal->opposite < level->portal_count &&
                 level->portals[portal->opposite].opposite == i;
    }
    return sound;
}

/* The groups hold each face once, in order, and no list is longer than there are clusters. */
static bool faces_are_sound(const nrm_level *level) {
    bool sound = true;
    size_t next_face = 0;
    for (size_t i = 0; i < level->group_count; i++) {
        const nrm_level_group *group = &level->groups[i];
        sound &= group->faces.first == next_face && fits(group->clusters, level->touched_count) &&
                 group->clusters.count <= level->cluster_count;
        next_face += group->faces.count;
    }
    for (size_t i = 0; i < level->face_count; i++) {
        sound &= fits(level->faces[i], level->touched_count) &&
                 level->faces[i].count <= level->cluster_count;
    }
    for (size_t i = 0; i < level->touched_count; i++) {
        sound &= level->touched[i] < level->cluster_count;
    }
    return sound && next_face == level->face_count;
}

static const char *view_arrays(const char *bytes, size_t size, nrm_level *level) {
    level_header header;
    if (size < sizeof header || memcmp(bytes, LEVEL_SIGNATURE, sizeof header.signature) != 0) {
        return "the file holds no compiled level, or another program has saved it since";
    }
    memcpy(&header, bytes, sizeof header);
    if (header.version != NRM_LEVEL_VERSION) {
        return "the level's format version is not one that this library reads";
    }
    if ((uintptr_t)bytes % 8 != 0) {
        return "the level's data is not aligned to 8 bytes";
    }
    memcpy(level->low, header.low, sizeof header.low);
    memcpy(level->high, header.high, sizeof header.high);
    size_t end = sizeof header;
    const uint32_t *count = header.counts;
#define VIEW(array, element_size, elements)                                                        \
    (elements) = *count++;                                                                         \
    level->array = end <= size ? (const void *)(bytes + end) : NULL;                               \
    end += padded_to_8((element_size) * (elements));
    LEVEL_ARRAYS(VIEW, level)
    if (end > size) {
        return "the level's counts exceed its data";
    }
    return tree_is_sound(level) && leaves_are_sound(level) && faces_are_sound(level)
               ? NULL
               : "the level's data is damaged";
}

/* Reading the file's JSON would take allocations, so the level lies where none is needed. */
static const char *find_level(const char *bytes, size_t size, nrm_level *level) {
    struct {
        char magic[4];
        uint32_t version, size, json_size, json_type;
    } file;
    struct {
        uint32_t size;
        char type[4];
    } chunk;
    if (!bytes || size < sizeof file || memcmp(bytes, "glTF", sizeof file.magic) != 0) {
        return "the file is not a GLB file";
    }
    memcpy(&file, bytes, sizeof file);
    if (file.size > size) {
        return "the file is cut short";
    }
    const size_t start = sizeof file + file.json_size + sizeof chunk;
    if (start > file.size) {
        return view_arrays(bytes, 0, level);
    }
    memcpy(&chunk, bytes + start - sizeof chunk, sizeof chunk);
    return chunk.size > file.size - start ? "the file is cut short"
                                          : view_arrays(bytes + start, chunk.size, level);
}

const char *nrm_level_load(const void *bytes, size_t size, nrm_level *level) {
    if (!level) {
        return "the level is NULL";
    }
    *level = (nrm_level){0};
    const char *fault = find_level(bytes, size, level);
    if (fault) {
        *level = (nrm_level){0};
    }
    return fault;
}
