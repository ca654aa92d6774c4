/* Finds the elements that are equal, or near. Each call sets firsts[i] to the first element that
 * element i is one with, leaves the arena as it was, and returns false for want of memory. */
#ifndef NORMALIS_CORE_SPLIT_WELD_H
#define NORMALIS_CORE_SPLIT_WELD_H

#include <normalis/split.h>

#include "src/core/split/arena.h"

/* Each key is `words` numbers in a row. */
bool nrm_weld_keys(nrm_arena *arena, const uint32_t keys[], size_t words, size_t count,
                   uint32_t firsts[]);

/* A vector that is not finite is one with no other. */
bool nrm_weld_vectors(nrm_arena *arena, const nrm_input *vectors, size_t count,
                      const nrm_welding *welding, uint32_t firsts[]);

#endif
