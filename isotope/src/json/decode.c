/* Decodes JSON Lines: indexes a segment, reads the lines with a known shape by column, and parses the others
 * one by one. Only the general parser refuses a line, so both paths accept the same input. */
#include "json/decode.h"

#include <string.h>
#include <sys/param.h>

#include "value/timestamp.h"
#include "json/convert.h"
#include "json/escape.h"
#include "json/shape.h"

#define SHAPES 8
#define QUOTED_BYTES 60

/* Learning a shape costs about as much as parsing a line. It is rationed, so that input without repeats
 * loses little. */
#define LINES_PER_LESSON 32

struct JsonDecoder {
    const JsonField *fields;
    Type *types;
    int field_count;
    const JsonScanner *scanner;

    Shape shapes[SHAPES];
    int next_victim;
    int64_t lesson_credit;
    JsonLine parsed;
    ISO_LIST(int) value_columns;

    Arena arena;
    ISO_LIST(DecodedBatch) batches;
    Decoded result;

    /* The current run: lines of one segment whose rows are consecutive in one batch. */
    ShapedLine shaped[SHAPES][BATCH_ROWS];
    int shaped_count[SHAPES];
    const char *line_starts[BATCH_ROWS];
    uint8_t refused[BATCH_ROWS];
    JsonIndex index;
};

JsonDecoder *iso_decoder_new(const JsonField *fields, int count, const JsonScanner *scanner)
{
    JsonDecoder *decoder = ISO_NEW(JsonDecoder);
    decoder->fields = fields;
    decoder->field_count = count;
    decoder->scanner = scanner;
    decoder->lesson_credit = (int64_t)SHAPES * LINES_PER_LESSON;
    decoder->types = ISO_NEW_ARRAY(Type, count);
    for (int i = 0; i < count; i++)
        decoder->types[i] = fields[i].type;
    return decoder;
}

/* The batch that takes the next row. Its columns start as nulls, which is what a missing field means. */
static DecodedBatch *open_batch(JsonDecoder *decoder, size_t bytes_left)
{
    if (decoder->batches.count && decoder->batches.items[decoder->batches.count - 1].count < BATCH_ROWS)
        return &decoder->batches.items[decoder->batches.count - 1];
    int rows = (int)MIN(BATCH_ROWS, bytes_left / 2 + 1);
    Vector *columns = iso_arena_alloc(&decoder->arena, decoder->field_count * sizeof *columns);
    for (int i = 0; i < decoder->field_count; i++) {
        columns[i] = (Vector){0};
        if (!decoder->fields[i].name)
            continue;
        columns[i] = iso_vector_in(&decoder->arena, decoder->types[i], rows);
        memset(columns[i].cells, 0, rows * iso_type_width(decoder->types[i]));
        memset(columns[i].nulls, true, rows);
    }
    ISO_APPEND(decoder->batches, (DecodedBatch){0, columns});
    return &decoder->batches.items[decoder->batches.count - 1];
}

static int column_of(JsonDecoder *decoder, Text key)
{
    if (!key.bytes)
        return -1;
    Value plain;
    iso_json_convert(key, JSON_STRING, TYPE_OF(STRING), &decoder->arena, &plain);
    key = plain.cell.text;
    for (int i = 0; i < decoder->field_count; i++) {
        const char *name = decoder->fields[i].name;
        if (name && *name == *key.bytes && strlen(name) == key.length &&
            memcmp(name, key.bytes, key.length) == 0)
            return i;
    }
    return -1;
}

/* A prefix that is short enough for a message and ends between characters. */
static int quotable(Text text)
{
    return (int)iso_utf8_valid_prefix((Text){text.bytes, MIN(text.length, QUOTED_BYTES)});
}

static const char *describe_syntax(const JsonLine *parsed, const char *line)
{
    Text key = parsed->problem_key;
    return iso_format("malformed JSON at column %td%s: %s", parsed->problem_at - line + 1,
                      key.bytes ? iso_format(", in field \"%.*s\"", quotable(key), key.bytes) : "",
                      parsed->problem);
}

