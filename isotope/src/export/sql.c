/* Flink SQL's spelling of names, values and times. */
#include "export/sql.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "value/spell.h"
#include "value/timestamp.h"

/* A field of an interval has two digits, unless it declares more. */
#define PLAIN_FIELD_LIMIT 100
#define MOST_DAYS 999999

void iso_sql_refuse(const char *what)
{
    iso_raise(ISO_ERROR_PLAN, "Flink cannot run %s", what);
}

static const char *quote(Text text, char mark)
{
    char *quoted = iso_alloc_zero(2 * text.length + 3), *out = quoted;
    *out++ = mark;
    for (size_t i = 0; i < text.length; i++) {
        if (text.bytes[i] == mark)
            *out++ = mark;
        *out++ = text.bytes[i];
    }
    *out = mark;
    return quoted;
}

const char *iso_sql_name(const char *name)
{
    if (!name[strspn(name, " \t")] || strpbrk(name, "\r\n"))
        iso_sql_refuse("a column whose name is blank or has a line break");
    return quote((Text){name, strlen(name)}, '`');
}

const char *iso_sql_text(const char *text)
{
    return quote((Text){text, strlen(text)}, '\'');
}

const char *iso_sql_interval(int64_t millis)
{
    static const struct {
        const char *name;
        int64_t millis;
    } units[] = {{"SECOND", MILLIS_PER_SECOND},
                 {"MINUTE", MILLIS_PER_MINUTE},
                 {"HOUR", MILLIS_PER_HOUR},
                 {"DAY", MILLIS_PER_DAY}};
    if (llabs(millis / MILLIS_PER_DAY) > MOST_DAYS)
        iso_sql_refuse("an interval of a million days");
    for (size_t i = 0; i < ISO_LENGTH(units); i++)
        if (millis % units[i].millis == 0 && llabs(millis / units[i].millis) < PLAIN_FIELD_LIMIT)
            return iso_format("INTERVAL '%" PRId64 "' %s", millis / units[i].millis, units[i].name);
    const char *sign = millis < 0 ? "-" : "";
    CivilTime time = iso_timestamp_split(llabs(millis));
    if (llabs(millis) < MILLIS_PER_MINUTE)
        return iso_format("INTERVAL '%s%d.%03d' SECOND", sign, time.second, time.milli);
    return iso_format("INTERVAL '%s%lld %02d:%02d:%02d.%03d' DAY(6) TO SECOND(3)", sign,
                      llabs(millis / MILLIS_PER_DAY), time.hour, time.minute, time.second, time.milli);
}

const char *iso_sql_type(Type type)
{
    if (type.kind == TYPE_INTERVAL)
        return "INTERVAL DAY(6) TO SECOND(3)";
    return iso_type_name(type.kind == TYPE_NULL ? TYPE_OF(STRING) : type);
}

/* A zero byte would end the script, and Isotope takes ${ for a parameter. */
static const char *string_literal(Text text)
{
    Buffer out = {0};

    if (!text.length || (!memchr(text.bytes, '\0', text.length) && !memmem(text.bytes, text.length, "${", 2)))
        return quote(text, '\'');
    for (size_t i = 0; i < text.length; i++)
        iso_buffer_printf(&out, strchr("$\\'", text.bytes[i]) ? "\\%04X" : "%c", text.bytes[i]);
    return iso_format("U&'%s'", out.bytes);
}

static const char *bytes_literal(Text bytes)
{
    Buffer out = {0};

    iso_buffer_printf(&out, "X'");
    for (size_t i = 0; i < bytes.length; i++)
        iso_buffer_printf(&out, "%02X", (unsigned char)bytes.bytes[i]);
    return iso_format("%s'", out.bytes);
}

