/* The events that every engine is given, in the place where it will read them. */
#pragma once

#include "harness/core/process.h"
#include "harness/nexmark/kafka/topics.h"
#include "harness/nexmark/settings.h"
#include "harness/nexmark/tables.h"

typedef struct {
    const NexmarkSettings *settings;
    const char *dir; /* the run's scratch folder */
    Tables tables;
    Origin auction; /* has no tables if no query reads it */
    ModelSpec model;
    uint64_t digest;   /* of the auction's events */
    int64_t bad_lines; /* that were left out */
    double bytes;      /* of all events; an estimate if they are generated */
    /* On Kafka: */
    Cluster *cluster; /* NULL on files */
    Process *broker;  /* the private one, if any */
    int partitions;
    Topics topics;
    double send_rate; /* events a second, at which the topics were filled */
} Input;

/* Decides from the options where the events of the run's queries come from. Does no work yet. */
bool assay_input_plan(Input *input, const Run *run, Error *error);

/* Checks every line of the user's files, converts those that need it, and puts all where the engines read. */
bool assay_input_place(Input *input, const Run *run, Error *error);

void assay_input_close(Input *input);
