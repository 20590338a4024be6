/* Writes a table as a folder of part files, with a subfolder for each partition.
 *
 * A part is open, then closed, then prepared by a checkpoint, and published once that is durable. A restore
 * cuts the checkpoint's parts back to their lengths and deletes later ones, so every row shows exactly once.
 * Without checkpoints a live job publishes parts as they close, and any other does so at its end. */
#include <assert.h>
#include <inttypes.h>

#include "base/clock.h"
#include "io/filesystem.h"
#include "io/part_files.h"
#include "io/sink.h"
#include "state/table.h"
#include "value/timestamp.h"

#define TEND_MS 100

/* A partition's folder. */
typedef struct {
    PartFile open; /* its length is 0 while there is none */
    double opened_ms, written_ms;
    Buffer pending;
    int64_t due;   /* when it is complete, by the clock or by the watermark */
    bool unmarked; /* it has rows that no success file stands for */
} Bucket;

typedef ISO_LIST(PartFile) PartList;

typedef struct {
    Sink base;
    const FilesystemSettings *settings;
    const IoContext *io;
    bool overwrites, restored;
    int64_t started_ms; /* the job's first start */
    const char *stem;
    uint64_t next_number;

    pthread_mutex_t lock; /* for `write` */
    Table buckets;
    Pool pool;
    Arena scratch;
    Buffer name;
    ISO_LIST(Bucket *) filled;
    PartList closed;
    int64_t watermark;
    double tended_ms;

    /* From `prepare` to `publish`, which may run beside the job. */
    PartList prepared, unfinished;
    ISO_LIST(Bucket *) complete;
} FolderSink;

/* `name` follows the table's path. */
static Bucket *find_bucket(FolderSink *sink, Text name)
{
    const Row *key = iso_row_of_cell(TYPE_OF(STRING), (Cell){.text = name}, &sink->scratch);
    Bucket *bucket = iso_table_get(&sink->buckets, &sink->pool, iso_row_hash(key, sink->io->run_id), key);

    if (!bucket->open.folder)
        bucket->open = (PartFile){
            iso_format("%s%.*s", sink->settings->path, (int)name.length, name.length ? name.bytes : ""),
            .stem = sink->stem};
    iso_arena_reset(&sink->scratch);
    return bucket;
}

static void close_part(FolderSink *sink, Bucket *bucket)
{
    if (bucket->open.length)
        ISO_APPEND(sink->closed, bucket->open);
    bucket->open.length = 0;
}

static void append(FolderSink *sink, Bucket *bucket, Text bytes)
{
    bucket->written_ms = iso_clock_steady_ms();
    if (bucket->open.length == 0) {
        iso_folder_create(bucket->open.folder);
        bucket->open.number = sink->next_number++;
        bucket->opened_ms = bucket->written_ms;
    }
    iso_part_append(&bucket->open, bytes);
    if (bucket->open.length >= (uint64_t)sink->settings->roll_bytes)
        close_part(sink, bucket);
}

static Bucket *bucket_of(FolderSink *sink, const Value *partition)
{
    const FilesystemSettings *settings = sink->settings;

    sink->name.length = 0;
    iso_partition_folder(settings, partition, &sink->name);

    Bucket *bucket = find_bucket(sink, (Text){sink->name.bytes, sink->name.length});
    if (settings->success_file && !bucket->unmarked) {
        bucket->unmarked = true;
        bucket->due =
            iso_saturating_add(settings->trigger == COMMIT_BY_CLOCK ? iso_clock_epoch_ms()
                                                                    : iso_partition_time(settings, partition),
                               settings->commit_delay);
    }
    return bucket;
}

static void write_locked(FolderSink *sink, const Outgoing *records)
{
    if (sink->settings->partition_keys.count == 0)
        append(sink, sink->buckets.entries[0], records->values.bytes);
    for (size_t i = 0; sink->settings->partition_keys.count && i < records->values.message_count; i++) {
        Bucket *bucket = bucket_of(sink, records->attributes + i * records->attribute_count);
        Text line = iso_message_text(records->values, i);

        assert(line.bytes);
        if (bucket->pending.length == 0)
            ISO_APPEND(sink->filled, bucket);
        iso_buffer_append(&bucket->pending, line.bytes, line.length + 1);
    }
    for (; sink->filled.count; sink->filled.count--) {
        Bucket *bucket = sink->filled.items[sink->filled.count - 1];

        append(sink, bucket, (Text){bucket->pending.bytes, bucket->pending.length});
        iso_free(bucket->pending.bytes);
        bucket->pending = (Buffer){0};
    }
}

