/* The source of a SELECT without FROM, and of VALUES: one row, with no columns. */
#include "io/external.h"

typedef struct {
    Source base;
    bool read;
} OneRow;

static const SourceType one_row;

static Source *one_open(const Endpoint *endpoint, IoContext *io)
{
    (void)endpoint, (void)io;
    OneRow *source = ISO_NEW(OneRow);

    source->base = (Source){&one_row, .partition_count = 1, .wakeup = -1};
    return &source->base;
}

static Claim one_claim(Source *source, int partition, Chunk *chunk)
{
    (void)partition, (void)chunk;
    bool read = ((OneRow *)source)->read;

    ((OneRow *)source)->read = true;
    return read ? CLAIM_END : CLAIM_READY;
}

static void one_fetch(Source *source, Chunk *chunk)
{
    (void)source;
    chunk->values = (Records){.message_count = 1};
}

static const char *one_describe(Source *source, int partition)
{
    (void)source, (void)partition;
    return "the script's own values";
}

static const char *one_locate(Source *source, const Chunk *chunk, uint64_t earlier, uint64_t line)
{
    (void)chunk, (void)earlier, (void)line;
    return one_describe(source, 0);
}

static void one_save(Source *source, int partition, Buffer *out)
{
    (void)partition;
    iso_put(out, ((OneRow *)source)->read);
}

static bool one_load(Source *source, int partition, Reader *reader, bool ended)
{
    (void)partition, (void)ended;
    return !(((OneRow *)source)->read = reader && iso_get(reader));
}

static const SourceType one_row = {.name = "one row",
                                   .open = one_open,
                                   .claim = one_claim,
                                   .fetch = one_fetch,
                                   .locate = one_locate,
                                   .describe = one_describe,
                                   .save = one_save,
                                   .load = one_load};

const TableReader *iso_one_row_reader(void)
{
    static const TableReader reader = {&one_row, {.name = "one row"}, .bounded = true};

    return &reader;
}
