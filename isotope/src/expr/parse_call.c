/* Parses function calls, with SQL's special forms, into plain calls. A keyword argument becomes text. */
#include <string.h>

#include "expr/parser.h"

Syntax *iso_parser_case(Parser *parser)
{
    Syntax *call = iso_syntax_call("CASE", NULL, NULL);
    Syntax *subject = iso_parser_sees(parser->token, "WHEN") ? NULL : iso_parser_expression(parser);
    iso_parser_expect(parser, "WHEN");
    do {
        Syntax *test = subject ? iso_syntax_call("IN", subject, NULL) : iso_parser_expression(parser);
        for (bool more = subject; more; more = iso_parser_accept(parser, ","))
            iso_syntax_add(test, iso_parser_expression(parser));
        iso_syntax_add(call, test);
        iso_parser_expect(parser, "THEN");
        iso_syntax_add(call, iso_parser_expression(parser));
    } while (iso_parser_accept(parser, "WHEN"));
    iso_syntax_add(call, iso_parser_accept(parser, "ELSE") ? iso_parser_expression(parser)
                                                           : iso_syntax_literal(TYPE_OF(NULL), NULL_VALUE));
    iso_parser_expect(parser, "END");
    return call;
}

static void parse_rest(Parser *parser, Syntax *call)
{
    while (iso_parser_accept(parser, ","))
        iso_syntax_add(call, iso_parser_expression(parser));
}

static void parse_unit(Parser *parser, Syntax *call)
{
    if (parser->token->kind != TOKEN_WORD)
        iso_parser_fail(parser, "a unit of time, such as HOUR");
    iso_syntax_add(call, iso_syntax_text(parser->token++->text));
}

static void parse_cast(Parser *parser, Syntax *call)
{
    iso_syntax_add(call, iso_parser_expression(parser));
    iso_parser_expect(parser, "AS");
    call->kind = SYNTAX_CAST;
    call->type = iso_parser_type(parser);
    if (parser->script || call->type.kind != TYPE_STRING || !call->type.precision)
        return;

    /* The plans of a pipeline, and so its checkpoints, know no lengths. */
    Syntax *bounded = ISO_NEW(Syntax);
    *bounded = *call;
    *call = *iso_syntax_call("CAST", bounded, NULL);
    call->kind = SYNTAX_CAST;
    call->type = TYPE_OF(STRING);
}

static void parse_extract(Parser *parser, Syntax *call)
{
    parse_unit(parser, call);
    iso_parser_expect(parser, "FROM");
    iso_syntax_add(call, iso_parser_expression(parser));
}

static void parse_unit_first(Parser *parser, Syntax *call)
{
    parse_unit(parser, call);
    parse_rest(parser, call);
}

static void parse_rounding(Parser *parser, Syntax *call)
{
    iso_syntax_add(call, iso_parser_expression(parser));
    if (!iso_parser_accept(parser, "TO"))
        return;
    call->name = strcmp(call->name, "FLOOR") == 0 ? "FLOOR TO" : "CEIL TO";
    parse_unit(parser, call);
}

static void parse_substring(Parser *parser, Syntax *call)
{
    iso_syntax_add(call, iso_parser_expression(parser));
    if (!iso_parser_accept(parser, "FROM")) {
        parse_rest(parser, call);
        return;
    }
    iso_syntax_add(call, iso_parser_expression(parser));
    if (iso_parser_accept(parser, "FOR") || iso_parser_accept(parser, ","))
        iso_syntax_add(call, iso_parser_expression(parser));
}

static void parse_overlay(Parser *parser, Syntax *call)
{
    iso_syntax_add(call, iso_parser_expression(parser));
    iso_parser_expect(parser, "PLACING");
    iso_syntax_add(call, iso_parser_expression(parser));
    iso_parser_expect(parser, "FROM");
    iso_syntax_add(call, iso_parser_expression(parser));
    if (iso_parser_accept(parser, "FOR"))
        iso_syntax_add(call, iso_parser_expression(parser));
}

