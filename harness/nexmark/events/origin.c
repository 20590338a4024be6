/* Plays the events of an origin: to a handler, or into files. */
#include "harness/nexmark/events/origin.h"

#include "harness/core/progress.h"
#include "harness/core/table.h"

#include <stdio_ext.h>
#include <xxhash.h>

#define PROGRESS_EVERY 65536
#define WRITE_BUFFER_BYTES (1 << 18)

/* A feed, and the event that it has ready. */
typedef struct {
    Feed *feed;
    Event event;
    bool has_event;
} Head;

int64_t assay_origin_events(const Origin *origin)
{
    int64_t events = 0;
    for (size_t i = 0; i < origin->count; i++)
        events += origin->tables[i]->rows;
    return events;
}

void assay_table_set_file(SourceTable *table, const char *path)
{
    table->files = KEEP_NEW(1, const char *);
    table->files[0] = table->path = path;
    table->file_count = 1;
    table->is_csv = table->needs_rewriting = false;
}

static size_t open_feeds(const Origin *origin, Head **heads)
{
    size_t count = 0, most = 1;
    for (size_t i = 0; i < origin->count; i++)
        most += origin->tables[i]->file_count;
    *heads = assay_alloc(most, sizeof **heads);
    if (origin->model)
        (*heads)[count++].feed = assay_feed_generate(origin->model);
    else if (origin->combined)
        (*heads)[count++].feed = assay_feed_read(
            (EventFile){origin->combined, origin->combined, origin->tables, 0, true, origin->bad_lines});
    for (size_t i = count ? STREAM_COUNT : 0; i < origin->count; i++) {
        /* A CSV file has been turned into JSON Lines, line for line, and the originals follow the copies. */
        const SourceTable *table = origin->tables[i];
        for (size_t f = 0; f < table->file_count; f++)
            (*heads)[count++].feed = assay_feed_read(
                (EventFile){table->files[f], table->files[f + table->is_csv * table->file_count],
                            origin->tables, i, false, origin->bad_lines});
    }
    return count;
}

typedef struct {
    Feed feed;
    Head *heads, *delivered;
    size_t count;
} Merger;

static bool next(Feed *feed, Event *event, Error *error)
{
    Merger *merger = (Merger *)feed;
    Head *oldest = NULL;
    for (Head *head = merger->heads; !feed->failed && head < merger->heads + merger->count; head++) {
        if (!merger->delivered || head == merger->delivered)
            head->has_event = head->feed->next(head->feed, &head->event, error);
        feed->failed = head->feed->failed;
        if (head->has_event && (!oldest || head->event.time_ms < oldest->event.time_ms))
            oldest = head;
    }
    if (feed->failed || !oldest)
        return false;
    merger->delivered = oldest;
    *event = oldest->event;
    return true;
}

static void close_merger(Feed *feed)
{
    const Merger *merger = (Merger *)feed;
    for (size_t i = 0; i < merger->count; i++)
        merger->heads[i].feed->close(merger->heads[i].feed);
}

static void count(SourceTable *table, const Event *event)
{
    if (table->rows++ == 0 || event->time_ms > table->newest_ms)
        table->newest_ms = event->time_ms;
    if (table->newest_ms - event->time_ms > table->disorder_ms)
        table->disorder_ms = table->newest_ms - event->time_ms;
    table->bytes += (int64_t)event->length + 1;
}

bool assay_origin_play(const Origin *origin, const char *activity, EventHandler handle, void *context,
                       uint64_t *digest, Error *error)
{
    OWNED Head *heads = NULL;
    Merger merger = {{.next = next, .close = close_merger}, .count = open_feeds(origin, &heads)};
    merger.heads = heads;
    Feed *feed = origin->probe_every ? assay_feed_probe(&merger.feed, origin->probe_every) : &merger.feed;
    for (size_t i = 0; i < origin->count; i++)
        origin->tables[i]->rows = origin->tables[i]->bytes = origin->tables[i]->disorder_ms = 0;
    bool ok = true;
    Event event;
    for (int64_t played = 0; ok && feed->next(feed, &event, error); played++) {
        if (played % PROGRESS_EVERY == 0)
            assay_progress("%s: %s events", activity, assay_figure_count((double)played).text);
        count(origin->tables[event.table], &event);
        if (digest)
            *digest = XXH3_64bits_withSeed(event.json, event.length, played ? *digest : 0);
        ok = !handle || handle(context, &event, error);
    }
    ok = ok && !feed->failed;
    feed->close(feed);
    return ok;
}

static bool write_event(void *files, const Event *event, Error *error)
{
    const AtomicFile *file = (AtomicFile *)files + event->table;
    if (fwrite(event->json, 1, event->length, file->stream) == event->length &&
        putc('\n', file->stream) != EOF)
        return true;
    return assay_fail(error, "cannot write %s: %m", file->path);
}

bool assay_origin_save(const Origin *origin, const char *dir, uint64_t *digest, Error *error)
{
    OWNED AtomicFile *files = assay_alloc(origin->count, sizeof *files);
    OWNED char *buffers = assay_alloc(origin->count, WRITE_BUFFER_BYTES);
    bool ok = assay_dir_make(dir, error);
    for (size_t i = 0; ok && i < origin->count; i++) {
        OWNED char *path = assay_format("%s/%s.jsonl", dir, origin->tables[i]->name);
        ok = assay_atomic_open(&files[i], path, error);
        if (ok) {
            files[i].unsynced = true;
            setvbuf(files[i].stream, buffers + i * WRITE_BUFFER_BYTES, _IOFBF, WRITE_BUFFER_BYTES);
            __fsetlocking(files[i].stream, FSETLOCKING_BYCALLER);
        }
    }
    ok = ok && assay_origin_play(origin, origin->model ? "generating" : "converting the input", write_event,
                                 files, digest, error);
    for (size_t i = 0; ok && i < origin->count; i++)
        ok = fflush(files[i].stream) == 0 || assay_fail(error, "cannot write %s: %m", files[i].path);
    for (size_t i = 0; i < origin->count; i++) {
        if (ok)
            assay_table_set_file(origin->tables[i], KEEP_FORMAT("%s", files[i].path));
        ok = ok && assay_atomic_commit(&files[i], error);
        assay_atomic_discard(&files[i]);
    }
    return ok;
}
