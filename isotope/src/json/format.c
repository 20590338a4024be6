/* The format 'json'. */
#include "json/format.h"

#include "json/decode.h"
#include "json/encode.h"

static const OptionSpec specs[] = {
    {"fail-on-missing-field", OPTION_FLAG, .offset = offsetof(JsonSettings, needs_all_fields)},
    {"decode.json-parser.enabled", OPTION_FLAG, offsetof(JsonSettings, streams), .fallback = "true"},
    {"encode.retractions", OPTION_FLAG, .offset = offsetof(JsonSettings, marks_retractions)},
    {0}};

static Format *bind(const FormatRequest *request)
{
    JsonFormat *format = ISO_NEW(JsonFormat);
    JsonSettings *settings = &format->settings;

    *settings = iso_json_settings(request);
    iso_options_read(request->options, request->prefix, specs, settings);
    if (request->use == FORMAT_READ && settings->needs_all_fields && settings->ignores_errors)
        iso_option_fail(iso_options_take(request->options, request->prefix, "fail-on-missing-field"),
                        "and '%signore-parse-errors' cannot both be true", request->prefix);
    format->base.writes_retractions = settings->marks_retractions;
    return &format->base;
}

static Decoder *open_decoder(const Format *format, const DecodedColumn *columns, int count, const char *simd)
{
    return iso_json_decoder(((const JsonFormat *)format)->settings, columns, count, iso_scanner_choose(simd));
}

static Encoder *open_encoder(const Format *format, const int *columns)
{
    return iso_json_encoder(((const JsonFormat *)format)->settings, format->fields, format->field_count,
                            columns);
}

const FormatType iso_json_format = {"json", .bind = bind, .open_decoder = open_decoder,
                                    .open_encoder = open_encoder};
