/* Finds the limit beside a query's results: the rate at which its input can merely be read. */
#include "harness/core/clock.h"
#include "harness/core/progress.h"
#include "harness/nexmark/bench.h"
#include "harness/nexmark/kafka/consumer.h"

#include <fcntl.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

/* An engine that comes this near to the rate of bare reading is waiting for the broker. */
#define BROKER_LIMIT_SHARE 0.8

#define CHUNK_BYTES (1 << 18) /* small enough to stay in a core's cache */
#define READINGS 5

/* The threads take each file's chunks in turn. */
typedef struct {
    int files[STREAM_COUNT];
    _Atomic int64_t offsets[STREAM_COUNT];
    atomic_bool failed;
} Reading;

static void *read_chunks(void *argument)
{
    Reading *reading = argument;
    char chunk[CHUNK_BYTES];
    for (Stream stream = PERSON; stream < STREAM_COUNT; stream++) {
        ssize_t length = reading->files[stream] >= 0;
        while (length > 0)
            length = pread(reading->files[stream], chunk, sizeof chunk,
                           atomic_fetch_add(&reading->offsets[stream], CHUNK_BYTES));
        if (length < 0)
            reading->failed = true;
    }
    return NULL;
}

static bool time_reading(const Heat *heat, Samples *times_ms, Error *error)
{
    Reading reading = {0};
    for (Stream stream = PERSON; stream < STREAM_COUNT; stream++) {
        bool wanted = heat->query->reads[stream];
        reading.files[stream] = wanted ? open(heat->input->paths[stream], O_RDONLY | O_CLOEXEC) : -1;
        if (wanted && reading.files[stream] < 0)
            reading.failed = true;
    }
    int64_t count = heat->bench->settings->threads, started = 0;
    OWNED pthread_t *threads = assay_alloc(count, sizeof *threads);
    double start_ms = assay_clock_ms();
    while (started < count && pthread_create(&threads[started], NULL, read_chunks, &reading) == 0)
        started++;
    for (int64_t i = 0; i < started; i++)
        pthread_join(threads[i], NULL);
    assay_samples_add(times_ms, assay_clock_ms() - start_ms);
    for (Stream stream = PERSON; stream < STREAM_COUNT; stream++)
        if (reading.files[stream] >= 0)
            close(reading.files[stream]);
    return (started == count && !reading.failed) || assay_fail(error, "cannot read the input to time it");
}

static bool find_rate(const Heat *heat, double *rate, Error *error)
{
    assay_progress("%s: merely reading the input", heat->query->name);
    int64_t events = assay_input_events(heat->input, heat->query);
    if (heat->input->cluster)
        return assay_topics_read_rate(&heat->input->topics, heat->query->reads, events, rate, error);
    Samples times_ms = {0};
    bool ok = true;
    for (int i = 0; ok && i < READINGS; i++)
        ok = time_reading(heat, &times_ms, error);
    *rate = (double)events / assay_samples_median(&times_ms) * 1000;
    assay_samples_free(&times_ms);
    return ok;
}

bool assay_heat_measure_limit(Heat *heat, Error *error)
{
    const bool *reads = heat->query->reads;
    double *limit =
        &heat->bench->read_rates[reads[PERSON] << PERSON | reads[AUCTION] << AUCTION | reads[BID] << BID];
    if (*limit == 0 && !find_rate(heat, limit, error))
        return false;
    for (size_t i = 0; i < heat->count; i++) {
        json_object *fields = heat->entries[i].result->fields;
        assay_json_set_number(fields,
                              heat->input->cluster ? "broker_events_per_second" : "read_events_per_second",
                              round(*limit));
        if (heat->input->cluster)
            assay_json_set_bool(fields, "broker_limited",
                                assay_json_number(fields, "events_per_second") >=
                                    BROKER_LIMIT_SHARE * *limit);
    }
    return true;
}
