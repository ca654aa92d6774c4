/* A free elastic balloon, full of gas, wobbles. The nodal area vectors give both its volume and the
 * gas's force on each node, and the nodal areas give the masses. On triangles that force is exactly
 * the pressure times the gradient of the volume, so energy and momentum are conserved.
 *
 *     cc balloon.c $(pkg-config --cflags --libs normalis) -lm */
#include <normalis/solver.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { AROUND = 24, ACROSS = 12, NODES = AROUND * ACROSS, TRIANGLES = 2 * NODES, STEPS = 1000 };

static const double time_step = 0.002;
static const double gas = 2;       /* pressure times volume */
static const double stiffness = 1; /* of a spring along each side of each triangle */

static uint32_t triangles[TRIANGLES][3];
static double rest[NODES][3], positions[NODES][3], velocities[NODES][3], forces[NODES][3];
static double masses[NODES], sums[NODES][NRM_SUM_REALS];

/* A lopsided ring, so that no symmetry conserves anything by itself. */
static void make_balloon(void) {
    for (uint32_t node = 0; node < NODES; node++) {
        const uint32_t ring = node / ACROSS;
        const double around = 2 * M_PI * ring / AROUND;
        const double across = 2 * M_PI * (node % ACROSS) / ACROSS;
        const double tube = 0.4 + 0.1 * sin(around + across + 1);
        const double reach = 1 + tube * cos(across);
        const double point[3] = {reach * cos(around), reach * sin(around), tube * sin(across)};
        const uint32_t above = ring * ACROSS + (node + 1) % ACROSS;
        const uint32_t square[4] = {node, (node + ACROSS) % NODES, (above + ACROSS) % NODES, above};
        for (int i = 0; i < 3; i++) {
            rest[node][i] = positions[node][i] = point[i];
            triangles[node][i] = square[i];
            triangles[NODES + node][i] = square[(i + 2) % 4];
        }
    }
}

/* Sets the forces to the gas's, and returns its energy. */
static double press(void) {
    double volume = 0;
    for (size_t node = 0; node < NODES; node++) {
        for (int axis = 0; axis < 3; axis++) {
            volume += positions[node][axis] * sums[node][axis] / 3;
        }
    }
    for (size_t node = 0; node < NODES; node++) {
        for (int axis = 0; axis < 3; axis++) {
            forces[node][axis] = gas / volume * sums[node][axis];
        }
    }
    return -gas * log(volume);
}

/* Adds the forces of the springs, and returns their energy. */
static double pull(void) {
    double energy = 0;
    for (size_t face = 0; face < TRIANGLES; face++) {
        for (int side = 0; side < 3; side++) {
            const uint32_t a = triangles[face][side];
            const uint32_t b = triangles[face][(side + 1) % 3];
            for (int axis = 0; axis < 3; axis++) {
                const double stretch =
                    positions[b][axis] - positions[a][axis] - (rest[b][axis] - rest[a][axis]);
                forces[a][axis] += stiffness * stretch;
                forces[b][axis] -= stiffness * stretch;
                energy += stiffness * stretch * stretch / 2;
            }
        }
    }
    return energy;
}

/* Accelerates the nodes for one time, and then moves them for another. */
static void advance(double accelerating, double moving) {
    for (size_t node = 0; node < NODES; node++) {
        for (int axis = 0; axis < 3; axis++) {
            velocities[node][axis] += accelerating * forces[node][axis] / masses[node];
            positions[node][axis] += moving * velocities[node][axis];
        }
    }
}

typedef struct extremes {
    double kinetic, momentum, least_energy, most_energy;
} extremes;

static void measure(double potential, extremes *seen) {
    double kinetic = 0;
    for (int axis = 0; axis < 3; axis++) {
        double momentum = 0;
        for (size_t node = 0; node < NODES; node++) {
            momentum += masses[node] * velocities[node][axis];
            kinetic += masses[node] * velocities[node][axis] * velocities[node][axis] / 2;
        }
        seen->momentum = fmax(seen->momentum, fabs(momentum));
    }
    seen->kinetic = fmax(seen->kinetic, kinetic);
    seen->least_energy = fmin(seen->least_energy, kinetic + potential);
    seen->most_energy = fmax(seen->most_energy, kinetic + potential);
}

int main(void) {
    make_balloon();
    const nrm_mesh mesh = nrm_triangles(*triangles, TRIANGLES, NODES);
    const nrm_input moving = nrm_input_f64(*positions);
    nrm_plan *plan = NULL;
    nrm_status status = nrm_nodal_areas(&mesh, moving, masses, NRM_FORMAT_F64, NULL, NULL);
    if (status == NRM_OK) {
        status = nrm_plan_create(&mesh, &(nrm_options){.unnormalized = true}, &plan, NULL);
    }

    /* Velocity Verlet. */
    extremes seen = {0, 0, INFINITY, -INFINITY};
    for (int step = 0; step < STEPS && status == NRM_OK; step++) {
        status = nrm_plan_accumulate(plan, moving, (nrm_sums){sums, NRM_FORMAT_F64}, NULL);
        double potential = press();
        potential += pull();
        advance(step ? time_step / 2 : 0, 0);
        measure(potential, &seen);
        advance(time_step / 2, time_step);
    }
    nrm_plan_destroy(plan);
    if (status != NRM_OK) {
        (void)fprintf(stderr, "%s\n", nrm_status_text(status));
        return EXIT_FAILURE;
    }

    const double drift = (seen.most_energy - seen.least_energy) / seen.kinetic;
    printf("Over %d steps the energy varied by %.1e of the most that was kinetic, and the momentum "
           "stayed within %.1e.\n",
           STEPS, drift, seen.momentum);
    return drift < 1e-4 && seen.momentum < 1e-12 ? EXIT_SUCCESS : EXIT_FAILURE;
}
