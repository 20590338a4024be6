/* String functions. */
#include <sys/param.h>
#include <utf8proc.h>

#include "expr/characters.h"
#include "expr/function.h"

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
    size_t length = 0, parts = 0;
    for (int i = 1; i < call->expr->arg_count; i++)
        if (!call->args[i]->nulls[call->row])
            length += (parts++ ? args[0].text.length : 0) + args[i].text.length;
    char *out = call->args[0]->nulls[call->row] ? NULL : iso_call_start_text(call, length, result);
    for (int i = 1, written = 0; out && i < call->expr->arg_count; i++)
        if (!call->args[i]->nulls[call->row])
            out = text_put(written++ ? text_put(out, args[0].text) : out, args[i].text);
    return out;
}

static Expr *bind_separated(Expr *call)
{
    call->sees_nulls = true;
    return call;
}

/* || also takes numbers and timestamps. */
static Expr *bind_as_texts(Expr *call)
{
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

/* Java's white space, which leaves out the spaces that do not break. */
static size_t find_space(Text text, size_t at)
{
    for (utf8proc_int32_t code; at < text.length; at = text_next(text, at)) {
        utf8proc_iterate((const utf8proc_uint8_t *)text.bytes + at, (utf8proc_ssize_t)(text.length - at),
                         &code);
        utf8proc_category_t category = utf8proc_category(code);
        if ((code >= '\t' && code <= '\r') || (code >= 0x1c && code <= 0x1f) ||
            (category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_ZP && code != 0xa0 &&
             code != 0x2007 && code != 0x202f))
            return at;
    }
    return SIZE_MAX;
}

/* An empty separator stands for any white space. */
static bool split_index(const Call *call, const Cell *args, Cell *result)
{
    (void)call;
    Text text = args[0].text, separator = args[1].text;
    size_t from = 0;
    for (int64_t index = args[2].integer; index >= 0 && text.length; index--) {
        size_t found = separator.length ? text_find(text, separator, from) : find_space(text, from);
        result->text = text_between(text, from, MIN(found, text.length));
        if (index == 0 || found == SIZE_MAX)
            return index == 0;
        from = separator.length ? found + separator.length : text_next(text, found);
    }
    return false;
}

static bool has_affix(const Call *call, const Cell *args, Cell *result)
{
    Text text = args[0].text, affix = args[1].text;
    size_t from = call->expr->variant == START ? 0 : text.length - affix.length;
    result->integer = affix.length <= text.length &&
                      text_find(text_between(text, from, from + affix.length), affix, 0) == 0;
    return true;
}

static bool pad(const Call *call, const Cell *args, Cell *result)
{
    Text text = text_take(args[0].text, args[1].integer), filler = args[2].text;
    if (args[1].integer < 0 || filler.length == 0)
        return false;
    int64_t missing = MIN(args[1].integer - text_count(text), INT32_MAX), each = MAX(text_count(filler), 1);
    Text last = text_take(filler, missing % each);
    char *out = iso_call_start_text(call, text.length + missing / each * filler.length + last.length, result);
    if (!out)
        return false;
    bool before = call->expr->variant == START;
    out = before ? out : text_put(out, text);
    for (int64_t i = 0; i < missing / each; i++)
        out = text_put(out, filler);
    text_put(text_put(out, last), before ? text : (Text){0});
    return true;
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
    {"CONCAT_WS", "ss+", TYPE_STRING, .scalar = concatenate_with_separator, .bind = bind_separated},
    {"REPLACE", "sss", TYPE_STRING, .scalar = replace},
    {"POSITION", "ss", TYPE_INT, .scalar = position, .variant = 1},
    {"LOCATE", "ss|i", TYPE_INT, .scalar = position, .variant = 1},
    {"INSTR", "ss", TYPE_INT, .scalar = position, .variant = 0},
    {"SPLIT_INDEX", "ssi", TYPE_STRING, .scalar = split_index},
    {"STARTSWITH", "ss", TYPE_BOOLEAN, .scalar = has_affix, .variant = START},
    {"ENDSWITH", "ss", TYPE_BOOLEAN, .scalar = has_affix, .variant = END},
    {"LPAD", "sis", TYPE_STRING, .scalar = pad, .variant = START},
    {"RPAD", "sis", TYPE_STRING, .scalar = pad, .variant = END},
    {"REPEAT", "si", TYPE_STRING, .scalar = repeat},
    {"REVERSE", "s", TYPE_STRING, .scalar = reverse},
    {0},
};
