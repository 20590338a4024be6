/* Checks the text of one option's value and stores it in its field. */
#include "common/option_values.h"

#include "common/count.h"
#include "common/duration.h"
#include "common/suggest.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct OptionBlock {
    struct OptionBlock *next;
    max_align_t bytes[];
};

bool common_option_fail(OptionParser *parser, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(parser->error, sizeof parser->error, format, arguments);
    va_end(arguments);
    return false;
}

/* A copy of `size` bytes followed by `spare` zeroed ones, owned by the parser. */
static void *keep(OptionParser *parser, const void *bytes, size_t size, size_t spare)
{
    struct OptionBlock *block = calloc(1, sizeof *block + size + spare);
    if (!block) {
        common_option_fail(parser, "out of memory");
        return NULL;
    }
    block->next = parser->blocks;
    parser->blocks = block;
    return size ? memcpy(block->bytes, bytes, size) : block->bytes;
}

void common_options_free(OptionParser *parser)
{
    while (parser->blocks) {
        struct OptionBlock *next = parser->blocks->next;
        free(parser->blocks);
        parser->blocks = next;
    }
}

/* The items, with room for one more, which is zeroed. They move when their count is a power of two. */
static void *make_room(OptionParser *parser, void *items, int count, size_t size)
{
    return count & (count - 1) ? items : keep(parser, items, count * size, (count ? count : 1) * size);
}

bool common_option_append(OptionParser *parser, TextList *list, const char *text)
{
    const char **items = make_room(parser, list->items, list->count, sizeof *items);
    if (!items)
        return false;
    items[list->count++] = text;
    list->items = items;
    return true;
}

void common_option_spell_choices(const Option *option, char *text, size_t size)
{
    size_t used = 0;
    text[0] = '\0';
    for (int i = 0; option->choices[i] && used < size; i++)
        used += snprintf(text + used, size - used, "%s%s", i ? "|" : "", option->choices[i]);
}

static bool check_bounds(OptionParser *parser, const Option *option, double value, const char *text)
{
    bool low = value < (double)option->min;
    if (!low && (option->max == 0 || value <= (double)option->max))
        return true;
    return common_option_fail(parser, "--%s must be at %s %" PRId64 "%s, not \"%s\"", option->name,
                              low ? "least" : "most", low ? option->min : option->max,
                              option->kind == OPTION_DURATION ? "ms" : "", text);
}

static bool refuse(OptionParser *parser, const Option *option, const char *wanted, const char *text)
{
    return common_option_fail(parser, "--%s takes %s, not \"%s\"", option->name, wanted, text);
}

static bool store_flag(OptionParser *parser, const Option *option, bool *flag, const char *text)
{
    *flag = !strcasecmp(text, "true") || !strcasecmp(text, "yes") || !strcasecmp(text, "on");
    if (*flag || !strcasecmp(text, "false") || !strcasecmp(text, "no") || !strcasecmp(text, "off"))
        return true;
    return refuse(parser, option, "true or false", text);
}

static bool store_text(OptionParser *parser, const Option *option, const char **kept, const char *text)
{
    if (!*text)
        return common_option_fail(parser, "--%s was given an empty value", option->name);
    *kept = keep(parser, text, strlen(text), 1);
    return *kept != NULL;
}

static bool store_count(OptionParser *parser, const Option *option, int64_t *count, const char *text)
{
    if (!common_count_parse(text, count))
        return refuse(parser, option, "a whole number such as " COMMON_COUNT_EXAMPLES, text);
    return check_bounds(parser, option, (double)*count, text);
}

static bool store_number(OptionParser *parser, const Option *option, double *number, const char *text)
{
    char *end;
    *number = strtod(text, &end);
    if (end == text || *end || !isfinite(*number))
        return refuse(parser, option, "a number", text);
    return check_bounds(parser, option, *number, text);
}

