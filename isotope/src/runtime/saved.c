/* Takes a checkpoint's body apart. */
#include "runtime/saved.h"

#include <sys/param.h>

#include "runtime/route.h"

static void read_struct(Reader *reader, void *to, size_t size)
{
    memcpy(to, iso_get_words(reader, size / sizeof(uint64_t)), size);
}

static Reader *keep_reader(Reader reader)
{
    return iso_copy_items(&reader, sizeof reader);
}

/* The word for the bad lines is one more than their length, or 0 if they were not kept. */
static void read_first_format(Saved *saved, const IsoJob *job)
{
    Reader *body = &saved->file->body;
    size_t count = job->plan->operators.count;
    uint64_t *rejects = ISO_NEW(uint64_t);

    read_struct(body, &saved->summary, offsetof(Summary, run_id));
    saved->summary.discards -= job->plan->fingerprint;
    if (saved->summary.discards > 1)
        iso_raise(ISO_ERROR_STATE,
                  "it belongs to another plan, or to this one with other parameters; a checkpoint of "
                  "format 1 must be resumed once before its job can change");

    const uint64_t *words = iso_get_words(body, count + 1);
    saved->manifest = job->log->manifest;

    saved->positions = ISO_NEW_ARRAY(Reader *, saved->manifest.count + 1);
    for (size_t i = 0; i < saved->manifest.count; i++) {
        const ManifestEntry *entry = &saved->manifest.items[i];
        const uint64_t *word = words + entry->op->id;

        saved->positions[i] = entry->is.role == ENTRY_SOURCE
                                  ? body
                                  : keep_reader((Reader){word, word + (entry->is.role == ENTRY_SINK)});
    }
    *rejects = words[count] - 1;
    saved->positions[saved->manifest.count] = keep_reader((Reader){rejects, rejects + (words[count] > 0)});
}

static Reader next_piece(Reader *body, PieceHead *head)
{
    head->tag = iso_get(body);
    head->serial = iso_get(body);
    return iso_get_section(body);
}

static uint64_t serial_limit(const Saved *saved)
{
    return (saved->tally.blocks + 1) * SERIALS_PER_BLOCK;
}

static void read_struck(Saved *saved)
{
    PieceHead head;

    saved->struck = ISO_NEW_ARRAY(uint64_t, serial_limit(saved) / 64);
    for (Reader body = saved->file->body; !iso_reader_done(&body);) {
        Reader piece = next_piece(&body, &head);

        for (size_t i = 0; head.tag == PIECE_STRUCK && i < 2 * (size_t)(piece.end - piece.at); i++) {
            Serial serial = (Serial)(piece.at[i / 2] >> i % 2 * 32);

            if (serial >= serial_limit(saved))
                iso_raise_damaged();
            saved->struck[serial / 64] |= UINT64_C(1) << serial % 64;
        }
    }
}

static void read_log(Saved *saved, const IsoJob *job)
{
    const Buffer *today = &job->log->manifest_words;
    Reader body = saved->file->body;
    PieceHead head;
    Reader manifest = next_piece(&body, &head), last = manifest;
    size_t pieces = 0, manifest_bytes = (manifest.end - manifest.at) * sizeof(uint64_t);

    if (head.tag != PIECE_MANIFEST)
        iso_raise_damaged();
    saved->manifest = iso_manifest_read(manifest);
    saved->same_job = sizeof head + manifest_bytes == today->length &&
                      memcmp(manifest.at, today->bytes + sizeof head, manifest_bytes) == 0;
    for (; !iso_reader_done(&body); pieces++)
        last = next_piece(&body, &head);
    read_struct(&last, &saved->summary, sizeof(Summary));
    read_struct(&last, &saved->tally, sizeof(Tally));
    if (head.tag != PIECE_POSITIONS || saved->tally.blocks > pieces || serial_limit(saved) > SERIAL_PARITY)
        iso_raise_damaged();
    saved->positions = ISO_NEW_ARRAY(Reader *, saved->manifest.count + 1);
    for (size_t i = 0; i <= saved->manifest.count; i++)
        saved->positions[i] = keep_reader(iso_get_section(&last));
    read_struck(saved);
}

