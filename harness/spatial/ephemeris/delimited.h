/* Positions as CSV: a time, an object and three coordinates in each row. */
#pragma once

#include "harness/spatial/data/columns.h"
#include "harness/spatial/ephemeris/readings.h"

/* `object` names the one object of a file that has no ids. */
bool assay_delimited_read(const char *text, const ColumnNames *given, const char *object, Readings *readings,
                          Error *error);
