/* Parsing and help, from a command's tables. */
#include "arguments.h"

#include <normalis/image.h>

#include <getopt.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const option_row help_option = {"help", 'h', NULL, "Print this help."};
static const char no_value[] = "no value";

static arguments list_options(const command *chosen) {
    arguments given = {0};
    for (size_t i = 0; i < MOST_TABLES && chosen->tables[i]; i++) {
        for (const option_row *row = chosen->tables[i]; row->name; row++) {
            given.options[given.option_count++] = row;
        }
    }
    given.options[given.option_count++] = &help_option;
    return given;
}

static size_t place_of(const arguments *given, const char *name) {
    size_t place = 0;
    while (place < given->option_count && strcmp(given->options[place]->name, name) != 0) {
        place++;
    }
    return place;
}

const char *text_of(const arguments *given, const char *name) {
    const size_t place = place_of(given, name);
    return place < given->option_count ? given->values[place] : NULL;
}

static int argument_kind(const option_row *option) {
    if (!option->value) {
        return no_argument;
    }
    return option->value[0] == '[' ? optional_argument : required_argument;
}

static void print_indented(const char *text, int indent) {
    while (*text) {
        const size_t size = strcspn(text, "\n");
        printf("%*s%.*s\n", indent, "", (int)size, text);
        text += size + (text[size] == '\n');
    }
}

static int print_help(const command *chosen, const arguments *given) {
    printf("Usage: normalis %s %s [OPTIONS]\n%s\n\nOptions:\n", chosen->name, chosen->synopsis,
           chosen->help);
    for (size_t i = 0; i < given->option_count; i++) {
        const option_row *option = given->options[i];
        if (option->letter) {
            printf("  -%c, ", option->letter);
        } else {
            printf("      ");
        }
        printf("--%s%s%s\n", option->name, argument_kind(option) == required_argument ? " " : "",
               option->value ? option->value : "");
        print_indented(option->help, 8);
    }
    puts("\nExamples:");
    print_indented(chosen->examples, 2);
    return EXIT_SUCCESS;
}

/* getopt_long's code for an option: its letter, or a number beyond every letter. */
static int code_of(const arguments *given, size_t place) {
    const char letter = given->options[place]->letter;
    return letter ? letter : UCHAR_MAX + 1 + (int)place;
}

static size_t place_of_code(const arguments *given, int code) {
    size_t place = 0;
    while (place < given->option_count && code_of(given, place) != code) {
        place++;
    }
    return place;
}

static void complain_of_option(const arguments *given, int code, char **words) {
    const size_t place = place_of_code(given, optopt);
    if (place < given->option_count) {
        complain(EXIT_USAGE, "--%s %s", given->options[place]->name,
                 code == ':' ? "needs a value" : "takes no value");
    } else if (optopt) {
        complain(EXIT_USAGE, "'%s' has no option -%c", words[0], optopt);
    } else {
        complain(EXIT_USAGE, "'%s' has no option %s", words[0], words[optind - 1]);
    }
}

const char *path_or_stream(const char *path, const char *stream) {
    return strcmp(path, "-") == 0 ? stream : path;
}

/* Leaves the operands at optind. */
static bool collect_options(int count, char **words, arguments *given) {
    struct option long_options[MOST_OPTIONS + 1] = {{0}};
    char letters[2 * MOST_OPTIONS + 2] = ":";
    char *end = letters + 1;
    for (size_t i = 0; i < given->option_count; i++) {
        const option_row *option = given->options[i];
        const int kind = argument_kind(option);
        long_options[i] = (struct option){option->name, kind, NULL, code_of(given, i)};
        if (option->letter) {
            *end++ = option->letter;
            end = stpcpy(end, kind ? ":" : "");
        }
    }
    for (int code; (code = getopt_long(count, words, letters, long_options, NULL)) != -1;) {
        const size_t place = place_of_code(given, code);
        if (place == given->option_count) {
            complain_of_option(given, code, words);
            return false;
        }
        const char *value = optarg ? optarg : no_value;
        given->values[place] =
            place == place_of(given, "output") ? path_or_stream(value, "/dev/stdout") : value;
    }
    return true;
}

