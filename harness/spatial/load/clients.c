/* A client's rate is over its own whole queries, so one that outlasts the timed part counts in full. */
#include "harness/spatial/load/clients.h"

#include "harness/core/clock.h"

#include <stdlib.h>

#define POLL_MS 20

static bool run_once(Client *client)
{
    Error error;
    OWNED_RESULT *rows = assay_session_send(client->member.db, client->statement, &error);

    return rows || assay_crew_fail(client->member.crew, &error);
}

static void *run_timed(void *context)
{
    Client *client = context;
    const Crew *crew = client->member.crew;
    double start = assay_clock_ms(), now = start;

    while (now < crew->end_ms && !crew->stopping && run_once(client)) {
        double before = now;

        now = assay_clock_ms();
        assay_samples_add(&client->latencies_ms, now - before);
    }
    client->per_second = (double)client->latencies_ms.count / (now - start) * 1000;
    client->is_timed = true;
    return NULL;
}

/* The others' last timed queries must meet the same load as their first. */
static void *run_on(void *context)
{
    Client *client = context;

    run_timed(client);
    while (!client->member.crew->stopping && run_once(client))
        continue;
    return NULL;
}

bool assay_clients_open(Clients *clients, size_t count, Crew *crew, const SessionSpec *spec,
                        SystemKind system, const char *settings, const Statement *statement, Error *error)
{
    for (clients->items = assay_alloc(count, sizeof(Client)); clients->count < count;) {
        Client *client = &clients->items[clients->count++];
        PGconn *db = assay_session_open(spec, system, error);

        *client = (Client){.member = {.crew = crew, .db = db}, .statement = statement};
        if (!db)
            return assay_fail_within(error, "--clients: client %zu", clients->count);
        if (!assay_db_run(db, error, "SET lock_timeout = 0; %s", settings) ||
            !assay_session_prepare(db, statement, error))
            return false;

        /* A new session loads its libraries and its catalogue once. */
        OWNED_RESULT *plan = assay_session_execute(db, "EXPLAIN ", statement, error).rows;

        if (!plan)
            return false;
    }
    return true;
}

void assay_clients_run(Clients *clients)
{
    for (Client *client = clients->items; client < clients->items + clients->count; client++)
        assay_member_start(&client->member, client == clients->items ? run_timed : run_on, client);
    for (Client *client = clients->items; client < clients->items + clients->count; client++)
        while (!client->is_timed && assay_crew_wait(client->member.crew, assay_clock_ms() + POLL_MS))
            continue;
    if (clients->items->is_timed)
        assay_member_stop(&clients->items->member, false);
}

void assay_clients_stop(Clients *clients)
{
    for (Client *client = clients->items; client < clients->items + clients->count; client++) {
        assay_member_stop(&client->member, true);
        PQfinish(client->member.db);
        client->member.db = NULL;
    }
}

void assay_clients_free(Clients *clients)
{
    for (size_t i = 0; i < clients->count; i++)
        assay_samples_free(&clients->items[i].latencies_ms);
    free(clients->items);
    *clients = (Clients){0};
}
