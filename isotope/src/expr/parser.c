/* Parses the operators of a SQL expression, by recursive descent from the loosest to the tightest. */
#include "expr/parser.h"

#include <string.h>

/* Not tolower: keywords are ASCII in every locale. */
static char upper(char c)
{
    return c >= 'a' && c <= 'z' ? (char)(c - 'a' + 'A') : c;
}

const char *iso_parser_upper_case(const char *text)
{
    char *copy = iso_format("%s", text);
    for (char *at = copy; *at; at++)
        *at = upper(*at);
    return copy;
}

/* Returns the end of the word in `text` that the token is, or NULL. */
static const char *match_word(const Token *token, const char *text)
{
    const char *at = token->text;

    for (; *text && *text != ' ' && upper(*at) == *text; text++)
        at++;
    return (token->kind == TOKEN_WORD || token->kind == TOKEN_SYMBOL) && (!*text || *text == ' ') && !*at
               ? text
               : NULL;
}

/* Returns the token after the words, or NULL. */
static const Token *match_words(const Token *token, const char *text)
{
    while ((text = match_word(token++, text)) && *text)
        text++;
    return text ? token : NULL;
}

bool iso_parser_sees(const Token *token, const char *text)
{
    return match_words(token, text);
}

bool iso_parser_accept(Parser *parser, const char *text)
{
    const Token *after = match_words(parser->token, text);

    parser->token = after ? after : parser->token;
    return after;
}

void iso_parser_fail(const Parser *parser, const char *expected)
{
    const char *at = iso_token_at(parser->token);

    if (parser->token->kind == TOKEN_END)
        iso_raise(ISO_ERROR_PLAN, "expected %s at the end", expected);
    iso_raise(ISO_ERROR_PLAN, "expected %s%s, found \"%.200s\"", expected, at, parser->token->text);
}

void iso_parser_enter(Parser *parser)
{
    if (++parser->nesting <= SYNTAX_MAX_NESTING)
        return;
    iso_token_point(parser->token);
    iso_raise(ISO_ERROR_PLAN, "the %s nests more than %d deep", parser->script ? "statement" : "expression",
              SYNTAX_MAX_NESTING);
}

void iso_parser_leave(Parser *parser)
{
    parser->nesting--;
}

const char *iso_parser_name(Parser *parser, const char *what)
{
    if (parser->token->kind != TOKEN_WORD && parser->token->kind != TOKEN_QUOTED)
        iso_parser_fail(parser, what);
    return parser->token++->text;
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
    if (call->height <= SYNTAX_MAX_HEIGHT)
        return;
    iso_token_point(argument->token);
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
    iso_parser_enter(parser);
    Syntax *syntax = rule(parser);
    iso_parser_leave(parser);
    return syntax;
}

static Syntax *placed(Syntax *syntax, const Token *token)
{
    syntax->token = syntax->token ? syntax->token : token;
    return syntax;
}

static const char *parse_name(Parser *parser)
{
    if (iso_parser_sees(parser->token, "*") && !parser->script)
        iso_raise(ISO_ERROR_PLAN, "unexpected *%s; a select names each of its columns",
                  iso_token_at(parser->token));
    return iso_parser_name(parser, "a column or a value");
}

static bool sees_subquery(const Parser *parser, int ahead)
{
    return parser->script && iso_parser_sees(parser->token + ahead, "(") &&
           parser->script->starts_query(parser->token + ahead + 1);
}

static Syntax *parse_subquery(Parser *parser, const char *name, Syntax *left)
{
    Syntax *subquery = placed(iso_syntax_call(name, left, NULL), parser->token);

    subquery->kind = SYNTAX_SUBQUERY;
    iso_parser_expect(parser, "(");
    subquery->query = parser->script->query(parser);
    iso_parser_expect(parser, ")");
    return subquery;
}

