/* The findings of `assay doctor`, to which each suite adds its own. */
#pragma once

#include "harness/core/table.h"

typedef struct {
    const char *dsn; /* --dsn, or NULL */
    Table table;
    int missing;
} Checkup;

void assay_checkup_found(Checkup *checkup, const char *what, const char *detail);

/* `fix` is the command that fixes it. A missing thing that is `required` makes the exit status 2. */
void assay_checkup_missing(Checkup *checkup, const char *what, bool required, const char *fix);