typedef struct {
    FolderSink *sink;
    const Outgoing *records;
} Writing;

static void try_writing(void *writing)
{
    write_locked(((Writing *)writing)->sink, ((Writing *)writing)->records);
}

static void folder_write(Sink *base, const Outgoing *records)
{
    FolderSink *sink = (FolderSink *)base;
    IsoError error;

    pthread_mutex_lock(&sink->lock);
    bool written = iso_try(iso_current_heap(), &error, try_writing, &(Writing){sink, records});
    pthread_mutex_unlock(&sink->lock);
    if (!written)
        iso_reraise(&error);
}

static bool is_complete(const FolderSink *sink, const Bucket *bucket)
{
    if (!bucket->unmarked || sink->watermark == INT64_MAX)
        return bucket->unmarked;
    return !sink->overwrites &&
           (sink->settings->trigger == COMMIT_BY_CLOCK ? iso_clock_epoch_ms() >= bucket->due
                                                       : sink->watermark > bucket->due);
}

/* An overwrite publishes nothing before its end, so its prepared parts add up. */
static void folder_prepare(Sink *base, bool last)
{
    FolderSink *sink = (FolderSink *)base;
    const FilesystemSettings *settings = sink->settings;
    double now = iso_clock_steady_ms();

    if (!sink->overwrites)
        sink->prepared.count = sink->complete.count = 0;
    sink->unfinished.count = 0;
    for (uint32_t i = 0; i < sink->buckets.count; i++) {
        Bucket *bucket = sink->buckets.entries[i];
        bool complete = is_complete(sink, bucket);

        if (last || complete || (settings->rolls_at_checkpoints && sink->io->checkpoint_ms) ||
            now - bucket->opened_ms >= (double)settings->roll_ms ||
            now - bucket->written_ms >= (double)settings->roll_idle_ms)
            close_part(sink, bucket);
        if (bucket->open.length)
            ISO_APPEND(sink->unfinished, bucket->open);
        if (complete)
            ISO_APPEND(sink->complete, bucket);
        bucket->unmarked &= !complete;
    }
    for (size_t i = 0; i < sink->closed.count; i++)
        ISO_APPEND(sink->prepared, sink->closed.items[i]);
    sink->closed.count = 0;
}

static void folder_sync(Sink *base)
{
    const FolderSink *sink = (FolderSink *)base;

    for (size_t i = 0; i < sink->prepared.count; i++)
        iso_part_sync(&sink->prepared.items[i]);
    for (size_t i = 0; i < sink->unfinished.count; i++)
        iso_part_sync(&sink->unfinished.items[i]);
}

static void publish_prepared(const FolderSink *sink)
{
    for (size_t i = 0; i < sink->prepared.count; i++)
        iso_part_publish(&sink->prepared.items[i], sink->io->checkpoint_ms);
    for (size_t i = 0; i < sink->complete.count; i++)
        iso_folder_mark(sink->complete.items[i]->open.folder, sink->settings->success_file);
}

static void folder_publish(Sink *base)
{
    if (!((FolderSink *)base)->overwrites)
        publish_prepared((FolderSink *)base);
}

static void folder_tend(Sink *base, int64_t watermark)
{
    FolderSink *sink = (FolderSink *)base;

    sink->watermark = watermark;
    if (sink->io->checkpoint_ms || !sink->io->live || iso_clock_steady_ms() - sink->tended_ms < TEND_MS)
        return;
    sink->tended_ms = iso_clock_steady_ms();
    folder_prepare(base, false);
    folder_publish(base);
}

static void folder_flush(Sink *base)
{
    folder_prepare(base, true);
}

/* A job that is run again after its end must spare what later jobs have added. */
static bool folder_finish(Sink *base, bool complete)
{
    FolderSink *sink = (FolderSink *)base;

    if (sink->overwrites && !complete)
        return false;
    for (uint32_t i = 0; sink->overwrites && i < sink->buckets.count; i++)
        iso_parts_replace(((Bucket *)sink->buckets.entries[i])->open.folder, sink->stem,
                          sink->restored ? sink->started_ms : INT64_MAX);
    publish_prepared(sink);
    return true;
}

static void save_folder(const FolderSink *sink, const char *folder, Buffer *out)
{
    const char *name = folder + strlen(sink->settings->path);

    iso_put_text(out, (Text){name, strlen(name)});
}

static void save_part(const FolderSink *sink, PartFile part, Buffer *out)
{
    save_folder(sink, part.folder, out);
    iso_put(out, part.number);
    iso_put(out, part.length);
}

