/* Reads integers and times in their several spellings. */
#pragma once

#include "harness/compare/rows.h"

/* Each clears *plain unless the cell is spelled as the generator would spell it, which all engines read. */

/* 12, 12.0, 1.2e1, or any of them in quotes. */
bool assay_value_integer(const Cell *cell, int64_t *value, bool *plain);

/* A timestamp, which may have a T and a Z or an offset; or epoch milliseconds. The year is from 1 to 9999. */
bool assay_value_time(const Cell *cell, int64_t *time_ms, bool *plain);
