/* Parses literals. */
#include <string.h>
#include <sys/param.h>

#include "base/buffer.h"
#include "common/duration.h"
#include "expr/characters.h"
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
    if (!parser->script && parser->token->kind == TOKEN_WORD &&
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
    if (parser->script) /* every digit that is written counts */
        precision = MIN((int)text.length - negative - (strchr(written, '.') != NULL), DECIMAL_MAX_PRECISION);
    while (!iso_decimal_fits(number.digits, precision))
        precision++;
    value.cell.decimal = number.digits;
    return iso_syntax_literal(iso_type_decimal(precision, number.scale), value);
}

/* A literal may leave out the zero in front of a field. */
static Text pad_fields(const char *text)
{
    Buffer out = {0};

    for (const char *at = text; *at; at++) {
        if ((at == text || strchr("-: ", at[-1])) && strspn(at, "0123456789") == 1)
            iso_buffer_append(&out, "0", 1);
        iso_buffer_append(&out, at, 1);
    }
    return text_strip((Text){out.bytes, out.length}, ' ');
}

/* Its precision is the number of digits written, but a pipeline's timestamps all hold milliseconds. */
static Syntax *parse_time(Parser *parser, TypeKind kind)
{
    const Token *token = parser->token++;
    const char *point = strchr(token->text, '.');
    Text text = pad_fields(token->text);
    Type type = {kind, .precision = point ? (int)strspn(point + 1, "0123456789") : 0};
    Value value = {.cell.decimal = 0};
    Moment moment;

    if (kind == TYPE_DATE && iso_date_parse(text, &value.cell.integer))
        return iso_syntax_literal(type, value);
    if (kind == TYPE_TIME && iso_time_parse(text, &value.cell.integer))
        return iso_syntax_literal((Type){kind, .precision = MIN(type.precision, MILLIS_PRECISION)}, value);
    if (kind == TYPE_TIMESTAMP && iso_moment_parse(text, &moment)) {
        type = parser->script ? type : TYPE_OF(TIMESTAMP);
        return iso_syntax_literal(type, (Value){.cell = iso_moment_cell(type, moment)});
    }
    iso_token_point(token);
    iso_raise(ISO_ERROR_PLAN, "'%.100s' is not a %s", token->text,
              kind == TYPE_DATE   ? "date such as '2026-01-31'"
              : kind == TYPE_TIME ? "time such as '23:59:00.123'"
                                  : "timestamp such as '2026-01-01 00:00:00.123'");
}

static bool accept_before_quotes(Parser *parser, const char *words)
{
    Parser after = *parser;

    if (!iso_parser_accept(&after, words) || after.token->kind != TOKEN_STRING)
        return false;
    *parser = after;
    return true;
}

Syntax *iso_parser_literal(Parser *parser)
{
    const Token *token = parser->token;

    if (token->kind == TOKEN_NUMBER)
        return iso_parser_number(parser, false);
    if (iso_parser_accept(parser, "NULL"))
        return iso_syntax_literal(TYPE_OF(NULL), NULL_VALUE);
    if (parser->script && iso_parser_accept(parser, "UNKNOWN"))
        return iso_syntax_literal(TYPE_OF(BOOLEAN), NULL_VALUE);
    if (iso_parser_accept(parser, "TRUE") || iso_parser_accept(parser, "FALSE"))
        return integer_literal(TYPE_OF(BOOLEAN), iso_parser_sees(token, "TRUE"));
    if (iso_parser_sees(token, "INTERVAL"))
        return iso_parser_interval(parser);
    if (accept_before_quotes(parser, "DATE"))
        return parse_time(parser, TYPE_DATE);
    if (accept_before_quotes(parser, "TIME"))
        return parse_time(parser, TYPE_TIME);
    if (accept_before_quotes(parser, "TIMESTAMP"))
        return parse_time(parser, TYPE_TIMESTAMP);
    return iso_parser_string(parser);
}
