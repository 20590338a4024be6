/* Brings events as people have them into the one form that every engine reads. */
#include "harness/nexmark/events/fields.h"

#include "harness/compare/value.h"
#include "harness/nexmark/events/values.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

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

/* Event time is each stream's first. */
static const Field fields[STREAM_COUNT][MAX_FIELDS + 1] = {
    [PERSON] = {{TIME_COLUMN, FIELD_TIME},
                {"id", FIELD_INTEGER},
                {"name", FIELD_TEXT},
                {"emailAddress", FIELD_TEXT},
                {"creditCard", FIELD_TEXT},
                {"city", FIELD_TEXT},
                {"state", FIELD_TEXT},
                {"extra", FIELD_TEXT}},
    [AUCTION] = {{TIME_COLUMN, FIELD_TIME},
                 {"id", FIELD_INTEGER},
                 {"itemName", FIELD_TEXT},
                 {"description", FIELD_TEXT},
                 {"initialBid", FIELD_INTEGER},
                 {"reserve", FIELD_INTEGER},
                 {"expires", FIELD_TIME},
                 {"seller", FIELD_INTEGER},
                 {"category", FIELD_INTEGER},
                 {"extra", FIELD_TEXT}},
    [BID] = {{TIME_COLUMN, FIELD_TIME},
             {"auction", FIELD_INTEGER},
             {"bidder", FIELD_INTEGER},
             {"price", FIELD_INTEGER},
             {"channel", FIELD_TEXT},
             {"url", FIELD_TEXT},
             {"extra", FIELD_TEXT}},
};

/* One line's fields. */
typedef struct {
    const Field *fields;
    const Cell *cells[MAX_FIELDS];
    int64_t numbers[MAX_FIELDS]; /* of integers and times */
    bool plain;
} Line;

/* What follows `name` at the start of a column, whatever its case and underscores; NULL if it is not there.
 */
static const char *after_name(const char *column, const char *name)
{
    for (; *name; column++) {
        if (*column == '_' && isalpha((unsigned char)column[1]) && isupper((unsigned char)*name))
            column++;
        if (tolower((unsigned char)*column) != tolower((unsigned char)*name++))
            return NULL;
    }
    return column;
}

static bool is_null(const Cell *cell)
{
    return !cell || (cell->kind == CELL_LITERAL && strcmp(cell->text, "null") == 0);
}

static bool refuse(const Cell *cell, const char *wanted, Error *error)
{
    OWNED_BUFFER found = {0};
    assay_cell_spell(cell, &found);
    return assay_fail(error, "field \"%s\": expected %s, found %.80s", cell->column, wanted, found.bytes);
}

/* `name` is the cell's column within the event. Unknown fields are passed over. */
static bool place_cell(Line *line, const Cell *cell, const char *name, Error *error)
{
    for (const Field *field = line->fields; field->name; field++) {
        const char *rest = after_name(name, field->name);
        if (rest && (*rest == '.' || *rest == '['))
            return assay_fail(error, "field \"%.*s\": expected one value, found %s",
                              (int)(rest - cell->column), cell->column,
                              *rest == '.' ? "an object" : "an array");
        if (!rest || *rest)
            continue;
        const Cell **place = &line->cells[field - line->fields];
        if (*place && strcmp((*place)->column, cell->column) != 0)
            return assay_fail(error, "fields \"%s\" and \"%s\" both stand for %s", (*place)->column,
                              cell->column, field->name);
        /* Of a key that is repeated, the last value counts, and engines get only that. */
        line->plain &= !*place && strcmp(name, field->name) == 0;
        *place = cell;
        break;
    }
    return true;
}

/* As milliseconds these would all lie in early 1970, and every window would be wrong. Isotope refuses the
 * same.
 */
static bool is_in_seconds(const Cell *cell)
{
    if (cell->length > 4 && cell->text[4] == '-') /* A timestamp is spared the work. */
        return false;
    char *end;
    double number = strtod(cell->text, &end);
    return !*end && number >= 1e9 && number < 1e10;
}

