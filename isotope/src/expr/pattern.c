/* LIKE, and regular expressions through PCRE2. */
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "expr/characters.h"
#include "expr/function.h"
#include "expr/java_regex.h"

static bool has_at(Text text, size_t at, Text part)
{
    return part.length && text.length - at >= part.length &&
           memcmp(text.bytes + at, part.bytes, part.length) == 0;
}

/* After a mismatch, only the latest % needs to take one more character. */
static bool matches_like(Text text, Text pattern, Text escape)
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
                   ((!escaped && pattern.bytes[p] == '_') ||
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
    Text escape = call->expr->arg_count > 2 ? args[2].text : (Text){"\\", call->expr->variant};
    result->integer = matches_like(args[0].text, args[1].text, escape);
    return true;
}

/* The variant says whether a backslash escapes. In Flink 2.2.0 it does, but not in a constant without a _. */
static Expr *bind_like(Expr *call)
{
    const Expr *pattern = call->args[1];
    call->variant =
        pattern->kind != EXPR_CONSTANT || text_find(pattern->value.cell.text, (Text){"_", 1}, 0) != SIZE_MAX;
    if (call->arg_count > 2 && text_count(iso_constant_argument(call, 2).text) != 1)
        iso_raise(ISO_ERROR_PLAN, "the ESCAPE of LIKE must be one character");
    return call;
}

static PCRE2_SPTR units(Text text)
{
    return (PCRE2_SPTR)(text.length ? text.bytes : "");
}

static void free_regex(void *regex)
{
    pcre2_code_free(regex);
}

static Expr *bind_regex(Expr *call)
{
    Text pattern = iso_regex_from_java(iso_constant_argument(call, 1).text);
    int problem;
    PCRE2_SIZE offset;
    pcre2_code *regex = pcre2_compile(units(pattern), pattern.length, PCRE2_UTF | PCRE2_NEVER_BACKSLASH_C,
                                      &problem, &offset, NULL);
    if (!regex) {
        PCRE2_UCHAR message[200];
        pcre2_get_error_message(problem, message, sizeof message);
        iso_raise(ISO_ERROR_PLAN, "the pattern of %s is wrong: %s", call->name, message);
    }
    iso_heap_defer(free_regex, regex);
    pcre2_jit_compile(regex, PCRE2_JIT_COMPLETE);
    call->data = regex;
    return call;
}

/* Finds the first match from `from` on. `span` is that of the group, or PCRE2_UNSET if it took no part. */
static bool search(const Call *call, Text text, size_t from, int64_t group, size_t span[2])
{
    pcre2_match_data *match = pcre2_match_data_create_from_pattern(call->expr->data, NULL);
    if (!match)
        iso_raise(ISO_ERROR_SYSTEM, "out of memory");
    int groups =
        pcre2_match(call->expr->data, units(text), text.length, from, PCRE2_NO_UTF_CHECK, match, NULL);
    if (groups == PCRE2_ERROR_JIT_STACKLIMIT)
        groups = pcre2_match(call->expr->data, units(text), text.length, from,
                             PCRE2_NO_UTF_CHECK | PCRE2_NO_JIT, match, NULL);
    for (int end = 0; end < 2; end++)
        span[end] =
            group >= 0 && group < groups ? pcre2_get_ovector_pointer(match)[2 * group + end] : PCRE2_UNSET;
    pcre2_match_data_free(match);
    if (groups < PCRE2_ERROR_NOMATCH)
        return iso_call_fail(call, call->row, "the pattern of %s backtracks too much", call->expr->name);
    return groups > 0;
}

/* In Flink, an empty pattern matches nothing here. */
static bool regexp(const Call *call, const Cell *args, Cell *result)
{
    size_t span[2];
    result->integer = args[1].text.length && search(call, args[0].text, 0, 0, span);
    return true;
}

static bool regexp_extract(const Call *call, const Cell *args, Cell *result)
{
    size_t span[2];
    search(call, args[0].text, 0, call->expr->arg_count > 2 ? args[2].integer : 0, span);
    result->text = text_between(args[0].text, span[0], span[1]);
    return span[0] != PCRE2_UNSET;
}

/* The replacement is plain text, as in Flink. The first pass measures and the second writes. */
static bool regexp_replace(const Call *call, const Cell *args, Cell *result)
{
    Text text = args[0].text, replacement = args[2].text;
    char *out = NULL;
    for (int pass = 0; pass < 2; pass++) {
        size_t span[2], copied = 0, length = text.length;
        for (size_t from = 0; from <= text.length && search(call, text, from, 0, span);) {
            length += replacement.length - (span[1] - span[0]);
            if (out)
                out = text_put(text_put(out, text_between(text, copied, span[0])), replacement);
            copied = span[1];
            from = span[1] > span[0] ? span[1] : text_next(text, span[1]);
        }
        if (out)
            text_put(out, text_between(text, copied, text.length));
        else if (!(out = iso_call_start_text(call, length, result)))
            return false;
    }
    return true;
}

const Function iso_pattern_functions[] = {
    {"LIKE", "ss|s", TYPE_BOOLEAN, .scalar = like, .bind = bind_like},
    {"REGEXP", "ss", TYPE_BOOLEAN, .scalar = regexp, .bind = bind_regex},
    {"REGEXP_EXTRACT", "ss|i", TYPE_STRING, .scalar = regexp_extract, .bind = bind_regex},
    {"REGEXP_REPLACE", "sss", TYPE_STRING, .scalar = regexp_replace, .bind = bind_regex},
    {0},
};
