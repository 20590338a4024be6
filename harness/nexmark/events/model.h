/* The online auction behind the generator. Event number n depends on nothing but n and the workload. */
#pragma once

#include "harness/nexmark/events/event.h"

#define FIRST_EVENT_MS INT64_C(1767225600000) /* 2026-01-01 00:00:00 UTC */

/* The streams that it makes, which are the first tables of an origin. */
typedef enum {
    PERSON,
    AUCTION,
    BID,
    STREAM_COUNT,
} Stream;

typedef struct {
    int64_t events;
    int64_t rate; /* events in a second of event time */
    int64_t mix[STREAM_COUNT];
    int64_t disorder_ms;
    uint64_t seed;
} ModelSpec;

/* No auction lasts longer. */
int64_t assay_model_longest_auction_ms(const ModelSpec *workload);

typedef struct Model Model;

Model *assay_model_new(const ModelSpec *workload);
void assay_model_free(Model *model);

int64_t assay_model_time(const Model *model, int64_t number);

/* How long after its timestamp an event is delivered: 0 for nine in ten, up to the disorder for the rest. */
int64_t assay_model_delay(const Model *model, int64_t number);

/* The text is valid until the next call. */
void assay_model_event(Model *model, int64_t number, Event *event);
