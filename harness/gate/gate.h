/* The regression gate, for every suite: --create-baseline and --check-regression. */
#pragma once

#include "harness/compare/answer.h"
#include "harness/core/command.h"
#include "harness/core/results.h"
#include "harness/gate/identity.h"

/* The suite fills the fields down to `exempt`. With neither flag, nothing here has any effect on a run. */
typedef struct {
    const SuiteSettings *settings;
    Results *results;
    const TextList *queries; /* those that were named; empty for all */
    bool skips_latency;      /* at the user's wish */
    const char *exempt;      /* a system whose speed is not ours to guard, or NULL */

    json_object *baseline; /* NULL if there is none yet */
} Gate;

/* Refuses, before anything is measured, a baseline that could not be read or written afterwards. */
bool assay_gate_open(Gate *gate, Error *error);
void assay_gate_close(Gate *gate);

/*
 * After the last result: writes the baseline, or prints the verdicts and adds them to the results. Gives the
 * run's exit status.
 */
ExitStatus assay_gate_conclude(Gate *gate, Error *error);

/* Whether the gate is on, and the result has a speed that it guards. */
bool assay_gate_guards(const Gate *gate, const Result *result);

/* The baseline's entry that is like this result, whose fields must already describe its workload. */
Measured assay_gate_counterpart(const Gate *gate, const Result *result, Likeness likeness);

/* The entry whose times this result must meet; NULL if there is none, or this is no check. */
json_object *assay_gate_target(const Gate *gate, const Result *result);

/* The greatest figure that passes. */
double assay_gate_limit(const Gate *gate, double baseline);

/* Whether the samples are near enough to that limit, or past it, to be worth more of them. */
bool assay_gate_suspects(const Gate *gate, const Samples *samples, double baseline);

/*
 * Stores the digest of an exact answer. The result fails a check if the baseline has another answer, and is
 * verified by one that the baseline has as verified.
 */
void assay_gate_vouch(const Gate *gate, Result *result, const Answer *answer);

/* The same for an answer with floats, which must match by the rules. Does nothing with NULL. */
void assay_gate_vouch_rows(const Gate *gate, Result *result, const RowSet *answer, const CompareRules *rules);

/* Whether this is a check, and the baseline has this answer as verified. */
bool assay_gate_confirms(const Gate *gate, const Result *result, const Answer *answer);

/* The same for any two results that are equal by value, whatever computed them. The caller frees it. */
char *assay_answer_digest(Fingerprint sum);
