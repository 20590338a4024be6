/* Brings events as people have them into the one form that every engine reads. */
#include "harness/nexmark/events/fields.h"

#include "harness/core/json.h"
#include "harness/nexmark/events/model.h"
#include "harness/nexmark/events/values.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define MILLI_DIGITS 3

/* One column of one line. */
typedef struct Field {
    const Cell *cell; /* of a nested value, its last */
    int64_t number;   /* of an integer or a time */
    size_t key_length;
} Field;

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

Column *assay_column_named(const SourceTable *table, const char *key, const char **rest)
{
    for (int exact = 1; exact >= 0; exact--) {
        for (Column *column = table->columns; column < table->columns + table->count; column++) {
            *rest = !exact                                                    ? after_name(key, column->name)
                    : *key == *column->name && strcmp(key, column->name) == 0 ? ""
                                                                              : NULL;
            if (*rest && strchr(".[", **rest))
                return column;
        }
    }
    return NULL;
}

/* `key` is the cell's column within the event. Unknown fields are passed over. */
static bool place_cell(const SourceTable *table, Field *fields, const Cell *cell, const char *key,
                       bool *plain, Error *error)
{
    const char *rest;
    const Column *column = assay_column_named(table, key, &rest);
    if (!column)
        return true;
    size_t length = strlen(cell->column) - strlen(rest);
    if (*rest && column->kind != COLUMN_NESTED)
        return assay_fail(error, "field \"%.*s\": expected one value, found %s", (int)length, cell->column,
                          *rest == '.' ? "an object" : "an array");
    Field *field = &fields[column - table->columns];
    if (field->cell && strncmp(field->cell->column, cell->column, length) != 0)
        return assay_fail(error, "fields \"%s\" and \"%s\" both stand for %s", field->cell->column,
                          cell->column, column->name);
    /* Of a key that is repeated, the last value counts, and engines get only that. */
    *plain &= (!field->cell || *rest) && strncmp(key, column->name, strlen(column->name)) == 0;
    *field = (Field){cell, 0, length};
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

/* As JSON spells one, whether or not it has quotes around it. */
static bool is_number(const Cell *cell)
{
    const char *digits = cell->text + (*cell->text == '-');
    char *end;
    return isdigit((unsigned char)*digits) && !(*digits == '0' && isdigit((unsigned char)digits[1])) &&
           !digits[strspn(digits, "0123456789.eE+-")] && isfinite(strtod(digits, &end)) && !*end &&
           !strstr(digits, ".e") && end[-1] != '.';
}

static bool is_non_finite(const Cell *cell)
{
    return strcmp(cell->text, "NaN") == 0 || strcmp(cell->text + (*cell->text == '-'), "Infinity") == 0;
}

static bool read_value(const SourceTable *table, const Column *column, Field *field, bool *plain,
                       Error *error)
{
    const Cell *cell = field->cell;
    switch (column->kind) {
    case COLUMN_INTEGER:
        return assay_value_integer(cell, &field->number, plain) || refuse(cell, "a 64-bit integer", error);
    case COLUMN_DECIMAL:
    case COLUMN_FLOAT:
        *plain &= cell->kind == CELL_EXACT;
        return is_number(cell) || (column->kind == COLUMN_FLOAT && is_non_finite(cell)) ||
               refuse(cell, "a number", error);
    case COLUMN_BOOLEAN:
        *plain &= cell->kind == CELL_LITERAL;
        return strcasecmp(cell->text, "true") == 0 || strcasecmp(cell->text, "false") == 0 ||
               refuse(cell, "true or false", error);
    case COLUMN_TIME:
    case COLUMN_ZONED_TIME:
        *plain &= column->kind == COLUMN_TIME;
        if (is_in_seconds(cell))
            return refuse(cell, "epoch milliseconds or a timestamp, not epoch seconds", error);
        return assay_value_time(cell, &field->number, plain) ||
               refuse(cell, "a timestamp such as \"" TIMESTAMP_EXAMPLE "\", or epoch milliseconds", error);
    case COLUMN_TEXT:
        /* Flink reads a number into a text column, and a user's table may rely on that. */
        *plain &= cell->kind == CELL_TEXT;
        return cell->kind == CELL_TEXT || !table->is_auction || refuse(cell, "a string", error);
    default:
        return true;
    }
}

/* Digits past the millisecond stay if the column has room for them. */
static void spell_time(const Column *column, const Field *field, Buffer *out)
{
    int millis = (int)(field->number % 1000 + 1000) % 1000;
    struct tm t;
    gmtime_r(&(time_t){(field->number - millis) / 1000}, &t);
    const char *point = strchr(field->cell->text, ':') ? strchr(field->cell->text, '.') : NULL,
               *precision = strchr(column->type, '(');
    int digits = point ? (int)fmin((double)strspn(point + 1, "0123456789"),
                                   precision ? strtod(precision + 1, NULL) : 6)
                       : 0;
    assay_buffer_print(
        out, "\"%04d-%02d-%02d %02d:%02d:%02d.%03d%.*s%s\"", t.tm_year + 1900, t.tm_mon + 1, t.tm_mday,
        t.tm_hour, t.tm_min, t.tm_sec, millis, digits > MILLI_DIGITS ? digits - MILLI_DIGITS : 0,
        digits > MILLI_DIGITS ? point + 1 + MILLI_DIGITS : "", column->kind == COLUMN_ZONED_TIME ? "Z" : "");
}

static void spell_field(const Column *column, const Field *field, const Event *event, Buffer *out)
{
    const Cell *cell = field->cell;
    assay_buffer_append(out, out->length ? "," : "{", 1);
    assay_cell_spell(&(Cell){"", column->name, strlen(column->name), CELL_TEXT}, out);
    assay_buffer_append(out, ":", 1);
    if (column->kind == COLUMN_INTEGER) {
        assay_buffer_print(out, "%" PRId64, field->number);
    } else if (column->kind == COLUMN_TIME || column->kind == COLUMN_ZONED_TIME) {
        spell_time(column, field, out);
    } else if (column->kind == COLUMN_BOOLEAN) {
        assay_buffer_print(out, "%s", tolower((unsigned char)*cell->text) == 't' ? "true" : "false");
    } else if (column->kind == COLUMN_NESTED) {
        OWNED_JSON *line = json_tokener_parse(event->json);
        OWNED char *key = assay_format("%.*s", (int)field->key_length, cell->column);
        assay_buffer_print(
            out, "%s",
            json_object_to_json_string_ext(json_object_object_get(line, key), JSON_C_TO_STRING_PLAIN));
    } else {
        assay_cell_spell(&(Cell){"", cell->text, cell->length,
                                 column->kind == COLUMN_TEXT || is_non_finite(cell) ? CELL_TEXT : CELL_EXACT},
                         out);
    }
}

static bool has_value(const Column *column, const Field *field)
{
    return column->kind == COLUMN_NESTED ? field->cell != NULL : !is_null(field->cell);
}

/* Event time comes first. */
static void respell(Conformer *conformer, const SourceTable *table, Event *event)
{
    Buffer *out = &conformer->clean;
    out->length = 0;
    for (int is_time = 1; is_time >= 0; is_time--)
        for (size_t i = 0; i < table->count; i++)
            if ((&table->columns[i] == table->time) == is_time &&
                has_value(&table->columns[i], &conformer->fields[i]))
                spell_field(&table->columns[i], &conformer->fields[i], event, out);
    assay_buffer_print(out, "%s", out->length ? "}" : "{}");
    event->json = out->bytes;
    event->length = out->length;
}

static void note_values(SourceTable *table, const Field *fields, int64_t time_ms)
{
    for (Column *column = table->columns; column < table->columns + table->count; column++, fields++) {
        double value = 0;
        if (!has_value(column, fields))
            continue;
        if (column->kind == COLUMN_FLOAT && !is_non_finite(fields->cell))
            value = fabs(strtod(fields->cell->text, NULL));
        else if (column->kind == COLUMN_TIME && table->time)
            value = (double)(fields->number - time_ms);
        column->filled = true;
        column->largest = fmax(column->largest, value);
    }
}

bool assay_event_conform(Conformer *conformer, Event *event, const Record *record, SourceTable *table,
                         bool nested, Error *error)
{
    if (record->retraction)
        return assay_fail(
            error, "the line has \"" RETRACTION_KEY
                   "\":true, but an event cannot be taken back; give the events, not a changelog of them");
    Field *fields = conformer->fields =
        assay_grow(conformer->fields, &conformer->capacity, table->count, sizeof *fields);
    memset(fields, 0, table->count * sizeof *fields);
    bool plain = !nested;
    for (const Cell *cell = record->cells; cell < record->cells + record->count; cell++) {
        const char *key = nested ? after_name(cell->column, table->name) : cell->column;
        if (key && (!nested || *key++ == '.') && !place_cell(table, fields, cell, key, &plain, error))
            return false;
    }
    for (size_t i = 0; i < table->count; i++)
        if (has_value(&table->columns[i], &fields[i]) &&
            !read_value(table, &table->columns[i], &fields[i], &plain, error))
            return false;
    const Field *time = table->time ? &fields[table->time - table->columns] : NULL;
    if (time && is_null(time->cell))
        return assay_fail(error, "field \"%s%s%s\" is %s, and every event needs its time",
                          nested ? table->name : "", nested ? "." : "", table->time->name,
                          time->cell ? "null" : "missing");
    event->time_ms = time ? time->number : 0;
    note_values(table, fields, event->time_ms);
    table->needs_rewriting |= !plain;
    if (!plain)
        respell(conformer, table, event);
    return true;
}

void assay_conformer_free(Conformer *conformer)
{
    assay_buffer_free(&conformer->clean);
    free(conformer->fields);
}

bool assay_event_type(const Record *record, SourceTable *const *tables, size_t *table, Error *error)
{
    for (const Cell *cell = record->cells; cell < record->cells + record->count; cell++) {
        const char *rest = after_name(cell->column, "eventType");
        if (!rest || *rest)
            continue;
        int64_t number = -1;
        bool numbered = assay_value_integer(cell, &number, &(bool){true});
        for (*table = PERSON; *table < STREAM_COUNT; ++*table)
            if (numbered ? number == (int64_t)*table : strcasecmp(cell->text, tables[*table]->name) == 0)
                return true;
        return refuse(cell, "0 (person), 1 (auction) or 2 (bid)", error);
    }
    return assay_fail(error, "field \"event_type\" is missing; give one file in the combined form, or a "
                             "folder with person.jsonl, auction.jsonl and bid.jsonl");
}
