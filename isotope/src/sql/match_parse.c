/* Parses MATCH_RECOGNIZE, and refuses the patterns that Flink does. */
#include <string.h>

#include "sql/match.h"

int iso_match_find_variable(const MatchSpec *spec, const char *name)
{
    for (size_t v = 0; v < spec->pattern.count; v++)
        if (strcmp(spec->pattern.items[v].name, name) == 0)
            return (int)v;
    return -1;
}

static void refuse(const Parser *parser, const char *words, const char *construct)
{
    if (iso_parser_sees(parser->token, words))
        iso_token_fail(parser->token, "%s is not supported", construct);
}

/* With one row for each match, RUNNING and FINAL mean the same. */
static MatchItem parse_measure(Parser *parser)
{
    const Token *token = parser->token;

    if ((iso_parser_sees(token, "FINAL") || iso_parser_sees(token, "RUNNING")) &&
        token[1].kind == TOKEN_WORD && !iso_token_is_reserved(token + 1))
        parser->token++;

    MatchItem measure = {.value = iso_parser_expression(parser)};
    iso_parser_expect(parser, "AS");
    measure.name = iso_parser_identifier(parser, "the measure's name");
    return measure;
}

static MatchItem parse_definition(Parser *parser)
{
    MatchItem definition = {.name = iso_parser_identifier(parser, "a pattern variable")};

    iso_parser_expect(parser, "AS");
    definition.value = iso_parser_expression(parser);
    return definition;
}

static MatchItems parse_items(Parser *parser, MatchItem (*parse)(Parser *))
{
    MatchItems items = {0};

    do {
        MatchItem item = parse(parser);

        for (size_t i = 0; i < items.count; i++)
            if (strcmp(items.items[i].name->text, item.name->text) == 0)
                iso_token_fail(item.name, "%s is defined twice", item.name->text);
        ISO_APPEND(items, item);
    } while (iso_parser_accept(parser, ","));
    return items;
}

static void parse_skip(Parser *parser, MatchSpec *spec)
{
    iso_parser_expect(parser, "MATCH SKIP");
    if (iso_parser_accept(parser, "PAST LAST ROW")) {
        spec->skip = SKIP_PAST_LAST_ROW;
    } else if (!iso_parser_accept(parser, "TO NEXT ROW")) {
        spec->skip = iso_parser_accept(parser, "TO FIRST") ? SKIP_TO_FIRST : SKIP_TO_LAST;
        if (spec->skip == SKIP_TO_LAST && !iso_parser_accept(parser, "TO LAST") &&
            !iso_parser_accept(parser, "TO"))
            iso_parser_fail(parser, "PAST LAST ROW, TO NEXT ROW, TO FIRST or TO LAST");
        spec->skip_to = iso_parser_identifier(parser, "a pattern variable");
    }
}

static int64_t parse_bound(Parser *parser, int64_t otherwise)
{
    const Token *token = parser->token;

    if (token->kind != TOKEN_NUMBER)
        return otherwise;

    const Syntax *number = iso_parser_number(parser, false);
    if (number->type.kind != TYPE_INT)
        iso_token_fail(token, "a quantifier's bound must be an INT, not %s", token->text);
    return number->value.cell.integer;
}

static void parse_bounds(Parser *parser, MatchVariable *variable)
{
    const Token *token = parser->token;

    variable->least = parse_bound(parser, 0);
    variable->most = iso_parser_accept(parser, ",") ? parse_bound(parser, MATCH_UNBOUNDED) : variable->least;
    iso_parser_expect(parser, "}");
    if (variable->most == 0 || variable->most < variable->least)
        iso_token_fail(token, "a quantifier's upper bound must be at least 1, and at least its lower bound");
}

static bool sees_quantifier(const Token *token)
{
    return iso_parser_sees(token, "*") || iso_parser_sees(token, "+") || iso_parser_sees(token, "?") ||
           (iso_parser_sees(token, "{") && !iso_parser_sees(token, "{ -"));
}

