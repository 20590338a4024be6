/* The threads of one run under load, and how they learn that it is over. */
#pragma once

#include "harness/core/error.h"

#include <libpq-fe.h>
#include <pthread.h>
#include <stdatomic.h>

/* Starts zeroed. */
typedef struct {
    double start_ms, end_ms; /* of the part that is timed */
    atomic_bool stopping;
    atomic_bool has_failed;
    Error failure; /* the first; read it once all have stopped */
} Crew;

/* A thread with a session of its own. Starts zeroed. */
typedef struct {
    Crew *crew;
    PGconn *db;
    pthread_t thread;
    bool started;
} Member;

/* Gives false. An error that follows the order to stop is the doing of that, and is dropped. */
bool assay_crew_fail(Crew *crew, const Error *error);
/* Sleeps until that time, or until the crew stops; returns whether it goes on. */
bool assay_crew_wait(Crew *crew, double until_ms);

void assay_member_start(Member *member, void *(*work)(void *), void *context);
/* For a crew that is stopping. Cancels the member's statement if `hurries`, waits for it, and keeps its
 * session. */
void assay_member_stop(Member *member, bool hurries);
