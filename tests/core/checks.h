/* Assertions that the core's tests share. */
#ifndef NORMALIS_TESTS_CORE_CHECKS_H
#define NORMALIS_TESTS_CORE_CHECKS_H

#include "support/allocator.h"
#include "support/oracle.h"
#include "support/shapes.h"
#include "support/sweep.h"

#include <criterion/criterion.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Criterion sends a message to its runner for every assertion, which is too slow for inner loops.
 */
#define REQUIRE(condition, ...)                                                                    \
    do {                                                                                           \
        if (!(condition))                                                                          \
            cr_assert_fail(__VA_ARGS__);                                                           \
    } while (0)

/* Default options, but for a fallback that no computed normal equals. */
scenario marked_scenario(void);
bool is_fallback(point normal, const scenario *scenario);

/* The contract's bound on well-shaped faces, in radians. */
double contract_bound(const scenario *scenario);

/* The bound that docs/contract.md gives for any geometry. */
double conditioned_bound(const scenario *scenario, double condition);

double point_distance(point a, point b);
double point_length(point a);

/* The distance from the right answer, as a share of its length. It is never less than the sine of
 * the angle between them. */
double relative_error(point normal, const answer *answer, const scenario *scenario);

/* Makes the call, which must succeed, give a sound report, write nothing but its results, and
 * return all memory to the allocator on the calling thread. */
outcome run(const test_mesh *mesh, const scenario *scenario);

typedef enum strictness {
    WELL_SHAPED,       /* within the contract's bound */
    CONDITIONED,       /* within the conditioned bound, or the fallback where that is useless */
    RIGHT_OR_FALLBACK, /* within the contract's bound, or the fallback */
} strictness;

/* Checks every result of every scenario of a sweep against the oracle. */
void expect_oracle(const test_mesh *mesh, scenario base, unsigned axes, strictness strictness);

/* The same for a well-shaped mesh from marked_scenario(). Destroys the mesh. */
void expect_right(test_mesh mesh, unsigned axes);

/* Checks one result against a known sum, which it normalises if the scenario does. */
void expect_sum(const outcome *outcome, size_t index, point sum, const scenario *scenario);

/* Finishes a call that was executed in some special way, and requires the bits that an ordinary
 * run of `scenario` gives. */
void expect_ordinary_bits(test_call *call, const test_mesh *mesh, const scenario *scenario);

/* Whether this build shares work between threads. */
#ifdef _OPENMP
enum { THREADED = true };
#else
enum { THREADED = false };
#endif

/* The side of a terrain that is large enough for every path to use several threads. */
enum { THREADED_SIDE = 130 };

/* Within each scenario of `outer`, the scenarios of `inner` must give the same bits. Destroys
 * the mesh. */
void expect_equal_bits(test_mesh mesh, call_path path, unsigned outer, unsigned inner);

#endif
