/* A row that names the columns gives their order, and a title may stand above it. Without one, they are in
 * the table's. */
#include "harness/nexmark/events/csv.h"

#include "harness/core/files.h"
#include "harness/core/lines.h"
#include "harness/nexmark/events/fields.h"

#include <csv.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#define CHUNK_BYTES 65536
#define MAX_ROW_BYTES (64 << 20)
#define BLANKS " \t"

typedef struct {
    const SourceTable *table;
    FILE *out;
    char delimiter;
    Strings cells;
    const Column **order; /* of each cell; NULL for one that the table does not have */
    size_t width;         /* 0 until the headings or the first row have come */
    int64_t line, breaks; /* on which the row starts, and the line feeds in it */
    size_t row_bytes;
    Error misfit; /* the first row of another width, which may be a title until `width` is known */
    bool failed;
} Conversion;

/* A comma also stands in numbers and in text, so any other separator that is frequent enough wins. */
static char choose_delimiter(const SourceTable *table, const char *text, size_t length)
{
    size_t counts[256] = {0};
    bool quoted = false;
    for (size_t i = 0; i < length; i++)
        counts[(unsigned char)text[i]] += !(quoted ^= text[i] == '"');
    for (const char *other = "\t;|"; *other; other++)
        if (counts[(int)*other] && 2 * counts[(int)*other] >= (table->count - 1) * counts['\n'])
            return *other;
    return ',';
}

static void end_cell(void *bytes, size_t length, void *context)
{
    Conversion *conversion = context;
    assay_strings_add(&conversion->cells, "%.*s", (int)length, length ? (char *)bytes : "");
    for (size_t i = 0; i < length; i++)
        conversion->breaks += ((char *)bytes)[i] == '\n';
}

static char *trimmed(char *text)
{
    text += strspn(text, BLANKS);
    for (char *end = text + strlen(text); end > text && strchr(BLANKS, end[-1]);)
        *--end = '\0';
    return text;
}

static void replace(char *text, char from, char to)
{
    while ((text = strchr(text, from)))
        *text = to;
}

/* "Order ID" stands for order_id, and for orderId. */
static const Column *column_headed(const SourceTable *table, const char *heading)
{
    OWNED char *copy = assay_copy(heading);
    char *name = trimmed(copy);
    for (int joined = 0; joined < 2; joined++, replace(name, ' ', '_')) {
        const char *rest;
        const Column *column = assay_column_named(table, name, &rest);
        if (column && !*rest)
            return column;
    }
    return NULL;
}

static bool read_headings(Conversion *conversion)
{
    const Strings *cells = &conversion->cells;
    const Column **order = KEEP_NEW(cells->count, const Column *), *repeated = NULL;
    OWNED bool *seen = assay_alloc(conversion->table->count, sizeof *seen);
    size_t known = 0;
    for (size_t i = 0; i < cells->count; i++) {
        if (!(order[i] = column_headed(conversion->table, cells->items[i])))
            continue;
        bool *was_seen = &seen[order[i] - conversion->table->columns];
        repeated = *was_seen ? order[i] : repeated;
        known += !*was_seen;
        *was_seen = true;
    }
    if (2 * known <= conversion->table->count)
        return false;
    conversion->order = order;
    conversion->width = cells->count;
    conversion->misfit = (Error){0};
    if ((conversion->failed = repeated != NULL))
        assay_error_set(&conversion->misfit, "%" PRId64 ": two headings stand for %s", conversion->line,
                        repeated->name);
    return true;
}

/* Undoes what a spreadsheet does to a value, where only one reading is possible. NULL for a null. */
static char *value_of(const Conversion *conversion, const Column *column, char *text)
{
    static const char midnight[] = "YYYY-MM-DD 00:00:00";
    if (conversion->table->null_literal && strcmp(text, conversion->table->null_literal) == 0)
        return NULL;
    if (column->kind == COLUMN_TEXT &&
        (strcasestr(column->type, "STRING") || strcasestr(column->type, "CHAR")))
        return assay_copy(text);
    text = trimmed(text);
    bool is_time = column->kind == COLUMN_TIME || column->kind == COLUMN_ZONED_TIME;
    size_t length = strlen(text);
    if ((column->kind == COLUMN_FLOAT || column->kind == COLUMN_DECIMAL) && conversion->delimiter == ';')
        replace(text, ',', '.');
    if ((is_time || strcasecmp(column->type, "DATE") == 0) && length > 4 && text[4] == '/')
        replace(text, '/', '-');
    bool is_short =
        is_time && (length == strlen("YYYY-MM-DD") || length == strlen("YYYY-MM-DD hh:mm")) && text[4] == '-';
    return length ? assay_format("%s%s", text, is_short ? midnight + length : "") : NULL;
}

