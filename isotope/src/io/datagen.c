/* The connector 'datagen'. Its records are only numbers, and every column is an attribute of theirs. */
#include <sys/param.h>

#include "base/clock.h"
#include "io/connector.h"
#include "io/generator.h"

#define USUAL_ROW_BYTES 64
#define DEFAULT_RATE 10000

typedef struct {
    int64_t rows; /* INT64_MAX: no end */
    int64_t rate; /* a second */
    const Generator **columns;
} DatagenSettings;

typedef struct {
    Source base;
    const Endpoint *endpoint;
    const IoContext *io;
    int64_t next, end;
    int64_t allowance; /* until `second_ends_ms` */
    double second_ends_ms;
} Datagen;

static const SourceType datagen;

static Source *datagen_open(const Endpoint *endpoint, IoContext *io)
{
    const DatagenSettings *settings = endpoint->settings;
    Datagen *source = ISO_NEW(Datagen);

    *source = (Datagen){{&datagen, .partition_count = 1, .live = settings->rows == INT64_MAX, .wakeup = -1},
                        endpoint,
                        io,
                        .end = settings->rows};
    return &source->base;
}

/* As in Flink, a second's rows come at its start. */
static Claim datagen_claim(Source *base, int partition, Chunk *chunk)
{
    (void)partition;
    Datagen *source = (Datagen *)base;
    double now = iso_clock_steady_ms();

    if (source->next >= source->end)
        return CLAIM_END;
    if (now >= source->second_ends_ms) {
        source->allowance = ((const DatagenSettings *)source->endpoint->settings)->rate;
        source->second_ends_ms = (now - source->second_ends_ms < 1000 ? source->second_ends_ms : now) + 1000;
    }
    chunk->offset = source->next;
    chunk->size = MIN(MIN(source->end - source->next, source->allowance),
                      (int64_t)source->io->batch_bytes / USUAL_ROW_BYTES + 1);
    source->next += chunk->size;
    source->allowance -= chunk->size;
    return chunk->size ? CLAIM_READY : CLAIM_BLOCKED;
}

static void datagen_fetch(Source *source, Chunk *chunk)
{
    (void)source;
    chunk->values = (Records){.message_count = chunk->size};
}

static Value datagen_attribute(Source *base, const Chunk *chunk, int number, uint64_t record, Arena *arena)
{
    const Datagen *source = (Datagen *)base;
    const DatagenSettings *settings = source->endpoint->settings;
    int64_t row = chunk->offset + (int64_t)record;
    uint64_t column = iso_word_mix(iso_digest_text(source->io->job_id, source->endpoint->name), number);

    return iso_generate(settings->columns[number],
                        &(Draw){row, chunk->clock, iso_word_mix(column, row), arena});
}

static const char *datagen_describe(Source *source, int partition)
{
    (void)partition;
    return ((Datagen *)source)->endpoint->name;
}

static const char *datagen_locate(Source *source, const Chunk *chunk, uint64_t earlier, uint64_t record)
{
    (void)chunk;
    return iso_format("%s, row %llu", datagen_describe(source, 0), (unsigned long long)earlier + record + 1);
}

static void datagen_save(Source *source, int partition, Buffer *out)
{
    (void)partition;
    iso_put(out, ((Datagen *)source)->next);
}

static bool datagen_load(Source *base, int partition, Reader *reader, bool ended)
{
    (void)partition;
    Datagen *source = (Datagen *)base;

    source->next = reader ? (int64_t)iso_get(reader) : 0;
    if (source->next < 0)
        iso_raise_damaged();
    return !ended && source->next < source->end;
}

static void datagen_drain(Source *base)
{
    if (base->live)
        ((Datagen *)base)->end = 0;
}

static const SourceType datagen = {.name = "datagen",
                                   .open = datagen_open,
                                   .claim = datagen_claim,
                                   .fetch = datagen_fetch,
                                   .attribute = datagen_attribute,
                                   .locate = datagen_locate,
                                   .describe = datagen_describe,
                                   .save = datagen_save,
                                   .load = datagen_load,
                                   .on = {[SOURCE_DRAIN] = datagen_drain}};

/* A table that ends is not slowed down, unless it asks for that. */
static void bind_reader(const ExternalTable *table, Options *options, TableReader *reader)
{
    static const OptionSpec specs[] = {
        {"number-of-rows", OPTION_COUNT, .offset = offsetof(DatagenSettings, rows)},
        {"rows-per-second", OPTION_COUNT, .offset = offsetof(DatagenSettings, rate)},
        {0}};
    DatagenSettings *settings = ISO_NEW(DatagenSettings);

    *settings = (DatagenSettings){INT64_MAX, -1, ISO_NEW_ARRAY(const Generator *, table->columns.count)};
    iso_options_read(options, "", specs, settings);
    if (settings->rate == 0)
        iso_option_fail(iso_options_take(options, "", "rows-per-second"), "must be at least 1");
    iso_reader_add_metadata(reader, table, NULL, "");
    for (int c = 0; c < (int)table->columns.count; c++) {
        const TableColumn *column = &table->columns.items[c];

        settings->columns[c] = iso_generator_bind(options, column->name, column->type, &settings->rows);
        iso_reader_add_attribute(reader, table, (Attribute){c, .number = c, .type = column->type});
    }
    reader->connector = &datagen;
    reader->endpoint = (Endpoint){iso_format("datagen %s", table->name), .settings = settings};
    reader->bounded = settings->rows < INT64_MAX;
    if (settings->rate < 0)
        settings->rate = reader->bounded ? INT64_MAX : DEFAULT_RATE;
}

const Connector iso_datagen_connector = {"datagen", .read = bind_reader};
