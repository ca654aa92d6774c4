/* `normalis demo`: a plan's update beside the scalar path, on a mesh that moves every frame. */
#include "loading.h"
#include "settings.h"

#include <math.h>
#include <stdlib.h>

enum { RINGS = 320, SIDES = 160, TORUS_VERTICES = RINGS * SIDES };

typedef struct torus {
    double positions[TORUS_VERTICES][3];
    uint32_t indices[TORUS_VERTICES][6];
} torus;

/* Packed xyz, in the single precision that an engine would use. */
typedef struct frame_buffers {
    float *rest, *positions, *fast, *scalar;
} frame_buffers;

typedef struct totals {
    double planning, fast, scalar; /* seconds */
    nrm_report report;             /* of the plan's last update */
    nrm_difference worst;
    int worst_frame;
} totals;

static uint32_t torus_vertex(int ring, int side) {
    return (uint32_t)(ring % RINGS * SIDES + side % SIDES);
}

static nrm_model make_torus(torus *shape) {
    for (int ring = 0; ring < RINGS; ring++) {
        for (int side = 0; side < SIDES; side++) {
            const double round = 2 * M_PI * ring / RINGS;
            const double across = 2 * M_PI * side / SIDES;
            const double radius = 1 + 0.4 * cos(across);
            const uint32_t vertex = torus_vertex(ring, side);
            shape->positions[vertex][0] = radius * cos(round);
            shape->positions[vertex][1] = radius * sin(round);
            shape->positions[vertex][2] = 0.4 * sin(across);
            uint32_t *corners = shape->indices[vertex];
            corners[0] = corners[3] = vertex;
            corners[1] = torus_vertex(ring + 1, side);
            corners[2] = corners[4] = torus_vertex(ring + 1, side + 1);
            corners[5] = torus_vertex(ring, side + 1);
        }
    }
    return (nrm_model){.mesh = nrm_triangles((const uint32_t *)shape->indices,
                                             (size_t)2 * TORUS_VERTICES, TORUS_VERTICES),
                       .positions = (const double *)shape->positions};
}

/* Centres and scales in double, so that a small part far from the origin survives as floats. */
static void fit_unit_box(const nrm_model *model, float *rest) {
    const size_t count = 3 * model->mesh.vertex_count;
    double low[3] = {INFINITY, INFINITY, INFINITY};
    double high[3] = {-INFINITY, -INFINITY, -INFINITY};
    double size = 0;
    for (size_t i = 0; i < count; i++) {
        if (isfinite(model->positions[i])) {
            low[i % 3] = fmin(low[i % 3], model->positions[i]);
            high[i % 3] = fmax(high[i % 3], model->positions[i]);
            size = fmax(size, high[i % 3] - low[i % 3]);
        }
    }
    for (size_t i = 0; i < count; i++) {
        const double centred = model->positions[i] - (low[i % 3] + high[i % 3]) / 2;
        rest[i] = (float)(size > 0 ? centred / size : centred);
    }
}

/* A travelling wave, which shifts each coordinate by the sine of the next. */
static void deform(const frame_buffers *buffers, size_t vertex_count, int frame) {
    const float phase = 0.05F * (float)frame;
    for (size_t i = 0; i < 3 * vertex_count; i += 3) {
        for (size_t axis = 0; axis < 3; axis++) {
            const float next = buffers->rest[i + (axis + 1) % 3];
            buffers->positions[i + axis] = buffers->rest[i + axis] + 0.04F * sinf(9 * next + phase);
        }
    }
}

static nrm_status run_frame(const nrm_mesh *mesh, const nrm_plan *plan, const nrm_options *scalar,
                            const frame_buffers *buffers, int frame, totals *sums) {
    deform(buffers, mesh->vertex_count, frame);
    const nrm_input positions = nrm_input_f32(buffers->positions);
    const double started = seconds_now();
    nrm_status status =
        nrm_plan_normals(plan, positions, nrm_output_f32(buffers->fast), &sums->report);
    const double between = seconds_now();
    if (status == NRM_OK) {
        status = nrm_normals(mesh, positions, nrm_output_f32(buffers->scalar), scalar, NULL);
    }
    sums->scalar += seconds_now() - between;
    sums->fast += between - started;

    nrm_difference difference = {0};
    if (status == NRM_OK) {
        status = nrm_compare(nrm_input_f32(buffers->fast), nrm_input_f32(buffers->scalar),
                             mesh->vertex_count, &difference);
    }
    if (difference.angle > sums->worst.angle) {
        sums->worst = difference;
        sums->worst_frame = frame;
    }
    return status;
}

