/* What the commands that write normal maps share. */
#ifndef NORMALIS_CLI_MAPS_H
#define NORMALIS_CLI_MAPS_H

#include "arguments.h"

#include <normalis/normal_map.h>

extern const option_row encoding_options[]; /* --bits, --channels, --green, --dither */

/* Changes only what was given. It is false once it has complained. */
bool parse_map_encoding(const arguments *given, nrm_map_encoding *encoding);

/* --format, or else the output's extension, or else NULL. */
const char *format_asked(const settings *chosen);

enum { DESCRIPTION_SIZE = 96 };
void describe_map(const nrm_image *map, nrm_map_encoding encoding, char text[DESCRIPTION_SIZE]);

/* Returns the exit status. */
int save_image(const settings *chosen, const nrm_image *image);

#endif
