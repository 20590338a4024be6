/* The units of a user's table, which are settled and checked as those of a CSV file are. */
#pragma once

#include "harness/spatial/data/mapping.h"

typedef struct {
    const char *definition; /* of `positions`, with the table's own numbers */
    Units hint;             /* from --units */
    double first_radius;    /* of its first point */
    bool needs_satellites;  /* otherwise a table of other points, in metres, only gets a warning */
} UnitsRequest;

/* Reads the range of the table's points, and sets the mapping's `units` and `only_points`. */
bool assay_table_units_settle(Mapping *mapping, PGconn *db, const UnitsRequest *request, Error *error);
