/* Asks a table's constraints and indexes about the values that a bound query has, and its plan had not. */
#pragma once

#include "query.h"

/* Whether the table's constraints rule out every row that passes the filters of its side. */
bool ecef_table_is_excluded(Oid relation, const EcefQuery *query, int side);

/* Whether some B-tree has at most `*budget` entries that pass those filters. It then takes them from that. */
bool ecef_table_has_few_matches(Oid relation, const EcefQuery *query, int side, Snapshot snapshot,
                                double *budget);
