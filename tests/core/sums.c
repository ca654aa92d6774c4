/* Accumulating and finishing as separate calls, nodal area vectors, and nodal areas. */
#include "seams.h"

#include <fenv.h>
#include <float.h>
#include <math.h>
#include <normalis/solver.h>
#include <stdlib.h>
#include <string.h>

static size_t real_size(nrm_format format) {
    return format == NRM_FORMAT_F64 ? sizeof(double) : sizeof(float);
}

static double real_at(const void *array, nrm_format format, size_t index) {
    double wide;
    float narrow;
    memcpy(format == NRM_FORMAT_F64 ? (void *)&wide : (void *)&narrow,
           (const char *)array + index * real_size(format), real_size(format));
    return format == NRM_FORMAT_F64 ? wide : narrow;
}

static point vector_at(nrm_sums sums, size_t vertex) {
    point vector;
    for (size_t axis = 0; axis < 3; axis++) {
        vector.xyz[axis] = real_at(sums.values, sums.format, 4 * vertex + axis);
    }
    return vector;
}

/* The caller frees the values. */
static nrm_sums accumulated(const test_mesh *mesh, const scenario *way) {
    test_call call = call_prepare(mesh, way);
    nrm_format format = way->input_format;
    nrm_sums sums = {filled(4 * mesh->vertex_count, real_size(format)), format};
    nrm_status status;
    if (way->path == PATH_PLAN) {
        nrm_plan *plan;
        REQUIRE(nrm_plan_create(&call.mesh, &way->options, &plan, NULL) == NRM_OK, "no plan");
        status = nrm_plan_accumulate(plan, call.positions, sums, NULL);
        nrm_plan_destroy(plan);
    } else {
        status = nrm_accumulate(&call.mesh, call.positions, sums, &way->options, NULL);
    }
    REQUIRE(status == NRM_OK, "%s: %s", describe(way).text, nrm_status_text(status));
    call_destroy(&call);
    return sums;
}

/* Deals the faces out at random to ranks, and adds up their sums as a halo exchange would. */
static nrm_sums exchanged(const test_mesh *mesh, const scenario *way, size_t ranks) {
    nrm_format format = way->input_format;
    nrm_sums total = {calloc(4 * mesh->vertex_count, real_size(format)), format};
    for (size_t rank = 0; rank < ranks; rank++) {
        test_mesh part = {0};
        for (const point *at = mesh->points; at < mesh->points + mesh->vertex_count; at++) {
            mesh_add_vertex(&part, at->xyz[0], at->xyz[1], at->xyz[2]);
        }
        uint64_t seed = ranks;
        for (size_t face = 0; face < mesh->face_count; face++) {
            if ((size_t)random_between(&seed, 0, (double)ranks) == rank) {
                const uint32_t *start = mesh->offsets + face;
                mesh_add_face(&part, mesh->indices + start[0], start[1] - start[0]);
            }
        }
        nrm_sums sums = accumulated(&part, way);
        for (size_t i = 0; i < 4 * mesh->vertex_count; i++) {
            if (format == NRM_FORMAT_F64) {
                ((double *)total.values)[i] += ((double *)sums.values)[i];
            } else {
                ((float *)total.values)[i] += ((float *)sums.values)[i];
            }
        }
        free(sums.values);
        mesh_destroy(&part);
    }
    return total;
}

static void expect_finished(nrm_sums sums, size_t count, const answer *answers,
                            const scenario *way) {
    point *normals = filled(count, sizeof *normals);
    nrm_report report;
    REQUIRE(nrm_finish(sums, count, NULL, nrm_output_f64(normals->xyz), &way->options, &report) ==
                NRM_OK,
            "%s", report.cause);
    size_t undefined = 0;
    for (size_t vertex = 0; vertex < count; vertex++) {
        const answer *right = &answers[vertex];
        double bound = conditioned_bound(way, right->condition);
        bool fell_back = is_fallback(normals[vertex], way);
        undefined += fell_back;
        REQUIRE(fell_back ? !right->defined || bound > 0.25
                          : right->defined && relative_error(normals[vertex], right, way) <= bound,
                "%s: vertex %zu is wrong", describe(way).text, vertex);
    }
    REQUIRE(report.undefined == undefined, "%s: miscounted", describe(way).text);
    free(normals);
}

