/* plan_hashes ISA THREADS: prints a hash of a plan's results for each of many cases. The output
 * must be the same on every machine, build, vector instruction set and thread count.
 *
 * ISA is the set that must run, not a request: the library chooses, or NORMALIS_ISA does.
 * This is a plain program because Criterion's workers escape qemu. */
#include "samples.h"

#include <inttypes.h>
#include <normalis/transform.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The large one is enough to be shared between threads. */
enum { SMALL_SIDE = 3, MEDIUM_SIDE = 41, LARGE_SIDE = 130 };

typedef struct settings {
    const char *isa;
    int threads;
} settings;

/* FNV-1a */
static uint64_t hash_bytes(const unsigned char *bytes, size_t size) {
    uint64_t hash = 14695981039346656037U;
    for (size_t i = 0; i < size; i++) {
        hash = (hash ^ bytes[i]) * 1099511628211U;
    }
    return hash;
}

/* One hash of the normals in every packed format, and of what a matrix then makes of them. */
static uint64_t hash_packed(const nrm_plan *plan, nrm_input positions, size_t count,
                            const nrm_options *options) {
    const nrm_matrix matrix = {.rows = {{0.3, 2, 0}, {1.1, -0.7, 0.01}, {5, 0, 1e-3}}};
    enum { STRIDE = 32, NORMAL = 8, TANGENT = 24 };
    uint64_t hash = 0;
    for (nrm_format format = NRM_FORMAT_F16; format <= NRM_FORMAT_OCT8; format++) {
        unsigned char *vertices = memset(allocate(count, STRIDE), 0, count * STRIDE);
        nrm_tangent_input packed = {nrm_input_strided(vertices, STRIDE, format), NULL};
        nrm_output normals = nrm_output_strided_f32(vertices + NORMAL, STRIDE);
        nrm_tangent_output tangents =
            nrm_tangent_output_strided(vertices + TANGENT, STRIDE, format);
        require(
            !nrm_plan_normals(plan, positions, nrm_output_strided(vertices, STRIDE, format),
                              NULL) &&
                !nrm_transform_normals(matrix, packed.directions, normals, count, options, NULL) &&
                !nrm_transform_tangents(matrix, packed, tangents, count, options, NULL),
            "packed normals are written and transformed");
        hash = hash * 31 + hash_bytes(vertices, count * STRIDE);
        free(vertices);
    }
    return hash;
}

/* Prints the f32 and f64 results. Unnormalised sums are written as SoA, to vary the stores. */
static void print_plan(const sample *sheet, const nrm_options *options, const char *isa) {
    size_t count = sheet->mesh.vertex_count;
    float *f32 = allocate(3 * count, sizeof(float));
    double *f64 = allocate(3 * count, sizeof(double));
    bool soa = options->unnormalized;
    const nrm_input inputs[] = {nrm_input_f32(sheet->f32), nrm_input_f64(sheet->f64)};
    const nrm_output outputs[] = {
        soa ? nrm_output_soa_f32(f32, f32 + count, f32 + 2 * count) : nrm_output_f32(f32),
        soa ? nrm_output_soa_f64(f64, f64 + count, f64 + 2 * count) : nrm_output_f64(f64)};
    const size_t sizes[] = {3 * count * sizeof(float), 3 * count * sizeof(double)};

    nrm_plan *plan = NULL;
    require(nrm_plan_create(&sheet->mesh, options, &plan, NULL) == NRM_OK, "a plan is made");
    for (size_t i = 0; i < 2; i++) {
        nrm_report report;
        require(nrm_plan_normals(plan, inputs[i], outputs[i], &report) == NRM_OK, "a plan updates");
        require(strcmp(nrm_isa_name(report.isa), isa) == 0, "the named instruction set runs");
        printf(" %016" PRIx64 " (%zu undefined)", hash_bytes(outputs[i].x, sizes[i]),
               report.undefined);
        if (options->weight == NRM_WEIGHT_AREA && !soa && count < (size_t)FAR_SIDE * FAR_SIDE) {
            printf(" %016" PRIx64, hash_packed(plan, inputs[i], count, options));
        }
    }
    putchar('\n');
    nrm_plan_destroy(plan);
    free(f32);
    free(f64);
}

