/* Every session of a run holds one advisory lock, which takes no privilege and works on a standby. */
#include "harness/spatial/server/visit.h"

#include "harness/core/cleanup.h"

#include <stdlib.h>
#include <sys/random.h>

PGconn *assay_visit_connect(const Visit *visit, Error *error)
{
    PGconn *db = assay_db_connect_patiently(visit->dsn, error);
    OWNED char *path = visit->schema ? assay_format("%s, %s", visit->schema, visit->features->search_path)
                                     : assay_copy(visit->features->search_path);
    /* Held, so that no session joins the run once a signal has begun to end it. */
    assay_cleanup_hold();
    bool joined =
        db && assay_db_run(db, error, "SELECT pg_advisory_lock_shared(" VISIT_LOCK_CLASS ", %u)", visit->key);
    assay_cleanup_release();
    if (joined && assay_db_set(db, "search_path", path, error))
        return db;
    PQfinish(db);
    return NULL;
}

bool assay_visit_begin(Visit *visit, const char *dsn, const Features *features, Error *error)
{
    *visit = (Visit){.dsn = dsn, .features = features};
    if (getrandom(&visit->key, sizeof visit->key, 0) != sizeof visit->key)
        return assay_fail(error, "cannot get random bytes: %m");
    visit->key &= INT32_MAX;
    visit->keeper = assay_visit_connect(visit, error);
    return visit->keeper != NULL;
}

void assay_visit_end(Visit *visit)
{
    PQfinish(visit->keeper);
    *visit = (Visit){0};
}

PGconn *assay_visit_dismiss(const Visit *visit, Error *error)
{
    PGconn *db = assay_db_connect_patiently(visit->dsn, error);
    if (db && assay_db_run(db, error, "SELECT pg_terminate_backend(pid) FROM " VISIT_LOCKS " AND objid = %u",
                           visit->key))
        return db;
    PQfinish(db);
    return NULL;
}
