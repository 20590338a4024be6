/* Decodes JSON Lines: indexes a segment, reads the lines with a known shape by column, and parses the others
 * one by one. Only the general parser refuses a line, so both paths accept the same input. */
#include "json/decode.h"

#include <string.h>
#include <sys/param.h>

#include "value/escape.h"
#include "json/row_reader.h"
#include "json/shape.h"

#define SHAPES 8

/* Learning a shape costs about as much as parsing a line. It is rationed, so that input without repeats
 * loses little. */
#define LINES_PER_LESSON 32

typedef struct {
    const char *start;
    uint64_t rows;
} PackedLine;

struct JsonDecoder {
    Text input;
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
    ISO_LIST(BadRecord) bad_lines;
    ISO_LIST(PackedLine) packed_lines;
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

static const char *next_line(const char *line)
{
    return (const char *)rawmemchr(line, '\n') + 1;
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
    if (decoder->lesson_credit < LINES_PER_LESSON || decoder->general.has_retract_key)
        return;
    decoder->lesson_credit -= LINES_PER_LESSON;
    Text text = {line, next_line(line) - line};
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
 * Inlined, its loop would be short of registers. */
static __attribute__((noinline)) int sort_lines(JsonDecoder *decoder, Segment *segment, DecodedBatch *batch)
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

/* True if the line that the general parser has just read is bad. */
static bool note_if_bad(JsonDecoder *decoder, const char *line)
{
    const char *problem = iso_row_problem(&decoder->general);
    if (problem)
        ISO_APPEND(decoder->bad_lines, (BadRecord){.text = {line, next_line(line) - line}, problem});
    return problem;
}

/* Rows that are taken off a batch become nulls again. */
static void shorten(const JsonDecoder *decoder, DecodedBatch *batch, int count)
{
    for (int i = 0; i < decoder->field_count; i++)
        if (decoder->fields[i].name)
            iso_vector_fill(iso_vector_slice(batch->columns[i], decoder->types[i], count), decoder->types[i],
                            NULL_VALUE, batch->count - count);
    batch->count = count;
}

/* Closes up the rows from `first` on that are still refused. */
static void drop_refused(JsonDecoder *decoder, DecodedBatch *batch, int first)
{
    RowIndex rows[BATCH_ROWS];
    int kept = 0;
    for (int row = first; row < batch->count; row++) {
        rows[kept] = (RowIndex)row;
        kept += !decoder->refused[row];
        decoder->refused[row] = false;
    }
    for (int i = 0; i < decoder->field_count; i++)
        if (decoder->fields[i].name)
            iso_vector_gather(iso_vector_slice(batch->columns[i], decoder->types[i], first),
                              batch->columns[i], decoder->types[i], rows, kept);
    shorten(decoder, batch, first + kept);
}

/* Appends a row for each of a line's objects, or none if any is bad. Returns the next line. */
static const char *read_whole_line(JsonDecoder *decoder, const char *line, const char *input_end)
{
    RowReader *reader = &decoder->general;
    int first_row = open_batch(decoder, input_end - line)->count;
    size_t batch_count = decoder->batches.count;
    bool in_array = false;
    iso_row_start_line(reader, line);
    while (iso_json_find_object(&reader->parsed)) {
        DecodedBatch *batch = open_batch(decoder, input_end - line);
        in_array |= reader->parsed.in_array;
        if (!iso_row_read(reader, batch->columns, batch->count++))
            break;
    }
    if (note_if_bad(decoder, line)) {
        decoder->batches.count = batch_count;
        shorten(decoder, &decoder->batches.items[batch_count - 1], first_row);
    } else if (in_array || reader->parsed.objects != 1) {
        ISO_APPEND(decoder->packed_lines, (PackedLine){line, reader->parsed.objects});
    }
    decoder->lines++;
    return next_line(line);
}

/* Gives a refused row to the general parser. False if its line needs any other number of rows than one. */
static bool read_in_place(JsonDecoder *decoder, const Vector *columns, int row)
{
    RowReader *reader = &decoder->general;
    const char *line = decoder->line_starts[row];
    iso_row_start_line(reader, line);
    if (!iso_json_find_object(&reader->parsed) && !reader->parsed.problem)
        return false;
    if (reader->parsed.in_array || (!reader->parsed.problem && iso_row_read(reader, columns, row) &&
                                    iso_json_find_object(&reader->parsed)))
        return false;
    decoder->refused[row] = note_if_bad(decoder, line);
    return true;
}

/* Returns NULL, or the line that it had to stop at. */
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
            if (__builtin_expect(iso_is_bad_event_time(column, row), 0))
                refused[row] = true;
    }

