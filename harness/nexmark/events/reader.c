/* Reads events from a folder with a file for each stream, or from one file that combines them. */
#include "harness/core/files.h"
#include "harness/core/lines.h"
#include "harness/core/utf8.h"
#include "harness/nexmark/events/batch.h"
#include "harness/nexmark/events/feed.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    char *path;
    Lines lines;
    Buffer clean;
    Strings batch; /* the events of the current line, if that is an array */
    size_t taken;  /* of those */
    Event event;   /* of the current line */
    int64_t bytes; /* that its lines would take in a plain file */
    bool ended;
} EventFile;

typedef struct {
    Feed feed;
    EventFile files[STREAM_COUNT];
    size_t file_count; /* 1 for the combined form */
    Record record;
    Findings *findings, unwanted;
    BadLines *bad_lines;
    EventFile *delivered; /* whose current line has been handed out */
} Reader;

/* Whether it has nothing but its lines: no compression, byte-order mark, carriage return or blank line. */
static bool is_plain(const EventFile *file)
{
    struct stat status;
    return !file->lines.compressed && stat(file->path, &status) == 0 && S_ISREG(status.st_mode) &&
           status.st_size == file->bytes;
}

static bool read_event(Reader *reader, EventFile *file, const char *text, size_t length, Error *error)
{
    bool combined = reader->file_count == 1;
    file->event = (Event){(Stream)(file - reader->files), 0, text, length};
    return assay_record_parse(&reader->record, text, length, error) &&
           (!combined || assay_event_type(&reader->record, &file->event.stream, error)) &&
           assay_event_conform(&file->event, &reader->record, combined, reader->findings, &file->clean,
                               error);
}

static bool read_item(Reader *reader, EventFile *file, size_t index, Error *error)
{
    const char *text = file->batch.items[index];
    return read_event(reader, file, text, strlen(text), error) ||
           assay_fail_within(error, "item %zu", index + 1);
}

/* Every item is checked before any is handed out, so that a bad line is left out whole. */
static bool read_batch(Reader *reader, EventFile *file, Error *error)
{
    const Lines *lines = &file->lines;
    reader->findings->respelled = true;
    bool ok = assay_utf8_check(lines->text, lines->length, error) &&
              assay_batch_split(lines->text, &file->batch, error);
    for (size_t i = 0; ok && i < file->batch.count; i++)
        ok = read_item(reader, file, i, error);
    file->taken = ok ? 0 : file->batch.count;
    return ok;
}

static bool advance(Reader *reader, EventFile *file, Error *error)
{
    Error fault;
    const Lines *lines = &file->lines;
    while (file->taken == file->batch.count && assay_lines_next(&file->lines)) {
        assay_strings_free(&file->batch);
        file->taken = 0;
        file->bytes += (int64_t)lines->length + 1;
        if (lines->text[strspn(lines->text, " \t")] == '[') {
            if (read_batch(reader, file, &fault))
                continue;
        } else if (read_event(reader, file, lines->text, lines->length, &fault)) {
            return true;
        }
        assay_lines_blame(lines, &fault);
        if (!reader->bad_lines)
            return assay_fail(error, "%s\n  --bad-lines FILE skips such lines, and keeps them", fault.text);
        assay_bad_lines_add(reader->bad_lines, &file->lines, fault.text);
        assay_record_free(&reader->record); /* Its parser may have stopped in the middle of a value. */
    }
    if (file->taken < file->batch.count)
        return read_item(reader, file, file->taken++, error);
    file->ended = true;
    reader->findings->respelled |= reader->file_count == 1 || !is_plain(file);
    return assay_lines_check(&file->lines, error);
}

static bool next(Feed *feed, Event *event, Error *error)
{
    Reader *reader = (Reader *)feed;
    feed->failed = reader->delivered && !advance(reader, reader->delivered, error);
    EventFile *oldest = NULL;
    for (EventFile *file = reader->files; file < reader->files + reader->file_count; file++)
        if (!file->ended && (!oldest || file->event.time_ms < oldest->event.time_ms))
            oldest = file;
    if (feed->failed || !oldest)
        return false;
    reader->delivered = oldest;
    *event = oldest->event;
    return true;
}

static void close_reader(Feed *feed)
{
    Reader *reader = (Reader *)feed;
    for (EventFile *file = reader->files; file < reader->files + reader->file_count; file++) {
        assay_lines_close(&file->lines);
        assay_buffer_free(&file->clean);
        assay_strings_free(&file->batch);
        free(file->path);
    }
    assay_record_free(&reader->record);
    free(reader);
}

static char *find_stream(const char *dir, Stream stream)
{
    OWNED char *plain = assay_stream_path(dir, stream);
    OWNED char *compressed = assay_format("%s.gz", plain);
    return assay_copy(!assay_file_exists(plain) && assay_file_exists(compressed) ? compressed : plain);
}

bool assay_input_is_folder(const char *path)
{
    struct stat status;
    return strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

Feed *assay_feed_read(const Origin *origin, Error *error)
{
    const char *path = origin->dir;
    bool folder = assay_input_is_folder(path);
    Reader *reader = assay_alloc(1, sizeof *reader);
    *reader = (Reader){.feed = {.next = next, .close = close_reader},
                       .file_count = folder ? STREAM_COUNT : 1,
                       .findings = origin->findings ? origin->findings : &reader->unwanted,
                       .bad_lines = origin->bad_lines};
    for (EventFile *file = reader->files; file < reader->files + reader->file_count; file++) {
        file->path = folder ? find_stream(path, (Stream)(file - reader->files))
                            : assay_copy(strcmp(path, "-") == 0 ? "/dev/stdin" : path);
        if (!assay_lines_open(&file->lines, file->path, error) || !advance(reader, file, error)) {
            close_reader(&reader->feed);
            return NULL;
        }
    }
    return &reader->feed;
}
