/* Asks a server what it offers, using only what any role may read. */
#include "harness/spatial/server/features.h"

#include <stdlib.h>
#include <strings.h>

static const char SEARCH_PATH[] =
    "SELECT concat_ws(', ', nullif(current_setting('search_path'), ''),"
    "                 string_agg(DISTINCT extnamespace::regnamespace::text, ', ')) "
    "FROM pg_extension WHERE extname IN ('postgis', 'timescaledb', 'pg_ecef')";

static const char ABILITIES[] =
    "SELECT split_part(current_setting('server_version'), ' ', 1),"
    "       EXISTS (SELECT FROM pg_settings WHERE name = 'timescaledb.license' AND setting = 'timescale'),"
    "       EXISTS (SELECT FROM pg_proc WHERE proname = 'st_ecef_to_eci' AND pg_function_is_visible(oid))";

static bool read_versions(Features *features, PGconn *db, Error *error)
{
    for (Extension extension = 0; extension < EXTENSIONS; extension++) {
        OWNED char *version = assay_db_value(db, "SELECT extversion FROM pg_extension WHERE extname = $1",
                                             assay_extension_name(extension), error);
        if (!version)
            return false;
        features->versions[extension] = *version ? assay_copy(version) : NULL;
    }
    return true;
}

static bool is_true(const PGresult *result, int column)
{
    return *PQgetvalue(result, 0, column) == 't';
}

static bool read_abilities(Features *features, PGconn *db, Error *error)
{
    OWNED_RESULT *result = assay_db_query(db, ABILITIES, NULL, error);
    if (!result)
        return false;
    features->postgres = assay_copy(PQgetvalue(result, 0, 0));
    features->can_compress = features->versions[EXTENSION_TIMESCALEDB] && is_true(result, 1);
    features->has_frames = is_true(result, 2);
    return true;
}

bool assay_features_has_setting(const Features *features, const char *name)
{
    for (size_t i = 0; i < features->settings.count; i++)
        if (strcasecmp(features->settings.items[i], name) == 0)
            return true;
    return false;
}

/* SET accepts any dotted name without complaint. Only pg_settings tells whether a setting exists. */
static bool read_settings(Features *features, PGconn *db, Error *error)
{
    OWNED_RESULT *names = assay_db_query(db, "SELECT name FROM pg_settings", NULL, error);
    for (int row = 0; names && row < PQntuples(names); row++)
        assay_strings_add(&features->settings, "%s", PQgetvalue(names, row, 0));
    features->has_executor = assay_features_has_setting(features, ENABLE_SETTING);
    features->has_dispatch = assay_features_has_setting(features, DISPATCH_SETTING);
    features->has_cache = assay_features_has_setting(features, CACHE_SETTING);
    return names != NULL;
}

bool assay_features_read(Features *features, const char *dsn, Error *error)
{
    OWNED_CONNECTION *db = assay_db_connect(dsn, error);
    if (!db || !read_versions(features, db, error))
        return false;
    features->search_path = assay_db_value(db, SEARCH_PATH, NULL, error);
    return features->search_path && assay_db_set(db, "search_path", features->search_path, error) &&
           assay_features_activate(features, db, error) && read_abilities(features, db, error) &&
           read_settings(features, db, error);
}

void assay_features_free(Features *features)
{
    free(features->postgres);
    free(features->search_path);
    assay_strings_free(&features->settings);
    for (Extension extension = 0; extension < EXTENSIONS; extension++)
        free(features->versions[extension]);
    *features = (Features){0};
}

bool assay_features_activate(const Features *features, PGconn *db, Error *error)
{
    return !features->versions[EXTENSION_PG_ECEF] ||
           assay_db_run(
               db, error,
               "SELECT ST_ECEF_To_ECI('SRID=4978;POINT(7e6 0 0)'::geometry, timestamptz '2020-01-01')");
}
