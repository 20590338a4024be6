/* Parses the names of types, in all of Flink's spellings. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "expr/parser.h"

#define DEFAULT_DECIMAL_PRECISION 10
#define DEFAULT_TIMESTAMP_PRECISION 6

static int parse_bounded(Parser *parser, const char *what, int least, int most)
{
    const char *text = parser->token->text;

    if (parser->token->kind != TOKEN_NUMBER || text[strspn(text, "0123456789")])
        iso_parser_fail(parser, "a whole number");

    long long number = strtoll(text, NULL, 10);
    if (number < least || number > most) {
        iso_token_point(parser->token);
        iso_raise(ISO_ERROR_PLAN, "%s from %d to %d", what, least, most);
    }
    parser->token++;
    return (int)number;
}

/* The number in parentheses that follows, or `absent`. */
static int parse_size(Parser *parser, const char *what, int least, int most, int absent)
{
    if (!iso_parser_accept(parser, "("))
        return absent;

    int size = parse_bounded(parser, what, least, most);
    iso_parser_expect(parser, ")");
    return size;
}

static Type parse_decimal(Parser *parser)
{
    if (!iso_parser_accept(parser, "("))
        return iso_type_decimal(DEFAULT_DECIMAL_PRECISION, 0);

    int precision = parse_bounded(parser, "a DECIMAL has a precision", 1, DECIMAL_MAX_PRECISION);
    int scale =
        iso_parser_accept(parser, ",")
            ? parse_bounded(parser, iso_format("a DECIMAL of %d digits has a scale", precision), 0, precision)
            : 0;
    iso_parser_expect(parser, ")");
    return iso_type_decimal(precision, scale);
}

static Type parse_length(Parser *parser, TypeKind kind, bool fixed)
{
    int length = parse_size(parser, "a string has a length", 1, INT32_MAX, fixed);

    return (Type){kind, .fixed = fixed, .precision = length == INT32_MAX && !fixed ? 0 : length};
}

static _Noreturn void refuse(const Token *token, const char *name, const char *advice)
{
    iso_token_point(token);
    iso_raise(ISO_ERROR_PLAN, "the type %s is not supported%s", name, advice);
}

static Type parse_time(Parser *parser, TypeKind kind)
{
    const Token *start = parser->token - 1;
    int usual = kind == TYPE_TIME ? 0 : parser->script ? DEFAULT_TIMESTAMP_PRECISION : MILLIS_PRECISION;
    int precision = parse_size(parser, "a time has a precision", 0, NANOS_PRECISION, usual);

    if (kind == TYPE_TIMESTAMP && iso_parser_accept(parser, "WITH LOCAL TIME ZONE"))
        kind = TYPE_TIMESTAMP_LTZ;
    else if (iso_parser_sees(parser->token, "WITH TIME ZONE") || iso_parser_sees(parser->token, "WITH LOCAL"))
        refuse(start, kind == TYPE_TIME ? "TIME WITH TIME ZONE" : "TIMESTAMP WITH TIME ZONE",
               "; TIMESTAMP_LTZ holds an instant");
    else if (kind != TYPE_TIMESTAMP_LTZ)
        iso_parser_accept(parser, "WITHOUT TIME ZONE");
    return (Type){kind, .precision = kind == TYPE_TIME ? MIN(precision, MILLIS_PRECISION) : precision};
}

static Type parse_row(Parser *parser)
{
    ISO_LIST(TypeChild) fields = {0};
    const char *end = iso_parser_accept(parser, "(") ? ")" : ">";

    if (*end == '>')
        iso_parser_expect(parser, "<");
    do {
        const Token *token = parser->token;
        const char *name = iso_parser_name(parser, "the name of a field");

        iso_token_point(token);
        if (fields.count == TYPE_MAX_FIELDS)
            iso_raise(ISO_ERROR_PLAN, "a ROW has more than %d fields", TYPE_MAX_FIELDS);
        for (size_t f = 0; f < fields.count; f++)
            if (strcmp(fields.items[f].name, name) == 0)
                iso_raise(ISO_ERROR_PLAN, "the ROW has two fields named %s", name);

        Type type = iso_parser_type(parser);
        ISO_APPEND(fields, (TypeChild){name, type});
        parser->token += parser->token->kind == TOKEN_STRING; /* its description */
    } while (iso_parser_accept(parser, ","));
    iso_parser_expect(parser, end);
    return iso_type_nested(TYPE_ROW, fields.items, (int)fields.count);
}

