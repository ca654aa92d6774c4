// Contestants that take a square grid by its heights alone.
#pragma once

#include "entrants.h"

namespace bench {

Entrant heightfield;      // f32, by central differences
Entrant heightfield_horn; // 16-bit samples, by Horn's method
Entrant plain_stencil;

} // namespace bench