/* Once and from a plan. */
static bool next_way(sweep *ways) {
    ways->axes |= VARY_ISA | VARY_VERTEX_PATH | VARY_PRECISION;
    while (sweep_next(ways)) {
        if (ways->now.path != PATH_WORKSPACE) {
            return true;
        }
    }
    return false;
}

Test(sums, the_result_does_not_depend_on_the_partition) {
    for (cells kind = 0; kind < CELLS_COUNT; kind++) {
        test_mesh mesh = shape_terrain(9, kind);
        mesh.points[13].xyz[1] = NAN;
        mesh.points[57].xyz[0] = INFINITY;
        mesh_absorb(&mesh, shape_two_sided(4, kind));
        if (kind != CELLS_QUADS) {
            mesh_absorb(&mesh, shape_zoo(4, kind));
        }
        for (sweep ways = {.base = marked_scenario(), .axes = VARY_WEIGHT | VARY_NORMALIZING};
             next_way(&ways);) {
            ways.now.options.clockwise = kind == CELLS_MIXED;
            answer *answers = oracle(&mesh, &ways.now);
            for (size_t ranks = 1; ranks <= 3; ranks += 2) {
                nrm_sums sums = exchanged(&mesh, &ways.now, ranks);
                for (size_t i = 0; i < 4 * mesh.vertex_count; i++) {
                    REQUIRE(!isnan(real_at(sums.values, sums.format, i)), "a sum holds NaN");
                }
                expect_finished(sums, mesh.vertex_count, answers, &ways.now);
                free(sums.values);
            }
            free(answers);
        }
        mesh_destroy(&mesh);
    }
}

Test(sums, a_plan_gives_the_same_bits_everywhere) {
    test_mesh mesh = shape_zoo(70, CELLS_MIXED);
    for (sweep kinds = {.axes = VARY_WEIGHT | VARY_PRECISION}; sweep_next(&kinds);) {
        kinds.now.path = PATH_PLAN;
        nrm_sums first = accumulated(&mesh, &kinds.now);
        for (sweep ways = {.base = kinds.now, .axes = VARY_VECTOR_ISA | VARY_THREADS};
             sweep_next(&ways);) {
            nrm_sums sums = accumulated(&mesh, &ways.now);
            REQUIRE(
                !memcmp(sums.values, first.values, 4 * mesh.vertex_count * real_size(sums.format)),
                "%s: other bits", describe(&ways.now).text);
            free(sums.values);
        }
        free(first.values);
    }
    mesh_destroy(&mesh);
}

Test(sums, threads_share_a_large_mesh) {
    test_mesh mesh = shape_terrain(THREADED_SIDE, CELLS_TRIANGLES);
    scenario way = marked_scenario();
    way.options.threads = 3;
    answer *answers = oracle(&mesh, &way);
    nrm_sums sums = accumulated(&mesh, &way);
    expect_finished(sums, mesh.vertex_count, answers, &way);
    free(sums.values);
    free(answers);
    mesh_destroy(&mesh);
}

Test(sums, vertices_of_a_group_get_its_sum) {
    test_mesh whole = shape_zoo(12, CELLS_MIXED);
    seamed cut = cut_seams(&whole, CUT_AT_RANDOM);
    nrm_mesh mesh = seamed_connectivity(&cut, true);
    nrm_input positions = nrm_input_f64(whole.points->xyz);
    for (sweep ways = {.base = marked_scenario()}; next_way(&ways);) {
        scenario way = ways.now;
        way.input_format = way.output_format = NRM_FORMAT_F64;
        nrm_sums sums = {filled(4 * mesh.vertex_count, sizeof(double)), NRM_FORMAT_F64};
        nrm_plan *plan;
        cr_assert_eq(nrm_plan_create(&mesh, &way.options, &plan, NULL), NRM_OK);
        cr_assert_eq(way.path == PATH_PLAN
                         ? nrm_plan_accumulate(plan, positions, sums, NULL)
                         : nrm_accumulate(&mesh, positions, sums, &way.options, NULL),
                     NRM_OK);
        answer *sources = oracle(&whole, &way);
        answer *answers = filled(mesh.vertex_count, sizeof *answers);
        for (size_t vertex = 0; vertex < mesh.vertex_count; vertex++) {
            answers[vertex] = sources[cut.sources[vertex]];
        }
        expect_finished(sums, mesh.vertex_count, answers, &way);
        free(answers);
        free(sources);
        free(sums.values);
        nrm_plan_destroy(plan);
    }
    seamed_destroy(&cut);
    mesh_destroy(&whole);
}

