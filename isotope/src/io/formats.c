/* The table of formats. */
#include "io/formats.h"

#include "common/suggest.h"
#include "csv/format.h"
#include "format/raw.h"
#include "json/format.h"
#include "json/scan.h"

static const FormatType *const formats[] = {&iso_json_format,  &iso_csv_format,     &iso_debezium_format,
                                            &iso_canal_format, &iso_maxwell_format, &iso_raw_format};

static const FormatType *find_format(const TableOption *choice)
{
    Suggestion suggestion = {.typed = choice->value};
    Buffer names = {0};
    for (size_t i = 0; i < ISO_LENGTH(formats); i++) {
        if (strcmp(formats[i]->name, choice->value) == 0)
            return formats[i];
        common_suggest_offer(&suggestion, formats[i]->name);
        iso_buffer_printf(&names, "%s%s", i ? ", " : "", formats[i]->name);
    }
    iso_option_fail(choice, "names the format '%s', which is not supported; %s", choice->value,
                    suggestion.best ? iso_format("did you mean '%s'?", suggestion.best)
                                    : iso_format("the formats are %s", names.bytes));
}

static const Format *bind(const FormatType *type, FormatRequest request)
{
    TypeChild *fields = ISO_NEW_ARRAY(TypeChild, request.field_count);
    for (int i = 0; i < request.field_count; i++)
        fields[i] = request.fields[i];
    request.fields = fields;
    Format *format = type->bind(&request);
    format->type = type;
    format->fields = fields;
    format->field_count = request.field_count;
    return format;
}

const Format *iso_format_bind(Options *options, const char *key, FormatUse use, const TypeChild *fields,
                              int count)
{
    const TableOption *choice = iso_options_take(options, "", key);
    if (!choice)
        return NULL;
    const FormatType *type = find_format(choice);
    const char *prefix = iso_format("%.*s%s.", (int)(strlen(key) - strlen("format")), key, type->name);
    return bind(type, (FormatRequest){options, choice, prefix, use, fields, count});
}

const Format *iso_format_json_lines(const TypeChild *fields, int count)
{
    return bind(&iso_json_format, (FormatRequest){iso_options_open((OptionList){0}), .prefix = "",
                                                  .fields = fields, .field_count = count});
}

const Type *iso_format_metadata(const Format *format, const char *key)
{
    for (const TypeChild *offered = format->type->metadata; offered && offered->name; offered++)
        if (strcmp(offered->name, key) == 0)
            return &offered->type;
    return NULL;
}

const char *iso_format_simd(const char *simd)
{
    return iso_scanner_choose(simd)->name;
}
