/* The decoder on each instruction set and beside simdjson, and the encoder. */
#include <sys/param.h>

#include "bench.h"
#include "rival.h"
#include "json/encode.h"

#define CHUNK_BYTES ((size_t)256 << 10)

typedef struct {
    Text lines;
    const DecodedColumn *fields;
    RivalField *rival_fields;
    int field_count;
    Decoder *decoder;
    size_t rows;
    bool by_name;

    Encoder *encoder;
    Decoded first_chunk;
    size_t repeats;
    Buffer out;
} Sample;

static Decoded decode_chunk(Sample *sample, const char **at)
{
    const char *start = *at, *end = sample->lines.bytes + sample->lines.length;
    *at = (const char *)rawmemchr(start + MIN(CHUNK_BYTES, (size_t)(end - start)) - 1, '\n') + 1;
    Decoded decoded = sample->decoder->run(sample->decoder, (Records){.bytes = {start, *at - start}});
    if (decoded.bad_count)
        iso_raise(ISO_ERROR_DATA, "%s", decoded.bad->problem);
    return decoded;
}

static uint64_t sum_batch(const Sample *sample, DecodedBatch batch)
{
    uint64_t sum = 0;
    for (int f = 0; f < sample->field_count; f++)
        for (int row = 0; sample->fields[f].needed && row < batch.count; row++)
            sum += sample->fields[f].type.kind == TYPE_STRING ? batch.columns[f].texts[row].length
                                                              : (uint64_t)batch.columns[f].integers[row];
    return sum;
}

static uint64_t decode(void *context)
{
    Sample *sample = context;
    uint64_t sum = 0;
    sample->rows = 0;
    for (const char *at = sample->lines.bytes; at < sample->lines.bytes + sample->lines.length;) {
        Decoded decoded = decode_chunk(sample, &at);
        for (size_t b = 0; b < decoded.batch_count; b++) {
            sum += sum_batch(sample, decoded.batches[b]);
            sample->rows += decoded.batches[b].count;
        }
    }
    return sum;
}

static uint64_t decode_with_rival(void *context)
{
    const Sample *sample = context;
    return rival_decode(sample->lines.bytes, sample->lines.length, sample->rival_fields, sample->field_count,
                        sample->by_name);
}

static uint64_t encode(void *context)
{
    Sample *sample = context;
    for (size_t repeat = 0; repeat < sample->repeats; repeat++) {
        sample->out.length = 0;
        for (size_t b = 0; b < sample->first_chunk.batch_count; b++) {
            DecodedBatch batch = sample->first_chunk.batches[b];
            for (int row = 0; row < batch.count; row++)
                sample->encoder->write(sample->encoder,
                                       &(Batch){.count = batch.count, .columns = batch.columns}, row, false,
                                       &sample->out);
        }
    }
    return sample->out.length * sample->repeats;
}

static void bench_encoder(Sample *sample)
{
    TypeChild *fields = ISO_NEW_ARRAY(TypeChild, sample->field_count);
    int *columns = ISO_NEW_ARRAY(int, sample->field_count);
    for (int f = 0; f < sample->field_count; f++) {
        fields[f] = (TypeChild){sample->fields[f].name, sample->fields[f].type};
        columns[f] = f;
    }
    sample->encoder = iso_json_encoder((JsonSettings){0}, fields, sample->field_count, columns);
    sample->first_chunk = decode_chunk(sample, &(const char *){sample->lines.bytes});
    sample->repeats = sample->lines.length / CHUNK_BYTES + 1;
    bench_measure("Encode", encode, sample, sample->first_chunk.records * sample->repeats, encode(sample));
}

static RivalField describe(DecodedColumn field)
{
    static const RivalKind kinds[] = {[TYPE_STRING] = RIVAL_STRING,
                                      [TYPE_BIGINT] = RIVAL_INTEGER,
                                      [TYPE_DOUBLE] = RIVAL_DOUBLE,
                                      [TYPE_BOOLEAN] = RIVAL_BOOLEAN,
                                      [TYPE_ROW] = RIVAL_OBJECT};
    return (RivalField){field.name, kinds[field.type.kind], field.role == ROLE_NESTED ? field.parent : -1};
}

void bench_json(Text lines, const DecodedColumn *fields, int field_count, bool encodes)
{
    Sample sample = {lines, fields, ISO_NEW_ARRAY(RivalField, field_count), .field_count = field_count};
    for (int f = 0; f < field_count; f++)
        sample.rival_fields[f] = describe(fields[f]);
    uint64_t expected = decode_with_rival(&sample);
    for (const JsonScanner *const *scanner = iso_scanners; *scanner; scanner++) {
        if (!(*scanner)->supported())
            continue;
        sample.decoder = iso_json_decoder((JsonSettings){0}, fields, field_count, *scanner);
        if (decode(&sample) != expected)
            iso_raise(ISO_ERROR_DATA, "the %s decoder and simdjson read different values", (*scanner)->name);
        bench_measure(iso_format("Decode: Isotope, %s", (*scanner)->name), decode, &sample, sample.rows,
                      lines.length);
    }
    for (int way = 0; way < 2; way++) {
        sample.by_name = way;
        if (bench_measure(iso_format("Decode: %s, %s", rival_name(), way ? "by name" : "in order"),
                          decode_with_rival, &sample, sample.rows, lines.length) != expected)
            iso_raise(ISO_ERROR_DATA, "simdjson's two ways read different values");
    }
    if (encodes)
        bench_encoder(&sample);
}