/* ---- Closed surfaces ---- */

static const scenario nodal = {.options = {.unnormalized = true, .fallback = {7, 7, 7}}};

typedef struct balance {
    double imbalance; /* the length of the vectors' sum, over the sum of their lengths */
    double volume;
} balance;

static balance balance_of(const test_mesh *mesh, const scenario *way) {
    nrm_sums sums = exchanged(mesh, way, 2);
    long double total[3] = {0};
    long double volume = 0;
    double area = 0;
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        point vector = vector_at(sums, vertex);
        area += point_length(vector);
        for (size_t axis = 0; axis < 3; axis++) {
            total[axis] += vector.xyz[axis];
            volume += (long double)vector.xyz[axis] * mesh->points[vertex].xyz[axis] / 3;
        }
    }
    free(sums.values);
    point net = {{(double)total[0], (double)total[1], (double)total[2]}};
    return (balance){point_length(net) / area, (double)volume};
}

/* Of tetrahedra between the origin, each face's mean corner and each of its edges. */
static double enclosed_volume(const test_mesh *mesh) {
    long double volume = 0;
    for (size_t face = 0; face < mesh->face_count; face++) {
        const uint32_t *corners = mesh->indices + mesh->offsets[face];
        size_t size = mesh->offsets[face + 1] - mesh->offsets[face];
        for (size_t term = 0; term < 3 * size * size; term++) {
            size_t axis = term % 3;
            size_t edge = term / 3 % size;
            const double *a = mesh->points[corners[edge]].xyz;
            const double *b = mesh->points[corners[(edge + 1) % size]].xyz;
            long double cross = (long double)a[(axis + 1) % 3] * b[(axis + 2) % 3] -
                                (long double)a[(axis + 2) % 3] * b[(axis + 1) % 3];
            volume += cross * mesh->points[corners[term / 3 / size]].xyz[axis] / (6.0L * size);
        }
    }
    return (double)volume;
}

Test(sums, area_vectors_of_a_closed_surface_balance_and_give_its_volume) {
    for (cells kind = 0; kind < CELLS_COUNT; kind++) {
        test_mesh mesh = shape_torus(8, kind);
        uint64_t seed = 5;
        for (size_t i = 0; i < 3 * mesh.vertex_count; i++) { /* so that every face is warped */
            double *coordinate = &mesh.points[i / 3].xyz[i % 3];
            *coordinate = (float)(*coordinate + random_between(&seed, -0.2, 0.2));
        }
        double volume = enclosed_volume(&mesh);
        for (sweep ways = {.base = nodal, .axes = VARY_WINDING}; next_way(&ways);) {
            balance found = balance_of(&mesh, &ways.now);
            double bound = 4 * scenario_epsilon(&ways.now);
            double sign = ways.now.options.clockwise ? -1 : 1;
            REQUIRE(found.imbalance <= bound && fabs(sign * found.volume / volume - 1) <= bound,
                    "%s: imbalance %g, volume %.17g for %.17g", describe(&ways.now).text,
                    found.imbalance, found.volume, volume);
        }
        mesh_destroy(&mesh);
    }
}

