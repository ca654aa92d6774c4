/* The options that several commands share, and what they set. */
#ifndef NORMALIS_CLI_SETTINGS_H
#define NORMALIS_CLI_SETTINGS_H

#include "arguments.h"

extern const option_row thread_options[];  /* --threads */
extern const option_row weight_options[];  /* --weight */
extern const option_row weld_options[];    /* --weld, --across-parts */
extern const option_row shading_options[]; /* --smooth, --crease, --flat, --orient, --flip */
extern const option_row path_options[];    /* --outside-paths */
extern const option_row format_options[];  /* --format, --encoding */

/* Reads the first operand, "output", and whichever of those the command has. It is false once it
 * has complained. */
bool parse_settings(const arguments *given, settings *chosen);

#endif
