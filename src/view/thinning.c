/* Poisson-disk elimination: a site goes if one that has stayed is within the spacing. */
#include "thinning.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The apex of a faceted cone has any number of sites, and they would hide each other. */
enum { MOST_COMPANIONS = 8 };

/* Discs that are thrown until no more fit number about this many for each square of the spacing. */
static const double packing = 0.7;

/* Sites that have stayed, chained by cells two spacings wide. Links count from 1. */
typedef struct grid {
    const site *sites;
    uint32_t *heads, *next;
    size_t mask;
    float spacing;
} grid;

static size_t bucket_of(const grid *cells, const float position[3], const float shift[3]) {
    uint64_t hash = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        const float place = (position[axis] + shift[axis] + 16) / (2 * cells->spacing);
        hash = (hash + (uint64_t)(int64_t)place) * 0x9e3779b97f4a7c15U;
    }
    return (hash >> 32) & cells->mask;
}

static float squared_distance(const site *a, const site *b) {
    float sum = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        sum += (a->position[axis] - b->position[axis]) * (a->position[axis] - b->position[axis]);
    }
    return sum;
}

static bool is_crowded_by(const grid *cells, const site *candidate, uint32_t link) {
    const float squared = squared_distance(candidate, &cells->sites[link - 1]);
    return squared > 0 && squared < cells->spacing * cells->spacing;
}

/* Returns the link of a site that crowds the candidate out, or 0. */
static uint32_t find_rival(const grid *cells, const site *candidate) {
    for (unsigned corner = 0; corner < 8; corner++) {
        const float reach = cells->spacing;
        const float shift[3] = {corner & 1 ? reach : -reach, corner & 2 ? reach : -reach,
                                corner & 4 ? reach : -reach};
        size_t companions = 0;
        for (uint32_t link = cells->heads[bucket_of(cells, candidate->position, shift)]; link;
             link = cells->next[link - 1]) {
            companions += squared_distance(candidate, &cells->sites[link - 1]) == 0;
            if (is_crowded_by(cells, candidate, link) || companions == MOST_COMPANIONS) {
                return link;
            }
        }
    }
    return 0;
}

/* Stops, and returns more than `room`, if more than that many would stay. */
static size_t eliminate(grid *cells, const site *sites, size_t count, site *kept, size_t room) {
    memset(cells->heads, 0, (cells->mask + 1) * sizeof *cells->heads);
    cells->sites = kept;
    uint32_t kept_count = 0;
    uint32_t rival = 0; /* of the last site, which in most meshes is next to this one */
    for (size_t i = 0; i < count && kept_count <= room; i++) {
        if (!rival || !is_crowded_by(cells, &sites[i], rival)) {
            rival = find_rival(cells, &sites[i]);
        }
        if (!rival) {
            uint32_t *head = &cells->heads[bucket_of(cells, sites[i].position, (float[3]){0})];
            kept[kept_count] = sites[i];
            cells->next[kept_count] = *head;
            *head = ++kept_count;
        }
    }
    return kept_count;
}

size_t nrm_thin(io_call *call, site *sites, size_t count, size_t most, double area) {
    if (count <= most) {
        return count;
    }
    grid cells = {.mask = 15, .spacing = (float)fmin(sqrt(packing * area / (double)most), 4)};
    cells.spacing = fmaxf(cells.spacing, 1e-4F);
    while (cells.mask < 4 * most) {
        cells.mask = 2 * cells.mask + 1;
    }
    cells.heads = calloc(cells.mask + 1, sizeof *cells.heads);
    cells.next = calloc(most + 1, sizeof *cells.next);
    site *kept = calloc(most + 1, sizeof *kept);
    size_t kept_count = 0;
    if (cells.heads && cells.next && kept) {
        /* No two points of the cube are 4 apart, so only companions can be too many then. */
        while ((kept_count = eliminate(&cells, sites, count, kept, most)) > most &&
               cells.spacing < 4) {
            cells.spacing *= 1.15F;
        }
        kept_count = kept_count < most ? kept_count : most;
        memcpy(sites, kept, kept_count * sizeof *kept);
    } else {
        nrm_fail_memory(call);
    }
    free(cells.heads);
    free(cells.next);
    free(kept);
    return kept_count;
}
