/* Parses a query and its clauses, but for FROM and GROUP BY. */
#include <errno.h>
#include <stdlib.h>

#include "sql/grammar.h"

SyntaxList iso_parser_expressions(Parser *parser)
{
    SyntaxList list = {0};

    do
        ISO_APPEND(list, iso_parser_expression(parser));
    while (iso_parser_accept(parser, ","));
    return list;
}

OrderItems iso_parser_order(Parser *parser)
{
    OrderItems order = {0};

    do {
        OrderItem item = {.value = iso_parser_expression(parser)};

        item.descending = !iso_parser_accept(parser, "ASC") && iso_parser_accept(parser, "DESC");
        item.nulls_first = iso_parser_accept(parser, "NULLS FIRST") ||
                           (!iso_parser_accept(parser, "NULLS LAST") && !item.descending);
        ISO_APPEND(order, item);
    } while (iso_parser_accept(parser, ","));
    return order;
}

static FrameEdge parse_edge(Parser *parser)
{
    if (iso_parser_accept(parser, "CURRENT ROW"))
        return (FrameEdge){.side = EDGE_CURRENT_ROW};

    Syntax *distance = iso_parser_accept(parser, "UNBOUNDED") ? NULL : iso_parser_operand(parser);
    if (iso_parser_accept(parser, "FOLLOWING"))
        return (FrameEdge){EDGE_FOLLOWING, distance};
    if (!iso_parser_accept(parser, "PRECEDING"))
        iso_parser_fail(parser, "PRECEDING or FOLLOWING");
    return (FrameEdge){EDGE_PRECEDING, distance};
}

static void parse_frame(Parser *parser, OverSpec *spec)
{
    spec->by_rows = iso_parser_accept(parser, "ROWS");
    spec->has_frame = spec->by_rows || iso_parser_accept(parser, "RANGE");
    if (!spec->has_frame)
        return;

    bool between = iso_parser_accept(parser, "BETWEEN");
    spec->from = parse_edge(parser);
    if (between) {
        iso_parser_expect(parser, "AND");
        spec->to = parse_edge(parser);
    }
    if (iso_parser_sees(parser->token, "EXCLUDE"))
        iso_token_fail(parser->token, "EXCLUDE in a window's frame is not supported");
}

static const OverSpec *parse_over(Parser *parser)
{
    OverSpec *spec = ISO_NEW(OverSpec);

    *spec = (OverSpec){parser->token, .to.side = EDGE_CURRENT_ROW};
    if (!iso_parser_accept(parser, "(")) {
        spec->base = iso_parser_identifier(parser, "a window");
        return spec;
    }
    if (!iso_parser_sees(parser->token, "ROWS") && !iso_parser_sees(parser->token, "RANGE") &&
        !iso_parser_sees(parser->token, "AS"))
        spec->base = iso_parser_alias(parser);
    if (iso_parser_accept(parser, "PARTITION BY"))
        spec->partition = iso_parser_expressions(parser);
    if (iso_parser_accept(parser, "ORDER BY"))
        spec->order = iso_parser_order(parser);
    parse_frame(parser, spec);
    iso_parser_expect(parser, ")");
    return spec;
}

static SelectItem star_at(const Token *token)
{
    Syntax *star = ISO_NEW(Syntax);

    *star = (Syntax){SYNTAX_COLUMN, token, "*", .star = true};
    return (SelectItem){.value = star};
}

static SelectItem parse_item(Parser *parser)
{
    if (iso_parser_accept(parser, "*"))
        return star_at(parser->token - 1);

    Syntax *value = iso_parser_expression(parser);
    return (SelectItem){value, iso_parser_alias(parser)};
}

static void parse_windows(Parser *parser, Select *select)
{
    do {
        NamedWindow window = {.name = iso_parser_identifier(parser, "a window's name")};

        iso_parser_expect(parser, "AS");
        window.spec = parse_over(parser);
        ISO_APPEND(select->windows, window);
    } while (iso_parser_accept(parser, ","));
}

