/* Where charts run under solids and walls. Filtering blends each texel with its neighbours, so it
 * would carry darkness out of a solid, and light through a wall that is thinner than two texels. */
#include "stage.h"

/* How many of the next rays find open air: neither the back of a face, nor the side of a crack. */
static size_t count_open(const stage *set, spiral *fan, size_t count) {
    ray rays[PACKET];
    ray_hit hits[PACKET];
    nrm_next_rays(fan, rays, count);
    nrm_trace(set, rays, count, hits);
    size_t open = 0;
    for (size_t i = 0; i < count; i++) {
        open += hits[i].triangle == NRM_NO_INDEX ||
                (hits[i].front && hits[i].distance > 0.25 * set->texel);
    }
    return open;
}

/* A few rays settle it for most. */
static void find_if_buried(const stage *set, void *context, size_t number) {
    enum { GLANCE = 4, ENOUGH = 2 };
    (void)context;
    lumel *own = &set->lumels[number];
    spiral fan = nrm_begin_spiral(own->position, piece_at(set->job, own->piece)->normal, PACKET, 0);
    size_t open = count_open(set, &fan, GLANCE);
    if (open < ENOUGH) {
        open += count_open(set, &fan, PACKET - GLANCE);
    }
    own->state = open < ENOUGH ? BURIED : IN_AIR;
}

/* It moves towards a neighbour in the air, until it is out of the solid. */
static void dig_out(const stage *set, lumel *own) {
    static const uint8_t nearest_first[NEIGHBOURS] = {1, 3, 4, 6, 0, 2, 5, 7};
    for (size_t i = 0; own->state == BURIED && i < NEIGHBOURS; i++) {
        const lumel *other = lumel_of(set, neighbour_texel(own, nearest_first[i]));
        if (other && other->state == IN_AIR) {
            const ray back = ray_between(other->position, own->position);
            ray_hit hit;
            nrm_trace(set, &back, 1, &hit);
            const double free_run = hit.triangle == NRM_NO_INDEX ? back.end : hit.distance;
            own->position = nrm_add_scaled(back.origin, back.direction, 0.8 * free_run);
            own->state = MOVED;
        }
    }
}

/* What hides each neighbour's owner from a lumel. A chart that bends is no wall to itself. */
static void look_around(const stage *set, const lumel *own, ray rays[NEIGHBOURS],
                        ray_hit hits[NEIGHBOURS]) {
    for (size_t i = 0; i < NEIGHBOURS; i++) {
        const uint32_t other = set->owners[neighbour_texel(own, i)];
        rays[i] = ray_between(own->position, set->lumels[other].position);
    }
    nrm_trace(set, rays, NEIGHBOURS, hits);
    for (size_t i = 0; i < NEIGHBOURS; i++) {
        if (hits[i].triangle != NRM_NO_INDEX &&
            piece_at(set->job, hits[i].triangle)->chart == piece_at(set->job, own->piece)->chart) {
            hits[i].triangle = NRM_NO_INDEX;
        }
    }
}

static void find_barred(const stage *set, void *context, size_t number) {
    (void)context;
    lumel *own = &set->lumels[number];
    ray rays[NEIGHBOURS];
    ray_hit hits[NEIGHBOURS];
    look_around(set, own, rays, hits);
    for (size_t i = 0; i < NEIGHBOURS; i++) {
        own->barred |= (uint8_t)((hits[i].triangle != NRM_NO_INDEX) << i);
    }
}

bool nrm_find_walls(const stage *set) {
    if (!nrm_for_lumels(set, "Finding buried texels", find_if_buried, NULL)) {
        return false;
    }
    for (size_t i = 0; i < set->count; i++) {
        dig_out(set, &set->lumels[i]);
    }
    return nrm_for_lumels(set, "Finding thin walls", find_barred, NULL);
}

static bool note_obstacles(const stage *set, const lumel *own, array *list) {
    ray rays[NEIGHBOURS];
    ray_hit hits[NEIGHBOURS];
    look_around(set, own, rays, hits);
    const piece *ground = piece_at(set->job, own->piece);
    bool noted = true;
    for (size_t i = 0; noted && i < NEIGHBOURS; i++) {
        if (hits[i].triangle == NRM_NO_INDEX || !hits[i].front) {
            continue;
        }
        const piece *wall = piece_at(set->job, hits[i].triangle);
        if (set->lumels[set->owners[neighbour_texel(own, i)]].state != BURIED &&
            fabs(nrm_dot(wall->normal, ground->normal)) < 0.99) {
            const obstacle found = {ground->chart, point_on(set->job, wall, hits[i].weights),
                                    wall->normal};
            noted = push(set->job, list, &found, sizeof found);
        }
    }
    return noted;
}

bool nrm_cut_at_walls(const stage *set) {
    array seers = {0};
    array obstacles = {0};
    bool done = true;
    for (uint32_t i = 0; done && i < set->count; i++) {
        const lumel *own = &set->lumels[i];
        if (own->barred && own->state == IN_AIR) {
            const ranked seer = {{piece_at(set->job, own->piece)->chart, 0}, i};
            done = push(set->job, &seers, &seer, sizeof seer);
        }
    }
    nrm_sort_ranked(seers.items, seers.count);
    for (size_t i = 0; done && i < seers.count; i++) {
        done = note_obstacles(set, &set->lumels[((ranked *)seers.items)[i].number], &obstacles);
    }
    done = done && nrm_cut_charts(set->job, obstacles.items, obstacles.count);
    free(seers.items);
    free(obstacles.items);
    return done;
}

void nrm_spread_values(const stage *set, const color *values, color *texels) {
    for (size_t texel = 0; texel < set->job->texel_count; texel++) {
        if (set->owners[texel] != NRM_NO_INDEX) {
            texels[texel] = values[set->owners[texel]];
        }
    }
    for (size_t number = 0; number < set->count; number++) {
        const lumel *own = &set->lumels[number];
        for (size_t i = 0; own->barred >> i && own->state == IN_AIR; i++) {
            if (own->barred >> i & 1) {
                color *beyond = &texels[neighbour_texel(own, i)];
                *beyond =
                    (color){fminf(beyond->r, values[number].r), fminf(beyond->g, values[number].g),
                            fminf(beyond->b, values[number].b)};
            }
        }
    }
}
