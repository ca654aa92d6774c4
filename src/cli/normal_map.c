/* normalis normal-map: from one encoding or space to another. */
#include "loading.h"
#include "maps.h"
#include "saving.h"
#include "settings.h"

#include <stdlib.h>
#include <strings.h>

static const option_row options[] = {
    {"output", 'o', "OUT", "The PNG to write; it may be IN. '-' is standard output."},
    {"from-green", 0, "up|down", "Where IN's green points. Default: up."},
    {"from-channels", 0, "2|3",
     "With 2, IN's blue is ignored and z is worked out. Default: as many as IN has."},
    {0},
};

static const option_row space_options[] = {
    {"to", 0, "tangent|object", "Convert to this space from the other. It needs --mesh."},
    {"mesh", 0, "FILE", "The mesh that the map is for, with UVs."},
    {"material", 0, "NAME", "Only the faces of this material use the map. Default: all."},
    {"frame", 0, "mikktspace|three.js",
     "How the renderer interpolates tangent frames. Default: mikktspace."},
    {0},
};

static bool parse_conversion(const arguments *given, const settings *chosen,
                             nrm_map_conversion *conversion) {
    int green = 0;
    int channels = 1;
    int space = 0;
    int frame = 0;
    nrm_map_encoding checked = {0};
    if (!parse_choice(given, "from-green", &green) ||
        !parse_choice(given, "from-channels", &channels) || !parse_choice(given, "to", &space) ||
        !parse_choice(given, "frame", &frame) || !parse_map_encoding(given, &checked)) {
        return false;
    }
    *conversion = (nrm_map_conversion){.name = chosen->input,
                                       .from = {.two_channels = !channels, .green_down = green},
                                       .model_name = text_of(given, "mesh"),
                                       .to_object_space = space,
                                       .convention = (nrm_frame_convention)frame,
                                       .material = text_of(given, "material")};
    for (const option_row *row = space_options; row->name; row++) {
        if (text_of(given, row->name) && !(text_of(given, "to") && conversion->model_name)) {
            complain(EXIT_USAGE, "a change of space needs both --to and --mesh");
            return false;
        }
    }
    if (format_asked(chosen) && strcasecmp(format_asked(chosen), "png") != 0) {
        complain(EXIT_USAGE, "%s: a normal map is written as PNG", chosen->output);
        return false;
    }
    return true;
}

static int convert(const settings *chosen, const nrm_image *map,
                   const nrm_map_conversion *conversion) {
    const nrm_io_options reporting = file_options();
    nrm_image converted;
    nrm_io_error error;
    if (nrm_normal_map_convert(map, conversion, &reporting, &converted, &error) != NRM_IO_OK) {
        return complain(EXIT_FAILURE, "%s", error.message);
    }
    FILE *summary = summary_stream(chosen->output);
    const int status = save_image(chosen, &converted);
    if (status == EXIT_SUCCESS) {
        char what[DESCRIPTION_SIZE];
        describe_map(&converted, conversion->to, what);
        print_line(summary, "%s: %zu x %zu, %s%s; %.1f ms", chosen->output, map->width, map->height,
                   what,
                   !conversion->model            ? ""
                   : conversion->to_object_space ? ", in object space"
                                                 : ", in tangent space",
                   1e3 * (seconds_now() - chosen->started));
    }
    nrm_image_release(&converted);
    return status;
}

static int run_normal_map(const arguments *given) {
    settings own;
    nrm_map_conversion conversion;
    if (!parse_settings(given, &own) || !parse_conversion(given, &own, &conversion)) {
        return EXIT_USAGE;
    }
    const nrm_io_options reading = file_options();
    nrm_image map;
    nrm_io_error error;
    if (nrm_image_read(own.input, &reading, &map, &error) != NRM_IO_OK) {
        return complain(EXIT_FAILURE, "%s", error.message);
    }
    conversion.to = (nrm_map_encoding){
        .bits = map.bits, .two_channels = map.channels == 2 && !conversion.to_object_space};
    parse_map_encoding(given, &conversion.to);
    nrm_model model = {0};
    conversion.model = conversion.model_name ? &model : NULL;
    const int status = !conversion.model || load_surface(conversion.model_name, &model)
                           ? convert(&own, &map, &conversion)
                           : EXIT_FAILURE;
    nrm_model_release(&model);
    nrm_image_release(&map);
    return status;
}

const command normal_map_command = {
    .name = "normal-map",
    .synopsis = "IN -o OUT",
    .help = "Convert a normal map: its bits, its channels, its green, or its space.",
    .least_operands = 1,
    .most_operands = 1,
    .tables = {options, encoding_options, space_options, path_options, thread_options},
    .examples =
        "normalis normal-map normals.png -o direct3d.png --green down\n"
        "normalis normal-map direct3d.png -o small.png --from-green down --bits 8 --dither\n"
        "normalis normal-map normals.png -o object.png --to object --mesh low.obj\n",
    .run = run_normal_map,
};
