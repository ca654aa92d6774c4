/* A cloth with a UV seam and an ironed fold waves in an interleaved vertex buffer. One plan and one
 * call a frame update its packed normals and tangents: the seam never shows, and the fold stays
 * sharp.
 *
 *     cc cloth.c $(pkg-config --cflags --libs normalis) -lm */
#include <normalis/normalis.h>
#include <normalis/split.h>
#include <normalis/tangents.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Two panels of SIDE x SIDE vertices meet at x = 1. The fold runs across both, along one row. */
enum { SIDE = 33, FOLD = SIDE / 2, VERTICES = 2 * SIDE * SIDE, FRAMES = 60 };
enum { TRIANGLES = 4 * (SIDE - 1) * (SIDE - 1) };

typedef struct vertex {
    float position[3];
    float uv[2];
    uint32_t normal;  /* 10-10-10-2 */
    uint32_t tangent; /* likewise, with its sign in the last two bits */
} vertex;

static vertex made[VERTICES];
static uint32_t indices[3 * TRIANGLES];

static void require(nrm_status status) {
    if (status != NRM_OK) {
        (void)fprintf(stderr, "cloth: %s\n", nrm_status_text(status));
        exit(EXIT_FAILURE);
    }
}

static float height(float x, float y, float time) {
    return 0.5F * fabsf(y - 0.5F) + 0.05F * x * sinf(time) * sinf(4 * x - time);
}

static void make_cloth(void) {
    uint32_t *next = indices;
    for (uint32_t i = 0; i < VERTICES; i++) {
        uint32_t panel = i / (SIDE * SIDE);
        uint32_t row = i / SIDE % SIDE;
        float u = (float)(i % SIDE) / (SIDE - 1);
        float v = (float)row / (SIDE - 1);
        float x = (float)panel + u;
        made[i] = (vertex){.position = {x, v, height(x, v, 0)}, .uv = {u, v}};
        const uint32_t square[6] = {i, i + 1, i + SIDE + 1, i, i + SIDE + 1, i + SIDE};
        for (size_t k = 0; u < 1 && v < 1 && k < 6; k++) {
            *next++ = square[k];
        }
    }
}

/* Gives the buffer of the split cloth, and its plan. */
static vertex *prepare(nrm_plan **plan, nrm_split **split) {
    nrm_mesh mesh = nrm_triangles(indices, TRIANGLES, VERTICES);
    mesh.rest = nrm_input_strided_f32(made->position, sizeof(vertex));
    nrm_sharing sharing = {.shading = NRM_SHADING_CREASED, .crease_angle = 0.5, .weld = true};
    require(nrm_split_create(&mesh, &sharing, NULL, split, NULL));

    mesh = (*split)->buffer_mesh;
    vertex *buffer = calloc(mesh.vertex_count, sizeof *buffer);
    require(buffer ? nrm_split_copy(*split, sizeof(vertex), made, 0, buffer, 0) : NRM_ERROR_MEMORY);
    mesh.rest = nrm_input_strided_f32(buffer->position, sizeof(vertex));
    mesh.uvs = nrm_input_uv_f32(buffer->uv, sizeof(vertex));
    require(nrm_plan_create(&mesh, NULL, plan, NULL));
    return buffer;
}

static double angle_between(const uint32_t *a, const uint32_t *b) {
    nrm_difference difference;
    require(nrm_compare(nrm_input_strided(a, sizeof *a, NRM_FORMAT_SNORM10),
                        nrm_input_strided(b, sizeof *b, NRM_FORMAT_SNORM10), 1, &difference));
    return difference.angle;
}

static bool looks_right(const vertex *buffer, const nrm_split *split) {
    bool right = split->mesh.vertex_count == VERTICES + 2 * SIDE;
    for (size_t row = 0; row < SIDE; row++) {
        const vertex *left = &buffer[row * SIDE + SIDE - 1];
        right &= row == FOLD || left->normal == buffer[(SIDE + row) * SIDE].normal;
        right &= fabs(angle_between(&left->normal, &left->tangent) - acos(0)) < 0.01;
    }
    for (size_t copy = VERTICES; copy < split->mesh.vertex_count; copy++) {
        right &= angle_between(&buffer[copy].normal, &buffer[split->sources[copy]].normal) > 0.8;
    }
    return right;
}

int main(void) {
    make_cloth();
    nrm_plan *plan;
    nrm_split *split;
    vertex *buffer = prepare(&plan, &split);
    const nrm_frame frame = {
        .positions = nrm_input_strided_f32(buffer->position, sizeof(vertex)),
        .normals = nrm_output_strided(&buffer->normal, sizeof(vertex), NRM_FORMAT_SNORM10),
        .tangents.directions =
            nrm_output_strided(&buffer->tangent, sizeof(vertex), NRM_FORMAT_SNORM10)};

    bool right = true;
    for (int step = 0; step < FRAMES; step++) {
        for (size_t i = 0; i < split->mesh.vertex_count; i++) {
            float *position = buffer[i].position;
            position[2] = height(position[0], position[1], 0.1F * (float)step);
        }
        require(nrm_plan_update(plan, &frame, NULL));
        right &= looks_right(buffer, split);
    }
    printf("%d vertices became %zu. Over %d frames %s.\n", VERTICES, split->mesh.vertex_count,
           FRAMES, right ? "the seam stayed hidden and the fold sharp" : "something went wrong");
    free(buffer);
    nrm_split_destroy(split);
    nrm_plan_destroy(plan);
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
