/* Traces a live result back to its trigger: the event whose arrival made the result possible. */
#pragma once

#include "harness/compare/record.h"
#include "harness/nexmark/kafka/producer.h"
#include "harness/nexmark/query.h"

typedef struct Triggers Triggers;

/* Plays the input once to index it, and counts its events. NULL on error. */
Triggers *assay_triggers_index(const Query *query, Error *error);
void assay_triggers_free(Triggers *triggers); /* accepts NULL */

/* When the result's trigger was due, on the monotonic clock. NaN if it has none, or more than one. */
double assay_triggers_due(const Triggers *triggers, const Record *result, const Pace *pace);
