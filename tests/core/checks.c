/* Assertions that the core's tests share. */
#include "checks.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

scenario marked_scenario(void) {
    return (scenario){.options.fallback = {7, -0.5, 0.25}};
}

bool is_fallback(point normal, const scenario *scenario) {
    const double *fallback = scenario->options.fallback;
    return normal.xyz[0] == fallback[0] && normal.xyz[1] == fallback[1] &&
           normal.xyz[2] == fallback[2];
}

double contract_bound(const scenario *scenario) {
    if (scenario->output_format == NRM_FORMAT_F64) {
        return 1e-13;
    }
    /* From f64 positions, only the final rounding is in f32. */
    return scenario->input_format == NRM_FORMAT_F64 ? FLT_EPSILON : 1e-5;
}

double conditioned_bound(const scenario *scenario, double condition) {
    return fmax(contract_bound(scenario), 4 * scenario_epsilon(scenario) * condition);
}

double point_length(point a) {
    return hypot(hypot(a.xyz[0], a.xyz[1]), a.xyz[2]);
}

double point_distance(point a, point b) {
    return point_length((point){{a.xyz[0] - b.xyz[0], a.xyz[1] - b.xyz[1], a.xyz[2] - b.xyz[2]}});
}

double relative_error(point normal, const answer *answer, const scenario *scenario) {
    long double scale = scenario->options.unnormalized ? 1 / answer->length : 1;
    long double squares = 0;
    for (int axis = 0; axis < 3; axis++) {
        long double error = normal.xyz[axis] * scale - answer->direction[axis];
        squares += error * error;
    }
    return sqrt((double)squares);
}

static void expect_sound_report(const nrm_report *report, const scenario *scenario) {
    const nrm_options *options = &scenario->options;
    int most_threads = options->isa == NRM_ISA_REFERENCE ? 1 : options->threads;
    REQUIRE(!report->cause && report->face == 0 && report->value == 0,
            "%s: the report of a success names a fault", describe(scenario).text);
    REQUIRE(options->isa == NRM_ISA_AUTO ? report->isa != NRM_ISA_AUTO
                                         : report->isa == options->isa,
            "%s: instruction set %d ran", describe(scenario).text, report->isa);
    REQUIRE(report->threads >= 1 && (most_threads == 0 || report->threads <= most_threads),
            "%s: %d threads ran", describe(scenario).text, report->threads);
}

outcome run(const test_mesh *mesh, const scenario *scenario) {
    ledger ledger = {0};
    nrm_allocator allocator = ledger_allocator(&ledger);
    test_call call = call_prepare(mesh, scenario);
    call.options.allocator = &allocator;
    bool intact = call_execute_watched(&call);
    REQUIRE(call.status == NRM_OK, "%s: %s", describe(scenario).text, nrm_status_text(call.status));
    REQUIRE(intact, "%s: wrote outside its results", describe(scenario).text);
    REQUIRE(ledger.live_blocks == 0, "%s: leaked", describe(scenario).text);
    REQUIRE(!ledger.used_by_other_thread, "%s: a worker allocated", describe(scenario).text);
    expect_sound_report(&call.report, scenario);
    return call_finish(&call);
}

static bool is_unit(point normal, const scenario *scenario) {
    double epsilon = scenario->output_format == NRM_FORMAT_F64 ? DBL_EPSILON : FLT_EPSILON;
    const double *xyz = normal.xyz;
    return fabs(xyz[0] * xyz[0] + xyz[1] * xyz[1] + xyz[2] * xyz[2] - 1) <= 8 * epsilon;
}

static void expect_face_numbers(const outcome *outcome, size_t face, const answer *answer,
                                double bound, const scenario *scenario) {
    double area = outcome->areas[face];
    double offset = outcome->plane_offsets[face];
    /* An area beyond the format's range rounds to infinity or towards zero, as any number does. */
    bool wide = scenario->output_format == NRM_FORMAT_F64;
    long double tiny = wide ? DBL_MIN : FLT_MIN;
    bool overflows = answer->length > (wide ? DBL_MAX : FLT_MAX);
    REQUIRE(overflows ? isinf(area) : fabsl(area - answer->length) <= bound * answer->length + tiny,
            "%s: face %zu has area %.17g, not %.17Lg", describe(scenario).text, face, area,
            answer->length);
    REQUIRE(fabsl(offset - answer->plane_offset) <= 2 * bound * answer->reach + tiny ||
                (overflows && isinf(offset)),
            "%s: face %zu has plane offset %.17g, not %.17Lg", describe(scenario).text, face,
            offset, answer->plane_offset);
}