static nrm_status run_frames(const settings *chosen, const nrm_mesh *mesh,
                             const frame_buffers *buffers, totals *sums) {
    nrm_plan *plan;
    const double started = seconds_now();
    nrm_status status = nrm_plan_create(mesh, &chosen->normals, &plan, &sums->report);
    sums->planning = seconds_now() - started;

    /* With a workspace the scalar path, too, is timed without allocation. */
    nrm_options scalar = {.weight = chosen->normals.weight, .isa = NRM_ISA_REFERENCE};
    if (status == NRM_OK) {
        status = nrm_workspace_create(NULL, &scalar.workspace);
    }
    for (int frame = 0; frame < chosen->frames && status == NRM_OK; frame++) {
        status = run_frame(mesh, plan, &scalar, buffers, frame, sums);
    }
    if (scalar.workspace) {
        nrm_workspace_destroy(scalar.workspace);
    }
    nrm_plan_destroy(plan);
    return status;
}

static void print_totals(const char *name, const nrm_mesh *mesh, int frames, const totals *sums) {
    printf("Mesh:             %s, %zu vertices, %zu faces\n", name, mesh->vertex_count,
           mesh->face_count);
    printf("Frames:           %d, in single precision\n", frames);
    printf("Instruction set:  %s\n", nrm_isa_name(sums->report.isa));
    printf("Threads:          %d\n", sums->report.threads);
    printf("Making the plan:  %.3f ms, once\n", 1e3 * sums->planning);
    printf("Plan's update:    %.3f ms a frame\n", 1e3 * sums->fast / frames);
    printf("Scalar path:      %.3f ms a frame, %.1f times as long\n", 1e3 * sums->scalar / frames,
           sums->scalar / sums->fast);
    printf("Worst difference: %.1e radians, at vertex %zu in frame %d\n", sums->worst.angle,
           sums->worst.index, sums->worst_frame);
}

static int animate(const settings *chosen, const char *name, const nrm_model *model) {
    const size_t count = 3 * model->mesh.vertex_count;
    float *memory = calloc(4 * count, sizeof *memory);
    totals sums = {0};
    nrm_status status = NRM_ERROR_MEMORY;
    if (memory) {
        const frame_buffers buffers = {memory, memory + count, memory + 2 * count,
                                       memory + 3 * count};
        fit_unit_box(model, buffers.rest);
        status = run_frames(chosen, &model->mesh, &buffers, &sums);
    }
    free(memory);
    if (status != NRM_OK) {
        return complain_of_status(name, status, &sums.report);
    }
    print_totals(name, &model->mesh, chosen->frames, &sums);
    return EXIT_SUCCESS;
}

static int run_demo(const arguments *given) {
    static torus shape;
    settings chosen;
    if (!parse_settings(given, &chosen)) {
        return EXIT_USAGE;
    }
    chosen.frames = 300;
    if (!parse_count(given, "frames", 1, 1000000, &chosen.frames)) {
        return EXIT_USAGE;
    }
    nrm_model model;
    if (!chosen.input) {
        model = make_torus(&shape);
    } else if (!load_surface(chosen.input, &model)) {
        return EXIT_FAILURE;
    }
    const int status = animate(&chosen, chosen.input ? chosen.input : "a generated torus", &model);
    nrm_model_release(&model);
    return status;
}

static const option_row options[] = {
    {"frames", 0, "N", "How many frames to run. Default: 300."},
    {0},
};

const command demo_command = {
    .name = "demo",
    .synopsis = "[MESH]",
    .help = "Deform a mesh frame by frame, and time the fast path beside the scalar one.",
    .most_operands = 1,
    .tables = {options, weight_options, path_options, thread_options},
    .examples = "normalis demo bunny.obj\n",
    .run = run_demo,
};
