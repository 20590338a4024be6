/* Reads a time as DateTimeFormatter does, and as Flink then fills in what the pattern lacks. */
#include <sys/param.h>

#include "expr/characters.h"
#include "expr/time_pattern.h"
#include "value/decimal.h"

#define ANY_WIDTH 19
#define LAST_YEAR 999999999
#define NANOS_PER_SECOND INT64_C(1000000000)

/* By letter; letters that mean the same share the first one's place. Weekdays count from 1 on Sunday. */
typedef struct {
    uint64_t present;
    int64_t values['z' - 'A' + 1];
} Fields;

static bool has(const Fields *fields, char letter)
{
    return fields->present >> (letter - 'A') & 1;
}

static int64_t get(const Fields *fields, char letter, int64_t absent)
{
    return has(fields, letter) ? fields->values[letter - 'A'] : absent;
}

/* False if the field already has another value. */
static bool set(Fields *fields, char letter, int64_t value)
{
    static const char aliases[] = "LqcS", meanings[] = "MQen";
    const char *alias = strchr(aliases, letter);
    letter = (char)(alias ? meanings[alias - aliases] : letter);
    bool agrees = get(fields, letter, value) == value;
    fields->present |= UINT64_C(1) << (letter - 'A');
    fields->values[letter - 'A'] = value;
    return agrees;
}

static bool is_year(const Part *part)
{
    return strchr("yuY", part->letter);
}

static size_t most_digits(const Part *part)
{
    if (part->letter == 'D' && part->count > 1)
        return 3;
    if (part->letter == 'w')
        return 2;
    bool fixed = strchr("SWec", part->letter) || (part->count == 2 && !strchr("gAnN", part->letter));
    return fixed ? part->count : ANY_WIDTH;
}

/* A number of any width leaves their digits to the numbers of fixed width that end its run, as in yyyyMMdd.
 */
static size_t reserved_digits(const TimePattern *pattern, size_t position)
{
    size_t reserved = 0;
    for (const Part *part = pattern->parts + position + 1;
         part < pattern->parts + pattern->count && part->kind == PART_NUMBER && !part->padded; part++) {
        if (most_digits(part) != (size_t)part->count)
            return 0;
        reserved += part->count;
    }
    return reserved;
}

/* A year of four or more letters has a plus sign just when it has more digits than letters. */
static bool read_number(const Part *part, size_t reserved, Text *text, int64_t *value)
{
    size_t least = part->count, most = most_digits(part);
    bool marks_excess = is_year(part) && part->count >= 4;
    bool negative = most == ANY_WIDTH && !strchr("AnN", part->letter) && text_skip(text, '-');
    bool positive = !negative && marks_excess && text_skip(text, '+');
    if (reserved && most > least) {
        size_t available = text_read_digits(&(Text){text->bytes, text->length}, most + reserved, value);
        most = available > least + reserved ? available - reserved : least;
    }
    size_t digits = text_read_digits(text, most, value);
    if (digits < least || (negative ? *value == 0 : marks_excess && positive != (digits > least)))
        return false;
    *value *= negative ? -1 : part->letter == 'S' ? (int64_t)iso_powers_of_ten[9 - least] : 1;
    *value += is_year(part) && part->count == 2 ? 2000 : 0;
    return true;
}

/* Of names that are alike, as single letters are, Java takes the last. */
static bool read_name(const Part *part, Text *text, int64_t *value)
{
    Text found = *text;
    *value = -1;
    for (int64_t i = 0; iso_pattern_name(part->letter, part->count, i).length; i++) {
        Text rest = *text;
        if (text_skip_word(&rest, iso_pattern_name(part->letter, part->count, i), false)) {
            *value = i + !strchr("Ga", part->letter);
            found = rest;
        }
    }
    *text = found;
    return *value >= 0;
}

static bool read_part(const TimePattern *pattern, size_t position, Text *text, Fields *fields)
{
    const Part *part = &pattern->parts[position];
    int64_t value;
    if (part->kind == PART_TEXT)
        return text_skip(text, *part->text.bytes);
    if (part->kind == PART_ZONE)
        return iso_skip_zone(part, text);
    if (part->kind == PART_NAME)
        return read_name(part, text, &value) &&
               set(fields, strchr("ec", part->letter) ? 'E' : part->letter, value);
    return read_number(part, reserved_digits(pattern, position), text, &value) &&
           set(fields, part->letter, value);
}

