/* The caller's floating-point environment: traps, and flush-to-zero. */
#include "checks.h"

#include <fenv.h>
#include <math.h>

#ifdef __x86_64__
#include <xmmintrin.h>

enum { FLUSH_BITS = 0x8040 }; /* flush-to-zero, and denormals-are-zero */

static uint64_t read_control(void) {
    return _mm_getcsr() & ~(unsigned)_MM_EXCEPT_MASK;
}

static void write_control(uint64_t control) {
    _mm_setcsr((unsigned)control);
}
#else
enum { FLUSH_BITS = 1 << 24 };

static uint64_t read_control(void) {
    uint64_t control;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    return control;
}

static void write_control(uint64_t control) {
    __asm__ volatile("msr fpcr, %0" : : "r"(control));
}
#endif

enum { TEAM = 3 };

/* OpenMP keeps its workers, so the library meets the same ones in the same state. */
static void set_controls(uint64_t caller, uint64_t workers) {
#ifdef _OPENMP
#pragma omp parallel num_threads(TEAM)
#endif
    write_control(workers);
    write_control(caller);
}

static void expect_controls(uint64_t caller, uint64_t workers, const scenario *scenario) {
    REQUIRE(read_control() == caller, "%s: changed the caller's mode", describe(scenario).text);
    write_control(workers);
    int changed = 0;
#ifdef _OPENMP
#pragma omp parallel num_threads(TEAM) reduction(+ : changed)
#endif
    changed += read_control() != workers;
    REQUIRE(changed == 0, "%s: changed the mode of %d workers", describe(scenario).text, changed);
}

/* A trap ends the test with SIGFPE. Destroys the mesh. */
static void expect_no_trap(test_mesh mesh, unsigned axes) {
    uint64_t quiet = read_control();
    if (feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW) == -1) {
        cr_skip_test("this CPU has no floating-point traps");
    }
    uint64_t trapping = read_control();
    fedisableexcept(FE_ALL_EXCEPT);
    for (sweep sweep = {.base.options.threads = TEAM, .axes = axes}; sweep_next(&sweep);) {
        test_call call = call_prepare(&mesh, &sweep.now);
        set_controls(trapping, trapping);
        call_execute(&call);
        expect_controls(trapping, trapping, &sweep.now);
        set_controls(quiet, quiet);
        expect_ordinary_bits(&call, &mesh, &sweep.now);
    }
    mesh_destroy(&mesh);
}

/* Every kind of vertex and of degenerate face, without the zoo's extreme scales. */
static test_mesh ordinary_zoo(size_t side, cells cells) {
    test_mesh mesh = shape_zoo(side, cells);
    for (size_t vertex = 0; vertex < mesh.vertex_count; vertex++) {
        double distance = point_length(mesh.points[vertex]);
        double scale = distance > 1e6 ? 1e-7 : 1;
        for (int axis = 0; axis < 3; axis++) {
            mesh.points[vertex].xyz[axis] *= distance < 1e-6 ? 1e7 : scale;
        }
    }
    for (size_t face = 0; face < mesh.face_count; face += 97) {
        const uint32_t *corners = mesh.indices + mesh.offsets[face];
        mesh.points[corners[0]] = mesh.points[corners[1]];
    }
    return mesh;
}

Test(traps, none_for_degenerate_faces) {
    for (cells cells = 0; cells < CELLS_COUNT; cells++) {
        expect_no_trap(ordinary_zoo(6, cells), EVERY_KERNEL | VARY_NORMALIZING | VARY_FORMATS);
    }
}

Test(traps, none_for_a_mesh_collapsed_to_the_origin) {
    for (cells cells = 0; cells < CELLS_COUNT; cells++) {
        test_mesh mesh = shape_terrain(5, cells);
        mesh_scale(&mesh, 0);
        expect_no_trap(mesh, EVERY_KERNEL | VARY_NORMALIZING);
    }
}

/* The bytes between strided positions are signalling NaNs, or numbers whose squares overflow. */
Test(traps, none_from_padding_lanes_or_from_gaps_in_the_input) {
    for (size_t size = 1; size <= 17; size += 4) {
        expect_no_trap(shape_band(size, size % CELLS_COUNT), EVERY_KERNEL | VARY_LAYOUT);
    }
}

Test(traps, none_for_edges_from_1e_minus_9_to_1e9) {
    for (int power = -9; power <= 9; power++) {
        test_mesh mesh = shape_terrain(4, CELLS_MIXED);
        mesh_scale(&mesh, pow(10, power));
        expect_no_trap(mesh, EVERY_ENGINE | VARY_WEIGHT);
    }
}

Test(traps, none_in_workers) {
    expect_no_trap(ordinary_zoo(THREADED_SIDE, CELLS_TRIANGLES), VARY_PATH | VARY_WEIGHT);
    expect_no_trap(ordinary_zoo(THREADED_SIDE, CELLS_MIXED), VARY_PATH | VARY_PRECISION);
}

/* A plane with heights that are denormal in f32: it slopes unless they are flushed. */
static test_mesh denormal_slope(void) {
    test_mesh mesh = shape_terrain(THREADED_SIDE, CELLS_TRIANGLES);
    for (size_t vertex = 0; vertex < mesh.vertex_count; vertex++) {
        mesh.points[vertex].xyz[2] = 1e-40 * mesh.points[vertex].xyz[0];
    }
    return mesh;
}

static void expect_mode_of_caller(bool caller_flushes) {
    test_mesh mesh = denormal_slope();
    uint64_t gradual = read_control();
    uint64_t caller = caller_flushes ? gradual | FLUSH_BITS : gradual;
    uint64_t workers = caller ^ FLUSH_BITS;
    for (sweep sweep = {.base.options.threads = TEAM, .axes = EVERY_ENGINE}; sweep_next(&sweep);) {
        test_call call = call_prepare(&mesh, &sweep.now);
        set_controls(caller, workers);
        call_execute(&call);
        expect_controls(caller, workers, &sweep.now);
        set_controls(gradual, gradual);
        outcome outcome = call_finish(&call);
        bool shared = THREADED && sweep.now.options.isa != NRM_ISA_REFERENCE;
        cr_assert(outcome.status == NRM_OK && shared == (outcome.report.threads > 1));
        for (size_t i = 0; i < outcome.count; i++) {
            REQUIRE((outcome.normals[i].xyz[0] == 0) == caller_flushes, "%s: result %zu has x %g",
                    describe(&sweep.now).text, i, outcome.normals[i].xyz[0]);
        }
        outcome_destroy(&outcome);
    }
    mesh_destroy(&mesh);
}

Test(flush_to_zero, workers_adopt_it_and_go_back) {
    expect_mode_of_caller(true);
}

Test(flush_to_zero, workers_give_it_up_and_go_back) {
    expect_mode_of_caller(false);
}

Test(flush_to_zero, the_whole_range_of_scales_stays_right) {
    uint64_t flushing = read_control() | FLUSH_BITS;
    set_controls(flushing, flushing);
    test_mesh mesh = {0};
    for (int power = -15; power <= 15; power++) {
        test_mesh part = shape_terrain(3, CELLS_MIXED);
        mesh_scale(&part, pow(10, power));
        mesh_absorb(&mesh, part);
    }
    expect_right(mesh, EVERY_KERNEL);
}