static void write_row(Conversion *conversion)
{
    OWNED_BUFFER line = {0};
    for (size_t i = 0; i < conversion->cells.count; i++) {
        const Column *column = conversion->order ? conversion->order[i] : &conversion->table->columns[i];
        OWNED char *text = column ? value_of(conversion, column, conversion->cells.items[i]) : NULL;
        if (!text)
            continue;
        assay_buffer_append(&line, ",", line.length > 0);
        assay_cell_spell(&(Cell){"", column->name, strlen(column->name), CELL_TEXT}, &line);
        assay_buffer_append(&line, ":", 1);
        assay_cell_spell(&(Cell){"", text, strlen(text), CELL_TEXT}, &line);
    }
    fprintf(conversion->out, "{%s}", line.length ? line.bytes : "");
}

static void take_row(Conversion *conversion)
{
    size_t count = conversion->cells.count,
           width = conversion->width ? conversion->width : conversion->table->count;
    if (!conversion->width && read_headings(conversion))
        return;
    if (count == width)
        conversion->width = width;
    else if (!*conversion->misfit.text)
        assay_error_set(&conversion->misfit, "%" PRId64 ": expected %zu fields, found %zu", conversion->line,
                        width, count);
    conversion->failed = conversion->width && *conversion->misfit.text;
    if (count == width)
        write_row(conversion);
}

static void end_row(int terminator, void *context)
{
    Conversion *conversion = context;
    bool has_text = false;
    for (size_t i = 0; i < conversion->cells.count; i++)
        has_text |= *conversion->cells.items[i] != '\0';
    if (has_text && !conversion->failed)
        take_row(conversion);
    assay_strings_free(&conversion->cells);
    conversion->breaks += terminator != '\r';
    for (conversion->row_bytes = 0; conversion->breaks > 0; conversion->breaks--, conversion->line++)
        fputc('\n', conversion->out);
}

/* Spaces are part of a text, as in Flink. */
static int is_never_space(unsigned char byte)
{
    (void)byte;
    return 0;
}

static bool convert(const SourceTable *table, const char *path, FILE *out, Error *error)
{
    OWNED_LINES lines = {0};
    if (!assay_lines_open(&lines, path, error))
        return false;
    Conversion conversion = {table, out, table->delimiter, .line = 1};
    struct csv_parser parser;
    csv_init(&parser, CSV_REPALL_NL);
    csv_set_space_func(&parser, is_never_space);
    char chunk[CHUNK_BYTES + 1] = "";
    bool first = true;
    for (size_t length; !conversion.failed && conversion.row_bytes < MAX_ROW_BYTES &&
                        (length = assay_lines_read(&lines, chunk, CHUNK_BYTES));
         first = false) {
        size_t mark = first ? assay_text_mark_length(chunk) : 0;
        if (!conversion.delimiter)
            conversion.delimiter = choose_delimiter(table, chunk, length);
        csv_set_delim(&parser, conversion.delimiter);
        conversion.row_bytes += length;
        csv_parse(&parser, chunk + mark, length - mark, end_cell, end_row, &conversion);
    }
    bool is_endless = conversion.row_bytes >= MAX_ROW_BYTES;
    if (!is_endless)
        csv_fini(&parser, end_cell, end_row, &conversion);
    csv_free(&parser);
    assay_strings_free(&conversion.cells);
    if (is_endless)
        return assay_fail(error, "%s:%" PRId64 ": the row is longer than 64 MiB; is a quote left open?", path,
                          conversion.line);
    return assay_lines_check(&lines, error) &&
           (!*conversion.misfit.text || assay_fail(error, "%s:%s", path, conversion.misfit.text));
}

bool assay_csv_convert(SourceTable *table, const char *dir, Error *error)
{
    for (size_t i = 0; i < table->count; i++)
        if (table->columns[i].kind == COLUMN_NESTED)
            return assay_fail(error, "the column %s of %s is nested, so its rows must be JSON, not CSV",
                              table->columns[i].name, table->name);
    const char **files = KEEP_NEW(2 * table->file_count, const char *);
    bool ok = assay_dir_make(dir, error);
    for (size_t i = 0; ok && i < table->file_count; i++) {
        files[i] = KEEP_FORMAT("%s/csv-%zu", dir, i);
        files[i + table->file_count] = table->files[i];
        AtomicFile copy;
        ok = assay_atomic_open(&copy, files[i], error) &&
             convert(table, table->files[i], copy.stream, error) && assay_atomic_commit(&copy, error);
        assay_atomic_discard(&copy);
    }
    table->files = files;
    return ok;
}
