/* Baking two surfaces in a test, and reading the result. */
#ifndef NORMALIS_TESTS_BAKE_BAKING_H
#define NORMALIS_TESTS_BAKE_BAKING_H

#include "surfaces.h"

#include <normalis/bake.h>

/* Each test of such a suite starts with these empty, and in an empty folder. */
extern surface low, high, cage;
extern nrm_baked baked;
#define BAKING_SUITE(name) TestSuite(name, .init = enter_scratch, .fini = finish_baking)
void finish_baking(void);

/* Bakes `low` and `high` into `baked` and `warnings`; at 32 x 32 and 16 bits by default. */
nrm_bake_report bake(nrm_bake_settings settings);
void expect_bake_error(nrm_bake_settings settings, nrm_io_status status, const char *part);

nrm_vector normal_at(double u, double v);

/* The x of the map's normal at (u, 0.5) must be `tag`. */
#define EXPECT_TAG(u, tag)                                                                         \
    cr_expect(fabs(normal_at(u, 0.5).x - (tag)) < 1e-3, "at %g: %g", u, normal_at(u, 0.5).x)

#endif
