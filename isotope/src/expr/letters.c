/* Functions of single characters: their case and their codes. */
#include <utf8proc.h>

#include "expr/draft.h"
#include "value/number.h"

/* A letter of two bytes may become three of two bytes each. */
#define MOST_GROWTH 3

enum {
    CAPITAL_DOTTED_I = 0x130,
    COMBINING_DOT = 0x307,
    CAPITAL_SIGMA = 0x3a3,
    FINAL_SIGMA = 0x3c2
};

static char *put_code(char *out, utf8proc_int32_t code)
{
    return out + utf8proc_encode_char(code, (utf8proc_uint8_t *)out);
}

static bool has_case(utf8proc_int32_t code)
{
    utf8proc_category_t category = utf8proc_category(code);
    return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LT;
}

/* A letter that folds to several, such as a sharp s or a ligature, has those as its capitals. */
static char *put_upper(char *out, utf8proc_int32_t code)
{
    utf8proc_int32_t folded[MOST_GROWTH];
    utf8proc_ssize_t count = utf8proc_decompose_char(code, folded, MOST_GROWTH, UTF8PROC_CASEFOLD, NULL);
    if (count < 2 || count > MOST_GROWTH || utf8proc_category(code) == UTF8PROC_CATEGORY_LU)
        return put_code(out, utf8proc_toupper(code));
    for (utf8proc_ssize_t i = 0; i < count; i++)
        out = put_code(out, utf8proc_toupper(folded[i]));
    return out;
}

/* To Java, a word goes on over digits and over one mark such as a full stop or a hyphen. */
static bool word_goes_on(Text text, size_t at)
{
    utf8proc_int32_t code = text_read_code(text, &at);
    if (code > 0 && code < 0x80 && strchr(".'\"-_", code))
        return has_case(text_read_code(text, &at));
    while (utf8proc_category(code) == UTF8PROC_CATEGORY_ND)
        code = text_read_code(text, &at);
    return has_case(code);
}

static char *put_lower(char *out, utf8proc_int32_t code, utf8proc_int32_t before, Text text, size_t after)
{
    if (code == CAPITAL_SIGMA && has_case(before) && !word_goes_on(text, after))
        return put_code(out, FINAL_SIGMA);
    out = put_code(out, utf8proc_tolower(code));
    return code == CAPITAL_DOTTED_I ? put_code(out, COMBINING_DOT) : out;
}

static char ascii_case(char c, bool upper)
{
    return (char)((unsigned)(c - (upper ? 'a' : 'A')) < 26 ? c ^ 0x20 : c);
}

bool iso_change_case(const Call *call, Text text, bool upper, Cell *result)
{
    char *out = iso_call_start_text(call, MOST_GROWTH * text.length, result);
    if (!out)
        return false;
    utf8proc_int32_t before = 0, code;
    for (size_t at = 0; at < text.length; before = code) {
        code = (unsigned char)text.bytes[at];
        if (code < 0x80) {
            *out++ = ascii_case(text.bytes[at++], upper);
            continue;
        }
        code = text_read_code(text, &at);
        out = upper ? put_upper(out, code) : put_lower(out, code, before, text, at);
    }
    result->text.length = out - result->text.bytes;
    return true;
}

static bool change_case(const Call *call, const Cell *args, Cell *result)
{
    return iso_change_case(call, args[0].text, call->expr->variant, result);
}

/* A word is a run of ASCII letters and digits. */
static bool capitalize(const Call *call, const Cell *args, Cell *result)
{
    Text text = args[0].text;
    char *out = iso_call_start_text(call, text.length, result);
    bool in_word = false;
    for (size_t at = 0; out && at < text.length; at++) {
        char c = out[at] = ascii_case(text.bytes[at], !in_word);
        in_word = text_is_alphanumeric(c);
    }
    return out;
}

/* Java's bytes have a sign. */
static bool first_byte(const Call *call, const Cell *args, Cell *result)
{
    (void)call;
    int byte = args[0].text.length ? (unsigned char)args[0].text.bytes[0] : 0;
    result->integer = byte < 0x80 ? byte : byte - 0x100;
    return true;
}

static bool character_of(const Call *call, const Cell *args, Cell *result)
{
    char *out = iso_call_start_text(call, 2, result);
    result->text.length =
        args[0].integer < 0 ? 0 : put_code(out, (utf8proc_int32_t)(args[0].integer & 0xff)) - out;
    return true;
}

/* The first place of a character in `from` counts, and past the end of `to` it is removed. */
static bool translate(const Call *call, const Cell *args, Cell *result)
{
    Text text = args[0].text, from = args[1].text;
    Draft out = {.arena = call->arena};
    for (size_t at = 0, next; at < text.length; at = next) {
        next = text_next(text, at);
        Text character = text_between(text, at, next);
        size_t found = text_find(from, character, 0);
        iso_draft_put(&out,
                      found == SIZE_MAX
                          ? character
                          : text_take(text_drop(args[2].text, text_count(text_between(from, 0, found))), 1));
    }
    return !iso_call_is_null(call, 0) && iso_call_return_text(call, iso_draft_text(&out), result);
}

enum {
    ALL_LETTERS,
    ALL_DIGITS,
    A_NUMBER
};

static bool spells(Text text, int kind)
{
    bool all = text.length > 0;

    if (kind == A_NUMBER)
        return iso_double_parse(text_strip(text, 0), &(double){0});
    for (size_t at = 0; all && at < text.length;) {
        utf8proc_category_t category = utf8proc_category(text_read_code(text, &at));

        all = kind == ALL_DIGITS ? category == UTF8PROC_CATEGORY_ND
                                 : category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO;
    }
    return all;
}

/* As in Flink, the type of a number decides, even if it is null. */
static bool is_of_kind(const Call *call, const Cell *args, Cell *result)
{
    Type type = iso_call_type(call, 0);
    int kind = call->expr->variant;

    result->integer = type.kind == TYPE_STRING ? spells(args[0].text, kind)
                      : kind == ALL_DIGITS     ? iso_type_is_integer(type)
                                               : kind == A_NUMBER && iso_type_is_number(type);
    return true;
}

const Function iso_letter_functions[] = {
    {"UPPER", "s", TYPE_STRING, .scalar = change_case, .variant = true},
    {"LOWER", "s", TYPE_STRING, .scalar = change_case, .variant = false},
    {"INITCAP", "s", TYPE_STRING, .scalar = capitalize},
    {"ASCII", "s", TYPE_INT, .scalar = first_byte},
    {"TRANSLATE", "sss", TYPE_STRING, .scalar = translate, .bind = iso_bind_seeing_nulls},
    {"CHR", "i", TYPE_STRING, .scalar = character_of},
    {"IS_ALPHA", "?", TYPE_BOOLEAN, is_of_kind, ALL_LETTERS, iso_bind_seeing_nulls},
    {"IS_DIGIT", "?", TYPE_BOOLEAN, is_of_kind, ALL_DIGITS, iso_bind_seeing_nulls},
    {"IS_DECIMAL", "?", TYPE_BOOLEAN, is_of_kind, A_NUMBER, iso_bind_seeing_nulls},
    {0},
};
