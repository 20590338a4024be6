/* The harness's own consumers: one that stamps a live job's results, and one that finds the broker's limit.
 */
#pragma once

#include "harness/core/samples.h"
#include "harness/nexmark/kafka/topics.h"

typedef struct Collector Collector;

/* Reads the results topic on a thread of its own, into the file `path`, a line each. NULL on error. */
Collector *assay_collector_start(const Topics *topics, const char *path, Error *error);

/* Waits until it has read all that the topic holds. `arrivals` gets the monotonic time of each line. */
bool assay_collector_finish(Collector *collector, Samples *arrivals, Error *error);
void assay_collector_free(Collector *collector); /* accepts NULL */

/* Events a second at which a client that does nothing else gets the `events` of the tables. */
bool assay_topics_read_rate(const Cluster *cluster, const Origin *tables, int64_t events, double *rate,
                            Error *error);
