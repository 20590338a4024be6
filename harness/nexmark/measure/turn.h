/* One engine's turn at a live run: fresh topics, events on schedule, and every result stamped as it is read.
 */
#pragma once

#include "harness/nexmark/measure/latency.h"
#include "harness/nexmark/measure/measure.h"
#include "harness/nexmark/measure/triggers.h"

/* A query's events at one rate, the same for every engine. */
typedef struct {
    Query query; /* with its windows shortened, and tables of its own */
    ModelSpec model;
    int64_t rate;
    Triggers *triggers;
} Load;

/* NULL if the run has stopped. */
Load *assay_load_open(Trial *trial, int64_t rate);
void assay_load_close(Load *load); /* accepts NULL */

/* The latency with no engine: the events are read straight back from the broker. */
Latency assay_load_round_trip(Trial *trial, Load *load);

typedef struct {
    Pace pace;
    Latency latency;
    bool kept_pace; /* the sender and the broker did */
    bool sustained; /* and so did the engine */
    Sample sample;  /* its `answer` is that of the live job, once assay_turn_read_answer has read it */
    double started_ms, ended_ms; /* by the wall clock */
    Topics topics;
    const char *results_path;
} Turn;

/*
 * Tells whether the entry still stands. With `in_full`, the latency is that of every result, and not of a
 * sample. `idle_ms` starts as NaN, and keeps what has been learned of the engine's own delay.
 */
bool assay_turn_take(Entry *entry, Load *load, bool in_full, double *idle_ms, Turn *turn);
bool assay_turn_read_answer(Entry *entry, Turn *turn);
/* Deletes its topics and its results. It must not have moved since it was taken. Does nothing to a zeroed
 * one. */
void assay_turn_close(Turn *turn);