static bool read_padded(const TimePattern *pattern, size_t position, Text *text, Fields *fields)
{
    size_t width = pattern->parts[position].padded;
    if (text->length < width)
        return false;
    Text inside = text_between(*text, 0, width);
    *text = text_between(*text, width, text->length);
    while (text_skip(&inside, ' '))
        continue;
    return read_part(pattern, position, &inside, fields) && inside.length == 0;
}

/* Reads up to the end of a section, or with `fits` false only passes it. An optional one that does not fit
 * leaves no trace. */
static bool read_section(const TimePattern *pattern, size_t *next, Text *text, Fields *fields, bool fits)
{
    while (*next < pattern->count && pattern->parts[*next].kind != PART_CLOSE) {
        const Part *part = &pattern->parts[(*next)++];
        if (part->kind != PART_OPEN) {
            fits = fits && (part->padded ? read_padded : read_part)(pattern, *next - 1, text, fields);
            continue;
        }
        Text rest = *text;
        Fields more = *fields;
        if (read_section(pattern, next, &rest, &more, fits)) {
            *text = rest;
            *fields = more;
        }
        ++*next;
    }
    return fits;
}

static bool within(int64_t value, int64_t least, int64_t most)
{
    return value >= least && value <= most;
}

/* Turns the year of an era into 'u', and the number of a weekday into 'E'. */
static bool merge_date_fields(Fields *fields)
{
    int64_t year = get(fields, 'y', 1), weekday = get(fields, 'e', 1);
    bool common_era = get(fields, 'G', get(fields, 'u', 1) > 0);
    return within(year, 1, LAST_YEAR) &&
           (!has(fields, 'y') || set(fields, 'u', common_era ? year : 1 - year)) &&
           within(get(fields, 'u', 0), -LAST_YEAR, LAST_YEAR) &&
           within(get(fields, 'Y', 0), -LAST_YEAR, LAST_YEAR) && within(weekday, 1, 7) &&
           (!has(fields, 'e') || set(fields, 'E', weekday));
}

typedef enum {
    INCOMPLETE, /* the fields do not add up to a date, or to a time */
    COMPLETE,
    INVALID
} Outcome;

/* A day up to the 31st that the month lacks is its last, and so is a week that the year lacks. `used` becomes
 * the letters that need no further check. */
static Outcome resolve_date(const Fields *fields, int64_t *day, const char **used)
{
    int64_t year = get(fields, 'u', 0), month = get(fields, 'M', 1), weekday = get(fields, 'E', 1) - 1;
    bool valid = within(month, 1, 12);
    if (has(fields, 'u') && has(fields, 'M') && has(fields, 'd')) {
        valid &= within(get(fields, 'd', 0), 1, 31);
        *day = valid ? iso_calendar_day(CALENDAR_GREGORIAN, year, month,
                                        MIN(get(fields, 'd', 0), iso_days_in_month(year, (int)month)))
                     : 0;
        *used = "d";
    } else if (has(fields, 'u') && has(fields, 'D')) {
        valid &= within(get(fields, 'D', 0), 1, 366);
        *day = valid ? iso_first_day_of(year) + get(fields, 'D', 0) - 1 : 0;
    } else if (has(fields, 'g')) {
        valid &= within(get(fields, 'g', 0), INT32_MIN, INT32_MAX);
        *day = valid ? get(fields, 'g', 0) - MODIFIED_JULIAN_1970 : 0;
    } else if (has(fields, 'u') && has(fields, 'M') && has(fields, 'W') && has(fields, 'E')) {
        valid &= within(get(fields, 'W', 0), 0, 6);
        *day = valid ? iso_day_in_week(iso_calendar_day(CALENDAR_GREGORIAN, year, month, 1),
                                       get(fields, 'W', 0), weekday)
                     : 0;
        *used = "uMW";
    } else if (!has(fields, 'u') && has(fields, 'Y') && has(fields, 'w') && has(fields, 'E')) {
        int64_t first = iso_first_day_of(get(fields, 'Y', 0)),
                next = iso_first_day_of(get(fields, 'Y', 0) + 1);
        valid &= within(get(fields, 'w', 0), 1, 53);
        *day =
            iso_day_in_week(first, MIN(MAX(get(fields, 'w', 0), 1), iso_week_of(first, next) - 1), weekday);
        *used = "w";
    } else {
        return INCOMPLETE;
    }
    return valid ? COMPLETE : INVALID;
}

