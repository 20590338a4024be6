/* Events in the order of their delivery, one at a time. */
#pragma once

#include "harness/nexmark/events/bad_lines.h"
#include "harness/nexmark/events/model.h"
#include "harness/nexmark/events/table.h"

typedef struct Feed Feed;
struct Feed {
    /* False at the end, or with `failed` and the error set. The event's text is valid until the next call. */
    bool (*next)(Feed *feed, Event *event, Error *error);
    void (*close)(Feed *feed);
    bool failed;
};

Feed *assay_feed_generate(const ModelSpec *workload);

/* A file with the rows of `tables[table]`; or, if `is_combined`, with those of the auction's three. */
typedef struct {
    const char *path, *shown_as;
    SourceTable *const *tables;
    size_t table;
    bool is_combined;
    BadLines *bad_lines; /* if not NULL, takes the lines that would otherwise be errors */
} EventFile;

/* Checks each line against its table's columns, and hands it out in a form that every engine reads. */
Feed *assay_feed_read(EventFile file);

/* Takes over `inner`. A probe's auction id, seller and category are one number, from FIRST_PROBE_ID up. */
Feed *assay_feed_probe(Feed *inner, int64_t every);
#define FIRST_PROBE_ID INT64_C(4000000000000000000)