static const char *describe_mismatch(const JsonField *field, const JsonValue *value)
{
    const char *quote = value->kind == JSON_STRING ? "\"" : "";
    int shown = quotable(value->text);
    return iso_format("field \"%s\": %s%.*s%s%s is not a valid %s%s", field->name, quote, shown,
                      value->text.bytes, (size_t)shown < value->text.length ? "..." : "", quote,
                      iso_type_name(field->type),
                      field->type.kind == TYPE_TIMESTAMP ? ", such as \"2026-01-01 00:00:00.123\"" : "");
}

static bool is_bad_time(Vector column, int row)
{
    return column.nulls[row] | (column.integers[row] < TIMESTAMP_MIN) |
           (column.integers[row] > TIMESTAMP_MAX);
}

/* Fills one row by the general parser. Returns what is wrong with the line, or NULL. */
static const char *parse_row(JsonDecoder *decoder, const char *line, const Vector *columns, int row)
{
    if (!iso_json_parse_line(&decoder->parsed, line))
        return describe_syntax(&decoder->parsed, line);
    decoder->value_columns.count = 0;
    for (size_t i = 0; i < decoder->parsed.values.count; i++) {
        const JsonValue *value = &decoder->parsed.values.items[i];
        int column = column_of(decoder, value->key);
        ISO_APPEND(decoder->value_columns, column);
        if (column < 0)
            continue;
        Value converted;
        if (!iso_json_convert(value->text, value->kind, decoder->types[column], &decoder->arena, &converted))
            return describe_mismatch(&decoder->fields[column], value);
        iso_vector_set(columns[column], decoder->types[column], row, converted);
    }
    for (int i = 0; i < decoder->field_count; i++)
        if (decoder->fields[i].is_event_time && is_bad_time(columns[i], row))
            return iso_format("field \"%s\": the event time is %s", decoder->fields[i].name,
                              columns[i].nulls[row]
                                  ? "missing or null"
                                  : "outside the years 0000 to 9999; it must be in milliseconds");
    return NULL;
}

static bool is_blank(const char *line)
{
    return *line != '{' && *iso_json_skip_space(line) == '\n';
}

/* A shape that the current run has not used, or else the next in turn. It is replaced between runs. */
static Shape *choose_victim(JsonDecoder *decoder)
{
    for (int tries = 0; tries < SHAPES; tries++) {
        decoder->next_victim = (decoder->next_victim + 1) % SHAPES;
        if (decoder->shaped_count[decoder->next_victim] == 0)
            break;
    }
    return &decoder->shapes[decoder->next_victim];
}

static void learn_from(JsonDecoder *decoder, const char *line)
{
    if (decoder->lesson_credit < LINES_PER_LESSON)
        return;
    decoder->lesson_credit -= LINES_PER_LESSON;
    Text text = {line, (const char *)rawmemchr(line, '\n') + 1 - line};
    iso_shape_learn(choose_victim(decoder), text, &decoder->parsed, decoder->value_columns.items,
                    decoder->types);
}

/* Where a segment's lines have been read up to. */
typedef struct {
    const char *bytes;
    bool sound; /* its escapes and UTF-8 are valid, so shapes may vouch for its lines */
    int token, offset;
} Segment;

/* Sorts lines by shape until the batch is full or the segment ends. Returns the first row without one, or -1.
 */
static int sort_lines(JsonDecoder *decoder, Segment *segment, DecodedBatch *batch)
{
    const JsonIndex *index = &decoder->index;
    Segment at = *segment;
    int row = batch->count, stranger = -1, shape = decoder->next_victim;
    memset(decoder->shaped_count, 0, sizeof decoder->shaped_count);
    while (at.token < index->token_count && row < BATCH_ROWS) {
        int tries = at.sound ? 0 : SHAPES;
        while (tries < SHAPES && !iso_shape_matches(&decoder->shapes[shape], at.bytes, at.offset,
                                                    index->tokens + at.token, index->token_count - at.token)) {
            shape = (shape + SHAPES - 1) % SHAPES;
            tries++;
        }
        decoder->line_starts[row] = at.bytes + at.offset;
        if (__builtin_expect(tries < SHAPES, 1)) {
            decoder->shaped[shape][decoder->shaped_count[shape]++] =
                (ShapedLine){(uint16_t)at.token, (RowIndex)row};
            row++;
            at.token += decoder->shapes[shape].token_count;
        } else {
            if (is_blank(at.bytes + at.offset)) {
                decoder->result.lines++;
            } else {
                stranger = stranger < 0 ? row : stranger;
                decoder->refused[row++] = true;
            }
            while (at.bytes[index->tokens[at.token++]] != '\n')
                continue;
        }
        at.offset = index->tokens[at.token - 1] + 1;
    }
    *segment = at;
    batch->count = row;
    return stranger;
}