static Type parse_collection(Parser *parser, TypeKind kind)
{
    iso_parser_expect(parser, "<");

    Type type = iso_parser_type(parser);
    if (kind == TYPE_MAP) {
        iso_parser_expect(parser, ",");
        type = iso_type_map(type, iso_parser_type(parser));
    } else {
        type = kind == TYPE_ARRAY ? iso_type_array(type) : iso_type_multiset(type);
    }
    iso_parser_expect(parser, ">");
    return type;
}

static Type parse_named(Parser *parser)
{
    /* Of two that start alike, the longer stands first. */
    static const struct {
        const char *name;
        TypeKind kind;
        bool sized, fixed;
    } names[] = {
        {"BOOLEAN", .kind = TYPE_BOOLEAN},
        {"TINYINT", .kind = TYPE_TINYINT},
        {"SMALLINT", .kind = TYPE_SMALLINT},
        {"INT", .kind = TYPE_INT},
        {"INTEGER", .kind = TYPE_INT},
        {"BIGINT", .kind = TYPE_BIGINT},
        {"DECIMAL", .kind = TYPE_DECIMAL},
        {"DEC", .kind = TYPE_DECIMAL},
        {"NUMERIC", .kind = TYPE_DECIMAL},
        {"FLOAT", .kind = TYPE_FLOAT},
        {"REAL", .kind = TYPE_FLOAT},
        {"DOUBLE PRECISION", .kind = TYPE_DOUBLE},
        {"DOUBLE", .kind = TYPE_DOUBLE},
        {"DATE", .kind = TYPE_DATE},
        {"TIME", .kind = TYPE_TIME},
        {"TIMESTAMP", .kind = TYPE_TIMESTAMP},
        {"TIMESTAMP_LTZ", .kind = TYPE_TIMESTAMP_LTZ},
        {"INTERVAL", .kind = TYPE_INTERVAL},
        {"STRING", .kind = TYPE_STRING},
        {"VARCHAR", TYPE_STRING, .sized = true},
        {"CHAR VARYING", TYPE_STRING, .sized = true},
        {"CHARACTER VARYING", TYPE_STRING, .sized = true},
        {"CHAR", TYPE_STRING, .sized = true, .fixed = true},
        {"CHARACTER", TYPE_STRING, .sized = true, .fixed = true},
        {"BYTES", .kind = TYPE_BYTES},
        {"VARBINARY", TYPE_BYTES, .sized = true},
        {"BINARY VARYING", TYPE_BYTES, .sized = true},
        {"BINARY", TYPE_BYTES, .sized = true, .fixed = true},
        {"ROW", .kind = TYPE_ROW},
        {"ARRAY", .kind = TYPE_ARRAY},
        {"MAP", .kind = TYPE_MAP},
        {"MULTISET", .kind = TYPE_MULTISET},
    };
    static const char *const unsupported[] = {"RAW", "VARIANT", "STRUCTURED", "DESCRIPTOR"};

    for (size_t i = 0; i < ISO_LENGTH(names); i++) {
        TypeKind kind = names[i].kind;

        if (!iso_parser_accept(parser, names[i].name))
            continue;
        if (names[i].sized)
            return parse_length(parser, kind, names[i].fixed);
        if (kind == TYPE_DECIMAL)
            return parse_decimal(parser);
        if (kind >= TYPE_TIME && kind <= TYPE_TIMESTAMP_LTZ)
            return parse_time(parser, kind);
        if (kind == TYPE_INTERVAL)
            return iso_parser_interval_type(parser);
        if (kind >= TYPE_ROW)
            return kind == TYPE_ROW ? parse_row(parser) : parse_collection(parser, kind);
        return (Type){.kind = kind};
    }
    for (size_t i = 0; i < ISO_LENGTH(unsupported); i++)
        if (iso_parser_sees(parser->token, unsupported[i]))
            refuse(parser->token, unsupported[i], "");
    iso_parser_fail(parser,
                    "a type, such as BOOLEAN, INT, BIGINT, DOUBLE, DECIMAL(p, s), STRING or TIMESTAMP(3),");
}

Type iso_parser_type(Parser *parser)
{
    iso_parser_enter(parser);

    Type type = parse_named(parser);
    for (;;) {
        type.not_null = iso_parser_accept(parser, "NOT NULL");
        if (!type.not_null)
            iso_parser_accept(parser, "NULL");
        if (iso_parser_accept(parser, "ARRAY"))
            type = iso_type_array(type);
        else if (iso_parser_accept(parser, "MULTISET"))
            type = iso_type_multiset(type);
        else
            break;
    }
    iso_parser_leave(parser);
    return type;
}
