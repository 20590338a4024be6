/* String functions. */
#include <sys/param.h>

#include "expr/draft.h"

#define LARGEST_GUESS ((size_t)1 << 14) /* room for a longer result is measured first */

enum {
    START = 1,
    END = 2
};

static bool char_length(const Call *call, const Cell *args, Cell *result)
{
    (void)call;
    result->integer = text_count(args[0].text);
    return true;
}

/* Position 0 counts as 1, and a negative one counts from the end. */
static bool substring(const Call *call, const Cell *args, Cell *result)
{
    int64_t position = args[1].integer, length = call->expr->arg_count > 2 ? args[2].integer : INT64_MAX;
    int64_t skipped = position < 0 ? text_count(args[0].text) + position : MAX(position - 1, 0);
    result->text = skipped < 0 ? (Text){0} : text_take(text_drop(args[0].text, skipped), length);
    return length >= 0;
}

static bool take_end(const Call *call, const Cell *args, Cell *result)
{
    Text text = args[0].text;
    int64_t count = MAX(args[1].integer, 0);
    result->text =
        call->expr->variant == START ? text_take(text, count) : text_drop(text, text_count(text) - count);
    return true;
}

static bool trim(const Call *call, const Cell *args, Cell *result)
{
    Text text = args[0].text, unwanted = call->expr->arg_count > 1 ? args[1].text : (Text){" ", 1};
    size_t from = text.length, to = 0;
    for (size_t at = 0, next; at < text.length; at = next) {
        next = text_next(text, at);
        if (text_find(unwanted, text_between(text, at, next), 0) == SIZE_MAX) {
            from = MIN(from, at);
            to = next;
        }
    }
    int ends = call->expr->variant;
    result->text = text_between(text, ends & START ? from : 0, ends & END ? to : text.length);
    return true;
}

static bool concatenate(const Call *call, const Cell *args, Cell *result)
{
    size_t length = 0;
    for (int i = 0; i < call->expr->arg_count; i++)
        length += args[i].text.length;
    char *out = iso_call_start_text(call, length, result);
    for (int i = 0; out && i < call->expr->arg_count; i++)
        out = text_put(out, args[i].text);
    return out;
}

/* Null parts are left out; only a null separator makes the result null. */
static bool concatenate_with_separator(const Call *call, const Cell *args, Cell *result)
{
    Draft parts = {.arena = call->arena};
    for (int i = 1; i < call->expr->arg_count; i++)
        iso_draft_add(&parts, (Value){args[i], iso_call_is_null(call, i)});
    return !iso_call_is_null(call, 0) && iso_call_return_joined(call, &parts, args[0].text, result);
}

/* || also takes numbers and timestamps. */
static Expr *bind_as_texts(Expr *call)
{
    if (iso_type_is_nested(call->args[0]->type) || iso_type_is_nested(call->args[1]->type))
        iso_raise_argument_types(call);
    for (int i = 0; i < call->arg_count; i++)
        call->args[i] = iso_expr_cast(call->args[i], TYPE_OF(STRING), false);
    return call;
}

/* An empty target is found before every character and at the end. */
static size_t find_next(Text text, Text target, size_t found)
{
    return text_find(text, target, target.length ? found + target.length : text_next(text, found));
}

static bool replace(const Call *call, const Cell *args, Cell *result)
{
    Text text = args[0].text, target = args[1].text, replacement = args[2].text;
    size_t most = text.length + (text.length / MAX(target.length, 1) + 1) * replacement.length, copied = 0;
    if (most > LARGEST_GUESS) {
        most = text.length;
        for (size_t at = text_find(text, target, 0); at != SIZE_MAX; at = find_next(text, target, at))
            most += replacement.length - target.length;
    }
    char *out = iso_call_start_text(call, most, result);
    if (!out)
        return false;
    for (size_t found = text_find(text, target, 0); found != SIZE_MAX;) {
        out = text_put(text_put(out, text_between(text, copied, found)), replacement);
        copied = found + target.length;
        found = find_next(text, target, found);
    }
    result->text.length = text_put(out, text_between(text, copied, text.length)) - result->text.bytes;
    return true;
}

/* The variant is the argument that holds the whole text. */
static bool position(const Call *call, const Cell *args, Cell *result)
{
    int whole = call->expr->variant;
    int64_t skipped = call->expr->arg_count > 2 ? MAX(args[2].integer, 1) - 1 : 0;
    Text text = args[whole].text;
    skipped = args[1 - whole].text.length ? skipped : 0;
    size_t found = text_find(text, args[1 - whole].text, text_take(text, skipped).length);
    result->integer = found == SIZE_MAX ? 0 : text_count(text_between(text, 0, found)) + 1;
    return true;
}

