/* The format 'raw': a record is the bytes of one value. */
#include "format/raw.h"

#include <iconv.h>
#include <strings.h>

#include "format/decoded.h"
#include "value/escape.h"

/* The most that a text grows from one character set to another, with room for a shift sequence. */
#define RECODED_MAX(length) (5 * (length) + 16)

enum {
    BIG,
    LITTLE
};

typedef struct {
    Format base;
    const char *charset; /* NULL for UTF-8 */
    int endianness;
    bool to_files;
} RawFormat;

static const OptionSpec specs[] = {
    {"charset", OPTION_TEXT, .offset = offsetof(RawFormat, charset)},
    {"endianness", OPTION_CHOICE, offsetof(RawFormat, endianness),
     .choices = (const char *[]){[BIG] = "big-endian", [LITTLE] = "little-endian", NULL}},
    {0}};

/* In bytes; 0 for the other types. */
static const size_t sizes[TYPE_MULTISET + 1] = {
    [TYPE_BOOLEAN] = 1, [TYPE_TINYINT] = 1, [TYPE_SMALLINT] = 2, [TYPE_INT] = 4,
    [TYPE_BIGINT] = 8,  [TYPE_FLOAT] = 4,   [TYPE_DOUBLE] = 8};

typedef union {
    uint64_t word;
    float single;
    uint8_t bytes[sizeof(uint64_t)];
} Bits;

static size_t byte_place(const RawFormat *format, size_t position, size_t size)
{
    return format->endianness == LITTLE ? position : size - 1 - position;
}

static void close_converter(void *converter)
{
    iconv_close(converter);
}

/* NULL if there is none. */
static iconv_t open_converter(const char *to, const char *from)
{
    iconv_t converter = iconv_open(to, from);

    if ((intptr_t)converter == -1)
        return NULL;
    iso_heap_defer(close_converter, converter);
    return converter;
}

/* Returns the end, or NULL. */
static char *recode(iconv_t converter, Text text, char *out)
{
    size_t room = RECODED_MAX(text.length);

    iconv(converter, NULL, NULL, NULL, NULL);
    if (text.length && iconv(converter, (char **)&text.bytes, &text.length, &out, &room) == (size_t)-1)
        return NULL;
    iconv(converter, NULL, NULL, &out, &room);
    return out;
}

typedef struct {
    DecodedRows rows;
    const RawFormat *format;
    int column; /* -1 if it is not needed */
    iconv_t converter;
} RawDecoder;

static bool read_string(RawDecoder *decoder, Text *text)
{
    if (decoder->converter) {
        char *start = iso_arena_alloc(&decoder->rows.arena, RECODED_MAX(text->length));
        char *end = recode(decoder->converter, *text, start);

        if (!end)
            return false;
        *text = (Text){start, end - start};
    }
    *text = iso_utf8_repair(*text, &decoder->rows.arena);
    return true;
}

static bool read_value(RawDecoder *decoder, Text bytes, Cell *cell)
{
    const RawFormat *format = decoder->format;
    TypeChild field = format->base.fields[0];
    TypeKind kind = field.type.kind;
    Bits bits = {0};

    if (iso_type_has_text(field.type)) {
        cell->text = bytes;
        if (kind == TYPE_BYTES || read_string(decoder, &cell->text))
            return true;
        iso_buffer_printf(&decoder->rows.message,
                          "field \"%s\": the text is not %s; set its charset, or read it as BYTES",
                          field.name, format->charset);
        return false;
    }
    if (bytes.length != sizes[kind]) {
        iso_buffer_printf(
            &decoder->rows.message,
            "field \"%s\": expected a binary value of %zu bytes, and found %zu; read digits as a STRING",
            field.name, sizes[kind], bytes.length);
        return false;
    }
    for (size_t i = 0; i < bytes.length; i++)
        bits.bytes[i] = bytes.bytes[byte_place(format, i, bytes.length)];
    if (kind == TYPE_FLOAT)
        cell->real = bits.single;
    else
        cell->integer = kind == TYPE_BOOLEAN ? bits.word != 0 : iso_integer_wrap(kind, (int64_t)bits.word);
    return true;
}

static Decoded run(Decoder *base, Records records)
{
    RawDecoder *decoder = (RawDecoder *)base;
    DecodedRows *rows = &decoder->rows;
    const char *at = records.bytes.bytes, *end = at + records.bytes.length;

    for (iso_decoded_start(rows); at < end; rows->records++) {
        const Message *message = records.messages ? &records.messages[rows->records] : NULL;
        const char *last = message ? records.bytes.bytes + message->end : rawmemchr(at, '\n');
        Text bytes = {at, last - at - (!message && last > at && last[-1] == '\r')};
        RowSlot slot = iso_decoded_add_row(rows, end - at, (RowOrigin){.record = (uint32_t)rows->records});
        Value value = {.cell.decimal = 0, .null = decoder->column < 0 || (message && message->is_null)};

        rows->message.length = 0;
        if (!value.null && read_value(decoder, bytes, &value.cell))
            iso_vector_set(slot.columns[decoder->column], decoder->format->base.fields->type, slot.row,
                           value);
        if (rows->message.length || !iso_decoded_check_time(rows, slot)) {
            iso_decoded_keep(rows, iso_decoded_rows(rows) - 1);
            iso_decoded_reject(rows, rows->records, (Text){at, last + 1 - at});
        }
        at = last + 1;
    }
    return iso_decoded_finish(rows);
}