static Syntax *parse_list(Parser *parser, Syntax *call, const char *end)
{
    do
        iso_syntax_add(call, iso_parser_expression(parser));
    while (iso_parser_accept(parser, ","));
    iso_parser_expect(parser, end);
    return call;
}

static Syntax *parse_function(Parser *parser, const char *name, bool quoted)
{
    /* Quotes must not reach the calls that stand for special forms, whose arguments only the parser checks.
     */
    if (quoted && (strchr(name, ' ') || !strcmp(iso_parser_upper_case(name), "CASE"))) {
        iso_token_point(parser->token - 2);
        iso_raise(ISO_ERROR_PLAN, "unknown function `%s`", name);
    }

    Syntax *call = iso_parser_call(parser, iso_parser_upper_case(name));
    if (parser->script && iso_parser_accept(parser, "OVER"))
        call->over = parser->script->over(parser);
    return call;
}

/* The functions that take no parentheses. A pipeline may have columns of these names. */
static bool sees_bare_function(const Parser *parser)
{
    static const char *const names[] = {"CURRENT_DATE", "CURRENT_TIME",   "CURRENT_TIMESTAMP",
                                        "LOCALTIME",    "LOCALTIMESTAMP", "PI"};

    for (size_t i = 0; parser->script && i < ISO_LENGTH(names); i++)
        if (iso_parser_sees(parser->token, names[i]) && !iso_parser_sees(parser->token + 1, "("))
            return true;
    return false;
}

static Syntax *parse_primary(Parser *parser)
{
    Syntax *syntax = iso_parser_literal(parser);

    if (syntax)
        return syntax;
    if (iso_parser_accept(parser, "CASE"))
        return iso_parser_case(parser);
    if (sees_subquery(parser, 0))
        return parse_subquery(parser, "VALUE", NULL);
    if (iso_parser_sees(parser->token, "EXISTS") && sees_subquery(parser, 1) &&
        iso_parser_accept(parser, "EXISTS"))
        return parse_subquery(parser, "EXISTS", NULL);
    if (iso_parser_accept(parser, "(")) {
        syntax = iso_parser_expression(parser);
        if (iso_parser_accept(parser, ","))
            return parse_list(parser, iso_syntax_call("ROW", syntax, NULL), ")");
        iso_parser_expect(parser, ")");
        return iso_parser_difference(parser, syntax);
    }
    if (iso_parser_accept(parser, "ARRAY [") || iso_parser_accept(parser, "MAP ["))
        return parse_list(parser, iso_syntax_call(iso_parser_upper_case(parser->token[-2].text), NULL, NULL),
                          "]");
    if (sees_bare_function(parser))
        return iso_syntax_call(iso_parser_upper_case(parser->token++->text), NULL, NULL);
    if (parser->script && parser->script->is_reserved(parser->token) &&
        !iso_parser_sees(parser->token + 1, "("))
        iso_parser_fail(parser, "a column or a value");

    bool quoted = parser->token->kind == TOKEN_QUOTED;
    const char *name = parse_name(parser);
    if (iso_parser_sees(parser->token, "DISTINCT"))
        iso_raise(ISO_ERROR_PLAN, "DISTINCT%s goes inside the parentheses: write %s(DISTINCT x)",
                  parser->script ? iso_token_at(parser->token) : "", name);
    if (iso_parser_accept(parser, "("))
        return parse_function(parser, name, quoted);

    syntax = ISO_NEW(Syntax);
    *syntax = (Syntax){.kind = SYNTAX_COLUMN, .name = name};
    if (iso_parser_accept(parser, ".")) {
        syntax->qualifier = name;
        syntax->name = parser->script && iso_parser_accept(parser, "*") ? "*" : parse_name(parser);
        syntax->star = iso_parser_sees(parser->token - 1, "*");
    }
    return syntax;
}

