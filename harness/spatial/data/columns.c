/* Parses the value of --columns. */
#include "harness/spatial/data/columns.h"

#include "harness/core/memory.h"

#include <stdlib.h>
#include <string.h>

#define SYNTAX "expected ROLE=NAME,..., such as time=ts,object_id=satellite"

const char *assay_role_name(Role role)
{
    static const char *const names[ROLES] = {"time", "object_id", "orbit", "geom", "x", "y", "z"};
    return names[role];
}

static char *take_until(const char **at, const char *stops)
{
    const char *start = *at + strspn(*at, " "), *end = start + strcspn(start, stops);
    *at = end;
    while (end > start && end[-1] == ' ')
        end--;
    return assay_format("%.*s", (int)(end - start), start);
}

/* NULL if its quote is not closed. */
static char *take_name(const char **at)
{
    *at += strspn(*at, " ");
    if (**at != '"')
        return take_until(at, ",");
    OWNED_BUFFER name = {0};
    for (++*at; **at; ++*at) {
        if (**at == '"' && *++*at != '"') {
            *at += strspn(*at, " ");
            return assay_buffer_take(&name);
        }
        assay_buffer_append(&name, *at, 1);
    }
    return NULL;
}

static Role role_named(const char *name)
{
    Role role = 0;
    while (role < ROLES && strcasecmp(name, assay_role_name(role)) != 0)
        role++;
    return strcasecmp(name, "id") == 0 ? ROLE_OBJECT : role;
}

bool assay_columns_parse(ColumnNames *columns, const char *text, Error *error)
{
    do {
        OWNED char *word = take_until(&text, "=,");
        Role role = role_named(word);
        if (*text++ != '=')
            return assay_fail(error, "--columns: " SYNTAX);
        if (role == ROLES)
            return assay_fail(error, "--columns: \"%s\" is none of time, object_id, orbit, geom, x, y and z",
                              word);
        if (columns->names[role])
            return assay_fail(error, "--columns has %s twice", assay_role_name(role));
        columns->names[role] = take_name(&text);
        if (!columns->names[role] || !*columns->names[role] || (*text && *text != ','))
            return assay_fail(error, "--columns: " SYNTAX);
    } while (*text++);
    return true;
}

void assay_columns_free(ColumnNames *columns)
{
    for (Role role = 0; role < ROLES; role++)
        free(columns->names[role]);
    *columns = (ColumnNames){0};
}
