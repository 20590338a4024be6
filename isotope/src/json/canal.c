/* The format 'canal-json'. A record has several rows, and for an update the old values of the fields that
 * changed in each. */
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "expr/java_regex.h"
#include "json/changes.h"
#include "json/format.h"

typedef struct {
    ChangeFormat changes;
    pcre2_code *databases, *tables; /* the names to read; NULL for all */
} CanalFormat;

static const TypeChild metadata[] = {{"database", METADATA_STRING},
                                     {"table", METADATA_STRING},
                                     {"sql-type", {TYPE_MAP, .children = &iso_string_to_int}},
                                     {"pk-names", {TYPE_ARRAY, .children = &iso_string_element}},
                                     {"ingestion-timestamp", METADATA_TIME},
                                     {"event-timestamp", METADATA_TIME},
                                     {0}};

static const MetadataPath paths[] = {{.key = "database"}, {.key = "table"}, {.key = "sqlType"},
                                     {.key = "pkNames"},  {.key = "ts"},    {.key = "es"}};

static bool is_included(ChangeDecoder *decoder, const char *key, const pcre2_code *names)
{
    if (!names)
        return true;

    Text name = iso_change_text(decoder, key);
    pcre2_match_data *match = pcre2_match_data_create(1, NULL);
    int found = pcre2_match(names, (PCRE2_SPTR)name.bytes, name.length, 0, 0, match, NULL);
    pcre2_match_data_free(match);
    if (found < PCRE2_ERROR_NOMATCH)
        iso_raise(ISO_ERROR_DATA, "the pattern in '%s%s.include' backtracks too much",
                  decoder->fields.settings.prefix, key);
    return found >= 0;
}

static bool read_change(ChangeDecoder *decoder)
{
    enum {
        INSERT,
        UPDATE,
        DELETE,
        CREATE
    };
    static const char *const types[] = {
        [INSERT] = "INSERT", [UPDATE] = "UPDATE", [DELETE] = "DELETE", [CREATE] = "CREATE", NULL};
    const CanalFormat *format = (const CanalFormat *)decoder->format;

    if (!is_included(decoder, "database", format->databases) ||
        !is_included(decoder, "table", format->tables))
        return true;

    const JsonValue *rows = iso_change_member(decoder, "data"), *olds = iso_change_member(decoder, "old");
    int type = iso_change_kind(decoder, "type", types);
    if (type == CREATE)
        return true;
    if (type < 0 || !iso_change_expect(decoder, "data", rows, JSON_ARRAY) ||
        (type == UPDATE && !iso_change_expect(decoder, "old", olds, JSON_ARRAY)))
        return false;

    const JsonValue *old = type == UPDATE ? olds + 1 : NULL;
    FOR_EACH_MEMBER (row, rows) {
        if (!iso_change_expect(decoder, "data[]", row, JSON_OBJECT))
            return false;
        if (old && !(iso_change_expect(decoder, "old[]", old < olds + olds->size ? old : NULL, JSON_OBJECT) &&
                     iso_change_emit(decoder, row, old, RETRACT_TO_UPDATE)))
            return false;
        if (!iso_change_emit(decoder, row, NULL, type == DELETE))
            return false;
        old = old ? old + old->size : NULL;
    }
    return true;
}

static void free_pattern(void *code)
{
    pcre2_code_free(code);
}

static pcre2_code *read_pattern(const FormatRequest *request, const char *key)
{
    const TableOption *option = iso_options_take(request->options, request->prefix, key);
    if (!option)
        return NULL;

    Text pattern = iso_regex_from_java((Text){option->value, strlen(option->value)});
    int problem;
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)(pattern.length ? pattern.bytes : ""), pattern.length,
                      PCRE2_UTF | PCRE2_ANCHORED | PCRE2_ENDANCHORED, &problem, &(PCRE2_SIZE){0}, NULL);
    if (!code)
        iso_option_fail(option, "must be a regular expression, not '%s'", option->value);
    iso_heap_defer(free_pattern, code);
    return code;
}

static Format *bind(const FormatRequest *request)
{
    static const Envelope envelopes[] = {{"{\"data\":[", "],\"type\":\"INSERT\"}\n"},
                                         {"{\"data\":[", "],\"type\":\"DELETE\"}\n"}};
    CanalFormat *format = ISO_NEW(CanalFormat);

    format->changes = (ChangeFormat){{.settings = iso_json_settings(request)}, read_change, paths, envelopes};
    format->databases = read_pattern(request, "database.include");
    format->tables = read_pattern(request, "table.include");
    return &format->changes.json.base;
}

const FormatType iso_canal_format = {"canal-json",      true, metadata, bind, iso_change_decoder,
                                     iso_change_encoder};
