/* Reads and checks a table's options. */
#include "format/options.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "base/buffer.h"
#include "common/duration.h"
#include "common/suggest.h"

Options *iso_options_open(OptionList given)
{
    Options *options = ISO_NEW(Options);
    *options = (Options){given, .taken = ISO_NEW_ARRAY(bool, given.count)};
    return options;
}

void iso_option_fail(const TableOption *option, const char *format, ...)
{
    char text[sizeof((IsoError *)NULL)->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (option->place)
        iso_error_place(option->place);
    iso_raise(ISO_ERROR_PLAN, "option '%s' %s", option->key, text);
}

const TableOption *iso_options_take(Options *options, const char *prefix, const char *key)
{
    const char *whole = iso_format("%s%s", prefix, key);
    const TableOption *found = NULL;
    ISO_APPEND(options->known, whole);
    for (size_t i = 0; i < options->given.count; i++) {
        if (strcmp(options->given.items[i].key, whole) == 0) {
            found = &options->given.items[i];
            options->taken[i] = true;
        }
    }
    return found;
}

OptionList iso_options_take_all(Options *options, const char *prefix)
{
    OptionList found = {0};
    for (size_t i = 0; i < options->given.count; i++) {
        if (!options->taken[i] && strncmp(options->given.items[i].key, prefix, strlen(prefix)) == 0) {
            ISO_APPEND(found, options->given.items[i]);
            options->taken[i] = true;
        }
    }
    return found;
}

static _Noreturn void refuse_value(const TableOption *option, const char *expected)
{
    iso_option_fail(option, "must be %s, not '%s'", expected, option->value);
}

/* Returns what follows the number and its spaces, or NULL. */
static const char *read_number(const char *text, int64_t *number)
{
    char *end;
    errno = 0;
    *number = strtoll(text, &end, 10);
    return end == text || errno ? NULL : end + strspn(end, " ");
}

static bool is_number(const char *text, int64_t *number)
{
    const char *rest = read_number(text, number);
    return rest && !*rest;
}

static bool is_size(const char *text, int64_t *bytes)
{
    static const char *const units[][3] = {{"", "b", "bytes"},
                                           {"k", "kb", "kibibytes"},
                                           {"m", "mb", "mebibytes"},
                                           {"g", "gb", "gibibytes"},
                                           {"t", "tb", "tebibytes"}};
    const char *unit = read_number(text, bytes);
    for (size_t power = 0; unit && *bytes >= 0 && power < ISO_LENGTH(units); power++)
        for (size_t i = 0; i < ISO_LENGTH(*units); i++)
            if (strcasecmp(unit, units[power][i]) == 0)
                return !__builtin_mul_overflow(*bytes, INT64_C(1) << 10 * power, bytes);
    return false;
}

static int read_choice(const TableOption *option, const char *const *choices)
{
    Buffer expected = {0};
    for (int i = 0; choices[i]; i++) {
        if (strcasecmp(option->value, choices[i]) == 0)
            return i;
        iso_buffer_printf(&expected, "%s'%s'", i == 0 ? "" : choices[i + 1] ? ", " : " or ", choices[i]);
    }
    refuse_value(option, expected.bytes);
}

static void store(const OptionSpec *spec, const TableOption *option, void *member)
{
    int64_t *number = member;
    switch (spec->kind) {
    case OPTION_TEXT:
        *(const char **)member = option->value;
        break;
    case OPTION_FLAG:
        *(bool *)member = read_choice(option, (const char *[]){"true", "false", NULL}) == 0;
        break;
    case OPTION_INTEGER:
        if (!is_number(option->value, number))
            refuse_value(option, "a whole number");
        break;
    case OPTION_COUNT:
        if (!is_number(option->value, number) || *number < 0)
            refuse_value(option, "a whole number that is not negative");
        break;
    case OPTION_DURATION:
        if (!(is_number(option->value, number) || common_duration_parse(option->value, number)) ||
            *number < 0)
            refuse_value(option, "a duration, such as '500 ms', '10 s' or '1 min'");
        break;
    case OPTION_SIZE:
        if (!is_size(option->value, number))
            refuse_value(option, "a size, such as '64 kb' or '128MB'");
        break;
    case OPTION_CHOICE:
        *(int *)member = read_choice(option, spec->choices);
        break;
    case OPTION_REFUSED:
        iso_option_fail(option, "is not supported%s%s", spec->fallback ? "; " : "",
                        spec->fallback ? spec->fallback : "");
    }
}

/* A required option that is missing may only be misspelled. */
static _Noreturn void refuse_missing(const Options *options, const char *key)
{
    for (size_t i = 0; i < options->given.count; i++) {
        Suggestion suggestion = {.typed = options->given.items[i].key};
        common_suggest_offer(&suggestion, key);
        if (!options->taken[i] && suggestion.best)
            iso_option_fail(&options->given.items[i], "is unknown; did you mean '%s'?", key);
    }
    iso_raise(ISO_ERROR_PLAN, "the table needs the option '%s'", key);
}

void iso_options_read(Options *options, const char *prefix, const OptionSpec *specs, void *settings)
{
    const char *missing = NULL;
    for (const OptionSpec *spec = specs; spec->key; spec++) {
        const TableOption *option = iso_options_take(options, prefix, spec->key);
        void *member = spec->kind == OPTION_REFUSED ? NULL : (char *)settings + spec->offset;
        if (option)
            store(spec, option, member);
        else if (spec->required && !missing)
            missing = iso_format("%s%s", prefix, spec->key);
        else if (spec->fallback && member)
            store(spec, &(TableOption){spec->key, .value = spec->fallback}, member);
    }
    if (missing)
        refuse_missing(options, missing);
}

/* A key that lacks only its prefix, as 'ignore-parse-errors' lacks 'json.', or has one too many. */
static bool ends_with_key(const char *longer, const char *key)
{
    size_t extra = strlen(longer) - strlen(key);
    return strlen(longer) > strlen(key) && longer[extra - 1] == '.' && strcmp(longer + extra, key) == 0;
}

void iso_options_finish(const Options *options, const char *reader)
{
    for (size_t i = 0; i < options->given.count; i++) {
        if (options->taken[i])
            continue;
        const TableOption *option = &options->given.items[i];
        Suggestion suggestion = {.typed = option->key};
        const char *prefixed = NULL;
        for (size_t k = 0; k < options->known.count; k++) {
            const char *key = options->known.items[k];
            common_suggest_offer(&suggestion, key);
            if (!prefixed && (ends_with_key(key, option->key) || ends_with_key(option->key, key)))
                prefixed = key;
        }
        const char *nearest = prefixed ? prefixed : suggestion.best;
        iso_option_fail(option, "is unknown to %s%s", reader,
                        nearest ? iso_format("; did you mean '%s'?", nearest) : "");
    }
}