/* The nth place of a part, counted from a position; from a negative one, backwards. */
static bool nth_position(const Call *call, const Cell *args, Cell *result)
{
    Text text = args[0].text, part = args[1].text;
    int64_t from = args[2].integer, left = call->expr->arg_count > 3 ? args[3].integer : 1;
    int64_t step = from < 0 ? -1 : 1, last = text_count(text) - text_count(part) + 1;
    if (left <= 0)
        return iso_call_fail(call, call->row, "INSTR counts appearances from 1");
    if (!part.length || !from) {
        result->integer = !from ? 0 : from < 0 ? last : 1;
        return true;
    }
    int64_t place = from < 0 ? last + from + 1 : from;
    size_t at = text_take(text, place - 1).length;
    for (; place >= 1 && place <= last; place += step) {
        if (text_equal(text_between(text, at, MIN(at + part.length, text.length)), part) && --left == 0) {
            result->integer = place;
            break;
        }
        do
            at += (size_t)step;
        while (at < text.length && (text.bytes[at] & 0xc0) == 0x80);
    }
    return true;
}

static Expr *bind_instr(Expr *call)
{
    call->scalar = call->arg_count > 2 ? nth_position : position;
    return call;
}

static bool has_affix(const Call *call, const Cell *args, Cell *result)
{
    Text text = args[0].text, affix = args[1].text;
    size_t from = call->expr->variant == START ? 0 : text.length - affix.length;
    result->integer = affix.length <= text.length &&
                      text_find(text_between(text, from, from + affix.length), affix, 0) == 0;
    return true;
}

static Expr *bind_affix(Expr *call)
{
    for (int i = 0; i < call->arg_count; i++)
        if (call->args[i]->type.kind != TYPE_BYTES && call->args[i]->type.kind != TYPE_STRING &&
            call->args[i]->type.kind != TYPE_NULL)
            iso_raise_argument_types(call);
    return call;
}

static bool repeat(const Call *call, const Cell *args, Cell *result)
{
    int64_t times = args[0].text.length ? MIN(MAX(args[1].integer, 0), INT32_MAX) : 0;
    char *out = iso_call_start_text(call, times * args[0].text.length, result);
    for (int64_t i = 0; out && i < times; i++)
        out = text_put(out, args[0].text);
    return out;
}

static bool reverse(const Call *call, const Cell *args, Cell *result)
{
    Text text = args[0].text;
    char *out = iso_call_start_text(call, text.length, result);
    for (size_t at = 0, next; out && at < text.length; at = next) {
        next = text_next(text, at);
        text_put(out + text.length - next, text_between(text, at, next));
    }
    return out;
}

static bool choose(const Call *call, const Cell *args, Cell *result)
{
    int64_t chosen = args[0].integer;
    if (chosen < 1 || chosen >= call->expr->arg_count)
        return false;
    *result = args[chosen];
    return !iso_call_is_null(call, (int)chosen);
}

static Expr *bind_choice(Expr *call)
{
    Expr choices = *call;
    choices.args++;
    choices.arg_count--;
    call->type = iso_merge_arguments(&choices);
    return iso_bind_seeing_nulls(call);
}

const Function iso_text_functions[] = {
    {"CHAR_LENGTH", "s", TYPE_INT, .scalar = char_length},
    {"CHARACTER_LENGTH", "s", TYPE_INT, .scalar = char_length},
    {"SUBSTRING", "si|i", TYPE_STRING, .scalar = substring},
    {"SUBSTR", "si|i", TYPE_STRING, .scalar = substring},
    {"LEFT", "si", TYPE_STRING, .scalar = take_end, .variant = START},
    {"RIGHT", "si", TYPE_STRING, .scalar = take_end, .variant = END},
    {"BTRIM", "s|s", TYPE_STRING, .scalar = trim, .variant = START | END},
    {"LTRIM", "s|s", TYPE_STRING, .scalar = trim, .variant = START},
    {"RTRIM", "s|s", TYPE_STRING, .scalar = trim, .variant = END},
    {"||", "??", TYPE_STRING, .scalar = concatenate, .bind = bind_as_texts},
    {"CONCAT", "s+", TYPE_STRING, .scalar = concatenate},
    {"CONCAT_WS", "s+", TYPE_STRING, .scalar = concatenate_with_separator, .bind = iso_bind_seeing_nulls},
    {"REPLACE", "sss", TYPE_STRING, .scalar = replace},
    {"POSITION", "ss", TYPE_INT, .scalar = position, .variant = 1},
    {"LOCATE", "ss|i", TYPE_INT, .scalar = position, .variant = 1},
    {"INSTR", "ss|ii", TYPE_INT, .bind = bind_instr},
    {"STARTSWITH", "??", TYPE_BOOLEAN, .scalar = has_affix, .variant = START, .bind = bind_affix},
    {"ENDSWITH", "??", TYPE_BOOLEAN, .scalar = has_affix, .variant = END, .bind = bind_affix},
    {"REPEAT", "si", TYPE_STRING, .scalar = repeat},
    {"REVERSE", "s", TYPE_STRING, .scalar = reverse},
    {"ELT", "i?+", .scalar = choose, .bind = bind_choice},
    {0},
};
