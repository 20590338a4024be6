/* The events that every engine is given, in the place where it will read them. */
#pragma once

#include "harness/nexmark/query.h"
#include "harness/nexmark/settings.h"

typedef struct {
    Origin origin;
    Census census;
    int64_t watermark_ms;       /* how far the watermark stays behind the newest event */
    char *places[STREAM_COUNT]; /* the paths of the files */
} Input;

/* Decides from the options where the events come from. Does no work yet. */
bool assay_input_plan(Input *input, const NexmarkSettings *settings, const OptionParser *parser,
                      Error *error);

/* Generates the events into `work_dir`, or checks those of --input. */
bool assay_input_prepare(Input *input, const OptionParser *parser, const char *work_dir, Error *error);
void assay_input_free(Input *input);

/* The events in the streams that a query reads. */
int64_t assay_input_events(const Input *input, const Query *query);
