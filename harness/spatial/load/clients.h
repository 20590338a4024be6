/* Sessions that each run one statement again and again, with no pause between. */
#pragma once

#include "harness/core/samples.h"
#include "harness/spatial/load/crew.h"
#include "harness/spatial/session.h"

typedef struct {
    Member member;
    const Statement *statement;
    Samples latencies_ms; /* of the queries that it began while that was timed */
    double per_second;
    atomic_bool is_timed; /* the last of those has ended */
} Client;

/* Starts zeroed. */
typedef struct {
    Client *items;
    size_t count;
} Clients;

/* `settings` is SQL for each session. They must be closed even on failure. */
bool assay_clients_open(Clients *clients, size_t count, Crew *crew, const SessionSpec *spec,
                        SystemKind system, const char *settings, const Statement *statement, Error *error);
/* Returns once all are timed, or the crew has failed. They go on running, but for the first, whose session is
 * then free. */
void assay_clients_run(Clients *clients);
/* For a crew that is stopping. Their figures stay. */
void assay_clients_stop(Clients *clients);
void assay_clients_free(Clients *clients);
