/* The tables of commands and options, from which both parsing and --help come. */
#include "arguments.h"

#include <float.h>
#include <getopt.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(items) (sizeof(items) / sizeof((items)[0]))

enum { NORMALS = 1, CHECK = 2, DEMO = 4, ANY = NORMALS | CHECK | DEMO };

static const struct command {
    const char *name;
    unsigned bit;
    command_function *run;
    bool needs_input, needs_output;
    const char *synopsis, *help;
} commands[] = {
    {"normals", NORMALS, run_normals, true, true, "IN -o OUT",
     "Compute the vertex normals of an OBJ or PLY file, and keep the rest of it."},
    {"check", CHECK, run_check, true, false, "IN",
     "Report degenerate faces, undefined or wrong normals, bad winding and seams."},
    {"demo", DEMO, run_demo, false, false, "[MESH]",
     "Deform a mesh frame by frame, and time the fast path beside the scalar one."},
};

enum {
    OUTPUT,
    WEIGHT,
    SMOOTH,
    CREASE,
    FLAT,
    WELD,
    ACROSS_PARTS,
    ORIENT,
    FLIP,
    JSON,
    THREADS,
    FORMAT,
    ENCODING,
    FRAMES,
    HELP,
    VERSION,
    OPTION_COUNT
};

/* A value with '|' lists the choices, in the order of their enumeration. One in brackets is
 * optional. */
static const struct option_row {
    const char *name;
    char letter;
    unsigned commands;
    const char *value, *help;
} options[OPTION_COUNT] = {
    [OUTPUT] = {"output", 'o', NORMALS, "OUT",
                "The file to write; it may be IN. '-' is standard output."},
    [WEIGHT] = {"weight", 'w', ANY, "area|uniform|angle|area-angle|max",
                "How much each face counts at a vertex. Default: area."},
    [SMOOTH] = {"smooth", 0, NORMALS, NULL,
                "Give each vertex one normal. Without this, --crease or --flat, the hard edges\n   "
                "     that the file's normals or smoothing groups imply are kept."},
    [CREASE] = {"crease", 0, NORMALS, "DEGREES",
                "Make edges hard where they fold by more than this, from 0 to 180."},
    [FLAT] = {"flat", 0, NORMALS, NULL, "Give each face its own normal."},
    [WELD] = {"weld", 0, NORMALS | CHECK, "[=TOLERANCE]",
              "Vertices at one position, or within this distance, share a normal.\n        They "
              "stay separate vertices."},
    [ACROSS_PARTS] =
        {"across-parts", 0, NORMALS | CHECK, NULL,
         "Weld, orient and check across the file's objects too. Default: within each."},
    [ORIENT] = {"orient", 0, NORMALS, NULL,
                "Repair the winding, and turn closed surfaces outward."},
    [FLIP] = {"flip", 0, NORMALS, NULL, "Reverse every face and its normals, after any --orient."},
    [JSON] = {"json", 0, CHECK, NULL, "Print the report as one line of JSON."},
    [THREADS] = {"threads", 't', ANY, "N", "Use at most N threads. Default, or 0: all processors."},
    [FORMAT] = {"format", 0, NORMALS, "FORMAT",
                "Write obj or ply. Default: by OUT's extension, or as IN if it has none."},
    [ENCODING] = {"encoding", 0, NORMALS, "ascii|little-endian|big-endian",
                  "How to store a PLY. Default: as IN if that is a PLY, else little-endian."},
    [FRAMES] = {"frames", 0, DEMO, "N", "How many frames to run. Default: 300."},
    [HELP] = {"help", 'h', ANY, NULL, "Print this help."},
    [VERSION] = {"version", 'V', ANY, NULL, "Print the version."},
};

static const char examples[] =
    "\nExamples:\n"
    "  normalis normals bunny.obj -o smooth.obj\n"
    "  normalis normals scan.ply -o scan.ply --weight angle --threads 2\n"
    "  normalis normals part.obj -o part.ply --encoding ascii\n"
    "  normalis normals part.obj -o creased.obj --crease 30 --weld=1e-6 --orient\n"
    "  normalis check creased.obj --json\n"
    "  gunzip -c scan.ply.gz | normalis normals - -o - --format obj > scan.obj\n"
    "  normalis demo bunny.obj\n"
    "\nExit status: 0 on success, 1 for bad input or a failed write, 2 for wrong usage,\n"
    "3 when check finds a fault.\n";

static int argument_kind(const struct option_row *option) {
    if (!option->value) {
        return no_argument;
    }
    return option->value[0] == '[' ? optional_argument : required_argument;
}

