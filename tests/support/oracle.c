/* The right answers, in long double, whose range makes rescaling needless. Its formulas differ on
 * purpose from the reference path's. */
#include "oracle.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef long double real;

typedef struct triple {
    real at[3];
} triple;

/* a + factor * b */
static triple combine(triple a, real factor, triple b) {
    for (int axis = 0; axis < 3; axis++) {
        a.at[axis] += factor * b.at[axis];
    }
    return a;
}

static real inner(triple a, triple b) {
    return a.at[0] * b.at[0] + a.at[1] * b.at[1] + a.at[2] * b.at[2];
}

static triple outer(triple a, triple b) {
    return (triple){{a.at[1] * b.at[2] - a.at[2] * b.at[1], a.at[2] * b.at[0] - a.at[0] * b.at[2],
                     a.at[0] * b.at[1] - a.at[1] * b.at[0]}};
}

static real norm(triple a) {
    return sqrtl(inner(a, a));
}

static real distance(triple a, triple b) {
    return norm(combine(a, -1, b));
}

/* Much quicker than fmaxl. */
static real greater(real a, real b) {
    return a > b ? a : b;
}

double scenario_epsilon(const scenario *scenario) {
    bool narrow =
        scenario->input_format == NRM_FORMAT_F32 && scenario->output_format == NRM_FORMAT_F32;
    return narrow ? FLT_EPSILON : DBL_EPSILON;
}

typedef struct polygon {
    const uint32_t *vertices;
    size_t count;
    triple *corners;
    bool finite;
} polygon;

static polygon load_polygon(const test_mesh *mesh, size_t face, nrm_format format,
                            triple *corners) {
    polygon polygon = {mesh->indices + mesh->offsets[face],
                       mesh->offsets[face + 1] - mesh->offsets[face], corners, true};
    for (size_t corner = 0; corner < polygon.count; corner++) {
        for (int axis = 0; axis < 3; axis++) {
            double value = mesh->points[polygon.vertices[corner]].xyz[axis];
            if (format == NRM_FORMAT_F32) {
                value = (float)value;
            }
            corners[corner].at[axis] = value;
            polygon.finite = polygon.finite && isfinite(value);
        }
    }
    return polygon;
}

static answer answer_face(polygon polygon, const scenario *scenario) {
    const triple *corners = polygon.corners;
    triple sum = {{0}};
    triple centre = {{0}};
    real size = 0;
    real squares = 0;
    real longest_edge = 0;
    real reach = 0;
    for (size_t i = 0; i < polygon.count; i++) {
        triple here = corners[i];
        triple next = corners[(i + 1) % polygon.count];
        real rim = distance(here, next);
        centre = combine(centre, 1 / (real)polygon.count, here);
        longest_edge = greater(longest_edge, rim);
        for (int axis = 0; axis < 3; axis++) {
            reach = greater(reach, fabsl(here.at[axis]));
        }
        if (i == 0 || i + 1 == polygon.count) {
            continue;
        }
        triple a = combine(here, -1, corners[0]);
        triple b = combine(next, -1, corners[0]);
        real longest = greater(rim, greater(norm(a), norm(b)));
        sum = combine(sum, 1, outer(a, b));
        size += longest > 0 ? rim * norm(a) * norm(b) / longest : 0;
        squares += longest * longest;
    }
    real epsilon = scenario_epsilon(scenario);
    real sliver = epsilon == DBL_EPSILON ? 0x1p-20L : 0x1p-10L;
    real twice = norm(sum);
    if (twice <= 8 * epsilon * size ||
        (twice <= sliver * size && twice <= 2 * epsilon * reach * longest_edge)) {
        return (answer){.defined = false};
    }
    triple unit = combine((triple){{0}}, (scenario->options.clockwise ? -1 : 1) / twice, sum);
    return (answer){true,
                    {unit.at[0], unit.at[1], unit.at[2]},
                    twice / 2,
                    (double)(squares / twice),
                    -inner(unit, centre),
                    reach};
}