static void parse_position(Parser *parser, Syntax *call)
{
    iso_syntax_add(call, iso_parser_operand(parser));
    iso_parser_expect(parser, "IN");
    iso_syntax_add(call, iso_parser_expression(parser));
    if (!iso_parser_accept(parser, "FROM"))
        return;
    call->name = "LOCATE";
    iso_syntax_add(call, iso_parser_expression(parser));
}

static void parse_trim(Parser *parser, Syntax *call)
{
    call->name = iso_parser_accept(parser, "LEADING")    ? "LTRIM"
                 : iso_parser_accept(parser, "TRAILING") ? "RTRIM"
                                                         : "BTRIM";
    iso_parser_accept(parser, "BOTH");
    iso_parser_accept(parser, "FROM");
    Syntax *first = iso_parser_expression(parser);
    if (iso_parser_accept(parser, "FROM"))
        iso_syntax_add(call, iso_parser_expression(parser));
    iso_syntax_add(call, first);
}

static void parse_null_treatment(Parser *parser, Syntax *call)
{
    if (call->nulls == NULLS_UNSAID)
        call->nulls = iso_parser_accept(parser, "IGNORE NULLS")    ? NULLS_IGNORED
                      : iso_parser_accept(parser, "RESPECT NULLS") ? NULLS_RESPECTED
                                                                   : NULLS_UNSAID;
}

static void refuse_clause(const Parser *parser, const Syntax *call, const char *clause)
{
    if (iso_parser_sees(parser->token, clause))
        iso_raise(ISO_ERROR_PLAN, "%s%s is not supported with %s", clause, iso_token_at(parser->token),
                  call->name);
}

static void parse_arguments(Parser *parser, Syntax *call)
{
    if (iso_parser_json_arguments(parser, call))
        return;
    call->star = iso_parser_accept(parser, "*");
    if (call->star || iso_parser_sees(parser->token, ")"))
        return;
    call->distinct = iso_parser_accept(parser, "DISTINCT");
    if (!call->distinct && parser->script)
        iso_parser_accept(parser, "ALL");
    iso_syntax_add(call, iso_parser_expression(parser));
    parse_rest(parser, call);
    parse_null_treatment(parser, call);
}

static const struct {
    const char *name;
    void (*parse)(Parser *, Syntax *);
} forms[] = {
    {"CAST", parse_cast},
    {"TRY_CAST", parse_cast},
    {"EXTRACT", parse_extract},
    {"TIMESTAMPADD", parse_unit_first},
    {"TIMESTAMPDIFF", parse_unit_first},
    {"FLOOR", parse_rounding},
    {"CEIL", parse_rounding},
    {"CEILING", parse_rounding},
    {"SUBSTRING", parse_substring},
    {"OVERLAY", parse_overlay},
    {"POSITION", parse_position},
    {"TRIM", parse_trim},
};

Syntax *iso_parser_call(Parser *parser, const char *name)
{
    Syntax *call = iso_syntax_call(name, NULL, NULL);
    void (*parse)(Parser *, Syntax *) = parse_arguments;
    for (size_t i = 0; i < ISO_LENGTH(forms); i++)
        if (strcmp(name, forms[i].name) == 0)
            parse = forms[i].parse;
    parse(parser, call);
    refuse_clause(parser, call, "ORDER BY");
    iso_parser_expect(parser, ")");
    parse_null_treatment(parser, call);
    refuse_clause(parser, call, "WITHIN GROUP");
    refuse_clause(parser, call, "WITHIN DISTINCT");
    if (iso_parser_accept(parser, "FILTER")) {
        iso_parser_expect(parser, "(");
        iso_parser_expect(parser, "WHERE");
        call->filter = iso_parser_expression(parser);
        iso_parser_expect(parser, ")");
    }
    return call;
}
