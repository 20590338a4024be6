/* The spatial suite's findings for `assay doctor`: on this machine's files, or on the server of --dsn. */
#include "harness/core/files.h"
#include "harness/spatial/server/features.h"
#include "harness/spatial/spatial.h"

static void examine_compression(Checkup *checkup, bool available, const char *fix)
{
    if (available)
        assay_checkup_found(checkup, "compression", "TimescaleDB Community");
    else
        assay_checkup_missing(checkup, "compression", false, fix);
}

static void examine_extension_files(Checkup *checkup, Extension extension)
{
    Error error;
    OWNED char *tree = assay_installation_extension(extension, &error);
    if (!tree) {
        assay_checkup_missing(checkup, assay_extension_name(extension), true, error.text);
        return;
    }
    OWNED char *version = assay_installation_version(tree, extension);
    OWNED char *detail = assay_format("%s%s%s", version, *tree ? ", in " : "", tree);
    assay_checkup_found(checkup, assay_extension_name(extension), detail);
    if (extension == EXTENSION_TIMESCALEDB) {
        OWNED char *community = assay_format("%s" PG_PKGLIBDIR "/timescaledb-tsl-%s.so", tree, version);
        examine_compression(checkup, assay_file_exists(community), COMMUNITY_EDITION_ADVICE);
    }
}

static void examine_files(Checkup *checkup)
{
    Error error;
    OWNED char *postgres = assay_installation_postgres(&error);
    if (postgres)
        assay_checkup_found(checkup, "postgresql", PG_RELEASE);
    else
        assay_checkup_missing(checkup, "postgresql", true, error.text);
    for (Extension extension = 0; extension < EXTENSIONS; extension++)
        examine_extension_files(checkup, extension);
}

static void examine_privilege(Checkup *checkup)
{
    Error error;
    OWNED_CONNECTION *db = assay_db_connect(checkup->dsn, &error);
    OWNED char *grant =
        db ? assay_db_value(
                 db,
                 "SELECT format('GRANT CREATE ON DATABASE %I TO %I', current_database(), current_user) "
                 "WHERE NOT has_database_privilege(current_database(), 'CREATE')",
                 NULL, &error)
           : NULL;
    if (grant && !*grant)
        assay_checkup_found(checkup, "privilege", "may create a schema");
    else
        assay_checkup_missing(checkup, "privilege", true, grant ? grant : error.text);
}

static void examine_server(Checkup *checkup)
{
    Error error;
    __attribute__((cleanup(assay_features_free))) Features features = {0};
    if (!assay_features_read(&features, checkup->dsn, &error)) {
        assay_checkup_missing(checkup, "postgresql", true, error.text);
        return;
    }
    assay_checkup_found(checkup, "postgresql", features.postgres);
    for (Extension extension = 0; extension < EXTENSIONS; extension++) {
        const char *name = assay_extension_name(extension);
        OWNED char *fix = assay_format("CREATE EXTENSION %s, as a superuser", name);
        if (features.versions[extension])
            assay_checkup_found(checkup, name, features.versions[extension]);
        else
            assay_checkup_missing(checkup, name, extension == EXTENSION_POSTGIS, fix);
    }
    examine_compression(checkup, features.can_compress, "install TimescaleDB Community on the server");
    examine_privilege(checkup);
}

void assay_spatial_examine(Checkup *checkup)
{
    if (checkup->dsn)
        examine_server(checkup);
    else
        examine_files(checkup);
}
