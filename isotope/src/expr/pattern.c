/* SQL's patterns: LIKE and SIMILAR TO. */
#include "expr/draft.h"
#include "expr/session.h"

/* Flags of LIKE's variant. */
enum {
    BACKSLASH_ESCAPES = 1,
    WITHIN_LINES = 2, /* _ matches no line break, as in Flink */
};

static bool is_line_break(Text text, size_t at)
{
    int32_t code = text_read_code(text, &at);
    return code == '\n' || code == '\r' || code == 0x85 || code == 0x2028 || code == 0x2029;
}

static bool has_at(Text text, size_t at, Text part)
{
    return part.length && text.length - at >= part.length &&
           memcmp(text.bytes + at, part.bytes, part.length) == 0;
}

/* After a mismatch, only the latest % needs to take one more character. */
static bool matches_like(Text text, Text pattern, Text escape, bool within_lines)
{
    size_t t = 0, p = 0, retry_t = 0, retry_p = SIZE_MAX;
    for (;;) {
        bool escaped = has_at(pattern, p, escape) && p + escape.length < pattern.length;
        size_t from = escaped ? p + escape.length : p;
        if (!escaped && p < pattern.length && pattern.bytes[p] == '%') {
            retry_p = ++p;
            retry_t = t;
            if (p == pattern.length)
                return true;
        } else if (t == text.length) {
            return p == pattern.length;
        } else if (p < pattern.length &&
                   ((!escaped && pattern.bytes[p] == '_' && !(within_lines && is_line_break(text, t))) ||
                    has_at(text, t, text_between(pattern, from, text_next(pattern, from))))) {
            t = text_next(text, t);
            p = text_next(pattern, from);
        } else if (retry_p == SIZE_MAX) {
            return false;
        } else {
            t = retry_t = text_next(text, retry_t);
            p = retry_p;
        }
    }
}

static bool like(const Call *call, const Cell *args, Cell *result)
{
    Text escape =
        call->expr->arg_count > 2 ? args[2].text : (Text){"\\", call->expr->variant & BACKSLASH_ESCAPES};
    result->integer = matches_like(args[0].text, args[1].text, escape, call->expr->variant & WITHIN_LINES);
    return true;
}

static void check_escape(const Expr *call)
{
    if (call->arg_count > 2 && text_count(iso_constant_argument(call, 2).text) != 1)
        iso_raise(ISO_ERROR_PLAN, "the ESCAPE of %s must be one character", call->name);
}

/* In Flink 2.2.0 a backslash escapes, but not in a constant without a _. */
static Expr *bind_like(Expr *call)
{
    const Expr *pattern = call->args[1];
    check_escape(call);
    if (pattern->kind != EXPR_CONSTANT || text_find(pattern->value.cell.text, (Text){"_", 1}, 0) != SIZE_MAX)
        call->variant = BACKSLASH_ESCAPES | (iso_session()->sql ? WITHIN_LINES : 0);
    return call;
}

/* Translates a name such as [:ALPHA:], if the pattern starts with one. */
static bool put_class(Text *pattern, Draft *out)
{
    static const char *const classes[][2] = {
        {"[:ALPHA:]", "A-Za-z"},    {"[:UPPER:]", "A-Z"}, {"[:LOWER:]", "a-z"},     {"[:DIGIT:]", "0-9"},
        {"[:ALNUM:]", "A-Za-z0-9"}, {"[:SPACE:]", " "},   {"[:WHITESPACE:]", "\\s"}};
    for (size_t i = 0; i < ISO_LENGTH(classes); i++) {
        if (text_skip_word(pattern, TEXT_OF(classes[i][0]), true)) {
            iso_draft_put(out, TEXT_OF(classes[i][1]));
            return true;
        }
    }
    return false;
}

/* As in Flink, what SQL gives no meaning keeps that of a regular expression, so a dot is any character. */
static bool similar_as_regex(const Call *call, const Cell *args, Cell *result)
{
    Text pattern = args[0].text, escape = call->expr->arg_count > 1 ? args[1].text : (Text){0};
    Draft out = {.arena = call->arena};
    iso_draft_put(&out, TEXT_OF("\\A(?:"));
    for (bool in_class = false; pattern.length;) {
        bool escaped = text_skip_word(&pattern, escape, false);
        if (!pattern.length)
            return iso_call_fail(call, call->row, "the pattern of SIMILAR TO ends with its ESCAPE");
        if (!escaped && in_class && put_class(&pattern, &out))
            continue;
        char c = pattern.bytes[0];
        bool plain = escaped || in_class;
        if (escaped ? !text_is_alphanumeric(c) : !in_class && (c == '\\' || c == '$'))
            iso_draft_char(&out, '\\');
        iso_draft_put(&out, !plain && c == '%'   ? TEXT_OF("(?s:.*)")
                            : !plain && c == '_' ? TEXT_OF(".")
                                                 : text_take(pattern, 1));
        in_class = escaped ? in_class : in_class ? c != ']' : c == '[';
        pattern = text_drop(pattern, 1);
    }
    iso_draft_put(&out, TEXT_OF(")\\z"));
    return iso_call_return_text(call, iso_draft_text(&out), result);
}

static Expr *bind_similar(Expr *call)
{
    check_escape(call);
    return iso_expr_binary("REGEXP", call->args[0],
                           iso_expr_call("SIMILAR PATTERN", call->args + 1, call->arg_count - 1));
}

const Function iso_pattern_functions[] = {
    {"LIKE", "ss|s", TYPE_BOOLEAN, .scalar = like, .bind = bind_like},
    {"SIMILAR TO", "ss|s", TYPE_BOOLEAN, .bind = bind_similar},
    {"SIMILAR PATTERN", "s|s", TYPE_STRING, .scalar = similar_as_regex},
    {0},
};