Saved *iso_saved_read(const IsoJob *job, bool pending)
{
    Saved *saved = ISO_NEW(Saved);

    saved->file = iso_checkpoint_file_read(job->checkpoints->folder, pending);
    saved->format = (int)saved->file->header.format;
    if (saved->format)
        (saved->format == 1 ? read_first_format : read_log)(saved, job);
    if (saved->format && saved->summary.discards != job->options.discard)
        iso_raise(ISO_ERROR_STATE, "its job ran %s --discard", saved->summary.discards ? "with" : "without");
    return saved;
}

static bool has_live(const uint64_t *struck, Serial first, Serial end)
{
    while (first < end && iso_is_struck(struck, first))
        first++;
    return first < end;
}

/* `serial` is the first record's, or 0 in format 1. */
static void load_records(const Saved *saved, Worker *worker, size_t entry, Reader records, uint64_t serial)
{
    const IsoJob *job = worker->job;
    Task *task = worker->tasks[job->log->manifest.items[saved->bequests[entry].heir].op->id];
    const Record common = {.conversions = saved->bequests[entry].conversions,
                           &worker->context.scratch,
                           .stamped = saved->manifest.items[entry].is.stamped,
                           .struck = saved->struck,
                           job->log->can_go_on};
    Interrupted outer = iso_task_enter(task);

    for (uint64_t end; !iso_reader_done(&records); serial = end) {
        const Row *key = iso_get_row(&records, &task->op->inputs.items[0].key);
        uint64_t length = iso_get(&records), items = length >> 32;
        const uint64_t *words = iso_get_words(&records, (uint32_t)length);

        end = saved->struck ? serial + MAX(items, 1) : 0;
        if (saved->struck ? serial == 0 || serial > end || end > serial_limit(saved) : items)
            iso_raise_damaged();
        if (saved->struck && !has_live(saved->struck, (Serial)serial, (Serial)end))
            continue;
        if (iso_route_key(task, key, job->stats.threads) == worker->index) {
            Record record = common;

            record.key = key;
            record.hash = iso_row_hash(key, worker->context.seed);
            record.words = (Reader){words, words + (uint32_t)length};
            record.is_run = items > 0;
            record.serial = record.continued && !record.is_run ? (Serial)serial : 0;
            record.next_item = (Serial)serial;
            record.end_item = (Serial)end;
            task->type->load(task, &record);
            iso_journal_strike(&record.serial);
        }
        iso_arena_reset(&worker->context.scratch);
    }
    iso_task_leave(task, outer);
}

static size_t entry_with_id(const Manifest *manifest, uint64_t id)
{
    size_t entry = 0;

    while (entry < manifest->count &&
           ((uint64_t)manifest->items[entry].op->id != id || manifest->items[entry].is.role != ENTRY_STATE))
        entry++;
    return entry;
}

void iso_saved_load_state(const Saved *saved, Worker *worker)
{
    for (Reader body = saved->file->body; !iso_reader_done(&body);) {
        PieceHead head = {.tag = saved->format == 1 ? entry_with_id(&saved->manifest, iso_get(&body)) : 0};
        Reader records = saved->format == 1 ? iso_get_section(&body) : next_piece(&body, &head);

        if (head.tag >= PIECE_POSITIONS)
            continue;
        if (head.tag >= saved->manifest.count || saved->manifest.items[head.tag].is.role != ENTRY_STATE)
            iso_raise_damaged();
        if (saved->bequests[head.tag].heir != NO_ENTRY)
            load_records(saved, worker, head.tag, records, head.serial);
    }
}

void iso_saved_close(Saved *saved)
{
    iso_checkpoint_file_close(saved->file);
    iso_free(saved->struck);
}
