/* Where the events of some tables come from. It gives the same events in the same order every time. */
#pragma once

#include "harness/nexmark/events/feed.h"

typedef struct {
    SourceTable **tables;
    size_t count;
    /* Either stands for the files of the first three tables. */
    const ModelSpec *model;
    const char *combined;
    BadLines *bad_lines;
    int64_t probe_every; /* if not 0, a probe follows this many events */
} Origin;

typedef bool (*EventHandler)(void *context, const Event *event, Error *error);

/*
 * Hands every event to `handle`, if that is not NULL, merged by their times, and counts them in their tables.
 * `activity` names it in the status line. `digest`, if not NULL, gets one of every byte, in order.
 */
bool assay_origin_play(const Origin *origin, const char *activity, EventHandler handle, void *context,
                       uint64_t *digest, Error *error);

/* Writes DIR/TABLE.jsonl for each table, which then has that file alone. None appears unless all are
 * complete. */
bool assay_origin_save(const Origin *origin, const char *dir, uint64_t *digest, Error *error);

int64_t assay_origin_events(const Origin *origin);

void assay_table_set_file(SourceTable *table, const char *path);
