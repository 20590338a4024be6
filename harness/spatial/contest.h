/* The systems of one trial while it runs: which are still in, and the answers that they are held to. */
#pragma once

#include "harness/spatial/trial.h"

typedef struct {
    Trial *trial;
    const TrialSpec *spec;
    PGconn *sessions[SYSTEMS]; /* NULL once a system is out */
    RowSet *answers[SYSTEMS];  /* the first of each on a snapshot */
    bool outdated[SYSTEMS];    /* that snapshot is not the current one */
    Error *error;
    bool aborted;
} Contest;

/* Ends the system's session, and drops its times. */
void assay_contest_withdraw(Contest *contest, System system, Status status, const char *reason);
void assay_contest_blame(Contest *contest, System system, bool timed_out, const Error *error);

/* Times one execution, if the system is still in, and checks its answer. */
void assay_contest_sample(Contest *contest, System system, bool cold);

/* On a table that others write, the samples between these two share a snapshot. None is held otherwise. */
void assay_contest_begin_comparison(Contest *contest);
void assay_contest_end_comparison(Contest *contest);

void assay_contest_judge(Contest *contest);
