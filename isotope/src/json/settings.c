/* Reads the options that the JSON formats share. */
#include "json/settings.h"

#include "expr/session.h"

static const OptionSpec specs[] = {
    {"ignore-parse-errors", OPTION_FLAG, .offset = offsetof(JsonSettings, ignores_errors)},
    {"timestamp-format.standard", OPTION_CHOICE, offsetof(JsonSettings, dialect),
     .choices = (const char *[]){[DIALECT_JSON] = "SQL", [DIALECT_JSON_ISO] = "ISO-8601", NULL}},
    {"map-null-key.mode", OPTION_CHOICE, offsetof(JsonSettings, null_keys),
     .choices =
         (const char *[]){
             [NULL_KEYS_LITERAL] = "LITERAL", [NULL_KEYS_FAIL] = "FAIL", [NULL_KEYS_DROP] = "DROP", NULL}},
    {"map-null-key.literal", OPTION_TEXT, .offset = offsetof(JsonSettings, null_key)},
    {"encode.decimal-as-plain-number", OPTION_FLAG, .offset = offsetof(JsonSettings, plain_decimals)},
    {"encode.ignore-null-fields", OPTION_FLAG, .offset = offsetof(JsonSettings, omits_nulls)},
    {0}};

JsonSettings iso_json_settings(const FormatRequest *request)
{
    JsonSettings settings = {request->prefix, .as_flink = iso_session()->sql};

    /* Only a declared table can be told what to do with a null key. */
    settings.null_keys = settings.as_flink && request->choice ? NULL_KEYS_FAIL : NULL_KEYS_LITERAL;
    iso_options_read(request->options, request->prefix, specs, &settings);
    return settings;
}
