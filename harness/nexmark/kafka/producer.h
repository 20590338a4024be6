/* Sends events to their topics, at a fixed rate or as fast as they go. */
#pragma once

#include "harness/nexmark/kafka/topics.h"

typedef struct {
    const char *codec;
    int64_t transaction_events; /* 0 for no transactions */
} Packing;

typedef struct {
    int64_t rate; /* events a second; 0 for no limit */

    /* Set by sending. */
    double start_ms;      /* on the monotonic clock */
    double achieved_rate; /* up to the last confirmation */
} Pace;

/* One clock drives all tables: this is when the event at a position in the feed is due to be sent. */
static inline double assay_pace_due(const Pace *pace, int64_t position)
{
    return pace->start_ms + (double)position * 1000 / (double)pace->rate;
}

/* Whether the rate was met within 2%. */
bool assay_pace_kept(const Pace *pace, int64_t events);

/* Succeeds once the broker has confirmed every event. */
bool assay_topics_fill(const Cluster *cluster, const Origin *origin, Packing packing, Pace *pace,
                       uint64_t *digest, Error *error);
