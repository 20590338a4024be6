/* The functions that turn timestamps into text and back, and between zones. */
#include <sys/param.h>

#include "expr/characters.h"
#include "expr/convert.h"
#include "expr/function.h"
#include "expr/session.h"
#include "expr/time_pattern.h"
#include "value/spell.h"

#define DEFAULT_PATTERN "yyyy-MM-dd HH:mm:ss"
#define LONGEST_PATTERN 1000
#define NO_ZONE_NAMES "z names no zone but UTC; XXX writes the offset"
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

static bool write_time(const Call *call, const TimePattern *pattern, Moment moment, int64_t offset,
                       Cell *result)
{
    if (pattern->problem)
        return fail_on_pattern(call, pattern->problem);
    char *start = iso_call_start_text(call, pattern->longest, result);
    char *end = start ? iso_pattern_write(pattern, moment, offset, start) : NULL;
    if (!end)
        return start &&
               fail_on_pattern(call, "a timestamp has no zone or offset; for UTC, write 'Z' in quotes");
    result->text.length = end - start;
    return true;
}

/* Lenient patterns go with java.util.TimeZone, which knows no change before 1900. */
static int64_t offset_at(Place place, int64_t time, bool local)
{
    if (!place.zone)
        return place.offset;
    if (time < START_OF_1900)
        return iso_zone_standard_offset(place.zone);
    return local ? iso_zone_offset_of_local(place.zone, time) : iso_zone_offset(place.zone, time);
}

/* Whether it has a zone's field, of one of these letters. */
static bool has_zone(const TimePattern *pattern, const char *letters)
{
    for (size_t i = 0; i < pattern->count; i++)
        if (pattern->parts[i].kind == PART_ZONE && strchr(letters, pattern->parts[i].letter))
            return true;
    return false;
}

/* The text stays the same through each such span of milliseconds; 0 if it may not. */
static int64_t steady_span(const TimePattern *pattern)
{
    int64_t span = MILLIS_PER_DAY;

    for (size_t i = 0; i < pattern->count && span; i++) {
        char letter = pattern->parts[i].letter;

        if (pattern->parts[i].kind == PART_ZONE)
            return 0;
        if ((pattern->parts[i].kind != PART_NUMBER && pattern->parts[i].kind != PART_NAME) ||
            strchr("GyuYQqMLdDEecwWF", letter))
            continue;
        span = MIN(span, strchr("HkKham", letter) ? MILLIS_PER_MINUTE
                         : letter == 's'          ? MILLIS_PER_SECOND
                                                  : 0);
    }
    return span;
}

static inline Moment local_moment(const Call *call, Type type, Cell time)
{
    Moment moment = iso_cell_moment(type, time);

    if (type.kind == TYPE_TIMESTAMP_LTZ)
        moment.millis = iso_zone_to_local(call->expr->zone, moment.millis);
    return moment;
}

static bool format_time(const Call *call, const Cell *args, Cell *result)
{
    TimePattern pattern = pattern_of(call, args);

    return write_time(call, &pattern, local_moment(call, iso_call_type(call, 0), args[0]), 0, result);
}

/* With a constant pattern. The rows of a batch are mostly close in time, and share a few texts. */
static void format_times(const Call *call)
{
    enum {
        RECENT = 16
    };
    struct {
        int64_t start;
        Text text;
    } recent[RECENT] = {0}, *latest = recent;
    Type type = iso_call_type(call, 0);
    int64_t span = MAX(steady_span(call->expr->data), 1);
    Call one = *call;

    for (int row = 0, count = call->count; row < count; row++) {
        if (call->out.nulls[row])
            continue;

        Moment moment = local_moment(call, type, iso_vector_get(*call->args[0], type, row).cell);
        if (!latest->text.bytes || (uint64_t)moment.millis - (uint64_t)latest->start >= (uint64_t)span) {
            int64_t number = iso_floor_divide(moment.millis, span),
                    start = (int64_t)((uint64_t)number * (uint64_t)span);
            Cell result = {.decimal = 0};

            latest = &recent[(uint64_t)number % RECENT];
            if (!latest->text.bytes || latest->start != start) {
                one.row = row;
                call->out.nulls[row] = !write_time(&one, call->expr->data, moment, 0, &result);
                latest->start = start;
                latest->text = call->out.nulls[row] ? (Text){0} : result.text;
            }
        }
        call->out.texts[row] = latest->text;
    }
}

static bool format_seconds(const Call *call, const Cell *args, Cell *result)
{
    TimePattern pattern = pattern_of(call, args);
    int64_t instant = (int64_t)((uint64_t)args[0].integer * MILLIS_PER_SECOND);
    int64_t offset = offset_at((Place){.zone = call->expr->zone}, instant, false);

    if (call->expr->zone && has_zone(&pattern, "z"))
        return fail_on_pattern(call, NO_ZONE_NAMES);
    return write_time(call, &pattern, (Moment){iso_saturating_add(instant, offset), 0}, offset, result);
}

static Expr *bind_from_seconds(Expr *call)
{
    const TimePattern *pattern = bind_pattern(call)->data;

    if (pattern && call->zone && has_zone(pattern, "z"))
        iso_raise(ISO_ERROR_PLAN, "the pattern of %s is not supported: " NO_ZONE_NAMES, call->name);
    return call;
}

