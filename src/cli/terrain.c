/* normalis terrain: a heightmap to a normal map or a mesh. */
#include "loading.h"
#include "maps.h"
#include "saving.h"
#include "settings.h"
#include "src/io/formats.h"

#include <normalis/heightmap.h>

#include <float.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { TILE_COUNT = 9, OWN_TILE = 4 };

/* As nrm_heightfield's neighbours lie. */
static const char *const tile_names[TILE_COUNT] = {
    "north-west", "north", "north-east", "west", "", "east", "south-west", "south", "south-east"};

typedef struct request {
    settings common;
    const char *paths[TILE_COUNT];
    int channel; /* an nrm_height_channel */
    double cell[2], height_scale;
    int method;
    bool wrap[2], shared_edges;
    bool as_map, flat, y_up;
    nrm_map_encoding encoding;
} request;

/* ---- Arguments ---- */

static bool refuse_any(const arguments *given, const option_row *rows, const char *purpose) {
    for (; rows->name; rows++) {
        if (text_of(given, rows->name)) {
            complain(EXIT_USAGE, "--%s applies only when OUT is %s", rows->name, purpose);
            return false;
        }
    }
    return true;
}

static const option_row mesh_options[] = {
    {"smooth", 0, NULL, "Give a mesh the heightfield's normals. This is the default."},
    {"flat", 0, NULL, "Give each of a mesh's triangles its own normal."},
    {"up", 0, "y|z", "The axis of a mesh's heights. Default: z for STL and DXF, else y."},
    {"encoding", 0, "ascii|little-endian|big-endian",
     "How to store a mesh format that has several."},
    {0},
};

static bool parse_output(const arguments *given, request *asked) {
    const settings *common = &asked->common;
    const char *format = format_asked(common);
    asked->as_map = !format || !strcasecmp(format, "png");
    if (asked->as_map) {
        return refuse_any(given, mesh_options, "a mesh") &&
               parse_map_encoding(given, &asked->encoding);
    }
    nrm_io_error error;
    if (nrm_check_target(common->output, &common->writing, &error) != NRM_IO_OK) {
        complain(EXIT_USAGE, "%s; or PNG, for a normal map", error.message);
        return false;
    }
    int up = nrm_is_cad_format(format); /* as `view` takes it */
    const bool parsed =
        refuse_any(given, encoding_options, "a normal map") && parse_choice(given, "up", &up);
    asked->y_up = up == 0;
    asked->flat = text_of(given, "flat");
    return parsed;
}

static bool parse_edges(const arguments *given, request *asked) {
    const char *axes = text_of(given, "wrap");
    int wrap = -1;
    if (!parse_choice(given, "wrap", &wrap)) {
        return false;
    }
    asked->wrap[0] = axes && wrap != 1;
    asked->wrap[1] = axes && wrap != 0;
    asked->shared_edges = text_of(given, "shared-edges");
    bool has_neighbours = axes;
    for (size_t i = 0; i < TILE_COUNT; i++) {
        asked->paths[i] = i == OWN_TILE ? asked->common.input : text_of(given, tile_names[i]);
        if (i == OWN_TILE || !asked->paths[i]) {
            continue;
        }
        has_neighbours = true;
        if ((i % 3 != 1 && asked->wrap[0]) || (i / 3 != 1 && asked->wrap[1])) {
            complain(EXIT_USAGE, "--%s lies beyond an edge that --wrap joins", tile_names[i]);
            return false;
        }
        const char *beside[2] = {tile_names[i / 3 * 3 + 1], tile_names[3 + i % 3]};
        if (i % 2 == 0 && !(text_of(given, beside[0]) && text_of(given, beside[1]))) {
            complain(EXIT_USAGE, "--%s needs --%s and --%s", tile_names[i], beside[0], beside[1]);
            return false;
        }
    }
    if (asked->shared_edges && !has_neighbours) {
        complain(EXIT_USAGE, "--shared-edges needs --wrap or a neighbouring tile");
        return false;
    }
    return true;
}