const char *iso_sql_literal(Type type, Value value)
{
    char text[NUMBER_TEXT_MAX] = "";

    if (value.null)
        return type.kind == TYPE_NULL ? "NULL" : iso_format("CAST(NULL AS %s)", iso_sql_type(type));
    if (!iso_type_has_text(type))
        *iso_cell_write(text, type, value.cell) = '\0';
    switch (type.kind) {
    case TYPE_BOOLEAN:
        return value.cell.integer ? "TRUE" : "FALSE";
    case TYPE_STRING:
        return string_literal(value.cell.text);
    case TYPE_BYTES:
        return bytes_literal(value.cell.text);
    case TYPE_INTERVAL:
        return iso_sql_interval(value.cell.integer);
    case TYPE_MONTHS:
        return iso_format("INTERVAL '%s' YEAR(4) TO MONTH", text);
    case TYPE_DATE:
        return iso_format("DATE '%s'", text);
    case TYPE_TIME:
        *iso_time_write(text, value.cell.integer, type.precision) = '\0';
        return iso_format("TIME '%s'", text);
    case TYPE_TIMESTAMP:
        return iso_format("TIMESTAMP '%s'", text);
    case TYPE_TIMESTAMP_LTZ:
        return iso_format("CAST(TIMESTAMP '%s' AS %s)", text, iso_sql_type(type));
    case TYPE_DOUBLE:
        if (!isfinite(value.cell.real))
            iso_sql_refuse("a number beyond the range of DOUBLE");
        return iso_format("%s%s", text, strchr(text, 'E') ? "" : "E0");
    default:
        return iso_format("%s", text);
    }
}

const char *iso_sql_shift(const char *time, Type type, int64_t millis)
{
    if (millis == 0)
        return time;
    Type amount = iso_type_is_timestamp(type) ? TYPE_OF(INTERVAL) : type;
    return iso_format("(%s %c %s)", time, millis < 0 ? '-' : '+',
                      iso_sql_literal(amount, (Value){.cell.integer = llabs(millis)}));
}

const char *iso_sql_as_timestamp(const char *time, Type type)
{
    if (iso_type_equal(type, TYPE_OF(TIMESTAMP)))
        return time;
    return iso_format(iso_type_is_timestamp(type) ? "CAST(%s AS TIMESTAMP(3))"
                                                  : "CAST(TO_TIMESTAMP_LTZ(%s, 3) AS TIMESTAMP(3))",
                      time);
}

/* Flink has no function for this. Whole days come first, since EPOCH rounds toward 1970. */
const char *iso_sql_as_millis(const char *time, Type type)
{
    if (!iso_type_is_timestamp(type))
        return time;
    time = iso_sql_as_timestamp(time, type);
    return iso_format("(EXTRACT(EPOCH FROM FLOOR(%s TO DAY)) * 1000 + "
                      "CAST(DATE_FORMAT(%s, 'HH') AS INT) * 3600000 + "
                      "CAST(DATE_FORMAT(%s, 'mm') AS INT) * 60000 + CAST(DATE_FORMAT(%s, 'ssSSS') AS INT))",
                      time, time, time, time);
}

void iso_sql_list(Buffer *list, const char *separator, const char *item)
{
    iso_buffer_printf(list, "%s%s", list->length ? separator : "", item);
}

void iso_sql_option(Buffer *options, const char *key, const char *value)
{
    iso_sql_list(options, ",\n    ", iso_format("%s = %s", iso_sql_text(key), iso_sql_text(value)));
}

void iso_sql_create_table(Buffer *out, const char *name, Buffer columns, Buffer options)
{
    iso_buffer_printf(out, "\nCREATE TEMPORARY TABLE %s (\n    %s\n) WITH (\n    %s\n);\n", name,
                      columns.bytes, options.bytes);
}

void iso_sql_format(Buffer *options, const char *format, OptionList given)
{
    iso_sql_option(options, "format", format);
    for (size_t i = 0; i < given.count; i++)
        iso_sql_option(options, iso_format("%s%s", format, strchr(given.items[i].key, '.')),
                       given.items[i].value);
}

const char *iso_sql_key_field(const char *name)
{
    if (strpbrk(name, ";'\""))
        iso_sql_refuse("a column of a message's key with a semicolon or a quote in its name");
    return name;
}