/* Returns whether the result is the fallback. */
static bool expect_answer(const outcome *outcome, size_t index, const answer *answer,
                          const scenario *scenario, strictness strictness) {
    point normal = outcome->normals[index];
    double bound = strictness == CONDITIONED ? conditioned_bound(scenario, answer->condition)
                                             : contract_bound(scenario);
    if (is_fallback(normal, scenario)) {
        REQUIRE(!answer->defined || strictness == RIGHT_OR_FALLBACK || bound > 0.25,
                "%s: result %zu of %zu is undefined, but its condition is %g",
                describe(scenario).text, index, outcome->count, answer->condition);
        REQUIRE(!outcome->areas ||
                    (outcome->areas[index] == 0 && outcome->plane_offsets[index] == 0),
                "%s: undefined face %zu has an area or a plane", describe(scenario).text, index);
        return true;
    }
    REQUIRE(answer->defined, "%s: result %zu of %zu is (%g, %g, %g), not the fallback",
            describe(scenario).text, index, outcome->count, normal.xyz[0], normal.xyz[1],
            normal.xyz[2]);
    double error = relative_error(normal, answer, scenario);
    REQUIRE(error <= bound, "%s: result %zu of %zu, of condition %g, is out by %g; allowed %g",
            describe(scenario).text, index, outcome->count, answer->condition, error, bound);
    REQUIRE(scenario->options.unnormalized || is_unit(normal, scenario),
            "%s: result %zu has length %.17g", describe(scenario).text, index,
            point_length(normal));
    if (outcome->areas) {
        expect_face_numbers(outcome, index, answer, bound, scenario);
    }
    return false;
}

static bool have_same_answers(const scenario *a, const scenario *b) {
    return (a->path == PATH_FACES) == (b->path == PATH_FACES) &&
           a->options.weight == b->options.weight && a->options.clockwise == b->options.clockwise &&
           a->options.unnormalized == b->options.unnormalized &&
           a->input_format == b->input_format && a->output_format == b->output_format;
}

void expect_oracle(const test_mesh *mesh, scenario base, unsigned axes, strictness strictness) {
    answer *answers = NULL;
    scenario answered = base;
    for (sweep sweep = {.base = base, .axes = axes}; sweep_next(&sweep);) {
        if (!answers || !have_same_answers(&answered, &sweep.now)) {
            free(answers);
            answered = sweep.now;
            answers = oracle(mesh, &answered);
        }
        outcome outcome = run(mesh, &sweep.now);
        size_t undefined = 0;
        for (size_t i = 0; i < outcome.count; i++) {
            undefined += expect_answer(&outcome, i, &answers[i], &sweep.now, strictness);
        }
        REQUIRE(outcome.report.undefined == undefined, "%s: counted %zu fallbacks of %zu",
                describe(&sweep.now).text, outcome.report.undefined, undefined);
        outcome_destroy(&outcome);
    }
    cr_assert_not_null(answers, "the sweep was empty");
    free(answers);
}

void expect_right(test_mesh mesh, unsigned axes) {
    expect_oracle(&mesh, marked_scenario(), axes, WELL_SHAPED);
    mesh_destroy(&mesh);
}

void expect_sum(const outcome *outcome, size_t index, point sum, const scenario *scenario) {
    double length = point_length(sum);
    answer known = {.length = length};
    for (int axis = 0; axis < 3; axis++) {
        known.direction[axis] = (scenario->options.clockwise ? -1 : 1) * sum.xyz[axis] / length;
    }
    const double *found = outcome->normals[index].xyz;
    REQUIRE(relative_error(outcome->normals[index], &known, scenario) <= contract_bound(scenario),
            "%s: result %zu is (%.17g, %.17g, %.17g) for the sum (%g, %g, %g)",
            describe(scenario).text, index, found[0], found[1], found[2], sum.xyz[0], sum.xyz[1],
            sum.xyz[2]);
}

void expect_ordinary_bits(test_call *call, const test_mesh *mesh, const scenario *scenario) {
    outcome found = call_finish(call);
    outcome expected = run(mesh, scenario);
    REQUIRE(found.status == NRM_OK && outcomes_identical(&found, &expected),
            "%s: differs from an ordinary run (%s)", describe(scenario).text,
            nrm_status_text(found.status));
    outcome_destroy(&found);
    outcome_destroy(&expected);
}

void expect_equal_bits(test_mesh mesh, call_path path, unsigned outer, unsigned inner) {
    for (sweep outside = {.base.path = path, .axes = outer}; sweep_next(&outside);) {
        sweep inside = {.base = outside.now, .axes = inner};
        cr_assert(sweep_next(&inside));
        outcome first = run(&mesh, &inside.now);
        while (sweep_next(&inside)) {
            outcome other = run(&mesh, &inside.now);
            REQUIRE(outcomes_identical(&first, &other), "%s", describe(&inside.now).text);
            outcome_destroy(&other);
        }
        outcome_destroy(&first);
    }
    mesh_destroy(&mesh);
}