/* Text that names no zone is a time in `zone`. */
static bool read_instant(const Call *call, const Cell *args, const Zone *zone, int64_t *instant)
{
    TimePattern pattern = pattern_of(call, args);
    int64_t local, offset;

    if (pattern.problem)
        return fail_on_pattern(call, pattern.problem);
    if (!iso_pattern_read_leniently(&pattern, args[0].text, iso_call_clock(call, call->row), &local, &offset))
        return false;
    if (zone && !has_zone(&pattern, "zZX"))
        offset = offset_at((Place){.zone = zone}, local, true);
    *instant = iso_saturating_add(local, -offset);
    return true;
}

static bool parse_in_utc(const Call *call, const Cell *args, Cell *result)
{
    return read_instant(call, args, NULL, &result->integer);
}

/* Text that is no time gives the least BIGINT, as in Flink. */
static bool parse_seconds(const Call *call, const Cell *args, Cell *result)
{
    int64_t instant = 0;

    result->integer =
        read_instant(call, args, call->expr->zone, &instant) ? instant / MILLIS_PER_SECOND : INT64_MIN;
    return true;
}

static Expr *bind_lenient(Expr *call)
{
    const TimePattern *pattern = bind_pattern(call)->data;

    call->reads_clock = !pattern;
    for (size_t i = 0; pattern && i < pattern->count; i++)
        call->reads_clock |= iso_part_is_short_year(&pattern->parts[i]);
    return call;
}

static Expr *bind_to_seconds(Expr *call)
{
    if (call->arg_count)
        return bind_lenient(call);
    return iso_expr_binary("/", iso_expr_call("CURRENT MILLIS", NULL, 0),
                           iso_expr_integer(call->type, MILLIS_PER_SECOND));
}

/* Text is read and written leniently. */
static Expr *bind_format(Expr *call)
{
    Type type = call->args[0]->type;

    if (type.kind == TYPE_STRING) {
        call->args[0] = iso_expr_call("LENIENT TIMESTAMP", call->args, 1);
        call->variant = DIALECT_LENIENT;
    } else if (!iso_type_is_time(type) && type.kind != TYPE_NULL) {
        iso_raise_argument_types(call);
    }
    if (bind_pattern(call)->data && steady_span(call->data))
        call->kernel = format_times;
    return call;
}

static Expr *bind_to_date(Expr *call)
{
    return iso_expr_cast(call->arg_count == 1 ? call->args[0]
                                              : iso_expr_call("LENIENT TIMESTAMP", call->args, 2),
                         TYPE_OF(DATE), true);
}

/* What JDBC reads: CAST's form, with blanks around it, but a field that runs over carries into the next. */
static bool read_loosely(Text text, int64_t *millis)
{
    int64_t date[3], time[4] = {0};

    text = text_strip(text, '\0');
    if (!text.length || text.bytes[text.length - 1] == '.' || !iso_read_date_fields(&text, date) ||
        (text.length && !iso_read_time_fields(&text, 9, time)) || text.length)
        return false;
    date[0] += date[0] == 0;
    *millis = iso_join_fields(date, time).millis;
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

/* As in Flink, a row's zone that is unknown is UTC. */
static bool convert_zone(const Call *call, const Cell *args, Cell *result)
{
    Place from, to;
    int64_t time, unused;
    if (!iso_pattern_read_leniently(call->expr->data, args[0].text, call->clock, &time, &unused))
        return false;
    iso_place_of_name(args[1].text, &from);
    iso_place_of_name(args[2].text, &to);
    time = iso_saturating_add(time, -offset_at(from, time, true));
    return write_time(call, call->expr->data,
                      (Moment){iso_saturating_add(time, offset_at(to, time, false)), 0}, 0, result);
}

static Expr *bind_zones(Expr *call)
{
    for (int i = 1; i < call->arg_count; i++) {
        const Expr *name = call->args[i];

        if (name->kind != EXPR_CONSTANT || name->value.null ||
            iso_place_of_name(name->value.cell.text, &(Place){0}))
            continue;

        const char *problem =
            iso_format("%s is no time zone; write one such as 'Europe/Berlin', 'UTC' or 'GMT+05:30'",
                       iso_value_quote(name->type, name->value));
        if (!iso_session()->sql)
            iso_raise(ISO_ERROR_PLAN, "%s", problem);
        iso_session_warn("%s. As in Flink, CONVERT_TZ takes it for UTC", problem);
    }
    prepare_pattern(call, text_constant(DEFAULT_PATTERN));
    return call;
}

const Function iso_time_text_functions[] = {
    {"DATE_FORMAT", "?s", TYPE_STRING, .scalar = format_time, .variant = DIALECT_STRICT, .bind = bind_format},
    {"TO_TIMESTAMP", "s|s", TYPE_TIMESTAMP, .scalar = parse_time, .variant = DIALECT_STRICT,
     .bind = bind_to_timestamp},
    {"FROM_UNIXTIME", "i|s", TYPE_STRING, .scalar = format_seconds, .variant = DIALECT_LENIENT,
     .bind = bind_from_seconds},
    {"LENIENT TIMESTAMP", "s|s", TYPE_TIMESTAMP, .scalar = parse_in_utc, .variant = DIALECT_LENIENT,
     .bind = bind_lenient},
    {"TO_DATE", "s|s", .bind = bind_to_date},
    {"UNIX_TIMESTAMP", "|ss", TYPE_BIGINT, .scalar = parse_seconds, .variant = DIALECT_LENIENT,
     .bind = bind_to_seconds},
    {"CONVERT_TZ", "sss", TYPE_STRING, .scalar = convert_zone, .variant = DIALECT_LENIENT,
     .bind = bind_zones},
    {0},
};
