/* Walks a command line against tables of options, and prints their help. */
#include "common/options.h"

#include "common/option_values.h"
#include "common/suggest.h"

#include <string.h>

#define MAX_NAME 64
#define HELP_COLUMN 28
#define HELP_WIDTH 100

/* Declares `g`, the number of a group, and `row`, each option in it. */
#define FOR_EACH_OPTION(parser)                                                                              \
    for (int g = 0; g < OPTIONS_MAX_GROUPS && (parser)->groups[g].options; g++)                              \
        for (const Option *row = (parser)->groups[g].options; row->name; row++)

static uint64_t bit_of(const OptionGroup *group, const Option *option)
{
    return UINT64_C(1) << (option - group->options);
}

const Option *common_options_find(OptionParser *parser, const char *name)
{
    char dashed[MAX_NAME];
    snprintf(dashed, sizeof dashed, "%s", name);
    for (char *at = dashed; (at = strchr(at, '_'));)
        *at = '-';
    Suggestion nearest = {.typed = dashed};
    FOR_EACH_OPTION (parser) {
        if (strcmp(row->name, dashed) == 0)
            return row;
        common_suggest_offer(&nearest, row->name);
    }
    if (nearest.best)
        common_option_fail(parser, "unknown option --%s; did you mean --%s?", name, nearest.best);
    else
        common_option_fail(parser, "unknown option --%s; --help lists the options", name);
    return NULL;
}

bool common_options_given(const OptionParser *parser, const char *name)
{
    FOR_EACH_OPTION (parser)
        if (strcmp(row->name, name) == 0)
            return parser->groups[g].given & bit_of(&parser->groups[g], row);
    return false;
}

bool common_options_set(OptionParser *parser, const Option *option, const char *text)
{
    FOR_EACH_OPTION (parser) {
        if (row != option)
            continue;
        OptionGroup *group = &parser->groups[g];
        void *field = (char *)group->values + option->offset;
        /* The first use of a list replaces its preset; later ones add to it. */
        bool first = !(group->given & bit_of(group, option));
        if (first && (option->kind == OPTION_LIST || option->kind == OPTION_FILES))
            *(TextList *)field = (TextList){0};
        if (first && option->kind == OPTION_COUNTS)
            *(CountList *)field = (CountList){0};
        group->given |= bit_of(group, option);
        return common_option_store(parser, option, field, text);
    }
    return common_option_fail(parser, "unknown option --%s", option->name);
}

/* Reads the option at argv[*at], and moves *at to its last word. */
static bool take_option(OptionParser *parser, int argc, char *const *argv, int *at)
{
    const char *word = argv[*at] + strspn(argv[*at], "-");
    const char *equals = strchr(word, '=');
    char name[MAX_NAME];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    const Option *option = common_options_find(parser, name);
    if (!option)
        return false;
    if (option->kind == OPTION_FLAG)
        return common_options_set(parser, option, equals ? equals + 1 : "true");
    if (!equals && (*at + 1 == argc || strncmp(argv[*at + 1], "--", 2) == 0))
        return common_option_fail(parser, "--%s needs a value", option->name);
    bool ok = common_options_set(parser, option, equals ? equals + 1 : argv[++*at]);
    while (ok && option->kind == OPTION_FILES && *at + 1 < argc && argv[*at + 1][0] != '-')
        ok = common_options_set(parser, option, argv[++*at]);
    return ok;
}

static bool asks_for_help(int argc, char *const *argv)
{
    for (int i = 0; i < argc && strcmp(argv[i], "--") != 0; i++)
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0)
            return true;
    return false;
}

bool common_options_parse(OptionParser *parser, int argc, char *const *argv)
{
    parser->help = asks_for_help(argc, argv);
    if (parser->help)
        return true;
    FOR_EACH_OPTION (parser) {
        void *field = (char *)parser->groups[g].values + row->offset;
        if (row->preset && !common_option_store(parser, row, field, row->preset))
            return false;
    }
    bool only_operands = false;
    for (int i = 0; i < argc; i++) {
        if (!only_operands && strcmp(argv[i], "--") == 0) {
            only_operands = true;
        } else if (!only_operands && argv[i][0] == '-' && argv[i][1]) {
            if (!take_option(parser, argc, argv, &i))
                return false;
        } else if (parser->operands.count == parser->max_operands) {
            return common_option_fail(parser, "unexpected argument \"%s\"; usage: %s", argv[i],
                                      parser->usage);
        } else if (!common_option_append(parser, &parser->operands, argv[i])) {
            return false;
        }
    }
    if (parser->operands.count < parser->min_operands)
        return common_option_fail(parser, "too few arguments; usage: %s", parser->usage);
    return true;
}

/* Prints `text` from the help column on, breaking lines between words. The cursor is at `column`. */
static void print_wrapped(FILE *out, int column, const char *text)
{
    if (column >= HELP_COLUMN - 1)
        column = HELP_WIDTH;
    for (const char *word = text; *word; word += strspn(word, " ")) {
        int length = (int)strcspn(word, " ");
        if (column + 1 + length > HELP_WIDTH) {
            fputc('\n', out);
            column = 0;
        }
        column += fprintf(out, "%*s%.*s", column < HELP_COLUMN ? HELP_COLUMN - column : 1, "", length, word);
        word += length;
    }
    fputc('\n', out);
}

void common_options_help(const OptionParser *parser, FILE *out)
{
    fprintf(out, "Usage: %s\n\n%s\n\nOptions:\n", parser->usage, parser->summary);
    FOR_EACH_OPTION (parser) {
        char value[128] = "", text[1024];
        if (row->value_name)
            snprintf(value, sizeof value, "%s", row->value_name);
        else if (row->choices)
            common_option_spell_choices(row, value, sizeof value);
        if (row->preset)
            snprintf(text, sizeof text, "%s (default: %s)", row->help, row->preset);
        else
            snprintf(text, sizeof text, "%s", row->help);
        print_wrapped(out, fprintf(out, "  --%s %s", row->name, value), text);
    }
    print_wrapped(out, fprintf(out, "  -h, --help"), "Show this help");
}
