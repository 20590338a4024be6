/* Reads a folder of event files, refusing any line that the engines could not read alike. */
#include "harness/compare/record.h"
#include "harness/compare/value.h"
#include "harness/core/lines.h"
#include "harness/nexmark/events/feed.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef enum {
    FIELD_INTEGER,
    FIELD_TEXT,
    FIELD_TIME,
} FieldType;

typedef struct {
    const char *name;
    FieldType type;
} Field;

#define MAX_FIELDS 10

static const Field fields[STREAM_COUNT][MAX_FIELDS + 1] = {
    [PERSON] = {{"id", FIELD_INTEGER},
                {"name", FIELD_TEXT},
                {"emailAddress", FIELD_TEXT},
                {"creditCard", FIELD_TEXT},
                {"city", FIELD_TEXT},
                {"state", FIELD_TEXT},
                {"extra", FIELD_TEXT}},
    [AUCTION] = {{"id", FIELD_INTEGER},
                 {"itemName", FIELD_TEXT},
                 {"description", FIELD_TEXT},
                 {"initialBid", FIELD_INTEGER},
                 {"reserve", FIELD_INTEGER},
                 {"expires", FIELD_TIME},
                 {"seller", FIELD_INTEGER},
                 {"category", FIELD_INTEGER},
                 {"extra", FIELD_TEXT}},
    [BID] = {{"auction", FIELD_INTEGER},
             {"bidder", FIELD_INTEGER},
             {"price", FIELD_INTEGER},
             {"channel", FIELD_TEXT},
             {"url", FIELD_TEXT},
             {"extra", FIELD_TEXT}},
};

typedef struct {
    char *path;
    Lines lines;
    int64_t time_ms; /* of the current line */
    bool ended;
} EventFile;

typedef struct {
    Feed feed;
    EventFile files[STREAM_COUNT];
    Record record;
    Stream delivered; /* whose current line has been handed out; STREAM_COUNT for none */
} Reader;

static bool is_integer(const Cell *cell)
{
    char *end;
    errno = 0;
    (void)strtoll(cell->text, &end, 10);
    return cell->kind == CELL_EXACT && errno == 0 && *end == '\0';
}

static bool check_value(const Cell *cell, FieldType type, int64_t *time_ms, Error *error)
{
    static const char *const wanted[] = {
        [FIELD_INTEGER] = "a 64-bit integer",
        [FIELD_TEXT] = "a string",
        [FIELD_TIME] = "a timestamp such as \"" TIMESTAMP_EXAMPLE "\"",
    };
    if (type == FIELD_INTEGER
            ? is_integer(cell)
            : cell->kind == CELL_TEXT && (type == FIELD_TEXT || assay_timestamp_parse(cell->text, time_ms)))
        return true;
    OWNED_BUFFER found = {0};
    assay_cell_spell(cell, &found);
    return assay_fail(error, "field \"%s\": expected %s, found %.80s", cell->column, wanted[type],
                      found.bytes);
}

static bool is_null(const Cell *cell)
{
    return !cell || (cell->kind == CELL_LITERAL && strcmp(cell->text, "null") == 0);
}

static bool check_record(const Record *record, Stream stream, int64_t *time_ms, Error *error)
{
    for (const Field *field = fields[stream]; field->name; field++) {
        const Cell *cell = assay_record_get(record, field->name);
        if (!is_null(cell) && !check_value(cell, field->type, time_ms, error))
            return false;
    }
    const Cell *time = assay_record_get(record, TIME_COLUMN);
    if (is_null(time))
        return assay_fail(error, "field \"" TIME_COLUMN "\" is %s, and every event needs its time",
                          time ? "null" : "missing");
    return check_value(time, FIELD_TIME, time_ms, error);
}

static bool advance(Reader *reader, Stream stream, Error *error)
{
    EventFile *file = &reader->files[stream];
    file->ended = !assay_lines_next(&file->lines);
    if (file->ended)
        return assay_lines_check(&file->lines, error);
    return (assay_record_parse(&reader->record, file->lines.text, file->lines.length, error) &&
            check_record(&reader->record, stream, &file->time_ms, error)) ||
           assay_lines_blame(&file->lines, error);
}

static bool next(Feed *feed, Event *event, Error *error)
{
    Reader *reader = (Reader *)feed;
    feed->failed = reader->delivered != STREAM_COUNT && !advance(reader, reader->delivered, error);
    const EventFile *oldest = NULL;
    for (const EventFile *file = reader->files; file < reader->files + STREAM_COUNT; file++)
        if (!file->ended && (!oldest || file->time_ms < oldest->time_ms))
            oldest = file;
    if (feed->failed || !oldest)
        return false;
    reader->delivered = (Stream)(oldest - reader->files);
    *event = (Event){reader->delivered, oldest->time_ms, oldest->lines.text, oldest->lines.length};
    return true;
}

static void close_reader(Feed *feed)
{
    Reader *reader = (Reader *)feed;
    for (Stream stream = PERSON; stream < STREAM_COUNT; stream++) {
        assay_lines_close(&reader->files[stream].lines);
        free(reader->files[stream].path);
    }
    assay_record_free(&reader->record);
    free(reader);
}

Feed *assay_feed_read(const char *dir, Error *error)
{
    Reader *reader = assay_alloc(1, sizeof *reader);
    *reader = (Reader){.feed = {.next = next, .close = close_reader}, .delivered = STREAM_COUNT};
    for (Stream stream = PERSON; stream < STREAM_COUNT; stream++) {
        EventFile *file = &reader->files[stream];
        file->path = assay_stream_path(dir, stream);
        if (!assay_lines_open(&file->lines, file->path, error) || !advance(reader, stream, error)) {
            close_reader(&reader->feed);
            return NULL;
        }
    }
    return &reader->feed;
}
