/* Every combination of the ways in which a call can be made. */
#include "sweep.h"

#include <stdio.h>

/* Takes the next digit from a number whose digits each have their own radix. */
static unsigned take(size_t *digits, unsigned radix) {
    unsigned digit = (unsigned)(*digits % radix);
    *digits /= radix;
    return digit;
}

static void choose_buffers(scenario *now, unsigned axes, size_t *digits) {
    if (axes & (VARY_LAYOUTS | VARY_LAYOUT)) {
        unsigned count = axes & VARY_LAYOUTS ? LAYOUT_COUNT * LAYOUT_COUNT : LAYOUT_COUNT;
        unsigned choice = take(digits, count + 1);
        now->interleaved = choice == count;
        now->input_layout = choice % LAYOUT_COUNT;
        now->output_layout =
            axes & VARY_LAYOUTS ? choice / LAYOUT_COUNT % LAYOUT_COUNT : now->input_layout;
    }
    if (axes & VARY_INDICES) {
        now->index_type = take(digits, 3);
        unsigned offsets = take(digits, 4);
        now->with_offsets = offsets < 3;
        now->offset_type = offsets % 3;
        now->index_base = take(digits, 2);
        now->misaligned_numbers = take(digits, 2);
    }
    if (axes & VARY_GUARDS) {
        now->placement = BEFORE_GUARD + take(digits, 2);
    }
}

static void choose_results(scenario *now, unsigned axes, size_t *digits) {
    if (axes & (VARY_PATH | VARY_VERTEX_PATH)) {
        now->path = take(digits, axes & VARY_PATH ? PATH_COUNT : PATH_FACES);
    }
    if (axes & VARY_WEIGHT) {
        now->options.weight = take(digits, NRM_WEIGHT_MAX + 1);
    }
    if (axes & VARY_NORMALIZING) {
        now->options.unnormalized = take(digits, 2);
    }
    if (axes & VARY_WINDING) {
        now->options.clockwise = take(digits, 2);
    }
    if (axes & (VARY_PRECISION | VARY_FORMATS)) {
        now->input_format = take(digits, 2);
        now->output_format = axes & VARY_FORMATS ? take(digits, 2) : now->input_format;
    }
}

/* One weight besides the default shows that face normals ignore it. */
static bool is_worth_running(const scenario *now, unsigned axes) {
    if (axes & (VARY_ISA | VARY_VECTOR_ISA) && !nrm_isa_available(now->options.isa)) {
        return false;
    }
    if (axes & VARY_VECTOR_ISA && now->options.isa == NRM_ISA_REFERENCE) {
        return false;
    }
    if (axes & VARY_THREADS && now->options.isa == NRM_ISA_REFERENCE && now->options.threads > 1) {
        return false;
    }
    return !(axes & VARY_WEIGHT && now->path == PATH_FACES &&
             now->options.weight > NRM_WEIGHT_UNIFORM);
}

bool sweep_next(sweep *sweep) {
    scenario *now = &sweep->now;
    do {
        size_t digits = sweep->step++;
        *now = sweep->base;
        if (sweep->axes & (VARY_ISA | VARY_VECTOR_ISA)) {
            now->options.isa = NRM_ISA_REFERENCE + take(&digits, NRM_ISA_NEON);
        }
        if (sweep->axes & VARY_THREADS) {
            now->options.threads = take(&digits, 2) ? 3 : 1;
        }
        choose_buffers(now, sweep->axes, &digits);
        choose_results(now, sweep->axes, &digits);
        if (digits) {
            return false;
        }
    } while (!is_worth_running(now, sweep->axes));
    return true;
}

description describe(const scenario *scenario) {
    static const char *const paths[] = {"once", "workspace", "plan", "faces"};
    static const char *const weights[] = {"area", "uniform", "angle", "area-angle", "max"};
    static const char *const formats[] = {"f32", "f64"};
    static const char *const layouts[] = {"packed",     "soa", "padded",    "misaligned",
                                          "odd-stride", "zyx", "sparse-soa"};
    static const char *const types[] = {"u32", "u16", "u64"};
    const nrm_options *options = &scenario->options;
    description result;
    (void)snprintf(result.text, sizeof result.text,
                   "%s, %s, %s%s%s, %d threads, %s %s to %s %s%s, %s indices from %u%s%s",
                   paths[scenario->path], nrm_isa_name(options->isa), weights[options->weight],
                   options->unnormalized ? ", unnormalized" : "",
                   options->clockwise ? ", clockwise" : "", options->threads,
                   formats[scenario->input_format], layouts[scenario->input_layout],
                   formats[scenario->output_format], layouts[scenario->output_layout],
                   scenario->interleaved ? " (interleaved)" : "", types[scenario->index_type],
                   scenario->index_base, scenario->with_offsets ? ", offsets " : "",
                   scenario->with_offsets ? types[scenario->offset_type] : "");
    return result;
}
