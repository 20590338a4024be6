/* Decodes JSON Lines: indexes a segment, reads the lines with a known shape by column, and parses the others
 * one by one. Only the general parser refuses a line, so both paths accept the same input. */
#include "json/decode.h"

#include <string.h>
#include <sys/param.h>

#include "json/escape.h"
#include "json/row_reader.h"
#include "json/shape.h"

#define SHAPES 8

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
    RowReader general;

    Arena arena;
    ISO_LIST(DecodedBatch) batches;
    ISO_LIST(BadLine) bad_lines;
    uint64_t lines;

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
    decoder->general = (RowReader){fields, count, &decoder->arena, .keys = ISO_NEW_ARRAY(ColumnKey, count)};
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
    iso_shape_learn(choose_victim(decoder), text, &decoder->general.parsed, decoder->general.columns.items,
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
        while (tries < SHAPES &&
               !iso_shape_matches(&decoder->shapes[shape], at.bytes, at.offset, index->tokens + at.token,
                                  index->token_count - at.token)) {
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
                decoder->lines++;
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

/* By the general parser. A bad line is noted, and false. */
static bool read_line(JsonDecoder *decoder, const char *line, const Vector *columns, int row)
{
    const char *problem = iso_row_read(&decoder->general, line, columns, row);
    if (problem)
        ISO_APPEND(decoder->bad_lines,
                   (BadLine){.text = {line, (const char *)rawmemchr(line, '\n') + 1 - line}, problem});
    return !problem;
}

/* Closes up the rows from `first` on that are still refused. The rest become nulls again. */
static void drop_refused(JsonDecoder *decoder, DecodedBatch *batch, int first)
{
    RowIndex rows[BATCH_ROWS];
    int kept = 0;
    for (int row = first; row < batch->count; row++) {
        rows[kept] = (RowIndex)row;
        kept += !decoder->refused[row];
        decoder->refused[row] = false;
    }
    for (int i = 0; i < decoder->field_count; i++) {
        if (!decoder->fields[i].name)
            continue;
        Type type = decoder->types[i];
        iso_vector_gather(iso_vector_slice(batch->columns[i], type, first), batch->columns[i], type, rows,
                          kept);
        iso_vector_fill(iso_vector_slice(batch->columns[i], type, first + kept), type, NULL_VALUE,
                        batch->count - first - kept);
    }
    batch->count = first + kept;
}

static void read_run(JsonDecoder *decoder, Segment *segment, DecodedBatch *batch)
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
            if (__builtin_expect(iso_is_bad_event_time(column, row), 0))
                refused[row] = true;
    }

    decoder->lines += end - first;
    decoder->lesson_credit = MIN(decoder->lesson_credit + end - first, (int64_t)SHAPES * LINES_PER_LESSON);
    size_t bad_before = decoder->bad_lines.count;
    for (uint8_t *next = refused + first; (next = memchr(next, true, refused + end - next)); next++) {
        int row = (int)(next - refused);
        *next = !read_line(decoder, decoder->line_starts[row], batch->columns, row);
        if (!*next && row == stranger && segment->sound)
            learn_from(decoder, decoder->line_starts[row]);
    }
    if (decoder->bad_lines.count > bad_before)
        drop_refused(decoder, batch, first);
}

static void read_segment(JsonDecoder *decoder, Text text, const char *input_end)
{
    JsonIndex *index = &decoder->index;
    decoder->scanner->index(text.bytes, text.length, index);
    Segment segment = {.bytes = text.bytes,
                       .sound = !index->has_bad_escape &&
                                (!index->has_non_ascii || iso_utf8_valid_prefix(text) == text.length)};
    while (segment.token < index->token_count)
        read_run(decoder, &segment, open_batch(decoder, input_end - text.bytes - segment.offset));
}

static void read_long_line(JsonDecoder *decoder, const char *line, const char *input_end)
{
    decoder->lines++;
    if (is_blank(line))
        return;
    DecodedBatch *batch = open_batch(decoder, input_end - line);
    int row = batch->count++;
    decoder->refused[row] = !read_line(decoder, line, batch->columns, row);
    drop_refused(decoder, batch, row);
}

static void number_bad_lines(JsonDecoder *decoder, const char *at)
{
    uint64_t index = 0;
    for (size_t i = 0; i < decoder->bad_lines.count; i++) {
        for (; at < decoder->bad_lines.items[i].text.bytes; index++)
            at = (const char *)rawmemchr(at, '\n') + 1;
        decoder->bad_lines.items[i].index = index;
    }
}

Decoded iso_decoder_run(JsonDecoder *decoder, Text lines)
{
    iso_arena_reset(&decoder->arena);
    decoder->lines = decoder->batches.count = decoder->bad_lines.count = 0;
    for (const char *at = lines.bytes, *end = at + lines.length, *last; at < end; at = last + 1) {
        last = memrchr(at, '\n', MIN(end - at, JSON_SEGMENT_BYTES));
        if (last) {
            read_segment(decoder, (Text){at, last + 1 - at}, end);
        } else {
            last = rawmemchr(at, '\n');
            read_long_line(decoder, at, end);
        }
    }
    number_bad_lines(decoder, lines.bytes);
    return (Decoded){decoder->batches.items, decoder->batches.count, decoder->lines, decoder->bad_lines.items,
                     decoder->bad_lines.count};
}
