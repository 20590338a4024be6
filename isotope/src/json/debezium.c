/* The format 'debezium-json'. */
#include "json/changes.h"
#include "json/format.h"

typedef struct {
    ChangeFormat changes;
    bool has_schema;
} DebeziumFormat;

static const TypeChild metadata[] = {{"schema", METADATA_STRING},
                                     {"ingestion-timestamp", METADATA_TIME},
                                     {"source.timestamp", METADATA_TIME},
                                     {"source.database", METADATA_STRING},
                                     {"source.schema", METADATA_STRING},
                                     {"source.table", METADATA_STRING},
                                     {"source.properties", {TYPE_MAP, .children = &iso_string_to_string}},
                                     {0}};

static const MetadataPath paths[] = {{"schema", .outside_payload = true},
                                     {.key = "ts_ms"},
                                     {"source", .inner_key = "ts_ms"},
                                     {"source", .inner_key = "db"},
                                     {"source", .inner_key = "schema"},
                                     {"source", .inner_key = "table"},
                                     {.key = "source"}};

static bool read_change(ChangeDecoder *decoder)
{
    enum {
        CREATE,
        READ,
        UPDATE,
        DELETE
    };
    static const char *const operations[] = {
        [CREATE] = "c", [READ] = "r", [UPDATE] = "u", [DELETE] = "d", NULL};
    const JsonValue *payload = iso_change_member(decoder, "payload");
    bool has_schema = ((const DebeziumFormat *)decoder->format)->has_schema;
    Buffer *message = &decoder->rows.message;

    decoder->payload = has_schema ? payload : decoder->record;
    int operation = iso_change_kind(decoder, "op", operations);
    if (operation < 0) {
        if (has_schema != (payload != NULL))
            iso_buffer_printf(message, "; the record has %s \"payload\", so set '%sschema-include' = '%s'",
                              payload ? "a" : "no", decoder->fields.settings.prefix,
                              payload ? "true" : "false");
        return false;
    }

    const JsonValue *before = iso_change_member(decoder, "before"),
                    *after = iso_change_member(decoder, "after");
    bool retracts = operation == UPDATE || operation == DELETE;
    if (retracts && !iso_change_expect(decoder, "before", before, JSON_OBJECT)) {
        iso_buffer_printf(
            message,
            "; %s needs the old row, which PostgreSQL only sends for a table with REPLICA IDENTITY FULL",
            operation == UPDATE ? "an update" : "a delete");
        return false;
    }
    if (retracts && !iso_change_emit(decoder, before, NULL, operation == UPDATE ? RETRACT_TO_UPDATE : true))
        return false;
    return operation == DELETE || (iso_change_expect(decoder, "after", after, JSON_OBJECT) &&
                                   iso_change_emit(decoder, after, NULL, false));
}

static Format *bind(const FormatRequest *request)
{
    static const OptionSpec specs[] = {
        {"schema-include", OPTION_FLAG, .offset = offsetof(DebeziumFormat, has_schema)}, {0}};
    static const Envelope with_nulls[] = {{"{\"before\":null,\"after\":", ",\"op\":\"c\"}\n"},
                                          {"{\"before\":", ",\"after\":null,\"op\":\"d\"}\n"}};
    static const Envelope without_nulls[] = {{"{\"after\":", ",\"op\":\"c\"}\n"},
                                             {"{\"before\":", ",\"op\":\"d\"}\n"}};
    DebeziumFormat *format = ISO_NEW(DebeziumFormat);
    JsonSettings settings = iso_json_settings(request);

    format->changes = (ChangeFormat){
        {.settings = settings}, read_change, paths, settings.omits_nulls ? without_nulls : with_nulls};
    iso_options_read(request->options, request->prefix, specs, format);
    if (format->has_schema && request->use != FORMAT_READ)
        iso_option_fail(iso_options_take(request->options, request->prefix, "schema-include"),
                        "can only be true for reading");
    return &format->changes.json.base;
}

const FormatType iso_debezium_format = {"debezium-json",   true, metadata, bind, iso_change_decoder,
                                        iso_change_encoder};
