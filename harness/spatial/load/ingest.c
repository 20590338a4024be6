/* The data set is played again and again, later each time. The writer is open loop: one that is late catches
 * up. */
#include "harness/spatial/load/ingest.h"

#include "harness/core/clock.h"
#include "harness/spatial/data/copy.h"
#include "harness/spatial/data/hypertable.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define BATCH_MS 100
#define MOST_BATCH_ROWS 20000
/* So many fill while it is timed, and compression has all but the last to do. */
#define CHUNKS_PER_RUN 4
#define COMPRESSOR_NAP_MS 200
#define SQLSTATE_DEADLOCK "40P01"

#define OWN_CHUNKS                                                                                           \
    "timescaledb_information.chunks WHERE format('%I.%I', hypertable_schema, hypertable_name)::regclass = "  \
    "'positions'::regclass"

static const char END_OF_CHUNKS[] = "SELECT ceil(extract(epoch FROM max(range_end)) * 1000) FROM " OWN_CHUNKS;
static const char COMPRESS_ONE[] =
    "SELECT compress_chunk(chunk) FROM (SELECT format('%I.%I', chunk_schema, chunk_name)::regclass AS chunk "
    "FROM " OWN_CHUNKS " AND NOT is_compressed AND range_end <= to_timestamp($1::float8 / 1000) "
    "ORDER BY range_end LIMIT 1) oldest";

typedef struct {
    Ingest *ingest;
    int64_t shift_micros, committed;
    Position *batch;
    size_t count, size;
} Writer;

static bool commit_batch(Writer *writer)
{
    Ingest *ingest = writer->ingest;
    Crew *crew = ingest->writer.crew;
    Error error;

    if (!assay_crew_wait(crew, crew->start_ms + (double)(writer->committed + (int64_t)writer->count) /
                                                    ingest->rate * 1000))
        return false;

    double start = assay_clock_ms();

    if (!assay_copy_positions(ingest->writer.db, writer->batch, writer->count, &error)) {
        assay_error_prefix(&error, "ingest");
        return assay_crew_fail(crew, &error);
    }
    writer->committed += (int64_t)writer->count;
    ingest->latest_ms = writer->batch[writer->count - 1].unix_micros / 1000;
    writer->count = 0;
    if (isnan(ingest->rows_per_second)) {
        double now = assay_clock_ms();

        assay_samples_add(&ingest->commit_ms, now - start);
        if (now >= crew->end_ms)
            ingest->rows_per_second = (double)writer->committed / (now - crew->start_ms) * 1000;
    }
    return true;
}

static bool take_row(const Position *position, void *context)
{
    Writer *writer = context;

    writer->batch[writer->count] = *position;
    writer->batch[writer->count++].unix_micros += writer->shift_micros;
    return writer->count < writer->size || commit_batch(writer);
}

static void *write_rows(void *context)
{
    Ingest *ingest = context;
    size_t size = (size_t)fmax(1, fmin(MOST_BATCH_ROWS, ingest->rate * BATCH_MS / 1000));
    OWNED Position *batch = assay_alloc(size, sizeof *batch);
    Writer writer = {ingest, (ingest->first_ms - ingest->dataset->start_ms) * 1000, .batch = batch,
                     .size = size};

    while (assay_dataset_walk(ingest->dataset, take_row, &writer))
        writer.shift_micros += ingest->dataset->span_ms * 1000;
    return NULL;
}

/* As TimescaleDB's policy does, it takes each chunk that the rows have passed, and tries again after a
 * deadlock. */
static void *compress_chunks(void *context)
{
    Ingest *ingest = context;
    Crew *crew = ingest->compressor.crew;

    for (bool found = false; assay_crew_wait(crew, assay_clock_ms() + (found ? 0 : COMPRESSOR_NAP_MS));) {
        OWNED char *latest = assay_format("%lld", (long long)ingest->latest_ms);
        Error error;

        pthread_mutex_lock(&ingest->compressing);
        OWNED_RESULT *result = PQexecParams(ingest->compressor.db, COMPRESS_ONE, 1, NULL,
                                            (const char *[]){latest}, NULL, NULL, 0);
        pthread_mutex_unlock(&ingest->compressing);

        const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE);

        found = PQntuples(result) > 0;
        ingest->compressed_chunks += found && assay_clock_ms() <= crew->end_ms;
        if (PQresultStatus(result) != PGRES_TUPLES_OK && !(state && strcmp(state, SQLSTATE_DEADLOCK) == 0)) {
            assay_db_blame(ingest->compressor.db, result, &error);
            assay_error_prefix(&error, "compression");
            assay_crew_fail(crew, &error);
        }
    }
    return NULL;
}

static bool open_member(Member *member, Crew *crew, const SessionSpec *spec, SystemKind system, Error *error)
{
    *member = (Member){.crew = crew, .db = assay_session_open(spec, system, error)};
    return member->db && assay_db_run(member->db, error,
                                      "SET default_transaction_read_only = off; RESET "
                                      "default_transaction_isolation; SET lock_timeout = 0");
}

bool assay_ingest_open(Ingest *ingest, Crew *crew, const SessionSpec *spec, SystemKind system,
                       int64_t duration_ms, Error *error)
{
    const Dataset *dataset = ingest->dataset;
    double chunk_rows = ingest->rate * (double)duration_ms / 1000 / CHUNKS_PER_RUN;

    ingest->rows_per_second = NAN;
    ingest->first_ms = dataset->start_ms + dataset->span_ms;
    if (!open_member(&ingest->writer, crew, spec, system, error) ||
        (dataset->compressed && !open_member(&ingest->compressor, crew, spec, system, error)))
        return false;
    if (!spec->visit->features->versions[EXTENSION_TIMESCALEDB])
        return true;

    OWNED char *end = assay_db_value(ingest->writer.db, END_OF_CHUNKS, NULL, error);

    if (!end)
        return false;
    ingest->is_hypertable = true;
    ingest->first_ms = strtoll(end, NULL, 10);
    return assay_hypertable_set_chunk_span(
        ingest->writer.db, (int64_t)ceil((double)dataset->span_ms * chunk_rows / (double)dataset->rows),
        error);
}

void assay_ingest_start(Ingest *ingest)
{
    assay_member_start(&ingest->writer, write_rows, ingest);
    if (ingest->compressor.db)
        assay_member_start(&ingest->compressor, compress_chunks, ingest);
}

static bool take_rows_away(const Ingest *ingest, PGconn *db, Error *error)
{
    double first = (double)ingest->first_ms / 1000;

    if (ingest->is_hypertable)
        return assay_db_run(db, error, "SELECT drop_chunks('positions', newer_than => to_timestamp(%.3f))",
                            first) &&
               assay_hypertable_set_chunk_span(db, assay_hypertable_chunk_span(ingest->dataset), error);
    return assay_db_run(db, error, "DELETE FROM positions WHERE time >= to_timestamp(%.3f)", first) &&
           assay_db_run(db, error, "VACUUM (ANALYZE) positions");
}

bool assay_ingest_close(Ingest *ingest, Error *error)
{
    assay_member_stop(&ingest->writer, false);
    assay_member_stop(&ingest->compressor, false);

    bool ok = !ingest->latest_ms && !ingest->is_hypertable ? true
                                                           : take_rows_away(ingest, ingest->writer.db, error);

    PQfinish(ingest->writer.db);
    PQfinish(ingest->compressor.db);
    ingest->writer.db = ingest->compressor.db = NULL;
    return ok || assay_fail_within(error, "taking the ingested rows away");
}