static Syntax *parse_postfix(Parser *parser)
{
    const Token *token = parser->token;

    for (Syntax *syntax = parse_primary(parser);;) {
        placed(syntax, token);
        token = parser->token;
        if (parser->script && iso_parser_accept(parser, ". *")) {
            syntax = iso_syntax_call("ROW FIELD", syntax, NULL);
            syntax->star = true;
        } else if (iso_parser_accept(parser, ".")) {
            syntax = iso_syntax_call("ROW FIELD", syntax, iso_syntax_text(parse_name(parser)));
        } else if (iso_parser_accept(parser, "[")) {
            syntax = iso_syntax_call("ITEM OF", syntax, iso_parser_expression(parser));
            iso_parser_expect(parser, "]");
        } else {
            return syntax;
        }
    }
}

static Syntax *parse_unary(Parser *parser)
{
    if (iso_parser_accept(parser, "+"))
        return nested(parser, parse_unary);
    if (!iso_parser_accept(parser, "-"))
        return parse_postfix(parser);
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
    for (const char *name; (name = accept_any(parser, operators));) {
        const Token *token = parser->token - 1;

        left = placed(iso_syntax_call(name, left, operand(parser)), token);
    }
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
    if (iso_parser_accept(parser, "JSON"))
        return negate_if(negated, iso_parser_is_json(parser, left));
    if (iso_parser_accept(parser, "DISTINCT")) {
        iso_parser_expect(parser, "FROM");
        return negate_if(!negated, iso_syntax_call("IS NOT DISTINCT FROM", left, parse_sum(parser)));
    }
    bool wants_false = iso_parser_accept(parser, "FALSE");
    if (!wants_false && !iso_parser_accept(parser, "TRUE"))
        iso_parser_fail(parser, "NULL, TRUE, FALSE or DISTINCT FROM");
    return negate_if(negated, iso_syntax_call("IS TRUE", negate_if(wants_false, left), NULL));
}

static Syntax *between(Syntax *value, Syntax *low, Syntax *high)
{
    return iso_syntax_call("AND", iso_syntax_call(">=", value, low), iso_syntax_call("<=", value, high));
}

static Syntax *parse_between(Parser *parser, Syntax *left)
{
    bool symmetric =
        parser->script && !iso_parser_accept(parser, "ASYMMETRIC") && iso_parser_accept(parser, "SYMMETRIC");
    Syntax *first = parse_sum(parser);

    iso_parser_expect(parser, "AND");

    Syntax *second = parse_sum(parser), *call = between(left, first, second);
    return symmetric ? iso_syntax_call("OR", call, between(left, second, first)) : call;
}

/* (a, b) OVERLAPS (c, d) has four arguments. */
static Syntax *parse_overlaps(Parser *parser, Syntax *left)
{
    const Token *token = parser->token - 1;
    Syntax *periods[] = {left, parse_sum(parser)}, *call = iso_syntax_call("OVERLAPS", NULL, NULL);

    for (size_t i = 0; i < ISO_LENGTH(periods); i++) {
        if (periods[i]->kind != SYNTAX_CALL || strcmp(periods[i]->name, "ROW") != 0 ||
            periods[i]->args.count != 2)
            iso_raise(ISO_ERROR_PLAN,
                      "OVERLAPS%s stands between two periods, each (start, end) or (start, interval)",
                      iso_token_at(token));
        iso_syntax_add(call, periods[i]->args.items[0]);
        iso_syntax_add(call, periods[i]->args.items[1]);
    }
    return call;
}

/* BETWEEN, IN, LIKE or SIMILAR TO; NULL if none follows. */
static Syntax *parse_membership(Parser *parser, Syntax *left)
{
    Syntax *call = NULL;
    const char *name;

    if (iso_parser_accept(parser, "BETWEEN")) {
        call = parse_between(parser, left);
    } else if (iso_parser_accept(parser, "IN")) {
        if (sees_subquery(parser, 0))
            return parse_subquery(parser, "=", left);
        iso_parser_expect(parser, "(");
        call = parse_list(parser, iso_syntax_call("IN", left, NULL), ")");
    } else if ((name = accept_any(parser, (const char *const[]){"LIKE", "SIMILAR TO", NULL}))) {
        call = iso_syntax_call(name, left, parse_sum(parser));
        if (iso_parser_accept(parser, "ESCAPE"))
            iso_syntax_add(call, parse_sum(parser));
    }
    return call;
}

