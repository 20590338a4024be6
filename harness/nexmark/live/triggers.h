/* Traces a live result back to its trigger: the event whose arrival made the result possible. */
#pragma once

#include "harness/compare/record.h"
#include "harness/nexmark/input.h"
#include "harness/nexmark/kafka/producer.h"

typedef struct Triggers Triggers;

/* Checks what a "@trigger" line said; its first word is under "kind". */
bool assay_trigger_check(json_object *trigger, json_object *params, Error *error);

bool assay_trigger_needs_probes(const Query *query);

/* Plays the input once to index it, and fills in its census. NULL on error. */
Triggers *assay_triggers_index(const Query *query, Input *input, Error *error);
void assay_triggers_free(Triggers *triggers); /* accepts NULL */

/* When the result's trigger was due, on the monotonic clock. NaN if it has none, or more than one. */
double assay_triggers_due(const Triggers *triggers, const Record *result, const Pace *pace);
