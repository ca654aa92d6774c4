/* The options of a normal map's encoding, and saving one. */
#include "maps.h"
#include "saving.h"

#include <string.h>

const option_row encoding_options[] = {
    {"bits", 0, "8|16", "For each channel of the map. Default: 8, or as a map that is converted."},
    {"channels", 0, "2|3",
     "With 2, x and y are stored as grey and alpha, and z is left out.\n"
     "Default: 3, or as a map that is converted."},
    {"green", 0, "up|down", "Up for OpenGL and glTF, down for Direct3D. Default: up."},
    {"dither", 0, NULL, "Hide the bands that 8 bits leave on gentle slopes."},
    {0},
};

bool parse_map_encoding(const arguments *given, nrm_map_encoding *encoding) {
    int bits = encoding->bits == 16;
    int channels = !encoding->two_channels;
    int green = encoding->green_down;
    const bool parsed = parse_choice(given, "bits", &bits) &&
                        parse_choice(given, "channels", &channels) &&
                        parse_choice(given, "green", &green);
    *encoding = (nrm_map_encoding){bits ? 16 : 8, !channels, green, text_of(given, "dither")};
    return parsed;
}

const char *format_asked(const settings *chosen) {
    const char *dot = strrchr(chosen->output, '.');
    return chosen->writing.format || !dot || strchr(dot, '/') ? chosen->writing.format : dot + 1;
}

void describe_map(const nrm_image *map, nrm_map_encoding encoding, char text[DESCRIPTION_SIZE]) {
    (void)snprintf(text, DESCRIPTION_SIZE, "%u channels of %u bits%s, green %s", map->channels,
                   map->bits, encoding.dither ? ", dithered" : "",
                   encoding.green_down ? "down" : "up");
}

int save_image(const settings *chosen, const nrm_image *image) {
    nrm_io_error error;
    begin_saving();
    return end_saving(nrm_image_write(chosen->output, image, &chosen->writing, &error), &error);
}