/* Returns the line that is wrong, or NULL. */
static const char *read_run(JsonDecoder *decoder, Segment *segment, DecodedBatch *batch)
{
    int first = batch->count, stranger = sort_lines(decoder, segment, batch), end = batch->count;
    uint8_t *refused = decoder->refused;
    ShapeReader reader = {segment->bytes, &decoder->index, decoder->scanner,
                          batch->columns, &decoder->arena, refused};
    for (int shape = 0; shape < SHAPES; shape++)
        if (decoder->shaped_count[shape])
            iso_shape_read(&decoder->shapes[shape], &reader, decoder->shaped[shape],
                           decoder->shaped_count[shape]);
    for (int i = 0; i < decoder->field_count; i++) {
        Vector column = batch->columns[i];
        for (int row = first; decoder->fields[i].is_event_time && row < end; row++)
            if (__builtin_expect(is_bad_time(column, row), 0))
                refused[row] = true;
    }

    decoder->result.lines += end - first;
    decoder->lesson_credit = MIN(decoder->lesson_credit + end - first, (int64_t)SHAPES * LINES_PER_LESSON);
    for (uint8_t *next; (next = memchr(refused + first, true, end - first)); first++) {
        first = (int)(next - refused);
        *next = false;
        decoder->result.problem = parse_row(decoder, decoder->line_starts[first], batch->columns, first);
        if (decoder->result.problem)
            return decoder->line_starts[first];
        if (first == stranger && segment->sound)
            learn_from(decoder, decoder->line_starts[first]);
    }
    return NULL;
}

static const char *read_segment(JsonDecoder *decoder, Text text, const char *input_end)
{
    JsonIndex *index = &decoder->index;
    decoder->scanner->index(text.bytes, text.length, index);
    Segment segment = {.bytes = text.bytes,
                       .sound = !index->has_bad_escape &&
                                (!index->has_non_ascii || iso_utf8_valid_prefix(text) == text.length)};
    const char *wrong = NULL;
    while (!wrong && segment.token < index->token_count)
        wrong = read_run(decoder, &segment, open_batch(decoder, input_end - text.bytes - segment.offset));
    return wrong;
}

static const char *read_long_line(JsonDecoder *decoder, const char *line, const char *input_end)
{
    decoder->result.lines++;
    if (is_blank(line))
        return NULL;
    DecodedBatch *batch = open_batch(decoder, input_end - line);
    decoder->result.problem = parse_row(decoder, line, batch->columns, batch->count++);
    return decoder->result.problem ? line : NULL;
}

Decoded iso_decoder_run(JsonDecoder *decoder, Text lines)
{
    iso_arena_reset(&decoder->arena);
    decoder->batches.count = 0;
    decoder->result = (Decoded){0};
    const char *wrong = NULL;
    for (const char *at = lines.bytes, *end = at + lines.length, *last; !wrong && at < end; at = last + 1) {
        last = memrchr(at, '\n', MIN(end - at, JSON_SEGMENT_BYTES));
        if (last) {
            wrong = read_segment(decoder, (Text){at, last + 1 - at}, end);
        } else {
            last = rawmemchr(at, '\n');
            wrong = read_long_line(decoder, at, end);
        }
    }
    if (wrong) {
        memset(decoder->refused, false, sizeof decoder->refused);
        decoder->batches.count = decoder->result.lines = 0;
        for (const char *at = lines.bytes; at < wrong; at++)
            decoder->result.lines += *at == '\n';
    }
    decoder->result.batches = decoder->batches.items;
    decoder->result.batch_count = decoder->batches.count;
    return decoder->result;
}
