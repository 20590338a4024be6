/* Parses GROUP BY into the sets that it stands for. */
#include <string.h>

#include "sql/grammar.h"

static GroupingSets parse_element(Parser *parser);

static SyntaxList concatenate(SyntaxList a, SyntaxList b)
{
    ISO_OWN(a);
    for (size_t i = 0; i < b.count; i++)
        ISO_APPEND(a, b.items[i]);
    return a;
}

static void add_set(const Parser *parser, GroupingSets *sets, SyntaxList set)
{
    if (sets->count == GROUPING_MAX_SETS)
        iso_token_fail(parser->token - 1, "GROUP BY has more than %d grouping sets", GROUPING_MAX_SETS);
    ISO_APPEND(*sets, set);
}

/* Each set of `a` together with each of `b`. */
static GroupingSets product(const Parser *parser, GroupingSets a, GroupingSets b)
{
    GroupingSets sets = {0};

    for (size_t i = 0; i < a.count * b.count; i++)
        add_set(parser, &sets, concatenate(a.items[i / b.count], b.items[i % b.count]));
    for (size_t i = 0; i < a.count; i++)
        iso_free(a.items[i].items);
    return sets;
}

static GroupingSets one_set(SyntaxList set)
{
    GroupingSets sets = {0};

    ISO_APPEND(sets, set);
    return sets;
}

/* A key, or several or none in parentheses. */
static SyntaxList parse_keys(Parser *parser)
{
    SyntaxList keys = {0};

    if (iso_parser_accept(parser, "( )"))
        return keys;

    Syntax *key = iso_parser_expression(parser);
    if (key->kind == SYNTAX_CALL && strcmp(key->name, "ROW") == 0 && iso_parser_sees(key->token, "("))
        return (SyntaxList){key->args.items, key->args.count, key->args.count};
    ISO_APPEND(keys, key);
    return keys;
}

static GroupingSets parse_rollup(Parser *parser)
{
    GroupingSets sets = one_set((SyntaxList){0});

    do
        add_set(parser, &sets, concatenate(sets.items[sets.count - 1], parse_keys(parser)));
    while (iso_parser_accept(parser, ","));
    return sets;
}

static GroupingSets parse_cube(Parser *parser)
{
    GroupingSets sets = one_set((SyntaxList){0});

    do {
        GroupingSets either = one_set(parse_keys(parser));

        add_set(parser, &either, (SyntaxList){0});
        sets = product(parser, sets, either);
    } while (iso_parser_accept(parser, ","));
    return sets;
}

static GroupingSets parse_sets(Parser *parser)
{
    GroupingSets sets = {0};

    do {
        GroupingSets more = parse_element(parser);

        for (size_t i = 0; i < more.count; i++)
            add_set(parser, &sets, more.items[i]);
    } while (iso_parser_accept(parser, ","));
    return sets;
}

static GroupingSets parse_element(Parser *parser)
{
    GroupingSets (*parse)(Parser *) = iso_parser_accept(parser, "ROLLUP (")          ? parse_rollup
                                      : iso_parser_accept(parser, "CUBE (")          ? parse_cube
                                      : iso_parser_accept(parser, "GROUPING SETS (") ? parse_sets
                                                                                     : NULL;
    if (!parse)
        return one_set(parse_keys(parser));

    iso_parser_enter(parser);
    GroupingSets sets = parse(parser);
    iso_parser_expect(parser, ")");
    iso_parser_leave(parser);
    return sets;
}

GroupingSets iso_parser_groups(Parser *parser)
{
    GroupingSets sets = one_set((SyntaxList){0});

    if (iso_parser_sees(parser->token, "DISTINCT") || iso_parser_sees(parser->token, "ALL"))
        iso_token_fail(parser->token, "GROUP BY %s is not supported", parser->token->text);
    do
        sets = product(parser, sets, parse_element(parser));
    while (iso_parser_accept(parser, ","));
    return sets;
}
