/* Timestamps to and from text, by the patterns of Java's DateTimeFormatter, in UTC and in English. */
#include <stdio.h>
#include <sys/param.h>

#include "expr/characters.h"
#include "expr/function.h"
#include "value/timestamp.h"

#define LONGEST_FIELD 24
#define SHORT_NAME 3
#define DEFAULT_PATTERN "yyyy-MM-dd HH:mm:ss"

static const char *const months[] = {"January", "February", "March",     "April",   "May",      "June",
                                     "July",    "August",   "September", "October", "November", "December"};
static const char *const days[] = {"Thursday", "Friday",  "Saturday", "Sunday",
                                   "Monday",   "Tuesday", "Wednesday"};

/* A run of one letter is a field of that width. Anything else, and all within quotes, is plain text. */
typedef struct {
    Text rest;
    bool quoted;
    char symbol;
    int width; /* 0 for a byte of plain text */
} Pattern;

static bool next_symbol(Pattern *pattern)
{
    while (pattern->rest.length) {
        const char *at = pattern->rest.bytes;
        char c = pattern->symbol = *at;
        bool letter = !pattern->quoted && (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
        size_t run = 1, most = MIN(pattern->rest.length, letter ? LONGEST_FIELD : c == '\'' ? 2 : 1);
        while (run < most && at[run] == c)
            run++;
        pattern->rest = text_between(pattern->rest, run, pattern->rest.length);
        pattern->width = letter ? (int)run : 0;
        if (c != '\'' || run == 2)
            return true;
        pattern->quoted = !pattern->quoted;
    }
    return false;
}

static char *write_name(char *out, const char *name, int width)
{
    return text_put(out, (Text){name, width > SHORT_NAME ? strlen(name) : SHORT_NAME});
}

/* NULL for a field that it does not know. */
static char *write_field(char *out, char letter, int width, int64_t millis, const CivilTime *time)
{
    static const char numeric[] = "yMdHhms";
    const int64_t numbers[] = {width == 2 ? time->year % 100 : time->year,
                               time->month,
                               time->day,
                               time->hour,
                               (time->hour + 11) % 12 + 1,
                               time->minute,
                               time->second};
    const char *number = strchr(numeric, letter);
    if (number && width <= (letter == 'y' ? 4 : 2))
        return out + sprintf(out, "%0*lld", width, (long long)numbers[number - numeric]);
    if (letter == 'S' && width <= 9) {
        sprintf(out, "%03d000000", time->milli);
        return out + width;
    }
    if (letter == 'M' && width <= 4)
        return write_name(out, months[time->month - 1], width);
    if (letter == 'E' && width <= 4)
        return write_name(out, days[iso_floor_modulo(iso_floor_divide(millis, MILLIS_PER_DAY), 7)], width);
    return letter == 'a' && width == 1 ? stpcpy(out, time->hour < 12 ? "AM" : "PM") : NULL;
}

static bool format_time(const Call *call, const Cell *args, Cell *result)
{
    CivilTime time = iso_timestamp_split(args[0].integer);
    char *start = iso_call_start_text(call, args[1].text.length * LONGEST_FIELD, result), *out = start;
    if (!start)
        return false;
    for (Pattern pattern = {.rest = args[1].text}; next_symbol(&pattern);) {
        if (!pattern.width)
            *out++ = pattern.symbol;
        else if (!(out = write_field(out, pattern.symbol, pattern.width, args[0].integer, &time)))
            return iso_call_fail(
                call, call->row,
                "DATE_FORMAT knows yyyy, MM, MMM, dd, EEE, HH, hh, a, mm, ss and SSS, not %d of %c",
                pattern.width, pattern.symbol);
    }
    result->text = (Text){start, out - start};
    return true;
}

static bool skip_byte(Text *text, char expected)
{
    if (!text->length || text->bytes[0] != expected)
        return false;
    *text = text_between(*text, 1, text->length);
    return true;
}

/* Returns how many digits it read: at most `most`, which is 9 or less. */
static int read_number(Text *text, int most, int *value)
{
    int count = 0;
    for (*value = 0; count < most && text->length && *text->bytes >= '0' && *text->bytes <= '9'; count++) {
        *value = *value * 10 + (*text->bytes - '0');
        skip_byte(text, *text->bytes);
    }
    return count;
}

static int read_fraction(Text *text, int most, int *milli)
{
    int count = read_number(text, most, milli);
    for (int digits = count; digits != 3; digits += digits < 3 ? 1 : -1)
        *milli = digits < 3 ? *milli * 10 : *milli / 10;
    return count;
}

static bool read_field(Text *text, char letter, int width, CivilTime *time)
{
    static const char letters[] = "MdHms";
    int *const fields[] = {&time->month, &time->day, &time->hour, &time->minute, &time->second};
    if (letter == 'S')
        return read_fraction(text, width, &time->milli) == width;
    if (letter != 'y')
        return read_number(text, 2, fields[strchr(letters, letter) - letters]) >= width;
    int year, digits = width == 2 ? 2 : 4;
    bool found = read_number(text, digits, &year) == digits;
    time->year = width == 2 ? 2000 + year : year;
    return found;
}

static bool read_fields(Text *text, Text fields, CivilTime *time)
{
    for (Pattern pattern = {.rest = fields}; next_symbol(&pattern);)
        if (!(pattern.width ? read_field(text, pattern.symbol, pattern.width, time)
                            : skip_byte(text, pattern.symbol)))
            return false;
    return true;
}

/* As in Java, a day up to the 31st that the month lacks is its last, and 24:00:00 is the next midnight. */
static bool resolve(CivilTime time, int64_t *millis)
{
    bool midnight = time.hour == 24 && time.minute + time.second + time.milli == 0;
    if (time.month < 1 || time.month > 12 || time.day < 1 || time.day > 31 || (time.hour > 23 && !midnight) ||
        time.minute > 59 || time.second > 59)
        return false;
    time.day = MIN(time.day, iso_days_in_month(time.year, time.month));
    *millis = iso_timestamp_join(time);
    return true;
}

#define TEXT_OF(literal) ((Text){literal, sizeof(literal) - 1})

bool iso_text_to_timestamp(Text text, int64_t *millis)
{
    CivilTime time = {0};
    if (!read_fields(&text, TEXT_OF("y-M-d"), &time) ||
        (text.length && !read_fields(&text, TEXT_OF(" H:m:s"), &time)))
        return false;
    if (skip_byte(&text, '.'))
        read_fraction(&text, 9, &time.milli);
    return text.length == 0 && resolve(time, millis);
}

/* Flink tries its usual form on text that does not fit the pattern. */
static bool parse_time(const Call *call, const Cell *args, Cell *result)
{
    (void)call;
    Text text = args[0].text;
    CivilTime time = {.year = 1970, .month = 1, .day = 1};
    if (read_fields(&text, args[1].text, &time) && text.length == 0)
        return resolve(time, &result->integer);
    return iso_text_to_timestamp(args[0].text, &result->integer);
}

static Expr *bind_to_timestamp(Expr *call)
{
    if (call->arg_count == 1)
        return iso_expr_cast(call->args[0], TYPE_OF(TIMESTAMP), true);
    for (Pattern pattern = {.rest = iso_constant_argument(call, 1).text}; next_symbol(&pattern);) {
        int widest = pattern.symbol == 'y'             ? 4
                     : pattern.symbol == 'S'           ? 9
                     : strchr("MdHms", pattern.symbol) ? 2
                                                       : 0;
        if (pattern.width > widest)
            iso_raise(ISO_ERROR_PLAN, "%s knows yyyy, MM, dd, HH, mm, ss and SSS, not %d of %c", call->name,
                      pattern.width, pattern.symbol);
    }
    return call;
}

static Expr *text_constant(Text text)
{
    return iso_expr_constant(TYPE_OF(STRING), (Value){.cell.text = text});
}

static Expr *bind_from_seconds(Expr *call)
{
    Expr *time = iso_expr_binary("TO_TIMESTAMP_LTZ", call->args[0], iso_expr_integer(TYPE_OF(INT), 0));
    return iso_expr_binary("DATE_FORMAT", time,
                           call->arg_count > 1 ? call->args[1] : text_constant(TEXT_OF(DEFAULT_PATTERN)));
}

/* Text that is no time gives the least BIGINT, as in Flink. */
static Expr *bind_to_seconds(Expr *call)
{
    Expr *time = iso_expr_call("TO_TIMESTAMP", call->args, call->arg_count);
    Expr *seconds =
        iso_expr_binary("COALESCE", iso_expr_binary("EXTRACT", text_constant(TEXT_OF("EPOCH")), time),
                        iso_expr_integer(TYPE_OF(BIGINT), INT64_MIN));
    Expr *args[] = {iso_expr_call("IS NULL", call->args, 1), iso_expr_constant(seconds->type, NULL_VALUE),
                    seconds};
    return iso_expr_call("IF", args, 3);
}

const Function iso_time_text_functions[] = {
    {"DATE_FORMAT", "ts", TYPE_STRING, .scalar = format_time},
    {"TO_TIMESTAMP", "s|s", TYPE_TIMESTAMP, .scalar = parse_time, .bind = bind_to_timestamp},
    {"FROM_UNIXTIME", "i|s", TYPE_STRING, .bind = bind_from_seconds},
    {"UNIX_TIMESTAMP", "s|s", TYPE_BIGINT, .bind = bind_to_seconds},
    {0},
};
