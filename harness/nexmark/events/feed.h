/* Events in the order of their delivery, from the generator or from files. */
#pragma once

#include "harness/core/error.h"
#include "harness/nexmark/events/bad_lines.h"
#include "harness/nexmark/events/fields.h"
#include "harness/nexmark/events/model.h"

/* Where events come from. Every feed opened on the same origin gives the same events in the same order. */
typedef struct {
    const char *dir;     /* as assay_feed_read takes it; if NULL, the workload is generated */
    Findings *findings;  /* if not NULL, gets what is learned from reading */
    BadLines *bad_lines; /* if not NULL, takes the lines that would otherwise be errors */
    Workload workload;
    int64_t probe_every; /* if not 0, a probe follows this many events */
} Origin;

typedef struct Feed Feed;
struct Feed {
    /* False at the end, or with `failed` and the error set. The event's text is valid until the next call. */
    bool (*next)(Feed *feed, Event *event, Error *error);
    void (*close)(Feed *feed);
    bool failed;
};

Feed *assay_feed_generate(const Workload *workload);

/*
 * Checks each line against its stream's fields, and hands it out in a form that every engine reads. `dir` is
 * a folder, whose three files are merged by event time; or a file in the combined form, or "-". NULL on
 * error.
 */
Feed *assay_feed_read(const Origin *origin, Error *error);
bool assay_input_is_folder(const char *path);

/* Takes over `inner`. A probe's auction id, seller and category are one number, from FIRST_PROBE_ID up. */
Feed *assay_feed_probe(Feed *inner, int64_t every);
#define FIRST_PROBE_ID INT64_C(4000000000000000000)

typedef struct {
    int64_t rows[STREAM_COUNT], bytes[STREAM_COUNT];
    int64_t disorder_ms; /* the most that an event is older than an earlier one of its stream */
    uint64_t digest;     /* of every byte, in order */
} Census;

typedef bool (*EventHandler)(void *context, const Event *event, Error *error);

/* Hands every event to `handle`, if that is not NULL, and counts them. `activity` names it in the status
 * line. */
bool assay_origin_play(const Origin *origin, const char *activity, EventHandler handle, void *context,
                       Census *census, Error *error);

/* Writes the three files into `dir`. None appears unless all are complete. */
bool assay_origin_save(const Origin *origin, const char *dir, Census *census, Error *error);

int64_t assay_census_total(const Census *census);

/* DIR/bid.jsonl, for the caller to free. */
char *assay_stream_path(const char *dir, Stream stream);
