/* Scenes with materials, compiled, and the light that a renderer would read from them. */
#ifndef NORMALIS_TESTS_LIT_H
#define NORMALIS_TESTS_LIT_H

#include "io/scratch.h"
#include "scenes.h"

#include <normalis/level_compiler.h>

enum { MOST_PARTS = 8 };

typedef struct workshop {
    scene built;
    nrm_run runs[MOST_PARTS];
    nrm_material materials[MOST_PARTS];
    size_t part_count;
    nrm_model model; /* compile() sets its mesh, positions, runs and materials */
    nrm_level_settings settings;
    int threads;
    nrm_light lights[4];
    nrm_lighting lighting; /* counts those */
    nrm_compiled_level compiled;
    nrm_io_error error;
    char warnings[4096];
} workshop;

/* The test's own, which starts empty. */
extern workshop shop;
#define WORKSHOP_SUITE(name) TestSuite(name, .init = enter_scratch, .fini = leave_workshop)
void leave_workshop(void);

/* The triangles that are added from here on have this name, and the grey material returned. */
nrm_material *begin_part(const char *name, double albedo);
nrm_light *add_light(nrm_light_type type, nrm_vector position, double intensity);

/* At y = 0, facing up, from -reach to reach. */
void add_floor(double reach);

nrm_io_status try_to_compile(void);
void compile(void);

/* Filters a channel of the face's lightmap bilinearly. */
double light_on_face(size_t face, const double weights[3], size_t channel);

/* The same at a point, on the first face there that has this normal. */
double light_at(nrm_vector point, nrm_vector normal, size_t channel);

nrm_vector point_of_face(size_t face, const double weights[3]);
nrm_vector area_of_face(size_t face); /* along its normal */

/* Calls `check` at a grid of points on each face, which includes its edges and corners. */
void for_points(size_t steps, void (*check)(nrm_vector point, nrm_vector normal, double red));

#define UP ((nrm_vector){0, 1, 0})

#define expect_close(found, wanted, share)                                                         \
    do {                                                                                           \
        const double values[2] = {found, wanted};                                                  \
        cr_expect(fabs(values[0] - values[1]) <= (share)*fabs(values[1]), "%g is not %g",          \
                  values[0], values[1]);                                                           \
    } while (0)

#endif