static bool read_value(Line *line, size_t field, Error *error)
{
    const Cell *cell = line->cells[field];
    switch (line->fields[field].type) {
    case FIELD_INTEGER:
        return assay_value_integer(cell, &line->numbers[field], &line->plain) ||
               refuse(cell, "a 64-bit integer", error);
    case FIELD_TIME:
        if (is_in_seconds(cell))
            return refuse(cell, "epoch milliseconds or a timestamp, not epoch seconds", error);
        return assay_value_time(cell, &line->numbers[field], &line->plain) ||
               refuse(cell, "a timestamp such as \"" TIMESTAMP_EXAMPLE "\", or epoch milliseconds", error);
    default:
        return cell->kind == CELL_TEXT || refuse(cell, "a string", error);
    }
}

static void spell_time(int64_t time_ms, Buffer *out)
{
    int millis = (int)(time_ms % 1000 + 1000) % 1000;
    struct tm t;
    gmtime_r(&(time_t){(time_ms - millis) / 1000}, &t);
    assay_buffer_print(out, "\"%04d-%02d-%02d %02d:%02d:%02d.%03d\"", t.tm_year + 1900, t.tm_mon + 1,
                       t.tm_mday, t.tm_hour, t.tm_min, t.tm_sec, millis);
}

static void spell_line(const Line *line, Buffer *out)
{
    out->length = 0;
    for (size_t i = 0; line->fields[i].name; i++) {
        if (is_null(line->cells[i]))
            continue;
        assay_buffer_print(out, "%c\"%s\":", i ? ',' : '{', line->fields[i].name);
        if (line->fields[i].type == FIELD_INTEGER)
            assay_buffer_print(out, "%" PRId64, line->numbers[i]);
        else if (line->fields[i].type == FIELD_TIME)
            spell_time(line->numbers[i], out);
        else
            assay_cell_spell(line->cells[i], out);
    }
    assay_buffer_append(out, "}", 1);
}

bool assay_event_conform(Event *event, const Record *record, bool nested, Findings *findings, Buffer *clean,
                         Error *error)
{
    if (record->retraction)
        return assay_fail(error,
                          "the line has \"" RETRACTION_KEY "\":true, but an event cannot be taken back; give "
                          "the events, not a changelog of them");
    Line line = {fields[event->stream], .plain = !nested};
    for (const Cell *cell = record->cells; cell < record->cells + record->count; cell++) {
        const char *name =
            nested ? after_name(cell->column, assay_stream_names[event->stream]) : cell->column;
        if (name && (!nested || *name++ == '.') && !place_cell(&line, cell, name, error))
            return false;
    }
    uint32_t filled = 0;
    for (size_t i = 0; line.fields[i].name; i++) {
        if (is_null(line.cells[i]))
            continue;
        if (!read_value(&line, i, error))
            return false;
        filled |= 1U << i;
    }
    if (is_null(line.cells[0]))
        return assay_fail(error, "field \"%s%s" TIME_COLUMN "\" is %s, and every event needs its time",
                          nested ? assay_stream_names[event->stream] : "", nested ? "." : "",
                          line.cells[0] ? "null" : "missing");
    findings->filled[event->stream] |= filled;
    event->time_ms = line.numbers[0];
    if (!line.plain) {
        spell_line(&line, clean);
        event->json = clean->bytes;
        event->length = clean->length;
        findings->respelled = true;
    }
    return true;
}

bool assay_event_type(const Record *record, Stream *stream, Error *error)
{
    for (const Cell *cell = record->cells; cell < record->cells + record->count; cell++) {
        const char *rest = after_name(cell->column, "eventType");
        if (!rest || *rest)
            continue;
        int64_t number = -1;
        bool numbered = assay_value_integer(cell, &number, &(bool){true});
        for (*stream = PERSON; *stream < STREAM_COUNT; ++*stream)
            if (numbered ? number == *stream : strcasecmp(cell->text, assay_stream_names[*stream]) == 0)
                return true;
        return refuse(cell, "0 (person), 1 (auction) or 2 (bid)", error);
    }
    return assay_fail(error,
                      "field \"event_type\" is missing; give one file in the combined form, or a folder with "
                      "person.jsonl, auction.jsonl and bid.jsonl");
}

void assay_findings_list_empty(const Findings *findings, Stream stream, Buffer *out)
{
    for (size_t i = 0; fields[stream][i].name; i++)
        if (!(findings->filled[stream] >> i & 1))
            assay_buffer_print(out, "%s%s", out->length ? ", " : "", fields[stream][i].name);
}
