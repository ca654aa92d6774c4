/* Partial updates, batches, and an engine's own scheduler. */
#include "seams.h"

#include <stdlib.h>
#include <string.h>

static nrm_plan *plan_for(const nrm_mesh *mesh, nrm_options options) {
    nrm_plan *plan;
    cr_assert_eq(nrm_plan_create(mesh, &options, &plan, NULL), NRM_OK);
    return plan;
}

/* The whole update of a frame, in memory that the caller frees. */
static float *full_update(const nrm_plan *plan, const float *xyz, size_t count) {
    float *normals = filled(3 * count, sizeof *normals);
    cr_assert_eq(nrm_plan_normals(plan, nrm_input_f32(xyz), nrm_output_f32(normals), NULL), NRM_OK);
    return normals;
}

/* Returns how many vertices were written. */
static size_t expect_partial_update(const nrm_plan *plan, size_t count, float *xyz,
                                    const uint32_t *moved, size_t moved_count) {
    float *before = full_update(plan, xyz, count);
    for (size_t i = 0; i < moved_count; i++) {
        xyz[3 * (size_t)moved[i] + 2] += 0.25F;
    }
    float *after = full_update(plan, xyz, count);
    float *normals = filled(3 * count, sizeof *normals);
    nrm_written written = {.vertices = filled(count, sizeof(uint32_t))};
    nrm_frame frame = {.positions = nrm_input_f32(xyz), .normals = nrm_output_f32(normals)};
    nrm_list list = {moved, moved_count, 0};
    cr_assert_eq(nrm_plan_update_moved(plan, &frame, &list, &written, NULL), NRM_OK);
    for (size_t i = 0; i < written.count; i++) {
        size_t vertex = written.vertices[i];
        REQUIRE(vertex >= written.begin && vertex < written.end, "outside the range");
        memcpy(before + 3 * vertex, normals + 3 * vertex, 3 * sizeof *normals);
        memset(normals + 3 * vertex, 0xff, 3 * sizeof *normals);
    }
    cr_assert_arr_eq(before, after, 3 * count * sizeof *after);
    cr_assert_arr_eq(normals, memset(after, 0xff, 3 * count * sizeof *after),
                     3 * count * sizeof *after, "it wrote a vertex that it did not list");
    free(written.vertices);
    free(normals);
    free(after);
    free(before);
    return written.count;
}

Test(frames, a_partial_update_has_the_bits_of_a_full_one) {
    test_mesh whole = shape_zoo(70, CELLS_MIXED);
    mesh_absorb(&whole, shape_polygon(1500));
    seamed cut = cut_seams(&whole, CUT_ISLANDS);
    for (unsigned way = 0; way < 8; way++) {
        nrm_mesh mesh = seamed_connectivity(&cut, way & 1);
        const test_mesh *standing = way & 1 ? &whole : &cut.mesh;
        nrm_plan *plan =
            plan_for(&mesh, (nrm_options){.weight = way & 2 ? NRM_WEIGHT_ANGLE : NRM_WEIGHT_AREA,
                                          .isa = way & 4 ? NRM_ISA_REFERENCE : NRM_ISA_AUTO,
                                          .partial_updates = true});
        float *xyz = narrowed(standing);
        uint32_t *order = random_permutation(standing->vertex_count, way);
        const size_t counts[] = {0, 1, 1, 1, 2, 3, 50, standing->vertex_count - 8};
        for (size_t i = 0; i < COUNT_OF(counts); i++) {
            expect_partial_update(plan, mesh.vertex_count, xyz, order + i, counts[i]);
        }
        free(order);
        free(xyz);
        nrm_plan_destroy(plan);
    }
    seamed_destroy(&cut);
    mesh_destroy(&whole);
}