/* How many steps of `step` corners lead from `corner` to one at another position. */
static size_t steps_to_distinct(polygon polygon, size_t corner, size_t step, triple *edge) {
    for (size_t steps = 1;; steps++) {
        triple other = polygon.corners[(corner + steps * step) % polygon.count];
        *edge = combine(other, -1, polygon.corners[corner]);
        if (inner(*edge, *edge) > 0) {
            return steps;
        }
    }
}

static real weigh_corner(polygon polygon, size_t corner, triple front, real area,
                         const scenario *scenario) {
    const nrm_options *options = &scenario->options;
    if (options->weight == NRM_WEIGHT_AREA) {
        return options->unnormalized ? area / (real)polygon.count : area;
    }
    if (options->weight == NRM_WEIGHT_UNIFORM) {
        return 1;
    }
    triple a;
    triple b;
    real sharers = (real)(steps_to_distinct(polygon, corner, 1, &a) +
                          steps_to_distinct(polygon, corner, polygon.count - 1, &b) - 1);
    triple turn = outer(a, b);
    if (options->weight == NRM_WEIGHT_MAX) {
        return norm(turn) / (inner(a, a) * inner(b, b)) / sharers;
    }
    real side = options->clockwise ? -inner(turn, front) : inner(turn, front);
    bool reflex = side < -8 * scenario_epsilon(scenario) * norm(a) * norm(b);
    real angle = atan2l(norm(turn), reflex ? -inner(a, b) : inner(a, b));
    if (reflex) {
        angle += 3.14159265358979323846264338L;
    }
    return (options->weight == NRM_WEIGHT_ANGLE ? angle : angle * area) / sharers;
}

typedef struct tally {
    triple sum;
    real weights;
    real weighted_aspects;
    size_t faces;
    bool poisoned;
} tally;

static void tally_face(tally *tallies, polygon polygon, answer face, const scenario *scenario) {
    triple front = {{face.direction[0], face.direction[1], face.direction[2]}};
    for (size_t corner = 0; corner < polygon.count; corner++) {
        tally *tally = &tallies[polygon.vertices[corner]];
        tally->poisoned = tally->poisoned || !polygon.finite;
        if (!face.defined) {
            continue;
        }
        real weight = weigh_corner(polygon, corner, front, face.length, scenario);
        tally->sum = combine(tally->sum, weight, front);
        tally->faces++;
        tally->weights += weight;
        tally->weighted_aspects += weight * face.condition;
    }
}

static answer answer_vertex(tally tally, const scenario *scenario) {
    real length = norm(tally.sum);
    if (tally.poisoned || length <= 8 * scenario_epsilon(scenario) * tally.weights) {
        return (answer){.defined = false};
    }
    const real *sum = tally.sum.at;
    return (answer){
        .defined = true,
        .direction = {sum[0] / length, sum[1] / length, sum[2] / length},
        .length = length,
        .condition =
            (double)((tally.weighted_aspects + tally.weights * tally.faces / 16) / length)};
}

answer *oracle(const test_mesh *mesh, const scenario *scenario) {
    bool faces = scenario->path == PATH_FACES;
    answer *answers =
        resize_array(NULL, faces ? mesh->face_count : mesh->vertex_count, sizeof *answers);
    triple *corners = resize_array(NULL, mesh->corner_count, sizeof *corners);
    tally *tallies = resize_array(NULL, mesh->vertex_count, sizeof *tallies);
    memset(tallies, 0, mesh->vertex_count * sizeof *tallies);
    for (size_t face = 0; face < mesh->face_count; face++) {
        polygon polygon = load_polygon(mesh, face, scenario->input_format, corners);
        answer found = polygon.finite ? answer_face(polygon, scenario) : (answer){.defined = false};
        if (faces) {
            answers[face] = found;
        } else {
            tally_face(tallies, polygon, found, scenario);
        }
    }
    for (size_t vertex = 0; !faces && vertex < mesh->vertex_count; vertex++) {
        answers[vertex] = answer_vertex(tallies[vertex], scenario);
    }
    free(tallies);
    free(corners);
    return answers;
}