    decoder->lines += end - first;
    decoder->lesson_credit = MIN(decoder->lesson_credit + end - first, (int64_t)SHAPES * LINES_PER_LESSON);
    size_t bad_before = decoder->bad_lines.count;
    const char *stop = NULL;
    for (uint8_t *next = refused + first; !stop && (next = memchr(next, true, refused + end - next));
         next++) {
        int row = (int)(next - refused);
        if (!read_in_place(decoder, batch->columns, row)) {
            stop = decoder->line_starts[row];
            memset(next, true, end - row);
        } else if (!*next && row == stranger && segment->sound) {
            learn_from(decoder, decoder->line_starts[row]);
        }
    }
    if (stop || decoder->bad_lines.count > bad_before)
        drop_refused(decoder, batch, first);
    for (const char *line = stop; line && line < segment->bytes + segment->offset; line = next_line(line))
        decoder->lines--;
    return stop;
}

/* From the first packed line on, rows and lines are no longer in step, and the general parser takes over. */
static void read_segment(JsonDecoder *decoder, Text text, const char *input_end)
{
    JsonIndex *index = &decoder->index;
    decoder->scanner->index(text.bytes, text.length, index);
    Segment segment = {.bytes = text.bytes,
                       .sound = !index->has_bad_escape &&
                                (!index->has_non_ascii || iso_utf8_valid_prefix(text) == text.length)};
    const char *rest = NULL;
    while (!rest && segment.token < index->token_count)
        rest = read_run(decoder, &segment, open_batch(decoder, input_end - text.bytes - segment.offset));
    while (rest && rest < text.bytes + text.length)
        rest = read_whole_line(decoder, rest, input_end);
}

static void number_bad_lines(JsonDecoder *decoder, const char *at)
{
    uint64_t index = 0;
    for (size_t i = 0; i < decoder->bad_lines.count; i++) {
        for (; at < decoder->bad_lines.items[i].text.bytes; index++)
            at = next_line(at);
        decoder->bad_lines.items[i].index = index;
    }
}

Decoded iso_decoder_run(JsonDecoder *decoder, Text lines)
{
    iso_arena_reset(&decoder->arena);
    decoder->lines = decoder->batches.count = decoder->bad_lines.count = decoder->packed_lines.count = 0;
    for (const char *at = lines.bytes, *end = at + lines.length, *last; at < end; at = last + 1) {
        last = memrchr(at, '\n', MIN(end - at, JSON_SEGMENT_BYTES));
        if (last)
            read_segment(decoder, (Text){at, last + 1 - at}, end);
        else
            last = read_whole_line(decoder, at, end) - 1;
    }
    number_bad_lines(decoder, lines.bytes);
    decoder->input = lines;
    return (Decoded){decoder->batches.items, decoder->batches.count, decoder->lines, decoder->bad_lines.items,
                     .bad_count = decoder->bad_lines.count};
}

const RowOrigin *iso_decoder_origins(JsonDecoder *decoder)
{
    size_t total = 0, bad = 0, packed = 0;
    for (size_t b = 0; b < decoder->batches.count; b++)
        total += decoder->batches.items[b].count;
    RowOrigin *origins = iso_arena_alloc(&decoder->arena, total * sizeof *origins), *next = origins;
    const char *at = decoder->input.bytes;
    for (uint32_t line = 0; next < origins + total; line++, at = next_line(at)) {
        if (bad < decoder->bad_lines.count && decoder->bad_lines.items[bad].index == line)
            bad++;
        else if (packed < decoder->packed_lines.count && decoder->packed_lines.items[packed].start == at)
            for (uint32_t object = 1, rows = decoder->packed_lines.items[packed++].rows; object <= rows;
                 object++)
                *next++ = (RowOrigin){line, object};
        else if (!is_blank(at))
            *next++ = (RowOrigin){line, 0};
    }
    return origins;
}