static void print_option(const struct option_row *option) {
    if (option->letter) {
        printf("  -%c, ", option->letter);
    } else {
        printf("      ");
    }
    printf("--%s%s%s", option->name, argument_kind(option) == required_argument ? " " : "",
           option->value ? option->value : "");
    const char *separator = "  (";
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (option->commands != ANY && option->commands & commands[i].bit) {
            printf("%s%s", separator, commands[i].name);
            separator = ", ";
        }
    }
    printf("%s\n        %s\n", option->commands == ANY ? "" : " only)", option->help);
}

static int run_help(const settings *chosen) {
    (void)chosen;
    puts("Usage:");
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        printf("  normalis %s %s [OPTIONS]\n        %s\n", commands[i].name, commands[i].synopsis,
               commands[i].help);
    }
    puts("\nOptions:");
    for (size_t i = 0; i < OPTION_COUNT; i++) {
        print_option(&options[i]);
    }
    printf("%s", examples);
    return EXIT_SUCCESS;
}

static int run_version(const settings *chosen) {
    (void)chosen;
    printf("normalis %s\n", nrm_version());
    return EXIT_SUCCESS;
}

/* getopt_long's code for an option: its letter, or a number beyond every letter. */
static int code_of(size_t option) {
    return options[option].letter ? options[option].letter : UCHAR_MAX + 1 + (int)option;
}

static size_t option_with_code(int code) {
    size_t option = 0;
    while (option < OPTION_COUNT && code_of(option) != code) {
        option++;
    }
    return option;
}

static void complain_of_option(int code, const char *argument) {
    const size_t option = option_with_code(optopt);
    if (option < OPTION_COUNT) {
        complain(EXIT_USAGE, "--%s %s", options[option].name,
                 code == ':' ? "needs a value" : "takes no value");
    } else if (optopt) {
        complain(EXIT_USAGE, "unknown option '-%c'", optopt);
    } else {
        complain(EXIT_USAGE, "unknown option '%s'", argument);
    }
}

static const char no_value[] = "no value";

/* Sets given[i] to the value of option i, or to no_value. Leaves the operands at optind.
 */
static bool collect(int count, char **arguments, const char *given[OPTION_COUNT]) {
    struct option long_options[OPTION_COUNT + 1] = {{0}};
    char letters[2 * OPTION_COUNT + 2] = ":";
    char *end = letters + 1;
    for (size_t i = 0; i < OPTION_COUNT; i++) {
        const int has_value = argument_kind(&options[i]);
        long_options[i] = (struct option){options[i].name, has_value, NULL, code_of(i)};
        if (options[i].letter) {
            *end++ = options[i].letter;
            end = stpcpy(end, has_value ? ":" : "");
        }
    }
    for (int code; (code = getopt_long(count, arguments, letters, long_options, NULL)) != -1;) {
        const size_t option = option_with_code(code);
        if (option == OPTION_COUNT) {
            complain_of_option(code, arguments[optind - 1]);
            return false;
        }
        given[option] = optarg ? optarg : no_value;
    }
    return true;
}

/* These three leave *value alone if the option was not given. */
static bool parse_choice(const char *const *given, size_t option, int *value) {
    const char *text = given[option];
    const char *choice = options[option].value;
    for (int i = 0; text && *choice; i++) {
        const size_t size = strcspn(choice, "|");
        if (strlen(text) == size && strncmp(text, choice, size) == 0) {
            *value = i;
            return true;
        }
        choice += size + (choice[size] == '|');
    }
    if (text) {
        complain(EXIT_USAGE, "--%s must be one of %s, not '%s'", options[option].name,
                 options[option].value, text);
    }
    return !text;
}

static bool parse_count(const char *const *given, size_t option, int least, int *value) {
    enum { MOST = 1000000 };
    const char *text = given[option];
    if (!text) {
        return true;
    }
    char *end;
    const long number = strtol(text, &end, 10);
    if (end == text || *end || number < least || number > MOST) {
        complain(EXIT_USAGE, "--%s must be a whole number from %d to %d, not '%s'",
                 options[option].name, least, MOST, text);
        return false;
    }
    *value = (int)number;
    return true;
}

static bool parse_number(const char *const *given, size_t option, double most, const char *wanted,
                         double *value) {
    const char *text = given[option];
    if (!text || text == no_value) {
        return true;
    }
    char *end;
    *value = strtod(text, &end);
    if (end == text || *end || !(*value >= 0 && *value <= most)) {
        complain(EXIT_USAGE, "--%s must be %s, not '%s'", options[option].name, wanted, text);
        return false;
    }
    return true;
}

