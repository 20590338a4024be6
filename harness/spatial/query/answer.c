/* Turns libpq's text results into cells, by the type of each column. */
#include "harness/spatial/query/answer.h"

#include <ctype.h>
#include <string.h>

/* The built-in types' OIDs never change. */
enum {
    OID_BOOL = 16,
    OID_INT8 = 20,
    OID_INT2 = 21,
    OID_INT4 = 23,
    OID_FLOAT4 = 700,
    OID_FLOAT8 = 701,
    OID_NUMERIC = 1700,
};

static CellKind kind_of(Oid type, const char *text)
{
    switch (type) {
    case OID_BOOL:
        return CELL_LITERAL;
    case OID_INT2:
    case OID_INT4:
    case OID_INT8:
    case OID_NUMERIC: /* which also has NaN and infinities */
        return isdigit((unsigned char)text[*text == '-']) ? CELL_EXACT : CELL_FLOAT;
    case OID_FLOAT4:
    case OID_FLOAT8:
        return CELL_FLOAT;
    default:
        return CELL_TEXT;
    }
}

static Strings distinct_names(const PGresult *result)
{
    Strings names = {0};
    for (int column = 0; column < PQnfields(result); column++) {
        const char *name = PQfname(result, column);
        int uses = 1;
        for (int earlier = 0; earlier < column; earlier++)
            uses += strcmp(PQfname(result, earlier), name) == 0;
        if (uses == 1)
            assay_strings_add(&names, "%s", name);
        else
            assay_strings_add(&names, "%s#%d", name, uses);
    }
    return names;
}

static void add_cell(RowSet *rows, const char *column, Oid type, const char *text)
{
    if (type == OID_BOOL)
        text = *text == 't' ? "true" : "false";
    assay_rows_cell(rows, column, kind_of(type, text), text, strlen(text));
}

bool assay_answer_read(Answer *answer, const PGresult *result, Strings *names, Error *error)
{
    if (names->count == 0)
        *names = distinct_names(result);
    for (int row = 0; row < PQntuples(result); row++) {
        RowSet *rows = assay_answer_rows(answer);
        for (int column = 0; column < (int)names->count; column++) {
            if (PQgetisnull(result, row, column))
                assay_rows_null(rows, names->items[column]);
            else
                add_cell(rows, names->items[column], PQftype(result, column),
                         PQgetvalue(result, row, column));
        }
        if (!assay_answer_end_row(answer, error))
            return false;
    }
    return true;
}
