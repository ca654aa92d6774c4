/* A texel holds the light of one side. So a double-sided piece whose back is in the open becomes
 * two single-sided ones, or its back would show the light of its front. */
#include "stage.h"

/* How many paths from a point meet the back of a piece in two steps. One step would take the inside
 * of a solid that has no bottom for the open, as the floor shows there. */
static size_t count_backs(const stage *set, nrm_vector point, nrm_vector normal, uint64_t seed) {
    const double lift = 2 * nrm_ray_clearance(set->rays);
    spiral fan = nrm_begin_spiral(nrm_add_scaled(point, normal, lift), normal, PACKET, seed);
    ray rays[PACKET];
    nrm_next_rays(&fan, rays, PACKET);
    size_t backs = 0;
    for (size_t step = 0, count = PACKET; step < 2; step++) {
        ray_hit hits[PACKET];
        nrm_trace(set, rays, count, hits);
        const size_t cast = count;
        count = 0;
        for (size_t i = 0; i < cast; i++) {
            if (hits[i].triangle != NRM_NO_INDEX && hits[i].front) {
                const piece *met = piece_at(set->job, hits[i].triangle);
                const nrm_vector on = point_on(set->job, met, hits[i].weights);
                fan = nrm_begin_spiral(nrm_add_scaled(on, met->normal, lift), met->normal, 1,
                                       seed + i);
                nrm_next_rays(&fan, &rays[count++], 1);
            }
            backs += hits[i].triangle != NRM_NO_INDEX && !hits[i].front;
        }
    }
    return backs;
}

static bool back_is_exposed(const stage *set, const piece *part) {
    enum { POINTS = 3 };
    size_t backs = 0;
    for (size_t i = 0; i < POINTS; i++) {
        double weights[3] = {0.2, 0.2, 0.2};
        weights[i] = 0.6;
        backs += count_backs(set, point_on(set->job, part, weights), nrm_scale(part->normal, -1),
                             i * PACKET);
    }
    return (double)backs < 0.8 * POINTS * PACKET;
}

static piece turned_over(piece part) {
    piece back = part;
    for (size_t i = 1; i < 3; i++) {
        back.points[i] = part.points[3 - i];
        memcpy(back.weights[i], part.weights[3 - i], sizeof back.weights[i]);
    }
    back.normal = nrm_scale(part.normal, -1);
    back.is_back = true;
    return back;
}

bool nrm_add_backs(stage *set) {
    level_job *job = set->job;
    bool added = true;
    for (size_t i = 0, count = job->pieces.count; added && i < count; i++) {
        const nrm_material *material = &job->looks[piece_at(job, i)->look].material;
        if (!material->double_sided || material->unlit) {
            continue;
        }
        added = set->rays || nrm_build_rays(set);
        if (added && back_is_exposed(set, piece_at(job, i))) {
            piece_at(job, i)->look += (uint32_t)job->look_count / 2;
            const piece back = turned_over(*piece_at(job, i));
            added = push(job, &job->pieces, &back, sizeof back);
        }
    }
    return added;
}