Test(sums, a_sliver_keeps_a_surface_closed_but_gives_no_direction) {
    for (sweep ways = {.base = nodal}; next_way(&ways);) {
        /* A tetrahedron with a T-junction, whose gap is one step of its coordinates wide. */
        double gap = ways.now.input_format == NRM_FORMAT_F64 ? 0x1p-40 : 0x1p-12;
        double far = gap / scenario_epsilon(&ways.now);
        test_mesh mesh = {0};
        const double corners[5][3] = {{0, 0, 0}, {2, 0, 0}, {0, 2, 0}, {0, 0, 2}, {1, gap, 0}};
        for (size_t i = 0; i < 5; i++) {
            mesh_add_vertex(&mesh, corners[i][0], far + corners[i][1], corners[i][2]);
        }
        MESH_ADD_FACE(&mesh, 0, 4, 1);
        nrm_sums alone = accumulated(&mesh, &ways.now);
        REQUIRE(fabs(vector_at(alone, 4).xyz[2] / gap * 3 + 1) < 1e-6, "the sliver was dropped");
        expect_finished(alone, 5, (answer[5]){{0}}, &ways.now);
        free(alone.values);
        MESH_ADD_FACE(&mesh, 0, 2, 4);
        MESH_ADD_FACE(&mesh, 4, 2, 1);
        MESH_ADD_FACE(&mesh, 0, 1, 3);
        MESH_ADD_FACE(&mesh, 1, 2, 3);
        MESH_ADD_FACE(&mesh, 2, 0, 3);
        REQUIRE(balance_of(&mesh, &ways.now).imbalance <= 2 * scenario_epsilon(&ways.now),
                "%s: the surface leaks", describe(&ways.now).text);
        mesh_destroy(&mesh);
    }
}

Test(sums, vectors_that_cancel_stay_as_they_are) {
    test_mesh mesh = shape_two_sided(6, CELLS_MIXED);
    for (sweep ways = {.base = nodal}; next_way(&ways);) {
        nrm_sums sums = accumulated(&mesh, &ways.now);
        for (size_t vertex = 0; vertex < mesh.vertex_count; vertex++) {
            REQUIRE(point_length(vector_at(sums, vertex)) < 16 * scenario_epsilon(&ways.now),
                    "%s: vertex %zu has a load", describe(&ways.now).text, vertex);
        }
        free(sums.values);
    }
    mesh_destroy(&mesh);
}

/* ---- Nodal areas ---- */

/* The caller frees. Beside a non-finite position they are NaN. */
static double *shares_of_faces(const test_mesh *mesh, scenario way) {
    way.path = PATH_FACES;
    answer *faces = oracle(mesh, &way);
    double *shares = calloc(mesh->vertex_count, sizeof *shares);
    for (size_t face = 0; face < mesh->face_count; face++) {
        const uint32_t *start = mesh->offsets + face;
        double share = faces[face].defined ? (double)faces[face].length / (start[1] - start[0]) : 0;
        for (size_t corner = start[0]; corner < start[1]; corner++) {
            share += 0 * mesh->points[mesh->indices[corner]].xyz[0];
        }
        for (size_t corner = start[0]; corner < start[1]; corner++) {
            shares[mesh->indices[corner]] += share;
        }
    }
    free(faces);
    return shares;
}

