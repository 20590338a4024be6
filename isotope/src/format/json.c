/* The format 'json'. */
#include "format/json.h"

#include "json/decode.h"
#include "json/encode.h"

typedef struct {
    Decoder base;
    JsonDecoder *lines;
    Decoded decoded;
    Buffer joined;
} MessageDecoder;

/* A message's own line feeds become tabs, which JSON allows and forbids in the same places. */
static Text join_lines(Buffer *joined, Records records)
{
    size_t size = records.bytes.length + 2 * RECORD_PADDING;
    char *bytes = (char *)memset(iso_buffer_reserve(joined, size), 0, size) + RECORD_PADDING;
    for (size_t i = 0; i < records.bytes.length; i++)
        bytes[i] = records.bytes.bytes[i] == '\n' ? '\t' : records.bytes.bytes[i];
    for (size_t i = 0; i < records.message_count; i++)
        bytes[records.messages[i].end] = '\n';
    return (Text){bytes, records.bytes.length};
}

static Decoded run(Decoder *base, Records records)
{
    MessageDecoder *decoder = (MessageDecoder *)base;
    decoder->decoded = iso_decoder_run(decoder->lines, records.bytes);
    if (records.messages && decoder->decoded.records != records.message_count)
        decoder->decoded = iso_decoder_run(decoder->lines, join_lines(&decoder->joined, records));
    return decoder->decoded;
}

static const RowOrigin *origins(Decoder *base)
{
    return iso_decoder_origins(((MessageDecoder *)base)->lines);
}

static Decoder *open_decoder(const Format *format, const DecodedColumn *columns, int count, const char *simd)
{
    (void)format;
    JsonField *fields = ISO_NEW_ARRAY(JsonField, count);
    for (int c = 0; c < count; c++)
        if (columns[c].role == ROLE_FIELD)
            fields[c] = columns[c].needed ? (JsonField){columns[c].name, columns[c].type,
                                                        .is_event_time = columns[c].is_event_time}
                                          : (JsonField){.unread_name = columns[c].name};
    MessageDecoder *decoder = ISO_NEW(MessageDecoder);
    *decoder =
        (MessageDecoder){{run, origins}, .lines = iso_decoder_new(fields, count, iso_scanner_choose(simd))};
    return &decoder->base;
}

typedef struct {
    Encoder base;
    JsonEncoder *lines;
} MessageEncoder;

static bool write(Encoder *base, const Batch *batch, int row, bool retraction, Buffer *out)
{
    iso_encoder_write(((MessageEncoder *)base)->lines, batch, row, retraction, out);
    return true;
}

static Encoder *open_encoder(const Format *format, const int *columns)
{
    MessageEncoder *encoder = ISO_NEW(MessageEncoder);
    *encoder = (MessageEncoder){{write}, iso_encoder_new()};
    for (int i = 0; i < format->field_count; i++)
        iso_encoder_add(encoder->lines, format->fields[i].name, format->fields[i].type, columns[i]);
    return &encoder->base;
}

static Format *bind(const FormatRequest *request)
{
    (void)request;
    return ISO_NEW(Format);
}

const FormatType iso_json_format = {"json", .bind = bind, .open_decoder = open_decoder,
                                    .open_encoder = open_encoder};
