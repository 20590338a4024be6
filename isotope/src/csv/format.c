/* The format 'csv': its options, and the types that it can hold. */
#include "csv/format.h"

#include <stdlib.h>
#include <sys/param.h>
#include <utf8proc.h>

#include "csv/decode.h"
#include "csv/encode.h"
#include "csv/split.h"
#include "expr/session.h"
#include "value/escape.h"

#define SCIENTIFIC "write-bigdecimal-in-scientific-notation"

typedef struct {
    const char *delimiter, *item_delimiter, *null_literal, *quote, *escape;
    bool no_quotes, has_comments, ignores_errors, scientific;
} CsvOptions;

static const OptionSpec specs[] = {
    {"field-delimiter", OPTION_TEXT, offsetof(CsvOptions, delimiter), .fallback = ","},
    {"array-element-delimiter", OPTION_TEXT, offsetof(CsvOptions, item_delimiter), .fallback = ";"},
    {"null-literal", OPTION_TEXT, .offset = offsetof(CsvOptions, null_literal)},
    {"quote-character", OPTION_TEXT, .offset = offsetof(CsvOptions, quote)},
    {"escape-character", OPTION_TEXT, .offset = offsetof(CsvOptions, escape)},
    {"disable-quote-character", OPTION_FLAG, .offset = offsetof(CsvOptions, no_quotes)},
    {"allow-comments", OPTION_FLAG, .offset = offsetof(CsvOptions, has_comments)},
    {"ignore-parse-errors", OPTION_FLAG, .offset = offsetof(CsvOptions, ignores_errors)},
    {SCIENTIFIC, OPTION_FLAG, .offset = offsetof(CsvOptions, scientific)},
    {0}};

static const TableOption *given(const FormatRequest *request, const char *key)
{
    return iso_options_take(request->options, request->prefix, key);
}

static Text text_of(const char *text)
{
    return (Text){text, text ? strlen(text) : 0};
}

/* It may be written as an escape of Java's: \t, \u0001 or \001. */
static Text read_delimiter(const char *written)
{
    size_t length = strlen(written);
    char *plain = iso_alloc_zero(length + 1);

    if (length > 1 && *written == '\\' && length <= 4 && strspn(written + 1, "01234567") == length - 1)
        return (Text){plain,
                      utf8proc_encode_char((int)strtol(written + 1, NULL, 8), (utf8proc_uint8_t *)plain)};
    if (length > 1 && *written == '\\')
        return json_escape_length(written) == (int)length
                   ? (Text){plain, iso_json_unescape(text_of(written), plain)}
                   : text_of(written + 1);
    return text_of(written);
}

static int read_character(const FormatRequest *request, const char *key, const char *value, int fallback)
{
    if (!value)
        return fallback;
    if (strlen(value) != 1 || (uint8_t)*value >= 0x80 || *value == '\n' || *value == '\r')
        iso_option_fail(given(request, key), "must be one ASCII character, not '%s'", value);
    return *value;
}

static void read_characters(CsvFormat *format, const FormatRequest *request, const CsvOptions *options)
{
    utf8proc_int32_t delimiter = 0;

    format->delimiter = read_delimiter(options->delimiter);
    if (format->delimiter.length == 0 ||
        utf8proc_iterate((const utf8proc_uint8_t *)format->delimiter.bytes,
                         (utf8proc_ssize_t)format->delimiter.length,
                         &delimiter) != (utf8proc_ssize_t)format->delimiter.length ||
        delimiter == '\n' || delimiter == '\r')
        iso_option_fail(given(request, "field-delimiter"),
                        "must be one character, or an escape such as '\\t', not '%s'", options->delimiter);
    if (format->item_delimiter.length == 0)
        iso_option_fail(given(request, "array-element-delimiter"), "must not be empty");
    if (options->no_quotes && options->quote)
        iso_option_fail(given(request, "quote-character"), "cannot go with '%sdisable-quote-character'",
                        request->prefix);
    format->quote =
        read_character(request, "quote-character", options->quote, options->no_quotes ? NO_CHARACTER : '"');
    format->escape = read_character(request, "escape-character", options->escape, NO_CHARACTER);
    if (delimiter == format->quote || delimiter == format->escape)
        iso_option_fail(request->choice,
                        "names 'csv', whose delimiter cannot also be its quote or its escape character");

    format->first_safe = MAX(MAX(delimiter, format->quote), '\r') + 1;
    format->stops['\n'] = format->stops['\r'] = format->stops[(uint8_t)*format->delimiter.bytes] = true;
    if (format->escape != NO_CHARACTER)
        format->stops[format->escape] = true;
}

static bool is_simple(Type type)
{
    return !iso_type_is_nested(type) && !iso_type_is_interval(type);
}

static void check_field(const FormatRequest *request, TypeChild field)
{
    bool has_items = field.type.kind == TYPE_ROW || field.type.kind == TYPE_ARRAY;
    bool fits = has_items || is_simple(field.type);

    for (int i = 0; has_items && i < field.type.children->count; i++)
        fits &= is_simple(iso_type_child(field.type, i));
    if (!fits)
        iso_option_fail(
            request->choice,
            "names 'csv', which cannot hold the column \"%s\" of type %s; it has no MAP or INTERVAL, "
            "and nests one level deep",
            field.name, iso_type_name(field.type));
}

static Format *bind(const FormatRequest *request)
{
    CsvOptions options = {0};
    CsvFormat *format = ISO_NEW(CsvFormat);

    iso_options_read(request->options, request->prefix, specs, &options);
    *format = (CsvFormat){.prefix = request->prefix,
                          .item_delimiter = text_of(options.item_delimiter),
                          .null_literal = text_of(options.null_literal),
                          .has_comments = options.has_comments,
                          .ignores_errors = options.ignores_errors,
                          .plain_decimals = request->use == FORMAT_WRITE_MESSAGES && !options.scientific};
    read_characters(format, request, &options);
    for (int f = 0; f < request->field_count; f++)
        check_field(request, request->fields[f]);
    if (request->use == FORMAT_WRITE && !options.scientific && given(request, SCIENTIFIC))
        iso_session_warn("'%s" SCIENTIFIC
                         "' has no effect on files, as in Flink; cast a DECIMAL to STRING for plain digits",
                         request->prefix);
    if (format->quote != NO_CHARACTER || format->escape != NO_CHARACTER)
        format->base.frame = iso_csv_frame;
    return &format->base;
}

const FormatType iso_csv_format = {"csv", .bind = bind, .open_decoder = iso_csv_decoder,
                                   .open_encoder = iso_csv_encoder};
