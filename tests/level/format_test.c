/* Stored levels: what they answer, and how they fail. */
#include "scenes.h"
#include "src/level/format.h"
#include "support/mesh.h"

#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(clang-diagnostic-reserved-identifier): the linker names these */
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
static size_t allocations, failing_allocation;

void *__wrap_malloc(size_t size) {
    return ++allocations == failing_allocation ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size) {
    return ++allocations == failing_allocation ? NULL : __real_calloc(count, size);
}
/* NOLINTEND(clang-diagnostic-reserved-identifier) */

enum { LEVEL_START = 32 };

typedef struct stored {
    scene faces; /* in the level's order */
    char *bytes;
    size_t size;
} stored;

static stored store_dungeon(size_t side, int threads) {
    double volume;
    const scene built = dungeon(side, 2, &volume);
    nrm_space *space = divided(built, threads);
    const nrm_level *level = nrm_level_of(space);
    io_call call = {.path = "scene"};
    uint32_t *homes = calloc(2 * built.count, sizeof *homes);
    uint32_t *groups = homes + built.count;
    cr_assert(nrm_find_homes(&call, space, (nrm_soup){built.corners, built.count}, homes));
    stored result = {0};
    for (uint32_t group = 0; group < level->cluster_count; group++) {
        for (size_t i = 0; i < built.count; i++) {
            if (homes[i] == group) {
                const nrm_vector *at = built.corners + 3 * i;
                groups[result.faces.count] = group;
                add_triangle(&result.faces, at[0], at[1], at[2]);
            }
        }
    }
    cr_assert(result.faces.count == built.count, "each wall faces some cluster");
    cr_assert(nrm_place_faces(&call, space, (nrm_soup){result.faces.corners, built.count}, groups));
    const uint32_t size = (uint32_t)nrm_store_level(level, NULL);
    const uint32_t glb[] = {0x46546C67, 2,    LEVEL_START + size, 4, 0x4E4F534A,
                            0x20207D7B, size, 0x004E4942};
    result.size = sizeof glb + size;
    result.bytes = memcpy(malloc(result.size), glb, sizeof glb);
    nrm_store_level(level, result.bytes + sizeof glb);
    free(homes);
    free(built.corners);
    nrm_free_space(space);
    return result;
}

static void release(stored level) {
    free(level.faces.corners);
    free(level.bytes);
}

Test(stored, has_the_same_bytes_on_any_number_of_threads) {
    const stored one = store_dungeon(32, 1);
    const stored many = store_dungeon(32, 5);
    cr_expect(one.size == many.size && memcmp(one.bytes, many.bytes, one.size) == 0);
    release(one);
    release(many);
}

Test(stored, lists_every_face_in_sight_and_allocates_nothing) {
    const stored file = store_dungeon(24, 1);
    const size_t total = file.faces.count;
    uint32_t *listed = calloc(total, sizeof *listed);
    const size_t before = allocations;
    nrm_level level;
    const char *fault = nrm_level_load(file.bytes, file.size, &level);
    uint64_t seed = 1;
    size_t drawn = 0;
    size_t missing = 0;
    for (size_t view = 0; view < 20 && !fault; view++) {
        const nrm_vector eye = random_air(&level, &seed);
        const double point[] = {eye.x, eye.y, eye.z};
        const size_t count = nrm_level_faces_from(&level, point, listed, total);
        missing += count != nrm_level_faces_from(&level, point, NULL, 0);
        drawn += count;
        for (size_t face = 0, next = 0; face < total; face++) {
            const nrm_vector *at = file.faces.corners + 3 * face;
            const nrm_vector centre = nrm_divide(nrm_add(at[0], nrm_add(at[1], at[2])), 3);
            const nrm_vector near = nrm_add_scaled(centre, nrm_sub(eye, centre), 1e-6);
            if (next < count && listed[next] == face) {
                next++;
            } else {
                missing += find_blocker(file.faces, eye, near) == total;
            }
        }
    }
    const size_t from_outside = nrm_level_faces_from(&level, (double[]){-9, 0, 0}, listed, 1);
    const size_t after = allocations;
    cr_expect(!fault && after == before && missing == 0 && from_outside == total);
    cr_expect(0 < drawn && drawn < 20 * total * 3 / 4, "%zu of %zu", drawn, 20 * total);
    free(listed);
    release(file);
}

Test(stored, is_refused_when_cut_short_misaligned_or_newer) {
    const stored file = store_dungeon(8, 1);
    nrm_level level;
    size_t accepted = 0;
    for (uint32_t size = 0; size < file.size; size++) {
        char *part = memcpy(malloc(size + !size), file.bytes, size);
        accepted += !nrm_level_load(part, size, &level) || level.leaf_count;
        if (size >= LEVEL_START) { /* and as if the container agreed */
            memcpy(part + 8, &size, sizeof size);
            memcpy(part + LEVEL_START - 8, &(uint32_t){size - LEVEL_START}, sizeof size);
            accepted += !nrm_level_load(part, size, &level);
        }
        free(part);
    }
    cr_expect(accepted == 0);
    char *moved = malloc(file.size + 4);
    cr_expect(strstr(nrm_level_load(memcpy(moved + 4, file.bytes, file.size), file.size, &level),
                     "aligned"));
    free(moved);
    file.bytes[LEVEL_START + offsetof(level_header, version)]++;
    cr_expect(strstr(nrm_level_load(file.bytes, file.size, &level), "version"));
    release(file);
}

Test(stored, refuses_each_index_that_leads_astray) {
    const stored file = store_dungeon(12, 1);
    nrm_level sound;
    cr_assert(!nrm_level_load(file.bytes, file.size, &sound));
    const uint32_t *const fields[] = {
        &sound.nodes[1].children[0],  &sound.leaves[0].cluster,
        &sound.leaves[0].sides.count, &sound.leaves[0].portals.first,
        &sound.sides[0].points.first, &sound.portals[0].polygon.points.count,
        &sound.portals[0].neighbour,  &sound.portals[0].opposite,
        &sound.groups[0].faces.count, &sound.groups[0].clusters.first,
        &sound.faces[0].first,        &sound.touched[0]};
    for (size_t i = 0; i < 2 * COUNT_OF(fields) + 1; i++) {
        uint32_t *field = (uint32_t *)fields[i / 2 % COUNT_OF(fields)];
        const uint32_t right = *field;
        *field = i == 2 * COUNT_OF(fields) ? 1 /* a cycle */ : i % 2 ? UINT32_MAX - 1 : 1 << 20;
        nrm_level level;
        cr_expect(nrm_level_load(file.bytes, file.size, &level), "case %zu", i);
        *field = right;
    }
    release(file);
}

Test(stored, the_compiler_survives_each_failed_allocation) {
    double volume;
    const scene built = dungeon(12, 1, &volume);
    nrm_space *space = NULL;
    size_t failures = 0;
    while (!space) {
        io_call call = {.path = "scene", .options.computing.threads = 1};
        failing_allocation = allocations + ++failures;
        space = nrm_divide_space(&call, (nrm_soup){built.corners, built.count}, true);
        failing_allocation = 0;
        cr_assert(call.status == (space ? NRM_IO_OK : NRM_IO_ERROR_MEMORY));
    }
    cr_expect(5 < failures && fabs(nrm_summary_of(space)->air_volume - volume) < 1e-6);
    nrm_free_space(space);
    free(built.corners);
}
