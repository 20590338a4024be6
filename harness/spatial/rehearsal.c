/* Runs EXPLAIN on stock, which parses and plans a statement and reads no row. */
#include "harness/spatial/rehearsal.h"

#include <string.h>

/* A name or a text in a plan has its quotes escaped, so it cannot pass for these. */
static bool writes(const char *plan)
{
    return strstr(plan, "\"Node Type\": \"ModifyTable\"") || strstr(plan, "\"Node Type\": \"LockRows\"");
}

static bool check(PGconn *db, const Statement *statement, Error *error)
{
    if (!assay_session_prepare(db, statement, error))
        return false;
    Execution planning = assay_session_execute(db, "EXPLAIN (FORMAT JSON) ", statement, error);
    OWNED_RESULT *plan = planning.rows;
    if (!plan)
        return error->code == ERROR_TIMEOUT;
    return !writes(PQgetvalue(plan, 0, 0)) ||
           assay_fail(error, "%s: it writes or locks rows, and a run is read-only",
                      statement->template->path);
}

bool assay_rehearse(Workload *const *workloads, size_t count, const SessionSpec *spec, Error *error)
{
    OWNED_CONNECTION *db = assay_session_open(spec, SYSTEM_STOCK, error);
    OWNED_BUFFER mistakes = {0};
    for (size_t i = 0; i < count && PQstatus(db) == CONNECTION_OK; i++) {
        Error mistake;
        if (!workloads[i]->obstacle && !check(db, &((SpatialWorkload *)workloads[i])->statement, &mistake))
            assay_buffer_print(&mistakes, "%s%s", mistakes.length ? "\n" : "", mistake.text);
    }
    return db && (mistakes.length == 0 || assay_fail(error, "%s", mistakes.bytes));
}
