/* `normalis level`: a scene, compiled into a GLB file with visibility and lightmaps. */
#include "loading.h"
#include "saving.h"
#include "settings.h"

#include <normalis/level_compiler.h>

#include <stdlib.h>

typedef struct request {
    nrm_level_settings compiling;
    nrm_level_files files;
} request;

static const option_row options[] = {
    {"output", 'o', "OUT.glb", "The level to write. '-' is standard output."},
    {"detail", 0, "PATTERN",
     "Faces only get drawn, and divide no space, if a name of theirs contains this\n"
     "regular expression, in any case. Default: detail."},
    {"no-vis", 0, NULL, "Skip visibility: each leaf sees all."},
    {"no-light", 0, NULL, "Skip the lightmaps, and keep the materials."},
    {"leak", 0, "FILE.obj", "Write the path of a leak as lines too."},
    {0},
};

static const option_row light_options[] = {
    {"lights", 0, "FILE.json",
     "Use these lights in place of IN's own. Emissive faces still shine."},
    {"samples", 0, "N", "Gather each texel's light with N rays. Default: 32 to 256, by the scene."},
    {"bounces", 0, "N", "Let light bounce N times. Default: until it adds no more."},
    {"exposure", 0, "X", "Show a luminance of 1 / X cd/m2 as white. Default: by the scene."},
    {"form", 0, "unlit|lightmap",
     "KHR_materials_unlit with the colours baked in, or MOZ_lightmap with the\n"
     "materials kept. Default: unlit."},
    {"density", 0, "D", "Texels along a unit of length. Default: by the scene."},
    {"least-chart", 0, "N", "Give each chart at least N by N texels. Default: 2."},
    {"greatest-chart", 0, "N", "Cut charts that exceed N by N texels. Default: 512."},
    {"page-size", 0, "N", "Start a new atlas rather than exceed N by N texels. Default: 2048."},
    {"atlas", 0, "shared|leaf", "Whether each cluster of leaves has its own. Default: shared."},
    {"png", 0, "START", "Write the atlases as START-0.png, START-1.png and so on too."},
    {0},
};

static bool parse_size(const arguments *given, const char *name, int least, int most,
                       unsigned *result) {
    int value = 0;
    const bool parsed = parse_count(given, name, least, most, &value);
    *result = (unsigned)value;
    return parsed;
}

static bool parse_compiling(const arguments *given, nrm_level_settings *compiling) {
    *compiling = (nrm_level_settings){.name = given->operands[0],
                                      .detail = text_of(given, "detail"),
                                      .no_visibility = text_of(given, "no-vis"),
                                      .no_light = text_of(given, "no-light")};
    for (const option_row *row = light_options; compiling->no_light && row->name; row++) {
        if (text_of(given, row->name)) {
            complain(EXIT_USAGE, "--%s has no effect with --no-light", row->name);
            return false;
        }
    }
    int bounces = -1;
    int form = NRM_LEVEL_UNLIT;
    int atlas = 0;
    const int largest = NRM_LEVEL_MAX_PAGE_SIZE;
    const bool parsed =
        parse_size(given, "samples", 1, NRM_LEVEL_MAX_SAMPLES, &compiling->samples) &&
        parse_size(given, "least-chart", 2, largest, &compiling->least_chart) &&
        parse_size(given, "greatest-chart", 4, largest, &compiling->greatest_chart) &&
        parse_size(given, "page-size", 16, largest, &compiling->page_size) &&
        parse_count(given, "bounces", 0, NRM_LEVEL_MAX_BOUNCES, &bounces) &&
        parse_number(given, "exposure", 1e-30, 1e30, "a factor above 0", &compiling->exposure) &&
        parse_number(given, "density", 1e-15, 1e15, "a number above 0", &compiling->density) &&
        parse_choice(given, "form", &form) && parse_choice(given, "atlas", &atlas);
    compiling->bounces = bounces < 0 ? 0 : bounces == 0 ? NRM_LEVEL_NO_BOUNCES : bounces;
    compiling->form = (nrm_level_form)form;
    compiling->leaf_atlases = atlas == 1;
    return parsed;
}

