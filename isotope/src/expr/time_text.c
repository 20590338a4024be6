/* The functions that turn timestamps into text and back, and between zones. */
#include "expr/characters.h"
#include "expr/function.h"
#include "expr/time_pattern.h"
#include "value/decimal.h"
#include "value/spell.h"
#include "value/zone.h"

#define DEFAULT_PATTERN "yyyy-MM-dd HH:mm:ss"
#define LONGEST_PATTERN 1000
#define START_OF_1900 INT64_C(-2208988800000)

static Expr *text_constant(const char *text)
{
    return iso_expr_constant(TYPE_OF(STRING), (Value){.cell.text = TEXT_OF(text)});
}

static TimePattern compile(Text text, Dialect dialect, Arena *arena)
{
    return text.length <= LONGEST_PATTERN ? iso_pattern_compile(text, dialect, arena)
                                          : (TimePattern){.problem = "it is longer than 1000 bytes"};
}

/* The call's variant is its dialect. A constant pattern is checked and compiled once. */
static void prepare_pattern(Expr *call, const Expr *text)
{
    if (text->kind != EXPR_CONSTANT || text->value.null)
        return;
    TimePattern *pattern = ISO_NEW(TimePattern);
    *pattern = compile(text->value.cell.text, call->variant, ISO_NEW(Arena));
    if (pattern->problem)
        iso_raise(ISO_ERROR_PLAN, "the pattern of %s is wrong: %s", call->name, pattern->problem);
    call->data = pattern;
}

static Expr *bind_pattern(Expr *call)
{
    prepare_pattern(call, call->arg_count > 1 ? call->args[1] : text_constant(DEFAULT_PATTERN));
    return call;
}

static TimePattern pattern_of(const Call *call, const Cell *args)
{
    return call->expr->data ? *(const TimePattern *)call->expr->data
                            : compile(args[1].text, call->expr->variant, call->arena);
}

static bool fail_on_pattern(const Call *call, const char *problem)
{
    return iso_call_fail(call, call->row, "the pattern of %s is wrong: %s", call->expr->name, problem);
}

static bool write_time(const Call *call, const TimePattern *pattern, int64_t millis, Cell *result)
{
    if (pattern->problem)
        return fail_on_pattern(call, pattern->problem);
    char *start = iso_call_start_text(call, pattern->longest, result);
    char *end = start ? iso_pattern_write(pattern, millis, start) : NULL;
    if (!end)
        return start &&
               fail_on_pattern(call, "a timestamp has no zone or offset; for UTC, write 'Z' in quotes");
    result->text.length = end - start;
    return true;
}

static bool format_time(const Call *call, const Cell *args, Cell *result)
{
    TimePattern pattern = pattern_of(call, args);
    return write_time(call, &pattern, args[0].integer, result);
}

static bool format_seconds(const Call *call, const Cell *args, Cell *result)
{
    TimePattern pattern = pattern_of(call, args);
    return write_time(call, &pattern, (int64_t)((uint64_t)args[0].integer * MILLIS_PER_SECOND), result);
}

/* Text that is no time gives the least BIGINT, as in Flink. */
static bool parse_seconds(const Call *call, const Cell *args, Cell *result)
{
    TimePattern pattern = pattern_of(call, args);
    int64_t local, offset;
    if (pattern.problem)
        return fail_on_pattern(call, pattern.problem);
    result->integer =
        iso_pattern_read_leniently(&pattern, args[0].text, iso_call_clock(call, call->row), &local, &offset)
            ? iso_saturating_add(local, -offset) / MILLIS_PER_SECOND
            : INT64_MIN;
    return true;
}

static Expr *bind_to_seconds(Expr *call)
{
    const TimePattern *pattern = bind_pattern(call)->data;
    call->reads_clock = !pattern;
    for (size_t i = 0; pattern && i < pattern->count; i++)
        call->reads_clock |= iso_part_is_short_year(&pattern->parts[i]);
    return call;
}

