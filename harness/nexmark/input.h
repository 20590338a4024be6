/* The events that every engine is given, in the place where it will read them. */
#pragma once

#include "harness/nexmark/kafka/topics.h"
#include "harness/nexmark/query.h"
#include "harness/nexmark/settings.h"

typedef struct {
    Origin origin;
    Census census;
    int64_t watermark_ms; /* how far the watermark stays behind the newest event */
    char *converted;      /* the folder that stands in for --input, if the engines could not read that */
    int64_t bad_lines;    /* that were left out */
    char *paths[STREAM_COUNT];

    /* In place of the files, if `cluster` is not NULL. */
    const Cluster *cluster;
    int partitions;
    Topics topics;
} Input;

/* Decides from the options where the events come from. Does no work yet. */
bool assay_input_plan(Input *input, const NexmarkSettings *settings, const OptionParser *parser,
                      Error *error);

/* Checks the events of --input, and converts them into `work_dir` if they need it. With the file
 * `bad_lines`, a line that fails the check goes there, and does not end the run. */
bool assay_input_check(Input *input, const char *bad_lines, const char *work_dir, const OptionParser *parser,
                       Error *error);

/* Each puts the events where the engines will read them. */
bool assay_input_to_files(Input *input, const char *work_dir, Error *error);
bool assay_input_to_kafka(Input *input, const Cluster *cluster, const NexmarkSettings *settings,
                          Error *error);
void assay_input_free(Input *input);

/* The size of all events as JSON: an estimate, unless they are the user's. */
double assay_input_bytes(const Input *input);

/* The events in the streams that a query reads. */
int64_t assay_input_events(const Input *input, const Query *query);