Test(sums, nodal_areas_are_equal_shares_of_the_faces) {
    for (cells kind = 0; kind < CELLS_COUNT; kind++) {
        test_mesh mesh = shape_terrain(9, kind);
        mesh.points[33].xyz[0] = NAN;
        mesh_add_vertex(&mesh, 0, 0, 0);
        mesh_absorb(&mesh, shape_two_sided(4, kind));
        if (kind == CELLS_MIXED) {
            mesh_absorb(&mesh, shape_polygon(40));
            mesh_scale(&mesh, 1e-12);
        }
        scenario base = {.options = {NRM_WEIGHT_ANGLE, .clockwise = true, .fallback = {7, 7, 7}}};
        for (sweep ways = {.base = base, .axes = VARY_ISA | VARY_FORMATS | VARY_LAYOUT};
             sweep_next(&ways);) {
            nrm_format format = ways.now.output_format;
            ways.now.options.skip_unused = ways.now.input_layout == LAYOUT_SOA;
            double *shares = shares_of_faces(&mesh, ways.now);
            test_call call = call_prepare(&mesh, &ways.now);
            buffer areas = buffer_create(mesh.vertex_count * real_size(format), BEFORE_GUARD);
            REQUIRE(nrm_nodal_areas(&call.mesh, call.positions, areas.bytes, format,
                                    &ways.now.options, NULL) == NRM_OK,
                    "failed");
            for (size_t vertex = 0; vertex < mesh.vertex_count; vertex++) {
                double area = real_at(areas.bytes, format, vertex);
                double right = isnan(shares[vertex]) ? 0 : shares[vertex];
                bool skipped = ways.now.options.skip_unused && shares[vertex] == 0;
                REQUIRE(skipped || fabs(area - right) <= contract_bound(&ways.now) * right,
                        "%s: area %zu is %g, not %g", describe(&ways.now).text, vertex, area,
                        right);
            }
            buffer_destroy(&areas);
            call_destroy(&call);
            free(shares);
        }
        mesh_destroy(&mesh);
    }
}

/* ---- Buffers and errors ---- */

Test(sums, finishing_a_list_gives_the_same_bits_and_writes_nothing_else) {
    test_mesh mesh = shape_zoo(14, CELLS_MIXED);
    mesh_absorb(&mesh, shape_box(1, 2, 3));
    MESH_ADD_FACE(&mesh, mesh_add_vertex(&mesh, 0, 0, 0), mesh_add_vertex(&mesh, 1, 0, 0),
                  mesh_add_vertex(&mesh, 0, 1, 0)); /* its sums have negative zeros */
    size_t count = mesh.vertex_count;
    uint32_t *order = random_permutation(count, 3);
    for (size_t i = 0; i < count; i++) {
        order[i]++;
    }
    const nrm_format formats[] = {NRM_FORMAT_F32, NRM_FORMAT_F64, NRM_FORMAT_F16, NRM_FORMAT_OCT16};
    for (sweep ways = {.base.options.clockwise = true}; next_way(&ways);) {
        nrm_sums sums = accumulated(&mesh, &ways.now);
        for (size_t i = 0; i < 2 * COUNT_OF(formats); i++) {
            char *all = filled(count, 24);
            char *some = filled(count, 24);
            nrm_list list = {order, i % 2 ? count : count / 2, 1};
            const nrm_options *options = &ways.now.options;
            nrm_format format = formats[i / 2];
            REQUIRE(!nrm_finish(sums, count, NULL, nrm_output_strided(all, 24, format), options,
                                NULL) &&
                        !nrm_finish(sums, count, &list, nrm_output_strided(some, 24, format),
                                    options, NULL),
                    "failed");
            for (size_t place = list.count; place < count; place++) {
                memset(all + 24 * (size_t)(order[place] - 1), 0xff, 24);
            }
            REQUIRE(!memcmp(all, some, 24 * count), "%s: other bits", describe(&ways.now).text);
            free(some);
            free(all);
        }
        free(sums.values);
    }
    free(order);
    mesh_destroy(&mesh);
}

Test(sums, finite_input_raises_no_exception) {
    for (int power = -9; power <= 8; power += 17) {
        test_mesh mesh = shape_tangle(60, 100);
        mesh_absorb(&mesh, shape_two_sided(5, CELLS_MIXED));
        mesh_absorb(&mesh, shape_terrain(8, CELLS_MIXED));
        mesh_scale(&mesh, pow(10, power));
        point *results = filled(mesh.vertex_count, sizeof *results);
        for (sweep ways = {.axes = VARY_WEIGHT | VARY_NORMALIZING}; next_way(&ways);) {
            test_call call = call_prepare(&mesh, &ways.now);
            feclearexcept(FE_ALL_EXCEPT);
            nrm_sums sums = accumulated(&mesh, &ways.now);
            REQUIRE(!nrm_finish(sums, mesh.vertex_count, NULL, call.output.normals, &call.options,
                                NULL) &&
                        !nrm_nodal_areas(&call.mesh, call.positions, results, sums.format,
                                         &call.options, NULL) &&
                        !fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW),
                    "%s: an exception at 1e%d", describe(&ways.now).text, power);
            free(sums.values);
            call_destroy(&call);
        }
        free(results);
        mesh_destroy(&mesh);
    }
}

