/* The options of `assay nexmark generate` and `assay nexmark run`. */
#pragma once

#include "harness/nexmark/events/model.h"
#include "harness/nexmark/kafka/producer.h"
#include "harness/runner/suite.h"

enum {
    API_TSX,
    API_GO,
    API_SQL
};

enum {
    SOURCE_FILES,
    SOURCE_KAFKA,
};

enum {
    SINK_DIGEST,
    SINK_FILE,
    SINK_UNSTATED,
};

typedef struct {
    SuiteSettings suite;

    /* The events. */
    int64_t events, duration_ms, rate, disorder_ms, seed;
    const char *mix;

    /* Kafka. */
    const char *kafka, *kafka_config, *topic_prefix;
    int64_t partitions, transaction_events;
    int compression; /* a choice of --kafka-compression */

    /* `generate` alone. */
    const char *out;

    /* `run` alone. */
    const char *input, *bad_lines, *profile_dir;
    TextList engines, skip, flink_heaps;

    int api, source, sink;
    bool profile;
    int64_t threads, checkpoint_ms, live_ms;
} NexmarkSettings;

extern const Option assay_event_options[];
Packing assay_settings_packing(const NexmarkSettings *settings);

/* The workload that the options describe. `rate` and `events` apply where they name none. */
bool assay_settings_workload(const NexmarkSettings *settings, int64_t rate, int64_t events,
                             ModelSpec *workload, Error *error);

/* Refuses the options that only make sense with Kafka; `how` says how to choose it. */
bool assay_settings_refuse_kafka(const OptionParser *parser, const char *how, Error *error);

bool assay_settings_skips(const NexmarkSettings *settings, const char *measurement);

/* --flink-heap holds SIZE and QUERY=SIZE. A query's heap is NULL if neither applies to it. */
const char *assay_settings_flink_heap(const NexmarkSettings *settings, const char *query);

bool assay_settings_check_heaps(const NexmarkSettings *settings, const Run *run, Error *error);

#define FILE_RATE 10000
#define LIVE_RATE 100000
#define DEFAULT_PARTITIONS 4
#define MAX_PARTITIONS 1000
