/* Plays the events of an origin: to a handler, or into files. */
#include "harness/nexmark/events/feed.h"

#include "harness/core/files.h"
#include "harness/core/progress.h"
#include "harness/core/table.h"

#include <stdio_ext.h>
#include <xxhash.h>

#define PROGRESS_EVERY 65536
#define WRITE_BUFFER_BYTES (1 << 18)

char *assay_stream_path(const char *dir, Stream stream)
{
    return assay_format("%s/%s.jsonl", dir, assay_stream_names[stream]);
}

int64_t assay_census_total(const Census *census)
{
    return census->rows[PERSON] + census->rows[AUCTION] + census->rows[BID];
}

static void count(Census *census, int64_t *newest_ms, const Event *event)
{
    if (census->rows[event->stream]++ == 0 || event->time_ms > *newest_ms)
        *newest_ms = event->time_ms;
    if (*newest_ms - event->time_ms > census->disorder_ms)
        census->disorder_ms = *newest_ms - event->time_ms;
    census->bytes[event->stream] += (int64_t)event->length + 1;
    census->digest = XXH3_64bits_withSeed(event->json, event->length, census->digest);
}

bool assay_origin_play(const Origin *origin, const char *activity, EventHandler handle, void *context,
                       Census *census, Error *error)
{
    Feed *feed = origin->dir ? assay_feed_read(origin, error) : assay_feed_generate(&origin->workload);
    if (!feed)
        return false;
    if (origin->probe_every)
        feed = assay_feed_probe(feed, origin->probe_every);
    *census = (Census){0};
    int64_t newest_ms[STREAM_COUNT] = {0};
    bool ok = true;
    Event event;
    for (int64_t played = 0; ok && feed->next(feed, &event, error); played++) {
        if (played % PROGRESS_EVERY == 0)
            assay_progress("%s: %s events", activity, assay_figure_count((double)played).text);
        count(census, &newest_ms[event.stream], &event);
        ok = !handle || handle(context, &event, error);
    }
    ok = ok && !feed->failed;
    feed->close(feed);
    return ok;
}

static bool write_event(void *files, const Event *event, Error *error)
{
    const AtomicFile *file = (AtomicFile *)files + event->stream;
    if (fwrite(event->json, 1, event->length, file->stream) == event->length &&
        putc('\n', file->stream) != EOF)
        return true;
    return assay_fail(error, "cannot write %s: %m", file->path);
}

bool assay_origin_save(const Origin *origin, const char *dir, Census *census, Error *error)
{
    AtomicFile files[STREAM_COUNT] = {0};
    OWNED char *buffers = assay_alloc(STREAM_COUNT, WRITE_BUFFER_BYTES);
    bool ok = assay_dir_make(dir, error);
    for (Stream stream = PERSON; ok && stream < STREAM_COUNT; stream++) {
        OWNED char *path = assay_stream_path(dir, stream);
        ok = assay_atomic_open(&files[stream], path, error);
        if (ok) {
            files[stream].unsynced = true;
            setvbuf(files[stream].stream, buffers + (size_t)stream * WRITE_BUFFER_BYTES, _IOFBF,
                    WRITE_BUFFER_BYTES);
            __fsetlocking(files[stream].stream, FSETLOCKING_BYCALLER);
        }
    }
    ok = ok && assay_origin_play(origin, origin->dir ? "converting the input" : "generating", write_event,
                                 files, census, error);
    for (Stream stream = PERSON; ok && stream < STREAM_COUNT; stream++)
        ok =
            fflush(files[stream].stream) == 0 || assay_fail(error, "cannot write %s: %m", files[stream].path);
    for (Stream stream = PERSON; stream < STREAM_COUNT; stream++) {
        ok = ok && assay_atomic_commit(&files[stream], error);
        assay_atomic_discard(&files[stream]);
    }
    return ok;
}