Test(sums, need_no_padding_or_alignment) {
    for (size_t faces = 1; faces < 40; faces += 3) {
        test_mesh mesh = shape_band(faces, CELLS_TRIANGLES);
        for (sweep ways = {.axes = VARY_GUARDS}; next_way(&ways);) {
            const scenario *way = &ways.now;
            size_t size = 4 * mesh.vertex_count * real_size(way->input_format);
            size_t shift = way->placement == AFTER_GUARD && faces % 2;
            buffer memory = buffer_create(size + shift, way->placement);
            nrm_sums sums = {memory.bytes + shift, way->input_format};
            test_call call = call_prepare(&mesh, way);
            nrm_plan *plan;
            REQUIRE(
                !nrm_plan_create(&call.mesh, &way->options, &plan, NULL) &&
                    !(way->path == PATH_PLAN
                          ? nrm_plan_accumulate(plan, call.positions, sums, NULL)
                          : nrm_accumulate(&call.mesh, call.positions, sums, &way->options, NULL)),
                "failed");
            answer *answers = oracle(&mesh, way);
            expect_finished(sums, mesh.vertex_count, answers, way);
            free(answers);
            nrm_plan_destroy(plan);
            call_destroy(&call);
            buffer_destroy(&memory);
        }
        mesh_destroy(&mesh);
    }
}

Test(sums, bad_arguments_are_refused_before_anything_is_written) {
    const double xyz[9] = {0, 0, 0, 1, 0, 0, 0, 1, 0};
    double values[12] = {0};
    double normals[9] = {0};
    nrm_input positions = nrm_input_f64(xyz);
    nrm_output output = nrm_output_f64(normals);
    nrm_sums sums = {values, NRM_FORMAT_F64};
    nrm_mesh mesh = nrm_triangles((uint32_t[]){0, 1, 2}, 1, 3);
    nrm_mesh broken = nrm_triangles((uint32_t[]){0, 1, 3}, 1, 3);
    const nrm_options options = {.fallback = {1, 1, 1}};
    const nrm_status refused[] = {
        nrm_accumulate(&mesh, positions, (nrm_sums){values, NRM_FORMAT_F32}, NULL, NULL),
        nrm_accumulate(&mesh, positions, (nrm_sums){values, NRM_FORMAT_F16}, NULL, NULL),
        nrm_accumulate(&mesh, positions, (nrm_sums){NULL, NRM_FORMAT_F64}, NULL, NULL),
        nrm_plan_accumulate(NULL, positions, sums, NULL),
        nrm_nodal_areas(&mesh, positions, values, NRM_FORMAT_SNORM8, NULL, NULL),
        nrm_finish(sums, 3, NULL, nrm_output_f64(values), &options, NULL),
        nrm_finish(sums, 3, &(nrm_list){NULL, 1, 0}, output, &options, NULL),
        nrm_used_vertices(&mesh, NULL, NULL, NULL, NULL)};
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        cr_assert_eq(refused[i], NRM_ERROR_ARGUMENT, "call %zu", i);
    }
    nrm_report report;
    cr_assert_eq(nrm_accumulate(&broken, positions, sums, NULL, &report), NRM_ERROR_INDEX);
    cr_assert_eq(report.value, 3);
    for (uint32_t bad = 0; bad <= 4; bad += 4) {
        nrm_list list = {(uint32_t[]){3, bad}, 2, 1};
        cr_assert_eq(nrm_finish(sums, 3, &list, output, &options, &report), NRM_ERROR_INDEX);
        cr_assert(report.face == 1 && report.value == bad);
    }
    cr_assert_arr_eq(values, (double[12]){0}, sizeof values);
    cr_assert_arr_eq(normals, (double[9]){0}, sizeof normals);
}
