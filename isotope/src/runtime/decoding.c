/* Records that are only a value keep the batches that their format made. With keys, the rows are put together
 * again, since a record then gives one for each pair of a row of its key and a row of its value. */
#include "runtime/decoding.h"

#include "expr/program.h"

struct Decoding {
    const SourceOperator *op;
    Source *source;
    Decoder *values, *keys;
    Program *program;

    Arena arena;
    ISO_LIST(DecodedBatch) batches;
    ISO_LIST(RowOrigin) own_origins;
    ISO_LIST(BadRecord) bad;
    const RowOrigin *origins; /* NULL until they are asked for */
    size_t rows;
    RowFailures failures;
    bool *condemned; /* per row; NULL until one is */
};

static Decoder *open_keys(const SourceOperator *op, const char *simd)
{
    const RecordPart *key = &op->reader->key;
    DecodedColumn *columns = ISO_NEW_ARRAY(DecodedColumn, key->columns.count);

    for (size_t f = 0; f < key->columns.count; f++)
        columns[f] = (DecodedColumn){key->format->fields[f].name, key->format->fields[f].type, ROLE_FIELD,
                                     .needed = op->supplied[FIRST_COLUMN + key->columns.items[f]].needed};
    return key->format->type->open_decoder(key->format, columns, (int)key->columns.count, simd);
}

Decoding *iso_decoding_new(const SourceOperator *op, Source *source, const char *simd)
{
    Decoding *decoding = ISO_NEW(Decoding);
    const Format *format = op->reader->value.format;
    int width = (int)op->base.columns.count;

    decoding->op = op;
    decoding->source = source;
    decoding->values = format ? format->type->open_decoder(format, op->supplied, width, simd) : NULL;
    decoding->keys = op->reader->key.format ? open_keys(op, simd) : NULL;
    decoding->program = op->computes ? iso_program_new(op->computed, width) : NULL;
    return decoding;
}

/* Adds a row of nulls to the decoding's own batches, and returns the batch that it ends. */
static DecodedBatch *add_row(Decoding *decoding, RowOrigin origin)
{
    const SourceOperator *op = decoding->op;
    size_t width = op->base.columns.count;

    if (decoding->own_origins.count % BATCH_ROWS == 0) {
        Vector *columns = iso_arena_alloc(&decoding->arena, width * sizeof *columns);

        for (size_t c = 0; c < width; c++)
            columns[c] = op->supplied[c].needed
                             ? iso_vector_in(&decoding->arena, op->supplied[c].type, BATCH_ROWS)
                             : (Vector){0};
        ISO_APPEND(decoding->batches, (DecodedBatch){0, columns});
    }
    ISO_APPEND(decoding->own_origins, origin);

    DecodedBatch *batch = &decoding->batches.items[decoding->batches.count - 1];
    for (size_t c = 0; c < width; c++)
        if (op->supplied[c].needed)
            iso_vector_set(batch->columns[c], op->supplied[c].type, batch->count, NULL_VALUE);
    batch->count++;
    return batch;
}

/* Goes through the rows that a decoder has made. */
typedef struct {
    const DecodedBatch *batch, *end;
    int row;
    const RowOrigin *origin;
} Cursor;

static Cursor first_row(Decoder *decoder, Decoded decoded)
{
    return (Cursor){decoded.batches, decoded.batches + decoded.batch_count, 0, decoder->origins(decoder)};
}

static void next_row(Cursor *cursor)
{
    cursor->row++;
    cursor->origin++;
}

/* Moves past the rows of earlier records, and says whether the next is of this one. */
static bool is_at(Cursor *cursor, uint32_t record)
{
    while (cursor->batch < cursor->end) {
        if (cursor->row == cursor->batch->count)
            *cursor = (Cursor){cursor->batch + 1, cursor->end, 0, cursor->origin};
        else if (cursor->origin->record < record)
            next_row(cursor);
        else
            return cursor->origin->record == record;
    }
    return false;
}

static void copy_cell(const SourceOperator *op, DecodedBatch *to, int column, const Cursor *from, int field)
{
    Type type = op->supplied[column].type;

    if (op->supplied[column].needed)
        iso_vector_set(to->columns[column], type, to->count - 1,
                       iso_vector_get(from->batch->columns[field], type, from->row));
}

/* `value` is NULL for a tombstone. */
static void add_pairs(Decoding *decoding, uint32_t record, Cursor key, const Cursor *value)
{
    const SourceOperator *op = decoding->op;

    for (; is_at(&key, record); next_row(&key)) {
        DecodedBatch *batch = add_row(decoding, value ? *value->origin : (RowOrigin){record, 0});

        if (op->base.updating)
            iso_vector_set(batch->columns[COLUMN_RETRACT], TYPE_OF(BOOLEAN), batch->count - 1,
                           (Value){.cell.integer = !value});
        for (int f = 0; f < (int)op->reader->key.columns.count; f++)
            copy_cell(op, batch, FIRST_COLUMN + op->reader->key.columns.items[f], &key, f);
        for (int c = 0; value && c < (int)op->base.columns.count; c++)
            if (op->supplied[c].role != ROLE_NONE)
                copy_cell(op, batch, c, value, c);
    }
}

