/* The functions that split strings, pad them, and put one into another. */
#include <sys/param.h>

#include "expr/draft.h"
#include "expr/session.h"

/* Flags of the variant. */
enum {
    BEFORE = 1,
    BY_UNITS = 2, /* a character beyond U+FFFF counts as two, as it does here in Flink */
};

/* Java's white space, which leaves out the spaces that do not break. */
static size_t find_space(Text text, size_t at)
{
    for (size_t next = at; at < text.length; at = next) {
        int32_t code = text_read_code(text, &next);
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

/* The top bit of each of the eight bytes from `at` that is `byte`. The text has eight or more. */
static inline uint64_t find_in_word(Text text, size_t at, uint8_t byte)
{
    size_t from = MIN(at, text.length - sizeof(uint64_t));

    return iso_word_equal(iso_word_load(text.bytes + from), byte) >> 8 * (at - from);
}

/* Pieces are short, so a call for each would take longer than the search. */
static bool split_index_by_byte(const Call *call, const Cell *args, Cell *result)
{
    Text text = args[0].text;
    int64_t left = args[2].integer;
    size_t from = 0;

    if (args[1].text.length != 1 || text.length < sizeof(uint64_t) || left < 0)
        return split_index(call, args, result);
    for (size_t at = 0; at < text.length; at += sizeof(uint64_t)) {
        for (uint64_t tops = find_in_word(text, at, *args[1].text.bytes); tops; tops &= tops - 1) {
            size_t found = at + __builtin_ctzll(tops) / 8;

            if (left-- == 0) {
                result->text = text_between(text, from, found);
                return true;
            }
            from = found + 1;
        }
    }
    result->text = text_between(text, from, text.length);
    return left == 0;
}

static bool split_index_by_code(const Call *call, const Cell *args, Cell *result)
{
    utf8proc_uint8_t bytes[2];
    if (args[1].integer < 1 || args[1].integer > UINT8_MAX)
        return false;
    Text separator = {(const char *)bytes, (size_t)utf8proc_encode_char((int32_t)args[1].integer, bytes)};
    return split_index_by_byte(call, (const Cell[]){args[0], {.text = separator}, args[2]}, result);
}

static Expr *bind_split_index(Expr *call)
{
    Type separator = call->args[1]->type;
    if (iso_type_is_integer(separator))
        call->scalar = split_index_by_code;
    else if (separator.kind != TYPE_STRING && separator.kind != TYPE_NULL)
        iso_raise_argument_types(call);
    return call;
}

static int64_t count_units(const Call *call, Text text)
{
    return call->expr->variant & BY_UNITS ? text_count_units(text) : text_count(text);
}

/* Writes the units from `from` up to `to`. Half a character becomes a question mark. */
static char *put_units(const Call *call, char *out, Text text, int64_t from, int64_t to)
{
    int64_t unit = 0;
    for (size_t at = 0, next; at < text.length && unit < to; at = next) {
        next = text_next(text, at);
        int64_t after = unit + count_units(call, text_between(text, at, next));
        if (after > from)
            out = text_put(out, unit >= from && after <= to ? text_between(text, at, next) : TEXT_OF("?"));
        unit = after;
    }
    return out;
}

/* An empty separator gives each character. */
static bool split(const Call *call, const Cell *args, Cell *result)
{
    Text text = args[0].text, separator = args[1].text;
    Draft pieces = {.arena = call->arena};
    for (size_t from = 0, to; text.length && from < text.length + (separator.length > 0);
         from = to + separator.length) {
        to = separator.length ? MIN(text_find(text, separator, from), text.length) : text_next(text, from);
        bool halved = !separator.length && count_units(call, text_between(text, from, to)) > 1;
        for (int half = 0; half <= halved; half++)
            iso_draft_add_text(&pieces, halved ? TEXT_OF("?") : text_between(text, from, to));
    }
    return iso_call_return_items(call, &pieces, result);
}

static bool pad(const Call *call, const Cell *args, Cell *result)
{
    Text text = args[0].text, filler = args[2].text;
    int64_t wanted = MIN(args[1].integer, INT32_MAX), each = count_units(call, filler);
    if (wanted < 0 || each == 0)
        return false;
    int64_t missing = MAX(wanted - count_units(call, text), 0);
    char *out = iso_call_start_text(call, text.length + (size_t)(missing / each + 1) * filler.length, result);
    if (!out)
        return false;
    if (!(call->expr->variant & BEFORE))
        out = put_units(call, out, text, 0, wanted);
    for (int64_t i = 0; i < missing / each; i++)
        out = text_put(out, filler);
    out = put_units(call, out, filler, 0, missing % each);
    if (call->expr->variant & BEFORE)
        out = put_units(call, out, text, 0, wanted);
    result->text.length = (size_t)(out - result->text.bytes);
    return true;
}

/* As in Flink, a length of 0 drops the rest of the text, and a place outside it changes nothing. */
static bool overlay(const Call *call, const Cell *args, Cell *result)
{
    Text text = result->text = args[0].text, part = args[1].text;
    int64_t start = args[2].integer, count = count_units(call, text);
    int64_t length = call->expr->arg_count > 3 ? (int32_t)args[3].integer : count_units(call, part);
    if (start <= 0 || start > count)
        return true;
    char *out = iso_call_start_text(call, text.length + part.length, result);
    if (!out)
        return false;
    out = text_put(put_units(call, out, text, 0, start - 1), part);
    if (length > 0)
        out = put_units(call, out, text, start - 1 + length, count);
    result->text.length = (size_t)(out - result->text.bytes);
    return true;
}

static Expr *bind_counting(Expr *call)
{
    call->variant |= iso_session()->sql ? BY_UNITS : 0;
    return call;
}

static Expr *bind_split(Expr *call)
{
    call->type = iso_type_array(TYPE_OF(STRING));
    return bind_counting(call);
}

const Function iso_piece_functions[] = {
    {"SPLIT_INDEX", "s?i", TYPE_STRING, .scalar = split_index_by_byte, .bind = bind_split_index},
    {"SPLIT", "ss", .scalar = split, .bind = bind_split},
    {"LPAD", "sis", TYPE_STRING, .scalar = pad, .variant = BEFORE, .bind = bind_counting},
    {"RPAD", "sis", TYPE_STRING, .scalar = pad, .bind = bind_counting},
    {"OVERLAY", "ssi|i", TYPE_STRING, .scalar = overlay, .bind = bind_counting},
    {0},
};
