/* Turns a table's CSV files into JSON Lines, which are then checked like any others. */
#pragma once

#include "harness/core/error.h"
#include "harness/nexmark/events/table.h"

/* Each row stays on its line. The table's `files` become the copies in `dir`, and then the originals. */
bool assay_csv_convert(SourceTable *table, const char *dir, Error *error);
