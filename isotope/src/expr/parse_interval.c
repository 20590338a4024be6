/* Parses intervals: their literals, such as INTERVAL '1 02:30' DAY TO MINUTE, and their types. */
#include <string.h>

#include "common/duration.h"
#include "expr/characters.h"
#include "expr/parser.h"
#include "value/decimal.h"
#include "value/timestamp.h"

#define MOST_MONTHS (INT64_C(12) * 10000)
#define MOST_MILLIS (INT64_C(3652500) * MILLIS_PER_DAY)

/* Those with a separator can follow the one before them in a range. */
static const struct Field {
    const char *name, *plural;
    int64_t size; /* in months or milliseconds */
    TypeKind kind;
    char separator;
} fields[] = {
    {"QUARTER", "QUARTERS", 3, TYPE_MONTHS, 0},
    {"YEAR", "YEARS", 12, TYPE_MONTHS, 0},
    {"MONTH", "MONTHS", 1, TYPE_MONTHS, '-'},
    {"WEEK", "WEEKS", 7 * MILLIS_PER_DAY, TYPE_INTERVAL, 0},
    {"DAY", "DAYS", MILLIS_PER_DAY, TYPE_INTERVAL, 0},
    {"HOUR", "HOURS", MILLIS_PER_HOUR, TYPE_INTERVAL, ' '},
    {"MINUTE", "MINUTES", MILLIS_PER_MINUTE, TYPE_INTERVAL, ':'},
    {"SECOND", "SECONDS", MILLIS_PER_SECOND, TYPE_INTERVAL, ':'},
};

typedef struct {
    const struct Field *first, *last;
} Range;

/* Flink 2.2 takes a WEEK for an hour and a QUARTER for a month. Neither is a reserved word. */
static bool is_misread(const struct Field *field)
{
    return strcmp(field->name, "QUARTER") == 0 || strcmp(field->name, "WEEK") == 0;
}

/* NULL if none follows. A precision bounds nothing here. */
static const struct Field *accept_field(Parser *parser)
{
    for (const struct Field *field = fields; field < fields + ISO_LENGTH(fields); field++) {
        if (!iso_parser_accept(parser, field->name) && !iso_parser_accept(parser, field->plural))
            continue;
        if (parser->script && is_misread(field))
            iso_raise(
                ISO_ERROR_PLAN,
                "an INTERVAL in %s%s is not supported, since Flink takes it for one in %s; write it in %s",
                field->plural, iso_token_at(parser->token - 1),
                field->kind == TYPE_MONTHS ? "MONTHS" : "HOURS",
                field->kind == TYPE_MONTHS ? "MONTHS" : "DAYS");
        if (!iso_parser_accept(parser, "("))
            return field;
        do {
            if (parser->token->kind != TOKEN_NUMBER)
                iso_parser_fail(parser, "a number");
            parser->token++;
        } while (iso_parser_accept(parser, ","));
        iso_parser_expect(parser, ")");
        return field;
    }
    return NULL;
}

static Range accept_range(Parser *parser)
{
    const struct Field *first = accept_field(parser);

    if (!first || !iso_parser_sees(parser->token, "TO"))
        return (Range){first, first};
    /* Another TO is that of FLOOR or CEIL. */
    for (const struct Field *last = first + 1; last < fields + ISO_LENGTH(fields) && last->separator;
         last++) {
        if (iso_parser_sees(parser->token + 1, last->name) ||
            iso_parser_sees(parser->token + 1, last->plural)) {
            parser->token++;
            return (Range){first, accept_field(parser)};
        }
    }
    return (Range){first, first};
}

Type iso_parser_interval_type(Parser *parser)
{
    Range range = accept_range(parser);

    return (Type){.kind = range.first ? range.first->kind : TYPE_INTERVAL};
}

