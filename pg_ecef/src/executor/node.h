/* The plan nodes. Each has PostgreSQL's own plan as its first child, and starts that only to hand back to it.
 */
#pragma once

#include "postgres.h"

#include "nodes/extensible.h"

typedef enum EcefRole {
    ECEF_ROLE_WHOLE,  /* gives all the rows or groups. If its second child is a Gather, it may start that */
    ECEF_ROLE_HELPER, /* below that Gather: takes segments off its hands */
    ECEF_ROLE_PARTIAL /* a scan below one of PostgreSQL's Gathers; it has no child */
} EcefRole;

/* The items of custom_private. */
enum {
    ECEF_PRIVATE_QUERY,    /* packed */
    ECEF_PRIVATE_HARMLESS, /* the numbers of the Params whose subqueries cannot fail */
    ECEF_PRIVATE_ORDER,    /* for ecef_sorting_start, or NIL if the groups may come in any order */
    ECEF_PRIVATE_PLANS,    /* for each source that is a plan, the route to it and its columns' numbers */
    ECEF_PRIVATE_FLAGS     /* integers: the EcefRole, and whether PostgreSQL's plan reads through an index */
};

extern const CustomScanMethods ecef_scan_methods, ecef_join_methods, ecef_aggregate_methods,
    ecef_helper_methods;

/* A route is a list of positions among these. */
List *ecef_plan_children(const Plan *plan);
