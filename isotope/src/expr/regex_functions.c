/* The functions that take a regular expression. A malformed one, from a row, matches nothing or gives null.
 */
#include "expr/draft.h"
#include "expr/regex.h"
#include "value/map.h"

static Search start_search(const Call *call, const Cell *args)
{
    return (Search){call, iso_regex_of(call, args, 1), .text = args[0].text};
}

/* In Flink, an empty pattern matches nothing here. */
static bool matches(const Call *call, const Cell *args, Cell *result)
{
    Search search = start_search(call, args);

    result->integer = args[1].text.length && search.regex && iso_search_next(&search);
    return true;
}

static bool extract(const Call *call, const Cell *args, Cell *result)
{
    Search search = start_search(call, args);
    Value group = search.regex && iso_search_next(&search)
                      ? iso_search_group(&search, call->expr->arg_count > 2 ? args[2].integer : 0)
                      : NULL_VALUE;

    *result = group.cell;
    return !group.null;
}

static bool extract_all(const Call *call, const Cell *args, Cell *result)
{
    Search search = start_search(call, args);
    int64_t group = call->expr->arg_count > 2 ? args[2].integer : 1;
    Draft found = {.arena = call->arena};

    if (!search.regex || group < 0 || group > iso_regex_groups(search.regex))
        return false;
    while (iso_search_next(&search))
        iso_draft_add(&found, iso_search_group(&search, group));
    return iso_call_return_items(call, &found, result);
}

static bool count_matches(const Call *call, const Cell *args, Cell *result)
{
    Search search = start_search(call, args);

    while (search.regex && iso_search_next(&search))
        result->integer++;
    return search.regex;
}

static bool locate_match(const Call *call, const Cell *args, Cell *result)
{
    Search search = start_search(call, args);

    if (search.regex && iso_search_next(&search))
        result->integer = text_count_units(text_between(search.text, 0, search.start)) + 1;
    return search.regex;
}

/* The text before, between and after the matches. */
static Draft cut_at_matches(Search search)
{
    Draft pieces = {.arena = search.call->arena};
    size_t from = 0;

    for (; iso_search_next(&search); from = search.end)
        iso_draft_add_text(&pieces, text_between(search.text, from, search.start));
    iso_draft_add_text(&pieces, text_between(search.text, from, search.text.length));
    return pieces;
}

/* The replacement is plain text, as in Flink. */
static bool replace(const Call *call, const Cell *args, Cell *result)
{
    Search search = start_search(call, args);

    if (!search.regex)
        return false;

    Draft pieces = cut_at_matches(search);
    return iso_call_return_joined(call, &pieces, args[2].text, result);
}

/* To Java's split(), an empty match at the start does not count. */
static Search start_split(const Call *call, Regex *regex, Text text)
{
    Search search = {call, regex, .text = text};

    search.from = iso_search_next(&search) && search.end == 0 ? search.from : 0;
    return search;
}

static bool text_to_map(const Call *call, const Cell *args, Cell *result)
{
    Regex *between = iso_regex_of(call, args, 1), *within = iso_regex_of(call, args, 2);
    Draft items = {.arena = call->arena};

    if (!between || !within)
        return iso_call_fail(call, call->row, "a delimiter of STR_TO_MAP is no regular expression");

    Draft pairs = cut_at_matches(start_split(call, between, args[0].text));
    size_t count = iso_draft_count(&pairs);
    while (count && !iso_draft_items(&pairs)[count - 1].cell.text.length)
        count--;
    for (size_t i = 0; i < count; i++) {
        Text pair = iso_draft_items(&pairs)[i].cell.text;
        Search search = start_split(call, within, pair);
        bool found = iso_search_next(&search);

        iso_draft_add_text(&items, found ? text_between(pair, 0, search.start) : pair);
        iso_draft_add(&items,
                      found ? (Value){.cell.text = text_between(pair, search.end, pair.length)} : NULL_VALUE);
    }
    return iso_call_return_text(
        call, iso_map_pack_java_strings(call->expr->type, iso_draft_items(&items), 2 * count, call->arena),
        result);
}

static Expr *bind_regex(Expr *call)
{
    iso_regex_check(call, 1);
    return call;
}

static Expr *bind_extract_all(Expr *call)
{
    call->type = iso_type_array(TYPE_OF(STRING));
    return bind_regex(call);
}

static Expr *bind_text_to_map(Expr *call)
{
    if (call->arg_count == 1)
        return iso_expr_call(call->name,
                             (Expr *[]){call->args[0],
                                        iso_expr_constant(TYPE_OF(STRING), (Value){.cell.text = {",", 1}}),
                                        iso_expr_constant(TYPE_OF(STRING), (Value){.cell.text = {"=", 1}})},
                             3);
    if (call->arg_count == 2)
        iso_raise(ISO_ERROR_PLAN, "STR_TO_MAP takes both delimiters or neither");
    call->type = iso_type_map(TYPE_OF(STRING), TYPE_OF(STRING));
    iso_regex_check(call, 2);
    return bind_regex(call);
}

const Function iso_regex_functions[] = {
    {"REGEXP", "ss", TYPE_BOOLEAN, .scalar = matches, .bind = bind_regex},
    {"REGEXP_EXTRACT", "ss|i", TYPE_STRING, .scalar = extract, .bind = bind_regex},
    {"REGEXP_SUBSTR", "ss", TYPE_STRING, .scalar = extract, .bind = bind_regex},
    {"REGEXP_EXTRACT_ALL", "ss|i", .scalar = extract_all, .bind = bind_extract_all},
    {"REGEXP_COUNT", "ss", TYPE_INT, .scalar = count_matches, .bind = bind_regex},
    {"REGEXP_INSTR", "ss", TYPE_INT, .scalar = locate_match, .bind = bind_regex},
    {"REGEXP_REPLACE", "sss", TYPE_STRING, .scalar = replace, .bind = bind_regex},
    {"STR_TO_MAP", "s|ss", .scalar = text_to_map, .bind = bind_text_to_map},
    {0},
};