static bool read_amount(Text text, Range range, int64_t *amount)
{
    bool negative = text_skip(&text, '-');
    int64_t most = range.first->kind == TYPE_MONTHS ? MOST_MONTHS : MOST_MILLIS, number;

    if (!negative)
        text_skip(&text, '+');
    *amount = 0;
    for (const struct Field *field = range.first; field <= range.last; field++) {
        bool leading = field == range.first;

        if ((!leading && !text_skip(&text, field->separator)) || !text_read_digits(&text, 15, &number) ||
            number > (leading ? most : field[-1].size - 1) / field->size)
            return false;
        *amount += number * field->size;
    }
    if (range.last->size == MILLIS_PER_SECOND && text_skip(&text, '.')) {
        size_t places = text_read_digits(&text, NANOS_PRECISION, &number);

        *amount += number * MILLIS_PER_SECOND / (int64_t)iso_powers_of_ten[places];
    }
    *amount *= negative ? -1 : 1;
    return text.length == 0;
}

static Syntax *interval(TypeKind kind, int64_t amount)
{
    return iso_syntax_literal((Type){.kind = kind}, (Value){.cell.integer = amount});
}

/* A pipeline also has a duration's units, and a fraction of any. It drops nothing finer than a millisecond.
 */
static Syntax *parse_quoted(Parser *parser, int sign)
{
    const Token *quoted = parser->token++, *unit = parser->token;
    Range range = accept_range(parser);
    int64_t amount;

    if (!parser->script && range.first == range.last && unit->kind == TOKEN_WORD) {
        if (common_duration_parse(iso_format("%s %s", quoted->text, unit->text), &amount)) {
            parser->token += !range.first;
            return interval(TYPE_INTERVAL, sign * amount);
        }
        if (!range.first || strchr(quoted->text, '.'))
            iso_raise(ISO_ERROR_PLAN,
                      "INTERVAL '%s' %s is not a whole number of milliseconds in SECOND, MINUTE, HOUR or DAY",
                      quoted->text, unit->text);
    }
    if (!range.first)
        iso_parser_fail(
            parser, "SECOND, MINUTE, HOUR, DAY, MONTH or YEAR after the quotes, as in INTERVAL '4' SECOND");
    if (!read_amount(text_strip(TEXT_OF(quoted->text), ' '), range, &amount)) {
        iso_token_point(quoted);
        iso_raise(ISO_ERROR_PLAN, "'%.100s' is not an INTERVAL %s%s of at most 10000 years", quoted->text,
                  range.first->name, range.first == range.last ? "" : iso_format(" TO %s", range.last->name));
    }
    return interval(range.first->kind, sign * amount);
}

Syntax *iso_parser_interval(Parser *parser)
{
    const Token *next = parser->token + 1;
    bool negative = iso_parser_sees(next, "-"), has_sign = negative || iso_parser_sees(next, "+");

    if (next[has_sign].kind == TOKEN_STRING) {
        parser->token = next + has_sign;
        return parse_quoted(parser, negative ? -1 : 1);
    }
    if (!parser->script)
        return NULL;

    /* INTERVAL n DAY is n times one day. */
    parser->token++;
    bool enclosed = iso_parser_accept(parser, "(");
    Syntax *count = iso_parser_operand(parser);
    if (enclosed)
        iso_parser_expect(parser, ")");

    const struct Field *field = accept_field(parser);
    if (!field)
        iso_parser_fail(parser, "a unit, as in INTERVAL '4' SECOND");
    return iso_syntax_call("*", count, interval(field->kind, field->size));
}

Syntax *iso_parser_difference(Parser *parser, Syntax *inner)
{
    bool has_unit = false;

    for (const struct Field *field = fields; field < fields + ISO_LENGTH(fields); field++)
        has_unit |= iso_parser_sees(parser->token, field->name) && !is_misread(field);
    if (!has_unit || inner->kind != SYNTAX_CALL || strcmp(inner->name, "-") != 0)
        return inner;
    return iso_syntax_call(accept_range(parser).first->kind == TYPE_MONTHS ? "MONTHS FROM" : "MILLIS FROM",
                           inner->args.items[1], inner->args.items[0]);
}
