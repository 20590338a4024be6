/* Finds a function by its name, or says what may have been meant. */
#include "expr/function_table.h"

#include <string.h>

#include "common/suggest.h"
#include "expr/session.h"
#include "expr/user_function.h"

static const Function *const tables[] = {
    iso_time_arithmetic_functions, iso_epoch_functions,      iso_clock_functions,
    iso_random_functions,          iso_arithmetic_functions, iso_math_functions,
    iso_comparison_functions,      iso_logic_functions,      iso_text_functions,
    iso_letter_functions,          iso_pattern_functions,    iso_time_functions,
    iso_time_text_functions,       iso_nested_functions,     iso_piece_functions,
    iso_regex_functions,           iso_url_functions,        iso_encoding_functions,
    iso_printf_functions,          iso_json_query_functions, iso_json_build_functions,
    iso_array_functions,           iso_map_functions,        iso_type_functions,
};

const Function *iso_function_built_in(const char *name)
{
    for (size_t t = 0; t < ISO_LENGTH(tables); t++)
        for (const Function *function = tables[t]; function->name; function++)
            if (strcmp(function->name, name) == 0)
                return function;
    return NULL;
}

/* Flink's, of types and features that there are none of here. */
static const char *const lacking[] = {"PARSE_JSON", "TRY_PARSE_JSON", "OBJECT_OF",   "OBJECT_UPDATE",
                                      "PRINT",      "ML_PREDICT",     "ML_EVALUATE", "VECTOR_SEARCH"};

/* What other dialects call a function, and what Flink does. */
static const char *const foreign[][2] = {
    {"LENGTH", "CHAR_LENGTH"},
    {"LEN", "CHAR_LENGTH"},
    {"NVL", "COALESCE"},
    {"SPLIT_PART", "SPLIT_INDEX"},
    {"DATE_TRUNC", "FLOOR(t TO unit)"},
    {"SIZE", "CARDINALITY"},
    {"ARRAY_LENGTH", "CARDINALITY"},
    {"GET_JSON_OBJECT", "JSON_VALUE"},
    {"JSON_EXTRACT", "JSON_QUERY"},
    {"TO_JSON", "JSON_STRING"},
    {"REGEXP_LIKE", "REGEXP"},
    {"STRPOS", "INSTR"},
};

static const char *const aggregates[] = {"COUNT", "SUM", "MIN", "MAX", "AVG"};

static const char *nearest_name(const char *name)
{
    Suggestion suggestion = {.typed = name};

    for (size_t i = 0; i < ISO_LENGTH(foreign); i++)
        if (strcmp(foreign[i][0], name) == 0)
            return foreign[i][1];
    for (size_t t = 0; t < ISO_LENGTH(tables); t++)
        for (const Function *function = tables[t]; function->name; function++)
            common_suggest_offer(&suggestion, function->name);
    for (size_t i = 0; i < ISO_LENGTH(aggregates); i++)
        common_suggest_offer(&suggestion, aggregates[i]);
    return suggestion.best;
}

const Function *iso_function_find(const char *name)
{
    const Function *function = iso_function_built_in(name);
    const UserFunction *user = iso_user_function_find(name);

    if (function || user)
        return function ? function : &user->function;
    for (size_t i = 0; i < ISO_LENGTH(aggregates); i++)
        if (strcmp(aggregates[i], name) == 0)
            iso_raise(ISO_ERROR_PLAN, "%s belongs in %s, outside any other aggregate", name,
                      iso_session()->sql ? "SELECT or HAVING" : "the select of an <Aggregate>");
    for (size_t i = 0; i < ISO_LENGTH(lacking); i++)
        if (strcmp(lacking[i], name) == 0)
            iso_raise(ISO_ERROR_PLAN, "Flink's function %s is not supported", name);

    const char *nearest = nearest_name(name);
    iso_raise(ISO_ERROR_PLAN, "unknown function %s%s", name,
              nearest ? iso_format("; did you mean %s?", nearest) : "");
}