static void describe(FILE *summary, const request *asked, const nrm_compiled_level *compiled) {
    const nrm_level *level = &compiled->level;
    const nrm_level_report *report = &compiled->report;
    print_line(summary, "%s: %zu faces, from %zu structural and %zu detail triangles",
               asked->files.level, level->face_count, report->structural_triangles,
               report->detail_triangles);
    if (report->dropped_triangles) {
        print_line(summary, "%zu triangles are left out, as they have no area or repeat another",
                   report->dropped_triangles);
    }
    print_line(summary, "%zu leaves, %zu portals, %zu clusters, air volume %.9g", level->leaf_count,
               level->portal_count / 2, level->cluster_count, report->air_volume);
    if (compiled->lightmap_count) {
        print_line(summary, "%zu charts, %zu texels, %zu atlas%s, density %.4g", report->charts,
                   report->texels, compiled->lightmap_count,
                   compiled->lightmap_count == 1 ? "" : "es", report->density);
        if (report->fine_density > report->density) {
            print_line(summary, "That is for a few vast faces; the others have a density of %.4g",
                       report->fine_density);
        }
        print_line(summary,
                   "%zu lights, %zu emissive triangles, %u samples, %u bounces, exposure %.6g%s",
                   report->lights, report->emissive_triangles, report->samples, report->bounces,
                   report->exposure, asked->compiling.exposure > 0 ? "" : " (automatic)");
    }
}

static int compile_and_save(const settings *chosen, const nrm_model *model) {
    const request *asked = chosen->context;
    nrm_compiled_level compiled;
    nrm_io_error error;
    if (nrm_level_compile(model, &asked->compiling, &chosen->writing, &compiled, &error) !=
        NRM_IO_OK) {
        return complain(EXIT_FAILURE, "%s", error.message);
    }
    FILE *summary = summary_stream(asked->files.level);
    begin_saving();
    const int status =
        end_saving(nrm_level_write(&compiled, asked->files, &chosen->writing, &error), &error);
    if (status == EXIT_SUCCESS) {
        const nrm_level_report *report = &compiled.report;
        describe(summary, asked, &compiled);
        print_line(summary, "%.1f ms (tree %.1f, visibility %.1f, light %.1f)",
                   1e3 * (seconds_now() - chosen->started), 1e3 * report->tree_seconds,
                   1e3 * report->visibility_seconds, 1e3 * report->light_seconds);
    }
    nrm_compiled_level_release(&compiled);
    return status;
}

static int run_level(const arguments *given) {
    settings chosen;
    request asked = {
        .files = {text_of(given, "output"), text_of(given, "png"), text_of(given, "leak")}};
    if (!parse_settings(given, &chosen) || !parse_compiling(given, &asked.compiling)) {
        return EXIT_USAGE;
    }
    if (same_file(asked.files.level, chosen.input) || same_file(asked.files.leak, chosen.input)) {
        return complain(EXIT_USAGE, "%s would be replaced; name another file", chosen.input);
    }
    nrm_io_error error;
    const nrm_io_status checked = nrm_level_check(&asked.compiling, asked.files, &error);
    if (checked != NRM_IO_OK) {
        return complain(checked == NRM_IO_ERROR_ARGUMENT ? EXIT_USAGE : EXIT_FAILURE, "%s",
                        error.message);
    }
    const char *lights = text_of(given, "lights");
    nrm_lighting lighting = {0};
    if (lights && nrm_lighting_read(lights, &chosen.writing, &lighting, &error) != NRM_IO_OK) {
        return complain(EXIT_FAILURE, "%s", error.message);
    }
    asked.compiling.lighting = lights ? &lighting : NULL;
    chosen.with_materials = true;
    chosen.context = &asked;
    const int status = with_surface(&chosen, false, compile_and_save);
    nrm_lighting_release(&lighting);
    return status;
}

const command level_command = {
    .name = "level",
    .synopsis = "IN -o OUT.glb",
    .help = "Compile an indoor scene into a level with a BSP tree, visibility and lightmaps.",
    .least_operands = 1,
    .most_operands = 1,
    .tables = {options, light_options, path_options, thread_options},
    .examples = "normalis level rooms.obj -o level.glb\n"
                "normalis level rooms.obj -o level.glb --no-light --leak leak.obj\n"
                "normalis level rooms.obj -o level.glb --lights lights.json --density 8\n"
                "normalis level rooms.obj -o level.glb --form lightmap --png atlas\n",
    .run = run_level,
};
