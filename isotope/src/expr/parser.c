/* Parses the operators of a SQL expression, by recursive descent from the loosest to the tightest. */
#include "expr/parser.h"

#include <string.h>

/* Not tolower: keywords are ASCII in every locale. */
static char upper(char c)
{
    return c >= 'a' && c <= 'z' ? (char)(c - 'a' + 'A') : c;
}

static const char *upper_case(const char *text)
{
    char *copy = iso_format("%s", text);
    for (char *at = copy; *at; at++)
        *at = upper(*at);
    return copy;
}

bool iso_parser_sees(const Token *token, const char *text)
{
    const char *at = token->text;
    for (; *text && upper(*at) == *text; text++)
        at++;
    return (token->kind == TOKEN_WORD || token->kind == TOKEN_SYMBOL) && !*text && !*at;
}

bool iso_parser_accept(Parser *parser, const char *text)
{
    bool seen = iso_parser_sees(parser->token, text);
    parser->token += seen;
    return seen;
}

void iso_parser_fail(const Parser *parser, const char *expected)
{
    if (parser->token->kind == TOKEN_END)
        iso_raise(ISO_ERROR_PLAN, "expected %s at the end", expected);
    iso_raise(ISO_ERROR_PLAN, "expected %s at position %d, found \"%s\"", expected, parser->token->position,
              parser->token->text);
}

void iso_parser_expect(Parser *parser, const char *text)
{
    if (!iso_parser_accept(parser, text))
        iso_parser_fail(parser, text);
}

void iso_syntax_add(Syntax *call, Syntax *argument)
{
    ISO_APPEND(call->args, argument);
    if (argument->height >= call->height)
        call->height = argument->height + 1;
    if (call->height > SYNTAX_MAX_HEIGHT)
        iso_raise(ISO_ERROR_PLAN, "the expression chains more than %d operators", SYNTAX_MAX_HEIGHT);
}

Syntax *iso_syntax_call(const char *name, Syntax *first, Syntax *second)
{
    Syntax *call = ISO_NEW(Syntax);
    *call = (Syntax){.kind = SYNTAX_CALL, .name = name};
    if (first)
        iso_syntax_add(call, first);
    if (second)
        iso_syntax_add(call, second);
    return call;
}

static Syntax *negate_if(bool negated, Syntax *condition)
{
    return negated ? iso_syntax_call("NOT", condition, NULL) : condition;
}

static Syntax *nested(Parser *parser, Syntax *(*rule)(Parser *))
{
    if (++parser->nesting > SYNTAX_MAX_NESTING)
        iso_raise(ISO_ERROR_PLAN, "the expression nests more than %d deep", SYNTAX_MAX_NESTING);
    Syntax *syntax = rule(parser);
    parser->nesting--;
    return syntax;
}

static const char *parse_name(Parser *parser)
{
    if (iso_parser_sees(parser->token, "*"))
        iso_raise(ISO_ERROR_PLAN, "unexpected * at position %d; a select names each of its columns",
                  parser->token->position);
    if (parser->token->kind != TOKEN_WORD && parser->token->kind != TOKEN_QUOTED)
        iso_parser_fail(parser, "a column or a value");
    return parser->token++->text;
}

static Syntax *parse_primary(Parser *parser)
{
    Syntax *syntax = iso_parser_literal(parser);
    if (syntax)
        return syntax;
    if (iso_parser_accept(parser, "CASE"))
        return iso_parser_case(parser);
    if (iso_parser_accept(parser, "(")) {
        syntax = iso_parser_expression(parser);
        iso_parser_expect(parser, ")");
        return syntax;
    }
    bool quoted = parser->token->kind == TOKEN_QUOTED;
    const char *name = parse_name(parser);
    if (iso_parser_sees(parser->token, "DISTINCT"))
        iso_raise(ISO_ERROR_PLAN, "DISTINCT goes inside the parentheses: write %s(DISTINCT x)", name);
    /* Quotes must not reach the calls that stand for special forms, whose arguments only the parser checks.
     */
    if (quoted && iso_parser_sees(parser->token, "(") &&
        (strchr(name, ' ') || !strcmp(upper_case(name), "CASE")))
        iso_raise(ISO_ERROR_PLAN, "unknown function `%s`", name);
    if (iso_parser_accept(parser, "("))
        return iso_parser_call(parser, upper_case(name));
    syntax = ISO_NEW(Syntax);
    *syntax = (Syntax){.kind = SYNTAX_COLUMN, .name = name};
    if (iso_parser_accept(parser, ".")) {
        syntax->qualifier = name;
        syntax->name = parse_name(parser);
    }
    return syntax;
}

static Syntax *parse_unary(Parser *parser)
{
    if (iso_parser_accept(parser, "+"))
        return nested(parser, parse_unary);
    if (!iso_parser_accept(parser, "-"))
        return parse_primary(parser);
    if (parser->token->kind == TOKEN_NUMBER)
        return iso_parser_number(parser, true);
    return iso_syntax_call("NEGATE", nested(parser, parse_unary), NULL);
}