static void parse_select(Parser *parser, Select *select)
{
    const Token *hint = parser->token;

    if (iso_parser_hints(parser).count)
        iso_token_fail(hint, "the hint OPTIONS belongs after a table's name");
    select->distinct = !iso_parser_accept(parser, "ALL") && iso_parser_accept(parser, "DISTINCT");
    do
        ISO_APPEND(select->items, parse_item(parser));
    while (iso_parser_accept(parser, ","));
    if (iso_parser_accept(parser, "FROM"))
        select->from = iso_parser_from(parser);
    if (iso_parser_accept(parser, "WHERE"))
        select->where = iso_parser_expression(parser);
    if (iso_parser_accept(parser, "GROUP BY"))
        select->groups = iso_parser_groups(parser);
    if (iso_parser_accept(parser, "HAVING"))
        select->having = iso_parser_expression(parser);
    if (iso_parser_accept(parser, "WINDOW"))
        parse_windows(parser, select);
    if (iso_parser_accept(parser, "QUALIFY"))
        select->qualify = iso_parser_expression(parser);
}

static void parse_values(Parser *parser, Query *query)
{
    do {
        SyntaxList row = {0};

        if (iso_parser_accept(parser, "ROW (") || iso_parser_accept(parser, "(")) {
            row = iso_parser_expressions(parser);
            iso_parser_expect(parser, ")");
        } else {
            ISO_APPEND(row, iso_parser_expression(parser));
        }
        ISO_APPEND(query->rows, row);
    } while (iso_parser_accept(parser, ","));
}

static Query *new_query(QueryKind kind, const Token *token, const Query *operand)
{
    Query *query = ISO_NEW(Query);

    *query = (Query){kind, token, .limit = -1};
    if (operand)
        ISO_APPEND(query->operands, operand);
    return query;
}

static Query *parse_primary(Parser *parser)
{
    Query *query = new_query(QUERY_SELECT, parser->token, NULL);

    if (iso_parser_accept(parser, "SELECT")) {
        parse_select(parser, &query->select);
    } else if (iso_parser_accept(parser, "VALUES")) {
        query->kind = QUERY_VALUES;
        parse_values(parser, query);
    } else if (iso_parser_accept(parser, "TABLE")) {
        From *table = ISO_NEW(From);

        table->token = parser->token;
        table->name = iso_parser_path(parser, "a table's name");
        query->select.from = table;
        ISO_APPEND(query->select.items, star_at(query->token));
    } else if (iso_parser_accept(parser, "(")) {
        query->kind = QUERY_NESTED;
        ISO_APPEND(query->operands, iso_parser_query(parser));
        iso_parser_expect(parser, ")");
    } else {
        iso_parser_fail(parser, "a query");
    }
    return query;
}

/* INTERSECT binds tighter than the other two. A chain of one kind of union stays flat. */
static Query *parse_operations(Parser *parser, bool intersections)
{
    Query *left = intersections ? parse_primary(parser) : parse_operations(parser, true);
    int nesting = parser->nesting;

    for (const Token *token = parser->token;; token = parser->token) {
        QueryKind kind = intersections                     ? QUERY_INTERSECT
                         : iso_parser_sees(token, "UNION") ? QUERY_UNION
                                                           : QUERY_EXCEPT;

        if (!iso_parser_accept(parser, kind == QUERY_INTERSECT ? "INTERSECT"
                                       : kind == QUERY_UNION   ? "UNION"
                                                               : "EXCEPT"))
            break;

        bool all = !iso_parser_accept(parser, "DISTINCT") && iso_parser_accept(parser, "ALL");
        if (kind != QUERY_UNION || left->kind != kind || left->all != all) {
            iso_parser_enter(parser);
            left = new_query(kind, token, left);
            left->all = all;
        }
        ISO_APPEND(left->operands, intersections ? parse_primary(parser) : parse_operations(parser, true));
    }
    parser->nesting = nesting;
    return left;
}

