/* Writes parsed JSON as Jackson writes its tree. */
#include "json/respell.h"

#include <math.h>
#include <stdlib.h>

#include "value/escape.h"
#include "value/number.h"

typedef struct {
    Text key;
    const JsonValue *first, *last;
} Entry;

bool iso_json_is_float(Text scalar)
{
    for (size_t i = 1; i < scalar.length && *scalar.bytes <= '9'; i++)
        if (scalar.bytes[i] < '0' || scalar.bytes[i] > '9')
            return true;
    return false;
}

static char *write_scalar(char *out, Text text, bool exact, bool inside)
{
    Scaled decimal;
    double real;
    bool fits;

    if (text.length == 2 && memcmp(text.bytes, "-0", 2) == 0)
        return stpcpy(out, "0");
    if (iso_json_is_float(text) && exact && iso_number_parse(text, &decimal, &fits) && fits)
        return iso_decimal_write_short(out, decimal);
    if (!iso_json_is_float(text) || exact || !iso_double_parse(text, &real))
        return mempcpy(out, text.bytes, text.length);

    const char *quote = inside && !isfinite(real) ? "\"" : "";
    return stpcpy(iso_double_write(stpcpy(out, quote), real), quote);
}

static int by_place(const void *first, const void *second)
{
    const Entry *a = first, *b = second;

    return (a->first > b->first) - (a->first < b->first);
}

static int compare_keys(const Entry *a, const Entry *b)
{
    return iso_cell_compare(TYPE_OF(STRING), (Cell){.text = a->key}, (Cell){.text = b->key});
}

static int by_key(const void *a, const void *b)
{
    int order = compare_keys(a, b);

    return order ? order : by_place(a, b);
}

/* A repeated key keeps its first place, and takes its last value. */
static Entry *list_members(const JsonValue *object, Arena *arena, size_t *kept)
{
    size_t count = 0;
    FOR_EACH_MEMBER (member, object)
        count++;

    Entry *members = iso_arena_alloc(arena, count * sizeof *members), *next = members;
    FOR_EACH_MEMBER (member, object)
        *next++ = (Entry){iso_json_plain(member->key, arena), member, member};
    qsort(members, count, sizeof *members, by_key);
    *kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (*kept && compare_keys(&members[*kept - 1], &members[i]) == 0)
            members[*kept - 1].last = members[i].last;
        else
            members[(*kept)++] = members[i];
    }
    qsort(members, *kept, sizeof *members, by_place);
    return members;
}

static char *write_value(char *out, const JsonValue *value, bool exact, Arena *arena)
{
    if (value->kind == JSON_STRING)
        return iso_json_quote(out, iso_json_plain(value->text, arena), false);
    if (value->kind == JSON_SCALAR)
        return write_scalar(out, value->text, exact, true);

    char *start = out;
    if (value->kind == JSON_ARRAY) {
        FOR_EACH_MEMBER (item, value)
            out = write_value(stpcpy(out, ","), item, exact, arena);
    } else {
        size_t count;
        const Entry *members = list_members(value, arena, &count);

        for (size_t i = 0; i < count; i++)
            out = write_value(stpcpy(iso_json_quote(stpcpy(out, ","), members[i].key, false), ":"),
                              members[i].last, exact, arena);
    }
    *start = *value->text.bytes; /* in place of the first comma */
    out += out == start;
    return stpcpy(out, value->kind == JSON_ARRAY ? "]" : "}");
}

Text iso_json_respell(const JsonValue *value, bool exact, Arena *arena)
{
    /* No number grows as much as a control character does. */
    char *out = iso_arena_alloc(arena, JSON_QUOTED_MAX(value->text.length) + NUMBER_TEXT_MAX);
    char *end = value->kind == JSON_SCALAR ? write_scalar(out, value->text, exact, false)
                                           : write_value(out, value, exact, arena);
    return (Text){out, end - out};
}
