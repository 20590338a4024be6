/* Turns parsed options back into a command line. */
#include "harness/runner/invocation.h"

#include "harness/core/memory.h"

#include <inttypes.h>
#include <string.h>

#define PLAIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%"

static const char *const left_out[] = {
    "json",         "config",   "work-dir",        "save-output",      "keep",      "profile-dir",
    "topic-prefix", "baseline", "create-baseline", "check-regression", "threshold", "title",
};

static bool is_left_out(const Option *option)
{
    for (size_t i = 0; i < COUNT_OF(left_out); i++)
        if (strcmp(option->name, left_out[i]) == 0)
            return true;
    return false;
}

static bool leaves_folder(const char *path)
{
    return path[0] == '/' || path[0] == '~' || strstr(path, "../");
}

static const char *public_text(const Option *option, const char *text)
{
    bool is_address = strcmp(option->value_name, "CONNINFO") == 0 || strstr(option->value_name, "HOST");
    return is_address || leaves_folder(text) ? option->value_name : text;
}

static void spell_duration(Buffer *out, int64_t millis)
{
    static const struct {
        int64_t millis;
        const char *name;
    } units[] = {{3600000, "h"}, {60000, "min"}, {1000, "s"}, {1, "ms"}};
    size_t unit = millis ? 0 : 2; /* zero reads best in seconds */
    while (millis % units[unit].millis != 0)
        unit++;
    assay_buffer_print(out, "%" PRId64 "%s", millis / units[unit].millis, units[unit].name);
}

static void spell_value(Buffer *out, const Option *option, const void *field)
{
    const TextList *texts = field;
    const CountList *counts = field;
    switch (option->kind) {
    case OPTION_TEXT:
        assay_buffer_print(out, "%s", public_text(option, *(const char *const *)field));
        break;
    case OPTION_COUNT:
        assay_buffer_print(out, "%" PRId64, *(const int64_t *)field);
        break;
    case OPTION_NUMBER:
        assay_buffer_print(out, "%.15g", *(const double *)field);
        break;
    case OPTION_DURATION:
        spell_duration(out, *(const int64_t *)field);
        break;
    case OPTION_CHOICE:
        assay_buffer_print(out, "%s", option->choices[*(const int *)field]);
        break;
    case OPTION_LIST:
        for (int i = 0; i < texts->count; i++)
            assay_buffer_print(out, "%s%s", i ? "," : "",
                               leaves_folder(texts->items[i]) ? basename(texts->items[i]) : texts->items[i]);
        break;
    case OPTION_COUNTS:
        for (int i = 0; i < counts->count; i++)
            assay_buffer_print(out, "%s%" PRId64, i ? "," : "", counts->items[i]);
        break;
    case OPTION_FLAG:
    case OPTION_FILES:
    case OPTION_PAIRS:
        break;
    }
}

static void add_argument(Buffer *line, const Option *option, const char *value)
{
    assay_buffer_print(line, " --%s ", option->name);
    if (*value && value[strspn(value, PLAIN)] == '\0') {
        assay_buffer_print(line, "%s", value);
        return;
    }
    assay_buffer_print(line, "'");
    for (; *value; value++)
        assay_buffer_print(line, *value == '\'' ? "'\\%c'" : "%c", *value);
    assay_buffer_print(line, "'");
}

static void add_option(Buffer *line, const Option *option, const void *field)
{
    if (option->kind == OPTION_FLAG) {
        if (*(const bool *)field)
            assay_buffer_print(line, " --%s", option->name);
    } else if (option->kind == OPTION_FILES) {
        const TextList *files = field;
        for (int i = 0; i < files->count; i++)
            add_argument(line, option, leaves_folder(files->items[i]) ? "FILE" : files->items[i]);
    } else if (option->kind == OPTION_PAIRS) {
        const PairList *pairs = field;
        for (int i = 0; i < pairs->count; i++) {
            OWNED char *pair = assay_format("%s=%s", pairs->items[i].name, pairs->items[i].value);
            add_argument(line, option, pair);
        }
    } else {
        Buffer value = {0};
        spell_value(&value, option, field);
        OWNED char *text = assay_buffer_take(&value);
        add_argument(line, option, text);
    }
}

char *assay_invocation_spell(const char *command, const OptionParser *parser)
{
    Buffer line = {0};
    assay_buffer_print(&line, "assay %s", command);
    for (size_t g = 0; g < OPTIONS_MAX_GROUPS && parser->groups[g].options; g++)
        for (const Option *option = parser->groups[g].options; option->name; option++)
            if (common_options_given(parser, option->name) && !is_left_out(option))
                add_option(&line, option, (const char *)parser->groups[g].values + option->offset);
    return assay_buffer_take(&line);
}
