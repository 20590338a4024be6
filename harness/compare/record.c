/* Parses a line with yajl, which keeps each number's text and shares no code with any engine. */
#include "harness/compare/record.h"

#include "harness/core/utf8.h"

#include <stdlib.h>
#include <string.h>
#include <yajl/yajl_parse.h>

#define MAX_DEPTH 64
#define MAX_OUTER_NAME 4096 /* every value inside repeats it */
#define ONE_OBJECT "expected one JSON object on each line"

typedef struct {
    size_t name_length; /* of the column name outside this object or array */
    size_t members;
    bool array;
} Level;

typedef struct RecordParser {
    Record *record;
    yajl_handle yajl;
    size_t cell_capacity;
    Buffer texts; /* each cell's column and text, in order, each with a NUL */
    Buffer column;
    Level levels[MAX_DEPTH];
    int depth;
    bool complete;
    size_t end; /* the bytes of the line up to its last closing bracket */
    const char *problem;
} Reader;

static int refuse(Reader *reader, const char *problem)
{
    reader->problem = problem;
    return false;
}

/* Called before each value. In an array, names the value by its position. */
static int begin_value(Reader *reader)
{
    if (reader->depth == 0)
        return refuse(reader, reader->complete ? ONE_OBJECT ", found more after it" : ONE_OBJECT);
    Level *level = &reader->levels[reader->depth - 1];
    if (level->array) {
        reader->column.length = level->name_length;
        assay_buffer_print(&reader->column, "[%zu]", level->members);
    }
    level->members++;
    return true;
}

static void keep_cell(Reader *reader, CellKind kind, const char *text, size_t length)
{
    Record *record = reader->record;
    record->cells = assay_grow(record->cells, &reader->cell_capacity, record->count + 1, sizeof(Cell));
    record->cells[record->count++] = (Cell){.length = length, .kind = kind};
    assay_buffer_append(&reader->texts, reader->column.bytes, strlen(reader->column.bytes) + 1);
    assay_buffer_append(&reader->texts, text, length);
    reader->texts.length++; /* Keep the buffer's NUL. */
}

static int add(Reader *reader, CellKind kind, const char *text, size_t length)
{
    if (!begin_value(reader))
        return false;
    keep_cell(reader, kind, text, length);
    return true;
}

static int on_null(void *reader)
{
    return add(reader, CELL_LITERAL, "null", strlen("null"));
}

static int on_boolean(void *context, int value)
{
    Reader *reader = context;
    if (reader->depth == 1 && strcmp(reader->column.bytes, RETRACTION_KEY) == 0) {
        reader->record->retraction = value;
        return true;
    }
    const char *text = value ? "true" : "false";
    return add(reader, CELL_LITERAL, text, strlen(text));
}

static int on_number(void *context, const char *text, size_t length)
{
    Reader *reader = context;
    bool floating = false;
    const CompareRules *rules = reader->record->rules;
    bool may_float =
        rules && (!rules->typed || (reader->depth && assay_rules_for(rules, reader->column.bytes).column));
    for (size_t i = 0; may_float && i < length; i++)
        floating |= text[i] == '.' || text[i] == 'e' || text[i] == 'E';
    return add(reader, floating ? CELL_FLOAT : CELL_EXACT, text, length);
}

static int on_string(void *reader, const unsigned char *text, size_t length)
{
    return add(reader, CELL_TEXT, (const char *)text, length);
}

static int on_key(void *context, const unsigned char *text, size_t length)
{
    Reader *reader = context;
    reader->column.length = reader->levels[reader->depth - 1].name_length;
    assay_buffer_append(&reader->column, ".", reader->depth > 1);
    assay_buffer_append(&reader->column, text, length);
    return true;
}

static int descend(Reader *reader, bool array)
{
    bool starts_row = reader->depth == 0 && !array && !reader->complete;
    if (reader->depth == 0 && array && !reader->complete)
        return refuse(reader, ONE_OBJECT ", found an array; jq -c '.[]' gives each item a line");
    if (!starts_row && !begin_value(reader))
        return false;
    if (reader->depth == MAX_DEPTH)
        return refuse(reader, "values are nested more than 64 deep");
    if (!starts_row && reader->column.length > MAX_OUTER_NAME)
        return refuse(reader, "the keys around a nested value are longer than 4096 bytes");
    reader->levels[reader->depth++] = (Level){starts_row ? 0 : reader->column.length, 0, array};
    return true;
}

static int on_object(void *reader)
{
    return descend(reader, false);
}

static int on_array(void *reader)
{
    return descend(reader, true);
}

