/* Runs the scripts of suites/spatial/tables. */
#include "harness/spatial/data/companions.h"

#include "harness/core/files.h"
#include "harness/core/progress.h"
#include "harness/core/resources.h"

#include <string.h>

static const struct {
    const char *name, *kind;
} COMPANIONS[] = {{"altitudes", "VIEW"},
                  {"catalogue", "TABLE"},
                  {"events", "TABLE"},
                  {"stations", "TABLE"},
                  {"tracks", "TABLE"}};

bool assay_companions_add(Companions *set, const char *name, Error *error)
{
    OWNED_BUFFER known = {0};
    for (size_t i = 0; i < COUNT_OF(COMPANIONS); i++) {
        if (strcmp(name, COMPANIONS[i].name) == 0) {
            *set |= 1U << i;
            return true;
        }
        assay_buffer_print(&known, "%s%s", i ? ", " : "", COMPANIONS[i].name);
    }
    return assay_fail(error, "@uses takes one of %s, not \"%s\"", known.bytes, name);
}

static bool create(const char *name, PGconn *db, Error *error)
{
    OWNED char *file = assay_format("suites/spatial/tables/%s.sql", name);
    OWNED char *path = assay_resource_require(file, "install Assay again", error);
    OWNED char *script = path ? assay_file_read_text(path, error) : NULL;
    assay_progress("making %s", name);
    return (script && assay_db_run(db, error, "%s", script)) || assay_fail_within(error, "making %s", name);
}

bool assay_companions_create(Companions set, PGconn *db, Error *error)
{
    for (size_t i = 0; i < COUNT_OF(COMPANIONS); i++)
        if ((set >> i & 1) && !create(COMPANIONS[i].name, db, error))
            return false;
    return true;
}

bool assay_companions_drop(PGconn *db, const char *schema, Error *error)
{
    OWNED_BUFFER sql = {0};
    for (size_t i = 0; i < COUNT_OF(COMPANIONS); i++)
        assay_buffer_print(&sql, "DROP %s IF EXISTS %s.%s;", COMPANIONS[i].kind, schema, COMPANIONS[i].name);
    return assay_db_run(db, error, "%s", sql.bytes);
}
