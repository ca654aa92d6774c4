/* The OBJ and PLY files in tests/cases, and their answers in expected.json. */
#ifndef NORMALIS_TESTS_CASES_H
#define NORMALIS_TESTS_CASES_H

#include "scratch.h"

#include <jansson.h>

void for_each_case(void (*check)(const char *path, const json_t *answers));

/* Positions, polygons, and the colours and materials where the answers have them. */
void expect_case_surface(const char *path, const nrm_model *model, const json_t *answers);

/* Checks the normals of a file that the command wrote. Returns how many should be undefined. */
size_t expect_case_normals(const char *path, const nrm_model *model, const json_t *normals);

#endif
