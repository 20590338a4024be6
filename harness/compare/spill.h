/* Rows on disk, in parts that each fit in memory. Rows that are equal outside some columns share a part. */
#pragma once

#include "harness/compare/rows.h"

#define SPILL_PARTS 1024

typedef struct Spill Spill;

/* Its file has no name, so nothing is left of it however the run ends. NULL on error. */
Spill *assay_spill_open(const char *dir, Error *error);
void assay_spill_close(Spill *spill); /* accepts NULL */

/* Adds rows. Numbers in the `free_columns`, which are sorted, do not decide a row's part. */
bool assay_spill_write(Spill *spill, const RowSet *rows, const Strings *free_columns, Error *error);

/* Adds one part to `rows`, where its retractions fold. */
bool assay_spill_read(const Spill *spill, size_t part, RowSet *rows, Error *error);
