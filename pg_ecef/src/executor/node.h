/* The plan node. Its one child is PostgreSQL's own plan. */
#pragma once

#include "postgres.h"

#include "commands/explain.h"
#include "nodes/extensible.h"

#include "executor/run.h"

/* The items of its custom_private. */
enum {
    ECEF_PRIVATE_QUERY,    /* packed */
    ECEF_PRIVATE_HARMLESS, /* the numbers of the Params whose subqueries cannot fail */
    ECEF_PRIVATE_ORDER     /* for ecef_sorting_start, or NIL if the groups may come in any order */
};

/* One node under two names: EcefScan runs a query that selects. */
extern const CustomScanMethods ecef_aggregate_methods, ecef_scan_methods;

void ecef_explain_query(const EcefQuery *query, ExplainState *explain);
void ecef_explain_statistics(const EcefStatistics *statistics, bool joined, ExplainState *explain);