static bool parse_request(const arguments *given, request *asked) {
    *asked = (request){.channel = -1, .cell = {1, 1}, .height_scale = 1};
    const number_list cells = {1, 2, DBL_MIN, DBL_MAX,
                               "one or two sizes above 0, as in 30 or 74.4,92.5"};
    const bool parsed =
        parse_settings(given, &asked->common) && parse_numbers(given, "cell", cells, asked->cell) &&
        parse_number(given, "height-scale", -DBL_MAX, DBL_MAX, "a number", &asked->height_scale) &&
        parse_choice(given, "method", &asked->method) &&
        parse_choice(given, "heights-in", &asked->channel) && parse_edges(given, asked) &&
        parse_output(given, asked);
    asked->channel += NRM_CHANNEL_RED;
    return parsed;
}

/* ---- Heights ---- */

static bool check_neighbour(const request *asked, const nrm_image tiles[TILE_COUNT], size_t i) {
    const nrm_image *own = &tiles[OWN_TILE];
    const nrm_image *tile = &tiles[i];
    if (tile->bits != own->bits) {
        complain(EXIT_FAILURE, "%s: it has %u bits a sample, but %s has %u", asked->paths[i],
                 tile->bits, asked->common.input, own->bits);
        return false;
    }
    if ((i % 3 == 1 && tile->width != own->width) || (i / 3 == 1 && tile->height != own->height)) {
        complain(EXIT_FAILURE, "%s: %zu x %zu does not fit %s of %zu x %zu", asked->paths[i],
                 tile->width, tile->height, tile_names[i], own->width, own->height);
        return false;
    }
    return true;
}

static bool load_tiles(const request *asked, nrm_image tiles[TILE_COUNT]) {
    const nrm_io_options options = file_options();
    for (size_t turn = 0; turn < TILE_COUNT; turn++) {
        const size_t i = (OWN_TILE + turn) % TILE_COUNT;
        nrm_io_error error;
        if (!asked->paths[i]) {
            if (asked->method == NRM_SLOPE_HORN && i % 2 == 0 && asked->paths[i / 3 * 3 + 1] &&
                asked->paths[3 + i % 3]) {
                warn("without --%s, Horn's method guesses one height at that corner",
                     tile_names[i]);
            }
        } else if (nrm_heightmap_read(asked->paths[i], (nrm_height_channel)asked->channel, &options,
                                      &tiles[i], &error) != NRM_IO_OK) {
            complain(EXIT_FAILURE, "%s%s", error.message,
                     strstr(error.message, "must be named") ? " with --heights-in" : "");
            return false;
        } else if (!check_neighbour(asked, tiles, i)) {
            return false;
        }
    }
    return true;
}

static nrm_heightfield field_of(const request *asked, const nrm_image tiles[TILE_COUNT]) {
    nrm_heightfield field = nrm_heightmap_field(&tiles[OWN_TILE], asked->y_up);
    for (size_t axis = 0; axis < 2; axis++) {
        field.cell[axis] *= asked->cell[axis];
        field.wrap[axis] = asked->wrap[axis];
    }
    field.height_scale = asked->height_scale;
    field.method = (nrm_slope_method)asked->method;
    field.shared_edges = asked->shared_edges;
    for (size_t i = 0; i < TILE_COUNT; i++) {
        field.neighbours[i / 3][i % 3] = nrm_heightmap_field(&tiles[i], asked->y_up).grid;
    }
    return field;
}

/* ---- Output. Each of these describes what it has written. ---- */

static int write_map(const request *asked, const nrm_heightfield *field,
                     char what[DESCRIPTION_SIZE]) {
    nrm_image map;
    nrm_io_error error;
    if (nrm_terrain_normal_map(field, asked->encoding, &asked->common.writing, &map, &error) !=
        NRM_IO_OK) {
        return complain(EXIT_FAILURE, "%s", error.message);
    }
    describe_map(&map, asked->encoding, what);
    const int status = save_image(&asked->common, &map);
    nrm_image_release(&map);
    return status;
}

static int write_mesh(const request *asked, const nrm_heightfield *field,
                      char what[DESCRIPTION_SIZE]) {
    const settings *common = &asked->common;
    nrm_model model;
    nrm_io_error error;
    if (nrm_terrain_model(field, asked->flat, &common->writing, &model, &error) != NRM_IO_OK) {
        return complain(EXIT_FAILURE, "%s", error.message);
    }
    (void)snprintf(what, DESCRIPTION_SIZE, "%zu %s triangles with %c up", model.mesh.face_count,
                   asked->flat ? "flat" : "smooth", asked->y_up ? 'y' : 'z');
    begin_saving();
    const int status =
        end_saving(nrm_model_write(common->output, &model, &common->writing, &error), &error);
    nrm_model_release(&model);
    return status;
}