/* Flink reads text as UNIX_TIMESTAMP does and writes it as FROM_UNIXTIME does. */
static Expr *bind_format(Expr *call)
{
    if (call->args[0]->type.kind == TYPE_STRING) {
        Expr *seconds = iso_expr_binary("NULLIF", iso_expr_call("UNIX_TIMESTAMP", call->args, 1),
                                        iso_expr_integer(TYPE_OF(BIGINT), INT64_MIN));
        return iso_expr_binary("FROM_UNIXTIME", seconds, call->args[1]);
    }
    if (call->args[0]->type.kind != TYPE_TIMESTAMP && call->args[0]->type.kind != TYPE_NULL)
        iso_raise_argument_types(call);
    return bind_pattern(call);
}

static bool read_date(Text *text, int64_t fields[3])
{
    return text_read_digits(text, 4, &fields[0]) == 4 && text_skip(text, '-') &&
           text_read_digits(text, 2, &fields[1]) && text_skip(text, '-') &&
           text_read_digits(text, 2, &fields[2]) && fields[1] >= 1 && fields[1] <= 12 && fields[2] >= 1 &&
           fields[2] <= 31;
}

/* " h:m:s[.fraction]", with that many digits in each field at most. `fraction` is in nanoseconds. */
static bool read_time(Text *text, size_t digits, int64_t fields[3], int64_t *fraction)
{
    for (int i = 0; i < 3; i++)
        if (!text_skip(text, i ? ':' : ' ') || !text_read_digits(text, digits, &fields[i]))
            return false;
    if (text_skip(text, '.')) {
        size_t places = text_read_digits(text, 9, fraction);
        *fraction *= (int64_t)iso_powers_of_ten[9 - places];
    }
    return true;
}

static int64_t join_fields(const int64_t date[3], const int64_t time[3], int64_t fraction)
{
    return iso_calendar_day(CALENDAR_GREGORIAN, date[0], date[1], date[2]) * MILLIS_PER_DAY +
           time[0] * MILLIS_PER_HOUR + time[1] * MILLIS_PER_MINUTE + time[2] * MILLIS_PER_SECOND +
           fraction / NANOS_PER_MILLI;
}

/* As in Java, a day up to the 31st that the month lacks is its last, and 24:00:00 is the next midnight. */
bool iso_text_to_timestamp(Text text, int64_t *millis)
{
    int64_t date[3], time[3] = {0}, fraction = 0;
    if (!read_date(&text, date) || (text.length && !read_time(&text, 2, time, &fraction)) || text.length ||
        date[0] == 0 || time[0] > (time[1] || time[2] || fraction ? 23 : 24) || time[1] > 59 || time[2] > 59)
        return false;
    int last = iso_days_in_month(date[0], (int)date[1]);
    date[2] = date[2] < last ? date[2] : last;
    *millis = join_fields(date, time, fraction);
    return true;
}

/* What JDBC reads: the same form, with blanks around it, but a field that runs over carries into the next. */
static bool read_loosely(Text text, int64_t *millis)
{
    int64_t date[3], time[3] = {0}, fraction = 0;
    text = text_strip(text, '\0');
    if (!text.length || text.bytes[text.length - 1] == '.' || !read_date(&text, date) ||
        (text.length && !read_time(&text, 9, time, &fraction)) || text.length)
        return false;
    date[0] += date[0] == 0;
    *millis = join_fields(date, time, fraction);
    return true;
}

/* Flink tries JDBC's form on text that does not fit the pattern. */
static bool parse_time(const Call *call, const Cell *args, Cell *result)
{
    TimePattern pattern = pattern_of(call, args);
    return !pattern.problem && (iso_pattern_read_strictly(&pattern, args[0].text, &result->integer) ||
                                read_loosely(args[0].text, &result->integer));
}

static Expr *bind_to_timestamp(Expr *call)
{
    return call->arg_count == 1 ? iso_expr_cast(call->args[0], TYPE_OF(TIMESTAMP), true) : bind_pattern(call);
}

/* A zone of the database, or else a fixed offset. */
typedef struct {
    const Zone *zone;
    int64_t offset;
} Place;

/* As java.util.TimeZone reads a name: that of a region, one of its old abbreviations, or GMT and an offset.
 */
