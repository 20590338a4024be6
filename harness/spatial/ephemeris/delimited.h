/* Positions as CSV: a time, an object and three coordinates in each row. */
#pragma once

#include "harness/spatial/data/columns.h"
#include "harness/spatial/ephemeris/readings.h"

bool assay_delimited_read(const char *text, const ColumnNames *given, Readings *readings, Error *error);