static void save_mark(const FolderSink *sink, const Bucket *bucket, int64_t due, Buffer *out)
{
    save_folder(sink, bucket->open.folder, out);
    iso_put(out, due);
}

static void folder_save(Sink *base, Buffer *out)
{
    const FolderSink *sink = (FolderSink *)base;

    iso_put_text(out, (Text){sink->stem, strlen(sink->stem)});
    iso_put(out, sink->overwrites);
    iso_put(out, sink->started_ms);
    iso_put(out, sink->next_number);

    size_t parts = iso_section_begin(out);
    for (size_t i = 0; i < sink->prepared.count; i++)
        save_part(sink, sink->prepared.items[i], out);
    for (size_t i = 0; i < sink->unfinished.count; i++)
        save_part(sink, sink->unfinished.items[i], out);
    iso_section_end(out, parts);
    for (size_t i = 0; i < sink->complete.count; i++)
        save_mark(sink, sink->complete.items[i], INT64_MIN, out);
    for (uint32_t i = 0; i < sink->buckets.count; i++) {
        const Bucket *bucket = sink->buckets.entries[i];

        if (bucket->unmarked)
            save_mark(sink, bucket, bucket->due, out);
    }
}

/* The parts that were open are closed too, and the next checkpoint publishes them. */
static void restore(FolderSink *sink, Reader *saved)
{
    Text stem = iso_get_text(saved);

    sink->stem = iso_format("%.*s", (int)stem.length, stem.bytes);
    sink->overwrites = iso_get(saved);
    sink->started_ms = (int64_t)iso_get(saved);
    sink->next_number = iso_get(saved);
    sink->restored = true;
    iso_parts_discard(sink->settings->path, sink->stem, sink->next_number);
    for (Reader parts = iso_get_section(saved); !iso_reader_done(&parts);) {
        PartFile part = find_bucket(sink, iso_get_text(&parts))->open;

        part.number = iso_get(&parts);
        part.length = iso_get(&parts);
        if (iso_part_restore(&part))
            ISO_APPEND(sink->closed, part);
    }
    while (!iso_reader_done(saved)) {
        Bucket *bucket = find_bucket(sink, iso_get_text(saved));

        bucket->unmarked = true;
        bucket->due = (int64_t)iso_get(saved);
    }
}

static void discard_unpublished(void *resource)
{
    const FolderSink *sink = resource;

    iso_parts_discard(sink->settings->path, sink->stem, 0);
}

static FolderSink *new_sink(const Endpoint *endpoint, IoContext *io, Reader *saved)
{
    FolderSink *sink = ISO_NEW(FolderSink);

    *sink = (FolderSink){{&iso_folder_sink},
                         endpoint->settings,
                         io,
                         endpoint->overwrites,
                         .started_ms = iso_clock_epoch_ms(),
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .buckets.payload_size = sizeof(Bucket),
                         .watermark = INT64_MIN};
    sink->stem = iso_format("part-%011" PRIx64 "-%016" PRIx64 "-", (uint64_t)sink->started_ms,
                            io->run_id + io->folders_opened++);
    if (saved)
        restore(sink, saved);
    return sink;
}

/* An overwrite that never ended leaves the table as it was. */
static void folder_retire(const char *name, IoContext *io, Reader *saved)
{
    FolderSink *sink =
        new_sink(&(Endpoint){name, .settings = &(FilesystemSettings){.path = name}}, io, saved);

    if (sink->overwrites)
        discard_unpublished(sink);
    for (size_t i = 0; !sink->overwrites && i < sink->closed.count; i++)
        iso_part_publish(&sink->closed.items[i], true);
}

static Sink *folder_open(const Endpoint *endpoint, IoContext *io, Reader *saved)
{
    FolderSink *sink = new_sink(endpoint, io, saved);

    iso_folder_create(sink->settings->path);
    if (sink->settings->partition_keys.count == 0)
        find_bucket(sink, (Text){0});
    if (!io->checkpoint_ms)
        iso_heap_defer(discard_unpublished, sink);
    return &sink->base;
}

const SinkType iso_folder_sink = {.name = "folder",
                                  .open = folder_open,
                                  .write = folder_write,
                                  .tend = folder_tend,
                                  .flush = folder_flush,
                                  .finish = folder_finish,
                                  .prepare = folder_prepare,
                                  .save = folder_save,
                                  .sync = folder_sync,
                                  .publish = folder_publish,
                                  .retire = folder_retire};
