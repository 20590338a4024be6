/* Writes a plan as a Flink SQL script. */
#include <string.h>

#include "lower/plan.h"

char *iso_plan_export_flink(const IsoPlan *plan, IsoError *error)
{
    *error = (IsoError){ISO_ERROR_PLAN, "this plan cannot be exported"};
    return plan->logical->script ? strdup(plan->logical->script) : NULL;
}