/* What follows a comparison's operator. It holds for ALL rows unless its opposite does for SOME. */
static Syntax *parse_compared(Parser *parser, const char *name, Syntax *left)
{
    static const char *const opposites[][2] = {{"=", "<>"}, {"<", ">="}, {">", "<="}};
    const char *quantifier = parser->token->kind != TOKEN_END && sees_subquery(parser, 1)
                                 ? accept_any(parser, (const char *const[]){"ALL", "ANY", "SOME", NULL})
                                 : NULL;

    if (!quantifier)
        return iso_syntax_call(name, left, parse_sum(parser));
    for (size_t i = 0; strcmp(quantifier, "ALL") == 0 && i < 2 * ISO_LENGTH(opposites); i++)
        if (strcmp(name, opposites[i / 2][i % 2]) == 0)
            return negate_if(true, parse_subquery(parser, opposites[i / 2][1 - i % 2], left));
    return parse_subquery(parser, name, left);
}

static Syntax *parse_comparison(Parser *parser)
{
    static const char *const operators[] = {"=", "<>", "!=", "<", "<=", ">", ">=", NULL};
    for (Syntax *left = parse_sum(parser);;) {
        const Token *token = parser->token;
        const char *name = accept_any(parser, operators);
        if (name) {
            left = parse_compared(parser, strcmp(name, "!=") == 0 ? "<>" : name, left);
        } else if (iso_parser_accept(parser, "IS")) {
            left = parse_is(parser, left);
        } else if (iso_parser_accept(parser, "OVERLAPS")) {
            left = parse_overlaps(parser, left);
        } else {
            bool negated = iso_parser_accept(parser, "NOT");
            Syntax *membership = parse_membership(parser, left);
            if (!membership && negated)
                iso_parser_fail(parser, "BETWEEN, IN or LIKE");
            if (!membership)
                return left;
            left = negate_if(negated, membership);
        }
        placed(left, token);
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
    const Token *token = parser->token;

    return placed(nested(parser, parse_or), token);
}

Syntax *iso_parse_expression(const char *text)
{
    Parser parser = {.token = iso_lex(text, NULL)};
    Syntax *syntax = iso_parser_expression(&parser);
    if (parser.token->kind != TOKEN_END)
        iso_parser_fail(&parser, "an operator or the end");
    return syntax;
}

Type iso_parse_type(const char *text)
{
    Parser parser = {.token = iso_lex(text, NULL)};
    Type type = iso_parser_type(&parser);
    if (parser.token->kind != TOKEN_END)
        iso_parser_fail(&parser, "the end of the type");
    return type.kind == TYPE_STRING ? (Type){TYPE_STRING, .not_null = type.not_null}
                                    : type; /* only a CAST heeds a length */
}

static Syntax *find_part(Syntax *syntax, bool (*test)(Syntax *, void *), void *context, unsigned search)
{
    if (!syntax || syntax->visited_in == search)
        return NULL;
    syntax->visited_in = search;

    Syntax *found = test(syntax, context) ? syntax : find_part(syntax->filter, test, context, search);
    for (size_t i = 0; !found && i < syntax->args.count; i++)
        found = find_part(syntax->args.items[i], test, context, search);
    return found;
}

Syntax *iso_syntax_find(Syntax *syntax, bool (*test)(Syntax *part, void *context), void *context)
{
    static _Thread_local unsigned searches;

    return find_part(syntax, test, context, ++searches);
}