static Decoder *open_decoder(const Format *base, const DecodedColumn *columns, int count, const char *simd)
{
    const RawFormat *format = (const RawFormat *)base;
    RawDecoder *decoder = ISO_NEW(RawDecoder);

    (void)simd;
    *decoder = (RawDecoder){.format = format,
                            .column = -1,
                            .converter = format->charset ? open_converter("UTF-8", format->charset) : NULL};
    iso_decoded_init(&decoder->rows, run, columns, count);
    for (int c = 0; c < count; c++)
        if (columns[c].role == ROLE_FIELD && columns[c].needed)
            decoder->column = c;
    return &decoder->rows.base;
}

typedef struct {
    Encoder base;
    const RawFormat *format;
    int column;
    iconv_t converter;
} RawEncoder;

static void write_value(const RawEncoder *encoder, TypeChild field, Cell cell, Buffer *out)
{
    size_t size = sizes[field.type.kind];
    Bits bits = {(uint64_t)cell.integer};

    if (field.type.kind == TYPE_STRING && encoder->converter) {
        char *end =
            recode(encoder->converter, cell.text, iso_buffer_reserve(out, RECODED_MAX(cell.text.length)));

        if (!end)
            iso_raise(ISO_ERROR_DATA, "field \"%s\": the text has a character that %s lacks", field.name,
                      encoder->format->charset);
        out->length = end - out->bytes;
    } else if (iso_type_has_text(field.type)) {
        iso_buffer_append(out, cell.text.bytes, cell.text.length);
    } else if (field.type.kind == TYPE_FLOAT) {
        bits.single = (float)cell.real;
    }
    for (size_t i = 0; i < size; i++)
        iso_buffer_append(out, &bits.bytes[byte_place(encoder->format, i, size)], 1);
}

static bool write_row(Encoder *base, const Batch *batch, int row, bool retraction, Buffer *out)
{
    const RawEncoder *encoder = (const RawEncoder *)base;
    TypeChild field = encoder->format->base.fields[0];
    Value value = iso_vector_get(batch->columns[encoder->column], field.type, row);

    (void)retraction;
    if (value.null && encoder->format->to_files)
        iso_raise(ISO_ERROR_DATA, "field \"%s\": the format 'raw' cannot write NULL to a file", field.name);
    if (!value.null)
        write_value(encoder, field, value.cell, out);
    iso_buffer_append(out, "\n", 1);
    return !value.null;
}

static Encoder *open_encoder(const Format *base, const int *columns)
{
    const RawFormat *format = (const RawFormat *)base;
    RawEncoder *encoder = ISO_NEW(RawEncoder);

    *encoder = (RawEncoder){
        {write_row}, format, columns[0], format->charset ? open_converter(format->charset, "UTF-8") : NULL};
    return &encoder->base;
}

/* Java and iconv take different byte orders for a name that states none. */
static void check_charset(const FormatRequest *request, const char *name)
{
    const TableOption *option = iso_options_take(request->options, request->prefix, "charset");

    if (strcasecmp(name, "UTF-16") == 0 || strcasecmp(name, "UTF-32") == 0)
        iso_option_fail(option, "must say the byte order: '%sBE' or '%sLE'", name, name);
    if (!*name || strchr(name, '/') || !open_converter("UTF-8", name))
        iso_option_fail(option, "names '%s', which is not a known character set", name);
}

static Format *bind(const FormatRequest *request)
{
    RawFormat *format = ISO_NEW(RawFormat);

    iso_options_read(request->options, request->prefix, specs, format);
    format->to_files = request->use == FORMAT_WRITE;
    if (format->charset && strcasecmp(format->charset, "UTF-8") == 0)
        format->charset = NULL;
    if (format->charset)
        check_charset(request, format->charset);
    if (request->field_count != 1)
        iso_option_fail(request->choice, "names 'raw', which holds one column, and not %d",
                        request->field_count);

    Type type = request->fields->type;
    if (!sizes[type.kind] && type.kind != TYPE_STRING && type.kind != TYPE_BYTES)
        iso_option_fail(request->choice, "names 'raw', which cannot hold the column \"%s\" of type %s",
                        request->fields->name, iso_type_name(type));
    return &format->base;
}

const FormatType iso_raw_format = {"raw", .bind = bind, .open_decoder = open_decoder,
                                   .open_encoder = open_encoder};
