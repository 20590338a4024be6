/* Fuzzes what a broker answers to a fetch of the topic "t": its header, its batches, their codecs and
 * records. */
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/kafka_fetch.h"
#include "io/kafka_codec.h"

#define MOST_BYTES 65536 /* so that a socket takes them at once */
#define ENOUGH 200

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void read_records(Inflater *inflater, const uint8_t *header, KafkaBatch batch)
{
    KafkaBytes records = {header + KAFKA_BATCH_HEADER, batch.size - KAFKA_BATCH_HEADER};
    KafkaRecord record;

    records = batch.codec ? iso_inflate(inflater, batch.codec, records) : records;
    for (const uint8_t *at = records.bytes;
         at && kafka_record_read(&batch, &at, records.bytes + records.length, &record);)
        if (record.value.bytes && record.value.bytes + record.value.length > at)
            abort();
}

/* Whatever comes, only whole batches of a known kind are handed out. */
static void read_all(void *fetcher)
{
    Inflater *inflater = iso_inflater_new();
    FetchBuffer batches = {0};

    while (kafka_fetcher_read(fetcher, &batches, ENOUGH) != FETCH_GIVEN_UP) {
        for (size_t at = 0; at < batches.length;) {
            KafkaBatch batch = kafka_batch_at(batches.bytes + at);

            if (!batch.known || (size_t)batch.size > batches.length - at)
                abort();
            read_records(inflater, batches.bytes + at, batch);
            at += batch.size;
        }
        batches.length = 0;
    }
    free(batches.bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int ends[2];
    Heap heap;
    IsoError error;

    if (size > MOST_BYTES)
        return 0;
    KafkaFetcher *fetcher = calloc(1, sizeof *fetcher);
    if (!fetcher || socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) != 0 ||
        write(ends[1], data, size) != (ssize_t)size || shutdown(ends[1], SHUT_WR) != 0)
        abort();
    *fetcher =
        (KafkaFetcher){.link.socket = ends[0], .epoch = -1, .end = -1, .topic = "t", .committed_only = true};

    iso_heap_init(&heap);
    if (!iso_try(&heap, &error, read_all, fetcher))
        abort();
    iso_heap_destroy(&heap);
    kafka_fetcher_close(fetcher);
    close(ends[1]);
    return 0;
}
