/* Spells numbers, times and nested values as Java does. */
#include "io/java_text.h"

#include <inttypes.h>

#include "value/nested.h"
#include "value/spell.h"
#include "value/timestamp.h"

/* Seconds only if there are any, and their fraction in groups of three digits. */
static void add_time_of_day(Buffer *out, Moment moment, bool with_seconds)
{
    CivilTime time = iso_timestamp_split(moment.millis);
    int nanos = time.milli * (int)NANOS_PER_MILLI + moment.nanos, digits = NANOS_PRECISION;

    iso_buffer_printf(out, "%02d:%02d", time.hour, time.minute);
    if (with_seconds || time.second || nanos)
        iso_buffer_printf(out, ":%02d", time.second);
    if (!nanos)
        return;
    for (; nanos % 1000 == 0; digits -= 3)
        nanos /= 1000;
    iso_buffer_printf(out, ".%0*d", digits, nanos);
}

static void add_timestamp(Buffer *out, Type type, Cell cell)
{
    Moment moment = iso_cell_moment(type, cell);
    char *end = iso_date_write(iso_buffer_reserve(out, TIMESTAMP_TEXT_MAX + 1),
                               iso_floor_divide(moment.millis, MILLIS_PER_DAY));

    *end++ = 'T';
    out->length = end - out->bytes;
    add_time_of_day(out, moment, type.kind == TYPE_TIMESTAMP_LTZ);
    iso_buffer_append(out, "Z", type.kind == TYPE_TIMESTAMP_LTZ);
}

/* A BigDecimal below a millionth has an exponent. */
static void add_decimal(Buffer *out, Scaled value)
{
    char digits[NUMBER_TEXT_MAX];
    int count =
        (int)(iso_decimal_write(digits, (Scaled){value.digits < 0 ? -value.digits : value.digits, 0}) -
              digits);
    int exponent = count - 1 - value.scale;

    if (exponent >= -6)
        out->length = iso_decimal_write(iso_buffer_reserve(out, NUMBER_TEXT_MAX), value) - out->bytes;
    else
        iso_buffer_printf(out, "%s%c%s%.*sE%d", value.digits < 0 ? "-" : "", *digits, count > 1 ? "." : "",
                          count - 1, digits + 1, exponent);
}

static void add_bytes(Buffer *out, Text bytes)
{
    iso_buffer_append(out, "[", 1);
    for (size_t i = 0; i < bytes.length; i++)
        iso_buffer_printf(out, "%s%d", i ? ", " : "", (int8_t)bytes.bytes[i]);
    iso_buffer_append(out, "]", 1);
}

static void add_nested(Buffer *out, Type type, Text packed)
{
    bool pairs = type.kind == TYPE_MAP || type.kind == TYPE_MULTISET;

    iso_buffer_printf(out, "%s", pairs ? "{" : type.kind == TYPE_ROW ? "+I[" : "[");
    for (NestedReader items = iso_nested_open(type, packed); items.position < items.count;) {
        Type item = iso_nested_type(&items);

        if (items.position)
            iso_buffer_printf(out, "%s", pairs && items.position % 2 ? "=" : ", ");
        iso_java_text(out, item, iso_nested_next(&items));
    }
    iso_buffer_append(out, pairs ? "}" : "]", 1);
}

/* A Duration, such as PT1H0.5S. Each of its parts has the sign. */
static void add_duration(Buffer *out, int64_t millis)
{
    int64_t hours = millis / MILLIS_PER_HOUR, minutes = millis % MILLIS_PER_HOUR / MILLIS_PER_MINUTE,
            rest = millis % MILLIS_PER_MINUTE;

    iso_buffer_printf(out, "PT");
    if (hours)
        iso_buffer_printf(out, "%" PRId64 "H", hours);
    if (minutes)
        iso_buffer_printf(out, "%" PRId64 "M", minutes);
    if (rest || !millis)
        iso_buffer_printf(out, "%gS", (double)rest / MILLIS_PER_SECOND);
}

void iso_java_text(Buffer *out, Type type, Value value)
{
    if (value.null)
        iso_buffer_printf(out, "null");
    else if (type.kind == TYPE_STRING)
        iso_buffer_append(out, value.cell.text.bytes, value.cell.text.length);
    else if (type.kind == TYPE_BYTES)
        add_bytes(out, value.cell.text);
    else if (iso_type_is_nested(type))
        add_nested(out, type, value.cell.text);
    else if (iso_type_is_timestamp(type))
        add_timestamp(out, type, value.cell);
    else if (type.kind == TYPE_TIME)
        add_time_of_day(out, (Moment){value.cell.integer, 0}, false);
    else if (type.kind == TYPE_DECIMAL)
        add_decimal(out, (Scaled){value.cell.decimal, type.scale});
    else if (type.kind == TYPE_BOOLEAN)
        iso_buffer_printf(out, "%s", value.cell.integer ? "true" : "false");
    else if (type.kind == TYPE_INTERVAL)
        add_duration(out, value.cell.integer);
    else if (type.kind == TYPE_MONTHS)
        iso_buffer_printf(out, "P%" PRId64 "%s", value.cell.integer, value.cell.integer ? "M" : "D");
    else
        out->length = iso_cell_write(iso_buffer_reserve(out, NUMBER_TEXT_MAX), type, value.cell) - out->bytes;
}
