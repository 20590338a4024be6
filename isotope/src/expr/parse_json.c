/* Parses the clauses of the JSON functions. Each becomes an argument: its keywords as text, or its default.
 */
#include <string.h>

#include "expr/parser.h"

/* `choices` ends with NULL. Returns the one that stands here, or NULL. */
static const char *accept_choice(Parser *parser, const char *const *choices)
{
    while (*choices && !iso_parser_accept(parser, *choices))
        choices++;
    return *choices;
}

static void parse_text_and_path(Parser *parser, Syntax *call)
{
    iso_syntax_add(call, iso_parser_expression(parser));
    iso_parser_expect(parser, ",");
    iso_syntax_add(call, iso_parser_expression(parser));
}

/* It becomes a null of the type. */
static void parse_returning(Parser *parser, Syntax *call)
{
    Type type = iso_parser_accept(parser, "RETURNING") ? iso_parser_type(parser) : TYPE_OF(STRING);

    iso_syntax_add(call, iso_syntax_literal(iso_type_nullable(type), NULL_VALUE));
}

/* Adds the choice and the DEFAULT's value ON EMPTY, then those ON ERROR. */
static void parse_behaviours(Parser *parser, Syntax *call, const char *const *choices)
{
    const char *chosen[2] = {"NULL", "NULL"};
    Syntax *values[2] = {NULL, NULL};

    for (const char *choice; (choice = accept_choice(parser, choices));) {
        Syntax *value = strcmp(choice, "DEFAULT") == 0 ? iso_parser_expression(parser) : NULL;
        bool on_error = iso_parser_accept(parser, "ON ERROR");

        if (!on_error && !iso_parser_accept(parser, "ON EMPTY"))
            iso_parser_fail(parser, "ON EMPTY or ON ERROR");
        chosen[on_error] = choice;
        values[on_error] = value;
    }
    for (int i = 0; i < 2; i++) {
        iso_syntax_add(call, iso_syntax_text(chosen[i]));
        iso_syntax_add(call, values[i] ? values[i] : iso_syntax_literal(TYPE_OF(NULL), NULL_VALUE));
    }
}

static void parse_exists(Parser *parser, Syntax *call)
{
    parse_text_and_path(parser, call);

    const char *choice =
        accept_choice(parser, (const char *const[]){"TRUE", "FALSE", "UNKNOWN", "ERROR", NULL});
    if (choice)
        iso_parser_expect(parser, "ON ERROR");
    iso_syntax_add(call, iso_syntax_text(choice ? choice : "FALSE"));
}

static void parse_value(Parser *parser, Syntax *call)
{
    parse_text_and_path(parser, call);
    parse_returning(parser, call);
    parse_behaviours(parser, call, (const char *const[]){"NULL", "ERROR", "DEFAULT", NULL});
}

static void parse_query(Parser *parser, Syntax *call)
{
    parse_text_and_path(parser, call);
    parse_returning(parser, call);

    const char *wrapper = accept_choice(
        parser, (const char *const[]){"WITHOUT", "WITH CONDITIONAL", "WITH UNCONDITIONAL", "WITH", NULL});
    if (wrapper) {
        iso_parser_accept(parser, "ARRAY");
        iso_parser_expect(parser, "WRAPPER");
    }
    parse_behaviours(parser, call,
                     (const char *const[]){"NULL", "ERROR", "EMPTY ARRAY", "EMPTY OBJECT", NULL});
    iso_syntax_add(call, iso_syntax_text(wrapper ? wrapper : "WITHOUT"));
}

static bool sees_end(const Parser *parser)
{
    return iso_parser_sees(parser->token, ")") || iso_parser_sees(parser->token, "NULL ON NULL") ||
           iso_parser_sees(parser->token, "ABSENT ON NULL");
}

/* KEY is also a name that columns have. */
static void parse_member(Parser *parser, Syntax *call)
{
    if (iso_parser_sees(parser->token, "KEY") && !iso_parser_sees(parser->token + 1, "VALUE") &&
        (parser->token[1].kind != TOKEN_SYMBOL || iso_parser_sees(parser->token + 1, "(")))
        parser->token++;
    iso_syntax_add(call, iso_parser_expression(parser));
    if (!iso_parser_accept(parser, ":"))
        iso_parser_expect(parser, "VALUE");
    iso_syntax_add(call, iso_parser_expression(parser));
}

static void parse_element(Parser *parser, Syntax *call)
{
    iso_syntax_add(call, iso_parser_expression(parser));
}

static NullTreatment parse_on_null(Parser *parser, NullTreatment usual)
{
    return iso_parser_accept(parser, "NULL ON NULL")     ? NULLS_RESPECTED
           : iso_parser_accept(parser, "ABSENT ON NULL") ? NULLS_IGNORED
                                                         : usual;
}

static void parse_constructor(Parser *parser, Syntax *call, void (*parse_item)(Parser *, Syntax *),
                              NullTreatment usual)
{
    for (bool more = !sees_end(parser); more; more = iso_parser_accept(parser, ","))
        parse_item(parser, call);
    iso_syntax_add(call, iso_syntax_text(parse_on_null(parser, usual) == NULLS_IGNORED ? "ABSENT" : "NULL"));
}

static void parse_object(Parser *parser, Syntax *call)
{
    parse_constructor(parser, call, parse_member, NULLS_RESPECTED);
}

static void parse_array(Parser *parser, Syntax *call)
{
    parse_constructor(parser, call, parse_element, NULLS_IGNORED);
}

static void parse_object_aggregate(Parser *parser, Syntax *call)
{
    parse_member(parser, call);
    call->nulls = parse_on_null(parser, NULLS_RESPECTED);
}

static void parse_array_aggregate(Parser *parser, Syntax *call)
{
    parse_element(parser, call);
    call->nulls = parse_on_null(parser, NULLS_IGNORED);
}

bool iso_parser_json_arguments(Parser *parser, Syntax *call)
{
    static const struct {
        const char *name;
        void (*parse)(Parser *, Syntax *);
    } forms[] = {
        {"JSON_EXISTS", parse_exists},
        {"JSON_VALUE", parse_value},
        {"JSON_QUERY", parse_query},
        {"JSON_OBJECT", parse_object},
        {"JSON_ARRAY", parse_array},
        {"JSON_OBJECTAGG", parse_object_aggregate},
        {"JSON_ARRAYAGG", parse_array_aggregate},
    };

    for (size_t i = 0; i < ISO_LENGTH(forms); i++) {
        if (strcmp(call->name, forms[i].name) == 0) {
            forms[i].parse(parser, call);
            return true;
        }
    }
    return false;
}

Syntax *iso_parser_is_json(Parser *parser, Syntax *text)
{
    const char *kind =
        accept_choice(parser, (const char *const[]){"VALUE", "SCALAR", "ARRAY", "OBJECT", NULL});

    return iso_syntax_call("IS JSON", text, iso_syntax_text(kind ? kind : "VALUE"));
}