/* `operators` ends with NULL. */
static const char *accept_any(Parser *parser, const char *const *operators)
{
    while (*operators && !iso_parser_accept(parser, *operators))
        operators++;
    return *operators;
}

static Syntax *parse_chain(Parser *parser, const char *const *operators, Syntax *(*operand)(Parser *))
{
    Syntax *left = operand(parser);
    for (const char *name; (name = accept_any(parser, operators));)
        left = iso_syntax_call(name, left, operand(parser));
    return left;
}

static Syntax *parse_product(Parser *parser)
{
    return parse_chain(parser, (const char *const[]){"*", "/", "%", "||", NULL}, parse_unary);
}

static Syntax *parse_sum(Parser *parser)
{
    return parse_chain(parser, (const char *const[]){"+", "-", NULL}, parse_product);
}

Syntax *iso_parser_operand(Parser *parser)
{
    return nested(parser, parse_sum);
}

static Syntax *parse_is(Parser *parser, Syntax *left)
{
    bool negated = iso_parser_accept(parser, "NOT");
    if (iso_parser_accept(parser, "NULL") || iso_parser_accept(parser, "UNKNOWN"))
        return negate_if(negated, iso_syntax_call("IS NULL", left, NULL));
    if (iso_parser_accept(parser, "DISTINCT")) {
        iso_parser_expect(parser, "FROM");
        return negate_if(!negated, iso_syntax_call("IS NOT DISTINCT FROM", left, parse_sum(parser)));
    }
    bool wants_false = iso_parser_accept(parser, "FALSE");
    if (!wants_false && !iso_parser_accept(parser, "TRUE"))
        iso_parser_fail(parser, "NULL, TRUE, FALSE or DISTINCT FROM");
    return negate_if(negated, iso_syntax_call("IS TRUE", negate_if(wants_false, left), NULL));
}

/* BETWEEN, IN or LIKE; NULL if none follows. */
static Syntax *parse_membership(Parser *parser, Syntax *left)
{
    Syntax *call = NULL;
    if (iso_parser_accept(parser, "BETWEEN")) {
        Syntax *above = iso_syntax_call(">=", left, parse_sum(parser));
        iso_parser_expect(parser, "AND");
        call = iso_syntax_call("AND", above, iso_syntax_call("<=", left, parse_sum(parser)));
    } else if (iso_parser_accept(parser, "IN")) {
        call = iso_syntax_call("IN", left, NULL);
        iso_parser_expect(parser, "(");
        do
            iso_syntax_add(call, iso_parser_expression(parser));
        while (iso_parser_accept(parser, ","));
        iso_parser_expect(parser, ")");
    } else if (iso_parser_accept(parser, "LIKE")) {
        call = iso_syntax_call("LIKE", left, parse_sum(parser));
        if (iso_parser_accept(parser, "ESCAPE"))
            iso_syntax_add(call, parse_sum(parser));
    }
    return call;
}

static Syntax *parse_comparison(Parser *parser)
{
    static const char *const operators[] = {"=", "<>", "!=", "<", "<=", ">", ">=", NULL};
    for (Syntax *left = parse_sum(parser);;) {
        const char *name = accept_any(parser, operators);
        if (name) {
            left = iso_syntax_call(strcmp(name, "!=") == 0 ? "<>" : name, left, parse_sum(parser));
        } else if (iso_parser_accept(parser, "IS")) {
            left = parse_is(parser, left);
        } else {
            bool negated = iso_parser_accept(parser, "NOT");
            Syntax *membership = parse_membership(parser, left);
            if (!membership && negated)
                iso_parser_fail(parser, "BETWEEN, IN or LIKE");
            if (!membership)
                return left;
            left = negate_if(negated, membership);
        }
    }
}

static Syntax *parse_not(Parser *parser)
{
    return iso_parser_accept(parser, "NOT") ? negate_if(true, nested(parser, parse_not))
                                            : parse_comparison(parser);
}

static Syntax *parse_and(Parser *parser)
{
    return parse_chain(parser, (const char *const[]){"AND", NULL}, parse_not);
}

static Syntax *parse_or(Parser *parser)
{
    return parse_chain(parser, (const char *const[]){"OR", NULL}, parse_and);
}

Syntax *iso_parser_expression(Parser *parser)
{
    return nested(parser, parse_or);
}

Syntax *iso_parse_expression(const char *text)
{
    Parser parser = {.token = iso_lex(text)};
    Syntax *syntax = iso_parser_expression(&parser);
    if (parser.token->kind != TOKEN_END)
        iso_parser_fail(&parser, "an operator or the end");
    return syntax;
}

Type iso_parse_type(const char *text)
{
    Parser parser = {.token = iso_lex(text)};
    Type type = iso_parser_type(&parser);
    if (parser.token->kind != TOKEN_END)
        iso_parser_fail(&parser, "the end of the type");
    return type;
}
