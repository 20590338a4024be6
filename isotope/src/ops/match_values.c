/* Reads columns and aggregates from the rows of a match. */
#include "ops/match_values.h"

#include <assert.h>
#include <sys/param.h>

struct Summary {
    int64_t owners;
    RowRange range;
    Group group; /* its accumulators follow */
};

typedef struct {
    Measure measure;
    GroupShape shape;
    Program *argument;
} Aggregate;

struct ValueReader {
    const MatchOperator *op;
    Context *context;
    Arena scratch;
    GroupMemory memory;
    uint64_t arrivals;
    const Vector *columns; /* of the input */
    int *aggregate_of;     /* per value */
    Aggregate *aggregates;
    int aggregate_count;
};

void iso_row_log_add(RowLog *log, Pool *pool, const Row *row)
{
    if ((size_t)(log->end - log->base) == log->capacity) {
        size_t count = log->end - log->first, capacity = 2 * count + 2;
        Row **rows = iso_pool_alloc(pool, capacity * sizeof *rows);

        for (size_t i = 0; i < count; i++)
            rows[i] = log->rows[log->first - log->base + i];
        iso_pool_free(pool, log->rows, log->capacity * sizeof *rows);
        *log = (RowLog){rows, log->first, log->first, log->end, capacity};
    }
    iso_row_copy(log->rows[log->end++ - log->base] = iso_pool_alloc(pool, iso_row_bytes(row)), row);
}

void iso_row_log_trim(RowLog *log, Pool *pool, int64_t first)
{
    assert(log->first <= first && first <= log->end);
    for (; log->first < first; log->first++) {
        Row *row = log->rows[log->first - log->base];

        iso_pool_free(pool, row, iso_row_bytes(row));
    }
    if (log->first < log->end)
        return;
    iso_pool_free(pool, log->rows, log->capacity * sizeof *log->rows);
    *log = (RowLog){0};
}

static void prepare(Aggregate *aggregate, const MeasureCall *call)
{
    aggregate->measure = call->measure;
    aggregate->measure.column = call->argument ? 0 : -1;
    aggregate->measure.in_order = true;
    aggregate->shape = iso_group_shape(&aggregate->measure, 1, false);
    aggregate->argument = iso_program_new(&call->argument, 1);
}

ValueReader *iso_value_reader_new(const MatchOperator *op, Context *context, Pool *pool,
                                  const Vector *columns)
{
    const MatchNode *node = iso_match_node_of(op);
    ValueReader *reader = ISO_NEW(ValueReader);

    *reader = (ValueReader){op,
                            context,
                            .memory = {pool, &reader->scratch, context->seed, &reader->arrivals},
                            .columns = columns,
                            .aggregate_of = ISO_NEW_ARRAY(int, node->values.count),
                            .aggregates = ISO_NEW_ARRAY(Aggregate, node->values.count)};
    for (size_t v = 0; v < node->values.count; v++) {
        if (node->values.items[v].kind != MATCH_AGGREGATE)
            continue;
        reader->aggregate_of[v] = reader->aggregate_count;
        prepare(&reader->aggregates[reader->aggregate_count++], &node->values.items[v].call);
    }
    return reader;
}

int iso_value_reader_summaries(const ValueReader *reader)
{
    return reader->aggregate_count;
}

static size_t summary_size(const Aggregate *aggregate)
{
    return offsetof(Summary, group) + aggregate->shape.size;
}

static void release(ValueReader *reader, const Aggregate *aggregate, Summary *summary)
{
    if (!summary || --summary->owners > 0)
        return;
    iso_group_release(&aggregate->shape, &summary->group, reader->memory.pool);
    iso_pool_free(reader->memory.pool, summary, summary_size(aggregate));
}

void iso_summaries_share(const ValueReader *reader, Summary **summaries)
{
    for (int a = 0; a < reader->aggregate_count; a++)
        if (summaries[a])
            summaries[a]->owners++;
}

void iso_summaries_release(ValueReader *reader, Summary **summaries)
{
    for (int a = 0; a < reader->aggregate_count; a++) {
        release(reader, &reader->aggregates[a], summaries[a]);
        summaries[a] = NULL;
    }
}

static void unpack(ValueReader *reader, const RowLog *log, int64_t first, int count)
{
    assert(log->first <= first && first + count <= log->end);
    iso_rows_unpack(&reader->op->stored, (const Row *const *)log->rows + (first - log->base), count,
                    reader->columns);
}

static void extend(ValueReader *reader, const Aggregate *aggregate, Summary *summary, const RowLog *log,
                   int64_t end)
{
    while (summary->range.end < end) {
        Batch batch = {.count = (int)MIN(end - summary->range.end, BATCH_ROWS), .columns = reader->columns};

        unpack(reader, log, summary->range.end, batch.count);
        batch.columns = iso_program_run(aggregate->argument, &batch, reader->context->clock);
        for (int row = 0; row < batch.count; row++)
            iso_group_add(&aggregate->shape, &summary->group, &batch, row, 1, &reader->memory);
        iso_arena_reset(&reader->scratch);
        summary->range.end += batch.count;
    }
}

static Value read_aggregate(ValueReader *reader, int position, const RowLog *log, RowRange range,
                            Summary **summaries)
{
    const Aggregate *aggregate = &reader->aggregates[position];
    Summary *summary = summaries[position];
    Value result;

    if (!summary || summary->range.first != range.first || summary->range.end > range.end) {
        release(reader, aggregate, summary);
        summary = summaries[position] = iso_pool_alloc(reader->memory.pool, summary_size(aggregate));
        memset(summary, 0, summary_size(aggregate));
        summary->owners = 1;
        summary->range = (RowRange){range.first, range.first};
    }
    extend(reader, aggregate, summary, log, range.end);
    iso_group_results(&aggregate->shape, &summary->group, &result);
    return result;
}

Value iso_value_read(ValueReader *reader, int value, const RowLog *log, RowRange range, Summary **summaries)
{
    const MatchValue *read = &iso_match_node_of(reader->op)->values.items[value];

    if (read->kind == MATCH_AGGREGATE)
        return read_aggregate(reader, reader->aggregate_of[value], log, range, summaries);
    if (read->offset >= range.end - range.first)
        return NULL_VALUE;
    unpack(reader, log, read->kind == MATCH_FIRST ? range.first + read->offset : range.end - 1 - read->offset,
           1);
    return iso_vector_get(reader->columns[reader->op->value_columns[value]], read->expr->type, 0);
}
