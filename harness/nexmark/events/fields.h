/* The fields of each stream, and the spellings of their names and values that are understood. */
#pragma once

#include "harness/compare/record.h"
#include "harness/nexmark/events/event.h"

/* Starts zeroed. */
typedef struct {
    uint32_t filled[STREAM_COUNT]; /* a bit for each field that has had a value */
    bool respelled;                /* the engines cannot be given the input as it is */
} Findings;

/*
 * Checks a line against its stream's fields, and sets the event's time. If the engines might not read the
 * line alike, it is written anew in `clean`, and the event points there. A `nested` record has its fields in
 * an object that is named after the stream.
 */
bool assay_event_conform(Event *event, const Record *record, bool nested, Findings *findings, Buffer *clean,
                         Error *error);

/* The stream that a line of the combined form belongs to. */
bool assay_event_type(const Record *record, Stream *stream, Error *error);

/* Appends the names of the fields that have had no value, with commas between them. */
void assay_findings_list_empty(const Findings *findings, Stream stream, Buffer *out);
