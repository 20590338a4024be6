/* The connectors 'print', which shows each change as Flink's does, such as +I[1, a], and 'blackhole'. */
#include "io/connector.h"
#include "io/java_text.h"

typedef struct {
    Format base;
    const char *identifier;
    bool standard_error;
} PrintFormat;

typedef struct {
    Encoder base;
    const PrintFormat *format;
    const int *columns;
    size_t kind_at, end; /* in the buffer: the last row's sign, and its end if it was a retraction, or 0 */
} PrintEncoder;

/* A retraction that an insert follows at once becomes the first half of an update. */
static bool print_row(Encoder *base, const Batch *batch, int row, bool retraction, Buffer *out)
{
    PrintEncoder *encoder = (PrintEncoder *)base;
    const PrintFormat *format = encoder->format;
    bool update = !retraction && encoder->end && encoder->end == out->length;

    if (update)
        out->bytes[encoder->kind_at + 1] = 'U';
    if (*format->identifier)
        iso_buffer_printf(out, "%s> ", format->identifier);
    encoder->kind_at = out->length;
    iso_buffer_append(out, retraction ? "-D[" : update ? "+U[" : "+I[", strlen("+I["));
    for (int f = 0; f < format->base.field_count; f++) {
        Type type = format->base.fields[f].type;

        iso_buffer_append(out, ", ", f ? 2 : 0);
        iso_java_text(out, type, iso_vector_get(batch->columns[encoder->columns[f]], type, row));
    }
    iso_buffer_append(out, "]\n", 2);
    encoder->end = retraction ? out->length : 0;
    return true;
}

static Encoder *open_encoder(const Format *format, const int *columns)
{
    PrintEncoder *encoder = ISO_NEW(PrintEncoder);

    *encoder = (PrintEncoder){{print_row}, (const PrintFormat *)format, .columns = columns};
    return &encoder->base;
}

static void bind_print(const ExternalTable *table, Options *options, TableWriter *writer)
{
    static const FormatType type = {"print", .has_retractions = true, .open_encoder = open_encoder};
    static const OptionSpec specs[] = {
        {"print-identifier", OPTION_TEXT, offsetof(PrintFormat, identifier), .fallback = ""},
        {"standard-error", OPTION_FLAG, .offset = offsetof(PrintFormat, standard_error)},
        {0}};
    PrintFormat *format = ISO_NEW(PrintFormat);

    iso_options_read(options, "", specs, format);
    iso_part_take_columns(&writer->parts.value, table, NULL, 0);
    format->base = (Format){&type, iso_part_fields(table, &writer->parts.value, ""),
                            .field_count = (int)writer->parts.value.columns.count};
    writer->parts.value.format = &format->base;
    writer->connector = format->standard_error ? &iso_file_sink : &iso_console_sink;
    writer->endpoint.name = format->standard_error ? "/dev/stderr" : "standard output";
    iso_writer_add_metadata(writer, table, NULL);
}

static void bind_blackhole(const ExternalTable *table, Options *options, TableWriter *writer)
{
    static const SinkType nowhere = {0};

    (void)options;
    writer->connector = &nowhere;
    writer->endpoint.name = "blackhole";
    writer->takes_updates = true;
    iso_writer_add_metadata(writer, table, NULL);
}

const Connector iso_print_connector = {"print", .write = bind_print};
const Connector iso_blackhole_connector = {"blackhole", .write = bind_blackhole};