static bool collect_operands(const command *chosen, size_t count, char **words, arguments *given) {
    if (count > chosen->most_operands) {
        complain(EXIT_USAGE, "'%s' is one argument too many for: %s %s%s",
                 words[chosen->most_operands], chosen->name, chosen->synopsis,
                 text_of(given, "weld") == no_value ? "; a tolerance is given as --weld=TOLERANCE"
                                                    : "");
        return false;
    }
    const bool lacks_output =
        place_of(given, "output") < given->option_count && !text_of(given, "output");
    if (count < chosen->least_operands || lacks_output) {
        complain(EXIT_USAGE, "the %s file is missing from: %s %s",
                 count < chosen->least_operands ? "input" : "output", chosen->name,
                 chosen->synopsis);
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        given->operands[i] = path_or_stream(words[i], "/dev/stdin");
    }
    return true;
}

int run_command(const command *chosen, int count, char **words) {
    arguments given = list_options(chosen);
    if (!collect_options(count, words, &given)) {
        return EXIT_USAGE;
    }
    if (text_of(&given, help_option.name)) {
        return print_help(chosen, &given);
    }
    return collect_operands(chosen, (size_t)(count - optind), words + optind, &given)
               ? chosen->run(&given)
               : EXIT_USAGE;
}

bool parse_choice(const arguments *given, const char *name, int *result) {
    const char *text = text_of(given, name);
    if (!text) {
        return true;
    }
    const char *choices = given->options[place_of(given, name)]->value;
    const char *choice = choices;
    for (int i = 0; *choice; i++) {
        const size_t size = strcspn(choice, "|");
        if (strlen(text) == size && strncmp(text, choice, size) == 0) {
            *result = i;
            return true;
        }
        choice += size + (choice[size] == '|');
    }
    complain(EXIT_USAGE, "--%s must be one of %s, not '%s'", name, choices, text);
    return false;
}

bool parse_count(const arguments *given, const char *name, int least, int most, int *result) {
    const char *text = text_of(given, name);
    if (!text) {
        return true;
    }
    char *end;
    const long number = strtol(text, &end, 10);
    if (end == text || *end || number < least || number > most) {
        complain(EXIT_USAGE, "--%s must be a whole number from %d to %d, not '%s'", name, least,
                 most, text);
        return false;
    }
    *result = (int)number;
    return true;
}

bool parse_numbers(const arguments *given, const char *name, number_list form, double *results) {
    const char *text = text_of(given, name);
    if (!text || text == no_value) {
        return true;
    }
    size_t count = 0;
    char *end;
    bool fits;
    const char *at = text;
    do {
        const double number = strtod(at, &end);
        fits = end != at && count < form.count && number >= form.least && number <= form.most;
        for (size_t i = count++; fits && i < form.count; i++) {
            results[i] = number;
        }
        at = end + 1;
    } while (fits && (*end == ',' || *end == 'x'));
    if (!fits || *end || count < form.fewest) {
        complain(EXIT_USAGE, "--%s must be %s, not '%s'", name, form.wanted, text);
        return false;
    }
    return true;
}

bool parse_number(const arguments *given, const char *name, double least, double most,
                  const char *wanted, double *result) {
    return parse_numbers(given, name, (number_list){1, 1, least, most, wanted}, result);
}

bool parse_image_size(const arguments *given, size_t *width, size_t *height) {
    const number_list form = {1, 2, 1, NRM_IMAGE_MAX_SIDE,
                              "one or two whole numbers from 1 to 32768, such as 800x600"};
    double size[2] = {0, 0};
    const bool parsed = parse_numbers(given, "size", form, size);
    *width = parsed ? (size_t)size[0] : 0;
    *height = parsed ? (size_t)size[1] : 0;
    if (parsed && ((double)*width != size[0] || (double)*height != size[1])) {
        complain(EXIT_USAGE, "--size must be %s, not '%s'", form.wanted, text_of(given, "size"));
        return false;
    }
    return parsed;
}
