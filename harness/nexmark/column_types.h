/* How a result's column is compared, by its type. */
#pragma once

#include "harness/nexmark/query.h"

/* An engine's planner has given the type, as Flink SQL spells it. The query's tables must have been read. */
void assay_column_declare(Query *query, const char *name, const char *type);
