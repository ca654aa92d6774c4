/* A wave crosses a sheet. The triangles stay while the vertices move, so one plan serves every
 * frame. The wave's slope is known, so each frame's normals are checked against the true ones.
 *
 *     cc deforming_mesh.c $(pkg-config --cflags --libs normalis) -lm */
#include <normalis/normalis.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 200, VERTICES = SIDE * SIDE, TRIANGLES = 2 * (SIDE - 1) * (SIDE - 1), FRAMES = 60 };

static const float amplitude = 0.05F;
static const float wave_number = 8.0F;
/* In radians. A vertex on the sheet's edge has faces on one side only, and over that distance the
 * wave turns by up to sqrt(2) * amplitude * wave_number^2 / SIDE, which is 0.023. */
static const double tolerance = 0.025;

static uint32_t indices[3 * TRIANGLES];
static float positions[3 * VERTICES], normals[3 * VERTICES], true_normals[3 * VERTICES];

/* Two triangles for each square, counter-clockwise when seen from +z. */
static void connect_sheet(void) {
    size_t next = 0;
    for (uint32_t row = 0; row + 1 < SIDE; row++) {
        for (uint32_t column = 0; column + 1 < SIDE; column++) {
            uint32_t low = row * SIDE + column;
            uint32_t high = low + SIDE;
            const uint32_t corners[6] = {low, low + 1, high + 1, low, high + 1, high};
            for (size_t corner = 0; corner < 6; corner++) {
                indices[next++] = corners[corner];
            }
        }
    }
}

/* z = amplitude * sin(wave_number * (x + y) - time) */
static void move_sheet(float time) {
    for (size_t vertex = 0; vertex < VERTICES; vertex++) {
        size_t row = vertex / SIDE;
        float x = (float)(vertex % SIDE) / SIDE;
        float y = (float)row / SIDE;
        float phase = wave_number * (x + y) - time;
        float slope = amplitude * wave_number * cosf(phase);
        positions[3 * vertex] = x;
        positions[3 * vertex + 1] = y;
        positions[3 * vertex + 2] = amplitude * sinf(phase);
        true_normals[3 * vertex] = -slope;
        true_normals[3 * vertex + 1] = -slope;
        true_normals[3 * vertex + 2] = 1;
    }
}

/* Plays every frame, and finds the worst angle between a normal and the true one. */
static nrm_status animate(const nrm_plan *plan, double *worst) {
    for (int frame = 0; frame < FRAMES; frame++) {
        move_sheet(0.1F * (float)frame);
        nrm_status status =
            nrm_plan_normals(plan, nrm_input_f32(positions), nrm_output_f32(normals), NULL);
        if (status != NRM_OK) {
            return status;
        }

        /* A renderer would draw here. */
        nrm_difference difference;
        status =
            nrm_compare(nrm_input_f32(normals), nrm_input_f32(true_normals), VERTICES, &difference);
        if (status != NRM_OK) {
            return status;
        }
        *worst = fmax(*worst, difference.angle);
    }
    return NRM_OK;
}

int main(void) {
    connect_sheet();
    nrm_mesh mesh = nrm_triangles(indices, TRIANGLES, VERTICES);
    nrm_options options = {.weight = NRM_WEIGHT_AREA};

    nrm_plan *plan = NULL;
    double worst = 0;
    nrm_status status = nrm_plan_create(&mesh, &options, &plan, NULL);
    if (status == NRM_OK) {
        status = animate(plan, &worst);
    }
    nrm_plan_destroy(plan);

    if (status != NRM_OK) {
        fprintf(stderr, "%s\n", nrm_status_text(status));
        return EXIT_FAILURE;
    }
    printf("%d frames of %d triangles: at most %.4f radians from the true normals\n", FRAMES,
           TRIANGLES, worst);
    return worst <= tolerance ? EXIT_SUCCESS : EXIT_FAILURE;
}
