/* A membrane under uniform tension T, clamped to a ring of radius 1, inflates under a pressure p.
 * Each node moves along its normal until the pressure on its area vector balances the pull of its
 * triangles. By the Young-Laplace law the answer is a cap of a sphere of radius 2 T / p.
 *
 * Link this solver with membrane_serial.c, or with membrane_mpi.c. */
#include "membrane.h"

#include <math.h>
#include <stdio.h>

enum { NODES = ROW * ROW, TRIANGLES = 2 * CELLS * CELLS, LOADS = 3, STEPS = 1500 };

static const double tension = 1;
static const double load_step = 0.5;
/* Explicit steps are stable up to a fraction of the square of a cell's width. */
static const double mobility = 0.6 / (CELLS * CELLS);
/* Of the cap's height. The mesh's error falls with the square of a cell's width. */
static const double tolerance = 2.0 / (CELLS * CELLS);

typedef struct band {
    size_t node_count, triangle_count;
    nrm_mesh mesh;
    uint32_t triangles[TRIANGLES][3];
    uint64_t numbers[NODES];
    bool clamped[NODES];
    double positions[NODES][3], area_vectors[NODES][3], areas[NODES];
    double face_normals[TRIANGLES][3], pulls[NODES][3];
} band;

/* A square grid, with each of its concentric squares drawn in to a circle. */
static void add_node(band *band, int row, int column) {
    size_t node = band->node_count++;
    double x = 2.0 * column / CELLS - 1;
    double y = 2.0 * row / CELLS - 1;
    double radius = fmax(fabs(x), fabs(y));
    double shrink = radius > 0 ? radius / hypot(x, y) : 0;
    band->positions[node][0] = shrink * x;
    band->positions[node][1] = shrink * y;
    band->numbers[node] = (uint64_t)row * ROW + column;
    band->clamped[node] = row % CELLS == 0 || column % CELLS == 0;
}

/* Diagonals point away from the centre, so that no triangle lies wholly on the ring. */
static void add_cell(band *band, uint32_t low, bool rising) {
    const uint32_t corners[4] = {low, low + 1, low + ROW + 1, low + ROW};
    for (int start = rising ? 0 : 1; start < 4; start += 2) {
        uint32_t *triangle = band->triangles[band->triangle_count++];
        for (int corner = 0; corner < 3; corner++) {
            triangle[corner] = corners[(start + corner) % 4];
        }
    }
}

static void lay_out(band *band, const machine *machine) {
    int first = CELLS * machine->rank / machine->size;
    int last = CELLS * (machine->rank + 1) / machine->size;
    for (int row = first; row <= last; row++) {
        for (int column = 0; column < ROW; column++) {
            if (row < last && column < CELLS) {
                add_cell(band, (uint32_t)band->node_count,
                         (row < CELLS / 2) == (column < CELLS / 2));
            }
            add_node(band, row, column);
        }
    }
    band->mesh = nrm_triangles(band->triangles[0], band->triangle_count, band->node_count);
}

/* A triangle pulls each corner towards the opposite edge, with T times half that edge's length. */
static void add_pulls(band *band, size_t face) {
    const uint32_t *triangle = band->triangles[face];
    const double *normal = band->face_normals[face];
    for (int corner = 0; corner < 3; corner++) {
        const double *from = band->positions[triangle[(corner + 1) % 3]];
        const double *to = band->positions[triangle[(corner + 2) % 3]];
        for (int axis = 0; axis < 3; axis++) {
            int u = (axis + 1) % 3;
            int v = (axis + 2) % 3;
            band->pulls[triangle[corner]][axis] +=
                tension / 2 * ((to[u] - from[u]) * normal[v] - (to[v] - from[v]) * normal[u]);
        }
    }
}

static double dot(const double a[3], const double b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* Also clears the node's pull, for the next step. */
static void move_node(band *band, size_t node, double pressure) {
    const double *vector = band->area_vectors[node];
    double length = sqrt(dot(vector, vector));
    double force = pressure * length + dot(band->pulls[node], vector) / length;
    double distance = band->clamped[node] ? 0 : mobility * force / band->areas[node];
    for (int axis = 0; axis < 3; axis++) {
        band->positions[node][axis] += distance * vector[axis] / length;
        band->pulls[node][axis] = 0;
    }
}

static nrm_status relax(band *band, const machine *machine, double pressure) {
    nrm_input positions = nrm_input_f64(band->positions[0]);
    nrm_face_output faces = {.normals = nrm_output_f64(band->face_normals[0])};
    nrm_status status = nrm_face_normals(&band->mesh, positions, faces, NULL, NULL);
    if (status == NRM_OK) {
        status = machine->measure(positions, nrm_output_f64(band->area_vectors[0]), band->areas);
    }
    if (status != NRM_OK) {
        return status;
    }
    for (size_t face = 0; face < band->triangle_count; face++) {
        add_pulls(band, face);
    }
    if (machine->size > 1) {
        machine->assemble(band->pulls[0], band->pulls[band->node_count - ROW]);
    }
    for (size_t node = 0; node < band->node_count; node++) {
        move_node(band, node, pressure);
    }
    return NRM_OK;
}

static bool matches_sphere(const band *band, const machine *machine, double pressure) {
    double radius = 2 * tension / pressure;
    double depth = sqrt(radius * radius - 1); /* of the sphere's centre, below the ring */
    double height = 0;
    double error = 0;
    for (size_t node = 0; node < band->node_count; node++) {
        const double *position = band->positions[node];
        double miss = fabs(hypot(hypot(position[0], position[1]), position[2] + depth) - radius);
        height = fmax(height, position[2]);
        error = isnan(miss) ? INFINITY : fmax(error, miss / (radius - depth));
    }
    if (machine->size > 1) {
        height = machine->greatest(height);
        error = machine->greatest(error);
    }
    if (machine->rank == 0) {
        printf("pressure %.1f: height %.6f, closed form %.6f; worst node off by %.2f%% of that\n",
               pressure, height, radius - depth, 100 * error);
    }
    return error <= tolerance;
}

bool inflate_membrane(const machine *machine) {
    static band band;
    lay_out(&band, machine);
    nrm_status status =
        machine->prepare(&band.mesh, band.numbers, &(nrm_options){.unnormalized = true});
    bool matches = true;
    for (int load = 1; status == NRM_OK && load <= LOADS; load++) {
        for (int step = 0; status == NRM_OK && step < STEPS; step++) {
            status = relax(&band, machine, load * load_step);
        }
        matches &= matches_sphere(&band, machine, load * load_step);
    }
    if (status != NRM_OK) {
        fprintf(stderr, "%s\n", nrm_status_text(status));
    }
    return status == NRM_OK && matches;
}