static int64_t parse_count(Parser *parser)
{
    char *end;

    errno = 0;
    int64_t count = strtoll(parser->token->text, &end, 10);
    if (parser->token->kind != TOKEN_NUMBER || *end || errno)
        iso_parser_fail(parser, "a number of rows");
    parser->token++;
    return count;
}

static bool accept_rows(Parser *parser)
{
    return iso_parser_accept(parser, "ROWS") || iso_parser_accept(parser, "ROW");
}

static void parse_limits(Parser *parser, Query *query)
{
    bool limited = iso_parser_accept(parser, "LIMIT");

    if (limited && !iso_parser_accept(parser, "ALL"))
        query->limit = parse_count(parser);
    if (iso_parser_accept(parser, "OFFSET")) {
        query->offset = parse_count(parser);
        accept_rows(parser);
    }
    if (!limited && iso_parser_accept(parser, "LIMIT")) {
        query->limit = parse_count(parser);
    } else if (!limited &&
               (iso_parser_accept(parser, "FETCH FIRST") || iso_parser_accept(parser, "FETCH NEXT"))) {
        query->limit = parser->token->kind == TOKEN_NUMBER ? parse_count(parser) : 1;
        if (!accept_rows(parser) || !iso_parser_accept(parser, "ONLY"))
            iso_parser_fail(parser, "ROWS ONLY");
    }
}

static NamedQuery parse_named_query(Parser *parser)
{
    NamedQuery named = {.name = iso_parser_identifier(parser, "a name for the query")};

    if (iso_parser_sees(parser->token, "("))
        named.columns = iso_parser_names(parser);
    iso_parser_expect(parser, "AS");
    iso_parser_expect(parser, "(");
    named.query = iso_parser_query(parser);
    iso_parser_expect(parser, ")");
    return named;
}

const Query *iso_parser_query(Parser *parser)
{
    Query head = {0};

    iso_parser_enter(parser);
    if (iso_parser_sees(parser->token, "WITH RECURSIVE"))
        iso_token_fail(parser->token, "WITH RECURSIVE is not supported");
    for (bool more = iso_parser_accept(parser, "WITH"); more; more = iso_parser_accept(parser, ","))
        ISO_APPEND(head.with, parse_named_query(parser));

    Query *query = parse_operations(parser, false);
    query->with = head.with;
    if (iso_parser_accept(parser, "ORDER BY"))
        query->order = iso_parser_order(parser);
    parse_limits(parser, query);
    iso_parser_leave(parser);
    return query;
}

/* The token after the parenthesis that closes this one. */
static const Token *after_parentheses(const Token *token)
{
    for (int depth = 0; token->kind != TOKEN_END;) {
        depth += iso_parser_sees(token, "(") - iso_parser_sees(token, ")");
        token++;
        if (!depth)
            break;
    }
    return token;
}

/* A query in parentheses may as well start an expression or a join: what follows it decides. */
static bool starts_query(const Token *token)
{
    static const char *const sequels[] = {")",     ";",     "UNION",  "INTERSECT", "EXCEPT",
                                          "ORDER", "LIMIT", "OFFSET", "FETCH"};
    const Token *first = token;

    while (iso_parser_sees(first, "(") && first - token <= SYNTAX_MAX_NESTING)
        first++;
    if (!iso_parser_sees(first, "SELECT") && !iso_parser_sees(first, "WITH") &&
        !iso_parser_sees(first, "VALUES") &&
        !(iso_parser_sees(first, "TABLE") && !iso_parser_sees(first + 1, "(")))
        return false;
    for (; first > token; first--) {
        const Token *after = after_parentheses(first - 1);

        bool continues = after->kind == TOKEN_END;

        for (size_t i = 0; i < ISO_LENGTH(sequels); i++)
            continues |= iso_parser_sees(after, sequels[i]);
        if (!continues)
            return false;
    }
    return true;
}

const ScriptGrammar iso_script_grammar = {starts_query, iso_parser_query, parse_over, iso_token_is_reserved};