/* A record whose key and value are both bad is listed once. */
static void merge_bad(Decoding *decoding, Decoded keys, Decoded values)
{
    decoding->bad.count = 0;
    for (size_t k = 0, v = 0; k < keys.bad_count || v < values.bad_count;) {
        if (v == values.bad_count || (k < keys.bad_count && keys.bad[k].index < values.bad[v].index)) {
            ISO_APPEND(decoding->bad, keys.bad[k++]);
        } else {
            k += k < keys.bad_count && keys.bad[k].index == values.bad[v].index;
            ISO_APPEND(decoding->bad, values.bad[v++]);
        }
    }
}

/* As in Flink, a record whose key gives no row gives none. */
static void pair_with_keys(Decoding *decoding, const Chunk *chunk, Decoded *decoded)
{
    Decoded keys = decoding->keys->run(decoding->keys, chunk->keys);
    Cursor key = first_row(decoding->keys, keys), value = first_row(decoding->values, *decoded);

    for (uint32_t record = 0; record < chunk->values.message_count; record++) {
        if (!is_at(&key, record))
            decoded->ignored += chunk->keys.messages[record].is_null;
        else if (decoding->op->reader->tombstones && chunk->values.messages[record].is_null)
            add_pairs(decoding, record, key, NULL);
        else
            for (; is_at(&value, record); next_row(&value))
                add_pairs(decoding, record, key, &value);
    }
    merge_bad(decoding, keys, *decoded);
    decoded->bad = decoding->bad.items;
    decoded->bad_count = decoding->bad.count;
    decoded->ignored += keys.ignored;
}

RowOrigin iso_decoding_origin(Decoding *decoding, uint64_t row)
{
    if (!decoding->origins)
        decoding->origins = decoding->values->origins(decoding->values);
    return decoding->origins[row];
}

static void fill_attribute(Decoding *decoding, const Chunk *chunk, Decoded decoded, Attribute attribute)
{
    Source *source = decoding->source;
    uint64_t before = 0;

    for (size_t b = 0; b < decoded.batch_count; before += decoded.batches[b++].count) {
        DecodedBatch batch = decoded.batches[b];
        Vector vector = iso_vector_in(&decoding->arena, attribute.type, batch.count);

        for (int row = 0; row < batch.count; row++)
            iso_vector_set(vector, attribute.type, row,
                           source->type->attribute(source, chunk, attribute.number,
                                                   iso_decoding_origin(decoding, before + row).record,
                                                   &decoding->arena));
        batch.columns[FIRST_COLUMN + attribute.column] = vector;
    }
}

Decoded iso_decoding_run(Decoding *decoding, const Chunk *chunk)
{
    const TableReader *reader = decoding->op->reader;
    Decoded decoded = decoding->values ? decoding->values->run(decoding->values, chunk->values)
                                       : (Decoded){.records = chunk->values.message_count};

    iso_arena_reset(&decoding->arena);
    decoding->batches.count = decoding->own_origins.count = 0;
    decoding->origins = NULL;
    if (decoding->keys)
        pair_with_keys(decoding, chunk, &decoded);
    for (uint32_t record = 0; !decoding->values && record < decoded.records; record++)
        add_row(decoding, (RowOrigin){record, 0});
    if (decoding->keys || !decoding->values) {
        decoded.batches = decoding->batches.items;
        decoded.batch_count = decoding->batches.count;
        decoding->origins = decoding->own_origins.items;
    }
    decoding->rows = decoding->failures.count = 0;
    decoding->condemned = NULL;
    for (size_t b = 0; b < decoded.batch_count; b++)
        decoding->rows += decoded.batches[b].count;
    for (size_t a = 0; a < reader->attributes.count; a++) {
        Attribute attribute = reader->attributes.items[a];

        if (!attribute.format_key && decoding->op->supplied[FIRST_COLUMN + attribute.column].needed)
            fill_attribute(decoding, chunk, decoded, attribute);
    }
    return decoded;
}

static bool checks_times(const SourceOperator *op)
{
    return op->time_column >= 0 && !op->supplied[op->time_column].is_event_time;
}

/* What is wrong with a row's event time, or NULL. A retraction may hold only its key. */
static const char *time_problem(const SourceOperator *op, DecodedBatch batch, Vector times, int row)
{
    if (op->base.updating && batch.columns[COLUMN_RETRACT].integers[row])
        return NULL;
    if (times.nulls[row])
        return "the event time is null; a table with a WATERMARK needs one in every row";
    return times.integers[row] < TIMESTAMP_MIN || times.integers[row] > TIMESTAMP_MAX
               ? "the event time is outside the years 0000 to 9999"
               : NULL;
}