static bool store_duration(OptionParser *parser, const Option *option, int64_t *millis, const char *text)
{
    if (strcmp(text, "0") == 0)
        *millis = 0;
    else if (!common_duration_parse(text, millis))
        return refuse(parser, option, "a duration such as " COMMON_DURATION_EXAMPLES, text);
    return check_bounds(parser, option, (double)*millis, text);
}

static bool store_choice(OptionParser *parser, const Option *option, int *choice, const char *text)
{
    Suggestion nearest = {.typed = text};
    for (*choice = 0; option->choices[*choice]; ++*choice) {
        if (strcasecmp(text, option->choices[*choice]) == 0)
            return true;
        common_suggest_offer(&nearest, option->choices[*choice]);
    }
    char choices[256];
    common_option_spell_choices(option, choices, sizeof choices);
    if (!nearest.best)
        return refuse(parser, option, choices, text);
    return common_option_fail(parser, "--%s takes %s, not \"%s\"; did you mean %s?", option->name, choices,
                              text, nearest.best);
}

static bool store_item(OptionParser *parser, const Option *option, void *field, const char *item)
{
    if (option->kind == OPTION_COUNTS) {
        CountList *list = field;
        list->items = make_room(parser, list->items, list->count, sizeof(int64_t));
        return list->items && store_count(parser, option, &list->items[list->count++], item);
    }
    int choice = 0;
    if (option->choices && !store_choice(parser, option, &choice, item))
        return false;
    item = option->choices ? option->choices[choice] : item;
    TextList *list = field;
    for (int i = 0; i < list->count; i++)
        if (strcmp(list->items[i], item) == 0)
            return true;
    return common_option_append(parser, list, item);
}

static bool store_items(OptionParser *parser, const Option *option, void *field, const char *text)
{
    for (const char *at = text;; at++) {
        at += strspn(at, " ");
        size_t span = strcspn(at, ","), length = span;
        while (length > 0 && at[length - 1] == ' ')
            length--;
        if (length == 0)
            return refuse(parser, option, "a list with commas between its items", text);
        const char *item = keep(parser, at, length, 1);
        if (!item || !store_item(parser, option, field, item))
            return false;
        at += span;
        if (!*at)
            return true;
    }
}

static bool store_pair(OptionParser *parser, const Option *option, PairList *pairs, const char *text)
{
    const char *equals = strchr(text, '=');
    if (!equals || equals == text)
        return refuse(parser, option, "NAME=VALUE", text);
    char *name = keep(parser, text, strlen(text), 1);
    pairs->items = make_room(parser, pairs->items, pairs->count, sizeof(Pair));
    if (!name || !pairs->items)
        return false;
    name[equals - text] = '\0';
    int at = 0;
    while (pairs->items[at].name && strcmp(pairs->items[at].name, name) != 0) /* The spare is zeroed. */
        at++;
    pairs->count += at == pairs->count;
    pairs->items[at] = (Pair){name, name + (equals - text) + 1};
    return true;
}

const char *common_pairs_get(const PairList *pairs, const char *name)
{
    for (int i = 0; i < pairs->count; i++)
        if (strcmp(pairs->items[i].name, name) == 0)
            return pairs->items[i].value;
    return NULL;
}

bool common_option_store(OptionParser *parser, const Option *option, void *field, const char *text)
{
    switch (option->kind) {
    case OPTION_FLAG:
        return store_flag(parser, option, field, text);
    case OPTION_TEXT:
        return store_text(parser, option, field, text);
    case OPTION_FILES:
        return store_text(parser, option, &text, text) && common_option_append(parser, field, text);
    case OPTION_COUNT:
        return store_count(parser, option, field, text);
    case OPTION_NUMBER:
        return store_number(parser, option, field, text);
    case OPTION_DURATION:
        return store_duration(parser, option, field, text);
    case OPTION_CHOICE:
        return store_choice(parser, option, field, text);
    case OPTION_LIST:
    case OPTION_COUNTS:
        return store_items(parser, option, field, text);
    case OPTION_PAIRS:
        return store_pair(parser, option, field, text);
    }
    return false;
}