Test(frames, a_partial_update_leaves_the_rest_alone) {
    test_mesh terrain = shape_terrain(200, CELLS_TRIANGLES);
    nrm_mesh mesh = mesh_connectivity(&terrain);
    nrm_plan *plan = plan_for(&mesh, (nrm_options){.partial_updates = true});
    nrm_plan *plain = plan_for(&mesh, (nrm_options){0});
    float *xyz = narrowed(&terrain);
    cr_assert_lt(expect_partial_update(plan, mesh.vertex_count, xyz, (uint32_t[]){20200}, 1), 4000);
    cr_assert_eq(expect_partial_update(plan, mesh.vertex_count, xyz, NULL, 0), 0);

    float *normals = filled(3 * mesh.vertex_count, sizeof *normals);
    nrm_frame frame = {.positions = nrm_input_f32(xyz), .normals = nrm_output_f32(normals)};
    const uint32_t moved[2] = {7, (uint32_t)mesh.vertex_count};
    nrm_report report;
    nrm_list list = {moved, 2, 1};
    cr_assert_eq(nrm_plan_update_moved(plan, &frame, &list, NULL, NULL), NRM_OK);
    cr_assert_eq(nrm_plan_update_moved(plain, &frame, &list, NULL, NULL), NRM_ERROR_ARGUMENT);
    cr_assert_eq(nrm_plan_update_moved(plan, &frame, NULL, NULL, NULL), NRM_ERROR_ARGUMENT);
    list.index_base = 0;
    cr_assert_eq(nrm_plan_update_moved(plan, &frame, &list, NULL, &report), NRM_ERROR_INDEX);
    cr_assert(report.face == 1 && report.value == mesh.vertex_count);
    free(normals);
    free(xyz);
    nrm_plan_destroy(plain);
    nrm_plan_destroy(plan);
    mesh_destroy(&terrain);
}

enum { CROWD = 40 };

typedef struct crowd {
    test_mesh shapes[CROWD];
    nrm_mesh meshes[CROWD];
    nrm_batch_item items[CROWD];
    size_t undefined;
    float *expected[CROWD];
} crowd;

/* Every other member has a plan. */
static void gather_crowd(crowd *all) {
    for (size_t i = 0; i < CROWD; i++) {
        all->shapes[i] =
            i % 5 ? shape_terrain(i + 1, i % CELLS_COUNT) : shape_zoo(i + 4, CELLS_MIXED);
        nrm_mesh *mesh = &all->meshes[i];
        *mesh = mesh_connectivity(&all->shapes[i]);
        nrm_input positions = nrm_input_f32(narrowed(&all->shapes[i]));
        nrm_plan *plan = i % 2 ? plan_for(mesh, (nrm_options){.weight = NRM_WEIGHT_ANGLE}) : NULL;
        nrm_output expected = nrm_output_f32(all->expected[i] = filled(mesh->vertex_count, 12));
        nrm_report report;
        cr_assert_eq(
            plan ? nrm_plan_normals(plan, positions, expected, &report)
                 : nrm_normals(mesh, positions, expected, &(nrm_options){.threads = 1}, &report),
            NRM_OK);
        all->undefined += report.undefined;
        all->items[i] = (nrm_batch_item){
            plan,
            plan ? NULL : mesh,
            {.positions = positions, .normals = nrm_output_f32(filled(mesh->vertex_count, 12))}};
    }
}

static void expect_and_disperse(crowd *all, size_t failing_item) {
    for (size_t i = 0; i < CROWD; i++) {
        if (i != failing_item) {
            cr_assert_arr_eq(all->items[i].frame.normals.x, all->expected[i],
                             all->meshes[i].vertex_count * 12);
        }
        nrm_plan_destroy((nrm_plan *)all->items[i].plan);
        free((void *)all->items[i].frame.positions.x);
        free(all->items[i].frame.normals.x);
        free(all->expected[i]);
        mesh_destroy(&all->shapes[i]);
    }
}

Test(frames, a_batch_equals_its_calls) {
    for (int threads = 1; threads <= 7; threads += 3) {
        crowd all = {0};
        gather_crowd(&all);
        ledger books = {0};
        nrm_allocator allocator = ledger_allocator(&books);
        nrm_report report;
        nrm_options options = {.threads = threads, .allocator = &allocator};
        cr_assert_eq(nrm_batch(all.items, CROWD, &options, &report), NRM_OK);
        cr_assert_eq(report.undefined, all.undefined);
        cr_assert_eq(report.threads, THREADED ? threads : 1);
        cr_assert(books.requests == 1 && books.live_blocks == 0 && !books.used_by_other_thread);
        cr_assert_eq(nrm_batch(all.items + 1, 1, &options, NULL), NRM_OK);
        cr_assert_eq(books.requests, 1, "a batch of plans allocated");
        books.failing_request = 2;
        cr_assert_eq(nrm_batch(all.items, CROWD, &options, NULL), NRM_ERROR_MEMORY);
        expect_and_disperse(&all, CROWD);
    }
    cr_assert_eq(nrm_batch(NULL, 0, NULL, NULL), NRM_OK);
    cr_assert_eq(nrm_batch(NULL, 1, NULL, NULL), NRM_ERROR_ARGUMENT);
}

