/* Holds answers to the baseline, by their digests. */
#pragma once

#include "harness/gate/gate.h"

/*
 * Stores the digest of an answer. The result fails a check if the baseline has another answer, and is
 * verified by one that the baseline has as verified.
 */
void assay_gate_vouch(const Gate *gate, Result *result, Answer *answer, const CompareRules *rules);

/* Whether this is a check, and the baseline has this exact answer as verified. */
bool assay_gate_confirms(const Gate *gate, const Result *result, const Answer *answer);

/* The same for any two results that are equal by value, whatever computed them. The caller frees it. */
char *assay_answer_digest(Fingerprint sum);
