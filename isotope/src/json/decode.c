/* Decodes JSON Lines: indexes a segment, reads the lines with a known shape or known glue by column, and
 * parses the others one by one. Only the general parser refuses a line, so all paths accept the same input.
 */
#include "json/decode.h"

#include <string.h>
#include <sys/param.h>

#include "json/glue.h"
#include "json/messages.h"
#include "json/shape.h"

#define SHAPES 8
#define SPARE_TOKENS 4

/* Learning a shape costs about as much as parsing a line. It is rationed, so that input without repeats
 * loses little. */
#define LINES_PER_LESSON 32

/* After so many runs in a row in which a quarter of the lines had no shape, none is tried for a while. */
#define FAILED_RUNS (3 * SHAPES)
#define RUNS_WITHOUT_SHAPES 2000

/* A line that is neither blank nor bad, and gave other rows than just its one object. */
typedef struct {
    const char *start;
    uint64_t rows;
} PackedLine;

typedef struct {
    DecodedRows rows;
    Text input;
    Buffer joined;
    const JsonScanner *scanner;

    Shape shapes[SHAPES];
    int next_victim;
    int failed_runs; /* negative while shapes rest */
    int64_t lesson_credit;
    GlueTable *glue;
    RowReader general;
    ISO_LIST(PackedLine) packed_lines;

    /* The current run: lines of one segment whose rows are consecutive in one batch. */
    Spot shaped[SHAPES][BATCH_ROWS];
    int shaped_count[SHAPES];
    const char *line_starts[BATCH_ROWS];
    uint16_t first_tokens[BATCH_ROWS];
    uint8_t refused[BATCH_ROWS];
    JsonIndex index;
} JsonDecoder;

