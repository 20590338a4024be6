/* Builds the table as a careful TimescaleDB user would, so that stock PostGIS is measured at its best. */
#include "harness/spatial/data/hypertable.h"

#include "harness/core/progress.h"
#include "harness/core/table.h"
#include "harness/spatial/data/companions.h"
#include "harness/spatial/data/copy.h"

#include <stdlib.h>

#define CHUNKS_PER_TIMESPAN 4

int64_t assay_hypertable_chunk_span(const Dataset *dataset)
{
    return (dataset->span_ms + CHUNKS_PER_TIMESPAN - 1) / CHUNKS_PER_TIMESPAN;
}

bool assay_hypertable_set_chunk_span(PGconn *db, int64_t millis, Error *error)
{
    return assay_db_run(db, error,
                        "SELECT set_chunk_time_interval('positions', interval '%lld milliseconds')",
                        (long long)millis);
}

bool assay_hypertable_create(const Dataset *dataset, const Schema *schema, Error *error)
{
    OWNED_CONNECTION *db = assay_visit_connect(schema->visit, error);
    if (!db || !assay_companions_drop(db, schema->name, error) ||
        !assay_db_run(db, error,
                      "DROP TABLE IF EXISTS %s.positions;"
                      "CREATE TABLE %s.positions (time timestamptz NOT NULL, object_id integer NOT NULL,"
                      "    orbit text NOT NULL, geom geometry(PointZ, 4978) NOT NULL);"
                      "COMMENT ON TABLE positions IS '" OWNERSHIP_COMMENT "'",
                      schema->name, schema->name))
        return false;
    return !schema->visit->features->versions[EXTENSION_TIMESCALEDB] ||
           assay_db_run(db, error,
                        "SELECT create_hypertable('positions', 'time', create_default_indexes => false,"
                        "                         chunk_time_interval => interval '%lld milliseconds')",
                        (long long)assay_hypertable_chunk_span(dataset));
}

static bool count_chunks(int *chunks, PGconn *db, Error *error)
{
    OWNED char *count = assay_db_value(db, "SELECT count(*) FROM show_chunks('positions')", NULL, error);
    *chunks = count ? (int)strtol(count, NULL, 10) : 0;
    return count != NULL;
}

static bool compress(Dataset *dataset, PGconn *db, Error *error)
{
    assay_progress("compressing");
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

static bool index_and_vacuum(PGconn *db, bool gist, Error *error)
{
    assay_progress("indexing and analysing");
    return assay_db_run(db, error, "CREATE INDEX ON positions (time)") &&
           assay_db_run(db, error, "CREATE INDEX ON positions (object_id, time)") &&
           (!gist ||
            assay_db_run(db, error, "CREATE INDEX ON positions USING gist (geom gist_geometry_ops_nd)")) &&
           assay_db_run(db, error, "VACUUM (FREEZE, ANALYZE) positions");
}

static char *describe_storage(const Dataset *dataset, int chunks, bool gist)
{
    OWNED char *layout =
        chunks ? assay_format("%d chunk%s", chunks, chunks == 1 ? "" : "s") : assay_copy("a plain table");
    if (dataset->compressed)
        return assay_format("in %s, compressed %s", layout,
                            assay_figure_ratio(dataset->compression_ratio).text);
    return assay_format("in %s, not compressed%s", layout, gist ? ", with a GiST index" : "");
}

bool assay_hypertable_load(Dataset *dataset, const Schema *schema, bool gist, Error *error)
{
    const Features *features = schema->visit->features;
    int chunks = 0;
    OWNED_CONNECTION *db = assay_visit_connect(schema->visit, error);
    bool loaded = db && assay_db_set(db, "maintenance_work_mem", "256MB", error) &&
                  assay_copy_dataset(db, dataset, error) &&
                  (!features->versions[EXTENSION_TIMESCALEDB] || count_chunks(&chunks, db, error)) &&
                  (!features->can_compress || gist || compress(dataset, db, error)) &&
                  index_and_vacuum(db, gist, error);
    dataset->storage = describe_storage(dataset, chunks, gist);
    return loaded || assay_fail_within(error, "loading %lld rows", (long long)dataset->rows);
}