Test(frames, a_bad_item_is_named_and_stops_no_other) {
    crowd all = {0};
    gather_crowd(&all);
    all.shapes[36].indices[4] = 999999;
    nrm_report report;
    cr_assert_eq(nrm_batch(all.items, CROWD, NULL, &report), NRM_ERROR_INDEX);
    cr_assert(report.item == 36 && report.face == 1 && report.value == 999999);
    expect_and_disperse(&all, 36);
}

typedef struct job {
    nrm_task *task;
    void *context;
    size_t part;
} job;

static void *run_job(void *context) {
    job *mine = context;
    mine->task(mine->context, mine->part);
    return NULL;
}

/* One part after another, last first, each on a new thread. */
static void run_backwards(void *context, size_t parts, nrm_task *task, void *task_context) {
    *(size_t *)context += parts;
    while (parts-- > 0) {
        pthread_t thread;
        job next = {task, task_context, parts};
        cr_assert_eq(pthread_create(&thread, NULL, run_job, &next), 0);
        pthread_join(thread, NULL);
    }
}

Test(frames, a_scheduler_runs_the_work_in_place_of_openmp) {
    size_t parts = 0;
    nrm_options options = {.scheduler = {run_backwards, &parts, 3}};
    test_mesh terrain = shape_terrain(THREADED_SIDE, CELLS_TRIANGLES);
    nrm_mesh mesh = mesh_connectivity(&terrain);
    float *xyz = narrowed(&terrain);
    nrm_plan *plans[2] = {plan_for(&mesh, (nrm_options){0}), plan_for(&mesh, options)};
    float *expected = full_update(plans[0], xyz, mesh.vertex_count);
    float *normals = full_update(plans[1], xyz, mesh.vertex_count);
    cr_assert_eq(parts, 3);
    cr_assert_arr_eq(normals, expected, mesh.vertex_count * 12);

    nrm_difference difference;
    nrm_output output = nrm_output_f32(memset(normals, 0, mesh.vertex_count * 12));
    cr_assert_eq(nrm_normals(&mesh, nrm_input_f32(xyz), output, &options, NULL), NRM_OK);
    nrm_compare(nrm_input_f32(normals), nrm_input_f32(expected), mesh.vertex_count, &difference);
    cr_assert(parts > 3 && difference.angle < 1e-5);

    crowd all = {0};
    gather_crowd(&all);
    parts = 0;
    cr_assert_eq(nrm_batch(all.items, CROWD, &options, NULL), NRM_OK);
    cr_assert_eq(parts, 3);
    expect_and_disperse(&all, CROWD);
    options.scheduler.workers = 0;
    cr_assert_eq(nrm_normals(&mesh, nrm_input_f32(xyz), output, &options, NULL),
                 NRM_ERROR_ARGUMENT);
    nrm_plan_destroy(plans[0]);
    nrm_plan_destroy(plans[1]);
    free(normals);
    free(expected);
    free(xyz);
    mesh_destroy(&terrain);
}

Test(frames, the_index_of_a_huge_polygon_is_linear) {
    test_mesh polygon = shape_polygon(60000);
    nrm_mesh mesh = mesh_connectivity(&polygon);
    nrm_plan *plan = plan_for(&mesh, (nrm_options){.partial_updates = true});
    float *xyz = narrowed(&polygon);
    cr_assert_lt(nrm_plan_size(plan), 64 * mesh.vertex_count);
    cr_assert_eq(expect_partial_update(plan, mesh.vertex_count, xyz, (uint32_t[]){7}, 1),
                 mesh.vertex_count);
    free(xyz);
    nrm_plan_destroy(plan);
    mesh_destroy(&polygon);
}
