/* Parses literals and type names. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "common/duration.h"
#include "expr/parser.h"
#include "value/number.h"
#include "value/timestamp.h"

Syntax *iso_syntax_literal(Type type, Value value)
{
    Syntax *literal = ISO_NEW(Syntax);
    *literal = (Syntax){.kind = SYNTAX_LITERAL, .type = type, .value = value};
    return literal;
}

Syntax *iso_syntax_text(const char *text)
{
    return iso_syntax_literal(TYPE_OF(STRING), (Value){.cell.text = {text, strlen(text)}});
}

static Syntax *integer_literal(Type type, int64_t integer)
{
    return iso_syntax_literal(type, (Value){.cell.integer = integer});
}

/* An exponent makes a DOUBLE and a fraction a DECIMAL; a whole number takes the smallest type that holds it.
 */
Syntax *iso_parser_number(Parser *parser, bool negative)
{
    const char *written = iso_format("%s%s", negative ? "-" : "", parser->token++->text);
    Text text = {written, strlen(written)};
    int64_t millis;
    if (parser->token->kind == TOKEN_WORD &&
        common_duration_parse(iso_format("%s %s", written, parser->token->text), &millis))
        iso_raise(ISO_ERROR_PLAN, "in SQL, %s%s is written INTERVAL '%.15g' SECOND", written,
                  parser->token->text, (double)millis / MILLIS_PER_SECOND);
    Value value = {0};
    if (strpbrk(written, "eE") && iso_double_parse(text, &value.cell.real))
        return iso_syntax_literal(TYPE_OF(DOUBLE), value);
    Scaled number;
    bool exact;
    if (!iso_number_parse(text, &number, &exact) || !exact || number.scale < 0 ||
        number.scale > DECIMAL_MAX_PRECISION)
        iso_raise(ISO_ERROR_PLAN, "the number %.100s has more than %d digits", written,
                  DECIMAL_MAX_PRECISION);
    if (number.scale == 0 && number.digits == (int64_t)number.digits)
        return integer_literal(number.digits == (int32_t)number.digits ? TYPE_OF(INT) : TYPE_OF(BIGINT),
                               (int64_t)number.digits);
    int precision = MIN(number.scale + 1, DECIMAL_MAX_PRECISION);
    while (!iso_decimal_fits(number.digits, precision))
        precision++;
    value.cell.decimal = number.digits;
    return iso_syntax_literal(iso_type_decimal(precision, number.scale), value);
}

/* The number in parentheses that follows, or `absent`. */
static int parse_size(Parser *parser, int absent)
{
    if (!iso_parser_accept(parser, "("))
        return absent;
    if (parser->token->kind != TOKEN_NUMBER)
        iso_parser_fail(parser, "a number");
    long size = strtol(parser->token++->text, NULL, 10);
    return (int)MIN(size, INT32_MAX);
}

static int parse_whole_size(Parser *parser, int absent)
{
    const Token *before = parser->token;
    int size = parse_size(parser, absent);
    if (parser->token != before)
        iso_parser_expect(parser, ")");
    return size;
}

static Syntax *parse_interval(Parser *parser, const char *amount)
{
    if (parser->token->kind != TOKEN_WORD)
        iso_parser_fail(parser, "SECOND, MINUTE, HOUR or DAY after the quotes, as in INTERVAL '4' SECOND,");
    const char *unit = parser->token++->text;
    int64_t millis;
    if (!common_duration_parse(iso_format("%s %s", amount, unit), &millis))
        iso_raise(ISO_ERROR_PLAN,
                  "INTERVAL '%s' %s is not a whole number of milliseconds in SECOND, MINUTE, HOUR or DAY; "
                  "TIMESTAMPADD adds months and years",
                  amount, unit);
    parse_whole_size(parser, 0);
    return integer_literal(TYPE_OF(INTERVAL), millis);
}

static Syntax *parse_timestamp(const char *text)
{
    int64_t millis;
    if (!iso_timestamp_parse((Text){text, strlen(text)}, &millis))
        iso_raise(ISO_ERROR_PLAN, "'%s' is not a timestamp such as '2026-01-01 00:00:00.123'", text);
    return integer_literal(TYPE_OF(TIMESTAMP), millis);
}

Syntax *iso_parser_literal(Parser *parser)
{
    const Token *token = parser->token;
    if (token->kind == TOKEN_NUMBER)
        return iso_parser_number(parser, false);
    if (token->kind == TOKEN_STRING)
        return iso_syntax_text(parser->token++->text);
    if (iso_parser_accept(parser, "NULL"))
        return iso_syntax_literal(TYPE_OF(NULL), NULL_VALUE);
    if (iso_parser_accept(parser, "TRUE") || iso_parser_accept(parser, "FALSE"))
        return integer_literal(TYPE_OF(BOOLEAN), iso_parser_sees(token, "TRUE"));
    bool interval = iso_parser_sees(token, "INTERVAL");
    if (!(interval || iso_parser_sees(token, "TIMESTAMP")) || token[1].kind != TOKEN_STRING)
        return NULL;
    parser->token += 2;
    return interval ? parse_interval(parser, token[1].text) : parse_timestamp(token[1].text);
}

static Type parse_decimal_type(Parser *parser)
{
    const Token *before = parser->token;
    Type type = iso_type_decimal(parse_size(parser, 10), 0);
    if (parser->token != before) {
        if (iso_parser_accept(parser, ",")) {
            if (parser->token->kind != TOKEN_NUMBER || strlen(parser->token->text) > 2)
                iso_parser_fail(parser, "a scale");
            type.scale = (int8_t)strtol(parser->token++->text, NULL, 10);
        }
        iso_parser_expect(parser, ")");
    }
    if (type.precision < 1 || type.precision > DECIMAL_MAX_PRECISION || type.scale > type.precision)
        iso_raise(ISO_ERROR_PLAN,
                  "a DECIMAL has a precision from 1 to %d, and a scale from 0 to its precision",
                  DECIMAL_MAX_PRECISION);
    return type;
}

Type iso_parser_type(Parser *parser)
{
    static const struct {
        const char *name;
        TypeKind kind;
    } plain[] = {{"BOOLEAN", TYPE_BOOLEAN}, {"INT", TYPE_INT},       {"INTEGER", TYPE_INT},
                 {"BIGINT", TYPE_BIGINT},   {"STRING", TYPE_STRING}, {"VARCHAR", TYPE_STRING}};
    for (size_t i = 0; i < ISO_LENGTH(plain); i++) {
        if (!iso_parser_accept(parser, plain[i].name))
            continue;
        if (plain[i].kind == TYPE_STRING)
            parse_whole_size(parser, 0); /* only a CAST heeds the length */
        return (Type){.kind = plain[i].kind};
    }
    if (iso_parser_accept(parser, "DOUBLE")) {
        iso_parser_accept(parser, "PRECISION");
        return TYPE_OF(DOUBLE);
    }
    if (iso_parser_accept(parser, "DECIMAL") || iso_parser_accept(parser, "NUMERIC"))
        return parse_decimal_type(parser);
    if (!iso_parser_accept(parser, "TIMESTAMP"))
        iso_parser_fail(parser, "BOOLEAN, INT, BIGINT, DOUBLE, DECIMAL(p, s), STRING or TIMESTAMP(3)");
    if (parse_whole_size(parser, 3) != 3)
        iso_raise(ISO_ERROR_PLAN, "timestamps hold milliseconds: write TIMESTAMP(3)");
    return TYPE_OF(TIMESTAMP);
}
