/* The right answers, from the definitions in docs/contract.md, in long double. */
#ifndef NORMALIS_TESTS_SUPPORT_ORACLE_H
#define NORMALIS_TESTS_SUPPORT_ORACLE_H

#include "call.h"

/* Of one vertex, or of one face. */
typedef struct answer {
    bool defined;
    long double direction[3];
    long double length; /* of the unnormalised result; a face's area */
    /* How much the geometry magnifies rounding: sum(weight x (aspect + valence / 16)) / |sum|,
     * where a triangle's aspect is its longest edge over its height. */
    double condition;
    long double plane_offset;
    long double reach; /* a face's largest coordinate */
} answer;

/* The answers for the positions as the scenario's input format rounds them. The caller frees. */
answer *oracle(const test_mesh *mesh, const scenario *scenario);

/* Of the precision that the scenario computes in. */
double scenario_epsilon(const scenario *scenario);

#endif
