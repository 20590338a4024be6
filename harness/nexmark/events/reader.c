/* Reads the events of one file. */
#include "harness/core/utf8.h"
#include "harness/nexmark/events/batch.h"
#include "harness/nexmark/events/feed.h"
#include "harness/nexmark/events/fields.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    Feed feed;
    EventFile file;
    Lines lines;
    Record record;
    Conformer conformer;
    Strings batch; /* the events of the current line, if that is an array */
    size_t taken;  /* of those */
    int64_t bytes; /* that its lines would take in a plain file */
} Reader;

/* Whether it has nothing but its lines: no compression, byte-order mark, carriage return or blank line. */
static bool is_plain(const Reader *reader)
{
    struct stat status;
    return !reader->lines.compressed && stat(reader->file.path, &status) == 0 && S_ISREG(status.st_mode) &&
           status.st_size == reader->bytes;
}

static bool read_event(Reader *reader, const char *text, size_t length, Event *event, Error *error)
{
    const EventFile *file = &reader->file;
    *event = (Event){file->table, 0, text, length};
    return assay_record_parse(&reader->record, text, length, error) &&
           (!file->is_combined || assay_event_type(&reader->record, file->tables, &event->table, error)) &&
           assay_event_conform(&reader->conformer, event, &reader->record, file->tables[event->table],
                               file->is_combined, error);
}

static bool read_item(Reader *reader, size_t index, Event *event, Error *error)
{
    const char *text = reader->batch.items[index];
    return read_event(reader, text, strlen(text), event, error) ||
           assay_fail_within(error, "item %zu", index + 1);
}

/* Every item is checked before any is handed out, so that a bad line is left out whole. */
static bool read_batch(Reader *reader, Event *event, Error *error)
{
    const Lines *lines = &reader->lines;
    reader->file.tables[reader->file.table]->needs_rewriting = true;
    bool ok = assay_utf8_check(lines->text, lines->length, error) &&
              assay_batch_split(lines->text, &reader->batch, error);
    for (size_t i = 0; ok && i < reader->batch.count; i++)
        ok = read_item(reader, i, event, error);
    reader->taken = ok ? 0 : reader->batch.count;
    return ok;
}

static bool next(Feed *feed, Event *event, Error *error)
{
    Reader *reader = (Reader *)feed;
    Lines *lines = &reader->lines;
    feed->failed = !lines->supply && !assay_lines_open(lines, reader->file.path, error);
    lines->path = reader->file.shown_as;
    for (Error fault; !feed->failed && reader->taken == reader->batch.count && assay_lines_next(lines);) {
        assay_strings_free(&reader->batch);
        reader->taken = 0;
        reader->bytes += (int64_t)lines->length + 1;
        if (lines->text[strspn(lines->text, " \t")] == '[') {
            if (read_batch(reader, event, &fault))
                continue;
        } else if (read_event(reader, lines->text, lines->length, event, &fault)) {
            return true;
        }
        assay_lines_blame(lines, &fault);
        feed->failed = !reader->file.bad_lines;
        if (feed->failed)
            return assay_fail(error, "%s\n  --bad-lines FILE skips such lines, and keeps them", fault.text);
        assay_bad_lines_add(reader->file.bad_lines, lines, fault.text);
        assay_record_free(&reader->record); /* Its parser may have stopped in the middle of a value. */
    }
    if (reader->taken < reader->batch.count)
        return read_item(reader, reader->taken++, event, error);
    reader->file.tables[reader->file.table]->needs_rewriting |= !is_plain(reader);
    feed->failed = feed->failed || !assay_lines_check(lines, error);
    return false;
}

static void close_reader(Feed *feed)
{
    Reader *reader = (Reader *)feed;
    assay_lines_close(&reader->lines);
    assay_conformer_free(&reader->conformer);
    assay_strings_free(&reader->batch);
    assay_record_free(&reader->record);
    free(reader);
}

Feed *assay_feed_read(EventFile file)
{
    Reader *reader = assay_alloc(1, sizeof *reader);
    *reader = (Reader){{.next = next, .close = close_reader}, .file = file};
    return &reader->feed;
}
