/* The findings of `assay doctor`. */
#include "harness/core/checkup.h"

static void add_row(Checkup *checkup, const char *what, const char *state, const char *detail)
{
    assay_table_cell(&checkup->table, "%s", what);
    assay_table_cell(&checkup->table, "%s", state);
    assay_table_cell(&checkup->table, "%s", detail);
}

void assay_checkup_found(Checkup *checkup, const char *what, const char *detail)
{
    add_row(checkup, what, "ok", detail);
}

void assay_checkup_missing(Checkup *checkup, const char *what, bool required, const char *fix)
{
    add_row(checkup, what, required ? "MISSING" : "optional", fix);
    checkup->missing += required;
}
