/* Runs one entry, and takes it out when it goes wrong. Nothing here acts on an entry that is out. */
#pragma once

#include "harness/runner/suite.h"

bool assay_entry_stands(const Entry *entry);

/*
 * A full disk or a lost server stops the run. ERROR_DECLINED skips the entry, and ERROR_BAD_QUERY its whole
 * trial. Any other error fails it. Gives false.
 */
bool assay_entry_blame(Entry *entry, const Error *fault);

/* For an error of the harness's own. The first one counts. Gives false. */
bool assay_run_stop(Run *run, const Error *error);

/* Shows what the entry is doing in the status line. */
void assay_entry_announce(const Entry *entry, const char *activity);

Sample assay_sample_none(void);
/* The caller frees the sample's answer. */
bool assay_entry_sample(Entry *entry, SampleKind kind, const char *activity, Sample *sample);

/* NULL if the answers match, or the run has stopped. Otherwise how they differ, for the caller to free. */
char *assay_trial_compare(Trial *trial, Answer *expected, const char *expected_name, Answer *actual,
                          const char *actual_name);

/* Whether every execution must give the verified answer. */
bool assay_entry_repeats(const Entry *entry);

/* Fails the entry unless a later sample has given the verified answer, and frees the sample's. */
bool assay_entry_confirm(Entry *entry, Sample *sample);
