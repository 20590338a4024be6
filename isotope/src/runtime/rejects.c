/* Finds the text of records that failed, and writes them. */
#include "runtime/rejects.h"

#include <stdlib.h>
#include <sys/param.h>

#include "io/dead_letters.h"

const char *iso_place_name(ChunkPlace place, RowOrigin origin)
{
    Source *source = place.source->source;
    const char *record = source->type->locate(source, place.chunk, place.earlier, origin.record);

    if (!origin.object)
        return record;

    const char *object = iso_format("%s, object %u", record, origin.object);

    iso_free((void *)record);
    return object;
}

static void append_letter(Buffer *out, ChunkPlace place, RowOrigin origin, const char *reason, Text record)
{
    const char *position = iso_place_name(place, origin);

    iso_dead_letter_append(out, (DeadLetter){iso_source_name(place.source->op), reason, position, record});
    iso_free((void *)position);
}

static void write_and_free(const Feed *feed, Buffer lines)
{
    feed->rejects->type->write(feed->rejects, &(Outgoing){.values.bytes = {lines.bytes, lines.length}});
    iso_free(lines.bytes);
}

void iso_reject_undecoded(Feed *feed, ChunkPlace place, Decoded decoded, bool as_letters)
{
    Buffer lines = {0};

    if (!feed->first_rejection)
        feed->first_rejection =
            iso_format("%s: %s", iso_place_name(place, (RowOrigin){.record = (uint32_t)decoded.bad->index}),
                       decoded.bad->problem);
    if (!feed->rejects)
        iso_raise(ISO_ERROR_DATA, "%s", feed->first_rejection);
    for (const BadRecord *bad = decoded.bad; bad < decoded.bad + decoded.bad_count; bad++)
        if (as_letters)
            append_letter(&lines, place, (RowOrigin){.record = (uint32_t)bad->index}, bad->problem,
                          (Text){bad->text.bytes, bad->text.length - (bad->text.length > 0)});
        else
            iso_buffer_append(&lines, bad->text.bytes, bad->text.length);
    write_and_free(feed, lines);
}

/* Of the first record in a piece of a file, with its line feed. A format may let it span lines. */
static size_t record_length(const Format *format, Text rest)
{
    size_t enough = (const char *)memchr(rest.bytes, '\n', rest.length) + 1 - rest.bytes,
           too_few = enough - 1;

    for (; format->frame && enough < rest.length && !format->frame(format, (Text){rest.bytes, enough});
         enough = MIN(2 * enough, rest.length))
        too_few = enough;
    while (too_few + 1 < enough) {
        size_t middle = too_few + (enough - too_few) / 2;

        *(format->frame && format->frame(format, (Text){rest.bytes, middle}) ? &enough : &too_few) = middle;
    }
    return enough;
}

/* Goes forwards through a chunk's lines. */
typedef struct {
    Text rest;
    uint64_t line;
} LineCursor;

static Text record_text(ChunkPlace place, LineCursor *cursor, uint32_t record)
{
    const Format *format = place.source->op->reader->value.format;

    if (!format)
        return (Text){0};
    if (place.chunk->values.messages)
        return iso_message_text(place.chunk->values, record);
    for (; cursor->line < record; cursor->line++) {
        size_t length =
            (const char *)memchr(cursor->rest.bytes, '\n', cursor->rest.length) + 1 - cursor->rest.bytes;

        cursor->rest = (Text){cursor->rest.bytes + length, cursor->rest.length - length};
    }
    return (Text){cursor->rest.bytes, record_length(format, cursor->rest) - 1};
}

static int by_origin(const void *left, const void *right)
{
    RowOrigin a = ((const RowFailure *)left)->origin, b = ((const RowFailure *)right)->origin;

    return a.record != b.record ? (a.record > b.record) - (a.record < b.record)
                                : (a.object > b.object) - (a.object < b.object);
}

size_t iso_reject_failed(const Feed *feed, ChunkPlace place, RowFailures *failures)
{
    LineCursor cursor = {.rest = place.chunk->values.bytes};
    Buffer lines = {0};
    size_t count = 0;

    if (failures->count == 0)
        return 0;
    qsort(failures->items, failures->count, sizeof *failures->items, by_origin);
    for (const RowFailure *failure = failures->items; failure < failures->items + failures->count;
         failure++) {
        if (failure > failures->items && by_origin(failure - 1, failure) == 0)
            continue;
        append_letter(&lines, place, failure->origin, failure->reason,
                      record_text(place, &cursor, failure->origin.record));
        count++;
    }
    write_and_free(feed, lines);
    return count;
}
