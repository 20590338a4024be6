/* Stands for the floats of an answer, which may differ within a tolerance and so cannot be digested. */
#pragma once

#include "harness/compare/answer.h"
#include "harness/core/json.h"

/* A new object with a member for each column of floats. `exact` gets the sum of all else, as assay_rows_sum.
 */
json_object *assay_float_sums(Answer *answer, const CompareRules *rules, Fingerprint *exact);

/* A column whose sum has moved further than floats that match could move it; NULL if there is none. */
const char *assay_float_sums_moved(json_object *before, json_object *now, const CompareRules *rules);