static void require_agreement(const float *a, const float *b, size_t count) {
    nrm_difference difference;
    require(nrm_compare(nrm_input_f32(a), nrm_input_f32(b), count, &difference) == NRM_OK &&
                difference.angle < 1e-5,
            "the kernels agree with the scalar reference");
}

/* The calls without a plan promise no equal bits, so they are held to the reference instead. */
static void check_without_plan(const sample *sheet, const nrm_options *options) {
    const nrm_mesh *mesh = &sheet->mesh;
    nrm_input input = nrm_input_f32(sheet->f32);
    nrm_options both[2] = {*options, *options};
    both[1].isa = NRM_ISA_REFERENCE;
    float *vertices[2];
    float *faces[2];
    for (size_t i = 0; i < 2; i++) {
        vertices[i] = allocate(3 * mesh->vertex_count, sizeof(float));
        faces[i] = allocate(3 * mesh->face_count, sizeof(float));
        nrm_face_output face_output = {.normals = nrm_output_f32(faces[i])};
        require(nrm_normals(mesh, input, nrm_output_f32(vertices[i]), &both[i], NULL) == NRM_OK &&
                    nrm_face_normals(mesh, input, face_output, &both[i], NULL) == NRM_OK,
                "the calls without a plan succeed");
    }
    require_agreement(vertices[0], vertices[1], mesh->vertex_count);
    require_agreement(faces[0], faces[1], mesh->face_count);
    for (size_t i = 0; i < 2; i++) {
        free(vertices[i]);
        free(faces[i]);
    }
}

static void print_sample(uint32_t side, sample_faces faces, sample_flaw flaw, settings run) {
    sample sheet = sample_create(side, faces, flaw);
    int last_weight = side == FAR_SIDE ? NRM_WEIGHT_AREA : NRM_WEIGHT_MAX;
    for (int weight = NRM_WEIGHT_AREA; weight <= last_weight; weight++) {
        for (int sums = 0; sums < (side >= LARGE_SIDE ? 1 : 2); sums++) {
            nrm_options options = {.weight = (nrm_weight)weight,
                                   .threads = run.threads,
                                   .unnormalized = sums,
                                   .clockwise = sums};
            printf("side %" PRIu32 " faces %d flaw %d weight %d sums %d:", side, faces, flaw,
                   weight, sums);
            print_plan(&sheet, &options, run.isa);
            if (flaw == FLAWLESS && side < LARGE_SIDE) {
                check_without_plan(&sheet, &options);
            }
        }
    }
    sample_destroy(&sheet);
}

/* Only plans for AVX-512 have anything to leave out, and many machines have that only here. */
static void check_size_of_strips(void) {
    enum { STRIPS = 400, QUADS_EACH = 3, VERTICES_EACH = 2 * QUADS_EACH + 2 };
    static uint32_t indices[STRIPS * QUADS_EACH][6];
    for (uint32_t quad = 0; quad < STRIPS * QUADS_EACH; quad++) {
        uint32_t v = quad / QUADS_EACH * VERTICES_EACH + quad % QUADS_EACH * 2;
        memcpy(indices[quad], (uint32_t[]){v, v + 1, v + 2, v + 2, v + 1, v + 3}, sizeof *indices);
    }
    nrm_mesh mesh =
        nrm_triangles(*indices, (size_t)2 * STRIPS * QUADS_EACH, (size_t)STRIPS * VERTICES_EACH);
    nrm_plan *plan = NULL;
    require(nrm_plan_create(&mesh, NULL, &plan, NULL) == NRM_OK &&
                nrm_plan_size(plan) <= 32 * mesh.face_count,
            "a plan keeps at most 32 bytes a triangle");
    nrm_plan_destroy(plan);
}

int main(int count, char **arguments) {
    require(count == 3, "the arguments are ISA and THREADS");
    settings run = {arguments[1], (int)strtol(arguments[2], NULL, 10)};
    for (sample_faces faces = TRIANGLES; faces < FACE_KIND_COUNT; faces++) {
        for (sample_flaw flaw = FLAWLESS; flaw < FLAW_COUNT; flaw++) {
            print_sample(SMALL_SIDE, faces, flaw, run);
            print_sample(MEDIUM_SIDE, faces, flaw, run);
        }
        print_sample(LARGE_SIDE, faces, NON_FINITE, run);
    }
    print_sample(FAR_SIDE, TRIANGLES, NON_FINITE, run);
    check_size_of_strips();
    return EXIT_SUCCESS;
}