static int write_terrain(const request *asked, const nrm_image tiles[TILE_COUNT]) {
    const nrm_heightfield field = field_of(asked, tiles);
    const nrm_image own = tiles[OWN_TILE];
    FILE *summary = summary_stream(asked->common.output);
    char what[DESCRIPTION_SIZE];
    const int status = (asked->as_map ? write_map : write_mesh)(asked, &field, what);
    if (status != EXIT_SUCCESS) {
        return status;
    }
    unsigned least = UINT16_MAX;
    unsigned greatest = 0;
    for (size_t i = 0; i < own.width * own.height; i++) {
        const unsigned sample = nrm_image_get(&own, i, 0, 0);
        least = sample < least ? sample : least;
        greatest = sample > greatest ? sample : greatest;
    }
    print_line(summary, "%s: %s, from %zu x %zu heights of %g to %g; %.1f ms", asked->common.output,
               what, own.width, own.height, least * asked->height_scale,
               greatest * asked->height_scale, 1e3 * (seconds_now() - asked->common.started));
    return EXIT_SUCCESS;
}

static int run_terrain(const arguments *given) {
    request asked;
    if (!parse_request(given, &asked)) {
        return EXIT_USAGE;
    }
    for (size_t i = 0; i < TILE_COUNT; i++) {
        if (same_file(asked.paths[i], asked.common.output)) {
            return complain(EXIT_USAGE,
                            "%s: the terrain would replace its own heights; choose another name",
                            asked.common.output);
        }
    }
    nrm_image tiles[TILE_COUNT] = {0};
    const int status = load_tiles(&asked, tiles) ? write_terrain(&asked, tiles) : EXIT_FAILURE;
    for (size_t i = 0; i < TILE_COUNT; i++) {
        nrm_image_release(&tiles[i]);
    }
    return status;
}

static const option_row options[] = {
    {"output", 'o', "OUT", "A normal map (.png), or a mesh file. '-' is standard output."},
    {"format", 0, "FORMAT", "png, or a mesh format. Default: by OUT's extension, or png."},
    {"cell", 0, "X[,Y]", "The distance between columns, and between rows. Default: 1."},
    {"height-scale", 0, "S",
     "A sample's value times this is its height, in the units of --cell. Default: 1."},
    {"heights-in", 0, "red|green|blue|alpha", "The channel to read, if HEIGHTS is not grey."},
    {"method", 0, "central|horn",
     "Take slopes from four neighbours, or from eight as GIS tools do. Default: central."},
    {"wrap", 0, "x|y|both",
     "Join opposite edges, for a texture that repeats. Default: edges are one-sided."},
    {"north", 0, "FILE", "The tile above HEIGHTS, so that the two meet without a seam."},
    {"south", 0, "FILE", "The tile below."},
    {"west", 0, "FILE", "The tile to the left."},
    {"east", 0, "FILE", "The tile to the right."},
    {"north-west", 0, "FILE", "A diagonal tile. Only Horn's method needs these four."},
    {"north-east", 0, "FILE", "Likewise."},
    {"south-west", 0, "FILE", "Likewise."},
    {"south-east", 0, "FILE", "Likewise."},
    {"shared-edges", 0, NULL,
     "Tiles, or wrapped edges, both hold the samples where they meet, as in 257 x 257."},
    {0},
};

const command terrain_command = {
    .name = "terrain",
    .synopsis = "HEIGHTS -o OUT",
    .help = "Turn a heightmap or a bump map into a normal map or a mesh.",
    .least_operands = 1,
    .most_operands = 1,
    .tables = {options, encoding_options, mesh_options, thread_options},
    .examples =
        "normalis terrain hills.pgm -o normals.png --cell 74.4,92.5 --method horn --bits 16\n"
        "normalis terrain hills.pgm -o hills.obj --cell 30 --height-scale 0.1 --flat\n"
        "normalis terrain bump.png -o bricks.png --height-scale 0.02 --wrap both --green down\n"
        "normalis terrain a1.png -o a1-normals.png --east b1.png --shared-edges\n",
    .run = run_terrain,
};
