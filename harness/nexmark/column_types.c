/*
 * Engines add floats in different orders. What that costs is relative to the terms and not to the result,
 * which may have cancelled to near zero. So a column's error may also be that of adding up the inputs that it
 * comes from.
 */
#include "harness/nexmark/column_types.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Over what rounding makes on average. */
#define MARGIN 8
#define LEAST_FLOAT_TOLERANCE 1e-5

/* Adds the words of each select item that `sql` calls by one of the `names`. True if it finds new ones. */
static bool trace(const char *sql, Strings *names)
{
    size_t known = names->count, depth = 0, capacity = 0;
    OWNED const char **starts = assay_grow(NULL, &capacity, 1, sizeof *starts);
    starts[0] = sql;
    for (Token token = assay_sql_token(sql); token.length; token = assay_sql_token_after(token)) {
        depth += (*token.start == '(') - (*token.start == ')' && depth > 0);
        starts = assay_grow(starts, &capacity, depth + 1, sizeof *starts);
        if (strchr("(,", *token.start) || assay_sql_is_keyword(token, "SELECT"))
            starts[depth] = token.start + token.length;
        OWNED char *alias =
            assay_sql_is_keyword(token, "AS") ? assay_sql_unquote(assay_sql_token_after(token)) : NULL;
        for (Token word = assay_sql_token(starts[depth]);
             alias && word.start < token.start && assay_strings_has(names, alias);
             word = assay_sql_token_after(word)) {
            OWNED char *name =
                assay_sql_is_keyword(word, "SUM") ? assay_copy("SUM") : assay_sql_unquote(word);
            if (!assay_strings_has(names, name))
                assay_strings_add(names, "%s", name);
        }
    }
    return names->count > known;
}

/* A column with no alias may come from anything that the query names. */
static Strings sources_of(const Query *query, const char *column)
{
    Strings names = {0};
    assay_strings_add(&names, "%s", column);
    for (Token word = assay_sql_token(query->script.query); strchr(column, '$') && word.length;
         word = assay_sql_token_after(word)) {
        OWNED char *name = assay_sql_is_keyword(word, "SUM") ? assay_copy("SUM") : assay_sql_unquote(word);
        assay_strings_add(&names, "%s", name);
    }
    for (bool grew = true; grew;) {
        grew = trace(query->script.query, &names);
        for (size_t i = 0; i < query->script.count; i++)
            grew |= query->script.items[i].kind == SQL_VIEW && trace(query->script.items[i].text, &names);
    }
    return names;
}

void assay_column_declare(Query *query, const char *name, const char *type)
{
    CompareRules *rules = &query->base.rules;
    bool is_single = strstr(type, "FLOAT"), is_float = is_single || strstr(type, "DOUBLE");
    rules->typed = true;
    /* An engine's digest may go by where a nested or a binary value lies in its memory. */
    query->needs_rows |= is_float || strchr(type, '<') || strstr(type, "BYTES") || strstr(type, "BINARY");
    if (!is_float || assay_rules_for(rules, name).column)
        return;
    OWNED_STRINGS sources = sources_of(query, name);
    double largest = 0, terms = (double)assay_query_events(query),
           epsilon = MARGIN * (is_single ? FLT_EPSILON : DBL_EPSILON);
    FOR_EACH_TABLE (query)
        for (const Column *column = table->columns; column < table->columns + table->count; column++)
            if (column->kind == COLUMN_FLOAT && assay_strings_has(&sources, column->name))
                largest = fmax(largest, column->largest);
    double tolerance = is_single ? fmin(fmax(LEAST_FLOAT_TOLERANCE, sqrt(terms) * epsilon), 0.01) : 0;
    double error = (assay_strings_has(&sources, "SUM") ? terms : sqrt(terms)) * epsilon * largest;
    ColumnRule rule = {KEEP_FORMAT("%s", name),
                       rules->tolerance > 0 ? error / fmax(tolerance, rules->tolerance) : 0, tolerance};
    assay_rules_add(rules, rule);
    assay_json_set_number(assay_json_child(query->base.fields, "scales"), name, rule.scale);
}
