/* Tells a placeholder from text that only looks like one. */
#include "harness/spatial/query/placeholder.h"

#include "harness/core/sql_tokens.h"

#include <string.h>

#define KEPT_SCHEMA "assay."
#define KEPT_TABLE "positions"

static bool match_parameter(const char *sql, const char *at, Placeholder *found)
{
    bool in_array_slice = at > sql && (assay_sql_is_word_byte(at[-1]) || at[-1] == ')' || at[-1] == ']');
    if (*at != ':' || in_array_slice)
        return false;
    bool quoted = at[1] == '\'';
    const char *name = at + 1 + quoted;
    size_t length = assay_sql_name_length(name);
    if (length == 0 || (quoted && name[length] != '\''))
        return false;
    *found = (Placeholder){quoted ? PLACEHOLDER_LITERAL : PLACEHOLDER_NUMBER, at, name + length + quoted,
                           name, length};
    return true;
}

static bool match_schema(const char *at, Placeholder *found)
{
    size_t length = strlen(KEPT_SCHEMA KEPT_TABLE);
    if (strncasecmp(at, KEPT_SCHEMA KEPT_TABLE, length) != 0 || assay_sql_is_word_byte(at[length]))
        return false;
    *found = (Placeholder){PLACEHOLDER_SCHEMA, at, at + strlen(KEPT_SCHEMA), at, 0};
    return true;
}

bool assay_placeholder_next(const char *sql, const char *from, Placeholder *found)
{
    for (Token token = assay_sql_token(from); token.length; token = assay_sql_token_after(token))
        if (match_parameter(sql, token.start, found) || match_schema(token.start, found))
            return true;
    return false;
}