/* A row takes at least two bytes. */
static DecodedBatch *open_batch(JsonDecoder *decoder, const char *at)
{
    return iso_decoded_batch(&decoder->rows, (decoder->input.bytes + decoder->input.length - at) / 2 + 1);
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

/* Where a segment's lines have been read up to. */
typedef struct {
    const char *bytes;
    bool sound; /* its escapes and UTF-8 are valid, so shapes and glue may vouch for its lines */
    int token, offset;
} Segment;

/* From the row that the general parser has just read. */
static void learn_from(JsonDecoder *decoder, const Segment *segment, int row, bool as_shape)
{
    const char *line = decoder->line_starts[row];

    if (!segment->sound || decoder->general.has_retract_key)
        return;
    if (as_shape) {
        decoder->lesson_credit -= LINES_PER_LESSON;
        iso_shape_learn(choose_victim(decoder), (Text){line, next_line(line) - line}, &decoder->general);
    }
    if (!decoder->general.settings.needs_all_fields)
        iso_glue_learn(decoder->glue, &decoder->general, segment->bytes,
                       decoder->index.tokens + decoder->first_tokens[row]);
}

static int token_after_line(const JsonIndex *index, Segment at)
{
    while (at.bytes[index->tokens[at.token++]] != '\n')
        continue;
    return at.token;
}

/* Takes a line without a shape as `row`, and returns the token after it. */
static int take_stranger(JsonDecoder *decoder, Segment at, int row, bool must_parse)
{
    const uint16_t *tokens = decoder->index.tokens;
    const uint16_t *next = must_parse || !at.sound
                               ? NULL
                               : iso_glue_follow(decoder->glue, at.bytes, at.offset, tokens + at.token, row);

    decoder->refused[row] = !next;
    return next ? (int)(next - tokens) : token_after_line(&decoder->index, at);
}

/* Sorts lines by shape until the batch is full or the segment ends. Returns the row to learn another from, or
 * -1. Inlined, its loop would be short of registers. */
static __attribute__((noinline)) int sort_lines(JsonDecoder *decoder, Segment *segment, DecodedBatch *batch)
{
    const JsonIndex *index = &decoder->index;
    Segment at = *segment;
    int row = batch->count, lesson = -1, strangers = 0, shape = decoder->next_victim;
    int shapes = at.sound && decoder->failed_runs >= 0 ? SHAPES : 0;

    memset(decoder->shaped_count, 0, sizeof decoder->shaped_count);
    while (at.token < index->token_count && row < BATCH_ROWS) {
        int tries = 0;

        while (tries < shapes &&
               !iso_shape_matches(&decoder->shapes[shape], at.bytes, at.offset, index->tokens + at.token,
                                  index->token_count - at.token)) {
            shape = (shape + SHAPES - 1) % SHAPES;
            tries++;
        }
        decoder->line_starts[row] = at.bytes + at.offset;
        decoder->first_tokens[row] = (uint16_t)at.token;
        if (__builtin_expect(tries < shapes, 1)) {
            decoder->shaped[shape][decoder->shaped_count[shape]++] =
                (Spot){(uint16_t)at.token, (RowIndex)row++};
            at.token += decoder->shapes[shape].token_count;
        } else if (is_blank(at.bytes + at.offset)) {
            decoder->rows.records++;
            at.token = token_after_line(index, at);
        } else {
            if (strangers++ == 0 && shapes && decoder->lesson_credit >= LINES_PER_LESSON)
                lesson = row;
            at.token = take_stranger(decoder, at, row, row == lesson);
            row++;
        }
        at.offset = index->tokens[at.token - 1] + 1;
    }
    if (decoder->failed_runs >= 0 && 4 * strangers <= row - batch->count)
        decoder->failed_runs = 0;
    else if (++decoder->failed_runs == FAILED_RUNS)
        decoder->failed_runs = -RUNS_WITHOUT_SHAPES;
    *segment = at;
    batch->count = row;
    return lesson;
}

/* Lists the bad line that the general parser has just read. `rows` of it came before the fault, and
 * the result says how many stay: Flink keeps those if it ignores the fault. */
static uint64_t note_fault(JsonDecoder *decoder, const char *line, uint64_t rows, bool has_bad_time)
{
    if (has_bad_time || !decoder->general.settings.ignores_errors) {
        iso_decoded_reject(&decoder->rows, 0, (Text){line, next_line(line) - line});
        return 0;
    }
    decoder->rows.ignored++;
    ISO_APPEND(decoder->packed_lines, (PackedLine){line, rows});
    return rows;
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
    for (int i = 0; i < decoder->rows.column_count; i++) {
        const DecodedColumn *column = &decoder->rows.columns[i];
        if (iso_column_is_decoded(column))
            iso_vector_gather(iso_vector_slice(batch->columns[i], column->type, first), batch->columns[i],
                              column->type, rows, kept);
    }
    iso_decoded_keep(&decoder->rows, iso_decoded_rows(&decoder->rows) - batch->count + first + kept);
}

/* Appends a row for each of a line's objects, or none if any is bad. Returns the next line. */
static const char *read_whole_line(JsonDecoder *decoder, const char *line)
{
    RowReader *reader = &decoder->general;
    size_t before = iso_decoded_rows(&decoder->rows), rows = 0;
    bool in_array = false, has_bad_time = false;
    for (iso_row_start_line(reader, line); !has_bad_time && iso_json_find_object(&reader->parsed); rows++) {
        DecodedBatch *batch = open_batch(decoder, line);
        RowSlot slot = {batch->columns, batch->count++};
        in_array |= reader->parsed.in_array;
        if (!iso_row_read(reader, slot))
            break;
        has_bad_time = !iso_decoded_check_time(&decoder->rows, slot);
    }
    if (iso_row_has_problem(reader))
        iso_decoded_keep(&decoder->rows, before + note_fault(decoder, line, rows, has_bad_time));
    else if (in_array || rows != 1)
        ISO_APPEND(decoder->packed_lines, (PackedLine){line, rows});
    decoder->rows.records++;
    return next_line(line);
}

/* Gives a refused row to the general parser. False if its line needs any other number of rows than one. */
static bool read_in_place(JsonDecoder *decoder, RowSlot slot)
{
    RowReader *reader = &decoder->general;
    const char *line = decoder->line_starts[slot.row];
    iso_row_start_line(reader, line);
    bool found = iso_json_find_object(&reader->parsed);
    if ((!found && !reader->parsed.problem) || reader->parsed.in_array)
        return false;
    bool read = found && iso_row_read(reader, slot);
    bool has_bad_time = read && !iso_decoded_check_time(&decoder->rows, slot);
    if (read && !has_bad_time && iso_json_find_object(&reader->parsed))
        return false;
    decoder->refused[slot.row] = iso_row_has_problem(reader);
    if (decoder->refused[slot.row])
        note_fault(decoder, line, 0, has_bad_time);
    return true;
}

/* Returns NULL, or the line that it had to stop at. */
static const char *read_run(JsonDecoder *decoder, Segment *segment, DecodedBatch *batch)
{
    int first = batch->count, lesson = sort_lines(decoder, segment, batch), end = batch->count;
    uint8_t *refused = decoder->refused;
    ValueReader reader = {segment->bytes, &decoder->index,   decoder->scanner,
                          batch->columns, &decoder->general, refused};
    for (int shape = 0; shape < SHAPES; shape++)
        if (decoder->shaped_count[shape])
            iso_shape_read(&decoder->shapes[shape], &reader, decoder->shaped[shape],
                           decoder->shaped_count[shape]);
    iso_glue_read(decoder->glue, &reader);
    for (int i = 0; i < decoder->rows.column_count; i++) {
        Vector column = batch->columns[i];
        for (int row = first; decoder->rows.columns[i].is_event_time && column.nulls && row < end; row++)
            if (__builtin_expect(iso_is_bad_event_time(column, row), 0))
                refused[row] = true;
    }

    decoder->rows.records += end - first;
    decoder->lesson_credit = MIN(decoder->lesson_credit + end - first, (int64_t)SHAPES * LINES_PER_LESSON);

    size_t faults_before = decoder->rows.bad.count + decoder->rows.ignored;
    const char *stop = NULL;
    for (uint8_t *next = refused + first; !stop && (next = memchr(next, true, refused + end - next));
         next++) {
        int row = (int)(next - refused);
        if (!read_in_place(decoder, (RowSlot){batch->columns, row})) {
            stop = decoder->line_starts[row];
            memset(next, true, end - row);
        } else if (!*next) {
            learn_from(decoder, segment, row, row == lesson);
        }
    }
    if (stop || decoder->rows.bad.count + decoder->rows.ignored > faults_before)
        drop_refused(decoder, batch, first);
    for (const char *line = stop; line && line < segment->bytes + segment->offset; line = next_line(line))
        decoder->rows.records--;
    return stop;
}

/* From the first packed line on, rows and lines are no longer in step, and the general parser takes over. */
static void read_segment(JsonDecoder *decoder, Text text)
{
    JsonIndex *index = &decoder->index;
    decoder->scanner->index(text.bytes, text.length, index);
    /* A key is read with the tokens after it. */
    for (int i = 0; i < SPARE_TOKENS; i++)
        index->tokens[index->token_count + i] = (uint16_t)(text.length - 1);
    Segment segment = {.bytes = text.bytes, .sound = !index->has_bad_escape && !index->has_bad_utf8};
    const char *rest = NULL;
    while (!rest && segment.token < index->token_count)
        rest = read_run(decoder, &segment, open_batch(decoder, text.bytes + segment.offset));
    while (rest && rest < text.bytes + text.length)
        rest = read_whole_line(decoder, rest);
}

static void number_bad_lines(JsonDecoder *decoder, const char *at)
{
    uint64_t index = 0;
    for (size_t i = 0; i < decoder->rows.bad.count; i++) {
        for (; at < decoder->rows.bad.items[i].text.bytes; index++)
            at = next_line(at);
        decoder->rows.bad.items[i].index = index;
    }
}

static void read_lines(JsonDecoder *decoder, Text lines)
{
    iso_decoded_start(&decoder->rows);
    decoder->input = lines;
    decoder->packed_lines.count = 0;
    for (const char *at = lines.bytes, *end = at + lines.length, *last; at < end; at = last + 1) {
        last = memrchr(at, '\n', MIN(end - at, JSON_SEGMENT_BYTES));
        if (last)
            read_segment(decoder, (Text){at, last + 1 - at});
        else
            last = read_whole_line(decoder, at) - 1;
    }
    number_bad_lines(decoder, lines.bytes);
}

/* Few messages have a line feed of their own, so only the count of lines is checked for that. */
static Decoded run(Decoder *base, Records records)
{
    JsonDecoder *decoder = (JsonDecoder *)base;
    iso_row_start_run(&decoder->general, records);
    read_lines(decoder, records.bytes);
    if (records.messages && decoder->rows.records != records.message_count)
        read_lines(decoder,
                   iso_json_join_lines(records, decoder->general.settings.as_flink, &decoder->joined));
    return iso_decoded_finish(&decoder->rows);
}

static const RowOrigin *find_origins(Decoder *base)
{
    JsonDecoder *decoder = (JsonDecoder *)base;
    size_t total = iso_decoded_rows(&decoder->rows), bad = 0, packed = 0;
    RowOrigin *origins = iso_arena_alloc(&decoder->rows.arena, total * sizeof *origins), *next = origins;
    const char *at = decoder->input.bytes;
    for (uint32_t line = 0; next < origins + total; line++, at = next_line(at)) {
        if (bad < decoder->rows.bad.count && decoder->rows.bad.items[bad].index == line)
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

Decoder *iso_json_decoder(JsonSettings settings, const DecodedColumn *columns, int count,
                          const JsonScanner *scanner)
{
    JsonDecoder *decoder = ISO_NEW(JsonDecoder);
    iso_decoded_init(&decoder->rows, run, columns, count);
    iso_row_reader_init(&decoder->general, &decoder->rows, settings, iso_fields_build(columns, count));
    decoder->rows.base.origins = find_origins;
    decoder->scanner = scanner;
    decoder->glue = iso_glue_new(decoder->general.fields);
    decoder->lesson_credit = (int64_t)SHAPES * LINES_PER_LESSON;
    return &decoder->rows.base;
}
