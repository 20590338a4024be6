/* Turns times into rates, and finds the rate of bare reading. */
#include "harness/core/clock.h"
#include "harness/core/progress.h"
#include "harness/nexmark/kafka/consumer.h"
#include "harness/nexmark/measure/measure.h"

#include <fcntl.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

/* An engine that comes this near to the rate of bare reading is waiting for the broker. */
#define BROKER_LIMIT_SHARE 0.8
#define CHUNK_BYTES (1 << 18) /* small enough to stay in a core's cache */
#define READINGS 5

/* The threads take the file's chunks in turn. */
typedef struct {
    int file;
    _Atomic int64_t offset;
    atomic_bool failed;
} Reading;

static void *read_chunks(void *argument)
{
    Reading *reading = argument;
    char chunk[CHUNK_BYTES];
    ssize_t length;
    while ((length = pread(reading->file, chunk, sizeof chunk,
                           atomic_fetch_add(&reading->offset, CHUNK_BYTES))) > 0)
        continue;
    if (length < 0)
        reading->failed = true;
    return NULL;
}

/* NaN on error. */
static double time_reading(const char *path, int64_t count)
{
    Reading reading = {.file = open(path, O_RDONLY | O_CLOEXEC)};
    OWNED pthread_t *threads = assay_alloc(count, sizeof *threads);
    int64_t started = 0;
    double start_ms = assay_clock_ms();
    while (started < count && pthread_create(&threads[started], NULL, read_chunks, &reading) == 0)
        started++;
    for (int64_t i = 0; i < started; i++)
        pthread_join(threads[i], NULL);
    double taken_ms = assay_clock_ms() - start_ms;
    if (reading.file >= 0)
        close(reading.file);
    return started == count && !reading.failed ? taken_ms : NAN;
}

/* Each table is timed once in a run. */
static bool time_table(const Input *input, SourceTable *table, Error *error)
{
    assay_progress("merely reading %s", table->name);
    double rate = 0;
    Samples times_ms = {0};
    bool ok = !table->topic || assay_topics_read_rate(input->cluster, &(Origin){.tables = &table, 1},
                                                      table->rows, &rate, error);
    for (int i = 0; !table->topic && i < READINGS; i++)
        assay_samples_add(&times_ms, time_reading(table->path, input->settings->threads));
    table->read_ms = table->topic ? (double)table->rows / rate * 1000 : assay_samples_median(&times_ms);
    assay_samples_free(&times_ms);
    return ok;
}

void assay_measure_rate(Trial *trial)
{
    const Input *input = &((Bench *)trial->run)->input;
    double events = (double)assay_query_events(assay_query_of(trial));
    FOR_EACH_STANDING (trial) {
        double read_ms = 0, rate = events / assay_samples_median(&entry->result->samples_ms) * 1000;
        Error error;
        FOR_EACH_TABLE (assay_query_of(trial)) {
            if (!table->is_lookup && table->rows && table->read_ms == 0 && !time_table(input, table, &error))
                assay_run_stop(trial->run, &error);
            read_ms += table->read_ms;
        }
        json_object *fields = entry->result->fields;
        assay_metric_set(fields, METRIC_RATE, rate);
        assay_json_set_number(fields, input->cluster ? "broker_events_per_second" : "read_events_per_second",
                              round(events / read_ms * 1000));
        if (input->cluster)
            assay_json_set_bool(fields, "broker_limited",
                                rate >= BROKER_LIMIT_SHARE * events / read_ms * 1000);
    }
}
