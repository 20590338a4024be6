/* The format 'maxwell-json'. An update has the new row, and the old values of the fields that changed. */
#include "json/changes.h"
#include "json/format.h"

static const TypeChild metadata[] = {{"database", METADATA_STRING},
                                     {"table", METADATA_STRING},
                                     {"primary-key-columns", {TYPE_ARRAY, .children = &iso_string_element}},
                                     {"ingestion-timestamp", METADATA_TIME},
                                     {0}};

static const MetadataPath paths[] = {
    {.key = "database"}, {.key = "table"}, {.key = "primary_key_columns"}, {"ts", .in_seconds = true}};

static bool read_change(ChangeDecoder *decoder)
{
    enum {
        INSERT,
        UPDATE,
        DELETE
    };
    static const char *const types[] = {[INSERT] = "insert", [UPDATE] = "update", [DELETE] = "delete", NULL};
    const JsonValue *row = iso_change_member(decoder, "data"), *old = iso_change_member(decoder, "old");
    int type = iso_change_kind(decoder, "type", types);

    if (type < 0 || !iso_change_expect(decoder, "data", row, JSON_OBJECT))
        return false;
    if (type == UPDATE && !(iso_change_expect(decoder, "old", old, JSON_OBJECT) &&
                            iso_change_emit(decoder, row, old, RETRACT_TO_UPDATE)))
        return false;
    return iso_change_emit(decoder, row, NULL, type == DELETE);
}

static Format *bind(const FormatRequest *request)
{
    static const Envelope envelopes[] = {{"{\"data\":", ",\"type\":\"insert\"}\n"},
                                         {"{\"data\":", ",\"type\":\"delete\"}\n"}};
    ChangeFormat *format = ISO_NEW(ChangeFormat);

    *format = (ChangeFormat){{.settings = iso_json_settings(request)}, read_change, paths, envelopes};
    return &format->json.base;
}

const FormatType iso_maxwell_format = {"maxwell-json",    true, metadata, bind, iso_change_decoder,
                                       iso_change_encoder};