static bool set_time_of_day(Fields *fields, int64_t nanos)
{
    int64_t seconds = nanos / NANOS_PER_SECOND;
    return seconds < 86400 && set(fields, 'H', seconds / 3600) && set(fields, 'm', seconds / 60 % 60) &&
           set(fields, 's', seconds % 60) && set(fields, 'n', nanos % NANOS_PER_SECOND);
}

/* An hour of 1 to 12 means nothing without AM or PM, and those alone mean the middle of their half. */
static bool merge_time_fields(Fields *fields)
{
    int64_t half = 12 * get(fields, 'a', 0);
    if (!within(get(fields, 'k', 0), 0, 24) || !within(get(fields, 'h', 0), 0, 12) ||
        (has(fields, 'k') && !set(fields, 'H', get(fields, 'k', 0) % 24)) ||
        (has(fields, 'h') && !set(fields, 'K', get(fields, 'h', 0) % 12)))
        return false;
    if (!within(get(fields, 'K', 0), 0, 11) ||
        (has(fields, 'a') && has(fields, 'K') && !set(fields, 'H', half + get(fields, 'K', 0))))
        return false;
    if ((has(fields, 'N') && !set_time_of_day(fields, get(fields, 'N', 0))) ||
        (has(fields, 'A') && !has(fields, 'N') &&
         !set_time_of_day(fields, MIN(get(fields, 'A', 0), MILLIS_PER_DAY) * NANOS_PER_MILLI)))
        return false;
    bool any = has(fields, 'H') || has(fields, 'm') || has(fields, 's') || has(fields, 'n');
    return any || !has(fields, 'a') || set(fields, 'H', half + 6);
}

/* The fields that the date or the time was not made from must fit it. */
static bool fields_agree(const Fields *fields, const char *letters, const char *used, int64_t millis)
{
    CivilTime time = iso_timestamp_split(millis);
    for (; *letters; letters++)
        if (has(fields, *letters) && !strchr(used, *letters) &&
            get(fields, *letters, 0) != iso_pattern_field(DIALECT_STRICT, *letters, millis, &time))
            return false;
    return true;
}

/* 24:00 is the next midnight. Without a whole date, the year, the month and the day are taken one by one. */
static bool resolve(Fields *fields, int64_t *millis)
{
    int64_t day = 0;
    const char *used = "";
    Outcome date =
        merge_date_fields(fields) && merge_time_fields(fields) ? resolve_date(fields, &day, &used) : INVALID;
    int64_t year = get(fields, 'u', 1970), month = get(fields, 'M', 1), day_of_month = get(fields, 'd', 1);
    int64_t hour = get(fields, 'H', 0), minute = get(fields, 'm', 0), second = get(fields, 's', 0),
            nano = get(fields, 'n', 0);
    bool has_gap = (has(fields, 'n') && !has(fields, 's')) || (has(fields, 's') && !has(fields, 'm'));
    if (date == INVALID || !within(minute, 0, 59) || !within(second, 0, 59) || nano >= NANOS_PER_SECOND ||
        !within(hour, 0, minute || second || nano || has_gap ? 23 : 24))
        return false;
    int64_t time = hour * MILLIS_PER_HOUR + minute * MILLIS_PER_MINUTE + second * MILLIS_PER_SECOND +
                   nano / NANOS_PER_MILLI;
    if (date == INCOMPLETE) {
        if (!within(month, 1, 12) || !within(day_of_month, 1, iso_days_in_month(year, (int)month)))
            return false;
        day = iso_calendar_day(CALENDAR_GREGORIAN, year, month, day_of_month);
        time %= MILLIS_PER_DAY;
    }
    return !__builtin_mul_overflow(day, MILLIS_PER_DAY, millis) &&
           (date == INCOMPLETE || fields_agree(fields, "GuMdDQEFWYwg", used, *millis)) &&
           (!has(fields, 'H') || fields_agree(fields, "aK", "", time)) &&
           !__builtin_add_overflow(*millis, time, millis);
}

bool iso_pattern_read_strictly(const TimePattern *pattern, Text text, int64_t *millis)
{
    Fields fields = {0};
    return read_section(pattern, &(size_t){0}, &text, &fields, true) && text.length == 0 &&
           resolve(&fields, millis);
}