static int on_end(void *context)
{
    Reader *reader = context;
    const Level *level = &reader->levels[--reader->depth];
    reader->complete = reader->depth == 0;
    reader->end = yajl_get_bytes_consumed(reader->yajl);
    if (!reader->complete && level->members == 0) {
        reader->column.bytes[level->name_length] = '\0';
        keep_cell(reader, CELL_LITERAL, level->array ? "[]" : "{}", 2);
    }
    return true;
}

static const yajl_callbacks callbacks = {
    .yajl_null = on_null,
    .yajl_boolean = on_boolean,
    .yajl_number = on_number,
    .yajl_string = on_string,
    .yajl_start_map = on_object,
    .yajl_map_key = on_key,
    .yajl_end_map = on_end,
    .yajl_start_array = on_array,
    .yajl_end_array = on_end,
};

/* Many writers leave NaN and the infinities bare, which JSON does not allow. */
static void quote_non_finite(const char *line, size_t length, Buffer *quoted)
{
    static const char *const words[] = {"NaN", "Infinity", "-Infinity"};
    bool in_string = false;
    quoted->length = 0;
    for (size_t i = 0; i < length;) {
        const char *word = NULL;
        for (size_t w = 0; !in_string && w < COUNT_OF(words); w++)
            if (strncmp(line + i, words[w], strlen(words[w])) == 0)
                word = words[w];
        size_t step = word ? strlen(word) : 1U + (in_string && line[i] == '\\' && i + 1 < length);
        in_string ^= line[i] == '"';
        assay_buffer_append(quoted, "\"", word != NULL);
        assay_buffer_append(quoted, line + i, step);
        assay_buffer_append(quoted, "\"", word != NULL);
        i += step;
    }
}

static bool explain_failure(Reader *reader, Error *error)
{
    if (reader->problem)
        return assay_fail(error, "%s", reader->problem);
    char *message = (char *)yajl_get_error(reader->yajl, false, NULL, 0);
    assay_error_set(error, "malformed JSON at byte %zu: %.*s", yajl_get_bytes_consumed(reader->yajl),
                    (int)strcspn(message, "\n"), message);
    yajl_free_error(reader->yajl, (unsigned char *)message);
    return false;
}

/* The texts stop moving only when the line is complete. */
static void point_at_texts(Record *record)
{
    const char *at = record->parser->texts.bytes;
    for (size_t i = 0; i < record->count; i++) {
        Cell *cell = &record->cells[i];
        cell->column = at;
        cell->text = at + strlen(at) + 1;
        at = cell->text + cell->length + 1;
    }
}

bool assay_record_parse(Record *record, const char *line, size_t length, Error *error)
{
    if (!assay_utf8_check(line, length, error))
        return false;
    if (!record->parser) {
        record->parser = assay_alloc(1, sizeof *record->parser);
        record->parser->yajl = yajl_alloc(&callbacks, NULL, record->parser);
        yajl_config(record->parser->yajl, yajl_allow_multiple_values, 1);
        yajl_config(record->parser->yajl, yajl_dont_validate_strings, 1);
    }
    Reader *reader = record->parser;
    reader->record = record;
    reader->complete = record->retraction = false;
    reader->texts.length = record->count = 0;
    OWNED_BUFFER quoted = {0};
    if (record->rules && (!record->rules->typed || record->rules->count) &&
        (strstr(line, "NaN") || strstr(line, "Infinity"))) {
        quote_non_finite(line, length, &quoted);
        line = quoted.bytes;
        length = quoted.length;
    }
    if (yajl_parse(reader->yajl, (const unsigned char *)line, length) != yajl_status_ok)
        return explain_failure(reader, error);
    if (!reader->complete && reader->depth > 0)
        return assay_fail(error, "malformed JSON: the line ends before its object does");
    if (!reader->complete || reader->end != length)
        return assay_fail(error, ONE_OBJECT);
    point_at_texts(record);
    return true;
}

const Cell *assay_record_get(const Record *record, const char *column)
{
    for (size_t i = record->count; i-- > 0;)
        if (strcmp(record->cells[i].column, column) == 0)
            return &record->cells[i];
    return NULL;
}

void assay_record_add_to(const Record *record, RowSet *rows, int64_t line)
{
    for (size_t i = 0; i < record->count; i++) {
        const Cell *cell = &record->cells[i];
        assay_rows_cell(rows, cell->column, cell->kind, cell->text, cell->length);
    }
    assay_rows_end(rows, record->retraction ? -1 : 1, line);
}

void assay_record_free(Record *record)
{
    if (record->parser) {
        yajl_free(record->parser->yajl);
        assay_buffer_free(&record->parser->texts);
        assay_buffer_free(&record->parser->column);
    }
    free(record->parser);
    free(record->cells);
    *record = (Record){0};
}
