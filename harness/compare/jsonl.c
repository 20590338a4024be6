/* Reads result files with yajl, which keeps each number's text and shares no code with any engine. */
#include "harness/compare/jsonl.h"

#include "harness/compare/value.h"
#include "harness/core/files.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <yajl/yajl_parse.h>

#define MAX_DEPTH 64
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define RETRACTION "_retract"

typedef struct {
    size_t name_length; /* of the column name outside this object or array */
    size_t members;
    bool array;
} Level;

typedef struct {
    RowSet *rows;
    NumberReading numbers;
    Buffer column;
    Level levels[MAX_DEPTH];
    int depth;
    bool retraction, complete;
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
        return refuse(reader, "expected one JSON object on each line");
    Level *level = &reader->levels[reader->depth - 1];
    if (level->array) {
        reader->column.length = level->name_length;
        assay_buffer_print(&reader->column, "[%zu]", level->members);
    }
    level->members++;
    return true;
}

static int add(Reader *reader, CellKind kind, const char *text, size_t length)
{
    if (!begin_value(reader))
        return false;
    assay_rows_cell(reader->rows, reader->column.bytes, kind, text, length);
    return true;
}

static int on_null(void *reader)
{
    return add(reader, CELL_LITERAL, "null", strlen("null"));
}

static int on_boolean(void *context, int value)
{
    Reader *reader = context;
    if (reader->depth == 1 && strcmp(reader->column.bytes, RETRACTION) == 0) {
        reader->retraction = value;
        return true;
    }
    const char *text = value ? "true" : "false";
    return add(reader, CELL_LITERAL, text, strlen(text));
}

static int on_number(void *context, const char *text, size_t length)
{
    Reader *reader = context;
    bool floating = false;
    for (size_t i = 0; reader->numbers == NUMBERS_BY_SPELLING && i < length; i++)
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
    if (!starts_row && !begin_value(reader))
        return false;
    if (reader->depth == MAX_DEPTH)
        return refuse(reader, "values are nested more than 64 deep");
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
    if (!reader->complete && level->members == 0) {
        reader->column.bytes[level->name_length] = '\0';
        assay_rows_cell(reader->rows, reader->column.bytes, CELL_LITERAL, level->array ? "[]" : "{}", 2);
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

static bool parse_line(Reader *reader, yajl_handle parser, const char *line, size_t length, Error *error)
{
    OWNED_BUFFER quoted = {0};
    if (strstr(line, "NaN") || strstr(line, "Infinity")) {
        quote_non_finite(line, length, &quoted);
        line = quoted.bytes;
        length = quoted.length;
    }
    reader->complete = reader->retraction = false;
    if (yajl_parse(parser, (const unsigned char *)line, length) == yajl_status_ok) {
        while (length && strchr(" \t\r\n", line[length - 1]))
            length--;
        if (!reader->complete)
            return assay_fail(error, "the line ends before its JSON object does");
        return line[length - 1] == '}' || assay_fail(error, "expected one JSON object on each line");
    }
    if (reader->problem)
        return assay_fail(error, "%s", reader->problem);
    char *message = (char *)yajl_get_error(parser, false, NULL, 0);
    assay_error_set(error, "malformed JSON at byte %zu: %.*s", yajl_get_bytes_consumed(parser),
                    (int)strcspn(message, "\n"), message);
    yajl_free_error(parser, (unsigned char *)message);
    return false;
}

static bool read_lines(Reader *reader, yajl_handle parser, FILE *file, const char *path, Error *error)
{
    OWNED char *line = NULL;
    size_t capacity = 0;
    ssize_t length;
    for (int64_t number = 1; (length = getline(&line, &capacity, file)) >= 0; number++) {
        size_t start = number == 1 && strncmp(line, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
        if (start + strspn(line + start, " \t\r\n") == (size_t)length)
            continue;
        if (!parse_line(reader, parser, line + start, length - start, error))
            return assay_fail_within(error, "%s:%" PRId64, path, number);
        assay_rows_end(reader->rows, reader->retraction ? -1 : 1, number);
    }
    return !ferror(file) || assay_fail(error, "cannot read %s: %m", path);
}

static bool load_file(RowSet *rows, const char *path, NumberReading numbers, Error *error)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return assay_fail(error, "cannot read %s: %m", path);
    Reader reader = {.rows = rows, .numbers = numbers};
    yajl_handle parser = yajl_alloc(&callbacks, NULL, &reader);
    yajl_config(parser, yajl_allow_multiple_values, 1);
    bool ok = read_lines(&reader, parser, file, path, error);
    yajl_free(parser);
    assay_buffer_free(&reader.column);
    fclose(file);
    return ok;
}

bool assay_jsonl_load(RowSet *rows, const char *path, NumberReading numbers, Error *error)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode))
        return load_file(rows, path, numbers, error);
    OWNED_STRINGS names = {0};
    bool ok = assay_dir_list(path, "", &names, error);
    for (size_t i = 0; ok && i < names.count; i++) {
        OWNED char *part = assay_format("%s/%s", path, names.items[i]);
        ok = load_file(rows, part, numbers, error);
    }
    return ok;
}

bool assay_jsonl_save(const RowSet *rows, const char *path, Error *error)
{
    AtomicFile file;
    if (!assay_atomic_open(&file, path, error))
        return false;
    OWNED_BUFFER line = {0};
    for (size_t i = 0; i < assay_rows_distinct(rows); i++) {
        const Row *row = assay_rows_at(rows, i);
        line.length = 0;
        assay_row_spell(rows, row, &line);
        for (int64_t copy = 0; copy < row->count; copy++)
            fprintf(file.stream, "%s\n", line.bytes);
        /* A retraction with no row to take back is a wrong answer, and the file must show it. */
        for (int64_t copy = 0; copy > row->count; copy--)
            fprintf(file.stream, "{\"" RETRACTION "\":true%s%s\n", row->size ? "," : "", line.bytes + 1);
    }
    return assay_atomic_commit(&file, error);
}
