/* Parses what follows FROM. */
#include "sql/match.h"

static From *parse_joins(Parser *parser);

static From *new_from(FromKind kind, const Token *token)
{
    From *from = ISO_NEW(From);

    *from = (From){.kind = kind, .token = token};
    return from;
}

static bool sees_subquery(const Token *token)
{
    return iso_parser_sees(token, "(") && iso_script_grammar.starts_query(token + 1);
}

static From *parse_subquery(Parser *parser)
{
    From *from = new_from(FROM_QUERY, parser->token++);

    from->query = iso_parser_query(parser);
    iso_parser_expect(parser, ")");
    return from;
}

static From *parse_table(Parser *parser)
{
    From *from = new_from(FROM_TABLE, parser->token);

    from->name = iso_parser_path(parser, "a table");
    from->options = iso_parser_hints(parser);
    return from;
}

/* Without parentheses, the keys end at an argument that is more than a name. */
static SyntaxList parse_partition(Parser *parser)
{
    SyntaxList keys = {0};

    if (iso_parser_accept(parser, "(")) {
        keys = iso_parser_expressions(parser);
        iso_parser_expect(parser, ")");
        return keys;
    }
    do
        ISO_APPEND(keys, iso_parser_expression(parser));
    while (iso_parser_sees(parser->token, ",") && parser->token[1].kind != TOKEN_END &&
           iso_parser_sees(parser->token + 2, ",") && iso_parser_accept(parser, ","));
    return keys;
}

static TableArgument parse_argument(Parser *parser)
{
    TableArgument argument = {.token = parser->token};

    if (parser->token->kind != TOKEN_END && iso_parser_sees(parser->token + 1, "=>")) {
        argument.parameter = parser->token;
        parser->token += 2;
    }
    if (iso_parser_accept(parser, "TABLE") || sees_subquery(parser->token)) {
        bool enclosed = !sees_subquery(parser->token) && iso_parser_accept(parser, "(");

        argument.table = sees_subquery(parser->token) ? parse_subquery(parser) : parse_table(parser);
        if (enclosed)
            iso_parser_expect(parser, ")");
        if (iso_parser_accept(parser, "PARTITION BY"))
            argument.partition = parse_partition(parser);
    } else if (iso_parser_accept(parser, "DESCRIPTOR")) {
        argument.descriptor = iso_parser_names(parser);
    } else if (!iso_parser_accept(parser, "DEFAULT")) {
        argument.value = iso_parser_expression(parser);
    }
    return argument;
}

static From *parse_function(Parser *parser)
{
    From *from = new_from(FROM_FUNCTION, parser->token);

    if (iso_parser_accept(parser, "UNNEST (")) {
        from->kind = FROM_UNNEST;
        from->collection = iso_parser_expression(parser);
        if (iso_parser_sees(parser->token, ","))
            iso_token_fail(parser->token, "UNNEST of several collections is not supported");
        iso_parser_expect(parser, ")");
        from->with_ordinality = iso_parser_accept(parser, "WITH ORDINALITY");
        return from;
    }
    from->call.name = iso_parser_identifier(parser, "a table function");
    iso_parser_expect(parser, "(");
    while (!iso_parser_accept(parser, ")")) {
        if (from->call.arguments.count && !iso_parser_accept(parser, ","))
            iso_parser_fail(parser, "a comma or )");
        ISO_APPEND(from->call.arguments, parse_argument(parser));
    }
    return from;
}

static From *parse_primary(Parser *parser)
{
    bool lateral = iso_parser_accept(parser, "LATERAL");
    From *from;

    if (sees_subquery(parser->token)) {
        from = parse_subquery(parser);
    } else if (iso_parser_accept(parser, "TABLE (") || iso_parser_accept(parser, "(")) {
        from = iso_parser_sees(parser->token - 2, "TABLE") ? parse_function(parser) : parse_joins(parser);
        iso_parser_expect(parser, ")");
    } else {
        from = parser->token->kind != TOKEN_END && iso_parser_sees(parser->token + 1, "(")
                   ? parse_function(parser)
                   : parse_table(parser);
    }
    from->lateral |= lateral;
    return from;
}

static void parse_aliases(Parser *parser, From *from)
{
    const Token *alias = iso_parser_alias(parser);

    if (!alias)
        return;
    from->alias = alias;
    if (iso_parser_sees(parser->token, "("))
        from->column_aliases = iso_parser_names(parser);
}

static From *parse_reference(Parser *parser)
{
    static const char *const unsupported[] = {"PIVOT", "UNPIVOT", "TABLESAMPLE"};

    iso_parser_enter(parser);
    From *from = parse_primary(parser);
    if (iso_parser_accept(parser, "FOR SYSTEM_TIME AS OF"))
        from->as_of = iso_parser_operand(parser);
    parse_aliases(parser, from);
    if (iso_parser_sees(parser->token, "MATCH_RECOGNIZE")) {
        From *match = new_from(FROM_MATCH, parser->token);

        match->left = from;
        match->match = iso_match_parse(parser);
        parse_aliases(parser, from = match);
    }
    for (size_t i = 0; i < ISO_LENGTH(unsupported); i++)
        if (iso_parser_sees(parser->token, unsupported[i]))
            iso_token_fail(parser->token, "%s is not supported", unsupported[i]);
    iso_parser_leave(parser);
    return from;
}

static bool accept_join(Parser *parser, From *join, bool *conditional)
{
    static const struct {
        const char *words;
        JoinKind kind;
        bool conditional;
    } forms[] = {
        {",", JOIN_INNER, false},         {"CROSS JOIN", JOIN_INNER, false},
        {"JOIN", JOIN_INNER, true},       {"INNER JOIN", JOIN_INNER, true},
        {"LEFT JOIN", JOIN_LEFT, true},   {"LEFT OUTER JOIN", JOIN_LEFT, true},
        {"RIGHT JOIN", JOIN_RIGHT, true}, {"RIGHT OUTER JOIN", JOIN_RIGHT, true},
        {"FULL JOIN", JOIN_FULL, true},   {"FULL OUTER JOIN", JOIN_FULL, true},
    };

    join->natural = iso_parser_accept(parser, "NATURAL");
    for (size_t i = 0; i < ISO_LENGTH(forms); i++) {
        if ((forms[i].conditional || !join->natural) && iso_parser_accept(parser, forms[i].words)) {
            join->join = forms[i].kind;
            *conditional = forms[i].conditional && !join->natural;
            return true;
        }
    }
    if (join->natural)
        iso_parser_fail(parser, "JOIN");
    return false;
}

/* As in Flink, a comma binds as tightly as JOIN. */
static From *parse_joins(Parser *parser)
{
    int nesting = parser->nesting;
    From *left = parse_reference(parser), *join;

    for (bool conditional; accept_join(parser, join = new_from(FROM_JOIN, parser->token), &conditional);
         left = join) {
        iso_parser_enter(parser);
        join->left = left;
        join->right = parse_reference(parser);
        if (conditional && iso_parser_accept(parser, "USING"))
            join->using = iso_parser_names(parser);
        else if (conditional && iso_parser_accept(parser, "ON"))
            join->condition = iso_parser_expression(parser);
        else if (conditional)
            iso_parser_fail(parser, "ON or USING");
    }
    parser->nesting = nesting;
    return left;
}

const From *iso_parser_from(Parser *parser)
{
    return parse_joins(parser);
}
