/* Builds the table as a careful TimescaleDB user would, so that stock PostGIS is measured at its best. */
#include "harness/spatial/data/dataset.h"

#include "harness/core/progress.h"
#include "harness/spatial/data/copy.h"

#include <math.h>
#include <stdlib.h>

#define CHUNKS_PER_TIMESPAN 4

bool assay_dataset_create(const Dataset *dataset, const Schema *schema, Error *error)
{
    OWNED_CONNECTION *db = assay_schema_connect(schema, error);
    if (!db ||
        !assay_db_run(db, error,
                      "DROP TABLE IF EXISTS %s.positions;"
                      "CREATE TABLE %s.positions (time timestamptz NOT NULL, object_id integer NOT NULL,"
                      "    orbit text NOT NULL, geom geometry(PointZ, 4978) NOT NULL);"
                      "COMMENT ON TABLE positions IS '" OWNERSHIP_COMMENT "'",
                      schema->name, schema->name))
        return false;
    return !schema->features->versions[EXTENSION_TIMESCALEDB] ||
           assay_db_run(db, error,
                        "SELECT create_hypertable('positions', 'time', create_default_indexes => false,"
                        "                         chunk_time_interval => interval '%lld milliseconds')",
                        (long long)(dataset->fleet.spec.timespan_ms / CHUNKS_PER_TIMESPAN));
}

static bool count_chunks(Dataset *dataset, PGconn *db, Error *error)
{
    OWNED char *count = assay_db_value(db, "SELECT count(*) FROM show_chunks('positions')", NULL, error);
    dataset->chunks = count ? (int)strtol(count, NULL, 10) : 0;
    return count != NULL;
}

static bool compress(Dataset *dataset, PGconn *db, Error *error)
{
    assay_progress("compressing %d chunks", dataset->chunks);
    /* Column statistics can only be gathered before the rows leave the heap. */
    if (!assay_db_run(db, error, "ANALYZE positions") ||
        !assay_db_run(
            db, error,
            "ALTER TABLE positions SET (timescaledb.compress,"
            "    timescaledb.compress_segmentby = 'object_id', timescaledb.compress_orderby = 'time')") ||
        !assay_db_run(db, error, "SELECT compress_chunk(chunk) FROM show_chunks('positions') chunk"))
        return false;

    OWNED char *ratio =
        assay_db_value(db,
                       "SELECT before_compression_total_bytes::float8 / after_compression_total_bytes "
                       "FROM hypertable_compression_stats('positions') "
                       "WHERE number_compressed_chunks = total_chunks",
                       NULL, error);
    if (!ratio)
        return false;
    dataset->compressed = *ratio != '\0';
    dataset->compression_ratio = strtod(ratio, NULL);
    return dataset->compressed || assay_fail(error, "TimescaleDB left some chunks uncompressed");
}

static bool index_and_vacuum(const Dataset *dataset, PGconn *db, Error *error)
{
    assay_progress("indexing and analysing");
    return assay_db_run(db, error, "CREATE INDEX ON positions (time)") &&
           assay_db_run(db, error, "CREATE INDEX ON positions (object_id, time)") &&
           (!dataset->gist ||
            assay_db_run(db, error, "CREATE INDEX ON positions USING gist (geom gist_geometry_ops_nd)")) &&
           assay_db_run(db, error, "VACUUM (FREEZE, ANALYZE) positions");
}

bool assay_dataset_load(Dataset *dataset, const Schema *schema, Error *error)
{
    const Features *features = schema->features;
    dataset->compression_ratio = NAN;
    OWNED_CONNECTION *db = assay_schema_connect(schema, error);
    return (db && assay_db_set(db, "maintenance_work_mem", "256MB", error) &&
            assay_copy_fleet(db, &dataset->fleet, error) &&
            (!features->versions[EXTENSION_TIMESCALEDB] || count_chunks(dataset, db, error)) &&
            (!features->can_compress || dataset->gist || compress(dataset, db, error)) &&
            index_and_vacuum(dataset, db, error)) ||
           assay_fail_within(error, "loading %lld rows", (long long)dataset->fleet.spec.size);
}
