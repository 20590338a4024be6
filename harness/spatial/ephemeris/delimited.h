/* Positions as CSV: a time, an object and three coordinates in each row. */
#pragma once

#include "harness/spatial/ephemeris/readings.h"

/* Moves `*whole` to NULL. */
bool assay_delimited_read(char **whole, Readings *readings, Error *error);
