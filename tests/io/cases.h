/* The OBJ and PLY files in tests/cases, and their answers in expected.json. */
#ifndef NORMALIS_TESTS_CASES_H
#define NORMALIS_TESTS_CASES_H

#include "scratch.h"

#include <jansson.h>

void for_each_case(void (*check)(const char *path, const json_t *answers));

/* Of any case. The caller releases them. */
json_t *case_answers(const char *path);
double number_at(const json_t *rows, size_t row, size_t column);

/* Positions, polygons, and the colours and materials where the answers have them. */
void expect_case_surface(const char *path, const nrm_model *model, const json_t *answers);

/* Checks the normals of a file that the command wrote. Returns how many should be undefined. */
size_t expect_case_normals(const char *path, const nrm_model *model, const json_t *normals);

#endif