void iso_decoding_compute(Decoding *decoding, DecodedBatch batch, const Lineage *lineage, int64_t clock)
{
    const SourceOperator *op = decoding->op;
    size_t width = op->base.columns.count;
    Vector *columns = batch.columns;

    if (batch.count == 0)
        return;
    if (decoding->program) {
        const Vector *results = iso_program_run(
            decoding->program, &(Batch){batch.count, batch.columns, .lineage = lineage}, clock);
        RowIndex order[BATCH_ROWS];

        for (int row = 0; row < batch.count; row++)
            order[row] = (RowIndex)row;
        columns = iso_arena_alloc(&decoding->arena, width * sizeof *columns);
        for (size_t c = 0; c < width; c++)
            columns[c] = op->computed[c] ? iso_vector_keep(results[c], op->computed[c]->type, order,
                                                           batch.count, &decoding->arena)
                                         : batch.columns[c];
    }
    for (int row = 0, count = checks_times(op) ? batch.count : 0; row < count; row++) {
        const char *problem = time_problem(op, batch, columns[op->time_column], row);

        if (problem)
            iso_raise(ISO_ERROR_DATA, "%s: %s", iso_lineage_name(lineage, row), problem);
    }
    if (decoding->program)
        memcpy(batch.columns, columns, width * sizeof *columns);
}

static void add_failure(Decoding *decoding, uint64_t row, const char *reason)
{
    size_t size = strlen(reason) + 1;

    ISO_APPEND(decoding->failures,
               (RowFailure){iso_decoding_origin(decoding, row),
                            memcpy(iso_arena_alloc(&decoding->arena, size), reason, size)});
}

/* Lists the rows that do not fail, and returns how many they are. `before` counts those of earlier batches.
 */
static int sift_batch(Decoding *decoding, DecodedBatch batch, uint64_t before, int64_t clock, RowIndex *sound)
{
    const SourceOperator *op = decoding->op;
    const char **reasons = NULL;
    const Vector *results =
        decoding->program && batch.count
            ? iso_program_try(decoding->program, &(Batch){.count = batch.count, .columns = batch.columns},
                              clock, &reasons)
            : NULL;
    int count = 0;

    for (int row = 0; row < batch.count; row++) {
        const char *reason = reasons ? reasons[row] : NULL;

        if (!reason && checks_times(op))
            reason = time_problem(
                op, batch,
                (results && op->computed[op->time_column] ? results : batch.columns)[op->time_column], row);
        if (reason)
            add_failure(decoding, before + row, reason);
        else
            sound[count++] = (RowIndex)row;
    }
    return count;
}

static DecodedBatch keep_rows(Decoding *decoding, DecodedBatch batch, const RowIndex *rows, int count)
{
    const SourceOperator *op = decoding->op;
    size_t width = op->base.columns.count;
    DecodedBatch kept = {
        count, memset(iso_arena_alloc(&decoding->arena, width * sizeof(Vector)), 0, width * sizeof(Vector))};

    for (size_t c = 0; c < width; c++)
        if (op->supplied[c].needed && (op->supplied[c].role != ROLE_NONE || c >= FIRST_COLUMN ||
                                       (c == COLUMN_RETRACT && op->base.updating)))
            kept.columns[c] =
                iso_vector_keep(batch.columns[c], op->supplied[c].type, rows, count, &decoding->arena);
    return kept;
}

void iso_decoding_sift(Decoding *decoding, Decoded *decoded, int64_t clock)
{
    if (!decoding->program && !checks_times(decoding->op))
        return;

    DecodedBatch *batches = iso_arena_alloc(&decoding->arena, decoded->batch_count * sizeof *batches);
    RowOrigin *origins = NULL; /* of the rows that are left, once one is not */
    uint64_t before = 0, left = 0;

    for (size_t b = 0; b < decoded->batch_count; before += decoded->batches[b++].count) {
        RowIndex sound[BATCH_ROWS];
        DecodedBatch batch = decoded->batches[b];
        int count = sift_batch(decoding, batch, before, clock, sound);

        batches[b] = count < batch.count ? keep_rows(decoding, batch, sound, count) : batch;
        if (!origins && count < batch.count)
            origins = memcpy(iso_arena_alloc(&decoding->arena, decoding->rows * sizeof *origins),
                             decoding->origins, before * sizeof *origins);
        for (int i = 0; origins && i < count; i++)
            origins[left + i] = decoding->origins[before + sound[i]];
        left += count;
    }
    decoded->batches = batches;
    decoding->origins = origins ? origins : decoding->origins;
}

void iso_decoding_condemn(Decoding *decoding, uint64_t row, const char *reason)
{
    if (!decoding->condemned)
        decoding->condemned =
            memset(iso_arena_alloc(&decoding->arena, decoding->rows), false, decoding->rows);
    if (!decoding->condemned[row])
        add_failure(decoding, row, reason);
    decoding->condemned[row] = true;
}

RowFailures *iso_decoding_failures(Decoding *decoding)
{
    return &decoding->failures;
}
