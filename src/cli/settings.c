/* The options that several commands share. */
#include "settings.h"
#include "loading.h"

#include <float.h>
#include <math.h>

const option_row thread_options[] = {
    {"threads", 't', "N", "Use at most N threads. Default, or 0: all processors."},
    {0},
};

const option_row weight_options[] = {
    {"weight", 'w', "area|uniform|angle|area-angle|max",
     "How much each face counts at a vertex. Default: area."},
    {0},
};

const option_row weld_options[] = {
    {"weld", 0, "[=TOLERANCE]",
     "Vertices at one position, or within this distance, share a normal.\n"
     "They stay separate vertices."},
    {"across-parts", 0, NULL,
     "Weld, orient and check across the file's objects too. Default: within each."},
    {0},
};

const option_row shading_options[] = {
    {"smooth", 0, NULL,
     "Give each vertex one normal. Without this, --crease or --flat, the hard edges\n"
     "that the file's normals or smoothing groups imply are kept."},
    {"crease", 0, "DEGREES", "Make edges hard where they fold by more than this, from 0 to 180."},
    {"flat", 0, NULL, "Give each face its own normal."},
    {"orient", 0, NULL, "Repair the winding, and turn closed surfaces outward."},
    {"flip", 0, NULL, "Reverse every face and its normals, after any --orient."},
    {0},
};

const option_row format_options[] = {
    {"format", 0, "FORMAT",
     "The format to write. Default: by OUT's extension, or as IN if it has none."},
    {"encoding", 0, "ascii|little-endian|big-endian",
     "How to store a format that has several. Default: as IN, else the usual one."},
    {0},
};

const option_row path_options[] = {
    {"outside-paths", 0, NULL,
     "Read the buffers, materials and images that IN names even outside its folder."},
    {0},
};

static bool parse_sharing(const arguments *given, settings *chosen) {
    const bool crease = text_of(given, "crease");
    const bool flat = text_of(given, "flat");
    const int shadings = crease + flat + (text_of(given, "smooth") != NULL);
    nrm_sharing *sharing = &chosen->sharing;
    sharing->weld = text_of(given, "weld");
    chosen->keep_edges = shadings == 0;
    if (shadings > 1) {
        complain(EXIT_USAGE, "only one of --smooth, --crease and --flat can be given");
        return false;
    }
    if (flat && sharing->weld && !chosen->orient) {
        complain(EXIT_USAGE, "--weld has no effect with --flat, since flat faces share no normals");
        return false;
    }
    if (crease || flat) {
        sharing->shading = flat ? NRM_SHADING_FLAT : NRM_SHADING_CREASED;
    }
    double degrees = 0;
    const bool parsed =
        parse_number(given, "crease", 0, 180, "an angle from 0 to 180 degrees", &degrees) &&
        parse_number(given, "weld", 0, DBL_MAX, "a distance of 0 or more",
                     &sharing->welding.tolerance);
    sharing->crease_angle = degrees / 180 * M_PI;
    return parsed;
}

bool parse_settings(const arguments *given, settings *chosen) {
    int weight = NRM_WEIGHT_AREA;
    int encoding = -1;
    *chosen = (settings){.input = given->operands[0],
                         .output = text_of(given, "output"),
                         .across_parts = text_of(given, "across-parts"),
                         .orient = text_of(given, "orient"),
                         .flip = text_of(given, "flip"),
                         .started = seconds_now()};
    const bool parsed = parse_sharing(given, chosen) && parse_choice(given, "weight", &weight) &&
                        parse_choice(given, "encoding", &encoding) &&
                        parse_count(given, "threads", 0, 1000000, &chosen->normals.threads);
    chosen->normals.weight = (nrm_weight)weight;
    choose_file_options(text_of(given, "outside-paths"), &chosen->normals);
    chosen->writing = file_options();
    chosen->writing.format = text_of(given, "format");
    chosen->writing.encoding = (nrm_encoding)(NRM_ENCODING_ASCII + encoding);
    return parsed;
}
