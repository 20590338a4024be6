/* The plan node. Its custom_private is a packed EcefQuery, and its one child is PostgreSQL's own plan. */
#pragma once

#include "postgres.h"

#include "commands/explain.h"
#include "nodes/extensible.h"

#include "executor/run.h"

/* One node under two names: EcefScan runs a query that selects. */
extern const CustomScanMethods ecef_aggregate_methods, ecef_scan_methods;

void ecef_explain_query(const EcefQuery *query, ExplainState *explain);
void ecef_explain_statistics(const EcefStatistics *statistics, bool joined, ExplainState *explain);