static bool find_place(Text name, Place *place)
{
    static const char *const old_names[][2] = {
        {"PST", "America/Los_Angeles"}, {"CST", "America/Chicago"},      {"AST", "America/Anchorage"},
        {"BET", "America/Sao_Paulo"},   {"AGT", "America/Buenos_Aires"}, {"CNT", "America/St_Johns"},
        {"PNT", "America/Phoenix"},     {"PRT", "America/Puerto_Rico"},  {"IET", "America/Indianapolis"},
        {"ECT", "Europe/Paris"},        {"ART", "Africa/Cairo"},         {"CAT", "Africa/Harare"},
        {"EAT", "Africa/Addis_Ababa"},  {"NET", "Asia/Yerevan"},         {"PLT", "Asia/Karachi"},
        {"IST", "Asia/Kolkata"},        {"BST", "Asia/Dhaka"},           {"VST", "Asia/Ho_Chi_Minh"},
        {"CTT", "Asia/Shanghai"},       {"JST", "Asia/Tokyo"},           {"ACT", "Australia/Darwin"},
        {"AET", "Australia/Sydney"},    {"SST", "Pacific/Guadalcanal"},  {"NST", "Pacific/Auckland"},
        {"MIT", "Pacific/Apia"}};
    for (size_t i = 0; name.length == 3 && i < ISO_LENGTH(old_names); i++)
        if (memcmp(name.bytes, old_names[i][0], 3) == 0)
            name = TEXT_OF(old_names[i][1]);
    Text rest = name;
    int64_t offset;
    bool fixed =
        text_skip_word(&rest, TEXT_OF("GMT"), false) && iso_read_offset(&rest, &offset) && !rest.length;
    *place = fixed ? (Place){.offset = offset} : (Place){.zone = iso_zone_find(name)};
    return fixed || place->zone;
}

/* That class knows no change before 1900. */
static int64_t offset_at(Place place, int64_t time, bool local)
{
    if (!place.zone)
        return place.offset;
    if (time < START_OF_1900)
        return iso_zone_standard_offset(place.zone);
    return local ? iso_zone_offset_of_local(place.zone, time) : iso_zone_offset(place.zone, time);
}

/* As in Flink, a row's zone that is unknown is UTC. */
static bool convert_zone(const Call *call, const Cell *args, Cell *result)
{
    Place from, to;
    int64_t time, unused;
    if (!iso_pattern_read_leniently(call->expr->data, args[0].text, call->clock, &time, &unused))
        return false;
    find_place(args[1].text, &from);
    find_place(args[2].text, &to);
    time = iso_saturating_add(time, -offset_at(from, time, true));
    return write_time(call, call->expr->data, iso_saturating_add(time, offset_at(to, time, false)), result);
}

static Expr *bind_zones(Expr *call)
{
    for (int i = 1; i < call->arg_count; i++) {
        const Expr *name = call->args[i];
        if (name->kind == EXPR_CONSTANT && !name->value.null &&
            !find_place(name->value.cell.text, &(Place){0}))
            iso_raise(ISO_ERROR_PLAN,
                      "%s is no time zone; write one such as 'Europe/Berlin', 'UTC' or 'GMT+05:30'",
                      iso_value_quote(name->type, name->value));
    }
    prepare_pattern(call, text_constant(DEFAULT_PATTERN));
    return call;
}

const Function iso_time_text_functions[] = {
    {"DATE_FORMAT", "?s", TYPE_STRING, .scalar = format_time, .variant = DIALECT_STRICT, .bind = bind_format},
    {"TO_TIMESTAMP", "s|s", TYPE_TIMESTAMP, .scalar = parse_time, .variant = DIALECT_STRICT,
     .bind = bind_to_timestamp},
    {"FROM_UNIXTIME", "i|s", TYPE_STRING, .scalar = format_seconds, .variant = DIALECT_LENIENT,
     .bind = bind_pattern},
    {"UNIX_TIMESTAMP", "s|s", TYPE_BIGINT, .scalar = parse_seconds, .variant = DIALECT_LENIENT,
     .bind = bind_to_seconds},
    {"CONVERT_TZ", "sss", TYPE_STRING, .scalar = convert_zone, .variant = DIALECT_LENIENT,
     .bind = bind_zones},
    {0},
};