static bool parse_sharing(const char *const *given, settings *chosen) {
    nrm_sharing *sharing = &chosen->sharing;
    double degrees = 0;
    const bool parsed =
        parse_number(given, CREASE, 180, "an angle from 0 to 180 degrees", &degrees) &&
        parse_number(given, WELD, DBL_MAX, "a distance of 0 or more", &sharing->welding.tolerance);
    sharing->crease_angle = degrees / 180 * M_PI;
    sharing->weld = given[WELD];
    if (given[CREASE] || given[FLAT]) {
        sharing->shading = given[FLAT] ? NRM_SHADING_FLAT : NRM_SHADING_CREASED;
    }
    chosen->keep_edges = !given[SMOOTH] && !given[CREASE] && !given[FLAT];
    return parsed;
}

static const char *path_or_stream(const char *path, const char *stream) {
    return path && strcmp(path, "-") == 0 ? stream : path;
}

static bool parse_values(const char *const *given, const char *input, settings *chosen) {
    int weight = NRM_WEIGHT_AREA;
    int encoding = -1;
    *chosen = (settings){.input = path_or_stream(input, "/dev/stdin"),
                         .output = path_or_stream(given[OUTPUT], "/dev/stdout"),
                         .writing.format = given[FORMAT],
                         .across_parts = given[ACROSS_PARTS],
                         .orient = given[ORIENT],
                         .flip = given[FLIP],
                         .json = given[JSON],
                         .frames = 300};
    const bool parsed = parse_sharing(given, chosen) && parse_choice(given, WEIGHT, &weight) &&
                        parse_choice(given, ENCODING, &encoding) &&
                        parse_count(given, THREADS, 0, &chosen->normals.threads) &&
                        parse_count(given, FRAMES, 1, &chosen->frames);
    chosen->normals.weight = (nrm_weight)weight;
    chosen->writing.encoding = (nrm_encoding)(NRM_ENCODING_ASCII + encoding);
    return parsed;
}

static const char *conflict(const struct command *command, const char *const *given) {
    if (!!given[SMOOTH] + !!given[CREASE] + !!given[FLAT] > 1) {
        return "only one of --smooth, --crease and --flat can be given";
    }
    if (given[FLAT] && given[WELD] && !given[ORIENT]) {
        return "--weld has no effect with --flat, since flat faces share no normals";
    }
    if (command->bit == NORMALS && given[ACROSS_PARTS] && !given[WELD] && !given[ORIENT]) {
        return "--across-parts needs --weld or --orient";
    }
    return NULL;
}

/* `operands` follow the command's name, and end with NULL. */
static bool suits(const struct command *command, const char *const *given, char **operands) {
    for (size_t i = 0; i < OPTION_COUNT; i++) {
        if (given[i] && !(options[i].commands & command->bit)) {
            complain(EXIT_USAGE, "'%s' has no option --%s", command->name, options[i].name);
            return false;
        }
    }
    if (conflict(command, given)) {
        complain(EXIT_USAGE, "%s", conflict(command, given));
        return false;
    }
    if (operands[0] && operands[1]) {
        complain(EXIT_USAGE, "'%s' is one argument too many for: %s %s%s", operands[1],
                 command->name, command->synopsis,
                 given[WELD] == no_value ? "; a tolerance is given as --weld=TOLERANCE" : "");
        return false;
    }
    if ((command->needs_input && !operands[0]) || (command->needs_output && !given[OUTPUT])) {
        complain(EXIT_USAGE, "the %s file is missing from: %s %s", operands[0] ? "output" : "input",
                 command->name, command->synopsis);
        return false;
    }
    return true;
}

command_function *parse_arguments(int count, char **arguments, settings *chosen) {
    const char *given[OPTION_COUNT] = {0};
    if (!collect(count, arguments, given)) {
        return NULL;
    }
    const char *name = optind < count ? arguments[optind] : NULL;
    if (given[HELP] || (name && strcmp(name, "help") == 0)) {
        return run_help;
    }
    if (given[VERSION]) {
        return run_version;
    }
    if (!name) {
        complain(EXIT_USAGE, "a command is needed, such as: normalis normals IN -o OUT");
        return NULL;
    }
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(name, commands[i].name) == 0) {
            char **operands = arguments + optind + 1;
            return suits(&commands[i], given, operands) && parse_values(given, operands[0], chosen)
                       ? commands[i].run
                       : NULL;
        }
    }
    complain(EXIT_USAGE, "unknown command '%s'", name);
    return NULL;
}
