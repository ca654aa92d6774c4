/* A texel holds the light of one side. So a double-sided piece whose back is in the open becomes
 * two single-sided ones, or its back would show the light of its front. */
#include "stage.h"

static bool back_is_exposed(const stage *set, const piece *part) {
    enum { POINTS = 3 };
    const nrm_vector normal = nrm_scale(part->normal, -1);
    size_t backs = 0;
    for (size_t i = 0; i < POINTS; i++) {
        double weights[3] = {0.2, 0.2, 0.2};
        weights[i] = 0.6;
        const nrm_vector origin = nrm_add_scaled(point_on(set->job, part, weights), normal,
                                                 2 * nrm_ray_clearance(set->rays));
        spiral fan = nrm_begin_spiral(origin, normal, PACKET, i);
        backs += nrm_count_backs(set, &fan, PACKET);
    }
    return 5 * backs <= 2 * (size_t)POINTS * PACKET;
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
