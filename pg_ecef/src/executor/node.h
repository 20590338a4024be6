/* The plan node. Its custom_private is a packed EcefQuery, and its one child is PostgreSQL's own plan. */
#pragma once

#include "postgres.h"

#include "commands/explain.h"
#include "nodes/extensible.h"

#include "executor/run.h"

#define ECEF_NODE_NAME "EcefAggregate"

extern const CustomScanMethods ecef_plan_methods;

void ecef_explain_query(const EcefQuery *query, ExplainState *explain);
void ecef_explain_statistics(const EcefStatistics *statistics, bool joined, ExplainState *explain);
