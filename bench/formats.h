// Contestants for packed stores, and for transforms of arrays.
#pragma once

#include "entrants.h"

namespace bench {

Contestant packed_update(nrm_format format, const Library &library, Stage &stage, const Job &job);

// A plan's update in `format`, where plan_update would write f32.
template <nrm_format format>
Contestant plan_update_as(const Library &library, Stage &stage, const Job &job) {
    return packed_update(format, library, stage, job);
}

// On a vector for each vertex, in f32 without gaps.
Entrant normal_transform;
Entrant tangent_transform;
Entrant textbook_normal_transform;
Entrant textbook_tangent_transform;

} // namespace bench