/* It applies to the last variable so far. */
static void parse_quantifier(Parser *parser, MatchSpec *spec)
{
    MatchVariable *variable = &spec->pattern.items[spec->pattern.count - 1];
    const Token *token = parser->token++;

    variable->least = iso_parser_sees(token, "+");
    variable->most = iso_parser_sees(token, "?") ? 1 : MATCH_UNBOUNDED;
    if (iso_parser_sees(token, "{"))
        parse_bounds(parser, variable);

    bool reluctant = iso_parser_accept(parser, "?"), optional = variable->least == 0 && variable->most == 1;
    variable->greedy = !reluctant && !optional && variable->least < variable->most;
    if (optional && reluctant)
        iso_token_fail(token, "the reluctant optional quantifier ?? is not supported");
    if ((optional || (variable->least == 0 && variable->most == MATCH_UNBOUNDED)) &&
        spec->pattern.count > 1 && variable[-1].greedy)
        iso_token_fail(token,
                       "an optional variable after a greedy quantifier is not supported: %s follows %s",
                       variable->name, variable[-1].name);
}

static void parse_variable(Parser *parser, MatchSpec *spec)
{
    const Token *name = iso_parser_identifier(parser, "a pattern variable");

    if (iso_match_find_variable(spec, name->text) >= 0)
        iso_token_fail(name, "a variable that stands twice in a PATTERN is not supported: %s", name->text);
    if (spec->pattern.count == MATCH_MAX_VARIABLES)
        iso_token_fail(name, "a PATTERN has more than %d variables", MATCH_MAX_VARIABLES);
    ISO_APPEND(spec->pattern, (MatchVariable){name->text, .least = 1, .most = 1});
}

/* With its parentheses. Returns whether it is one variable without a quantifier. */
static bool parse_sequence(Parser *parser, MatchSpec *spec)
{
    size_t first = spec->pattern.count;
    bool plain;

    iso_parser_enter(parser);
    iso_parser_expect(parser, "(");
    do {
        refuse(parser, "|", "alternation (|) in a PATTERN");
        refuse(parser, "PERMUTE (", "PERMUTE");
        refuse(parser, "{ -", "exclusion ({- -}) in a PATTERN");
        refuse(parser, "^", "the anchor ^ in a PATTERN");
        plain = true;
        if (iso_parser_sees(parser->token, "("))
            plain = parse_sequence(parser, spec);
        else
            parse_variable(parser, spec);
        if (!sees_quantifier(parser->token))
            continue;
        if (!plain)
            iso_token_fail(parser->token, "a quantifier on a group in a PATTERN is not supported");
        parse_quantifier(parser, spec);
        plain = false;
    } while (!iso_parser_accept(parser, ")"));
    iso_parser_leave(parser);
    return plain && spec->pattern.count == first + 1;
}

static void parse_pattern(Parser *parser, MatchSpec *spec)
{
    const Token *token = parser->token;
    bool may_be_empty = true;

    iso_parser_expect(parser, "PATTERN");
    parse_sequence(parser, spec);
    for (size_t v = 0; v < spec->pattern.count; v++)
        may_be_empty &= spec->pattern.items[v].least == 0;
    if (may_be_empty)
        iso_token_fail(token, "a PATTERN that matches no rows at all is not supported");
    if (spec->pattern.items[spec->pattern.count - 1].greedy)
        iso_token_fail(token,
                       "a greedy quantifier at the end of a PATTERN is not supported; make it reluctant "
                       "with ?, or add a variable for the row after it");
}

const MatchSpec *iso_match_parse(Parser *parser)
{
    MatchSpec *spec = ISO_NEW(MatchSpec);

    spec->token = parser->token++;
    iso_parser_expect(parser, "(");
    if (iso_parser_accept(parser, "PARTITION BY"))
        spec->partition = iso_parser_expressions(parser);
    iso_parser_expect(parser, "ORDER BY");
    spec->order = iso_parser_order(parser);
    iso_parser_expect(parser, "MEASURES");
    spec->measures = parse_items(parser, parse_measure);
    refuse(parser, "ALL ROWS", "ALL ROWS PER MATCH");
    iso_parser_accept(parser, "ONE ROW PER MATCH");
    if (iso_parser_accept(parser, "AFTER"))
        parse_skip(parser, spec);
    parse_pattern(parser, spec);
    if (iso_parser_accept(parser, "WITHIN"))
        spec->within = iso_parser_operand(parser);
    refuse(parser, "SUBSET", "SUBSET");
    iso_parser_expect(parser, "DEFINE");
    spec->definitions = parse_items(parser, parse_definition);
    iso_parser_expect(parser, ")");
    return spec;
}
